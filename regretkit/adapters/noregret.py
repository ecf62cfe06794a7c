"""noregret's regret minimizers on the simplex."""

from __future__ import annotations

from typing import Any

import numpy as np
from noregret import regret_minimizers


class _Minimizer:
    """`next_strategy` changes its state, so it is called once a round."""

    predicts = False

    def __init__(self, kind: Any, *arguments: float, **options: float) -> None:
        # Otherwise it keeps every round.
        self.learner = kind(*arguments, **options, is_time_symmetric=True)

    def probabilities(self) -> Any:
        return self.learner.next_strategy(self.predicts)

    def update(self, rewards: list[float]) -> None:
        self.learner.observe_utility(np.array(rewards, dtype=float))


class MultiplicativeWeightsUpdate(_Minimizer):
    def __init__(self, arms: int, eta: float = 0.1) -> None:
        super().__init__(regret_minimizers.MultiplicativeWeightsUpdate, arms, eta)


class PredictiveMultiplicativeWeightsUpdate(MultiplicativeWeightsUpdate):
    predicts = True


class EuclideanRegularization(_Minimizer):
    def __init__(self, arms: int, eta: float = 0.1) -> None:
        super().__init__(regret_minimizers.EuclideanRegularization, arms, eta)


class OnlineGradientDescent(_Minimizer):
    def __init__(self, arms: int, eta: float = 0.1) -> None:
        super().__init__(regret_minimizers.OnlineGradientDescent, arms, eta)


class RegretMatching(_Minimizer):
    def __init__(self, arms: int) -> None:
        super().__init__(regret_minimizers.RegretMatching, arms)


class RegretMatchingPlus(_Minimizer):
    def __init__(self, arms: int) -> None:
        super().__init__(regret_minimizers.RegretMatchingPlus, arms)


class PredictiveRegretMatchingPlus(RegretMatchingPlus):
    predicts = True


class DiscountedRegretMatching(_Minimizer):
    def __init__(self, arms: int, alpha: float = 1.5, beta: float = 0) -> None:
        super().__init__(regret_minimizers.DiscountedRegretMatching, arms, alpha=alpha, beta=beta)
