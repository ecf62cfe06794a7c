"""One claim, from its statement to its verdict."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import replace
from fractions import Fraction

from regretkit.auditing import factors, rivals
from regretkit.auditing.assumptions import satisfiable
from regretkit.auditing.factors import Factors
from regretkit.auditing.guard import guarded
from regretkit.auditing.inequalities import GRACE, decided
from regretkit.auditing.refuting import Counterexample, Refuter
from regretkit.auditing.result import Finding
from regretkit.auditing.tightness import PAID, Tightness
from regretkit.formats.claim_files import Entry
from regretkit_proofs.kernel import Derivation, Rejected, check
from regretkit_proofs.tactic.renaming import in_the_librarys_names
from regretkit_proofs.theorems import derive
from regretkit_reference.claim import LOWER_BOUNDS, QUANTITIES
from regretkit_reference.effort import INLINE, Budget
from regretkit_reference.errors import Undecided
from regretkit_search.gap import NOISE, bounding
from regretkit_search.points import COARSE, TINY, VAST, Points
from regretkit_validation.foreign import Implementation, Target

GLANCE_SECONDS = 2.5  # of search, before any proof that the known theorems do not promise
FACTOR_SECONDS = 5  # for each of the two factors and the nearest approach, which only add to a verdict


def examine(
    entry: Entry, seconds: float, seed: int = 0, target: Target | None = None, executor: Executor = INLINE
) -> Finding:
    """The claim and each of its steps get `seconds` each."""
    budget = Budget.of(seconds)
    if not entry.claim.quantities(entry.claim.statement) and not entry.claim.premises:
        finding = decided(entry, budget)
    else:
        examination = _Examination(entry, seconds, seed, executor)
        finding = examination.of_target(target, budget) if target else examination.of_algorithm(budget)
    return replace(
        finding, steps=tuple(examine(step, seconds, seed, target, executor) for step in entry.steps)
    )


class _Examination:
    def __init__(self, entry: Entry, seconds: float, seed: int, executor: Executor) -> None:
        self.entry, self.claim, self.finding = entry, entry.claim, Finding(entry)
        self.seconds, self.seed, self.executor = seconds, seed, executor
        self.tightness = Tightness(self.claim)
        self.coverage: list[str] = []
        self.refuter: Refuter | None = None
        # A bound on what one named algorithm pays, which the theorems may have something to say of.
        self.bounds_cost = self.tightness.applies and self.claim.rule is not None

    def of_target(self, target: Target, budget: Budget) -> Finding:
        from regretkit.auditing import implementations

        self.finding = replace(self.finding, implementation=target.label)
        if not implementations.searchable(self.claim):  # a step may be of any form
            return self._concluded(implementations.UNSEARCHABLE)
        try:
            with Implementation(target, budget) as implementation, self._guarded():
                observer = implementations.Observer(self.claim, implementation, self.seconds, self.seed)
                self.refuter = observer
                self._accept(observer.refute(budget))
                self.coverage += observer.failures[:1]
        except Undecided as error:
            self.coverage.append(f"the search ended early: {error}")
        return self._concluded("an implementation can only be searched, and no counterexample was found")

    def of_algorithm(self, budget: Budget) -> Finding:
        inhabited, promising = False, True
        with self._guarded():
            inhabited = satisfiable(self.claim, budget.share(1 / 4))
            promising = self._promising()
        if promising and inhabited:
            self._prove(self._derived, budget.share(3 / 10))
        # A glance finds most counterexamples, and spares the prover a hopeless task.
        if self.finding.verdict == "undecided" and self.claim.algorithm not in LOWER_BOUNDS:
            self._refute(budget.share(1 / 4), GLANCE_SECONDS)
        if self.finding.verdict == "undecided" and inhabited and not promising:
            self._prove(self._derived, budget.share(3 / 10))
        if self.finding.verdict == "undecided" and inhabited:
            self._prove(self._found_by_the_tactic, budget.share(3 / 5))
        if self.finding.verdict == "undecided":
            self._refute(budget.share(0.95))
        wanted = self.finding.verdict == "undecided" or (self.entry.cross_check and self.finding.theorem)
        if wanted and self.claim.rule is not None and not budget.spent:
            with self._guarded():
                self._cross_check(budget.share(1 / 2))
        with self._guarded():
            self._measure_tightness(budget)
        unproved = "no proof was found" if inhabited else "its assumptions may be empty"
        return self._concluded(f"{unproved}, and no counterexample was found")

    def _guarded(self) -> AbstractContextManager[None]:
        return guarded(self.coverage.append)

    def _promising(self) -> bool:
        """Whether the theorems appear to imply the claim, so that proving should come first."""
        if not self.bounds_cost:
            return self.claim.is_classic or self.claim.algorithm in LOWER_BOUNDS
        points = (point for ladder in (TINY, COARSE, VAST) for point in Points(self.claim).on(ladder))
        return self.claim.adversary == "iid" or all(
            self.tightness.ceiling(point) <= 1 + NOISE for point in points
        )

    def _prove(self, prover: Callable[[Budget], Derivation | None], budget: Budget) -> None:
        try:
            with self._guarded():
                proof = prover(budget)
                if proof and (theorem := check(proof, budget.at_least(GRACE))).claim == self.claim:
                    self.finding = replace(self.finding, proof=proof, theorem=theorem)
        except (Rejected, Undecided) as error:
            self.coverage.append(f"a derivation was found, but the kernel did not accept it: {error}")

    def _derived(self, budget: Budget) -> Derivation | None:
        return in_the_librarys_names(self.claim, lambda claim: derive(claim, budget))

    def _found_by_the_tactic(self, budget: Budget) -> Derivation | None:
        from regretkit_proofs.theorems.citing import attempted

        derivation, remarks = attempted(self.claim, budget)
        self.finding = replace(self.finding, prover_remarks=remarks)
        return derivation

    def _refuter(self) -> Refuter:
        self.refuter = self.refuter or Refuter.of(self.claim, self.seconds, self.seed, self.executor)
        return self.refuter

    def _accept(self, found: Counterexample | None) -> None:
        if found:
            self.finding = replace(self.finding, witness=found.witness, refutation=found.refutation)

    def _refute(self, budget: Budget, seconds: float = math.inf) -> None:
        with self._guarded():
            if self.claim.algorithm in LOWER_BOUNDS:
                self._accept(rivals.refute(self.claim, self.coverage, budget))
            else:
                self._accept(self._refuter().refute(budget, seconds))

    def _cross_check(self, budget: Budget) -> None:
        from regretkit_search.cross_checks import cross_checks

        for covered, suspect in cross_checks(self._refuter().search, budget):
            self.coverage.append(covered)
            if suspect and not self.finding.refutation:
                self._accept(self._refuter().confirmed(suspect, budget.at_least(GRACE)))

    def _measure_tightness(self, budget: Budget) -> None:
        """How near a proved bound can be approached, and between what factors its true constant lies."""
        claim, proved = self.claim, self.finding.verdict == "proved"
        is_scalable = self.bounds_cost and self.tightness.scalable
        if is_scalable:
            found = factors.provable(self.tightness, proved, budget.share(1 / 2, FACTOR_SECONDS))
            found = replace(found, sufficient=Fraction(1)) if proved and found.sufficient is None else found
            self.finding = replace(self.finding, factors=found, vacuous=factors.vacuity(self.tightness))
        bounded = claim.quantities(bounding(claim.statement).left)
        is_upper_bound = claim.rule is not None and bool(bounded & PAID or bounded - QUANTITIES.keys())
        if is_upper_bound and proved:
            most = (self.finding.factors or Factors()).sufficient or 1
            self._refuter().search.probe(budget.share(1 / 2, FACTOR_SECONDS), float(most))
        elif is_scalable and self.finding.refutation and not self.finding.refutation.error_probability:
            self._refuter().search.explore(0, budget.share(1 / 2, FACTOR_SECONDS))
        if is_scalable:
            self._add_necessary_factor(budget.share(0.9, FACTOR_SECONDS))

    def _add_necessary_factor(self, budget: Budget) -> None:
        finding, found = self.finding, self.finding.factors or Factors()
        if finding.witness and finding.refutation:
            found = replace(found, necessary=factors.shown_by(finding.witness, finding.refutation))
        tried = (factors.demanded(each, budget.share(1 / 2)) for each in self._refuter().strongest())
        stronger = next((each for each in tried if each.necessary or budget.spent), Factors())
        if (stronger.necessary or 0) > (found.necessary or 0):
            found = replace(found, necessary=stronger.necessary, witness=stronger.witness)
        self.finding = replace(finding, factors=found)

    def _concluded(self, reason: str) -> Finding:
        finding, search = self.finding, self.refuter and self.refuter.search
        if finding.theorem and finding.refutation:
            fault = "both a proof and a counterexample were accepted, which is a fault in the kit"
            return Finding(self.entry, reason=fault)
        if finding.verdict == "undecided":
            finding = replace(finding, reason=reason)
            self.coverage[:0] = search.coverage() if search else ()
        nearest = search.nearest if search and not finding.refutation else None
        return replace(finding, searches=tuple(self.coverage), nearest=nearest)
