"""How a plan's phases choose each round's costs, as instructions of a loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from regretkit_reference.arithmetics.wired import Wired
from regretkit_reference.compiling import Axes, Memory, Signal
from regretkit_search.plans import Manner

_GOLDEN, _MIXERS = 0x9E3779B97F4A7C15, ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


class PhaseHeading(NamedTuple):
    first: Signal  # of its rows
    rows: Signal
    hold: Signal
    manner: Signal
    rounds: Signal


class Luck:
    """Steele, Lea and Flood's SplitMix64. Each run reads its own stretch of the sequence."""

    def __init__(self, floats: Wired, seed: Signal, run: Signal) -> None:
        self._floats, self._place = floats, floats.routine.variable(seed + (run << 40), Axes.RUN)

    def uniform(self, for_each_arm: bool = False) -> Signal:
        place = self._place.get()
        self._place.set(place + (self._floats.routine.arms if for_each_arm else 1))
        bits = (place + self._floats.arm() if for_each_arm else place) * _GOLDEN
        for shift, factor in _MIXERS:
            bits = (bits ^ (bits >> shift)) * factor
        return (bits >> 11) * 2.0**-53


class Dealer:
    """It deals one game, whose rows begin at `start`. With no luck, it knows only tables and chases."""

    def __init__(self, floats: Wired, cells: Memory, start: Signal, luck: Luck | None) -> None:
        self._floats, self._cells, self._start, self._luck = floats, cells, start, luck
        self._routine = routine = floats.routine
        self._costs, self._means = (routine.variable(0.0, Axes.ARM | Axes.RUN) for _ in range(2))

    @contextmanager
    def rounds(self, phases: Memory, count: Signal) -> Iterator[None]:
        """A loop over all the rounds of all the phases."""
        routine, fields = self._routine, len(PhaseHeading._fields)
        with routine.counting(count) as number:
            self._phase = phase = PhaseHeading(
                *(phases[fields * number + at].whole() for at in range(fields))
            )
            turn, held = routine.variable(phase.rows - 1), routine.variable(phase.hold)
            with routine.counting(phase.rounds) as played:
                moves_on, following = held.get() == phase.hold, turn.get() + 1
                turn.set(np.where(moves_on, np.where(following < phase.rows, following, 0), turn.get()))
                held.set(np.where(moves_on, 1, held.get() + 1))
                self._turn, self._is_first, self._moves_on = turn.get(), played == 0, moves_on
                yield

    def advice(self) -> tuple[Signal, Signal]:
        """And the outcome, unless the learner is chased."""
        turn = self._turn
        if self._luck:
            turn = np.where(self._is(Manner.DRAWN), self._drawn_turn(self._luck), turn)
        wrong, outcome = self._row(turn)
        return abs(wrong - outcome), outcome

    def outcome(self, planned: Signal, guess: Signal) -> Signal:
        return np.where(self._is(Manner.CHASING), 1 - guess, planned)

    def costs(self, play: Signal) -> tuple[Signal, Signal]:
        """And their means."""
        routine, floats = self._routine, self._floats
        if self._luck is None:
            row, side = self._row(self._turn)
            self._costs.set(row)
            with routine.when(self._is(Manner.CHASING)):
                self._costs.set(np.where(floats.arm() == floats.first_least(-play), side, row))
            costs = self._costs.get()
            return costs, costs
        turns = self._moves_on & ((self._phase.rows > 1) | self._is(Manner.SEESAW))
        with routine.when((self._is_first | turns | self._is(Manner.CHASING)) & ~self._is(Manner.DRAWN)):
            self._look(play)
        with routine.when(self._is(Manner.COINS)):
            self._costs.set(self._luck.uniform(for_each_arm=True) < self._means.get())
        with routine.when(self._is(Manner.DRAWN)):
            self._draw(self._luck)
        return self._costs.get(), self._means.get()

    def _look(self, play: Signal) -> None:
        floats, (row, side) = self._floats, self._row(self._turn)
        self._costs.set(row)
        with self._routine.when(self._is(Manner.CHASING) | self._is(Manner.AMBUSH)):
            chosen = floats.first_least(np.where(self._is(Manner.CHASING), -play, play))
            self._costs.set(np.where(floats.arm() == chosen, side, row))
        with self._routine.when(self._is(Manner.SEESAW)):
            is_low = play.at(0) < side
            self._costs.set((floats.arm() == 0) ^ is_low)
        self._means.set(self._costs.get())

    def _draw(self, luck: Luck) -> None:
        self._costs.set(self._row(self._drawn_turn(luck))[0])
        with self._routine.when(self._is_first):
            self._means.set(0.0)
            with self._routine.counting(self._phase.rows) as turn:
                self._means.set(self._means.get() + self._row(turn)[0] / self._phase.rows)

    def _drawn_turn(self, luck: Luck) -> Signal:
        return (luck.uniform() * self._phase.rows).whole()

    def _is(self, manner: Manner) -> Signal:
        return self._phase.manner == int(manner)

    def _row(self, turn: Signal) -> tuple[Signal, Signal]:
        """And its side."""
        teams = self._routine.arms
        start = self._start + (self._phase.first + turn) * (teams + 1)
        side = self._cells[start + teams]
        return self._cells.along(Axes.ARM, start), side
