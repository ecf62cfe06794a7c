"""Bandits that go by each arm's mean."""

import math
import random

import numpy as np

from zoo.correct import softmax
from zoo.exponential import gibbs
from zoo.specimen import correct, faulty


class RunningMeans:
    """Lists of counts and mean rewards, as in most tutorials."""

    def __init__(self, arms, seed=0):
        self.counts, self.values, self.random = [0] * arms, [0.0] * arms, random.Random(seed)

    def any_best(self, scores):
        top = max(scores)
        return self.random.choice([arm for arm, score in enumerate(scores) if score == top])

    def update(self, arm, reward):
        self.counts[arm] += 1
        self.values[arm] += (reward - self.values[arm]) / self.counts[arm]


class Sums:
    """Arrays of counts and total costs."""

    def __init__(self, arms):
        self.pulls, self.totals = np.zeros(arms, int), np.zeros(arms)

    def means(self, untried=0.0):
        return np.where(self.pulls > 0, self.totals / np.maximum(self.pulls, 1), untried)

    def update(self, arm, cost):
        self.pulls[arm] += 1
        self.totals[arm] += cost


def among_least(scores):
    least = scores == scores.min()
    return least / least.sum()


# UCB1


@correct("ucb1", alpha="2", n="max(t - 1, 1)")
class TutorialUCB(RunningMeans):
    def bonus(self, count):
        return math.sqrt(2 * math.log(sum(self.counts)) / count)

    def sample(self):
        if 0 in self.counts:
            return self.counts.index(0)
        return self.any_best([v + self.bonus(n) for v, n in zip(self.values, self.counts, strict=True)])


@correct("ucb1", n="t")
class LowerConfidence(Sums):
    def __init__(self, arms, alpha):
        super().__init__(arms)
        self.alpha, self.round = alpha, 1

    def probabilities(self):
        if not self.pulls.all():
            return among_least(self.pulls)
        return among_least(self.means() - np.sqrt(self.alpha * np.log(self.round) / self.pulls))

    def update(self, arm, cost):
        super().update(arm, cost)
        self.round += 1


@correct("ucb1", alpha="0.49", n="max(t - 1, 1)")
class Float32UCB:
    """Its constant is outside the root, and an untried arm's index is infinite."""

    def __init__(self, arms, c=0.7):
        self.c, self.visits, self.wins = c, np.zeros(arms, np.float32), np.zeros(arms, np.float32)

    def sample(self):
        with np.errstate(divide="ignore", invalid="ignore"):
            index = self.wins / self.visits + self.c * np.sqrt(np.log(self.visits.sum()) / self.visits)
        return np.where(self.visits > 0, index, np.inf).argmax()

    def update(self, arm, reward):
        self.visits[arm] += 1
        self.wins[arm] += reward


@faulty("ucb1", "rule", alpha="2", n="max(t - 1, 1)")
class OwnCountUCB(TutorialUCB):
    """Takes the logarithm of the arm's own count."""

    def bonus(self, count):
        return math.sqrt(2 * math.log(count) / count)


@faulty("ucb1", "rule", alpha="2", n="max(t - 1, 1)")
class DecimalLogUCB(TutorialUCB):
    """Takes logarithms to base 10."""

    def bonus(self, count):
        return math.sqrt(2 * math.log10(sum(self.counts)) / count)


@faulty("ucb1", "rule", "draws(i) + 1", alpha="2", n="max(t - 1, 1)")
class PaddedCountUCB(TutorialUCB):
    """Divides the bonus by the count plus 1."""

    def bonus(self, count):
        return super().bonus(count + 1)


@faulty("ucb1", "rule", n="t")
class UpperCostUCB(LowerConfidence):
    """Adds the bonus to a cost."""

    def probabilities(self):
        if not self.pulls.all():
            return among_least(self.pulls)
        return among_least(self.means() + np.sqrt(self.alpha * np.log(self.round) / self.pulls))


@faulty("ucb1", "numerics", n="t")
class ShortCountUCB(LowerConfidence):
    """Its counts are 16-bit integers, which wrap."""

    def __init__(self, arms, alpha):
        super().__init__(arms, alpha)
        self.pulls = self.pulls.astype(np.int16)


# Other bonuses


class Welford(TutorialUCB):
    """Keeps each arm's sum of squared deviations."""

    def __init__(self, arms, seed=0):
        super().__init__(arms, seed)
        self.deviations = [0.0] * arms

    def sample(self):
        if 0 in self.counts:
            return self.counts.index(0)
        level, arms = math.log(sum(self.counts)), zip(self.values, self.counts, self.deviations, strict=True)
        return self.any_best([mean + self.width(level, n, spread / n) for mean, n, spread in arms])

    def update(self, arm, reward):
        before = self.values[arm]
        super().update(arm, reward)
        self.deviations[arm] += abs((reward - before) * (reward - self.values[arm]))


class Moments(Sums):
    def __init__(self, arms):
        super().__init__(arms)
        self.squares = np.zeros(arms)

    def variances(self):
        return np.maximum(self.squares / self.pulls - self.means() ** 2, 0)

    def probabilities(self):
        return among_least(self.means() - self.widths() if self.pulls.all() else self.pulls)

    def update(self, arm, cost):
        super().update(arm, cost)
        self.squares[arm] += cost * cost


