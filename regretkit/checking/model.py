"""The rules that `check` and `vectors` can judge. Each that plays weights is Hedge on some charges, at some
rate, above some floor; a test holds these formulas to the library's.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretkit.formats.rule_files import Algorithm, rule_of
from regretkit_reference.algorithms import LIBRARY, Rule, library_name
from regretkit_reference.errors import InputError
from regretkit_validation.foreign.rounds import Array

MODELLED = {
    name: LIBRARY[name]
    for name in (
        *("halving", "majority", "weighted-majority"),
        *("follow-the-leader", "hedge", "multiplicative-weights"),
        *("exp3", "exp3-ix", "exp3-auer"),
    )
}


def modelled_rule(algorithm: Algorithm) -> Rule:
    rule = rule_of(algorithm)
    if (name := library_name(rule)) not in MODELLED:
        raise InputError(f"check and vectors cannot judge against {rule}; they know {', '.join(MODELLED)}")
    return MODELLED[name]


@dataclass(frozen=True)
class Model:
    """A parameter may have a value for each round. Arrays have a row an arm, and a column a round."""

    algorithm: str
    arms: int
    parameters: Mapping[str, Any]

    def charges(self, costs: Array, arms: Any = None, probability: Any = None) -> Array:
        """What each round adds to each arm's total. `costs` has a row a round."""
        if MODELLED[self.algorithm].game != "bandit":
            by_weights = self.algorithm == "multiplicative-weights"
            return np.asarray(-np.log(1 - self.parameters["eta"] * costs.T) if by_weights else costs.T)
        seen = (costs if costs.ndim == 1 else costs[:, 0]) - (self.algorithm == "exp3-auer")
        estimate = seen / (probability + (self.parameters["gamma"] if self.algorithm == "exp3-ix" else 0))
        charged = np.zeros((self.arms, max(np.size(arms), np.size(estimate))))
        charged[arms, np.arange(charged.shape[1])] = estimate
        return charged

    @property
    def rate(self) -> Any:
        if self.algorithm == "exp3-auer":
            return self.parameters["gamma"] / self.arms
        return 1.0 if self.algorithm == "multiplicative-weights" else self.parameters["eta"]

    @property
    def floor(self) -> Any:
        """The probability of an arm that has no weight left."""
        return self.rate if self.algorithm == "exp3-auer" and self.arms > 1 else 0.0

    def votes(self, errors: Array) -> Array:
        """Each expert's weight."""
        if self.algorithm == "weighted-majority":
            return np.asarray(self.parameters["beta"] ** (errors - errors.min(axis=0)))
        return np.asarray((errors == 0) | (self.algorithm == "majority"), dtype=float)
