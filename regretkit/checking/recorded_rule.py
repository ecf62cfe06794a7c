"""The verdict on the rule of a record. It fails only where a promise is broken."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from regretkit.checking.breakdowns import FOLLOWED, has_stuck, is_out_of_range
from regretkit.checking.diagnosis import diagnose
from regretkit.checking.fitting import ANY_RATE, VAGUE, Fit, best, fit, fits
from regretkit.checking.identify import (
    MAJORITY,
    TWO_ARMS,
    UNKNOWN,
    candidates,
    identify,
    identity,
    nearest_text,
    parameter_texts,
)
from regretkit.checking.observers import observer_for
from regretkit.checking.precision import DOUBLE, Precision
from regretkit.checking.request import Request
from regretkit.checking.residuals import is_systematic
from regretkit.checking.result import Check, Finding, Identity
from regretkit.checking.rule import Rule
from regretkit.checking.schedules import UNSTATED, some_schedule_explains
from regretkit.checking.slips import matching_slip
from regretkit.checking.stillness import NO_UPDATE, Stillness
from regretkit_validation.foreign.rounds import Rounds

COARSE = 0.0051  # costs that may be off by more than this are too rough to vouch for a rule
FULL = 1e-13  # an error in printing so small that float32 output would have been recognised
IDLE = 1000  # rounds


@dataclass(frozen=True)
class Reading:
    """The nearest rule at one precision, and the first round that it does not explain."""

    precision: Precision
    fit: Fit | None
    departure: Finding | None = None

    @property
    def follows(self) -> bool:
        return self.fit is not None and self.departure is None


@dataclass
class RecordedRule:
    request: Request
    horizon: int
    chunks: Iterable[Rounds]  # the valid rounds, which can be read more than once
    rounds: int
    opening: Rounds
    stillness: Stillness

    def judged(self, loose: Precision) -> tuple[Check, Identity | None]:
        """The digits are first taken at their word. `loose` allows for float32 state and rounded costs."""
        printing = loose.absolute + loose.relative
        exact_state = loose if loose.name == "float32" else replace(loose, state=DOUBLE)
        exact = replace(exact_state, cost=0.0) if loose.cost > min(10 * printing, COARSE) else exact_state
        strict = self._read(exact)
        if strict.follows or exact == loose or self.opening.game == "advice":
            return self._verdict(strict)
        lenient = self._read(loose)
        if lenient.fit is None or not lenient.follows:
            return self._verdict(lenient)
        if self._other_rule(lenient.fit.rule, exact) or is_systematic(lenient.fit.rule, self.opening, exact):
            return self._verdict(strict)
        if loose.cost > COARSE:
            doubt = "it follows the rule only if its costs were rounded; log them with more digits"
        elif printing < FULL and (exact_state == exact or not self._read(exact_state).follows):
            doubt = "it follows the rule only to float32 accuracy, though its digits show more"
        else:
            return self._verdict(lenient)
        return Check("rule", "inconclusive", doubt), self._verdict(lenient)[1]

    def _read(self, precision: Precision) -> Reading:
        found = self._fit(precision)
        if found is None:
            return Reading(precision, None)
        reading = Reading(precision, found, self._departure(found.rule, precision))
        if not found.rule.fitted or found.rule.algorithm not in ANY_RATE:
            return reading
        if found.rule.free:
            steady = fit(found.rule.algorithm, self.request.given, self.horizon, self.opening, precision)
            at_one_rate = Reading(precision, steady, self._departure(steady.rule, precision))
            # A free rate could explain away an overflow, or with two arms another algorithm.
            other = self._two_valued and self._other_rule(steady.rule, precision)
            return at_one_rate if other or self._broke_down(at_one_rate) else reading
        if reading.departure and found.complete and not self._broke_down(reading):
            # Its rate may change only after the opening.
            free = replace(found.rule, free=True)
            if not self._departure(free, precision):
                return Reading(precision, replace(found, rule=free))
        return reading

    def _broke_down(self, reading: Reading) -> bool:
        if reading.fit is None or reading.departure is None:
            return False
        return has_stuck(self.stillness, reading.departure) or is_out_of_range(
            reading.fit.rule, self.chunks, reading.departure, reading.precision
        )

    def _fit(self, precision: Precision) -> Fit | None:
        algorithm, given, opening = self.request.algorithm, self.request.given, self.opening
        if algorithm is None:
            found = identify(candidates(opening.game, given), given, self.horizon, opening, precision)
            if found is None or not given:
                return found
            algorithm = found.rule.algorithm
        return best(fits(algorithm, given, self.horizon, opening, precision))

    def _departure(self, rule: Rule, precision: Precision) -> Finding | None:
        return next(filter(None, map(observer_for(rule, precision).watch, self.chunks)), None)

    def _other_rule(self, rule: Rule, precision: Precision) -> bool:
        """Whether another algorithm explains the opening at constant parameters, and this one does not."""
        found = (fit(name, {}, self.horizon, self.opening, precision) for name in candidates(rule.game))
        exact = {each.rule.algorithm for each in found if each.complete and each.rule.fitted and each.pinned}
        return bool(exact) and rule.algorithm not in exact

    @property
    def _two_valued(self) -> bool:
        """Whether most distributions have only two values, as with two arms."""
        ordered = np.sort(self.opening.probabilities, axis=1)
        return bool(np.mean((np.diff(ordered, axis=1) > 0).sum(axis=1) > 1) < 0.1)

    def _verdict(self, reading: Reading) -> tuple[Check, Identity | None]:
        found, stated = reading.fit, self.request.given and reading.follows
        if not stated and self.stillness.since == 0 and self.stillness.ignores_a_better_arm(IDLE):
            rounds = self.stillness.played
            symptom = (
                f"it never learns: its probabilities stay put for {rounds:,} rounds, though an arm is better"
            )
            return Check.failed("rule", Finding(rounds, symptom, NO_UPDATE)), None
        if found is None:
            return Check("rule", "inconclusive", UNKNOWN), None
        named = identity(found.rule.algorithm, parameter_texts(found.rule, found.shape))
        if reading.departure:
            check = self._departed(reading, found.rule, reading.departure)
            meant = check.verdict == "fail" and (found.complete or not self.request.algorithm)
            return check, named if meant else None
        if doubt := self._doubt(found.rule):
            return Check("rule", "inconclusive", doubt), None
        accuracy = "" if found.rule.game == "advice" else f", to {reading.precision.name}"
        if reading.precision.cost > 10 * (reading.precision.absolute + reading.precision.relative) + 1e-9:
            accuracy += f", if its costs were rounded by up to {reading.precision.cost:.0e}"
        return Check("rule", "pass", f"{self.rounds:,} rounds follow the rule{accuracy}"), named

    def _doubt(self, rule: Rule) -> str | None:
        """Why a record that fits its rule does not vouch for it."""
        if rule.free and self._two_valued:
            return TWO_ARMS
        if rule.algorithm == "majority" and not self.request.algorithm:
            return MAJORITY
        unpinned = False
        if rule.fitted and rule.game == "advice":
            unpinned = rule.parameters(1, side=1)["beta"] > 0.9995
        elif rule.fitted:
            still = np.ptp(self.opening.probabilities, axis=0).max() == 0
            unpinned = still or (not rule.free and rule.slack[next(iter(rule.fitted))] > VAGUE)
        if unpinned or len(self.opening) < 2:
            return "its play shows too little to settle a rule or a rate"
        return None

    def _departed(self, reading: Reading, rule: Rule, departure: Finding) -> Check:
        precision, broke_down = reading.precision, self._broke_down(reading)
        if (
            not broke_down
            and rule.algorithm not in ANY_RATE
            and self._may_be_scheduled(rule, departure, precision)
        ):
            return Check("rule", "inconclusive", UNSTATED)
        finding = diagnose(departure, rule, self.opening, precision)
        if self.request.algorithm or broke_down or self._misstated(rule, departure, precision):
            return Check.failed("rule", finding)
        return Check("rule", "inconclusive", nearest_text(rule.algorithm, finding), finding)

    def _may_be_scheduled(self, rule: Rule, departure: Finding, precision: Precision) -> bool:
        """With two arms a schedule can explain much, so a long start at one value or a slip counts first."""
        if self.opening.width == 2 and (
            departure.round > FOLLOWED
            or matching_slip(rule.algorithm, None, self.horizon, self.opening, precision)
        ):
            return False
        return some_schedule_explains(rule, self.opening, precision)

    def _misstated(self, rule: Rule, departure: Finding, precision: Precision) -> bool:
        """Whether it is the algorithm exactly, but not at the parameters that it is said to use."""
        if not self.request.given or departure.round > len(self.opening):
            return False
        return fit(rule.algorithm, {}, self.horizon, self.opening, precision).complete
