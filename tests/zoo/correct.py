"""Correct learners, in as many styles as could raise a false alarm."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np

from zoo.specimen import correct


def softmax(scores):
    top = max(scores)
    weights = [math.exp(score - top) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]


@correct("hedge")
class Hedge:
    def __init__(self, arms, eta):
        self.eta, self.totals, self.t = eta, [0.0] * arms, 1

    def probabilities(self):
        return softmax([-self.eta * total for total in self.totals])

    def update(self, costs):
        self.totals = [total + cost for total, cost in zip(self.totals, costs, strict=True)]
        self.t += 1


@correct("hedge")
class SamplingHedge(Hedge):
    """Draws with the global generator."""

    def sample(self):
        return random.choices(range(len(self.totals)), self.probabilities())[0]


@correct("hedge")
class LogNormalisedHedge:
    """Keeps log probabilities, returns an array, and samples by the Gumbel trick with a fixed seed."""

    def __init__(self, arms, eta=0.1):
        self.eta, self.logs, self.random = eta, np.full(arms, -math.log(arms)), np.random.default_rng(0)

    def probabilities(self):
        return np.exp(self.logs)

    def sample(self):
        return np.argmax(self.logs + self.random.gumbel(size=len(self.logs)))

    def update(self, costs):
        self.logs -= self.eta * np.asarray(costs)
        self.logs -= np.logaddexp.reduce(self.logs)


@correct("hedge")
class GainsHedge:
    """Works on gains, overwrites its input, and hands out its own list, which ends in 1 minus the rest."""

    def __init__(self, arms, eta):
        self.eta, self.scores, self.p = eta, [0.0] * arms, [1 / arms] * arms

    def probabilities(self):
        return self.p

    def update(self, costs):
        for arm in range(len(costs)):
            costs[arm] = 1 - costs[arm]
            self.scores[arm] += self.eta * costs[arm]
        self.p[:] = softmax(self.scores)
        self.p[-1] = 1 - sum(self.p[:-1])


@correct("hedge")
class Float32Hedge:
    def __init__(self, arms, eta):
        self.eta, self.scores = np.float32(eta), np.zeros(arms, np.float32)

    def probabilities(self):
        weights = np.exp(self.scores - self.scores.max())
        return weights / weights.sum()

    def update(self, costs):
        self.scores -= self.eta * np.array(costs, np.float32)


@correct("hedge")
class HiddenFloat32Hedge(Float32Hedge):
    def probabilities(self):
        return softmax(self.scores.tolist())


@correct("hedge")
class ArrayHedge(LogNormalisedHedge):
    """Takes it for granted that its costs are an array."""

    def update(self, costs):
        super().update(costs - costs.min())


@correct("hedge")
class RoundedHedge(Hedge):
    def probabilities(self):
        return tuple(round(p, 6) for p in super().probabilities())


@correct("hedge")
class DecimalHedge:
    """Plain products, in a type whose exponents do not run out."""

    def __init__(self, arms, eta):
        self.eta, self.weights = eta, [Decimal(1)] * arms

    def probabilities(self):
        total = sum(self.weights)
        return [weight / total for weight in self.weights]

    def update(self, costs):
        factors = (Decimal(math.exp(-self.eta * cost)) for cost in costs)
        self.weights = [weight * factor for weight, factor in zip(self.weights, factors, strict=True)]


@correct("hedge")
class FussyHedge(Hedge):
    """Refuses what its author did not mean it for, and chats."""

    def __init__(self, arms, eta):
        if arms < 2 or eta > 0.5:
            raise ValueError("needs two arms and eta <= 1/2")
        print("starting with", arms, "arms")
        super().__init__(arms, eta)


@correct("hedge", eta="0.25")
class FixedHedge(Hedge):
    def __init__(self):
        super().__init__(5, 0.25)


@correct("hedge", eta="sqrt(8*log(K)/T)")
class TunedHedge(Hedge):
    def __init__(self, arms, horizon):
        super().__init__(arms, math.sqrt(8 * math.log(arms) / horizon))


@correct("hedge", eta="2*sqrt(log(K)/t)")
class AnytimeHedge(Hedge):
    def __init__(self, arms):
        super().__init__(arms, 0)

    def probabilities(self):
        self.eta = 2 * math.sqrt(math.log(len(self.totals)) / self.t)
        return super().probabilities()


@correct("hedge")
class AdaHedge(Hedge):
    """Its rate depends on the costs so far, and starts infinite."""

    def __init__(self, arms):
        super().__init__(arms, math.inf)
        self.gap = 0.0

    def _mix(self, totals):
        least = min(totals)
        if self.eta == math.inf:
            ties = totals.count(least)
            return [(total == least) / ties for total in totals], least
        weights = [math.exp(-self.eta * (total - least)) for total in totals]
        mass = sum(weights)
        return [w / mass for w in weights], least - math.log(mass / len(totals)) / self.eta

    def probabilities(self):
        self.p, self.before = self._mix(self.totals)
        return self.p

    def update(self, costs):
        super().update(costs)
        paid = sum(p * cost for p, cost in zip(self.p, costs, strict=True))
        self.gap += max(0.0, paid - (self._mix(self.totals)[1] - self.before))
        self.eta = math.log(len(costs)) / self.gap if self.gap > 0 and len(costs) > 1 else math.inf


@correct("multiplicative-weights")
class MultiplicativeWeights:
    def __init__(self, arms, eta):
        self.eta, self.logs = eta, [0.0] * arms

    def probabilities(self):
        return softmax(self.logs)

    def update(self, costs):
        self.logs = [log + math.log1p(-self.eta * cost) for log, cost in zip(self.logs, costs, strict=True)]


@correct("multiplicative-weights", eta="min(1/2, sqrt(log(K)/T))")
class TunedWeights(MultiplicativeWeights):
    def __init__(self, arms, horizon):
        super().__init__(arms, min(0.5, math.sqrt(math.log(arms) / horizon)))


@correct("follow-the-leader")
class Leader(Hedge):
    def __init__(self, arms):
        super().__init__(arms, 0)

    def choose(self, leaders):
        return leaders[:1]

    def probabilities(self):
        least = min(self.totals)
        chosen = self.choose([arm for arm, total in enumerate(self.totals) if total == least])
        return [(arm in chosen) / len(chosen) for arm in range(len(self.totals))]


@correct("follow-the-leader")
class SharingLeader(Leader):
    def choose(self, leaders):
        return set(leaders)


@correct("follow-the-leader")
class RandomTieLeader(Leader):
    def choose(self, leaders):
        return [random.SystemRandom().choice(leaders)] if len(leaders) > 1 else leaders


@correct("exp3")
class Exp3:
    def __init__(self, arms, eta, seed=0):
        self.eta, self.totals, self.t, self.random = eta, [0.0] * arms, 1, random.Random(seed)

    def probabilities(self):
        self.p = softmax([-self.eta * total for total in self.totals])
        return self.p

    def sample(self):
        return self.random.choices(range(len(self.p)), self.p)[0]

    def estimate(self, arm, cost):
        return cost / self.p[arm]

    def update(self, arm, cost):
        self.totals[arm] += self.estimate(arm, cost)
        self.t += 1


@correct("exp3")
class GainsExp3(Exp3):
    """Every arm gains 1, less the estimate; and the probabilities leave as float32."""

    def probabilities(self):
        return np.array(super().probabilities(), np.float32)

    def update(self, arm, cost):
        super().update(arm, cost)
        self.totals = [total - 1 for total in self.totals]


@correct("exp3")
class Float32Exp3(Float32Hedge):
    def update(self, arm, cost):
        self.scores[arm] -= self.eta * np.float32(cost) / self.probabilities()[arm]


@correct("exp3", eta="0.5")
class DriftingExp3(Exp3):
    """At this rate floats leave the exact trajectory within 200 rounds."""

    def __init__(self, arms):
        super().__init__(arms, 0.5)


@correct("exp3", eta="sqrt(2*log(K)/(T*K))")
class TunedExp3(Exp3):
    def __init__(self, arms, horizon, seed):
        super().__init__(arms, math.sqrt(2 * math.log(arms) / (horizon * arms)), seed)


@correct("exp3", eta="sqrt(log(K)/(t*K))")
class AnytimeExp3(Exp3):
    def __init__(self, arms):
        super().__init__(arms, 0)

    def probabilities(self):
        arms = len(self.totals)
        self.eta = math.sqrt(math.log(arms) / (self.t * arms))
        return super().probabilities()


@correct("exp3-ix")
class Exp3IX(Exp3):
    def __init__(self, arms, eta, gamma):
        super().__init__(arms, eta)
        self.gamma = gamma

    def estimate(self, arm, cost):
        return cost / (self.p[arm] + self.gamma)


@correct("exp3-ix", gamma="eta/2")
class HalfGammaExp3IX(Exp3IX):
    def __init__(self, arms, eta):
        super().__init__(arms, eta, eta / 2)


@correct("exp3-ix", eta="sqrt(2*log(K)/(T*K))", gamma="eta/2")
class TunedExp3IX(HalfGammaExp3IX):
    def __init__(self, arms, horizon):
        super().__init__(arms, math.sqrt(2 * math.log(arms) / (horizon * arms)))


@correct("exp3-auer")
class Auer(Exp3):
    def __init__(self, arms, gamma):
        super().__init__(arms, gamma / arms)
        self.gamma = gamma

    def probabilities(self):
        self.unmixed = super().probabilities()
        self.p = [(1 - self.gamma) * p + self.gamma / len(self.unmixed) for p in self.unmixed]
        return self.p

    def estimate(self, arm, cost):
        return -(1 - cost) / self.p[arm]


@correct("exp3-auer", gamma="0.1")
class FixedAuer(Auer):
    def __init__(self, arms):
        super().__init__(arms, 0.1)


@correct("exp3-auer", gamma="min(1, sqrt(K*log(K)/((e - 1)*T)))")
class TunedAuer(Auer):
    def __init__(self, arms, horizon):
        super().__init__(arms, min(1, math.sqrt(arms * math.log(arms) / ((math.e - 1) * horizon))))


@correct("exp3-auer", gamma="min(1, sqrt(K*log(K)/t))")
class AnytimeAuer(Auer):
    """It plays uniformly for its first K log K rounds."""

    def __init__(self, arms):
        super().__init__(arms, 1)

    def probabilities(self):
        arms = len(self.totals)
        self.gamma = min(1, math.sqrt(arms * math.log(arms) / self.t))
        self.eta = self.gamma / arms
        return super().probabilities()


@correct("halving")
class Halving:
    def __init__(self, arms):
        self.alive = list(range(arms))

    def predict(self, advice):
        return 2 * sum(advice[expert] for expert in self.alive) >= len(self.alive)

    def update(self, advice, outcome):
        self.alive = [expert for expert in self.alive if advice[expert] == outcome]
        if not self.alive:
            raise ValueError("no expert is perfect")


@correct("halving")
class LazyHalving(Halving):
    """Breaks ties by a coin, and drops experts only after its own mistakes."""

    def predict(self, advice):
        margin = sum(2 * advice[expert] - 1 for expert in self.alive)
        self.said = int(margin > 0) if margin else random.getrandbits(1)
        return self.said

    def update(self, advice, outcome):
        if self.said != outcome:
            super().update(advice, outcome)


@correct("majority")
class Majority:
    def predict(self, advice):
        return int(2 * sum(advice) > len(advice))

    def update(self, advice, outcome):
        pass


@correct("weighted-majority")
class WeightedMajority:
    def __init__(self, arms, beta):
        self.beta, self.errors = beta, [0] * arms

    def weights(self):
        fewest = min(self.errors)
        return [self.beta ** (errors - fewest) for errors in self.errors]

    def predict(self, advice):
        self.said = int(sum(w * (2 * says - 1) for w, says in zip(self.weights(), advice, strict=True)) > 0)
        return self.said

    def update(self, advice, outcome):
        self.errors = [errors + (says != outcome) for errors, says in zip(self.errors, advice, strict=True)]


@correct("weighted-majority", beta="0.8")
class LazyWeightedMajority(WeightedMajority):
    def __init__(self, arms):
        super().__init__(arms, 0.8)

    def update(self, advice, outcome):
        if self.said != outcome:
            super().update(advice, outcome)


@correct("weighted-majority", beta="1 - min(1/2, sqrt(log(K)/T))")
class TunedWeightedMajority(WeightedMajority):
    def __init__(self, arms, horizon):
        super().__init__(arms, 1 - min(0.5, math.sqrt(math.log(arms) / horizon)))


@correct("weighted-majority", beta="1/2")
class ExactWeightedMajority(WeightedMajority):
    def __init__(self, arms):
        super().__init__(arms, Fraction(1, 2))
