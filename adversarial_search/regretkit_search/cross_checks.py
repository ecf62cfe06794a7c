"""Hypothesis and CrossHair against a claim: a second opinion that shares nothing with a proof."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from regretkit_reference.effort import Budget
from regretkit_reference.instance import Block, Table
from regretkit_search.plans import Phase, Plan
from regretkit_search.points import Ladder, Point, described
from regretkit_search.property import examples
from regretkit_search.search import Search, Suspect
from regretkit_search.symbolic import Exploration, single_steps, whole_runs

# (K, T) that each finishes in a second or two.
HYPOTHESIS_SIZES = {"full": (3, 12), "advice": (8, 6), "bandit": (2, 6)}
CROSSHAIR_SIZES = {"full": (2, 3), "advice": (3, 2)}
EXAMPLES = 150


class CrossCheck(NamedTuple):
    covered: str
    suspect: Suspect | None = None


def cross_checks(search: Search, budget: Budget) -> Iterator[CrossCheck]:
    game = str(search.problem.claim.game)
    if search.problem.claim.adversary != "iid" and (point := _point(search, *HYPOTHESIS_SIZES[game])):
        yield from _hypothesis(search, point, budget.share(1 / 2))
    budget = budget.share(1, 10)
    if point := _point(search, 3, 1):
        steps = single_steps(search.problem.claim.tuned(point), int(point["K"]), budget.share(1 / 2))
        yield from (CrossCheck(_told(exploration)) for exploration in steps)
    if game in CROSSHAIR_SIZES and (point := _point(search, *CROSSHAIR_SIZES[game])):
        yield from _crosshair(search, point, budget)


def _point(search: Search, arms: int, horizon: int) -> Point | None:
    points = search.home.points.on(Ladder((arms,), (horizon,), reals=(0.5,)))
    fitting = [x for x in points if x["K"] <= arms and x["T"] <= horizon and search.home.scorer.program(x)]
    return fitting[-1] if fitting else None


def _allowed(search: Search, point: Point, best: int) -> float | None:
    """The regret that the claim allows where the best arm has this total."""
    plan = Plan.of([int(point["K"])], Phase.of([[1]], best), Phase.of([[0]], int(point["T"]) - best))
    return search.home.scorer.regret_allowed(point, plan)


def _hypothesis(search: Search, point: Point, budget: Budget) -> Iterator[CrossCheck]:
    scorer = search.home.scorer
    scorer.budget = budget
    if trials := examples(scorer, point, EXAMPLES, search.seed):
        worst = max(trials, key=lambda trial: (trial.breaks(), np.nan_to_num(trial.ratio)))
        reach = f", reaching {worst.ratio:.3g} of the bound" if worst.ratio > 0 else ""
        if (_allowed(search, point, 0) or 0) >= point["T"]:
            reach += "; the bound is at least T there, so this shows nothing"
        entries = (
            "advice and outcomes"
            if scorer.repertoire.advice
            else "{:g}/{:g} costs".format(*scorer.repertoire.ends)
        )
        covered = f"Hypothesis at {described(point)}: {len(trials):,} examples of {entries}{reach}"
        yield CrossCheck(covered, search.suspect(worst)._replace(runs=0) if worst.breaks(0) else None)


def _told(exploration: Exploration) -> str:
    return f"CrossHair, {exploration.status}: {exploration.covered}"


def _crosshair(search: Search, point: Point, budget: Budget) -> Iterator[CrossCheck]:
    claim = search.problem.claim
    arms, horizon, advice = int(point["K"]), int(point["T"]), claim.game == "advice"
    regrets = [_allowed(search, point, best) for best in range(horizon + 1)]
    is_solved = "solve" in claim.tuned(point).program(arms, horizon).traits.functions
    if is_solved or claim.adversary == "iid" or not claim.is_classic or regrets.count(None) == len(regrets):
        return
    allowed = [
        None if regret is None else best + Fraction(math.ceil(regret * 10**6), 10**6)
        for best, regret in enumerate(regrets)
    ]
    exploration, suspect = whole_runs(claim.tuned(point), arms, horizon, allowed, budget), None
    if exploration.status == "broken":
        cells = np.reshape(exploration.inputs, (horizon, arms + advice))
        suspect = Suspect(point, Table.of(Block(cells), advice=advice))
    yield CrossCheck(_told(exploration), suspect)
