"""Whether a learner responds to its feedback at all. This needs no rule."""

from dataclasses import replace

import numpy as np

from regretkit_reference.effort import Budget
from regretkit_validation.diagnosis.stillness import BLIND, NO_UPDATE, last_change
from regretkit_validation.foreign import Declined
from regretkit_validation.judge.replay import Follower
from regretkit_validation.live.parameters import FIRST_STRENGTH
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import PlayedTrial
from regretkit_validation.result import Check, Symptom
from regretkit_validation.scenarios import inputs
from regretkit_validation.scenarios.pace import has_weights

ENOUGH = 2048  # rounds without a response, for a verdict
LENGTHS = 64, ENOUGH, 140_000  # the last is for a learner that explores, or fills a batch, for long
BY_CHANCE = 100  # so few draws may all be the same
UNLUCKY = 25  # draws of other arms that were due, of which a learner may yet make none
MOST_SECONDS = 6
NEGLIGIBLE, STILL = 1e-13, 1e-6


def idleness(subject: Subject, budget: Budget) -> Check | None:
    """The verdict on a learner that never learns. One that claims a bound is judged by that instead."""
    request = subject.request
    described = request.rule and not subject.parameters.inferred
    if request.bound is not None or described or subject.implementation.arms == 1:
        return None
    budget, shown = budget.share(0.7, MOST_SECONDS), []
    for rounds in LENGTHS:
        try:
            runs = _opposite_runs(subject, rounds, budget)
        except Declined:
            break
        if any(run.fault for run in runs) or _responds(*runs):
            return None
        if min(run.rounds for run in runs) >= ENOUGH:
            shown = runs
    if not shown or (request.given and all(_as_its_rule_says(subject, run) for run in shown)):
        return None
    rounds = min(run.rounds for run in shown)
    symptom = f"it never learns: over {rounds:,} rounds its play does not depend on which arm is best"
    subject.forget()
    return Check.failed("rule", Symptom(rounds, symptom, NO_UPDATE, setting=str(shown[0].trial)))


def _opposite_runs(subject: Subject, rounds: int, budget: Budget) -> list[PlayedTrial]:
    """With one seed and the same draws or advice, but another arm best in every round."""
    arms, horizon = subject.arms(4), max(rounds, ENOUGH)
    supplied = subject.parameters.supplied(arms, horizon, FIRST_STRENGTH)
    trial = subject.unjudged("a best arm that changes", inputs.taking_turns(rounds, arms), horizon, supplied)
    tables = [trial.rows, np.roll(trial.rows, 1, axis=1)]
    if subject.game == "advice":
        advice = subject.random.integers(0, 2, (rounds, arms)).astype(float)
        tables = [np.column_stack([advice, advice[:, perfect]]) for perfect in (0, -1)]
        trial = replace(trial, about="one perfect expert")
    return [
        subject.run(replace(trial, rows=rows), budget.share(share))
        for rows, share in zip(tables, (0.5, 1), strict=True)
    ]


def _responds(first: PlayedTrial, second: PlayedTrial) -> bool:
    rounds = min(first.rounds, second.rounds)
    if not rounds or first.record is None or second.record is None:
        return False
    one, other = first.record[:rounds].shown, second.record[:rounds].shown
    # A learner with coins of its own may differ from run to run, and yet stay put in each.
    still = last_change(one) == last_change(other) == 0
    return not still and bool(abs(one - other).max() > NEGLIGIBLE)


def _as_its_rule_says(subject: Subject, run: PlayedTrial) -> bool:
    """The user may have given a rate of 0."""
    if subject.parameters.inferred or run.record is None:
        return False
    setting = subject.setting(run.trial.arms, run.trial.horizon, run.trial.supplied)
    return setting is not None and run.against(setting, subject.precision).finding is None


def blindness(subject: Subject, run: PlayedTrial) -> Check | None:
    """A doubt about a learner that sat still through closing rounds which move a fresh one."""
    trial, record = run.trial, run.record
    if (
        trial.closing <= BY_CHANCE * bool(subject.implementation.picker)
        or record is None
        or run.rounds < len(trial)
    ):
        return None
    if trial.setting and (
        run.judgement.last_sharp > len(trial) - trial.closing / 2 or not has_weights(trial.setting.rule)
    ):
        return None  # the rule itself vouches for those rounds, or may mean to stand still
    changed = last_change(record.shown)
    if changed > len(trial) - trial.closing:
        return None
    if trial.setting and not trial.setting.free:
        likeliest = Follower(trial.setting, subject.precision, estimating=True).bands(record).middle
        gaps = abs(likeliest - record.shown)[-trial.closing :].max(axis=1)
        if gaps.sum() < UNLUCKY if subject.by_chance else gaps.max() < STILL:
            return None  # so does its rule
    closing = replace(trial.only(slice(-trial.closing, None)), setting=None)
    fresh = subject.run(closing, subject.budget.share(0.2)).record
    if not fresh or not last_change(fresh.shown):
        return None
    symptom = (
        f"its play does not change after round {changed + 1:,}, even in the last {trial.closing:,} of "
        f"{len(trial):,} rounds, which move a fresh learner"
    )
    return Check.doubted("numerics", Symptom(changed + 1, symptom, BLIND, setting=str(trial)))
