"""Players that take a whole stretch of rows at once, in certified arrays."""

from collections import Counter
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from regretkit_reference.algorithms import Tuned, Voter
from regretkit_reference.arithmetics.batched import BATCH, can_batch
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise
from regretkit_reference.formula import Term
from regretkit_reference.formula.vocabulary import COST
from regretkit_reference.games.reach import floats_suffice
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Real, Reals
from regretkit_reference.numbers.batch import LONG, Batch, Unsure
from regretkit_reference.numbers.limbs import Limb, Totals, split
from regretkit_reference.shortcuts.players import (
    ARRAY_RADIUS,
    PlainPlayer,
    TablePlayer,
    exact_rows,
    paid,
    row_costs,
)

_FEW_CALLS = 8  # close ones, which are quicker to settle one by one


def _dot(distribution: Batch, limbs: list[Limb]) -> Real:
    cost = sum((distribution.dot(Batch(digits)).total() * scale for digits, scale in limbs), Real.of(0))
    allowed = ARRAY_RADIUS * limbs[0].digits.shape[1] if floats_suffice() else 0
    if cost.exact is None and not cost.value.rad() < allowed:
        raise Imprecise("floating point is too coarse for these rounds")
    return cost


def value_of_limbs(limbs: list[Limb], kind: Any = np.float64) -> Batch:
    first, *rest = (Batch(digits.astype(kind, copy=False)) * scale for digits, scale in limbs)
    return sum(rest, first)


class SummingPlayer(TablePlayer):
    """Needs no state but the exact totals, so no error passes from one stretch to the next."""

    @property
    def has_arrays(self) -> bool:
        # Arrays give a deterministic learner's cost exactly, so they serve at any precision.
        return can_batch(self.traits.functions) and (floats_suffice() or self.traits.deterministic)

    def learner(self) -> Any:
        return self.start.leap(self.totals.reals(), self.played)

    def one_by_one(self, cells: NDArray[Any], denominator: int) -> Real:
        learner, cost = self.learner(), Real.of(0)
        for row in exact_rows(cells, denominator):
            self.budget.check()
            cost += paid(learner, row, self.advice)
            learner = learner.leap(row_costs(row, self.advice), 1)
        self.count(split(cells, denominator, self.advice))
        return cost

    def at_once(self, cells: NDArray[Any], denominator: int) -> Real:
        limbs = split(cells, denominator, self.advice)
        cost = self._cost_of_rows(cells, denominator, limbs)
        self.count(limbs)
        return cost

    def _cost_of_rows(self, cells: NDArray[Any], denominator: int, limbs: list[Limb]) -> Real:
        gains = [limb.before() for limb in limbs]
        totals = self._shifted(self.totals).batch() + value_of_limbs(gains)
        try:
            return self._cost(totals, cells, limbs)
        except Imprecise as error:
            close = error.runs if isinstance(error, Unsure) and error.runs.shape == (len(cells),) else None
            if self.traits.relative and not totals.whole and (close is None or close.sum() > _FEW_CALLS):
                totals, close = self.totals.behind_in_each(gains, totals.array.argmin(axis=0))
            if close is None or (close.any() and not self.program.time_free):
                raise
        cost, clear = Real.of(0), ~close
        if clear.any():
            rest = [Limb(digits[:, clear], scale) for digits, scale in limbs]
            cost += self._cost(totals.runs(clear), cells[clear], rest)
        exact = self.totals.plus_limbs(Limb(digits[:, close], scale) for digits, scale in gains)
        return cost + self._close_calls(self._shifted(exact), cells[close], denominator)

    def _shifted(self, totals: Totals) -> Totals:
        return totals.behind() if self.traits.relative else totals

    def _cost(self, totals: Batch, cells: NDArray[Any], limbs: list[Limb]) -> Real:
        learner = self.batched.leap(totals, self._rounds(len(cells)))
        if not isinstance(learner, Voter):
            return _dot(learner.distribution(), limbs)
        votes = cells.T != 0
        return Real.of(int(np.count_nonzero(learner.predict(Batch.integers(votes[:-1])) != votes[-1])))

    def _close_calls(self, totals: Totals, cells: NDArray[Any], denominator: int) -> Real:
        """Ties, settled exactly. The same one tends to come up again and again."""
        cases = Counter(
            zip(map(tuple, totals.numerators.T.tolist()), map(tuple, cells.tolist()), strict=True)
        )
        cost = Real.of(0)
        for (numerators, row), count in cases.items():
            learner = self.start.leap(Reals(fmpq(top, totals.denominator) for top in numerators), 0)
            cost += count * paid(learner, Reals.of(row) / denominator, self.advice)
        return cost


class AdditivePlayer(PlainPlayer):
    """Rounding errors pile up in the state from round to round, so its sums and products are long floats."""

    @property
    def has_arrays(self) -> bool:
        return can_batch(self.traits.functions) and floats_suffice()

    def at_once(self, cells: NDArray[Any], denominator: int) -> Real:
        if not self.program.time_free and len(cells) > max(64, self.played):
            # A stretch has one error bound, set by its largest rate, and that error stays in the state.
            raise Imprecise("the rate may change too much within these rounds")
        limbs = split(cells, denominator, self.advice)
        rounds, costs = 1 + self._rounds(len(cells)), value_of_limbs(limbs, LONG)
        fresh = self.batched.at(self.batched.state, rounds)
        during, after = [], []
        for name, now in zip(self.program.lowered.state, self.now.state, strict=True):
            increment = self.traits.increments[name]
            amounts = Batch.of(fresh.value(increment.amount, {COST: costs}), LONG).spread(costs.array.shape)
            course = (
                self._sums(name, now, amounts)
                if increment.operator == "+"
                else self._products(name, now, amounts)
            )
            during.append(course[0])
            after.append(course[1])
        cost = _dot(fresh.at(tuple(during), rounds).distribution(), limbs)
        self.count(limbs)
        self.now = self.now.at(tuple(after), self.played + 1)
        return cost

    def _sums(self, name: Term, now: Reals, amounts: Batch) -> tuple[Batch, Reals]:
        """The vector going into each round, and after the last."""
        first = now - now.min() if name in self.traits.shift_free else now
        sums = amounts.sums()
        return BATCH.vector(first) + sums.runs(slice(-1)).shortened(), now + Reals.of(sums.runs(-1).reals())

    def _products(self, name: Term, now: Reals, factors: Batch) -> tuple[Batch, Reals]:
        heaviest = None
        if name in self.traits.scale_free and now.min() > 0:
            heaviest = max(range(len(now)), key=lambda arm: now[arm].midpoint())
            now = now / now[heaviest].midpoint()
        products = factors.products(heaviest)
        during = BATCH.vector(now) * products.runs(slice(-1)).shortened()
        return during, now * Reals.of(products.runs(-1).reals())


def player_for(tuned: Tuned, table: Table, budget: Budget) -> TablePlayer:
    traits = tuned.program(table.arms, table.horizon).traits
    if traits.summing:
        return SummingPlayer(tuned, table, budget)
    additive = traits.increments and tuned.game == "full"
    return (AdditivePlayer if additive else PlainPlayer)(tuned, table, budget)
