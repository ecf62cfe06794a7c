"""The implementation under test, and the rule that it must follow at each size."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from regretkit.checking.fitting import FIRST_ROUNDS, Fit
from regretkit.checking.identify import identity, parameter_texts
from regretkit.checking.live import recognition
from regretkit.checking.live.bench import Bench
from regretkit.checking.live.parameters import FIRST_STRENGTH, Parameters
from regretkit.checking.live.rates import Rates
from regretkit.checking.live.trial import Trial
from regretkit.checking.precision import Precision
from regretkit.checking.request import Request
from regretkit.checking.result import Identity
from regretkit.checking.rule import Rule
from regretkit_reference.algorithms import Tuned, tune
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_validation.foreign import Implementation
from regretkit_validation.foreign.rounds import Array


class Subject(Bench):
    """Making one plays a few short probes. `algorithm` stays None if none was named and none fits."""

    def __init__(self, implementation: Implementation, request: Request, seed: int, budget: Budget) -> None:
        super().__init__(implementation, seed, budget)
        self.request = request
        self.parameters = Parameters(implementation, request, request.algorithm)
        self.rates: Rates | None = None
        self.identified: Identity | None = None
        self.first = recognition.first_probe(self, self.parameters)
        if self.first.rounds >= FIRST_ROUNDS:
            self._study(request)

    def _study(self, request: Request) -> None:
        if self.game != "advice":
            self.precision = recognition.precision(self, self.first)
        found = None
        if request.algorithm is None:
            found, self.first = recognition.recognise(self, self.parameters, self.first)
            if found:
                self.parameters = Parameters(
                    self.implementation, request, found.rule.algorithm, found.complete and found.rule.varies
                )
        if self.algorithm is None:
            return
        if self.algorithm == "follow-the-leader":
            self.precision = Precision()  # its trials have costs whose sums are exact
        texts = self.parameters.texts() | (self._defaults(found) if found else {})
        if self.parameters.inferred:
            probe, size = self.first, (self.first.trial.arms, self.first.trial.horizon)
            if (supplied := self.parameters.supplied(*size, FIRST_STRENGTH)) != probe.trial.supplied:
                probe = self.probe(*size, supplied)
            if probe.rounds >= FIRST_ROUNDS:
                self.rates = Rates(self, self.parameters, self.algorithm, probe)
                texts |= self.rates.texts
        self.identified = identity(self.algorithm, texts)

    def forget(self) -> None:
        """From now on it is an algorithm that the kit does not know."""
        self.parameters = Parameters(self.implementation, self.request, None)
        self.rates = self.identified = None

    def free_the_rate(self) -> None:
        assert self.rates is not None
        assert self.algorithm is not None
        self.rates.free()
        self.identified = identity(self.algorithm, self.parameters.texts() | self.rates.texts)

    def _defaults(self, found: Fit) -> dict[str, str]:
        """The constants that it used for the arguments that it was not given."""
        if not found.complete or found.rule.varies or "horizon" in self.implementation.takes:
            return {}
        unset = set(self.parameters.controlled).difference(self.first.trial.supplied, self.parameters.given)
        return {
            name: f"{text} by default" for name, text in parameter_texts(found.rule).items() if name in unset
        }

    @property
    def algorithm(self) -> str | None:
        return self.parameters.algorithm

    @property
    def varies(self) -> bool:
        """Whether a parameter changes from round to round."""
        return self.parameters.request.uses("t") or bool(self.rates and self.rates.first.rule.varies)

    def tuned(self) -> Tuned | None:
        """The reference that it is at every size, where formulas can say so."""
        if self.algorithm is None or (self.parameters.inferred and not self.rates):
            return None
        try:
            return tune(self.algorithm, **(self.rates.texts if self.rates else {}), **self.parameters.given)
        except InputError:
            return None

    def rule(self, arms: int, horizon: int, supplied: Mapping[str, float]) -> Rule | None:
        if self.algorithm is None or (arms == 1 and self.parameters.names):
            return None
        if self.parameters.inferred:
            return self.rates.rule(arms, horizon, supplied) if self.rates else None
        return Rule(self.algorithm, arms, horizon, self.parameters.known(supplied))

    def trial(
        self, about: str, rows: Array, strength: float, horizon: int | None = None, **details: Any
    ) -> Trial:
        """It raises `Declined` if the settings cannot be had."""
        arms, horizon = rows.shape[1], horizon or len(rows)
        supplied = self.parameters.supplied(arms, horizon, strength)
        trial = self.unjudged(about, rows, horizon, supplied)
        return replace(trial, rule=self.rule(arms, horizon, supplied), **details)
