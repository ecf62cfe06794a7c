"""The library's full-feedback rules from their descriptions, in mpmath. It shares no code with the kit.

An oracle keeps no state: it gives the next distribution from the whole past, a list of `Round`s. So most are
in a closed form, where the rule file has a recurrence.
"""

from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from oracle import mp, number, shares

NOISE = mp.mpf(10) ** -60  # anything smaller is a 0 that rounding has missed


class Round(NamedTuple):
    played: list
    costs: list  # of Fractions

    def regret(self, arm):
        return mp.fsum(p * number(cost - self.costs[arm]) for p, cost in zip(*self, strict=True))


def given(value, default):
    return default if value is None else number(value)


def each_arm(values, K, default):
    return [default] * K if values is None else list(map(number, values[:K]))


def gibbs(scores):
    return shares([mp.exp(score) for score in scores])


def shares_or_uniform(weights):
    return shares(weights if any(weights) else [mp.one] * len(weights))


def first_least(levels):
    first = next(arm for arm, level in enumerate(levels) if level <= min(levels) + NOISE)
    return [mp.mpf(arm == first) for arm in range(len(levels))]


def totals(K, past):
    return [number(sum((each.costs[arm] for each in past), Fraction(0))) for arm in range(K)]


def regrets(K, past):
    """Each arm's, round by round."""
    return [[each.regret(arm) for each in past] for arm in range(K)]


def positive(x):
    return x if x > NOISE else mp.zero


def capped_rate(K, T):
    return min(mp.mpf(0.5), mp.sqrt(mp.log(K) / T))


def follow_the_leader(K, T, past):
    return first_least(totals(K, past))


def follow_the_leaders(K, T, past):
    spent = totals(K, past)
    return [mp.mpf(total == min(spent)) / spent.count(min(spent)) for total in spent]


def hedge(K, T, past, eta=None):
    return gibbs(-given(eta, mp.sqrt(2 * mp.log(K) / T)) * total for total in totals(K, past))


def hedge_prior(K, T, past, eta=None, prior=None):
    likelihoods = hedge(K, T, past, eta)
    return shares([a * b for a, b in zip(each_arm(prior, K, 1), likelihoods, strict=True)])


def randomized_weighted_majority(K, T, past, eta=None):
    return shares([(1 - given(eta, capped_rate(K, T))) ** total for total in totals(K, past)])


def multiplicative_weights(K, T, past, eta=None):
    eta = given(eta, capped_rate(K, T))
    return shares([mp.fprod(1 - eta * number(each.costs[arm]) for each in past) for arm in range(K)])


def prod(K, T, past, eta=None):
    eta = given(eta, capped_rate(K, T))
    return gibbs(mp.fsum(mp.log1p(eta * number(1 - each.costs[arm])) for each in past) for arm in range(K))


def doubling_trick(K, T, past, eta=None):
    first = 2 ** ((len(past) + 1).bit_length() - 1)  # of this period, which has as many rounds
    rate = given(eta, mp.sqrt(8 * mp.log(K))) / mp.sqrt(first)
    return gibbs(-rate * total for total in totals(K, past[first - 1 :]))


def adahedge(K, T, past):
    """A round's mix loss is the rise of the soft minimum of the totals."""

    def soft_minimum(gaps, spent):
        if not gaps:
            return min(spent)
        return -mp.log(mp.fsum(mp.exp(-mp.log(K) / gaps * total) for total in spent)) * gaps / mp.log(K)

    gaps = mp.zero
    for count, (played, costs) in enumerate(past):
        before, after = (soft_minimum(gaps, totals(K, past[:end])) for end in (count, count + 1))
        gaps += positive(mp.fdot(played, map(number, costs)) - (after - before))
    if not gaps:
        return follow_the_leaders(K, T, past)
    return shares([mp.mpf(K) ** (-total / gaps) for total in totals(K, past)])


