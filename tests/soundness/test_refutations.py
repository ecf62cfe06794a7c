"""Attempts to have something true refuted, or a certified number miss. Each test is one kind of attempt."""

import json
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

import oracle
import regretkit
from regretkit.formats.claim_files import entry
from regretkit_proofs.witness import optimum as exact
from regretkit_reference.algorithms import tune
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, OutOfReach, OutOfTime
from regretkit_reference.formula import evaluate, parse
from regretkit_reference.games.sampling import sample
from regretkit_reference.games.tracing import traced
from regretkit_reference.instance import Block, Table
from regretkit_reference.measuring import measure
from regretkit_reference.shortcuts import repeats
from regretkit_reference.strategies import CoinFlips, Minimax

HEDGE = {"statement": "regret <= 0", "algorithm": "hedge", "parameters": {"eta": "1/2"}}
EXP3 = HEDGE | {"algorithm": "exp3"}
LONG = [f"1/{10**2000 + offset}" for offset in range(50)]


def rows(*cells, repeat=1):
    return {"blocks": [{"rows": list(cells), "repeat": repeat}]}


def sampled(threshold=0):
    return {"quantity": "regret", "threshold": threshold, "seed": 0, "runs": 100, "error_probability": 1e-9}


@pytest.fixture
def replay(tmp_path):
    def replayed(claim, instance, values=(), **parts):
        witness = {"claim": claim, "values": {"K": 2, "T": 2, **dict(values)}, "instance": instance, **parts}
        path = tmp_path / "witness.json"
        path.write_text(json.dumps({"format": "regretkit-witness", "version": 1, **witness}))
        return regretkit.replay(path, jobs=1)

    return replayed


@pytest.mark.parametrize(("formula", "value"), [("2²³", 2**23), ("2⁻¹", Fraction(1, 2)), ("-3²*2", -18)])
def test_raised_digits_are_one_exponent(formula, value):
    assert evaluate(parse(formula), {}).exact == value


@pytest.mark.parametrize("claim", ["eˣ >= 1 + x", "x²2 >= 0", "pi > 3", "2*π > 6", "exp(x) < inf"])
def test_notation_that_the_language_lacks_is_not_taken_for_a_variable(claim):
    with pytest.raises(InputError, match="cannot read the formula"):
        regretkit.prove(claim)


def test_a_step_takes_no_assumption_away_from_its_claim():
    chain = {
        "claim": "y <= 1",
        "given": ["y <= x", "x <= z", "z <= 1", "w > 0"],
        "steps": ["z*w <= w", "x < 2"],
    }
    assert list(map(str, entry(chain).claim.given)) == ["y <= x", "x <= z", "z <= 1", "w > 0"]
    assert regretkit.audit(chain, jobs=1).claims[0].verdict == "proved"


def test_estimates_of_gains_are_not_called_biased_for_differing_from_costs():
    with pytest.raises(InputError, match="gains"):
        entry({"algorithm": "exp3-auer", "claim": "bias == 0"})


class RandomFollower:
    """Its regret is at most T(1 - 1/K), though nearly every run errs where all but one expert do."""

    def __init__(self, seed):
        self.random = Random(seed)

    def predict(self, advice):
        return int(self.random.choice(advice))

    def update(self, advice, outcome):
        pass


def test_runs_that_agree_do_not_make_a_learner_deterministic():
    bound = "regret <= T*(1 - 1/K)"
    claim = {"claim": bound, "given": ["K == 64", "T == 1"]}
    assert regretkit.audit(claim, implementation=RandomFollower, budget=2, jobs=1).status == "undecided"


def test_rounding_does_not_break_the_ties_of_a_sampled_learner():
    ties = Table.of(Block.of([["0.1", "0.3"], ["0.2", "0"]], 1000))
    # Hedge draws nothing, so every run pays the same, and the mean shows the least drift.
    assert sample(tune("hedge", eta=10**6), ties, runs=1).means["cost"] == pytest.approx(400, abs=1e-9)


@pytest.mark.parametrize("eta", ["2 - t", "abs(t - 400) - 1/2", "1/(t - 400)**2"])
@pytest.mark.parametrize("adversary", [CoinFlips(2, 1000), Table.of(Block.of([[1, 1]], 10**9))])
def test_a_shortcut_skips_no_round_in_which_the_rate_is_unusable(eta, adversary):
    with pytest.raises(InputError, match="cannot be used"):
        regretkit.run("hedge", adversary, eta=eta, jobs=1)


def test_a_falling_rate_is_checked_without_a_visit_to_each_round():
    outcome = measure(tune("hedge", eta="min(1, sqrt(log(K)/t))"), Minimax(2, 10**15))
    assert float(outcome.regret) == pytest.approx((10**15 / (2 * np.pi)) ** 0.5)


