"""Oblivious adversaries as data: tables made of repeated blocks, mixtures of them, and i.i.d. rows."""

import math
import mmap
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretkit_reference.adversary import Adversary, AdversaryClass, Move, Row
from regretkit_reference.errors import InputError
from regretkit_reference.numbers.limbs import Totals, chunk_rows, split

CERTAIN = Fraction(1)


@dataclass(frozen=True, eq=False)
class Block:
    """Rows played `repeat` times over. An entry is exactly its cell (an integer or a float) / denominator."""

    cells: NDArray[Any]
    denominator: int = 1
    repeat: int = 1

    @classmethod
    def of(cls, rows: Iterable[Iterable[Any]], repeat: int = 1) -> "Block":
        exact = [[Fraction(entry) for entry in row] for row in rows]
        if not exact or any(len(row) != len(exact[0]) for row in exact):
            raise InputError("a block needs at least one row, and rows of one length")
        denominator = math.lcm(*{int(entry.denominator) for row in exact for entry in row})
        cells = np.array([[int(entry * denominator) for entry in row] for row in exact], dtype=object)
        fits = np.all(np.abs(cells) < 2**62)
        return cls(cells.astype(np.int64) if fits else cells, denominator, repeat)

    @property
    def rounds(self) -> int:
        return len(self.cells) * self.repeat

    def row(self, index: int) -> Row:
        ratios = (cell.as_integer_ratio() for cell in self.cells[index].tolist())
        return tuple(Fraction(top, bottom * self.denominator) for top, bottom in ratios)

    def rows(self) -> Iterator[Row]:
        """One pass through the block."""
        return map(self.row, range(len(self.cells)))

    def stretch(self, start: int, stop: int) -> NDArray[Any]:
        """The cells of these rounds, counted from 0 through all the repeats."""
        first, length = start % len(self.cells), stop - start
        if first + length <= len(self.cells):
            return self.cells[first : first + length]
        return self.cells[np.arange(first, first + length) % len(self.cells)]

    def page_out(self) -> None:
        """If the cells are mapped from a file, they take no memory until they are next read."""
        owner: object = self.cells
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, mmap.mmap) and memoryview(owner).readonly and hasattr(mmap, "MADV_DONTNEED"):
            owner.madvise(mmap.MADV_DONTNEED)

    def sums(self, advice: bool) -> Totals:
        """Each arm's cost over one pass."""
        totals = Totals.zeros(self.cells.shape[1] - advice)
        rows = chunk_rows(self.cells.shape[1])
        for start in range(0, len(self.cells), rows):
            totals = totals.plus_sums(split(self.cells[start : start + rows], self.denominator, advice))
        return totals

    def floats(self) -> NDArray[np.float64]:
        cells = self.cells if self.denominator < 2**1000 else self.cells.astype(object)
        return np.asarray(cells / self.denominator, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Table(Adversary):
    """The deterministic oblivious adversary. An advice table's last column is the outcome."""

    arms: int
    blocks: tuple[Block, ...]
    advice: bool = False
    names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.arms < 1:
            raise InputError("a table needs at least one arm")
        for number, block in enumerate(self.blocks, 1):
            if (
                block.cells.shape[1:] != (self.arms + self.advice,)
                or block.repeat < 1
                or block.denominator < 1
            ):
                raise InputError(
                    f"block {number} must have {self.arms + self.advice} columns, and be played at least once"
                )

    @classmethod
    def of(cls, *blocks: Block, advice: bool = False) -> "Table":
        """Blocks that are played no times are left out."""
        played = tuple(block for block in blocks if block.repeat)
        return cls(blocks[0].cells.shape[1] - advice, played, advice)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((block.rounds for block in self.blocks), initial=0))

    @property
    def horizon(self) -> int:  # type: ignore[override]
        return self._starts[-1]

    @property
    def kind(self) -> AdversaryClass:
        constant = all(
            block.row(0) == self.row(1) and np.array_equal(block.cells.min(axis=0), block.cells.max(axis=0))
            for block in self.blocks
            if block.rounds
        )
        return "iid" if constant else "oblivious"

    def row(self, t: int) -> Row:
        index = bisect_right(self._starts, t - 1) - 1
        block = self.blocks[index]
        return block.row((t - 1 - self._starts[index]) % len(block.cells))

    def rows(self) -> Iterator[Row]:
        return (row for block in self.blocks for _ in range(block.repeat) for row in block.rows())

    def floats(self) -> NDArray[np.float64]:
        """A row for every round, with the repeats written out."""
        return np.vstack([np.tile(block.floats(), (block.repeat, 1)) for block in self.blocks])

    def totals(self) -> tuple[Fraction, ...]:
        """Each arm's total cost, or each expert's mistakes."""
        totals = Totals.zeros(self.arms)
        for block in self.blocks:
            totals = totals.plus(block.sums(self.advice), block.repeat)
        return tuple(Fraction(numerator, totals.denominator) for numerator in totals.numerators[:, 0])

    def as_costs(self) -> "Table":
        """With each expert's error in place of its advice."""
        if not self.advice:
            return self
        blocks = []
        for block in self.blocks:
            says, outcome = block.cells[:, :-1], block.cells[:, -1:]
            blocks.append(replace(block, cells=np.maximum(says, outcome) - np.minimum(says, outcome)))
        return Table(self.arms, tuple(blocks))

    def extremes(self) -> tuple[Fraction, Fraction]:
        """The least entry and the greatest; or 0 and 1, if it has no rounds."""
        blocks = (block for block in self.blocks if block.rounds)
        ends = (replace(x, cells=np.array([[x.cells.min(), x.cells.max()]], x.cells.dtype)) for x in blocks)
        entries = [entry for block in ends for entry in block.row(0)] or [Fraction(0), Fraction(1)]
        return min(entries), max(entries)

    def moves(self, t: int, memory: Any, learner: Any) -> list[Move]:
        return [Move(CERTAIN, self.row(t))]


