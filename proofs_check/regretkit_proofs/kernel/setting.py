"""What a claim means in the logic: the processes of its game, the facts about them, and what is to prove."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from regretkit_proofs.kernel.language import (
    AT_START,
    SURE,
    GameSequent,
    Language,
    Process,
    T,
    calls_among,
    exposed,
    free,
    i,
    is_atom,
    read_conditions,
    read_term,
    require,
    sequent,
    t,
)
from regretkit_proofs.kernel.recurrences import TAKEN, Recurrences, told
from regretkit_proofs.kernel.translation import Meaning, Need, compared, translated
from regretkit_reference.algorithms import Rule
from regretkit_reference.claim import COMPARATOR, LOWER_BOUNDS, MEANS, QUANTITIES, Claim
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import FALLING, SWITCHING
from regretkit_reference.formula import Call, Comparison, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts, factors
from regretkit_reference.formula.vocabulary import COST, name_of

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
_GUESS = {"guess is a bit": "guess(t)**2 == guess(t)"}
_FULL = {"second_moment": "second_moment == E(sum_t(T, sum_i(p(t, i)*c(t, i)**2)))"}
_DRAW = {"draw": "E_t(t, same(i, arm(t))) == p(t, i) if min_i(p(t, i)) >= 0 and sum_i(p(t, i)) == 1"}
_BANDIT = {
    "second_moment": "second_moment == E(sum_t(T, sum_i(p(t, i)*estimate(t, i)**2)))",
    "bias": "bias == -min_i(-abs(E(sum_t(T, estimate(t, i))) - E(sum_t(T, c(t, i)))))",
}
_IID = {"i.i.d.": "E_t(t, c(t, i)) == mean(i)"}
_INDEPENDENCE = {"independence": "E_t(t, same(i, arm(t))*c(t, i)) == E_t(t, same(i, arm(t)))*mean(i)"}
_COIN = {"coin is a bit": "coin(t)**2 == coin(t)", "coin is fair": "E_t(t, coin(t)) == 1/2"}

# As a derivation's adversary, it asks that i.i.d. rows be drawn round by round, and not all at the start.
AFRESH = {"mean": call("mean", i)}

_U = call("u", i)
# Like the state, best_path(t) is what round t leaves for the next: here, the best sequence's arm.
SWITCH = read_term("1 - same(best_path(t), best_path(t - 1))")
_ALONG_THE_PATH = read_term("sum_t(T, c(t, best_path(t - 1)))")
_PER_ROUND = ("tie", "guess", "coin", "outcome", "arm", "loss")
_INTEGERS = ("advice", "coin", "outcome", "arm")


@dataclass
class Setting:
    processes: dict[str, Process] = field(default_factory=dict)
    facts: dict[str, GameSequent] = field(default_factory=dict)  # each holds wherever it is defined
    goals: list[GameSequent] = field(default_factory=list)  # the claim comes last
    tuning: list[Comparison] = field(default_factory=list)  # each constant parameter equals its formula
    tuning_needs: list[Need] = field(default_factory=list)  # what makes those formulas defined
    recurrences: Recurrences | None = None
    # What the names in a claim mean, outside a sum over the rounds and inside one.
    outside: dict[Term, Meaning] = field(default_factory=dict)
    in_round: dict[Term, Meaning] = field(default_factory=dict)

    def meaning(self, x: Term) -> Meaning:
        """Of a term of a claim, as `Claim.form` writes it."""
        sums: dict[Term, Meaning] = {
            each: translated(each, self.outside | self.in_round) for each in calls_of(["sum_t"], [x])
        }
        return translated(x, {**self.outside, **sums})

    def state(self, facts: Mapping[str, str]) -> None:
        self.facts |= {name: sequent(text) for name, text in facts.items()}

    def order(self, before: list[str], after: list[str], arities: Mapping[str, int] = {}) -> None:
        """The events of a round: those before its chance move, and those after."""
        events = [*before, *after]
        for place, name in enumerate(events, start=1):
            require(Language(self.processes).arity(name) is None, f"two things are named {name}")
            integer = name in _INTEGERS or ("advice" in events and name == "c")
            integer |= name in ("guess", "loss") and "guess is a bit" in self.facts
            moment = (place - len(before)) / len(events)
            self.processes[name] = Process(arities.get(name, 1 if name in _PER_ROUND else 2), moment, integer)


def setting_of(claim: Claim, adversary: Mapping[str, Term]) -> Setting:
    assert claim.game is not None
    setting = Setting(in_round=told(claim.game))
    is_lower_bound = claim.algorithm in LOWER_BOUNDS
    require(claim.is_classic or not is_lower_bound, "a lower bound may use only the named quantities")
    if is_lower_bound and adversary.keys() == {"edge"}:
        _with_a_planted_arm(setting, claim, adversary["edge"])
        return setting
    setting.state(_QUANTITIES | (_ADVICE if claim.game == "advice" else _ARMS))
    if claim.rule is None:
        setting.state(_GUESS if claim.game == "advice" else _DISTRIBUTION)
    if is_lower_bound:
        _against_any(setting, claim, adversary)
    else:
        afresh = adversary == AFRESH and claim.adversary == "iid"
        require(afresh or not adversary, "only a lower bound may choose its adversary")
        _against_every(setting, claim, afresh or MEANS in distinct_parts(*claim.form.terms))
    return setting


def _against_every(setting: Setting, claim: Claim, afresh: bool) -> None:
    """A named algorithm, or an unknown one, meets an unknown adversary of the class."""
    needs = [] if claim.rule is None else _run(setting, claim.rule, claim)
    own = setting.recurrences.arities if setting.recurrences else {}
    early = setting.recurrences.early if setting.recurrences else []
    late = [name for name in own if name not in early]
    if claim.game == "advice":
        setting.order([], ["advice", "tie", *early, "guess", "outcome", "c", "loss", *late], own)
        setting.state(_BITS)
    elif claim.game == "full" and not claim.form.draws:  # the chance move is the row of costs
        setting.order([*early, "p"], ["c", "loss", *late], own)
        setting.state(_COSTS[claim.costs] | _FULL)
        if claim.adversary == "iid":
            _with_means(setting)
    elif afresh:  # the chance move is the row together with the learner's draw
        setting.order([*early, "p"], ["c", "loss", "arm", "estimate", *late], own)
        setting.state(_COSTS[claim.costs] | _DRAW | (_BANDIT if claim.game == "bandit" else _FULL))
        _with_means(setting)
    else:  # the chance move is the learner's draw
        setting.order([*early, "p", "c", "loss"], ["arm", "estimate", *late], own)
        setting.state(_COSTS[claim.costs] | _DRAW | (_BANDIT if claim.game == "bandit" else _FULL))
        if claim.adversary != "adaptive":  # the table ignores the draws, so it may as well be known at once
            setting.processes["c"] = Process(2, AT_START)
    statement, premises, more = _stated(setting, claim)
    rates = setting.tuning
    of_every_arm = [each for each in premises if "i" not in free(each.left - each.right)]
    untuned = (*claim.conditions, *of_every_arm)
    assumed = (*untuned, *rates)
    at_its_arm = (*claim.conditions, *premises, *rates)  # the rule must be defined at the other arms too
    # To assume that a parameter equals its formula is to assume that the formula is defined.
    goals = [GameSequent(x.condition, (*untuned, *x.branches)) for x in setting.tuning_needs]
    goals += [GameSequent(x.condition, (*assumed, *x.branches)) for x in needs]
    goals += [
        GameSequent(x.condition, (*(assumed if x.every_arm else at_its_arm), *x.branches)) for x in more
    ]
    setting.goals += dict.fromkeys(goals)
    setting.goals.append(GameSequent(statement, at_its_arm))


def _with_means(setting: Setting) -> None:
    setting.processes["mean"] = Process(1, SURE)
    setting.outside[MEANS] = Meaning(call("mean", i))
    setting.state(_IID | (_INDEPENDENCE if "arm" in setting.processes else {}))


def _run(setting: Setting, rule: Rule, claim: Claim) -> list[Need]:
    """State the rule's equations. The result says that it is defined, and that its play is legal."""
    needs = _tune(setting, rule, claim)
    first = {
        name: Meaning(Language({}).substitute(x.term, {"t": ONE})) for name, x in setting.outside.items()
    }
    code = setting.recurrences = Recurrences(rule, setting.outside, first)
    setting.facts |= code.facts
    setting.in_round = {**code.at_the_end, **code.as_played, COST: setting.in_round[COST]}
    setting.outside |= code.state_after(T)
    legal = _GUESS if rule.game == "advice" else _DISTRIBUTION
    if rule.game == "advice" and name_of(code.facts["code: guess"].statement.right) == "heaviside":
        setting.state(legal)
        legal = {}
    return [*needs, *code.needs, *(Need(sequent(text).statement) for text in legal.values())]


