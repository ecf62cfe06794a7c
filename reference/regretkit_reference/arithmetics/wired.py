"""The rule language in floats, as instructions of a routine. Most of it is `Floating`'s, run on wires."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from regretkit_reference.arithmetics.floating import TIE, Floating, Step
from regretkit_reference.compiling import Axes, Routine, Signal, Wire
from regretkit_reference.compiling.wires import axes_of
from regretkit_reference.errors import Undefined
from regretkit_reference.formula.vocabulary import ENTRY, RAISED, RESCALED
from regretkit_reference.numbers import Functions, Real

_DRIFT = 2.0**20  # of weights whose scale does not matter
_NO_ARM = -1
_SMALL_TOTAL = 2.0**-500  # more than any that may have underflowed


class _Shares(Wire):
    """A mean under them takes one division, and its sum need not wait for their total."""

    def __init__(self, weights: Signal, total: Signal) -> None:
        super().__init__(weights.listing, (weights / total).register)
        self.weights, self.total = weights, total


class _Choice(Wire):
    """A distribution with all its weight on one arm. It is undefined if that is _NO_ARM."""

    def __init__(self, chances: Signal, arm: Signal) -> None:
        super().__init__(chances.listing, chances.register)
        self.arm = arm


def _quotient(top: Signal, bottom: Signal) -> Signal:
    """A pole gives NaN. Looking at the divisor keeps nothing waiting, as looking at the result would."""
    return top / np.where(bottom == 0, math.nan, bottom)


class Wired(Floating):
    def __init__(self, routine: Routine, sizes: Signal = None) -> None:
        super().__init__(sizes)
        self.routine = routine
        self._share = 1.0 if sizes is None else 1 / sizes  # of a member in its team

    def arm(self) -> Signal:
        return self.routine.numbered(Axes.ARM)

    def scalar(self, number: Real) -> Signal:
        return self.routine.constant(float(number))

    def vector(self, numbers: Iterable[Any]) -> Signal:
        return self.routine.constants([float(number) for number in numbers])

    def total(self, vector: Signal) -> Signal:
        return self._for_all_members(vector).sum()

    def mean(self, distribution: Signal, vector: Signal) -> Signal:
        if isinstance(distribution, _Choice):
            return np.where(distribution.arm == _NO_ARM, math.nan, vector.at(distribution.arm))
        if isinstance(distribution, _Shares):
            return self.mean(distribution.weights, vector) / distribution.total
        return (distribution * self._for_all_members(vector)).sum()

    def _for_all_members(self, vector: Signal) -> Signal:
        return vector if self.sizes is None else vector * self.sizes

    def first_least(self, levels: Signal) -> Signal:
        least = levels.least()
        return (levels <= least + TIE * abs(least)).first()

    def draw(self, distribution: Signal, uniform: Signal) -> Signal:
        """An arm for each run; never one whose probability is 0. A rule that chooses needs no `uniform`."""
        if isinstance(distribution, _Choice):
            return distribution.arm
        if uniform is None:
            return (distribution > 0).first()
        ends, total = distribution.cumsum(), distribution.sum()
        return (ends <= uniform * total).sum()

    def functions(self, jumps: bool) -> Functions:
        return {
            **super().functions(jumps),
            "/": _quotient if jumps else np.divide,
            "e": lambda: self.routine.literal(math.e),
            "i": lambda arms: 1.0 * self.arm(),
            "list": self._listed,
            ENTRY: Wire.at,
            RAISED: lambda vector, amount, arm: np.where(self.arm() == arm, vector + amount, vector),
            RESCALED: self._rescaled,
        }

    def _anywhere(self, mask: Signal) -> bool:
        return True

    def _choose(self, condition: Signal, *branches: Callable[..., Signal]) -> Signal:
        """Where all the arms take one branch, the other is jumped over."""
        if Axes.ARM in axes_of(condition):
            return super()._choose(condition, *branches)
        taken = condition == 1, condition == 0
        chosen, otherwise = map(self._only_if, taken, branches)
        if isinstance(chosen, _Choice) and isinstance(otherwise, _Choice):
            return self._choice(np.where(taken[0], chosen.arm, np.where(taken[1], otherwise.arm, _NO_ARM)))
        return np.where(taken[0], chosen, np.where(taken[1], otherwise, math.nan))

    def _only_if(self, taken: Signal, branch: Callable[..., Signal]) -> Signal:
        """It may be anything where the branch is not taken."""
        with self.routine.when(taken.any()):
            try:
                value = branch(forget=True)
            except Undefined:
                value = math.nan
            kept = self.routine.variable(value.arm if isinstance(value, _Choice) else value)
        return self._choice(kept.get()) if isinstance(value, _Choice) else kept.get()

    def _shares(self, weights: Signal, total: Signal) -> Signal:
        return _Shares(weights, total)

    def _proportional(self, weights: Signal) -> Signal:
        """Its rare cases are behind a branch."""
        total = self.total(weights)
        kept = [self.routine.variable(x, Axes.RUN) for x in (weights, total)]
        with self.routine.when(((weights < 0).any(axis=0) | (total < _SMALL_TOTAL)).any()):
            shares = super()._proportional(weights)
            for variable, x in zip(kept, (shares.weights, shares.total), strict=True):
                variable.set(x)
        return self._shares(*(variable.get() for variable in kept))

    def _iterated(self, step: Step, state: tuple[Signal, ...], most: Signal) -> tuple[Signal, ...]:
        routine = self.routine
        variables = [routine.variable(x, Axes.RUN | axes_of(*state)) for x in state]
        left = routine.variable(most)
        with routine.repeating(lambda: left.get() > 0):
            going, state = step(*(variable.get() for variable in variables))
            for variable, x in zip(variables, state, strict=True):
                variable.set(x)
            left.set(np.where(going.any(), left.get() - 1, 0))
        return tuple(variable.get() for variable in variables)

    def _each(self, arms: Signal, number: Signal) -> Signal:
        return number.for_each_arm()

    def _counts(self, vector: Signal) -> Signal:
        return self.routine.literal(1) if self.sizes is None else self.sizes

    def _listed(self, arms: Signal, *entries: Signal) -> Signal:
        vector: Signal = math.nan
        for arm, entry in enumerate(entries):
            vector = np.where(self.arm() == arm, entry, vector)
        return np.where(self.routine.arms == len(entries), vector, math.nan)

    def _rescaled(self, weights: Signal) -> Signal:
        """Seldom, so that the next round need not wait for it."""
        kept, sizes = self.routine.variable(weights, Axes.RUN), abs(weights)
        has_drifted = (sizes > _DRIFT).any(axis=0) | ~(sizes > 1 / _DRIFT).any(axis=0)
        with self.routine.when(has_drifted.any()):
            power = sizes.greatest().power_below()
            kept.set(weights * np.where(has_drifted & (power != 0), 1 / power, 1.0))
        return kept.get()

    def level(self, point: Signal) -> Signal:
        """Michelot's method: raise it until the arms above it stay the same."""

        def step(level: Signal) -> tuple[Signal, tuple[Signal]]:
            above = point > level
            higher = (self.total(np.where(above, point, 0.0)) - 1) / self.total(1.0 * above)
            return higher > level, (np.where(higher > level, higher, level),)

        return self._iterated(step, (point.max() - 1,), self.routine.arms + 1)[0]

    def _leader(self, levels: Signal) -> Signal:
        first = self.first_least(levels)
        return self._choice(np.where((first < levels.arms) & ~np.isnan(levels).any(axis=0), first, _NO_ARM))

    def _choice(self, arm: Signal) -> Signal:
        return _Choice(np.where(self.arm() == arm, self._share, np.where(arm == _NO_ARM, math.nan, 0.0)), arm)
