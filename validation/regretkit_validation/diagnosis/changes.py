"""Small changes to a rule's formulas, of the kinds that slips in code make."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.reading import PHASES
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import Call, Number, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, replaced, rewritten
from regretkit_reference.formula.terms import MIRRORED, NEGATED
from regretkit_reference.formula.vocabulary import (
    COST,
    DRAWN,
    FEEDBACK,
    LOSS,
    SEEN,
    TO_DISTRIBUTION,
    K,
    P,
    i,
    is_name,
    is_vector,
    name_of,
    names_in,
    t,
    vector,
)
from regretkit_validation.judge.habits import lazy
from regretkit_validation.judge.setting import constant

AMOUNT = constant("the change's")
_OPPOSITES = {
    "min": "max",
    "max": "min",
    "min_i": "max_i",
    "max_i": "min_i",
    "floor": "ceil",
    "ceil": "floor",
}
_OPPOSITES |= {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "log": "log2",
    "log2": "log",
}


class Change(NamedTuple):
    rule: Rule
    phase: str
    lines: tuple[Assignment, ...]  # those that differ
    slip: str  # what kind of change it is


Edit = tuple[Term, str]
Edits = Callable[..., Iterator[Edit]]


def changes(rule: Rule, amounts: bool = True) -> Iterator[Change]:
    """Those with no number to find come first, and then those that have an `AMOUNT`."""
    for edits in (_plain_edits, _edits_by_an_amount)[: 1 + amounts]:
        for phase in reversed(PHASES):
            yield from _in_one_line(rule, phase, edits)
            yield from _in_several_lines(rule, phase, edits)
        if edits is _plain_edits:
            yield from _stale_values(rule)
            yield from _other_changes(rule)


def _in_one_line(rule: Rule, phase: str, edits: Edits) -> Iterator[Change]:
    lines: tuple[Assignment, ...] = getattr(rule, phase)
    for at, (target, formula) in enumerate(lines):
        own = partial(edits, target=target, rule=rule)
        # The sum of a state and two terms is also the state plus their sum.
        for changed, slip in chain(
            *(_everywhere(x, own) for x in dict.fromkeys([formula, rewritten(formula, _regrouped)]))
        ):
            if is_vector(target) or not is_vector(changed):
                line = Assignment(target, changed)
                yield Change(
                    _with_lines(rule, phase, (*lines[:at], line, *lines[at + 1 :])), phase, (line,), slip
                )


def _regrouped(x: Call) -> Term:
    match x:
        case Call("+" | "-" as sign, (Call("+", (first, second)), third)):
            return first + Call(sign, (second, third))
    return x


def _in_several_lines(rule: Rule, phase: str, edits: Edits) -> Iterator[Change]:
    """Code often has once what a rule's lines repeat."""
    lines: tuple[Assignment, ...] = getattr(rule, phase)
    uses = Counter(part for _, formula in lines for part in distinct_parts(formula))
    for part in (part for part, count in uses.items() if count > 1 and part != i):
        for edited, slip in (
            edits(part, target=ZERO, rule=rule)
            if not _is_condition(part)
            else _everywhere(part, lambda x: iter(()))
        ):
            changed = tuple(Assignment(target, replaced(x, {part: edited})) for target, x in lines)
            if is_vector(edited) <= is_vector(part):
                yield Change(
                    _with_lines(rule, phase, changed),
                    phase,
                    tuple(x for x in changed if x not in lines),
                    slip,
                )


def _is_condition(x: Term) -> bool:
    return isinstance(x, Call) and x.function in (*MIRRORED, "and", "or")


def _with_lines(rule: Rule, phase: str, lines: tuple[Assignment, ...]) -> Rule:
    return replace(rule, **{phase: lines})  # type: ignore[arg-type]


def _everywhere(x: Term, edits: Callable[[Term], Iterator[Edit]]) -> Iterator[Edit]:
    """With one edit to one of its parts, the outer parts first."""
    if not _is_condition(x):
        yield from edits(x)
    elif isinstance(x, Call) and x.function in NEGATED:
        yield Call(NEGATED[x.function], x.arguments), "a comparison is the wrong way round"
        strictness = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}.get(x.function)
        yield from [(Call(strictness, x.arguments), "a comparison is off by one")] if strictness else []
    if isinstance(x, Call) and not is_name(x) and x.function != "solve":
        for at, part in enumerate(x.arguments):
            for changed, slip in _everywhere(part, edits):
                yield Call(x.function, (*x.arguments[:at], changed, *x.arguments[at + 1 :])), slip


