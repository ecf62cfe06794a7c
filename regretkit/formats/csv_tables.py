"""The numbers of a table from delimited text."""

import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np

from regretkit.formats.blocks import MAX_CELLS, Scale, blocks_of
from regretkit.formats.cells import Array, Cells, Numbers
from regretkit.formats.choices import Choices
from regretkit.formats.columns import layout, numbering
from regretkit.formats.grids import Grid
from regretkit.formats.headers import TextRow, names_the_columns, refuse_second_header
from regretkit.formats.numerals import DIGIT_FIRST, is_numeral, label_pattern
from regretkit.formats.sheets import Sheet
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Block


def read_csv(file: TextIO, scale: Scale, given: Choices) -> Grid:
    sheet = Sheet(file, given.header)
    if sheet.header:
        labels = sheet.column(0)
        longer = all(len(row.cells) == sheet.width + 1 for row in sheet.sample)
        if longer and ((numbering(labels) and len(labels) > 2) or not any(map(is_numeral, labels))):
            sheet.header.insert(0, "")  # R gives its row names no heading
    elif given.header is None and names_the_columns(sheet.source, sheet.sample, scale):
        sheet.header_line, sheet.header = sheet.sample.pop(0)
    if given.rows:
        sheet.keep(*given.rows)
    sample = [sheet.column(index) for index in range(sheet.width)]
    found = layout(sheet.source, sheet.header, sheet.width, sample, scale, given)
    if sheet.header and sheet.header_line and given.header is None and given.rows is None:
        refuse_second_header(sheet.source, TextRow(sheet.header_line, sheet.header), sheet.sample, found.arms)
    usual = label_pattern(sample[0]) if 0 in found.left_out else None
    blocks: list[Block] = []
    lines: list[Array] = []
    odd: dict[int, str] = {}
    size = 0
    for batch in sheet.batches():
        cells = batch.columns(found.columns)
        if usual and len(odd) < 100:
            odd |= {size + row: label for row, label in _odd_labels(batch, usual)}
        size += len(cells.lines)
        if size * len(found.columns) > MAX_CELLS:
            raise InputError(f"{sheet.source} has more cells than the limit of {MAX_CELLS:,}")
        try:
            numbers = cells.numbers()
        except InputError as error:
            wordy = not all(any(map(is_numeral, sample[arm])) for arm in found.arms)
            raise InputError(
                f"{error}" + "; if a column is no arm, list the arms with --arms" * wordy
            ) from None
        scale.check_percentages(cells)
        if max(-scale.low, scale.high) >= 1000:
            _check_thousands(sheet, cells, numbers)
        blocks += (block for _, block in blocks_of(numbers, cells.place))
        lines.append(cells.lines)
    numbers_of_rows = np.concatenate(lines)
    return Grid(
        sheet.source,
        found,
        blocks,
        numbers_of_rows.item,
        sample,
        batch.cell(-1, 0).strip(),
        odd,
        sheet.header_line,
        sheet.above,
    )


def _odd_labels(batch: Cells, usual: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The cells of the first column that are not as usual. Most are cleared by one byte that is a digit."""
    starts, ends = batch.starts[:, 0], batch.ends[:, 0]
    edges = np.frombuffer(batch.text, np.uint8).take(
        starts if usual is DIGIT_FIRST else ends - 1, mode="clip"
    )
    doubtful = (edges < ord("0")) | (edges > ord("9")) | (starts == ends)
    labels = ((row, batch.cell(row, 0)) for row in np.flatnonzero(doubtful).tolist())
    return ((row, label) for row, label in labels if not usual.match(label))


def _check_thousands(sheet: Sheet, cells: Cells, numbers: Numbers) -> None:
    """In a range this wide, 1,250 could be a thousand times what it is read as."""
    marked = (re.fullmatch(r"[-+]?(\d*)([.,])(\d+)", cell) for row in sheet.sample for cell in row.cells)
    decimal = {m[2] for m in marked if m and (len(m[3]) != 3 or len(m[1]) > 3 or not m[1].strip("0"))}
    decimal = decimal or (set() if sheet.separator == ";" else {"."})
    size = np.abs(numbers.digits)
    marks = np.frombuffer(cells.text, np.uint8)[(cells.ends - 4).clip(0)]
    doubtful = np.isin(marks, [ord(mark) for mark in {".", ","} - decimal])
    cells.refuse(
        doubtful & (numbers.exponents == -3) & (size >= 1000) & (size < 10**6),
        "could have a decimal mark or a thousands separator; save the numbers without the latter, "
        "or with four decimals",
    )
