"""Bandits that divide by the probability of the arm drawn."""

import math
import random

import numpy as np
import scipy

from zoo.correct import Exp3IX, softmax
from zoo.exponential import gibbs
from zoo.specimen import correct, faulty


class Mixing:
    """Log weights in an array, with a share gamma of uniform play."""

    def __init__(self, arms, eta, gamma, seed=0):
        self.eta, self.gamma, self.logs = eta, gamma, np.zeros(arms)
        self.random = np.random.default_rng(seed)

    def probabilities(self):
        self.p = (1 - self.gamma) * gibbs(self.logs) + self.gamma / len(self.logs)
        return self.p

    def sample(self):
        sums = self.p.cumsum()
        return sums.searchsorted(self.random.random() * sums[-1], side="right")


class Tallying:
    """Estimated totals in a list, with its own names for the parameters."""

    def __init__(self, arms, lr=0.05, explore=0.1):
        self.lr, self.explore, self.scores = lr, explore, [0.0] * arms

    def probabilities(self):
        weights = softmax([self.lr * score for score in self.scores])
        return [w + self.explore * (1 / len(weights) - w) for w in weights]


@correct("exp3", eta="0.05")
class DrawingExp3:
    def __init__(self, arms, seed=0):
        self.losses, self.random = [0.0] * arms, random.Random(seed)

    def sample(self):
        self.chances = softmax([-loss / 20 for loss in self.losses])
        return self.random.choices(range(len(self.losses)), self.chances)[0]

    def update(self, arm, reward):
        self.losses[arm] += (1 - reward) / softmax([-loss / 20 for loss in self.losses])[arm]


@faulty("exp3", "rule", eta="0.05")
class DrawingUndividedExp3(DrawingExp3):
    """Does not divide by the probability, and shows only its draws."""

    def update(self, arm, reward):
        self.losses[arm] += 1 - reward


@correct("exp3-ix")
class ArrayExp3IX(Mixing):
    def probabilities(self):
        self.logs -= np.logaddexp.reduce(self.logs)
        self.p = np.exp(self.logs)
        return self.p

    def update(self, arm, reward):
        self.logs[arm] -= self.eta * (1 - reward) / (self.gamma + self.p[arm])


@faulty("exp3-ix", "rule")
class MaxExp3IX(Exp3IX):
    """Floors the divisor at gamma instead of adding gamma."""

    def estimate(self, arm, cost):
        return cost / max(self.p[arm], self.gamma)


@faulty("exp3-ix", "rule")
class UnbracketedExp3IX(Exp3IX):
    """Lacks the brackets around p + gamma."""

    def estimate(self, arm, cost):
        return cost / self.p[arm] + self.gamma


@correct("exp3-auer")
class RewardAuer(Mixing):
    def __init__(self, arms, gamma, seed=0):
        super().__init__(arms, gamma / arms, gamma, seed)

    def update(self, arm, reward):
        self.logs[arm] += self.eta * reward / self.p[arm]


@correct("exp3-gains")
class GainExp3(Mixing):
    def update(self, arm, gain):
        self.logs[arm] += self.eta * gain / self.p[arm]
        self.logs -= self.logs.max()


@correct("exp3-gains", eta="0.05", gamma="0.1")
class TallyingGains(Tallying):
    def update(self, arm, cost):
        self.scores[arm] += (1 - cost) / self.probabilities()[arm]


@faulty("exp3-gains", "rule", "eta = gamma/K")
class TiedRateExp3(GainExp3):
    """Ignores eta, and uses gamma/K."""

    def __init__(self, arms, eta, gamma, seed=0):
        super().__init__(arms, gamma / arms, gamma, seed)


@faulty("exp3-gains", "rule", "(1 - seen)*p(i)")
class TimesProbability(Mixing):
    """Multiplies by the probability."""

    def update(self, arm, gain):
        self.logs[arm] += self.eta * gain * self.p[arm]


@faulty("exp3-gains", "numerics")
class ClippedExponent(Mixing):
    """Clips its log weights at 700, so that they saturate instead of overflowing."""

    def update(self, arm, gain):
        self.logs[arm] = min(self.logs[arm] + self.eta * gain / self.p[arm], 700)


@correct("exp3-costs")
class CostExp3(Mixing):
    def update(self, arm, loss):
        self.logs[arm] -= self.eta * loss / self.p[arm]


@correct("exp3-costs", eta="0.05", gamma="0.1")
class TallyingCosts(Tallying):
    """Every arm gains 1, less the estimate of its cost."""

    def update(self, arm, reward):
        estimate = (1 - reward) / self.probabilities()[arm]
        self.scores = [score + 1 - estimate * (each == arm) for each, score in enumerate(self.scores)]


@faulty("exp3-costs", "rule")
class RewardedCosts(Mixing):
    """Raises the weight of an arm for its cost."""

    def update(self, arm, loss):
        self.logs[arm] += self.eta * loss / self.p[arm]


@faulty("exp3-costs", "rule")
class RescaledMixture(CostExp3):
    """Adds gamma/K without the factor 1 - gamma, and rescales."""

    def probabilities(self):
        self.p = (gibbs(self.logs) + self.gamma / len(self.logs)) / (1 + self.gamma)
        return self.p


@faulty("exp3-costs", "sampler")
class NeverExploresLast(CostExp3):
    """Its exploring draw leaves out the last arm."""

    def sample(self):
        if self.random.random() < self.gamma:
            return self.random.integers(max(len(self.p) - 1, 1))
        return np.argmax(self.logs + self.random.gumbel(size=len(self.p)))


