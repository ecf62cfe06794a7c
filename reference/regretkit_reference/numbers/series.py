"""The sum of a smooth function over many rounds, from its power series."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from flint import arb, arb_series, ctx, fmpq, fmpq_poly

from regretkit_reference.errors import Imprecise
from regretkit_reference.numbers import bare
from regretkit_reference.numbers.bare import Value
from regretkit_reference.numbers.real import Real


def taylor_sum(function: Callable[[Value], Real], first: int, last: int, tolerance: Real) -> Real:
    """The sum of function(y) over the integers from first <= 0 to last >= 0, or `Imprecise`.

    By Taylor's theorem each term is a polynomial in y, whose last coefficient is taken somewhere in between.
    """
    order = 2 * (ctx.prec // 8)  # even, so that y**order has one sign
    sums = [(poly(last + 1) - poly(first)) / power for power, poly in enumerate(_bernoulli(order), 1)]
    with _series_length(order + 1):
        anywhere = _coefficients(function(arb_series([arb(0, max(-first, last)), 1])), order)
        remainder = anywhere[order] * sums[order]
        if not (anywhere[0].is_finite() and remainder.rad() < tolerance.value):
            raise Imprecise("the cost changes too quickly for one polynomial")
        centre = _coefficients(function(arb_series([0, 1])), order)
    return Real(sum(map(operator.mul, centre[:order], sums), remainder))


def _coefficients(number: Real, order: int) -> list[Value]:
    series = arb_series([0]) + bare.ball(number.value)
    if series.prec <= order:
        raise Imprecise("a power series lost terms")
    return [series[power] for power in range(order + 1)]


@cache
def _bernoulli(order: int) -> list[Callable[[int], fmpq]]:
    """The sum of y**k for a <= y < b is (B(b) - B(a))/(k + 1), where B is entry k here."""
    return [fmpq_poly.bernoulli_poly(power + 1) for power in range(order + 1)]


@contextmanager
def _series_length(terms: int) -> Iterator[None]:
    before, ctx.cap = ctx.cap, terms
    try:
        yield
    finally:
        ctx.cap = before
