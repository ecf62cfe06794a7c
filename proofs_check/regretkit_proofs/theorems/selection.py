"""Which theorems a claim needs, judged in floats on samples, to save the prover from hopeless work."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import and_

import numpy as np
from numpy.typing import NDArray

from regretkit_proofs.theorems.library import KnownTheorem
from regretkit_reference.claim import QUANTITIES, Claim
from regretkit_reference.formula import Comparison, Number, Symbol
from regretkit_reference.formula.approximation import approximate

SAMPLES = 4000
Floats = NDArray[np.float64]  # an entry for each sample
Flags = NDArray[np.bool_]
Values = dict[str, Floats]

# Each quantity is drawn between bounds that mention only those before it.
_ORDER = ("best", "best_in_foresight", "second_moment", "bias", "cost", "final_weight")
_OVER_COST = {"mistakes": None, "regret": "best", "pseudo_regret": "best_in_foresight"}


class AssumedValues:
    """Values of a claim's variables that meet `assumed`."""

    def __init__(self, claim: Claim, assumed: Sequence[Comparison]) -> None:
        self.assumed, self.rates = assumed, (*claim.parameters, *claim.free_parameters)
        self.random = np.random.default_rng(0)
        sides = [side for each in (claim.statement, *assumed) for side in (each.left, each.right)]
        constants = [approximate(x, {}) for side in sides for x in side.parts() if isinstance(x, Number)]
        self.values: Values = {name: self._draw(name, constants) for name in sorted(claim.variables)}
        for each in (*assumed, *assumed):  # such as K == 5, then eta == sqrt(2*log(K)/T)
            self._meet(each, claim)
        self.fractions = {
            name: self.random.choice([0, 0, 1, 1, 1e-3, 0.1, 0.5], SAMPLES) for name in QUANTITIES
        }
        self.far = self.values["T"] * 10 ** self.random.uniform(-2, 4, SAMPLES)

    def _draw(self, name: str, constants: list[float]) -> Floats:
        spread = 10 ** (self.random.uniform(0, 1, SAMPLES) * self.random.choice([1, 3, 6, 12], SAMPLES))
        special = self.random.choice([1, 2, *constants], SAMPLES)
        if name in ("K", "T"):
            special = np.maximum(1, special + self.random.choice([-1, 0, 0, 1], SAMPLES))
            return np.asarray(np.floor(np.where(self.random.random(SAMPLES) < 0.25, special, spread)))
        kinds = [special, spread, 1 / spread, 1 / spread, self.random.random(SAMPLES), -spread]
        return np.choose(self.random.integers(len(kinds), size=SAMPLES), kinds)

    def _meet(self, condition: Comparison, claim: Claim) -> None:
        for each in (condition, condition.mirrored()):
            named = isinstance(each.left, Symbol) and not claim.quantities(each)
            if each.relation == "==" and named and each.right.symbols() <= self.values.keys():
                self.values[str(each.left)] = approximate(each.right, self.values) + np.zeros(SAMPLES)
                return

    def outcomes(self, theorems: Sequence[KnownTheorem]) -> tuple[Values, Flags]:
        """Quantities that the theorems allow, mostly at their extremes, and where the assumptions hold."""
        values = self.values | {name: self.far * self.fractions[name] for name in QUANTITIES}
        limits = [(each.bound.statement, each.bound.conditions) for each in theorems]
        limits += [(each, ()) for each in self.assumed if str(each.left) in QUANTITIES]
        with np.errstate(all="ignore"):
            for name in _ORDER:
                values[name] = self._between(name, limits, values)
            for name, benchmark in _OVER_COST.items():
                values[name] = values["cost"] - values.get(benchmark or "", 0)
        possible = np.isfinite(sum(values.values()))
        for rate in (values[name] for name in self.rates if name in values):
            possible &= (abs(rate * (1 - rate)) > 1e-5) | (rate * (1 - rate) == 0)  # else floats cancel badly
        for each in self.assumed:
            possible &= approximate(each, values)
        for statement, conditions in limits:
            possible &= ~(_hold(conditions, values) & _fails(statement, values))
        return values, possible

    def _between(
        self, name: str, limits: list[tuple[Comparison, tuple[Comparison, ...]]], values: Values
    ) -> Floats:
        low, high = np.full(SAMPLES, -np.inf), np.full(SAMPLES, np.inf)
        for statement, conditions in limits:
            subject = str(statement.left)
            if name == ("cost" if subject in _OVER_COST else subject):
                end = approximate(statement.right, values) + values.get(_OVER_COST.get(subject) or "", 0)
                end = np.where(_hold(conditions, values), end, np.nan)
                low = np.fmax(low, end) if statement.relation in (">", ">=", "==") else low
                high = np.fmin(high, end) if statement.relation in ("<", "<=", "==") else high
        low = np.where(np.isfinite(low), low, np.minimum(high, 0) - self.far)
        high = np.where(np.isfinite(high), high, np.maximum(low, 0) + self.far)
        return np.where(self.fractions[name] == 1, high, low + self.fractions[name] * (high - low))

    def suffice(self, theorems: Sequence[KnownTheorem], goal: Comparison) -> bool:
        values, possible = self.outcomes(theorems)
        return not (possible & _fails(goal, values)).any()

    def choices(self, theorems: Sequence[KnownTheorem], goal: Comparison) -> Iterator[list[KnownTheorem]]:
        """Small sets of the theorems that seem to imply the goal, the simplest first."""
        if not self.suffice(theorems, goal):
            return
        ranges = [each for each in theorems if each.entry.is_range]
        main = [each for each in theorems if not each.entry.is_range]
        found: list[set[KnownTheorem]] = []
        for chosen in (each for size in range(4) for each in combinations(main, size)):
            if any(each and each <= set(chosen) for each in found) or not self.suffice(
                [*chosen, *ranges], goal
            ):
                continue
            found.append(set(chosen))
            needed = ranges
            for spare in reversed(ranges):
                fewer = [each for each in needed if each != spare]
                needed = fewer if self.suffice([*chosen, *fewer], goal) else needed
            yield [*needed, *chosen]
            if needed != ranges and not self.outcomes(theorems)[1].sum() > SAMPLES / 20:  # too few to trust
                yield [*ranges, *chosen]

    def doubtful(self, theorems: Sequence[KnownTheorem]) -> Comparison | None:
        """A condition of the theorems that the assumptions do not imply; one on K, if there is one."""
        values, possible = self.outcomes(theorems)
        conditions = (each for theorem in theorems for each in theorem.bound.conditions)
        open_ = [each for each in conditions if (possible & ~_hold([each], values)).any()]
        return min(open_, key=lambda each: "K" not in each.symbols(), default=None)


def _hold(conditions: Sequence[Comparison], values: Values) -> Flags:
    return reduce(and_, (approximate(each, values) for each in conditions), np.ones(SAMPLES, bool))


def _fails(comparison: Comparison, values: Values) -> Flags:
    """Where it is false by more than rounding can explain."""
    rising = comparison.ascending()
    left, right = approximate(rising.left, values), approximate(rising.right, values)
    with np.errstate(all="ignore"):
        noise = 1e-9 * (abs(left) + abs(right)) + 1e-13 * (abs(values["cost"]) + abs(values["best"])) + 1e-12
        excess = abs(left - right) if rising.relation == "==" else left - right
        return np.asarray((excess > noise) & (rising.relation != "!="))
