"""Certified numbers with one entry for each team of identical arms, for a rule that treats its arms alike."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

from regretkit_reference.arithmetics.certified import CERTIFIED, cut_to_a_distribution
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
            "project": partial(cut_to_a_distribution, sizes=sizes.values),
            SHARES: shares,
            EACH: lambda arms, number: Reals([number.value] * len(sizes)),
            MEAN: lambda distribution, costs: single[MEAN](times(distribution, sizes), costs),
            CHECKED: checked,
        }
