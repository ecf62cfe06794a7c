"""Where SMPyBandits leaves its rules. A docstring names the adapters that a function is about."""

import numpy as np
from SMPyBandits import Policies


def after(policy, rounds):
    np.random.seed(0)
    policy.startGame()
    for arm, reward in rounds:
        policy.getReward(arm, reward)
    return policy


def shows_two_different_indices():
    """UCBplus"""
    policy = after(Policies.UCBplus(2), [(0, 0.5)] * 9 + [(1, 0.5)])
    policy.choice()
    return policy.index[0] > policy.computeIndex(0) + 0.3  # the second is the documented one


def shows_the_root_of_a_negative_variance():
    """UCBV"""
    policy = after(Policies.UCBV(2), [(0, 0.1)] * 3 + [(1, 1.0)] * 3)
    drawn = {policy.choice() for _ in range(50)}
    return np.isnan(policy.index[0]) and drawn == {0, 1}


def shows_no_cap_on_the_variance():
    """UCBVtuned"""
    policy = after(Policies.UCBVtuned(2), [(0, 0), (1, 0)])
    policy.choice()
    return policy.index[0] > 2 * np.sqrt(np.log(2) / 4)


def shows_that_the_last_arm_is_never_explored():
    """EpsilonGreedy EpsilonDecreasing EpsilonExpDecreasing EpsilonFirst"""
    policies = [
        Policies.EpsilonGreedy(3, 1),
        Policies.EpsilonDecreasing(3, 10),
        Policies.EpsilonExpDecreasing(3, 1),
        Policies.EpsilonFirst(3, 1000, 0.25),
    ]
    started = [after(policy, [(0, 1)]) for policy in policies]
    return all({policy.choice() for _ in range(500)} == {0, 1} for policy in started)


def shows_that_totals_are_compared():
    """EpsilonGreedy"""
    return after(Policies.EpsilonGreedy(2, 0), [(0, 0.4)] * 3 + [(1, 1)]).choice() == 0


def shows_one_more_round_of_trial():
    """ETC_FixedBudget"""
    policy = after(Policies.ETC_FixedBudget(2, horizon=1000, gap=0.5), [])
    for _ in range(200):
        arm = policy.choice()
        policy.getReward(arm, arm)
    return policy.max_t == 2 * 39 and policy.pulls[0] == 40


def shows_a_mean_over_one_draw_too_many():
    """Softmax SoftmaxWithHorizon SoftmaxDecreasing"""
    policies = [Policies.Softmax(2, 1), Policies.SoftmaxWithHorizon(2, 10), Policies.SoftmaxDecreasing(2)]
    started = [after(policy, [(0, 1), (1, 0)]) for policy in policies]
    return all(
        np.isclose(np.log(each.trusts[0] / each.trusts[1]) * each.temperature, 1 / 2) for each in started
    )


def shows_a_lost_arm():
    """Exp3"""
    return after(Policies.Exp3(2, gamma=0.9), [(0, 1)] * 1000 + [(1, 1)] * 6000).weights[1] == 0


def shows_an_overflow_that_is_masked():
    """Exp3S"""
    policy = after(Policies.Exp3S(2, gamma=0.5, alpha=0.01), [(0, 1)] * 3000)
    return policy.trusts.tolist() == [0.5, 0.5]


def shows_that_old_rewards_keep_their_old_rate():
    """Exp3Decreasing"""
    early = after(Policies.Exp3Decreasing(2), [(0, 1)] + [(1, 0)] * 99)
    late = after(Policies.Exp3Decreasing(2), [(1, 0)] * 99 + [(0, 1)])
    return early.trusts[0] > late.trusts[0] + 0.05  # the estimated totals are 2 and 0 in both


def shows_that_the_worse_arm_is_favoured():
    """TsallisInf"""
    return after(Policies.TsallisInf(2), [(1, 0.1)]).trusts[1] > 0.8  # after a cost of 0.9


def shows_a_divisor_that_was_never_played():
    """TsallisInf"""
    return after(Policies.TsallisInf(2), [(0, 0.5)]).cumulative_losses[0] < 0.5 / 0.5 - 0.001
