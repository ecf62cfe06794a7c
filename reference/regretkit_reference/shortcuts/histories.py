"""Every table of a small space, in certified numbers. Histories that lead to one state go on as one."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import chain, product
from typing import Any, NamedTuple

from regretkit_reference.adversary import Row
from regretkit_reference.algorithms import Program, Traits, Tuned, first_learner
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfReach
from regretkit_reference.games.rounds import responses
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Real, Reals
from regretkit_reference.space import Space, table_of

MAX_STEPS = 300_000
FEW_MOVES = 256  # with no more, a few rounds cheaply show how fast the histories multiply
Cells = tuple[int, ...]  # costs times the grid; in the advice game, 1 for the experts that are wrong


class Optimum(NamedTuple):
    table: Table
    upper: Fraction  # certified: no table of the space forces more regret


class History(NamedTuple):
    cost: Real  # the most that the learner can have paid on the way here
    learner: Any
    columns: tuple[Cells, ...]  # a way here on which it pays that much
    outcomes: Cells  # on that way, in the advice game

    def best(self, grid: int) -> Fraction:
        return Fraction(min(map(sum, self.columns)), grid)

    @property
    def rows(self) -> list[Cells]:
        return list(zip(*self.columns, strict=True))


def grid_of(tuned: Tuned, space: Space) -> int:
    return 1 if tuned.game == "advice" else space.grid or 1


def program_of(tuned: Tuned, space: Space) -> Program:
    return tuned.program(space.arms, space.horizon, binary=grid_of(tuned, space) == 1)


def _outcomes(program: Program) -> tuple[int, ...]:
    """Those worth trying. If only the errors matter, 0 is the worst, since it makes a tie a mistake."""
    return (0, 1) if program.rule.game == "advice" and not program.traits.blind_to_answers else (0,)


def _move_count(tuned: Tuned, space: Space) -> float:
    grid, charged = grid_of(tuned, space), 1 if tuned.game == "bandit" else space.arms
    if charged * math.log(grid + 1) > math.log(MAX_STEPS) or space.arms > MAX_STEPS:
        return math.inf
    rows: int = (grid + 1) ** charged
    return rows * len(_outcomes(program_of(tuned, space)))


def steps(tuned: Tuned, space: Space) -> float:
    """At most how many times `ends` plays a round."""
    if (moves := _move_count(tuned, space)) > MAX_STEPS:
        return math.inf
    program, grid, total = program_of(tuned, space), grid_of(tuned, space), 0.0
    for t in range(space.horizon):
        total += moves * (moves**t if tuned.game == "bandit" else _positions(program, grid, t))
        if total > MAX_STEPS:
            return math.inf
    return total


def worth_trying(tuned: Tuned, space: Space) -> bool:
    """Where `steps` is too many, different tables may still leave the learner in the same state."""
    if steps(tuned, space) <= MAX_STEPS:
        return True
    return _move_count(tuned, space) <= FEW_MOVES and not program_of(tuned, space).traits.order_free


def _forecast(counts: list[int], horizon: int) -> float:
    """The histories in all rounds, if they go on growing as the power of t that fits the last two counts."""
    t = len(counts)
    power = 1 + max(0, math.log(counts[-1] / counts[-2])) / math.log(t / (t - 1))
    growth = math.exp(min(power * math.log(horizon / t), math.log(MAX_STEPS)))
    return sum(counts) + counts[-1] * t * (growth - 1) / power


def _positions(program: Program, grid: int, t: int) -> int:
    """At most how many places there are after t rounds."""
    traits, arms = program.traits, program.arms
    columns = (grid + 1) ** t
    if traits.order_free:
        columns = t * grid + 1 if traits.summing else math.comb(t + grid, t)
    tables: int = math.comb(columns + arms - 1, arms) if traits.symmetric else columns**arms
    return tables if traits.order_free else tables * len(_outcomes(program)) ** t


def _place(traits: Traits, history: History) -> Hashable:
    """Positions with one place have the same totals, and the same future up to the arms' names."""
    if traits.summing:
        kept: list[Any] = list(map(sum, history.columns))
    else:
        kept = [tuple(sorted(column)) if traits.order_free else column for column in history.columns]
    return tuple(sorted(kept) if traits.symmetric else kept), () if traits.order_free else history.outcomes


