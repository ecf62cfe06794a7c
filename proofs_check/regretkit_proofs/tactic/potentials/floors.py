"""Lower bounds on a mirror map's potential, and what a falling rate does to it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from regretkit_proofs.kernel.language import K, T, t
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.splitting import by_the_sign_of_u
from regretkit_proofs.tactic.core.terms import U_LOG_U, U, at_most, earlier, is_call, over_arms, put
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, Parts, PendingLemma, Workspace
from regretkit_proofs.tactic.potentials.mirrors import ENTROPY, Mirror, has_a_positive_u
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments

LATER = Comparison(t - 1, ">", ZERO)


def floors(
    work: Workspace, mirror: Mirror, point: Term, value: Term, shift: Term = ZERO, scale: Term = ONE
) -> list[PendingLemma]:
    """The value is scale*(shift + the mirror's potential at the point)."""
    y, last, scale = (put(each, t=T) for each in (point, value, scale))
    plain = Rewriter(work)

    def lemma(least: Term, parts: Callable[[], Parts]) -> PendingLemma:
        goal = at_most(plain.simplified(scale * (shift + least)), last)
        reason = "the potential has a floor"
        return PendingLemma(goal, lambda _: plain.combine(goal, reason, [(scale * w, x) for w, x in parts()]))

    def against(shares: Term) -> Parts:
        return [(ONE, plain.summed(mirror.tangent(work, y, mirror.point(shares))))]

    def tangents(shares: Term) -> Term:
        return over_arms(mirror.value(mirror.point(shares)) + shares * (y - mirror.point(shares)))

    def at_the_corner() -> Parts:
        return [(ONE, one_summand(work, mirror.value(y))), (ONE, mirror.tangent(work, y, corner))]

    def near_the_corner() -> Parts:
        return [*against(spread), (1 - mirror.smoothing, work.show(at_most(y, ZERO)))]

    corner, spread = mirror.point(ONE), mirror.smoothing / K
    if mirror.smoothing == ZERO:
        found = [lemma(mirror.value(corner) - corner, at_the_corner)]
    else:
        found = [lemma(tangents(spread) - spread * over_arms(y), near_the_corner)]
    if "u" in work.language.processes and mirror == ENTROPY and not has_a_positive_u(work):
        below = U * y + U - U_LOG_U
        found.append(lemma(over_arms(below) - y, lambda: [(ONE, plain.summed(_gibbs(work, below, y)))]))
    elif "u" in work.language.processes:
        found.append(lemma(tangents(U) - mirror.picked(y), partial(against, U)))
    return found


def _gibbs(work: Workspace, below: Term, y: Term) -> CitedFact:
    """The tangent of exp at log(u), or 0 where u is."""
    share = call("exp", y)

    def with_u(inner: Workspace, zero: Sequence[CitedFact]) -> CitedFact:
        fact = inner.show(at_most(ZERO, share)) if zero else ENTROPY.tangent(inner, y, call("log", U))
        return Rewriter(inner).combine(
            at_most(below, share), "exp lies above its tangent", [(ONE, fact)], zero
        )

    return by_the_sign_of_u(work, with_u)


def fall_of(work: Workspace, rate: Term) -> Term:
    """What 1/rate gains in a round. If the rate has a cap, the prover is spared the cases of its sign."""
    gain = 1 / rate - 1 / earlier(rate)
    if is_call(rate, "min"):
        values = dict(zip("xyab", (*arguments(rate), *arguments(earlier(rate))), strict=True))
        text = "0 <= 1/min(x, y) - 1/min(a, b) if 0 < x <= a and 0 < y <= b"
        with suppress(*DEAD_ENDS):
            work.settled(work.textbook(text, "the rate does not rise", **values))
    return gain
