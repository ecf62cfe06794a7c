"""What lasts of weights that each round multiplies by a function of the arm's cost."""

from collections.abc import Iterator

from regretkit_proofs.kernel.language import K, T, t
from regretkit_proofs.tactic.core.induction import telescoped
from regretkit_proofs.tactic.core.rewriting import Rewriter, least_at_its_arm
from regretkit_proofs.tactic.core.terms import (
    BEST,
    COST,
    LOSS,
    at_most,
    body,
    earlier,
    equal,
    in_round,
    is_call,
    mentions,
    on_arm,
    over_arms,
    over_rounds,
    put,
    swapped,
    total,
)
from regretkit_proofs.tactic.core.textbook import log_at_most, log_increases
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game.totals import up_to
from regretkit_proofs.tactic.potentials import lazy
from regretkit_proofs.tactic.rounds import learners, play
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO


def invariants_of_weights(work: Workspace) -> Iterator[Comparison]:
    """Candidates: each weight keeps its own costs, and their total keeps the learner's."""
    for before, loss in learners.of_each_part(work):
        plain, weights = Rewriter(work), play.updated(work, before)
        whole = over_arms(weights)
        own, start = (plain.simplified(put(x, t=ZERO)) for x in (weights, whole))
        factor = plain.simplified(weights / before)
        if mentions(factor, *work.state_names):
            continue
        if work.algebra.line(factor, COST):
            yield at_most(whole, start * call("exp", up_to(work, swapped(factor, {COST: loss}) - 1, t)))
            yield at_most(own * (1 + up_to(work, factor - 1, t)), weights)
        elif line := work.algebra.line(gain := work.algebra.normal(call("log", factor)), COST):
            mean = call("log", start) + up_to(work, swapped(gain, {COST: loss}), t)
            yield equal(weights, own * call("exp", up_to(work, gain, t)))
            yield at_most(mean, call("log", whole))
            if loss != LOSS:  # or else the rule's own potential has this
                yield at_most(call("log", whole), mean + up_to(work, line[0] ** 2 / 8, t))


def of_several_rates(work: Workspace) -> Iterator[Comparison]:
    """If each weight is a sum of exponentials in its regret: their antiderivative, summed, does not grow."""
    algebra = work.algebra
    for weights in (play.updated(work, each) for each in work.weights):
        parts = algebra.split(weights, work.samples.is_random)
        for vector in work.state if len(parts) > 1 and all(is_call(x, "exp") for x in parts) else ():
            lines = {x: algebra.line(body(x), vector) for x in parts}
            area = total(parts[x] * x / line[0] for x, line in lines.items() if line)
            if None not in lines.values():
                whole = over_arms(algebra.normal(area))
                yield at_most(whole, Rewriter(work).simplified(put(whole, t=ZERO)))


def heaviest(work: Workspace) -> Iterator[PendingLemma]:
    """No exponential weight has grown by more than the best arm's, and so their total has not."""
    for weights in (play.updated(work, each) for each in work.weights):
        gain = Rewriter(work).simplified(call("log", weights / earlier(weights)))
        line = work.algebra.line(gain, COST)
        if line and work.samples.is_sure(line[0]) and not in_round(line[0]) and not on_arm(line[0] + line[1]):
            yield _below_the_best(work, weights, gain, -line[0])


def _below_the_best(work: Workspace, weights: Term, gain: Term, rate: Term) -> PendingLemma:
    plain, last, costs = Rewriter(work), put(weights, t=T), over_rounds(COST)
    own, start = (call("log", plain.simplified(put(x, t=ZERO))) for x in (weights, over_arms(weights)))
    value, gain = call("log", weights), plain.by_factors(gain, in_round)
    grown = put(up_to(work, gain, T), i=BEST)

    def proof(_: Workspace) -> CitedFact:
        kept = telescoped(
            work, value, gain, plain.combine(at_most(value - earlier(value), gain), "one round")
        )
        facts = least_at_its_arm(work, costs)
        parts = [(ONE, kept), (rate, work.step(at_most(put(costs, i=BEST), costs), "the best arm", facts))]
        lighter = at_most(call("log", last), own + grown)
        plain.combine(lighter, "no arm has cost less", parts, [work.split("sum_t", gain)])
        each = work.textbook("x <= exp(y) if log(x) <= y", "exp is increasing", x=last, y=own + grown)
        below = at_most(over_arms(last), call("exp", start + grown))
        plain.combine(below, "sum over the arms", [(ONE, plain.summed(each))])
        return work.settled(log_at_most(work, over_arms(last), start + grown))

    return PendingLemma(at_most(call("log", over_arms(last)), start + grown), proof)


def never_ahead(work: Workspace) -> Iterator[PendingLemma]:
    """An arm's share grows only with its regret, by Jensen's inequality, and one ends at 1/K or more."""
    core = play.core_of(work) if work.has_a_play and work.claim.game == "full" else None
    if core is None or core.weights is None:
        return
    rewriter, after = play.in_terms_of_the_core(work), lazy.moved(work, core.weights)
    share = call("log", after) - call("log", over_arms(after))
    rate = work.algebra.split(rewriter.simplified(earlier(share) - share), [COST].__contains__).get(COST)
    if rate is None or work.samples.is_random(rate) or in_round(rate):
        return
    change, costs = rate * (LOSS - COST), over_rounds(COST)
    goal = at_most(put(costs, i=BEST), over_rounds(LOSS))
    step = at_most(share - earlier(share), change)

    def proof(_: Workspace) -> CitedFact:
        grown = telescoped(work, share, change, by_rewriting(rewriter, step))
        last, plain = put(after, t=T), Rewriter(work)
        arm = call("argmin_i", -last)
        each = work.step(at_most(last, put(last, i=arm)), "the heaviest arm", least_at_its_arm(work, -last))
        below = at_most(over_arms(last), K * put(last, i=arm))
        work.combine(
            below, "sum over the arms", [(ONE, work.over("sum_i", each))], [work.split("sum_i", last)]
        )
        own = at_most(call("log", K) + put(share, t=T), up_to(work, change, T))
        own_fact = plain.combine(own, "from an equal share", [(ONE, grown)], [work.split("sum_t", change)])
        best = work.step(at_most(goal.left, costs), "the best arm", least_at_its_arm(work, costs))
        parts = [work.at(own_fact, i=arm), log_increases(work, below.left, below.right)]
        return work.combine(
            goal,
            "that arm's regret is not negative",
            [*((1 / rate, x) for x in parts), (ONE, work.at(best, i=arm))],
        )

    if work.samples.holds(step) and work.samples.holds(goal):
        yield PendingLemma(goal, proof)
