"""Bounds on the learner's total cost, each from a potential and a bound on its change in one round."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

from regretkit_proofs.kernel.language import T, i, mapped
from regretkit_proofs.tactic.core.algebra import written
from regretkit_proofs.tactic.core.failures import described
from regretkit_proofs.tactic.core.rewriting import unnamed
from regretkit_proofs.tactic.core.terms import (
    COST,
    PATH,
    U,
    at_most,
    atoms,
    is_named,
    over_arms,
    put,
    swapped,
    total,
    without_names,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma
from regretkit_proofs.tactic.game import totals
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.game.telescopes import Telescope
from regretkit_proofs.tactic.rounds.change_bounds import ChangeBound, change_bounds, to_second_order
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ONE, ZERO

ONE_ROUND = "the claim would follow from this inequality for one round:"


class CostCeiling(NamedTuple):
    """The total cost is at most the ceiling."""

    ceiling: Term
    proof: Callable[[], CitedFact]


def lifted(target: Target, x: Term, arm: Term) -> Term:
    """A term about the arm i in one run, as the claim would speak of it."""
    x = over_arms(U * x) if arm == U else swapped(x, {i: arm}) if arm == PATH else put(x, i=arm)
    return target.rewriter.simplified(totals.expected(x) if target.averaged else x)


def lift(target: Target, fact: CitedFact, arm: Term) -> CitedFact:
    work = target.work
    fact = totals.weighed(target.rewriter, fact) if arm == U else fact if arm == i else work.at(fact, i=arm)
    return work.over("E", fact) if target.averaged else fact


def at_each_arm(target: Target, x: Term, proof: Callable[[Term], CitedFact]) -> Iterator[CostCeiling]:
    """The bounds that x <= 0 gives. `proof` shows it at an arm, in the claim's terms."""

    def solved(arm: Term, scale: Term, ceiling: Term) -> CitedFact:
        assert target.cost is not None
        return target.rewriter.combine(at_most(target.cost, ceiling), "the bound", [(1 / scale, proof(arm))])

    algebra = target.work.algebra
    for arm in target.arms if target.cost is not None else ():
        with suppress(*DEAD_ENDS):
            line = target.line(lifted(target, x, arm))
            if line is None:
                continue
            scale, rest = line
            if not target.work.samples.is_positive(scale):  # as in cost <= best + eta*cost, for any eta
                scale = written({key: n for key, n in algebra.expanded(scale).items() if n > 0})
                rest += (line[0] - scale) * (target.cost or ZERO)
            if target.work.samples.is_positive(scale):
                ceiling = algebra.normal(-rest / scale)
                yield CostCeiling(ceiling, partial(solved, arm, scale, ceiling))


def in_every_run(target: Target, x: Term, proof: Callable[[], CitedFact]) -> Iterator[CostCeiling]:
    """The bounds that follow if x <= 0 in every run, and at every arm."""
    return at_each_arm(target, x, lambda arm: lift(target, proof(), arm))


def by_estimates(target: Target, rounds: Telescope) -> Iterator[CostCeiling]:
    return _bounds(target, rounds, change_bounds(rounds.rewriter, rounds.simplified))


def by_guesses(target: Target, rounds: Telescope) -> Iterator[CostCeiling]:
    """From bounds that are written down first, and searched for afterwards."""
    guesses = [_from_the_claim(target, rounds), to_second_order(rounds.rewriter, rounds.simplified)]
    if target.work.setting.tuning:  # the claim's own bound would have the tuning in it
        guesses.reverse()
    return _bounds(target, rounds, chain(*guesses))


def _bounds(target: Target, rounds: Telescope, found: Iterator[ChangeBound]) -> Iterator[CostCeiling]:
    work = target.work
    for bound in found:
        summed = work.language.spread(totals.by_summands(work, bound.bound), "sum_t", T)
        for floor in rounds.floors:
            x = floor.statement.left - rounds.start - summed
            yield from at_each_arm(target, x, partial(_summed, target, rounds, bound, floor))


def _summed(
    target: Target, rounds: Telescope, bound: ChangeBound, floor: PendingLemma, arm: Term
) -> CitedFact:
    work, each, whole = target.work, rounds.within(bound), rounds.pathwise(floor)
    if rounds.is_drawn and arm == U:
        means = totals.weighed_in_total(target.rewriter, each)
        goal = at_most(
            lifted(target, whole.statement.left, U), target.rewriter.simplified(means.statement.right)
        )
        return target.rewriter.combine(
            goal, "sum over the rounds", [(ONE, lift(target, whole, U)), (ONE, means)]
        )
    if rounds.is_drawn:  # the kernel accepts only an arm that is known before each draw
        whole = lift(target, whole, arm)
        summed = totals.in_total(work, each if arm == i else work.at(each, i=arm))
    else:
        summed = work.over("sum_t", each)
    joined = at_most(whole.statement.left, summed.statement.right)
    fact = work.combine(joined, "sum over the rounds", [(ONE, whole), (ONE, summed)])
    return fact if rounds.is_drawn else lift(target, fact, arm)


def _from_the_claim(target: Target, rounds: Telescope) -> Iterator[ChangeBound]:
    """If the claim is linear in its totals, it says how much each round may take."""
    work, algebra = target.work, target.work.algebra
    parts = algebra.split(target.excess, lambda base: any(totals.summand_of(x) for x in atoms(base)))
    constant = parts.pop(ONE, ZERO)
    summands = [totals.summand_of(each) for each in parts]
    if None in summands:
        return
    per_round = {totals.at_any_arm(x): scale for x, scale in zip(summands, parts.values(), strict=True) if x}
    for floor in rounds.floors[:1]:
        penalty = algebra.normal(rounds.start - floor.statement.left)
        if work.samples.is_random(penalty):
            return
        arms = algebra.split(rounds.simplified, work.samples.is_random)
        terms = algebra.split(constant, work.samples.is_sure) if penalty != ZERO else {}
        scales = [algebra.normal(-rate * part / penalty) for rate, part in terms.items()]
        if COST in per_round and COST in arms:
            scales.append(algebra.normal(-per_round[COST] / arms[COST]))
        for scale in dict.fromkeys(scales):
            spent = total(weight * x for x, weight in per_round.items()) + (constant + scale * penalty) / T
            goal = at_most(rounds.simplified, algebra.normal(-spent / scale)) if scale != ZERO else None
            if goal and work.samples.is_sure(scale) and work.samples.is_positive(scale):
                if work.samples.holds(goal):
                    work.remarks.append(f"{_left(goal)}; it held in every run that was tried")
                    opened = rounds.rewriter.also([unnamed(x) for x in per_round if is_named(x)])
                    yield ChangeBound(goal.right, partial(by_rewriting, opened, goal))
                else:
                    work.remarks.append(f"{_left(goal)}; it fails {described(work, goal)}")


def _left(goal: Comparison) -> str:
    return f"{ONE_ROUND} {mapped(goal, without_names)}"