def fixed_share(K, T, past, eta=None, alpha=None):
    """A Bayesian forecast: in each round the best arm is drawn afresh with probability alpha."""
    alpha = given(alpha, mp.one / (T - 1) if T > 1 else mp.one)
    entropy = -mp.fsum(x * mp.log(x) for x in (alpha, 1 - alpha) if x)
    switches = alpha * (T - 1)
    eta = given(eta, mp.sqrt(8 * ((switches + 1) * mp.log(K) + (T - 1) * entropy) / T))
    fresh = [mp.one]  # the weight of the sequences that are drawn afresh after so many rounds
    for now in range(len(past) + 1):
        weights = [mp.zero] * K
        for since, weight in enumerate(fresh):
            for arm, total in enumerate(totals(K, past[since:now])):
                stays = (1 - alpha) ** (now - since - 1) if now > since else 1
                weights[arm] += weight * stays * mp.exp(-eta * total) / K
        if now:
            fresh.append(alpha * mp.fsum(weights))
            weights = [(1 - alpha) * weight + fresh[-1] / K for weight in weights]
    return shares(weights)


def optimistic_hedge(K, T, past, eta=None):
    return gibbs(-given(eta, mp.sqrt(mp.log(K) / T)) * total for total in totals(K, past + past[-1:]))


def regret_matching(K, T, past):
    return shares_or_uniform([positive(mp.fsum(own)) for own in regrets(K, past)])


def regret_matching_plus(K, T, past):
    """An arm's weight is its greatest regret over any stretch of rounds that ends now."""
    stretches = ([mp.fsum(own[since:]) for since in range(len(past) + 1)] for own in regrets(K, past))
    return shares_or_uniform([positive(max(sums)) for sums in stretches])


def predictive_regret_matching_plus(K, T, past):
    """As above, but every stretch has the last round once more."""
    stretches = (
        [mp.fsum(own[since:] + own[-1:]) for since in range(len(past) + 1)] for own in regrets(K, past)
    )
    return shares_or_uniform([positive(max(sums)) for sums in stretches])


def discounted_regret_matching(K, T, past, alpha=Fraction(3, 2), beta=0):
    def discounted(own):
        total = mp.zero
        for t, regret in enumerate(own, start=1):
            total = (total + regret) / (1 + mp.mpf(t) ** -number(alpha if total + regret > 0 else beta))
        return total

    return shares_or_uniform([positive(discounted(own)) for own in regrets(K, past)])


def polynomial_weights(K, T, past, q=None):
    q = given(q, 2 * mp.log(K) if K >= 3 else mp.mpf(2))
    return shares_or_uniform([chance ** (q - 1) for chance in regret_matching(K, T, past)])


def gradient_descent(K, T, past, eta=None):
    if not past:
        return [mp.one / K] * K
    eta = given(eta, 1 / mp.sqrt(len(past)))
    return _nearest([p - eta * number(cost) for p, cost in zip(*past[-1], strict=True)])


def dual_averaging(K, T, past, eta=None):
    eta = given(eta, 1 / mp.sqrt(K * (len(past) + 1)))
    return _nearest([-eta * total for total in totals(K, past)])


def _nearest(point):
    K = len(point)
    faces = (face for size in range(1, K + 1) for face in combinations(range(K), size))
    feet = [foot for face in faces if min(foot := _foot(point, face)) >= 0]
    return min(feet, key=lambda foot: mp.fsum((a - b) ** 2 for a, b in zip(foot, point, strict=True)))


def _foot(point, face):
    """The nearest point of the plane through a face of the simplex."""
    excess = (mp.fsum(point[arm] for arm in face) - 1) / len(face)
    return [x - excess if arm in face else mp.zero for arm, x in enumerate(point)]


def ml_prod(K, T, past, eta=None):
    arms = zip(each_arm(eta, K, capped_rate(K, T)), regrets(K, past), strict=True)
    return shares_or_uniform([rate * mp.fprod(1 + rate * r for r in own) for rate, own in arms])


def ml_poly(K, T, past):
    return shares_or_uniform([positive(mp.fsum(own)) / (1 + mp.fdot(own, own)) for own in regrets(K, past)])


def boa(K, T, past, eta=None):
    eta = given(eta, capped_rate(K, T))
    return gibbs(-eta * mp.fsum(-r * (1 - eta * r) for r in own) for own in regrets(K, past))


def adanormalhedge(K, T, past):
    def potential(R, C):
        return mp.exp(positive(R) ** 2 / (3 * C))

    sums = [(mp.fsum(own), mp.fsum(own, absolute=True)) for own in regrets(K, past)]
    return shares_or_uniform([(potential(R + 1, C + 1) - potential(R - 1, C + 1)) / 2 for R, C in sums])
