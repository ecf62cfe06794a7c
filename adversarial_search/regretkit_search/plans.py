"""An adversary as the search holds it: teams of identical arms, and a few phases of rows that repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regretkit_reference.adversary import Adversary
from regretkit_reference.instance import Block, Independent, Table
from regretkit_reference.strategies.bandit import Ambush, Seesaw
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_reference.strategies.coins import Coins

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_FINEST = 10**9  # denominator of a cost
_LOOKS = 200  # of a seesaw


class Manner(IntEnum):
    """How a phase plays its rows. A row has an entry for each team, and then one more: its *side*.

    In the advice game an entry is 1 for experts that are wrong, and the side is the outcome.
    """

    FIXED = 0
    CHASING = 1  # the likeliest team costs the side; a voter's outcome is what it does not guess
    AMBUSH = 2  # the arm that is least likely as the phase begins costs the side
    SEESAW = 3  # the costs push the first arm's probability towards the side
    COINS = 4  # each entry is the mean of a coin, one for each arm
    DRAWN = 5  # each round's row is drawn at random, every row alike


WATCHING = Manner.AMBUSH, Manner.SEESAW
RANDOM = Manner.COINS, Manner.DRAWN


class Phase(NamedTuple):
    rows: Floats
    rounds: int
    manner: Manner = Manner.FIXED
    hold: int = 1  # rounds for which each row is played in its turn

    @classmethod
    def of(cls, rows: ArrayLike, rounds: int, manner: Manner = Manner.FIXED, side: float = 0) -> "Phase":
        entries = np.asarray(rows, dtype=float)
        return cls(np.column_stack([entries, np.full(len(entries), side)]), int(rounds), manner)

    def blocks(self) -> Iterator[tuple[Floats, int]]:
        """Rows, and how often they are repeated."""
        if self.hold > 1 and len(self.rows) > 1 and self.rounds < self.hold**2 * len(self.rows):
            turns = zip(range(0, self.rounds, self.hold), cycle(self.rows))
            yield from ((row[np.newaxis], min(self.hold, self.rounds - start)) for start, row in turns)
            return
        rows = self.rows.repeat(self.hold, axis=0) if len(self.rows) > 1 else self.rows
        laps, rest = divmod(self.rounds, len(rows))
        yield from [(rows, laps)] * bool(laps) + [(rows[:rest], 1)] * bool(rest)


def exact(number: float) -> Fraction:
    """The short fraction that a float stands for."""
    return Fraction(float(number)).limit_denominator(_FINEST)


def seesaw_period(horizon: int) -> int:
    return max(1, horizon // _LOOKS)


@dataclass(frozen=True, eq=False)
class Plan:
    sizes: Integers  # of the teams, which take the arms in order
    phases: tuple[Phase, ...]
    comparator: Floats | None = None  # each team's weight in u, at any scale; None for equal weights

    @classmethod
    def of(cls, sizes: ArrayLike, *phases: Phase) -> "Plan":
        return cls(np.asarray(sizes, dtype=np.int64), phases)

    @classmethod
    def of_table(cls, table: Table) -> "Plan":
        """A phase for each block, and a team for each arm."""
        phases = []
        for block in table.blocks:
            rows = block.floats() if table.advice else np.pad(block.floats(), ((0, 0), (0, 1)))
            rows[:, :-1] = abs(rows[:, :-1] - rows[:, -1:]) if table.advice else rows[:, :-1]
            phases.append(Phase(rows, block.rounds))
        return cls.of(np.ones(table.arms), *phases)

    @cached_property
    def arms(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def horizon(self) -> int:
        return sum(phase.rounds for phase in self.phases)

    @property
    def entries(self) -> int:
        return sum(phase.rows.size for phase in self.phases)

    @cached_property
    def manner(self) -> Manner:
        """That of the phase which asks most of an adversary."""
        return max(phase.manner for phase in self.phases)

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.sizes)) if self.comparator is None else self.comparator

    def with_phases(self, phases: Sequence[Phase]) -> "Plan":
        return Plan(self.sizes, tuple(phases), self.comparator)

    def with_teams(self, teams: Any, sizes: ArrayLike) -> "Plan":
        """New teams, each of which plays as one of the old."""
        columns = np.append(teams, -1)
        phases = tuple(phase._replace(rows=phase.rows[:, columns]) for phase in self.phases)
        comparator = None if self.comparator is None else self.comparator[teams]
        return Plan(np.asarray(sizes, dtype=np.int64), phases, comparator)

    def arm_by_arm(self) -> "Plan":
        if (arms := self.arms) == len(self.sizes):
            return self
        alone = self.with_teams(np.arange(len(self.sizes)).repeat(self.sizes), np.ones(arms))
        return replace(alone, comparator=(self.weights / self.sizes).repeat(self.sizes))

    def unrolled(self) -> "Plan":
        """With a row for every round."""
        blocks = (np.tile(rows, (repeats, 1)) for phase in self.phases for rows, repeats in phase.blocks())
        return self.with_phases([Phase(np.concatenate(list(blocks)), self.horizon)])

    def totals(self) -> Floats:
        """Each team's, if every row is played as it is written."""
        blocks = (block for phase in self.phases for block in phase.blocks())
        return np.asarray(sum(rows[:, :-1].sum(axis=0) * repeats for rows, repeats in blocks))

    def expected_totals(self) -> Floats:
        return self.means() * self.horizon if self.manner in RANDOM else self.totals()

    def means(self) -> Floats:
        """Each team's expected cost in a round, if the plan is i.i.d."""
        return np.asarray(self.phases[0].rows[:, :-1].mean(axis=0))

    def distribution(self) -> tuple[Fraction, ...]:
        """The comparator, arm by arm."""
        weights = list(map(exact, self.weights.tolist()))
        teams = zip(weights, self.sizes.tolist(), strict=True)
        return tuple(share for weight, size in teams for share in [weight / sum(weights) / size] * size)

    def adversary(self, advice: bool) -> Adversary:
        """A chase must have been played out first."""
        last, arms, horizon = self.phases[-1], self.arms, self.horizon
        entry, side = exact(last.rows[0, 0]), exact(last.rows[0, -1])
        match self.manner:
            case Manner.AMBUSH:
                return Ambush(
                    arms, horizon, horizon - last.rounds, exact(self.phases[0].rows[0, 0]), side, entry
                )
            case Manner.SEESAW:
                return Seesaw(arms, horizon, side, seesaw_period(horizon))
            case Manner.COINS if (self.means() == 0.5).all():
                return CoinFlips(arms, horizon)
            case Manner.COINS:
                return Coins(self._block(last.rows, 1, advice).row(0), horizon)
            case Manner.DRAWN:
                rows = self._block(last.rows, 1, advice).rows()
                return Independent([(Fraction(1, len(last.rows)), row) for row in rows], horizon, advice)
        assert self.manner == Manner.FIXED
        blocks = (self._block(*block, advice) for phase in self.phases for block in phase.blocks())
        return Table(arms, tuple(blocks), advice)

    def _block(self, rows: Floats, repeats: int, advice: bool) -> Block:
        entries, sizes = rows[:, :-1], self.sizes
        if advice:
            entries, sizes = np.hstack([abs(entries - rows[:, -1:]), rows[:, -1:]]), np.append(sizes, 1)
        values, places = np.unique(entries, return_inverse=True)
        palette = Block.of([map(exact, values.tolist())])
        cells = palette.cells[0][places.reshape(entries.shape)]
        return Block(cells.repeat(sizes, axis=1), palette.denominator, repeats)
