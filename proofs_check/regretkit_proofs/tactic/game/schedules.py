"""Bounds on the sum of a schedule: a term that changes from round to round, alike in every run."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from regretkit_proofs.kernel.language import K, T, calls_among, i, t
from regretkit_proofs.tactic.core import series
from regretkit_proofs.tactic.core.arithmetic import simplified, to_show
from regretkit_proofs.tactic.core.induction import telescoped
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.samples import Samples
from regretkit_proofs.tactic.core.terms import (
    at_most,
    body,
    earlier,
    in_round,
    over_rounds,
    put,
    total,
    without_names,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, replaced

ROUNDS = (1, 2, 3, 4, 10, 1000, 10**6)
MULTIPLES = tuple(map(Fraction, ("1", "3/2", "2", "3", "4")))


def limits(work: Workspace, atom: Term) -> tuple[PendingLemma | None, PendingLemma | None]:
    """A lower and an upper bound on the sum."""
    rate = body(atom)
    if work.samples.sign(rate) < 0:
        return _closed_form(work, atom, -1), None
    return to_show(at_most(ZERO, atom)) if work.samples.sign(rate) else None, _closed_form(work, atom, 1)


def _far_apart(work: Workspace) -> Samples:
    many = work.samples.having({t: [ROUNDS], T: [ROUNDS[-1]]})
    many.valid = many.present
    return many


def over_the_arms(work: Workspace, atom: Term) -> Iterator[PendingLemma]:
    """An upper bound on the sum of a formula in i, found as if the arms were rounds."""
    for guess, _ in islice(_ceilings(work, work.algebra.normal(put(body(atom), i=t - 1))), 1):
        partial_sum = call("when", i, put(guess, t=i), 0)
        goal = at_most(atom, put(partial_sum, i=K) - put(partial_sum, i=ZERO))
        lemma = PendingLemma(goal, partial(series.telescoped, goal=goal, partial_sum=partial_sum))
        yield from simplified(work, lemma)


def _closed_form(work: Workspace, atom: Term, sign: int) -> PendingLemma | None:
    rate = body(atom) if sign > 0 else -body(atom)
    for guess, larger in _ceilings(work, rate):
        value, last = call("when", t, -guess, 0), work.algebra.normal(put(guess, t=T))
        step = at_most(value - earlier(value), -larger)
        goal = at_most(atom, last) if sign > 0 else at_most(-last, atom)
        return PendingLemma(goal, partial(_added_up, goal=goal, value=value, step=step, rate=rate))
    return None


def _ceilings(work: Workspace, rate: Term) -> Iterator[tuple[Term, Term]]:
    """Functions of t that grow by at least the rate in each round, each with the bound on it that they do."""
    rate = without_names(rate)
    many, late = _far_apart(work), _in_late_rounds(work, rate)
    larger = late if late != rate and _holds_throughout(many, at_most(rate, late)) else rate
    for guess in _guesses(work, larger, late):
        value = call("when", t, -guess, 0)
        if _holds_throughout(many, at_most(value - earlier(value), -larger)):
            yield guess, larger


def _holds_throughout(many: Samples, statement: Comparison) -> bool:
    known = many.seen(t + 0 * (statement.left - statement.right))[0]
    return set(known) == set(ROUNDS) and many.holds(statement)


def _in_late_rounds(work: Workspace, rate: Term) -> Term:
    """With each minimum or maximum replaced by the side that it takes in the end."""
    late = work.samples.having({t: [10**9], T: [10**9]})
    late.valid = late.present
    sides: dict[Term, Term] = {
        choice: side
        for choice in calls_among(distinct_parts(rate), "min", "max")
        for side in arguments(choice)
        if in_round(choice) and late.holds(Comparison(choice, "==", side))
    }
    return work.algebra.normal(replaced(rate, sides)) if sides else rate


def _guesses(work: Workspace, rate: Term, late: Term) -> Iterator[Term]:
    """The tightest first."""
    normal, first = work.algebra.normal, put(rate, t=ONE)
    with suppress(*DEAD_ENDS):
        for exact in islice(series.partial_sums(work, normal(put(rate, t=i + 1))), 1):
            yield normal(put(exact, i=t) - put(exact, i=ZERO))
    with suppress(*DEAD_ENDS):
        area = _integral(work, late)
        if late == rate:
            yield normal(area - put(area, t=ONE) + first)
        else:  # the first round is an exception
            for second in (put(each - area, t=term(2)) for each in (late, rate)):
                yield call("max", normal(first), normal(area + first + second))
    yield from (call("log", t + 1), normal(first * (1 + call("log", t))))
    for n in MULTIPLES:
        yield from map(normal, (n * t * rate - (n - 1) * first, n * t * rate))


def _integral(work: Workspace, rate: Term) -> Term:
    """Of a sum of negative powers, each of something linear in t."""
    algebra, parts = work.algebra, []
    for part, scale in algebra.split(rate, in_round).items():
        (((base, power),),) = algebra.expanded(part)
        line = algebra.line(base, t)
        if line is None or power > 0:
            raise ValueError(f"{part} is not a falling power")
        parts.append(scale / line[0] * (call("log", base) if power == -1 else part * base / (power + 1)))
    return total(parts)


def _added_up(work: Workspace, goal: Comparison, value: Term, step: Comparison, rate: Term) -> CitedFact:
    larger = arguments(step.right)[0]
    summed = telescoped(work, value, step.right, work.show(step))
    split = work.split("sum_t", step.right)
    parts = [(ONE, summed), (ONE, work.over("sum_t", work.show(at_most(rate, larger))))]
    whole = goal.left if goal.left == over_rounds(rate) else goal.right
    own = work.split("sum_t", body(whole))
    equations = [split, *[own] * (own.statement.left != own.statement.right)]
    return Rewriter(work).combine(goal, "add up the rates", parts, equations)
