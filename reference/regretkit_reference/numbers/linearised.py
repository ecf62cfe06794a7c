"""Certified numbers in machine code. They keep their dependence on the state's error, so that it can cancel.

A `Linearised` stands for centre + offset + L + r. The offset has the digits that the centre has no room for.
L is the sum of slopes[e] * e over some unknown errors e, the sizes of its terms add up to at most `spread`,
and |r| <= rest. All that is assumed is IEEE 754. Where nothing can be certified, the rest is NaN or infinite.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from regretkit_reference.compiling import Signal, Wire, fused
from regretkit_reference.compiling.elementary import (
    EXP_ERROR,
    EXP_REACH,
    LONG_EXP_ERROR,
    exp_within_reach,
    long_exp,
    two_sum,
)

UNIT = 2.0**-53  # the relative error of one operation
SLACK = 1 + 2.0**-45  # covers the rounding of a bound, which is a short expression in positive terms
TINY = 2.0**-400  # covers any underflow, since divisors and errors stay below HUGE
HUGE = 2.0**300

# More than the relative error of a derivative, its product with a slope, and their sum.
_SLOPE_ERROR = 2.0**-46
_NEGLIGIBLE = -290  # an exponential below this is less than TINY

Slopes = Mapping[Hashable, Signal]  # an error for each arm has a slope only in a vector, at that same arm


@dataclass(frozen=True, eq=False)
class Sum:
    """A new unknown: the sum of L over the arms."""

    slopes: Slopes


def is_absent(part: Signal) -> bool:
    """A part that is a plain 0 takes no instructions."""
    return not isinstance(part, Wire) and part == 0


def dot(pairs: Iterable[tuple[Signal, Signal]], total: Signal = 0.0) -> Signal:
    for x, y in pairs:
        if not (is_absent(x) or is_absent(y)):
            fuses = isinstance(x, Wire) and not is_absent(total)
            total = fused(x, y, total) if fuses else x * y + total
    return total


def _either(mask: Signal, chosen: Signal, otherwise: Signal) -> Signal:
    return 0.0 if is_absent(chosen) and is_absent(otherwise) else np.where(mask, chosen, otherwise)


def _sum_error(entries: Signal) -> Signal:
    """For each unit of their sizes."""
    return (entries.arms + 2) * (2 * UNIT)


def _total(part: Signal) -> Signal:
    return 0.0 if is_absent(part) else part.sum()


@dataclass(frozen=True, eq=False)
class Linearised:
    centre: Signal
    offset: Signal = 0.0
    rest: Signal = 0.0
    spread: Signal = 0.0
    slopes: Slopes = field(default_factory=dict)
    long: bool = True  # whether what is made of it keeps its rounding errors as offsets, at twice the work

    @cached_property
    def radius(self) -> Signal:
        """No true value is further than this from the centre."""
        others = abs(self.offset) + self.spread
        return self.rest if is_absent(others) else (others + self.rest) * SLACK

    @cached_property
    def _carried(self) -> Signal:
        """What it adds to the rest of a result, for each unit of that result's derivative."""
        return dot([(abs(self.offset) + self.spread, _SLOPE_ERROR)], self.rest)

    def widened(self, amount: Signal) -> "Linearised":
        return replace(self, rest=(self.rest + amount) * SLACK)

    def provided(self, holds: Signal) -> "Linearised":
        return replace(self, rest=np.where(holds, self.rest, math.nan))

    def without_slopes(self) -> "Linearised":
        return replace(self, spread=0.0, slopes={}).widened(self.spread) if self.slopes else self

    def shortened(self) -> "Linearised":
        return self if is_absent(self.offset) else replace(self, offset=0.0).widened(abs(self.offset))

    def normalised(self) -> "Linearised":
        """With the offset as small as can be, as it may not be once centres have cancelled."""
        if is_absent(self.offset):
            return self
        centre, offset = two_sum(self.centre, self.offset)
        return replace(self, centre=centre, offset=offset)

    def where(self, mask: Signal, other: "Linearised") -> "Linearised":
        """Its own entries where the mask holds, and elsewhere the other's."""
        return Linearised(
            np.where(mask, self.centre, other.centre),
            _either(mask, self.offset, other.offset),
            _either(mask, self.rest, other.rest),
            _either(mask, self.spread, other.spread),
            {
                error: _either(mask, self.slopes.get(error, 0.0), other.slopes.get(error, 0.0))
                for error in {**self.slopes, **other.slopes}
            },
            self.long and other.long,
        )

    def __neg__(self) -> "Linearised":
        slopes = {error: -slope for error, slope in self.slopes.items()}
        return replace(self, centre=-self.centre, offset=-self.offset, slopes=slopes)

    def __add__(self, other: "Linearised") -> "Linearised":
        if self.slopes or other.slopes or not (self.long and other.long):
            return self.plus(other).normalised()
        # What fits in two doubles stays exact, and so may tie.
        centre, lost = two_sum(self.centre, other.centre)
        offset, first = two_sum(self.offset, other.offset)
        offset, second = two_sum(offset, lost)
        return (
            Linearised(centre, offset, self.rest + other.rest).widened(abs(first) + abs(second)).normalised()
        )

    def plus(self, other: "Linearised") -> "Linearised":
        """Quicker than +, for a sum that does not cancel."""
        centre, lost = two_sum(self.centre, other.centre)
        return _image(centre, [(1.0, self), (1.0, other)], lambda: lost, underflow=0.0)

    def __sub__(self, other: "Linearised") -> "Linearised":
        return self + -other

    def __mul__(self, other: "Linearised") -> "Linearised":
        x, y, underflow = self.centre, other.centre, TINY
        centre, curvature = x * y, dot([(self.radius, other.radius)])
        if self.long and other.long and not (self.slopes or other.slopes):  # whole numbers may yet tie
            is_exact = (self.radius + other.radius == 0) & (abs(centre) > TINY)
            underflow = _either(is_exact | self.is_zero() | other.is_zero(), 0.0, TINY)
        return _image(centre, [(y, self), (x, other)], lambda: fused(x, y, -centre), curvature, underflow)

    def __truediv__(self, other: "Linearised") -> "Linearised":
        """1/(x + h) is 1/x - h/x**2 + h**2/(x**2 (x + h))."""
        x, inverse = other.centre, 1 / other.centre
        curvature = 2 * (other.radius * inverse) ** 2 * abs(inverse)
        image = _image(
            inverse, [(-inverse * inverse, other)], lambda: fused(-x, inverse, 1) * inverse, curvature
        )
        return self * image.provided(other._is_clear_of_zero(abs(x)))

    def sqrt(self) -> "Linearised":
        """Of what is not negative. For z >= -1, sqrt(1 + z) is within z**2/2 of 1 + z/2."""
        x, root = self.centre, np.sqrt(self.centre)
        slope, curvature = 0.5 / root, root * (self.radius / x) ** 2
        image = _image(root, [(slope, self)], lambda: fused(-root, root, x) * slope, curvature)
        near_zero = ZERO.widened(np.sqrt(x + self.radius))
        return image.where(self._is_clear_of_zero(x), near_zero)

    def _is_clear_of_zero(self, size: Signal) -> Signal:
        return (size > 4 * self.radius + 1 / HUGE) & (size < HUGE)

    def is_zero(self) -> Signal:
        return abs(self.centre) + self.radius == 0

    def exp(self) -> "Linearised":
        """For |h| <= 1/2, exp(h) is within h**2 of 1 + h."""
        x, radius = self.centre, self.radius
        high, low = long_exp(x) if self.long else (exp_within_reach(x), 0.0)
        is_negligible = x + radius < _NEGLIGIBLE
        high, low = _either(is_negligible, 0.0, high), _either(is_negligible, 0.0, low)
        curvature = high * dot([(radius, radius)], LONG_EXP_ERROR if self.long else EXP_ERROR)
        image = _image(high, [(high, self)], lambda: low, curvature)
        return image.provided(is_negligible | ((radius < 0.5) & (x < EXP_REACH)))

    def log(self) -> "Linearised":
        """From a guess y: the logarithm is y + log(1 + z), and that is within z**2 of y + z."""
        guess = Linearised(np.log(self.centre), long=self.long)
        residue = self * (-guess).exp() - ONE
        distance = abs(residue.centre) + residue.radius
        return (guess + residue).widened(distance * distance).provided(distance < 0.5)

    def greater(self, other: "Linearised") -> "Linearised":
        """The one with the greater centre, widened by as much as the other may pass it."""
        overlap = np.maximum((self.radius + other.radius) * SLACK - abs(self.centre - other.centre), 0)
        return self.where(self.centre >= other.centre, other).widened(overlap)

    def sum(self) -> "Linearised":
        """Long centres are split at one place, so that their high parts add up exactly."""
        entries = self.centre.for_each_arm()
        rounding = _sum_error(entries)
        if not self.long:
            return self._summed(entries.sum(), 0.0, self._error_in_a_sum(), 1 + rounding)
        pivot = 4 * abs(entries).sum().power_below()
        high = (entries + pivot) - pivot
        low = (entries - high) + self.offset
        rest = dot([(abs(low), rounding)], self.rest)
        return self._summed(high.sum(), low.sum(), rest, 1 + rounding).normalised()

    def sum_times(self, other: "Linearised") -> "Linearised":
        """Of short floats with no slopes. The sum's allowance covers the rounding of the products too."""
        x, y = self.centre, other.centre
        rest = dot([(abs(y) + other.radius, self._error_in_a_sum()), (abs(x), other.radius)], TINY)
        return self._summed((x * y).sum(), 0.0, rest, 1 + _sum_error(x))

    def _error_in_a_sum(self) -> Signal:
        return dot([(abs(self.centre), _sum_error(self.centre))], self.rest + abs(self.offset))

    def at(self, mask: Signal) -> "Linearised":
        """Its entry at the one arm where the mask holds."""
        entries = self.where(mask, ZERO)
        return entries._summed(entries.centre.sum(), _total(entries.offset), entries.rest, 1.0)

    def _summed(self, centre: Signal, offset: Signal, rest: Signal, slack: Signal) -> "Linearised":
        rest, spread = (_total(dot([(bound, slack * SLACK)])) for bound in (rest, self.spread))
        if not self.slopes:
            return Linearised(centre, offset, rest, long=self.long)
        return Linearised(centre, offset, rest, spread, {Sum(self.slopes): 1.0}, self.long).provided(
            spread < HUGE
        )


