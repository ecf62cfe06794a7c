"""Full feedback without exponential weights: leaders, regrets and projections."""

import math
import random

import numpy as np

from zoo.correct import Leader
from zoo.specimen import correct, faulty


def shares(weights):
    total = sum(weights)
    return [weight / total for weight in weights] if total > 0 else [1 / len(weights)] * len(weights)


def dot(xs, ys):
    return sum(x * y for x, y in zip(xs, ys, strict=True))


# Leaders


@correct("follow-the-leader")
class BestAverage:
    """Keeps running means of the rewards, and picks the last of the best."""

    def __init__(self, arms):
        self.rounds, self.means = 0, np.zeros(arms)

    def sample(self):
        return len(self.means) - 1 - int(self.means[::-1].argmax())

    def update(self, rewards):
        self.rounds += 1
        self.means += (rewards - self.means) / self.rounds


@faulty("follow-the-leader", "rule")
class RecentAverage(BestAverage):
    """Its count stops at 100, so it forgets."""

    def update(self, rewards):
        self.rounds = min(self.rounds, 99)
        super().update(rewards)


@faulty("follow-the-leader", "rule")
class WinCounter(Leader):
    """Counts the rounds that an arm won, not its costs."""

    def update(self, costs):
        least = min(costs)
        super().update([cost > least for cost in costs])


@correct("follow-the-leaders")
class UniformOverBest:
    def __init__(self, arms):
        self.totals = np.zeros(arms)

    def best(self):
        return self.totals == self.totals.min()

    def probabilities(self):
        return self.best() / self.best().sum()

    def update(self, costs):
        self.totals += costs


@correct("follow-the-leaders")
class DrawAmongBest:
    def __init__(self, arms, seed=0):
        self.earned, self.random = dict.fromkeys(range(arms), 0.0), random.Random(seed)

    def best(self):
        most = max(self.earned.values())
        return [arm for arm, earned in self.earned.items() if earned == most]

    def sample(self):
        return self.random.choice(self.best())

    def update(self, rewards):
        for arm, reward in enumerate(rewards):
            self.earned[arm] += reward


@faulty("follow-the-leaders", "rule")
class FirstOfBest(Leader):
    """Gives a tie to the first arm."""


@faulty("follow-the-leaders", "rule")
class CloseEnough(UniformOverBest):
    """Calls totals within np.isclose's default tolerance a tie."""

    def best(self):
        return np.isclose(self.totals, self.totals.min())


@faulty("follow-the-leaders", "rule")
class CoinPerTie(DrawAmongBest):
    """Tosses a coin at each tied arm in turn, which favours the last."""

    def sample(self):
        chosen, *others = self.best()
        for arm in others:
            if self.random.random() < 0.5:
                chosen = arm
        return chosen


# Regret matching


@correct("regret-matching")
class RegretMatcher:
    """As in a poker solver."""

    def __init__(self, arms, seed=0):
        self.regret_sum, self.random = [0.0] * arms, random.Random(seed)

    def probabilities(self):
        self.strategy = shares([max(regret, 0.0) for regret in self.regret_sum])
        return self.strategy

    def sample(self):
        return self.random.choices(range(len(self.strategy)), self.strategy)[0]

    def update(self, rewards):
        value = dot(self.strategy, rewards)
        for action, reward in enumerate(rewards):
            self.regret_sum[action] += reward - value


@correct("regret-matching")
class AverageRegretMatcher:
    """Keeps its own mean cost and the arms', as Hart and Mas-Colell state it."""

    def __init__(self, arms):
        self.rounds, self.own, self.means = 0, 0.0, np.zeros(arms)

    def probabilities(self):
        positive = np.clip(self.own - self.means, 0, None)
        return positive / positive.sum() if positive.any() else np.full(len(positive), 1 / len(positive))

    def update(self, costs):
        self.rounds += 1
        self.own += (self.probabilities() @ costs - self.own) / self.rounds
        self.means += (costs - self.means) / self.rounds


