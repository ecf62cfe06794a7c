"""Certified numbers that keep their dependence on an uncertain state, so that errors can cancel.

The state has n entries, and each is off by u_j times its radius, for some u in [-1, 1]^n. A `Linearised`
stands for centre + sum_j slopes[j] * u_j + r, where |r| <= rest. Its arrays have a row for each arm, or one
row, and a column for each round. Centres are long floats, and slopes and bounds are doubles. All that is
assumed is IEEE 754.
"""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regretkit_reference.errors import Imprecise
from regretkit_reference.numbers import exponential
from regretkit_reference.numbers.batch import LONG, SLACK, Batch
from regretkit_reference.numbers.real import Real

Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = "Linearised | Batch | Real | int"

LONG_UNIT = float(np.finfo(LONG).eps)  # twice the relative error of one operation on centres
SLOPE_ERROR = (
    2.0**-46
)  # more than the relative error of a derivative, its product with a slope, and their sum
# Numbers stay below HUGE and divisors above its inverse, so nothing overflows, and TINY covers any underflow.
HUGE, TINY = 2.0**150, 2.0**-400

_FLAT = np.zeros((1, 1, 1))
_SERIES_REACH, _SERIES_TERMS = 0.25, 16  # the terms that are left out add up to less than 2e-25


class Linearised:
    def __init__(self, centre: Array, slopes: Array, rest: Array) -> None:
        self.centre, self.slopes = centre, slopes
        self.size = np.abs(centre.astype(np.float64))
        self.rest = (rest + LONG_UNIT * self.size) * SLACK + TINY  # with the rounding of the centre
        if not (self.size + self.reach).max() < HUGE:
            raise Imprecise("a number is too large for floating point")

    @staticmethod
    def of(number: Operand) -> "Linearised":
        if isinstance(number, Linearised):
            return number
        batch = Batch.of(number, LONG)
        centre = np.atleast_2d(batch.array).astype(LONG)
        return Linearised(centre, _FLAT, batch.relative * np.abs(centre.astype(np.float64)) + batch.absolute)

    @cached_property
    def reach(self) -> Array:
        """No true value is further than this from its centre."""
        return np.asarray((np.abs(self.slopes).sum(axis=0) + self.rest) * SLACK)

    @property
    def _carried(self) -> Array:
        """What it adds to the rest of a result, for each unit of that result's derivative."""
        return self.rest + SLOPE_ERROR * self.reach

    def _image(self, centre: Array, derivative: Array, curvature: Array) -> "Linearised":
        """Under a function that is within `curvature` of its tangent."""
        derivative = derivative.astype(np.float64)
        return Linearised(centre, derivative * self.slopes, np.abs(derivative) * self._carried + curvature)

    def widened(self, amount: Array) -> "Linearised":
        return Linearised(self.centre, self.slopes, self.rest + amount)

    def where(self, mask: Array, other: "Linearised") -> "Linearised":
        """Its own entries where the mask holds, and elsewhere the other's."""
        pairs = (self.centre, other.centre), (self.slopes, other.slopes), (self.rest, other.rest)
        return Linearised(*(np.where(mask, mine, theirs) for mine, theirs in pairs))

    def __neg__(self) -> "Linearised":
        return Linearised(-self.centre, -self.slopes, self.rest)

    def __add__(self, operand: Operand) -> "Linearised":
        other = Linearised.of(operand)
        return Linearised(
            self.centre + other.centre, self.slopes + other.slopes, self._carried + other._carried
        )

    def __sub__(self, operand: Operand) -> "Linearised":
        other = Linearised.of(operand)
        return Linearised(
            self.centre - other.centre, self.slopes - other.slopes, self._carried + other._carried
        )

    def __mul__(self, operand: Operand) -> "Linearised":
        other = Linearised.of(operand)
        slopes = other.centre.astype(np.float64) * self.slopes + self.centre.astype(np.float64) * other.slopes
        rest = other.size * self._carried + self.size * other._carried + self.reach * other.reach
        return Linearised(self.centre * other.centre, slopes, rest)

    def __truediv__(self, operand: Operand) -> "Linearised":
        """1/(x + h) is 1/x - h/x**2 + h**2/(x**2 (x + h))."""
        other = Linearised.of(operand)
        if not (other.size > np.maximum(4 * other.reach, 1 / HUGE)).all():
            raise Imprecise("a divisor is too close to zero for floating point")
        inverse = 1 / other.centre
        return self * other._image(inverse, -(inverse**2), 2 * (other.reach / other.size) ** 2 / other.size)

    def exp(self) -> "Linearised":
        """For |h| <= 1/2, exp(h) is within h**2 of 1 + h."""
        if not (self.centre.max() <= exponential.REACH and self.reach.max() < 0.25):
            raise Imprecise("an exponential is too large or too uncertain for floating point")
        value, error = _exp(self.centre)
        return self._image(value, value, value.astype(np.float64) * self.reach**2 + 2 * error)

    def log(self) -> "Linearised":
        """NumPy's answer y is a guess: the logarithm is y + log(1 + z), and that is within z**2 of y + z."""
        if not self.centre.min() > 0:
            raise Imprecise("a number is too close to zero for floating point")
        guess = Linearised(np.log(self.centre), _FLAT, np.zeros((1, 1)))
        residue = self * (-guess).exp() - 1
        if not (distance := residue.size + residue.reach).max() < 0.5:
            raise Imprecise("a logarithm is too uncertain for floating point")
        return (guess + residue).widened(distance**2)

    def greater(self, operand: Operand) -> "Linearised":
        """The one with the greater centre, widened by as much as the other may pass it."""
        other = Linearised.of(operand)
        gap = self - other
        return self.where(gap.centre >= 0, other).widened(np.maximum(gap.reach * SLACK - gap.size, 0))

    def signs(self) -> Array:
        if not (self.size > self.reach * SLACK).all():
            raise Imprecise("two numbers are too close to tell apart")
        return np.asarray(np.sign(self.centre))

    def spread(self, shape: tuple[int, ...]) -> "Linearised":
        """With an entry of its own at each place."""
        return self.where(np.ones(shape, bool), self)

    def sum(self) -> "Linearised":
        whole, arms = self.spread(self.reach.shape), len(self.reach)
        rest = whole.rest + arms * (SLOPE_ERROR * whole.reach + LONG_UNIT * whole.size)
        return Linearised(*(part.sum(axis=-2, keepdims=True) for part in (whole.centre, whole.slopes, rest)))

    def max(self) -> "Linearised":
        first = np.arange(len(self.centre))[:, np.newaxis] == self.centre.argmax(axis=0)
        parts = (np.where(first, part, 0) for part in (self.centre, self.slopes, self.rest))
        top = Linearised(*(part.sum(axis=-2, keepdims=True) for part in parts))
        gap = self - top
        return top.widened(np.maximum(gap.reach * SLACK - gap.size, 0).max(axis=0))


def _exp(x: Array) -> tuple[Array, Array]:
    """With bounds on their errors. Those near 1 have a long float's digits, since the 1 often cancels."""
    doubles = x.astype(np.float64)
    value = exponential.exp(doubles)
    error = value * 2.0**-53 * (exponential.ROUNDINGS + 2 * np.minimum(np.abs(doubles), exponential.REACH))
    near = np.abs(doubles) < _SERIES_REACH
    small, series = np.where(near, x, 0), np.ones_like(x)
    for term in range(_SERIES_TERMS, 0, -1):
        series = 1 + series * small / term
    return np.where(near, series, value), np.where(near, 4 * LONG_UNIT + 2e-25, error + exponential.FLOOR)
