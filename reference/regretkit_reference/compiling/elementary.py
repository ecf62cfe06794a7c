"""exp, log and powers of wires, from basic operations: a library's take one number, and promise no accuracy.

Write x = k log(2) + r, where k is an integer and |r| < 0.347. Then exp(x) is 2**k times a series in r.
"""

import math
import operator
from fractions import Fraction
from functools import reduce

import numpy as np

from regretkit_reference.compiling.wires import UFUNCS, Signal, Wire, fused, known_value

EXP_REACH = 708  # beyond it, an exponential is 0 or infinite
EXP_ERROR, LONG_EXP_ERROR = 2.0**-49, 2.0**-76  # relative

_LOG_TWO = 0.6931471805599453, 2.3190468138462996e-17  # their sum is within 6e-34 of it
_BIAS = 1.5 * 2**52 + 1023  # adding it rounds to an integer, and leaves its exponent field in the last bits
_LONG_TERMS = 8
_LONGEST_PRODUCT = 16


def two_sum(x: Signal, y: Signal) -> tuple[Signal, Signal]:
    """The rounded sum, and exactly what it lacks (Knuth)."""
    total = x + y
    if any(not isinstance(each, Wire) and each == 0 for each in (x, y)):
        return total, 0.0
    from_y = total - x
    return total, (x - (total - from_y)) + (y - from_y)


def _horner(x: Signal, coefficients: list[float]) -> Signal:
    """They begin with the constant."""
    return reduce(lambda value, coefficient: fused(value, x, coefficient), reversed(coefficients))


def _series(powers: range) -> list[float]:
    return [1 / math.factorial(power) for power in powers]


def _reduced(x: Signal) -> tuple[Signal, Signal, Signal]:
    """k, 2**k, and x less k times the first part of log(2).

    The last is exact: unless k is 0 it is a multiple of 2**-54, and it is below 1/2.
    """
    biased = fused(x, 1 / _LOG_TWO[0], _BIAS)
    k = biased - _BIAS
    return k, biased.with_bits(lambda bits: bits << 52), fused(k, -_LOG_TWO[0], x)


def exp_within_reach(x: Signal) -> Signal:
    """In units of 2**-53 it is off by 1 for r, 1 for the terms left out, and 9 for rounding, at most."""
    k, scale, r = _reduced(x)
    r = fused(k, -_LOG_TWO[1], r)
    even, odd = (_horner(r * r, _series(range(first, 14, 2))) for first in (0, 1))
    return fused(odd, r, even) * scale


def long_exp(x: Signal) -> tuple[Signal, Signal]:
    """As a sum of two doubles, for x within reach. The second may underflow.

    The first terms of the series are added with their rounding errors. The others come to less than 6e-9 and
    are right to 4 units of 2**-53, which is 2**-77 of the result. Those left out come to less than 2**-85,
    and all the other errors are products of two rounding errors.
    """
    k, scale, r = _reduced(x)
    r, r_low = two_sum(r, k * -_LOG_TWO[1])
    high, low = _horner(r, _series(range(_LONG_TERMS, 19))), 0.0
    for power in reversed(range(_LONG_TERMS)):
        coefficient, product = Fraction(1, math.factorial(power)), high * r
        low = fused(low, r, fused(high, r, -product)) + float(coefficient - Fraction(float(coefficient)))
        high, lost = two_sum(product, float(coefficient))
        low = low + lost
    return high * scale, fused(high, r_low, low) * scale


def _exp(x: Signal) -> Signal:
    return np.where(x < -EXP_REACH, 0.0, np.where(x > EXP_REACH, math.inf, exp_within_reach(x)))


def _log(x: Signal) -> Signal:
    """x = 2**k m with m near 1, and log(m) = 2 atanh(s). Nothing rests on its accuracy."""
    normal = np.maximum(x, np.finfo(float).tiny)
    k = (normal * math.sqrt(2)).cast("bitcast", "i64") >> 52
    m = normal.with_bits(lambda bits: bits - ((k - 1023) << 52))
    s = (m - 1) / (m + 1)
    value = fused(k - 1023, _LOG_TWO[0], s * _horner(s * s, [2 / odd for odd in range(1, 23, 2)]))
    return np.where(
        (x > 0) & (x < math.inf), value, np.where(x == 0, -math.inf, np.where(x < 0, math.nan, x))
    )


def _power(base: Signal, exponent: Signal) -> Signal:
    if known_value(base) == 0:
        return np.where(exponent == 0, 1.0, np.where(exponent > 0, 0.0, -exponent * math.inf))
    if (known := known_value(exponent)) == 0:
        return np.where(np.isnan(base), math.nan, 1.0)
    if known is not None and known % 1 == 0 and 1 <= abs(known) <= _LONGEST_PRODUCT:
        product = reduce(operator.mul, [base] * abs(int(known)))
        return product if known > 0 else 1 / product
    size = np.exp(np.where(exponent == 0, 0 * base, exponent * np.log(abs(base))))
    is_odd = np.floor(exponent / 2) != exponent / 2
    of_negative = np.where(np.floor(exponent) == exponent, np.where(is_odd, -size, size), math.nan)
    return np.where(base < 0, of_negative, size)


UFUNCS[np.exp], UFUNCS[np.log], UFUNCS[np.power] = _exp, _log, _power
UFUNCS[np.log2] = lambda x: _log(x) / _LOG_TWO[0]
UFUNCS[np.cosh] = lambda x: (_exp(x) + _exp(-x)) / 2
