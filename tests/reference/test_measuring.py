"""Each quick method of `measure`, against the oracle or the plain round loop."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from oracle import holds, mp
from regretkit_reference.algorithms import tune
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Misplay, OutOfReach, Undefined
from regretkit_reference.games.rounds import expected
from regretkit_reference.instance import Block, Independent, Mixture, Table
from regretkit_reference.measuring import measure
from regretkit_reference.numbers import precision
from regretkit_reference.shortcuts import independent, repeats, tables
from regretkit_reference.strategies.coin_flips import CoinFlips

WEIGHTS = [
    ("hedge", "sqrt(2*log(K)/T)"),
    ("hedge", "3"),
    ("hedge", "log(2)"),
    ("hedge", "0"),
    ("hedge", "sqrt(8*log(K)/t)"),
    ("hedge", "min(1/4, 2**(-floor(log2(t))/2)) + abs(t - 50)/10**4"),
    ("multiplicative-weights", "1/2"),
    ("multiplicative-weights", "sqrt(log(K)/T)/2"),
    ("multiplicative-weights", "1/(1 + sqrt(t))"),
]
VOTERS = [("halving", None, 0), ("majority", None, 1)] + [
    ("weighted-majority", beta, Fraction(beta)) for beta in ("1/2", "1/3", "0.99", "1")
]
HALF = Fraction(1, 2)
COINS = [(HALF / 2, (i, j)) for i in (0, 1) for j in (0, 1)]


def blocks(columns, entries, repeats):
    rows = st.lists(
        st.lists(st.sampled_from(entries), min_size=columns, max_size=columns), min_size=1, max_size=3
    )
    return st.lists(st.builds(Block.of, rows, repeats), min_size=1, max_size=3)


def plain(tuned, adversary):
    with precision(300):
        return expected(tuned.start(adversary.arms, adversary.horizon), adversary)


def assert_agree(found, truth, width):
    with precision(300):
        for name in "cost", "best", "best_in_foresight":
            bounds, true = getattr(found, name).enclosure(), getattr(truth, name).enclosure()
            assert bounds.lower <= true.upper and true.lower <= bounds.upper, name
            assert bounds.width <= width, name


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("hedge", {"eta": 100_000}),
        ("follow-the-leader", {}),
        ("follow-the-leaders", {}),
        ("multiplicative-weights", {"eta": "499/500"}),
        ("prod", {"eta": 50}),
    ],
)
@pytest.mark.parametrize("kind", ["twins", "tenths", "thousandths"])
def test_arrays_settle_ties_and_steep_rules_as_balls_do(monkeypatch, name, parameters, kind):
    costs = np.random.default_rng(0).random((1500, 4))
    block = {
        "twins": Block(costs[:, [0, 1, 0, 1]]),
        "tenths": Block(costs.round(1)),
        "thousandths": Block((costs * 1000).astype(int), 1000),
    }[kind]
    tuned, table = tune(name, **parameters), Table.of(block)
    quick = measure(tuned, table).cost.enclosure()
    monkeypatch.setattr(tables, "FEW_CELLS", 10**9)
    plain = measure(tuned, table).cost.enclosure()
    assert quick.lower <= plain.middle <= quick.upper and quick.width < 1e-7


@pytest.fixture(scope="class")
def never_unrolled():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "STEADY_PASSES", 0)
        patch.setattr(repeats, "SMOOTH_CELLS", (0, 0))
        yield


@pytest.fixture
def short_chunks(monkeypatch):
    monkeypatch.setattr(tables, "FEW_CELLS", 0)
    monkeypatch.setattr(tables, "chunk_rows", lambda arms: 100)


def mixed_table(arms, rows=120):
    rng = np.random.default_rng(arms)
    parts = [
        Block(rng.random((rows, arms)) ** 9),
        Block(rng.integers(0, 11, (rows, arms)), 10),
        Block(rng.integers(0, 2, (7, arms)).astype(np.float32), 1, rows // 6),
        Block(rng.integers(0, 10**18, (rows // 3, arms)).astype(object) * 1000, 10**21),
    ]
    return Table.of(*parts)


@pytest.mark.usefixtures("short_chunks")
class TestArrays:
    @pytest.mark.parametrize(("name", "eta"), WEIGHTS)
    @pytest.mark.parametrize("table", [mixed_table(3), mixed_table(130, 12)], ids=["narrow", "wide"])
    def test_weights(self, name, eta, table):
        tuned = tune(name, eta=eta)
        assert_agree(measure(tuned, table), plain(tuned, table), 1e-10 * table.horizon)

    @pytest.mark.parametrize("table", [mixed_table(3), Table.of(Block.of([[0.1, 0.2], [0.3, 0.2]] * 150))])
    def test_the_leader_is_exact_through_ties(self, table):
        assert measure(tune("follow-the-leader"), table).cost.exact == oracle.follow_the_leader(
            list(table.rows())
        )

    @pytest.mark.parametrize(("name", "beta", "penalty"), VOTERS)
    def test_voters(self, name, beta, penalty):
        rows = (np.random.default_rng(3).random((400, 5)) < [0.5, 0.5, 0.5, 0.01, 0.01]).astype(np.uint8)
        table = Table.of(Block(rows), advice=True)
        assert measure(tune(name, beta=beta), table).cost.exact == oracle.voting(rows.tolist(), penalty)

    def test_hedge_on_real_valued_advice(self):
        table = Table.of(Block(np.random.default_rng(4).random((150, 4))), advice=True)
        assert_agree(measure(tune("hedge"), table), plain(tune("hedge"), table), 1e-9)

    def test_a_rate_that_magnifies_rounding(self):
        tuned, table = tune("hedge", eta="1e9"), mixed_table(2)
        assert_agree(measure(tuned, table), plain(tuned, table), 1e-8)

    def test_a_rate_that_fails_in_one_round_is_caught(self):
        with pytest.raises(Undefined, match="t = 77"):
            measure(tune("hedge", eta="1/abs(t - 77)"), mixed_table(2))


@pytest.mark.usefixtures("never_unrolled")
class TestRepeats:
    @pytest.mark.parametrize(("name", "eta"), WEIGHTS)
    @settings(max_examples=4)
    @given(blocks(3, [1, 0, Fraction(1, 3)], st.integers(101, 160)))
    def test_weights(self, name, eta, parts):
        tuned, table = tune(name, eta=eta), Table.of(*parts)
        assert_agree(measure(tuned, table), plain(tuned, table), 1e-10 * table.horizon)

    @given(blocks(3, [0, 1, Fraction(1, 3)], st.integers(1, 50)))
    def test_the_leader(self, parts):
        table = Table.of(*parts)
        assert measure(tune("follow-the-leader"), table).cost.exact == oracle.follow_the_leader(
            list(table.rows())
        )

    @pytest.mark.parametrize(("name", "beta", "penalty"), VOTERS)
    @settings(max_examples=25)
    @given(blocks(5, [0, 1], st.integers(1, 30)))
    def test_voters(self, name, beta, penalty, parts):
        table = Table.of(*parts, advice=True)
        assert measure(tune(name, beta=beta), table).cost.exact == oracle.voting(list(table.rows()), penalty)

    @settings(max_examples=25)
    @given(blocks(5, [0, 1], st.integers(1, 30)))
    def test_voting_with_the_leaders_alone(self, parts):
        tuned, table = tune("weighted-majority", beta=0), Table.of(*parts, advice=True)
        assert_agree(measure(tuned, table), plain(tuned, table), 0)


@pytest.mark.parametrize("arms", [2, 2048])
def test_a_billion_repeats_narrow_with_the_precision(arms):
    table = Table.of(Block.of([[0] + [1] * (arms - 1)], 10**9))
    eta = mp.sqrt(2 * mp.log(arms) / 10**9)

    # Euler-Maclaurin; the next term is below eta**5.
    def loss(x):
        return 1 / (1 + mp.exp(x) / (arms - 1))

    truth = (
        mp.log(arms) / eta + loss(0) / 2 - eta * mp.diff(loss, 0) / 12 + eta**3 * mp.diff(loss, 0, 3) / 720
    )
    for bits, width in (128, 1e-10), (256, 1e-29):
        with precision(bits):
            regret = measure(tune("hedge"), table).regret.enclosure()
        assert regret.width < width and abs(oracle.number(regret.middle) - truth) < max(width, eta**5)


@pytest.mark.parametrize(("horizon", "ratio"), [(10**3, 0.6103), (10**6, 0.62417), (10**9, 0.62496)])
def test_teams_that_take_turns_approach_five_eighths(horizon, ratio):
    def share(tail):
        table = Table.of(Block.of([[0, 1], [1, 0]], (horizon - tail) // 2), Block.of([[0, 1]], tail))
        return float(measure(tune("hedge"), table).regret) / math.sqrt(2 * horizon * math.log(2))

    tails = (2 * round(x * math.sqrt(horizon) / 2) for x in np.arange(3, 11, 0.5))
    assert max(map(share, tails)) == pytest.approx(ratio, abs=6e-5 if horizon == 1000 else 1e-5)


def test_a_cycle_keeps_rational_answers_exact():
    table = Table.of(Block.of([[0, 1], [1, 0]], 10**12))
    assert measure(tune("multiplicative-weights", eta="1/2"), table).cost.exact == Fraction(7, 6) * 10**12


def test_what_cannot_be_skipped_or_visited_is_refused_at_once():
    with pytest.raises(OutOfReach):
        measure(tune("multiplicative-weights", eta="1/(t + 1)"), Table.of(Block.of([[0, 1]], 10**15)))


class TestBandits:
    @settings(max_examples=10)
    @given(blocks(3, [0, 1, HALF], st.just(1)), st.sampled_from(["1/3", "1/t"]))
    def test_merging_and_symmetry_change_nothing(self, parts, rate):
        table = Table.of(Block.of([(*row, row[-1]) for row in Table.of(*parts).rows()][:4]))
        for tuned in tune("exp3", eta=rate), tune("exp3-ix", gamma=rate), tune("exp3-auer", gamma=rate):
            assert_agree(measure(tuned, table), plain(tuned, table), 1e-15)

    def test_doubly_exponential_branches_are_bounded(self):
        rows = [[1, HALF], [HALF, 1]] * 5
        truth, tuned = oracle.exp3(rows, 3), tune("exp3", eta=3)
        assert holds(measure(tuned, Table.of(Block.of(rows))).cost.enclosure(), truth, 15)
        assert holds(plain(tuned, Table.of(Block.of(rows))).cost.enclosure(), truth, 30)

    @pytest.mark.parametrize("shape", [(40, 2), (1000, 10), (10**6, 2)])
    def test_too_many_paths_are_refused(self, shape):
        with pytest.raises(OutOfReach):
            measure(tune("exp3"), Table.of(Block(np.random.default_rng(0).random(shape))), Budget.of(600))


class TestCoins:
    @pytest.mark.parametrize(
        "tuned",
        [tune("hedge"), tune("hedge", eta="1/t"), tune("follow-the-leader")]
        + [tune(name) for name in ("halving", "majority", "weighted-majority")],
        ids=str,
    )
    def test_arrays_agree_with_the_round_loop(self, tuned, monkeypatch):
        monkeypatch.setattr(independent, "FEW_BRANCHES", 0)
        rare, advice = Fraction(1, 10**15), tuned.game == "advice"
        rows = [(1, 0, 0), (0, 1, 1 if advice else Fraction(1, 3)), (0, 1, 0)]
        source = Independent(zip([HALF, HALF - rare, rare], rows, strict=True), 12, advice)
        assert_agree(measure(tuned, source), plain(tuned, source), 1e-11)

    def test_weights_at_an_irrational_rate_merge(self):
        tuned, rows = tune("multiplicative-weights", eta="1/e"), [(HALF, (0, 1)), (HALF, (1, HALF))]
        assert_agree(measure(tuned, Independent(rows, 7)), plain(tuned, Independent(rows, 7)), 1e-30)
        assert measure(tuned, Independent(rows, 40)).best_in_foresight.exact == 20

    @pytest.mark.parametrize("horizon", [300, pytest.param(10_000, marks=pytest.mark.slow)])
    def test_two_fair_coins_have_hindsight_regret_alone(self, horizon):
        outcome = measure(tune("hedge"), Independent(COINS, horizon))
        assert 0 in outcome.pseudo_regret.enclosure()
        assert (
            Fraction(horizon * math.comb(2 * horizon, horizon), 2 * 4**horizon) in outcome.regret.enclosure()
        )
        assert horizon < 10_000 or round(float(outcome.regret), 3) == 28.209

    def test_a_mixture_tells_hindsight_from_foresight(self):
        source = Mixture((HALF, Table.of(Block.of([row], 10**6))) for row in [(0, 1), (1, 0)])
        outcome = measure(tune("follow-the-leader"), source)
        assert (outcome.cost.exact, outcome.best.exact, outcome.best_in_foresight.exact) == (HALF, 0, 500_000)


def test_a_voter_needs_binary_advice():
    with pytest.raises(InputError, match="0 or 1"):
        measure(tune("halving"), Table.of(Block.of([[HALF, 1]]), advice=True))
    with pytest.raises(InputError, match="outcome"):
        measure(tune("halving"), Table.of(Block.of([[0, 1]])))


def test_a_weight_may_not_turn_negative():
    with pytest.raises(Misplay, match=r"round 2.*p is -1 at arm 1.*\n  round 1: c\(i\) = \(0, 3\)"):
        measure(tune("multiplicative-weights", eta="1/2"), Table.of(Block.of([[0, 3]], 5)))


def test_an_equalisers_own_outcome_is_the_round_loops():
    assert_agree(measure(tune("hedge"), CoinFlips(2, 5)), plain(tune("hedge"), CoinFlips(2, 5)), 0)
    with pytest.raises(Undefined):
        measure(tune("hedge", eta="-1"), CoinFlips(2, 5))
