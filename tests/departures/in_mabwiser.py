"""Where MABWiser leaves its rules. A docstring names the adapters that a function is about."""

import math

from mabwiser.mab import MAB, LearningPolicy


def shows_that_the_likeliest_arm_is_drawn_too_often():
    """Softmax"""
    bandit = MAB([0, 1], LearningPolicy.Softmax(tau=1))
    bandit.fit([0, 1], [0, 1])
    share = sum(bandit.predict() for _ in range(20_000)) / 20_000
    return share > math.e / (1 + math.e) + 0.015  # five standard deviations
