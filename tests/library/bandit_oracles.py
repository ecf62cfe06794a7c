"""The library's bandit rules from their descriptions, in mpmath. It shares no code with the kit.

An oracle gives the next distribution from the whole past, a list of `Draw`s. Those whose sources speak of
rewards are written with rewards.
"""

from fractions import Fraction
from statistics import mean, pvariance
from typing import NamedTuple

from library.full_oracles import first_least, gibbs, given
from oracle import mp, number, shares


class Draw(NamedTuple):
    played: list
    arm: int
    cost: Fraction


def mixed(distribution, gamma):
    return [p + gamma * (mp.one / len(distribution) - p) for p in distribution]


def first_greatest(scores):
    return first_least([-score for score in scores])


def estimated_costs(K, past, shift=0):
    own = ([each for each in past if each.arm == arm] for arm in range(K))
    return [mp.fsum(number(each.cost) / (each.played[each.arm] + shift) for each in draws) for draws in own]


def estimated_rewards(K, past):
    return estimated_costs(K, [each._replace(cost=1 - each.cost) for each in past])


def rewards(K, past):
    return [[1 - each.cost for each in past if each.arm == arm] for arm in range(K)]


def mean_rewards(K, past, untried):
    return [number(sum(own) / len(own)) if own else 1 - number(untried) for own in rewards(K, past)]


def auer_gamma(K, T):
    return min(mp.one, mp.sqrt(K * mp.log(K) / (mp.expm1(1) * T)))


def exp3(K, T, past, eta=None):
    return exp3_ix(K, T, past, eta, gamma=0)


def exp3_ix(K, T, past, eta=None, gamma=None):
    eta = given(eta, mp.sqrt(2 * mp.log(K) / (K * T)))
    return gibbs(-eta * total for total in estimated_costs(K, past, given(gamma, eta / 2)))


def exp3_auer(K, T, past, gamma=None):
    return exp3_gains(K, T, past, gamma=gamma)


def exp3_gains(K, T, past, eta=None, gamma=None):
    gamma = given(gamma, auer_gamma(K, T))
    return mixed(gibbs(given(eta, gamma / K) * total for total in estimated_rewards(K, past)), gamma)


def exp3_costs(K, T, past, eta=None, gamma=None):
    gamma = given(gamma, auer_gamma(K, T))
    return mixed(gibbs(-given(eta, gamma / K) * total for total in estimated_costs(K, past)), gamma)


def exp3_p(K, T, past, eta=None, gamma=None, beta=None):
    unit = mp.sqrt(mp.log(K) / (K * T))
    eta, beta = given(eta, unit * 95 / 100), given(beta, unit)
    bonuses = [beta * mp.fsum(1 / each.played[arm] for each in past) for arm in range(K)]
    scores = (eta * (total + bonus) for total, bonus in zip(estimated_rewards(K, past), bonuses, strict=True))
    return mixed(gibbs(scores), given(gamma, min(mp.one, K * unit * 105 / 100)))


def exp3_s(K, T, past, gamma=None, alpha=None):
    """The weights are normalised in every round."""
    gamma = given(gamma, min(mp.one, mp.sqrt(K * (mp.log(K) + mp.log(T)) / T)))
    weights = [mp.one / K] * K
    for played, arm, cost in past:
        weights[arm] *= mp.exp(gamma * number(1 - cost) / (K * played[arm]))
        weights = shares([weight + mp.e * given(alpha, mp.one / T) / K for weight in weights])
    return mixed(weights, gamma)


def tsallis_inf(K, T, past, eta=None):
    """Newton's method on the leader's 1/sqrt(p). The total is convex in it, so the steps never overshoot."""
    eta, spent = given(eta, 2 / mp.sqrt(len(past) + 1)), estimated_costs(K, past)
    lags, root, step = [eta * (total - min(spent)) / 2 for total in spent], mp.one, mp.one
    while abs(step) > mp.mpf(10) ** -75:
        squares, cubes = (mp.fsum((root + lag) ** -power for lag in lags) for power in (2, 3))
        step = (squares - 1) / (2 * cubes)
        root += step
    return [(root + lag) ** -2 for lag in lags]


def ucb1(K, T, past, alpha=2, n=None):
    if len(past) < K:
        return [mp.mpf(arm == len(past)) for arm in range(K)]
    level = number(alpha) * mp.log(given(n, len(past)))
    return first_greatest(number(sum(own) / len(own)) + mp.sqrt(level / len(own)) for own in rewards(K, past))


def epsilon_greedy(K, T, past, epsilon=None, untried=1):
    t = len(past) + 1
    epsilon = given(epsilon, min(mp.one, mp.cbrt(K * mp.log(t)) / mp.cbrt(t)))
    return mixed(first_greatest(mean_rewards(K, past, untried)), epsilon)


def softmax(K, T, past, temperature=Fraction(1, 10), untried=1):
    return gibbs(each / number(temperature) for each in mean_rewards(K, past, untried))


def explore_then_commit(K, T, past, m=None):
    m = m or next(m for m in range(1, T + 1) if m**3 * K**2 >= T**2 * mp.log(T))
    if len(past) < m * K:
        return [mp.mpf(arm == len(past) % K) for arm in range(K)]
    return first_greatest(number(sum(own)) for own in rewards(K, past[: m * K]))


def _optimistic(K, past, bonus):
    """`bonus` takes an arm's number of draws, and the variance of its rewards."""
    if len(past) < K:
        return [mp.mpf(arm == len(past)) for arm in range(K)]
    return first_greatest(
        number(mean(own)) + bonus(len(own), number(pvariance(own))) for own in rewards(K, past)
    )


def moss(K, T, past, alpha=1, n=None):
    share = given(n, mp.mpf(T)) / K
    return _optimistic(
        K, past, lambda s, _: mp.sqrt(number(alpha) * mp.log(share / s) / s) if s < share else 0
    )


def ucb_v(K, T, past, zeta=Fraction(6, 5), n=None):
    exploration = number(zeta) * mp.log(given(n, len(past)))
    return _optimistic(
        K, past, lambda s, variance: (mp.sqrt(2 * variance * exploration * s) + 3 * exploration) / s
    )


def ucb_tuned(K, T, past, n=None):
    level = mp.log(given(n, len(past)))
    return _optimistic(
        K, past, lambda s, variance: mp.sqrt(level / s * min(0.25, variance + mp.sqrt(2 * level / s)))
    )
