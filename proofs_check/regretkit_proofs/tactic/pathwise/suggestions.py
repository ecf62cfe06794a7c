"""Invariants that a rule's formulas suggest, for a claim that is no plain bound on the cost."""

from collections.abc import Iterator
from contextlib import suppress

from regretkit_proofs.kernel.language import K, t
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    excess,
    mentions,
    over_arms,
    over_rounds,
    put,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, Workspace
from regretkit_proofs.tactic.game import totals
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.potentials import squares
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ZERO


def suggested(target: Target) -> list[Comparison]:
    """Those that hold in the samples."""
    work, found = target.work, []
    for family in (_of_regrets, _the_claim):
        with suppress(*DEAD_ENDS):
            found += list(family(target))
    return [each for each in found if work.samples.holds(each) and work.samples.holds(put(each, t=ZERO))]


def _first(work: Workspace, x: Term) -> Term:
    return Rewriter(work).simplified(put(x, t=ZERO))


def _of_regrets(target: Target) -> Iterator[Comparison]:
    """The state keeps the regrets, and the squares of their positive parts grow slowly."""
    work, (low, high) = target.work, COST_RANGES[target.work.claim.costs]
    if low is None or high is None:
        return
    for weights in work.weights:
        for vector in play.state_in(work, weights)[:1]:
            regrets = play.updated(work, vector)
            for gain in squares.gains(work, regrets):
                value = over_arms(work.algebra.normal(call("max", regrets, 0) ** 2))
                yield at_most(value, _first(work, value) + K * (high - low) ** 2 * over_rounds(gain**2, t))
                yield at_most(_first(work, regrets) + over_rounds(gain * (LOSS - COST), t), regrets)


def _the_claim(target: Target) -> Iterator[Comparison]:
    """As it is written, if it speaks of one run."""
    x = totals.up_to_now(target.work, excess(target.statement))
    if target.relation != "==" and not target.work.claim.is_classic and not mentions(x, "E"):
        yield Comparison(put(x, T=t), target.relation, ZERO)
