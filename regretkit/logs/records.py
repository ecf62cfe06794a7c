"""Rows with lists and objects in them, seen as a sheet: the list under "p" becomes p[0], p[1], and so on."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias

from regretkit.formats.cells import Cells
from regretkit.formats.numerals import quoted
from regretkit.formats.sheets import BATCH, MAX_COLUMNS, Sheet, read_line
from regretkit_reference.errors import InputError

if TYPE_CHECKING:
    from pyarrow.parquet import ParquetFile

# Numbers stay as they were printed. This decoder, unlike msgspec's, takes the NaN that Python writes.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)

_FORM = "a JSON log has one whole object on each line, and no brackets round them"
_DEPTH = 6  # of the fields that are seen
_ENTRY = re.compile(r"""(?:np\.\w+\()?(?:"([^"]*)"|'([^']*)'|([^\s,;|()\[\]]+))""")

Json: TypeAlias = "str | bool | Sequence[Json] | Record | None"
Record: TypeAlias = dict[str, Json]
Path = tuple[str | int, ...]


def json_records(file: TextIO) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(iter(lambda: read_line(file), ""), 1):
        if not (text := line.strip()) or text.startswith(("#", "//", "```")):
            continue
        try:
            record = _DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            raise InputError(f"{file.name}, row {number}: {cause}; {_FORM}") from None
        if not isinstance(record, dict):
            raise InputError(f"{file.name}, row {number}: {_FORM}")
        yield number, record


def parquet_records(file: "ParquetFile") -> Iterator[tuple[int, Record]]:
    batches = (json.dumps(batch.to_pylist(), default=str) for batch in file.iter_batches(2**10))
    return enumerate(chain.from_iterable(map(_DECODER.decode, batches)), 1)


def holds_list(cell: str) -> bool:
    """As [0.25, 0.75] and red|green do."""
    marked = cell.startswith(("[", "(")) or "|" in cell or ";" in cell
    return marked and len(_entries(cell)) > 1


def sheet_records(sheet: Sheet, first_row: Sequence[str]) -> Iterator[tuple[int, Record]]:
    readers = [_entries if holds_list(cell) else str for cell in first_row]
    columns = list(enumerate(zip(sheet.header or (), readers, strict=True)))
    for cells in sheet.batches():
        for row, line in enumerate(cells.lines.tolist()):
            yield line, {name: read(cells.cell(row, column)) for column, (name, read) in columns}


def _entries(cell: str) -> list[str]:
    return list(map("".join, _ENTRY.findall(cell)))


class Records:
    """`header` and `first_row` hold the fields of the record that is to be read next."""

    def __init__(self, source: str, records: Iterator[tuple[int, Record]]) -> None:
        self.source, self._records = source, records
        self.skip()

    def skip(self) -> bool:
        """Go on to the next object, as past one that holds settings. False if there is none."""
        if (following := next(self._records, None)) is None:
            return False
        self._first = following
        self._fields = dict(_flattened(following[1], ()))
        if len(self._fields) > MAX_COLUMNS:
            raise InputError(f"{self.source} has more fields than the limit of {MAX_COLUMNS:,}")
        self.header = list(map(_name, self._fields))
        self.first_row = list(map(str, self._fields.values()))
        return True

    def batches(self, needed: Sequence[int], watched: Sequence[int]) -> Iterator[Cells]:
        """The lists that are only `watched` may change their length."""
        everything = list(self._fields)
        paths = [everything[column] for column in (*needed, *watched)]
        titles = [f"field {quoted(_name(path))}" for path in paths]
        lists = {
            path[:depth]
            for path in paths[: len(needed)]
            for depth, step in enumerate(path)
            if isinstance(step, int)
        }
        lengths = {path: len(_at(self._first[1], path)) for path in lists}
        rows, lines = [], []
        for line, record in chain([self._first], self._records):
            try:
                row = [_at(record, path) for path in paths]
                regular = all(
                    type(_at(record, path)) is list and len(_at(record, path)) == n
                    for path, n in lengths.items()
                )
                "".join(row).encode()
            except (LookupError, TypeError, UnicodeError):
                regular = False
            rows.append(row if regular else self._irregular(line, record, paths, lengths))
            lines.append(line)
            if len(rows) * len(paths) >= BATCH // 8:
                yield Cells.of(self.source, rows, lines, titles)
                rows, lines = [], []
        if rows:
            yield Cells.of(self.source, rows, lines, titles)

    def _irregular(self, line: int, record: Record, paths: list[Path], lengths: dict[Path, int]) -> list[str]:
        """A row in which a value that is lacking is an empty cell, for the reader of numbers to name."""
        fields = dict(_flattened(record, ()))
        for path, length in lengths.items():
            if any(field[: len(path) + 1] == (*path, length) for field in fields):
                raise InputError(
                    f"{self.source}, row {line}, field {quoted(_name(path))}: more than {length} values"
                )
        values = (fields.get(path) for path in paths)
        return ["" if value is None else str(value).encode(errors="replace").decode() for value in values]


def _flattened(value: Json, path: Path) -> Iterator[tuple[Path, Json]]:
    if len(path) < _DEPTH and isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(item, (*path, name))
    else:
        yield path, None if isinstance(value, dict | list) else value


def _at(record: Any, path: Path) -> Any:
    for step in path:
        record = record[step]
    return record


def _name(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
