"""The choice of method for a block that repeats, and leaves the learner in another state each time."""

from collections.abc import Iterator
from itertools import chain

from flint import ctx

from regretkit_reference.errors import OutOfReach
from regretkit_reference.games.reach import floats_suffice
from regretkit_reference.instance import Block
from regretkit_reference.numbers import Real
from regretkit_reference.numbers.precision import START_BITS
from regretkit_reference.shortcuts.players import PlainPlayer, TablePlayer
from regretkit_reference.shortcuts.smooth import Drift, Multiplying, totals_drifts
from regretkit_reference.shortcuts.steady import steady_cost

SERIES_BITS = 4_096  # the most for which power series are worth trying

# When a repeated block is not worth unrolling.
STEADY_PASSES = 10_000
SMOOTH_PASSES = 100
SMOOTH_CELLS = 100_000, 1_000  # for each row and group of arms: in place of arrays, and in place of balls


def drifting_cost(player: TablePlayer, block: Block) -> Real | None:
    """The cost of a block without a visit to each round, where that is possible and pays."""
    if player.traits.steady:
        return steady_cost(player, block) if block.repeat >= STEADY_PASSES else None
    if block.repeat < SMOOTH_PASSES:
        return None
    if player.traits.exponential:
        return _smooth_cost(player, block, totals_drifts(player, block, player.traits.exponential))
    if not (isinstance(player, PlainPlayer) and player.traits.proportional and player.program.time_free):
        return None
    if not (passes := Multiplying(player, block)).stays_positive():
        return None
    if (cost := _smooth_cost(player, block, passes.drifts())) is not None:
        player.now = player.now.at((passes.last_weights(),), player.now.t)
    return cost


def _smooth_cost(player: TablePlayer, block: Block, drifts: Iterator[Drift]) -> Real | None:
    worth = SMOOTH_CELLS[0] if floats_suffice() else SMOOTH_CELLS[1] * (ctx.prec / START_BITS) ** 2
    cells = block.repeat * player.table.arms
    if cells < worth or cells < worth * len((first := next(drifts)).levels):
        return None
    if ctx.prec > SERIES_BITS:
        raise OutOfReach(f"{block.repeat:,} repeats cannot be summed with more than {SERIES_BITS:,} bits")
    return sum((drift.cost(block.repeat, player.budget) for drift in chain([first], drifts)), Real.of(0))
