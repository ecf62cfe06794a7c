"""The one registry of specimens, and the decorators that add to it."""

import inspect
from dataclasses import dataclass, field
from pathlib import Path

RULES = Path(__file__).parent / "rules"
SPECIMENS = []


@dataclass(frozen=True)
class Specimen:
    make: type
    rule: str  # a name in the library, or a file in `RULES`
    parameters: dict = field(default_factory=dict)  # formulas that it fixes for itself, by the rule's names
    fails: str = ""  # the first check that it must fail
    cause: str = ""  # words that the diagnosis must hold
    bound: str | None = None  # what it claims

    @property
    def in_library(self):
        return not self.rule.endswith(".toml")

    @property
    def algorithm(self):
        """As `--as` takes it."""
        return self.rule if self.in_library else str(RULES / self.rule)

    @property
    def claims(self):
        """As options of `regretkit.check`."""
        return {"algorithm": self.algorithm, "bound": self.bound, **self.parameters}

    @property
    def fault(self):
        return self.make.__doc__ if self.fails else ""

    @property
    def takes(self):
        return set(inspect.signature(self.make).parameters)

    @property
    def only_draws(self):
        return not hasattr(self.make, "probabilities") and not hasattr(self.make, "predict")

    @property
    def rewarded(self):
        return list(inspect.signature(self.make.update).parameters)[-1].startswith(("reward", "gain"))

    def __str__(self):
        return self.make.__name__


def faulty(rule, fails, cause="", bound=None, **parameters):
    """The class's docstring says what the fault is."""

    def collect(make):
        SPECIMENS.append(Specimen(make, rule, parameters, fails, cause, bound))
        return make

    return collect


def correct(rule, **parameters):
    return faulty(rule, fails="", **parameters)
