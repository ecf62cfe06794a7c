"""Potentials for weights whose update adds a share of the other arms' weight to an arm's own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations, product

from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import above_zero, at_most, earlier, on_arm, over_arms
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game.telescopes import Potential, Switch
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Call, Comparison, Term, call
from regretkit_reference.formula.algebra import ONE
from regretkit_reference.formula.vocabulary import name_of

log = partial(call, "log")


def without_a_share(work: Workspace, potential: Potential, weights: Term) -> Iterator[Potential]:
    """An arm does as well with its own part alone. The potential is log(sum_i(weights)/weights)."""
    formula = work.setting.facts.get(f"code: next {name_of(weights)}")
    for own, share in permutations(_summands(formula.statement.right) if formula else (), 2):
        if work.algebra.content(potential.rewriter.simplified(own), on_arm) == ONE:
            continue
        if on_arm(share):  # it may be taken from the other arms alone
            share = work.algebra.split(Rewriter(work).simplified(share), on_arm).get(ONE, share)
        kept, given = (_constant_in(work, potential, each) for each in (own, share))
        parts = {own: kept}
        if "switches" in work.setting.facts:  # lest a switch cost less than staying: the arm's own share too
            parts[own * (kept + given) / kept] = kept + given
        for part, constant in parts.items():
            if all(map(work.samples.holds, (above_zero(part), at_most(part, weights)))):
                found = _with_a_part(work, potential, weights, part, constant)
                ratios = constant / given, 1 / given
                yield found._replace(switches=list(_switches(work, found, weights, part, share, ratios)))


def _summands(x: Term) -> Sequence[Term]:
    """Of a sum of two terms, which may be scaled."""
    match x:
        case Call("+", parts):
            return parts
        case Call("/", (top, bottom)) if not on_arm(bottom):
            return [each / bottom for each in _summands(top)]
        case Call("*", (scale, rest)) if not on_arm(scale):
            return [scale * each for each in _summands(rest)]
    return ()


def _constant_in(work: Workspace, potential: Potential, x: Term) -> Term:
    """Its factor that is known before the game."""
    parts = work.algebra.split(potential.rewriter.simplified(x), work.samples.is_random)
    return next(iter(parts.values())) if len(parts) == 1 else ONE


def _with_a_part(
    work: Workspace, potential: Potential, weights: Term, own: Term, constant: Term
) -> Potential:
    change = potential.change + log(weights) - log(own)
    step = _by_logarithms(at_most(potential.change, change), own, weights, "leave out the share")
    most, goal = constant * over_arms(weights), at_most(-log(constant), earlier(potential.value) + change)
    is_small = constant != ONE and work.samples.holds(at_most(own, most))
    floors = [_by_logarithms(goal, own, most, "the last round's share is not needed")] * is_small
    return potential._replace(change=change, step=partial(step.proof, work), higher_floors=floors)


def _switches(
    work: Workspace, potential: Potential, weights: Term, own: Term, share: Term, ratios: tuple[Term, ...]
) -> Iterator[Switch]:
    """The share is the same at every arm, and no arm's own part is more than some multiple of it."""
    before = earlier(potential.value) + potential.change
    for ratio in dict.fromkeys(work.algebra.normal(x * y) for x, y in product((ONE, call("e")), ratios)):
        needs = above_zero(share), at_most(share, weights), at_most(ONE, ratio), at_most(own, ratio * share)
        if not on_arm(share) and all(map(work.samples.holds, needs)):
            level = log(over_arms(weights)) - log(ratio * share)
            below = _by_logarithms(at_most(level, before), own, ratio * share, "no arm is far ahead")
            above = _by_logarithms(
                at_most(potential.value, level + log(ratio)), share, weights, "no arm is far behind"
            )
            yield Switch(log(ratio), below, above)


def _by_logarithms(goal: Comparison, low: Term, high: Term, reason: str) -> PendingLemma:
    def proof(work: Workspace) -> CitedFact:
        plain = Rewriter(work)
        if on_arm(low) and not on_arm(high) and work.samples.holds(whole := at_most(over_arms(low), high)):
            with suppress(*DEAD_ENDS):  # the sum over the arms may be plainer than its summand
                parts = [(ONE, one_summand(work, low)), (ONE, by_rewriting(plain, whole))]
                work.combine(at_most(low, high), "one share of the whole", parts)
        work.show(at_most(low, high))
        return work.combine(goal, reason, [(ONE, log_increases(work, low, high))])

    return PendingLemma(goal, proof)
