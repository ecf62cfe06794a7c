"""A batch of runs in machine code. It makes the same draws as `in_floats`, and plays alike up to rounding."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from regretkit_reference.algorithms import Program, Tuned
from regretkit_reference.algorithms.code import Values
from regretkit_reference.algorithms.machine import Machine
from regretkit_reference.arithmetics.floating import FLOATING, finite
from regretkit_reference.arithmetics.wired import Wired
from regretkit_reference.compiling import ACROSS_RUNS, Axes, Memory, Routine, Signal
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula import call
from regretkit_reference.formula.vocabulary import RESCALED, SHARES, is_vector
from regretkit_reference.games.sampling.dealers import Array, Deal
from regretkit_reference.games.sampling.runs import Dealing, Runs
from regretkit_reference.numbers import Functions

LANES = ACROSS_RUNS.lanes

_BUFFERED = 2**17  # numbers of each kind that are dealt ahead; they stay in the processor's cache
_TINY, _LEAST_STATE = float(np.finfo(float).tiny), 2.0**-900


class _Heading(NamedTuple):
    runs: Signal
    rows: Signal
    played: Signal  # rounds so far
    max_rate: Signal
    costs_width: Signal  # `runs`, or else LANES if all runs have the same
    means_width: Signal


class _Guarded(Wired):
    """An overflow or a pole gives NaN. While `learning`, no underflow gives 0, so that it can be seen."""

    learning = False

    def functions(self, jumps: bool) -> Functions:
        functions = dict(super().functions(jumps))
        for name in "/", "**", "exp", "log", "cosh":
            functions[name] = partial(finite, functions[name])
        for name in "*", "/", "**", "exp", SHARES, RESCALED:
            functions[name] = partial(self._kept_from_zero, functions[name], name)
        return functions

    def _kept_from_zero(self, function: Callable[..., Signal], name: str, *operands: Signal) -> Signal:
        result = function(*operands)
        if not self.learning:
            return result
        lost = result == 0
        for factor in operands[: {"*": 2, "exp": 0}.get(name, 1)]:
            lost &= factor != 0
        return np.where(lost, _TINY, result)


def _round(machine: Machine, values: Values, row: tuple[Signal, Signal], uniform: Signal) -> list[Signal]:
    """The learner's cost, and its next state."""
    floats, (costs, means) = machine.arithmetic, row
    assert isinstance(floats, _Guarded)
    play = values[machine.play[0]]
    paid = floats.mean(play, means)
    if machine.program.rule.game == "bandit":
        arm = floats.draw(play, uniform)
        values.update({machine.inputs.arm: arm, machine.inputs.seen: costs.at(arm)})
    values[machine.inputs.costs], floats.learning = costs, True
    return [paid, *(values[place] for place in machine.update)]


def _faults(program: Program, values: Values, state: list[Signal], max_rate: Signal) -> list[Signal]:
    """The signs that a run cannot be trusted."""
    faults = [((abs(x) < _LEAST_STATE) & (x != 0)) | ~np.isfinite(x) for x in state]
    faults += [values.of(call("min_i", condition)) != 1 for condition in program.timed_conditions]
    for rate in sorted(program.rates, key=str):
        with suppress(Undefined):  # the rate may stand in a branch that is not taken
            faults.append(abs(values.of(rate)) > max_rate)
    return [fault.any(axis=0) for fault in faults]


@lru_cache(maxsize=16)
def _routine(program: Program) -> Routine:
    """It plays some rows, each for some rounds. The last row of `memory` has the costs so far."""
    routine = Routine(ACROSS_RUNS)
    heading = _Heading(*routine.numbers(len(_Heading._fields)))
    memory, costs, means, holds, uniforms = (routine.array() for _ in range(5))
    runs, machine = heading.runs.whole(), Machine(program, _Guarded(routine))
    names = program.lowered.state

    def dealt(table: Memory, width: Signal, row: Signal, first: Signal) -> Signal:
        arm, width = routine.numbered(Axes.ARM), width.whole()
        return table.along(Axes.RUN, (row * routine.arms + arm) * width + np.where(width == runs, first, 0))

    with routine.counting(runs, LANES) as first:
        places = []
        for slot, is_wide in enumerate([*map(is_vector, names), False]):
            arm = routine.numbered(Axes.ARM) if is_wide else 0
            places.append((slot * routine.arms + arm) * (runs + LANES) + first)
        *state, cost = variables = [routine.variable(memory.along(Axes.RUN, place)) for place in places]
        played = routine.variable(0)
        with routine.counting(heading.rows) as row, routine.counting(holds[row]):
            uniform = uniforms.along(Axes.RUN, played.get() * runs + first)
            played.set(played.get() + 1)
            values = machine.unchecked(tuple(x.get() for x in state), heading.played + played.get())
            deal = (
                dealt(costs, heading.costs_width, row, first),
                dealt(means, heading.means_width, row, first),
            )
            paid, *following = _round(machine, values, deal, uniform)
            for variable, x in zip(state, following, strict=True):
                variable.set(x)
            for fault in _faults(program, values, following, heading.max_rate):
                paid = np.where(fault, math.nan, paid)
            cost.set(cost.get() + paid)
        for place, variable in zip(places, variables, strict=True):
            memory.set_along(Axes.RUN, place, variable.get())
    return routine


