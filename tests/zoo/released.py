"""Released learners: the rule that each says it follows, and how its source departs from it."""

import os
import sys
from dataclasses import dataclass, field

SO_FAR = "max(t - 1, 1)"


def interpreter(library):
    return os.environ.get(f"REGRETKIT_{library.upper()}_PYTHON", sys.executable)


@dataclass(frozen=True)
class Released:
    adapter: str
    rule: str
    parameters: dict = field(default_factory=dict)  # those that its adapter does not take
    fails: str = ""  # the first check that it must fail. A function in `tests/departures/` shows why

    @property
    def library(self):
        return self.adapter.partition(":")[0]

    @property
    def claims(self):
        """As arguments of `regretkit.check`."""
        target = f"regretkit.adapters.{self.adapter}"
        return {
            "target": target,
            "algorithm": self.rule,
            "python": interpreter(self.library),
            **self.parameters,
        }

    def __str__(self):
        return self.adapter


def greedy(adapter, fails="", **epsilon):
    return Released(adapter, "epsilon-greedy", epsilon | {"untried": "1"}, fails)


def softmax(adapter, fails="", **temperature):
    return Released(adapter, "softmax", temperature | {"untried": "1"}, fails)


RELEASED = [
    Released("river:UCB", "ucb1", {"n": SO_FAR}),
    greedy("river:EpsilonGreedy"),
    greedy("river:DecayingEpsilonGreedy", epsilon="0.9*exp((1 - t)/1000)"),
    Released("river:Exp3", "exp3-auer", fails="numerics"),
    Released("river:EWARegressor", "hedge", fails="numerics"),
    Released("mabwiser:UCB1", "ucb1", {"n": SO_FAR}),
    greedy("mabwiser:EpsilonGreedy"),
    softmax("mabwiser:Softmax", "sampler"),
    Released("noregret:MultiplicativeWeightsUpdate", "hedge"),
    Released("noregret:PredictiveMultiplicativeWeightsUpdate", "optimistic-hedge"),
    Released("noregret:EuclideanRegularization", "dual-averaging"),
    Released("noregret:OnlineGradientDescent", "gradient-descent"),
    Released("noregret:RegretMatching", "regret-matching", fails="numerics"),
    Released("noregret:RegretMatchingPlus", "regret-matching-plus", fails="numerics"),
    Released("noregret:PredictiveRegretMatchingPlus", "predictive-regret-matching-plus", fails="numerics"),
    Released("noregret:DiscountedRegretMatching", "discounted-regret-matching", fails="numerics"),
    Released("smpybandits:UCB", "ucb1", {"alpha": "2", "n": SO_FAR}),
    Released("smpybandits:UCBrandomInit", "ucb1", {"alpha": "2", "n": SO_FAR}),
    Released("smpybandits:UCBalpha", "ucb1", {"n": SO_FAR}),
    Released("smpybandits:UCBH", "ucb1", {"n": "T"}),
    Released("smpybandits:EmpiricalMeans", "ucb1", {"alpha": "0", "n": SO_FAR}),
    Released("smpybandits:MOSS", "moss", {"alpha": "1", "n": SO_FAR}),
    Released("smpybandits:MOSSH", "moss", {"alpha": "1", "n": "T"}),
    Released("smpybandits:MOSSAnytime", "moss", {"n": SO_FAR}),
    Released("smpybandits:UCBplus", "moss", {"alpha": "1/2", "n": f"K*{SO_FAR}"}, "rule"),
    Released("smpybandits:UCBV", "ucb-v", {"zeta": "1", "n": SO_FAR}, "rule"),
    Released("smpybandits:UCBVtuned", "ucb-tuned", {"n": SO_FAR}, "rule"),
    greedy("smpybandits:EpsilonGreedy", "rule"),
    greedy("smpybandits:EpsilonDecreasing", "rule", epsilon=f"min(1, 10/{SO_FAR})"),
    greedy("smpybandits:EpsilonExpDecreasing", "rule", epsilon="0.9*exp((1 - t)/1000)"),
    greedy("smpybandits:EpsilonFirst", "rule", epsilon="max(0, min(1, floor(T/4) + 2 - t))"),
    Released("smpybandits:ETC_FixedBudget", "explore-then-commit", {"m": "39"}, "rule"),
    softmax("smpybandits:Softmax", "rule"),
    softmax("smpybandits:SoftmaxWithHorizon", "rule", temperature="sqrt(2*log(K)/(T*K))"),
    softmax("smpybandits:SoftmaxDecreasing", "rule", temperature=f"sqrt(log(K)/(K*{SO_FAR}))"),
    Released("smpybandits:Exp3", "exp3-auer", fails="numerics"),
    Released("smpybandits:Exp3WithHorizon", "exp3-auer", {"gamma": "sqrt(2*log(K)/(T*K))"}),
    Released(
        "smpybandits:Exp3Decreasing", "exp3-auer", {"gamma": f"min(1/K, sqrt(log(K)/(K*{SO_FAR})))"}, "rule"
    ),
    Released("smpybandits:Exp3S", "exp3-s", fails="numerics"),
    Released("smpybandits:TsallisInf", "tsallis-inf", {"eta": f"2/sqrt({SO_FAR})"}, "rule"),
]
