"""How a refuted bound falls behind when its witness is stretched. It describes; it makes no verdict."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from regretkit_proofs.kernel import Rejected
from regretkit_proofs.witness import Witness, confirm
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.formula import Comparison, Symbol, Term
from regretkit_reference.formula.algebra import sum_of, summands
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.instance import Block, Table
from regretkit_reference.numbers import Enclosure

STEP = 8  # from one size to the next
LEAST_HORIZON, LEAST_ARMS = 128, 64
WIDENING = 1.05  # of the ratio between the sides, at each step
_WRITTEN_OUT = 64  # rows, the most that are each stretched into a phase

_COST, _MISTAKES, _BEST = map(Symbol, ("cost", "mistakes", "best"))
_POWERS = {1: "is linear in {}", 1 / 2: "grows like sqrt({})", 0: "grows like log({})"}

Family = Callable[[int], Table]  # from 0, 1 or 2 steps up


class Sample(NamedTuple):
    size: int
    paid: float
    bound: float


@dataclass(frozen=True)
class Growth:
    """Certified values at three sizes, each of which refutes the claim."""

    paid: str  # what is bounded
    variable: str  # K or T
    family: str
    samples: tuple[Sample, ...]

    def __str__(self) -> str:
        sizes, paid, bounds = zip(*self.samples, strict=True)
        return (
            f"{self.paid} {_pace(sizes, paid, self.variable)} on this family, and the bound "
            f"{_pace(sizes, bounds, self.variable)}: {self.family}, at {self.variable} = {sizes[-1]:,} "
            f"they are {_figure(paid[-1])} and {_figure(bounds[-1])}"
        )

    def to_json(self) -> dict[str, Any]:
        samples = [{self.variable: size, "left": paid, "right": bound} for size, paid, bound in self.samples]
        return {"text": str(self), "samples": samples}


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10**4 else f"{number:,.5g}"


def _pace(sizes: Sequence[int], values: Sequence[float], variable: str) -> str:
    """From the increments, so that a constant term does not count."""
    first, second = values[1] - values[0], values[2] - values[1]
    if second <= 1e-3 * abs(values[2]):
        return "does not grow"
    if first <= 0:
        return "grows"
    power = math.log(second / first) / math.log(sizes[2] / sizes[1])
    if named := [words for exponent, words in _POWERS.items() if abs(power - exponent) < 0.04]:
        return named[0].format(variable)
    return f"grows more slowly than log({variable})" if power < 0 else f"grows like {variable}**{power:.2f}"


def about_regret(claim: Claim) -> Comparison:
    """Ascending, and as a bound on regret if it is one that is written in costs or in rewards."""
    goal = claim.goal.ascending()
    parts = list(summands(goal.left - goal.right))
    for x, sign in list(parts):
        if (x, sign) in parts and (x, -sign) in parts:
            parts.remove((x, sign))
            parts.remove((x, -sign))
    for paid in _COST, _MISTAKES:
        if parts.count((paid, 1)) == parts.count((_BEST, -1)) == 1:
            rest = sum_of((x, -sign) for x, sign in parts if (x, sign) not in ((paid, 1), (_BEST, -1)))
            return Comparison(Symbol("regret"), goal.relation, rest)
    return goal


def figure_at(witness: Witness, quantities: Mapping[str, Enclosure], side: Term) -> float:
    """A side of `about_regret`, from a refutation's quantities."""
    values = {name: float(x) for known in (witness.values, quantities) for name, x in known.items()}
    paid = values.get("cost", values.get("mistakes", math.nan))
    return float(approximate(side, {"regret": paid - values.get("best", math.nan), **values}))


def growth(witnesses: Sequence[Witness], budget: Budget) -> Growth | None:
    """On a family of the first witness that has one. They are all of one claim."""
    goal = about_regret(witnesses[0].claim)
    if goal.relation not in ("<", "<=") or not witnesses[0].claim.quantities(goal.left):
        return None
    for witness in witnesses:
        if isinstance(witness.instance, Table) and witness.support is None:
            found = _widest(witness, witness.instance, goal, budget)
            if found and witness is not witnesses[0]:
                return replace(found, family=found.family.replace("the table", "another table found"))
            if found:
                return found
    return None


