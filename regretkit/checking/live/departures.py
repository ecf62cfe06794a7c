"""Whether a run that went wrong broke a promise. Only then does a check fail."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from regretkit.checking.fitting import ANY_RATE, fit
from regretkit.checking.identify import candidates, nearest_text
from regretkit.checking.live import inputs
from regretkit.checking.live.failure import REPEATS, evidence, needs_history, shared_state
from regretkit.checking.live.plans import GENTLE
from regretkit.checking.live.subject import Subject
from regretkit.checking.live.trial import Run, Stalled
from regretkit.checking.observers import observer_for
from regretkit.checking.result import Check, CheckName
from regretkit.checking.rule import Rule
from regretkit.checking.schedules import UNSTATED, some_schedule_explains
from regretkit.checking.stillness import last_change
from regretkit_reference.errors import OutOfTime
from regretkit_validation.foreign import Declined, Rounds

LONG = 200  # rounds
EARLY = 20_000  # rounds within which a window or a restart may be meant
NARROW = 30  # arms


class Retuned(Exception):
    """The learner changes its rate later than the first probes could see, so the checks must start again."""


def verdict_on(name: CheckName, subject: Subject, failed: Run) -> Check:
    """Where the learner turns out not to be the algorithm that it was taken for, the subject forgets it."""
    if needs_history(subject, failed):
        return Check.failed(name, shared_state(subject, failed))
    if failed.fault or _disturbed(subject, failed):
        return Check.failed(name, evidence(name, subject, failed))
    if _allow_for_a_schedule(subject, failed):
        subject.forget()
        return Check(name, "inconclusive", UNSTATED)
    if subject.request.algorithm:
        return Check.failed(name, evidence(name, subject, failed))
    if rival := _rival(subject, failed):
        doubt = f"it may be {subject.algorithm} or {rival}; say which with --as"
        subject.forget()
        return Check(name, "inconclusive", doubt)
    # The rule's trials are too gentle for an overflow, so whatever differs there may be meant.
    broken = _misses_stated_value(subject, failed) or _freezes(failed)
    broken = broken or (name != "rule" and _needs_stress(subject, failed))
    finding = evidence(name, subject, failed)
    if broken:
        return Check.failed(name, finding)
    assert subject.algorithm is not None
    doubt = nearest_text(subject.algorithm, finding)
    subject.forget()
    return Check(name, "inconclusive", doubt, finding)


def _disturbed(subject: Subject, failed: Run) -> bool:
    """Whether it keeps to the rule in the same trial when no other learner is made."""
    if not failed.trial.side_by_side:
        return False
    alone = replace(failed.trial, side_by_side=False)
    return all(subject.run(alone, subject.budget).finding is None for _ in range(2 * REPEATS))


def _with_three_arms(subject: Subject, failed: Run) -> tuple[Rule, Rounds] | None:
    """The whole trial, and its rule. With two arms, a changing rate would explain almost anything."""
    trial = failed.trial
    try:
        if trial.arms == 2:
            rows = np.column_stack([trial.rows, trial.rows.mean(axis=1)])
            trial = replace(trial, arms=3, rows=rows, rule=subject.rule(3, trial.horizon, trial.supplied))
        again = subject.run(replace(trial, rule=None), subject.budget.share(0.5))
    except Declined:
        return None
    if again.finding or trial.rule is None:
        return None
    if failed.finding and again.rounds < min(failed.finding.round, EARLY):
        raise OutOfTime
    return (trial.rule, again.record) if again.record else None


def _allow_for_a_schedule(subject: Subject, failed: Run) -> bool:
    """Whether a rate that was inferred changes in a way that the kit cannot judge. Raises if it can."""
    rule, precision = failed.trial.rule, subject.precision
    if not subject.rates or rule is None or rule.free or subject.game == "advice":
        return False
    if (played := _with_three_arms(subject, failed)) is None:
        return False
    rule, record = played
    if not np.ptp(record.probabilities[-20:]):
        return False  # a rate near 0 would explain a masked overflow
    if subject.algorithm not in ANY_RATE:
        return some_schedule_explains(rule, record, precision)
    fixed, free = (observer_for(replace(rule, free=free), precision).watch(record) for free in (False, True))
    if fixed and not free:
        subject.free_the_rate()
        raise Retuned
    return False


def _rival(subject: Subject, failed: Run) -> str | None:
    """At a slow rate two algorithms can look alike in a short probe, and the wrong one may be taken."""
    if not subject.parameters.inferred or subject.game == "advice":
        return None

    def explains(name: str, run: Run) -> bool:
        return bool(run.record and fit(name, {}, run.trial.horizon, run.record, subject.precision).complete)

    others = (name for name in candidates(subject.game) if name != subject.algorithm)
    return next((name for name in others if explains(name, subject.first) and explains(name, failed)), None)


def _misses_stated_value(subject: Subject, failed: Run) -> bool:
    """Whether it is the algorithm exactly, but not at the parameters that it is said to use."""
    stated = subject.request.given.keys() - subject.implementation.takes
    if not stated or subject.algorithm is None or failed.record is None:
        return False
    return fit(subject.algorithm, {}, failed.trial.horizon, failed.record, subject.precision).complete


def _freezes(failed: Run) -> bool:
    """Whether it kept to the rule for long, and has not moved since."""
    if failed.record is None or failed.finding is None:
        return False
    left = failed.finding.round
    return LONG <= left <= failed.rounds - LONG and left - LONG < last_change(failed.record.shown) <= left


def _needs_stress(subject: Subject, failed: Run) -> bool:
    """Whether it keeps to the rule for as long on costs that are too mild for any overflow.

    A window or a restart shows on those too. It may count costs or gains, so one level of cost must do.
    """
    trial = failed.trial
    if trial.rule is None or failed.finding is None or subject.game == "advice" or trial.arms > NARROW:
        return True
    rounds = min(failed.finding.round + LONG, trial.horizon, EARLY)
    spread = 2.0 ** -max(math.ceil(math.log2(trial.rule.speed(1) * rounds / GENTLE + 1e-9)), 0)
    noise, picks = inputs.noisy(subject.random, rounds, trial.arms), subject.random.random(rounds)
    for level in (0, 1, 1 / 2):
        mild = replace(trial, rows=level * (1 - spread) + spread * noise, picks=picks)
        with suppress(OutOfTime, Stalled):
            if subject.run(mild, subject.budget.share(0.5)).is_clean:
                return True
    return False
