"""Whether a run that went wrong broke a promise. Only then does a check fail."""

import math
from contextlib import suppress
from dataclasses import replace

from regretkit_reference.algorithms import Rule
from regretkit_reference.errors import OutOfTime
from regretkit_validation.diagnosis.breakdowns import DOUBLE_EDGE
from regretkit_validation.diagnosis.fitting import best, fits
from regretkit_validation.diagnosis.naming import UNKNOWN, UNSEARCHED, UNSURE, nearest_text
from regretkit_validation.diagnosis.stillness import last_change
from regretkit_validation.judge.tape import reads_own_play
from regretkit_validation.live import recognition
from regretkit_validation.live.failure import REPEATS, evidence, needs_history, shared_state
from regretkit_validation.live.plans import GENTLE, weights_pace
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import PlayedTrial, Stalled
from regretkit_validation.result import Check, CheckName
from regretkit_validation.scenarios import inputs

LONG = 200  # rounds
EARLY = 20_000  # rounds within which a window or a restart may be meant
MOST_RIVALS, SOON = 2, 1000  # rules and rounds
NARROW = 30  # arms


class Mistaken(Exception):
    """The learner is another rule than the first probes made it seem, so the checks must start again."""


def verdict_on(name: CheckName, subject: Subject, failed: PlayedTrial) -> Check:
    """Where the learner turns out not to be the algorithm that it was taken for, the subject forgets it."""
    if needs_history(subject, failed):
        return Check.failed(name, shared_state(subject, failed))
    if failed.finding and failed.finding.error_probability and _is_sensitive(subject):
        return Check(name, "inconclusive", UNSURE)
    if subject.rates and subject.rates.unsure and not failed.fault:
        return Check(name, "inconclusive", UNSEARCHED)
    disturbed = _disturbed(subject, failed)
    if failed.trial.side_by_side and not disturbed:
        failed = replace(failed, trial=replace(failed.trial, catches=""))
    if failed.fault or disturbed or subject.request.rule:
        return Check.failed(name, evidence(name, subject, failed))
    rule = subject.rule
    assert rule is not None
    subject.ruled_out.add(rule.name)
    if name == "rule" and (rival := _rival(subject, failed)):
        subject.assume(rival)
        raise Mistaken
    # The rule's trials are too gentle for an overflow, so whatever differs there may be meant.
    broken = _misses_stated_value(subject, failed) or _freezes(failed)
    broken = broken or (name != "rule" and _needs_stress(subject, failed))
    if broken and name != "rule" and (rival := _rival(subject, failed)):
        subject.assume(rival)
        raise Mistaken
    if subject.by_chance and name == "rule" and not broken:
        subject.forget()
        return Check(name, "inconclusive", UNKNOWN)  # draws that fitted a rule for a while say little
    finding = evidence(name, subject, failed)
    if broken:
        return Check.failed(name, finding)
    subject.forget()
    return Check(name, "inconclusive", nearest_text(rule, finding), finding)


def _is_sensitive(subject: Subject) -> bool:
    """Whether its parameters had to be inferred from draws alone, which feed back into its state."""
    return bool(subject.request.rule and subject.parameters.inferred and reads_own_play(subject.request.rule))


def _disturbed(subject: Subject, failed: PlayedTrial) -> bool:
    """Whether it keeps to the rule in the same trial when no other learner is made."""
    if not failed.trial.side_by_side:
        return False
    trials = [replace(failed.trial, seed=seed) for seed in range(2 * REPEATS)]
    if any(subject.run(replace(trial, side_by_side=False), subject.budget).finding for trial in trials):
        return False
    return all(subject.run(trial, subject.budget).finding for trial in trials[:REPEATS])


def _rival(subject: Subject, failed: PlayedTrial) -> Rule | None:
    """Two rules can look alike in a short probe, and the wrong one may be taken."""
    if (
        not subject.followed
        or failed.finding is None
        or failed.record is None
        or failed.finding.round > EARLY
    ):
        return None
    if len(subject.ruled_out) > MOST_RIVALS or (failed.finding.round > SOON and not subject.by_chance):
        return None
    if (
        subject.by_chance
        and failed.trial.setting
        and weights_pace(failed.trial.setting) * failed.finding.round > DOUBLE_EDGE[0]
    ):
        return None  # a float has run out, and after that some rule fits any draws
    rules = subject.request.rules(subject.game, subject.implementation.takes)
    rules = [rule for rule in rules if rule.name not in subject.ruled_out]
    opening = replace(failed, record=failed.record[: failed.finding.round + LONG])
    found = recognition.among(subject, subject.parameters, rules, opening, whole=True)
    if not (found and found.complete) or found.setting.free:
        return None
    first = recognition.among(subject, subject.parameters, [found.setting.rule], subject.first)
    return found.setting.rule if first and first.complete else None


def _misses_stated_value(subject: Subject, failed: PlayedTrial) -> bool:
    """Whether it is the algorithm exactly, but not at the parameters that it is said to use."""
    setting = failed.trial.setting
    if (
        not subject.request.given.keys() - subject.implementation.takes
        or setting is None
        or not failed.record
    ):
        return False
    return best(fits(setting.untuned(), [failed.record[:LONG]], subject.precision)).complete


def _freezes(failed: PlayedTrial) -> bool:
    """Whether it kept to the rule for long, and has not moved since."""
    if failed.record is None or failed.finding is None:
        return False
    left = failed.finding.round
    return (
        not failed.finding.error_probability
        and LONG <= left <= failed.rounds - LONG
        and left - LONG < last_change(failed.record.shown) <= left
    )


def _needs_stress(subject: Subject, failed: PlayedTrial) -> bool:
    """Whether it keeps to the rule for as long on costs that are too mild for any overflow.

    A window or a restart shows on those too. It may count costs or gains, so one level of cost must do.
    """
    trial = failed.trial
    if trial.setting is None or failed.finding is None or subject.game == "advice" or trial.arms > NARROW:
        return True
    if subject.by_chance and weights_pace(trial.setting) * failed.finding.round < GENTLE:
        return False  # its draws may only have seemed to follow the rule
    rounds = min(failed.finding.round + LONG, trial.horizon, EARLY)
    spread = 2.0 ** -max(math.ceil(math.log2(weights_pace(trial.setting) * rounds / GENTLE + 1e-9)), 0)
    noise, picks = inputs.noisy(subject.random, rounds, trial.arms), subject.random.random(rounds)
    for level in (0, 1, 1 / 2):
        mild = replace(trial, rows=level * (1 - spread) + spread * noise, picks=picks)
        with suppress(OutOfTime, Stalled):
            if subject.run(mild, subject.budget.share(0.5)).is_clean:
                return True
    return False
