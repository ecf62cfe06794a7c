"""Potentials, and the sum of one's changes over the rounds: at one arm, or along a sequence of arms."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import T, t
from regretkit_proofs.kernel.setting import SWITCH
from regretkit_proofs.tactic.core.induction import telescoping
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import (
    PATH,
    at_most,
    atoms,
    body,
    earlier,
    is_named,
    named,
    on_arm,
    over_rounds,
    put,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, PendingLemma, Workspace
from regretkit_proofs.tactic.game import totals
from regretkit_proofs.tactic.rounds import drawing
from regretkit_proofs.tactic.rounds.change_bounds import ChangeBound
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO

NEXT_ARM = call("best_path", t)


class Switch(NamedTuple):
    """What a potential may rise by if its arm changes after a round. Some level is the same at every arm."""

    price: Term
    below: PendingLemma  # the level is at most value(t - 1) + change
    above: PendingLemma  # value(t) is at most the level plus the price


class Potential(NamedTuple):
    """A function of the state and the arm i that changes little in a round, and has a floor."""

    value: Term  # after round t
    change: Term  # in the terms of one round
    rewriter: Rewriter  # which writes the change in terms of the play
    floors: list[PendingLemma]  # lower bounds on the value after round T
    # That value(t) - value(t - 1) <= change. None if they are the same.
    step: Callable[[], CitedFact] | None = None
    higher_floors: Sequence[PendingLemma] = ()  # on value(t - 1) + change, which serves in the last round
    switches: Sequence[Switch] = ()


class Telescope:
    """At the arm i."""

    def __init__(self, work: Workspace, potential: Potential) -> None:
        self.work, self.potential, self.rewriter = work, potential, potential.rewriter
        self.value, self.change = potential.value, named(potential.change)
        opened = self.rewriter.also([unnamed(self.change)])
        self.is_drawn = drawing.is_drawn(opened.simplified(self.change))
        self.mean = drawing.mean(self.rewriter, self.change) if self.is_drawn else unnamed(self.change)
        self.simplified = self.rewriter.simplified(self.mean.statement.right)
        self.start = Rewriter(work).simplified(put(potential.value, t=ZERO))
        self.floors = [*potential.floors, *map(self._in_the_last_round, potential.higher_floors)]
        self.telescoping = cache(lambda: telescoping(work, self.value, self.change, self._step()))

    def within(self, bound: ChangeBound) -> CitedFact:
        """That the change, or its mean, is at most the bound, written in summands."""
        form = totals.by_summands(self.work, bound.bound)
        names = [unnamed(each) for each in atoms(form) if is_named(each)]
        opened = self.rewriter.also([self.mean, *names])
        return opened.combine(at_most(self.mean.statement.left, form), "one round", [(ONE, bound.proof())])

    def pathwise(self, floor: PendingLemma) -> CitedFact:
        work, (before, after) = self.work, self.telescoping()
        goal = at_most(floor.statement.left - self.start, over_rounds(self.change))
        is_higher = put(self.change, t=T) in atoms(floor.statement.right)
        parts = [(ONE, work.at(before if is_higher else after, t=T)), (ONE, floor.proof(work))]
        last = [work.at(work.axiom("last summand", x=self.change), t=T)] if is_higher else []
        return Rewriter(work).combine(goal, "from the start to the floor", [*parts, *self._first()], last)

    def _first(self) -> Parts:
        """That the value is at most `start` before the first round, unless the rule says so."""
        return []

    def _step(self) -> CitedFact:
        value, change = self.potential.value, named(self.potential.change)
        parts = [(ONE, self.potential.step())] if self.potential.step else []
        return self._by_its_name(at_most(value - earlier(value), change), parts)

    def _in_the_last_round(self, floor: PendingLemma) -> PendingLemma:
        goal = at_most(floor.statement.left, earlier(self.value) + self.change)
        return PendingLemma(
            put(goal, t=T), lambda work: work.at(self._by_its_name(goal, [(ONE, floor.proof(work))]), t=T)
        )

    def _by_its_name(self, goal: Comparison, parts: Parts) -> CitedFact:
        name = unnamed(named(self.potential.change)).proof(self.work)
        return self.work.combine(goal, "one round", parts, [name])


class Tracking(Telescope):
    """At the arm of the best sequence, less the price of each switch so far."""

    def __init__(self, work: Workspace, potential: Potential, switch: Switch) -> None:
        super().__init__(work, potential)
        if on_arm(self.start):
            raise Stuck("the potential starts higher at some arms than at others")
        self.switch, self.change = switch, put(self.change, i=PATH)
        self.value = put(potential.value, i=NEXT_ARM) - switch.price * over_rounds(SWITCH, t)
        own = len(potential.floors)
        self.floors = [self._lowered(each, place >= own) for place, each in enumerate(self.floors)]

    def within(self, bound: ChangeBound) -> CitedFact:
        return self.work.at(super().within(bound), i=PATH)

    def _step(self) -> CitedFact:
        work, value, same = self.work, self.potential.value, body(SWITCH)
        sifting = work.at(work.axiom("sifting", x=value, a=PATH), i=NEXT_ARM)
        stays = work.step(at_most(sifting.statement.left, sifting.statement.right), "no switch", [sifting])
        below, above = (each.proof(work) for each in (self.switch.below, self.switch.above))
        self._either_way()
        parts = [
            (ONE, stays),
            (same, work.at(super()._step(), i=PATH)),
            (SWITCH, work.at(above, i=NEXT_ARM)),
            (SWITCH, work.at(below, i=PATH)),
        ]
        equations = [work.axiom("last summand", x=SWITCH), unnamed(self.change).proof(work)]
        goal = at_most(self.value - earlier(self.value), self.change)
        return work.combine(goal, "the sequence stays or switches", parts, equations)

    def _first(self) -> Parts:
        start = Rewriter(self.work).combine(
            at_most(put(self.potential.value, t=ZERO), self.start), "the start"
        )
        return [(ONE, self.work.at(start, i=put(NEXT_ARM, t=ZERO)))]

    def _either_way(self) -> CitedFact:
        """That no round has fewer switches than none; and on the way, that none has more than one."""
        work = self.work
        bit = work.at(work.axiom("indicator", a=PATH), i=NEXT_ARM)
        work.step(at_most(ZERO, body(SWITCH)), "an indicator is 0 or 1", [bit])
        return work.step(at_most(ZERO, SWITCH), "an indicator is 0 or 1", [bit])

    def _lowered(self, floor: PendingLemma, is_higher: bool) -> PendingLemma:
        price, most = self.switch.price, self.work.setting.facts["switches"].statement.right
        last = earlier(self.value) + self.change if is_higher else self.value
        goal = at_most(floor.statement.left - price * most, put(last, t=T))

        def proof(work: Workspace) -> CitedFact:
            arm = put(PATH if is_higher else NEXT_ARM, t=T)
            parts = [(ONE, work.at(floor.proof(work), i=arm)), (price, work.fact("switches"))]
            parts += [(price, work.at(self._either_way(), t=T))] if is_higher else []
            unrolled = [work.at(work.axiom("last summand", x=SWITCH), t=T)] if is_higher else []
            return work.combine(goal, "there are few switches", parts, unrolled)

        return PendingLemma(goal, proof)