def _tune(setting: Setting, rule: Rule, claim: Claim) -> list[Need]:
    """A constant number is its symbol. Any other parameter is its formula, or else an unknown vector."""
    meanings, needs = setting.outside, list[Need]()
    for name in claim.free_parameters:
        symbol = rule.parameters[name].symbol
        meanings[symbol] = Meaning(symbol)
        if rule.parameters[name].is_vector:
            require(name not in TAKEN and Language({}).arity(name) is None, f"two things are named {name}")
            setting.processes[name] = Process(1, SURE)
    formulas = {
        rule.parameters[name].symbol: translated(x, meanings | _falling(setting, name, x))
        for name, x in claim.parameters.items()
    }
    for symbol, formula in formulas.items():
        if isinstance(symbol, Symbol) and "t" not in free(formula.term):
            meanings[symbol] = Meaning(symbol)
            setting.tuning.append(Comparison(symbol, "==", formula.term))
            setting.tuning_needs += formula.needs
        else:
            meanings[symbol] = Meaning(formula.term)
            needs += formula.needs
    for name, parameter in rule.parameters.items():
        if name in claim.parameters:
            for condition, more in (compared(each, meanings | formulas) for each in parameter.given):
                needs += [*more, Need(condition)]
        elif parameter.is_vector:
            for number, each in enumerate(claim.range_of(name), start=1):
                condition, _ = compared(each, meanings | formulas)
                setting.facts[f"range {number} of {name}"] = GameSequent(condition)
    return needs


