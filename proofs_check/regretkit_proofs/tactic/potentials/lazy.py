"""Potentials for a play that is a mirror map's value at the totals, shifted afresh in each round.

The totals may be scaled by a rate that falls, and tilted by a guess at the next costs.
"""

from collections.abc import Iterator
from typing import NamedTuple

from regretkit_proofs.kernel.language import K, t
from regretkit_proofs.tactic.core.induction import still_at_its_start
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import (
    P,
    at_most,
    earlier,
    in_round,
    named,
    on_arm,
    outwardly_swapped,
    over_arms,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, Workspace
from regretkit_proofs.tactic.game.telescopes import Potential
from regretkit_proofs.tactic.potentials.floors import LATER, fall_of, floors
from regretkit_proofs.tactic.potentials.mirrors import EUCLID, Mirror, mirror_of
from regretkit_proofs.tactic.rounds import adaptive_rates, play
from regretkit_reference.formula import Term, call
from regretkit_reference.formula.algebra import ONE, ZERO


class Points(NamedTuple):
    centre: Term  # of the first round's play
    before: Term  # of this round's
    after: Term  # the same with this round's costs taken in, and without the tilt
    tilt: Term


def potentials(work: Workspace, core: play.Core) -> Iterator[Potential]:
    if found := mirror_of(work, core.formula):
        mirror, point = found
        if mirror == EUCLID:  # the state cannot be read back from a projection
            rewriter = Rewriter(work)
            play.learn_the_loss(work)
        else:
            rewriter = Rewriter(work) if mirror.power else play.linked(work, core.formula, core.atom)
        if any(play.accumulates(work, x) for x in play.state_in(work, point)):
            tilt = tilt_of(work, point)
            after = moved(work, work.algebra.normal(point - tilt))
            yield potential(
                work, rewriter, mirror, Points(mirror.point(1 / K), point, after, tilt), rate_of(work, point)
            )


def rate_of(work: Workspace, point: Term) -> Term:
    """The factor of the state in a point that changes from round to round."""
    vectors = [x for x in play.state_in(work, point) if play.accumulates(work, x)]
    slope = work.algebra.split(point, vectors[:1].__contains__).get(vectors[0]) if vectors else None
    return (
        ONE if slope is None else work.algebra.content(slope / earlier(play.span(work, vectors[0])), in_round)
    )


def tilt_of(work: Workspace, point: Term) -> Term:
    """The part of a point that the next round forgets."""
    guesses = [x for x in play.state_in(work, point) if not play.accumulates(work, x)]
    return work.algebra.normal(point - outwardly_swapped(point, dict.fromkeys(guesses, ZERO)))


def moved(work: Workspace, x: Term) -> Term:
    """With the vectors after the round, but at this round's rate and shift."""
    spans: dict[Term, Term] = {each: play.span(work, each) for each in play.state_in(work, x)}
    totals = {each: play.updated(work, each) * n / earlier(n) for each, n in spans.items() if n != ONE}
    after = outwardly_swapped(x, {each: play.updated(work, each) for each in spans} | totals)
    return work.algebra.normal(after) if totals else after


def potential(work: Workspace, rewriter: Rewriter, mirror: Mirror, points: Points, rate: Term) -> Potential:
    centre, before, after, tilt = points
    height = mirror.potential(centre) if on_arm(centre) else mirror.uniform
    old, new = ((mirror.potential(y) - height) / rate for y in (before, after))
    change, smooth = mirror.change(work, work.mixture.share if work.mixture else P, before, after)
    if tilt != ZERO:
        old += (mirror.picked(tilt) - over_arms(mirror.share(before) * tilt)) / rate
    change = change / rate if mirror.power else new - old
    value, untilted = call("when", t, new, 0), before if tilt == ZERO else before - tilt

    def next_round(inner: Workspace) -> CitedFact:
        plain = Rewriter(inner)
        flat = plain.summed(mirror.tangent(inner, centre, before))
        if LATER not in inner.standing:
            parts = [
                (1 / rate, flat),
                *((x / rate, fact) for x, fact in _alike(inner, mirror, before, untilted)),
            ]
        else:
            parts = [(1 / earlier(rate), plain.summed(mirror.tangent(inner, earlier(after), before)))]
            if rate != ONE:
                parts.append((fall_of(inner, rate), flat))
        return plain.combine(
            at_most(old, earlier(value)), "a new rate and shift do not raise the potential", parts
        )

    def step() -> CitedFact:
        lower = by_cases(work, LATER, next_round)
        branch = work.branch(value, True)
        exact = work.combine(
            at_most(value - earlier(value), new - old), "one round", [(ONE, lower)], [branch]
        )
        if mirror.power is None:
            return exact
        parts = [(ONE, exact), *((x / rate, fact) for x, fact in smooth())]
        return Rewriter(work).combine(at_most(value - earlier(value), change), "one round", parts)

    least = floors(work, mirror, after, value, -height, 1 / rate)
    if work.samples.is_random(rate):
        adaptive_rates.note(work, rate)
        least = [adaptive_rates.at_the_next_rate(work, each, rate) for each in least]
    return Potential(value, change, rewriter, least, step)


def _alike(work: Workspace, mirror: Mirror, point: Term, untilted: Term) -> Parts:
    """In the first round, but for the tilt, the point is the same at every arm."""
    plain, reason = Rewriter(work), "the arms start alike"
    vectors = play.state_in(work, point)
    firsts = [still_at_its_start(x).proof(work) for x in vectors]
    firsts += [work.fact(f"code: first {x.function}") for x in vectors]
    level = outwardly_swapped(untilted, {x: work.formula(f"first {x.function}") for x in vectors})
    share = named(plain.simplified(mirror.share(point)))
    mean = work.combine(at_most(ZERO, share * (level - untilted)), reason, (), firsts)
    opened = plain.also([unnamed(share)])
    each = work.combine(at_most(level, untilted), reason, (), firsts)
    parts = [(ONE, opened.summed(mean)), (1 - mirror.smoothing, each)]
    if mirror.smoothing != ZERO:
        parts.append((mirror.smoothing / K, plain.summed(each)))
    return parts