ZERO, ONE = Linearised(0.0), Linearised(1.0)


def _image(
    centre: Signal,
    operands: list[tuple[Signal, Linearised]],
    rounding: Callable[[], Signal],
    curvature: Signal = 0.0,
    underflow: Signal = TINY,
) -> Linearised:
    """Under a function that has these derivatives, and is within `curvature` of its tangent.

    At the operands' centres its value is centre + rounding().
    """
    long = all(x.long for _, x in operands)
    if not long:  # a constant's offset is not worth carrying
        operands = [(slope, x.shortened() if x.long else x) for slope, x in operands]
    offset = dot((slope, x.offset) for slope, x in operands)
    rest = dot(((abs(slope), x._carried) for slope, x in operands), curvature)
    if long:
        lost = rounding()
        offset, rest = offset + lost, dot([(abs(lost), _SLOPE_ERROR)], rest)
    else:  # what is carried covers the offset's share in the rounding of this sum
        rest = dot([(abs(centre), UNIT if is_absent(offset) else 2 * UNIT)], rest)
        centre, offset = centre + offset, 0.0
    errors = reduce(operator.or_, (dict(x.slopes) for _, x in operands))
    slopes = {error: dot((slope, x.slopes.get(error, 0.0)) for slope, x in operands) for error in errors}
    spread = (
        dot([(dot((abs(slope), x.spread) for slope, x in operands), SLACK)], underflow) if slopes else 0.0
    )
    return Linearised(centre, offset, dot([(rest, SLACK)], underflow), spread, slopes, long)
