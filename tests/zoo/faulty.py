"""Faulty learners: each kind that released libraries and their bug reports show, and some subtler ones."""

import math
import random
from typing import ClassVar

import numpy as np

from zoo.correct import (
    Auer,
    Exp3,
    Exp3IX,
    Halving,
    Hedge,
    Leader,
    MultiplicativeWeights,
    WeightedMajority,
    softmax,
)
from zoo.specimen import faulty

# Numerics


@faulty("hedge", "numerics", "all the weights underflow")
class NaiveHedge:
    """Never rescales, so all its weights underflow."""

    def __init__(self, arms, eta):
        self.eta, self.weights = eta, [1.0] * arms

    def probabilities(self):
        total = sum(self.weights)
        return [weight / total for weight in self.weights]

    def update(self, costs):
        self.weights = [w * math.exp(-self.eta * cost) for w, cost in zip(self.weights, costs, strict=True)]


@faulty("hedge", "numerics", "overflows")
class OverflowingHedge(NaiveHedge):
    """Multiplies by exp(eta*gain), and never rescales."""

    def update(self, costs):
        super().update([cost - 1 for cost in costs])


@faulty("hedge", "numerics", "underflow")
class RenormalisedHedge(NaiveHedge):
    """A starved arm's weight underflows, and never returns."""

    def update(self, costs):
        super().update(costs)
        self.weights = self.probabilities()


@faulty("hedge", "numerics", "underflow", eta="0.05")
class SlowlyLosingHedge(RenormalisedHedge):
    """Loses a starved arm, at a slow rate."""

    def __init__(self, arms):
        super().__init__(arms, 0.05)


@faulty("hedge", "numerics", "underflow", eta="sqrt(8*log(K)/T)")
class TunedNaiveHedge(NaiveHedge):
    """Its weights underflow, but only at a long horizon."""

    def __init__(self, arms, horizon):
        super().__init__(arms, math.sqrt(8 * math.log(arms) / horizon))


@faulty("hedge", "numerics", "stops falling")
class TinyFloorHedge(RenormalisedHedge):
    """Floors its weights at 1e-300."""

    def update(self, costs):
        super().update(costs)
        self.weights = [max(weight, 1e-300) for weight in self.weights]


@faulty("hedge", "rule", "added to every probability")
class EpsilonHedge(Hedge):
    """Adds 1e-9 to each probability."""

    def probabilities(self):
        return [(p + 1e-9) / (1 + 1e-9 * len(self.totals)) for p in super().probabilities()]


@faulty("hedge", "numerics", "underflow")
class ResettingHedge(NaiveHedge):
    """Starts afresh when its weights get small."""

    def update(self, costs):
        super().update(costs)
        if sum(self.weights) < 1e-200:
            self.weights = [1.0] * len(costs)


@faulty("hedge", "rule", "integers")
class IntegerHedge(Hedge):
    """Truncates its totals."""

    def update(self, costs):
        super().update(costs)
        self.totals = [int(total) for total in self.totals]


@faulty("exp3-auer", "numerics", "overflow")
class MaskedAuer:
    """After an overflow it reports equal probabilities, and plays its last arm for ever."""

    def __init__(self, arms, gamma):
        self.gamma, self.weights = gamma, [1.0] * arms

    def mixed(self):
        total = sum(self.weights)
        return [(1 - self.gamma) * w / total + self.gamma / len(self.weights) for w in self.weights]

    def probabilities(self):
        p = self.mixed()
        return p if math.isfinite(sum(self.weights)) else [1 / len(p)] * len(p)

    def sample(self):
        u = random.random()
        for arm, p in enumerate(self.mixed()):
            if (u := u - p) < 0:
                return arm
        return len(self.weights) - 1

    def update(self, arm, cost):
        self.weights[arm] *= math.exp(self.gamma * (1 - cost) / self.probabilities()[arm] / len(self.weights))


@faulty("exp3-auer", "numerics", "underflow")
class RenormalisedAuer(MaskedAuer):
    """A starved arm's weight underflows, and never returns."""

    def update(self, arm, cost):
        super().update(arm, cost)
        total = sum(self.weights)
        self.weights = [weight / total for weight in self.weights]


