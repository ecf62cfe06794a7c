"""With one arm there is no choice, and so no regret."""

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import i
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    PATH,
    P,
    at_most,
    equal,
    over_arms,
    over_rounds,
    put,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, Workspace, first
from regretkit_proofs.tactic.game import ceilings
from regretkit_proofs.tactic.game.target import Target
from regretkit_reference.formula import call
from regretkit_reference.formula.algebra import ONE, ZERO


def with_one_arm(whole: Target, work: Workspace) -> CitedFact:
    """The workspace's latest assumption is that K < 2."""
    if whole.cost is None or not whole.arms:
        raise Stuck("the claim is not about the regret")
    single, arm = work.assumed(work.standing[-1]), call("argmin_i", COST)
    mark, there = call("same", i, arm), put(COST, i=arm)
    work.step(at_most(ZERO, 1 - mark), "an indicator is 0 or 1", [work.axiom("indicator", a=arm)])
    facts = [single, one_summand(work, 1 - mark), work.split("sum_i", 1 - mark), work.axiom("one arm", a=arm)]
    only = work.step(equal(mark, ONE), "there is no other arm", [*facts, work.axiom("indicator", a=arm)])
    alike = work.step(
        equal(COST, there), "so the arms cost the same", [only, work.axiom("sifting", x=COST, a=arm)]
    )
    each = work.over("sum_i", work.combine(equal(P * COST, there * P), "multiply by p", (), [alike]))
    facts = [work.fact("loss"), each, work.show(equal(over_arms(P), ONE)), alike]
    paid = work.combine(at_most(LOSS, COST), "sum over the arms", (), facts)
    summed = work.over("sum_t", work.at(paid, i=PATH) if PATH in whole.arms else paid)
    target = Target(work)
    bound = first(
        ceilings.in_every_run(target, over_rounds(LOSS) - over_rounds(COST), lambda: summed),
        "the claim is not about the regret",
    )
    return target.concluded(work, bound.ceiling, bound.proof())
