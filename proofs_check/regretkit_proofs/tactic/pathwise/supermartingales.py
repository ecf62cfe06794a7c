"""Exponential supermartingales, and one measure of bad luck that serves for all of them at once."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from regretkit_proofs.kernel.language import K, T, read_term, t
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.induction import induction
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import (
    ARM,
    COST,
    LOSS,
    P,
    above_zero,
    at_most,
    body,
    earlier,
    named,
    on_arm,
    over_arms,
    over_rounds,
    put,
    total,
)
from regretkit_proofs.tactic.core.textbook import exp_above_tangent
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction.cases import Deduction
from regretkit_proofs.tactic.deduction.consequences import RealLemma
from regretkit_proofs.tactic.deduction.views import with_the_update
from regretkit_proofs.tactic.rounds import drawing
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Term, call
from regretkit_reference.formula.algebra import ONE, ZERO

SURPRISE = read_term("c(t, arm(t)) - loss(t)")
_BOUNDS_ON_EXP = (
    "exp(x) <= 1 + x + x**2/2 if x <= 0",
    "exp(x) <= (2 + x)/(2 - x) if 0 <= x and x < 2",
    "exp(x) <= 1 + x + x**2 if x <= 1",
)


class Supermartingale(NamedTuple):
    """exp(sum_t(step)). There is one for each arm, if the step has an i."""

    step: Term
    fair: Callable[[Workspace], CitedFact]  # that exp(step) has a mean of at most 1 over the round's draw
    at_one_arm: bool = False  # whether only that of the claim's own arm i is watched

    @property
    def is_summed(self) -> bool:
        return on_arm(self.step) and not self.at_one_arm

    @property
    def number(self) -> Term:
        return K if self.is_summed else ONE

    @property
    def value(self) -> Term:
        return call("exp", over_rounds(self.step, t))

    @property
    def whole(self) -> Term:
        return over_arms(self.value) if self.is_summed else self.value


def _factor(step: Term) -> Term:
    return named(call("exp", step))


def hoeffdings(rate: Term) -> Supermartingale:
    """Of the costs that are drawn, less their means."""
    return _of_the_draw(rate, rate * LOSS + rate**2 / 8, "Hoeffding's lemma")


def chernoffs(rate: Term) -> Supermartingale:
    """Of the costs that are drawn, less a multiple of their means."""
    return _of_the_draw(rate, (call("exp", rate) - 1) * LOSS, "Chernoff's bound")


def _of_the_draw(rate: Term, most: Term, reason: str) -> Supermartingale:
    """The logarithm of the mean of exp(rate*c) under p is at most `most`."""
    step = rate * put(COST, i=ARM) - most

    def fair(work: Workspace) -> CitedFact:
        mean, spread = drawing.mean(Rewriter(work), _factor(step)), over_arms(P * call("exp", rate * COST))
        plain = Rewriter(work)
        by_rewriting(plain, at_most(call("log", spread), most))
        raised = work.textbook("x <= exp(y) if log(x) <= y", "exp is increasing", x=spread, y=most)
        return plain.also([mean]).combine(
            at_most(mean.statement.left, ONE), reason, [(call("exp", -most), raised)]
        )

    return Supermartingale(step, fair)


def of_step(work: Workspace, step: Term) -> Supermartingale | None:
    """None if the samples show that it is not one."""
    mean = drawing.mean(Rewriter(work), _factor(step))
    if not work.samples.holds(at_most(mean.statement.right, ONE)):
        return None
    return Supermartingale(step, partial(_fair, step=step, mean=mean))


def _fair(work: Workspace, step: Term, mean: PendingLemma) -> CitedFact:
    """The mean is exp(a)*z, where a is known before the draw. It is enough that z <= 1 - a."""
    plain, value = Rewriter(work, [mean]), mean.statement.right
    whole = work.known(at_most(value, ONE))
    if whole is None:
        known = work.algebra.split(with_the_update(work).simplified(step), drawing.is_drawn).get(ONE, ZERO)
        deduction = Deduction(work, [with_the_update], [RealLemma.of(each) for each in _BOUNDS_ON_EXP])
        rest = deduction.show(work, at_most(plain.simplified(value * call("exp", -known)), 1 - known))
        tangent = exp_above_tangent(work, -known)
        scale = call("exp", known)
        whole = plain.combine(at_most(value, ONE), "the factor's mean", [(scale, rest), (scale, tangent)])
    return plain.combine(at_most(mean.statement.left, ONE), "average over the draw", [(ONE, whole)])


def _stays_small(work: Workspace, martingale: Supermartingale) -> CitedFact:
    """E(whole) <= number, after round T."""
    value, whole, factor = martingale.value, martingale.whole, _factor(martingale.step)
    grown = Rewriter(work, [unnamed(factor)]).combine(at_most(value, earlier(value) * factor), "one round")
    parts = [(ONE, work.over("E_t", grown)), (earlier(value), martingale.fair(work))]
    falls = work.combine(
        at_most(drawing.given_the_past(value), earlier(value)), "it does not grow, on average", parts
    )
    if whole != value:
        facts = [work.axiom("exchange with arms", x=value), work.over("sum_i", falls)]
        falls = work.step(at_most(drawing.given_the_past(whole), earlier(whole)), "sum over the arms", facts)
    statement = at_most(call("E", whole), martingale.number)
    start = Rewriter(work).combine(at_most(put(whole, t=ZERO), martingale.number), "before the first round")
    work.step(put(statement, t=ZERO), "take expectations", [work.over("E", start)])

    def onward(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        parts = [(ONE, work.over("E", falls)), (ONE, hypothesis)]
        return inner.combine(statement, "add up the rounds", parts, [work.axiom("tower", x=whole)])

    return work.at(induction(work, statement, onward)[1], t=T)


class Luck:
    """The logarithm of a weighted sum of supermartingales, which starts at 1. This is the union bound."""

    def __init__(self, shares: Sequence[tuple[Supermartingale, Term]]) -> None:
        self.shares = shares
        self.wealth = total(share * put(each.whole, t=T) for each, share in shares)
        self.atom = named(call("log", self.wealth))
        self.positive = cache(self._positive)

    def deviations(self) -> list[PendingLemma]:
        """In every run, no supermartingale's exponent is far above the luck."""
        return [
            PendingLemma(
                at_most(over_rounds(each.step) + call("log", share), self.atom),
                partial(self._deviation, martingale=each, share=share),
            )
            for each, share in self.shares
        ]

    def _deviation(self, work: Workspace, martingale: Supermartingale, share: Term) -> CitedFact:
        value = put(martingale.value, t=T)
        others = [(weight, self._sign(work, each)) for each, weight in self.shares if each != martingale]
        own = [(share, one_summand(work, value))] if martingale.is_summed else []
        work.combine(at_most(share * value, self.wealth), "it is a part of the whole", [*own, *others])
        text = "y + log(s) <= log(w) if s > 0 and s*exp(y) <= w"
        below = work.textbook(text, "take logarithms", y=body(value), s=share, w=self.wealth)
        goal = at_most(body(value) + call("log", share), self.atom)
        return work.combine(goal, "the union bound", [(ONE, below)], [self.unnamed(work)])

    @staticmethod
    def _sign(work: Workspace, martingale: Supermartingale) -> CitedFact:
        value, whole = put(martingale.value, t=T), put(martingale.whole, t=T)
        each = work.step(above_zero(value), "exp is positive")
        if whole == value:
            return each
        return work.step(above_zero(whole), "sum over the arms", [work.over("sum_i", each)])

    def _positive(self, work: Workspace) -> CitedFact:
        parts = [(share, self._sign(work, each)) for each, share in self.shares]
        return work.combine(above_zero(self.wealth), "each part is positive", parts)

    def unnamed(self, work: Workspace) -> CitedFact:
        self.positive(work)
        return work.settled(unnamed(self.atom).proof(work))

    def on_average(self, work: Workspace) -> list[tuple[Term, CitedFact]]:
        """Parts that add up to E(wealth) <= 1."""
        return [(share, _stays_small(work, each)) for each, share in self.shares]
