"""Full feedback, with weights that are multiplied."""

import math
import random
from decimal import Decimal

import numpy as np
import scipy

from zoo.correct import Hedge, MultiplicativeWeights, softmax
from zoo.specimen import correct, faulty


def gibbs(scores):
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


class LogWeights:
    def __init__(self, arms, eta):
        self.eta, self.logs = eta, np.zeros(arms)

    def probabilities(self):
        return gibbs(self.logs)


class WideWeights:
    """Plain products, each kept as a mantissa and a power of 2."""

    def __init__(self, arms, eta):
        self.eta, self.mantissas, self.powers = eta, np.ones(arms), np.zeros(arms, int)

    def probabilities(self):
        weights = np.ldexp(self.mantissas, self.powers - self.powers.max())
        return weights / weights.sum()

    def multiply(self, factors):
        self.mantissas, carried = np.frexp(self.mantissas * factors)
        self.powers += carried


class Normalised:
    def __init__(self, arms, eta):
        self.eta, self.p = eta, np.full(arms, 1 / arms)

    def probabilities(self):
        return self.p

    def multiply(self, factors):
        weights = self.p * factors
        self.p = weights / weights.sum()


# Hedge


@correct("hedge", eta="0.3")
class RewardHedge:
    def __init__(self, arms, learning_rate=0.3):
        self.learning_rate, self.earned = learning_rate, np.zeros(arms)

    def probabilities(self):
        return scipy.special.softmax(self.learning_rate * self.earned)

    def update(self, rewards):
        self.earned += rewards


@correct("hedge")
class GumbelLeader:
    """Follows a leader perturbed by fresh Gumbel noise, and never forms a distribution."""

    def __init__(self, arms, eta, seed=0):
        self.eta, self.totals, self.random = eta, np.zeros(arms), np.random.default_rng(seed)

    def sample(self):
        return int(np.argmin(self.eta * self.totals - self.random.gumbel(size=len(self.totals))))

    def update(self, costs):
        self.totals += costs


@faulty("hedge", "rule")
class GaussianLeader(GumbelLeader):
    """Its noise is Gaussian, not Gumbel."""

    def sample(self):
        return int(np.argmin(self.eta * self.totals - self.random.normal(size=len(self.totals))))


@correct("hedge-prior")
class PriorHedge(LogWeights):
    def __init__(self, arms, eta, prior):
        super().__init__(arms, eta)
        self.logs += np.log(prior)

    def update(self, costs):
        self.logs -= self.eta * np.asarray(costs)


@correct("hedge-prior", eta="1/2", prior="1/((i + 1)*(i + 2))")
class BayesMixture:
    def __init__(self, arms, temperature=2.0):
        self.temperature, self.scores = temperature, [0.0] * arms
        self.belief = [1 / (n * (n + 1)) for n in range(1, arms + 1)]

    def probabilities(self):
        top = max(self.scores)
        likelihoods = [math.exp((score - top) / self.temperature) for score in self.scores]
        joint = [b * x for b, x in zip(self.belief, likelihoods, strict=True)]
        evidence = math.fsum(joint)
        return [x / evidence for x in joint]

    def update(self, gains):
        for arm, gain in enumerate(gains):
            self.scores[arm] += gain


@faulty("hedge-prior", "rule")
class PriorlessHedge(PriorHedge):
    """Ignores its prior."""

    def __init__(self, arms, eta, prior):
        super().__init__(arms, eta, np.ones(arms))


@faulty("hedge-prior", "rule")
class UnloggedPrior(PriorHedge):
    """Starts its log weights at the prior, not at its logarithm."""

    def __init__(self, arms, eta, prior):
        super().__init__(arms, eta, np.exp(prior))


@faulty("hedge-prior", "rule", eta="1/2", prior="1/((i + 1)*(i + 2))")
class RepeatedPrior(BayesMixture):
    """Multiplies by the prior again in every round."""

    def update(self, gains):
        super().update([g + self.temperature * math.log(b) for g, b in zip(gains, self.belief, strict=True)])


