"""Potentials for a weighted vote, by what a round does to the weights."""

from collections.abc import Iterator
from functools import partial

from regretkit_proofs.kernel.language import K, T, t
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.induction import induction
from regretkit_proofs.tactic.core.invariants import invariant
from regretkit_proofs.tactic.core.rewriting import Rewriter, at_hand
from regretkit_proofs.tactic.core.splitting import by_cases, for_each_value
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    earlier,
    equal,
    is_call,
    on_arm,
    over_arms,
    over_rounds,
    put,
)
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game import ceilings
from regretkit_proofs.tactic.game.ceilings import CostCeiling
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.game.telescopes import Potential
from regretkit_proofs.tactic.potentials.ballots import (
    after_a_round,
    by_bits,
    factors,
    in_any_round,
    kept,
    misled,
    shrinks,
    unscaled,
    vote_of,
)
from regretkit_proofs.tactic.potentials.floors import floors
from regretkit_proofs.tactic.potentials.mirrors import ENTROPY
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import call
from regretkit_reference.formula.algebra import ONE, ZERO


def potentials(work: Workspace) -> Iterator[Potential]:
    vote, plain = vote_of(work), Rewriter(work)
    after, (right, wrong) = play.updated(work, vote.weights), factors(work, vote.weights, ONE)
    if wrong == ZERO:
        return
    point = call("log", after) - call("log", over_arms(after))
    change = LOSS * call("log", work.algebra.normal((right + wrong) / (2 * right))) - COST * call(
        "log", wrong / right
    )

    def step() -> CitedFact:
        shrunk = shrinks(work, vote).statement
        falls = log_increases(work, shrunk.left, shrunk.right)
        own = at_most(
            call("log", kept(work, vote)) - call("log", unscaled(work, vote.weights) / vote.weights), change
        )
        exact = in_any_round(work, own)
        goal = at_most(-point - earlier(-point), change)
        return plain.combine(goal, "take logarithms", [(ONE, falls), (ONE, exact)])

    yield Potential(-point, change, plain, floors(work, ENTROPY, point, -point, -ONE), step)


def by_elimination(target: Target) -> Iterator[CostCeiling]:
    """If a wrong expert loses all its weight: the total halves at each mistake, but keeps a perfect one's."""
    work, mistakes, errors = target.work, over_rounds(LOSS, t), over_rounds(COST, t)
    if work.claim.game != "advice" or factors(work, (vote := vote_of(work)).weights, ONE) != (ONE, ZERO):
        return
    weights = play.updated(work, vote.weights)
    if is_call(weights, "when"):  # rewriting does not reach the state inside a test
        work.equations.append(at_hand(work.show(equal(weights, unscaled(work, vote.weights)))))
    plain = Rewriter(work)
    first, whole = (plain.simplified(put(x, t=ZERO)) for x in (weights, over_arms(weights)))
    most = call("log", work.algebra.normal(whole / first)) / call("log", 2)
    most = call("floor", most) if work.language.is_integer(LOSS) else most
    doubled = call("exp", call("log", 2) * mistakes)
    halved, alive = at_most(doubled * over_arms(weights), whole), at_most(first * (1 - errors), weights)

    def halves(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        def with_loss(scope: Workspace, loss: CitedFact) -> CitedFact:
            equations = [scope.axiom("last summand", x=LOSS), loss]
            return Rewriter(scope).combine(
                halved, "one round", [(doubled, shrinks(work, vote)), (ONE, hypothesis)], equations
            )

        return for_each_value(inner, LOSS, with_loss)

    def lives(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        own = at_most(vote.weights * (1 - COST), weights)
        each = in_any_round(work, own)
        parts = [
            (ONE, each),
            (1 - COST, hypothesis),
            (first * COST, work.show(at_most(ZERO, earlier(errors)))),
        ]
        return inner.combine(alive, "one round", parts, [inner.axiom("last summand", x=COST)])

    def in_one_case(inner: Workspace) -> CitedFact:
        goal = at_most(mistakes, most + t * errors)
        if at_most(errors, ZERO) not in inner.standing:
            facts = [
                inner.assumed(inner.standing[-1]),
                invariant(work, at_most(mistakes, t)),
                work.show(at_most(ZERO, most)),
            ]
            return inner.step(goal, "the expert has erred", facts)
        parts = [(ONE, induction(work, halved, halves)[1]), (doubled, one_summand(work, weights))]
        parts += [
            (doubled, induction(work, alive, lives)[1]),
            (doubled * first, inner.assumed(inner.standing[-1])),
        ]
        inner.combine(
            at_most(doubled, whole / first), "the expert is still there", [(x / first, y) for x, y in parts]
        )
        text = "x <= log(y)/log(2) if exp(log(2)*x) <= y"
        few = inner.textbook(text, "take logarithms", x=mistakes, y=whole / first)
        return inner.step(goal, "mistakes are whole", [few, work.show(at_most(ZERO, errors))])

    def pathwise() -> CitedFact:
        return work.at(by_cases(work, at_most(errors, ZERO), in_one_case), t=T)

    yield from ceilings.in_every_run(target, put(mistakes - (most + t * errors), t=T), pathwise)


def of_additive_weights(work: Workspace) -> Iterator[Potential]:
    """If each mistake moves every weight one step up or down: their squared distance from one expert."""
    vote, plain = vote_of(work), Rewriter(work)
    after = play.updated(work, vote.weights)
    size = plain.simplified(after_a_round(work, vote.weights, ZERO, ONE) - vote.weights)
    if work.samples.is_random(size) or on_arm(size):
        return
    value, change = over_arms(after**2) / (K * size**2) - 2 * after / size, 4 * COST - LOSS

    def with_loss(inner: Workspace, loss: CitedFact) -> CitedFact:
        held, made = Rewriter(inner, kept=[after]), loss.statement.right
        square = at_most(after**2, vote.weights**2 + made * size * (size + 2 * vote.weights * (1 - 2 * COST)))
        own = at_most(vote.weights + size * (made - 2 * COST), after)
        parts = [
            (1 / (K * size**2), held.summed(by_bits(inner, square, [loss]))),
            (2 / size, by_bits(inner, own, [loss])),
        ]
        parts += [] if made == ZERO else [(4 / (K * size), misled(inner, vote, loss))]
        return held.combine(at_most(value - earlier(value), change), "one round", parts, [loss])

    def floor(inner: Workspace) -> CitedFact:
        square = inner.step(at_most(ZERO, (after / size - K) ** 2), "a square")
        parts = [(1 / (K * size**2), one_summand(inner, after**2)), (1 / K, square)]
        return inner.at(inner.combine(at_most(-K, value), "the floor", parts), t=T)

    least = PendingLemma(at_most(-K, put(value, t=T)), floor)
    yield Potential(value, change, plain, [least], partial(for_each_value, work, LOSS, with_loss))
