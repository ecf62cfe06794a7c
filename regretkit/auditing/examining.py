"""One claim, from its statement to its verdict."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import replace
from fractions import Fraction

from regretkit.auditing import factors, rivals, sampled, small_games
from regretkit.auditing.assumptions import satisfiable
from regretkit.auditing.factors import Factors
from regretkit.auditing.guard import guarded
from regretkit.auditing.inequalities import GRACE, decided
from regretkit.auditing.result import Finding
from regretkit.auditing.search_record import Counterexample, SearchRecord
from regretkit.auditing.tables import TableSearch
from regretkit.auditing.tightness import NOISE
from regretkit.formats.claim_files import Entry
from regretkit_proofs.kernel import Rejected, check
from regretkit_proofs.theorems import derive
from regretkit_reference.algorithms import Tuned
from regretkit_reference.claim import LOWER_BOUNDS
from regretkit_reference.effort import INLINE, Budget
from regretkit_reference.errors import Undecided
from regretkit_search.points import COARSE, TINY, VAST
from regretkit_validation.foreign import Target

FACTOR_SECONDS = 5  # for each of the two factors, which only add to a verdict

PROBE_SECONDS = 2  # for an estimate of how loose a bound is, where no table can certify that

Refuter = Callable[[SearchRecord, Budget], Counterexample | None]


def examine(
    entry: Entry, seconds: float, seed: int = 0, target: Target | None = None, executor: Executor = INLINE
) -> Finding:
    """The claim and each of its steps get `seconds` each."""
    budget = Budget.of(seconds)
    if not entry.claim.quantities(entry.claim.statement) and not entry.claim.premises:
        finding = decided(entry, budget)
    else:
        examination = _Examination(entry, SearchRecord(entry.claim, seed, executor))
        finding = examination.of_target(target, budget) if target else examination.of_algorithm(budget)
    return replace(
        finding, steps=tuple(examine(step, seconds, seed, target, executor) for step in entry.steps)
    )


class _Examination:
    def __init__(self, entry: Entry, record: SearchRecord) -> None:
        self.entry, self.claim, self.record = entry, entry.claim, record
        self.finding, self.tables = Finding(entry), TableSearch(record)
        # A bound on what one named algorithm pays: the claims that the large searches can attack.
        self.bounds_cost = record.tightness.applies and self.claim.rule is not None
        rule = self.claim.rule
        one_path = rule is not None and Tuned(rule, {}).has_one_path
        self.by_tables = self.bounds_cost and one_path and self.claim.adversary != "iid"

    def of_target(self, target: Target, budget: Budget) -> Finding:
        from regretkit.auditing import implementations

        self.finding = replace(self.finding, implementation=target.label)
        if not implementations.searchable(self.claim):  # a step may be of any form
            return self._concluded(implementations.UNSEARCHABLE)
        try:
            self._refute(lambda record, share: implementations.refute(record, target, share), budget)
        except Undecided as error:
            self.record.coverage.append(f"the search ended early: {error}")
        return self._concluded("an implementation can only be searched, and no counterexample was found")

    def of_algorithm(self, budget: Budget) -> Finding:
        inhabited, promising = False, True
        with self._guarded():
            inhabited = satisfiable(self.claim, budget.share(1 / 4))
            promising = self._promising()
        if promising and inhabited:
            self._prove(budget.share(1 / 2))
        for refuter, fraction in self._refuters():
            if self.finding.verdict == "undecided":
                self._refute(refuter, budget.share(fraction))
        if self.finding.verdict == "undecided" and inhabited and not promising:
            self._prove(budget.share(1 / 2, FACTOR_SECONDS))
        wanted = self.finding.verdict == "undecided" or (self.entry.cross_check and self.finding.theorem)
        if wanted and self.bounds_cost and not budget.spent:
            from regretkit.auditing import cross_checks

            self._refute(cross_checks.refute, budget.share(1 / 2))
        if self.bounds_cost and self.record.tightness.scalable:
            with self._guarded():
                self._add_factors(budget)
        unproved = (
            "it follows from none of the kit's theorems" if inhabited else "its assumptions may be empty"
        )
        return self._concluded(f"{unproved}, and no counterexample was found")

    def _guarded(self) -> AbstractContextManager[None]:
        return guarded(self.record.coverage.append)

    def _promising(self) -> bool:
        """Whether the theorems appear to imply the claim, so that proving should come first."""
        if not self.bounds_cost:
            return True
        points = (point for ladder in (TINY, COARSE, VAST) for point in self.record.points.on(ladder))
        return self.claim.adversary == "iid" or all(
            self.record.tightness.ceiling(point) <= 1 + NOISE for point in points
        )

    def _refuters(self) -> list[tuple[Refuter, float]]:
        """Each with its share of the time that is left."""
        if self.claim.algorithm in LOWER_BOUNDS:
            return [(rivals.refute, 0.9)]
        if self.by_tables:
            return [(lambda _, budget: self.tables.refute(budget), 0.8)]
        if self.bounds_cost and self.claim.game == "bandit":
            return [
                (small_games.refute, 0.02),
                (small_games.refute_by_fair_coins, 0.03),
                (sampled.refute_bandit, 0.95),
            ]
        if self.bounds_cost and self.claim.game == "full":
            return [
                (small_games.refute, 0.15),
                (small_games.refute_by_fair_coins, 0.1),
                (sampled.refute_by_coins, 0.9),
            ]
        return [(small_games.refute, 0.9)]

    def _prove(self, budget: Budget) -> None:
        try:
            with self._guarded():
                proof = derive(self.claim, budget)
                if proof and (theorem := check(proof, budget.at_least(GRACE))).claim == self.claim:
                    self.finding = replace(self.finding, proof=proof, theorem=theorem)
        except (Rejected, Undecided) as error:
            self.record.coverage.append(f"a derivation was found, but the kernel did not accept it: {error}")

    def _refute(self, refuter: Refuter, budget: Budget) -> None:
        with self._guarded():
            if found := refuter(self.record, budget):
                self.finding = replace(self.finding, witness=found.witness, refutation=found.refutation)

    def _add_factors(self, budget: Budget) -> None:
        finding, record = self.finding, self.record
        proved = finding.verdict == "proved"
        found = factors.provable(record, proved, budget.share(1 / 2, FACTOR_SECONDS))
        if proved and found.sufficient is None:
            found = replace(found, sufficient=Fraction(1))
        if finding.witness and finding.refutation:
            found = replace(found, necessary=factors.shown_by(finding.witness, finding.refutation))
        share = budget.share(0.9, FACTOR_SECONDS)
        if self.by_tables:
            tried = (factors.demanded(each, share.share(1 / 2)) for each in self.tables.strongest(share))
            stronger = next((each for each in tried if each.necessary), Factors())
            if (stronger.necessary or 0) > (found.necessary or 0):
                found = replace(found, necessary=stronger.necessary, witness=stronger.witness)
        elif proved and self.claim.game == "bandit":
            sampled.probe(record, share.share(1, PROBE_SECONDS))
        elif proved:
            self._refute(small_games.refute, share.share(1, PROBE_SECONDS))
        self.finding = replace(self.finding, factors=found, vacuous=factors.vacuity(record))

    def _concluded(self, reason: str) -> Finding:
        finding = replace(self.finding, searches=tuple(self.record.coverage))
        if finding.theorem and finding.refutation:
            fault = "both a proof and a counterexample were accepted, which is a fault in the kit"
            return Finding(self.entry, reason=fault)
        if finding.verdict == "undecided":
            finding = replace(finding, reason=reason)
        elif finding.refutation or (finding.factors and finding.factors.necessary):
            return finding
        return replace(finding, nearest=self.record.nearest)
