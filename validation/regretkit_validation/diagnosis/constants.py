"""The constants under which a rule comes nearest to some records, and how far off each may be."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from regretkit_reference.effort import Budget
from regretkit_reference.formula import Term
from regretkit_validation.foreign.rounds import Array, Rounds
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.replay import Band, Follower
from regretkit_validation.judge.setting import SizedRule, constant
from regretkit_validation.scenarios.values import is_share, is_whole

FIRST_ROUNDS = 8  # the fewest from which anything is inferred
VAGUE = 0.3  # a slack above which a constant is not known
# The plainer values come first, and win where several are equally good.
GRID = 1.0, 0.5, 2.0, 0.1, 0.3, 0.03, 0.01, 0.9, 0.99, 5.0, 10.0, 30.0, 100.0, 1e3, 3e-3, 1e-3, 1e-4, 1e-5
HOPELESS = 1e-3  # a mean square misfit that no tolerance covers
FEW = 3
RESTARTS = 0.05, 0.7, 4.0  # a share such as x*(1 - x) has a false twin, in which the grid may land
LOGS = -70, math.log(2e3)  # past this, a constant only imitates the limit that is another rule
EVOLVED = 7.0  # the largest logarithm, either way, in a search of all the constants at once
FLOOR = 1e-3  # added to probabilities before their logarithms are compared
# In nats: what one impossible choice costs, and what a likely set of values spans.
IMPOSSIBLE, LIKELY = 30.0, 25.0


def is_choice(rounds: Rounds) -> bool:
    """Whether it shows only what was chosen in each round."""
    return rounds.game == "advice" or rounds.shows == "draw"


class ConstantSearch:
    """A coarse grid for each constant, and then least squares; or finer grids where the play only jumps."""

    def __init__(
        self, guess: SizedRule, unknown: Sequence[Term], records: Sequence[Rounds], precision: Precision
    ) -> None:
        self.guess, self.records, self.precision = guess, records, precision
        counts = [constant(name) for name, each in guess.rule.parameters.items() if is_whole(each)]
        self.values = {x: 100.0 if x in counts else 0.1 for x in unknown}
        self.followers = [Follower(guess, precision, estimating=True) for _ in records]
        self.feeds = [follower.feed(record) for follower, record in zip(self.followers, records, strict=True)]
        self.choices = is_choice(records[0])
        self._slack: dict[Term, float] = {}  # of those that least squares found

    def run(self, grid: Sequence[float]) -> None:
        for x in [*self.values] * min(len(self.values), 2):
            self._choose(x, grid)
        for x in [x for x in self.values if not self._is_smooth(x)]:
            self._choose(x, [self.values[x], 0.0, -1.0])
            for ratio in (3.2, 1.25, 1.04, 1.007, 1.0012):
                before = self.values[x]
                self._choose(x, before * ratio ** (np.array(sorted(range(-6, 7), key=abs)) / 6))
                if (self.values[x] == before and ratio < 2 and grid is not GRID) or self._is_smooth(x):
                    break
            if grid is GRID and 0 < self.contradictions() <= FEW:
                # So few give no slope to follow, and the values that have none may lie close together.
                self._choose(x, self.values[x] * 1.25 ** (np.array(sorted(range(-150, 151), key=abs)) / 150))
        if smooth := [x for x in self.values if self._is_smooth(x)]:
            self._slack = self._least_squares(smooth, RESTARTS if grid is GRID else ())

    def evolve(self, budget: Budget) -> None:
        """All at once, by differential evolution. A share goes by its odds, so that 0.999 is within reach."""
        from scipy.optimize import differential_evolution

        shares = [constant(name) for name, each in self.guess.rule.parameters.items() if is_share(each)]

        def values(logs: Array) -> dict[Term, float]:
            odds = zip(self.values, np.exp(logs).tolist(), strict=True)
            return {x: value / (1 + value) if x in shares else value for x, value in odds}

        def is_over(intermediate_result: Any) -> bool:
            return budget.spent or bool(intermediate_result.fun < 1)

        bounds = [(-EVOLVED, EVOLVED)] * len(self.values)
        best = differential_evolution(
            lambda logs: self.score(values(logs)), bounds, tol=1e-4, seed=0, callback=is_over, polish=False
        )
        self.values = values(best.x)

    def contradictions(self) -> int:
        """The choices that the rule never makes, at the values so far."""
        return int((self._misfits(self.values)[0] ** 2 > IMPOSSIBLE - 1).sum()) if self.choices else 0

    def slack(self) -> dict[Term, float]:
        return {x: self._slack[x] if x in self._slack else self._plateau(x) for x in self.values}

    def _choose(self, x: Term, candidates: Iterable[float]) -> None:
        tried = sorted(
            ((self.score(self.values | {x: value}), value) for value in candidates), key=lambda pair: pair[0]
        )
        valid = (value for _, value in tried if self.guess.at(self.values | {x: value}).is_in_range())
        self.values[x] = float(next(valid, tried[0][1]))

    def _is_smooth(self, x: Term) -> bool:
        here, nudged = (
            self._misfits(self.values | {x: self.values[x] * factor})[0] for factor in (1.00001, 1.00002)
        )
        return self.values[x] > 0 and bool(0 < abs(here - nudged).max() < 0.1)

    def _least_squares(self, smooth: list[Term], restarts: Sequence[float]) -> dict[Term, float]:
        """Gives the most by which errors within tolerance could have moved each constant."""
        from scipy.optimize import least_squares

        def misfits(logs: Array) -> Array:
            return self._misfits(self.values | dict(zip(smooth, np.exp(logs.clip(*LOGS)), strict=True)))[0]

        first = np.log([self.values[x] for x in smooth])
        if len(misfits(first)) < len(first):
            return dict.fromkeys(smooth, 1.0)
        solve = partial(least_squares, misfits, method="lm", ftol=1e-4, xtol=1e-13, max_nfev=20 * len(first))
        solved = solve(first)
        # What was found at another size comes first.
        starts = (
            [[self.guess.constants[x] for x in smooth]] if all(map(self.guess.constants.get, smooth)) else []
        )
        starts += [[value] * len(smooth) for value in restarts if value < 1 or self.guess.varies]
        for start in starts if not self.choices else ():
            if np.mean(solved.fun**2) > 1e-20:
                solved = min(solved, solve(np.log(np.abs(start))), key=lambda each: each.cost)
        if not self.choices and len(smooth) > 1 and 1e-26 < np.mean(solved.fun**2) < 1e-5:
            # Constants that nearly stand in for each other lie along a narrow valley.
            solved = solve(solved.x, ftol=1e-8, max_nfev=400 * len(first))
        self.values |= dict(zip(smooth, np.exp(np.nan_to_num(solved.x).clip(*LOGS)).tolist(), strict=True))
        if self.choices or np.mean(solved.fun**2) > HOPELESS:
            return {} if self.choices else dict.fromkeys(smooth, 0.0)
        allowed = self._tolerances()
        influence = np.linalg.pinv(np.nan_to_num(solved.jac / allowed[:, None]), rcond=1e-7)
        # One step more, with each round weighted by what it can show.
        if abs(step := influence @ (solved.fun / allowed)).max() < 1e-2:
            self.values |= dict(zip(smooth, np.exp((solved.x - step).clip(*LOGS)).tolist(), strict=True))
        slack = dict(zip(smooth, np.expm1(abs(influence).sum(axis=1).clip(0, 1)).tolist(), strict=True))
        for x in smooth:
            if self.score(self.values | {x: 0.0}) <= 1.1 * self.score(self.values) and (
                slack[x] > VAGUE or self.values[x] < 1e-10
            ):
                self.values[x] = slack[x] = 0.0
        return slack

    def _tolerances(self) -> Array:
        followers = (Follower(self.guess.at(self.values), self.precision) for _ in self.records)
        parts = (
            (follower.bands(record).radius + follower.error(record)) / (abs(record.shown) + FLOOR)
            for follower, record in zip(followers, self.records, strict=True)
        )
        return np.asarray(np.nan_to_num(np.concatenate([part.ravel() for part in parts]), nan=1))

    def _plateau(self, x: Term) -> float:
        """A relative change, either way, that makes the fit clearly worse."""
        enough = self.score(self.values) + (LIKELY if self.choices else 1e-3)
        for slack in 1e-3 * 2.0 ** np.arange(0, 10.5, 0.5):
            ends = (self.values | {x: self.values[x] * (1 + slack) ** side} for side in (-1, 1))
            if all(self.score(end) > enough for end in ends):
                break
        return float(slack) * (self.values[x] != 0)

    def score(self, values: dict[Term, float]) -> float:
        misfits, vagueness = self._misfits(values)
        return float(misfits @ misfits + vagueness)

    def _misfits(self, values: dict[Term, float]) -> tuple[Array, float]:
        """And a charge for the rounds in which the rule leaves the play open, as an undefined one does."""
        parts, vagueness = [], 0.0
        for follower, feed, record in zip(self.followers, self.feeds, self.records, strict=True):
            follower.restart(values)
            band = follower.played(feed)
            parts.append(_surprise(record, band) if self.choices else _distance(record, band))
            vagueness += 0.0 if self.choices else 1e-4 * (band.radius.max(axis=1) > 0.25)[FIRST_ROUNDS:].sum()
        return np.concatenate(parts), vagueness


def _distance(record: Rounds, band: Band) -> Array:
    shown = record.shown.clip(0)
    nearest = np.where(band.radius < 1e-6, band.middle, shown.clip(*band))
    return np.asarray(np.nan_to_num(np.log((shown + FLOOR) / (nearest + FLOOR))).ravel())


def _surprise(record: Rounds, band: Band) -> Array:
    """The root of each choice's negative log likelihood. Choices that tie share their chance."""
    if record.game == "advice":
        chosen = np.where(record.shown == 1, band.high, 1 - band.low) / (1 + band.high - band.low)
    else:
        chosen = (record.shown * band.high).sum(axis=1) / band.high.sum(axis=1).clip(1)
    return np.asarray(np.sqrt(abs(np.log(chosen.ravel() + math.exp(-IMPOSSIBLE)))))