@correct("optimistic-hedge")
class TwoStepOptimist(LogWeights):
    """The mirror descent form: a step on the costs, and another on the hint."""

    hint = 0.0

    def probabilities(self):
        return gibbs(self.logs - self.eta * self.hint)

    def update(self, costs):
        self.hint = np.array(costs)
        self.logs -= self.eta * self.hint
        self.logs -= self.logs.max()


@correct("optimistic-hedge", eta="0.1")
class OneStepOptimist:
    """The form of the literature on games: twice this utility, less the last."""

    def __init__(self, arms, step=0.1):
        self.step, self.scores, self.previous = step, [0.0] * arms, [0.0] * arms

    def probabilities(self):
        return softmax(self.scores)

    def update(self, rewards):
        for arm, reward in enumerate(rewards):
            self.scores[arm] += self.step * (2 * reward - self.previous[arm])
        self.previous = list(rewards)


@faulty("optimistic-hedge", "rule")
class Pessimist(TwoStepOptimist):
    """The hint has the wrong sign."""

    def probabilities(self):
        return gibbs(self.logs + self.eta * self.hint)


@faulty("optimistic-hedge", "rule")
class UnscaledHint(TwoStepOptimist):
    """The hint is not multiplied by the rate."""

    def probabilities(self):
        return gibbs(self.logs - self.hint)


@faulty("optimistic-hedge", "rule", eta="0.1")
class EarlyOverwrite(OneStepOptimist):
    """Overwrites the last utility before using it, and so is plain Hedge."""

    def update(self, rewards):
        self.previous = rewards
        super().update(rewards)


# Other factors than the exponential


@correct("multiplicative-weights")
class WideMultiplicativeWeights(WideWeights):
    def update(self, costs):
        self.multiply(1 - self.eta * np.asarray(costs))


@faulty("multiplicative-weights", "rule")
class ExponentialWeights(Hedge):
    """Multiplies by exp(-eta*cost)."""


@faulty("multiplicative-weights", "rule")
class RoundedCostWeights(MultiplicativeWeights):
    """Rounds each cost to a mistake or none."""

    def update(self, costs):
        super().update([cost > 0.5 for cost in costs])


@correct("randomized-weighted-majority")
class PenaltyWeights(LogWeights):
    def update(self, costs):
        self.logs += math.log1p(-self.eta) * np.asarray(costs)


@correct("randomized-weighted-majority", eta="1/4")
class PowersOfBeta:
    def __init__(self, arms, penalty=0.75, seed=0):
        self.penalty, self.mistakes, self.random = penalty, [0.0] * arms, random.Random(seed)

    def weights(self):
        fewest = min(self.mistakes)
        return [self.penalty ** (mistakes - fewest) for mistakes in self.mistakes]

    def probabilities(self):
        weights = self.weights()
        total = sum(weights)
        return [weight / total for weight in weights]

    def sample(self):
        return self.random.choices(range(len(self.mistakes)), self.weights())[0]

    def update(self, losses):
        self.mistakes = [mistakes + loss for mistakes, loss in zip(self.mistakes, losses, strict=True)]


@faulty("randomized-weighted-majority", "rule")
class EtaForBeta(LogWeights):
    """Multiplies by eta, not by 1 - eta."""

    def update(self, costs):
        self.logs += math.log(self.eta) * np.asarray(costs)


@faulty("randomized-weighted-majority", "rule", eta="1/4")
class AllOrNothing(PowersOfBeta):
    """Takes any positive cost for a whole mistake."""

    def update(self, losses):
        super().update([loss > 0 for loss in losses])


@faulty("randomized-weighted-majority", "numerics", eta="1/4")
class VanishingPowers(PowersOfBeta):
    """All its weights underflow."""

    def weights(self):
        return [self.penalty**mistakes for mistakes in self.mistakes]


@faulty("randomized-weighted-majority", "sampler", eta="1/4")
class UnscaledThreshold(PowersOfBeta):
    """Compares a uniform draw with running sums of weights that are not normalised."""

    def sample(self):
        return int(np.searchsorted(np.cumsum(self.weights()), self.random.random()))


