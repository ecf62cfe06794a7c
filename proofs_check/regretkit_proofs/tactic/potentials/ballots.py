"""A weighted vote: when it is wrong, so is half of the weight."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among
from regretkit_proofs.tactic.core.rewriting import Rewriter, at_hand, stated
from regretkit_proofs.tactic.core.splitting import for_each_value
from regretkit_proofs.tactic.core.terms import (
    ADVICE,
    COST,
    GUESS,
    LOSS,
    OUTCOME,
    at_most,
    atoms,
    body,
    equal,
    is_call,
    on_arm,
    over_arms,
    swapped,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace, first
from regretkit_proofs.tactic.rounds import play
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, replaced
from regretkit_reference.formula.vocabulary import name_of


class Vote(NamedTuple):
    """The guess is 1 if the margin is positive, and 0 if it is negative."""

    margin: Term
    weights: Term
    scale: Term  # the margin is this times the weight of the advice 1, less that of the advice 0


def vote_of(work: Workspace) -> Vote:
    guess, algebra, plain = work.formula("guess"), work.algebra, Rewriter(work)
    if not is_call(guess, "heaviside", "when"):
        raise Stuck("the guess is not a vote")
    margin = arguments(guess)[0]
    margin = margin if work.samples.holds(at_most(ZERO, (2 * GUESS - 1) * margin)) else -margin
    for whole in calls_among(atoms(plain.simplified(margin)), "sum_i"):
        if (line := algebra.line(body(whole), ADVICE)) and (
            slope := algebra.line(plain.simplified(margin), whole)
        ):
            return Vote(margin, line[0], algebra.normal(slope[0] / 2))
    raise Stuck("the vote is not linear in the advice")


def unscaled(work: Workspace, weights: Term) -> Term:
    """The weights after the round, before any scaling that is the same for all."""
    after = play.updated(work, weights)
    moved = swapped(after, {x: work.formula(f"next {name_of(x)}") for x in work.state})
    scaled = arguments(moved)[1] if is_call(moved, "when") else moved
    is_scaled = is_call(scaled, "/") and not on_arm(body(scaled)) and work.samples.is_random(body(scaled))
    return arguments(scaled)[0] if is_scaled else moved


def after_a_round(work: Workspace, weights: Term, error: Term, loss: Term) -> Term:
    """An expert's weight after a round with this error of its own, and this loss of the learner's."""
    return replaced(unscaled(work, weights), {ADVICE: error, OUTCOME: ZERO, LOSS: loss, GUESS: loss})


def factors(work: Workspace, weights: Term, loss: Term) -> tuple[Term, Term]:
    """What the weights of a right and of a wrong expert are multiplied by, in a round with this loss."""

    def factor(error: Term) -> Term:
        after = after_a_round(work, weights, error, loss)
        ratio = Rewriter(work).simplified(after / weights)
        if work.samples.is_sure(ratio) and not on_arm(ratio):
            return ratio
        bits = (x for x in (ZERO, ONE) if work.samples.holds(equal(after, x * weights)))
        return first(bits, "the weights are not multiplied by constants")  # as when they mark the unbeaten

    return factor(ZERO), factor(ONE)


def shrinks(work: Workspace, vote: Vote) -> CitedFact:
    """That the total weight is multiplied by at most what is `kept`."""
    after, whole = unscaled(work, vote.weights), over_arms(vote.weights)
    goal = at_most(over_arms(after), whole * kept(work, vote))

    def with_loss(inner: Workspace, loss: CitedFact) -> CitedFact:
        plain, (right, wrong) = Rewriter(inner), factors(work, vote.weights, loss.statement.right)
        each = at_most(after, vote.weights * (right + COST * (wrong - right)))
        summed = plain.summed(by_bits(inner, each, [loss]))
        erring = over_arms(vote.weights * COST)
        more = (
            inner.show(at_most(ZERO, erring)) if loss.statement.right == ZERO else misled(inner, vote, loss)
        )
        parts = [(ONE, summed), (work.algebra.normal(right - wrong), more)]
        return plain.combine(goal, "the total weight", parts, [loss])

    return for_each_value(work, LOSS, with_loss)


def kept(work: Workspace, vote: Vote) -> Term:
    """A right expert's factor; but after a mistake, the mean of the two factors."""
    (right, _), pair = (factors(work, vote.weights, loss) for loss in (ZERO, ONE))
    return right + LOSS * work.algebra.normal((pair[0] + pair[1]) / 2 - right)


def by_bits(work: Workspace, goal: Comparison, values: Sequence[CitedFact] = ()) -> CitedFact:
    """By trying both values of the advice and of the outcome."""
    for bit in (ADVICE, OUTCOME):
        if all(each.statement.left != bit for each in values):
            return for_each_value(work, bit, lambda inner, value: by_bits(inner, goal, [*values, value]))
    plain = Rewriter(work, [stated(work, "c"), *map(at_hand, values)])
    with suppress(*DEAD_ENDS):
        return plain.combine(goal, "put in the bits")
    return by_rewriting(plain, goal)


def in_any_round(work: Workspace, goal: Comparison) -> CitedFact:
    """By trying both values of the loss too."""
    return for_each_value(work, LOSS, lambda inner, loss: by_bits(inner, goal, [loss]))


def misled(work: Workspace, vote: Vote, mistake: CitedFact) -> CitedFact:
    """In a round with a mistake, the weight that errs is at least half of all."""
    plain, weights, guess = Rewriter(work), vote.weights, work.fact("code: guess")
    each = by_bits(work, at_most((1 - 2 * OUTCOME) * weights * (2 * ADVICE - 1), weights * (2 * COST - 1)))
    test, tie, *second = arguments(guess.statement.right)
    if second:
        follows = by_rewriting(
            plain.also([stated(work, "code: guess")]), at_most(ZERO, (2 * GUESS - 1) * vote.margin)
        )
    else:
        facts = [guess, work.axiom("step function", x=test, y=tie)]
        follows = work.step(
            at_most(ZERO, (2 * GUESS - 1) * vote.margin), "the guess follows the margin", facts
        )
    bits = [work.show(equal(x**2, x)) for x in (GUESS, OUTCOME)]
    wrong = work.step(equal(GUESS, 1 - OUTCOME), "the guess is wrong", [mistake, work.fact("loss"), *bits])
    goal = at_most(over_arms(weights) / 2, over_arms(weights * COST))
    parts = [(1 / (2 * vote.scale), follows), (ONE / 2, plain.summed(each))]
    return plain.combine(goal, "half of the weight erred", parts, [wrong])


def outvoted(work: Workspace) -> PendingLemma:
    """The same in any round, with or without a mistake."""
    vote = vote_of(work)
    erring = over_arms(vote.weights * COST)
    goal = at_most(LOSS * over_arms(vote.weights), 2 * erring)

    def with_loss(inner: Workspace, loss: CitedFact) -> CitedFact:
        right = loss.statement.right == ZERO
        fact = inner.show(at_most(ZERO, erring)) if right else misled(inner, vote, loss)
        return inner.step(goal, "a mistake needs half of the weight", [loss, fact])

    return PendingLemma(goal, lambda inner: for_each_value(inner, LOSS, with_loss))
