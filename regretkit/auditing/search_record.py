"""The record of a search for a counterexample, and its gate to the checker."""

from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import NamedTuple

from regretkit.auditing.tightness import Tightness
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.witness import Refutation, Witness, confirm
from regretkit_reference.claim import Claim
from regretkit_reference.effort import INLINE, Budget
from regretkit_reference.errors import Undecided
from regretkit_search.points import Point, Points, described


class Counterexample(NamedTuple):
    witness: Witness
    refutation: Refutation


@dataclass(frozen=True)
class Nearest:
    """The highest ratio of left side to right that a search saw. An estimate, in floats."""

    ratio: float
    point: Point

    def __str__(self) -> str:
        return f"{self.ratio:.6g} of the bound, at {described(self.point)}"


@dataclass
class SearchRecord:
    claim: Claim
    seed: int = 0
    executor: Executor = INLINE
    coverage: list[str] = field(default_factory=list)
    nearest: Nearest | None = None

    def __post_init__(self) -> None:
        self.points, self.tightness = Points(self.claim), Tightness(self.claim)

    def saw(self, ratio: float, point: Point) -> None:
        if ratio > (self.nearest.ratio if self.nearest else 0):
            self.nearest = Nearest(ratio, point)

    def confirmed(self, witness: Witness, budget: Budget) -> Counterexample | None:
        try:
            return Counterexample(witness, confirm(witness, budget, self.executor))
        except (Rejected, Undecided):
            return None
