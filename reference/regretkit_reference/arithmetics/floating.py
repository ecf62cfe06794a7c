"""The rule language on arrays of floats, for searching and sampling. It certifies nothing.

A vector has shape (arms, runs), and a scalar is a float or has shape (runs,). What is undefined is NaN.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from regretkit_reference.errors import Undefined
from regretkit_reference.formula.approximation import FUNCTIONS
from regretkit_reference.formula.terms import MIRRORED
from regretkit_reference.formula.vocabulary import (
    BIT,
    CHECKED,
    EACH,
    ENTRY,
    KEPT,
    MEAN,
    RAISED,
    RESCALED,
    SHARES,
)
from regretkit_reference.numbers import Functions, Real, Scalar, Vector

TIE = 2.0**-42  # numbers this close, for their size, are taken for a tie that rounding has broken
SLACK = 1e-6  # by which a distribution may miss
_ROOT_STEPS = 200

Step = Callable[..., tuple[Any, tuple[Any, ...]]]  # from a state to whether to go on, and the next state

_runs = lru_cache(maxsize=8)(np.arange)


def snapped(result: Any, size: Any) -> Any:
    return np.where(abs(result) < TIE * abs(size), 0, result)


def truth(relation: str, gap: Any) -> Any:
    """1 or 0, as the gap stands so to 0 or not."""
    return np.where(np.isnan(gap), np.nan, np.where(FUNCTIONS[relation](gap, 0), 1.0, 0.0))


def _compared(relation: str, left: Any, right: Any) -> Any:
    return truth(relation, snapped(left - right, left))


def finite(function: Callable[..., Any], *operands: Any) -> Any:
    """Otherwise 1/(1/0) would be 0."""
    result = function(*operands)
    return np.where(np.isinf(result), np.nan, result)


def _rounded(function: Callable[[Any], Any], x: Any) -> Any:
    """Ten tenths have the floor 1, whatever their floats add up to."""
    return np.where(snapped(x - np.rint(x), x) == 0, np.rint(x), function(x))


def never_zero(x: Any) -> Any:
    """An exponential that underflowed to 0 would pass for a true 0."""
    result = np.exp(x)
    return np.maximum(result, np.finfo(result.dtype).tiny)


def _either(mask: Any, chosen: Sequence[Any], otherwise: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(np.where(mask, *pair) for pair in zip(chosen, otherwise, strict=True))


def _interpolated(new: Sequence[Any], far: Sequence[Any], old: Sequence[Any]) -> Any:
    """How far from `new` to `far` an inverse parabola puts the root; halfway, if that is not monotone."""
    (a, at_a), (b, at_b), (c, at_c) = new, far, old
    along, up = (a - b) / (c - b), (at_a - at_b) / (at_c - at_b)
    share = at_a / (at_c - at_b) * (at_c / (at_a - at_b) + (c - a) / (b - a) * at_b / (at_c - at_a))
    return np.where((up**2 < along) & ((1 - up) ** 2 < 1 - along), share, 0.5)


def _raised(vector: Vector, amount: Scalar, arm: Any) -> Vector:
    runs = max(vector.shape[1], np.size(arm), np.size(amount))
    raised = vector.copy() if vector.shape[1] == runs else vector.repeat(runs, axis=1)
    raised[arm, _runs(runs)] += amount
    return raised


def _rescaled(weights: Vector) -> Vector:
    """By a power of two, which rounds nothing."""
    return np.ldexp(weights, -np.frexp(abs(weights).max(axis=0))[1])


def entry(vector: Vector, arm: Any) -> Scalar:
    return vector[arm, _runs(vector.shape[1])]


class Floating:
    """With `sizes`, an entry stands for a whole team of identical arms."""

    def __init__(self, sizes: Any = None, kind: Any = np.float64) -> None:
        self.sizes, self.kind = sizes, kind

    def scalar(self, number: Real) -> Scalar:
        return self.kind(float(number))

    def vector(self, numbers: Iterable[Any]) -> Vector:
        return np.array([float(number) for number in numbers], dtype=self.kind)[:, np.newaxis]

    def total(self, vector: Vector) -> Scalar:
        return vector.sum(axis=0) if self.sizes is None else np.einsum("i,ij->j", self.sizes, vector)

    def mean(self, distribution: Vector, vector: Vector) -> Scalar:
        if self.sizes is None:
            return np.einsum("ij,ij->j", distribution, vector)
        return self.total(distribution * vector)

    def functions(self, jumps: bool) -> Functions:
        functions: dict[str, Callable[..., Any]] = {
            **FUNCTIONS,
            **{relation: partial(_compared, relation) for relation in MIRRORED},
            "if": self._choose,
            "list": lambda arms, *entries: np.vstack(np.broadcast_arrays(*entries)),
            "floor": partial(_rounded, np.floor),
            "ceil": partial(_rounded, np.ceil),
            "and": np.minimum,
            "or": np.maximum,
            "sum_i": self.total,
            "min_i": lambda vector: vector.min(axis=0),
            "max_i": lambda vector: vector.max(axis=0),
            "proportional": self._proportional,
            "project": self._project,
            "leader": self._leader,
            "vote": self._vote,
            "solve": self._solve,
            "solve each": self._solve,
            SHARES: lambda weights: self._shares(weights, self.total(weights)),
            ENTRY: entry,
            RAISED: _raised,
            EACH: self._each,
            MEAN: self.mean,
            CHECKED: self._checked,
            BIT: lambda guess: np.where(guess * (1 - guess) == 0, guess, np.nan),
            KEPT: lambda value: value,
            RESCALED: _rescaled,
        }
        careful: dict[str, Callable[..., Any]] = {
            "+": lambda left, right: snapped(left + right, left),
            "-": lambda left, right: snapped(left - right, left),
            "/": partial(finite, np.divide),
            "log": partial(finite, np.log),
            "exp": never_zero,
        }
        return functions | careful if jumps else functions

    def _each(self, arms: Scalar, number: Scalar) -> Vector:
        entries = int(arms) if self.sizes is None else len(self.sizes)
        return np.zeros((entries, 1), dtype=self.kind) + number

    def _anywhere(self, mask: Any) -> bool:
        """False only if the mask is known to be."""
        return bool(np.any(mask))

    def _iterated(self, step: Step, state: tuple[Any, ...], most: Any) -> tuple[Any, ...]:
        for _ in range(most):
            going, state = step(*state)
            if not going.any():
                break
        return state

    def _choose(self, condition: Any, *branches: Callable[[], Any]) -> Any:
        def value(branch: Callable[[], Any], taken: Any) -> Any:
            try:
                with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                    return branch() if self._anywhere(taken) else np.nan
            except Undefined:
                return np.nan

        chosen, otherwise = (
            value(branch, condition == taken) for branch, taken in zip(branches, (1, 0), strict=True)
        )
        return np.where(condition == 1, chosen, np.where(condition == 0, otherwise, np.nan))

    def _solve(self, excess: Callable[..., Any], low: Any, high: Any, *known: Any) -> Any:
        """Chandrupatla's method, on every run at once. It ends only when the bracket is tiny."""

        def point(x: Any) -> tuple[Any, Any]:
            return x, excess(x, *known)

        def step(share: Any, *ends: Any) -> tuple[Any, tuple[Any, ...]]:
            new, far = ends[:2], ends[2:]
            middle = point(new[0] + share * (far[0] - new[0]))
            crossed = np.sign(middle[1]) != np.sign(new[1])
            new, far, old = middle, _either(crossed, new, far), _either(crossed, far, new)
            root, rest = _either(abs(new[1]) <= abs(far[1]), new, far)
            with np.errstate(all="ignore"):
                least = 2 * np.finfo(self.kind).eps * (abs(root) + TIE * scale) / abs(far[0] - new[0])
                going = sound & (least < 0.5) & (rest != 0)
                share = np.where(going, np.clip(_interpolated(new, far, old), least, 1 - least), 0)
            return going, (share, *new, *far)

        scale = abs(low) + abs(high)
        with np.errstate(all="ignore"):
            new, far = point(low), point(high)
            # A root on an end may be rounded to just outside it. An end with no value is moved just inside.
            outside = (new[1] * far[1] > 0) & (low < high)
            down, up = (np.where(np.isfinite(end[1]), outside, -1) for end in (new, far))
            if self._anywhere((down != 0) | (up != 0)):
                new, far = point(low - down * TIE * scale), point(high + up * TIE * scale)
        sound = np.where(low < high, np.sign(new[1]) * np.sign(far[1]) <= 0, low == high)
        share, *ends = self._iterated(step, (0.5, *new, *far), _ROOT_STEPS)
        root, rest = _either(abs(ends[1]) <= abs(ends[3]), ends[:2], ends[2:])
        # Across a pole or a jump the sign changes too.
        is_root = abs(rest) <= SLACK * abs(new[1] - far[1]) + TIE
        return np.where(sound & (share == 0) & is_root, root, np.nan)

    def _counts(self, vector: Vector) -> Vector:
        return np.ones((len(vector), 1)) if self.sizes is None else self.sizes[:, np.newaxis]

    def _shares(self, weights: Vector, total: Scalar) -> Vector:
        return weights / total

    def _proportional(self, weights: Vector) -> Vector:
        total = self.total(weights)
        underflowed = (total > 0) & (total < np.sqrt(np.finfo(self.kind).tiny))
        weights = np.where((weights < 0) | underflowed, np.nan, np.where(total == 0, 1.0, weights))
        return self._shares(weights, np.where(total == 0, self._counts(weights).sum(), total))

    def _project(self, point: Vector) -> Vector:
        level = self.level(point)
        return np.maximum(snapped(point - level, 1 + abs(level)), 0)

    def level(self, point: Vector) -> Scalar:
        """What rises above it is a distribution."""
        order = np.argsort(-point, axis=0)
        counts = self._counts(point)[order, 0]
        sums = (np.take_along_axis(point, order, axis=0) * counts).cumsum(axis=0)
        return ((sums - 1) / counts.cumsum(axis=0)).max(axis=0)

    def _leader(self, levels: Vector) -> Vector:
        """A team shares the choice, which costs the same as giving it to its first member."""
        least = levels.min(axis=0)
        first = (levels <= least + TIE * abs(least)).argmax(axis=0)
        chosen = _runs(len(levels))[:, np.newaxis] == first
        return chosen / self._counts(levels) + 0 * least  # which carries a NaN along

    def _vote(self, weights: Vector, advice: Vector) -> Scalar:
        return truth(">=", snapped(self.mean(weights, 2 * advice - 1), self.total(abs(weights))))

    def _checked(self, distribution: Vector) -> Vector:
        legal = (abs(self.total(distribution) - 1) <= SLACK) & (distribution.min(axis=0) >= -SLACK)
        return np.where(legal, distribution, np.nan) if self._anywhere(~legal) else distribution


FLOATING = Floating()
