"""Versioned JSON files: instances, witnesses, proofs and test vectors."""

import os
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, TextIO, TypeVar

import msgspec

from regretkit.formats.files import FilePath, opened
from regretkit.formats.numerals import exact, quoted
from regretkit.formats.outputs import writing
from regretkit_reference.errors import InputError

# The latest of each kind. In version 2 a file holds the rule that it is about, and not just its name,
# and a proof needs no solver.
VERSIONS = {"instance": 2, "proof": 2, "witness": 2}
FIRST_VERSION = 1
MAX_BYTES = 64 * 2**20
_PREFIX = "regretkit-"

Body = TypeVar("Body")


@dataclass(frozen=True)
class Document:
    path: FilePath
    kind: str
    version: int
    data: dict[str, Any]  # all but the format and the version

    def body(self, shape: type[Body]) -> Body:
        return convert(self.data, shape, place=str(self.path))


def read(path: FilePath, *kinds: str) -> Document:
    """A file of one of these kinds. Its decimals are kept as `Decimal`, so that none is rounded."""
    with opened(path, MAX_BYTES) as file:
        return read_from(file, *kinds)


def read_from(file: TextIO, *kinds: str) -> Document:
    path, text = file.name, file.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        data = msgspec.json.Decoder(float_hook=_number).decode(text)
    except (msgspec.MsgspecError, InvalidOperation) as error:
        cause = _by_line(str(error), text) if text.strip() else "it is empty"
        raise InputError(f"cannot read {path} as JSON: {cause}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    formats = [_PREFIX + kind for kind in kinds]
    found = data.pop("format", None) if isinstance(data, dict) else None
    if found not in formats:
        has = f"is {quoted(found)}" if isinstance(found, str) else "is missing"
        raise InputError(f'{path}: expected the "format" {" or ".join(formats)}, but it {has}')
    version, latest = data.pop("version", None), _latest(found.removeprefix(_PREFIX))
    if type(version) is not int or version < 1:
        raise InputError(f'{path}: "version" must be a whole number, such as {latest}')
    if version > latest:
        raise InputError(f"{path} has version {version}, and this regretkit reads up to {latest}; upgrade it")
    return Document(path, found.removeprefix(_PREFIX), version, data)


def _latest(kind: str) -> int:
    return VERSIONS.get(kind, FIRST_VERSION)


def _number(text: str) -> Decimal | int:
    """A count may be written 1e9."""
    number = Decimal(text)
    return int(number) if 0 <= number.adjusted() < 30 and number == int(number) else number


def _by_line(message: str, text: str) -> str:
    def line(byte: re.Match[str]) -> str:
        return "line " + str(text.encode().count(b"\n", 0, int(byte[1])) + 1)

    return re.sub(r"byte (\d+)", line, message)


def convert(data: Any, shape: type[Body], place: str = "the data") -> Body:
    """Plain data as a `shape`, in which a `Fraction` may be written 1, 0.1 or "1/3"."""
    try:
        return msgspec.convert(data, shape, dec_hook=_decoded)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{place}: {error}") from None
    except RecursionError:
        raise InputError(f"{place} is nested too deeply") from None


def to_plain(body: Any) -> Any:
    """Structs, dataclasses and fractions as the data that JSON holds."""
    return msgspec.to_builtins(body, enc_hook=_encoded)


def dumps(kind: str, body: Any) -> bytes:
    """The document, with each field and each item of a list on a line of its own."""
    fields = {"format": _PREFIX + kind, "version": _latest(kind), **to_plain(body)}
    return _laid_out(fields, b"\n") + b"\n"


def write(path: FilePath, kind: str, body: Any) -> None:
    content = dumps(kind, body)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} would be larger than the limit of {MAX_BYTES:,} bytes for a JSON file")
    with writing(path) as file:
        file.write(content)


def found_at(path: FilePath, *kinds: str) -> Document | None:
    """What an earlier run left here. None for any other file, which is the user's and not ours to remove."""
    try:
        return read(path, *kinds) if os.path.isfile(path) else None
    except InputError:
        return None


def _laid_out(data: Any, margin: bytes) -> bytes:
    """Like an indenting encoder, but a row of numbers stays on one line, and so does anything deep."""
    inner = margin + b"  "
    if len(margin) < 8 and isinstance(data, dict) and data:
        items = (msgspec.json.encode(str(key)) + b": " + _laid_out(data[key], inner) for key in data)
        return b"{" + inner + (b"," + inner).join(items) + margin + b"}"
    if (
        len(margin) < 8
        and isinstance(data, list | tuple)
        and data
        and isinstance(data[0], dict | list | tuple)
    ):
        return b"[" + inner + (b"," + inner).join(_laid_out(item, inner) for item in data) + margin + b"]"
    return msgspec.json.encode(data)


def _decoded(shape: type, value: Any) -> Any:
    if shape is not Fraction:
        raise NotImplementedError(shape)
    if isinstance(value, bool | list | dict):
        raise ValueError('expected a number, such as 1, 0.5 or "1/3"')
    return exact(value)


def _encoded(value: Any) -> Any:
    if not isinstance(value, Fraction):
        raise NotImplementedError(type(value))
    return str(value)
