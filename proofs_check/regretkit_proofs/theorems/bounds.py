"""The theorems' statements, and the claims that each can serve. Reading them proves nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from importlib import import_module
from itertools import product
from typing import Any

from regretkit_proofs.theorems.library import stated_for
from regretkit_reference.adversary import ADVERSARY_CLASSES, AdversaryClass
from regretkit_reference.algorithms import LIBRARY, Game
from regretkit_reference.claim import EVERY, LOWER_BOUNDS, Claim, CostRange
from regretkit_reference.formula import (
    Call,
    Comparison,
    Number,
    Term,
    parse,
    parse_comparison,
    parse_conditions,
)
from regretkit_reference.formula.evaluation import is_plain


@dataclass(frozen=True)
class Bound:
    """Where `conditions` hold, so does `statement`, whose left side is one quantity."""

    name: str
    statement: Comparison
    conditions: tuple[Comparison, ...]


@dataclass(frozen=True)
class Result:
    """A theorem: its bound, its scope, and the function in this package that derives it."""

    name: str
    statement: str
    conditions: str
    source: str
    algorithms: tuple[str, ...]
    games: tuple[Game, ...] = ("full", "bandit", "advice")
    adversary: AdversaryClass = "adaptive"  # the widest class that it withstands, or that it needs
    costs: CostRange = "unit"  # the widest range that it allows
    strategy: str | None = None  # a lower bound's adversary
    falling: bool = False  # whether the rate in round t is eta/sqrt(t), rather than eta

    @cached_property
    def bound(self) -> Bound:
        conditions = parse_conditions(self.conditions) if self.conditions else ()
        return Bound(self.name, parse_comparison(self.statement), conditions)

    @property
    def derivation(self) -> Any:
        module, function = self.source.split(".")
        return getattr(import_module(f"{__package__}.{module}"), function)

    def claims(self) -> Iterator[Claim]:
        """The theorem itself, in each setting that it covers."""
        rates = {"eta": parse("a/sqrt(t)")} if self.falling else {}
        bound = _written_out(self.bound, {"eta": parse("a")} if self.falling else {})
        for algorithm, game in product(self.algorithms, self.games):
            if algorithm not in LIBRARY or LIBRARY[algorithm].game == game:
                wide = game == "full" and algorithm != "multiplicative-weights"
                costs = self.costs if wide else "unit"
                yield Claim(bound.statement, bound.conditions, algorithm, game, self.adversary, rates, costs)

    def serves(self, claim: Claim) -> bool:
        if claim.known_as not in self.algorithms or claim.game not in self.games or not claim.is_classic:
            return False
        if not all(map(is_plain, claim.parameters.values())):
            return False
        own, claimed = map(ADVERSARY_CLASSES.index, (self.adversary, claim.adversary))
        if self.strategy:
            return own <= claimed
        ranges = ("binary", "unit", "nonnegative", "signed", "real")
        in_range = ranges.index(claim.costs) <= ranges.index(self.costs)
        if (
            claim.costs not in ("unit", "binary") and claim.known_as in _WEIGHTS
        ):  # a weight could turn negative
            return False
        return own >= claimed and in_range and self._suits_the_rates(claim)

    def _suits_the_rates(self, claim: Claim) -> bool:
        if self.falling:
            return "eta" in claim.parameters and _degree(claim.parameters["eta"]) == Fraction(-1, 2)
        varies = any("t" in formula.symbols() for formula in claim.parameters.values())
        # These need no rate, and only the softmax is a distribution whatever the rate does.
        return not varies or ("eta" not in self.conditions and claim.known_as in ("hedge", "exp3", "exp3-ix"))


def _degree(x: Term) -> Fraction | None:
    """The power of t, if x is written as one times a constant."""
    if "t" not in x.symbols():
        return Fraction(0)
    if not isinstance(x, Call):
        return Fraction(1)
    match x.function, [_degree(argument) for argument in x.arguments], x.arguments[-1]:
        case "*" | "/", [Fraction() as left, Fraction() as right], _:
            return left + right if x.function == "*" else left - right
        case "sqrt", [Fraction() as inner], _:
            return inner / 2
        case "**", [Fraction() as inner, _], Number(power):
            return inner * power
    return None


# The library's rules that have theorems.
PROVED_RULES = (
    *("halving", "majority", "weighted-majority", "follow-the-leader", "hedge", "multiplicative-weights"),
    *("exp3", "exp3-ix", "exp3-auer"),
)
_ALL = (*PROVED_RULES, EVERY)
_HEDGE, _EXP3, _WEIGHTS = ("hedge",), ("exp3",), ("multiplicative-weights",)
_LEADER, _DETERMINISTIC = ("follow-the-leader",), ("any-deterministic",)
_ARMS: tuple[Game, ...] = ("full", "bandit")
_ADVICE: tuple[Game, ...] = ("advice",)
_SECOND_ORDER = "eta/2*second_moment + log(K)/eta"
_FALLING = "sqrt(T)*(log(K)/eta + eta*K)"
_AUER = "(e - 1)*gamma*T + K*log(K)/gamma"
_SPLITS = "min(T, floor(log2(K)))"

# Of two that would do, a claim is proved from the earlier.
# fmt: off
RANGES = (
    Result("foresight is the weaker benchmark", "best_in_foresight >= best", "", "basics.foresight",
           _ALL, costs="real"),
    Result("no arm gains", "best >= 0", "", "basics.least_best", _ALL, costs="nonnegative"),
    Result("the best arm costs at most T", "best <= T", "", "basics.greatest_best", _ALL),
    Result("the best arm in foresight costs at most T", "best_in_foresight <= T", "",
           "basics.greatest_foresight", _ALL),
    Result("the learner does not gain", "cost >= 0", "", "basics.least_cost", _ALL, costs="nonnegative"),
    Result("one arm leaves no choice", "regret == 0", "K < 2", "basics.one_arm", _ALL, _ARMS,
           costs="real"),
    Result("a perfect expert", "best == 0", "", "lower_bounds.perfect_expert",
           LOWER_BOUNDS, _ADVICE, "oblivious", strategy="splitting"),
)
THEOREMS = (
    Result("regret is at most T", "regret <= T", "", "basics.greatest_regret", _ALL),
    Result("cost is at most T", "cost <= T", "", "basics.greatest_cost", _ALL),
    Result("Halving", "mistakes <= floor(log2(K))", "best == 0", "voters.halving", ("halving",)),
    Result("Weighted Majority", "mistakes <= (log(K) + best*log(1/beta))/log(2/(1 + beta))", "0 < beta < 1",
           "voters.weighted_majority", ("weighted-majority",)),
    Result("Hedge", "regret <= log(K)/eta + eta*T/2", "eta > 0", "hedge.unit_costs", _HEDGE),
    Result("Hedge, to second order", f"regret <= {_SECOND_ORDER}", "eta > 0", "hedge.second_order",
           _HEDGE, costs="nonnegative"),
    Result("Hedge, by Hoeffding's lemma", "regret <= log(K)/eta + eta*T/8", "eta > 0", "hedge.sharp", _HEDGE),
    Result("Hedge on small losses", "cost <= (eta*best + log(K))/(1 - exp(-eta))", "eta > 0",
           "hedge.small_loss", _HEDGE),
    Result("Hedge never beats the best arm", "regret >= 0", "eta > 0", "hedge.no_gain", _HEDGE, costs="real"),
    Result("Hedge's second moment", "second_moment <= T", "", "hedge.second_moment", _HEDGE),
    Result("Hedge's final weight", "final_weight >= exp(-eta*best)", "eta >= 0", "hedge.final_weight",
           _HEDGE, costs="real"),
    Result("multiplicative weights", "cost <= (1 + eta)*best + log(K)/eta", "0 < eta <= 1/2",
           "multiplicative_weights.small_rate", _WEIGHTS),
    Result("multiplicative weights, at any rate", "cost <= (log(K) - best*log(1 - eta))/eta", "0 < eta < 1",
           "multiplicative_weights.first_order", _WEIGHTS),
    Result("multiplicative weights, by Hoeffding's lemma",
           "regret <= log(K)/(-log(1 - eta)) + (-log(1 - eta))*T/8", "0 < eta < 1",
           "multiplicative_weights.sharp", _WEIGHTS),
    Result("Exp3's estimates are unbiased", "bias == 0", "", "exp3.bias", _EXP3),
    Result("Exp3's second moment", "second_moment <= K*T", "", "exp3.second_moment", _EXP3),
    Result("Exp3, in foresight", "pseudo_regret <= log(K)/eta + eta*K*T/2", "eta > 0", "exp3.pseudo_regret",
           _EXP3),
    Result("Exp3, in hindsight", "regret <= log(K)/eta + eta*K*T/2", "eta > 0", "exp3.regret",
           _EXP3, adversary="oblivious"),
    Result("Exp3, to second order in foresight", f"pseudo_regret <= {_SECOND_ORDER}", "eta > 0",
           "exp3.pseudo_regret_second_order", _EXP3),
    Result("Exp3, to second order in hindsight", f"regret <= {_SECOND_ORDER}", "eta > 0",
           "exp3.regret_second_order", _EXP3, adversary="oblivious"),
    Result("Hedge at a rate that falls from eta", "regret <= sqrt(T)*(log(K)/eta + eta/4)", "eta > 0",
           "decreasing_rate.hedge_regret", _HEDGE, falling=True),
    Result("Exp3 at a rate that falls from eta, in foresight", f"pseudo_regret <= {_FALLING}", "eta > 0",
           "decreasing_rate.exp3_pseudo_regret", _EXP3, falling=True),
    Result("Exp3 at a rate that falls from eta, in hindsight", f"regret <= {_FALLING}", "eta > 0",
           "decreasing_rate.exp3_regret", _EXP3, adversary="oblivious", falling=True),
    Result("Auer's Exp3, in foresight", f"pseudo_regret <= {_AUER}", "0 < gamma < 1", "auer.pseudo_regret",
           ("exp3-auer",)),
    Result("Auer's Exp3, in hindsight", f"regret <= {_AUER}", "0 < gamma < 1", "auer.regret",
           ("exp3-auer",), adversary="oblivious"),
    Result("follow the leader", "pseudo_regret <= 1 + sqrt(2*T*log(K))", "K >= 2",
           "follow_the_leader.pseudo_regret", _LEADER, adversary="iid"),
    Result("follow the leader, more finely", "pseudo_regret <= 1 + sqrt(2*(T - 1)*log(K))", "K >= 2",
           "follow_the_leader.pseudo_regret_sharp", _LEADER, adversary="iid"),
    Result("follow the leader on any costs", "cost <= K*best + K - 1", "", "follow_the_leader.any_costs",
           _LEADER),
    Result("the leader never beats the best arm", "regret >= 0", "", "follow_the_leader.no_gain",
           _LEADER, costs="real"),
    Result("hindsight gains little on i.i.d. costs", "best_in_foresight <= best + sqrt(T*log(K)/2)", "K >= 2",
           "iid.hindsight_gain", _ALL, ("full",), "iid"),
    Result("a deterministic learner's mistakes", f"mistakes >= {_SPLITS}", "",
           "lower_bounds.deterministic_mistakes", _DETERMINISTIC, _ADVICE, "oblivious", strategy="splitting"),
    Result("a randomized learner's mistakes", f"mistakes >= {_SPLITS}/2", "",
           "lower_bounds.randomized_mistakes", ("any",), _ADVICE, "oblivious", strategy="splitting"),
    Result("a deterministic learner always pays", "cost == T", "", "lower_bounds.always_wrong",
           _DETERMINISTIC, adversary="oblivious", strategy="contrary"),
    Result("a deterministic learner's regret", "regret >= T*(1 - 1/K)", "", "lower_bounds.deterministic_arms",
           _DETERMINISTIC, _ARMS, "oblivious", strategy="contrary"),
    Result("a deterministic predictor's regret", "regret >= T/2", "K >= 2",
           "lower_bounds.deterministic_advice", _DETERMINISTIC, _ADVICE, "oblivious", strategy="contrary"),
    Result("a fair coin", "regret >= sqrt(T/8)", "K >= 2", "coin_flips.regret",
           LOWER_BOUNDS, adversary="iid", strategy="coin"),
)
# fmt: on


def results_for(claim: Claim) -> list[Result]:
    """The theorems about the claim's algorithm, adversaries and costs."""
    results = [each for each in (*THEOREMS, *RANGES) if each.serves(claim)]
    return [_from_first_rate(each, claim) if each.falling else each for each in results]


def _from_first_rate(result: Result, claim: Claim) -> Result:
    bound = _written_out(result.bound, {"eta": claim.parameters["eta"].substitute({"t": 1})})
    return replace(result, statement=str(bound.statement), conditions=str(bound.conditions[0]))


def _written_out(bound: Bound, parameters: Mapping[str, Term]) -> Bound:
    conditions = tuple(each.substitute(parameters) for each in bound.conditions)
    return Bound(bound.name, bound.statement.substitute(parameters), conditions)


def known_bounds(claim: Claim) -> tuple[Bound, ...]:
    """What those theorems state, and those in the rule's file, with the claim's parameters written out."""
    stated = (Bound(f"the bound of {x.algorithm}", x.statement, x.conditions) for x in stated_for(claim))
    bounds = [*(each.bound for each in results_for(claim)), *stated]
    return tuple(_written_out(each, claim.parameters) for each in bounds)
