"""Exact sums over big tables. A cell is split into limbs: integers so short that floats add them exactly."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from regretkit_reference.errors import Imprecise, InputError
from regretkit_reference.numbers.batch import LONG, SMALL, WHOLE, Batch
from regretkit_reference.numbers.reals import Reals

BITS = 39
MAX_ROWS = 2**12  # of one chunk, so that a column of differences of limbs sums to less than 2**53
_WIDE = 128  # from this many arms on, a chunk has few rows
_GAP_ERROR = 2.0**-45
_CHUNK_CELLS = 2**15  # so that the arrays of one step stay in the processor's cache

# Once glibc has freed a block this large, it stops handing each chunk's arrays back to the system.
np.empty(2**21)


def chunk_rows(arms: int) -> int:
    """How many rows to take at once. Each chunk costs some Python for each arm, hence the floor."""
    return max(min(_CHUNK_CELLS // arms, MAX_ROWS), min(256, 2**20 // arms), 1)


class Limb(NamedTuple):
    digits: NDArray[np.float64]  # integers, of shape (arms, rounds)
    scale: Fraction

    def before(self) -> "Limb":
        """The sum of the earlier rounds, for each round."""
        if self.digits.flags.c_contiguous:  # NumPy accumulates integers several times faster than floats
            return Limb(self.digits.astype(np.int64).cumsum(axis=1) - self.digits, self.scale)
        rounds, sums = self.digits.T, np.zeros(self.digits.shape[::-1])
        for at in range(1, len(rounds)):  # with many arms, this is several times faster than cumsum
            np.add(sums[at - 1], rounds[at - 1], out=sums[at])
        return Limb(sums.T, self.scale)


def split(cells: NDArray[Any], denominator: int, advice: bool) -> list[Limb]:
    """The costs of up to MAX_ROWS rows, as the sum of digits * scale. Advice costs |advice - outcome|."""
    # Both layouts give the same answer; NumPy is quick along whichever axis is long and contiguous.
    columns = np.ascontiguousarray(cells.T) if cells.shape[1] < _WIDE else np.asarray(cells).T
    parts = _float_parts(columns) if columns.dtype.kind == "f" else _integer_parts(columns)
    limbs = [Limb(digits, Fraction(2) ** shift / denominator) for digits, shift in parts]
    if advice:
        signs = np.where(columns[:-1] > columns[-1], 1.0, -1.0)
        return [Limb(signs * (digits[:-1] - digits[-1]), scale) for digits, scale in limbs]
    return limbs


def _integer_parts(rest: NDArray[Any]) -> Iterator[tuple[NDArray[np.float64], int]]:
    length = max(int(rest.max()), -int(rest.min()), 1).bit_length()
    *lower, top = range(0, length, BITS)
    yield (rest >> top).astype(np.float64), top
    for shift in lower:
        yield ((rest >> shift) & (2**BITS - 1)).astype(np.float64), shift


def _float_parts(columns: NDArray[Any]) -> Iterator[tuple[NDArray[np.float64], int]]:
    rest, shift = np.asarray(columns, np.result_type(columns, np.float64)), 0
    largest = max(rest.max(), -rest.min())
    if not np.isfinite(largest):
        raise InputError("a cost is not a finite number")
    while True:
        # Whole parts go unscaled, so that a table of integers is seen to be one.
        step = 0 if largest == 0 or largest >= 1 else min(BITS - int(np.frexp(largest)[1]), 1000)
        rest = rest * 2.0**step
        shift -= step
        digits = np.trunc(rest)
        if largest < 2**BITS:
            yield digits.astype(np.float64, copy=False), shift
        else:
            yield from _integer_parts(np.frompyfunc(int, 1, 1)(digits))
        rest -= digits
        if not (largest := max(rest.max(), -rest.min())):
            return


def _long(number: Fraction) -> np.floating:
    """Within two roundings."""
    if number and not SMALL < abs(number) < 1 / SMALL:
        raise Imprecise("a number is too close to zero for floating point")
    long: np.floating = LONG(float(number)) + LONG(float(number - Fraction(float(number))))
    return long


@dataclass(frozen=True, eq=False)
class Totals:
    """Exact totals: Python integers of shape (arms, runs) over one denominator."""

    numerators: NDArray[np.object_]
    denominator: int = 1

    @classmethod
    def zeros(cls, arms: int) -> "Totals":
        return cls(np.zeros((arms, 1), dtype=object))

    def plus(self, other: "Totals", times: int = 1) -> "Totals":
        denominator = math.lcm(self.denominator, other.denominator)
        mine = self._times(denominator // self.denominator)
        return Totals(mine + other._times(times * denominator // other.denominator), denominator)

    def _times(self, factor: int) -> NDArray[np.object_]:
        return self.numerators if factor == 1 else self.numerators * factor

    def plus_limbs(self, limbs: Iterable[Limb]) -> "Totals":
        totals = self
        for digits, scale in limbs:
            totals = totals.plus(
                Totals(digits.astype(np.int64).astype(object), scale.denominator), scale.numerator
            )
        return totals

    def plus_sums(self, limbs: Iterable[Limb]) -> "Totals":
        return self.plus_limbs(Limb(digits.sum(axis=1, keepdims=True), scale) for digits, scale in limbs)

    def behind(self) -> "Totals":
        return Totals(self.numerators - self.numerators.min(axis=0), self.denominator)

    def behind_in_each(self, gains: list[Limb], leaders: NDArray[np.intp]) -> tuple[Batch, NDArray[np.bool_]]:
        """How far each arm is behind each round's supposed leader, with an error that is only relative.

        So twins tie exactly. Also marks the rounds where terms cancel too much, or another arm leads.
        """
        rounds, (distinct, index) = np.arange(len(leaders)), np.unique(leaders, return_inverse=True)
        starts = (self.numerators - self.numerators[distinct].T).ravel()
        table = np.array([_long(Fraction(start, self.denominator)) for start in starts])
        terms = [table.reshape(-1, len(distinct))[:, index]]
        terms += [(digits - digits[leaders, rounds]) * _long(scale) for digits, scale in gains]
        gaps, sizes = np.sum(terms, axis=0).astype(np.float64), np.abs(terms).sum(axis=0)
        errors = (len(terms) + 4) * float(np.finfo(LONG).eps) * sizes.astype(np.float64)
        return Batch(gaps, _GAP_ERROR), (errors > gaps * (_GAP_ERROR / 2)).any(axis=0)

    def batch(self) -> Batch:
        # Python rounds a quotient of integers once, whatever their length.
        quotients = (self.numerators / self.denominator).astype(np.float64)
        whole = self.denominator == 1 and abs(quotients).max() < WHOLE
        return Batch(quotients) if whole else Batch.rounded(quotients)

    def reals(self) -> Reals:
        """The first run."""
        return Reals(fmpq(numerator, self.denominator) for numerator in self.numerators[:, 0].tolist())
