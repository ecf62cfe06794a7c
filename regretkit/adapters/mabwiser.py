"""MABWiser's learning policies that need no context."""

from __future__ import annotations

import math
from typing import Any

from mabwiser.mab import MAB, LearningPolicy


class _Bandit:
    def __init__(self, arms: int, policy: Any, seed: int) -> None:
        self.bandit = MAB(list(range(arms)), policy, seed=seed)
        self.bandit.fit([], [])

    def sample(self) -> Any:
        return self.bandit.predict()

    def update(self, arm: int, reward: float) -> None:
        self.bandit.partial_fit([arm], [reward])


class EpsilonGreedy(_Bandit):
    def __init__(self, arms: int, epsilon: float = 0.1, seed: int = 0) -> None:
        super().__init__(arms, LearningPolicy.EpsilonGreedy(epsilon), seed)


class UCB1(_Bandit):
    """MABWiser gives an untried arm the index 0, and leaves it to its caller to try each arm."""

    def __init__(self, arms: int, alpha: float = 2, seed: int = 0) -> None:
        super().__init__(arms, LearningPolicy.UCB1(math.sqrt(alpha / 2)), seed)

    def sample(self) -> Any:
        untried = self.bandit.cold_arms
        return untried[0] if untried else self.bandit.predict()


class Softmax(_Bandit):
    def __init__(self, arms: int, temperature: float = 1, seed: int = 0) -> None:
        super().__init__(arms, LearningPolicy.Softmax(temperature), seed)

    def probabilities(self) -> list[float]:
        # `predict_expectations` gives a random vector with this mean.
        return list(self.bandit._imp.arm_to_expectation.values())
