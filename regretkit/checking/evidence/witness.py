"""The input on which an implementation failed."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from regretkit.checking.live.trial import Run, Trial, others_round
from regretkit.checking.result import Finding
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Game
from regretkit_validation.foreign import Implementation, Target
from regretkit_validation.foreign.rounds import Array


@dataclass(frozen=True, eq=False)
class Witness:
    target: Target
    game: Game
    arrays: bool  # whether the learner is handed NumPy arrays
    settings: dict[str, Any]  # its arguments
    trial: Trial
    arms: Array  # those that a bandit learner was given
    finding: Finding | None  # what the last round shows
    suspect: str = ""  # for the sampler: the set of arms, as a test on `i`
    bound: float | None = None  # for the guarantee: the most that it may pay
    adversary: Adversary | None = None  # in place of rounds, where the claim is about an expectation

    @classmethod
    def made(cls, implementation: Implementation, run: Run, **details: Any) -> "Witness":
        trial = run.trial
        settings = implementation.settings(trial.arms, trial.horizon, trial.seed, trial.supplied)
        played = run.record.arms if run.record and implementation.game == "bandit" else np.zeros(0, int)
        learner = implementation.target, implementation.game, implementation.arrays, settings
        return cls(*learner, trial, np.append(played, run.last_arm), run.finding, **details)

    def rounds(self) -> list[list[Any]]:
        """Each as [repeats, *the arguments of `update`]."""
        feedback = self._feedback(self.trial.rows, self.arms)
        return [[len(list(same)), *arguments] for arguments, same in groupby(feedback)]

    def others_feedback(self) -> list[Any]:
        return self._feedback(others_round(self.game, self.trial.arms), np.zeros(1, int))[0]

    def _feedback(self, rows: Array, arms: Array) -> list[list[Any]]:
        if self.game == "bandit":
            return [[arm, row[arm]] for arm, row in zip(arms.tolist(), rows.tolist(), strict=False)]
        if self.game == "advice":
            return [[row[:-1], row[-1]] for row in rows.astype(int).tolist()]
        return [[row] for row in rows.tolist()]
