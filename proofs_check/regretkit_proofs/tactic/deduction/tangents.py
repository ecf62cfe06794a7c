"""Blackwell's step, for any sum over the arms: each summand is at most its weight times its regret."""

from fractions import Fraction
from itertools import product

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import K
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    equal,
    mentions,
    named,
    outwardly_swapped,
    over_arms,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import Parts
from regretkit_proofs.tactic.deduction.consequences import Show
from regretkit_proofs.tactic.potentials import ballots
from regretkit_proofs.tactic.rounds import arm_sums
from regretkit_reference.formula import Comparison, Symbol, Term, term
from regretkit_reference.formula.algebra import ONE, ZERO

REGRET = named(LOSS - COST)  # as one unknown, which is easier for the prover than two
_MULTIPLES = tuple(map(Fraction, ("1", "2", "1/2", "3", "4")))


def arm_by_arm(show: Show, rewriter: Rewriter, goal: Comparison) -> Parts:
    """The goal says that a simplified term is at most 0."""
    work, algebra = rewriter.work, rewriter.algebra
    summand, rest = arm_sums.merged(rewriter, goal.left)
    if work.claim.game == "advice" and summand == ZERO:
        return [(ONE, ballots.in_any_round(work, goal))]
    if work.claim.game == "advice":
        return _of_a_vote(rewriter, goal, summand + rest / K)
    multiples = [scale * x for x, scale in product(work.weights, _scales(summand))]
    for weights in (ZERO, *multiples) if summand != ZERO else ():
        slack = algebra.normal(summand + rest / K - weights * (LOSS - COST))
        if work.samples.holds(at_most(slack, ZERO)):
            plain = algebra.normal(outwardly_swapped(slack, {COST: LOSS - REGRET}))
            if mentions(slack, "when") or LOSS in unknowns(plain) or COST not in unknowns(slack):
                opened, shown = rewriter, show(work, at_most(slack, ZERO))
            else:
                opened = rewriter.also([unnamed(REGRET)])
                shown = by_arithmetic(work, at_most(plain, ZERO), reason="at one arm")
            return [(ONE, opened.combine(goal, "sum over the arms", [(ONE, opened.summed(shown))]))]
    raise Stuck("no multiple of the weights bounds each summand")


def _scales(summand: Term) -> list[Term]:
    """Small numbers, and their products with each of its parameters."""
    rates = [ONE, *(x for x in unknowns(summand) if isinstance(x, Symbol) and x != K)]
    return [term(number) * rate for rate, number in product(rates, _MULTIPLES)]


def _of_a_vote(rewriter: Rewriter, goal: Comparison, summand: Term) -> Parts:
    """At a mistake, the weight that was right is no more than the weight that erred."""
    work, weights = rewriter.work, ballots.vote_of(rewriter.work).weights
    for scale in (ZERO, *_scales(summand)):
        each = at_most(summand, scale * LOSS * weights * (1 - 2 * COST))
        if work.samples.holds(each):
            shown = ballots.in_any_round(work, each)
            half = ballots.outvoted(work).proof(work)
            margin = at_most(LOSS * over_arms(weights), 2 * LOSS * over_arms(weights * COST))
            erred = work.step(margin, "the loss is 0 or 1", [half, work.show(equal(LOSS**2, LOSS))])
            parts = [(ONE, rewriter.summed(shown)), (scale, erred)]
            return [(ONE, rewriter.combine(goal, "sum over the arms", parts))]
    raise Stuck("no multiple of the vote's margin bounds each summand")