def _widest(witness: Witness, table: Table, goal: Comparison, budget: Budget) -> Growth | None:
    begun = []
    for variable, words, family in _families(witness, table):
        sample = partial(_sample, witness, goal, variable, family)
        if (first := sample(0, budget.share(1 / 8))) and (second := sample(1, budget.share(1 / 4))):
            begun.append((_widening(first, second), variable, words, sample, first, second))
    for widening, variable, words, sample, first, second in sorted(begun, key=lambda each: -each[0]):
        if widening > WIDENING and (third := sample(2, budget)) and _widening(second, third) > WIDENING:
            paid = str(goal.left) if len(str(goal.left)) <= 40 else "the smaller side"
            return Growth(paid, variable, words, (first, second, third))
    return None


def _widening(first: Sample, second: Sample) -> float:
    """A bound that only shrinks is not being left behind."""
    return second.paid / first.paid / max(1, second.bound / first.bound)


def _sample(
    witness: Witness, goal: Comparison, variable: str, family: Family, steps: int, budget: Budget
) -> Sample | None:
    with suppress(Rejected, Undecided, InputError):
        table = family(steps)
        values = {**witness.values, "K": Fraction(table.arms), "T": Fraction(table.horizon)}
        stretched = replace(witness, values=values, instance=table)
        found = confirm(stretched, budget).quantities
        paid, bound = (figure_at(stretched, found, side) for side in (goal.left, goal.right))
        if 0 < bound <= paid < math.inf:
            return Sample(int(values[variable]), paid, bound)
    return None


def _families(witness: Witness, table: Table) -> Iterator[tuple[str, str, Family]]:
    blocks = [block for block in table.blocks if block.rounds]
    horizon = table.horizon
    scale = (
        Fraction(-(-LEAST_HORIZON // horizon)) if horizon < LEAST_HORIZON * STEP**2 else Fraction(1, STEP**2)
    )

    def stretched(kept: Sequence[Block], scaled: Sequence[Block], steps: int) -> Table:
        factor = scale * STEP**steps
        longer = (replace(block, repeat=max(1, round(block.repeat * factor))) for block in scaled)
        return Table.of(*kept, *longer, advice=table.advice)

    yield "T", "with each part of the table repeated", partial(stretched, [], blocks)
    if len(blocks) > 1:
        yield "T", "with the last part of the table repeated", partial(stretched, blocks[:-1], blocks[-1:])
    if horizon <= _WRITTEN_OUT:
        rows = [Block.of([row]) for row in table.rows()]
        if any(len(block.cells) > 1 for block in blocks):
            yield "T", "with each row of the table repeated", partial(stretched, [], rows)
        if len(blocks) > 1:
            yield "T", "with the table repeated", partial(stretched, [], [Block.of(table.rows())])
    if horizon * table.arms <= 4 * _WRITTEN_OUT and not table.advice:
        turns = Block.of(row[turn:] + row[:turn] for turn in range(table.arms) for row in table.rows())
        yield "T", "with the table repeated and its arms taking turns", partial(stretched, [], [turns])
    if witness.comparator is None and sum(block.cells.size for block in blocks) <= 10**4:
        yield "K", "with more copies of one arm of the table", partial(_widened, table, blocks)


def _widened(table: Table, blocks: Sequence[Block], steps: int) -> Table:
    """The last part is longer too, since more arms take longer to tell apart."""
    columns = list(map(tuple, np.vstack([block.cells for block in blocks]).T.tolist()))[: table.arms]
    commonest = max(range(table.arms), key=lambda arm: (columns.count(columns[arm]), sum(columns[arm])))
    copies = max(LEAST_ARMS, table.arms) * STEP**steps - table.arms
    arms = [*range(table.arms), *[commonest] * copies, *[table.arms] * table.advice]
    *wider, last = (replace(block, cells=block.cells[:, arms]) for block in blocks)
    return Table.of(*wider, replace(last, repeat=last.repeat * STEP), advice=table.advice)
