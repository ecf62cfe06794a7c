"""The implementation under test, and the rule that it must follow at each size."""

from dataclasses import replace
from typing import Any

import numpy as np

from regretkit_reference.algorithms import Rule, Tuned, tune
from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.algorithms.traits import is_deterministic
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_reference.formula.algebra import ZERO
from regretkit_reference.formula.vocabulary import is_timed
from regretkit_validation.diagnosis.constants import FIRST_ROUNDS, is_choice
from regretkit_validation.diagnosis.fitting import Fit
from regretkit_validation.diagnosis.guesses import free_guesses
from regretkit_validation.diagnosis.naming import identity
from regretkit_validation.foreign import Declined, Implementation
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge.judging import judged
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.live import recognition
from regretkit_validation.live.bench import Bench
from regretkit_validation.live.controls import rejects_a_control
from regretkit_validation.live.parameters import FIRST_SIZE, Arguments, Parameters
from regretkit_validation.live.rates import Rates
from regretkit_validation.live.trial import PlayedTrial, Trial
from regretkit_validation.request import CheckRequest
from regretkit_validation.result import Identity
from regretkit_validation.scenarios.pace import falls_as_default, needs_perfect_expert
from regretkit_validation.scenarios.rehearsal import misplay

CONTROLS = 4.0  # seconds at most


class Excused(Declined):
    """The learner left the rule, but in a run on which the rule itself goes wrong."""


