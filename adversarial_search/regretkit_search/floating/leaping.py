"""An additive rule on many tables at once, with no block unrolled.

Its state follows from a *standing* that rows add to: the arms' totals, or the logarithms of their weights. So
the states at all the rounds that matter are built directly, and the rule runs on them together.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from regretkit_reference.algorithms import Program, first_learner
from regretkit_reference.arithmetics.floating import Floating
from regretkit_reference.formula.vocabulary import COST
from regretkit_reference.numbers import Real, Scalar
from regretkit_search.floating.quadrature import Quadrature, quadrature_for
from regretkit_search.plans import Floats, Plan

MAX_REFINEMENTS = 20
HUGE = 1e100  # a larger rate plays alike, and might overflow


def can_leap(program: Program) -> bool:
    """Whether a repeated block is scored in about the time of one pass."""
    traits = program.traits
    if traits.summing or program.rule.game == "advice" or len(traits.increments) != 1:
        return traits.summing
    ((name, increment),) = traits.increments.items()
    return increment.operator == "+" or name in traits.scale_free


class _Teams(Floating):
    def scalar(self, number: Real) -> Scalar:
        return np.clip(super().scalar(number), -HUGE, HUGE)


@lru_cache(maxsize=64)
def team_learner(program: Program, sizes: tuple[int, ...]) -> Any:
    """One for which an entry stands for a team of identical arms."""
    program.check_ends()
    return first_learner(program, _Teams(np.array(sizes, dtype=float)))


def _flat(array: Any, shape: tuple[int, ...]) -> Any:
    return np.broadcast_to(array, shape).reshape(shape[0], -1)


class _Block(NamedTuple):
    cells: Floats
    outcomes: Floats
    repeats: int
    played: int  # rounds before it


class Leaping:
    """Arrays here have the axes (teams, rows of the block, passes through it)."""

    def __init__(self, program: Program) -> None:
        self.program, self.traits = program, program.traits
        ((name, self.increment),) = self.traits.increments.items()
        # Whether a shift common to all the standings changes nothing.
        self._is_relative = self.increment.operator == "*" or name in self.traits.shift_free

    def costs(self, plan: Plan) -> list[float]:
        """Of each block. NaN where the rule seems to be undefined."""
        standing, played, costs = np.zeros(len(plan.sizes)), 0, []
        with np.errstate(all="ignore"):
            for rows, repeats in (block for phase in plan.phases for block in phase.blocks()):
                cost, standing = self._block(plan, rows, repeats, standing, played)
                played += len(rows) * repeats
                costs.append(float(cost))
        return costs

    def _block(self, plan: Plan, rows: Floats, repeats: int, standing: Any, played: int) -> tuple[Any, Any]:
        """The cost of a block and the standing after it. Neighbours that it treats alike play as one team."""
        cells = rows[:, :-1].T
        splits = (cells[1:] != cells[:-1]).any(axis=1) | (standing[1:] != standing[:-1])
        leads = np.concatenate([[True], splits | (not self.traits.anonymous)])
        start = team_learner(self.program, tuple(np.add.reduceat(plan.sizes, np.flatnonzero(leads)).tolist()))
        block = _Block(cells[leads, :, np.newaxis], rows[:, -1:], repeats, played)
        paid, after = self._repeated(block, start, standing[leads])
        return paid, after[leads.cumsum() - 1]

    def _repeated(self, block: _Block, start: Any, standing: Any) -> tuple[Any, Any]:
        """Sample the passes through the block, more closely wherever the learner changes its mind."""
        forgets = self._is_relative or self.traits.eliminating
        settles = forgets and self.program.time_free and block.repeats > 2
        if settles and not np.ptp(self._steps(block.cells, start, 1).sum(1), 0).any():
            quadrature = Quadrature([0, 1], block.repeats)  # every pass after the first meets the same state
        else:
            quadrature = quadrature_for(block.repeats)
        tolerance = self.program.horizon**0.5 / 1000  # for one panel of a sum: small beside any regret
        for _ in range(MAX_REFINEMENTS):
            paid, after = self._passes(block, quadrature, start, standing)
            cost = quadrature.total(paid)
            if (finer := quadrature.finer(paid, tolerance)) is None:
                break
            quadrature = finer
        return cost, after

    def _passes(self, block: _Block, quadrature: Quadrature, start: Any, standing: Any) -> tuple[Any, Any]:
        """The cost of the passes at the quadrature's nodes, and the standing after the last of all."""
        cells, outcomes, repeats, played = block
        rows, t = cells.shape[1], 1
        if not self.program.time_free:
            t = played + 1 + rows * quadrature.nodes + np.arange(rows)[:, np.newaxis]
            t = np.minimum(t, self.program.horizon)
        steps = self._steps(cells, start, t)
        laps = steps.sum(axis=1)
        if self._is_relative:
            laps = laps - laps.min(axis=0)  # a common shift would only cost digits
        if laps.shape[1] == 1:
            before, after = laps * quadrature.nodes, laps[:, 0] * repeats
        else:
            before, after = quadrature.before(laps), quadrature.total(laps)
        standings = (standing[:, np.newaxis] + before)[:, np.newaxis] + (steps.cumsum(axis=1) - steps)
        shape = np.broadcast_shapes(standings.shape, np.shape(t))
        learner = start.at((self._state(start, _flat(standings, shape)),), self._rounds(t, shape))
        paid = self._paid(learner, _flat(cells, shape), np.broadcast_to(outcomes, shape[1:]).ravel())
        return np.broadcast_to(paid, math.prod(shape[1:])).reshape(shape[1:]).sum(axis=0), standing + after

    def _rounds(self, t: Any, shape: tuple[int, ...]) -> Any:
        return t if self.program.time_free else np.broadcast_to(t, shape[1:]).ravel()

    def _steps(self, cells: Any, start: Any, t: Any) -> Any:
        """What each row adds to the standing, when it is played in round t."""
        if self.traits.summing:
            return cells
        shape = np.broadcast_shapes(cells.shape, np.shape(t))
        costs = _flat(cells, shape)
        amounts = start.at(start.state, self._rounds(t, shape)).value(self.increment.amount, {COST: costs})
        amounts = np.broadcast_to(amounts, costs.shape).reshape(shape)
        return amounts if self.increment.operator == "+" else -np.log(amounts)

    def _state(self, start: Any, standing: Any) -> Any:
        (first,) = start.state
        if self.increment.operator == "*":
            return first * np.exp(standing.min(axis=0) - standing)
        return standing if self.traits.summing else first + standing

    def _paid(self, learner: Any, cells: Any, outcomes: Any) -> Any:
        """In the advice game `cells` marks the experts that are wrong."""
        if self.program.rule.game == "advice":
            return abs(learner.predict(abs(cells - outcomes)) - outcomes)
        return learner.machine.arithmetic.mean(learner.distribution(), cells)
