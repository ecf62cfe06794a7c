"""Confidence bounds on the mean of bounded samples, by betting (Waudby-Smith and Ramdas).

Let independent samples x >= 0 have mean m. Whoever stakes a share s of their wealth on each, at fair odds,
multiplies it by 1 - s + s x / m. That is a martingale, and so is its average over several shares. By Ville's
inequality, the chance that it ever grows to 1 / error is at most error. The wealth falls as m rises, so every
m at which it has grown so much lies below the mean, however often one looks and whenever one stops.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regretkit_reference.errors import InputError
from regretkit_reference.numbers import Enclosure

ERROR = 1e-9

_CELLS = 4096
_GRID = np.linspace(0, 1, _CELLS + 1)
_SHARES = 1 / (1 + np.exp(-np.arange(-10, 5.5, 0.5)))[:, np.newaxis]
_HALVINGS = 36


def nth_error(attempt: int, error: float = ERROR) -> float:
    """The share of `error` for attempt 0, 1, 2, ... at one verdict. The shares sum to `error`."""
    return error / ((attempt + 1) * (attempt + 2))


def check_error(error: float) -> None:
    if not 0 < error < 1:
        raise InputError(f"an error probability must lie strictly between 0 and 1, not {error}")


def _least_mean(counts: NDArray[np.float64], error: float) -> Fraction:
    """The largest mean that the bets rule out, given how many samples lie at each point of the grid."""
    seen = counts > 0
    points, counts = _GRID[seen], counts[seen]
    # The last term is far more than the rounding of the logarithms and their sum.
    needed = math.log(len(_SHARES)) - math.log(error) + 1e-10 * (1 + counts.sum())
    excluded, possible = 0.0, 1.0
    for _ in range(_HALVINGS):
        mean = (excluded + possible) / 2
        wealths = (np.log(1 - _SHARES + _SHARES * (points / mean)) * counts).sum(axis=1)
        if np.logaddexp.reduce(wealths) >= needed:
            excluded = mean
        else:
            possible = mean
    return Fraction(excluded)


class Tally:
    """Independent samples of a quantity that surely lies in [low, high], each measured to within `slack`.

    Memory is constant: a sample is shared between the two grid points beside it, in the ratio that keeps its
    value. The logarithm is concave, so this can only understate a bet's winnings.
    """

    def __init__(self, low: Fraction | float, high: Fraction | float, slack: float | None = None) -> None:
        self.low, self.high = Fraction(low), Fraction(high)
        if self.low > self.high:
            raise ValueError(f"the range [{low}, {high}] is empty")
        self.slack = 2**-40 * float(max(-self.low, self.high)) if slack is None else slack
        self.count = 0
        self._counts = np.zeros(_CELLS + 1)
        self._squares = 0.0  # of the samples' places on the grid

    @property
    def certain(self) -> bool:
        return self.low == self.high

    @property
    def mean(self) -> float:
        """The mean of the samples, or with none the middle of the range."""
        place = float((self._counts * _GRID).sum()) / self.count if self.count else 0.5
        return float(self.low + (self.high - self.low) * Fraction(min(place, 1.0)))

    @property
    def standard_error(self) -> float | None:
        """Of the mean. It guarantees nothing, since a rare value may not have come up."""
        if self.certain or self.count < 2:
            return 0.0 if self.certain else None
        total = float((self._counts * _GRID).sum())
        variance = max(self._squares - total**2 / self.count, 0) / (self.count - 1)
        return float(self.high - self.low) * math.sqrt(variance / self.count)

    def add(self, samples: ArrayLike) -> None:
        values = np.asarray(samples, dtype=np.float64).ravel()
        low, high = float(self.low), float(self.high)
        stray = ~((values >= low - self.slack) & (values <= high + self.slack))
        if stray.any():
            raise ValueError(f"the sample {values[stray][0]} lies outside its sure range [{low}, {high}]")
        places = np.clip((values - low) / ((high - low) or 1), 0, 1) * _CELLS
        below = np.minimum(places.astype(np.intp), _CELLS - 1)
        self._counts += np.bincount(below, below + 1 - places, _CELLS + 1)
        self._counts += np.bincount(below + 1, places - below, _CELLS + 1)
        self._squares += float(np.square(places / _CELLS).sum())
        self.count += len(values)

    def lower(self, error: float) -> Fraction:
        """The chance that this is ever above the true mean is at most `error`."""
        return self.low + self._distance(self._counts, error)

    def upper(self, error: float) -> Fraction:
        """The chance that this is ever below the true mean is at most `error`."""
        return self.high - self._distance(self._counts[::-1], error)

    def _distance(self, counts: NDArray[np.float64], error: float) -> Fraction:
        check_error(error)
        if self.certain:
            return Fraction(0)
        return max(Fraction(0), (self.high - self.low) * _least_mean(counts, error) - Fraction(self.slack))


def mean_interval(
    samples: ArrayLike, low: Fraction | float, high: Fraction | float, error: float = ERROR
) -> Enclosure:
    """Bounds on the common mean of independent samples that surely lie in [low, high]."""
    check_error(error)
    tally = Tally(low, high)
    tally.add(samples)
    return ordered(tally.lower(error / 2), tally.upper(error / 2))


def ordered(lower: Fraction, upper: Fraction) -> Enclosure:
    """Ends cross only where one is wrong already."""
    return Enclosure(min(lower, upper), max(lower, upper))
