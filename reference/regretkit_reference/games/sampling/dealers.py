"""Adversaries as they face a batch of runs, and what is sure about each before any run is played."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from regretkit_reference.adversary import Adversary
from regretkit_reference.arithmetics.floating import FLOATING
from regretkit_reference.games.rounds import costs_of
from regretkit_reference.instance import Block, Independent, Mixture, Table
from regretkit_reference.strategies.bandit import Range, Watcher
from regretkit_reference.strategies.biased_coin import BiasedCoin
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_reference.strategies.coins import Coins

Array = NDArray[np.float64]
Look = Callable[[], Array]  # the learners' distributions for the coming round, of shape (arms, runs)

UNIT = Fraction(0), Fraction(1)

_CHUNK = 256  # rows of a table that are held as floats at once


class Deal(NamedTuple):
    """The next `rounds` rounds. An array has shape (arms, runs), or (arms, 1) where all runs agree."""

    costs: Array
    means: Array  # the costs' expectation, given all that came before
    rounds: int = 1


@dataclass(frozen=True)
class Limits:
    """Sure ranges of a run's figures. A range of one point is a known expectation."""

    cost: Range  # of the sum of p . means
    best: Range
    best_in_foresight: Fraction | None = None  # known unless the costs depend on the learner
    regret: Range | None = None  # given if they do
    entry: Range = UNIT  # of one arm's cost in one round
    choices: int = 1  # how many outcomes one of the adversary's draws can have
    whole: bool = False  # whether floats add the costs with no rounding


class Dealer(ABC):
    @abstractmethod
    def deals(self, rng: Generator, runs: int, look: Look) -> Iterator[Deal]: ...

    @abstractmethod
    def limits(self) -> Limits: ...

    def bests(self, rng: Generator, runs: int) -> Array | None:
        """Samples of the best arm's total, where they can be drawn far faster than runs can be played."""
        return None


def side_by_side(
    dealers: Sequence[Dealer], runs: Sequence[int], arms: int, rng: Generator, look: Look
) -> Iterator[Deal]:
    """Deals in which each dealer faces its own number of the batch's runs."""
    places = [slice(*ends) for ends in pairwise(accumulate(runs, initial=0))]
    seen = cache(look)
    streams = [
        dealer.deals(rng, count, partial(lambda place: seen()[:, place], place))
        for dealer, count, place in zip(dealers, runs, places, strict=True)
    ]
    costs, means = np.empty((2, arms, sum(runs)))
    left = np.zeros(len(streams), dtype=np.int64)
    while True:
        for index in np.flatnonzero(left == 0):
            if (deal := next(streams[index], None)) is None:
                return
            costs[:, places[index]], means[:, places[index]], left[index] = deal
        rounds = int(left.min())
        yield Deal(costs.copy(), means, rounds)  # a rule may keep a row as its state
        left -= rounds
        seen.cache_clear()


def _cost_range(table: Table) -> Range:
    """The totals of each round's least cost, and of its greatest."""
    ends = (
        replace(block, cells=np.column_stack([block.cells.min(axis=1), block.cells.max(axis=1)]))
        for block in table.blocks
    )
    low, high = Table(2, tuple(ends)).totals()
    return low, high


def regret_range(table: Table) -> Range:
    """Where one run's regret surely lies, whatever the learner."""
    limits = TableDealer(table).limits()
    return limits.cost[0] - limits.best[0], limits.cost[1] - limits.best[0]


class TableDealer(Dealer):
    def __init__(self, table: Table) -> None:
        self.table = table.as_costs()

    def deals(self, rng: Generator, runs: int, look: Look) -> Iterator[Deal]:
        for block in self.table.blocks:
            passes, rounds = (1, block.repeat) if len(block.cells) == 1 else (block.repeat, 1)
            for _ in range(passes):
                for start in range(0, len(block.cells), _CHUNK):
                    rows = Block(block.cells[start : start + _CHUNK], block.denominator).floats()
                    yield from (Deal(row, row, rounds) for row in rows[:, :, np.newaxis])

    def limits(self) -> Limits:
        return MixtureDealer([(Fraction(1), self.table)]).limits()