class GridRow(NamedTuple):
    cells: Cells
    outcome: int
    row: Row
    costs: Reals

    @classmethod
    def of(cls, cells: Cells, outcome: int, grid: int, advice: bool) -> "GridRow":
        costs = tuple(Fraction(cell, grid) for cell in cells)
        row = (*(abs(cost - outcome) for cost in costs), Fraction(outcome)) if advice else costs
        return cls(cells, outcome, row, Reals.of(costs))


def _moves(program: Program, grid: int) -> Callable[[Any], list[GridRow]]:
    """Those to try against a learner. Against a bandit only the arm that it plays need cost anything."""
    arms, advice = program.arms, program.rule.game == "advice"

    @cache
    def charging(played: int) -> list[GridRow]:
        rows = (tuple(cell * (arm == played) for arm in range(arms)) for cell in range(grid + 1))
        return [GridRow.of(cells, 0, grid, advice) for cells in rows]

    if program.rule.game == "bandit":
        return lambda learner: charging((-1 * learner.distribution()).argmin())
    rows = product(product(range(grid + 1), repeat=arms), _outcomes(program))
    every = [GridRow.of(cells, outcome, grid, advice) for cells, outcome in rows]
    return lambda _: every


def _state(history: History) -> Hashable:
    """Positions with one state have the same totals and the same future. An inexact state stands alone."""
    key = history.learner.key()
    return id(history) if key is None else (key, tuple(map(sum, history.columns)))


def _merged(histories: Iterable[History], place: Callable[[History], Hashable]) -> list[History]:
    merged: dict[Hashable, History] = {}
    for new in histories:
        old = merged.setdefault(here := place(new), new)
        if old is not new:
            dearer = new if float(new.cost) > float(old.cost) else old
            merged[here] = dearer._replace(cost=old.cost.max(new.cost))
    return list(merged.values())


def ends(tuned: Tuned, space: Space, budget: Budget) -> list[History]:
    """Every history that the game can end in; against a bandit, each that may have the most regret."""
    program, grid = program_of(tuned, space), grid_of(tuned, space)
    moves = _moves(program, grid)
    cap = math.inf if space.best_at_most is None else space.best_at_most * grid
    most_positions = MAX_STEPS / _move_count(tuned, space) if steps(tuned, space) > MAX_STEPS else math.inf

    def following(history: History) -> Iterator[History]:
        for move in moves(history.learner):
            budget.check()
            columns = tuple((*past, cell) for past, cell in zip(history.columns, move.cells, strict=True))
            if min(map(sum, columns)) <= cap:
                (response,) = responses(history.learner, move.row, move.costs, False)
                outcomes = (*history.outcomes, move.outcome)
                yield History(history.cost + response.cost, response.learner, columns, outcomes)

    histories = [History(Real.of(0), first_learner(program), ((),) * space.arms, ())]
    counts = [1]
    for t in range(1, space.horizon + 1):
        histories = _merged(chain.from_iterable(map(following, histories)), partial(_place, program.traits))
        if t < space.horizon and not program.traits.order_free:
            histories = _merged(histories, _state)
            counts.append(len(histories))
            if _forecast(counts, space.horizon) > most_positions:
                raise OutOfReach(f"there are too many states at K = {space.arms:,}, T = {space.horizon:,}")
    return histories


def optimum(tuned: Tuned, space: Space, budget: Budget) -> Optimum:
    grid = grid_of(tuned, space)
    regrets = [(history.cost - history.best(grid), history) for history in ends(tuned, space, budget)]
    _, worst = max(regrets, key=lambda pair: float(pair[0]))
    upper = reduce(Real.max, (regret for regret, _ in regrets)).enclosure().upper
    return Optimum(table_of(worst.rows, grid, worst.outcomes if tuned.game == "advice" else None), upper)
