"""Trials in which each part of a rule shows, for a learner of which only random draws are seen.

Draws reveal only a large or a lasting difference. So the rule is played beside itself with one part left out,
and the learner gets the input and the parameters on which the two are furthest apart.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, OutOfTime
from regretkit_validation.diagnosis.changes import Change, changes
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge.judging import whole_band
from regretkit_validation.judge.replay import Band, Follower
from regretkit_validation.judge.sampler import KNOWN
from regretkit_validation.live.plans import PlannedTrial, gentle
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import PlayedTrial, Stalled, Trial
from regretkit_validation.scenarios import inputs

PILOT, LONGEST = 600, 28_000  # rounds
MOST_TRIALS = 3
TELLING = 11  # standard deviations, which the test of draws all but surely finds
DISTINCT = 0.1  # standard deviations, below which a changed rule is taken to be an equal one
FADING = 4  # times the rounds that a pilot forecasts, since a difference may fade
ARMS, STRENGTHS = (2, 6), (None, 0.03, 0.5, 4.0)
PATTERNS = [[0, 1]], [[0.75, 1]], [[0, 0.25]], [[0, 1]] * 40 + [[1, 0]] * 40, [[0, 0.5], [1, 0.75]]


class Omissions:
    """Each changed rule, with the most standard deviations by which some run would have told it apart."""

    def __init__(self, subject: Subject) -> None:
        assert subject.rule is not None
        self.subject = subject
        self.runs: list[PlayedTrial] = []  # those that it has passed, and that are yet to be weighed
        found = changes(subject.rule, amounts=False)
        self._untold = {change: 0.0 for change in found if change.slip.endswith("is missing")}

    def _strike_off(self) -> None:
        while self.runs:
            for change, distance in self._distances(self.runs.pop(0)).items():
                self._untold[change] = max(self._untold[change], distance)
                if distance >= TELLING:
                    del self._untold[change]

    def plans(self, budget: Budget) -> Iterator[PlannedTrial]:
        """Each must be played, and put in `runs`, before the next is asked for."""
        self._strike_off()
        budget = budget.share(0.5)
        forecasts: dict[Change, tuple[float, Trial]] = {}
        with suppress(OutOfTime, Stalled):
            for trial in self._candidates():
                if budget.spent or not self._untold:
                    break
                pilot = self.subject.run(trial.only(slice(PILOT)), budget)
                for change, distance in self._distances(pilot).items():
                    rounds = pilot.rounds * (TELLING / max(distance, 1e-9)) ** 2
                    if rounds < min(len(trial), forecasts.get(change, (math.inf,))[0]):
                        forecasts[change] = rounds, trial.only(slice(int(FADING * rounds) + PILOT))
        for _ in range(MOST_TRIALS):
            if left := [change for change in forecasts if change in self._untold]:
                _, trial = forecasts.pop(max(left, key=lambda change: forecasts[change][0]))
                yield PlannedTrial(trial.about, partial(_renamed, trial), required=False)
                self._strike_off()

    @property
    def untold(self) -> str | None:
        """The omission that came nearest to showing."""
        change = max(self._untold, key=self._untold.__getitem__, default=None)
        if change is None or self._untold[change] < DISTINCT:
            return None
        return "; ".join(f"{name} = {x}" for name, x in change.lines)

    def _candidates(self) -> Iterator[Trial]:
        subject = self.subject
        strengths = STRENGTHS if subject.parameters.adjustable else STRENGTHS[:1]
        for strength, arms, pattern in product(strengths, sorted(set(map(subject.arms, ARMS))), PATTERNS):
            with suppress(InputError):
                rows = inputs.repeated(pattern, LONGEST, arms)
                yield gentle(subject.trial("an input on which a part of the rule matters", rows, strength))

    def _distances(self, run: PlayedTrial) -> dict[Change, float]:
        setting, record, precision = run.trial.setting, run.record, self.subject.precision
        if not (setting and record and self._untold):
            return {}
        band, found = whole_band(setting, record, precision), {}
        for change in self._untold:
            with suppress(InputError, KeyError):  # a change may make no rule
                changed = Follower(replace(setting, rule=change.rule), precision, estimating=True)
                found[change] = _distance(band, changed.bands(record))
        return found


def _renamed(trial: Trial, about: str) -> Trial:
    return replace(trial, about=about)


def _distance(own: Band, changed: Band) -> float:
    """In standard deviations of the draws of one arm, of the likeliest, or of the unlikely ones."""
    p, total = own.middle, changed.middle.sum(axis=1, keepdims=True)
    known = (own.radius < KNOWN) & (changed.radius < KNOWN).all(axis=1, keepdims=True) & (total > 0)
    shift = changed.middle / total.clip(1e-300) - p

    def deviations(chosen: Array) -> float:
        chosen = chosen & known
        chance = (p * chosen).sum(axis=1)
        excess = max(abs(shift[chosen].sum()) - own.radius[chosen].sum(), 0)
        return float(excess / math.sqrt(abs(chance * (1 - chance)).sum() + excess / 3 + 1))

    arms = p.shape[1]
    return max(map(deviations, [p == p.max(axis=1, keepdims=True), p < 1 / arms, *np.eye(arms, dtype=bool)]))
