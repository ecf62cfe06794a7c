"""Exact numbers into blocks of costs: a common denominator, the range, and rewards."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from regretkit.formats.cells import Array, Cells, Numbers
from regretkit.formats.numerals import exact, spelled
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Block

MAX_CELLS = 10**9
MAX_DENOMINATOR_BITS = 2**15  # common to one row
_WANTED_BITS = 2**11  # rows are split into more blocks to stay below this
_PIECE = 2**17  # cells that are worked on at once

# Names the cell at (row, column) in a message.
Place = Callable[[int, int], str]


@dataclass(frozen=True)
class Scale:
    """The units that a user's numbers are in."""

    low: Fraction = Fraction(0)
    high: Fraction = Fraction(1)
    rewards: bool = False
    binary: bool = False  # whether only the two ends may appear, as in advice to a voter
    takes_percentages: bool = field(default=True, compare=False)  # not 0 to 100, where 25% could be 25

    @classmethod
    def of(cls, ends: Sequence[Any], rewards: bool, binary: bool = False) -> "Scale":
        try:
            low, high = (exact(str(end)) for end in ends)
        except (ValueError, TypeError) as error:
            raise InputError(f"the range must be two numbers, LOW and HIGH: {error}") from None
        if not -1e100 < low < high < 1e100:
            raise InputError("the range needs LOW below HIGH, and both less than 1e100 in size")
        fractional = max(-low, high) <= 1 or any("%" in str(end) for end in ends)
        return cls(low, high, rewards, binary, fractional)

    def of_advice(self, advice: bool) -> "Scale":
        """This scale, for a table that has or lacks an outcome."""
        if advice and self.rewards:
            raise InputError("a table with an outcome holds advice and not rewards; leave out --rewards")
        return replace(self, binary=self.binary and advice)

    def __contains__(self, number: Fraction) -> bool:
        return self.low <= number <= self.high

    def __str__(self) -> str:
        return f"[{spelled(self.low)}, {spelled(self.high)}]"

    def percentage_fault(self) -> str:
        as_is, scaled = (f"{spelled(times * self.low)}% {spelled(times * self.high)}%" for times in (1, 100))
        return (
            f"is a percentage, so the range {self} could be in percent or not; "
            f"give --range {as_is} if it is, or --range {scaled} if not"
        )

    def check_percentages(self, cells: Cells) -> None:
        if not self.takes_percentages:
            cells.refuse(cells.percentages(), self.percentage_fault())

    def all_costs(self, blocks: Iterable[Block], place: Place) -> tuple[Block, ...]:
        costs, first = [], 0
        for block in blocks:
            costs += self.costs(block, place, first)
            first += block.rounds
        return tuple(costs)

    def costs(self, block: Block, place: Place, first: int = 0) -> list[Block]:
        """The block, which starts at row `first`, as costs in [0, 1], exactly."""
        self._check(block, place, first)
        span = self.high - self.low
        if not self.rewards and self.low == 0 and span.denominator == 1 and self._holds_floats(block):
            return [replace(block, denominator=block.denominator * span.numerator)]
        pieces = [block.cells] if block.repeat > 1 else list(slices(block.cells))
        return [self._mapped(_integral(replace(block, cells=cells))) for cells in pieces]

    def _holds_floats(self, block: Block) -> bool:
        """Whether the top of the range is exact in the cells' type, so that none of them is above it."""
        cells = block.cells
        return cells.dtype.kind != "f" or self.high * block.denominator <= 2 ** int(
            np.finfo(cells.dtype).nmant
        )

    def _check(self, block: Block, place: Place, before: int) -> None:
        low, high = self.low * block.denominator, self.high * block.denominator
        ends: Any = math.ceil(low), math.floor(high)
        if block.cells.dtype.kind == "f":
            # The float nearest to an end stands for it, as 0.1 does in a range up to 0.1.
            with np.errstate(over="ignore"):
                ends = np.nan_to_num(np.array([float(low), float(high)]).astype(block.cells.dtype))
        for cells in slices(block.cells):
            if not _within(cells, *ends):
                row, column = map(int, np.argwhere(~((ends[0] <= cells) & (cells <= ends[1])))[0])
                raise InputError(f"{place(before + row, column)}: {self._fault(cells[row, column], block)}")
            if self.binary and (between := (cells != ends[0]) & (cells != ends[1])).any():
                row, column = map(int, np.argwhere(between)[0])
                either = f"{spelled(self.low)} or {spelled(self.high)}"
                raise InputError(f"{place(before + row, column)}: advice and outcomes must be {either}")
            before += len(cells)

    def _fault(self, cell: Any, block: Block) -> str:
        if isinstance(cell, np.floating):
            return self.outside(str(cell)) if np.isfinite(cell) else f"{cell} is not a number"
        number = Fraction(int(cell), block.denominator)
        short = number.numerator.bit_length() + number.denominator.bit_length() < 200
        return self.outside(spelled(number) if short else "the value")

    def outside(self, shown: str) -> str:
        return f"{shown} is outside the range {self}; if the values have another range, give it with --range"

    def _mapped(self, block: Block) -> Block:
        unit = math.lcm(self.low.denominator, self.high.denominator)
        low, high = (int(end * unit * block.denominator) for end in (self.low, self.high))
        fits = max(abs(low), abs(high), unit) <= 2**61
        cells = (block.cells.astype(np.int64 if fits else object) * unit).clip(low, high)
        return Block(narrowed(high - cells if self.rewards else cells - low), high - low, block.repeat)


