"""Batches in machine code, against the same draws in NumPy."""

from fractions import Fraction

import numpy as np
import pytest

from regretkit.strategies import Seesaw, needle
from regretkit_reference.algorithms import LIBRARY, tune
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import Imprecise
from regretkit_reference.games.sampling import compiled
from regretkit_reference.games.sampling.dealers import dealer_for
from regretkit_reference.games.sampling.runs import in_floats
from regretkit_reference.instance import Block, Mixture, Table
from rule_making import rule

ARMS, HORIZON = 3, 30
TABLE = Table.of(Block(np.random.default_rng(0).random((10, ARMS))), Block.of([[1, 0, 0.5]], HORIZON - 10))
OTHER = Table.of(Block.of([[0, 1, 1], [1, 1, 0]], HORIZON // 2))
ADVERSARIES = [
    TABLE,
    needle(ARMS, HORIZON),
    Seesaw(ARMS, HORIZON, Fraction(1, 5)),
    Mixture([(Fraction(1, 2), TABLE), (Fraction(1, 2), OTHER)]),
]
QUICK = ["exp3", "exp3-s", "gradient-descent", "tsallis-inf", "ucb1"]


def played(play, tuned, adversary, runs):
    deals, rng = dealer_for(adversary).deals, np.random.default_rng(0)
    return play(tuned, ARMS, adversary.horizon, deals, runs, rng, UNLIMITED, 32)


@pytest.mark.parametrize(
    "name",
    [
        name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
        for name, each in LIBRARY.items()
        if each.game != "advice"
    ],
)
def test_it_plays_the_same_runs(name, monkeypatch):
    monkeypatch.setattr(compiled, "_BUFFERED", 100)
    for adversary, runs in zip(ADVERSARIES * 2, [1, 8, 13, 20, 13, 3, 8, 1], strict=True):
        found, expected = (
            played(each, tune(name), adversary, runs) for each in (compiled.in_machine_code, in_floats)
        )
        assert found.cost == pytest.approx(expected.cost) and found.totals == pytest.approx(expected.totals)


def test_what_a_branch_works_out_is_there_when_it_is_not_taken():
    play = "p(i) = proportional(a(i)*w(i)) if min_i(w(i)) > 3 else leader(w(i))"
    tuned = tune(rule("full", "w(i) = 1", play, "w(i) = a(i)*w(i) + c(i)", a="1 + i/100"))
    found, expected = (played(x, tuned, ADVERSARIES[1], 9) for x in (compiled.in_machine_code, in_floats))
    assert found.cost == pytest.approx(expected.cost)


@pytest.mark.parametrize(
    "tuned",
    [
        tune("exp3", eta="2*t"),
        tune("exp3", eta="abs(t - 20) - 1/2"),
        tune(rule("full", "w(i) = 1", "p(i) = proportional(w(i))", "w(i) *= (1e-200 + (1 - c(i))*loss)**4")),
        tune(rule("full", "x = 2", "p(i) = proportional(1 + i/x)", "x = x*x")),
        tune(rule("full", "x = 0", "p(i) = proportional(1 + 1/(i + 1/(x - 20)**2))", "x = x + 1")),
        tune(rule("full", "x = 1e200", "p(i) = leader(-x*max(x, i))", "x = x + loss")),
    ],
    ids=["large rate", "out of range", "underflow", "overflow", "pole", "no leader"],
)
def test_it_gives_way_where_floats_are_not_to_be_trusted(tuned):
    with pytest.raises(Imprecise):
        played(compiled.in_machine_code, tuned, TABLE, 3)
