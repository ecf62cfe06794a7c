"""Induction on the round, and the sums that it gives."""

from collections.abc import Callable

from regretkit_proofs.kernel.derivation import Inference
from regretkit_proofs.kernel.language import T, t
from regretkit_proofs.tactic.core.arithmetic import simplified, to_show
from regretkit_proofs.tactic.core.rewriting import Rewriter, learn_sum
from regretkit_proofs.tactic.core.terms import (
    at_most,
    body,
    earlier,
    equal,
    is_call,
    over_rounds,
    put,
    swapped,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO

Onward = Callable[[Workspace, CitedFact], CitedFact]  # from the hypothesis at t - 1 to the statement at t


def induction(work: Workspace, statement: Comparison, onward: Onward) -> tuple[CitedFact, CitedFact]:
    """The statement at t - 1, and at t."""
    base, hypothesis = work.show(put(statement, t=ZERO)), earlier(statement)
    inner = work.assuming(hypothesis)
    step = inner.settled(onward(inner, inner.assumed(hypothesis)))
    premises = work.settled(base).citation, step.citation
    before, after = (work.cite(Inference("induction", "", premises, {"t": when})) for when in (t - 1, t))
    work.discharged[hypothesis] = before
    return before, after


def after_the_last_round(work: Workspace, statement: Comparison, onward: Onward) -> PendingLemma:
    return PendingLemma(put(statement, t=T), lambda _: work.at(induction(work, statement, onward)[1], t=T))


def running_total(rewriter: Rewriter, now: Term, gain: Term) -> PendingLemma:
    """An equation for a part of the state, to which each round adds the gain."""
    statement = equal(now, rewriter.simplified(put(now, t=ZERO)) + over_rounds(gain, t))

    def onward(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        return rewriter.within(inner).combine(statement, "the rule adds it up", more=[hypothesis])

    return after_the_last_round(rewriter.work, statement, onward)


def still_at_its_start(before: Term) -> PendingLemma:
    """An equation for the state or a total at t - 1, for a workspace which assumes that t is 1."""
    now, start = swapped(before, {t - 1: t}), swapped(before, {t - 1: ZERO})
    guarded = call("when", t, start, now)

    def proof(work: Workspace) -> CitedFact:
        general, statement = work.general, equal(guarded, start)
        general.step(
            put(statement, t=ZERO), "before the first round", [general.branch(put(guarded, t=ZERO), False)]
        )
        later = general.settled(general.branch(guarded, True))
        facts = [induction(general, statement, lambda *_: later)[0], work.branch(earlier(guarded), False)]
        return work.step(equal(before, start), "it is still at its start", facts)

    return PendingLemma(equal(before, start), proof)


def telescoping(work: Workspace, value: Term, change: Term, step: CitedFact) -> tuple[CitedFact, CitedFact]:
    """From value(t) - value(t - 1) <= change, the same from the start to round t - 1, and to round t."""
    statement = at_most(value - put(value, t=ZERO), over_rounds(change, t))

    def onward(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        unrolled = inner.axiom("last summand", x=change)
        return inner.combine(statement, "add up the rounds", [(ONE, hypothesis), (ONE, step)], [unrolled])

    return induction(work, statement, onward)


def telescoped(work: Workspace, value: Term, change: Term, step: CitedFact) -> CitedFact:
    """The same, to round T."""
    return work.at(telescoping(work, value, change, step)[1], t=T)


def learn(work: Workspace, lemma: PendingLemma) -> None:
    left, relation, right = lemma.statement.left, lemma.statement.relation, lemma.statement.right
    if relation == "==" and is_call(left, "sum_i"):
        learn_sum(work, lemma)
        if right == ONE and body(left) not in work.distributions:
            work.distributions.append(body(left))
            work.lemmas.append(to_show(at_most(body(left), ONE)))
    work.lemmas += [lemma, *simplified(work, lemma)]
    work.relations += [lemma] * (relation != "!=")
