"""Counterexamples to a claim about someone's own code. No theorem covers it, so there is only search."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count

from regretkit.auditing import sampled
from regretkit.auditing.search_record import Counterexample, SearchRecord
from regretkit.auditing.tables import TableSearch
from regretkit.auditing.tightness import Tightness
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.witness import Observed, Witness, confirm
from regretkit_reference.claim import LOWER_BOUNDS, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.games import sampling
from regretkit_reference.instance import Table
from regretkit_search.points import Point, described, size
from regretkit_search.problem import BlackBox
from regretkit_validation.foreign import Declined, Implementation, Misbehaved, Player, Target

MAX_ARMS, MAX_HORIZON, MAX_CELLS = 4096, 10**4, 10**5
UNSEARCHABLE = (
    "a claim about an implementation must bound its cost, mistakes or regret from above, "
    "against every adversary with costs in [0, 1]"
)


def black_box(
    implementation: Implementation, claim: Claim, values: Mapping[str, Fraction]
) -> sampling.BlackBox:
    """The learner, with the parameters that the claim gives it at these values of its variables."""
    formulas = claim.formulas(values)

    def start(arms: int, horizon: int, seed: int) -> Player:
        sizes = {"K": arms, "T": horizon}
        passed = implementation.takes & formulas.keys()
        parameters = {name: float(approximate(formulas[name], sizes)) for name in passed}
        return implementation.start(arms, horizon, seed, parameters)

    return sampling.BlackBox(start)


class _Observer(TableSearch):
    def __init__(self, record: SearchRecord, implementation: Implementation) -> None:
        super().__init__(record)
        self.implementation, self.attempts = implementation, count()
        self.failure = ""  # the first time that it could not be run

    def player(self, point: Point, budget: Budget) -> BlackBox:
        learner = black_box(self.implementation, self.record.claim, point)

        def costs(tables: Sequence[Table]) -> list[float]:
            try:
                return [
                    sampling.Observation(learner, table, self.record.seed).run(budget) for table in tables
                ]
            except (Declined, Misbehaved) as error:
                self.failure = self.failure or f"not at every size: at {described(point)}, {error}"
                raise

        return BlackBox(self.implementation.game, costs)

    def report(self) -> None:
        super().report()
        if self.failure:
            self.record.coverage.insert(1, self.failure)

    def playable(self, point: Point) -> bool:
        fits = point["K"] <= MAX_ARMS and point["T"] <= MAX_HORIZON and size(point) <= MAX_CELLS
        return fits and self.implementation.arms in (None, point["K"])

    def ceiling(self, point: Point) -> float:
        return 0 if self.tightness.vacuous(point) else math.inf

    def confirmed(self, point: Point, table: Table, budget: Budget) -> Counterexample | None:
        """By runs that the search never saw, with a share of the error probability."""
        record, attempt = self.record, next(self.attempts)
        test = Observed(
            self.implementation.target.label, record.seed + attempt + 1, sampling.nth_error(attempt)
        )
        witness, learner = (
            Witness(record.claim, point, table, test),
            black_box(self.implementation, record.claim, point),
        )
        try:
            refutation = confirm(witness, budget, implementation=learner)
        except (Rejected, Undecided):
            return None
        return Counterexample(replace(witness, support=replace(test, runs=refutation.runs or 0)), refutation)


def searchable(claim: Claim) -> bool:
    return claim.algorithm not in LOWER_BOUNDS and Tightness(claim).applies


def check_fit(claim: Claim, implementation: Implementation) -> None:
    label = implementation.target.label
    if claim.game != implementation.game:
        raise InputError(
            f"the claim is about the {claim.game} game, and {label} plays the {implementation.game} game"
        )
    if not searchable(claim):
        raise InputError(UNSEARCHABLE)
    formulas = claim.formulas({})
    if missing := implementation.needs - {"arms", "horizon", "seed", *formulas}:
        raise InputError(f"{label} needs {min(missing)}; give it below [parameters] in the claim")
    for name, formula in formulas.items():
        if name in implementation.takes and "t" in formula.symbols():
            raise InputError(f"{name} = {formula} changes with the round, and {label} takes one number")
    check_ties(claim, implementation)


def check_ties(claim: Claim, implementation: Implementation) -> None:
    """The learner must be run at every value that the claim speaks of."""
    if not claim.quantities(claim.statement):
        return
    label = implementation.target.label
    spoken = set(claim.parameters).union(*(each.symbols() for each in (claim.statement, *claim.given)))
    if lost := spoken.intersection(claim.formulas({})) - implementation.takes:
        raise InputError(f"the claim speaks of {min(lost)}, and {label} takes no {min(lost)}")
    # Any of these could be meant for an argument that the learner would leave at its default.
    if claim.untied:
        raise InputError(
            f"nothing ties {min(claim.untied)} to {label}, which would be run without it; "
            "write its value into the claim, or if it is a step's own, move its assumptions into the step"
        )


def refute(record: SearchRecord, target: Target, budget: Budget) -> Counterexample | None:
    with Implementation(target, budget) as implementation:
        observer = _Observer(record, implementation)
        if implementation.game != "bandit":
            return observer.refute(budget)
        for campaign, error, share in sampled.campaigns(record, budget):
            learner = black_box(implementation, record.claim, campaign.setting)
            table = campaign.attack(learner, error, share, everywhere=True).adversary
            if isinstance(table, Table):
                point = campaign.point(table.arms, table.horizon)
                if found := observer.confirmed(point, table, budget):
                    return found
        return None
