"""How much room the theorems leave a claim, in floats. It steers the proofs, and decides nothing."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from regretkit_proofs.theorems import Bound, known_bounds
from regretkit_reference.claim import Claim
from regretkit_reference.formula import Comparison, Symbol
from regretkit_reference.formula.approximation import approximate
from regretkit_search.gap import bounding
from regretkit_search.points import Point

PAID = frozenset({"cost", "mistakes", "regret", "pseudo_regret"})
PLAIN = PAID | {"best", "best_in_foresight"}


def ratio(goal: Comparison, values: Mapping[str, Any]) -> Any:
    """The left side over the right. Where that is not positive: 0 if the goal holds, else at least 1."""
    left, right = approximate(goal.left, values), approximate(goal.right, values)
    holds = left < right if goal.relation == "<" else left <= right
    with np.errstate(all="ignore"):
        return np.where(right > 0, np.divide(left, right), np.where(holds, 0, 1 + left - right))


class Tightness:
    """For a claim that bounds what the learner pays, as a function of its cost and the best arm's."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.goal, self.premises = claim, bounding(claim.goal), claim.premises

    @property
    def applies(self) -> bool:
        claim, goal = self.claim, self.goal
        paid = claim.quantities(goal.left) & PAID
        return (
            bool(paid)
            and claim.quantities() <= PLAIN
            and claim.costs in ("unit", "binary")
            and goal.relation in ("<", "<=")
        )

    @property
    def scalable(self) -> bool:
        """Whether the right side is a bound that a factor can stretch."""
        return self.applies and not self.claim.quantities(self.goal.right) & PAID

    @staticmethod
    def _values(point: Point, regret: Any, best: Any) -> dict[str, Any]:
        cost = best + regret
        paid = {"cost": cost, "mistakes": cost, "regret": regret, "pseudo_regret": regret}
        return {**point, **paid, "best": best, "best_in_foresight": best}

    def _ratio(self, values: Mapping[str, Any]) -> Any:
        found = ratio(self.goal, values)
        for premise in self.premises:
            found = np.where(approximate(premise, values), found, np.nan)
        return found

    def best_at_most(self, point: Point) -> float | None:
        caps = []
        for premise in self.premises:
            for side in (premise, premise.mirrored()):
                if side.left == Symbol("best") and side.relation in ("<", "<=", "=="):
                    caps += (
                        [] if self.claim.quantities(side.right) else [float(approximate(side.right, point))]
                    )
        return min((cap for cap in caps if math.isfinite(cap)), default=None)

    def _bests(self, point: Point) -> Any:
        horizon, cap = float(point["T"]), self.best_at_most(point)
        steps = np.geomspace(min(0.01, 1 / horizon), horizon, 120)
        bests = np.concatenate([[0, 1, horizon, cap or 0], steps, horizon - steps]).clip(0, horizon)
        return np.floor(bests) if self.claim.game == "advice" else bests

    @cached_property
    def _bounds(self) -> list[Bound]:
        about = PAID if self.claim.quantities() & PAID == {"pseudo_regret"} else PAID - {"pseudo_regret"}
        return [
            bound
            for bound in known_bounds(self.claim)
            if bound.statement.relation in ("<=", "==")
            and str(bound.statement.left) in about
            and self.claim.quantities(bound.statement.right, *bound.conditions) <= {"best"}
        ]

    def ceiling(self, point: Point) -> float:
        """The highest ratio that the theorems leave possible."""
        best = self._bests(point)
        values = self._values(point, 0, best)
        regret = float(point["T"]) - best
        for bound in self._bounds:
            limit = approximate(bound.statement.right, values)
            limit = limit - best if str(bound.statement.left) in ("cost", "mistakes") else limit
            for condition in bound.conditions:
                limit = np.where(approximate(condition, values), limit, np.inf)
            regret = np.fmin(regret, limit)
        return self._highest(point, regret, best)

    def vacuous(self, point: Point) -> bool:
        """Whether even a learner that pays 1 in every round meets the claim."""
        best = self._bests(point)
        return self._highest(point, float(point["T"]) - best, best) <= 1

    def _highest(self, point: Point, regret: Any, best: Any) -> float:
        return float(np.fmax.reduce(np.ravel(self._ratio(self._values(point, regret, best))), initial=0))

    def regret_allowed(self, point: Point, best: Any = None) -> float | None:
        """The regret above which the claim fails, at one total of the best arm or at the most lenient."""
        best = self._bests(point)[::8] if best is None else np.array([float(best)])
        low, high = np.zeros_like(best), np.full_like(best, 4.0 * float(point["T"]))
        for _ in range(5):
            regrets = np.linspace(low, high, 257)
            ratios = self._ratio(self._values(point, regrets, best + 0 * regrets))
            step = np.where((ratios > 1).any(axis=0), np.argmax(ratios > 1, axis=0), 256).clip(1)
            low, high = (regrets[index, np.arange(len(best))] for index in (step - 1, step))
        allowed = float(np.max(high, where=~np.isnan(ratios[-1]), initial=-math.inf))
        return allowed if math.isfinite(allowed) else None
