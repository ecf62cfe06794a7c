"""Ties between irrational numbers, which no precision can show, settled by algebra.

Each ball is remembered as a polynomial in earlier balls, whose powers may be negative. Equal polynomials get
the very same ball, and one that is a constant gets that rational.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import product
from typing import NamedTuple

from flint import arb, fmpq

from regretkit_reference.numbers.bare import ONE, ZERO, Value

Monomial = frozenset[tuple[int, int]]  # the id of each ball, with its power
Polynomial = frozenset[tuple[Monomial, Value]]

MAX_REMEMBERED = 2**17  # then all is forgotten, which can only leave a tie unsettled
MAX_FACTORS = 1024  # and words of coefficients, in a polynomial; a ball with more is an unknown of its own
MAX_STEPS = 8  # of multiplying out

_CONSTANT: Monomial = frozenset()


class Expansion(NamedTuple):
    ball: Value  # held, so that its id stays its own
    polynomial: Polynomial
    number: int  # in the order of their making


class Identities:
    def __init__(self) -> None:
        self._known: dict[int, Expansion] = {}  # by the id of a ball
        self._balls: dict[Hashable, Value] = {}

    def apply(self, name: str, function: Callable[..., Value], *values: Value) -> Value:
        """The function's result, or an equal one that was made before."""
        if type(result := function(*values)) is fmpq:
            return result
        if len(self._known) + len(self._balls) > MAX_REMEMBERED:
            self._known, self._balls = {}, {}
        polynomial = self._combined(name, values) if type(result) is arb else None
        if polynomial is None or _size(polynomial) > MAX_FACTORS:
            return self._balls.setdefault((name, tuple(map(self._polynomial, values))), result)
        if all(monomial == _CONSTANT for monomial, _ in polynomial):
            return dict(polynomial).get(_CONSTANT, ZERO)
        if result.contains(0) and self._vanishes(polynomial):
            return ZERO
        result = self._balls.setdefault(polynomial, result)
        self._known.setdefault(id(result), Expansion(result, polynomial, len(self._known)))
        return result

    def _polynomial(self, value: Value) -> Polynomial:
        if type(value) is fmpq:
            return _collected([(_CONSTANT, value)])
        if id(value) not in self._known:
            self._known[id(value)] = Expansion(value, _power(id(value), 1), len(self._known))
            self._balls[_power(id(value), 1)] = value
        return self._known[id(value)].polynomial

    def _combined(self, name: str, values: tuple[Value, ...]) -> Polynomial | None:
        match name, list(map(self._polynomial, values)):
            case "+", (left, right):
                return _collected([*left, *right])
            case "-", (left, right):
                return _collected([*left, *_negated(right)])
            case "neg", (operand,):
                return _negated(operand)
            case "*", (left, right) if fmpq in map(type, values):
                return _times(left, right)
            case "/", (top, bottom) if type(values[1]) is fmpq:
                return _times(top, _inverse(bottom))
            case "*", _:
                return _times(*map(self._as_factor, values))
            case "/", _:
                return _times(self._as_factor(values[0]), _inverse(self._as_factor(values[1])))
        return None

    def _as_factor(self, value: Value) -> Polynomial:
        """A sum is not multiplied out, so that a weight multiplied in each round stays one term."""
        polynomial = self._polynomial(value)
        return polynomial if len(polynomial) == 1 else _power(id(value), 1)

    def _vanishes(self, polynomial: Polynomial) -> bool:
        """Whether it is 0 once a few of the sums among its factors are multiplied out, the newest first."""
        for _ in range(MAX_STEPS):
            counts = Counter(factor for monomial, _ in polynomial for factor in monomial)
            unshared = (self._known[ball] for (ball, _), count in counts.items() if count < len(polynomial))
            if not (sums := [known for known in unshared if len(known.polynomial) > 1]):
                break
            newest = max(sums, key=lambda known: known.number)
            powers = [dict(monomial).get(id(newest.ball), 0) for monomial, _ in polynomial]
            if max(powers) - min(powers) > 1 or _size(polynomial) > MAX_FACTORS:
                break
            # It is the sum's lowest power times a + b*sum, so it is 0 if that is.
            lowest, terms = min(powers), list[tuple[Monomial, Value]]()
            for term, power in zip(polynomial, powers, strict=True):
                rest = _times(frozenset({term}), _power(id(newest.ball), -power))
                terms += rest if power == lowest else _times(rest, newest.polynomial)
            polynomial = _collected(terms)
        return not polynomial


def _power(ball: int, power: int) -> Polynomial:
    return frozenset({(frozenset({(ball, power)}), ONE)})


def _size(polynomial: Polynomial) -> int:
    return sum(len(monomial) + int(coefficient.height_bits()) // 64 for monomial, coefficient in polynomial)


def _negated(polynomial: Polynomial) -> Polynomial:
    return frozenset((monomial, -coefficient) for monomial, coefficient in polynomial)


def _inverse(single: Polynomial) -> Polynomial:
    ((monomial, coefficient),) = single
    return frozenset({(frozenset((ball, -power) for ball, power in monomial), 1 / coefficient)})


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    def joined(first: Monomial, second: Monomial) -> Monomial:
        powers = Counter(dict(first))
        powers.update(dict(second))
        return frozenset((ball, power) for ball, power in powers.items() if power)

    return _collected((joined(x, y), a * b) for (x, a), (y, b) in product(left, right))


def _collected(terms: Iterable[tuple[Monomial, Value]]) -> Polynomial:
    total: dict[Monomial, Value] = defaultdict(lambda: ZERO)
    for monomial, coefficient in terms:
        total[monomial] += coefficient
    return frozenset((monomial, coefficient) for monomial, coefficient in total.items() if coefficient)
