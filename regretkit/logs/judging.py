"""From a log file to a verdict."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regretkit.checking.model import modelled_rule
from regretkit.checking.recorded import judge_recorded
from regretkit.checking.result import Report
from regretkit.formats.blocks import Scale
from regretkit.formats.files import FilePath, opened
from regretkit.formats.numerals import quoted
from regretkit.logs.reading import Log, Replayed
from regretkit.logs.roles import BY_ARM
from regretkit_reference.algorithms import Formula, Game
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError
from regretkit_validation.foreign.rounds import Rounds

_NEEDS = {
    "full": "every arm's cost, in cost0, cost1, ...",
    "bandit": "the columns arm and cost",
    "advice": "the columns advice0, advice1, ..., outcome and prediction",
}


def check_log(
    path: FilePath,
    *,
    algorithm: str | None = None,
    parameters: Mapping[str, Formula | None] | None = None,
    columns: Mapping[str, str] | None = None,
    rewards: bool = False,
    range: Sequence[Any] = (0, 1),
    arms_from: int | None = None,
    horizon: int | None = None,
    budget: Budget = UNLIMITED,
) -> Report:
    """Whether a log follows an algorithm's rule, holds valid distributions, and draws its arms from them.

    `columns` gives the log's own names, as in {"p": "weight", "arm": "action"}. `horizon` is T in a
    parameter's formula, and by default the number of rows.
    """
    wanted = modelled_rule(algorithm) if algorithm else None
    with tempfile.TemporaryFile() as scratch:
        with opened(path) as file:
            log = Log(file, scratch, columns or {}, Scale.of(range, rewards), budget)
        games = [game for game in _games(log) if not wanted or game == wanted.game]
        if wanted and not games:
            raise InputError(f"{path} cannot be a log of {wanted.name}, which needs {_NEEDS[wanted.game]}")
        first_arm = _first_arm(log, arms_from)
        judge = partial(
            judge_recorded,
            algorithm=algorithm,
            parameters=parameters,
            horizon=horizon or log.rounds,
            name=str(path),
            budget=budget,
        )
        reports = []
        for game in games:
            reports.append(_judged(log, Replayed(log, game, first_arm), judge))
            if (rule := reports[-1].get("rule")) and rule.verdict == "pass":
                return _placed(reports[-1], log)
        if "bandit" in games and any(report.verdict == "fail" for report in reports):
            _refuse_if_written_late(log, first_arm, judge)
            if "order" not in (columns or {}) and not log.ranking:
                _refuse_if_sorted(log, first_arm)
    return _placed(max(reports, key=_telling), log)


def _telling(report: Report) -> tuple[bool, bool]:
    return report.identified is not None, _failure(report) is not None


def _games(log: Log) -> list[Game]:
    """A simulator may log every cost of a bandit learner."""
    has = log.roles.columns
    if "advice" in has:
        return ["advice"]
    possible: list[tuple[Game, bool]] = [("full", "costs" in has), ("bandit", "arm" in has)]
    return [game for game, present in possible if present]


def _first_arm(log: Log, given: int | None) -> int:
    if given not in (None, 0, 1):
        raise InputError(f"arms are counted from 0 or from 1, not from {given}")
    if not log.arms:
        return 0
    first, arms = given, log.roles.arms
    if first is None and log.roles.first == 1 and min(log.arms) > 0:
        if max(log.arms) < arms:
            raise InputError(
                f"{log.source} does not show whether its arms count from 0 or 1; give --arms-from"
            )
        first = 1
    first = first or 0
    for arm, place in log.arms.items():
        if not first <= arm < first + arms:
            advice = "; if they count from 1, give --arms-from 1" * (arm == arms and min(log.arms) > 0)
            raise InputError(
                f"{place}: there is no arm {arm:g}, as the arms are {first} to {first + arms - 1}{advice}"
            )
    return first


def _judged(log: Log, rounds: Iterable[Rounds], judge: "partial[Report]") -> Report:
    rounding = log.costs.rounding() / float(log.scale.high - log.scale.low)
    precision = replace(log.probabilities.precision(log.roles.arms), cost=rounding)
    return judge(rounds, precision=precision)


@dataclass(frozen=True)
class _MovedDown:
    """The rounds, each with the probabilities of the row above, and the first with uniform ones."""

    rounds: Iterable[Rounds]

    def __iter__(self) -> Iterator[Rounds]:
        above = None
        for part in self.rounds:
            first = np.full(part.width, 1 / part.width) if above is None else above
            yield replace(part, probabilities=np.vstack([first, part.probabilities[:-1]]))
            above = part.probabilities[-1]


def _refuse_if_written_late(log: Log, first_arm: int, judge: "partial[Report]") -> None:
    """No bandit learner can see its draw coming, so probabilities that answer it are the logger's slip."""
    report = _judged(log, _MovedDown(Replayed(log, "bandit", first_arm)), judge)
    if (rule := report.get("rule")) and rule.verdict == "pass":
        raise InputError(
            f"{log.source}: each row holds the probabilities from after that round's update; "
            "write those that the arm was drawn from"
        )


def _refuse_if_sorted(log: Log, first_arm: int) -> None:
    """Random draws shuffle a bandit's arms, so three levels that never change places were ranked."""
    levels = 0
    for part in Replayed(log, "bandit", first_arm):
        steps = np.diff(part.probabilities, axis=1)
        if not (steps <= 0).all():
            return
        levels = max(levels, 1 + (steps < 0).sum(axis=1).max())
    if levels >= 3:
        raise InputError(
            f"{log.source} has every row's probabilities from the greatest down. If they are ranked, give "
            f"--column order=NAME for a list of the arms; if they go by arm, --column order={BY_ARM}"
        )


def _failure(report: Report) -> int | None:
    """The round in which it left the rule."""
    rule = report.get("rule")
    return rule.round if rule else None


def _placed(report: Report, log: Log) -> Report:
    """The report, with what only the file can say about its faults."""
    if log.skipped and (_failure(report) or 0) >= log.skipped[0]:
        raise InputError(f"{log.skipped[1]}; a log must hold every round of one run, in order")
    if log.ranking and report.verdict != "pass":
        raise InputError(
            f"{log.source} lists the arms out of order under {quoted(log.ranking)}. "
            f"If the probabilities are in that order, give --column order={log.ranking}; "
            f"if they go by arm, give --column order={BY_ARM}"
        )
    numerics = report.get("numerics")
    if log.roles.first == 1 and numerics and numerics.round == 1:
        raise InputError(f"{log.source} has no probability for arm 0, and the others do not sum to 1")
    notes = [f"the first probability that is not a number is in {log.broken}"] if log.broken else []
    return replace(report, notes=(*report.notes, *notes))
