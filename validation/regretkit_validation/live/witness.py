"""The input on which an implementation failed."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Game
from regretkit_validation.foreign import Implementation, Target
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge.judging import whole_band
from regretkit_validation.judge.precision import Precision
from regretkit_validation.live.trial import PlayedTrial, Trial, others_round
from regretkit_validation.result import Symptom


class DueDraws(NamedTuple):
    """Some arms in each round, and how often the rule draws them in all."""

    watched: list[list[int]]
    least: float
    most: float

    @classmethod
    def of(cls, run: PlayedTrial, precision: Precision) -> "DueDraws | None":
        """Of a run whose draws are biased."""
        test, setting, record = run.judgement.draws, run.trial.setting, run.record
        if not (test and test.suspect and setting and record):
            return None
        record = record[: test.played]
        band = whole_band(setting, record, precision)
        watched = test.suspected(band.middle, record.shown.argmax(axis=1), band.radius)
        arms = [np.flatnonzero(row).tolist() for row in watched]
        return cls(arms, float(band.low[watched].sum()), float(band.high[watched].sum()))


@dataclass(frozen=True, eq=False)
class Reproduction:
    target: Target
    game: Game
    arrays: bool  # whether the learner is handed NumPy arrays
    rewards: bool
    picker: str | None  # the method that picks an arm, if that is all that it shows
    settings: dict[str, Any]  # its arguments
    trial: Trial
    arms: Array  # those that a bandit learner was given
    finding: Symptom | None  # what the last round shows
    suspect: str = ""  # for the sampler: the set of arms, as a test on `i`
    due: DueDraws | None = None  # for the draws of a learner that shows nothing else
    bound: float | None = None  # for the guarantee: the most that it may pay
    adversary: Adversary | None = None  # in place of rounds, where the claim is about an expectation

    @classmethod
    def made(cls, implementation: Implementation, run: PlayedTrial, **details: Any) -> "Reproduction":
        trial = run.trial
        settings = implementation.settings(trial.arms, trial.horizon, trial.seed, trial.supplied)
        habits = implementation.arrays, implementation.rewards, implementation.picker
        return cls(
            implementation.target,
            implementation.game,
            *habits,
            settings,
            trial,
            run.drawn,
            run.finding,
            **details,
        )

    @property
    def has_script(self) -> bool:
        """Whether one run shows the fault, and the learner can be named in a script."""
        by_chance = self.finding is not None and self.finding.error_probability is not None
        return not (self.adversary or self.target.pickled or (by_chance and not self.due))

    def rounds(self) -> list[list[Any]]:
        """Each as [repeats, *the arguments of `update`]."""
        feedback = self._feedback(self.trial.rows, self.arms)
        return [[len(list(same)), *arguments] for arguments, same in groupby(feedback)]

    def others_feedback(self) -> list[Any]:
        return self._feedback(others_round(self.game, self.trial.arms), np.zeros(1, int))[0]

    def _feedback(self, rows: Array, arms: Array) -> list[list[Any]]:
        rows = 1 - rows if self.rewards else rows
        if self.game == "bandit":
            return [[arm, row[arm]] for arm, row in zip(arms.tolist(), rows.tolist(), strict=False)]
        if self.game == "advice":
            return [[row[:-1], row[-1]] for row in rows.astype(int).tolist()]
        return [[row] for row in rows.tolist()]
