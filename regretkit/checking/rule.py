"""A reference algorithm with its parameters, run in floating point on many rounds at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regretkit.checking.model import MODELLED, Model
from regretkit_reference.algorithms import Game
from regretkit_reference.formula import Term
from regretkit_reference.formula.approximation import approximate
from regretkit_validation.foreign.rounds import Array

# A parameter may have passed through float32 on its way in.
LEAST_SLACK = 2.0**-22
HOPELESS = 1e200  # a total from which no arm returns
LIMITS = {"exp3-auer": 1.0, "multiplicative-weights": 1 - 2.0**-53, "weighted-majority": 1.0}


@dataclass(frozen=True)
class Rule:
    algorithm: str
    arms: int
    horizon: int
    formulas: Mapping[str, Term] = field(default_factory=dict)
    fitted: Mapping[str, float] = field(default_factory=dict)  # the constant `eta0` in `eta`, and so on
    slack: Mapping[str, float] = field(default_factory=dict)  # how far off that constant may be, relatively
    free: bool = False  # whether the rate may be anything at all in each round

    @property
    def game(self) -> Game:
        return MODELLED[self.algorithm].game

    @property
    def varies(self) -> bool:
        return self.free or any("t" in formula.symbols() for formula in self.formulas.values())

    @property
    def fits_anything(self) -> bool:
        """Some rate gives any two probabilities that favour the leader."""
        return self.free and self.arms < 3

    def parameters(self, t: Any, side: int = 0) -> dict[str, Any]:
        """Their values in the rounds `t`: as they are, or at the low (-1) or high (1) end of their slack."""
        known: dict[str, Any] = {"K": self.arms, "T": self.horizon, "t": t}
        for name, value in self.fitted.items():
            known[f"{name}0"] = value * (1 + self.slack.get(name, 0)) ** side
        for name in MODELLED[self.algorithm].parameters:
            known[name] = approximate(self.formulas[name], known)
        most = LIMITS.get(self.algorithm, np.inf)
        return {name: np.minimum(known[name] * (1 + LEAST_SLACK) ** side, most) for name in self.formulas}

    def fresh_learner(self, t: Any = 1, side: int = 0) -> Model:
        """The rule with the parameters of the rounds `t`."""
        return Model(self.algorithm, self.arms, self.parameters(t, side))

    def speed(self, t: int) -> float:
        """How fast, in round t, the log weight of an arm that costs 1 falls behind one that costs 0."""
        if not self.formulas:
            return 1.0
        learner = self.fresh_learner(t)
        if self.game == "advice":
            return float(-np.log(learner.parameters["beta"]))
        chance = 1 / self.arms if self.game == "bandit" else 1.0
        worst, best = (
            learner.charges(np.full((1, self.arms), cost), 0, chance).flat[0] for cost in (1.0, 0.0)
        )
        return float(learner.rate * (worst - best) * chance)


def weights(exponents: Array) -> Array:
    """Hedge's distribution at rate 1."""
    each = np.exp(exponents.min(axis=0) - exponents)
    return np.asarray(each / each.sum(axis=0))
