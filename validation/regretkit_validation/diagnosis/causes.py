"""The likely cause of a departure: another value, another rule or a changed line that explains the play."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np

from regretkit_reference.algorithms.roles import title
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, OutOfTime
from regretkit_reference.formula import Term
from regretkit_reference.formula.algebra import replaced
from regretkit_reference.formula.vocabulary import K, names_in
from regretkit_validation.diagnosis.changes import AMOUNT, Change, changes
from regretkit_validation.diagnosis.constants import GRID, is_choice
from regretkit_validation.diagnosis.fitting import Fit, explained, fit, fits
from regretkit_validation.diagnosis.identify import candidates, identify
from regretkit_validation.diagnosis.naming import identity, parameter_texts, with_numbers
from regretkit_validation.diagnosis.stillness import NO_UPDATE
from regretkit_validation.foreign.rounds import Rounds
from regretkit_validation.judge.judging import judged
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.replay import Band, Follower
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.result import Symptom

CURE = "keep totals or log weights, and subtract the best before exponentiating"
OVERFLOW = f"a weight overflows; {CURE}"
UNDERFLOW = f"all the weights underflow to 0; {CURE}"
LOST = f"a starved arm's weight underflows to 0, or stops falling, and is wrong when the arm recovers; {CURE}"
OUT_OF_RANGE = f"a weight leaves the range of floats; {CURE}"
UNREPORTED = "the arm is drawn from something other than the distribution that is reported"
MISSCALED = "a parameter is wrong or wrongly scaled"
SHARED = "state is shared between learners, as through a class attribute, a global or a mutable default"

DIAGNOSING = 20.0  # seconds at most
FITTED, CONFIRMED = 40, 1000  # rounds past the departure
LEAST_CHOICES = 8  # that the rule must get wrong, for an explanation of them to be believed
NEARER = 1e-4  # what an explanation may leave of the rule's own misfit
SOON = 1000  # the latest departure for which numbers are fitted
AMOUNTS = *GRID, 3e-4, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 300.0, 1e4


@dataclass(frozen=True)
class Inquiry:
    """A cause is given only if it explains the record, and the learner's `other` runs in the same setting."""

    setting: SizedRule
    record: Rounds
    departure: Symptom
    precision: Precision
    budget: Budget
    others: Sequence[Rounds] = ()

    def cause(self, named: bool) -> str:
        """The other rules have been tried already on a learner that nobody `named`."""
        if self.departure.error_probability or self.setting.free:
            return ""  # some draws fit too many explanations
        shown = np.concatenate([each.shown for each in self._evidence])
        if not is_choice(self.record) and len(shown) > 20 and (shown == shown[0]).all():
            return f"its probabilities never change: {NO_UPDATE}"
        with np.errstate(all="ignore"), suppress(OutOfTime):
            if self._jumps and self._own_gap.wrong < LEAST_CHOICES:
                return ""
            return self._other_value() or self._changed_line() or (self._other_rule() if named else "")
        return ""

    @cached_property
    def _evidence(self) -> list[Rounds]:
        return [self.record[: self.departure.round + CONFIRMED], *self.others]

    @property
    def _opening(self) -> Rounds:
        return self.record[: self.departure.round + FITTED * (8 if self._jumps else 1)]

    @cached_property
    def _jumps(self) -> bool:
        return is_choice(self.record) or len(np.unique(self.record.shown[:200])) < 5

    @cached_property
    def _own_gap(self) -> "_Gap":
        return _gap(self.setting, self._evidence, self.precision)

    def _is_confirmed(self, found: Fit) -> bool:
        """It must predict the play, and not merely leave more room for it."""
        if not found.complete:
            return False
        gap, own = _gap(found.setting, self._evidence, self.precision), self._own_gap
        nearer = gap.wrong <= own.wrong / 20 if self._jumps else gap.squares <= NEARER * own.squares
        if not nearer or gap.open > 1.5 * own.open + sum(map(len, self._evidence)) / 20:
            return False
        return not any(judged(found.setting, [each], self.precision).departure for each in self._evidence)

    def _other_value(self) -> str:
        """Of one parameter that it was given, or is said to use."""
        setting = self.setting
        for name in setting.formulas if self.departure.round <= SOON else ():
            if names_in(setting.formulas[name]) & setting.slack.keys():
                continue
            others = fits(setting.without(name), [self._opening], self.precision, self.budget)
            guesses = (each for each in others if not each.setting.free)
            if found := next(filter(self._is_confirmed, guesses), None):
                actual, meant = parameter_texts(found.setting)[name], parameter_texts(setting)[name]
                return f"{MISSCALED}: it plays as if {name} = {actual}, where {meant} is meant"
        return ""

    def _other_rule(self) -> str:
        if self.departure.round > SOON or self.budget.spent:
            return ""
        untuned = self.setting.untuned()
        rules = [rule for rule in candidates(self.setting.game) if rule.name != self.setting.rule.name]
        found = identify(
            rules, lambda rule: [replace(untuned, rule=rule)], self._opening, self.precision, self.budget
        )
        if not (found and not found.setting.free and self._is_confirmed(found)):
            return ""
        actual = identity(found.setting.rule, parameter_texts(found.setting))
        return f"it is not {title(self.setting.rule.name)}: it plays as {actual}"

    def _changed_line(self) -> str:
        # The other rules must have their turn.
        budget = self.budget.share(0.7)
        for change in takewhile(
            lambda _: not budget.spent, changes(self.setting.rule, amounts=self.departure.round <= SOON)
        ):
            with suppress(InputError, KeyError):  # a change may make no rule
                if self._is_confirmed(found := self._under(change)):
                    lines = "; ".join(
                        f"{name} = {_with_amount(x, found.setting)}" for name, x in change.lines
                    )
                    return f"{change.slip}: it plays as if the {change.phase} were `{lines}`"
        return ""

    def _under(self, change: Change) -> Fit:
        setting = replace(self.setting, rule=change.rule)
        amount = [AMOUNT] * any(AMOUNT in names_in(x) for _, x in change.lines)
        # Constants that were inferred from the faulty play itself may be wrong too.
        unknown = [*amount, *(setting.slack if self.departure.round <= FITTED else ())]
        if not unknown:
            return explained(setting, [self._opening], self.precision)
        found = fit(setting, [self._opening], self.precision, unknown, AMOUNTS if amount else GRID)
        return replace(found, setting=replace(found.setting, slack={**setting.slack, **found.setting.slack}))


