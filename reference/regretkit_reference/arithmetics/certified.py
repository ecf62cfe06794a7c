"""The rule language on `Real` and `Reals`. This file defines what each function of a vector means.

Two balls never show that they are equal. So for a rule that jumps, equal arguments give the very same result,
and arms with one history hold one object, which is known to tie with itself.
"""

import operator
from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial, reduce
from itertools import accumulate, chain, repeat, starmap
from typing import Any

from flint import arb, arb_series, fmpq

from regretkit_reference.arithmetics.identities import Identities
from regretkit_reference.arithmetics.roots import root
from regretkit_reference.errors import Imprecise, Located, Undefined
from regretkit_reference.formula.evaluation import FUNCTIONS, SIGNS
from regretkit_reference.formula.vocabulary import (
    BIT,
    CHECKED,
    EACH,
    ENTRY,
    KEPT,
    MEAN,
    RAISED,
    RESCALED,
    SHARES,
)
from regretkit_reference.numbers import Functions, Real, Reals, bare
from regretkit_reference.numbers.bare import ONE, ZERO, Value

Number = Real | Reals


def _compare(signs: tuple[int, ...], left: Value, right: Value) -> Value:
    return ONE if bare.sign(bare.difference(left, right)) in signs else ZERO


def _on_values(function: Callable[..., Real], *values: Value) -> Value:
    return function(*map(Real, values)).value


_ON_VALUES: dict[str, Callable[..., Value]] = {
    **{name: partial(_on_values, function) for name, function in FUNCTIONS.items()},
    **{relation: partial(_compare, signs) for relation, signs in SIGNS.items()},
    "+": bare.total,
    "-": bare.difference,
    "*": bare.product,
    "/": bare.quotient,
    "**": bare.power,
    "neg": operator.neg,
    "exp": bare.exp,
    "min": bare.least,
    "max": bare.greatest,
    "and": min,
    "or": max,
}
_QUICK = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def _columns(operands: Iterable[Number]) -> list[Iterable[Value]]:
    return [x.values if type(x) is Reals else repeat(x.value) for x in operands]  # type: ignore[union-attr]


def _on_scalars(function: Callable[..., Value], operands: Iterable[Real]) -> Real:
    values = [x.value for x in operands]
    # In python-flint 0.8 a series refuses an operand that it does not know.
    if arb_series in map(type, values):
        values = [bare.ball(value) if type(value) is bare.Logarithm else value for value in values]
    return Real(function(*values))


def _entrywise(function: Callable[..., Value], quick: Callable[..., Value], *operands: Any) -> Number:
    left, right = operands[0], operands[-1]
    if type(left) is Reals:
        if len(operands) == 1:
            return Reals(map(quick, left.values))
        return Reals(map(quick, left.values, right.values if type(right) is Reals else repeat(right.value)))
    if type(right) is Reals:
        return Reals(map(quick, repeat(left.value), right.values))
    return _on_scalars(function, operands)


def _exp(x: Number) -> Number:
    return x.exp() if isinstance(x, Reals) else _on_scalars(bare.exp, [x])


def _carefully(function: Callable[..., Value], *operands: Any) -> Number:
    return (
        _once_for_twins(function, *operands)
        if Reals in map(type, operands)
        else _on_scalars(function, operands)
    )


def _once_for_twins(function: Callable[..., Value], *operands: Number) -> Reals:
    found: dict[Hashable, Value] = {}
    results = []
    for row in zip(*_columns(operands), strict=False):
        key = tuple(map(bare.identity, row))
        if key not in found:
            found[key] = function(*row)
        results.append(found[key])
    return Reals(results)


def _choose(condition: Number, chosen: Callable[..., Number], otherwise: Callable[..., Number]) -> Number:
    if isinstance(condition, Real):
        return chosen() if condition.value else otherwise()
    values = list(condition.values)
    for branch, taken in (chosen, ONE), (otherwise, ZERO):
        if arms := [arm for arm, holds in enumerate(condition.values) if holds == taken]:
            for arm, value in zip(arms, *_columns([branch(arms)]), strict=False):
                values[arm] = value
    return Reals(values)


