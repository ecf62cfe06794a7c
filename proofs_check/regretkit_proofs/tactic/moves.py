"""One link in a chain of upper bounds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from regretkit_proofs.tactic.rewriting import Rewriter
from regretkit_proofs.tactic.terms import at_most, excess, unknowns
from regretkit_proofs.tactic.workspace import Fact, Lemma, Parts
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ZERO


class Move(NamedTuple):
    """The bound, less the term that it bounds, is the weighted sum of the gaps of what `proof` gives."""

    bound: Term
    reason: str
    proof: Callable[[], Parts]
    strict: bool = False
    rewriter: Rewriter | None = None  # for this move and the later ones, if it is another


def by_lemmas(rewriter: Rewriter, x: Term) -> Iterator[Move]:
    """Cancel a part of x against a hint, or against the hypothesis of an induction."""
    work, algebra = rewriter.work, rewriter.algebra
    ours = algebra.split(x, lambda base: not work.samples.is_sure(base))
    for lemma in work.relations:
        known = rewriter.simplified(excess(lemma.statement))
        theirs = algebra.split(known, lambda base: not work.samples.is_sure(base))
        if len(unknowns(known)) < 2:  # a range, which arithmetic uses unasked
            continue
        for scale in dict.fromkeys(algebra.normal(ours[key] / theirs[key]) for key in theirs if key in ours and unknowns(key)):
            sign = work.samples.sign(scale)
            if sign > 0 or (sign and lemma.statement.relation == "=="):
                yield Move(x - scale * known, "by what is known", _cited(rewriter, lemma, scale, sign))


def _cited(rewriter: Rewriter, lemma: Lemma, scale: Term, sign: int) -> Callable[[], Parts]:
    def proof() -> Parts:
        fact = lemma.proof(rewriter.work)
        if sign > 0:
            return [(scale, fact)]
        statement = at_most(fact.statement.right, fact.statement.left)
        return [(-scale, rewriter.work.step(statement, "the other way", [fact]))]

    return proof
