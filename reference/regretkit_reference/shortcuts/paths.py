"""A bandit learner on a table, over all the paths that its draws can take."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfReach
from regretkit_reference.games.reach import check_reach, forecast, is_negligible
from regretkit_reference.games.rounds import costs_of
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Enclosure, Real, Reals, bare

MAX_WORK = 5_000_000  # in arms touched: about ten seconds
_OVERHEAD = 12  # of one step, in the same unit


class Path(NamedTuple):
    chance: Real
    learner: Any
    charged: frozenset[int]  # the arms whose draws have changed the learner


def paths_cost(tuned: Tuned, table: Table, budget: Budget) -> tuple[Real, Reals]:
    """The learner's expected cost, and each arm's total."""
    program = tuned.program(table.arms, table.horizon)
    step = table.arms + _OVERHEAD
    if table.horizon * step > MAX_WORK:
        raise _too_many(table)
    check_reach(table.horizon * table.arms, 1e-6, budget)
    twins = _twins(table) if program.traits.symmetric else list(range(table.arms))
    (low, high), time_free = table.as_costs().extremes(), program.time_free
    # A path's name stands for the draws that changed the learner, so paths of one name are in one state.
    names: dict[Hashable, int] = {}
    paths = {0: Path(Real.of(1), tuned.start(table.arms, table.horizon), frozenset())}
    cost, work = Real.of(0), 0
    for t, row in enumerate(table.rows(), 1):
        costs, left = costs_of(row, table.advice), table.horizon - t
        unseen = Real.of(Enclosure(low * left, high * left))
        following: dict[int, Path] = {}
        for name, path in paths.items():
            budget.check()
            distribution = path.learner.distribution()
            cost += path.chance * distribution.dot(costs)
            for arm, copies in _draws(twins, path.charged) if left else ():
                if bare.is_zero(distribution.values[arm]):
                    continue
                chance = path.chance * distribution[arm] * copies
                if is_negligible(chance):
                    cost += chance * unseen
                    continue
                learner = path.learner.after(arm, costs[arm])
                changed = not all(map(_is_same, learner.state, path.learner.state))
                draw = name, arm, str(costs.values[arm]), 0 if time_free else t
                child = names.setdefault(draw, len(names) + 1) if changed else name
                if (known := following.get(child)) is not None:
                    following[child] = known._replace(chance=known.chance + chance)
                else:
                    charged = path.charged | {arm} if changed else path.charged
                    following[child] = Path(chance, learner, charged)
                if (work := work + step) + len(following) * step * (left - 1) > MAX_WORK:
                    raise _too_many(table)
        if len(following) > 500 and forecast(len(paths), len(following), left - 1) * step > MAX_WORK:
            raise _too_many(table)
        paths = following
    return cost, Reals.of(table.totals())


def _is_same(first: Real | Reals, second: Real | Reals) -> bool:
    before, after = (x.values if isinstance(x, Reals) else (x.value,) for x in (first, second))
    return all(x is y or bare.identity(x) == bare.identity(y) for x, y in zip(before, after, strict=True))


def _too_many(table: Table) -> OutOfReach:
    return OutOfReach(
        f"a bandit learner has too many paths to follow at K = {table.arms}, T = {table.horizon:,}"
    )


def _draws(twins: list[int], charged: frozenset[int]) -> Iterator[tuple[int, int]]:
    """Each arm worth drawing, and how many it stands for: twins never charged are interchangeable."""
    kinds = [arm if arm in charged else ~twin for arm, twin in enumerate(twins)]
    copies = Counter(kinds)
    return ((arm, copies.pop(kind)) for arm, kind in enumerate(kinds) if kind in copies)


def _twins(table: Table) -> list[int]:
    """For each arm, the first one with the same column."""
    first: dict[Hashable, int] = {}
    columns = (tuple(tuple(b.cells[:, arm].tolist()) for b in table.blocks) for arm in range(table.arms))
    return [first.setdefault(column, arm) for arm, column in enumerate(columns)]
