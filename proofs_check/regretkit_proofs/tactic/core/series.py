"""Sums over the arms of a formula in i, such as a prior's total. They telescope."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product

from regretkit_proofs.kernel.language import K, i, is_atom
from regretkit_proofs.tactic.core.algebra import written
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import above_zero, body, equal, is_call, named, on_arm, put
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts

SLOPES = tuple(map(Fraction, ("-1", "-1/2", "1/2")))


def is_a_series(x: Term) -> bool:
    if not is_call(x, "sum_i") or not on_arm(body(x)):
        return False
    return all(is_call(part, "when") for part in distinct_parts(body(x)) if is_atom(part))


def partial_sums(work: Workspace, x: Term) -> Iterator[Term]:
    """Terms that seem to grow by exactly x from each arm to the next."""
    guesses = [x * slope * (i + shift) for slope, shift in product(SLOPES, range(-1, 4))]
    guesses.append(call("when", i, put(x, i=ZERO) + (i - 1) * put(x, i=ONE), 0))  # if only arm 0 differs
    with suppress(*DEAD_ENDS):
        guesses += [written({key: -n}) for key, n in work.algebra.expanded(x).items()]  # if x is a difference
        ratio = work.algebra.normal(put(x, i=i + 1) / x)
        if not on_arm(ratio) and work.samples.holds(Comparison(ratio, "!=", ONE)):
            guesses.append(x / (ratio - 1))
    for guess in guesses:
        growth = put(guess, i=i + 1) - guess
        if work.samples.seen(growth)[0].size and work.samples.holds(equal(growth, x)):
            yield guess


def in_closed_form(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """A rule for the end of an argument: in one round, a total is better kept whole."""
    is_simplified = is_a_series(atom) and rewriter.by_factors(body(atom)) == body(atom)
    for each in partial_sums(rewriter.work, body(atom)) if is_simplified else ():
        goal = equal(atom, put(each, i=K) - put(each, i=ZERO))
        return PendingLemma(goal, partial(telescoped, goal=goal, partial_sum=each))
    return None


def telescoped(work: Workspace, goal: Comparison, partial_sum: Term) -> CitedFact:
    """The goal compares a sum over the arms with what the partial sum gains from the first arm to the end."""
    work, growth = work.across_arms, named(put(partial_sum, i=i + 1) - partial_sum)
    name = work.settled(work.branch(growth, True))
    each = work.show(Comparison(body(goal.left), goal.relation, name.statement.right))
    defined = work.step(above_zero(0 * name.statement.right + 1), "it is defined", [name])
    own = work.step(Comparison(body(goal.left), goal.relation, growth), "name the difference", [each, name])
    unnamed = work.step(equal(name.statement.right, growth), "name the difference", [name])
    facts = [work.split("sum_i", body(goal.left)), work.over("sum_i", own)]
    facts += [work.linearity("sum_i", unnamed), work.over("sum_i", unnamed)]
    facts += [work.over("min_i", defined), work.axiom("telescoping arms", x=partial_sum)]
    return work.step(goal, "the sum telescopes", facts)
