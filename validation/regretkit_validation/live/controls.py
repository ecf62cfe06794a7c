"""Control runs, which keep a slip of the judge's from being blamed on a learner.

The reference plays the failing trial, by the rule as it is written. It shares no arithmetic with the judge,
which must accept its play before it may reject another's.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from regretkit_reference.algorithms.learner import first_learner
from regretkit_reference.algorithms.program import Program
from regretkit_reference.arithmetics.floating import Floating
from regretkit_reference.arithmetics.shaken import Shaken
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Undecided
from regretkit_validation.foreign.rounds import Array, Rounds
from regretkit_validation.judge.judging import judged, whole_band
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.scenarios.rehearsal import tuned_as

LONGEST = 5000  # rounds
ALIKE, DRIFT = 1e-6, 1e-12  # in a probability, and in their sum


def rejects_a_control(setting: SizedRule, record: Rounds, precision: Precision, budget: Budget) -> bool:
    """On this record's feedback. One control is as exact as floats can be, and the other rounds badly."""
    for arithmetic in () if setting.free else (Floating(kind=np.longdouble), Shaken()):
        moves = _moves(setting, record[:LONGEST], arithmetic)
        played = np.array(list(takewhile(lambda _: not budget.spent, moves)), dtype=float)
        if len(played) and _is_rejected(setting, record[: len(played)], played, precision):
            return True
    return False


def _moves(setting: SizedRule, record: Rounds, arithmetic: Floating) -> Iterator[Array]:
    """It ends where a float runs out or its sum drifts off, since a learner that does so is at fault."""
    with suppress(FloatingPointError, InputError, Undecided):
        tuned = tuned_as(setting)
        program = Program.as_written(tuned.rule, tuned.parameters, setting.arms, setting.horizon)
        learner = first_learner(program, arithmetic)
        for t, costs in enumerate(record.costs.astype(arithmetic.kind)):
            feedback: tuple[Any, ...]
            with np.errstate(divide="ignore", invalid="ignore", over="raise", under="raise"):
                if record.game == "advice":
                    advice = abs(costs - record.outcomes[t])[:, None]
                    move, feedback = learner.predict(advice), (advice, record.outcomes[t])
                else:
                    move = learner.distribution()
                    feedback = (costs[:, None],) if record.game == "full" else (record.arms[t], costs)
                if not (np.isfinite(move).all() if record.game == "advice" else abs(move.sum() - 1) < DRIFT):
                    return
                learner = learner.after(*feedback)
            yield np.ravel(move)


def _is_rejected(setting: SizedRule, record: Rounds, played: Array, precision: Precision) -> bool:
    if record.shows == "draw":
        return bool((abs(played - played.clip(*whole_band(setting, record, precision))) > ALIKE).any())
    if record.game == "advice":
        control = replace(record, predictions=played[:, 0])
    else:
        control = replace(record, probabilities=played)
    return judged(setting, [control], precision).departure is not None
