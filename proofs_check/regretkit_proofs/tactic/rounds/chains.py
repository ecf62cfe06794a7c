"""Showing that a term is at most 0, by a chain of upper bounds that the samples allow."""

from collections.abc import Iterator
from contextlib import suppress

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.tactic.core.algebra import product
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import above_zero, at_most, is_call
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact
from regretkit_proofs.tactic.rounds import arm_sums, curves, fitting
from regretkit_proofs.tactic.rounds.chain_links import (
    BoundingMove,
    by_lemmas,
    in_terms_of_the_play,
    in_terms_of_the_share,
)
from regretkit_reference.formula import Term
from regretkit_reference.formula.algebra import ONE, ZERO

MAX_DEPTH, MAX_VISITS = 8, 40


def relaxed(rewriter: Rewriter, x: Term, strict: bool) -> CitedFact:
    """x is simplified."""
    return _below(rewriter, x, strict, set(), MAX_DEPTH)


def _below(rewriter: Rewriter, x: Term, strict: bool, visited: set[Term], depth: int) -> CitedFact:
    work, goal = rewriter.work, at_most(x, ZERO, strict)
    visited.add(x)
    if all(scale < 0 for scale in rewriter.algebra.expanded(x).values()):
        with suppress(*DEAD_ENDS):
            return _by_signs(rewriter, x, strict)
    curved = any(each.summed or not is_call(each.factor, "max") for each in curves.places(rewriter, x))
    if not curved:
        with suppress(*DEAD_ENDS):
            return work.known(goal) or by_arithmetic(work, goal)
    for move in _moves(rewriter, x, strict, curved) if depth else ():
        work.proof.budget.check()
        if len(visited) > MAX_VISITS:
            break
        with suppress(*DEAD_ENDS):
            after = move.rewriter or rewriter
            bound, still_strict = after.simplified(move.bound), strict and not move.strict
            if bound not in visited and work.samples.holds(at_most(bound, ZERO, still_strict)):
                vanishes = not still_strict and not after.algebra.split(bound, work.samples.is_random)
                rest = [] if vanishes else [(ONE, _below(after, bound, still_strict, visited, depth - 1))]
                visited.discard(bound)  # it is shown, so if this move fails another may still lead there
                return after.combine(goal, move.reason, [*move.proof(), *rest])
    if curved:
        return by_arithmetic(work, goal)
    raise Stuck(f"no bound shows {goal}")


def _by_signs(rewriter: Rewriter, x: Term, strict: bool) -> CitedFact:
    work, polynomial = rewriter.work, rewriter.algebra.expanded(x)
    one = work.show(above_zero(ONE))
    weights = [product(monomial, -scale) for monomial, scale in polynomial.items()]
    if not all(work.samples.sign(base) > 0 for monomial in polynomial for base, _ in monomial):
        raise Stuck(f"{x} has a factor of either sign")
    if strict and not any(work.samples.holds(at_most(ZERO, each, strict)) for each in weights):
        raise Stuck(f"no one term of {x} is negative")
    return work.combine(at_most(x, ZERO, strict), "by the rules of signs", [(each, one) for each in weights])


def _moves(rewriter: Rewriter, x: Term, strict: bool, curved: bool) -> Iterator[BoundingMove]:
    yield from by_lemmas(rewriter, x)
    for place in curves.places(rewriter, x):
        yield from curves.moves(rewriter, x, place)
    yield from in_terms_of_the_play(rewriter, x)
    yield from in_terms_of_the_share(rewriter, x)
    yield from arm_sums.moves(rewriter, x, strict)
    yield from () if curved else fitting.moves(rewriter, x)
