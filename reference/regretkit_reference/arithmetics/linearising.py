"""The rule language on `Linearised` numbers, as instructions of a routine."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from regretkit_reference.arithmetics.batched import lacking
from regretkit_reference.arithmetics.wired import Wired
from regretkit_reference.compiling import Routine, Signal
from regretkit_reference.compiling.wires import known_value
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula.approximation import FUNCTIONS
from regretkit_reference.formula.terms import MIRRORED
from regretkit_reference.formula.vocabulary import (
    CHECKED,
    EACH,
    ENTRY,
    KEPT,
    MEAN,
    NEAR_LEAST,
    POWER,
    RAISED,
    RESCALED,
    SHARES,
)
from regretkit_reference.numbers import Functions, Real, bare
from regretkit_reference.numbers.linearised import HUGE, ONE, TINY, ZERO, Linearised, is_absent

_LONGEST_PRODUCT = 16


def in_doubles(number: Real) -> tuple[float, float, float]:
    """A centre, an offset and a rest."""
    if not abs(ball := bare.ball(number.value)) < HUGE:
        raise Imprecise("a number is too large for floating point")
    centre = float(ball)
    offset = float(ball - centre)
    error = ball - centre - offset
    return centre, offset, 0.0 if error.is_zero() else 2 * float(abs(error).upper()) + TINY


def _truth(holds: Signal, *sources: Linearised) -> Linearised:
    """It is sure only where its sources are."""
    return Linearised(1.0 * holds, rest=sum(x.rest for x in sources))


def _compared(relation: str, left: Linearised, right: Linearised) -> Linearised:
    gap = left - right
    is_sure = (abs(gap.centre) > gap.radius) | gap.is_zero()
    return _truth(FUNCTIONS[relation](gap.centre, 0)).provided(is_sure)


def _rounded(function: Callable[[Signal], Signal], x: Linearised) -> Linearised:
    is_sure = (abs(x.centre - np.rint(x.centre)) > x.radius) | (x.radius == 0)
    return Linearised(function(x.centre)).provided(is_sure)


def _not_negative(x: Linearised) -> Linearised:
    """As with balls, only an entry that is surely negative is a fault."""
    return x.provided(x.centre >= -x.radius)


def _radicand(x: Linearised) -> Linearised:
    return x.provided(x.centre >= x.radius)


def _power(base: Linearised, exponent: Linearised, may_be_negative: bool = True) -> Linearised:
    known = known_value(exponent.centre) if is_absent(exponent.radius) else None
    if known is not None and known % 1 == 0 and abs(known) <= _LONGEST_PRODUCT:
        if known == 0:
            return Linearised(0 * base.centre + 1).provided(base.radius < math.inf)
        return reduce(operator.mul, [base if known > 0 else ONE / base] * abs(int(known)))
    base = _radicand(base) if may_be_negative else base
    if known == 1 / 2:
        return base.sqrt()
    # A base that cannot be told from 0 has no logarithm, but its power is no larger than it is.
    top, least = abs(base.centre) + base.radius, exponent.centre - 2 * exponent.radius
    is_small = (abs(base.centre) <= 8 * base.radius) & (top < 1) & ((least >= 1) | ((top == 0) & (least > 0)))
    bound = np.where(least >= 2, top * top + np.minimum(top, TINY), top)
    return ZERO.widened(bound).where(is_small, (ONE.where(is_small, base).log() * exponent).exp())


def _proportional(weights: Linearised) -> Linearised:
    total = _not_negative(weights).sum()
    is_empty = total.is_zero() & ~(~weights.is_zero()).any(axis=0)
    return ONE.where(is_empty, weights) / Linearised(1.0 * total.centre.arms).where(is_empty, total)


def _mean(distribution: Linearised, costs: Linearised) -> Linearised:
    if not distribution.slopes:
        return (distribution * costs).sum()
    # The probabilities add up to 1, so their errors do not matter where the costs are equal.
    guess = Linearised((distribution.centre * costs.centre).sum())
    return guess + (distribution * (costs - guess)).sum()


def _checked(distribution: Linearised) -> Linearised:
    excess = _not_negative(distribution).sum() - ONE
    return distribution.provided(abs(excess.centre) <= excess.radius)


def _rescaled(weights: Linearised) -> Linearised:
    return weights * Linearised(1 / abs(weights.centre).greatest().power_below())


class Linearising:
    def __init__(self, routine: Routine) -> None:
        self.routine, self._floats = routine, Wired(routine)
        self.marks: list[Linearised] = []  # if there are any, two arms that agree in them all are tied

    def scalar(self, number: Real) -> Linearised:
        centre, offset, rest = in_doubles(number)
        constant = self.routine.constant
        return Linearised(constant(centre), offset and constant(offset), rest and constant(rest))

    def vector(self, numbers: Iterable[Any]) -> Linearised:
        centres, offsets, rests = zip(*(in_doubles(Real.of(number)) for number in numbers), strict=True)
        offset, rest = (self.routine.constants(part) if any(part) else 0.0 for part in (offsets, rests))
        return Linearised(self.routine.constants(centres), offset, rest)

    def functions(self, jumps: bool) -> Functions:
        functions: Functions = {
            **{relation: partial(_compared, relation) for relation in MIRRORED},
            "+": operator.add,
            "-": operator.sub,
            "*": operator.mul,
            "/": operator.truediv,
            "**": _power,
            "neg": operator.neg,
            "exp": Linearised.exp,
            "log": Linearised.log,
            "log2": lambda x: x.log() / self.scalar(Real.of(2).log()),
            "cosh": lambda x: (x.exp() + (-x).exp()) * Linearised(0.5),
            "sqrt": lambda x: _radicand(x).sqrt(),
            "floor": partial(_rounded, np.floor),
            "ceil": partial(_rounded, np.ceil),
            "abs": lambda x: x.greater(-x),
            "min": lambda x, y: -(-x).greater(-y),
            "max": Linearised.greater,
            "and": lambda x, y: _truth((x.centre == 1) & (y.centre == 1), x, y),
            "or": lambda x, y: _truth((x.centre == 1) | (y.centre == 1), x, y),
            "if": self._choose,
            "sum_i": Linearised.sum,
            "min_i": lambda x: -self._greatest(-x),
            "max_i": self._greatest,
            "proportional": _proportional,
            "project": self._project,
            "leader": self._leader,
            SHARES: lambda weights: weights / weights.sum(),
            NEAR_LEAST: lambda x: Linearised(x.centre.least()),
            POWER: partial(_power, may_be_negative=False),
            EACH: lambda arms, x: replace(x, centre=x.centre.for_each_arm()),
            ENTRY: lambda x, arm: x.at(self._floats.arm() == arm),
            RAISED: lambda x, amount, arm: (x + amount).where(self._floats.arm() == arm, x),
            MEAN: _mean,
            CHECKED: _checked,
            KEPT: lambda x: x,
            RESCALED: _rescaled,
        }
        return defaultdict(lambda: lacking, functions)

    def _choose(self, condition: Linearised, *branches: Callable[[], Linearised]) -> Linearised:
        def value(branch: Callable[[], Linearised]) -> Linearised:
            try:
                return branch()
            except Undefined:
                return Linearised(0.0, rest=self.routine.literal(math.nan))

        chosen, otherwise = map(value, branches)
        return chosen.where(condition.centre == 1, otherwise).provided(condition.rest == 0)

    def _behind(self, x: Linearised) -> tuple[Signal, Linearised, Linearised]:
        """The first arm with the greatest centre, its entry, and how far each arm is behind that."""
        first = (x.centre == x.centre.greatest()).first()
        top = x.at(self._floats.arm() == first)
        return first, top, top - x

    def _greatest(self, x: Linearised) -> Linearised:
        first, top, gaps = self._behind(x)
        leads = np.where(self._floats.arm() == first, 0.0, gaps.radius - gaps.centre)
        return top.widened(np.maximum(leads.max(), 0))

    def _leader(self, levels: Linearised) -> Linearised:
        arm, (first, _, gaps) = self._floats.arm(), self._behind(-levels)
        twins = [(x - x.at(arm == first)).is_zero() for x in self.marks]
        is_tied = gaps.is_zero() | (reduce(operator.and_, twins) if twins else False)
        is_sure = (gaps.centre > gaps.radius) | (is_tied & (arm > first))
        is_sure |= (arm == first) & (gaps.radius < math.inf)
        return _truth(arm == first).provided(~(~is_sure).any(axis=0))

    def _project(self, point: Linearised) -> Linearised:
        """Cut as if the arms above the level were those that the centres suggest.

        If some are on the wrong side, the true level is higher, by no more than the sum of their distances.
        """
        above = point.centre > self._floats.level(point.centre)
        level = (point.where(above, ZERO).sum() - ONE) / Linearised((1.0 * above).sum())
        heights = point - level
        wrong = np.maximum(heights.radius - np.where(above, heights.centre, -heights.centre), 0)
        return heights.greater(ZERO).widened(2 * wrong.sum())