def _arms(count: Real) -> int:
    return int(count.value.p)


def _listed(arms: Real, *entries: Real) -> Reals:
    if len(entries) != _arms(arms):
        raise Undefined(f"it has {len(entries)} numbers, and there are {arms} arms")
    return Reals.of(entries)


def _raised(vector: Reals, amount: Real, arm: int) -> Reals:
    values = list(vector.values)
    values[arm] = bare.total(values[arm], amount.value)
    return Reals(values)


def _exact_shares(weights: Reals) -> Reals:
    held = [value for value in weights.values if not bare.is_zero(value)]
    if held and all(value is held[0] for value in held) and bare.sign(held[0]):
        return Reals(ZERO if bare.is_zero(value) else fmpq(1, len(held)) for value in weights.values)
    return _once_for_twins(bare.quotient, weights, weights.sum())


def _negative_entry(vector: Reals) -> str | None:
    entries = enumerate(map(bare.ball, vector.values))
    return next((f"{vector[arm]} at arm {arm}" for arm, entry in entries if entry < 0), None)


def _proportional(weights: Reals, shares: Callable[[Reals], Number] = _exact_shares) -> Number:
    if negative := _negative_entry(weights):
        raise Undefined(f"its argument is {negative}, and must not be negative")
    if all(map(bare.is_zero, weights.values)):
        return Reals([fmpq(1, len(weights))] * len(weights))
    return shares(weights)


def cut_to_a_distribution(point: Reals, sizes: Iterable[Value]) -> Reals:
    """Lower every entry by one level, and cut at 0. The level moves no further than the entries do."""
    centres, radius = list(point.values), ZERO
    if point.key() is None:
        balls = list(map(bare.ball, point.values))
        centres, radius = [ball.mid() for ball in balls], arb(0, max(ball.rad() for ball in balls))
    teams = sorted(zip(centres, sizes, strict=False), key=operator.itemgetter(0), reverse=True)
    sums, counts = accumulate(starmap(operator.mul, teams)), accumulate(size for _, size in teams)
    level = Reals((total - 1) / count for total, count in zip(sums, counts, strict=True)).max() + Real(radius)
    return _once_for_twins(lambda x: bare.greatest(x - level.value, ZERO), point)


def _project(point: Reals) -> Reals:
    """Arms that share all the weight equally have it exactly."""
    cut = cut_to_a_distribution(point, repeat(1))
    alone = len({id(value) for value in cut.values if not bare.is_zero(value)}) == 1
    return _exact_shares(cut) if alone else cut


def _leader(levels: Reals) -> Reals:
    return _raised(Reals([ZERO] * len(levels)), Real(ONE), levels.argmin())


def _vote(weights: Reals, advice: Reals) -> Real:
    return Real(ONE if weights.dot(2 * advice - 1) >= 0 else ZERO)


def _exact_mean(distribution: Reals, costs: Reals) -> Real:
    possible = [
        cost
        for chance, cost in zip(distribution.values, costs.values, strict=True)
        if not bare.is_zero(chance)
    ]
    return Real(possible[0]) if len(set(map(bare.identity, possible))) == 1 else distribution.dot(costs)


def _solve(excess: Callable[..., Real], low: Real, high: Real, *known: Number) -> Real:
    return Real(root(lambda x: excess(Real(x), *known).value, low.value, high.value))


def _solve_each(excess: Callable[..., Real], *operands: Number) -> Number:
    return _carefully(lambda *row: _solve(excess, *map(Real, row)).value, *operands)


def _checked(distribution: Reals) -> Reals:
    """Balls can show that a total is not 1, but seldom that it is."""
    if negative := _negative_entry(distribution):
        raise Located(f"p is {negative}, so it is not a distribution")
    if (total := distribution.sum()).exact != 1:
        if total.exact is not None or not bare.ball(total.value).contains(1):
            raise Located(f"p sums to {total}, so it is not a distribution")
        if not bare.ball(total.value).rad() < 2.0**-30:
            raise Imprecise("the distribution is too uncertain")
    return distribution


