"""The parameters that a learner chooses for itself, measured at each size."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from regretkit_reference.formula import Call
from regretkit_validation.diagnosis.constants import FIRST_ROUNDS
from regretkit_validation.diagnosis.fitting import Fit, explained, has_three_levels, mended, refit
from regretkit_validation.diagnosis.guesses import free_guesses
from regretkit_validation.diagnosis.naming import UNPINNED, parameter_texts, tuning
from regretkit_validation.foreign import Declined, Rounds
from regretkit_validation.judge.judging import judged
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.live.bench import Bench
from regretkit_validation.live.parameters import FIRST_STRENGTH, Arguments, Parameters
from regretkit_validation.live.trial import PlayedTrial, Trial

SECOND_SIZE = 11, 50_000
WIDE = 0.01  # a slack that would blunt the trials
LATER, LONGEST = 200, 30_000  # rounds that are fitted past a departure, and in all


class Unstated(Exception):
    """Its play fits the rule under some schedule, and so would almost any play."""


def _trusted(found: Fit, bench: Bench) -> SizedRule:
    """A constant that the probe left open gets no slack. If it matters later, it is found again then."""
    if bench.precision.choices_only:
        return found.setting
    return replace(
        found.setting, slack={x: slack * (slack <= WIDE) for x, slack in found.setting.slack.items()}
    )


class Rates:
    """Made from a first probe; a second size then shows how the parameters depend on K and T."""

    def __init__(self, bench: Bench, parameters: Parameters, probe: PlayedTrial, found: Fit) -> None:
        self.bench, self.parameters, self.first = bench, parameters, _trusted(found, bench)
        key = self._key(probe.trial.arms, probe.trial.horizon, probe.trial.supplied)
        self._settings: dict[Hashable, SizedRule | None] = {key: self.first}
        self._probes = {key: probe.record}
        self._tunings: dict[str, str | None] = {}
        # Whether the first setting serves at every size, until a trial shows that it does not.
        self._steady = (
            not found.complete or self.first.free is not None or bench.implementation.picker is not None
        )
        self.complete = found.held == probe.rounds  # or else the probe itself shows that no value will do
        self.unsure = found.unsure
        if not self._steady:
            self._compare_sizes()

    @property
    def texts(self) -> dict[str, str]:
        found = parameter_texts(self.first)
        ending = "" if self._steady else " in the first trial"
        return {name: self._tunings.get(name) or found[name] + ending for name in self.parameters.inferred}

    def _compare_sizes(self) -> None:
        arms, horizon = self.bench.arms(SECOND_SIZE[0]), SECOND_SIZE[1]
        with suppress(Declined):
            supplied = self.parameters.supplied(arms, horizon, FIRST_STRENGTH)
            if second := self.setting(arms, horizon, supplied):
                self._steady = second == self._like(self.first, arms, horizon, supplied)
                if not (self._steady or self.parameters.adjustable):
                    self._tunings = {
                        name: tuning(self.first, second, name) for name in self.parameters.inferred
                    }

    def _key(self, arms: int, horizon: int, supplied: Arguments) -> Hashable:
        return arms, horizon * ("horizon" in self.bench.implementation.takes), *supplied.items()

    def _like(self, other: SizedRule, arms: int, horizon: int, supplied: Arguments) -> SizedRule:
        known = self.parameters.known(arms, horizon, supplied)
        moved = replace(other, arms=arms, horizon=horizon, formulas={**other.formulas, **known.formulas})
        return moved.at(known.constants)

    def setting(self, arms: int, horizon: int, supplied: Arguments) -> SizedRule | None:
        """None where its play moves too little to show them."""
        key = self._key(arms, horizon, supplied)
        if key not in self._settings:
            like = self._like(self.first, arms, horizon, supplied)
            self._settings[key] = (
                like if self._steady and not self._is_listed else self._measured(like, supplied)
            )
        setting = self._settings[key]
        return setting and replace(setting, horizon=horizon)

    @property
    def _is_listed(self) -> bool:
        """Whether a vector was fitted entry by entry, and so says nothing of another K."""
        formulas = (self.first.formulas[name] for name in self.parameters.inferred)
        return any(isinstance(x, Call) and x.function == "list" for x in formulas)

    def _probe(self, arms: int, horizon: int, supplied: Arguments) -> Rounds | None:
        key = self._key(arms, horizon, supplied)
        if key not in self._probes:
            # A schedule may start at its cap, and stay there for about K log K rounds.
            least = max(64, 12 * arms) if self.first.varies and arms < 100 else 64
            self._probes[key] = self.bench.probe(arms, horizon, supplied, least=least).record
        record = self._probes[key]
        return record if record and len(record) >= FIRST_ROUNDS else None

    def _measured(self, like: SizedRule, supplied: Arguments) -> SizedRule | None:
        record = self._probe(like.arms, like.horizon, supplied)
        if record is None:
            return None
        if not self._is_listed and not judged(like, [record], self.bench.precision).departure:
            return like
        found = self._fitted(like, supplied, [record])
        if found.complete and not (found.pinned or np.ptp(record.shown, axis=0).any()):
            return None
        if not found.complete:
            # Its schedule was only a guess, and may have a cap that binds at this size alone.
            return None if like.varies or self._is_listed else found.setting
        return _trusted(found, self.bench)

    def _fitted(self, like: SizedRule, supplied: Arguments, records: list[Rounds]) -> Fit:
        precision = self.bench.precision
        if like.slack and not self._is_listed and (same := refit(like, records, precision)).complete:
            return same
        if found := mended(like, self.parameters.inferred, records, precision, self.bench.budget):
            return found
        known = self.parameters.known(like.arms, like.horizon, supplied)
        found = self.parameters.fitted(known, supplied, records, precision)
        self.unsure |= found.unsure
        return found

    def reconsidered(self, failed: PlayedTrial) -> PlayedTrial:
        """A departure counts only if no other value or schedule explains it, together with a fresh probe."""
        trial, precision = failed.trial, self.bench.precision
        if not (self.complete and trial.setting and failed.finding and failed.record) or trial.setting.free:
            return failed
        setting, record = trial.setting, failed.record
        if failed.finding.round < LONGEST and (
            probe := self._probe(trial.arms, trial.horizon, trial.supplied)
        ):
            found = self._fitted(setting, trial.supplied, [probe, record[: failed.finding.round + LATER]])
            if found.complete and not found.setting.free:
                again = failed.against(_trusted(found, self.bench), precision)
                if again.judgement.sharp < failed.judgement.sharp / 2:
                    return replace(failed, finding=None, doubt=f"{failed.finding.symptom}; {UNPINNED}")
                if not again.finding or again.finding.round > failed.finding.round + LATER:
                    self._adopt(_trusted(found, self.bench), trial)
                    return self.reconsidered(again) if again.finding else again
        for free in free_guesses(self.parameters.known(trial.arms, trial.horizon, trial.supplied)):
            if not (again := failed.against(free, precision)).finding and self._is_scheduled(trial, free):
                self._adopt(free, trial)
                return again
        return failed

    def _adopt(self, setting: SizedRule, trial: Trial) -> None:
        if setting.free:
            self._settings.clear()
        if setting.free or (setting.formulas != self.first.formulas and setting.varies):
            self.first, self._tunings = setting, {}
        self._settings[self._key(trial.arms, trial.horizon, trial.supplied)] = setting
        self._steady = bool(setting.free or self.bench.implementation.picker)

    def _is_scheduled(self, trial: Trial, free: SizedRule) -> bool:
        """Whether that also explains the trial with one arm more, whose costs lie between the others'."""
        wider = replace(
            trial, arms=trial.arms + 1, rows=np.column_stack([trial.rows, trial.rows.mean(axis=1)])
        )
        try:
            record = self.bench.run(replace(wider, setting=None), self.bench.budget.share(0.5)).record
        except Declined:
            raise Unstated from None
        if record is None or len(record) < len(trial):
            raise Unstated
        if not explained(replace(free, arms=wider.arms), [record], self.bench.precision).complete:
            return False
        if not has_three_levels(record):
            raise Unstated
        return True