def _falling(setting: Setting, parameter: str, formula: Term) -> dict[Term, Meaning]:
    """An unknown sequence for this parameter, from round 0 on. It is fixed before play, and never rises."""
    if FALLING not in formula.parts():
        return {}
    name = f"falling_{parameter}"
    setting.processes[name] = Process(1, SURE)
    setting.state({f"falling {parameter}": f"{name}(t) <= {name}(t - 1)"})
    return {FALLING: Meaning(call(name, t))}


def _stated(setting: Setting, claim: Claim) -> tuple[Comparison, list[Comparison], list[Need]]:
    """The statement, the assumptions that speak of the game, and what makes them defined."""
    needs: list[Need] = []
    if claim.is_classic:  # each quantity stands as its symbol, which a fact defines
        for name, measure in claim.measures.items():
            meaning = setting.meaning(measure)
            setting.facts.setdefault(name, GameSequent(Comparison(Symbol(name), "==", meaning.term)))
            needs += meaning.needs
        return claim.statement, list(claim.premises), needs
    if claim.form.each_distribution:
        setting.processes["u"] = Process(1, SURE)
        setting.outside[COMPARATOR] = Meaning(_U)
        setting.state({"u is not negative": "u(i) >= 0", "u sums to 1": "sum_i(u(i)) == 1"})
    for best in calls_of([SWITCHING], claim.form.terms):
        _with_a_path(setting, best)
    comparisons = []
    for each in (claim.form.goal, *claim.form.premises):
        left, right = setting.meaning(each.left), setting.meaning(each.right)
        comparisons.append(Comparison(left.term, each.relation, right.term))
        needs += [*left.needs, *right.needs]
    if _has_log_of_u(comparisons[0].left - comparisons[0].right):  # so it says nothing where u has a zero
        setting.state({"u is positive": "u(i) > 0"})
    return comparisons[0], comparisons[1:], needs


