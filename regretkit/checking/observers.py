"""Passive judges: each watches rounds go by, and reports the first that its rule cannot explain."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from regretkit.checking.bands import Band, Replay, Stretch
from regretkit.checking.precision import SINGLE, Precision
from regretkit.checking.result import Finding
from regretkit.checking.rule import Rule, weights
from regretkit_validation.foreign.rounds import Array, Rounds

IDLE = 1e-3  # a rate below this over t is no rate: the learner has stopped
CELLS = 2**15  # judged at once: few enough to stay in the cache


class Observer(ABC):
    def watch(self, rounds: Rounds) -> Finding | None:
        """Judge the next rounds. Call it no more once it has found something."""
        size = max(2, CELLS // rounds.width)
        with np.errstate(all="ignore"):
            for first in range(0, len(rounds), size):
                if finding := self._judge(rounds[first : first + size]):
                    return finding
        return None

    @abstractmethod
    def _judge(self, rounds: Rounds) -> Finding | None: ...


def observer_for(rule: Rule, precision: Precision) -> Observer:
    if rule.game == "advice":
        return Votes(rule)
    if not rule.formulas:
        return Leader(rule, precision)
    return AnyRate(rule, precision) if rule.free else Weights(rule, precision)


def _first(wrong: Any) -> int | None:
    return int(wrong.argmax()) if wrong.any() else None


def _mismatch(t: int, expected: Array, observed: Array, tolerance: Array) -> Finding:
    arm = int(np.argmax(abs(observed - expected) / tolerance))
    differ = (n for n in range(4, 17) if f"{observed[arm]:.{n - 1}g}" != f"{expected[arm]:.{n - 1}g}")
    digits = next(differ, 17)
    symptom = (
        f"in round {t:,}, arm {arm} has probability {observed[arm]:.{digits}g} "
        f"where the rule gives {expected[arm]:.{digits}g}"
    )
    return Finding(
        t, symptom, "", tuple(expected.tolist()), tuple(observed.tolist()), tuple(tolerance.tolist())
    )


class Weights(Observer):
    """Each distribution must fit both the whole history and the round before."""

    def __init__(self, rule: Rule, precision: Precision) -> None:
        self.replay = Replay(rule, precision)
        self.rule, self.precision = rule, precision
        self.last: Rounds | None = None

    def _judge(self, rounds: Rounds) -> Finding | None:
        stretch = self.replay.advance(rounds)
        findings = [_outside(stretch, stretch.replayed(), 0), _outside(stretch, stretch.stepped(), 1)]
        if self.last is not None:
            findings.append(self._across(self.last, rounds, stretch))
        self.last = rounds[-1:]
        return min(filter(None, findings), key=lambda finding: finding.round, default=None)

    def _across(self, last: Rounds, rounds: Rounds, stretch: Stretch) -> Finding | None:
        """The step from one batch to the next."""
        replay = Replay(self.rule, self.precision)
        replay.played = int(stretch.t[0]) - 2
        seam = replay.advance(Rounds.joined([last, rounds[:1]]))
        seam = seam._replace(totals=seam.totals._replace(size=stretch.totals.size[:, :1].repeat(2, axis=1)))
        return _outside(seam, seam.stepped(), 1)


def _outside(stretch: Stretch, band: Band, skipped: int) -> Finding | None:
    observed, error = stretch.observed[:, skipped:], stretch.error[:, skipped:] + stretch.precision.leeway
    index = _first(((observed + error < band.low) | (observed - error > band.high)).any(axis=0))
    if index is None:
        return None
    low, high = band.low[:, index], band.high[:, index]
    tolerance = (high - low) / 2 + error[:, index]
    return _mismatch(int(stretch.t[index + skipped]), (low + high) / 2, observed[:, index], tolerance)


class AnyRate(Observer):
    """For a learner that picks its rate as it goes: in each round, one rate must explain every arm."""

    def __init__(self, rule: Rule, precision: Precision) -> None:
        self.replay = Replay(rule, precision)

    def _judge(self, rounds: Rounds) -> Finding | None:
        stretch = self.replay.advance(rounds)
        observed, error = stretch.observed, stretch.error
        favourite = observed.argmax(axis=0), np.arange(len(rounds))
        low, high, size, rounding = stretch.totals
        rounding = rounding + stretch.product_rounding * size
        low, high = low - rounding, high + rounding
        gaps = Band(low - high[favourite], high - low[favourite])
        least, most = np.log((observed - error).clip(0)), np.log(observed + error)
        drift = 2 * stretch.t * stretch.product_rounding
        odds = Band(least[favourite] - most - drift, most[favourite] - least + drift)
        # rate * gap = odds, arm by arm.
        slowest = np.where(odds.low > 0, np.where(gaps.high > 0, odds.low / gaps.high, np.inf), 0).max(axis=0)
        fastest = np.minimum(
            np.where(gaps.low > 0, odds.high / gaps.low, np.inf),
            np.where(gaps.high < 0, odds.low / gaps.high, np.inf),
        ).min(axis=0)
        index = _first((np.maximum(slowest, IDLE / stretch.t) > fastest) | np.isinf(slowest))
        if index is None:
            return None
        nearest = float(np.clip(min(slowest[index], fastest[index]), stretch.t[index] ** -0.5, 1e6))
        expected = weights(nearest * stretch.totals.low[:, index : index + 1])[:, 0]
        t, seen = int(stretch.t[index]), observed[:, index]
        finding = _mismatch(t, expected, seen, abs(expected - seen) / 2 + error[:, index])
        return replace(
            finding, symptom=f"in round {t:,}, no rate gives its probabilities from the arms' totals"
        )


class Leader(Observer):
    """Any tie rule will do: all the probability must be on arms that may be leading."""

    def __init__(self, rule: Rule, precision: Precision) -> None:
        self.replay = Replay(rule, precision)

    def _judge(self, rounds: Rounds) -> Finding | None:
        stretch = self.replay.advance(rounds)
        totals, high, size, rounding = stretch.totals
        # A choice of one arm shows nothing of the float type behind it.
        rounding = rounding + 2 * SINGLE * size
        behind = totals - rounding > (high + rounding).min(axis=0)
        strayed = (stretch.observed * behind).sum(axis=0) > 1e-9
        index = _first(strayed | (abs(stretch.observed.sum(axis=0) - 1) > 1e-3 * rounds.width))
        if index is None:
            return None
        leader = np.eye(1, len(totals), int(totals[:, index].argmin()))[0]
        tolerance = np.where(behind[:, index], 1e-9, 1)
        return _mismatch(int(stretch.t[index]), leader, stretch.observed[:, index], tolerance)


class Tally:
    """The reference's vote in each round. A lazy one penalises experts only when the learner errs."""

    def __init__(self, rule: Rule, lazy: bool) -> None:
        self.rule, self.lazy = rule, lazy
        self.played = 0
        self.errors = np.zeros((rule.arms, 1))

    def margins(self, rounds: Rounds) -> Band:
        """Bounds on the weight for 1, less the weight for 0."""
        wrong = rounds.costs.T * (rounds.paid() if self.lazy else 1)
        errors = np.cumsum(np.concatenate([self.errors, wrong], axis=1), axis=1)
        errors, self.errors = errors[:, :-1], errors[:, -1:]
        self.played += len(rounds)
        light, heavy = (self.rule.fresh_learner(1, side).votes(errors) for side in (-1, 1))
        if "beta" in self.rule.formulas:
            rounding = 4 * SINGLE * (errors + self.rule.arms) * (1 + min(self.rule.speed(1), 50))
            light, heavy = light * (1 - rounding).clip(0), heavy * (1 + rounding)
        says_one = rounds.outcomes != rounds.costs.T
        return Band(
            np.where(says_one, light, -heavy).sum(axis=0), np.where(says_one, heavy, -light).sum(axis=0)
        )

    def contradicted(self, rounds: Rounds) -> Array:
        low, high = self.margins(rounds)
        return np.where(rounds.predictions == 1, high < 0, low > 0)


class Votes(Observer):
    """Any tie rule will do, and so will either habit of penalising, if it keeps to one."""

    def __init__(self, rule: Rule) -> None:
        self.tallies = [Tally(rule, lazy) for lazy in (False, True)]

    def _judge(self, rounds: Rounds) -> Finding | None:
        played = self.tallies[0].played
        firsts = [_first(tally.contradicted(rounds)) for tally in self.tallies]
        self.tallies = [tally for tally, first in zip(self.tallies, firsts, strict=True) if first is None]
        if self.tallies:
            return None
        index = max(first or 0 for first in firsts)
        t, seen = played + index + 1, float(rounds.predictions[index])
        symptom = f"in round {t:,}, it predicts {seen:g} where the vote is for {1 - seen:g}"
        return Finding(t, symptom, expected=(1 - seen,), observed=(seen,), tolerance=(0.0,))
