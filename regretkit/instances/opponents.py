"""The learner that an instance is built against."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from regretkit.instances.request import Effort
from regretkit.instances.result import Quantity
from regretkit.running.methods import played
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Game, Tuned
from regretkit_reference.measured import Measured

if TYPE_CHECKING:
    from regretkit.instances.course import Course


class Opponent(ABC):
    tuned: Tuned | None  # None for a user's learner

    @property
    @abstractmethod
    def game(self) -> Game: ...

    @abstractmethod
    def player(self, effort: Effort) -> Any:
        """As the searches take it."""

    @abstractmethod
    def learner(self, arms: int, horizon: int, seed: int) -> Any:
        """A fresh one, for an adaptive adversary to play against."""

    @abstractmethod
    def value(self, adversary: Adversary, quantity: Quantity, effort: Effort) -> Measured: ...

    @abstractmethod
    def course(self, adversary: Adversary, effort: Effort) -> "Course": ...


@dataclass(frozen=True)
class Reference(Opponent):
    tuned: Tuned

    @property
    def game(self) -> Game:
        return self.tuned.game

    def player(self, effort: Effort) -> Tuned:
        return self.tuned

    def learner(self, arms: int, horizon: int, seed: int) -> Any:
        return self.tuned.start(arms, horizon)

    def value(self, adversary: Adversary, quantity: Quantity, effort: Effort) -> Measured:
        """As `run` does it, so that a saved instance reads back to the same value."""
        width = math.sqrt(adversary.arms * adversary.horizon) / 10  # if sampled: a few percent of a regret
        run = played(
            self.tuned,
            adversary,
            effort.final,
            None,
            effort.seed,
            effort.executor,
            effort.progress,
            width=width,
        )
        return run.quantities()[quantity]

    def course(self, adversary: Adversary, effort: Effort) -> "Course":
        from regretkit.instances.course import reference_course

        return reference_course(self.tuned, adversary, effort.seed)

    def __str__(self) -> str:
        return str(self.tuned)
