"""Potentials for a play in proportion to positive weights."""

from collections.abc import Iterator, Sequence
from functools import partial

from regretkit_proofs.kernel.language import K
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    COST,
    atoms,
    earlier,
    in_round,
    named,
    on_arm,
    over_arms,
    total,
)
from regretkit_proofs.tactic.core.workspace import Workspace
from regretkit_proofs.tactic.game.telescopes import Potential
from regretkit_proofs.tactic.potentials import lazy, sharing
from regretkit_proofs.tactic.potentials.floors import floors
from regretkit_proofs.tactic.potentials.mirrors import ENTROPY
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import Term, call
from regretkit_reference.formula.algebra import ONE


def potentials(work: Workspace, core: play.Core) -> Iterator[Potential]:
    """The logarithm of the total weight, less that of one arm's."""
    if core.weights is None or not work.samples.is_positive(core.weights):
        return
    rewriter = play.linked(work, core.weights, named(over_arms(core.weights)) * core.atom)
    logarithm = work.algebra.normal(call("log", core.weights))
    rate, tilt = lazy.rate_of(work, logarithm), lazy.tilt_of(work, logarithm)
    later = lazy.moved(work, work.algebra.normal(core.weights / call("exp", tilt)))
    if rate == ONE:
        rate, later = _rescaled(work, logarithm) or (rate, later)
    if rate != ONE:
        prior = work.algebra.content(core.weights, work.samples.is_sure)
        centre = _normalised(prior) if on_arm(prior) else ENTROPY.point(1 / K)
        points = lazy.Points(centre, _normalised(core.weights), _normalised(later), tilt)
        yield lazy.potential(work, rewriter, ENTROPY, points, rate)
        return
    vectors = play.state_in(work, core.weights)
    # A guess at the next costs, or a rate for each arm, may tilt the play without being part of the weights.
    subsets = [vectors, *([x for x in vectors if x != tilt] for tilt in reversed(vectors))]
    choices = [work.algebra.content(core.weights, partial(_reads, each)) for each in subsets if each]
    guessing = not all(play.accumulates(work, x) for x in vectors)
    choices = (
        [*choices[1:], core.weights]
        if guessing
        else [*_caught_up(work, core.weights), core.weights, *choices]
    )
    is_averaged = any(play.span(work, x) != ONE for x in vectors)
    for weights in dict.fromkeys(choices):
        after = lazy.moved(work, weights) if is_averaged else play.updated(work, weights)
        point = _normalised(after)
        value = -point
        potential = Potential(
            value, value - earlier(value), rewriter, floors(work, ENTROPY, point, value, -ONE)
        )
        yield from sharing.without_a_share(work, potential, after)
        yield potential


def _rescaled(work: Workspace, logarithm: Term) -> tuple[Term, Term] | None:
    """If the update raises the weights to a ratio of rates: this round's, and the weights without that."""
    algebra, after = work.algebra, play.updated(work, logarithm)
    old, new = (algebra.split(x, on_arm) for x in (logarithm, Rewriter(work).simplified(after)))
    if len(old) != 1 or not {*old, COST} <= new.keys():
        return None
    ((part, scale),) = old.items()
    ratio = algebra.normal(new[part] / scale)
    if not in_round(ratio) or work.samples.is_random(ratio):
        return None
    return algebra.content(new[COST] / ratio, in_round), call("exp", algebra.normal(after / ratio))


def _caught_up(work: Workspace, weights: Term) -> Iterator[Term]:
    """If the update reads what earlier rounds left for it, the weights with that taken in already."""
    later = weights
    for _ in work.state:
        gain = Rewriter(work).simplified(call("log", play.updated(work, later) / later))
        gain = total(part * scale for part, scale in work.algebra.split(gain, on_arm).items() if part != ONE)
        waiting = (x for x in play.state_in(work, gain) if not play.accumulates(work, x))
        for vector, line in ((x, work.algebra.line(gain, x)) for x in waiting):
            if line and work.samples.is_sure(line[0]):
                later *= call("exp", line[0] * vector)
    yield from [later] * (later != weights)


def _reads(vectors: Sequence[Term], x: Term) -> bool:
    return not set(vectors).isdisjoint(atoms(x))


def _normalised(weights: Term) -> Term:
    return call("log", weights) - call("log", over_arms(weights))