@faulty("regret-matching", "rule", "abs(R(i))")
class AbsoluteRegrets(RegretMatcher):
    """Takes the regrets' sizes, not their positive parts."""

    def probabilities(self):
        self.strategy = shares([abs(regret) for regret in self.regret_sum])
        return self.strategy


@faulty("regret-matching", "rule")
class ClipsInPlace(RegretMatcher):
    """Clips the stored regrets while forming its strategy, and so is regret matching+."""

    def probabilities(self):
        self.regret_sum = [max(regret, 0.0) for regret in self.regret_sum]
        return super().probabilities()


@faulty("regret-matching", "numerics", "tiny costs")
class ThresholdMatcher(AverageRegretMatcher):
    """Plays uniformly while the positive regrets total less than 1e-9. Only tiny costs show it."""

    def probabilities(self):
        positive = np.clip(self.own - self.means, 0, None) * self.rounds
        return np.array(shares(positive * (positive.sum() > 1e-9)))


@faulty("regret-matching", "sampler")
class PercentSampler(RegretMatcher):
    """Draws a whole percentage from 0 to 100, and compares it with running sums."""

    def sample(self):
        drawn = self.random.randint(0, 100) / 100
        return min(int(np.searchsorted(np.cumsum(self.strategy), drawn)), len(self.strategy) - 1)


@correct("regret-matching-plus")
class PlusMatcher(RegretMatcher):
    def update(self, rewards):
        super().update(rewards)
        self.regret_sum = [regret if regret > 0 else 0.0 for regret in self.regret_sum]


@correct("regret-matching-plus")
class ArrayPlus:
    dtype = np.float64

    def __init__(self, arms):
        self.q = np.zeros(arms, self.dtype)

    def probabilities(self):
        total = self.q.sum()
        return self.q / total if total > 0 else np.ones_like(self.q) / len(self.q)

    def regrets(self, costs):
        costs = np.asarray(costs, self.dtype)
        return self.probabilities() @ costs - costs

    def update(self, costs):
        np.maximum(self.q + self.regrets(costs), 0, out=self.q)


@correct("regret-matching-plus")
class Float32Plus(ArrayPlus):
    dtype = np.float32


@faulty("regret-matching-plus", "rule")
class ClipsEachRegret(ArrayPlus):
    """Clips the round's regret, not the total."""

    def update(self, costs):
        self.q += np.maximum(self.regrets(costs), 0)


@faulty("regret-matching-plus", "rule", "floor")
class FlooredPlus(ArrayPlus):
    """Floors its regrets at 1e-6, not at 0."""

    def update(self, costs):
        self.q = np.maximum(self.q + self.regrets(costs), 1e-6)


@faulty("regret-matching-plus", "rule")
class StalePlus(PlusMatcher):
    """Measures its regrets from the strategy of the round before."""

    def update(self, rewards):
        self.strategy, self.before = getattr(self, "before", self.strategy), self.strategy
        super().update(rewards)


@correct("predictive-regret-matching-plus")
class PredictivePlus(ArrayPlus):
    prediction = 0.0

    def probabilities(self):
        return np.array(shares(np.maximum(self.q + self.prediction, 0)))

    def update(self, costs):
        self.prediction = self.regrets(costs)
        self.q = np.maximum(self.q + self.prediction, 0)


@correct("predictive-regret-matching-plus")
class UtilityPredictor(PlusMatcher):
    """Predicts the utilities, and turns them into regrets with its last strategy."""

    def __init__(self, arms, seed=0):
        super().__init__(arms, seed)
        self.strategy, self.expected = [1 / arms] * arms, [0.0] * arms

    def predicted_value(self):
        return dot(self.strategy, self.expected)

    def probabilities(self):
        return self.strategy

    def update(self, rewards):
        super().update(rewards)
        self.expected = rewards
        value = self.predicted_value()
        self.strategy = shares(
            [max(q + x - value, 0.0) for q, x in zip(self.regret_sum, rewards, strict=True)]
        )