@faulty("exp3", "numerics", "underflow")
class RenormalisedExp3(NaiveHedge):
    """A starved arm's weight underflows, and never returns."""

    def update(self, arm, cost):
        self.weights[arm] *= math.exp(-self.eta * cost / self.probabilities()[arm])
        self.weights = self.probabilities()


@faulty("multiplicative-weights", "numerics", "underflow")
class Float32Weights(NaiveHedge):
    """A starved arm's weight underflows in float32."""

    def update(self, costs):
        weights = np.array(self.weights, np.float32) * (1 - self.eta * np.array(costs, np.float32))
        self.weights = weights / weights.sum()


@faulty("weighted-majority", "numerics", "underflow")
class NaiveWeightedMajority(WeightedMajority):
    """All its weights underflow."""

    def weights(self):
        return [self.beta**errors for errors in self.errors]


@faulty("weighted-majority", "numerics", "starved", beta="0.25")
class CappedWeightedMajority(WeightedMajority):
    """Forgets a lag of more than 400 errors."""

    def __init__(self, arms):
        super().__init__(arms, 0.25)

    def update(self, advice, outcome):
        super().update(advice, outcome)
        fewest = min(self.errors)
        self.errors = [min(errors, fewest + 400) for errors in self.errors]


@faulty("hedge", "numerics", "single arm")
class TwoOrMoreHedge(Hedge):
    """Divides by K - 1."""

    def __init__(self, arms, eta):
        super().__init__(arms, eta * (arms - 1) / (arms - 1))


# Estimators


@faulty("exp3", "rule", "a division is missing")
class UndividedExp3(Exp3):
    """Does not divide by the probability."""

    def estimate(self, arm, cost):
        return cost


@faulty("exp3-auer", "rule", "before mixing")
class UnmixedAuer(Auer):
    """Divides by the probability before mixing."""

    def estimate(self, arm, cost):
        return -(1 - cost) / self.unmixed[arm]


@faulty("exp3", "rule", "one round late")
class StaleExp3(Exp3):
    """Divides by last round's probability."""

    def estimate(self, arm, cost):
        before, self.before = getattr(self, "before", self.p), self.p
        return cost / before[arm]


@faulty("exp3", "rule")
class UpdatedDivisorExp3(Exp3):
    """Divides by the probability after the update."""

    def estimate(self, arm, cost):
        scores = [-self.eta * (total + cost * (i == arm)) for i, total in enumerate(self.totals)]
        return cost / softmax(scores)[arm]


@faulty("exp3", "rule", "(seen - 1)/p(i)")
class PlayedArmBonusExp3(Exp3):
    """Estimates gains, not costs."""

    def estimate(self, arm, cost):
        return -(1 - cost) / self.p[arm]


@faulty("exp3", "rule", "there is a cap")
class ClippedExp3(Exp3):
    """Clips its estimates at 1,000."""

    def estimate(self, arm, cost):
        return min(cost / self.p[arm], 1000)


@faulty("exp3", "rule")
class PaddedExp3(Exp3):
    """Adds 1e-8 to the divisor."""

    def estimate(self, arm, cost):
        return cost / (self.p[arm] + 1e-8)


@faulty("exp3-auer", "rule")
class ClippedAuer(Auer):
    """Clips its estimates at 50."""

    def estimate(self, arm, cost):
        return max(super().estimate(arm, cost), -50)


@faulty("exp3-ix", "rule", "gamma = 0,")
class ExplicitExp3IX(Exp3IX):
    """Ignores gamma."""

    def estimate(self, arm, cost):
        return cost / self.p[arm]


# Rules


@faulty("hedge", "rule", "sign")
class BackwardHedge(Hedge):
    """Its exponent has the wrong sign."""

    def __init__(self, arms, eta):
        super().__init__(arms, -eta)


@faulty("hedge", "rule", "wrongly scaled")
class BaseTwoHedge(Hedge):
    """Uses powers of 2."""

    def __init__(self, arms, eta):
        super().__init__(arms, eta * math.log(2))


@faulty("hedge", "rule", "wrongly scaled")
class NearlyHedge(Hedge):
    """Its rate is 0.01% too large."""

    def __init__(self, arms, eta):
        super().__init__(arms, eta * 1.0001)


@faulty("hedge", "rule", "Multiplicative weights")
class LinearHedge(MultiplicativeWeights):
    """Multiplies by 1 - eta*cost."""


