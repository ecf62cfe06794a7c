"""Rules that are not in the library. Their files are in `rules/`."""

import math
import random
from collections import deque

import numpy as np
import scipy

from zoo.correct import softmax
from zoo.exponential import gibbs
from zoo.potentials import dot, shares
from zoo.specimen import correct, faulty


@correct("discounted-hedge.toml")
class FadingHedge:
    def __init__(self, arms, eta, discount):
        self.eta, self.discount, self.logs = eta, discount, np.zeros(arms)

    def probabilities(self):
        return gibbs(self.logs)

    def update(self, costs):
        self.logs = self.discount * self.logs - self.eta * np.asarray(costs)


@correct("discounted-hedge.toml", eta="1/2", discount="0.9")
class TemperedWeights:
    def __init__(self, arms):
        self.p = [1 / arms] * arms

    def probabilities(self):
        return self.p

    def update(self, rewards):
        self.p = shares([p**0.9 * math.exp(reward / 2) for p, reward in zip(self.p, rewards, strict=True)])


@faulty("discounted-hedge.toml", "rule")
class FadesTooSoon(FadingHedge):
    """Discounts the new costs too."""

    def update(self, costs):
        self.logs = self.discount * (self.logs - self.eta * np.asarray(costs))


@faulty("discounted-hedge.toml", "rule")
class MovingAverageHedge(FadingHedge):
    """Keeps a moving average, not a discounted total."""

    def update(self, costs):
        super().update((1 - self.discount) * np.asarray(costs))


@correct("variable-share.toml", eta="1", alpha="0.05")
class VariableShare:
    """An arm that costs nothing shares nothing, so a starved arm needs logarithms."""

    def __init__(self, arms):
        self.logs = np.zeros(arms)

    def probabilities(self):
        return gibbs(self.logs)

    def log_kept(self, costs):
        return costs * math.log(0.95)

    def update(self, costs):
        moved, kept = self.logs - costs, self.log_kept(np.asarray(costs))
        with np.errstate(divide="ignore"):
            pool = np.logaddexp.reduce(moved + np.log(-np.expm1(kept)))
        self.logs = np.logaddexp(moved + kept, pool - math.log(len(costs)))
        self.logs -= self.logs.max()


@faulty("variable-share.toml", "rule", eta="1", alpha="0.05")
class LinearShare(VariableShare):
    """Keeps 1 - alpha*cost, which is right only for costs of 0 and 1."""

    def log_kept(self, costs):
        return np.log1p(-0.05 * costs)


@faulty("variable-share.toml", "rule", eta="1", alpha="0.05")
class ConstantShare(VariableShare):
    """Shares the same part whatever the cost."""

    def log_kept(self, costs):
        return super().log_kept(np.ones(len(costs)))


@correct("coin-betting.toml")
class CoinBettor:
    def __init__(self, arms):
        self.round, self.winnings, self.heads = 1, [0.0] * arms, [0.0] * arms

    def bets(self):
        return [heads * (1 + won) / self.round for heads, won in zip(self.heads, self.winnings, strict=True)]

    def probabilities(self):
        return shares([max(bet, 0.0) for bet in self.bets()])

    def coin(self, regret, bet):
        return regret if bet > 0 else max(regret, 0.0)

    def update(self, rewards):
        earned = dot(self.probabilities(), rewards)
        for arm, bet in enumerate(self.bets()):
            coin = self.coin(rewards[arm] - earned, bet)
            self.winnings[arm] += coin * bet
            self.heads[arm] += coin
        self.round += 1


@faulty("coin-betting.toml", "rule", "coin(i) = loss - c(i)`")
class UnclippedBettor(CoinBettor):
    """Does not clip the coin of an arm that bets nothing."""

    def coin(self, regret, bet):
        return regret


@faulty("coin-betting.toml", "rule", "(t + 1)")
class LaplaceBettor(CoinBettor):
    """Divides by t + 1."""

    def __init__(self, arms):
        super().__init__(arms)
        self.round = 2


@correct("log-barrier.toml")
class BarrierDescent:
    """The mirror descent form, which keeps only the inverse probabilities."""

    def __init__(self, arms, eta):
        self.eta, self.inverses = eta, np.full(arms, float(arms))

    def probabilities(self):
        return 1 / self.inverses

    def normalised(self, inverses):
        inverses = inverses - inverses.min() + 1
        while (excess := np.sum(1 / inverses) - 1) > 1e-14:
            inverses += excess / np.sum(inverses**-2)
        return inverses

    def update(self, arm, cost):
        self.inverses[arm] *= 1 + self.eta * cost
        self.inverses = self.normalised(self.inverses)


@faulty("log-barrier.toml", "rule")
class RescaledBarrier(BarrierDescent):
    """Rescales instead of solving for the shift."""

    def normalised(self, inverses):
        return inverses * np.sum(1 / inverses)


@faulty("log-barrier.toml", "rule")
class UndividedBarrier(BarrierDescent):
    """Does not divide by the probability."""

    def update(self, arm, cost):
        super().update(arm, cost / self.inverses[arm])


@correct("gradient-bandit.toml")
class GradientBandit:
    def __init__(self, arms, step):
        self.step, self.preferences, self.rounds, self.baseline = step, [0.0] * arms, 0, 0.0

    def probabilities(self):
        return softmax(self.preferences)

    def advantage(self, reward):
        self.rounds += 1
        self.baseline += (reward - self.baseline) / self.rounds
        return reward - self.baseline

    def update(self, arm, reward):
        push = self.step * self.advantage(reward)
        for each, p in enumerate(self.probabilities()):
            self.preferences[each] += push * (1 - p) if each == arm else -push * p


