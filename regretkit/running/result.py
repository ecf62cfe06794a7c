"""What a run gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from regretkit.formats.choices import Reading
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.claim import Basis
from regretkit_reference.games.tracing import Round
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Enclosure

if TYPE_CHECKING:
    from regretkit.running.terms import Shown

QUANTITIES = ("cost", "best", "regret", "best_in_foresight", "pseudo_regret")

Grounds = Basis | Literal["estimate"]


def basis_of(error_probability: float | None, has_mean: bool) -> Grounds:
    """An estimate is a float with no bound on its error. The interval beside it is only what is sure."""
    return "statistical" if error_probability is not None else "estimate" if has_mean else "certified"


@dataclass(frozen=True)
class Run:
    """Expectations over the learner's coins and the adversary's, with costs scaled to [0, 1]."""

    tuned: Tuned
    adversary: Adversary = field(repr=False)
    cost: Enclosure
    best: Enclosure  # the best observed arm's total: the best in hindsight
    regret: Enclosure
    best_in_foresight: Enclosure
    pseudo_regret: Enclosure
    best_arm: int | None = None  # of a table; the first, if several tie
    digits: int | None = None
    unit: Fraction = Fraction(1)  # what a cost of 1 is in the table's own numbers
    notes: tuple[str, ...] = ()
    trace: tuple[Round, ...] | None = field(default=None, repr=False)
    reading: Reading | None = None  # of a table that had a layout
    terms: Mapping[str, "Shown"] = field(default_factory=dict)  # those that were asked for, by their text
    # The rest is for a sampled result; an estimate has only `means`.
    error_probability: float | None = None
    runs: int | None = None
    seed: int | None = None
    means: Mapping[str, float] = field(default_factory=dict)

    @property
    def K(self) -> int:
        return self.adversary.arms

    @property
    def T(self) -> int:
        return self.adversary.horizon

    @property
    def basis(self) -> Grounds:
        return basis_of(self.error_probability, bool(self.means))

    @property
    def mistakes(self) -> Enclosure | None:
        return self.cost if self.adversary.advice else None

    @property
    def names(self) -> tuple[str, ...] | None:
        return self.adversary.names if isinstance(self.adversary, Table) else None

    @property
    def unscaled_regret(self) -> Enclosure:
        return Enclosure(self.regret.lower * self.unit, self.regret.upper * self.unit)

    def to_json(self) -> dict[str, Any]:
        digits = max(20, (self.digits or 0) + 3)
        names = [*QUANTITIES, *["mistakes"] * self.adversary.advice, *["unscaled_regret"] * (self.unit != 1)]
        data = {
            "algorithm": self.tuned.name,
            "parameters": {name: str(formula) for name, formula in self.tuned.parameters.items()},
            "K": self.K,
            "T": self.T,
            "basis": self.basis,
            **{name: getattr(self, name).to_json(digits) for name in names},
            "terms": {text: each.to_json(digits) for text, each in self.terms.items()} or None,
            "best_arm": self.best_arm,
            "names": self.names and list(self.names),
            "read": self.reading and self.reading.to_json(),
            "error_probability": self.error_probability,
            "runs": self.runs,
            "seed": self.seed,
            "means": dict(self.means) or None,
            "notes": list(self.notes),
            "trace": None if self.trace is None else [played.to_json(digits) for played in self.trace],
        }
        return {key: value for key, value in data.items() if value is not None}
