"""Bounding sums over the arms: merge them, and bound the one summand by something whose sum is known."""

from collections.abc import Iterator
from functools import partial

from regretkit_proofs.kernel.language import K, calls_among
from regretkit_proofs.kernel.real.calculus import derivative
from regretkit_proofs.tactic.core.algebra import product
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    Names,
    P,
    at_most,
    atoms,
    body,
    is_call,
    named,
    on_arm,
    outwardly_swapped,
    over_arms,
    put,
    total,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, Parts
from regretkit_proofs.tactic.rounds.chain_links import BoundingMove
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula import Comparison, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts


def slope(x: Term, unknown: Term) -> Term:
    names = Names([x, unknown])
    return names.concrete(derivative(names.abstract(x), str(names.abstract(unknown))))


def slope_in_a_logarithm(x: Term, logarithm: Term) -> Term:
    """As if that were an unknown of its own."""
    unknown = named(logarithm)
    return slope(outwardly_swapped(x, {logarithm: unknown}), unknown)


def moves(rewriter: Rewriter, x: Term, strict: bool) -> Iterator[BoundingMove]:
    work = rewriter.work.across_arms
    everywhere = rewriter if work is rewriter.work else rewriter.within(work)
    summand, rest = merged(rewriter, x)
    if summand == ZERO and (LOSS not in rewriter.algebra.bases(x) or (on_arm(x) and P in unknowns(x))):
        return
    for above in dict.fromkeys(_majorants(rewriter, summand, rest)):
        try:
            difference = everywhere.by_factors(summand - above)
        except DEAD_ENDS:
            continue
        sharp = strict and work.samples.holds(at_most(difference, ZERO, strict=True))
        if difference != ZERO and work.samples.holds(goal := at_most(difference, ZERO, sharp)):
            proof = lambda goal=goal: [(ONE, work.over("sum_i", work.show(goal)))]  # noqa: E731
            yield BoundingMove(rest + over_arms(above), "sum over the arms", proof, sharp)
    yield from _at_the_least_arm(rewriter, x)


def merged(rewriter: Rewriter, x: Term) -> tuple[Term, Term]:
    """The f and b for which x is sum_i(f) + b."""
    polynomial = rewriter.algebra.expanded(x)
    factors = [factor for monomial in polynomial for factor in monomial]
    closed = {part for base, power in factors for part in distinct_parts(base) if part != base or power != 1}
    summands, rest = [], []
    for monomial, scale in polynomial.items():
        sums = [base for base, _ in monomial if is_call(base, "sum_i") and base not in closed]
        if sums and not any(on_arm(base) for base, _ in monomial):
            summands.append(
                product(tuple(each for each in monomial if each[0] != sums[-1]), scale) * body(sums[-1])
            )
        else:
            rest.append(product(monomial, scale))
    return total(summands), total(rest)


def _majorants(rewriter: Rewriter, summand: Term, rest: Term) -> Iterator[Term]:
    work, algebra = rewriter.work, rewriter.algebra
    yield ZERO
    scalar = [
        (monomial, scale)
        for monomial, scale in algebra.expanded(rest).items()
        if not any(on_arm(base) for base, _ in monomial)
    ]
    present = [*atoms(summand), *([P] if LOSS in unknowns(rest) else [])]
    shares = [each for each in work.distributions if set(atoms(each)) <= set(present)]

    def spread(share: Term, paid: bool, even: bool) -> Iterator[Term]:
        """The rest, handed out to the arms: the loss as it was paid, and a multiple of K evenly."""
        for monomial, scale in scalar:
            powers, part = dict(monomial), product(monomial, -scale)
            if even and powers.get(K, 0) >= 1:
                yield part / K
            else:
                yield part / LOSS * P * COST if paid and powers.get(LOSS, 0) >= 1 else part * share

    for share in (*shares, 1 / K):
        for paid, even in ((False, False), (True, False), (False, True), (True, True)):
            if paid or summand != ZERO:  # or else the goal would come back, only smaller
                yield algebra.normal(total(spread(share, paid and work.claim.game != "advice", even)))
    low, high = COST_RANGES[work.claim.costs]
    if COST in unknowns(summand) and low is not None and high is not None:
        least, most = (outwardly_swapped(summand, {COST: term(end)}) for end in (low, high))
        yield from (most, least, least + (COST - low) * (most - least) / (high - low))
    smooth = not any(map(on_arm, calls_among(distinct_parts(summand), "max", "min", "abs")))
    if smooth and COST in unknowns(summand) and LOSS in unknowns(summand + rest):  # Jensen's inequality
        yield outwardly_swapped(summand, {COST: LOSS}) + outwardly_swapped(
            slope(summand, COST), {COST: LOSS}
        ) * (COST - LOSS)
    for share in shares:
        if share in unknowns(summand) and smooth:
            tangent = outwardly_swapped(slope(summand, share), {share: 1 / K})
            yield outwardly_swapped(summand, {share: 1 / K}) + tangent * (share - 1 / K)


def _at_the_least_arm(rewriter: Rewriter, x: Term) -> Iterator[BoundingMove]:
    """A sum is at least its summand at the arm that attains a minimum."""
    work = rewriter.work
    for atom in calls_among(atoms(x), "sum_i"):
        line = rewriter.algebra.line(x, atom)
        if line and work.samples.sign(line[0]) < 0 < work.samples.sign(body(atom)):
            for least in calls_among([*atoms(body(atom)), *atoms(line[0])], "min_i"):
                arm = call("argmin_i", body(least))
                there = line[0] * put(body(atom), i=arm) + line[1]
                bound = rewriter.simplified(outwardly_swapped(there, {least: put(body(least), i=arm)}))
                proof = partial(_one_of_them, rewriter, at_most(x, bound), -line[0], atom, body(least))
                yield BoundingMove(bound, "a sum exceeds one summand", proof)


def _one_of_them(rewriter: Rewriter, goal: Comparison, scale: Term, whole: Term, key: Term) -> Parts:
    work = rewriter.work
    one = work.at(one_summand(work, body(whole)), i=call("argmin_i", key))
    least = work.axiom("minimum attained", x=key)
    return [(ONE, rewriter.combine(goal, "take the least arm", [(scale, one)], [least]))]
