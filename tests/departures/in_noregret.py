"""Where noregret leaves its rules. A docstring names the adapters that a function is about."""

import numpy as np
from noregret.regret_minimizers import DiscountedRegretMatching, RegretMatching, RegretMatchingPlus


def shows_that_small_regrets_are_taken_for_none():
    """RegretMatching RegretMatchingPlus PredictiveRegretMatchingPlus DiscountedRegretMatching"""

    def second_strategy(kind, predicts, utility):
        learner = kind(2)
        learner.next_strategy(predicts)
        learner.observe_utility(np.array([utility, 0]))
        return learner.next_strategy(predicts).tolist()

    kinds = [(RegretMatching, False), (RegretMatchingPlus, False), (RegretMatchingPlus, True)]
    return all(
        second_strategy(*kind, 1e-7) == [1, 0] and second_strategy(*kind, 1e-9) == [0.5, 0.5]
        for kind in [*kinds, (DiscountedRegretMatching, False)]
    )
