"""Moves from one point to another."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from random import Random

from regretkit_reference.claim import SIZES
from regretkit_reference.formula import Comparison
from regretkit_search.points import Point, simple

LARGEST = {"K": 2**20, "T": 10**14}
SMALLEST_REAL, LARGEST_REAL = 1e-12, 1e14

Stride = dict[str, float]  # the factor by which each of some variables grows


def random_stride(names: Sequence[str], factor: float, random: Random) -> Stride:
    """A rate is often best at a power of T, so a change of one variable may carry another along."""
    stride = {random.choice(names): factor}
    if random.random() < 0.4:
        stride.setdefault(random.choice(names), factor ** random.choice((1, 1, 0.5, -0.5, -1)))
    return stride


def after(point: Point, stride: Stride, random: Random) -> Point:
    return point | {name: _scaled(name, point[name], factor, random) for name, factor in stride.items()}


def _scaled(name: str, value: Fraction, factor: float, random: Random) -> Fraction:
    """A whole number may stay whole, and one that is near 1 may move by its distance from 1."""
    if name in SIZES or (value.denominator == 1 and random.random() < 0.5):
        moved = (math.ceil if factor > 1 else math.floor)(value * Fraction(factor) if value else factor - 1)
        return Fraction(min(moved, LARGEST.get(name, moved)))
    if 0.5 < value < 1 and random.random() < 0.5:
        return 1 - simple(max(float(1 - value) / factor, SMALLEST_REAL), 3)
    scaled = float(value or 0.01) * factor
    return simple(scaled, 3) if SMALLEST_REAL < abs(scaled) < LARGEST_REAL else value


def tightened(point: Point, tied: Mapping[str, Comparison], limits: Mapping[str, float]) -> Point:
    """With each variable that an assumption ties to the game set to just meet it."""
    tight = dict(point)
    for name, limit in limits.items():
        relation = tied[name].relation
        if math.isfinite(limit) and float(simple(limit, 6)) == limit and "=" in relation:
            tight[name] = simple(limit, 6)
        elif math.isfinite(limit):
            tight[name] = simple(limit + (1e-3 if ">" in relation else -1e-3) * abs(limit), 4)
    return tight
