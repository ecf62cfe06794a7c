"""One check's way through its trials, and its account of those that it did not reach."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime
from regretkit_validation.foreign import Declined
from regretkit_validation.live.plans import PlannedTrial, TooLong
from regretkit_validation.live.subject import Excused, Subject
from regretkit_validation.live.trial import PlayedTrial, Stalled, Trial
from regretkit_validation.result import Check, CheckName

COARSEST_DRAWS = 0.7  # in log odds: draws pass only if odds that are twice what they should be would fail
USUAL_SIZE = 20_000, 3  # the rounds and arms assumed of a trial that there was no time to size


class Session:
    def __init__(self, name: CheckName, subject: Subject, budget: Budget) -> None:
        self.name, self.subject, self.budget = name, subject, budget
        self.trials = self.excused = self.sharp = self.rounds = self.longest = self.widest = 0
        self.resolution = math.inf  # of the draws, in the trial where it was finest
        self.missed: dict[str, str] = {}  # the first reason for each kind of trial
        self.complete = True  # whether every required trial was played to its end
        self.seconds_short = 0.0  # a forecast of the time that the rest of them would take
        self.stall: Stalled | None = None

    def built(self, plans: Iterable[PlannedTrial]) -> Iterator[tuple[PlannedTrial, Trial]]:
        for plan in plans:
            try:
                self.subject.budget.check()
                trial = plan.build(plan.about)
            except (TooLong, Declined, Stalled, OutOfTime) as error:
                self.interrupted(plan, error, *USUAL_SIZE)
                continue
            if trial is None:
                continue
            if self.stall and trial.arms >= self.stall.arms:
                self.miss(plan, str(self.stall), self.stall.seconds)
            elif self.budget.spent:
                self.miss(plan, "no time was left", self.subject.seconds(len(trial), trial.arms))
            else:
                yield plan, trial

    def interrupted(self, plan: PlannedTrial, error: Exception, rounds: int, arms: int) -> None:
        if isinstance(error, Declined):
            self.excused += isinstance(error, Excused)
            # Nobody can use it at settings that it refuses.
            self.miss(replace(plan, required=False), str(error), 0)
        elif isinstance(error, TooLong):
            self.miss(plan, str(error), error.seconds)
        elif isinstance(error, Stalled):
            self.stall = error
            self.miss(plan, str(error), error.seconds * (rounds if error.round <= 1 else 4))
        else:
            self.miss(plan, "no time was left", max(self.subject.seconds(rounds, arms), 1))

    def miss(self, plan: PlannedTrial, reason: str, seconds: float) -> None:
        if plan.required or plan.mentioned:
            self.missed.setdefault(plan.about, reason)
        if plan.required:
            self.complete = False
            self.seconds_short += seconds

    def count(self, plan: PlannedTrial, trial: Trial, rounds: int, seconds: float) -> None:
        self.trials += rounds > 0
        self.rounds += rounds
        self.longest, self.widest = max(self.longest, rounds), max(self.widest, trial.arms)
        if rounds < len(trial):
            rest = seconds * (len(trial) - rounds) / max(rounds, 1)
            self.miss(plan, f"there was time for {rounds:,} of {len(trial):,} rounds", rest)

    def runs(self, plans: Iterable[PlannedTrial], judged: bool = True) -> Iterator[PlayedTrial]:
        for plan, trial in self.built(plans):
            forecast, started = self.subject.seconds(len(trial), trial.arms), time.monotonic()
            # One slow trial must not shut out the rest.
            fits = plan.whole or (trial.arms < 30 and forecast < 0.8 * self.budget.remaining)
            share = self.budget if fits else self.budget.share(0.5)
            if plan.whole and forecast > 1.2 * share.remaining:
                self.miss(plan, f"no time for its {len(trial):,} rounds", forecast)
                continue
            try:
                outcome = self.subject.tried(trial if judged else replace(trial, setting=None), share)
            except (Declined, Stalled, OutOfTime) as error:
                self.interrupted(plan, error, len(trial), trial.arms)
                continue
            if not outcome.finding:
                self._weigh(plan, outcome, time.monotonic() - started)
            yield outcome

    def _weigh(self, plan: PlannedTrial, outcome: PlayedTrial, seconds: float) -> None:
        """A trial that did not fail counts only if it could have."""
        trial, judgement = outcome.trial, outcome.judgement
        if outcome.doubt:
            self.miss(replace(plan, required=True), outcome.doubt, 0)
        elif self.name == "rule" and trial.setting is None:
            # With many arms a tuning may rightly play uniformly for the whole of a short trial.
            unseen = f"with {trial.arms} arms its play does not show its rate"
            self.miss(replace(plan, required=plan.required and trial.arms <= 5), unseen, 0)
        elif (
            trial.setting
            and plan.whole
            and outcome.is_clean
            and judgement.last_sharp < len(trial) - trial.closing
        ):
            self.miss(replace(plan, required=False), "its rounding could by then explain any play", 0)
        else:
            if judgement.draws:
                self.resolution = min(self.resolution, judgement.draws.resolution)
            self.sharp += judgement.sharp > min(outcome.rounds / 3, 500)
            self.count(plan, trial, outcome.rounds, seconds)

    def first_failure(self, plans: Iterable[PlannedTrial]) -> PlayedTrial | None:
        return next((outcome for outcome in self.runs(plans) if outcome.finding), None)

    def concluded(self, claim: str) -> Check:
        """For a check in which nothing failed. It passes only if every required trial was played."""
        groups = groupby(self.missed, self.missed.get)
        missed = tuple(f"{'; '.join(kinds)} ({reason})" for reason, kinds in groups)
        extent = f"{self.trials} trials of up to {self.longest:,} rounds and {self.widest:,} arms"
        drawn = bool(self.subject.implementation.picker and self.subject.parameters.inferred)
        blunt = self.sharp < self.trials * (0.75 if drawn and self.subject.by_chance else 0.25)
        blunt = blunt or (self.subject.by_chance and self.resolution > COARSEST_DRAWS)
        if self.excused > self.trials:
            summary = "the rule itself goes wrong in most of the trials"
            return Check(self.name, "inconclusive", summary, not_reached=missed)
        if self.name == "rule" and self.complete and blunt:
            summary = "the rule leaves so much to rounding and ties that its trials could hardly have failed"
            if drawn:
                summary = "its draws say too little; give its rule with --as, and its parameters with --set"
            return Check(self.name, "inconclusive", summary, not_reached=missed)
        if self.complete and self.rounds > 1:
            return Check(self.name, "pass", f"{claim} in {extent}", not_reached=missed)
        summary = "no trial could be run"
        if self.rounds > 1:
            summary = f"{claim} in {extent}, but others that could have failed were not reached"
        return Check(self.name, "inconclusive", summary, not_reached=missed, seconds_short=self.seconds_short)