def _bit(guess: Real) -> int:
    if guess != 0 and guess != 1:
        raise Located(f"the guess is {guess}, and must be 0 or 1")
    return int(guess == 1)


def _kept(value: Number) -> Number:
    if isinstance(value, Real):
        return Real(bare.short(value.value))
    if fmpq not in map(type, value.values):
        return value
    # Twins stay one object when their rationals become balls.
    return value if all(bare.short(x) is x for x in value.values) else _once_for_twins(bare.short, value)


def _one_round(function: Callable[..., Number], *operands: Any) -> Number:
    """For a function that has no meaning for the values of many rounds at once."""
    numbers = [x.values if type(x) is Reals else [x.value] for x in operands if not callable(x)]
    if any(map(bare.is_family, chain(*numbers))):
        raise Imprecise("this must be worked out in each round")
    return function(*operands)


_OF_VECTORS: Functions = {
    "if": _choose,
    "i": lambda arms: Reals(map(fmpq, range(_arms(arms)))),
    "list": _listed,
    "sum_i": Reals.sum,
    "min_i": Reals.min,
    "max_i": Reals.max,
    "proportional": partial(_one_round, _proportional),
    "project": partial(_one_round, _project),
    "leader": partial(_one_round, _leader),
    "vote": _vote,
    "solve": partial(_one_round, _solve),
    "solve each": partial(_one_round, _solve_each),
    SHARES: lambda weights: weights / weights.sum(),
    ENTRY: Reals.__getitem__,
    RAISED: _raised,
    EACH: lambda arms, number: Reals([number.value] * _arms(arms)),
    MEAN: Reals.dot,
    CHECKED: partial(_one_round, _checked),
    BIT: _bit,
    KEPT: _kept,
    RESCALED: _kept,
}


@cache
def _functions(jumps: bool) -> Functions:
    if jumps:
        careful = {name: partial(_carefully, function) for name, function in _ON_VALUES.items()}
        return {**careful, **_OF_VECTORS, SHARES: _exact_shares, MEAN: _exact_mean}
    quick = {name: partial(_entrywise, each, _QUICK.get(name, each)) for name, each in _ON_VALUES.items()}
    return {**quick, **_OF_VECTORS, "exp": _exp}


def settling_ties() -> Functions:
    """Slower functions that know more ties. They remember their results, so they serve one precision."""
    identities = Identities()
    known = {name: partial(identities.apply, name, function) for name, function in _ON_VALUES.items()}

    def compare(signs: tuple[int, ...], left: Value, right: Value) -> Value:
        return _compare(signs, known["-"](left, right), ZERO)

    def total(vector: Reals) -> Real:
        return Real(reduce(known["+"], vector.values))

    def shares(weights: Reals) -> Number:
        return _once_for_twins(known["/"], weights, total(weights))

    def vote(weights: Reals, advice: Reals) -> Real:
        margin = total(_once_for_twins(known["*"], weights, 2 * advice - 1))
        return Real(ONE if margin >= 0 else ZERO) if margin.exact is not None else _vote(weights, advice)

    on_values = known | {relation: partial(compare, signs) for relation, signs in SIGNS.items()}
    return {
        **_functions(jumps=True),
        **{name: partial(_carefully, function) for name, function in on_values.items()},
        "sum_i": total,
        "vote": vote,
        "proportional": partial(_proportional, shares=shares),
        SHARES: shares,
    }


class Certified:
    def scalar(self, number: Real) -> Real:
        return number

    def vector(self, numbers: Iterable[Any]) -> Reals:
        return Reals.of(numbers)

    def functions(self, jumps: bool) -> Functions:
        return _functions(jumps)


CERTIFIED = Certified()
