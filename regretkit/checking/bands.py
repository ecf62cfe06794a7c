"""The interval in which each probability must lie. docs/tolerances.md has the error analysis.

Arrays here have a row an arm and a column a round.
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from regretkit.checking.precision import Precision
from regretkit.checking.rule import HOPELESS, Rule, weights
from regretkit_validation.foreign.rounds import Array, Rounds

OPERATIONS = 4  # roundings of a stored number in one update


class Band(NamedTuple):
    low: Array
    high: Array


class Totals(NamedTuple):
    """Each arm's total charge going into each round."""

    low: Array
    high: Array
    size: Array  # bounds what the implementation may be storing, whether costs, gains or gaps
    rounding: Array  # bounds the error gathered in storing it


def _running(start: Array, steps: Array) -> Array:
    return np.cumsum(np.concatenate([start, steps], axis=1), axis=1)


class Replay:
    """Follows a learner's own play from round 1, dividing by the probabilities that it reported."""

    def __init__(self, rule: Rule, precision: Precision) -> None:
        self.rule, self.precision = rule, precision
        self.played = 0
        self._low = self._high = self._rounding = np.zeros((rule.arms, 1))

    def advance(self, rounds: Rounds) -> "Stretch":
        t = np.arange(self.played + 1, self.played + len(rounds) + 1)
        observed = np.ascontiguousarray(rounds.probabilities.T)
        error = self.precision.error(observed)
        learners = self.rule.fresh_learner(t, -1), self.rule.fresh_learner(t, 1)
        chances: tuple[Any, Any] = None, None
        if rounds.game == "bandit":
            drawn = rounds.arms, np.arange(len(rounds))
            chances = np.maximum(observed[drawn] - error[drawn], 1e-100), observed[drawn] + error[drawn]
        blur = self.precision.cost
        costs = [rounds.costs + side * blur for side in (-1, 1)] if blur else [rounds.costs]
        ends = [
            learner.charges(cost, rounds.arms, p)
            for learner, p in zip(learners, chances, strict=True)
            for cost in costs
        ]
        steps = Band(reduce(np.minimum, ends), reduce(np.maximum, ends))
        low, high = _running(self._low, steps.low), _running(self._high, steps.high)
        size = abs(low[:, 1:]) + abs(low[:, 1:].min(axis=0)) + t * self._usual(learners[1])
        rounding = _running(self._rounding, OPERATIONS * self.precision.state * size)
        self._low, self._high, self._rounding = low[:, -1:], high[:, -1:], rounding[:, -1:]
        self.played += len(rounds)
        totals = Totals(low[:, :-1], high[:, :-1], size, rounding[:, :-1])
        return Stretch(self.precision, t, observed, error, learners, steps, totals)

    def _usual(self, learner: Any) -> Any:
        """The charge for a cost of 1."""
        return 1.0 if self.rule.game == "bandit" else learner.charges(np.ones((1, self.rule.arms)))[0]


class Stretch(NamedTuple):
    """Consecutive rounds of a replay."""

    precision: Precision
    t: Array
    observed: Array
    error: Array
    learners: tuple[Any, Any]  # with the parameters at each end of their slack
    steps: Band
    totals: Totals

    @property
    def product_rounding(self) -> float:
        """What one round can do to a weight that is kept as a product, or as the log of a probability."""
        return float(OPERATIONS * self.precision.state * (2 + np.log(len(self.observed))))

    def replayed(self) -> Band:
        """From the whole history. This sees a weight that was lost while it was too small to show."""
        low, high, size, rounding = self.totals
        lead, rounding = low.min(axis=0), rounding + OPERATIONS * self.precision.state * size
        slow, fast = (learner.rate for learner in self.learners)
        low, high = low - lead - rounding, high - lead + rounding
        drift = self.t * self.product_rounding
        exponents = Band(np.minimum(slow * low, fast * low) - drift, fast * high + drift)
        return _distribution(exponents, [learner.floor for learner in self.learners])

    def stepped(self) -> Band:
        """From the round before, for all but the first. This stays sharp however long the run."""

        def each(values: Any) -> Array:
            return np.broadcast_to(values, self.t.shape)

        slow, fast = (each(learner.rate) for learner in self.learners)
        floors = [each(learner.floor) for learner in self.learners]
        arms, before, after = len(self.observed), np.s_[..., :-1], np.s_[..., 1:]
        # A factor common to all arms does not matter, so the floor is only subtracted.
        most = -np.log((self.observed + self.error - floors[0])[before].clip(0))
        least = -np.log((self.observed - self.error - floors[1])[before].clip(0))
        change = np.where(arms * floors[1][before] < 1, fast[after] / fast[before], np.nan)
        noise = (
            2 * (OPERATIONS * self.precision.state * fast * self.totals.size + self.product_rounding)[after]
        )
        low, high = self.steps.low[before], self.steps.high[before]
        exponents = Band(
            change * most + np.minimum(slow[after] * low, fast[after] * low) - noise,
            change * least + np.maximum(slow[after] * high, fast[after] * high) + noise,
        )
        return _distribution(exponents, [level[after] for level in floors])


def _distribution(exponents: Band, floors: list[Any]) -> Band:
    """An arm is least likely at its lightest, among others at their heaviest."""
    arms = len(exponents.low)
    both = weights(np.minimum(np.concatenate(exponents), HOPELESS))
    heavy, light = both[:arms], both[arms:]
    low, high = light / heavy.sum(axis=0), np.minimum((heavy + 1e-300) / light.sum(axis=0), 1)
    if not np.any(floors[1]):
        return Band(low, high)
    lows, highs = ([level + (1 - arms * level) * end for level in floors] for end in (low, high))
    return Band(np.minimum(*lows), np.maximum(*highs))
