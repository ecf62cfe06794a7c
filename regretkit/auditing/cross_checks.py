"""Hypothesis and CrossHair against a claim: a second opinion that shares nothing with the proof."""

import math
from fractions import Fraction

import numpy as np

from regretkit.auditing.search_record import Counterexample, SearchRecord
from regretkit.auditing.tables import TableSearch
from regretkit.auditing.tightness import NOISE
from regretkit_proofs.witness import Witness
from regretkit_reference.effort import Budget
from regretkit_reference.instance import Block, Table
from regretkit_search.points import Ladder, Point, described
from regretkit_search.property import PropertySearch
from regretkit_search.symbolic import Exploration, single_steps, whole_runs

# (K, T) that each engine finishes in a second or two.
HYPOTHESIS_SIZES = {"full": (3, 12), "advice": (8, 6), "bandit": (2, 6)}
CROSSHAIR_SIZES = {"full": (2, 3), "advice": (3, 2)}
EXAMPLES = 150


def _point(record: SearchRecord, arms: int, horizon: int) -> Point | None:
    points = record.points.on(Ladder((arms,), (horizon,), reals=(0.5,)))
    fitting = [point for point in points if point["K"] <= arms and point["T"] <= horizon]
    return fitting[-1] if fitting else None


def _hypothesis(record: SearchRecord, budget: Budget) -> Counterexample | None:
    if (point := _point(record, *HYPOTHESIS_SIZES[str(record.claim.game)])) is None:
        return None
    problem = TableSearch(record).problem(point, budget, grid=1)
    engine = PropertySearch(problem, budget, record.seed, examples=EXAMPLES, goal=1 + NOISE)
    found = engine.run()
    power = (
        "; the bound is at least T there, so this shows nothing" if record.tightness.vacuous(point) else ""
    )
    reach = f", reaching {found.score:.3g} of the bound" if found else ""
    record.coverage.append(f"Hypothesis at {described(point)}: {engine.coverage}{reach}{power}")
    return record.confirmed(Witness(record.claim, point, found.table), budget) if found else None


def _note(record: SearchRecord, exploration: Exploration) -> None:
    record.coverage.append(f"CrossHair, {exploration.status}: {exploration.covered}")


def _crosshair(record: SearchRecord, budget: Budget) -> Counterexample | None:
    claim = record.claim
    if point := _point(record, 3, 1):
        for exploration in single_steps(claim.tuned(point), int(point["K"]), budget.share(1 / 2)):
            _note(record, exploration)
    if claim.game not in CROSSHAIR_SIZES or (point := _point(record, *CROSSHAIR_SIZES[claim.game])) is None:
        return None
    arms, horizon, advice = int(point["K"]), int(point["T"]), claim.game == "advice"
    if "solve" in claim.tuned(point).program(arms, horizon).traits.functions:
        return None
    regrets = [record.tightness.regret_allowed(point, best) for best in range(horizon + 1)]
    allowed = [
        None if regret is None else best + Fraction(math.ceil(regret * 10**6), 10**6)
        for best, regret in enumerate(regrets)
    ]
    exploration = whole_runs(claim.tuned(point), arms, horizon, allowed, budget)
    _note(record, exploration)
    if exploration.status != "broken":
        return None
    table = Table.of(Block(np.reshape(exploration.inputs, (horizon, arms + advice))), advice=advice)
    return record.confirmed(Witness(claim, point, table), budget)


def refute(record: SearchRecord, budget: Budget) -> Counterexample | None:
    return _hypothesis(record, budget.share(1 / 2)) or _crosshair(record, budget.share(1, 10))
