"""The ways to prove a claim, under some hypotheses on the parameters."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.tactic.core.runs import is_fixed
from regretkit_proofs.tactic.core.terms import PATH, excess, is_named, on_arm
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game import best_gains, ceilings
from regretkit_proofs.tactic.game.ceilings import CostCeiling
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.game.telescopes import Potential, Telescope, Tracking
from regretkit_proofs.tactic.pathwise import every_run, hints, suggestions
from regretkit_proofs.tactic.potentials import (
    estimated_regrets,
    greedy,
    hyperbolic,
    lazy,
    squares,
    votes,
    weights,
)
from regretkit_proofs.tactic.rounds import play
from regretkit_proofs.tactic.rounds.change_bounds import TURN, in_turn
from regretkit_proofs.tactic.setup import opening
from regretkit_reference.formula import Comparison, Term

FIRST_BOUNDS, MAX_BOUNDS = 40, 300  # from one potential: those looked at before any guess, and in all
PATIENCE = 8
MAX_TRIES = 6  # of those that seem to do


class Strategies:
    def __init__(self, whole: Target, hypotheses: list[Comparison]) -> None:
        self.whole, self.hypotheses = whole, hypotheses
        self.invariants: list[PendingLemma] = []
        self.postponed: list[Iterator[CostCeiling]] = []
        self.tried: set[Term] = set()
        self.patience = math.inf  # how many more bounds to look at before those that were postponed

    @cached_property
    def target(self) -> Target:
        target = self.whole
        known = {*target.work.standing, *(each.statement for each in target.work.lemmas)}
        fixed = (x for x in target.premises if is_fixed(target.work.language, x) and x not in known)
        assumed = [*self.hypotheses, *fixed]
        if assumed:
            target = Target(opening.workspace(target.work.proof, assumed, target.work))
        work = target.work
        work.features = [x for x in target.summands if is_named(x)]
        work.features += [best_gains.GAINS] * best_gains.may_help(target)
        work.weights = list(play.proportions(work)) if work.has_a_play else []
        self.invariants = hints.HintedProof(work).lasting
        return target

    @cached_property
    def rounds(self) -> list[Telescope]:
        work, found = self.target.work, list[Telescope]()
        if work.claim.rule is not None and self.target.bounds_the_cost:
            own = _potentials(work)
            for potential in chain(own, hints.hinted_potentials(work)):
                with suppress(*DEAD_ENDS):
                    if PATH in self.target.arms:
                        found += [Tracking(work, potential, each) for each in potential.switches]
                    else:
                        found.append(Telescope(work, potential))
        return found

    @property
    def is_linear(self) -> bool:
        """Whether a potential's bound is linear in the totals, and the same at every arm."""
        return not (self.rounds and self.target.work.own_rates) and not any(
            on_arm(x.start) for x in self.rounds
        )

    def by_estimates(self) -> CitedFact:
        target = self.target
        if self.invariants:
            with suppress(*DEAD_ENDS):
                return every_run.from_invariants(target, self.invariants)
        hinted = (
            ceilings.in_every_run(target, excess(x.statement), partial(x.proof, target.work))
            for x in self.invariants
        )
        return self._by_a_bound(
            [
                *hinted,
                squares.bounds(target),
                votes.by_elimination(target),
                *(ceilings.by_estimates(target, each) for each in self.rounds),
            ]
        )

    def by_guesses(self) -> CitedFact:
        with self.target.work.within_a_share(1 / 6 if self.patience < math.inf else 2 / 3):
            return self._by_a_bound([ceilings.by_guesses(self.target, each) for each in self.rounds])

    def by_the_rest(self) -> CitedFact:
        return self._by_a_bound(self.postponed, hurried=False)

    def by_induction(self) -> CitedFact:
        with self.target.work.within_a_share(1 / 3):
            return every_run.as_an_invariant(self.target)

    def by_suggestions(self) -> CitedFact:
        return suggestions.by_what_lasts(self.target, self.invariants)

    def _by_a_bound(self, sources: Sequence[Iterator[CostCeiling]], hurried: bool = True) -> CitedFact:
        target = self.target
        if not target.bounds_the_cost:
            raise Stuck("the claim is no bound on the cost")
        self.patience = math.inf
        for found in in_turn([self._tries(each, hurried) for each in sources], TURN):
            if found is not None:
                return found
            if (patience := self.patience - 1) < 0:
                break
            self.patience = patience
        raise Stuck("no bound gives the claim")

    def _tries(self, bounds: Iterator[CostCeiling], hurried: bool) -> Iterator[CitedFact | None]:
        """For each bound, the claim if it follows from that one. In a hurry, only from the plain ones."""
        target, tries, awkward = self.target, 0, list[CostCeiling]()
        if hurried:
            bounds = (
                best_gains.in_terms_of_the_best(target, bounds) if best_gains.may_help(target) else bounds
            )
            self.postponed.append(chain(awkward, bounds))
        with suppress(*DEAD_ENDS):
            for bound in islice(self._in_good_time(bounds), FIRST_BOUNDS if hurried else MAX_BOUNDS):
                if bound.ceiling not in self.tried and target.follows(bound.ceiling):
                    if hurried and not target.is_plain(bound.ceiling):
                        awkward.append(bound)
                        self.patience = min(self.patience, PATIENCE)
                        continue
                    self.tried.add(bound.ceiling)
                    with suppress(*DEAD_ENDS):
                        yield target.concluded(target.work, bound.ceiling, bound.proof())
                    if (tries := tries + 1) == MAX_TRIES:
                        return
                yield None

    def _in_good_time(self, bounds: Iterator[CostCeiling]) -> Iterator[CostCeiling]:
        """Until the next takes too long to find. If an awkward bound is waiting, that is soon."""
        with suppress(Stuck):
            while True:
                with self.target.work.within_a_share(1 / 5 if self.patience == math.inf else 1 / 30):
                    bound = next(bounds, None)
                if bound is None:
                    return
                yield bound


def _potentials(work: Workspace) -> Iterator[Potential]:
    """Those that the rule's formulas suggest."""
    if work.claim.game == "advice":
        for voting in (votes.potentials, votes.of_additive_weights):
            with suppress(*DEAD_ENDS):
                yield from voting(work)
        return
    with suppress(*DEAD_ENDS):
        yield from hyperbolic.potentials(work)
    if (core := play.core_of(work)) is not None:
        for family in (greedy, weights, lazy, estimated_regrets):
            with suppress(*DEAD_ENDS):
                yield from family.potentials(work, core)
