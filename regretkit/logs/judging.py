"""From a log file to a verdict."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from regretkit.formats.blocks import Scale
from regretkit.formats.files import FilePath
from regretkit.formats.numerals import quoted
from regretkit.formats.rule_files import Algorithm, rule_of
from regretkit.logs.arms import Arms, GivenArms
from regretkit.logs.reading import Log, Replayed
from regretkit.logs.rereading import other_readings
from regretkit.logs.roles import NONE
from regretkit.logs.sources import opened_log
from regretkit_reference.algorithms import Formula, Game
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError
from regretkit_validation.foreign.rounds import Rounds
from regretkit_validation.recorded.checks import judge_recorded
from regretkit_validation.result import Report

_NEEDS = {
    "full": "every arm's cost, in cost0, cost1, ...",
    "bandit": "the columns arm and cost",
    "advice": "the columns advice0, advice1, ..., outcome and prediction",
}


def check_log(
    path: FilePath,
    *,
    algorithm: Algorithm | None = None,
    parameters: Mapping[str, Formula | None] | None = None,
    columns: Mapping[str, str] | None = None,
    rewards: bool = False,
    range: Sequence[Any] = (0, 1),
    arms: GivenArms | None = None,
    arms_from: int | None = None,
    delay: int = 0,
    horizon: int | None = None,
    budget: Budget = UNLIMITED,
) -> Report:
    """Whether a log follows an algorithm's rule, holds valid distributions, and draws its arms from them.

    `columns` gives the log's own names, as in {"p": "weight", "arm": "action"}. `horizon` is T in a
    parameter's formula, and by default the number of rows. `arms` is their number or their names, if the log
    does not show them. With a `delay`, the learner had a row's feedback only after that many more rounds.
    """
    if not isinstance(delay, Integral) or delay < 0:
        raise InputError(f"the delay is a whole number of rounds, 0 or more; not {delay!r}")
    wanted = rule_of(algorithm) if algorithm else None
    with tempfile.TemporaryFile() as scratch:
        with opened_log(path, columns or {}, rewards) as source:
            log = Log(source, scratch, Arms(source, arms, arms_from), Scale.of(range, rewards), budget)
        games = [game for game in _games(log) if not wanted or game == wanted.game]
        if wanted and not games:
            raise InputError(f"{path} cannot be a log of {wanted.name}, which needs {_NEEDS[wanted.game]}")
        judge = partial(
            judge_recorded,
            rule=wanted,
            delay=delay,
            parameters=parameters,
            horizon=horizon or log.rounds,
            name=str(path),
            budget=budget,
        )
        if log.ranking:  # a fault will be put down to the file, so its cause is not sought
            judge = partial(judge, diagnosing=0)
        reports = []
        for game in games:
            reports.append(_judged(log, Replayed(log, game), judge))
            if (rule := reports[-1].get("rule")) and rule.verdict == "pass":
                return _placed(reports[-1], log)
        if "bandit" in games and any(report.verdict == "fail" for report in reports):
            _refuse_other_readings(log, judge)
            if "order" not in (columns or {}) and not log.ranking:
                _refuse_if_sorted(log)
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


def _judged(log: Log, rounds: Iterable[Rounds], judge: "partial[Report]") -> Report:
    rounding = log.costs.rounding() / float(log.scale.high - log.scale.low)
    precision = replace(log.probabilities.precision(log.arms.count), cost=rounding)
    return judge(_Shown(rounds), precision=precision)


@dataclass(frozen=True)
class _Shown:
    """The rounds, marked with how much of each distribution the log holds."""

    rounds: Iterable[Rounds]

    def __iter__(self) -> Iterator[Rounds]:
        for part in self.rounds:
            missing = np.isnan(part.shown)
            if missing.all():
                drawn = part.arms[:, None] == np.arange(part.width)
                yield replace(part, probabilities=drawn.astype(float), shows="draw")
            else:
                yield replace(part, shows="propensity") if missing.any() else part


def _refuse_other_readings(log: Log, judge: "partial[Report]") -> None:
    """A log that follows the rule once it is read in another way is the logger's slip, not the learner's."""
    brief = partial(judge, diagnosing=0)
    for cause, reading in other_readings(log):
        if (rule := _judged(log, reading, brief).get("rule")) and rule.verdict == "pass":
            raise InputError(f"{log.source}: {cause}")
    if log.arms.is_inferred and not _starts_uniformly(log):
        raise InputError(
            f"{log.source} does not follow the rule on the {log.arms.count:,} arms that it plays, "
            "but there may be more; give their number with --arms"
        )


def _starts_uniformly(log: Log) -> bool:
    shown = np.fmax.reduce(next(log.replay("bandit")).probabilities[0])
    return bool(abs(shown * log.arms.count - 1) < 0.5 / (log.arms.count + 1))


def _refuse_if_sorted(log: Log) -> None:
    """Random draws shuffle a bandit's arms, so three levels that never change places were ranked."""
    levels = 0
    for part in log.replay("bandit"):
        steps = np.diff(part.probabilities, axis=1)
        if not (steps <= 0).all():
            return
        levels = max(levels, 1 + (steps < 0).sum(axis=1).max())
    if levels >= 3:
        raise InputError(
            f"{log.source} has every row's probabilities from the greatest down. If they are ranked, give "
            f"--column order=NAME for a list of the arms; if they go by arm, --column order={NONE}"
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
            f"{log.source} may list the arms in a changing order under {quoted(log.ranking)}. "
            f"If a row's entries are in that order, give --column order={log.ranking}; "
            f"if they go by arm, give --column order={NONE}"
        )
    numerics = report.get("numerics")
    if log.roles.first == 1 and numerics and numerics.round == 1:
        raise InputError(f"{log.source} has no probability for arm 0, and the others do not sum to 1")
    return replace(report, notes=(*report.notes, *_notes(log)))


def _notes(log: Log) -> Iterator[str]:
    """What was taken from the file, where another reading is conceivable."""
    if "propensity" in log.roles.columns:
        yield "each row's probability was read as that of the arm played"
    if log.arms.is_inferred:
        yield f"K = {log.arms.count:,} is the number of arms that were played; if there are more, give --arms"
    if log.negated:
        yield "the costs are negative, so they were read as rewards in [0, 1] with a minus sign"
    if log.broken:
        yield f"the first probability that is not a number is in {log.broken}"
