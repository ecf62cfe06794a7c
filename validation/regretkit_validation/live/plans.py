"""Plans for trials, and the gentle ones on which the rule is checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regretkit_validation.diagnosis.causes import SHARED
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.live.parameters import FIRST_SIZE, FIRST_STRENGTH
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import Trial, rarest
from regretkit_validation.scenarios import inputs
from regretkit_validation.scenarios.pace import has_weights, idle_cost, pace, sets_own_rate

GENTLE = 60  # a change of exponent that even float32 weights survive
FASTEST, JUMP = 4.0, 50.0  # no trial counts on a pace above the first, and one above the second is no rate
RAREST = 1e-5  # no arm less likely than this is ever forced on a learner
NEAR_TIE = 2.0**-18  # a gap that float32 still sees, and np.isclose does not
SIZES = (2, 0.3), (3, 0.5), (5, 0.01), (3, 1.7), (10, 0.05), (17, 0.7), (2, 0.002), (8, 0.25), (33, 0.1)


class TooLong(Exception):
    """The trial needs more rounds than there is time for. `seconds` is 0 if no budget would do."""

    def __init__(self, reason: str, seconds: float = 0.0) -> None:
        super().__init__(reason)
        self.seconds = seconds


@dataclass(frozen=True)
class PlannedTrial:
    """A trial that is built only when its turn comes, since sizing it may take a run."""

    about: str
    build: Callable[[str], Trial | None]  # None where another plan makes the same trial
    required: bool = True  # whether there is no pass without it
    mentioned: bool = True  # whether the report says so if it is not reached
    whole: bool = False  # whether it shows nothing unless it is played to the end

    @classmethod
    def spare(cls, about: str, build: Callable[[str], Trial | None]) -> "PlannedTrial":
        return cls(about, build, required=False, mentioned=False)


def weights_pace(setting: SizedRule, t: int = 1) -> float:
    """Its `pace`, if it has weights that could leave the range of floats."""
    found = pace(setting, t) if has_weights(setting.rule) else 0.0
    return min(found, FASTEST) if found < JUMP else 0.0


def speed(subject: Subject, arms: int, horizon: int, strength: float, t: int) -> float:
    """The learner's pace, and an estimate where the rule or the rate is not known."""
    supplied = subject.parameters.supplied(arms, horizon, strength)
    if subject.rule is None:
        return subject.apparent_speed(arms, horizon, supplied)
    setting = subject.setting(arms, horizon, supplied)
    return min(pace(setting, t), FASTEST) if setting else 0.0


def random_table(subject: Subject, close: bool = False) -> inputs.Table:
    if subject.game != "advice":
        return inputs.balanced if close else inputs.noisy
    return inputs.dwindling if subject.needs_perfect_expert else inputs.close_votes


def gentle(trial: Trial) -> Trial:
    """Cut short, if need be, so that no weight of a naive implementation leaves the range of floats."""
    setting = trial.setting
    if setting is None or setting.free or sets_own_rate(setting.rule):
        return trial
    early, late = (weights_pace(setting, t) for t in (1, len(trial)))
    step = early if late > early / 2 else 0  # a falling rate never gets far in these trials
    return trial.only(slice(max(12, int(GENTLE / step)))) if step * len(trial) > GENTLE else trial


