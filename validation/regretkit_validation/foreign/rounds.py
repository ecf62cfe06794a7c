"""What was seen of a learner's play."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regretkit_reference.algorithms import Game

Array: TypeAlias = NDArray[Any]
# A propensity is the played arm's probability, with NaN for the others. A draw is 1 at the arm played.
Shows = Literal["distribution", "propensity", "draw"]

# How far from 1 a sum of probabilities may be, for each arm, before it is no distribution at any precision.
SUM_SLACK = 5e-3


@dataclass(frozen=True, eq=False)
class Rounds:
    """Consecutive rounds, one a row. What a game does not have is None."""

    game: Game
    costs: (
        Array  # every arm's; the drawn arm's alone for a bandit; in the advice game, 1 where an expert erred
    )
    probabilities: Any = None
    arms: Any = None  # the arms played
    predictions: Any = None
    outcomes: Any = None
    samples: Any = None  # what the learner's own `sample` drew
    shows: Shows = "distribution"

    def __len__(self) -> int:
        return len(self.costs)

    @property
    def width(self) -> int:
        """The number of arms."""
        return int((self.costs if self.game == "advice" else self.probabilities).shape[1])

    @property
    def shown(self) -> Array:
        """The learner's output, a row a round: its probabilities, or its prediction alone."""
        return np.asarray(self.predictions[:, None] if self.game == "advice" else self.probabilities)

    def _columns(self) -> dict[str, Array]:
        columns = {field.name: getattr(self, field.name) for field in fields(self)[1:-1]}
        return {name: column for name, column in columns.items() if column is not None}

    def __getitem__(self, rows: slice) -> "Rounds":
        return replace(self, **{name: column[rows] for name, column in self._columns().items()})  # type: ignore[arg-type]

    @staticmethod
    def joined(parts: Sequence["Rounds"]) -> "Rounds":
        first = parts[0]
        whole = {name: np.concatenate([getattr(part, name) for part in parts]) for name in first._columns()}
        return replace(first, **whole)  # type: ignore[arg-type]

    def paid(self) -> Array:
        """The learner's cost in each round: its expectation, where all the costs are known."""
        if self.game == "advice":
            return np.asarray(self.predictions != self.outcomes, dtype=float)
        return self.costs if self.game == "bandit" else np.einsum("ij,ij->i", self.probabilities, self.costs)

    def first_invalid(self) -> tuple[int, str] | None:
        """The first row whose output is no distribution or no prediction, and what is wrong with it."""
        if self.game == "advice":
            rows = np.flatnonzero((self.predictions != 0) & (self.predictions != 1))
            return (
                (int(rows[0]), f"it predicted {self.predictions[rows[0]]:g}, not 0 or 1")
                if len(rows)
                else None
            )
        if self.shows == "propensity":
            played = self.probabilities[np.arange(len(self)), self.arms]
            rows = np.flatnonzero(~((played >= 0) & (played <= 1 + SUM_SLACK)))
            return (
                (int(rows[0]), f"the arm played has probability {played[rows[0]]:g}") if len(rows) else None
            )
        with np.errstate(invalid="ignore", over="ignore"):
            sums = np.einsum("ij->i", self.probabilities)
        summed = abs(sums - 1) <= min(SUM_SLACK * self.width, 0.5)
        negative = self.probabilities < -1e-6
        if summed.all() and not negative.any():
            return None
        row = int((~summed | negative.any(axis=1)).argmax())
        if not np.isfinite(self.probabilities[row]).all():
            kind = "NaN" if np.isnan(self.probabilities[row]).any() else "not finite"
            return row, f"a probability is {kind}"
        if summed[row]:
            return row, "a probability is negative"
        return row, f"the probabilities sum to {sums[row]:.6g}"