def _with_a_path(setting: Setting, best: Call) -> None:
    """Of the best sequence of arms, the logic knows only how often it may switch."""
    require("best_path" not in setting.processes, "the logic has only one number of switches for a claim")
    most = setting.meaning(best.arguments[0])
    is_fixed = Language(setting.processes).moment(most.term) == SURE and free(most.term).isdisjoint("ti")
    require(is_fixed, "the number of switches must be fixed before play")
    setting.processes["best_path"] = Process(
        1, AT_START if setting.processes["c"].moment == AT_START else math.inf
    )
    setting.facts["switches"] = GameSequent(
        Comparison(call("sum_t", T, SWITCH), "<=", call("max", most.term, 0))
    )
    setting.outside[best] = Meaning(_ALONG_THE_PATH, (*most.needs, Need(Comparison(ZERO, "<=", most.term))))


def _has_log_of_u(x: Term) -> bool:
    """Outside every condition, and under a sum over all the arms."""
    summands = [each.arguments[0] for each in calls_among(exposed(x), "sum_i")]
    logarithms = (each for summand in summands for each in calls_among(exposed(summand), "log"))
    return any((_U, 1) in factors(each.arguments[0]) for each in logarithms)


def _against_any(setting: Setting, claim: Claim, adversary: Mapping[str, Term]) -> None:
    """An unknown learner meets the derivation's own adversary, whose coin is the chance move."""
    advice, deterministic = claim.game == "advice", claim.algorithm == "any-deterministic"
    if advice:
        setting.order(["advice", "guess"], ["coin", "outcome", "c", "loss"])
    else:
        setting.order(["p"], ["coin", "c", "loss"])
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
        whole = advice or claim.costs == "binary"
        require(language.is_integer(choice) or not whole, f"the adversary's {move} is not an integer")
        setting.facts[f"adversary: {name}"] = GameSequent(Comparison(move, "==", choice))
        setting.goals += [
            GameSequent(each, claim.conditions) for each in read_conditions(f"0 <= {move} <= 1")
        ]
    setting.goals += [GameSequent(each, claim.conditions) for each in (*claim.premises, claim.statement)]


def _with_a_planted_arm(setting: Setting, claim: Claim, edge: Term) -> None:
    """Every cost is a fair coin of its own, but for one arm's, whose mean is 1/2 - edge.

    The adversary plants the arm that makes the learner's pseudo-regret greatest. The two regrets are of that
    game, but the runs are those of the game in which no arm is planted. A change of measure joins the two:
    the learner's play depends only on the costs that it has seen, and planting arm i multiplies their
    probability by the exponential in "planted arm".
    """
    require(claim.game != "advice", "an arm cannot be planted in the advice game")
    is_plain = not any(map(is_atom, edge.parts())) and edge.symbols() <= {"K", "T"}
    require(is_plain, "the edge must be a formula in K and T")
    require("edge" not in claim.variables, "two things are named edge")
    bandit = claim.game == "bandit"
    setting.order(["p"], ["c", "arm"] if bandit else ["c"])
    setting.state(_DISTRIBUTION | _COSTS["binary"] | (_DRAW if bandit else {}))
    _with_means(setting)
    seen = "same(i, arm(t))" if bandit else "1"
    likelihood = f"exp(sum_t(t - 1, log(1 + 2*edge*{seen}*(1 - 2*c(t, i)))))"
    missed, in_range = f"sum_t(T, E({likelihood}*(1 - p(t, i))))", "0 <= edge < 1/2"
    setting.state(
        {
            "fair costs": "mean(i) == 1/2",
            "planted arm": f"pseudo_regret >= edge*{missed} if {in_range}",
            "hindsight": "regret >= pseudo_regret",
        }
    )
    setting.facts["adversary: edge"] = GameSequent(Comparison(Symbol("edge"), "==", edge))
    goals = *read_conditions(in_range), *claim.premises, claim.statement
    setting.goals += [GameSequent(each, claim.conditions) for each in goals]