def _plain_edits(x: Term, target: Term, rule: Rule) -> Iterator[Edit]:
    parts, function = arguments(x), x.function if isinstance(x, Call) else ""
    if function == "neg":
        yield parts[0], "a sign is wrong"
    if function in ("+", "-"):
        yield Call(_OPPOSITES[function], parts), "a sign is wrong"
    elif function in _OPPOSITES:
        yield Call(_OPPOSITES[function], parts), "the wrong operation is used"
    if function in ("+", "-", "*", "/", "min", "max"):
        slip = {"*": "a factor is missing", "/": "a division is missing"}.get(function, "a term is missing")
        kept = {"/": parts[:1], "-": (parts[0], -parts[1])}.get(function, parts)
        yield from ((part, slip) for part in kept if not isinstance(part, Number))
    if function == "-":
        yield call("max", x, 0), "a difference is clipped at 0"
    if function == "abs":
        yield parts[0] ** 2, "the wrong operation is used"
    if function == "/":
        yield parts[0] / call("sqrt", parts[1]), "a square root is taken"
    if function in ("sqrt", "abs", "log", "**", "floor", "ceil", "project"):
        yield parts[0], "an operation is missing"
    if function == "if":
        yield from ((branch, "a case is missing") for branch in parts[1:])
    if function == "exp":
        yield 1 + parts[0], "an exponential is replaced by its tangent"
    if function == "leader":
        yield call("leader", -parts[0]), "a sign is wrong"
    if function == "vote":
        yield 1 - x, "the vote is inverted"
        yield call("vote", 1), "the weights are ignored"
    if function in ("max", "project"):
        other = call("abs", parts[0]) if function == "max" else call("proportional", call("max", parts[0], 0))
        yield other, "the wrong operation is used"
    if x in (COST, SEEN):
        yield 1 - x, "costs are taken for rewards"
        yield x - 1, "a term is added"
        yield call("floor", x), "costs are cut to integers"
        yield call("floor", x + ONE / 2), "costs are rounded to integers"
    if x == LOSS and rule.game == "full":
        yield call("sum_i", COST) / K, "the wrong average is used"
        yield call("min_i", COST), "the wrong average is used"
    if x == P:
        yield from ((each, "the probability is taken before mixing") for each in _distributions(rule))
    if x == DRAWN:
        yield ONE, "every arm is updated, and not only the one drawn"
    if x in (t, K):
        yield from ((x + step, "a count is off by one") for step in (1, -1))
    if x == target:
        yield call("floor", x), "the state is cut to integers"


def _distributions(rule: Rule) -> list[Term]:
    parts = distinct_parts(*(each.formula for each in rule.play))
    return [x for x in parts if isinstance(x, Call) and x.function in TO_DISTRIBUTION]


def _edits_by_an_amount(x: Term, target: Term, rule: Rule) -> Iterator[Edit]:
    function = x.function if isinstance(x, Call) else ""
    if isinstance(x, Number):
        yield AMOUNT, "a constant is wrong"
    elif x != DRAWN and function not in ("neg", "leader", "vote"):
        if function not in ("*", "/"):
            yield AMOUNT * x, "a factor is wrong"
        yield x + AMOUNT, "a constant is added"
        yield call("max", x, AMOUNT), "there is a floor"
        yield call("min", x, AMOUNT), "there is a cap"
    if function in ("+", "-", "*") and names_in(x) & {SEEN}:
        yield call("max", x, -AMOUNT), "there is a floor"
    if function in TO_DISTRIBUTION:
        yield call("proportional", x + AMOUNT), "a constant is added to every probability"
        yield call("proportional", call("max", x, AMOUNT)), "there is a floor"


def _stale_values(rule: Rule) -> Iterator[Change]:
    """One name, or all the feedback, as it was a round earlier."""
    firsts = {P: 1 / K, **dict.fromkeys(FEEDBACK[rule.game], ZERO), **dict(rule.start)}
    groups = [[name] for name in firsts] + [[name for name in FEEDBACK[rule.game] if name != LOSS] + [P]]
    for names in groups:
        names = [name for name in names if name != P or rule.game != "advice"]
        old = {name: _named("last_", name) for name in names}
        start = (*rule.start, *(Assignment(old[name], firsts[name]) for name in names))
        saved = [Assignment(_named("this_", name), name) for name in names]
        kept = [Assignment(old[name], each.target) for name, each in zip(names, saved, strict=True)]
        for phase in ("update", "play"):
            lines = tuple(Assignment(target, _stale(x, old, target)) for target, x in getattr(rule, phase))
            if differing := tuple(line for line in lines if line not in getattr(rule, phase)):
                changed = _with_lines(replace(rule, start=start), phase, lines)
                changed = replace(changed, update=(*saved, *changed.update, *kept))
                yield Change(changed, phase, differing, "a value is one round late")


def _named(prefix: str, name: Term) -> Term:
    return vector(prefix + name_of(name)) if is_vector(name) else Symbol(prefix + name_of(name))


def _stale(x: Term, old: dict[Term, Term], target: Term) -> Term:
    return replaced(x, {name: earlier for name, earlier in old.items() if name != target})


def _other_changes(rule: Rule) -> Iterator[Change]:
    state = {each.target for each in rule.start}
    for at, (target, formula) in enumerate(rule.update):
        edits = [(target, "an update is lost")] if target in state else []
        if target in state and is_vector(target):
            edits += [
                (call("if", call("!=", i, arm), formula, target), "an arm is never updated")
                for arm in (0, K - 1)
            ]
        for changed, slip in edits:
            line = Assignment(target, changed)
            yield Change(
                replace(rule, update=(*rule.update[:at], line, *rule.update[at + 1 :])),
                "update",
                (line,),
                slip,
            )
        if at:
            lines = rule.update[at], rule.update[at - 1]
            if all(each.target in state for each in lines):
                swapped = (*rule.update[: at - 1], *lines, *rule.update[at + 1 :])
                yield Change(
                    replace(rule, update=swapped), "update", lines, "two steps are in the wrong order"
                )
    if rule.game == "advice":
        yield Change(lazy(rule), "update", lazy(rule).update, "it learns only from its own mistakes")
