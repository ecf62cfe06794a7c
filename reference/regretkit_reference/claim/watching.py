"""A rule with more state, in which it keeps the sums over the rounds that some terms speak of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.rule import Assignment, Parameter
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import COMPARATOR, MEANS, PREVIOUS, SUM
from regretkit_reference.formula import Call, Symbol, Term
from regretkit_reference.formula.algebra import ZERO, distinct_parts, replaced
from regretkit_reference.formula.vocabulary import (
    LOSS,
    OUTCOME,
    SEEN,
    K,
    T,
    i,
    is_vector,
    name_of,
    t,
    vector,
)


@dataclass(frozen=True)
class Watched:
    """`rule` plays as before. In any game it may need to be told the costs, the arm drawn and its cost."""

    rule: Rule
    names: Mapping[Term, Term]  # of the state that keeps each sum, and each value of the round before

    @property
    def sums(self) -> list[Term]:
        return [x for x in self.names if isinstance(x, Call) and x.function == SUM]

    def on_state(self, x: Term) -> Term:
        return replaced(x, self.names)


def watched(rule: Rule, terms: Iterable[Term]) -> Watched:
    """Of terms that are written out. A variable, comparator or mean in a summand becomes a parameter."""
    sums = calls_of([SUM], terms)
    lagged = calls_of([PREVIOUS], sums)
    names: dict[Term, Term] = {x: _named(f"<{x}>", x) for x in (*sums, *lagged)}
    # The update overwrites some names, and a summand means them as they were played.
    played = {each.target for each in (*rule.start, *rule.play)}
    overwritten = dict.fromkeys(each.target for each in rule.update if each.target in played)
    used = set(distinct_parts(*sums))
    copies = {x: _named(f"{name_of(x)} as played", x) for x in overwritten if x in used}

    def in_round(x: Call) -> Term:
        return replaced(x.arguments[0], names | copies)

    update = [Assignment(copy, x) for x, copy in copies.items()]
    update += rule.update
    update += [Assignment(names[x], names[x] + in_round(x)) for x in sums]
    update += [Assignment(names[x], in_round(x)) for x in reversed(lagged)]  # an outer one reads an inner one
    start = (*rule.start, *(Assignment(name, ZERO) for name in names.values()))
    parameters = {**rule.parameters, **{name_of(x): Parameter(x) for x in _given_from_outside(rule, sums)}}
    return Watched(replace(rule, start=start, update=tuple(update), parameters=parameters), names)


def _named(name: str, like: Term) -> Term:
    return vector(name) if is_vector(like) else Symbol(name)


def _given_from_outside(rule: Rule, sums: Iterable[Term]) -> list[Term]:
    known = {K, T, t, i, LOSS, SEEN, OUTCOME, *(each.symbol for each in rule.parameters.values())}
    known |= {each.target for each in (*rule.start, *rule.play, *rule.update)}
    parts = distinct_parts(*sums)
    return [x for x in parts if x in (COMPARATOR, MEANS) or (isinstance(x, Symbol) and x not in known)]
