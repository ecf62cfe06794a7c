"""Advice on which a copy of any voter errs in every round, while as few experts as possible do."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from regretkit_search.plans import Floats, Integers, Phase, Plan
from regretkit_search.points import Point
from regretkit_search.scoring import OVERHEAD, Scorer
from regretkit_search.spelling import PAID, TOTALS

MAX_ROUNDS = 100  # each may split a team


@dataclass(frozen=True)
class _Copy:
    """The voter after some rounds. The last expert is never wrong."""

    scorer: Scorer
    point: Point
    sizes: Integers
    rows: Floats
    errors: Floats  # of each team
    mistakes: float = 0
    memory: Floats | None = None

    def after(self, wrong: int, outcome: int) -> "_Copy":
        """A round in which so many of the experts with the fewest errors are wrong."""
        order, erring = np.argsort(self.errors[:-1], kind="stable"), np.zeros_like(self.sizes)
        erring[order] = np.diff(np.minimum(self.sizes[order].cumsum(), wrong), prepend=0)
        parts = np.column_stack([erring, self.sizes - erring])
        teams, is_right = np.nonzero(parts)
        sizes, last = parts[teams, is_right], Phase.of([1 - is_right], 1, side=outcome)
        self.scorer.work += OVERHEAD / 2
        games = self.scorer.games(self.point, Plan.of(sizes, last))
        before = None if self.memory is None else np.ascontiguousarray(self.memory[..., teams])
        memory = games.play(memory=before, elapsed=len(self.rows))
        figures, rows = games.figures(memory), np.vstack([self.rows[:, [*teams, -1]], last.rows])
        return _Copy(self.scorer, self.point, sizes, rows, figures[TOTALS][:, 0], figures[PAID][0], memory)

    def fewest(self, outcome: int) -> int:
        """That must be wrong to carry the vote; all the experts, if the others are not enough."""
        counts = range(int(self.sizes.sum()))
        return bisect_left(
            counts, True, key=lambda wrong: self.after(wrong, outcome).mistakes > self.mistakes
        )


def outvoted(scorer: Scorer, point: Point) -> Plan:
    """For a voter whose identical experts can play as teams. Once it trusts the last, only that is right."""
    arms, horizon = int(point["K"]), int(point["T"])
    copy = _Copy(scorer, point, np.array([arms - 1, 1]), np.empty((0, 3)), np.zeros(2))
    while len(copy.rows) < min(horizon, MAX_ROUNDS):
        scorer.budget.check()
        wrong, outcome = min((copy.fewest(outcome), outcome) for outcome in (0, 1))
        if wrong == arms:
            break
        copy = copy.after(wrong, outcome)
    line = Phase.of([np.arange(len(copy.sizes)) < len(copy.sizes) - 1], horizon - len(copy.rows))
    return Plan.of(copy.sizes, Phase(copy.rows, len(copy.rows)), line)