@correct("exp3-p")
class Exp3P(Mixing):
    def __init__(self, arms, eta, gamma, beta, seed=0):
        super().__init__(arms, eta, gamma, seed)
        self.beta = beta

    def bonus(self, arm):
        return self.beta / self.p

    def update(self, arm, reward):
        self.logs += self.eta * self.bonus(arm)
        self.logs[arm] += self.eta * reward / self.p[arm]


@correct("exp3-p", eta="0.05", gamma="0.1", beta="0.01")
class TallyingExp3P(Tallying):
    def update(self, arm, cost):
        for each, p in enumerate(self.probabilities()):
            self.scores[each] += (1.01 - cost if each == arm else 0.01) / p


@faulty("exp3-p", "rule")
class DrawnBonusOnly(Exp3P):
    """Only the arm drawn gets the bonus."""

    def bonus(self, arm):
        return super().bonus(arm) * (np.arange(len(self.p)) == arm)


@faulty("exp3-p", "rule")
class FlatBonus(Exp3P):
    """Every arm's bonus is divided by the drawn arm's probability."""

    def bonus(self, arm):
        return self.beta / self.p[arm]


@faulty("exp3-p", "rule", "a sign is wrong")
class NegativeBonus(Exp3P):
    """Subtracts the bonus, as the form for costs does."""

    def bonus(self, arm):
        return -super().bonus(arm)


@correct("exp3-s")
class LogExp3S(Mixing):
    def __init__(self, arms, gamma, alpha, seed=0):
        super().__init__(arms, gamma / arms, gamma, seed)
        self.log_share = 1 + math.log(alpha / arms) if alpha else -math.inf

    def update(self, arm, reward):
        self.logs -= np.logaddexp.reduce(self.logs)
        self.logs[arm] += self.eta * reward / self.p[arm]
        self.logs = np.logaddexp(self.logs, self.log_share)


@correct("exp3-s", gamma="0.2", alpha="1/T")
class ListExp3S:
    def __init__(self, arms, horizon):
        self.share, self.weights = math.e / (horizon * arms), [1.0] * arms

    def probabilities(self):
        total = sum(self.weights)
        return [0.8 * weight / total + 0.2 / len(self.weights) for weight in self.weights]

    def grow(self, arm, cost):
        self.weights[arm] *= math.exp(0.2 * (1 - cost) / (self.probabilities()[arm] * len(self.weights)))

    def update(self, arm, cost):
        total = sum(self.weights)
        self.grow(arm, cost)
        self.weights = [weight / total + self.share for weight in self.weights]


@faulty("exp3-s", "rule")
class NoFactorE(LogExp3S):
    """Shares alpha/K, not e*alpha/K."""

    def __init__(self, arms, gamma, alpha, seed=0):
        super().__init__(arms, gamma, alpha / math.e, seed)


@faulty("exp3-s", "rule", gamma="0.2", alpha="1/T")
class SharesNewTotal(ListExp3S):
    """Shares a part of the total after the update, not before it."""

    def update(self, arm, cost):
        self.grow(arm, cost)
        total = sum(self.weights)
        self.weights = [weight / total + self.share for weight in self.weights]


@faulty("exp3-s", "numerics", gamma="0.2", alpha="1/T")
class OverflowingExp3S(ListExp3S):
    """Never rescales, so its weights overflow."""

    def update(self, arm, cost):
        total = sum(self.weights)
        self.grow(arm, cost)
        self.weights = [weight + self.share * total for weight in self.weights]


@correct("tsallis-inf", eta="2/sqrt(t)")
class NewtonTsallis:
    tolerance = 1e-14

    def __init__(self, arms):
        self.round, self.losses = 1, np.zeros(arms)

    def probabilities(self):
        eta = 2 / math.sqrt(self.round)
        lags, x = self.losses - self.losses.min(), -2 / eta
        for _ in range(100):
            w = 4 / (eta * (lags - x)) ** 2
            if w.sum() - 1 < self.tolerance:
                break
            x -= (w.sum() - 1) / (eta * np.sum(w**1.5))
        self.p = w / w.sum()
        return self.p

    def update(self, arm, loss):
        self.losses[arm] += loss / self.p[arm]
        self.round += 1


@correct("tsallis-inf")
class BrentTsallis:
    def __init__(self, arms, eta):
        self.eta, self.scores = eta, [0.0] * arms

    def probabilities(self):
        best = max(self.scores)
        lags = [self.eta * (best - score) / 2 for score in self.scores]
        high = math.sqrt(len(lags)) + 1
        root = scipy.optimize.brentq(lambda z: sum((z + lag) ** -2 for lag in lags) - 1, 0.5, high)
        self.p = [(root + lag) ** -2 for lag in lags]
        return self.p

    def update(self, arm, reward):
        self.scores[arm] += (reward - 1) / self.p[arm]


@faulty("tsallis-inf", "rule", eta="2/sqrt(t)")
class HastyTsallis(NewtonTsallis):
    """Stops Newton's method within 0.01 of a total of 1, and rescales."""

    tolerance = 1e-2


@faulty("tsallis-inf", "rule")
class HalfRateTsallis(BrentTsallis):
    """Lacks the factor 4, which doubles its rate."""

    def __init__(self, arms, eta):
        super().__init__(arms, 2 * eta)


@faulty("tsallis-inf", "rule")
class GainTsallis(BrentTsallis):
    """Estimates rewards, not costs."""

    def update(self, arm, reward):
        self.scores[arm] += reward / self.p[arm]