@pytest.mark.parametrize(
    ("instance", "values", "fault"),
    [
        ({"kind": "ambush", "arms": 2, "horizon": 2, "wait": 1, "low": -1}, {}, "must lie in"),
        ({"kind": "coins", "means": [2, 0], "horizon": 2}, {}, "must lie in"),
        ({"kind": "minimax", "arms": -2, "horizon": 2}, {}, "K must be"),
        ({"kind": "coin-flips", "arms": 2, "horizon": 2, "advice": True}, {}, "unknown field"),
        (
            {"kind": "mixture", "parts": [{"probability": p, "table": rows([0, 1])} for p in (2, -1)]},
            {},
            "positive",
        ),
        (rows([0, "nan"], [0, 1]), {}, "nan"),
        (rows([0, 1], [0, 1]), {"x": "9" * 3000 + "e3000"}, "past the limit"),
        (rows(*([0, cost] for cost in LONG)), {}, "common denominator"),
        ({"kind": "coins", "means": LONG, "horizon": 2}, {}, "common denominator"),
    ],
)
def test_hostile_fields_are_refused(replay, instance, values, fault):
    with pytest.raises(InputError, match=fault):
        replay(HEDGE, instance, values)


def test_an_adaptive_strategy_refutes_no_claim_about_oblivious_ones(replay):
    ambush = {"kind": "ambush", "arms": 2, "horizon": 2, "wait": 1}
    assert replay(HEDGE, ambush).stands is False
    assert replay(HEDGE | {"adversary": "adaptive"}, ambush).stands


@pytest.mark.parametrize(
    ("cost", "threshold", "stands"), [(1, "1e4000", False), (1, "-1e4000", True), ("1e-400", 0, False)]
)
def test_numbers_beyond_floats_get_a_verdict(replay, cost, threshold, stands):
    assert replay(EXP3, rows([0, cost], repeat=2), sampled=sampled(threshold)).stands is stands


@pytest.mark.parametrize(
    ("claim", "instance", "sizes"),
    [
        (HEDGE, {"kind": "coins", "means": ["1/3"] * 3000, "horizon": 2}, {"K": 3000}),
        (HEDGE | {"statement": "sum_t(t*loss) < 0"}, rows([0, 1], repeat=10**15), {"T": 10**15}),
    ],
)
def test_a_game_too_large_to_hold_is_undecided_at_once(replay, claim, instance, sizes):
    result = replay(claim, instance, sizes)
    assert result.stands is None
    assert "budget" not in result.finding.reason


def test_a_strategy_is_solved_within_the_budget(monkeypatch):
    monkeypatch.setattr(Minimax, "moves", lambda *_: pytest.fail("it would solve the game with no budget"))
    with pytest.raises(OutOfTime):
        traced(tune("hedge"), Minimax(3, 119), 6, 0, Budget.of(0.05))


def test_many_coins_are_left_to_sampling_at_once():
    with pytest.raises(OutOfReach):
        next(CoinFlips(10**5, 1).moves(1, None, None))


@pytest.mark.parametrize(
    ("eta", "rate"),
    [
        ("abs(t - 70)/5000", lambda t: oracle.number(abs(t - 70)) / 5000),
        ("floor(t/97)/100", lambda t: oracle.number(t // 97) / 100),
        ("(1 + (-1)**t)/4", lambda t: oracle.number(1 + (-1) ** t) / 4),
        ("1e20", lambda t: oracle.number(10**20)),
    ],
)
def test_power_series_cross_no_kink_or_jump_of_the_rate(monkeypatch, eta, rate):
    monkeypatch.setattr(repeats, "SMOOTH_CELLS", (1, 1))
    block = [[Fraction(1, 3), 0, Fraction(1, 10**30)], [0, Fraction(1, 3) + Fraction(1, 2**61), 1]]
    cost = regretkit.run("hedge", Table.of(Block.of(block, 120)), eta=eta, jobs=1).cost
    assert oracle.holds(cost, oracle.hedge(block * 120, rate))


@pytest.mark.parametrize("kind", [np.float16, np.longdouble, np.uint8, np.uint64, bool])
def test_arrays_of_odd_types_neither_overflow_nor_round(kind):
    draws = np.random.default_rng(0).random((700, 3))
    cells = (draws**300 if np.dtype(kind).kind == "f" else draws > 0.4).astype(kind)
    written = [[Fraction(*np.longdouble(cell).as_integer_ratio()) for cell in row] for row in cells]
    run = regretkit.run("hedge", cells, eta=70, jobs=1)
    assert oracle.holds(run.cost, oracle.hedge(written, lambda t: 70))
    assert run.best.exact == oracle.best(written)


@pytest.mark.parametrize("few_steps", [0, exact.FEW_STEPS])
@pytest.mark.parametrize("cap", [None, 0, 1])
@pytest.mark.parametrize(
    ("name", "cost"), [("hedge", oracle.hedge), ("multiplicative-weights", oracle.multiplicative_weights)]
)
def test_merged_states_hide_no_worse_table(monkeypatch, name, cost, cap, few_steps):
    monkeypatch.setattr(exact, "FEW_STEPS", few_steps)
    worst = max(
        cost(table, lambda t: oracle.number(t) / 5) - oracle.number(oracle.best(table))
        for table in product(product((0, 1), repeat=2), repeat=4)
        if cap is None or oracle.best(table) <= cap
    )
    found = regretkit.instance("worst-case", 2, 4, against=name, eta="t/5", best_at_most=cap, jobs=1)
    assert oracle.holds(found.at_most, worst)
    assert found.ceiling is None or oracle.number(found.ceiling.upper) >= worst
