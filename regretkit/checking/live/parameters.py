"""Where each parameter comes from: the kit supplies it, the user states it, or it must be inferred."""

import math
from collections.abc import Mapping
from functools import cached_property

from regretkit.checking.identify import ANY
from regretkit.checking.model import MODELLED
from regretkit.checking.request import Request
from regretkit.checking.rule import Rule
from regretkit_reference.algorithms import tune
from regretkit_reference.formula import Term, parse
from regretkit_reference.formula.approximation import approximate
from regretkit_validation.foreign import Declined, Implementation, Misbehaved
from regretkit_validation.foreign.target import FIRST_SETTINGS

NAMES = ("eta", "gamma", "beta")
FIRST_SIZE, FIRST_STRENGTH = (4, 1000), 0.125
STRENGTHS = 2.0, 1.0, 0.5, 0.4


def at_strength(algorithm: str | None, strength: float) -> dict[str, float]:
    """Parameters under which the weights move at about this rate."""
    match algorithm:
        case "multiplicative-weights":
            return {"eta": min(strength, 0.5)}
        case "exp3" | "exp3-ix":
            # At full strength gamma is too small to keep an arm from starving.
            return {"eta": min(strength, 1.0), "gamma": strength / 3 if strength < 1 else 2.0**-13}
        case "exp3-auer":
            return {"gamma": min(2 * strength, 0.75, strength + 0.05)}
        case "weighted-majority":
            return {"beta": 1 - min(strength, 0.75)}
    return {"eta": strength}


class Parameters:
    def __init__(
        self, implementation: Implementation, request: Request, algorithm: str | None, varies: bool = False
    ) -> None:
        """`varies` says that a learner which nobody named was seen to change its rate as it goes."""
        self.implementation, self.given, self.algorithm = implementation, request.given, algorithm
        self.request = request
        takes, needs = implementation.takes, implementation.needs
        self.offered = [name for name in NAMES if name in takes or name in self.given]
        self.names = list(MODELLED[algorithm].parameters) if algorithm else list(self.given)
        # Then the `eta` that it asks for is the start of a schedule, and no promise about later rounds.
        self.scheduled = varies and bool(needs.intersection(self.names).difference(self.given))
        self.controlled = [name for name in self.names if name in takes and not self.scheduled]
        self.inferred = [
            name for name in self.names if name not in self.controlled and name not in self.given
        ]
        self.adjustable = any(name not in self.given for name in self.controlled)

    def supplied(self, arms: int, horizon: int, strength: float | None) -> dict[str, float]:
        """The learner's arguments. With no strength, they are the tuning that the kit's bound needs."""
        if strength is None and self.algorithm:
            chosen = Rule(
                self.algorithm, arms, horizon, tune(self.algorithm, **self.given).parameters
            ).parameters(1)
        else:
            strength = strength or FIRST_STRENGTH
            chosen = at_strength(
                self.algorithm, min(strength, self._strongest) if strength > FIRST_STRENGTH else strength
            )
        wanted = self.implementation.needs | (self.implementation.takes & self.request.bound_symbols)
        values = {name: FIRST_SETTINGS[name] for name in NAMES if name in wanted}
        for name in self.names:
            formula = self.given.get(name)
            # With one arm a formula in log(K) gives 0, and any rate plays alike.
            if formula is not None and arms > 1:
                chosen[name] = approximate(formula, {"K": arms, "T": horizon, "t": 1, **chosen})
                self._require_valid(name, chosen[name])
            # A schedule cannot be passed as a number, so a learner that has its own is left to it.
            if name in self.controlled and (
                formula is None or "t" not in formula.symbols() or name in values
            ):
                values[name] = float(chosen.get(name, FIRST_SETTINGS[name]))
        return values

    def known(self, supplied: Mapping[str, float]) -> dict[str, Term]:
        numbers = {name: parse(supplied[name]) for name in self.controlled if name not in self.given}
        return numbers | dict(self.given)

    def texts(self) -> dict[str, str]:
        return {name: str(self.given.get(name, ANY)) for name in self.names}

    def _require_valid(self, name: str, value: float) -> None:
        conditions = MODELLED[self.algorithm].parameters[name].given if self.algorithm else ()
        if not (math.isfinite(value) and all(approximate(each, {name: value}) for each in conditions)):
            raise Declined(f"{name} = {self.given[name]} is out of range there")

    @cached_property
    def _strongest(self) -> float:
        """A learner may refuse large rates."""
        size = self.implementation.arms or FIRST_SIZE[0], FIRST_SIZE[1]
        for strength in STRENGTHS if self.adjustable else ():
            wanted = at_strength(self.algorithm, strength)
            values = self.supplied(*size, FIRST_STRENGTH)
            values |= {name: wanted[name] for name in self.controlled if name not in self.given}
            try:
                self.implementation.start(*size, 0, values)
            except Declined:
                continue
            except Misbehaved:
                pass  # the trial will report it
            return strength
        return FIRST_STRENGTH
