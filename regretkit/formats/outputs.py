"""Files out: refused before the work starts if they would do harm, and put in place only when complete."""

import gzip
import os
import secrets
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count, permutations
from pathlib import Path
from typing import IO, cast

from regretkit.formats.files import STANDARD, FilePath, input_name
from regretkit_reference.errors import InputError

_SOURCES = (".py", ".toml")  # people write these, so one named as an output is a slip
_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# Each draft that is being held back, with the file that it is to replace.
_drafts: ContextVar[dict[Path, Path] | None] = ContextVar("drafts", default=None)


def check_outputs(
    *files: FilePath | None,
    inputs: Iterable[FilePath] = (),
    folder: FilePath | None = None,
    patterns: Sequence[str] = (),
) -> None:
    """Refuse an output that cannot be written, or that is an input or another output under any name.

    The job also writes, in `folder`, files whose names match `patterns`.
    """
    named = [path for path in files if path is not None]
    if named.count(STANDARD) > 1:
        raise InputError("only one output can go to standard output")
    named = [path for path in named if path != STANDARD]
    owned = [] if folder is None else _check_folder(folder, patterns, named)
    sources = {_identity(path): path for path in inputs}
    for path in [*named, *owned]:
        _check_file(path)
        if source := sources.get(_identity(path)):
            raise InputError(f"cannot write {path}: it would replace an input, {input_name(source)}")
    for path in named:
        if _real(path).suffix.lower() in _SOURCES and _real(path).exists():
            raise InputError(f"cannot write {path}: it would replace a claim or a program; give another name")
    pairs = [*permutations(named, 2), *((path, other) for path in named for other in owned)]
    for path, other in pairs:
        if _identity(path) == _identity(other) or _real(path) in _real(other).parents:
            raise InputError(f"two outputs, {path} and {other}, need the same place; give each its own")


def unused_stem(stem: str, separator: str, taken: set[str]) -> str:
    """Numbered if need be, and added to `taken`. Some file systems ignore case."""
    stems = (stem if copy == 1 else f"{stem}{separator}{copy}" for copy in count(1))
    unused = next(each for each in stems if each.casefold() not in taken)
    taken.add(unused.casefold())
    return unused


def _check_folder(folder: FilePath, patterns: Sequence[str], named: list[FilePath]) -> list[Path]:
    """The files in it that the job may replace."""
    if folder == STANDARD:
        raise InputError("a folder of files cannot go to standard output; name a folder")
    real = _real(folder)
    with _refusing(folder):
        _check_writable(real)
    for path in map(_real, named):
        if real.is_relative_to(path) or (path.parent == real and any(map(path.match, patterns))):
            raise InputError(f"two outputs, {path} and {folder}, need the same place; give each its own")
    return [path for pattern in patterns for path in Path(folder).glob(pattern)]


def _check_file(path: FilePath) -> None:
    target = _real(path)
    with _refusing(path):
        if target.is_dir() or str(path).endswith(("/", os.sep)):
            raise InputError(f"cannot write {path}: it is a folder; name a file")
        if os.path.lexists(target) and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        _check_writable(target.parent)


def _check_writable(folder: Path) -> None:
    """By trying, since permissions do not tell of a read-only disk."""
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    tempfile.TemporaryFile(dir=nearest).close()


def _real(path: FilePath) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: FilePath) -> object:
    """Equal for two spellings of a file, and for links to it."""
    try:
        status = os.stat(sys.stdin.fileno() if path == STANDARD and sys.stdin else _real(path))
    except OSError:
        return _real(path)
    return status.st_dev, status.st_ino


@contextmanager
def _refusing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def together() -> Iterator[dict[Path, Path]]:
    """Files written within it replace the old ones at its end, or not at all."""
    if (outer := _drafts.get()) is not None:
        yield outer
        return
    drafts: dict[Path, Path] = {}
    token = _drafts.set(drafts)
    try:
        with _removed_at_the_end(drafts):
            yield drafts
            for draft, target in drafts.items():
                with _refusing(target):
                    draft.replace(target)
    finally:
        _drafts.reset(token)


@contextmanager
def _removed_at_the_end(drafts: Iterable[Path]) -> Iterator[None]:
    """Even if that end is a signal that would stop the process at once."""

    def remove() -> None:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()

    def stop(number: int, frame: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    may_handle = threading.current_thread() is threading.main_thread()
    unhandled = [number for number in _STOPS if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, stop)
    try:
        yield
    finally:
        remove()
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def writing(path: FilePath) -> Iterator[IO[bytes]]:
    """A file that replaces `path`, or goes to standard output, only once it is complete."""
    if path == STANDARD:
        if sys.stdout is None:
            raise InputError("standard output is closed")
        with tempfile.TemporaryFile() as whole:
            yield whole
            whole.seek(0)
            sys.stdout.flush()
            shutil.copyfileobj(whole, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        return
    _check_file(path)
    target = _real(path)
    with together() as drafts, _refusing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".regretkit-{secrets.token_hex(6)}")
        drafts[draft] = target
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            if str(path).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file


def write_text(path: FilePath, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode(errors="replace"))
