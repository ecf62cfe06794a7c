"""The best sequence of arms that switches only so many times."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfReach
from regretkit_reference.instance import Block, Table

MAX_CELLS = 20_000_000


def best_switching(table: Table, switches: int, budget: Budget) -> Fraction:
    """Its total cost, by dynamic programming in whole numbers."""
    stretches, denominator = _stretches(table)
    if switches >= len(stretches) - 1:
        return Fraction(int(stretches.min(axis=1).sum()), denominator)
    totals = np.vstack([stretches[:1] * 0, stretches.cumsum(axis=0)])
    least = totals.min(axis=1)  # over the first so many stretches, with no switch
    for _ in range(switches):
        budget.check()
        # Come as cheaply as possible to some stretch, and keep to one arm from there.
        better = (totals + np.minimum.accumulate(least[:, np.newaxis] - totals)).min(axis=1)
        if np.array_equal(better, least):
            break
        least = better
    return Fraction(int(least[-1]), denominator)


def _stretches(table: Table) -> tuple[NDArray[Any], int]:
    """Each arm's cost in each stretch. Nothing is gained by a switch while one row repeats."""
    if not table.horizon:
        return np.zeros((1, 1), dtype=np.int64), 1
    blocks = [
        block if block.cells.dtype.kind in "iu" else Block.of(block.rows(), block.repeat)
        for block in table.blocks
    ]
    denominator = math.lcm(*(block.denominator for block in blocks))
    scaled = [block.cells.astype(object) * (denominator // block.denominator) for block in blocks]
    if table.advice:
        scaled = [abs(cells[:, :-1] - cells[:, -1:]) for cells in scaled]
    arms = list({tuple(column): arm for arm, column in enumerate(np.vstack(scaled).T.tolist())}.values())
    if len(arms) * sum(block.rounds if len(block.cells) > 1 else 1 for block in blocks) > MAX_CELLS:
        raise OutOfReach("the table is too long to find its best sequence of arms")
    kind = np.int64 if max(abs(cells).max() for cells in scaled) * table.horizon < 2**60 else object
    parts = (
        np.tile(cells, (block.repeat, 1)) if len(cells) > 1 else cells * block.repeat
        for block, cells in zip(blocks, (cells[:, arms].astype(kind) for cells in scaled), strict=True)
    )
    return np.vstack(list(parts)), denominator
