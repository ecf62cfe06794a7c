"""The expectation over one round's draw, worked out exactly: it is a sum over the arm that is drawn."""

from collections.abc import Sequence
from functools import partial

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import i, t
from regretkit_proofs.tactic.core.rewriting import Rewriter, sifted, stated, unnamed
from regretkit_proofs.tactic.core.splitting import for_each_value
from regretkit_proofs.tactic.core.terms import (
    ARM,
    DRAWN,
    P,
    at_most,
    body,
    equal,
    is_call,
    is_named,
    mentions,
    named,
    on_arm,
    outwardly_swapped,
    over_arms,
    put,
    swapped,
    times,
    total,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments


def given_the_past(x: Term) -> Term:
    return call("E_t", t, x)


def is_drawn(x: Term) -> bool:
    return mentions(x, "arm", "estimate")


def with_the_estimate(rewriter: Rewriter) -> Rewriter:
    has_one = "code: estimate" in rewriter.work.setting.facts
    return rewriter.also([stated(rewriter.work, "code: estimate")] if has_one else [])


def mean(rewriter: Rewriter, x: Term) -> PendingLemma:
    """An equation for E_t(t, x), where x is an atom."""
    work, algebra = rewriter.work, rewriter.algebra
    equations = [unnamed(x)] if is_named(x) else []
    opened = with_the_estimate(rewriter).also(equations, [_one_or_the_others, partial(on_a_bit, DRAWN)])
    missed, drawn = _branches(opened, opened.simplified(x))
    extra = algebra.normal(drawn - missed)
    parts = algebra.split(missed, is_drawn)
    known = parts.pop(ONE, ZERO)
    # What multiplies each function of the arm i, as a function of the arm drawn.
    by_arm = algebra.split(total(part * scale for part, scale in parts.items()), on_arm)
    if any(map(is_drawn, by_arm)):
        raise Stuck(f"{x} mixes the arm i with the arm drawn")
    functions = {scale: named(swapped(part, {ARM: i})) for scale, part in by_arm.items()}
    own = named(swapped(extra, {ARM: i}))
    closed = rewriter.also([unnamed(each) for each in (own, *functions.values())])
    value = closed.simplified(
        known + P * own + total(scale * over_arms(P * f) for scale, f in functions.items())
    )

    def proof(_: Workspace) -> CitedFact:
        there = {scale: put(f, i=ARM) for scale, f in functions.items()}
        names = [unnamed(each).proof(work) for each in (named(extra), *there.values())]
        form = total([known, *(times(scale, f) for scale, f in there.items()), DRAWN * named(extra)])
        split = _for_both_values(opened, equal(x, form), names)
        sifting = [work.axiom("sifting", x=each, a=ARM) for each in (named(extra), own)]
        moved = work.step(equal(DRAWN * named(extra), DRAWN * own), "i is the arm drawn", sifting)
        equations = [work.over("E_t", each) for each in (split, moved)]
        equations += [_draw(work), *(_at_the_arm(work, f) for f in functions.values())]
        return closed.combine(equal(given_the_past(x), value), "average over the draw", more=equations)

    return PendingLemma(equal(given_the_past(x), value), proof)


def _branches(rewriter: Rewriter, x: Term) -> tuple[Term, Term]:
    """x where the arm i is not drawn, and where it is."""
    missed, drawn = (rewriter.simplified(outwardly_swapped(x, {DRAWN: bit})) for bit in (ZERO, ONE))
    return missed, drawn


def _one_or_the_others(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """A summand in which the draw is buried is its usual value, and a change at one arm."""
    if not is_call(atom, "sum_i"):
        return None
    x = body(atom)
    if DRAWN not in unknowns(x) or rewriter.by_factors(x) != x or rewriter.algebra.line(x, DRAWN):
        return None
    missed, drawn = _branches(rewriter, x)
    form = rewriter.by_factors(missed + DRAWN * (drawn - missed))
    return rewriter.linear(atom, form, partial(_for_both_values, rewriter))


def on_a_bit(bit: Term, rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """A conditional on something that is 0 or 1, as arithmetic."""
    if not is_call(atom, "when") or unknowns(test := arguments(atom)[0]) != (bit,):
        return None
    samples, case = rewriter.work.samples, equal(bit, ZERO)
    taken = (samples.where([each]).holds(Comparison(test, ">", ZERO)) for each in (case, case.negated()))
    at_zero, at_one = (arguments(atom)[1 if first else 2] for first in taken)
    goal = equal(atom, at_zero + bit * (at_one - at_zero))

    def with_value(work: Workspace, value: CitedFact) -> CitedFact:
        return Rewriter(work).combine(goal, "take the branch", more=[value])

    return PendingLemma(goal, partial(for_each_value, bit=bit, proof=with_value))


def _for_both_values(rewriter: Rewriter, goal: Comparison, more: Sequence[CitedFact] = ()) -> CitedFact:
    equations = [*more, *rewriter.equations(goal, *(each.statement.right for each in more))]

    def with_value(work: Workspace, value: CitedFact) -> CitedFact:
        return work.combine(goal, "put in whether the arm is drawn", (), [*equations, value])

    return for_each_value(rewriter.work, DRAWN, with_value)


def _draw(work: Workspace) -> CitedFact:
    draw = work.fact("draw")
    legal = [work.over("min_i", work.show(at_most(ZERO, P))), work.show(equal(over_arms(P), ONE))]
    return work.known(draw.statement) or work.step(draw.statement, "the arm is drawn from p", [*legal, draw])


def _at_the_arm(work: Workspace, f: Term) -> CitedFact:
    """The mean of f at the arm drawn."""
    marked = over_arms(DRAWN * f)
    whole = work.over("E_t", sifted(work, f, DRAWN, marked))
    split = work.split("E_t", DRAWN * f)
    each = work.combine(
        equal(given_the_past(DRAWN * f), P * f), "the rest is known", (), [split, _draw(work)]
    )
    facts = [whole, work.axiom("exchange with arms", x=DRAWN * f), work.over("sum_i", each)]
    return work.step(equal(given_the_past(put(f, i=ARM)), over_arms(P * f)), "sum over the arm drawn", facts)