@faulty("exp3-auer", "rule")
class OneArmMixedAuer(Auer):
    """Explores only the first arm."""

    def probabilities(self):
        super().probabilities()
        self.p = [(1 - self.gamma) * p + self.gamma * (arm == 0) for arm, p in enumerate(self.unmixed)]
        return self.p


@faulty("exp3-auer", "rule", "a division is missing")
class UnscaledAuer(Auer):
    """Does not divide its rate by K."""

    def __init__(self, arms, gamma):
        super().__init__(arms, gamma)
        self.eta = gamma


@faulty("hedge", "rule", eta="2*sqrt(log(K)/t)")
class StepwiseHedge(Hedge):
    """Applies each round's rate to that round's costs only."""

    def __init__(self, arms):
        super().__init__(arms, 1)

    def update(self, costs):
        super().update([2 * math.sqrt(math.log(len(costs)) / self.t) * cost for cost in costs])


@faulty("hedge", "rule", "one round late")
class LateHedge(Hedge):
    """Applies its costs one round late."""

    def update(self, costs):
        due, self.pending = getattr(self, "pending", [0] * len(costs)), costs
        super().update(due)


@faulty("hedge", "rule")
class ForgetfulHedge(Hedge):
    """Discounts its totals very slightly."""

    def update(self, costs):
        super().update(costs)
        self.totals = [total * 0.999999 for total in self.totals]


@faulty("follow-the-leader", "rule")
class FickleLeader(Leader):
    """Remembers only the last round."""

    def update(self, costs):
        self.totals = costs


@faulty("halving", "rule", "alive(i) = alive(i)`")
class GhostHalving(Halving):
    """Experts that erred still vote."""

    def predict(self, advice):
        return 2 * sum(advice) >= len(advice)


@faulty("halving", "rule")
class MiscountingHalving(Halving):
    """Compares the survivors' votes with half of all the experts."""

    def predict(self, advice):
        return 2 * sum(advice[expert] for expert in self.alive) >= len(advice)


