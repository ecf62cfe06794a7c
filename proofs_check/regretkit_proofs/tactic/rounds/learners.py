"""What goes without saying of a play that follows a leader, or blends several distributions."""

from collections.abc import Iterable, Iterator
from functools import partial

from regretkit_proofs.kernel.language import calls_among
from regretkit_proofs.tactic.core.induction import learn
from regretkit_proofs.tactic.core.rewriting import (
    Rewriter,
    at_hand,
    attained,
    learn_sum,
    marks,
    stated,
    unnamed,
)
from regretkit_proofs.tactic.core.terms import COST, LOSS, P, at_most, body, equal, is_call, named, over_arms
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts


def of_a_leader(work: Workspace) -> Iterator[PendingLemma]:
    """All the play is on one arm, at which the key is least."""
    for mark in marks(work.formula("p")):
        if is_call(arm := body(mark), "argmin_i") and work.samples.holds(equal(P, mark)):
            for goal in (equal(P**2, P), at_most(P * (body(arm) - call("min_i", body(arm))), ZERO)):
                yield PendingLemma(goal, partial(_at_the_leader, goal=goal, arm=arm))


def _at_the_leader(work: Workspace, goal: Comparison, arm: Term) -> CitedFact:
    facts = [work.fact("code: p"), work.axiom("indicator", a=arm), work.axiom("sifting", x=body(arm), a=arm)]
    return work.step(goal, "only the leader is played", [*facts, attained(body(arm)).proof(work)])


def of_each_part(work: Workspace) -> Iterable[tuple[Term, Term]]:
    """Weights that the play, or a part of it, is in proportion to, with what that part pays."""
    return (dict.fromkeys(work.weights, LOSS) | work.own_losses).items()


def learn_the_blend(work: Workspace) -> None:
    """Each distribution gets a name, and the workspace learns how it is made from its weights."""
    choices = calls_among(distinct_parts(work.formula("p")), "when") if work.has_a_play else []
    shares = [x for x in choices if is_call(x.arguments[0], "sum_i")]
    if len(shares) < 2 or named(shares[0]) in work.distributions:
        return
    for formula in shares:
        share, whole, name = named(formula), formula.arguments[0], unnamed(named(formula))
        work.show(at_most(ZERO, share))
        learn(work, at_hand(work.show(equal(over_arms(share), ONE))))
        weights = body(whole)
        work.own_losses = work.own_losses | {Rewriter(work).simplified(weights): over_arms(COST * share)}
        if work.samples.is_positive(weights):
            links = play.linked(work, weights, named(whole) * share).own
            work.links = [*work.links, *(at_hand(each.proof(work)) for each in links)]
        else:
            link = partial(play.in_proportion, link=equal(weights, whole * share))
            learn_sum(work, at_hand(play.no_gain(work, link)))
        work.equations.append(at_hand(work.step(equal(formula, share), "name it", [name.proof(work)])))
    paid = Rewriter(work, [stated(work, "code: p")])
    blend = paid.linear(over_arms(P * COST), paid.by_factors(P * COST))
    assert blend is not None
    facts = [work.fact("loss"), blend.proof(work)]
    work.equations.append(at_hand(work.step(equal(LOSS, blend.statement.right), "the losses blend", facts)))
