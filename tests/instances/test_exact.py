"""The dynamic programmes, against published values and against brute force on plain floats."""

import math
from fractions import Fraction
from itertools import product

import pytest

from regretkit_proofs.witness.optimum import optimum
from regretkit_reference.algorithms import tune
from regretkit_reference.effort import UNLIMITED, Budget, silent
from regretkit_reference.errors import OutOfReach, OutOfTime
from regretkit_reference.measuring import measure
from regretkit_reference.shortcuts import histories, lattice
from regretkit_reference.space import Space


def weighing(weight):
    def paid(columns, row):
        weights = [weight(column) for column in columns]
        return sum(w * cost for w, cost in zip(weights, row, strict=True)) / sum(weights)

    return paid


def voting(weight):
    """The row marks the wrong experts, and the adversary sees to it that a tie is a mistake."""
    return lambda columns, row: sum(weight(c) * (2 * x - 1) for c, x in zip(columns, row, strict=True)) >= 0


def leading(columns, row):
    totals = list(map(sum, columns))
    return row[totals.index(min(totals))]


def falling_product(column):
    return math.prod(1 - cost / (t + 1) for t, cost in enumerate(column, 1))


PLAYERS = {
    "hedge": (tune("hedge", eta=1.5), weighing(lambda c: math.exp(-1.5 * sum(c)))),
    "falling": (tune("hedge", eta="3/t"), weighing(lambda c: math.exp(-3 / (len(c) + 1) * sum(c)))),
    "weights": (
        tune("multiplicative-weights", eta=0.75),
        weighing(lambda c: math.prod(1 - x * 0.75 for x in c)),
    ),
    "falling-weights": (tune("multiplicative-weights", eta="1/(t+1)"), weighing(falling_product)),
    "leader": (tune("follow-the-leader"), leading),
    "halving": (tune("halving"), voting(lambda c: sum(c) == 0)),
    "majority": (tune("majority"), voting(lambda c: 1)),
    "weighted": (tune("weighted-majority", beta="1/4"), voting(lambda c: 0.25 ** sum(c))),
}


def brute_force(paid, space, objective=lambda cost, best: cost - best):
    rows = list(product([step / space.grid for step in range(space.grid + 1)], repeat=space.arms))

    def worst(columns, cost):
        best = min(map(sum, columns))
        if space.best_at_most is not None and best > space.best_at_most:
            return -math.inf
        if len(columns[0]) == space.horizon:
            return objective(cost, best)
        return max(
            worst([(*c, x) for c, x in zip(columns, row, strict=True)], cost + paid(columns, row))
            for row in rows
        )

    return worst([()] * space.arms, 0)


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize(
    "space",
    [
        Space(1, 3),
        Space(2, 6),
        Space(3, 4),
        Space(4, 3, 1, 0),
        Space(3, 4, 1, 1),
        Space(2, 4, 2),
        Space(2, 3, 3, 0),
    ],
    ids=str,
)
def test_both_programmes_agree_with_brute_force(player, space):
    tuned, paid = PLAYERS[player]
    if tuned.game == "advice":
        space = Space(space.arms, space.horizon, 1, space.best_at_most)
    truth = brute_force(paid, space)
    answers = [histories.optimum(tuned, space, UNLIMITED)]
    if lattice.fits(tuned, space):
        answers.append(lattice.optimum(tuned, space, UNLIMITED, silent))
    for table, upper in answers:
        regret = measure(tuned, table).regret.enclosure()
        assert float(regret) == pytest.approx(truth, abs=1e-12)
        assert regret.lower <= upper <= regret.upper + Fraction(1, 10**12)


@pytest.mark.parametrize(
    ("arms", "horizon", "grid", "eta", "known"),
    [
        (2, 10, 1, None, 2.052565207341),
        (2, 100, 1, None, 6.951442924540),
        (2, 1000, 1, None, 22.722614241629),
        (3, 60, 1, None, 6.823187314825),
        (4, 30, 1, None, 5.402867974294),
        (2, 4, 1, 4, 1),
        (2, 4, 2, 4, 1.392391233934),
    ],
)
def test_hedges_known_optima(arms, horizon, grid, eta, known):
    tuned = tune("hedge", eta=eta)
    table, upper = optimum(tuned, Space(arms, horizon, grid))
    assert float(upper) == pytest.approx(known, abs=1e-10)
    assert float(measure(tuned, table).regret) == pytest.approx(known, abs=1e-11)


def test_the_lectures_bound_first_fails_at_332_with_a_rate_of_one_half():
    def fails(horizon):
        return optimum(tune("hedge", eta="1/2"), Space(2, horizon)).upper > math.sqrt(
            2 * horizon * math.log(2)
        )

    assert [fails(horizon) for horizon in (330, 331, 332)] == [False, False, True]


def test_limits():
    with pytest.raises(OutOfReach):
        optimum(tune("hedge"), Space(8, 200))
    with pytest.raises(OutOfTime):
        optimum(tune("hedge"), Space(2, 1000), Budget(0))
