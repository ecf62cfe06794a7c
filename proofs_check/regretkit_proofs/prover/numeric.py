"""Quick values of terms in balls, to steer the searches. An undefined value is NaN."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import floor
from typing import TypeAlias

from flint import arb, ctx

from regretkit_proofs.kernel.real.sequent import gap
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term
from regretkit_reference.numbers import bare

Ball: TypeAlias = arb
Point = Mapping[str, Ball]
Function = Callable[[Point], Ball]
BITS = 256


def _power(base: Ball, exponent: Ball) -> Ball:
    if not base.contains(0) or not exponent > 0:
        return base**exponent
    return base if base.is_zero() else arb(0, base.abs_upper() ** exponent)


_FUNCTIONS: dict[str, Callable[..., Ball]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": _power,
    "neg": operator.neg, "abs": abs, "e": arb.const_e, "exp": arb.exp, "log": arb.log, "cosh": arb.cosh,
    "log2": lambda x: x.log_base(2), "sqrt": lambda x: (x.nonnegative_part() if x.contains(0) else x).sqrt(),
    "min": arb.min, "max": arb.max, "floor": arb.floor, "ceil": arb.ceil,
}  # fmt: skip


def compiled(value: Term) -> Function:
    """The term as a function of a point, at the present precision."""
    return _compiled(value, ctx.prec)


@lru_cache(maxsize=20_000)
def _compiled(value: Term, bits: int) -> Function:
    match value:
        case Number(number):
            constant = ball(number)
            return lambda point: constant
        case Symbol(name):
            return operator.itemgetter(name)
        case Call(function, arguments):
            apply, parts = _FUNCTIONS[function], [_compiled(argument, bits) for argument in arguments]
            if not value.symbols():
                constant = apply(*(part({}) for part in parts))
                return lambda point: constant
            first, last = parts[0], parts[-1]
            if len(parts) == 1:
                return lambda point: apply(first(point))
            return lambda point: apply(first(point), last(point))
    raise TypeError(value)


def ball(number: Fraction | int) -> Ball:
    return arb(bare.rational(number))


def middle(value: Ball) -> Fraction:
    """The ball's centre; one too small to write down is 0."""
    return Fraction(0) if abs(value.mid()) < arb(2) ** -20_000 else bare.fraction(value.mid().fmpq())


def tame(value: Ball) -> bool:
    """Whether the value is defined, and small enough to write down."""
    return bool(abs(value) < arb(2) ** 3000)


def possible(fact: Comparison) -> Callable[[Point], bool]:
    """A test of whether a given is met, which gives an equality the benefit of the doubt."""
    value = compiled(gap(fact))
    match fact.ascending().relation:
        case "<":
            return lambda point: value(point) > 0
        case "!=":
            return lambda point: value(point) != 0
        case "<=":
            return lambda point: (found := value(point)) >= 0 or vanishes(found)
    return lambda point: vanishes(value(point))


def vanishes(value: Ball) -> bool:
    return bool(value.contains(0) and value.rad() < 1e-40)


def violates(relation: str, value: Ball) -> bool:
    """Whether a gap of this value certainly breaks an ascending relation."""
    if relation in ("<", "<="):
        return bool(value <= 0 if relation == "<" else value < 0)
    return bool(value != 0 if relation == "==" else value == 0)


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The rational in [low, high] with the least denominator, and then the least size."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    wholes = []
    while floor(high) < low:
        wholes.append(floor(low))
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    result = Fraction(-floor(-low))
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


def roundest(low: Fraction, high: Fraction) -> Fraction:
    """A number in [low, high] that is easy to read: a small fraction, or else a decimal of few digits."""
    plain = simplest(low, high)
    if low == high or max(abs(plain.numerator), plain.denominator) <= 20:
        return plain
    unit = Fraction(10) ** (int(max(abs(low), abs(high))).bit_length() // 3 + 1)
    while (decimal := floor((low + high) / 2 / unit + Fraction(1, 2)) * unit) < low or decimal > high:
        unit /= 10
    return plain if plain.denominator**2 * 100 < decimal.denominator else decimal