@correct("prod")
class LogProd(LogWeights):
    def update(self, gains):
        self.logs += np.log1p(self.eta * np.asarray(gains))


@correct("prod", eta="0.2")
class DecimalProd:
    def __init__(self, arms, epsilon=0.2):
        self.epsilon, self.wealth = Decimal(epsilon), [Decimal(1)] * arms

    def probabilities(self):
        total = sum(self.wealth)
        return [float(wealth / total) for wealth in self.wealth]

    def update(self, costs):
        for arm, cost in enumerate(costs):
            self.wealth[arm] += self.wealth[arm] * self.epsilon * Decimal(1 - cost)


@faulty("prod", "rule", "costs are taken for rewards")
class CostProd(LogWeights):
    """Takes costs for gains."""

    def update(self, costs):
        self.logs += np.log1p(self.eta * np.asarray(costs))


@faulty("prod", "rule")
class UnloggedProd(LogWeights):
    """Adds the factor to its log weights, not the factor's logarithm."""

    def update(self, gains):
        self.logs += 1 + self.eta * np.asarray(gains)


@faulty("prod", "numerics", "overflows")
class OverflowingProd:
    """Never rescales, so its weights overflow."""

    def __init__(self, arms, eta):
        self.eta, self.weights = eta, np.ones(arms)

    def probabilities(self):
        return self.weights / self.weights.sum()

    def update(self, gains):
        self.weights *= 1 + self.eta * np.asarray(gains)


# Rates that change


@correct("doubling-trick")
class Epochs:
    """Makes a new Hedge for each epoch."""

    def __init__(self, arms, eta):
        self.arms, self.eta = arms, eta
        self.begin(1)

    def begin(self, length):
        self.length = self.left = length
        self.inner = Hedge(self.arms, self.eta / math.sqrt(length))

    def probabilities(self):
        return self.inner.probabilities()

    def update(self, costs):
        self.inner.update(costs)
        self.left -= 1
        if not self.left:
            self.begin(2 * self.length)


@correct("doubling-trick", eta="sqrt(8*log(K))")
class PowerOfTwoRestarts:
    def __init__(self, arms):
        self.round, self.earned = 1, np.zeros(arms)

    def probabilities(self):
        guess = 1 << (self.round.bit_length() - 1)
        return gibbs(np.sqrt(8 * np.log(self.earned.size) / guess) * self.earned)

    def update(self, rewards):
        self.earned += rewards
        self.round += 1
        if self.round.bit_count() == 1:
            self.earned.fill(0)


@faulty("doubling-trick", "rule", eta="sqrt(8*log(K))")
class NeverRestarts(PowerOfTwoRestarts):
    """Lowers its rate, but keeps its totals."""

    def update(self, rewards):
        self.earned += rewards
        self.round += 1


@faulty("doubling-trick", "rule")
class LongEpochs(Epochs):
    """Each epoch is one round too long."""

    def begin(self, length):
        super().begin(length)
        self.left += 1


@faulty("doubling-trick", "rule")
class CappedEpochs(Epochs):
    """Its epochs stop growing at 1,024 rounds."""

    def begin(self, length):
        super().begin(min(length, 1024))


@correct("adahedge")
class PotentialAdaHedge:
    """Takes the mix loss as a difference of potentials, and starts at an infinite rate."""

    def __init__(self, arms):
        self.lags, self.delta = np.zeros(arms), 0.0

    def rate(self):
        return math.log(len(self.lags)) / self.delta if self.delta > 0 else math.inf

    def mix(self, totals):
        eta, least = self.rate(), totals.min()
        if eta in (0, math.inf):
            return (totals == least) / np.sum(totals == least), least
        weights = np.exp(-eta * (totals - least))
        return weights / weights.sum(), least - math.log(weights.mean()) / eta

    def probabilities(self):
        return self.mix(self.lags)[0]

    def gap(self, excess):
        p, before = self.mix(self.lags)
        return max(0.0, p @ excess - (self.mix(self.lags + excess)[1] - before))

    def update(self, costs):
        excess = np.array(costs) - min(costs)
        self.delta += self.gap(excess)
        self.lags += excess
        self.lags -= self.lags.min()


