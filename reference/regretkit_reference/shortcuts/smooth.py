"""Rules with the trait `exponential` or `proportional`, on a repeated block.

A row's cost in pass r is smooth in r, so its power series is summed.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import mul

from regretkit_reference.algorithms.traits import Exponential
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, Located, Misplay
from regretkit_reference.formula.vocabulary import COST
from regretkit_reference.games.reach import negligible
from regretkit_reference.instance import Block
from regretkit_reference.numbers import Real, Reals, bare
from regretkit_reference.numbers.bare import ZERO, Value
from regretkit_reference.numbers.series import taylor_sum
from regretkit_reference.shortcuts.players import PlainPlayer, TablePlayer, exact_rows, row_costs
from regretkit_reference.shortcuts.stretches import in_pieces

Groups = list[list[int]]


@dataclass(frozen=True)
class Drift:
    """One row, with the arms in groups that move as one. In each pass a group's level rises by its slope."""

    costs: Reals  # the mean of each group
    masses: Reals
    levels: Reals
    slopes: Reals
    rate: Callable[[Value], Real]  # after so many passes; a group's weight is its mass * exp(rate * level)

    def cost(self, passes: int, budget: Budget) -> Real:
        return in_pieces(passes, passes, self._piece, 1, self._single, budget)

    def _single(self, start: int, stop: int) -> Real:
        return self._around(start)(0)

    def _piece(self, start: int, stop: int) -> Real:
        centre = (start + stop) // 2
        tolerance = negligible() * (stop - start)
        return taylor_sum(self._around(centre), start - centre, stop - 1 - centre, tolerance)

    def _around(self, centre: int) -> Callable[[Value], Real]:
        """The cost in pass centre + y. Measuring from the leader keeps the balls of a wide y narrow."""
        levels = self.levels + self.slopes * centre
        leader = min(range(len(levels)), key=lambda group: bare.ball(levels.values[group]).mid())
        heights, slopes = levels - levels[leader], self.slopes - self.slopes[leader]
        lines = list(zip(heights.values, slopes.values, strict=True))
        lines[leader] = ZERO, ZERO

        def cost(y: Value) -> Real:
            rate = bare.ball(self.rate(centre + y).value)
            powers = (bare.exp((height + slope * y) * rate) for height, slope in lines)
            weights = list(map(mul, powers, self.masses.values))
            paid, total = Real(sum(map(mul, weights, self.costs.values))), Real(sum(weights))
            return paid * (1 / total)  # python-flint 0.8 cannot divide two series

        return cost


def totals_drifts(player: TablePlayer, block: Block, exponential: Exponential) -> Iterator[Drift]:
    """A level is a total, and a group is the arms of one total and one slope."""
    totals, program = player.totals.reals(), player.program
    twins, rows = _distinct(player, block, totals.key() or ())
    totals, slopes = _firsts(totals, twins), sum(rows[1:], rows[0])
    sizes = program.sizes()
    prior = sizes.of(exponential.prior)
    masses = _sums(prior, twins) if isinstance(prior, Reals) else Reals.of(map(len, twins))

    def rate(index: int, passes: Value) -> Real:
        t = 1 if program.time_free else player.played + 1 + index + len(rows) * passes
        try:
            found: Real = program.round(t, sizes).of(exponential.rate)
        except Located as error:
            if isinstance(t, int):
                raise Misplay(f"{program.rule} goes wrong in round {t:,}: {error}") from None
            raise Imprecise("only a single round can say where a rate is undefined") from None
        return found

    for index, row in enumerate(rows):
        groups = _groups(zip(totals.key() or (), slopes.key() or (), strict=True))
        lines = _firsts(totals, groups), _firsts(slopes, groups)
        yield Drift(_means(row, masses, groups), _sums(masses, groups), *lines, partial(rate, index))
        totals += row


class Multiplying:
    """The passes of a rule that multiplies its weights. Arms with the same column are taken as one."""

    def __init__(self, player: PlainPlayer, block: Block) -> None:
        self.repeat, (self.weights,) = block.repeat, player.now.state
        self.twins, self.rows = _distinct(player, block, [()] * player.table.arms)
        (increment,) = player.traits.increments.values()
        self.factors: list[Reals] = [player.now.value(increment.amount, {COST: row}) for row in self.rows]
        self.each_pass = reduce(mul, self.factors)

    def stays_positive(self) -> bool:
        return all(numbers.min() > 0 for numbers in (self.weights, *self.factors))

    def drifts(self) -> Iterator[Drift]:
        """A level is minus the log of the joint weight of the arms of one slope."""
        columns = zip(*(row.key() or () for row in self.rows), strict=True)
        groups = _groups(tuple(sorted(column)) for column in columns)
        slopes, weights = _minus_logs(_firsts(self.each_pass, groups)), _sums(self.weights, self.twins)
        for row, factors in zip(self.rows, self.factors, strict=True):
            costs, masses = _means(row, weights, groups), Reals.of([1] * len(groups))
            yield Drift(costs, masses, _minus_logs(_sums(weights, groups)), slopes, lambda _: Real.of(-1))
            weights *= factors

    def last_weights(self) -> Reals:
        powers: dict[int, Real] = {}
        for arms, factor in zip(self.twins, self.each_pass, strict=True):
            powers |= dict.fromkeys(arms, factor**self.repeat)
        weights: Reals = self.weights * Reals.of(powers[arm] for arm in range(len(self.weights)))
        return weights


def _distinct(player: TablePlayer, block: Block, standings: Iterable[Hashable]) -> tuple[Groups, list[Reals]]:
    """The sets of arms with one standing and one column, and the rows of costs with an entry for each set."""
    columns = map(tuple, block.cells.T[: player.table.arms].tolist())
    twins = _groups(zip(standings, columns, strict=True))
    kept = [arms[0] for arms in twins] + [-1] * player.advice
    rows = exact_rows(block.cells[:, kept], block.denominator)
    return twins, [row_costs(row, player.advice) for row in rows]


def _groups(keys: Iterable[Hashable]) -> Groups:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return list(groups.values())


def _firsts(numbers: Reals, groups: Groups) -> Reals:
    return Reals(numbers.values[group[0]] for group in groups)


def _sums(numbers: Reals, groups: Groups) -> Reals:
    return Reals(sum(numbers.values[index] for index in group) for group in groups)


def _means(costs: Reals, weights: Reals, groups: Groups) -> Reals:
    pairs = zip(_sums(costs * weights, groups), _sums(weights, groups), strict=True)
    return Reals.of(cost / weight for cost, weight in pairs)


def _minus_logs(numbers: Reals) -> Reals:
    return Reals(-bare.ball(number.log().value) for number in numbers)