@faulty("predictive-regret-matching-plus", "rule")
class UncentredPredictor(UtilityPredictor):
    """Adds the predicted utilities, not their regrets."""

    def predicted_value(self):
        return 0.0


@faulty("predictive-regret-matching-plus", "rule")
class StoredPrediction(PredictivePlus):
    """Leaves each prediction in its totals."""

    def update(self, costs):
        self.q, self.prediction = np.maximum(self.q + self.prediction, 0), 0.0
        super().update(costs)


@faulty("predictive-regret-matching-plus", "rule")
class UnclippedPredictive(PredictivePlus):
    """Does not clip its totals."""

    def update(self, costs):
        self.prediction = self.regrets(costs)
        self.q += self.prediction


@correct("discounted-regret-matching", alpha="3/2", beta="0")
class DiscountedMatcher(RegretMatcher):
    powers, iteration = (1.5, 0), 0

    def discount(self):
        self.iteration += 1
        above, below = (1 / (1 + self.iteration**-power) for power in self.powers)
        self.regret_sum = [regret * (above if regret > 0 else below) for regret in self.regret_sum]

    def update(self, rewards):
        super().update(rewards)
        self.discount()


@correct("discounted-regret-matching", alpha="1", beta="1")
class LinearMatcher:
    """Weighs round t by t, and never discounts."""

    def __init__(self, arms):
        self.round, self.regrets = 1, np.zeros(arms)

    def probabilities(self):
        return np.array(shares(self.regrets.clip(0)))

    def update(self, costs):
        self.regrets += self.round * (self.probabilities() @ costs - np.asarray(costs))
        self.round += 1


@faulty("discounted-regret-matching", "rule", "wrong order", alpha="3/2", beta="0")
class DiscountsFirst(DiscountedMatcher):
    """Discounts before it adds the round's regrets."""

    def update(self, rewards):
        self.discount()
        RegretMatcher.update(self, rewards)


@faulty("discounted-regret-matching", "rule", alpha="3/2", beta="0")
class OneDiscount(DiscountedMatcher):
    """Uses alpha for the negative regrets too."""

    powers = (1.5, 1.5)


@faulty("discounted-regret-matching", "rule", alpha="1", beta="1")
class ZeroBasedLinear(LinearMatcher):
    """Counts its rounds from 0, so the first has no weight."""

    def __init__(self, arms):
        super().__init__(arms)
        self.round = 0


@correct("polynomial-weights")
class PolynomialPotential:
    def __init__(self, arms, q):
        self.power, self.regrets = q - 1, np.zeros(arms)

    def weights(self):
        top = self.regrets.max()
        return (self.regrets.clip(0) / top) ** self.power if top > 0 else np.ones(len(self.regrets))

    def probabilities(self):
        weights = self.weights()
        return weights / weights.sum()

    def update(self, costs):
        self.regrets += self.probabilities() @ costs - np.asarray(costs)


@correct("polynomial-weights", q="3")
class SquaredRegrets:
    def __init__(self, arms):
        self.earned, self.could_have = 0.0, [0.0] * arms

    def probabilities(self):
        return shares([(x - self.earned) ** 2 if x > self.earned else 0.0 for x in self.could_have])

    def update(self, gains):
        self.earned += dot(self.probabilities(), gains)
        self.could_have = [total + gain for total, gain in zip(self.could_have, gains, strict=True)]


@faulty("polynomial-weights", "rule")
class UndifferentiatedPotential(PolynomialPotential):
    """Raises to the power q, not q - 1."""

    def __init__(self, arms, q):
        super().__init__(arms, q + 1)


@faulty("polynomial-weights", "rule")
class AlwaysQuadratic(PolynomialPotential):
    """Ignores q."""

    def __init__(self, arms, q):
        super().__init__(arms, 2)


