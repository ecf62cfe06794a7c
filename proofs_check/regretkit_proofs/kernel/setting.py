"""What a claim means in the logic: the processes of its game, the facts about them, and what is to prove."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from regretkit_proofs.kernel.language import (
    AT_START,
    SURE,
    Language,
    Process,
    free,
    is_atom,
    read_conditions,
    read_term,
    require,
    t,
)
from regretkit_proofs.kernel.recurrences import recurrences
from regretkit_reference.algorithms import Rule, library_name
from regretkit_reference.claim import LOWER_BOUNDS, QUANTITIES, Claim
from regretkit_reference.formula import Call, Comparison, Symbol, Term


class Sequent(NamedTuple):
    """In every run, for all values of the symbols: where `conditions` hold, `statement` holds."""

    statement: Comparison
    conditions: tuple[Comparison, ...] = ()

    def shows(self, goal: "Sequent") -> bool:
        return self.statement == goal.statement and set(self.conditions) <= set(goal.conditions)

    def __str__(self) -> str:
        return " if ".join(filter(None, [str(self.statement), " and ".join(map(str, self.conditions))]))


def sequent(text: str) -> Sequent:
    statement, _, conditions = text.partition(" if ")
    return Sequent(read_conditions(statement)[0], read_conditions(conditions) if conditions else ())


_QUANTITIES = {
    "cost": "cost == E(sum_t(T, loss(t)))",
    "mistakes": "mistakes == cost",
    "best": "best == E(min_i(sum_t(T, c(t, i))))",
    "best_in_foresight": "best_in_foresight == min_i(E(sum_t(T, c(t, i))))",
    "regret": "regret == cost - best",
    "pseudo_regret": "pseudo_regret == cost - best_in_foresight",
}
_ARMS = {"loss": "loss(t) == sum_i(p(t, i)*c(t, i))"}
_ADVICE = {
    "loss": "loss(t) == abs(guess(t) - outcome(t))",
    "c": "c(t, i) == abs(advice(t, i) - outcome(t))",
    "guess is a bit": "guess(t)**2 == guess(t)",
}
_BITS = {
    "advice is a bit": "advice(t, i)**2 == advice(t, i)",
    "outcome is a bit": "outcome(t)**2 == outcome(t)",
}
_COSTS = {
    "real": {},
    "nonnegative": {"no cost is negative": "c(t, i) >= 0"},
    "unit": {"no cost is negative": "c(t, i) >= 0", "no cost exceeds 1": "c(t, i) <= 1"},
    "signed": {"no cost is below -1": "c(t, i) >= -1", "no cost exceeds 1": "c(t, i) <= 1"},
}
_COSTS["binary"] = _COSTS["unit"] | {"c is a bit": "c(t, i)**2 == c(t, i)"}
# Of a named algorithm these must be proved, from its rule.
_DISTRIBUTION = {"p is not negative": "p(t, i) >= 0", "p sums to 1": "sum_i(p(t, i)) == 1"}
_FULL = {"second_moment": "second_moment == E(sum_t(T, sum_i(p(t, i)*c(t, i)**2)))"}
_BANDIT = {
    "draw": "E_t(t, same(i, arm(t))) == p(t, i) if min_i(p(t, i)) >= 0 and sum_i(p(t, i)) == 1",
    "second_moment": "second_moment == E(sum_t(T, sum_i(p(t, i)*estimate(t, i)**2)))",
    "bias": "bias == -min_i(-abs(E(sum_t(T, estimate(t, i))) - E(sum_t(T, c(t, i)))))",
}
_COIN = {"coin is a bit": "coin(t)**2 == coin(t)", "coin is fair": "E_t(t, coin(t)) == 1/2"}

_PER_ROUND = ("tie", "guess", "coin", "outcome", "arm", "loss")
_INTEGERS = ("advice", "guess", "coin", "outcome", "arm")


@dataclass
class Setting:
    processes: dict[str, Process] = field(default_factory=dict)
    facts: dict[str, Sequent] = field(default_factory=dict)  # each holds wherever it is defined
    goals: list[Sequent] = field(default_factory=list)  # the claim comes last

    def state(self, facts: Mapping[str, str]) -> None:
        self.facts |= {name: sequent(text) for name, text in facts.items()}

    def order(self, before: list[str], after: list[str], game: str) -> None:
        """The events of a round: those before its chance move, and those after."""
        events = [*before, *after]
        for place, name in enumerate(events, start=1):
            require(Language(self.processes).arity(name) is None, f"two things are named {name}")
            integer = name in _INTEGERS or (game == "advice" and name in ("c", "loss"))
            moment = (place - len(before)) / len(events)
            self.processes[name] = Process(1 if name in _PER_ROUND else 2, moment, integer)


def setting_of(claim: Claim, adversary: Mapping[str, Term]) -> Setting:
    require(claim.is_classic, "the kernel knows only the named quantities")
    require(claim.costs != "binary" or claim.algorithm not in LOWER_BOUNDS, "its costs may not be binary")
    sides = [side for each in (claim.statement, *claim.given) for side in (each.left, each.right)]
    for x in (*sides, *claim.parameters.values()):
        reserved = "i" in x.symbols() or any(map(is_atom, x.parts()))
        require(not reserved, f"{x} uses a name that the logic keeps for itself")
    setting = Setting()
    setting.state(_QUANTITIES | (_ADVICE if claim.game == "advice" else _ARMS))
    if claim.rule is None and claim.game != "advice":
        setting.state(_DISTRIBUTION)
    if claim.algorithm in LOWER_BOUNDS:
        _against_any(setting, claim, adversary)
    else:
        require(not adversary, "only a lower bound may choose its adversary")
        _against_every(setting, claim)
    return setting


def _against_every(setting: Setting, claim: Claim) -> None:
    """A named algorithm, or an unknown one, meets an unknown adversary of the class."""
    vectors = [] if claim.rule is None else _run(setting, claim.rule, claim)
    if claim.game == "advice":
        setting.order([], ["advice", "tie", "guess", "outcome", "c", "loss", *vectors], "advice")
        setting.state(_BITS)
    elif claim.game == "full":  # the chance move is the row of costs
        setting.order(["p"], ["c", "loss", *vectors], "full")
        setting.state(_COSTS[claim.costs] | _FULL)
        if claim.adversary == "iid":
            setting.processes["mean"] = Process(1, SURE)
            setting.state({"i.i.d.": "E_t(t, c(t, i)) == mean(i)"})
    else:  # the chance move is the learner's draw
        setting.order(["p", "c", "loss"], ["arm", "estimate", *vectors], "bandit")
        setting.state(_COSTS[claim.costs] | _BANDIT)
        if claim.adversary != "adaptive":  # the table ignores the draws, so it may as well be known at once
            setting.processes["c"] = Process(2, AT_START)
    rates = [Comparison(Symbol(name), "==", x) for name, x in claim.parameters.items() if "t" not in free(x)]
    setting.goals.append(Sequent(claim.statement, (*claim.conditions, *claim.premises, *rates)))


def _run(setting: Setting, rule: Rule, claim: Claim) -> list[str]:
    """In the recurrences a constant parameter is its symbol, and one that varies is its formula."""
    rates: dict[str, Term] = {name: Symbol(name) for name in rule.parameters}
    for name, formula in claim.parameters.items():
        if "t" in free(formula):
            rates[name] = formula
        for condition in rule.parameters[name].given:
            setting.goals.append(Sequent(condition.substitute(claim.parameters), claim.conditions))
    vectors, equations = recurrences(rule, rates)
    setting.facts |= {f"code: {name}": Sequent(equation) for name, equation in equations.items()}
    if library_name(rule) == "hedge" and rates["eta"] == Symbol("eta"):
        setting.state({"final_weight": "final_weight == E(sum_i(exp(-eta*sum_t(T, c(t, i)))))"})
    return vectors


def _against_any(setting: Setting, claim: Claim, adversary: Mapping[str, Term]) -> None:
    """An unknown learner meets the derivation's own adversary, whose coin is the chance move."""
    advice, deterministic = claim.game == "advice", claim.algorithm == "any-deterministic"
    if advice:
        setting.order(["advice", "guess"], ["coin", "outcome", "c", "loss"], "advice")
    else:
        setting.order(["p"], ["coin", "c", "loss"], "full")
        setting.state({"p is a bit": "p(t, i)**2 == p(t, i)"} if deterministic else {})
    setting.state(_COIN)
    moves = {"advice": "advice(t, i)", "outcome": "outcome(t)"} if advice else {"c": "c(t, i)"}
    require(adversary.keys() == moves.keys(), f"the adversary must choose {' and '.join(moves)}")
    # An oblivious adversary can work out a deterministic learner's play for itself.
    visible = {"coin", "sum_t", *moves, *(["p", "guess"] if deterministic else [])}
    language, coin = Language(setting.processes), read_term("coin(t)")
    for name, choice in adversary.items():
        move, parts = read_term(moves[name]), list(choice.parts())
        atoms = [x for x in parts if isinstance(x, Call) and is_atom(x)]
        seen = all(x.function in visible for x in atoms) and language.moment(choice) < language.moment(move)
        plain = free(choice).isdisjoint({"i"} - free(move)) and choice.symbols().isdisjoint(QUANTITIES)
        require(seen and plain, f"the adversary's {move} depends on what it cannot see")
        timeless = set(atoms) <= {coin} and parts.count(t) == len(atoms)
        require(timeless or claim.adversary != "iid", f"the adversary's {move} is not i.i.d.")
        require(language.is_integer(choice) or not advice, f"the adversary's {move} is not an integer")
        setting.facts[f"adversary: {name}"] = Sequent(Comparison(move, "==", choice))
        setting.goals += [Sequent(each, claim.conditions) for each in read_conditions(f"0 <= {move} <= 1")]
    setting.goals += [Sequent(each, claim.conditions) for each in (*claim.premises, claim.statement)]
