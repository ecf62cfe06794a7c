"""The whole check of a live implementation: the order of the parts, and their shares of the time."""

import math
import time
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from regretkit_reference.effort import Budget, Progress
from regretkit_reference.errors import InputError, OutOfTime
from regretkit_validation.attacks.guarantee import check_guarantee, may_have_bound
from regretkit_validation.diagnosis.naming import UNSTATED
from regretkit_validation.foreign import Implementation, Target
from regretkit_validation.foreign.implementation import value_text
from regretkit_validation.foreign.target import FILLER, FIRST_SETTINGS, LARGE_FILLER
from regretkit_validation.judge import machine
from regretkit_validation.live.active import check_numerics, check_rule
from regretkit_validation.live.departures import Mistaken
from regretkit_validation.live.draws import check_sampler
from regretkit_validation.live.parameters import FIRST_STRENGTH, argument
from regretkit_validation.live.rates import Unstated
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import Stalled
from regretkit_validation.request import CheckRequest
from regretkit_validation.result import CHECKS, Check, CheckName, Report
from regretkit_validation.scenarios.values import chosen

SECONDS = 20.0  # by default, from when the implementation has loaded
LEAST_PATIENCE = 2.0  # seconds that one call may take, if a quarter of the budget is less
MARGIN = 3  # from the seconds of work to the budget, since each part gets only a share of it


@dataclass(frozen=True)
class Examination:
    request: CheckRequest
    wanted: Collection[str]
    budget: float | None  # seconds
    seed: int
    executor: Executor
    progress: Progress

    @property
    def seconds(self) -> float:
        return SECONDS if self.budget is None else self.budget

    def of(self, target: Target) -> Report:
        machine.play.load()  # so that no budget pays for compiling it
        target = _with_first_values(target, self.request)
        budget, patience = Budget.of(self.seconds), max(self.seconds / 4, LEAST_PATIENCE)
        with Implementation(target, budget, patience) as implementation:
            if self.budget is None:
                budget = implementation.budget = Budget.of(SECONDS)
            self.request.require(implementation.game, target.label, implementation.takes)
            _require_arguments(self.request, implementation)
            if self.request.rewards:
                implementation.rewards, implementation.either = True, False
            started = time.monotonic()
            try:
                subject, unsure = self._subject(implementation, budget)
            except (OutOfTime, Stalled) as error:
                cut_short = {"rule": _cut_short("rule", error, self.seconds)}
                return Report(target.label, None, self._with_budgets(cut_short, started))
            done: dict[str, Check] = {}
            while not done:
                with suppress(Mistaken):
                    done = self._checks(subject)
        if unsure and not subject.followed:
            done = {name: _doubted(check, implementation.made_up_advice()) for name, check in done.items()}
        rule, notes = done["rule"], []
        # A learner that was named, and is not what it was named, has not been identified.
        identified = None if self.request.rule and rule.verdict == "fail" else subject.identified
        unknown = self.request.rule is None and subject.rule is None
        if self.request.bound is not None and unknown and rule.verdict == "inconclusive":
            del done["rule"]
            notes.append("it is none of the kit's algorithms, so no rule was checked")
        if own := {
            name: x
            for name, x in subject.first.trial.supplied.items()
            if name not in subject.parameters.controlled
        }:
            notes.append(f"it was given {', '.join(f'{name} = {value_text(x)}' for name, x in own.items())}")
        if implementation.printed:
            notes.append(f"it printed, last of all, {implementation.printed!r}")
        if rule.verdict == "fail" and "rule" not in self.wanted and "numerics" in done:
            done["numerics"] = _without_rule(done["numerics"], rule)
        shown = {name: check for name, check in done.items() if name in self.wanted}
        if not shown:
            notes.append("no check that was asked for applies; it may need --as, --bound or a sample method")
        return Report(target.label, identified, self._with_budgets(shown, started), tuple(notes))

    def _subject(self, implementation: Implementation, budget: Budget) -> tuple[Subject, bool]:
        """And whether a fault may be due to an argument that the kit made up."""
        subject = Subject(implementation, self.request, self.seed, budget)
        first, names = implementation.first, implementation.made_up
        if subject.followed or not subject.has_strange_argument:
            return subject, subject.has_strange_argument
        if not self.request.rule or subject.first.fault or len(names) > 1 or first[names[0]] != FILLER:
            return subject, True
        # An argument that stands for a parameter makes sense below 1, or else above it.
        implementation.first = first | {names[0]: LARGE_FILLER}
        with suppress(InputError):
            if (other := Subject(implementation, self.request, self.seed, budget)).followed:
                return other, False
        implementation.first = first
        return subject, False

    def _checks(self, subject: Subject) -> dict[str, Check]:
        done: dict[str, Check] = {}

        def guarantee(budget: Budget) -> Check | None:
            return check_guarantee(subject, done["rule"], self.executor, budget)

        def follows() -> bool:
            # Some rule or other fits any draws for a while, so one that was only guessed must have passed.
            guessed = subject.by_chance and self.request.rule is None
            return done["rule"].verdict == "pass" if guessed else done["rule"].verdict != "fail"

        parts: list[tuple[CheckName, float, Callable[[Budget], Check | None]]] = [
            ("rule", 0.55 if subject.by_chance else 0.4, partial(check_rule, subject)),
            ("numerics", 0.75, lambda budget: check_numerics(subject, follows(), budget)),
        ]
        if subject.implementation.samples:
            parts.append(("sampler", 0.75, lambda budget: check_sampler(subject, follows(), budget)))
        # An attack that may succeed needs its time more than the numerics do; one that should not comes last.
        if may_have_bound(subject):
            parts.insert(len(parts) if self.request.bound is None else 1, ("guarantee", 0.6, guarantee))
        parts = [part for part in parts if part[0] == "rule" or part[0] in self.wanted]
        for name, share, part in parts:
            self.progress(f"checking the {name}")
            try:
                subject.budget.check()
                check = part(subject.budget.share(0.95 if name == parts[-1][0] else share))
            except (OutOfTime, Stalled) as error:
                check = _cut_short(name, error, self.seconds)
            except Unstated:
                subject.forget()
                check = Check(name, "inconclusive", UNSTATED)
            if check:
                done[name] = check
        return done

    def _with_budgets(self, done: dict[str, Check], started: float) -> tuple[Check, ...]:
        """In order, and with a budget that should do for all on each that was short of time."""
        work = time.monotonic() - started + sum(check.seconds_short for check in done.values())
        needed = max(MARGIN * work, 2 * self.seconds)
        unit = 10 ** max(int(math.log10(needed)) - 1, 1)
        return tuple(
            replace(check, budget_needed=math.ceil(needed / unit) * unit) if check.seconds_short else check
            for check in map(done.get, CHECKS)
            if check
        )