class Subject(Bench):
    """Making one plays a few short probes. `rule` stays None if none was named and none fits."""

    def __init__(
        self, implementation: Implementation, request: CheckRequest, seed: int, budget: Budget
    ) -> None:
        super().__init__(implementation, seed, budget)
        self.request = request
        self.parameters = Parameters(implementation, request, request.rule)
        self.rates: Rates | None = None
        self.fits_any_schedule = False  # whether it follows the rule only as almost any play would
        self.followed = False  # whether its first probe followed the rule
        self.ruled_out: set[str] = set()
        self.first = recognition.first_probe(self, self.parameters)
        if self.first.rounds >= FIRST_ROUNDS:
            self.precision = recognition.precision(self, self.first)
            if not self._study() and implementation.either:
                self._study_on_rewards()

    def _study(self) -> bool:
        """Says whether it was found to follow a rule."""
        rule = self.request.rule
        if rule is None:
            found, self.first = recognition.recognise(self, self.parameters, self.first)
            rule = found.setting.rule if found else None
        return rule is not None and self.assume(rule)

    def _study_on_rewards(self) -> None:
        on_costs = self.parameters, self.rates, self.first, self.fits_any_schedule
        self.implementation.rewards = True
        self.parameters, self.rates = Parameters(self.implementation, self.request, self.request.rule), None
        self.first = recognition.first_probe(self, self.parameters)
        if self.first.rounds < FIRST_ROUNDS or not self._study():
            self.implementation.rewards = False
            self.parameters, self.rates, self.first, self.fits_any_schedule = on_costs

    def assume(self, rule: Rule) -> bool:
        """From now on it is held to this rule. Says whether a first probe follows it."""
        parameters = Parameters(self.implementation, self.request, rule)
        probe, found = self._fitted(parameters)
        # A rule whose default is a schedule leaves room for an argument that is only its scale.
        scales = [name for name in parameters.adjustable if is_timed(rule.parameters[name].default or ZERO)]
        if (own := scales if self.request.rule else parameters.adjustable) and not (found and found.complete):
            freer = Parameters(self.implementation, self.request, rule, own)
            other_probe, other = self._fitted(freer)
            if other and other.complete and (not self.request.rule or falls_as_default(other.setting, own)):
                parameters, probe, found = freer, other_probe, other
        self.parameters = parameters
        self.rates = (
            Rates(self, parameters, probe, found) if probe and found and parameters.inferred else None
        )
        self.fits_any_schedule = False
        if probe and probe.record and found and not found.complete and not is_choice(probe.record):
            free = free_guesses(parameters.known(probe.trial.arms, probe.trial.horizon, probe.trial.supplied))
            self.fits_any_schedule = any(
                not judged(x, [probe.record], self.precision).departure for x in free
            )
        self.followed = bool(found and found.complete)
        return self.followed

    def _fitted(self, parameters: Parameters) -> tuple[PlayedTrial | None, Fit | None]:
        try:
            probe = recognition.probe_for(self, parameters, self.first)
        except Declined:
            return None, None
        if probe.record is None or probe.rounds < FIRST_ROUNDS:
            return probe, None
        known = parameters.known(probe.trial.arms, probe.trial.horizon, probe.trial.supplied)
        return probe, parameters.fitted(known, probe.trial.supplied, [probe.record], self.precision)

    def forget(self) -> None:
        """From now on it is an algorithm that the kit does not know."""
        self.parameters = Parameters(self.implementation, self.request, None)
        self.rates, self.followed = None, False

    @property
    def rule(self) -> Rule | None:
        return self.parameters.rule

    @property
    def needs_perfect_expert(self) -> bool:
        """An unknown voter is owed one."""
        return self.game == "advice" and (self.rule is None or needs_perfect_expert(self.rule))

    @property
    def by_chance(self) -> bool:
        """Whether it shows only its draws, and its rule leaves those to chance."""
        return bool(self.implementation.picker and self.rule and not is_deterministic(written_out(self.rule)))

    @property
    def has_strange_argument(self) -> bool:
        return recognition.has_strange_argument(self, self.request)

    @property
    def identified(self) -> Identity | None:
        if self.rule is None or not self.followed:
            return None
        texts = self.parameters.texts() | (self.rates.texts if self.rates else {})
        return identity(self.rule, texts, self.implementation.rewards)

    @property
    def varies(self) -> bool:
        """Whether a parameter changes from round to round."""
        return self.request.uses("t") or bool(self.rates and self.rates.first.varies)

    def tuned(self) -> Tuned | None:
        """The reference that it is at every size, where formulas can say so."""
        if self.rule is None or (self.parameters.inferred and not self.rates):
            return None
        given = self.request.known(self.rule, *FIRST_SIZE).formulas
        try:
            return tune(self.rule, **(self.rates.texts if self.rates else {}), **given)
        except InputError:
            return None

    def setting(self, arms: int, horizon: int, supplied: Arguments) -> SizedRule | None:
        if self.rule is None or (arms == 1 and self.parameters.names):
            return None
        if self.parameters.inferred:
            return self.rates.setting(arms, horizon, supplied) if self.rates else None
        return self.parameters.known(arms, horizon, supplied)

    def trial(
        self, about: str, rows: Array, strength: float | None, horizon: int | None = None, **details: Any
    ) -> Trial:
        """It raises `Declined` if the settings cannot be had."""
        arms, horizon = rows.shape[1], horizon or len(rows)
        supplied = self.parameters.supplied(arms, horizon, strength)
        trial = self.unjudged(about, rows, horizon, supplied)
        return replace(trial, setting=self.setting(arms, horizon, supplied), **details)

    def tried(self, trial: Trial, budget: Budget) -> PlayedTrial:
        """A run whose fault, if it has one, is not due to an inference, the rule or the judge."""
        outcome = self.run(trial, budget)
        if self.rates and outcome.finding and not outcome.fault:
            outcome = self.rates.reconsidered(outcome)
        if reason := self.misplay(outcome):
            raise Excused(reason)
        return self._controlled(outcome.confirmed(self.precision))

    def _controlled(self, run: PlayedTrial) -> PlayedTrial:
        """Where the judge rejects the rule's own play, it can blame nobody."""
        if not (run.finding and run.trial.setting and run.record) or run.fault:
            return run
        record, budget = run.record[: run.finding.round], self.budget.share(0.2, CONTROLS)
        if not rejects_a_control(run.trial.setting, record, self.precision, budget):
            return run
        doubt = f"{run.finding.symptom}; but the rule's own play is outside the kit's tolerances too"
        return replace(run, finding=None, doubt=doubt)

    def misplay(self, failed: PlayedTrial) -> str | None:
        """Where the rule itself is undefined, or plays no distribution, a learner may do anything."""
        trial = failed.trial
        if failed.finding is None or self.rule is None:
            return None
        setting = trial.setting or self.parameters.known(trial.arms, trial.horizon, trial.supplied)
        reason = misplay(setting, np.nan_to_num(trial.rows[: failed.finding.round]), failed.drawn)
        return reason and reason.partition("\n")[0]