def log_sum_exp(terms):
    top = max(terms)
    return top + math.log(math.fsum(math.exp(term - top) for term in terms))


@correct("adahedge")
class TemperatureAdaHedge:
    """Keeps the inverse of the rate, and takes each gap from the log probabilities."""

    def __init__(self, arms):
        self.totals, self.temperature = [0.0] * arms, 0.0

    def logs(self):
        least = min(self.totals)
        scores = [(least - total) / self.temperature if self.temperature else 0.0 for total in self.totals]
        shift = log_sum_exp(scores)
        return [score - shift for score in scores]

    def probabilities(self):
        return [math.exp(log) for log in self.logs()]

    def update(self, losses):
        if min(losses) == max(losses):
            return
        pairs = list(zip(self.logs(), losses, strict=True))
        mixed = min(losses)
        if self.temperature:
            mixed -= self.temperature * log_sum_exp(
                [log + (mixed - x) / self.temperature for log, x in pairs]
            )
        paid = sum(math.exp(log) * loss for log, loss in pairs)
        self.temperature += max(paid - mixed, 0) / math.log(len(losses))
        self.totals = [total + loss for total, loss in zip(self.totals, losses, strict=True)]


@faulty("adahedge", "numerics", "tiny costs")
class CoarseAdaHedge(PotentialAdaHedge):
    """Takes a total gap below 1e-9 for 0. Only tiny costs show it."""

    def rate(self):
        return super().rate() if self.delta > 1e-9 else math.inf


@faulty("adahedge", "rule", "log2(K)")
class BinaryLogAdaHedge(PotentialAdaHedge):
    """Its rate has the logarithm to base 2."""

    def rate(self):
        return super().rate() / math.log(2)


@faulty("adahedge", "rule")
class RegretAdaHedge(PotentialAdaHedge):
    """Measures each gap from the round's least cost, not from the mix loss."""

    def gap(self, excess):
        return self.probabilities() @ excess


# Sharing


@correct("fixed-share")
class LogFixedShare(LogWeights):
    def __init__(self, arms, eta, alpha):
        super().__init__(arms, eta)
        with np.errstate(divide="ignore"):
            self.log_stay, self.log_jump = np.log1p(-alpha), np.log(alpha / arms)

    def update(self, costs):
        posterior = self.logs - self.eta * np.asarray(costs)
        posterior -= np.logaddexp.reduce(posterior)
        self.logs = np.logaddexp(self.log_stay + posterior, self.log_jump)


@correct("fixed-share", eta="0.7", alpha="0.02")
class PooledShare:
    def __init__(self, arms, learning_rate=0.7, switching_rate=0.02):
        self.learning_rate, self.switching_rate = learning_rate, switching_rate
        self.weights = [1 / arms] * arms

    def probabilities(self):
        return self.weights

    def shared(self, weights):
        pool = self.switching_rate * sum(weights)
        return [(1 - self.switching_rate) * weight + pool / len(weights) for weight in weights]

    def update(self, rewards):
        grown = [w * math.exp(self.learning_rate * x) for w, x in zip(self.weights, rewards, strict=True)]
        shared = self.shared(grown)
        total = sum(shared)
        self.weights = [weight / total for weight in shared]


@correct("fixed-share", eta="1", alpha="0.05")
class Float32Share:
    def __init__(self, arms):
        self.p = np.full(arms, 1 / arms, np.float32)

    def probabilities(self):
        return self.p

    def update(self, costs):
        weights = self.p * np.exp(-np.array(costs, np.float32))
        self.p = 0.95 * weights / weights.sum() + 0.05 / len(weights)


@faulty("fixed-share", "rule", eta="0.7", alpha="0.02")
class UnscaledPool(PooledShare):
    """Shares before it normalises, as if the weights summed to 1."""

    def shared(self, weights):
        return [(1 - self.switching_rate) * weight + self.switching_rate / len(weights) for weight in weights]


