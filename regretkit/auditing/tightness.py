"""How much room the theorems leave a claim, in floats. It steers the proofs, and decides nothing."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regretkit_proofs.theorems.guarantee import Guarantee
from regretkit_reference.claim import Claim
from regretkit_reference.formula import Comparison, Symbol
from regretkit_reference.formula.approximation import approximate
from regretkit_search.gap import bounding
from regretkit_search.points import Point

PAID = frozenset({"cost", "mistakes", "regret", "pseudo_regret"})
PLAIN = PAID | {"best", "best_in_foresight"}
Floats = NDArray[np.float64]  # an entry for each total of the best arm
Values = Mapping[str, Fraction | Floats]


def _share_of_bound(goal: Comparison, values: Values) -> Floats:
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
    def _values(point: Point, regret: Floats, best: Floats) -> Values:
        cost = best + regret
        paid = {"cost": cost, "mistakes": cost, "regret": regret, "pseudo_regret": regret}
        return {**point, **paid, "best": best, "best_in_foresight": best}

    def _ratio(self, values: Values) -> Floats:
        found = _share_of_bound(self.goal, values)
        for premise in self.premises:
            found = np.where(approximate(premise, values), found, np.nan)
        return found

    def _best_at_most(self, point: Point) -> float | None:
        sides = (side for premise in self.premises for side in (premise, premise.mirrored()))
        limits = (x.right for x in sides if x.left == Symbol("best") and x.relation in ("<", "<=", "=="))
        caps = (float(approximate(x, point)) for x in limits if not self.claim.quantities(x))
        return min(filter(math.isfinite, caps), default=None)

    def _bests(self, point: Point) -> Floats:
        horizon, cap = float(point["T"]), self._best_at_most(point)
        steps = np.geomspace(min(0.01, 1 / horizon), horizon, 120)
        bests = np.concatenate([[0, 1, horizon, cap or 0], steps, horizon - steps]).clip(0, horizon)
        return np.floor(bests) if self.claim.game == "advice" else bests

    @cached_property
    def _guarantee(self) -> Guarantee:
        quantity = "pseudo_regret" if self.claim.quantities() & PAID == {"pseudo_regret"} else "regret"
        return Guarantee.known(self.claim, quantity, {"best", *self.claim.variables})

    def ceiling(self, point: Point) -> float:
        """The highest ratio that the theorems leave possible."""
        best = self._bests(point)
        regret = np.fmin(float(point["T"]) - best, self._guarantee.on_regret(point, best))
        return self._highest(point, regret, best)

    def vacuous(self, point: Point) -> bool:
        """Whether even a learner that pays 1 in every round meets the claim."""
        best = self._bests(point)
        return self._highest(point, float(point["T"]) - best, best) <= 1

    def _highest(self, point: Point, regret: Floats, best: Floats) -> float:
        return float(np.fmax.reduce(np.ravel(self._ratio(self._values(point, regret, best))), initial=0))
