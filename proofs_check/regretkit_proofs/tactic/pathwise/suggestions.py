"""Invariants that a rule's formulas suggest, for a claim that is no plain bound on the cost."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import K, mapped, t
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
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game import totals
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.game.totals import up_to
from regretkit_proofs.tactic.pathwise.every_run import from_invariants, running_totals
from regretkit_proofs.tactic.pathwise.hints import HintedProof
from regretkit_proofs.tactic.pathwise.weight_totals import (
    heaviest,
    invariants_of_weights,
    never_ahead,
    of_several_rates,
)
from regretkit_proofs.tactic.potentials import squares
from regretkit_proofs.tactic.rounds import learners, play
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments


def by_what_lasts(target: Target, hinted: Sequence[PendingLemma]) -> CitedFact:
    """From the hints and the invariants of the rule's kind; and failing that, with the claim as one more."""
    work, lasting, harder = target.work, list(hinted), list[Comparison]()
    with suppress(*DEAD_ENDS):
        work.links = play.in_terms_of_the_core(work).own if work.has_a_play else ()
        lasting += heaviest(work)
        lasting += never_ahead(work)
    with suppress(*DEAD_ENDS):
        learners.learn_the_blend(work)
    families = (_of_regrets, invariants_of_weights, of_several_rates)
    for each in (x for family in families for x in _likely(work, family(work))):
        try:
            lasting.append(totals.lasting(work, each))
        except DEAD_ENDS:
            harder.append(each)
    lasting += HintedProof(work, harder).lasting if harder else []
    if lasting:
        with suppress(*DEAD_ENDS), work.within_a_share(1 / 2):
            return from_invariants(target, lasting)
    if not (itself := _likely(work, _the_claim(target))):
        raise Stuck("no invariant that the rule suggests gives the claim")
    with suppress(*DEAD_ENDS), work.within_a_share(1 / 2):
        return from_invariants(target, [*lasting, totals.lasting(work, itself[0])])
    return from_invariants(
        target, lasting + HintedProof(work, [*harder, *_likely(work, _of_totals(work)), *itself]).lasting
    )


def _likely(work: Workspace, candidates: Iterator[Comparison]) -> list[Comparison]:
    found = []
    with suppress(*DEAD_ENDS):
        found = list(candidates)
    return [each for each in found if work.samples.holds(each) and work.samples.holds(put(each, t=ZERO))]


def _first(work: Workspace, x: Term) -> Term:
    return Rewriter(work).simplified(put(x, t=ZERO))


def _of_regrets(work: Workspace) -> Iterator[Comparison]:
    """The state keeps the regrets, and the squares of their positive parts grow slowly."""
    low, high = COST_RANGES[work.claim.costs]
    if low is None or high is None:
        return
    for weights, loss in learners.of_each_part(work):
        for vector in play.state_in(work, weights)[:1] if not mentions(weights, "exp") else ():
            regrets = play.updated(work, vector)
            for gain in squares.gains(work, regrets):
                value = over_arms(work.algebra.normal(call("max", regrets, 0) ** 2))
                yield at_most(value, _first(work, value) + K * (high - low) ** 2 * up_to(work, gain**2, t))
                for decay in squares.slopes(work, regrets, vector):
                    if work.samples.holds(at_most(decay**2, ONE, strict=True)):
                        yield at_most(value, K * ((high - low) * gain) ** 2 / (1 - decay**2))
                yield at_most(_first(work, regrets) + over_rounds(gain * (loss - COST), t), regrets)
                for weight in _of_the_rounds(work):
                    yield at_most(over_rounds(weight * (LOSS - COST), t), weight * regrets / gain)


def _of_the_rounds(work: Workspace) -> Iterator[Term]:
    """What the claim multiplies each round's loss by."""
    lines = (work.algebra.line(arguments(x)[1], LOSS) for x in work.features)
    return (line[0] for line in lines if line and line[1] == ZERO and work.samples.is_sure(line[0]))


def _of_totals(work: Workspace) -> Iterator[Comparison]:
    """The parts of the state that are running totals."""
    return (mapped(each.statement, partial(totals.up_to_now, work)) for each in running_totals(work))


def _the_claim(target: Target) -> Iterator[Comparison]:
    """As it is written, if it speaks of one run."""
    x = totals.up_to_now(target.work, excess(target.statement))
    if target.relation != "==" and not target.work.claim.is_classic and not mentions(x, "E"):
        yield Comparison(put(x, T=t), target.relation, ZERO)