def settled(subject: Subject, arms: int, spread: float, rounds: int, about: str) -> Trial:
    """The arms are spread out in log weight, and then nothing changes."""
    arms = subject.arms(arms)
    level = idle_cost(subject.rule) if subject.rule else 0.0
    lead = min(int(spread / max(speed(subject, arms, rounds, 0.1, 100), 1e-9)) + 1, rounds // 2)
    rows = np.full((rounds, arms), level)
    rows[:lead] = subject.random.permutation(arms) / max(arms - 1, 1)
    return subject.trial(about, rows, 0.1)


def ordinary(
    subject: Subject,
    table: inputs.Table,
    arms: int,
    rounds: int,
    strength: float | None,
    about: str,
    **details: Any,
) -> Trial:
    rows = table(subject.random, rounds, subject.arms(arms))
    return gentle(subject.trial(about, rows, strength, max(rounds, FIRST_SIZE[1]), **details))


def rule_plans(subject: Subject) -> Iterator[PlannedTrial]:
    table, first = random_table(subject), subject.first.trial.arms
    yield PlannedTrial("random input", partial(ordinary, subject, table, first, 200, FIRST_STRENGTH))
    if not subject.implementation.target.command:
        beside = partial(
            ordinary, subject, table, first, 120, FIRST_STRENGTH, side_by_side=True, catches=SHARED
        )
        yield PlannedTrial("two learners side by side", beside)
    for arms, strength in SIZES:
        yield PlannedTrial("random input", partial(ordinary, subject, table, arms, 300, strength))
    yield from _vote_plans(subject, table) if subject.game == "advice" else _cost_plans(subject)
    if subject.parameters.adjustable:
        yield PlannedTrial("its usual tuning", partial(ordinary, subject, table, 3, 1000, None))
    if subject.game != "advice" or not subject.needs_perfect_expert:
        yield PlannedTrial("a lead, then a recovery", partial(_recovery, subject))
    yield PlannedTrial(
        "a close race", partial(ordinary, subject, random_table(subject, close=True), 5, 6000, 0.009)
    )


def _recovery(subject: Subject, about: str) -> Trial:
    """A floor or a share of the weight, which some algorithms have on purpose, shows here."""
    arms, most = subject.arms(3), 3000
    step = speed(subject, arms, most, 0.5, 1) if subject.rule and has_weights(subject.rule) else 0
    rounds = max(12, int(min(GENTLE / max(step, 1e-9), most)))
    rows = inputs.repeated([[1, 0]], rounds, arms)
    lead = int(0.45 * rounds)
    rows[:lead] = 1 - rows[:lead]
    return subject.trial(about, rows, 0.5, most)


def _vote_plans(subject: Subject, table: inputs.Table) -> Iterator[PlannedTrial]:
    # A vote shows one bit, and Halving has only log K of them to show in a run.
    for arms in (*range(2, 13), 15, 16, 17, 24, 31, 32, 33, 48) * 3:
        yield PlannedTrial(
            "short votes", partial(ordinary, subject, table, arms, 40, 0.5 if arms % 3 else 0.2)
        )
    for arms in (3, 4, 40, 40):
        yield PlannedTrial(
            "one expert against a crowd", partial(ordinary, subject, inputs.crowd, arms, 24, 0.5)
        )


def _cost_plans(subject: Subject) -> Iterator[PlannedTrial]:
    yield PlannedTrial("costs near 0 and 1", partial(ordinary, subject, inputs.faint, 3, 100, 0.5))
    yield PlannedTrial("costs of 0 or 1", partial(ordinary, subject, inputs.coins, 4, 300, 0.1))
    for arms, row in ((3, [0]), (3, [1]), (2, [0, 1]), (4, [1, 0, 1])):
        yield PlannedTrial(
            "one row, repeated", partial(ordinary, subject, inputs.constant(row), arms, 60, 0.3)
        )
    if subject.game == "full":
        nearly_tied = inputs.constant([0.5 + NEAR_TIE, 0.5])
        yield PlannedTrial("totals that nearly tie", partial(ordinary, subject, nearly_tied, 2, 12, 0.3))
    if subject.implementation.picker:
        # A slip in an index spares the first arm or the last, so both must be explored.
        # No float holds these costs, and so their variance can round below 0.
        middle_is_best = inputs.constant([0.7, 0.3, 0.7])
        yield PlannedTrial("a constant gap", partial(ordinary, subject, middle_is_best, 3, 4000, 0.01))
        yield PlannedTrial("a lasting tie", partial(ordinary, subject, inputs.constant([0]), 3, 4000, 0.01))
    if subject.by_chance:
        # A free arm has no estimate that could magnify an error, so the bands stay narrow.
        yield PlannedTrial(
            "a free arm", partial(ordinary, subject, inputs.constant([0, 0.5]), 3, 20_000, 0.003)
        )
        yield PlannedTrial("a lopsided distribution", partial(settled, subject, 3, 6, 6000))
        yield PlannedTrial("an uneven distribution", partial(settled, subject, 4, 1.5, 30_000))
    if subject.game == "bandit" and not subject.implementation.picker:
        for strength, rounds in (0.02, 900), (0.0005, 9000):
            yield PlannedTrial("rare arms drawn", partial(_rare, subject, strength, rounds))


def _rare(subject: Subject, strength: float, rounds: int, about: str) -> Trial:
    """Drawing the rarest arm again and again makes the estimates large."""
    if not (subject.rule and idle_cost(subject.rule)):
        trial = ordinary(subject, inputs.noisy, 3, rounds, strength, about)
        return replace(trial, picks=rarest(len(trial), RAREST))
    # With gains, only an arm that was starved and then pays has a large estimate.
    trial = ordinary(subject, inputs.constant([0, 1]), 3, rounds, strength, about)
    late = np.arange(len(trial)) > 0.9 * len(trial)
    return replace(trial, rows=trial.rows * ~late[:, None], picks=np.where(late, -RAREST, trial.picks))
