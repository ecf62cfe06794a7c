"""Where each parameter comes from: the kit supplies it, the user states it, or it must be inferred."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.rule import Parameter
from regretkit_reference.formula.vocabulary import is_timed
from regretkit_validation.diagnosis.constants import LIKELY, is_choice
from regretkit_validation.diagnosis.fitting import Fit, best, explained, fit, fits, persisted
from regretkit_validation.diagnosis.guesses import renamed_guesses
from regretkit_validation.diagnosis.naming import ANY
from regretkit_validation.foreign import Declined, Implementation, Misbehaved, Rounds
from regretkit_validation.foreign.target import FILLER, FIRST_SETTINGS, plain
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.setting import SizedRule, constant, value_of
from regretkit_validation.request import CheckRequest
from regretkit_validation.scenarios.values import chosen, is_whole

FIRST_SIZE, FIRST_STRENGTH = (4, 1000), 0.125
STRENGTHS = 2.0, 1.0, 0.5, 0.4

Arguments = Mapping[str, Any]  # beyond the arms, the horizon and the seed


class Parameters:
    def __init__(
        self,
        implementation: Implementation,
        request: CheckRequest,
        rule: Rule | None,
        own: Collection[str] = (),
    ) -> None:
        """`own` are arguments that only share a name with a parameter, such as the start of a schedule."""
        self.implementation, self.request, self.given, self.rule = (
            implementation,
            request,
            request.given,
            rule,
        )
        self.own = frozenset(own)
        self.names = list(rule.parameters) if rule else []
        self.controlled = [name for name in self.names if name in implementation.takes - self.own]
        self.adjustable = [name for name in self.controlled if name not in self.given]
        self.inferred = [name for name in self.names if name not in {*self.controlled, *self.given}]
        self.supplied = cache(self._supplied)

    def _supplied(self, arms: int, horizon: int, strength: float | None) -> dict[str, Any]:
        """The learner's arguments. With no strength, they are the rule's own tuning."""
        implementation = self.implementation
        wanted = (
            implementation.needs | (implementation.takes & self.request.bound_symbols)
        ) - FIRST_SETTINGS.keys()
        values = {name: implementation.first.get(name, FILLER) for name in sorted(wanted)}
        if self.rule and self.controlled:
            values |= self._of_the_rule(arms, horizon, strength)
        for name, formula in self.given.items():
            # With one arm a formula in log(K) gives 0, and any rate plays alike.
            own = name in implementation.takes and name not in self.controlled
            if own and arms > 1 and (not is_timed(formula) or name in values):
                values[name] = argument(
                    value_of(formula, {"K": arms, "T": horizon, "t": 1, **values}), None, arms
                )
        return values

    def _of_the_rule(self, arms: int, horizon: int, strength: float | None) -> dict[str, Any]:
        assert self.rule is not None
        if strength and strength > FIRST_STRENGTH:
            strength = min(strength, self._strongest)
        known = self.request.known(self.rule, max(arms, 2), horizon)
        setting = chosen(known, self.adjustable, strength)
        if not setting.is_in_range():
            stated = ", ".join(f"{name} = {formula}" for name, formula in self.given.items())
            raise Declined(f"{stated or 'its usual tuning'} is out of range there")
        # A schedule cannot be passed as a number, so a learner that has its own is left to it.
        passed = (
            name
            for name in self.controlled
            if not is_timed(setting.formulas[name]) or name in self.implementation.needs
        )
        values = setting.parameters()
        return {name: argument(values[name], self.rule.parameters[name], arms) for name in passed}

    def known(self, arms: int, horizon: int, supplied: Arguments) -> SizedRule:
        """The rule, with the parameters that need not be inferred."""
        assert self.rule is not None
        return with_arguments(self.request.known(self.rule, arms, horizon), supplied, self.adjustable)

    def fitted(
        self, known: SizedRule, supplied: Arguments, records: list[Rounds], precision: Precision
    ) -> Fit:
        """An inferred parameter is often one of the learner's own arguments, under another name."""
        arguments = {**self.implementation.defaults, **supplied}
        spare = arguments.keys() - {*self.controlled, *FIRST_SETTINGS}
        own = [float(arguments[name]) for name in sorted(spare) if not np.ndim(arguments[name])]
        budget, renamed = self.implementation.budget, renamed_guesses(known, own)
        found = best(fits(known, records, precision, budget))
        if is_choice(records[0]):
            # Many values fit some choices, so its own are taken unless they are clearly less likely.
            exact = [each for guess in renamed if (each := fit(guess, records, precision)).complete]
            likeliest = min(exact, key=lambda each: each.misfit, default=found)
            found = likeliest if not found.complete or likeliest.misfit < found.misfit + LIKELY else found
        elif not found.complete:
            guesses = (explained(guess, records, precision) for guess in renamed)
            found = next((each for each in guesses if each.complete), found)
        return persisted(found, known, records, precision, budget) if self.request.rule else found

    def texts(self) -> dict[str, str]:
        return {name: str(self.given.get(name, ANY)) for name in self.names}

    @cached_property
    def _strongest(self) -> float:
        """A learner may refuse large rates."""
        size = self.implementation.arms or FIRST_SIZE[0], FIRST_SIZE[1]
        bold = Parameters(self.implementation, self.request, self.rule, self.own)
        bold._strongest = np.inf
        for strength in STRENGTHS if self.adjustable else ():
            try:
                self.implementation.start(*size, 0, bold.supplied(*size, strength))
            except Declined:
                continue
            except Misbehaved:
                pass  # the trial will report it
            return strength if strength < STRENGTHS[0] else np.inf
        return FIRST_STRENGTH


def with_arguments(known: SizedRule, arguments: Arguments, names: Collection[str]) -> SizedRule:
    symbols = {name: constant(name, bool(np.ndim(arguments[name]))) for name in names}
    values = {symbols[name]: np.asarray(arguments[name], dtype=float).tolist() for name in names}
    constants = {x: tuple(value) if isinstance(value, list) else value for x, value in values.items()}
    return replace(known, formulas={**known.formulas, **symbols}).at(constants)


def argument(value: Any, parameter: Parameter | None, arms: int) -> Any:
    """A vector is a tuple, and a count an integer."""
    if np.ndim(value) or (parameter and parameter.is_vector):
        return tuple(np.resize(value, arms).tolist())
    return (
        int(value) if parameter and is_whole(parameter) and float(value).is_integer() else plain(float(value))
    )
