"""The certified value of terms that are written out, by the quickest method that fits."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from regretkit_reference.algorithms.traits import Traits
from regretkit_reference.arithmetics.certified import CERTIFIED
from regretkit_reference.arithmetics.teams import Teams
from regretkit_reference.claim import COMPARATOR, MEANS, watched
from regretkit_reference.claim.form import calls_of, names_a_draw
from regretkit_reference.claim.language import AVERAGES, SUM, SWITCHING
from regretkit_reference.claim.meaning import Meanings
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import OutOfReach, Undefined
from regretkit_reference.formula import Call, Number, Symbol, Term, call
from regretkit_reference.formula.algebra import ZERO, distinct_parts, linear_in, replaced, rewritten
from regretkit_reference.formula.vocabulary import ADVICE, COST, LOSS, OUTCOME, i, is_vector, names_in, vector
from regretkit_reference.instance import Block, Table
from regretkit_reference.measuring import measure
from regretkit_reference.numbers import Real, Reals
from regretkit_reference.quantities.match import Match, Value
from regretkit_reference.quantities.playing import along, every_branch, plus, teams_in
from regretkit_reference.quantities.switching import best_switching
from regretkit_reference.quantities.tracker import Tracker

_FEW_ARMS = 32  # with so few, teams gain less than `measure` does by its bounds on a long run's errors

_PAID = Symbol("the learner's total")
_TOTALS = call(SUM, COST)
_COST, _BEST = call(SUM, LOSS), call("min_i", _TOTALS)

# The averages that an `Outcome` holds, by its names for them.
MAIN: Mapping[Term, str] = {
    call("E", _COST): "cost",
    call("E", _BEST): "best",
    call("E", _COST - _BEST): "regret",
    call("min_i", call("E", _TOTALS)): "best_in_foresight",
    call("E", _COST) - call("min_i", call("E", _TOTALS)): "pseudo_regret",
}


def certified(match: Match, terms: Sequence[Term], budget: Budget = UNLIMITED) -> list[Value]:
    """At the working precision. Unless the match has one path, a term of the run must be in an average."""
    terms = with_switching(match, terms, budget)
    known: dict[Term, Value] = {}
    if (asked := outermost(terms, MAIN)) and _is_quick(match):
        outcome = measure(match.tuned, match.adversary, budget)
        known = {x: getattr(outcome, MAIN[x]) for x in asked}
    averages = calls_of(AVERAGES, hidden(terms, known)[0])
    draws = match.tuned.game == "full" and names_a_draw(averages)
    if averages and (draws or not match.has_one_path):
        known |= zip(averages, _averaged(match, averages, draws, budget), strict=True)
    return beside(match, terms, known, budget)


def outermost(terms: Sequence[Term], parts: Mapping[Term, object]) -> list[Term]:
    """Those of the parts that occur in the terms, other than inside one another."""
    names = {x: Symbol(f"<{x}>") for x in parts}
    present = set(distinct_parts(*(replaced(x, names) for x in terms)))
    return [x for x, name in names.items() if name in present]


def hidden(terms: Sequence[Term], known: Mapping[Term, Value]) -> tuple[list[Term], dict[Term, Value]]:
    """The terms with a name for each part that is known, and the values by those names."""
    names = {x: vector(f"<{x}>") if is_vector(x) else Symbol(f"<{x}>") for x in known}
    return [replaced(x, names) for x in terms], {names[x]: value for x, value in known.items()}


def with_switching(match: Match, terms: Sequence[Term], budget: Budget) -> list[Term]:
    """With a number for each best sequence of arms."""
    found: dict[Term, Term] = {}
    for x in calls_of([SWITCHING], terms):
        if not isinstance(match.adversary, Table):
            raise OutOfReach("the best sequence of arms can be found only on a table")
        (switches,) = beside(match, x.arguments, {}, budget)
        assert isinstance(switches, Real)
        if switches < 0:
            raise Undefined(f"the number of switches, {x.arguments[0]}, is negative")
        most = int(switches.floor().enclosure().lower)
        found[x] = Number(best_switching(match.adversary, most, budget))
    return [replaced(x, found) for x in terms]


def beside(match: Match, terms: Sequence[Term], known: Mapping[Term, Value], budget: Budget) -> list[Value]:
    """Given some parts. What is left needs one run at most, so any average in it is of one value."""
    named, values = hidden(terms, known)
    if all(x in values for x in named):
        return [values[x] for x in named]
    named = [rewritten(x, lambda y: y.arguments[0] if y.function in AVERAGES else y) for x in named]
    if _is_quick(match) and (apart := _without_the_loss(match, named)) is not None:
        named, values[_PAID] = apart, measure(match.tuned, match.adversary, budget).cost
    adversary, plays = match.adversary, _needs_the_learner(match, named)
    if isinstance(adversary, Table):
        table = adversary
    else:  # these sums are the same whatever the costs
        table = Table.of(
            Block.of([[0] * (adversary.arms + adversary.advice)], adversary.horizon), advice=adversary.advice
        )
    teamed = None if any(map(is_vector, values)) else _teams(match, table, named)
    teams, table = teamed or (None, table)
    tracker = Tracker(match, named, teams or CERTIFIED)
    learner = match.tuned.start(adversary.arms, adversary.horizon, teams or CERTIFIED) if plays else None
    end = along(
        table if plays or tracker.sums else Table(table.arms, (), table.advice), learner, tracker, budget
    )
    found = tracker.at_the_end(named, end.memory, end.sums, values)
    return [teams.spread(x) if teams and isinstance(x, Reals) else x for x in found]


def _traits(match: Match) -> Traits:
    return match.tuned.program(match.adversary.arms, match.adversary.horizon).traits


def _is_quick(match: Match) -> bool:
    """Whether `measure` is the best way to the learner's cost. It plays an additive rule on arrays."""
    table = match.adversary
    if match.unit and isinstance(table, Table) and table.arms > _FEW_ARMS and not _traits(match).increments:
        return _teams(match, table, []) is None
    return match.unit


