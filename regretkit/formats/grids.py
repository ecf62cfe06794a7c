"""From the numbers in a table's chosen columns to the table, and the account of how it was read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from regretkit.formats.blocks import Scale, window
from regretkit.formats.choices import Choices, Reading
from regretkit.formats.columns import LABELS, Layout, key, numbering
from regretkit.formats.numerals import on_one_line, quoted, title
from regretkit.formats.shapes import is_sideways, long_form_column
from regretkit.formats.summaries import Summary, summaries
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Block, Table


@dataclass(frozen=True)
class Grid:
    """The numbers of `layout.columns`, in the user's units."""

    source: str
    layout: Layout
    blocks: Sequence[Block]
    line: Callable[[int], int]  # a row's number, as the user counts it
    sample: list[list[str]]  # the first cells of the columns
    last_label: str  # the last cell of the first
    odd: dict[int, str]  # the labels that are unlike the rounds', by row
    header: int | None = None  # its row
    above: Sequence[int] = ()  # the rows of titles

    @property
    def size(self) -> int:
        return sum(block.rounds for block in self.blocks)


def table_of(grid: Grid, scale: Scale, given: Choices) -> tuple[Table, Reading]:
    found, arms = grid.layout, grid.layout.arms
    rows: dict[int, Summary] = {}
    columns: dict[int, Summary] = {}
    # A number that floats cannot hold is refused later, as out of range.
    with np.errstate(all="ignore"), suppress(OverflowError):
        if given.rows is None and grid.size:
            rows = summaries(grid.blocks, len(arms), scale, 0, grid.odd)
        if given.arms is None and grid.size:
            _refuse_other_shapes(grid)
            columns = summaries(window(grid.blocks, _between(rows, grid.size)), len(arms), scale, 1)
    doubts = [] if given.rows else _row_doubts(grid, rows)
    if doubts := doubts + _column_doubts(found, columns):
        raise InputError("\n".join(f"{grid.source}, {doubt}" for doubt in doubts))
    left_out = [
        *(f"row {line}: it stands above the table" for line in grid.above),
        *(["any other row: it was not chosen"] if given.rows else []),
        *(f"{title(column, found.header)}: {reason}" for column, reason in found.left_out.items()),
        *(f"row {grid.line(row)}: the {what} of the rounds" for row, (what, *_) in rows.items()),
        *(f"{title(arms[arm], found.header)}: the {what} of the arms" for arm, (what, *_) in columns.items()),
    ]
    rounds = _between(rows, grid.size)
    blocks = window(grid.blocks, rounds)
    if columns:
        kept = [index for index in range(len(found.columns)) if index not in columns]
        blocks = [replace(block, cells=block.cells[:, kept]) for block in blocks]
        found = replace(found, arms=[arm for index, arm in enumerate(arms) if index not in columns])

    def place(row: int, column: int) -> str:
        return f"{grid.source}, row {grid.line(rounds[row])}, {title(found.columns[column], found.header)}"

    costs = scale.of_advice(bool(found.outcome)).all_costs(blocks, place)
    labelled = found.left_out.get(0) == LABELS and rounds and not rows
    reading = Reading(
        grid.header,
        (grid.line(rounds[0]), grid.line(rounds[-1])) if rounds else None,
        (grid.sample[0][0], grid.last_label) if labelled else None,
        tuple(arm + 1 for arm in found.arms),
        found.outcome[0] + 1 if found.outcome else None,
        tuple(left_out),
    )
    return Table(len(found.arms), costs, bool(found.outcome), _names(found)), reading


def _names(found: Layout) -> tuple[str, ...] | None:
    # An apostrophe is how a spreadsheet, and the kit, mark a cell as text.
    header = found.header
    names = tuple(on_one_line(header[arm].removeprefix("'")) for arm in found.arms) if header else ()
    return None if numbering(names) else names


def _refuse_other_shapes(grid: Grid) -> None:
    found, labels, last = grid.layout, grid.sample[0], grid.last_label
    counted = found.header and key(found.header[0]) not in ("", "unnamed: 0") and 0 in found.left_out
    starts_again = counted and numbering(labels) and last.isdecimal() and int(last[:20]) + 1 < grid.size
    if (column := 0 if starts_again else long_form_column(found, grid.sample, grid.blocks)) is not None:
        raise InputError(
            f"{grid.source}, {title(column, found.header)}: its values recur, so a row could be one arm's "
            "cost; pivot this long form to a column an arm, or if each row is a round, give --arms"
        )
    if is_sideways(found, grid.sample, grid.size):
        raise InputError(
            f"{grid.source}: the columns are named like rounds, so each row could be an arm; "
            "transpose the table, or if each row is a round, give --arms"
        )


def _between(found: dict[int, Summary], size: int) -> range:
    """The lines that are left without a summary that stands first, and those from the last few on."""
    return range(int(0 in found), min((each.after for each in found.values() if each.after), default=size))


def _are_settled(found: dict[int, Summary], size: int) -> bool:
    """Whether one of the summaries is certain, and they all stand at the edges."""
    at_edges = len(_between(found, size)) + len(found) == size
    return not found or (at_edges and any(summary.certain for summary in found.values()))


def _row_doubts(grid: Grid, rows: dict[int, Summary]) -> list[str]:
    kept = _between(rows, grid.size)
    if not _are_settled(rows, grid.size):
        row, (what, *_) = next(iter(rows.items()))
        below = " with the rows beside it" if row and kept.stop < grid.size - 1 else ""
        without = f"give --rows {grid.line(kept[0])} {grid.line(kept[-1])} to leave it out{below}, or"
        return [
            f"row {grid.line(row)}: it is the {what} of the {'rows above it' if row else 'other rows'}, so "
            f"it could be a summary or a round; {'remove it, or give' if row in kept else without} "
            f"--rows {grid.line(0)} {grid.line(grid.size - 1)} to play it"
        ]
    return [
        f"row {grid.line(row)}, column 1: the label {quoted(label)} is unlike those of the rounds, so the "
        "row could be a summary or a header; remove it, or give --rows FIRST LAST"
        for row, label in grid.odd.items()
        if row in kept
    ][:1]


def _column_doubts(found: Layout, columns: dict[int, Summary]) -> list[str]:
    if _are_settled(columns, len(found.arms)):
        return []
    column, (what, *_) = next(iter(columns.items()))
    others = [arm for index, arm in enumerate(found.arms) if index not in columns]
    return [
        f"{title(found.arms[column], found.header)}: it is the {what} of the other columns, so it could be a "
        f"summary or an arm; give --arms {_listed(others)} to leave it out, "
        f"or --arms {_listed(found.arms)} to play it"
    ]


def _listed(columns: list[int]) -> str:
    """As --arms takes them. A name comes before a number there, and a span is never mistaken for either."""
    if columns == list(range(columns[0], columns[-1] + 1)):
        return f"{columns[0] + 1}-{columns[-1] + 1}"
    return ",".join(f"{column + 1}-{column + 1}" for column in columns)