@faulty("halving", "rule")
class FlooredHalving(Halving):
    """Rounds half of the survivors down."""

    def predict(self, advice):
        return sum(advice[expert] for expert in self.alive) >= max(len(self.alive) // 2, 1)


@faulty("halving", "rule")
class SkippingHalving(Halving):
    """Removes from the list that it is walking."""

    def update(self, advice, outcome):
        for expert in self.alive:
            if advice[expert] != outcome:
                self.alive.remove(expert)


@faulty("weighted-majority", "rule", "wrongly scaled")
class ComplementMajority(WeightedMajority):
    """Multiplies by 1 - beta."""

    def __init__(self, arms, beta):
        super().__init__(arms, 1 - beta)


@faulty("weighted-majority", "rule")
class NearlyWeightedMajority(WeightedMajority):
    """Its beta is 2% too small."""

    def __init__(self, arms, beta):
        super().__init__(arms, beta * 0.98)


# Tunings. Each breaks only the bound that its author has in mind.


@faulty("hedge", "guarantee", "regret", bound="sqrt(2*T*log(K))")
class TimidHedge(Hedge):
    """Its tuning lacks the square root."""

    def __init__(self, arms, horizon):
        super().__init__(arms, 2 * math.log(arms) / horizon)


@faulty("hedge", "guarantee", "regret", bound="sqrt(2*T*log(K))")
class RashHedge(Hedge):
    """Its tuning is upside down."""

    def __init__(self, arms, horizon):
        super().__init__(arms, math.sqrt(horizon / math.log(arms + 1)))


@faulty("hedge", "guarantee", "regret", bound="sqrt(2*T*log(K))")
class AveragingHedge(Hedge):
    """Its rate falls like 1/t."""

    def __init__(self, arms):
        super().__init__(arms, 1)

    def probabilities(self):
        self.eta = 1 / self.t
        return super().probabilities()


@faulty("exp3", "guarantee", "regret", bound="sqrt(2*T*K*log(K))")
class HedgeRateExp3(Exp3):
    """Its tuning lacks the factor K."""

    def __init__(self, arms, horizon):
        super().__init__(arms, math.sqrt(2 * math.log(arms) / horizon))


# State


@faulty("hedge", "rule", "shared")
class SharedHedge(Hedge):
    """Keeps its totals in the class."""

    tables: ClassVar = {}

    def __init__(self, arms, eta):
        self.eta, self.totals = eta, self.tables.setdefault(arms, [0.0] * arms)

    def update(self, costs):
        for arm, cost in enumerate(costs):
            self.totals[arm] += cost


@faulty("hedge", "rule", "shared")
class ClearedSharedHedge(SharedHedge):
    """Keeps its totals in the class, and each new learner clears them."""

    def __init__(self, arms, eta):
        super().__init__(arms, eta)
        self.totals[:] = [0.0] * arms


@faulty("halving", "rule", "shared")
class SharedHalving(Halving):
    """Keeps its survivors in the class."""

    def __init__(self, arms):
        SharedHalving.alive = list(range(arms))

    def update(self, advice, outcome):
        SharedHalving.alive = [expert for expert in self.alive if advice[expert] == outcome]


@faulty("exp3", "numerics")
class WrappingExp3(Exp3):
    """Stops learning after 65,535 rounds."""

    def update(self, arm, cost):
        if self.t < 2**16:
            super().update(arm, cost)


@faulty("hedge", "rule")
class RestartingHedge(Hedge):
    """Starts afresh in round 5,000."""

    def update(self, costs):
        super().update(costs)
        if self.t == 5000:
            self.totals = [0.0] * len(costs)


@faulty("hedge", "numerics", "many arms")
class NarrowHedge(Hedge):
    """Charges only the first 48 arms."""

    def update(self, costs):
        super().update([cost * (arm < 48) for arm, cost in enumerate(costs)])


@faulty("halving", "numerics", "many arms")
class MaskHalving(Halving):
    """Has room for only 64 experts."""

    def __init__(self, arms):
        self.alive = list(range(min(arms, 64)))

    def update(self, advice, outcome):
        self.alive = [expert for expert in self.alive if advice[expert] == outcome]


@faulty("follow-the-leader", "numerics")
class CappedLeader(Leader):
    """Its totals saturate at 4,096."""

    def update(self, costs):
        super().update(costs)
        self.totals = [min(total, 4096) for total in self.totals]


# Samplers


@faulty("exp3", "sampler", "drawn from")
class GreedySampler(Exp3):
    """Draws the likeliest arm."""

    def sample(self):
        return self.p.index(max(self.p))


@faulty("exp3-auer", "sampler", "drawn from")
class UnmixedSampler(Auer):
    """Draws from the distribution before mixing."""

    def sample(self):
        return self.random.choices(range(len(self.p)), self.unmixed)[0]


@faulty("hedge", "sampler", "drawn from")
class LeakySampler(Hedge):
    """One draw in 200 is uniform."""

    def sample(self):
        arms = range(len(self.totals))
        return (
            random.choice(arms) if random.random() < 0.005 else random.choices(arms, self.probabilities())[0]
        )


@faulty("hedge", "sampler", "drawn from")
class StaleSampler(Hedge):
    """Draws from last round's distribution."""

    def sample(self):
        before, self.before = getattr(self, "before", self.probabilities()), self.probabilities()
        return random.choices(range(len(before)), before)[0]


@faulty("exp3", "sampler", "drawn from")
class ReseededSampler(Exp3):
    """Seeds its generator before each draw."""

    def sample(self):
        return random.Random(7).choices(range(len(self.p)), self.p)[0]


@faulty("exp3", "sampler", "drawn from")
class RedrawingSampler(Exp3):
    """Takes a fresh uniform for each arm."""

    def sample(self):
        total = 0
        for arm, p in enumerate(self.p):
            if self.random.random() < (total := total + p):
                return arm
        return len(self.p) - 1


@faulty("exp3", "sampler", "changes the learner's state")
class AccumulatingSampler(Exp3):
    """Turns its own list into running sums, and then divides by them."""

    def sample(self):
        for arm in range(1, len(self.p)):
            self.p[arm] += self.p[arm - 1]
        return self.random.choices(range(len(self.p)), cum_weights=self.p)[0]


@faulty("exp3", "sampler", "the arms are 0 to")
class OffByOneSampler(Exp3):
    """Counts its arms from 1."""

    def sample(self):
        return super().sample() + 1
