"""Files in: by name or from standard input, packed with gzip or not, and within a limit of size."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO, cast

from regretkit_reference.errors import InputError

FilePath = str | os.PathLike[str]

STANDARD = "-"  # stands for standard input, or standard output


def input_name(path: FilePath) -> str:
    return "standard input" if path == STANDARD else str(path)


def is_parquet(path: FilePath) -> bool:
    return str(path).lower().endswith((".parquet", ".pq"))


class _Limited(io.RawIOBase):
    """A stream that is refused once it passes its limit, since a pipe's size cannot be asked."""

    def __init__(self, stream: Any, name: str, limit: int | None) -> None:
        self._stream, self.name, self._limit, self._size = stream, name, limit, 0

    def look_ahead(self) -> None:
        """Refuse it now, before any of it is parsed."""
        if self._limit:
            self._stream.seek(self._limit)
            self._size = (self._limit + 1) * len(self._stream.read(1))
            self._check()
            self._stream.seek(0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._size += count
        self._check()
        return count

    def _check(self) -> None:
        if self._limit and self._size > self._limit:
            raise InputError(f"{self.name} is larger than the limit of {self._limit:,} bytes")


@contextmanager
def opened(path: FilePath, limit: int | None = None) -> Iterator[TextIO]:
    """A UTF-8 file of at most `limit` bytes once it is unpacked, to be read a piece at a time."""
    name = input_name(path)
    try:
        with ExitStack() as stack:
            if path == STANDARD and sys.stdin is None:
                raise InputError("standard input is closed")
            stream: Any = sys.stdin.buffer if path == STANDARD else stack.enter_context(open(path, "rb"))
            if str(path).lower().endswith(".gz"):
                stream = stack.enter_context(gzip.open(stream))
            limited = _Limited(stream, name, limit)
            if path != STANDARD and os.path.isfile(path):
                limited.look_ahead()
            yield io.TextIOWrapper(io.BufferedReader(limited), "utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is not a whole gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(
            f"{name} is not UTF-8 text; save it as UTF-8 (in a spreadsheet, CSV UTF-8)"
        ) from None


def peek(file: TextIO) -> bytes:
    """The first bytes that are not blank, left to be read."""
    return cast(io.BufferedReader, file.buffer).peek(64).lstrip(b"\xef\xbb\xbf \t\r\n")


def read_text(path: FilePath, limit: int) -> str:
    with opened(path, limit) as file:
        return file.read()