def _teams(match: Match, table: Table, terms: Sequence[Term]) -> tuple[Teams, Table] | None:
    parts = distinct_parts(*terms)
    if match.tuned.game != "full" or not _is_symmetric(match, terms):
        return None
    listed = [match.listed(name) for name in (COMPARATOR, MEANS) if name in parts]
    return teams_in(table, *(x.arguments for x in listed if isinstance(x, Call)))


def _is_symmetric(match: Match, terms: Sequence[Term]) -> bool:
    """Of the rule as it is written, since a term may name any part of it."""
    keeping = watched(match.tuned.rule, terms)
    assignments = (*keeping.rule.start, *keeping.rule.play, *keeping.rule.update)
    formulas = [
        *(each.formula for each in assignments),
        *map(keeping.on_state, terms),
        *match.tuned.parameters.values(),
    ]
    return not calls_of(["leader"], formulas) and all(i not in names_in(x) for x in formulas)


def _needs_the_learner(match: Match, terms: Sequence[Term]) -> bool:
    names = Meanings(match.tuned.rule, match.tuned.game, False, ()).of_a_round - {COST, ADVICE, OUTCOME}
    return not names.isdisjoint(distinct_parts(*terms))


def _without_the_loss(match: Match, terms: Sequence[Term]) -> list[Term] | None:
    """If the sums need no more of the learner than its total: with a name for that."""
    apart: dict[Term, Term] = {}
    for x in calls_of([SUM], terms):
        match linear_in(x.arguments[0], LOSS):
            case (factor, rest) if factor != ZERO and not names_in(factor):
                apart[x] = factor * _PAID + call(SUM, rest)
    changed = [replaced(x, apart) for x in terms]
    return changed if apart and not _needs_the_learner(match, changed) else None


def _averaged(match: Match, averages: Sequence[Call], draws: bool, budget: Budget) -> list[Value]:
    """The expectation of a plain sum is added up on the way, which lets more branches merge."""
    plain = {
        x: x.arguments[0]
        for x in averages
        if x.function == "E" and calls_of([SUM], x.arguments)[-1:] == x.arguments
    }
    others = [x for x in averages if x not in plain]
    tracker = Tracker(match, [x.arguments[0] for x in averages], CERTIFIED)
    insides = [x.arguments[0] for x in others]
    ends, expected = every_branch(tracker, calls_of([SUM], insides), draws, budget)
    found: dict[Term, Any] = {x: expected[tracker.sums.index(total)] for x, total in plain.items()}
    rows = []
    for end in ends:
        budget.check()
        rows.append(tracker.at_the_end(insides, end.memory, end.sums, {}))
    for x, values in zip(others, zip(*rows, strict=True), strict=True):
        if x.function == "highest":
            reached = (value for value, end in zip(values, ends, strict=True) if end.chance > 0)
            found[x] = reduce(tracker.machine.functions["max"], reached)
        else:
            found[x] = reduce(plus, (value * end.chance for value, end in zip(values, ends, strict=True)))
    return [found[x] for x in averages]
