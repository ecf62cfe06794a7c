"""Learners of rules that are hard on the judge: singular, loosely stated, periodic or feeding back."""

import math
import random

import numpy as np

from zoo.specimen import correct, faulty


def softmax(scores):
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


def projected(point):
    ordered = np.sort(point)[::-1]
    levels = (ordered.cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - levels[ordered > levels][-1], 0)


@correct("adagrad.toml")
class AdaGrad:
    guard = 0.0

    def __init__(self, arms, radius=1.0):
        self.point, self.squares, self.radius = np.full(arms, 1 / arms), 0.0, radius

    def probabilities(self):
        return self.point

    def update(self, losses):
        gradient = np.array(losses)
        self.squares += gradient @ gradient
        if self.squares > 0:
            self.point = projected(
                self.point - self.radius * gradient / (math.sqrt(self.squares) + self.guard)
            )


@faulty("adagrad.toml", "numerics", "tiny costs")
class GuardedAdaGrad(AdaGrad):
    """Adds 1e-8 to its divisor."""

    guard = 1e-8


@faulty("adagrad.toml", "rule")
class LateAdaGrad(AdaGrad):
    """Has its own name for the radius, and divides by the squares of the rounds before."""

    def __init__(self, arms, scale):
        super().__init__(arms, scale)

    def update(self, losses):
        self.point = projected(self.point - self.radius * np.array(losses) / math.sqrt(self.squares or 1))
        self.squares += np.dot(losses, losses)


@correct("pursuit.toml")
class RewardPursuit:
    """Its means are of rewards, and so are rounded near 1 where the rule's are near 0."""

    def __init__(self, arms, step, speed):
        self.p, self.values, self.step, self.speed = [1 / arms] * arms, [0.5] * arms, step, speed

    def probabilities(self):
        return self.p

    def update(self, arm, reward):
        self.values[arm] += self.step * (reward - self.values[arm])
        top = max(self.values)
        best = random.choice([arm for arm, value in enumerate(self.values) if value == top])
        self.p = [p + self.speed * ((arm == best) - p) for arm, p in enumerate(self.p)]


@faulty("pursuit.toml", "rule")
class CostPursuit(RewardPursuit):
    """Is given costs, and pursues the greatest."""

    def update(self, arm, cost):
        super().update(arm, cost)


@correct("share-with-others.toml")
class SharesWithOthers:
    def __init__(self, arms, eta, alpha):
        self.p, self.eta, self.alpha = [1 / arms] * arms, eta, alpha

    def probabilities(self):
        return self.p

    def update(self, losses):
        weights = [p * math.exp(-self.eta * loss) for p, loss in zip(self.p, losses, strict=True)]
        total, others = sum(weights), len(weights) - 1
        self.p = [(1 - self.alpha) * w / total + self.alpha * (1 - w / total) / others for w in weights]


@faulty("share-with-others.toml", "rule")
class SharesTooLittle(SharesWithOthers):
    """Shares among all the arms, and so keeps a part of its own share."""

    def __init__(self, arms, eta, alpha):
        super().__init__(arms, eta, alpha * (arms - 1) / arms)


@correct("linear-regrets.toml")
class LogLinearRegrets:
    def __init__(self, arms, eta):
        self.logs, self.eta = np.zeros(arms), eta

    def probabilities(self):
        return softmax(self.logs)

    def update(self, losses):
        self.logs += np.log1p(self.eta * (self.probabilities() @ losses - np.array(losses)))


@faulty("linear-regrets.toml", "numerics")
class RawLinearRegrets(LogLinearRegrets):
    """Its weights underflow."""

    def update(self, losses):
        p = self.probabilities()
        with np.errstate(divide="ignore"):
            self.logs = np.log(p * (1 + self.eta * (p @ losses - np.array(losses))))


