"""The rule language on `Linearised` numbers. Whatever they cannot settle raises `Imprecise`."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from functools import partial, reduce
from typing import Any

import numpy as np

from regretkit_reference.arithmetics.batched import BATCH, lacking
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula.evaluation import SIGNS
from regretkit_reference.formula.vocabulary import CHECKED, EACH, KEPT, MEAN, RESCALED, SHARES
from regretkit_reference.numbers import Functions, Real
from regretkit_reference.numbers.batch import LONG, Batch
from regretkit_reference.numbers.linearised import Array, Linearised, Operand

_LONGEST_PRODUCT = 16
_NEAR_ZERO = 2.0**-14  # a base below this has its power bounded, since its logarithm would be too uncertain

_of = Linearised.of


def _truths(mask: Array) -> Linearised:
    return _of(Batch.integers(mask))


def _compared(signs: tuple[int, ...], left: Linearised, right: Linearised) -> Linearised:
    return _truths(np.isin((left - right).signs(), signs))


def _choose(condition: Operand, *branches: Callable[[], Operand]) -> Linearised:
    holds = _of(condition).centre == 1
    try:
        if holds.all() or not holds.any():
            return _of(branches[0 if holds.all() else 1]()).spread(holds.shape)
        return _of(branches[0]()).where(holds, _of(branches[1]()))
    except Undefined:
        raise Imprecise("only a single round can say which branch is taken") from None


def _not_negative(x: Linearised) -> Linearised:
    """As with balls, only an entry that is surely negative is a fault."""
    if (x.centre < -x.reach).any():
        raise Imprecise("a number may be negative")
    return x


def _power(base: Operand, exponent: Operand) -> Linearised:
    whole = exponent.exact if isinstance(exponent, Real) else None
    base, exponent = _of(base), _of(exponent)
    if whole is not None and whole.denominator == 1 and 1 <= abs(whole) <= _LONGEST_PRODUCT:
        return reduce(operator.mul, [base if whole > 0 else _of(1) / base] * abs(int(whole)))
    least = min(math.floor((exponent.centre - 2 * exponent.reach).min()), _LONGEST_PRODUCT)
    top = _not_negative(base).size + base.reach
    small = (top < _NEAR_ZERO) & (least >= 1)
    bound = _of(0).widened(reduce(operator.mul, [top * small] * max(least, 1)))
    return bound.where(small, (_of(1).where(small, base).log() * exponent).exp())


def _shares(weights: Linearised) -> Linearised:
    if not ((total := weights.sum()).signs() > 0).all():
        raise Imprecise("a total may be negative")
    return weights / total


def _project(point: Linearised) -> Linearised:
    """Cut at a level guessed from the centres. The true one is no further off than the sum is from 1."""
    ranked = -np.sort(-point.centre, axis=0)
    counts = np.arange(1, len(ranked) + 1)[:, np.newaxis]
    above = point.centre > ((ranked.cumsum(axis=0) - 1) / counts).max(axis=0)
    level = (point.where(above, _of(0)).sum() - 1) / _truths(above).sum()
    cut = (point - level).greater(0)
    excess = cut.sum() - 1
    if not (distance := excess.size + excess.reach).max() < 0.5:
        raise Imprecise("a projection is too uncertain for floating point")
    return cut.widened(distance)


def _checked(distribution: Linearised) -> Linearised:
    excess = _not_negative(distribution).sum() - 1
    if (excess.size > excess.reach).any():
        raise Imprecise("the play may not be a distribution")
    return distribution


def _lifted(function: Callable[..., Linearised], *operands: Operand) -> Linearised:
    return function(*map(_of, operands))


_ON_NUMBERS: dict[str, Callable[..., Linearised]] = {
    **{relation: partial(_compared, signs) for relation, signs in SIGNS.items()},
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "exp": Linearised.exp,
    "log": Linearised.log,
    "sqrt": lambda x: (x.log() / 2).exp(),
    "abs": lambda x: x.greater(-x),
    "min": lambda x, y: -(-x).greater(-y),
    "max": Linearised.greater,
    "and": lambda x, y: _truths((x.centre == 1) & (y.centre == 1)),
    "or": lambda x, y: _truths((x.centre == 1) | (y.centre == 1)),
    "sum_i": Linearised.sum,
    "min_i": lambda x: -(-x).max(),
    "max_i": Linearised.max,
    "proportional": lambda weights: _shares(_not_negative(weights)),
    "project": _project,
    SHARES: _shares,
    MEAN: lambda distribution, costs: (distribution * costs).sum(),
    CHECKED: _checked,
    KEPT: lambda x: x,
    RESCALED: _shares,
}
FUNCTIONS: Functions = {
    **{name: partial(_lifted, function) for name, function in _ON_NUMBERS.items()},
    "**": _power,
    "if": _choose,
    EACH: lambda arms, number: _of(number).spread((int(arms.value.p), 1)),
}


class Linearising:
    def scalar(self, number: Real) -> Real:
        return number  # so that an exponent is still known to be whole

    def vector(self, numbers: Iterable[Any]) -> Linearised:
        return _of(BATCH.vector(numbers, LONG))

    def functions(self, jumps: bool) -> Functions:
        return defaultdict(lambda: lacking, FUNCTIONS)


def can_linearise(functions: Set[str]) -> bool:
    return functions <= FUNCTIONS.keys()