class _Gap(NamedTuple):
    """Between a rule's likeliest play and the learner's."""

    squares: float
    wrong: int  # the rounds in which it is large
    open: int  # those in which the rule leaves the play open


def _gap(setting: SizedRule, records: Sequence[Rounds], precision: Precision) -> _Gap:
    band = Band.joined(Follower(setting, precision, estimating=True).bands(record) for record in records)
    shown = np.concatenate([record.shown for record in records])
    if records[0].shows == "draw":
        distance = shown * (band.high < 0.6)  # only a rule that is sure of the draws explains them
    else:
        distance = np.nan_to_num(abs(shown - shown.clip(*band)))
    wrong, wide = ((x.max(axis=1) > 0.01).sum() for x in (distance, band.radius))
    return _Gap(float((distance**2).sum()), int(wrong), int(wide))


def _with_amount(x: Term, setting: SizedRule) -> Term:
    """With more than two arms, an amount that is K or 1/K is hardly a coincidence."""
    value, sizes = setting.constants.get(AMOUNT, 0.0), ((K, setting.arms), (1 / K, 1 / setting.arms))
    named = (size for size, number in sizes if setting.arms > 2 and np.isclose(value, number, rtol=1e-6))
    return with_numbers(replaced(x, {AMOUNT: next(chain(named, [AMOUNT]))}), setting)
