"""Blackwell's argument, for a play in proportion to the positive regrets: their squares grow slowly."""

from collections.abc import Iterator
from functools import partial

from regretkit_proofs.kernel.language import K, T, calls_among
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.induction import telescoped
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    atoms,
    body,
    earlier,
    in_round,
    is_call,
    on_arm,
    outwardly_swapped,
    over_arms,
    put,
    times,
    total,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game import ceilings, totals
from regretkit_proofs.tactic.game.ceilings import CostCeiling
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.game.telescopes import Potential, Telescope
from regretkit_proofs.tactic.potentials import norms
from regretkit_proofs.tactic.rounds import play
from regretkit_proofs.tactic.rounds.change_bounds import ChangeBound, change_bounds
from regretkit_reference.formula import Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts


def bounds(target: Target) -> Iterator[CostCeiling]:
    work = target.work
    for weights in (each for each in work.weights if not calls_among(work.algebra.bases(each), "exp")):
        for vector in play.state_in(work, weights)[:1]:
            scale = work.algebra.content(weights, lambda base: on_arm(base) and work.samples.is_sure(base))
            (((base, degree), *_), *_) = work.algebra.expanded(work.algebra.normal(weights / scale))
            power = work.algebra.normal(body(base) + 1) if is_call(base, "**") else term(degree + 1)
            for regrets, gain in _as_totals(work, play.updated(work, _regrets(target, weights, vector))):
                if power == term(2):
                    yield from _bounds(target, regrets, scale, gain)
                elif scale == gain == ONE and work.samples.holds(at_most(term(2), power)):
                    yield from _in_a_norm(target, regrets, power)


def _regrets(target: Target, weights: Term, vector: Term) -> Term:
    """What the weights are the positive part of, without any guess at the next round."""
    for base in target.work.algebra.bases(weights):
        base = arguments(base)[0] if is_call(base, "**") else base
        if vector in atoms(base) and base != vector:
            guesses = [x for x in play.state_in(target.work, base) if x != vector and not _adds_up(target, x)]
            return target.work.algebra.normal(
                outwardly_swapped(arguments(base)[0], dict.fromkeys(guesses, ZERO))
            )
    return vector


def _adds_up(target: Target, x: Term) -> bool:
    return x not in atoms(Rewriter(target.work).simplified(play.updated(target.work, x) - x))


def gains(work: Workspace, regrets: Term) -> list[Term]:
    """How much the update may add for a unit of regret."""
    return [work.algebra.normal(-each) for each in slopes(work, regrets, COST)]


def slopes(work: Workspace, regrets: Term, x: Term) -> list[Term]:
    """Of the update in x. Its branches may differ."""
    parts = reversed(list(distinct_parts(Rewriter(work).simplified(regrets))))
    found = (work.algebra.split(each, lambda base: base == x).get(x) for each in parts)
    return list(dict.fromkeys(each for each in found if each is not None and work.samples.is_sure(each)))


def _as_totals(work: Workspace, regrets: Term) -> Iterator[tuple[Term, Term]]:
    """With a constant that they gain, at least, for a unit of regret. An average is made a total."""
    for gain in gains(work, regrets):
        whole, gain = (work.algebra.normal(regrets / gain), ONE) if in_round(gain) else (regrets, gain)
        if work.samples.holds(at_most(earlier(whole) + gain * _regret(work), whole)):
            yield whole, gain
            return


def _regret(work: Workspace) -> Term:
    """In one round, of the play without any exploration."""
    return (over_arms(work.mixture.share * COST) if work.mixture else LOSS) - COST


def _explores(work: Workspace) -> Term:
    return work.algebra.normal(K * work.mixture.fixed) if work.mixture else ZERO


def _lead(work: Workspace, regrets: Term, gain: Term) -> Term:
    """The least that they are after round T."""
    regret = work.language.spread(LOSS - COST - _explores(work), "sum_t", T)
    return gain * regret + Rewriter(work).simplified(put(regrets, t=ZERO))


def _kept(work: Workspace, regrets: Term, gain: Term) -> CitedFact:
    """That over the game they gain at least this multiple of the regret."""
    change = gain * total([COST - LOSS, _explores(work)])
    goal = at_most(earlier(regrets) - regrets, change)
    if work.mixture:
        own = work.show(at_most(earlier(regrets) + gain * _regret(work), regrets))
        mixing = work.show(at_most(LOSS - COST, _regret(work) + _explores(work)))
        work.combine(goal, "exploring costs little", [(ONE, own), (gain, mixing)])
    return telescoped(work, -regrets, change, work.show(goal))


def _in_a_norm(target: Target, regrets: Term, power: Term) -> Iterator[CostCeiling]:
    work = target.work
    lead, most = _lead(work, regrets, ONE), times(norms.width(work), norms.ceiling(power))

    def pathwise() -> CitedFact:
        bounded = norms.bounded(work, norms.scaled(work, regrets), power)
        parts = [(norms.width(work), bounded), (ONE, _kept(work, regrets, ONE))]
        return target.rewriter.combine(at_most(lead, most), "the state keeps the regret", parts)

    return ceilings.in_every_run(target, lead - most, pathwise)


def _as_if_plain(work: Workspace, potential: Potential, square: Term, plain: Term) -> Potential:
    """For a rule that averages the regrets, or changes the negative ones, which have no part here."""
    change = over_arms(plain) - earlier(potential.value)

    def step() -> CitedFact:
        rewriter = potential.rewriter
        summed = rewriter.summed(work.show(at_most(square, plain)))
        return rewriter.combine(at_most(potential.change, change), "sum over the arms", [(ONE, summed)])

    return (
        potential._replace(change=change, step=step)
        if work.samples.holds(at_most(square, plain))
        else potential
    )


def _bounds(target: Target, regrets: Term, scale: Term, gain: Term) -> Iterator[CostCeiling]:
    work = target.work
    square = work.algebra.normal(scale * call("max", regrets, 0) ** 2)
    value, last = over_arms(square), put(square, t=T)
    floor = PendingLemma(at_most(last, over_arms(last)), lambda inner: one_summand(inner, last))
    potential = Potential(value, value - earlier(value), Rewriter(work), [floor])
    plain = scale * call("max", earlier(regrets) + gain * _regret(work), 0) ** 2
    if potential.rewriter.simplified(square - plain) != ZERO:
        potential = _as_if_plain(work, potential, square, plain)
    rounds = Telescope(work, potential)
    lead = _lead(work, regrets, gain)

    def pathwise(bound: ChangeBound, most: Term) -> CitedFact:
        final = put(regrets, t=T)
        summed = work.over("sum_t", rounds.within(bound))
        parts = [(1 / scale, rounds.pathwise(floor)), (1 / scale, summed)]
        Rewriter(work).combine(at_most(call("max", final, 0) ** 2, most), "sum over the rounds", parts)
        root = work.textbook("x <= sqrt(y) if max(x, 0)**2 <= y", "take roots", x=final, y=most)
        kept = _kept(work, regrets, gain)
        goal = at_most(lead, call("sqrt", most))
        return target.rewriter.combine(goal, "the state keeps the regret", [(ONE, root), (ONE, kept)])

    for bound in change_bounds(rounds.rewriter, rounds.simplified):
        summed = work.language.spread(totals.by_summands(work, bound.bound), "sum_t", T)
        most = work.algebra.normal((rounds.start + summed) / scale)
        yield from ceilings.in_every_run(target, lead - call("sqrt", most), partial(pathwise, bound, most))