@faulty("fixed-share", "rule", eta="0.7", alpha="0.02")
class FlooredShare(PooledShare):
    """Floors the weights instead of mixing them."""

    def shared(self, weights):
        floor = self.switching_rate * sum(weights) / len(weights)
        return [max(weight, floor) for weight in weights]


@faulty("fixed-share", "rule")
class UndividedShare(LogFixedShare):
    """Gives each arm alpha, not alpha/K."""

    def __init__(self, arms, eta, alpha):
        super().__init__(arms, eta, alpha)
        self.log_jump += math.log(arms)


# Second-order rules


@correct("boa")
class Bernstein(LogWeights):
    def step(self, excess):
        return -self.eta * excess * (1 + self.eta * excess)

    def update(self, costs):
        self.logs += self.step(costs - self.probabilities() @ costs)


@correct("boa", eta="0.4")
class RegretAndVariance:
    def __init__(self, arms, lr=0.4):
        self.lr, self.regrets, self.squares = lr, [0.0] * arms, [0.0] * arms

    def probabilities(self):
        return softmax(
            [self.lr * r - self.lr**2 * v for r, v in zip(self.regrets, self.squares, strict=True)]
        )

    def update(self, rewards):
        earned = sum(p * reward for p, reward in zip(self.probabilities(), rewards, strict=True))
        for arm, reward in enumerate(rewards):
            self.regrets[arm] += reward - earned
            self.squares[arm] += (reward - earned) ** 2


@faulty("boa", "rule", "a sign is wrong")
class VarianceBonus(Bernstein):
    """The square is a bonus, not a charge."""

    def step(self, excess):
        return -self.eta * excess * (1 - self.eta * excess)


@faulty("boa", "rule", "r(i) = -c(i)")
class UncentredBernstein(Bernstein):
    """Does not subtract its own cost."""

    def update(self, costs):
        self.logs += self.step(np.asarray(costs))


@faulty("boa", "numerics", "underflow")
class StarvingBernstein(Normalised):
    """A starved arm's weight underflows, and never returns."""

    def update(self, costs):
        step = self.eta * (self.p @ costs - np.asarray(costs))
        self.multiply(np.exp(step - step**2))


@correct("ml-prod")
class WideMLProd(WideWeights):
    def probabilities(self):
        weights = self.eta * super().probabilities()
        return weights / weights.sum()

    def update(self, costs):
        self.multiply(1 + self.eta * (self.probabilities() @ costs - np.asarray(costs)))


@correct("ml-prod", eta="1/(2 + i)")
class LogMLProd:
    def __init__(self, arms):
        self.rates, self.logs = [1 / (2 + arm) for arm in range(arms)], [0.0] * arms

    def probabilities(self):
        return softmax([log + math.log(rate) for log, rate in zip(self.logs, self.rates, strict=True)])

    def paid(self, losses):
        return sum(p * loss for p, loss in zip(self.probabilities(), losses, strict=True))

    def update(self, losses):
        paid = self.paid(losses)
        for arm, loss in enumerate(losses):
            self.logs[arm] += math.log1p(self.rates[arm] * (paid - loss))


@faulty("ml-prod", "rule", eta="1/(2 + i)")
class UntiltedMLProd(LogMLProd):
    """Plays its weights without multiplying them by the rates."""

    def probabilities(self):
        return softmax(self.logs)


@faulty("ml-prod", "rule", eta="1/(2 + i)")
class MeanCostMLProd(LogMLProd):
    """Takes the arms' mean cost for its own."""

    def paid(self, losses):
        return sum(losses) / len(losses)


@faulty("ml-prod", "rule", eta="1/(2 + i)")
class InPlaceMLProd(LogMLProd):
    """Works out its own cost again after each arm's weight has changed."""

    def update(self, losses):
        for arm, loss in enumerate(losses):
            self.logs[arm] += math.log1p(self.rates[arm] * (self.paid(losses) - loss))
