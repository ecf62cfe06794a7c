"""Which row of a text table names its columns."""

import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regretkit.formats.blocks import Scale
from regretkit.formats.cells import Array
from regretkit.formats.columns import is_reserved, is_time, numbering
from regretkit.formats.numerals import has_digit, is_missing, is_numeral, numbers_in, quoted
from regretkit_reference.errors import InputError


class TextRow(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without the empty ones at the end


def has_numbers(cells: list[str]) -> bool:
    """Or stands for some, as a row of NaN does."""
    return any(map(is_numeral, cells)) or all(map(is_missing, cells))


def usual_width(rows: list[TextRow]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def find_header(rows: list[TextRow], lines: list[str], separator: str) -> TextRow | None:
    """The row of words that is nearest above the numbers."""
    numeric = [row for row in rows if has_numbers(row.cells)]
    if not numeric:
        return None
    width = usual_width(numeric)
    # "Seed,42" above a wider table is not yet data.
    first = next(row.line for row in numeric if len(row.cells) >= width or has_numbers(row.cells[:1]))
    wordy = [row for row in rows if row.line < first and not has_numbers(row.cells)]
    full = [row for row in wordy if len(row.cells) >= width and all(row.cells[1:width])]
    # Of two full rows with nothing between them, the second is faulty data and not a new header.
    # A title's commas have a space after them, which shows if the data's have none.
    taken = {row.line for row in full if ", " in lines[first - 1] or ", " not in lines[row.line - 1]}
    apart = [row for row in full if row.line - 1 not in taken]
    if headers := apart or [row for row in wordy if sum(map(bool, row.cells)) > 1]:
        line, (name, *names) = headers[-1]
        return TextRow(line, [name.lstrip("#") or name, *names])
    # numpy.savetxt writes its header as a comment.
    remarks = [
        (line, text[2:].strip()) for line, text in enumerate(lines[:first], 1) if text.startswith("# ")
    ]
    options = (
        TextRow(line, list(map(str.strip, text.split(mark))))
        for line, text in remarks[-1:]
        for mark in (separator, ",", None)
    )
    return next((row for row in options if len(row.cells) == width), None)


def names_the_columns(source: str, sample: list[TextRow], scale: Scale) -> bool:
    """Whether the first row, though it holds numbers, is the header. It is refused if it could be either."""
    (_, first), *rest = sample
    corner, *labels = (row.cells[0] for row in sample)
    words = [cell for cell in first if not (has_digit(cell) or is_missing(cell) or is_time(cell))]
    if not (is_numeral(corner) or is_missing(corner)) and all(map(is_numeral, labels)):
        words.append(corner)
    numerals = list(filter(is_numeral, first))
    below = [cell for row in rest for cell in row.cells[len(first) - len(numerals) :]]
    if not rest or not numerals or len(first) != usual_width(sample):
        return False
    if not set(words).isdisjoint(cell for row in rest for cell in row.cells):
        return False  # a name would not come again
    counted = numbering(numerals)
    if any(map(is_reserved, words)) or (counted and len(numerals) > 2 and not _are_costs(numerals, scale)):
        return True
    if not corner or corner in words:
        indexed = numbering(labels) and (len(labels) > 2 or (counted and not corner))
        if indexed or (all(has_digit(label) for label in labels) and not _are_costs(labels, scale)):
            return True
    if corner in words and not any(map(is_numeral, labels)):  # it may be a label like those below it
        doubtful = _sorted(numerals) or _look_chosen(numerals, below, 0.1)
    elif not _are_costs(numerals, scale):
        doubtful = bool(words) or (_sorted(numerals) and _are_costs(below, scale))
    elif counted:  # as pandas names columns
        floats = len(below) >= 8 or any(len(cell) > 12 or cell in ("0.0", "1.0") for cell in below)
        doubtful = bool(words) or len(numerals) > 2 or (floats and not any(map(str.isdigit, below)))
    else:
        doubtful = bool(words) or (
            len(set(numerals)) == len(numerals) and _look_chosen(numerals, below, 1e-2)
        )
    if doubtful:
        raise _two_readings(source, sample[0], "--no-header")
    return False


def refuse_second_header(source: str, header: TextRow, sample: list[TextRow], arms: list[int]) -> None:
    """A row of settings may stand under the names, and tell apart columns of one name."""
    first, *rest = ([row.cells[arm] for arm in arms if arm < len(row.cells)] for row in sample)
    names = [header.cells[arm] for arm in arms]
    below = [cell for row in rest for cell in row]
    if len(set(names)) < len(set(zip(names, first, strict=False))) == len(arms):
        doubtful = 2 * sum(len(cell) > max(map(len, first)) for cell in below) > len(below)
    else:
        head_start = "0" in first and len(set(below)) < 8  # as a trap for the leader opens
        doubtful = len(set(first)) == len(arms) and not head_start and _look_chosen(first, below, 4e-3)
    if doubtful:
        raise _two_readings(source, sample[0], f"--header {header.line}")


def _two_readings(source: str, row: TextRow, otherwise: str) -> InputError:
    return InputError(
        f"{source}, row {row.line}, column 1: {quoted(', '.join(row.cells))} could be the names of the "
        f"columns or the first round; give --header {row.line} if they are names, or {otherwise} if not"
    )


def _look_chosen(numerals: list[str], below: list[str], level: float) -> bool:
    """Whether it is less likely than this that a round's cells would be so round, and so well in order."""
    sizes = ([min(abs(number), 10**9) for number in numbers_in(cells[:1000])] for cells in (numerals, below))
    line, others = (np.array(each, float) for each in sizes)
    order = 2 / math.factorial(min(10, len(line))) if len(line) > 1 and _sorted(numerals) else 1
    chance = chance_of_digits(line, others)
    return chance < 1 and order * chance < level


def chance_of_digits(line: Array, others: Array) -> float:
    """That cells like the others would be as round as these, or, among few values, as new."""
    values = sorted(set(line.tolist()) - {0})[:10]
    seen, counts = np.unique(others, return_counts=True)
    if len(values) < 2 or others.size < 8:
        return 1
    as_round = (np.count_nonzero(_digits(others) <= _digits(np.array(values)).max()) + 1) / (others.size + 2)
    as_new = (np.count_nonzero(counts == 1) + 1) / (others.size + 1)  # as rare as those that came only once
    tests = (as_round, len(values) * (len(seen) >= 8)), (as_new, min(2, len(set(values) - set(seen))))
    return math.prod(float(share**count) for share, count in tests if share < 0.4 and count > 1)


def _digits(values: Array) -> Array:
    """How many significant digits each has, up to 7. Quarters are as round as halves."""
    size = np.where(np.abs(values) > 1e-300, np.abs(values), 1)
    leading = size / 10 ** np.floor(np.log10(size))
    longer = [np.abs(leading - leading.round(places)) > 1e-9 for places in range(6)]
    return np.where(np.abs(np.abs(leading - 5) - 2.5) < 1e-9, 1, 1 + np.sum(longer, axis=0))


def _are_costs(cells: list[str], scale: Scale) -> bool:
    values = numbers_in(cells[:1000])
    return len(values) == len(cells[:1000]) and all(value in scale for value in values)


def _sorted(numerals: list[str]) -> bool:
    values = numbers_in(numerals)
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))
