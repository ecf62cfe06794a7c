"""Certified vectors for many runs at once: a NumPy array, and one error bound for all of it.

Each entry x stands for a real number X with |X - x| <= relative * |x| + absolute. An operation is the plain
float one on the arrays, and a few flops on the two bounds. All that is assumed is IEEE 754: the result z of
+, -, *, / or sqrt is within u * |z| + TINY of the true one, where u is half the type's epsilon.

The bounds are themselves short float expressions in positive terms, so `SLACK` covers their rounding.
"""

from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from regretkit_reference.errors import Imprecise
from regretkit_reference.numbers import bare, exponential
from regretkit_reference.numbers.real import Real, value_of

SLACK = 1 + 2.0**-30
TINY = 2.0**-1000  # more than an underflow can lose
SMALL, HUGE = 2.0**-900, 2.0**400  # divisors are above the one and operands below the other: no overflow
WIDEST = 2.0**-10  # of a relative error
WHOLE = 2.0**53  # every integer below it is a float

# The longest IEEE 754 type here. PowerPC's long double is a pair of floats, and rounds by other rules.
LONG: Any = np.longdouble if np.finfo(np.longdouble).nmant in (63, 112) else np.float64
_UNITS = {np.dtype(kind): float(np.finfo(kind).eps) / 2 for kind in (np.float64, LONG)}


class Unsure(Imprecise):
    """Some runs are too close to call. `runs` marks them."""

    def __init__(self, runs: NDArray[np.bool_]) -> None:
        super().__init__("two numbers are too close to tell apart")
        self.runs = runs


