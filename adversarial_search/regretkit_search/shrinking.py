"""A smaller and plainer trial that still breaks the claim. It is quicker to confirm, and to read."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from regretkit_reference.claim import SIZES
from regretkit_reference.errors import OutOfTime
from regretkit_search.confirming import confirmation_price
from regretkit_search.exploring import Explorer
from regretkit_search.plans import Plan
from regretkit_search.points import Point, simple, size
from regretkit_search.problem import ScoredPlan

THOROUGH_CELLS = 4_000  # a size up to this gets a climb before it is given up
MAX_SIMPLIFICATIONS = 400
QUICK = 2  # seconds of confirming, which are not worth saving


def shrunk(explorer: Explorer, trial: ScoredPlan, seconds: float) -> list[ScoredPlan]:
    """Ever smaller ones, from the trial itself on. It has one path."""
    trail, end = [trial], explorer.work + seconds
    with suppress(OutOfTime):
        for name in ("T", "K", "T") if explorer.problem.points is None else ():
            low, high = 0, int(trail[-1].point[name])
            while high - low > 1 and explorer.work < end:
                middle = math.isqrt(low * high) + 1 if high > 8 * (low + 1) else (low + high) // 2
                if found := _at(explorer, trail[-1].point | {name: Fraction(middle)}, trail[-1].plan):
                    trail.append(found)
                low, high = (low, middle) if found else (middle, high)
        trail.append(_simplified(explorer, trail[-1], end + seconds / 4))
    return list(dict.fromkeys(trail))


def shortened(explorer: Explorer, trial: ScoredPlan) -> ScoredPlan:
    """A sampled trial, in a shorter game for as long as that makes it quicker to confirm."""

    def price(each: ScoredPlan) -> float:
        return confirmation_price(explorer.scorer, each) if each.breaks() else math.inf

    while price(trial) > QUICK and explorer.scorer.budget.remaining > QUICK:
        if not explorer.points.allows(point := trial.point | {"T": Fraction(trial.point["T"] // 2)}):
            break
        plans = (explorer.moves.resized(trial.plan, int(point["K"]), int(point["T"])) for _ in range(3))
        likeliest = max((explorer.trial(point, plan, 2) for plan in plans), key=lambda each: each.standing)
        if price(shorter := explorer.measured(likeliest, 16)) >= price(trial):
            break
        trial = shorter
    return trial


def _holds_up(trial: ScoredPlan) -> bool:
    return trial.breaks() and not trial.runs


def _at(explorer: Explorer, point: Point, plan: Plan) -> ScoredPlan | None:
    if not explorer.points.allows(point):
        return None
    moves, trials = explorer.moves, []
    for _ in range(4):
        trials.append(explorer.trial(point, moves.resized(plan, int(point["K"]), int(point["T"]))))
        if _holds_up(trials[-1]):
            return trials[-1]
    best = max([*filter(None, [explorer.opened(point)]), *trials], key=lambda trial: trial.standing)
    if not _holds_up(best) and best.standing > -math.inf and size(point) <= THOROUGH_CELLS:
        best = explorer.climb(best, 0.02, resizing=False)
    return best if _holds_up(best) else None


def _simplified(explorer: Explorer, trial: ScoredPlan, end: float) -> ScoredPlan:
    tries = 0
    while tries < MAX_SIMPLIFICATIONS and explorer.work < end:
        for point, plan in _plainer(trial):
            tries += 1
            plainer = explorer.trial(point, plan) if explorer.points.allows(point) else trial
            if _holds_up(plainer) and _length(plainer) < _length(trial):
                trial = plainer
                break
        else:
            break
    return trial


def _length(trial: ScoredPlan) -> int:
    """About that of the trial, written down."""
    numbers = [*map(float, trial.point.values()), *trial.plan.weights.tolist()]
    numbers += [cost for phase in trial.plan.phases for cost in phase.rows[:100].ravel().tolist()]
    return sum(len(f"{number:g}") for number in numbers) + sum(len(phase.rows) for phase in trial.plan.phases)


def _plainer(trial: ScoredPlan) -> Iterator[tuple[Point, Plan]]:
    point, plan = trial.point, trial.plan
    phases, teams = list(plan.phases), np.arange(len(plan.sizes))
    for index in range(len(phases) - 1):
        for kept in phases[index : index + 2]:
            merged = kept._replace(rounds=phases[index].rounds + phases[index + 1].rounds)
            yield point, plan.with_phases([*phases[:index], merged, *phases[index + 2 :]])
    for team in teams[1:][:24]:
        for lost in (team, team - 1):
            sizes = np.add.reduceat(plan.sizes, np.delete(teams, team))
            yield point, plan.with_teams(np.delete(teams, lost), sizes)
    for index, phase in enumerate(phases):
        shorter = [phase.rows[:count] for count in (1, 2, 3, 4) if count < len(phase.rows)]
        for rows in (*shorter, *(phase.rows.round(digits) for digits in range(4))):
            if not np.array_equal(rows, phase.rows):
                changed = [*phases[:index], phase._replace(rows=rows), *phases[index + 1 :]]
                yield point, plan.with_phases(changed)
    for digits in (1, 2):
        for name in sorted(point.keys() - set(SIZES)):
            yield point | {name: simple(float(point[name]), digits)}, plan
        if plan.comparator is not None:
            rounded = np.array([float(simple(x, digits)) for x in plan.comparator])
            yield point, replace(plan, comparator=rounded)
