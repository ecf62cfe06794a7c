"""Certified numbers with one entry for each team of identical arms, for a rule that treats its arms alike."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from flint import arb, fmpq

from regretkit_reference.arithmetics.certified import CERTIFIED
from regretkit_reference.formula.vocabulary import CHECKED, EACH, MEAN, SHARES
from regretkit_reference.numbers import Functions, Real, Reals, bare


class Teams:
    def __init__(self, kinds: Sequence[Hashable]) -> None:
        """Arms of one kind make a team."""
        sizes, captains = Counter(kinds), {kind: arm for arm, kind in enumerate(kinds)}
        places = {kind: place for place, kind in enumerate(sizes)}
        self.captains, self.sizes = [captains[kind] for kind in sizes], Reals.of(sizes.values())
        self._team_of = [places[kind] for kind in kinds]

    def spread(self, vector: Reals) -> Reals:
        """With an entry for each arm again."""
        return vector.among(self._team_of)

    def scalar(self, number: Real) -> Real:
        return number

    def vector(self, numbers: Iterable[Any]) -> Reals:
        return Reals.of(numbers).among(self.captains)

    def functions(self, jumps: bool) -> Functions:
        single, sizes = CERTIFIED.functions(jumps), self.sizes
        times, over = single["*"], single["/"]

        def shares(weights: Reals) -> Any:
            held = [team for team, weight in enumerate(weights.values) if not bare.is_zero(weight)]
            if len(held) == 1:  # it has all the weight exactly
                return over(single[SHARES](weights), sizes)
            return over(weights, weights.dot(sizes))

        def proportional(weights: Reals) -> Any:
            single["proportional"](weights)  # refuses a negative weight
            return shares(weights + 1 if all(map(bare.is_zero, weights.values)) else weights)

        def checked(distribution: Reals) -> Reals:
            single[CHECKED](times(distribution, sizes))
            return distribution

        return {
            **{name: function for name, function in single.items() if name not in ("leader", "vote")},
            "sum_i": sizes.dot,
            "proportional": proportional,
            "project": self._project,
            SHARES: shares,
            EACH: lambda arms, number: Reals([number.value] * len(sizes)),
            MEAN: lambda distribution, costs: single[MEAN](times(distribution, sizes), costs),
            CHECKED: checked,
        }

    def _project(self, point: Reals) -> Reals:
        """As for single arms, the level of the cut moves no further than the entries do."""
        centres, radius = list(point.values), bare.ZERO
        if point.key() is None:
            balls = list(map(bare.ball, point.values))
            centres, radius = [ball.mid() for ball in balls], arb(0, max(ball.rad() for ball in balls))
        teams = sorted(zip(centres, self.sizes.values, strict=True), key=lambda team: team[0], reverse=True)
        sums, counts = accumulate(x * size for x, size in teams), accumulate(size for _, size in teams)
        level = Reals((total - fmpq(1)) / count for total, count in zip(sums, counts, strict=True)).max()
        return Reals(bare.greatest(x - level.value - radius, bare.ZERO) for x in point.values)
