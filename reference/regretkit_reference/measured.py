"""A figure as the kit reports it: bounds, and what they rest on."""

from dataclasses import dataclass
from typing import Literal, Self

from regretkit_reference.numbers import Enclosure

QUANTITIES = ("cost", "best", "regret", "best_in_foresight", "pseudo_regret")

Grounds = Literal["certified", "statistical", "estimate"]


@dataclass(frozen=True, eq=False)
class Measured(Enclosure):
    """An estimate is a `mean` with no bound on its error. The interval beside it is only what is sure."""

    mean: float | None = None
    runs: int | None = None
    error_probability: float | None = None  # that a sampled interval misses
    standard_error: float | None = None  # of a sampled mean

    @classmethod
    def of(cls, bounds: Enclosure, runs: int | None = None, error_probability: float | None = None) -> Self:
        return cls(bounds.lower, bounds.upper, None, runs, error_probability)

    @property
    def basis(self) -> Grounds:
        if self.error_probability is not None:
            return "statistical"
        return "certified" if self.mean is None else "estimate"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enclosure) and (self.lower, self.upper) == (other.lower, other.upper)

    __hash__ = Enclosure.__hash__


@dataclass(frozen=True)
class Figures:
    """A game's expectations. If sampled, the chance that any of them is wrong is `error_probability`."""

    cost: Measured
    best: Measured  # the best observed arm's total: the best in hindsight
    regret: Measured
    best_in_foresight: Measured
    pseudo_regret: Measured
    seed: int | None = None  # of the sampled runs

    @property
    def basis(self) -> Grounds:
        return self.cost.basis

    @property
    def runs(self) -> int:
        return self.cost.runs or 0

    @property
    def error_probability(self) -> float | None:
        return self.cost.error_probability

    @property
    def means(self) -> dict[str, float]:
        return {name: mean for name in QUANTITIES if (mean := getattr(self, name).mean) is not None}

    def quantities(self) -> dict[str, Measured]:
        """By the names that claims use."""
        return {name: getattr(self, name) for name in QUANTITIES} | {"mistakes": self.cost}