def check_chances(chances: Sequence[Fraction]) -> None:
    if sum(chances) != 1 or min(chances) <= 0:
        raise InputError(f"probabilities must be positive and sum to 1; these sum to {sum(chances)}")


class Mixture(Adversary):
    """The randomized oblivious adversary: it draws one table before play starts."""

    def __init__(self, parts: Iterable[tuple[Fraction, Table]]) -> None:
        self.parts = tuple(parts)
        check_chances([chance for chance, _ in self.parts])
        shapes = {(table.arms, table.horizon, table.advice) for _, table in self.parts}
        if len(shapes) > 1:
            raise InputError("the tables of a mixture must have the same arms and horizon")
        self.arms, self.horizon, self.advice = shapes.pop()

    @property
    def kind(self) -> AdversaryClass:
        return "oblivious"

    def moves(self, t: int, memory: Any, learner: Any) -> list[Move]:
        if memory is not None:
            return [Move(CERTAIN, self.parts[memory][1].row(t), memory)]
        return [Move(chance, table.row(t), index) for index, (chance, table) in enumerate(self.parts)]


class Independent(Adversary):
    """The i.i.d. adversary: it draws each round's row afresh from one distribution."""

    def __init__(
        self, rows: Iterable[tuple[Fraction, Iterable[Any]]], horizon: int, advice: bool = False
    ) -> None:
        self.rows = tuple((chance, tuple(map(Fraction, row))) for chance, row in rows)
        check_chances([chance for chance, _ in self.rows])
        widths = {len(row) for _, row in self.rows}
        if len(widths) > 1 or min(widths) - advice < 1:
            raise InputError("the rows of a distribution must have one length, with at least one arm")
        self.arms, self.horizon, self.advice = widths.pop() - advice, horizon, advice

    @property
    def kind(self) -> AdversaryClass:
        return "iid"

    def moves(self, t: int, memory: Any, learner: Any) -> list[Move]:
        return [Move(chance, row) for chance, row in self.rows]
