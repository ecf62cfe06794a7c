"""Blackwell's argument for a bandit, whose regrets are estimates.

No root of a mean is needed: for any y > 0, a regret is at most y/2 plus the sum of the squares over 2*y.
"""

from collections.abc import Iterator
from itertools import islice

from regretkit_proofs.kernel.language import T, calls_among
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import at_most, body, earlier, equal, named, over_arms, put
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game.telescopes import Potential
from regretkit_proofs.tactic.rounds import drawing, play
from regretkit_proofs.tactic.rounds.change_bounds import change_bounds
from regretkit_proofs.tactic.rounds.curves import SMOOTH_SQUARE
from regretkit_reference.formula import Term, call
from regretkit_reference.formula.algebra import ONE, distinct_parts

MAX_LEVELS = 3


def potentials(work: Workspace, core: play.Core) -> Iterator[Potential]:
    wholes = calls_among(distinct_parts(core.formula), "sum_i")
    for before in play.state_in(work, core.formula)[:1] if work.claim.game == "bandit" else ():
        if len(wholes) != 1 or not work.samples.holds(equal(body(wholes[0]), call("max", before, 0))):
            return
        regrets, plain = play.updated(work, before), drawing.with_the_estimate(Rewriter(work))
        after = plain.simplified(regrets)
        clipped = [x for x in calls_among([after], "max") if before in distinct_parts(x)]
        gain = work.algebra.normal((clipped[0].arguments[0] if clipped else after) - before)
        mean = plain.simplified(drawing.mean(plain, named(over_arms(gain**2))).statement.right)
        sure = (each.bound for each in change_bounds(plain, mean) if work.samples.is_sure(each.bound))
        for most in islice(sure, MAX_LEVELS):
            yield _at_a_level(work, regrets, gain, wholes[0], core.atom, call("sqrt", most * T))


def _at_a_level(work: Workspace, regrets: Term, gain: Term, whole: Term, share: Term, y: Term) -> Potential:
    square, before, plain = (
        call("max", regrets, 0) ** 2,
        earlier(regrets),
        drawing.with_the_estimate(Rewriter(work)),
    )
    value, change = over_arms(square) / (2 * y) - regrets, over_arms(gain**2) / (2 * y) - gain

    def step() -> CitedFact:
        size, kept = named(whole), call("max", before + gain, 0) ** 2
        facts = [play.in_proportion(work, equal(body(whole), whole * share)), unnamed(size).proof(work)]
        facts.append(work.show(equal(body(whole), call("max", before, 0))))
        link = work.step(equal(call("max", before, 0), size * share), "the weights make the play", facts)
        slope = work.textbook(
            "x*z <= y*z if x == y", "multiply", x=link.statement.left, y=size * share, z=gain
        )
        smooth = work.textbook(SMOOTH_SQUARE, "the square of the positive part is smooth", x=before, y=gain)
        goal = at_most(square, earlier(square) + 2 * size * share * gain + gain**2)
        each = plain.combine(
            goal, "one arm", [(ONE, work.show(at_most(square, kept))), (ONE, smooth), (2 * ONE, slope)]
        )
        parts = [(1 / (2 * y), plain.summed(each)), (ONE, work.show(at_most(before + gain, regrets)))]
        return plain.combine(at_most(value - earlier(value), change), "one round", parts)

    def floor(inner: Workspace) -> CitedFact:
        tangent = inner.textbook("2*x*y <= max(x, 0)**2 + y**2 if y > 0", "a square", x=regrets, y=y)
        parts = [(1 / (2 * y), tangent), (1 / (2 * y), one_summand(inner, square))]
        return inner.at(inner.combine(at_most(-y / 2, value), "the floor", parts), t=T)

    return Potential(value, change, plain, [PendingLemma(at_most(-y / 2, put(value, t=T)), floor)], step)
