"""Where the search meets the checker: each suspect becomes a witness, and is replayed."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count, takewhile
from typing import NamedTuple

from regretkit.auditing.free_vectors import generalised, special_case
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.witness import Refutation, Resampled, Sampled, Witness, confirm
from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.roles import cast_as
from regretkit_reference.claim import COST_RANGES, EVERY, Claim
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import AVERAGES
from regretkit_reference.effort import INLINE, Budget
from regretkit_reference.errors import Undecided
from regretkit_reference.games.sampling import Notion, nth_error
from regretkit_reference.instance import Table
from regretkit_search.points import simple, size
from regretkit_search.problem import Problem
from regretkit_search.search import Search, Suspect

EXACT_SECONDS = 1  # for following every way that a random game can go, before it is sampled
_ON_A_TABLE = {"cost", "mistakes", "best", "best_in_foresight", "regret", "pseudo_regret"}
_NOTIONS: tuple[Notion, ...] = ("regret", "pseudo_regret", "cost")


class Counterexample(NamedTuple):
    witness: Witness
    refutation: Refutation


def confirmed(witness: Witness, budget: Budget, executor: Executor = INLINE) -> Counterexample | None:
    try:
        return Counterexample(witness, confirm(witness, budget, executor))
    except (Rejected, Undecided):
        return None


@dataclass
class Refuter:
    claim: Claim
    search: Search
    learner: Rule | None = None  # that stands in, if the claim is about every learner
    tests: Iterator[int] = field(default_factory=count)  # numbers those that may err

    @classmethod
    def of(cls, claim: Claim, seconds: float, seed: int, executor: Executor) -> "Refuter":
        if claim.algorithm != EVERY or claim.game is None:
            return cls(claim, Search(Problem(special_case(claim)), seconds, seed, executor))
        tuned = cast_as("deterministic", claim.game)
        about_one = replace(claim, algorithm=tuned.name, rule=tuned.rule, parameters=tuned.parameters)
        return cls(claim, Search(Problem(about_one), seconds, seed, executor), tuned.rule)

    def refute(self, budget: Budget, seconds: float = math.inf) -> Counterexample | None:
        return self.search.refute(self.confirmed, budget, seconds)

    def witness(self, suspect: Suspect) -> Witness:
        found = Witness(
            self.claim, suspect.point, suspect.adversary, None, self.learner, suspect.arm, suspect.comparator
        )
        return generalised(found, self.claim)

    def confirmed(self, suspect: Suspect, budget: Budget) -> Counterexample | None:
        witness = self.witness(suspect)
        if not suspect.runs:
            return confirmed(witness, budget)
        may_be_exact = self.claim.game != "bandit" or suspect.adversary.horizon <= 30
        if may_be_exact and (found := confirmed(witness, budget.share(1 / 4, EXACT_SECONDS))):
            return found
        return confirmed(replace(witness, support=self._test(suspect)), budget, self.search.executor)

    def _test(self, suspect: Suspect) -> Sampled | Resampled:
        """On runs that the search never saw, and with its own share of the error probability."""
        claim, attempt = self.claim, next(self.tests)
        seed, error = self.search.seed + attempt, nth_error(attempt)
        averaged = {name for name, x in claim.measures.items() if calls_of(AVERAGES, [x])}
        on_a_table = isinstance(suspect.adversary, Table) and averaged <= _ON_A_TABLE
        notion = next((name for name in _NOTIONS if on_a_table or averaged == {name}), None)
        if notion is None or suspect.allowed is None or COST_RANGES[claim.costs] != (0, 1):
            return Resampled(seed, suspect.runs, error)
        allowed = suspect.allowed + suspect.best * (notion == "cost")
        # A little above, so that the claim is clearly false beyond it.
        return Sampled(notion, simple(allowed + 1e-6 * (abs(allowed) + 1), 9), seed, suspect.runs, error)

    def strongest(self) -> Iterator[Witness]:
        """The table that takes the largest share of the bound; then smaller ones, should it be too large."""
        limit: Fraction | float = math.inf
        for trial in takewhile(lambda trial: not trial.runs, self.search.ranked()):
            if size(trial.point) < limit:
                yield self.witness(self.search.suspect(trial))
                limit = size(trial.point) / 30
