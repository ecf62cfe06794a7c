"""The numbers of a table from lists, NumPy arrays, data frames and their files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regretkit.formats.blocks import MAX_CELLS, Place, Scale, blocks_of, numbers_of
from regretkit.formats.cells import Array
from regretkit.formats.choices import Choices
from regretkit.formats.columns import Layout, layout, numbering
from regretkit.formats.files import FilePath
from regretkit.formats.grids import Grid
from regretkit.formats.numerals import label_pattern, quoted, title
from regretkit.formats.parquet import read_columns
from regretkit.formats.sheets import MAX_COLUMNS, SAMPLE_LINES
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Block

ADVICE_MARK = b"\nregretkit: the last column is the outcome\n"  # after a .npy file's array, where NumPy stops

_SAMPLE_COLUMNS = 20  # of an array, which could label its rounds


def read_npy(path: FilePath, scale: Scale, given: Choices) -> Grid:
    try:
        cells = np.lib.format.open_memmap(path, mode="r")
        with open(path, "rb") as file:
            file.seek(cells.offset + cells.nbytes)
            marked = cells.ndim == 2 and file.read(100) == ADVICE_MARK
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except Exception as error:  # a damaged header fails in as many ways as Python's parser can
        raise InputError(f"{path} is not a whole .npy file of numbers: {error}") from None
    if marked and given.outcome is None:
        given = replace(given, outcome=cells.shape[1])
    return read_rows(np.asarray(cells), str(path), scale, given)


def read_parquet(path: FilePath, scale: Scale, given: Choices) -> Grid:
    return _read_named(read_columns(path, MAX_CELLS), str(path), scale, given, np.array([]))


def read_frame(frame: Any, scale: Scale, given: Choices) -> Grid:
    named = frame.items() if hasattr(frame, "items") else ((name, frame[name]) for name in frame.columns)
    pairs = [
        (str(name), _packed(cells) if isinstance(cells, list) else np.asarray(cells)) for name, cells in named
    ]
    return _read_named(pairs, "the table", scale, given, np.asarray(getattr(frame, "index", ())))


def _read_named(
    pairs: Sequence[tuple[str, Array]], source: str, scale: Scale, given: Choices, index: Array
) -> Grid:
    """Columns with their names. `index` may label the rows."""
    names, columns = [name for name, _ in pairs], [column for _, column in pairs]
    if len({column.shape for column in columns}) != 1 or columns[0].ndim != 1:
        raise InputError(f"{source} needs one or more columns, each a list of numbers, and all of one length")
    rows = _chosen_rows(len(columns[0]), given)
    columns = [column[rows] for column in columns]
    if scale.binary and given.outcome is None and numbering(names):
        given = replace(given, outcome=names[-1])
    sample = _sample(columns)
    found = layout(source, names, len(names), sample, scale, given)
    chosen = [columns[index] for index in found.columns]
    numeric = all(column.dtype.kind in "biuf" for column in chosen)
    cells = np.column_stack(chosen if numeric else [column.astype(object) for column in chosen])
    labels = columns[0] if 0 in found.left_out else index[rows]
    return _grid(source, found, cells, sample, labels, rows.start, scale)


def read_rows(source: Any, name: str, scale: Scale, given: Choices) -> Grid:
    cells = as_array(source, name)
    rows, width = _chosen_rows(len(cells), given), cells.shape[1]
    if scale.binary and given.outcome is None:
        given = replace(given, outcome=width)
    if width <= (given.outcome is not None):
        raise InputError(f"{name} needs at least one arm" + ", and then the outcome" * width)
    cells = cells[rows]
    columns = list(cells.T[:_SAMPLE_COLUMNS])
    sample = _sample(columns)
    found = layout(name, None, width, sample, scale, given)
    chosen = cells if found.columns == list(range(width)) else cells[:, found.columns]
    return _grid(name, found, chosen, sample, columns[0] if 0 in found.left_out else (), rows.start, scale)


def _chosen_rows(size: int, given: Choices) -> slice:
    if given.header is not None:
        raise InputError("only a CSV file has a header row")
    first, last = given.rows or (1, size)
    if given.rows and first > size:
        raise InputError(f"the table has no row {first:,}, but only {size:,}")
    return slice(first - 1, last)


def _sample(columns: Sequence[Array]) -> list[list[str]]:
    firsts = (column[:SAMPLE_LINES] for column in columns)
    # Python prints its own floats as NumPy does, in half the time.
    return [list(map(str, x.tolist() if x.dtype == np.float64 else x)) or ["0"] for x in firsts]


def _grid(
    name: str,
    found: Layout,
    cells: Array,
    sample: list[list[str]],
    labels: Any,
    skipped: int,
    scale: Scale,
) -> Grid:
    def line(row: int) -> int:
        return skipped + row + 1

    def place(row: int, column: int) -> str:
        return f"{name}, row {line(row)}, {title(found.columns[column], found.header)}"

    if cells.shape[1] > MAX_COLUMNS or cells.size > MAX_CELLS:
        raise InputError(f"{name} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")
    blocks = blocks_in(cells, place)
    if cells.dtype.kind in "OU" and not scale.takes_percentages:
        for (row, column), cell in np.ndenumerate(cells):
            if isinstance(cell, str) and cell.strip().endswith(("%", "％")):
                raise InputError(f"{place(row, column)}: {quoted(cell)} {scale.percentage_fault()}")
    odd = {}
    if len(labels) and labels.dtype.kind in "OU" and (usual := label_pattern(_sample([labels])[0])):
        odd = {row: label for row, label in enumerate(map(str, labels)) if not usual.match(label)}
    last = str(labels[-1]) if len(labels) else ""
    return Grid(name, found, blocks, line, sample, last, odd)


def as_array(rows: Any, name: str) -> Array:
    if hasattr(rows, "filled"):  # a masked cell is a hole
        rows = rows.astype(float).filled(np.nan)
    array = np.asarray(rows) if hasattr(rows, "__array__") else _listed(rows, name)
    if array.ndim != 2 or array.dtype.kind not in "biufOU":
        raise InputError(
            f"{name} must hold real numbers in two dimensions, a row a round and a column an arm; "
            f"it has shape {array.shape} and type {array.dtype}"
        )
    return array


def _listed(source: Any, name: str) -> Array:
    try:
        listed = [None if isinstance(row, str | bytes | Mapping | set) else list(row) for row in source]
    except TypeError:
        listed = []
    rows = [row for row in listed if row is not None]
    if not rows or len(rows) < len(listed):
        raise InputError(f"{name} must be a path, an array, a data frame, or a list of rows of numbers")
    width = len(rows[0])
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            place = f"{name}, row {number}, column {min(len(row), width) + 1}"
            raise InputError(f"{place}: the row has {len(row)} values, not {width}")
    return _packed([cell for row in rows for cell in row]).reshape(len(rows), width)


def _packed(cells: list[object]) -> Array:
    """As machine numbers, if those hold them exactly."""
    if set(map(type, cells)) <= {int, float, np.float64}:
        array = np.array(cells)
        if array.dtype.kind == "i" or (array.dtype.kind == "f" and not (np.abs(array) >= 2**53).any()):
            return array
    return np.fromiter(cells, object, len(cells))


def blocks_in(cells: Array, place: Place) -> list[Block]:
    if not len(cells):
        return []
    if cells.dtype.kind in "OU" or cells.dtype.itemsize > 8:
        return [block for _, block in blocks_of(numbers_of(list(cells), cells.shape[1], place), place)]
    return [
        Block(cells.astype(np.uint8 if cells.dtype == bool else cells.dtype.newbyteorder("="), copy=False))
    ]