@correct("restarted-hedge.toml")
class OwnPeriod:
    def __init__(self, arms, rate=0.2, period=50):
        self.totals, self.rate, self.period, self.played = np.zeros(arms), rate, period, 0

    def probabilities(self):
        return softmax(-self.rate * self.totals)

    def update(self, costs):
        self.played += 1
        self.totals = (self.totals + costs) * (self.played % self.period > 0)


@correct("restarted-hedge.toml")
class HiddenPeriod(OwnPeriod):
    def __init__(self, arms):
        super().__init__(arms, 0.1, 750)


@faulty("restarted-hedge.toml", "rule")
class LatePeriod(OwnPeriod):
    """Restarts a round late."""

    def __init__(self, arms, eta, m):
        super().__init__(arms, eta, m + 1)


@correct("squared-regrets.toml")
class DrawsBySquares:
    power = 2

    def __init__(self, actions, fade):
        self.regrets, self.fade = np.zeros(actions), fade

    def shares(self, power):
        weights = self.regrets**power
        return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))

    def act(self):
        return random.choices(range(len(self.regrets)), self.shares(self.power))[0]

    def update(self, payoffs):
        self.regrets = np.maximum(self.fade * self.regrets + payoffs - self.shares(2) @ payoffs, 0)


@faulty("squared-regrets.toml", "rule")
class DrawsByRegrets(DrawsBySquares):
    """Draws in proportion to the regrets themselves."""

    power = 1


@correct("share-to-prior.toml")
class SharesToPrior:
    def __init__(self, arms, prior, eta):
        self.p, self.pool, self.eta, self.t = np.array(prior), np.array(prior), eta, 1

    def probabilities(self):
        return self.p

    def update(self, costs):
        weights = self.p * np.exp(-self.eta * np.array(costs))
        self.p = (self.t * weights / weights.sum() + self.pool) / (self.t + 1)
        self.t += 1


@faulty("share-to-prior.toml", "rule")
class SharesEvenly(SharesToPrior):
    """Starts from the prior, but shares evenly."""

    def __init__(self, arms, prior, eta):
        super().__init__(arms, prior, eta)
        self.pool = 1 / arms


@correct("ucb1")
class CloseTiesUCB:
    """Draws among the arms whose indices np.isclose calls the greatest."""

    def __init__(self, arms, alpha):
        self.counts, self.sums, self.alpha = np.zeros(arms), np.zeros(arms), alpha

    def choose(self):
        if not self.counts.all():
            return int(self.counts.argmin())
        index = self.sums / self.counts + np.sqrt(self.alpha * math.log(self.counts.sum()) / self.counts)
        return int(random.choice(np.flatnonzero(np.isclose(index, index.max()))))

    def update(self, arm, reward):
        self.counts[arm] += 1
        self.sums[arm] += reward


@correct("second-order.toml")
class SecondOrder:
    def __init__(self, arms, eta):
        self.scores, self.eta = np.zeros(arms), eta

    def probabilities(self):
        return softmax(self.scores)

    def update(self, costs):
        regrets = self.eta * (self.probabilities() @ costs - np.array(costs))
        self.scores += regrets - regrets**2


@faulty("second-order.toml", "numerics")
class UnshiftedSecondOrder(SecondOrder):
    """Does not subtract the best score, which falls only while its favourite is charged."""

    def probabilities(self):
        weights = np.exp(self.scores)
        return weights / weights.sum()


@correct("momentum.toml")
class Momentum:
    def __init__(self, arms, eta, momentum=0.9):
        self.point, self.velocity = np.full(arms, 1 / arms), np.zeros(arms)
        self.eta, self.momentum = eta, momentum

    def probabilities(self):
        return self.point

    def update(self, costs):
        self.velocity = self.momentum * self.velocity + costs
        self.point = self.on_simplex(self.point - self.eta * self.velocity)

    on_simplex = staticmethod(projected)


@faulty("momentum.toml", "rule")
class RescaledMomentum(Momentum):
    """Rescales where it should project, which a momentum above 1 comes nearest to explaining."""

    def on_simplex(self, point):
        return point.clip(1e-300) / point.clip(1e-300).sum()
