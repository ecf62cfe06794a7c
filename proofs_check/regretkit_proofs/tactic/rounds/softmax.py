"""Bounds on log(sum_i(d*exp(y))), where d is a distribution: Jensen's inequality and Hoeffding's lemma."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from regretkit_proofs.kernel.language import calls_among
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    body,
    is_call,
    on_arm,
    outwardly_swapped,
    over_arms,
)
from regretkit_proofs.tactic.core.textbook import exp_above_tangent, log_at_most
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, Workspace
from regretkit_proofs.tactic.rounds.chain_links import Estimate
from regretkit_reference.formula import Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts

_CHORD = "(b - a)*exp(y) <= (b - y)*exp(a) + (y - a)*exp(b) if a <= y <= b"
_COIN = "1 - x + x*exp(-y) <= exp(-y*x + y**2/8) if 0 <= x <= 1 and y >= 0"


def _parts(rewriter: Rewriter, z: Term) -> tuple[Term, Term] | None:
    """The d and y."""
    for share in rewriter.work.distributions if is_call(z, "sum_i") else ():
        rest = rewriter.algebra.normal(body(z) / share)
        if is_call(rest, "exp"):
            return share, body(rest)
    return None


def centres(rewriter: Rewriter, z: Term) -> list[Term]:
    """Values near the sum, to expand its logarithm around."""
    if (found := _parts(rewriter, z)) is None:
        return []
    share, y = found
    near = (over_arms(share * y), outwardly_swapped(y, {COST: LOSS}))
    return [rewriter.simplified(call("exp", x)) for x in near if not on_arm(x)]


def estimates(rewriter: Rewriter, z: Term, side: int) -> Iterator[Estimate]:
    if (found := _parts(rewriter, z)) is None:
        return
    share, y = found
    mean = rewriter.simplified(over_arms(share * y))
    if side < 0:
        yield Estimate(mean, "Jensen's inequality", partial(_jensen, rewriter, z, share, y, mean))
        return
    for low, high in _ranges(rewriter, y):
        proof = partial(_hoeffding, rewriter, z, share, y, mean, low, high)
        yield Estimate(mean + rewriter.algebra.normal(high - low) ** 2 / 8, "Hoeffding's lemma", proof)


def _ranges(rewriter: Rewriter, y: Term) -> Iterator[tuple[Term, Term]]:
    """Intervals that hold y at every arm: one with constant ends, and any whose ends the claim names."""
    samples, algebra = rewriter.work.samples, rewriter.algebra
    rate = algebra.content(y, lambda base: not on_arm(base))
    rate *= max(map(abs, algebra.expanded(y / rate).values())) * samples.sign(rate)
    extremes = [x for x in calls_among(distinct_parts(*rewriter.work.features), "min_i") if not on_arm(x)]
    sizes = [end for x in extremes for end in (x, call("sqrt", -x))[: 1 + (samples.sign(x) < 0)]]
    for ends in (sizes, list(map(term, range(5)))):
        levels = [algebra.normal(rate * end * sign) for end in ends for sign in (1, -1)]
        pairs = [
            (low, high)
            for low, high in product(levels, repeat=2)
            if samples.holds(at_most(low, y)) and samples.holds(at_most(y, high))
        ]
        yield from sorted(pairs, key=lambda pair: samples.seen(pair[1] - pair[0])[0].sum())[:1]


def _averaged(rewriter: Rewriter, share: Term, parts: Parts, x: Term, reason: str) -> CitedFact:
    """From parts that show x <= 0 at each arm, the same of its mean."""
    weighted = [(share * weight, fact) for weight, fact in parts]
    each = rewriter.combine(at_most(rewriter.by_factors(share * x), ZERO), reason, weighted)
    return rewriter.work.over("sum_i", each)


def _jensen(rewriter: Rewriter, z: Term, share: Term, y: Term, mean: Term) -> Parts:
    work, reason = rewriter.work, "exp lies above its tangent"
    tangent = exp_above_tangent(work, y - mean)
    x = call("exp", mean) * (1 + y - mean) - call("exp", y)
    summed = _averaged(rewriter, share, [(call("exp", mean), tangent)], x, reason)
    rewriter.combine(at_most(call("exp", mean), z), "sum over the arms", [(ONE, summed)])
    return [(ONE, work.textbook("y <= log(z) if exp(y) <= z", "log is increasing", y=mean, z=z))]


def _hoeffding(rewriter: Rewriter, z: Term, share: Term, y: Term, mean: Term, a: Term, b: Term) -> Parts:
    work, ends = rewriter.work, {"a": a, "b": b}
    low, high = call("exp", a), call("exp", b)
    chord = work.textbook(_CHORD, "exp lies below its chord", y=y, **ends)
    below = (b - a) * call("exp", y) - (b - y) * low - (y - a) * high
    summed = _averaged(rewriter, share, [(ONE, chord)], below, "exp lies below its chord")
    chords = rewriter.combine(
        at_most((b - a) * z, (b - mean) * low + (mean - a) * high), "sum over the arms", [(ONE, summed)]
    )
    in_range = []
    for goal, each in ((at_most(a, mean), at_most(a, y)), (at_most(mean, b), at_most(y, b))):
        within = _averaged(
            rewriter, share, [(ONE, work.show(each))], each.left - each.right, "weigh the arms"
        )
        in_range.append(rewriter.combine(goal, "the mean lies in the range", [(ONE, within)]))
    most, wide = mean + (b - a) ** 2 / 8, at_most(a, b, strict=True)

    def in_one_case(inner: Workspace) -> CitedFact:
        if wide.negated() in inner.standing:
            rising = work.textbook("exp(y) <= exp(b) if y <= b", "exp is increasing", y=y, b=b)
            capped = _averaged(rewriter, share, [(ONE, rising)], call("exp", y) - high, "exp is increasing")
            rewriter.combine(at_most(z, high), "sum over the arms", [(ONE, capped)])
            text = "log(z) <= y + (b - a)**2/8 if z > 0 and z <= exp(b) and a >= b and a <= y"
            return inner.settled(inner.textbook(text, "the range is one point", z=z, y=mean, **ends))
        x = (b - mean) / (b - a)
        for goal, within in zip((at_most(x, ONE), at_most(ZERO, x)), in_range, strict=True):
            inner.combine(goal, "the mean's place in the range", [(1 / (b - a), within)])
        coin = inner.textbook(_COIN, "Hoeffding's lemma, for a coin", x=x, y=b - a)
        inner.combine(
            at_most(z, call("exp", most)), "Hoeffding's lemma", [(1 / (b - a), chords), (high, coin)]
        )
        return inner.settled(log_at_most(inner, z, most))

    return [(ONE, in_one_case(work) if work.tries(wide) else by_cases(work, wide, in_one_case))]
