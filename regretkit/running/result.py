"""What a run gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from regretkit.formats.choices import Reading
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.instance import Table
from regretkit_reference.measured import QUANTITIES, Figures, Measured
from regretkit_reference.numbers import Enclosure

if TYPE_CHECKING:
    from regretkit_reference.games.tracing import Round

Shown = Measured | tuple[Measured, ...]  # a term with a free i has an entry for each arm


@dataclass(frozen=True, kw_only=True)
class Run(Figures):
    """Expectations over the learner's coins and the adversary's, with costs scaled to [0, 1]."""

    tuned: Tuned
    adversary: Adversary = field(repr=False)
    best_arm: int | None = None  # of a table; the first, if several tie
    digits: int | None = None
    unit: Fraction = Fraction(1)  # what a cost of 1 is in the table's own numbers
    notes: tuple[str, ...] = ()
    trace: "tuple[Round, ...] | None" = field(default=None, repr=False)
    reading: Reading | None = None  # of a table that had a layout
    terms: Mapping[str, Shown] = field(default_factory=dict)  # those that were asked for, by their text

    @property
    def K(self) -> int:
        return self.adversary.arms

    @property
    def T(self) -> int:
        return self.adversary.horizon

    @property
    def mistakes(self) -> Measured | None:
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
        errors = {name: getattr(self, name).standard_error for name in QUANTITIES}
        data = {
            "algorithm": self.tuned.name,
            "parameters": {name: str(formula) for name, formula in self.tuned.parameters.items()},
            "K": self.K,
            "T": self.T,
            "basis": self.basis,
            **{name: getattr(self, name).to_json(digits) for name in names},
            "terms": {text: _term_json(each, digits) for text, each in self.terms.items()} or None,
            "best_arm": self.best_arm,
            "names": self.names and list(self.names),
            "read": self.reading and self.reading.to_json(),
            "error_probability": self.error_probability,
            "runs": self.runs or None,
            "seed": self.seed,
            "means": self.means or None,
            "standard_errors": errors if self.runs else None,
            "notes": list(self.notes),
            "trace": None if self.trace is None else [played.to_json(digits) for played in self.trace],
        }
        return {key: value for key, value in data.items() if value is not None}


def entries(term: Shown) -> tuple[Measured, ...]:
    return term if isinstance(term, tuple) else (term,)


def _term_json(term: Shown, digits: int) -> dict[str, Any]:
    first = entries(term)[0]
    bounds = {"arms": [x.to_json(digits) for x in term]} if isinstance(term, tuple) else term.to_json(digits)
    sampling = {"runs": first.runs, "error_probability": first.error_probability} if first.runs else {}
    return {**bounds, "basis": first.basis, **sampling}