def slices(cells: Array) -> Iterator[Array]:
    step = max(1, _PIECE // cells.shape[1])
    return (cells[start : start + step] for start in range(0, len(cells), step))


def window(blocks: Iterable[Block], rows: range, width: int | None = None) -> list[Block]:
    """Some rows of blocks that do not repeat, and their first columns. Nothing is copied."""
    parts, first = [], 0
    for block in blocks:
        cells = block.cells[max(0, rows.start - first) : max(0, rows.stop - first), :width]
        if len(cells):
            parts.append(replace(block, cells=cells))
        first += block.rounds
    return parts


def narrowed(cells: Array) -> Array:
    fits = cells.dtype == object and cells.min() > -(2**62) and cells.max() < 2**62
    return cells.astype(np.int64) if fits else cells


def _integral(block: Block) -> Block:
    """The same numbers with integer cells."""
    if block.cells.dtype.kind != "f":
        return block
    cells = block.cells.astype(np.float64)
    for bits in (0, 24, 53, 61):
        scaled = cells * 2.0**bits
        if np.abs(scaled).max() <= 2**61 and np.array_equal(scaled, np.rint(scaled)):
            return Block(scaled.astype(np.int64), block.denominator << bits, block.repeat)
    mantissas, exponents = np.frexp(cells)
    bits = max(0, 53 - int(exponents.min()))
    whole = (mantissas * 2.0**53).astype(np.int64).astype(object) << (exponents + bits - 53).astype(object)
    return Block(whole, block.denominator << bits, block.repeat)


def blocks_of(
    numbers: Numbers, place: Place, first: int = 0, whole: bool = False
) -> Iterator[tuple[int, Block]]:
    """The numbers over common denominators: blocks (one, if `whole`), each with the row where it starts."""
    digits, divisors = numbers.digits, numbers.divisors
    exponents = np.where(digits == 0, 0, numbers.exponents)
    places, top = max(0, -int(exponents.min())), int(exponents.max())
    common = common_denominator([1] if np.all(divisors == 1) else set(divisors.ravel().tolist()))
    bits = common.bit_length() + (places + max(top, 0)) * 10 // 3
    if bits > _WANTED_BITS and len(digits) > 1 and not whole:
        middle = len(digits) // 2
        for start, rows in ((0, slice(middle)), (middle, slice(middle, None))):
            half = Numbers(digits[rows], numbers.exponents[rows], divisors[rows])
            yield from blocks_of(half, place, first + start)
        return
    if bits > MAX_DENOMINATOR_BITS or bits * digits.size > 2**31:
        raise InputError(f"{place(first, 0)}: the fractions from here on have too long a common denominator")
    shifts = exponents + places
    used = np.flatnonzero(np.bincount(shifts.ravel()))
    powers = np.zeros(used[-1] + 1, object)
    powers[used] = [10**power for power in used.tolist()]
    if digits.dtype != object and powers[-1] * common < 2**62:
        powers = powers.astype(np.int64)
        if (np.abs(digits) * powers.astype(float)[shifts]).max() * common >= 2**62:
            powers = powers.astype(object)
    cells = digits * powers[shifts]
    if common > 1:
        cells *= common // divisors.astype(cells.dtype)
    yield first, Block(narrowed(cells), common * 10**places)


def common_denominator(divisors: Iterable[int]) -> int:
    """The least common multiple, or a divisor of it that is already past the limit."""
    common = 1
    for divisor in divisors:
        if (common := math.lcm(common, divisor)).bit_length() > MAX_DENOMINATOR_BITS:
            break
    return common


def numbers_of(rows: Sequence[Sequence[Any]], width: int, place: Place) -> Numbers:
    """Rows of Python numbers or numerals."""
    known: dict[tuple[type, Any], tuple[int, int]] = {}
    ratios = []
    for index, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"{place(index, min(len(row), width))}: the row has {len(row)} values, not {width}"
            )
        for column, cell in enumerate(row):
            try:
                if (ratio := known.get((type(cell), cell))) is None:
                    number = exact(int(cell) if isinstance(cell, np.bool_) else cell)
                    ratio = known[type(cell), cell] = number.as_integer_ratio()
            except TypeError:
                raise InputError(f"{place(index, column)}: a {type(cell).__name__} is not a number") from None
            except ValueError as error:
                raise InputError(f"{place(index, column)}: {error}") from None
            ratios.append(ratio)
    pairs = narrowed(np.array(ratios, dtype=object)).reshape(len(rows), width, 2)
    return Numbers(pairs[..., 0], np.zeros((len(rows), width), np.int64), pairs[..., 1])


def _within(cells: Any, low: Any, high: Any) -> bool:
    # Read as integers, doubles from 0 keep their order, and all the others come after them.
    is_usual = cells.dtype == np.float64 and low == 0
    return bool(
        (is_usual and cells.view(np.uint64).max() <= high.view(np.uint64))
        or (low <= cells.min() and cells.max() <= high)
    )
