"""For a play in proportion to sinh of the positive regrets: the sum of their cosh grows slowly."""

from collections.abc import Iterator

from regretkit_proofs.kernel.language import T, calls_among
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    P,
    at_most,
    body,
    earlier,
    equal,
    named,
    over_arms,
    put,
)
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game.telescopes import Potential
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts

_EVEN = "exp(x) + exp(-x) <= exp(y) + exp(-y) if 0 <= x and x <= abs(y)"
_CHORD = "exp(x*y) <= (1 + y)/2*exp(x) + (1 - y)/2*exp(-x) if -1 <= y <= 1"
_COSH = "exp(x) + exp(-x) <= 2*exp(x**2/2)"


def potentials(work: Workspace) -> Iterator[Potential]:
    formula = work.formula("p")
    for whole in calls_among(distinct_parts(formula), "sum_i")[:1]:
        weights, exponentials = body(whole), calls_among(distinct_parts(whole), "exp")
        for vector in play.state_in(work, weights)[:1] if exponentials else ():
            rate = work.algebra.content(body(exponentials[0]), work.samples.is_sure)
            rate *= max(map(abs, work.algebra.expanded(body(exponentials[0])).values()))
            level = work.algebra.normal(rate) * call("max", vector, 0)
            for scale in (ONE, 2 * ONE):
                if work.samples.holds(
                    sinh := equal(call("exp", level) - call("exp", -level), scale * weights)
                ):
                    yield _of_cosh(work, play.updated(work, vector), work.algebra.normal(rate), sinh, whole)


def _of_cosh(work: Workspace, regrets: Term, rate: Term, sinh: Comparison, whole: Term) -> Potential:
    level, regret = rate * call("max", regrets, 0), LOSS - COST
    up, down = call("exp", level), call("exp", -level)
    total, plain = over_arms(up + down), Rewriter(work, kept=[regrets])
    value, change = call("log", total) - rate * regrets, rate**2 / 2 - rate * regret

    def step() -> CitedFact:
        old_up, old_down, size = earlier(up), earlier(down), named(whole)
        reach, growth = earlier(level) + rate * regret, call("exp", rate**2 / 2)
        slope = (call("exp", rate) - call("exp", -rate)) / 2
        parts = [
            (ONE, work.textbook(_EVEN, "cosh grows away from 0", x=level, y=reach)),
            (old_up, work.textbook(_CHORD, "exp lies below its chord", x=rate, y=regret)),
            (old_down, work.textbook(_CHORD, "exp lies below its chord", x=-rate, y=regret)),
            ((old_up + old_down) / 2, work.textbook(_COSH, "cosh lies below a Gaussian", x=rate)),
        ]
        before = growth * (old_up + old_down)
        each = plain.combine(at_most(up + down, before + slope * regret * sinh.left), "one arm", parts)
        shares = arguments(sinh.right)[0] * size * P
        facts = [
            each,
            work.show(sinh),
            play.in_proportion(work, equal(body(whole), whole * P)),
            unnamed(size).proof(work),
        ]
        each = work.step(
            at_most(up + down, before + slope * regret * shares), "the weights make the play", facts
        )
        plain.combine(
            at_most(total, growth * earlier(total)), "sum over the arms", [(ONE, plain.summed(each))]
        )
        grows = log_increases(work, total, growth * earlier(total))
        kept = work.show(at_most(earlier(regrets) + regret, regrets))
        return work.combine(
            at_most(value - earlier(value), change), "one round", [(ONE, grows), (rate, kept)]
        )

    def floor(inner: Workspace) -> CitedFact:
        facts = [one_summand(inner, up + down), inner.show(at_most(call("exp", rate * regrets), up + down))]
        inner.step(at_most(call("exp", rate * regrets), total), "one arm's share of the sum", facts)
        least = log_increases(inner, call("exp", rate * regrets), total)
        return inner.at(inner.combine(at_most(ZERO, value), "the floor", [(ONE, least)]), t=T)

    return Potential(
        value, change, Rewriter(work), [PendingLemma(at_most(ZERO, put(value, t=T)), floor)], step
    )