class MixtureDealer(Dealer):
    def __init__(self, parts: Sequence[tuple[Fraction, Table]]) -> None:
        self.chances = [chance for chance, _ in parts]
        self.dealers = [TableDealer(table) for _, table in parts]

    def deals(self, rng: Generator, runs: int, look: Look) -> Iterator[Deal]:
        counts = rng.multinomial(runs, np.array(self.chances, dtype=float))
        drawn = np.flatnonzero(counts)
        dealers = [self.dealers[part] for part in drawn]
        return side_by_side(dealers, counts[drawn].tolist(), dealers[0].table.arms, rng, look)

    def limits(self) -> Limits:
        tables = [dealer.table for dealer in self.dealers]
        lows, highs = zip(*map(_cost_range, tables), strict=True)
        totals, chances = np.array([table.totals() for table in tables]), np.array(self.chances)
        best = chances @ totals.min(axis=1)
        ends = [end for table in tables for end in table.extremes()]
        entry = min(ends), max(ends)
        return Limits((min(lows), max(highs)), (best, best), min(chances @ totals), None, entry, len(tables))


class IndependentDealer(Dealer):
    def __init__(self, adversary: Independent) -> None:
        self.horizon = adversary.horizon
        self.chances = np.array([chance for chance, _ in adversary.rows])
        self.rows = np.array(
            [[cost.exact for cost in costs_of(row, adversary.advice)] for _, row in adversary.rows]
        )
        self.means = self.chances @ self.rows

    def deals(self, rng: Generator, runs: int, look: Look) -> Iterator[Deal]:
        columns, means = self.rows.T.astype(float), self.means.astype(float)[:, np.newaxis]
        ends = np.cumsum(self.chances).astype(float)
        for _ in range(self.horizon):
            yield Deal(columns[:, ends.searchsorted(rng.random(runs), side="right")], means)

    def bests(self, rng: Generator, runs: int) -> Array:
        counts = rng.multinomial(self.horizon, self.chances.astype(float), -(-runs // len(self.rows)))
        least: Array = np.einsum("rn,nk->rk", counts, self.rows.astype(float)).min(axis=1)
        return least

    def limits(self) -> Limits:
        horizon, entry = self.horizon, (self.rows.min(), self.rows.max())
        low, high = horizon * min(self.means), horizon * max(self.means)
        scale = math.lcm(*(cost.denominator for cost in self.rows.flat))
        whole = scale.bit_count() == 1 and max(1, horizon * np.abs(self.rows).max()) * scale < 2**52
        best = horizon * self.rows.min(), horizon * self.rows.max(axis=0).min()
        return Limits((low, high), best, low, None, entry, len(self.rows), whole)


class CoinsDealer(Dealer):
    def __init__(self, coins: Coins) -> None:
        self.coins = coins
        self.means = np.array(coins.means, dtype=float)[:, np.newaxis]

    def deals(self, rng: Generator, runs: int, look: Look) -> Iterator[Deal]:
        arms, means = self.coins.arms, self.means
        if self.coins.hidden:
            means = means[(np.arange(arms)[:, np.newaxis] + rng.integers(arms, size=runs)) % arms, 0]
        for _ in range(self.coins.horizon):
            yield Deal((rng.random((arms, runs)) < means).astype(float), means)

    def bests(self, rng: Generator, runs: int) -> Array:
        totals = rng.binomial(self.coins.horizon, self.means, (self.coins.arms, runs))
        return np.asarray(totals.min(axis=0), dtype=float)

    def limits(self) -> Limits:
        means, horizon = self.coins.means, Fraction(self.coins.horizon)
        foresight = horizon * (Fraction(sum(means), len(means)) if self.coins.hidden else min(means))
        best = horizon * math.floor(min(means)), horizon * math.ceil(min(means))
        return Limits((horizon * min(means), horizon * max(means)), best, foresight, whole=True)


class WatcherDealer(Dealer):
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher

    def deals(self, rng: Generator, runs: int, look: Look) -> Iterator[Deal]:
        t = 1
        while t <= self.watcher.horizon:
            row = self.watcher.row(t, look(), FLOATING)
            yield Deal(row, row, self.watcher.next_look(t) - t)
            t = self.watcher.next_look(t)

    def limits(self) -> Limits:
        return Limits(self.watcher.cost_range, self.watcher.cost_range, regret=self.watcher.regret_range)


def dealer_for(adversary: Adversary) -> Dealer | None:
    """None for an adversary that can only be asked for its moves, one run at a time."""
    match adversary:
        case Table():
            return TableDealer(adversary)
        case Mixture():
            return MixtureDealer(adversary.parts)
        case Independent():
            return IndependentDealer(adversary)
        case Coins():
            return CoinsDealer(adversary)
        case CoinFlips():
            return CoinsDealer(Coins((Fraction(1, 2),) * adversary.arms, adversary.horizon))
        case BiasedCoin():
            sides = ((move.probability, move.row) for move in adversary.moves(1, None, None))
            return IndependentDealer(Independent(sides, adversary.horizon))
        case Watcher():
            return WatcherDealer(adversary)
    return None
