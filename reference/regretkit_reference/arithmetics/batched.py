"""The rule language on certified arrays. Whatever they cannot settle raises `Imprecise`."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from functools import partial, reduce
from typing import Any

import numpy as np

from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula.evaluation import SIGNS
from regretkit_reference.formula.vocabulary import BIT, CHECKED, EACH, SHARES
from regretkit_reference.numbers import Functions, Real
from regretkit_reference.numbers.batch import Batch

_LONGEST_PRODUCT = 16


def _selected(select: Callable[[Any, Any], Any], *operands: Batch | Real) -> Batch:
    """Each entry is one operand's. Both ends of its interval grow with an entry, so the bounds carry over."""
    first, second = map(Batch.of, operands)
    bounds = max(first.relative, second.relative), max(first.absolute, second.absolute)
    return Batch(select(first.array, second.array), *bounds)


def _power(base: Batch | Real, exponent: Batch | Real) -> Batch:
    whole = exponent.exact if isinstance(exponent, Real) else None
    if whole is not None and whole.denominator == 1 and 1 <= whole <= _LONGEST_PRODUCT:
        return reduce(operator.mul, [Batch.of(base)] * int(whole))
    if isinstance(base, Real) and base.exact == 0:
        counts = Batch.of(exponent)
        if not (counts.whole and counts.range[0] >= 0):
            raise Imprecise("a power of 0 needs an exact exponent")
        return Batch.integers(counts.array == 0)
    return (Batch.of(base).log() * exponent).exp()


def _compared(signs: tuple[int, ...], left: Batch | Real, right: Batch | Real) -> Batch:
    return Batch.integers(np.isin((Batch.of(left) - right).signs(), signs))


def _choose(condition: Batch | Real, *branches: Callable[[], Batch | Real]) -> Batch:
    holds = Batch.of(condition).array == 1
    try:
        if holds.all() or not holds.any():
            chosen = Batch.of(branches[0 if holds.all() else 1]())
            return _selected(partial(np.where, holds), chosen, chosen)
        return _selected(partial(np.where, holds), *(branch() for branch in branches))
    except Undefined:
        raise Imprecise("only a single round can say which branch is taken") from None


def _each(arms: Real, number: Batch | Real) -> Batch:
    scalar = Batch.of(number)
    return Batch(np.zeros((int(arms.value.p), 1)) + scalar.array, scalar.relative, scalar.absolute)


def _proportional(weights: Batch) -> Batch:
    if weights.range[0] < 0:
        raise Imprecise("a weight may be negative")
    return weights / weights.sum()


def _checked(distribution: Batch) -> Batch:
    excess = distribution.sum() - 1
    if distribution.range[0] < 0 or excess.largest > excess.error:
        raise Imprecise("the play may not be a distribution")
    return distribution


def _bit(guess: Batch | Real) -> Any:
    guess = Batch.of(guess)
    if not (guess.whole and 0 <= guess.range[0] <= guess.range[1] <= 1):
        raise Imprecise("the guess may not be 0 or 1")
    return guess.array


def lacking(*operands: Any) -> Batch:
    raise Imprecise("arrays do not have this function")


FUNCTIONS: Functions = {
    **{relation: partial(_compared, signs) for relation, signs in SIGNS.items()},
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": _power,
    "neg": operator.neg,
    "exp": Batch.exp,
    "log": Batch.log,
    "sqrt": Batch.sqrt,
    "abs": lambda x: Batch(abs(x.array), x.relative, x.absolute),
    "min": partial(_selected, np.minimum),
    "max": partial(_selected, np.maximum),
    "and": partial(_selected, np.minimum),
    "or": partial(_selected, np.maximum),
    "if": _choose,
    "sum_i": Batch.sum,
    "min_i": Batch.min,
    "max_i": Batch.max,
    "proportional": _proportional,
    "leader": lambda levels: Batch.integers(np.arange(levels.size)[:, np.newaxis] == levels.argmin()),
    "vote": lambda weights, advice: Batch.integers(weights.dot(2 * advice - 1).signs() >= 0),
    SHARES: lambda weights: weights / weights.sum(),
    EACH: _each,
    CHECKED: _checked,
    BIT: _bit,
}


class Batched:
    """A vector starts as a batch of one, and widens by broadcasting."""

    def scalar(self, number: Real) -> Real:
        return number  # it is rounded when it meets a batch, to the batch's type

    def vector(self, numbers: Iterable[Any], kind: Any = np.float64) -> Batch:
        numbers = list(numbers)
        if all(type(number) is int for number in numbers):
            return Batch.integers(np.array(numbers)[:, np.newaxis])
        entries = [Batch.of(number, kind) for number in numbers]
        if any(np.ndim(entry.array) for entry in entries):
            raise Imprecise("a vector that changes with the round must be worked out in each")
        array = np.array([[entry.array] for entry in entries], dtype=kind)
        return Batch(array, max(e.relative for e in entries), max(e.absolute for e in entries))

    def functions(self, jumps: bool) -> Functions:
        return defaultdict(lambda: lacking, FUNCTIONS)


BATCH = Batched()


def can_batch(functions: Set[str]) -> bool:
    return functions <= FUNCTIONS.keys()
