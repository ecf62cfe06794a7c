"""A learner and its tracker in certified numbers: along one table, or down every branch of a game."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from regretkit_reference.adversary import Row
from regretkit_reference.arithmetics.teams import Teams
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, OutOfReach
from regretkit_reference.formula import Term
from regretkit_reference.games.reach import check_reach, forecast
from regretkit_reference.games.rounds import (
    FEW_BRANCHES,
    MAX_FOLLOWED,
    Response,
    check_advice,
    check_width,
    costs_of,
    moves_of,
    responses,
)
from regretkit_reference.instance import Block, Table
from regretkit_reference.numbers import Real, Reals, bare
from regretkit_reference.quantities.match import Value
from regretkit_reference.quantities.tracker import Memory, Tracker
from regretkit_reference.shortcuts.players import check_bits

_ROUND_SECONDS = 1e-5  # less than any machine takes
_LEAST_SAVING = 4  # arms for each team, below which the arms are played one by one


class PartialRun(NamedTuple):
    chance: Real
    learner: Any  # None where no term needs one
    memory: Memory
    sums: list[Value]
    recalled: Hashable = None  # by the adversary


def plus(total: Any, more: Any) -> Value:
    """Exact sums would grow without limit."""
    total = total + more
    return Reals(map(bare.short, total.values)) if isinstance(total, Reals) else total


def added(sums: Sequence[Value], increments: Sequence[Value]) -> list[Value]:
    return [plus(total, more) for total, more in zip(sums, increments, strict=True)]


def tracked(
    tracker: Tracker, memory: Memory, t: int, learner: Any, row: Row, costs: Reals, action: int | None
) -> tuple[Memory, list[Value]]:
    if tracker.match.tuned.game == "advice":
        guess = None if action is None else Real.of(action)
        return tracker.step(memory, t, guess, advice=Reals.of(row[:-1]), outcome=Real.of(row[-1]))
    drawn = {} if action is None else {"arm": action, "seen": costs[action]}
    return tracker.step(memory, t, learner and learner.distribution(), costs=costs, **drawn)


def _exact(values: Sequence[Value]) -> tuple[Hashable, ...] | None:
    keys = tuple(x.key() if isinstance(x, Reals) else x.exact for x in values)
    return None if None in keys else keys


def _key(tracker: Tracker, learner: Any, memory: Memory, sums: Sequence[Value] = ()) -> Hashable:
    """Branches with one key go on alike."""
    keys = () if learner is None else learner.key(), _exact([*tracker.held(memory), *sums])
    return object() if None in keys else keys


def teams_in(table: Table, *vectors: Sequence[Any]) -> tuple[Teams, Table] | None:
    """The teams of arms that agree in the table and in the vectors, and the table of their captains."""
    if (
        table.advice
        or not table.blocks
        or table.arms < 2 * _LEAST_SAVING
        or any(block.cells.dtype == object for block in table.blocks)
    ):
        return None
    columns = ([column.tobytes() for column in block.cells.T] for block in table.blocks)
    kinds = list(zip(*columns, *vectors, strict=True))
    if len((teams := Teams(kinds)).captains) * _LEAST_SAVING > table.arms:
        return None
    blocks = (
        Block(block.cells[:, teams.captains], block.denominator, block.repeat) for block in table.blocks
    )
    return teams, Table(len(teams.captains), tuple(blocks))


def along(table: Table, learner: Any, tracker: Tracker, budget: Budget) -> PartialRun:
    """The one run of a learner whose state follows from the table."""
    if learner is not None:
        check_advice(learner.game, table)
    branch, played = PartialRun(Real.of(1), learner, tracker.start, tracker.zeros()), 0
    for block in table.blocks:
        branch = _through(block, played, branch, tracker, budget)
        played += block.rounds
    return branch


def _through(block: Block, played: int, branch: PartialRun, tracker: Tracker, budget: Budget) -> PartialRun:
    """Once a pass ends in the state that it began in, every other pass is the same."""
    rows = [(row, costs_of(row, tracker.match.adversary.advice)) for row in block.rows()]
    learner, memory, sums = branch.learner, branch.memory, branch.sums
    for done in range(block.repeat):
        left = block.repeat - done - 1
        looks = left > 1 and done.bit_count() <= 1 and not tracker.is_timed
        before, gained = _key(tracker, learner, memory) if looks else None, tracker.zeros()
        for t, (row, costs) in enumerate(rows, played + done * len(rows) + 1):
            budget.check()
            try:
                action, following = (None, None) if learner is None else _only(learner, row, costs)
                memory, increments = tracked(tracker, memory, t, learner, row, costs, action)
            except Imprecise as error:
                check_bits(t, tracker.match.adversary.horizon, error)
                raise
            learner, gained = following, added(gained, increments)
        if looks and before == _key(tracker, learner, memory):
            learner = learner and learner.at(learner.state, played + block.rounds + 1)
            return PartialRun(branch.chance, learner, memory, added(sums, [x * (left + 1) for x in gained]))
        sums = added(sums, gained)
        if done == 64:
            check_reach(left * len(rows), _ROUND_SECONDS, budget)
    return PartialRun(branch.chance, learner, memory, sums)


def _only(learner: Any, row: Row, costs: Reals) -> tuple[int | None, Any]:
    (response,) = responses(learner, row, costs, watched=False)
    return response.action, response.learner


def every_branch(
    tracker: Tracker, apart: Sequence[Term], draws: bool, budget: Budget
) -> tuple[list[PartialRun], list[Value]]:
    """The ends of a game, and the expectation of each sum.

    Branches are kept apart only by the sums in `apart`, so an end's other sums mean nothing.
    """
    adversary = tracker.match.adversary
    learner = tracker.match.tuned.start(adversary.arms, adversary.horizon)
    check_advice(learner.game, adversary)
    check_reach(adversary.horizon, _ROUND_SECONDS, budget)
    places = [tracker.sums.index(x) for x in apart]
    branches = [PartialRun(Real.of(1), learner, tracker.start, tracker.zeros())]
    expected, followed = tracker.zeros(), 0
    for t in range(1, adversary.horizon + 1):
        merged: dict[Hashable, PartialRun] = {}
        for branch in branches:
            for chance, row, costs, response, recalled in _ways(branch, t, tracker, draws, budget):
                memory, increments = tracked(
                    tracker, branch.memory, t, branch.learner, row, costs, response.action
                )
                expected = added(expected, [x * chance for x in increments])
                sums = added(branch.sums, increments)
                key = _key(tracker, response.learner, memory, [sums[place] for place in places]), recalled
                chance = chance + merged[key].chance if key in merged else chance
                merged[key] = PartialRun(chance, response.learner, memory, sums, recalled)
                check_width(t, len(merged), adversary.arms)
        followed += len(merged)
        ahead = forecast(len(branches), len(merged), adversary.horizon - t)
        if len(merged) > FEW_BRANCHES // 10 and followed + ahead > MAX_FOLLOWED // 10:
            raise OutOfReach(f"there are too many branches to follow: {len(merged):,} in round {t}")
        branches = list(merged.values())
    return branches, expected


def _ways(
    branch: PartialRun, t: int, tracker: Tracker, draws: bool, budget: Budget
) -> Iterator[tuple[Real, Row, Reals, Response, Hashable]]:
    adversary = tracker.match.adversary
    for move in moves_of(adversary, t, branch.recalled, branch.learner, budget):
        costs = costs_of(move.row, adversary.advice)
        for response in responses(branch.learner, move.row, costs, adversary.watches or draws):
            budget.check()
            seen = response.action
            recalled = move.memory if seen is None else adversary.recall(move.memory, seen)
            yield branch.chance * move.probability * response.chance, move.row, costs, response, recalled
