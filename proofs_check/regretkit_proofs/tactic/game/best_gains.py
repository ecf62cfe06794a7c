"""All the arms together gain at most K times what the best one does."""

from collections.abc import Iterator
from functools import partial

from regretkit_proofs.kernel.language import K, T, i
from regretkit_proofs.tactic.core.rewriting import least_at_its_arm, unnamed
from regretkit_proofs.tactic.core.terms import (
    BEST,
    COST,
    at_most,
    atoms,
    excess,
    named,
    outwardly_swapped,
    over_arms,
    over_rounds,
    put,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, Workspace
from regretkit_proofs.tactic.game import ceilings, totals
from regretkit_proofs.tactic.game.ceilings import CostCeiling
from regretkit_proofs.tactic.game.target import Target
from regretkit_reference.formula import Term
from regretkit_reference.formula.algebra import ONE, ZERO

GAINS = named(K - over_arms(COST))


def may_help(target: Target) -> bool:
    """Whether the claim is about the best arm's total, and not just about the regret."""
    sides = [target.excess, *(excess(each.statement) for each in target.given)]
    own = [x for x in atoms(target.excess) if totals.summand_of(x) == put(COST, i=BEST)]
    shifted = {x: x + 1 for x in (*own, target.cost or ZERO)}
    moves = (not target.work.algebra.vanishes(outwardly_swapped(x, shifted) - x) for x in sides)
    return target.work.claim.game == "bandit" and bool(own) and any(moves)


def in_terms_of_the_best(target: Target, bounds: Iterator[CostCeiling]) -> Iterator[CostCeiling]:
    work, whole = target.work, ceilings.lifted(target, over_rounds(GAINS), BEST)
    most = ceilings.lifted(target, K * (T - over_rounds(COST)), BEST)

    def proof(bound: CostCeiling, scale: Term, ceiling: Term) -> CitedFact:
        parts = [(ONE, bound.proof()), (scale, ceilings.lift(target, _at_most_the_best(work), i))]
        return target.rewriter.combine(
            at_most(target.cost or ZERO, ceiling), "no arm gains more than the best", parts
        )

    for bound in bounds:
        line = work.algebra.line(bound.ceiling, whole)
        ceiling = bound.ceiling if line is None else work.algebra.normal(line[0] * most + line[1])
        yield bound if line is None else CostCeiling(ceiling, partial(proof, bound, line[0], ceiling))


def _at_most_the_best(work: Workspace) -> CitedFact:
    own, best = over_rounds(COST), put(over_rounds(COST), i=BEST)
    each = work.step(at_most(best, own), "the best arm", least_at_its_arm(work, own))
    equations = [work.over("sum_t", unnamed(GAINS).proof(work)), work.axiom("exchange of sums", x=COST)]
    return work.combine(
        at_most(over_rounds(GAINS), K * (T - best)),
        "sum over the arms",
        [(ONE, work.over("sum_i", each))],
        equations,
    )