@faulty("polynomial-weights", "rule", q="3")
class SquaresBeforeClipping(SquaredRegrets):
    """Squares first, so negative regrets count too."""

    def probabilities(self):
        return shares([max((total - self.earned) ** 2, 0) for total in self.could_have])


@correct("ml-poly")
class MLPoly:
    """Keeps the rates themselves."""

    def __init__(self, arms):
        self.regrets, self.rates = np.zeros(arms), np.ones(arms)

    def probabilities(self):
        return np.array(shares(self.rates * np.maximum(self.regrets, 0)))

    def slowed(self, regrets):
        return 1 / (1 / self.rates + regrets**2)

    def update(self, costs):
        regrets = self.probabilities() @ costs - np.asarray(costs)
        self.regrets += regrets
        self.rates = self.slowed(regrets)


@correct("ml-poly")
class ListMLPoly:
    def __init__(self, arms):
        self.experts = [{"regret": 0.0, "scale": 1.0} for _ in range(arms)]

    def probabilities(self):
        return shares([max(0.0, expert["regret"] / expert["scale"]) for expert in self.experts])

    def update(self, rewards):
        earned = dot(self.probabilities(), rewards)
        for expert, reward in zip(self.experts, rewards, strict=True):
            expert["regret"] += reward - earned
            expert["scale"] += (reward - earned) * (reward - earned)


@faulty("ml-poly", "rule")
class TotalSquaredMLPoly(MLPoly):
    """Squares the total regret, not the round's."""

    def slowed(self, regrets):
        return super().slowed(self.regrets)


@faulty("ml-poly", "rule")
class OneRateMLPoly(MLPoly):
    """All the arms share the largest square."""

    def slowed(self, regrets):
        return super().slowed(np.abs(regrets).max())


@faulty("ml-poly", "rule")
class RootMLPoly(MLPoly):
    """Takes the square root of each rate, as AdaGrad does."""

    def probabilities(self):
        return np.array(shares(np.sqrt(self.rates) * np.maximum(self.regrets, 0)))


@correct("adanormalhedge")
class AdaNormalHedge:
    def __init__(self, arms):
        self.regrets, self.sizes = [0.0] * arms, [0.0] * arms

    def potential(self, regret, size):
        return math.exp(max(regret, 0) ** 2 / (3 * size))

    def weight(self, regret, size):
        return (self.potential(regret + 1, size + 1) - self.potential(regret - 1, size + 1)) / 2

    def probabilities(self):
        return shares(list(map(self.weight, self.regrets, self.sizes)))

    def update(self, losses):
        paid = dot(self.probabilities(), losses)
        for arm, loss in enumerate(losses):
            self.regrets[arm] += paid - loss
            self.sizes[arm] += abs(paid - loss)


@correct("adanormalhedge")
class CarefulAdaNormalHedge:
    """Factors the difference, so that nothing cancels."""

    def __init__(self, arms):
        self.regrets, self.scales = np.zeros(arms), np.full(arms, 3.0)

    def probabilities(self):
        high, low = (np.square((self.regrets + step).clip(0)) / self.scales for step in (1, -1))
        return np.array(shares(-np.exp(high - high.max()) * np.expm1(low - high)))

    def update(self, rewards):
        regrets = rewards - self.probabilities() @ rewards
        self.regrets += regrets
        self.scales += 3 * np.abs(regrets)


@faulty("adanormalhedge", "rule")
class HalvedExponent(AdaNormalHedge):
    """Divides by 2C, as NormalHedge does, not by 3C."""

    def potential(self, regret, size):
        return math.exp(max(regret, 0) ** 2 / (2 * size))


@faulty("adanormalhedge", "rule")
class OneSidedDifference(AdaNormalHedge):
    """Subtracts the potential at R, not at R - 1."""

    def weight(self, regret, size):
        return self.potential(regret + 1, size + 1) - self.potential(regret, size + 1)


