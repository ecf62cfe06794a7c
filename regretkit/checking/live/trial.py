"""One input, played on a fresh learner and judged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from regretkit.checking.observers import observer_for
from regretkit.checking.precision import Precision
from regretkit.checking.result import Finding
from regretkit.checking.rule import Rule
from regretkit_reference.algorithms import Game
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided
from regretkit_validation.foreign import Implementation, Misbehaved, Rounds
from regretkit_validation.foreign.rounds import Array


class Stalled(Undecided):
    """A call did not return in time. Nothing tells an endless loop from a slow round, so it is no fault."""

    def __init__(self, arms: int, round: int, seconds: float) -> None:
        when = f"in round {round:,}" if round else "as the learner was made"
        silence = f"with {arms:,} arms, it gave no answer in {seconds:g} s {when}"
        super().__init__(f"{silence}: it is slow, or in an endless loop")
        self.arms, self.round, self.seconds = arms, round, seconds


@dataclass(frozen=True, eq=False)
class Trial:
    about: str
    arms: int
    horizon: int
    supplied: Mapping[str, float]
    rule: Rule | None  # without one, only the soundness of its output is judged
    rows: Array
    picks: Array  # how a bandit's arms are chosen
    seed: int
    catches: str = ""  # the fault that it was made for
    side_by_side: bool = False  # whether another learner plays a round after this one's first
    leeway: float = 0.0  # an error in a probability that is let pass
    sampled: bool = False  # whether its `sample` is called in each round
    closing: int = 0  # its last rounds, in which a learner that still sees its costs should move

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, rounds: slice | Array) -> "Trial":
        return replace(self, rows=self.rows[rounds], picks=self.picks[rounds])

    def batches(self, implementation: Implementation, budget: Budget) -> Iterator[Rounds]:
        try:
            yield from self._batches(implementation, budget)
        except Misbehaved as error:
            if error.kind == "hang":
                raise Stalled(self.arms, error.round, implementation.patience) from None
            raise

    def _batches(self, implementation: Implementation, budget: Budget) -> Iterator[Rounds]:
        settings = self.arms, self.horizon, self.seed, self.supplied
        player = implementation.start(*settings)
        first = int(self.side_by_side)
        if self.side_by_side:
            yield from player.batches(self.rows[:1], self.picks[:1], budget)
            other = implementation.start(*settings, slot=1)
            other.play(others_round(implementation.game, self.arms), np.zeros(1), budget)
        yield from player.batches(self.rows[first:], self.picks[first:], budget, self.sampled)

    def setting(self) -> str:
        values = self.rule.parameters(1) if self.rule and not self.rule.varies else self.supplied
        named = {"K": self.arms, "T": self.horizon} | {name: f"{value:.6g}" for name, value in values.items()}
        return f"{self.about} ({', '.join(f'{name} = {value}' for name, value in named.items())})"


@dataclass(frozen=True)
class Run:
    trial: Trial
    record: Rounds | None
    finding: Finding | None = None
    fault: str | None = None  # the kind of misbehaviour, where it was more than a wrong number
    last_arm: int = 0  # played in the round that misbehaved, which the record lacks

    @property
    def rounds(self) -> int:
        return len(self.record or ())

    @property
    def is_clean(self) -> bool:
        """Whether it was played to the end, with nothing wrong."""
        return self.finding is None and self.rounds == len(self.trial)


def others_round(game: Game, arms: int) -> Array:
    """What a second learner plays: a round that is bad for all but the last arm. A bandit draws arm 0."""
    return np.array(
        [[1] * (arms - 1) + [0, 0] if game == "advice" else [0.5] * (arms - 1) + [0]], dtype=float
    )


def misbehaviour(error: Misbehaved) -> Finding:
    when = f"in round {error.round:,}" if error.round else "as the learner is made"
    raised = error.kind in ("exception", "refusal") or "SystemExit" in error.message
    return Finding(error.round, f"{when}, {'it raised ' if raised else ''}{error.message}")


def run(implementation: Implementation, trial: Trial, precision: Precision, budget: Budget) -> Run:
    """Play until the first fault, the last row, or the end of the budget."""
    observer = observer_for(trial.rule, replace(precision, leeway=trial.leeway)) if trial.rule else None
    parts, finding, fault, arm = [], None, None, 0
    try:
        for rounds in trial.batches(implementation, budget):
            parts.append(rounds)
            if observer and (finding := observer.watch(rounds)):
                break
    except Misbehaved as error:
        finding, fault, arm = misbehaviour(error), error.kind, error.arm
    return Run(trial, Rounds.joined(parts) if parts else None, finding, fault, arm)


def rarest(rounds: int, least: float) -> Array:
    """Picks that draw the rarest arm whose probability is at least `least`."""
    return np.full(rounds, -least)
