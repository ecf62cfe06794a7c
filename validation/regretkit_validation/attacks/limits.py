"""The bound that an implementation is held to."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from regretkit_proofs.theorems import Bound
from regretkit_proofs.theorems.guarantee import Guarantee
from regretkit_reference.algorithms import LIBRARY, Game, Rule, Tuned, library_name
from regretkit_reference.algorithms.twins import twin
from regretkit_reference.claim import Claim
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.formula import Comparison, Symbol, Term, parse_comparison
from regretkit_validation.live.subject import Subject
from regretkit_validation.request import BOUND_SYMBOLS
from regretkit_validation.scenarios.pace import needs_perfect_expert

# The order of the regret that these algorithms have when they are well tuned.
ORDERS = {"full": "sqrt(T*log(K))", "bandit": "sqrt(T*K*log(K))"}
TWIN_SIZES = (8, 1000), (2, 12), (33, 60), (2, 20_000), (32, 20_000)  # the corners of what is attacked


@dataclass(frozen=True)
class Limit:
    text: str
    guarantee: Guarantee
    perfect_expert: bool = False
    proved: bool = False  # of the rule at the learner's own parameters
    binding: bool = True  # or else it is only a yardstick, which nobody promised

    def on_cost(self, values: dict[str, Any], best: Any) -> Any:
        """The most that the learner may pay; infinite where no bound applies."""
        return best + self.guarantee.on_regret(values, best)


def _unconditional(statement: Comparison) -> Guarantee:
    return Guarantee((Bound(str(statement), statement, ()),))


def stated_limit(subject: Subject) -> Limit:
    request = subject.request
    assert request.bound is not None
    fixed = {name for name, formula in request.given.items() if "t" not in formula.symbols()}
    measured = set() if subject.varies else set(subject.parameters.inferred)
    if missing := request.bound_symbols - BOUND_SYMBOLS - subject.implementation.takes - fixed - measured:
        raise InputError(f"the bound uses {min(missing)}, and this learner has no one value for it")
    advice = subject.game == "advice"
    perfect = advice and (
        "best" not in request.bound_symbols or (subject.rule is not None and subject.needs_perfect_expert)
    )
    statement = Comparison(Symbol("mistakes" if advice else "regret"), "<=", request.bound)
    return Limit(f"the bound {request.bound}", _unconditional(statement), perfect)


def best_order(game: Game) -> Limit:
    return Limit(ORDERS[game], _unconditional(parse_comparison(f"regret <= {ORDERS[game]}")), binding=False)


@cache
def theorem_for(rule: Rule, schedules: tuple[tuple[str, Term], ...] = ()) -> Limit | None:
    """With these parameters changing as their formulas say, and the others at any constant values."""
    claim = Claim(parse_comparison("cost <= T"), rule=rule, parameters=dict(schedules))
    known = Guarantee.known(claim, "regret", BOUND_SYMBOLS | set(rule.parameters))
    # One that does not name K, such as cost <= T, holds of every learner.
    bounds = tuple(bound for bound in known.bounds if "K" in bound.statement.right.symbols())
    return _proved(bounds, rule) if bounds else None


def _proved(bounds: tuple[Bound, ...], rule: Rule) -> Limit:
    text = (
        f"its proved bound, {bounds[0].statement}" if len(bounds) == 1 else "the least of its proved bounds"
    )
    return Limit(text, Guarantee(bounds), needs_perfect_expert(rule), proved=True)


def theorem_about(subject: Subject) -> Limit | None:
    """Its rule's, or that of the library's rule which its own is in disguise."""
    assert subject.rule is not None
    tuned = subject.tuned()
    if subject.varies and (tuned is None or subject.parameters.adjustable):
        return None
    other = _twin(tuned) if tuned and not library_name(tuned.rule) else None
    known = other or tuned
    schedules = tuple(known.parameters.items()) if known and subject.varies else ()
    limit = theorem_for(other.rule if other else subject.rule, schedules)
    if not (limit and other and tuned):
        return limit
    own = {formula: Symbol(name) for name, formula in tuned.parameters.items()}
    names = {name: own[formula] for name, formula in other.parameters.items()}
    return _proved(tuple(each.written_out(names) for each in limit.guarantee.bounds), subject.rule)


def _twin(tuned: Tuned) -> Tuned | None:
    candidates = [LIBRARY[name] for name in LIBRARY if LIBRARY.theorems(name)]
    with suppress(InputError, Undecided):
        if found := twin(tuned, candidates, *TWIN_SIZES[0]):
            return found if all(twin(tuned, [found.rule], *size) == found for size in TWIN_SIZES) else None
    return None
