"""The array arithmetic's error bounds, against Arb."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from regretkit_reference.algorithms import tune
from regretkit_reference.arithmetics.batched import BATCH
from regretkit_reference.errors import Imprecise
from regretkit_reference.numbers import Real, Reals, bare, exponential, precision
from regretkit_reference.numbers.batch import LONG, Batch, Unsure
from regretkit_reference.numbers.limbs import MAX_ROWS, Totals, split

seeds = st.integers(0, 2**32)


def each(function, *arrays):
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


def exact(array):
    array = np.asarray(array)
    return np.array([arb(bare.rational(x)) for x in array.flat], dtype=object).reshape(array.shape)


def noisy(rng, low=-3.0, high=3.0, kind=np.float64):
    """A batch, and true values at the very ends of what it promises."""
    array = (rng.uniform(low, high, (3, 4)) * rng.choice([1, 1, 1e-3])).astype(kind)
    if rng.random() < 0.2:
        array = np.ceil(array * rng.choice([1, 9]))
        return Batch(array), exact(array)
    relative, absolute = rng.choice([2.0**-70, 1e-14, 1e-5]), rng.choice([0, 1e-16, 1e-9])
    offsets = each(lambda x: abs(x) * relative + absolute, exact(array)) * rng.choice([-1, 1], array.shape)
    return Batch(array, relative, absolute), exact(array) + offsets


def assert_holds(batch, truth):
    lower, upper = batch.bounds()
    for x, low, high, true in zip(
        *map(np.ravel, (*map(exact, (batch.array, lower, upper)), truth)), strict=True
    ):
        assert abs(true - x) <= abs(x) * batch.relative + batch.absolute
        assert low <= true <= high and abs(true - x) <= batch.error and batch.hull().contains(true)


@settings(max_examples=150)
@given(seeds, st.sampled_from([np.float64, LONG]))
def test_arithmetic(seed, kind):
    rng = np.random.default_rng(seed)
    with precision(600):
        (a, x), (b, y), (c, z) = noisy(rng, kind=kind), noisy(rng, kind=kind), noisy(rng, 0.1, 1, kind)
        for operation in (operator.add, operator.sub, operator.mul):
            assert_holds(operation(a, b), operation(x, y))
            assert_holds(operation(c, c), operation(z, z))
            assert_holds(operation(Fraction(1, 3), a), operation(arb(1) / 3, x))
        assert_holds(a / c, x / z)
        assert_holds(a.sum(), x.sum(axis=0))
        assert_holds(c.sum(), z.sum(axis=0))
        assert_holds(a.dot(b), (x * y).sum(axis=0))
        assert_holds(a.min(), [min(column, key=arb.mid) for column in x.T])
        assert_holds(a.max(), [max(column, key=arb.mid) for column in x.T])
        assert_holds(a.shortened(), x)
        for batch, true in (a, x), (c, z):
            assert_holds(batch.sums().runs(slice(1, None)), np.cumsum(true, axis=1))
        assert_holds(c.gathered(np.arange(12), [0, 5]), [z.ravel()[:5].sum(), z.ravel()[5:].sum()])
        assert bare.ball(a.total().value).contains(x.sum())
        if c.largest <= 1:
            assert_holds(c.products().runs(slice(1, None)), np.cumprod(z, axis=1))


@given(seeds)
def test_functions(seed):
    rng = np.random.default_rng(seed)
    with precision(600):
        (a, x), (c, z) = noisy(rng, -100, 7), noisy(rng, 0.1, 1000)
        assert_holds(a.exp(), each(arb.exp, x))
        assert_holds(c.log(), each(arb.log, z))
        assert_holds(c.sqrt(), each(arb.sqrt, z))


def test_exp_keeps_within_its_written_bound():
    rng = np.random.default_rng(0)
    halfway = (rng.integers(-64 * 256, 64 * 256, 3000) + 0.5) / 256
    points = np.concatenate([halfway, rng.uniform(-64, 64, 3000), [0, -64, 64, 5e-324, -1e-17]])
    errors = [
        abs(y / arb(x).exp() - 1) for x, y in zip(points, exponential.exp(points).tolist(), strict=True)
    ]
    assert all(error < 9.3 * 2.0**-53 for error in errors) and exponential.ROUNDINGS > 9.3
    assert arb(-exponential.REACH * 0.999).exp() < exponential.FLOOR


def test_a_wrong_logarithm_from_numpy_only_widens_the_result(monkeypatch):
    monkeypatch.setattr(np, "log", lambda array: np.log1p(array - 1) + 1e-7)
    assert Batch.integers([2]).log().hull().contains(arb(2).log())


@pytest.mark.parametrize(
    "compute",
    [
        lambda: Batch.integers([100]).exp(),
        lambda: 1 / Batch.integers([0, 1]),
        lambda: Batch.integers([0, 1]).log(),
        lambda: Batch.integers([-1]).sqrt(),
        lambda: Batch(np.array([np.nan]), 1e-9) + 1,
        lambda: Batch.of(10**200),
        lambda: Batch(np.full((1, 2000), 0.5), 1e-16).products(),
    ],
)
def test_what_floats_cannot_hold_is_refused(compute):
    with pytest.raises(Imprecise):
        compute()


def test_integers_are_exact_only_while_floats_hold_them():
    big = Batch.integers([2**52])
    assert (big + 1).whole and not (big + big + 1).whole and not (big * 3).whole


def test_close_calls_are_marked():
    totals = Batch.integers([[1, 2, 5], [1, 3, 4]])
    assert totals.argmin().tolist() == [0, 0, 1]
    with pytest.raises(Unsure) as raised:
        (totals / 3).argmin()
    assert raised.value.runs.tolist() == [True, False, False]
    with pytest.raises(Unsure) as raised:
        (totals / 3 - 1).signs()
    assert raised.value.runs.tolist() == [False, True, False]


@pytest.mark.parametrize("eta", ["sqrt(2*log(K)/T)", "log(2)", "30", "t**(-1/3)/log(t + 1) + 2**-t/t**2"])
def test_hedge_runs_on_batches(eta):
    totals, tuned = np.random.default_rng(1).integers(0, 90, (4, 30)), tune("hedge", eta=eta)
    learner = tuned.start(4, 99, BATCH).leap(Batch.integers(totals) / 3, Batch.integers(np.arange(30)))
    truth = [tuned.start(4, 99).leap(Reals.of(totals[:, t]) / 3, t).distribution() for t in range(30)]
    assert learner.distribution().error < 1e-10
    assert_holds(learner.distribution(), np.array([list(map(bare.ball, p.values)) for p in truth]).T)


@pytest.mark.parametrize(
    "cells",
    [
        np.random.default_rng(2).random((MAX_ROWS, 2)),
        np.random.default_rng(2).standard_normal((9, 130)) ** 7,
        np.random.default_rng(2).random((50, 3)).astype(np.float16),
        np.array([[5e-324, 1.0], [1e-300, 1 - 2**-53], [0, -1e-200], [1e300, 3]]),
        np.array([[2**62, -(2**62)], [1, 2**39]] * 40),
        np.array([[10**40, 7], [-3, 10**25]], dtype=object),
        np.array([[255, 0], [255, 1]], dtype=np.uint8),
        np.zeros((3, 2)),
    ],
)
@pytest.mark.parametrize("advice", [False, True])
def test_limbs_sum_exactly(cells, advice):
    rows = each(Fraction, cells.astype(object)) / 3
    rows = abs(rows[:, :-1] - rows[:, -1:]) if advice else rows
    limbs = split(cells, 3, advice)
    totals = Totals.zeros(rows.shape[1]).plus_sums(limbs)
    assert list(totals.reals()) == [Real.of(total) for total in rows.sum(axis=0)]
    running = Totals.zeros(rows.shape[1]).plus_limbs(limb.before() for limb in limbs)
    assert ((rows.cumsum(axis=0) - rows) * running.denominator == running.numerators.T).all()
