"""One link in a chain of upper bounds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import COST, LOSS, P, at_most, excess, over_arms, unknowns
from regretkit_proofs.tactic.core.workspace import Parts, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ONE, distinct_parts


class BoundingMove(NamedTuple):
    """The bound, less the term that it bounds, is the weighted sum of the gaps of what `proof` gives."""

    bound: Term
    reason: str
    proof: Callable[[], Parts]
    strict: bool = False
    rewriter: Rewriter | None = None  # for this move and the later ones, if it is another


class Estimate(NamedTuple):
    """A bound on one factor. They differ by the weighted sum of the gaps of what `proof` gives."""

    bound: Term
    reason: str
    proof: Callable[[], Parts]


def in_terms_of_the_play(rewriter: Rewriter, x: Term) -> Iterator[BoundingMove]:
    """If p mixes q with a fixed distribution: write q in terms of p, or bound what the mixing costs."""
    work, mixture = rewriter.work, rewriter.work.mixture
    if mixture is None or mixture.share not in distinct_parts(x):
        return
    if mixture.inverse is not None:
        yield BoundingMove(x, "write it in terms of p", list, rewriter=rewriter.also([mixture.inverse]))
    line = rewriter.algebra.line(x, paid := rewriter.simplified(over_arms(mixture.share * COST)))
    each = at_most((P - mixture.share) * COST, mixture.fixed)
    if line and work.samples.sign(line[0]) < 0 and work.samples.holds(each):
        bound = x + line[0] * (LOSS - over_arms(mixture.fixed) - paid)
        yield BoundingMove(
            bound, "mixing costs little", lambda: [(-line[0], rewriter.summed(work.show(each)))]
        )


def in_terms_of_the_share(rewriter: Rewriter, x: Term) -> Iterator[BoundingMove]:
    """If in some rounds p has no part of q, then q cannot be written in terms of p: do the opposite."""
    mixture = rewriter.work.mixture
    if mixture and mixture.inverse is None and {P, mixture.share} <= set(distinct_parts(x)):
        yield BoundingMove(x, "write out the mixture", list, rewriter=rewriter.also([mixture.play]))


def by_lemmas(rewriter: Rewriter, x: Term) -> Iterator[BoundingMove]:
    """Cancel a part of x against a hint, or against the hypothesis of an induction."""
    work, algebra = rewriter.work, rewriter.algebra
    ours = algebra.split(x, work.samples.is_random)
    for lemma in work.relations:
        known = rewriter.simplified(excess(lemma.statement))
        theirs = algebra.split(known, work.samples.is_random)
        if len(unknowns(known)) < 2:  # a range, which arithmetic uses unasked
            continue
        ratios = [algebra.normal(ours[key] / theirs[key]) for key in theirs if key in ours and unknowns(key)]
        for scale in dict.fromkeys([*ratios, ONE] if ratios else []):
            sign = work.samples.sign(scale)
            if sign > 0 or (sign and lemma.statement.relation == "=="):
                yield BoundingMove(
                    x - scale * known, "by what is known", _cited(rewriter, lemma, scale, sign)
                )


def _cited(rewriter: Rewriter, lemma: PendingLemma, scale: Term, sign: int) -> Callable[[], Parts]:
    def proof() -> Parts:
        fact = lemma.proof(rewriter.work)
        if sign > 0:
            return [(scale, fact)]
        statement = at_most(fact.statement.right, fact.statement.left)
        return [(-scale, rewriter.work.step(statement, "the other way", [fact]))]

    return proof


def shown(work: Workspace, weight: Term, goal: Comparison) -> Parts:
    return [(weight, work.show(goal))]
