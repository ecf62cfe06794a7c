"""Values of the logic's terms in floats.

They steer the search, and show that a hint is false. They prove nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from regretkit_proofs.kernel.language import ARITHMETIC, SURE, Language
from regretkit_proofs.tactic.core.terms import COST, LOSS, P, above_zero, at_most, atoms, is_call, over_arms
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term
from regretkit_reference.formula.algebra import ZERO
from regretkit_reference.formula.approximation import FUNCTIONS

Array = NDArray[np.float64]  # by sample, round and arm; it broadcasts along the last two
Mask = NDArray[np.bool_]
NOISE = 1e-9
MAX_BYTES = 200e6  # of the values that are kept, and as many again of their sizes


def as_array(x: object) -> Array:
    values = np.asarray(x, dtype=float)
    return values.reshape(values.shape + (1,) * (3 - values.ndim))


class _Recent:
    """The arrays that were last worked out. A long search meets far more terms than memory holds."""

    def __init__(self) -> None:
        self.arrays: dict[Term, Array] = {}
        self.bytes = 0

    def of(self, x: Term, compute: Callable[[Term], object]) -> Array:
        if x not in self.arrays:
            with np.errstate(all="ignore"):
                array = as_array(compute(x))
            if self.bytes > MAX_BYTES:
                self.arrays, self.bytes = {}, 0
            self.arrays[x] = array
            self.bytes += array.nbytes
        return self.arrays[x]


class Samples:
    """Each unknown in `given` has its values there. One that is NaN, or not `valid`, is passed over."""

    max_exponent = 300  # beyond it a value is unknown, and is not taken for 0

    def __init__(self, given: Mapping[Term, Array], language: Language, width: int = 1) -> None:
        self.given, self.language = {x: as_array(values) for x, values in given.items()}, language
        self.arms = as_array([[np.arange(width)]])
        self.present = self.arms < self.given.get(Symbol("K"), np.inf)
        self.given.setdefault(Symbol("i"), self.arms)
        self.valid: Mask = self.present
        self._values, self._sizes = _Recent(), _Recent()
        self._verdicts: dict[Comparison, bool] = {}

    def is_sure(self, x: Term) -> bool:
        return self.language.moment(x) == SURE

    def is_random(self, x: Term) -> bool:
        return not self.is_sure(x)

    def where(self, conditions: Sequence[Comparison]) -> Self:
        narrower = copy(self)
        narrower._verdicts = {}
        for each in conditions:
            met, known = self._judged(each)
            if known.any() or atoms(each):  # a named expectation has no value here, and rules out no sample
                narrower.valid = narrower.valid & met
        return narrower

    def having(self, values: Mapping[Term, object]) -> Self:
        other = copy(self)
        other.given = self.given | {x: as_array(each) for x, each in values.items()}
        other._values, other._sizes, other._verdicts = _Recent(), _Recent(), {}
        return other

    def lopsided(self, share: Term, fixed: Term) -> Self:
        """With any distribution for the share, and so for p, which mixes it with the fixed part."""
        random, shape = np.random.default_rng(0), self.value(COST).shape
        weights = 10 ** (random.choice([0, -1, -3, -6], (*shape[:2], 1)) * random.random(shape) ** 0.25)
        weights = np.where(self.arms == random.integers(2, size=(*shape[:2], 1)), 1, weights) * self.present
        shares = weights / weights.sum(axis=2, keepdims=True)
        play = shares * self.value(1 - over_arms(fixed)) + self.value(fixed)
        other = self.having({share: shares, P: play})
        return other.having({LOSS: other.value(over_arms(P * COST))})

    def value(self, x: Term) -> Array:
        return self.given[x] if x in self.given else self._values.of(x, self._value)

    def seen(self, *terms: Term) -> list[Array]:
        """The values as flat arrays, wherever all are known."""
        *columns, known = np.broadcast_arrays(*map(self.value, terms), self.valid)
        for column in columns:
            known = known & np.isfinite(column)
        return [column[known] for column in columns]

    def size(self, x: Term) -> Array:
        """What rounding errors in x are proportional to."""
        return self._sizes.of(x, self._size)

    def met(self, comparison: Comparison) -> Mask:
        return self._judged(comparison)[0]

    def broken(self, comparison: Comparison) -> Mask:
        met, known = self._judged(comparison)
        return ~met & known & self.valid

    def holds(self, comparison: Comparison) -> bool:
        if comparison not in self._verdicts:
            self._verdicts[comparison] = not self.broken(comparison).any()
        return self._verdicts[comparison]

    def is_positive(self, x: Term) -> bool:
        return self.holds(above_zero(x))

    def sign(self, x: Term) -> int:
        """1 if it seems never negative, -1 if never positive, and otherwise 0."""
        return 1 if self.holds(at_most(ZERO, x)) else -1 if self.holds(at_most(x, ZERO)) else 0

    def _judged(self, comparison: Comparison) -> tuple[Mask, Mask]:
        rising = comparison.ascending()
        with np.errstate(all="ignore"):
            gap = self.value(rising.right) - self.value(rising.left)
            size = self.size(rising.right) + self.size(rising.left)
            match rising.relation:
                case "<=":
                    met = gap >= -NOISE * size
                case "==":
                    met = abs(gap) <= NOISE * size
                case _:
                    met = (gap if rising.relation == "<" else abs(gap)) > 1e-15 * size
            return met & np.isfinite(gap), np.isfinite(gap + size)

    def _size(self, x: Term) -> Array:
        match None if x in self.given else x:
            case Call("+" | "-" | "neg" | "abs" | "max" | "min", operands):
                return as_array(sum(map(self.size, operands)))
            case Call("*", (left, right)):
                return self.size(left) * self.size(right)
            case Call("/", (top, bottom)):
                return self.size(top) * self.size(bottom) / self.value(bottom) ** 2
            case Call("**", (base, Number(power))) if power > 0:
                return as_array(self.size(base) ** float(power))
            case Call("sqrt", (operand,)):
                return np.sqrt(self.size(operand))
            case Call("log" | "log2", (operand,)):
                return abs(self.value(x)) + self.size(operand) / abs(self.value(operand))
            case Call("sum_i", (operand,)):
                return as_array(np.where(self.present, self.size(operand), 0).sum(axis=2))
            case Call("min_i", (operand,)):
                least = self.present & (self.value(operand) == self.value(x))
                return as_array(np.where(least, self.size(operand), 0).max(axis=2))
            case Call("sum_t", (last, _)):
                return abs(self.value(x)) + abs(self.value(last)) / 1000
            case Call("when", (test, first, second)):
                return np.where(self.value(test) > 0, self.size(first), self.size(second))
        return abs(self.value(x))

    def _value(self, x: Term) -> object:
        if isinstance(x, Number):
            return float(x.value)
        if not isinstance(x, Call):
            return np.nan
        operands = [self.value(each) for each in x.arguments]
        if x.function in ARITHMETIC:
            result = FUNCTIONS[x.function](*operands)
            return (
                np.where(abs(operands[0]) > self.max_exponent, np.nan, result)
                if is_call(x, "exp")
                else result
            )
        match x.function:
            case "sum_i":
                return np.where(self.present, operands[0], 0).sum(axis=2)
            case "min_i":
                return np.where(self.present, operands[0], np.inf).min(axis=2)
            case "argmin_i":
                return np.where(self.present, operands[0], np.inf).argmin(axis=2)
            case "level_i":
                falling = -np.sort(-np.where(self.present, operands[0], -np.inf), axis=2)
                return ((falling.cumsum(axis=2) - 1) / (self.arms + 1)).max(axis=2)
            case "same":
                return operands[0] == operands[1]
            case "heaviside":
                return np.where(operands[0] == 0, operands[1], operands[0] > 0)
            case "when":
                return np.where(operands[0] > 0, operands[1], np.where(operands[0] <= 0, operands[2], np.nan))
            case name if name.startswith("falling_") and self.is_sure(x):  # in steps, and at times below 0
                level, pace = np.random.default_rng(list(name.encode())).random((2, len(self.present), 1, 1))
                return 10 ** (1 - 3 * level) / (1 + np.floor(2 * pace * operands[0])) ** (2 * pace) - 0.01
        return self._of_the_game(x, operands)

    def _of_the_game(self, x: Call, operands: list[Array]) -> object:
        return np.nan