class Batch(bare.Family):
    """A vector of shape (arms, runs), or a scalar of shape (runs,) or (). If exact, it holds integers."""

    __slots__ = ("_range", "absolute", "array", "relative")
    __array_ufunc__ = None

    def __init__(self, array: Any, relative: float = 0.0, absolute: float = 0.0) -> None:
        if not (relative < WIDEST and absolute < WHOLE):
            raise Imprecise("floating point is too coarse for this computation")
        self.array = array
        self.relative, self.absolute = relative * SLACK, absolute * SLACK
        self._range: tuple[float, float] | None = None

    @staticmethod
    def rounded(array: Any, relative: float = 0.0, absolute: float = 0.0, steps: int = 1) -> "Batch":
        """The result of `steps` roundings of values that were within the given bounds."""
        rounding = steps * _UNITS[array.dtype]
        rounding *= 1 + rounding
        return Batch(array, relative + rounding + relative * rounding, absolute + steps * TINY)

    @staticmethod
    def integers(array: Any) -> "Batch":
        batch = Batch(np.asarray(array, dtype=np.float64))
        return batch if batch.largest < WHOLE else Batch.rounded(batch.array)

    @staticmethod
    def of(number: Any, kind: Any = np.float64) -> "Batch":
        """One number, for every run."""
        value = number.value if type(number) is Real else number
        if type(value) is Batch:
            return value
        if (exact := value_of(number)) is not bare.FOREIGN:
            value = exact
        if type(value) is fmpq and value.q == 1 and abs(value) < 2**53:
            return Batch(np.float64(int(value.p)))
        ball = bare.ball(value)
        if not abs(ball) < HUGE:
            raise Imprecise("a number is too large for floating point")
        high = float(ball)
        low = float(ball - high)
        error = 2 * float(abs(ball - high - low).upper())
        entry = kind(high) + kind(low)
        if abs(high) > max(SMALL, error / WIDEST**2):
            return Batch.rounded(entry, relative=2 * error / abs(high))
        return Batch.rounded(entry, absolute=error)

    @property
    def range(self) -> tuple[float, float]:
        """The least and the greatest entry."""
        if self._range is None:
            low, high = float(self.array.min()), float(self.array.max())
            if not -HUGE < low <= high < HUGE:
                raise Imprecise("a number is too large for floating point")
            self._range = low, high
        return self._range

    @property
    def largest(self) -> float:
        low, high = self.range
        return max(-low, high)

    @property
    def whole(self) -> bool:
        return not (self.relative or self.absolute)

    @property
    def error(self) -> float:
        """No true value is further than this from its entry."""
        return (self.relative * self.largest + self.absolute) * SLACK

    def _margins(self) -> Any:
        # The extra units cover the rounding of an entry plus or minus its margin.
        return (self.relative + 2 * _UNITS[self.array.dtype]) * SLACK * abs(self.array) + 2 * self.absolute

    def bounds(self) -> tuple[Any, Any]:
        """Arrays below and above the true values."""
        margins = 0 if self.whole else self._margins()
        return self.array - margins, self.array + margins

    def hull(self) -> Any:
        ends = Batch(np.array(self.range), self.relative, self.absolute)
        low, high = (ends if self.whole else Batch.rounded(ends.array, ends.relative, ends.absolute)).bounds()
        return arb(low[0]).union(arb(high[1]))

    def reals(self) -> list[Real]:
        """Each entry of a scalar, as a certified number."""
        values = [bare.rational(entry) for entry in np.ravel(self.array)]
        if self.whole:
            return [Real(value) for value in values]
        return [Real(value * arb(1, self.relative) + arb(0, self.absolute)) for value in values]

    def _spread(self) -> float:
        """A purely relative bound, for entries that are far from zero."""
        low, high = self.range
        least = max(low, -high)
        if not least > SMALL or not (spread := self.relative + self.absolute / least) < WIDEST:
            raise Imprecise("a number is too close to zero for floating point")
        return spread

    def _like(self, other: Any) -> "Batch":
        return Batch.of(other, self.array.dtype.type)

    def _summed(self, other: "Batch", array: Any, cancels: bool) -> "Batch":
        large, small = (self, other) if self.largest >= other.largest else (other, self)
        if self.whole and other.whole and large.largest + small.largest < WHOLE:
            return Batch(array)
        absolute = self.absolute + other.absolute
        if not cancels:
            return Batch.rounded(array, max(self.relative, other.relative), absolute)
        # |large| <= |result| + |small|
        return Batch.rounded(
            array, large.relative, absolute + (self.relative + other.relative) * small.largest
        )

    def __add__(self, operand: Any) -> "Batch":
        other = self._like(operand)
        if self.array.shape == (*other.array.shape[:-1], 1) and self.whole and not self.largest:
            return other  # a learner's first totals
        return self._summed(other, self.array + other.array, min(self.range[0], other.range[0]) < 0)

    def __sub__(self, other: Any) -> "Batch":
        other = self._like(other)
        if not (other.absolute or other.largest) and self.array.shape[1:] == other.array.shape != ():
            return self  # less the leader's exact 0
        return self._summed(other, self.array - other.array, cancels=True)

    def __rsub__(self, other: Any) -> "Batch":
        return self._like(other) - self

    def __neg__(self) -> "Batch":
        return Batch(-self.array, self.relative, self.absolute)

    def _product_bounds(self, other: "Batch") -> tuple[float, float]:
        """The relative and absolute error of a product, before it is rounded."""
        mine, theirs = self.largest * (1 + self.relative), other.largest * (1 + other.relative)
        relative = self.relative + other.relative + self.relative * other.relative
        return relative, self.absolute * theirs + other.absolute * (mine + self.absolute)

    def __mul__(self, other: Any) -> "Batch":
        other = self._like(other)
        bounds, array = self._product_bounds(other), self.array * other.array
        exact = self.whole and other.whole and self.largest * other.largest < WHOLE
        product = Batch(array) if exact else Batch.rounded(array, *bounds)
        if other.array.ndim == 0 and array.dtype == np.float64 and self.largest * other.largest < HUGE:
            ends = [end * other.range[0] for end in self.range]  # rounding keeps order: no need to search
            product._range = min(ends), max(ends)
        return product

    def __truediv__(self, other: Any) -> "Batch":
        other = self._like(other)
        spread = other._spread()
        if other.whole and other.range == (1, 1):
            return self
        return self * Batch.rounded(self.array.dtype.type(1) / other.array, spread / (1 - spread))

    def __rtruediv__(self, other: Any) -> "Batch":
        return self._like(other) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def exp(self) -> "Batch":
        # Above -REACH an exponent is off by at most `shift`; below, both exponentials are next to nothing.
        shift = self.relative * min(self.largest, exponential.REACH) + self.absolute
        if not (self.range[1] <= exponential.REACH and shift < WIDEST):
            raise Imprecise("an exponential is too large or too uncertain for floating point")
        flushed = exponential.FLOOR if self.range[0] < -exponential.REACH else 0.0
        array = exponential.exp(self._doubles())
        return Batch.rounded(array, shift * (1 + shift), flushed, steps=exponential.ROUNDINGS)

    def log(self) -> "Batch":
        """NumPy's answer y is a guess: the logarithm is y + log(x exp(-y)), and |log(1 + d)| <= 2 |d|."""
        self._positive()
        guess = np.log(self._doubles())
        residue = self * Batch.rounded(-guess).exp() - 1
        if not (distance := residue.largest + residue.error) < WIDEST:
            raise Imprecise("a logarithm is too uncertain for floating point")
        return Batch.rounded(guess, absolute=2 * distance)

    def sqrt(self) -> "Batch":
        return Batch.rounded(np.sqrt(self._positive().array), self._spread())

    def _positive(self) -> "Batch":
        if not self.range[0] > SMALL:
            raise Imprecise("a number is too close to zero for floating point")
        return self

    def _doubles(self) -> NDArray[np.float64]:
        if self.array.dtype != np.float64:
            raise Imprecise("exp and log are for double precision")
        return np.asarray(self.array)

    def sum(self) -> "Batch":
        return self._added_up(self.array.sum(axis=0), len(self.array))

    def _added_up(self, array: Any, terms: int) -> "Batch":
        bounds = None if self.whole else (self.relative, self.absolute)
        return _sums(array, terms, bounds, self.largest, self.range[0] < 0)

    def dot(self, other: "Batch") -> "Batch":
        bounds = None if self.whole and other.whole else self._product_bounds(other)
        largest, signed = self.largest * other.largest, min(self.range[0], other.range[0]) < 0
        array = np.einsum("i...,i...->...", self.array, other.array)
        return _sums(array, max(self.size, other.size), bounds, largest, signed)

    def gathered(self, order: Any, firsts: Any) -> "Batch":
        """Entries that are not negative, put in `order` and summed from each of `firsts` to the next."""
        terms = int(np.diff(firsts, append=len(order)).max())
        sums = np.add.reduceat(self.array.ravel()[order], firsts)
        return Batch.rounded(sums, self.relative, terms * self.absolute, steps=2 * terms)

    def total(self) -> Real:
        """The sum of all the entries."""
        long = Batch(self.array.astype(LONG), self.relative, self.absolute)
        return long.sum().total() if self.array.ndim else self.reals()[0]

    def products(self, unit: int | None = None) -> "Batch":
        """The products of the first 0, 1, 2, ... runs. Each may be scaled to make arm `unit`'s entry 1."""
        runs, entries = self.array.shape[1], self._positive().array
        spreads = self.relative + self.absolute / entries.astype(np.float64)
        if not (drift := float(spreads.sum(axis=1).max()) * SLACK) < WIDEST:
            raise Imprecise("a product is too uncertain for floating point")
        with np.errstate(over="ignore"):
            factors = entries if unit is None else entries / entries[unit]
            array = np.insert(factors, 0, 1, axis=1).cumprod(axis=1)
        # Every partial product is there, so `_positive` would see an underflow or an overflow.
        return Batch.rounded(array, drift * (1 + drift), steps=2 * runs)._positive()

    def sums(self) -> "Batch":
        """The sums of the first 0, 1, 2, ... runs."""
        return self._added_up(np.insert(self.array, 0, 0, axis=1).cumsum(axis=1), self.array.shape[1])

    def spread(self, shape: tuple[int, ...]) -> "Batch":
        return Batch(np.broadcast_to(self.array, shape), self.relative, self.absolute)

    def runs(self, chosen: Any) -> "Batch":
        return Batch(self.array[..., chosen], self.relative, self.absolute)

    def shortened(self) -> "Batch":
        """In double precision."""
        return Batch.rounded(self.array.astype(np.float64), self.relative, self.absolute)

    def min(self) -> "Batch":
        """Both ends of an entry's interval grow with the entry, so the bounds carry over."""
        return Batch(self.array.min(axis=0), self.relative, self.absolute)

    def max(self) -> "Batch":
        return Batch(self.array.max(axis=0), self.relative, self.absolute)

    @property
    def size(self) -> int:
        return len(self.array)

    def argmin(self) -> Any:
        # With no absolute error, a 0 is exact and so is each sign.
        if not self.whole and (self.absolute or self.array.min(axis=0).any()):
            lower, upper = self.bounds()
            if (close := (lower <= upper.min(axis=0)).sum(axis=0) > 1).any():
                raise Unsure(close)
        return self.array.argmin(axis=0)

    def signs(self) -> Any:
        if self.absolute and (close := abs(self.array) <= self._margins()).any():
            raise Unsure(close.any(axis=0) if close.ndim > 1 else close)
        return np.sign(self.array)


def _sums(array: Any, terms: int, bounds: tuple[float, float] | None, largest: float, signed: bool) -> Batch:
    """Sums of terms up to `largest` in size, which have these error bounds or are integers."""
    if bounds is None and terms * largest < WHOLE:
        return Batch(array)
    relative, absolute = bounds or (0.0, 0.0)
    # In any order of addition, the error is at most `each.relative` times the sum of the magnitudes.
    each = Batch.rounded(array, relative, terms * absolute, steps=2 * terms + 2)
    return Batch(array, 0.0, each.absolute + each.relative * terms * largest) if signed else each
