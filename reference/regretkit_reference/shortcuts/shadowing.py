"""A rule with one path on a long table. Machine code plays it, once balls have settled any first ties."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from regretkit_reference.algorithms import Tuned
from regretkit_reference.arithmetics.linearising import in_doubles
from regretkit_reference.compiling import Routine
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula.vocabulary import is_vector
from regretkit_reference.instance import Block, Table
from regretkit_reference.numbers import Real, Reals, precision
from regretkit_reference.numbers.linearised import UNIT
from regretkit_reference.numbers.summing import MOST_ROWS, Sums
from regretkit_reference.shortcuts.ellipsoid import first_shape
from regretkit_reference.shortcuts.players import ARRAY_RADIUS, TRIAL_BITS, PlainPlayer
from regretkit_reference.shortcuts.shadow_loop import PARTS, Method, methods_for, shadow_routine

OPENING, LONG_OPENING = 8, 256  # rounds that balls play first, if the start has ties

_STRETCH_CELLS = 2**22  # between two looks at the budget


def shadowed_cost(tuned: Tuned, table: Table, budget: Budget, insist: bool = False) -> tuple[Real, Reals]:
    """The learner's cost, and each arm's total. With `insist`, balls play for as long as ties last."""
    *quick, last = methods_for(tuned.program(table.arms, table.horizon))
    for method in quick:
        with suppress(Imprecise):
            return _cost(tuned, table, budget, method, LONG_OPENING)
    return _cost(tuned, table, budget, last, table.horizon if insist else LONG_OPENING)


def _cost(tuned: Tuned, table: Table, budget: Budget, method: Method, opening: int) -> tuple[Real, Reals]:
    with precision(TRIAL_BITS):
        player = PlainPlayer(tuned, table, budget)
    try:
        player.program.round(1)
        routine = shadow_routine(player.program, method, any(map(_is_scaled, table.blocks)) or table.advice)
    except Undefined:
        raise Imprecise("only a single round can say where a rule is undefined") from None
    shadow, cost = None, Real.of(0)

    def length() -> int:
        if shadow is None:
            return min(max(OPENING, player.played), MOST_ROWS)
        return min(_STRETCH_CELLS // (table.arms + shadow.shape[0].size // 16) + 1, MOST_ROWS)

    for block in table.blocks:
        start = 0
        while start < block.rounds:
            budget.check()
            block.page_out()  # to make room for the compiler
            cells = block.stretch(start, min(start + length(), block.rounds))
            start += len(cells)
            try:
                trial = shadow or _Shadow(player, method)
                cost, shadow = cost + trial.play(routine, replace(block, cells=cells, repeat=1)), trial
            except Imprecise:
                if shadow or player.played >= opening or player.traits.increments:
                    raise
                with precision(TRIAL_BITS):
                    cost += player.one_by_one(cells, block.denominator)
    return cost, player.totals.reals()


def _is_scaled(block: Block) -> bool:
    return block.denominator != 1 or block.cells.dtype not in (np.float32, np.float64)


class _Shadow:
    """It takes over from a player, and keeps that player's count of rounds and totals."""

    def __init__(self, player: PlainPlayer, method: Method) -> None:
        self.player, names = player, player.program.lowered.state
        self.memory = np.zeros((len(names) + 2, PARTS, player.table.arms))
        for slot, name, value in zip(self.memory, names, player.now.state, strict=False):
            if player.traits.proportional:
                value = _logarithms(value)
            elif name in player.traits.scale_free and (largest := value.max().midpoint()) > 0:
                value = value / largest
            entries = list(value.values) if isinstance(value, Reals) else [value.value]
            are_one = all(x is entries[0] for x in entries)  # as at the start of most rules
            slot[...] = np.transpose([in_doubles(Real(x)) for x in (entries[:1] if are_one else entries)])
        errors = [self.memory[names.index(x), -1, : None if is_vector(x) else 1] for x in method.coupled]
        self.shape, self.width = first_shape([error for each in errors for error in each]), 0.0

    def play(self, routine: Routine, block: Block) -> Real:
        """If it raises, the player has not moved."""
        player, table = self.player, self.player.table
        costs, is_exact = _costs(block.cells, table.advice)
        scale = Real(arb(1, 0 if is_exact else 4 * UNIT)) / block.denominator
        heading = np.array([len(costs), player.played, 1 / table.horizon, *in_doubles(scale)], dtype=float)
        self.memory[-2] = 0
        sums = [Sums(table.arms, block.denominator) for _ in range(1 + player.traits.deterministic)]
        routine.run(table.arms, heading, costs, self.memory, *self.shape, *chain(*(x.arrays for x in sums)))
        centre, offset, rest = self.memory[-2, :, 0].tolist()
        self.width += rest
        if not (np.isfinite(self.memory).all() and self.width < ARRAY_RADIUS * table.horizon):
            raise Imprecise("the rule magnifies rounding errors, or meets a tie")
        totals, *paid = (x.totals() if is_exact else None for x in sums)
        player.skip(totals or block.sums(table.advice), len(costs), 1)
        return paid[0].reals().sum() if paid and paid[0] else Real(arb(centre) + arb(offset, rest))


def _logarithms(weights: Reals) -> Reals:
    """Weights that are only multiplied are kept so, since they may drift apart by more than floats reach."""
    if not weights.min() > 0:
        raise Imprecise("a weight has no logarithm")
    return Reals.of(weight.log() for weight in weights)


def _costs(cells: NDArray[Any], advice: bool) -> tuple[NDArray[np.float64], bool]:
    """Their numerators, and whether those are exact. If not, they are rounded twice at most."""
    if cells.dtype.kind == "f":
        cells = cells.astype(np.result_type(cells, np.float64), copy=False)
        is_exact = cells.dtype == np.float64 and not advice
    else:
        is_exact = max(-int(cells.min()), int(cells.max())) < 2**52
        cells = cells.astype(np.float64 if is_exact else object)
    try:
        with np.errstate(all="raise"):  # a long double that underflowed would pass for an exact 0
            costs = abs(cells[:, :-1] - cells[:, -1:]) if advice else cells
            return np.ascontiguousarray(costs, float), is_exact
    except ArithmeticError:
        raise Imprecise("a cost has too many digits for floating point") from None
