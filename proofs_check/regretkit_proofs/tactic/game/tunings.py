"""Putting in the parameters' formulas, once the claim is an inequality in the totals and the variables.

The totals go first, each for one of its limits. If the bound has a logarithm or an exponential of a
parameter, the root in its formula then becomes the variable, which is often the only one left.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, exposed
from regretkit_proofs.tactic.core.algebra import product
from regretkit_proofs.tactic.core.arithmetic import assumption, by_arithmetic
from regretkit_proofs.tactic.core.samples import Samples
from regretkit_proofs.tactic.core.terms import (
    above_zero,
    at_most,
    atoms,
    body,
    equal,
    is_call,
    mentions,
    outwardly_swapped,
    swapped,
    unknowns,
)
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction.relevance import with_the_tuning
from regretkit_proofs.tactic.rounds.arm_sums import slope_in_a_logarithm
from regretkit_reference.formula import Call, Comparison, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts

REASON, Z = "put in the parameters", Symbol("z")


def uncapped(work: Workspace) -> Iterator[Comparison]:
    """For each formula that is the least or the greatest of two terms, that it takes the one with a root."""
    for tuning in work.setting.tuning:
        if is_call(tuning.right, "min", "max"):
            cap, own = sorted(arguments(tuning.right), key=lambda side: len(str(side)))
            yield Comparison(own, "<" if is_call(tuning.right, "min") else ">", cap)


def formulas(work: Workspace, points: Samples) -> Iterator[PendingLemma]:
    """An equation for each tuned parameter, with no cap if the assumptions say which side it takes."""
    for tuning in work.setting.tuning:
        sides = arguments(tuning.right) if is_call(tuning.right, "min", "max") else ()
        plain = next(filter(points.holds, (equal(tuning.left, side) for side in sides)), None)
        reasons = (
            x for x in work.standing if unknowns(x) == (tuning.left,) or x in (tuning, *uncapped(work))
        )
        facts = [work.assumed(x) for x in reasons]
        if plain is None:
            yield assumption(tuning)
        else:
            yield PendingLemma(
                plain, partial(Workspace.step, goal=plain, reason="the cap is not reached", facts=facts)
            )


def curves(work: Workspace, x: Term) -> set[Call]:
    """The logarithms and exponentials of parameters."""
    parameters = {*work.claim.parameters, *work.claim.free_parameters}
    return {each for each in calls_among(exposed(x), "log", "exp") if each.symbols() & parameters}


def at_most_zero(work: Workspace, x: Term, limits: Sequence[PendingLemma], points: Samples) -> CitedFact:
    """x is linear in its totals. The points are values of the variables at which the assumptions hold."""
    algebra, rest, parts = work.algebra, x, []
    for total in atoms(x):
        if (line := algebra.line(rest, total)) is None:
            raise Stuck(f"{x} is not linear in {total}")
        sign = points.sign(line[0])
        ends = {
            (each.statement.right if sign > 0 else each.statement.left): each
            for each in limits
            if (each.statement.left if sign > 0 else each.statement.right) == total
        }
        if not sign or not ends:
            raise Stuck(f"{total} has no limit on the side that matters")
        end = next(iter(ends))
        parts.append((algebra.normal(sign * line[0]), ends[end].proof(work)))
        rest = algebra.normal(line[0] * end + line[1])
    if not points.holds(at_most(rest, ZERO)):
        raise Stuck(f"{rest} looks positive")
    for bound, weight, low, high in islice(_with_a_plainer_log(work, rest, points), 1):
        rest, parts = bound, [*parts, (weight, log_increases(work, low, high))]
    tuned = list(formulas(work, points))
    ways = [
        partial(by_arithmetic, work, at_most(rest, ZERO), reason=REASON),
        partial(_by_the_root, work, rest, tuned),
    ]
    ways = ways[::-1] if curves(work, rest) else ways
    if any(mentions(body(root), "+", "-") for root in calls_among(exposed(rest), "sqrt")):
        ways.insert(0, partial(with_the_tuning, work, at_most(rest, ZERO), tuned))
    for way in ways:
        with suppress(*DEAD_ENDS):
            last = way()
            return (
                work.combine(at_most(x, ZERO), "the totals are in range", [*parts, (ONE, last)])
                if parts
                else last
            )
    raise Stuck(f"{rest} was not shown to be at most 0")


def _with_a_plainer_log(work: Workspace, x: Term, points: Samples) -> Iterator[tuple[Term, Term, Term, Term]]:
    """x with a summand left out of a logarithm that it subtracts; the multiple, and the two operands."""
    algebra = work.algebra
    for logarithm in sorted(calls_among(curves(work, x), "log"), key=str):
        whole = body(logarithm)
        summands = algebra.expanded(whole).items()
        weight = algebra.normal(-slope_in_a_logarithm(x, logarithm))
        for summand in summands if len(summands) > 2 and not atoms(weight) else ():
            less = algebra.normal(whole - product(*summand))
            bound = outwardly_swapped(x, {logarithm: call("log", less)})
            wanted = above_zero(less), at_most(less, whole), at_most(ZERO, weight), at_most(bound, ZERO)
            if all(map(points.holds, wanted)):
                yield algebra.normal(bound), weight, less, whole


def _roots(work: Workspace) -> Iterator[tuple[Term, Term, Term]]:
    """Each root in a parameter's formula, a variable under it, and that variable if the root is z."""
    for root in calls_among(distinct_parts(*(each.right for each in work.setting.tuning)), "sqrt", "**"):
        power = ONE / 2 if is_call(root, "sqrt") else body(root)
        for size in map(Symbol, sorted(arguments(root)[0].symbols() - {"K"})):
            scale = work.algebra.normal(arguments(root)[0] * size)
            if size not in distinct_parts(scale) and not power.symbols():
                yield root, size, scale / Z ** work.algebra.normal(1 / power)


def _by_the_root(work: Workspace, x: Term, tunings: Sequence[PendingLemma]) -> CitedFact:
    tunings = [each for each in tunings if each.statement.left in distinct_parts(x)]
    values = {each.statement.left: each.statement.right for each in tunings}
    for root, size, value in islice(_roots(work), 1):
        goal, *ranges = (swapped(swapped(y, values), {root: Z}) for y in (at_most(x, ZERO), *work.standing))
        goal = swapped(goal, {size: value})
        given = [y for y in ranges if y.symbols() <= goal.symbols() and y.relation != "==" and not atoms(y)]
        text = f"{goal} if {' and '.join(map(str, [above_zero(Z), *given]))}"
        fact = work.textbook(text, "take the root as the variable", z=root)
        return work.combine(at_most(x, ZERO), REASON, [(ONE, fact)], [y.proof(work) for y in tunings])
    raise Stuck("no parameter is tuned by a root")
