"""A rule that reads its state back from the play of the round before, so that errors do not add up."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.invariance import is_scale_free, is_shift_free
from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import Call, Term, call
from regretkit_reference.formula.algebra import distinct_parts, linear_in
from regretkit_reference.formula.vocabulary import P, is_vector, names_in
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge import spans
from regretkit_validation.judge.spans import Span
from regretkit_validation.judge.vectors import get, put

_ROUNDING = 2.0**-50  # the kit's own


class Stepwise(NamedTuple):
    rule: Rule
    name: Term  # the vector of the state that is read back
    logarithmic: bool  # whether the play shows it up to a common term, or else a common factor

    def narrow(self, kept: Array, read: Array) -> None:
        """Keeps of one enclosure of the vector what another allows. Only its differences or ratios matter."""
        apart, together = (_difference, spans.added) if self.logarithmic else (_ratio, spans.multiplied)
        widths = (read[:, 1] - read[:, 0]) / (1 if self.logarithmic else abs(read[:, 0]))
        best = int(np.nan_to_num(widths, nan=np.inf).argmin())
        own, shown = get(kept, best), get(read, best)
        level = own[0], own[0], own[2]  # the allowance for rounding grows with it, so it stays where it was
        if not np.isfinite([widths[best], own[0]]).all() or (own[0] <= 0 and not self.logarithmic):
            return
        for arm in range(len(kept)):
            gap = spans.meet(apart(get(read, arm), shown), apart(get(kept, arm), own))
            put(kept, arm, level if arm == best else together(level, gap, _ROUNDING))


def _difference(x: Span, y: Span) -> Span:
    return spans.added(x, spans.negated(y), _ROUNDING)


def _ratio(x: Span, y: Span) -> Span:
    return spans.divided(x, y, _ROUNDING)


@cache
def stepwise(rule: Rule) -> Stepwise | None:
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
                    update = Assignment(name, found), *rule.update
                    return Stepwise(replace(rule, update=update), name, logarithmic)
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
