"""The advice game."""

import math
import random
from collections import Counter

import numpy as np

from zoo.correct import Majority
from zoo.specimen import correct, faulty


@correct("majority")
class CommonestAdvice:
    """A tie goes to the first expert."""

    def predict(self, advice):
        return Counter(advice).most_common(1)[0][0]

    def update(self, advice, outcome):
        pass


@faulty("majority", "rule")
class FlooredMajority(Majority):
    """Rounds half of the experts down."""

    def predict(self, advice):
        return int(sum(advice) >= len(advice) // 2)


@faulty("majority", "rule")
class SkipsFirstExpert(Majority):
    """Counts the experts from 1."""

    def predict(self, advice):
        return super().predict(advice[1:])


@faulty("majority", "numerics")
class ByteMajority(Majority):
    """Counts its votes in a byte, which wraps."""

    def predict(self, advice):
        return int(2 * int(np.sum(advice, dtype=np.uint8)) > len(advice))


@correct("halving")
class MaskedHalving:
    def __init__(self, arms):
        self.consistent = np.ones(arms, bool)

    def predict(self, advice):
        return int(np.bincount(np.asarray(advice, int)[self.consistent], minlength=2).argmax())

    def update(self, advice, outcome):
        self.consistent &= np.equal(advice, outcome)


@correct("weighted-majority", beta="exp(-1/2)")
class LogMajority:
    """Compares the two sides' log weights, and tosses a coin in a tie."""

    def __init__(self, arms, eta=0.5, seed=0):
        self.eta, self.logs, self.random = eta, np.zeros(arms), random.Random(seed)

    def predict(self, advice):
        no, yes = (np.logaddexp.reduce(self.logs[np.equal(advice, x)], initial=-math.inf) for x in (0, 1))
        return self.random.getrandbits(1) if yes == no else int(yes > no)

    def update(self, advice, outcome):
        self.logs -= self.eta * np.not_equal(advice, outcome)
        self.logs -= self.logs.max()