@correct("moss", alpha="1", n="max(t - 1, 1)")
class AnytimeMOSS(TutorialUCB):
    def bonus(self, count):
        return math.sqrt(max(math.log(sum(self.counts) / len(self.counts) / count), 0) / count)


@correct("moss", n="T")
class HorizonMOSS(Moments):
    def __init__(self, arms, horizon, alpha):
        super().__init__(arms)
        self.share, self.alpha = horizon / arms, alpha

    def widths(self):
        return np.sqrt(self.alpha / self.pulls * (np.log(self.share) - np.log(self.pulls)).clip(0))


@faulty("moss", "rule", n="T")
class UnsharedMOSS(HorizonMOSS):
    """Does not divide the horizon by K."""

    def __init__(self, arms, horizon, alpha):
        super().__init__(arms, horizon * arms, alpha)


@faulty("moss", "rule", n="T")
class AbsoluteMOSS(HorizonMOSS):
    """Takes the logarithm's size, not its positive part."""

    def widths(self):
        return np.sqrt(self.alpha / self.pulls * np.abs(np.log(self.share / self.pulls)))


@faulty("moss", "rule", alpha="1", n="max(t - 1, 1)")
class WholeQuotientMOSS(TutorialUCB):
    """Divides in integers."""

    def bonus(self, count):
        return math.sqrt(math.log(max(sum(self.counts) // (len(self.counts) * count), 1)) / count)


@correct("ucb-v", zeta="1", n="max(t - 1, 1)")
class WelfordUCBV(Welford):
    def width(self, level, count, variance):
        return math.sqrt(2 * variance * level / count) + 3 * level / count


@correct("ucb-v", n="t")
class MomentUCBV(Moments):
    def __init__(self, arms, zeta):
        super().__init__(arms)
        self.zeta = zeta

    def widths(self):
        exploration = self.zeta * np.log(self.pulls.sum() + 1) / self.pulls
        return np.sqrt(2 * self.variances() * exploration) + 3 * exploration


@faulty("ucb-v", "rule", n="t")
class UncentredUCBV(MomentUCBV):
    """Takes the mean square for the variance."""

    def variances(self):
        return self.squares / self.pulls


@faulty("ucb-v", "rule", zeta="1", n="max(t - 1, 1)")
class BesselUCBV(WelfordUCBV):
    """Its variance divides by one less than the count."""

    def width(self, level, count, variance):
        return super().width(level, count, variance * count / max(count - 1, 1))


@faulty("ucb-v", "rule", zeta="1", n="max(t - 1, 1)")
class ShortUCBV(Welford):
    """Lacks the second term of the bonus."""

    def width(self, level, count, variance):
        return math.sqrt(2 * variance * level / count)


@correct("ucb-tuned", n="max(t - 1, 1)")
class WelfordTuned(Welford):
    def width(self, level, count, variance):
        return math.sqrt(level / count * min(0.25, variance + math.sqrt(2 * level / count)))


@correct("ucb-tuned", n="t")
class MomentTuned(Moments):
    def widths(self):
        ratio = np.log(self.pulls.sum() + 1) / self.pulls
        return np.sqrt(ratio) * np.sqrt(self.variances() + np.sqrt(2 * ratio)).clip(max=0.5)


@faulty("ucb-tuned", "rule", "max(variance(i)", n="max(t - 1, 1)")
class MaxTuned(Welford):
    """Takes the greater of 1/4 and its estimate."""

    def width(self, level, count, variance):
        return math.sqrt(level / count * max(0.25, variance + math.sqrt(2 * level / count)))


@faulty("ucb-tuned", "rule", n="max(t - 1, 1)")
class PlugInTuned(Welford):
    """Uses the variance itself, with no margin."""

    def width(self, level, count, variance):
        return math.sqrt(level / count * min(0.25, variance))


@faulty("ucb-tuned", "rule", n="t")
class DeviationTuned(MomentTuned):
    """Takes the standard deviation for the variance. The cap hides this until an arm has many draws."""

    def variances(self):
        return np.sqrt(super().variances())


# Epsilon-greedy


@correct("epsilon-greedy", untried="1")
class TutorialGreedy(RunningMeans):
    def __init__(self, arms, epsilon, seed=0):
        super().__init__(arms, seed)
        self.epsilon = epsilon

    def explore(self):
        return self.random.randrange(len(self.values))

    def sample(self):
        return self.explore() if self.random.random() < self.epsilon else self.any_best(self.values)


@correct("epsilon-greedy", epsilon="min(1, 5*K/t)", untried="0")
class DecayingGreedy(Sums):
    def share(self):
        return min(1, 5 * len(self.pulls) / (self.pulls.sum() + 1))

    def probabilities(self):
        p = np.full(len(self.pulls), self.share() / len(self.pulls))
        p[self.means().argmin()] += 1 - self.share()
        return p


@faulty("epsilon-greedy", "rule", untried="1")
class BackwardGreedy(TutorialGreedy):
    """Explores with probability 1 - epsilon."""

    def __init__(self, arms, epsilon, seed=0):
        super().__init__(arms, 1 - epsilon, seed)


@faulty("epsilon-greedy", "rule", untried="1")
class ShortRangeGreedy(TutorialGreedy):
    """Never explores the last arm."""

    def explore(self):
        return self.random.randrange(max(len(self.values) - 1, 1))


@faulty("epsilon-greedy", "rule", untried="1")
class LateCountGreedy(TutorialGreedy):
    """Its running mean divides by one more than the count."""

    def update(self, arm, reward):
        self.counts[arm] += 1
        self.values[arm] += (reward - self.values[arm]) / (self.counts[arm] + 1)


@faulty("epsilon-greedy", "rule", epsilon="min(1, 5*K/t)", untried="0")
class TotalsGreedy(DecayingGreedy):
    """Compares totals, not means."""

    def means(self):
        return self.totals


@faulty("epsilon-greedy", "rule", epsilon="min(1, 5*K/t)", untried="0")
class FlooredGreedy(DecayingGreedy):
    """Its share of exploration stops falling at 0.01."""

    def share(self):
        return max(super().share(), 0.01)


# Softmax


@correct("softmax", untried="1")
class Boltzmann(RunningMeans):
    def __init__(self, arms, temperature, seed=0):
        super().__init__(arms, seed)
        self.temperature = temperature

    def probabilities(self):
        return softmax([value / self.temperature for value in self.values])

    def sample(self):
        return self.random.choices(range(len(self.values)), self.probabilities())[0]


@correct("softmax", temperature="1/log(t + 1)", untried="1/2")
class AnnealedSoftmax(Sums):
    def probabilities(self):
        return gibbs(-math.log(self.pulls.sum() + 2) * self.means(untried=0.5))


@correct("softmax", temperature="0.2", untried="1")
class RacingSoftmax(RunningMeans):
    """Draws by a race of exponential clocks."""

    def sample(self):
        clocks = [self.random.expovariate(math.exp(5 * value)) for value in self.values]
        return clocks.index(min(clocks))


@faulty("softmax", "rule", untried="1")
class TimesTemperature(Boltzmann):
    """Multiplies by the temperature."""

    def probabilities(self):
        return softmax([value * self.temperature for value in self.values])


@faulty("softmax", "rule", untried="1")
class SharedCountSoftmax(Boltzmann):
    """Its running mean divides by all the draws, not the arm's."""

    def update(self, arm, reward):
        self.counts[arm] += 1
        self.values[arm] += (reward - self.values[arm]) / sum(self.counts)


@faulty("softmax", "numerics", temperature="0.001", untried="1")
class OverflowingSoftmax(Boltzmann):
    """Does not subtract the largest exponent, and overflows when it is cold."""

    def __init__(self, arms, seed=0):
        super().__init__(arms, 0.001, seed)

    def probabilities(self):
        weights = [math.exp(value / self.temperature) for value in self.values]
        return [weight / sum(weights) for weight in weights]


@faulty("softmax", "rule", untried="1")
class HalfPrecisionSoftmax(Boltzmann):
    """Its counts are float16, and stop at 2,048."""

    def update(self, arm, reward):
        self.counts[arm] = min(self.counts[arm], 2047)
        super().update(arm, reward)


# Explore, then commit


@correct("explore-then-commit")
class RoundRobinThenBest:
    def __init__(self, arms, m):
        self.trial_length, self.round, self.earned = math.ceil(m) * arms, 0, [0.0] * arms

    def sample(self):
        if self.round < self.trial_length:
            return self.round % len(self.earned)
        return max(range(len(self.earned)), key=self.earned.__getitem__)

    def update(self, arm, reward):
        if self.round < self.trial_length:
            self.earned[arm] += reward
        self.round += 1


@correct("explore-then-commit", m="20")
class ABTest(Sums):
    """Tries the least tried arms at random."""

    winner = None

    def __init__(self, arms, samples=20):
        super().__init__(arms)
        self.samples = samples

    def probabilities(self):
        return among_least(self.pulls) if self.winner is None else self.winner

    def done(self):
        return self.pulls.min() >= self.samples

    def update(self, arm, cost):
        super().update(arm, cost)
        if self.winner is None and self.done():
            self.winner = np.arange(len(self.pulls)) == self.means().argmin()
            self.winner = self.winner.astype(float)


@faulty("explore-then-commit", "rule", m="20")
class NeverCommits(ABTest):
    """Goes on comparing the means after the trial."""

    def update(self, arm, cost):
        self.winner = None
        super().update(arm, cost)


@faulty("explore-then-commit", "rule", m="20")
class EarlyCommit(ABTest):
    """Commits when any arm has had its draws."""

    def done(self):
        return self.pulls.max() >= self.samples


@faulty("explore-then-commit", "rule")
class OneRoundMore(RoundRobinThenBest):
    """Its trial is one round too long."""

    def __init__(self, arms, m):
        super().__init__(arms, m)
        self.trial_length += 1