@faulty("adanormalhedge", "rule")
class SquaredSizes(CarefulAdaNormalHedge):
    """Adds up the regrets' squares, not their sizes."""

    def update(self, rewards):
        regrets = rewards - self.probabilities() @ rewards
        self.regrets += regrets
        self.scales += 3 * regrets**2


# Projections


def project_by_sorting(point):
    falling = np.sort(point)[::-1]
    levels = (falling.cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - levels[falling > levels][-1], 0)


def project_by_dropping(point):
    kept = point
    while True:
        level = (sum(kept) - 1) / len(kept)
        above = [x for x in kept if x > level]
        if len(above) == len(kept):
            return [max(x - level, 0.0) for x in point]
        kept = above


@correct("gradient-descent")
class SortingDescent:
    def __init__(self, arms, eta):
        self.eta, self.x = eta, np.full(arms, 1 / arms)

    def probabilities(self):
        return self.x

    def projected(self, point):
        return project_by_sorting(point)

    def update(self, costs):
        self.x = self.projected(self.x - self.eta * np.asarray(costs))


@correct("gradient-descent", eta="1/sqrt(t)")
class DroppingAscent:
    def __init__(self, arms):
        self.steps, self.x = 0, [1 / arms] * arms

    def probabilities(self):
        return self.x

    def update(self, gains):
        self.steps += 1
        self.x = project_by_dropping([x + g * self.steps**-0.5 for x, g in zip(self.x, gains, strict=True)])


@faulty("gradient-descent", "rule", "proportional(")
class RescalingDescent(SortingDescent):
    """Clips and rescales, which is not the nearest distribution."""

    def projected(self, point):
        return np.array(shares(point.clip(0)))


@faulty("gradient-descent", "rule")
class OnePassDescent(SortingDescent):
    """Shifts once, and rescales what is left after clipping."""

    def projected(self, point):
        return np.array(shares((point - (point.sum() - 1) / len(point)).clip(0)))


@faulty("gradient-descent", "rule", "1/sqrt(t + 1)", eta="1/sqrt(t)")
class LateStepAscent(DroppingAscent):
    """Its count of steps is one too high."""

    def __init__(self, arms):
        super().__init__(arms)
        self.steps = 1


@correct("dual-averaging")
class LazyProjection:
    def __init__(self, arms, eta):
        self.eta, self.point = eta, np.zeros(arms)

    def probabilities(self):
        return project_by_sorting(self.point - self.point.max())

    def update(self, costs):
        self.point -= self.eta * np.asarray(costs)


@correct("dual-averaging", eta="1/sqrt(t)")
class BisectedSparsemax:
    halvings = 55

    def __init__(self, arms):
        self.round, self.earned = 1, [0.0] * arms

    def probabilities(self):
        most = max(self.earned)
        scores = [(earned - most) / math.sqrt(self.round) for earned in self.earned]
        low, high = -1.0, 0.0
        for _ in range(self.halvings):
            level = (low + high) / 2
            low, high = (level, high) if sum(s - level for s in scores if s > level) > 1 else (low, level)
        return shares([max(score - low, 0.0) for score in scores])

    def update(self, gains):
        self.round += 1
        self.earned = [earned + gain for earned, gain in zip(self.earned, gains, strict=True)]


@faulty("dual-averaging", "rule")
class EagerProjection(LazyProjection):
    """Stores the projected point."""

    def update(self, costs):
        self.point = self.probabilities()
        super().update(costs)


@faulty("dual-averaging", "rule", eta="1/sqrt(t)")
class CoarseSparsemax(BisectedSparsemax):
    """Bisects only ten times."""

    halvings = 10


@faulty("dual-averaging", "rule")
class MeanProjection(LazyProjection):
    """Projects the mean costs, not the totals."""

    rounds = 0

    def update(self, costs):
        self.rounds += 1
        self.point += (-self.eta * np.asarray(costs) - self.point) / self.rounds
