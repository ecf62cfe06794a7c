"""SMPyBandits' policies. Version 0.9.7 imports only with scipy < 1.14."""

from __future__ import annotations

from typing import Any

from SMPyBandits import Policies


class _Policy:
    def __init__(self, policy: Any) -> None:
        self.policy = policy
        policy.startGame()

    def sample(self) -> Any:
        return self.policy.choice()

    def update(self, arm: int, reward: float) -> None:
        self.policy.getReward(arm, reward)


class _Trusting(_Policy):
    """Its `choice` visits each arm once before it starts to draw from `trusts`."""

    def probabilities(self) -> Any:
        return self.policy.trusts


class UCB(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.UCB(arms))


class UCBrandomInit(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.UCBrandomInit(arms))


class UCBalpha(_Policy):
    def __init__(self, arms: int, alpha: float = 2) -> None:
        super().__init__(Policies.UCBalpha(arms, alpha=2 * alpha))


class UCBH(_Policy):
    def __init__(self, arms: int, horizon: int, alpha: float = 2) -> None:
        super().__init__(Policies.UCBH(arms, horizon, alpha=2 * alpha))


class EmpiricalMeans(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.EmpiricalMeans(arms))


class UCBplus(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.UCBplus(arms))


class UCBV(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.UCBV(arms))


class UCBVtuned(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.UCBVtuned(arms))


class MOSS(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.MOSS(arms))


class MOSSH(_Policy):
    def __init__(self, arms: int, horizon: int) -> None:
        super().__init__(Policies.MOSSH(arms, horizon))


class MOSSAnytime(_Policy):
    def __init__(self, arms: int, alpha: float = 1) -> None:
        super().__init__(Policies.MOSSAnytime(arms, alpha=2 * alpha - 1))


class EpsilonGreedy(_Policy):
    def __init__(self, arms: int, epsilon: float = 0.1) -> None:
        super().__init__(Policies.EpsilonGreedy(arms, epsilon))


class EpsilonDecreasing(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.EpsilonDecreasing(arms, epsilon=10))


class EpsilonExpDecreasing(_Policy):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.EpsilonExpDecreasing(arms, epsilon=0.9, decreasingRate=0.001))


class EpsilonFirst(_Policy):
    def __init__(self, arms: int, horizon: int) -> None:
        super().__init__(Policies.EpsilonFirst(arms, horizon, epsilon=0.25))


class ETC_FixedBudget(_Policy):
    """At these settings it should try each arm 39 times."""

    def __init__(self, arms: int) -> None:
        super().__init__(Policies.ETC_FixedBudget(arms, horizon=1000, gap=0.5))


class Softmax(_Trusting):
    def __init__(self, arms: int, temperature: float = 0.1) -> None:
        super().__init__(Policies.Softmax(arms, temperature))


class SoftmaxWithHorizon(_Trusting):
    def __init__(self, arms: int, horizon: int) -> None:
        super().__init__(Policies.SoftmaxWithHorizon(arms, horizon))


class SoftmaxDecreasing(_Trusting):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.SoftmaxDecreasing(arms))


class Exp3(_Trusting):
    def __init__(self, arms: int, gamma: float = 0.01) -> None:
        super().__init__(Policies.Exp3(arms, gamma=gamma))


class Exp3WithHorizon(_Trusting):
    def __init__(self, arms: int, horizon: int) -> None:
        super().__init__(Policies.Exp3WithHorizon(arms, horizon))


class Exp3Decreasing(_Trusting):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.Exp3Decreasing(arms))


class Exp3S(_Trusting):
    def __init__(self, arms: int, gamma: float = 0.1, alpha: float = 0.001) -> None:
        super().__init__(Policies.Exp3S(arms, gamma=gamma, alpha=alpha))


class TsallisInf(_Trusting):
    def __init__(self, arms: int) -> None:
        super().__init__(Policies.TsallisInf(arms))