@faulty("gradient-bandit.toml", "rule")
class StaleBaseline(GradientBandit):
    """Its baseline leaves out the present reward."""

    def advantage(self, reward):
        before = self.baseline
        super().advantage(reward)
        return reward - before


@faulty("gradient-bandit.toml", "rule")
class DrawnPreferenceOnly(GradientBandit):
    """Does not lower the other arms' preferences."""

    def update(self, arm, reward):
        self.preferences[arm] += self.step * self.advantage(reward) * (1 - self.probabilities()[arm])


@correct("reward-inaction.toml")
class Automaton:
    def __init__(self, arms, rate, seed=0):
        self.rate, self.p, self.random = rate, np.full(arms, 1 / arms), random.Random(seed)

    def probabilities(self):
        return self.p

    def sample(self):
        return self.random.choices(range(len(self.p)), self.p)[0]

    def update(self, arm, reward):
        self.p = self.p * (1 - self.rate * reward)
        self.p[arm] += self.rate * reward


@faulty("reward-inaction.toml", "rule")
class BinaryAutomaton(Automaton):
    """Rounds each reward to a success or a failure."""

    def update(self, arm, reward):
        super().update(arm, round(reward))


@faulty("reward-inaction.toml", "sampler")
class RejectingAutomaton(Automaton):
    """Draws by rejection, but gives up after three tries."""

    def sample(self):
        for _ in range(3):
            arm = self.random.randrange(len(self.p))
            if self.random.random() < self.p[arm]:
                break
        return arm


@correct("recency-greedy.toml")
class RecencyGreedy:
    def __init__(self, arms, epsilon, step, seed=0):
        self.epsilon, self.step, self.q, self.random = epsilon, step, [1.0] * arms, random.Random(seed)

    def sample(self):
        if self.random.random() < self.epsilon:
            return self.random.randrange(len(self.q))
        return max(range(len(self.q)), key=lambda arm: (self.q[arm], self.random.random()))

    def update(self, arm, reward):
        self.q[arm] = (1 - self.step) * self.q[arm] + self.step * reward


@faulty("recency-greedy.toml", "rule")
class SwappedStep(RecencyGreedy):
    """Gives the old average the weight of the new reward."""

    def update(self, arm, reward):
        self.q[arm] = self.step * self.q[arm] + (1 - self.step) * reward


@faulty("recency-greedy.toml", "rule")
class ExploresOthersOnly(RecencyGreedy):
    """Its exploring draw leaves out the greedy arm."""

    def sample(self):
        greedy = self.q.index(max(self.q))
        others = [arm for arm in range(len(self.q)) if arm != greedy]
        return self.random.choice(others) if others and self.random.random() < self.epsilon else greedy


@correct("successive-elimination.toml")
class Elimination:
    def __init__(self, arms, horizon, width):
        self.level, self.passes = width * math.log(horizon), 0
        self.earned, self.waiting = dict.fromkeys(range(arms), 0.0), deque(range(arms))

    def sample(self):
        return self.waiting[0]

    def radius(self):
        return math.sqrt(self.level / self.passes)

    def update(self, arm, reward):
        self.earned[arm] += reward
        self.waiting.remove(arm)
        if not self.waiting:
            self.passes += 1
            bar = max(self.earned.values()) / self.passes - self.radius()
            self.earned = {each: x for each, x in self.earned.items() if x / self.passes >= bar}
            self.waiting.extend(self.earned)


@faulty("successive-elimination.toml", "rule")
class WideElimination(Elimination):
    """Counts the radius twice."""

    def radius(self):
        return 2 * super().radius()


@faulty("successive-elimination.toml", "rule")
class RootlessElimination(Elimination):
    """Divides by the passes outside the root."""

    def radius(self):
        return math.sqrt(self.level) / self.passes


@correct("kl-ucb.toml")
class SmoothedKLUCB:
    """Each arm starts with half a win from one draw."""

    halvings = 52

    def __init__(self, arms, level):
        self.level, self.round, self.draws, self.wins = level, 1, np.ones(arms), np.full(arms, 0.5)

    def divergence(self, mean, other):
        return scipy.special.rel_entr(mean, other) + scipy.special.rel_entr(1 - mean, 1 - other)

    def sample(self):
        means, room = self.wins / self.draws, self.level * math.log(self.round + 1) / self.draws
        index, step = means, 1 - means
        for _ in range(self.halvings):
            step = step / 2
            index = index + step * (self.divergence(means, index + step) <= room)
        return int(index.argmax())

    def update(self, arm, reward):
        self.round += 1
        self.draws[arm] += 1
        self.wins[arm] += reward


@faulty("kl-ucb.toml", "rule")
class SwappedDivergence(SmoothedKLUCB):
    """The divergence has its arguments the wrong way round."""

    def divergence(self, mean, other):
        return super().divergence(other, mean)


@faulty("kl-ucb.toml", "rule")
class CoarseKLUCB(SmoothedKLUCB):
    """Bisects only six times."""

    halvings = 6


@correct("forgiving-majority.toml")
class ForgivingVote:
    def __init__(self, arms, eta, memory):
        self.eta, self.memory, self.credit = eta, memory, np.zeros(arms)

    def predict(self, advice):
        return int(gibbs(self.eta * self.credit) @ advice > 0.5)

    def update(self, advice, outcome):
        self.credit = self.memory * self.credit + np.equal(advice, outcome)


@faulty("forgiving-majority.toml", "rule")
class UnforgivingVote(ForgivingVote):
    """Ignores its memory, and never forgets."""

    def __init__(self, arms, eta, memory):
        super().__init__(arms, eta, 1)


@faulty("forgiving-majority.toml", "rule")
class LinearVote(ForgivingVote):
    """Votes with the credits themselves, not their exponentials."""

    def predict(self, advice):
        return int(2 * self.credit @ advice > self.credit.sum())