class _Batch:
    """Deals wait in buffers until those are full, or the adversary looks."""

    def __init__(self, tuned: Tuned, arms: int, horizon: int, runs: int, max_rate: float) -> None:
        program, self.first = tuned.program(arms, horizon), tuned.start(arms, horizon, FLOATING)
        self.arms, self.runs, self.draws = arms, runs, tuned.game == "bandit"
        self.heading = _Heading(runs, 0, 0, max_rate, LANES, LANES)
        try:
            program.round(1)
            self.routine = _routine(program)
        except Undefined:
            raise Imprecise("only certified numbers can say where a rule is undefined") from None
        # A row has room for the lanes that are left over.
        self.memory = np.zeros((len(self.first.state) + 1, arms, runs + LANES))
        self.state = [
            slot[:, :runs] if is_vector(name) else slot[0, :runs]
            for slot, name in zip(self.memory, program.lowered.state, strict=False)
        ]
        for slot, value in zip(self.state, self.first.state, strict=True):
            slot[...] = value
        self.totals = np.zeros((arms, runs))
        self.most_rounds = max(1, _BUFFERED // runs)
        self.uniforms, self.holds = np.zeros(self.most_rounds * runs + LANES), np.empty(self.most_rounds)
        self.buffers = [np.zeros(max(_BUFFERED, arms * (runs + LANES)) + LANES) for _ in range(2)]
        self.rows = self.rounds = 0  # that are waiting
        self._shape(1, 1)

    def _shape(self, *widths: int) -> None:
        self.widths, wide = widths, [LANES if width < self.runs else self.runs for width in widths]
        self.most_rows = max(1, _BUFFERED // (self.arms * max(wide)))
        self.heading = self.heading._replace(costs_width=wide[0], means_width=wide[1])
        self.costs, self.means = (
            buffer[: self.most_rows * self.arms * width].reshape(-1, self.arms, width)
            for buffer, width in zip(self.buffers, wide, strict=True)
        )

    def add(self, deal: Deal, rng: Generator, budget: Budget) -> None:
        if (widths := (deal.costs.shape[1], deal.means.shape[1])) != self.widths:
            self.flush()
            self._shape(*widths)
        left = deal.rounds
        while left:
            rounds = min(left, self.most_rounds - self.rounds)
            self.costs[self.rows], self.means[self.rows] = deal.costs, deal.means
            self.holds[self.rows] = rounds
            if self.draws:
                rng.random(out=self.uniforms[self.rounds * self.runs : (self.rounds + rounds) * self.runs])
            self.rows, self.rounds, left = self.rows + 1, self.rounds + rounds, left - rounds
            if self.rounds == self.most_rounds or self.rows == self.most_rows:
                budget.check()
                self.flush()

    def flush(self) -> None:
        heading = np.array(self.heading._replace(rows=self.rows), dtype=float)
        self.routine.run(self.arms, heading, self.memory, *self.buffers, self.holds, self.uniforms)
        if not np.isfinite(self.memory[-1, 0, : self.runs]).all():
            raise Imprecise("in floats the rule is undefined, loses its state, or has too large a rate")
        self.totals += np.einsum(
            "n,nij->ij", self.holds[: self.rows], self.costs[: self.rows, :, : self.widths[0]]
        )
        self.heading = self.heading._replace(played=self.heading.played + self.rounds)
        self.rows = self.rounds = 0

    def look(self) -> Array:
        self.flush()
        with np.errstate(all="ignore"):
            distribution = self.first.at(tuple(self.state), self.heading.played + 1).distribution()
        return np.broadcast_to(distribution, (self.arms, self.runs)).copy()


def in_machine_code(
    tuned: Tuned,
    arms: int,
    horizon: int,
    dealing: Dealing,
    runs: int,
    rng: Generator,
    budget: Budget,
    max_rate: float,
) -> Runs:
    """Raises `Imprecise` where floats would lose the learner's state."""
    batch = _Batch(tuned, arms, horizon, runs, max_rate)
    for deal in dealing(rng, runs, batch.look):
        batch.add(deal, rng, budget)
    batch.flush()
    return Runs(batch.memory[-1, 0, :runs].copy(), batch.totals)