def _doubted(check: Check, advice: str) -> Check:
    """A value that the kit made up may be one that the learner was never meant for."""
    return (
        replace(check, verdict="inconclusive", summary=check.summary + advice)
        if check.verdict == "fail"
        else check
    )


def _without_rule(numerics: Check, rule: Check) -> Check:
    """A masked overflow shows only against a rule that is kept, so valid output alone is no pass."""
    if numerics.verdict != "pass":
        return numerics
    summary = f"{numerics.summary}, but it could not be held to a rule: {rule.summary}"
    return replace(numerics, verdict="inconclusive", summary=summary)


def _cut_short(name: CheckName, error: OutOfTime | Stalled, seconds: float) -> Check:
    reason = str(error) if isinstance(error, Stalled) else "the budget ran out before its trials were played"
    return Check(name, "inconclusive", reason, seconds_short=seconds)


def _with_first_values(target: Target, request: CheckRequest) -> Target:
    target = target.offered(request.given)
    if request.rule is None:
        return target
    known = request.known(request.rule, FIRST_SETTINGS["arms"], FIRST_SETTINGS["horizon"])
    values = chosen(known, request.rule.parameters.keys() - request.given.keys(), FIRST_STRENGTH).parameters()
    parameters = request.rule.parameters
    first = {name: argument(x, parameters[name], known.arms) for name, x in values.items()}
    return replace(target, offers={**target.offers, **first})


def _require_arguments(request: CheckRequest, implementation: Implementation) -> None:
    # An argument that nobody gave may stand for a parameter under another name, and for nothing else.
    spare = request.rule.parameters.keys() - implementation.takes if request.rule else implementation.made_up
    if len(implementation.made_up) > len(spare):
        name = implementation.made_up[-1]
        raise InputError(
            f"{implementation.target.label} needs the argument {name!r}; give --set {name}=VALUE"
        )
    for name, formula in request.given.items():
        if "T" in formula.symbols() and not implementation.takes & {name, "horizon"}:
            raise InputError(
                f"{name} = {formula} uses T, but the learner takes neither {name} nor horizon; "
                "write the horizon that it assumes as a number"
            )
