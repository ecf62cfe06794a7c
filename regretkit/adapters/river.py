"""River's bandit policies, and its EWARegressor."""

from __future__ import annotations

import math
from typing import Any

from river import bandit, ensemble, optim


class _Policy:
    def __init__(self, arms: int, policy: Any) -> None:
        self.arms, self.policy = list(range(arms)), policy

    def sample(self) -> Any:
        return self.policy.pull(self.arms)

    def update(self, arm: int, reward: float) -> None:
        self.policy.update(arm, reward)


class UCB(_Policy):
    def __init__(self, arms: int, alpha: float = 2, seed: int = 0) -> None:
        super().__init__(arms, bandit.UCB(delta=math.sqrt(alpha / 2), seed=seed))


class EpsilonGreedy(_Policy):
    def __init__(self, arms: int, epsilon: float = 0.1, seed: int = 0) -> None:
        super().__init__(arms, bandit.EpsilonGreedy(epsilon, seed=seed))


class DecayingEpsilonGreedy(_Policy):
    def __init__(self, arms: int, seed: int = 0) -> None:
        super().__init__(arms, bandit.EpsilonGreedy(0.9, decay=0.001, seed=seed))


class Exp3(_Policy):
    """River refreshes its probabilities only in `pull`, which also draws."""

    def __init__(self, arms: int, gamma: float = 0.1, seed: int = 0) -> None:
        super().__init__(arms, bandit.Exp3(gamma=gamma, seed=seed))

    def probabilities(self) -> list[float]:
        self.policy.pull(self.arms)
        return [self.policy._probabilities[arm] for arm in self.arms]


class _Echo:
    """A regressor whose absolute loss on the target 0 is its arm's cost."""

    def __init__(self, arm: int) -> None:
        self.arm = arm

    def predict_one(self, x: Any) -> Any:
        return x[self.arm]

    def learn_one(self, x: Any, y: float) -> None:
        pass


class EWARegressor:
    """River's weights start at 1 each, and sum to 1 only after the first round."""

    def __init__(self, arms: int, eta: float = 0.5) -> None:
        models = [_Echo(arm) for arm in range(arms)]
        self.model = ensemble.EWARegressor(models, loss=optim.losses.Absolute(), learning_rate=eta)

    def probabilities(self) -> list[float]:
        total = sum(self.model.weights)
        return [weight / total for weight in self.model.weights]

    def update(self, costs: list[float]) -> None:
        self.model.learn_one(costs, 0.0)
