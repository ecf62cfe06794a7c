"""A rule that reads its state back from the play of the round before, so that errors do not add up."""

from dataclasses import replace
from functools import cache

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.invariance import is_scale_free, is_shift_free
from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import Call, Term, call
from regretkit_reference.formula.algebra import distinct_parts, linear_in
from regretkit_reference.formula.vocabulary import P, is_vector, names_in


@cache
def stepwise(rule: Rule) -> Rule | None:
    """None unless its play is linear in some weights' shares, and those give one vector of the state."""
    recurrence = written_out(rule)
    for part in distinct_parts(recurrence.play):
        weights, line = _weights(part), linear_in(recurrence.play, part)
        if weights is None or line is None or any(names_in(x) & recurrence.start.keys() for x in line):
            continue
        for name in filter(is_vector, recurrence.start):
            # The weights are known only up to a factor, so that must not matter to the rule.
            logarithmic = is_shift_free(recurrence, name)
            if logarithmic or is_scale_free(recurrence, name):
                found = _solved(weights, (P - line[1]) / line[0], name, logarithmic)
                if found is not None:
                    return replace(rule, update=(Assignment(name, found), *rule.update))
    return None


def _weights(x: Term) -> Term | None:
    match x:
        case Call("proportional", (weights,)):
            return weights
        case Call("/", (weights, Call("sum_i", (same,)))) if weights == same:
            return weights
    return None


def _solved(x: Term, value: Term, name: Term, needs_log: bool, in_exponent: bool = False) -> Term | None:
    """The name, if x has this value up to a common factor; or, in an exponent, up to a common term."""
    if x == name:
        return value if needs_log == in_exponent else None
    match x:
        case Call("exp", (y,)) if not in_exponent:
            return _solved(y, call("log", value), name, needs_log, True)
        case Call("neg", (y,)):
            return _solved(y, -value, name, needs_log, in_exponent)
        case Call("+" | "-", (y, other)) if in_exponent and not is_vector(other):
            return _solved(y, value, name, needs_log, in_exponent)
        case Call("+", (y, other)) if in_exponent and name not in names_in(other):
            return _solved(y, value - other, name, needs_log, in_exponent)
        case Call("*" | "/" as operator, (first, second)):
            y, other = (first, second) if name in names_in(first) else (second, first)
            if (
                name in names_in(other)
                or (in_exponent and is_vector(other))
                or (operator == "/" and y != first)
            ):
                return None
            return _solved(
                y, value / other if operator == "*" else value * other, name, needs_log, in_exponent
            )
    return None
