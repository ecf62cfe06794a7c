"""The verdict on the rule of a record. It fails only where a promise is broken."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from regretkit_reference.algorithms import Rule
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_validation.diagnosis.breakdowns import has_stuck, is_out_of_range
from regretkit_validation.diagnosis.causes import OUT_OF_RANGE, Inquiry
from regretkit_validation.diagnosis.constants import is_choice
from regretkit_validation.diagnosis.fitting import Fit, best, fit, fits, has_three_levels, persisted
from regretkit_validation.diagnosis.guesses import free_guesses, plain_guesses, to_find
from regretkit_validation.diagnosis.identify import candidates, identify
from regretkit_validation.diagnosis.naming import (
    UNKNOWN,
    UNSEARCHED,
    UNSTATED,
    UNSURE,
    identity,
    idle_text,
    nearest_text,
    parameter_texts,
)
from regretkit_validation.diagnosis.stillness import NO_UPDATE, Stillness
from regretkit_validation.foreign.rounds import Rounds
from regretkit_validation.judge.judging import Judgement, doubt_about, judged
from regretkit_validation.judge.precision import DOUBLE, Precision
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.judge.tape import reads_own_play
from regretkit_validation.recorded.residuals import is_systematic
from regretkit_validation.request import CheckRequest
from regretkit_validation.result import Check, Identity, Symptom
from regretkit_validation.scenarios.pace import learns
from regretkit_validation.scenarios.rehearsal import misplay_in

COARSE = 0.0051  # costs that may be off by more than this are too rough to vouch for a rule
FULL = 1e-13  # an error in printing so small that float32 output would have been recognised
IDLE = 1000  # rounds
FITTED, FITTED_CHOICES = 500, 3000  # rounds from which parameters are inferred
DIAGNOSED = 50_000  # the latest round of a departure whose cause is sought
TRIED = 3  # guesses that fit those rounds, on the whole record


@dataclass(frozen=True)
class Fitted:
    """The nearest rule at one precision, and how far it explains the record."""

    precision: Precision
    fit: Fit | None = None
    judgement: Judgement = field(default_factory=Judgement)

    @property
    def follows(self) -> bool:
        return self.fit is not None and self.judgement.departure is None


@dataclass
class RecordedRule:
    request: CheckRequest
    horizon: int
    delay: int
    chunks: Iterable[Rounds]  # the valid rounds, which can be read more than once
    rounds: int
    opening: Rounds
    stillness: Stillness
    budget: Budget
    diagnosing: float  # seconds
    reading: Fitted | None = None  # on which the verdict rests

    def judged(self, loose: Precision) -> tuple[Check, Identity | None]:
        """The digits are first taken at their word. `loose` allows for float32 state and rounded costs."""
        printing = loose.absolute + loose.relative
        exact_state = loose if loose.name == "float32" else replace(loose, state=DOUBLE)
        exact = replace(exact_state, cost=0.0) if loose.cost > min(10 * printing, COARSE) else exact_state
        rule = self.request.rule or self._identified(exact)
        if rule is None:
            return self._verdict(Fitted(exact))
        strict = self._read(rule, exact)
        if strict.follows or exact == loose:
            return self._verdict(strict)
        lenient = self._read(rule, replace(loose, choices_only=self._jumps))
        if lenient.fit is None or not lenient.follows:
            return self._verdict(lenient)
        if not self._jumps and self._is_another_rule(lenient.fit.setting, exact):
            return self._verdict(strict)
        if loose.cost > COARSE:
            doubt = "it follows the rule only if its costs were rounded; log them with more digits"
        elif (
            printing < FULL
            and not self._jumps
            and (exact_state == exact or not self._read(rule, exact_state).follows)
        ):
            doubt = "it follows the rule only to float32 accuracy, though its digits show more"
        else:
            return self._verdict(lenient)
        return Check("rule", "inconclusive", doubt), self._verdict(lenient)[1]

    @property
    def _jumps(self) -> bool:
        return is_choice(self.opening) or len(np.unique(self.opening.shown)) < 5

    @property
    def _fitted(self) -> Rounds:
        return self.opening[: FITTED_CHOICES if self._jumps else FITTED]

    def _known(self, rule: Rule) -> SizedRule:
        return self.request.known(rule, self.opening.width, self.horizon, delay=self.delay)

    def _read(self, rule: Rule, precision: Precision) -> Fitted:
        furthest = None
        for found in self._fits(rule, precision):
            reading = Fitted(precision, found, judged(found.setting, self.chunks, precision))
            if reading.follows or self._broke_down(reading):
                return reading
            furthest = furthest or reading
        assert furthest is not None
        # A rate may start to change only after the opening.
        for free in free_guesses(self._known(rule)):
            if (judgement := judged(free, self.chunks, precision)).departure:
                continue
            # With two arms a schedule explains almost anything, so another rule that fits comes first.
            if has_three_levels(self.opening) or not self._other_rule_fits(free, precision):
                return Fitted(precision, Fit(free, self.rounds, True), judgement)
        return furthest

    def _fits(self, rule: Rule, precision: Precision) -> Iterator[Fit]:
        """The first few that explain the opening, or else the nearest. A default may fit only for a while."""
        known = self._known(rule)
        first = best(
            (each for each in fits(known, [self._fitted], precision) if not each.setting.free), self._draws
        )
        if self.request.rule:
            first = persisted(first, known, [self._fitted], precision, self.budget)
        yield first
        if first.complete and not first.setting.slack:
            others = (fit(guess, [self._fitted], precision) for guess in plain_guesses(known))
            yield from islice(
                (each for each in others if each.complete and each.setting != first.setting), TRIED
            )

    @property
    def _draws(self) -> bool:
        return self.opening.shows == "draw"

    def _identified(self, precision: Precision) -> Rule | None:
        def readings(rule: Rule) -> list[SizedRule]:
            known = self._known(rule)
            return [known, *[replace(known, formulas={})] * bool(known.formulas)]

        found = identify(
            self.request.rules(self.opening.game), readings, self._fitted, precision, self.budget
        )
        return found.setting.rule if found else None

    def _broke_down(self, reading: Fitted) -> bool:
        departure = reading.judgement.departure
        if reading.fit is None or departure is None or self.opening.shows != "distribution" or self._jumps:
            return False
        return has_stuck(self.stillness, departure) or self._is_out_of_range(reading)

    def _is_out_of_range(self, reading: Fitted) -> bool:
        assert reading.fit is not None
        return is_out_of_range(
            reading.fit.setting, self.chunks, reading.judgement.rounds + 1, reading.precision
        )

    def _is_another_rule(self, setting: SizedRule, exact: Precision) -> bool:
        """Whether what float32 would excuse is another rule exactly, or too smooth to be rounding."""
        return is_systematic(setting, self.opening, exact) or self._other_rule_fits(setting, exact)

    def _other_rule_fits(self, setting: SizedRule, precision: Precision) -> bool:
        """With one constant, where this one does not."""

        def explains(rule: Rule) -> bool:
            guesses = plain_guesses(SizedRule(rule, setting.arms, setting.horizon, delay=self.delay))
            found = (fit(guess, [self._fitted], precision) for guess in guesses if to_find(guess))
            return any(each.complete and each.pinned for each in found)

        others = (rule for rule in candidates(setting.game) if len(rule.parameters) == 1)
        return not explains(setting.rule) and any(map(explains, others))

    def _verdict(self, reading: Fitted) -> tuple[Check, Identity | None]:
        self.reading = reading
        found, stated = reading.fit, self.request.given and reading.follows
        if not stated and self.stillness.since == 0 and self.stillness.ignores_a_better_arm(IDLE):
            rounds = self.stillness.played
            symptom = (
                f"it never learns: its probabilities stay put for {rounds:,} rounds, though an arm is better"
            )
            return Check.failed("rule", Symptom(rounds, symptom, NO_UPDATE)), None
        if found is None:
            return Check("rule", "inconclusive", UNKNOWN), None
        named = identity(found.setting.rule, parameter_texts(found.setting))
        if departure := reading.judgement.departure:
            check = self._departed(reading, found.setting, departure)
            meant = check.verdict == "fail" and (found.held >= IDLE / 20 or not self.request.rule)
            return check, named if meant else None
        if doubt := self._doubt(found, reading.judgement):
            return Check("rule", "inconclusive", doubt), None
        accuracy = "" if self._jumps else f", to {reading.precision.name}"
        if reading.precision.cost > 10 * (reading.precision.absolute + reading.precision.relative) + 1e-9:
            accuracy += f", if its costs were rounded by up to {reading.precision.cost:.0e}"
        played = f"the draws of {self.rounds:,} rounds" if self._draws else f"{self.rounds:,} rounds"
        return Check("rule", "pass", f"{played} follow the rule{accuracy}"), named

    def _doubt(self, found: Fit, judgement: Judgement) -> str | None:
        """Why a record that fits its rule does not vouch for it."""
        setting = found.setting
        if setting.free and not has_three_levels(self.opening):
            return UNSTATED
        if not learns(setting.rule) and not self.request.rule:
            return idle_text(setting.rule)
        inferred = setting.rule.parameters.keys() - self.request.given.keys()
        still = (inferred or not self.request.rule) and not np.nanmax(
            abs(np.diff(self.opening.shown, axis=0)), initial=0
        )
        vague = not (found.pinned or self._jumps) or (self._draws and not judgement.draws.could_have_failed)  # type: ignore[union-attr]
        if still or vague or judgement.sharp < 2:
            return "its play shows too little to settle a rule or a rate"
        if judgement.last_sharp < 0.9 * self.rounds or judgement.sharp < self.rounds / 4:
            return (
                f"it follows the rule, but rounding or ties could explain almost any play in all but "
                f"{judgement.sharp:,} of its {self.rounds:,} rounds"
            )
        return None

    def _departed(self, reading: Fitted, setting: SizedRule, departure: Symptom) -> Check:
        inferred = setting.rule.parameters.keys() - self.request.given.keys()
        if departure.error_probability and inferred and reads_own_play(setting.rule):
            return Check("rule", "inconclusive", UNSURE)
        if len(inferred) > 1 and is_choice(self.opening) and self.request.rule:
            return Check("rule", "inconclusive", UNSEARCHED)
        if doubt := doubt_about(reading.judgement, setting, self.chunks, reading.precision):
            return Check("rule", "inconclusive", doubt)
        stated = self.request.rule and not (self.delay or inferred)
        if stated and (reason := misplay_in(setting, self.opening[: departure.round])):
            raise InputError(reason)
        budget = self.budget.share(1, self.diagnosing)
        if self._is_out_of_range(reading):
            cause = OUT_OF_RANGE
        elif departure.round < DIAGNOSED and self.diagnosing:
            chunks = islice(self.chunks, departure.round // len(self.opening) + 2)
            inquiry = Inquiry(setting, Rounds.joined(list(chunks)), departure, reading.precision, budget)
            cause = inquiry.cause(named=bool(self.request.rule))
        else:
            cause = ""
        finding = replace(departure, cause=cause)
        if self.request.rule or self._broke_down(reading) or self._misstated(setting, reading.precision):
            return Check.failed("rule", finding)
        return Check("rule", "inconclusive", nearest_text(setting.rule, finding), finding)

    def _misstated(self, setting: SizedRule, precision: Precision) -> bool:
        """Whether it is the algorithm exactly, but not at the parameters that it is said to use."""
        if not self.request.given or not judged(setting, [self._fitted], precision).departure:
            return False
        return best(fits(setting.untuned(), [self._fitted], precision)).complete
