"""The bands hold what a correct learner plays, in either precision, and little else."""

import math
from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regretkit.formats.rule_files import rule_of
from regretkit_reference.algorithms import LIBRARY, fields_of, tune
from regretkit_reference.errors import InputError
from regretkit_validation.diagnosis.fitting import best, fits
from regretkit_validation.foreign import Rounds
from regretkit_validation.judge import machine, native, spans, vectors
from regretkit_validation.judge.judging import judged
from regretkit_validation.judge.precision import DOUBLE, SINGLE, Precision, precision_of
from regretkit_validation.judge.replay import Follower
from regretkit_validation.judge.sampler import SamplerTest
from regretkit_validation.judge.setting import SizedRule, constant
from regretkit_validation.recorded.checks import judge_recorded
from regretkit_validation.scenarios import inputs
from zoo import correct, faulty
from zoo.plain import Plain
from zoo.playing import made, record
from zoo.specimen import RULES

WITH_COSTS = [
    rule for rule in (*LIBRARY.values(), *map(rule_of, sorted(RULES.glob("*.toml")))) if rule.game != "advice"
]
LEARNERS = {
    "hedge": correct.Hedge,
    "multiplicative-weights": correct.MultiplicativeWeights,
    "exp3": correct.Exp3,
    "exp3-ix": correct.Exp3IX,
    "exp3-auer": correct.Auer,
}


def played(make, algorithm, rounds=300, arms=4, **settings):
    costs = inputs.noisy(np.random.default_rng(1), rounds, arms)
    return record(made(make, arms=arms, **settings), LIBRARY[algorithm].game, costs)


def chunks(rounds, size):
    return [rounds[first : first + size] for first in range(0, len(rounds), size)]


ENDS = st.sampled_from([0.0, 1.0, -1.0, 2.0, 0.5]) | st.floats(1e-3, 40) | st.floats(-40, -1e-3)
SPANS = st.builds(
    lambda a, b, e: spans.span(min(a, b), max(a, b), e),
    ENDS,
    ENDS,
    st.sampled_from([0.0, 0.0, -3000.0, 2000.0]),
)
OPERATIONS = {
    spans.added: lambda x, y: x + y,
    spans.multiplied: lambda x, y: x * y,
    spans.divided: lambda x, y: x / y if y else None,
    spans.raised: lambda x, y: x**y if x > 0 and abs(y) < 100 else None,
    lambda x, y, u: spans.exponential(x, u): lambda x, y: mpmath.exp(x) if abs(x) < 1e6 else None,
    lambda x, y, u: spans.logarithm(x, u): lambda x, y: mpmath.log(x, 2) if x > 0 else None,
    lambda x, y, u: spans.greater(x, y): max,
    lambda x, y, u: spans.is_less(x, y): lambda x, y: int(x < y),
}


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(SPANS, SPANS, st.sampled_from([0, 1, Fraction(1, 4)]), st.sampled_from([0, 1, Fraction(3, 4)]))
def test_an_operation_on_spans_holds_its_value_at_their_points(x, y, s, t):
    def point(span, share):
        return mpmath.ldexp(
            mpmath.mpf(span[0]) * float(1 - share) + mpmath.mpf(span[1]) * float(share), int(span[2])
        )

    with mpmath.workdps(40), np.errstate(all="ignore"):
        for operation, oracle in OPERATIONS.items():
            low, high, exponent = operation(x, y, 2.0**-40)
            if (value := oracle(point(x, s), point(y, t))) is not None and abs(exponent) < 1e9:
                slack = 1e-30 * abs(value)  # a sum drops a term that no float could show
                assert mpmath.ldexp(low, int(exponent)) <= value + slack
                assert value - slack <= mpmath.ldexp(high, int(exponent))


def test_a_light_arm_may_have_everything_if_a_far_heavier_one_may_be_0():
    weights, shares = np.array([[0, 1.5, 1e9], [0, 0.5, 0]]), np.zeros((2, 3))
    with np.errstate(all="ignore"):
        vectors.proportional(shares, weights, 0.0)
    assert [spans.ends(tuple(share), 0.0) for share in shares] == [(0, 1), (0, 1)]


@pytest.mark.parametrize("rule", WITH_COSTS, ids=str)
def test_a_rule_played_in_plain_floats_is_within_narrow_bands_and_a_slip_is_not(rule):
    costs, setting = np.random.default_rng(0).random((120, 3)), SizedRule(rule, 3, 120, tune(rule).parameters)
    for dtype, precision in (np.float32, Precision(3 * SINGLE, SINGLE, SINGLE)), (np.float64, Precision()):
        rounds = record(Plain(fields_of(rule), {}, 3, 120, dtype), rule.game, costs)
        found = judged(setting, chunks(rounds, 50), precision)
        assert found.departure is None and found.sharp >= 30
    last = found.last_sharp
    rounds.probabilities[last - 1] += 1e-4 * (np.arange(3) == 0)
    assert judged(setting, [rounds], precision).departure.round == last


@pytest.mark.parametrize("name", ["exp3", "adahedge", "tsallis-inf", "gradient-descent"])
def test_the_machine_code_gives_the_bands_that_its_source_does(name, monkeypatch):
    rule = LIBRARY[name]
    setting, costs = SizedRule(rule, 3, 6, tune(rule).parameters), np.random.default_rng(0).random((6, 3))
    rounds = record(Plain(fields_of(rule), {}, 3, 6), rule.game, costs)
    machine.play.load()
    compiled = Follower(setting, Precision()).bands(rounds)
    monkeypatch.setattr(machine, "play", lambda arrays, work: machine._play(*arrays))
    with np.errstate(all="ignore"):
        assert np.allclose(Follower(setting, Precision()).bands(rounds), compiled, rtol=0, atol=1e-14)


def test_damaged_machine_code_is_never_run(tmp_path):
    paths = [tmp_path / "file" / "unwritable.o", tmp_path / "kept.o"]
    (tmp_path / "file").touch()
    native._keep(b"code", paths)
    assert native._kept(paths) == b"code"
    paths[1].write_bytes(paths[1].read_bytes()[:-1])
    assert native._kept(paths) is None


@pytest.mark.parametrize("value", [1e-4, 0.003, 0.07, 0.45, 0.8])
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_fit_finds_the_parameters_within_its_own_slack(algorithm, value):
    rule = LIBRARY[algorithm]
    rounds = played(LEARNERS[algorithm], algorithm, **dict.fromkeys(rule.parameters, value))
    found = best(fits(SizedRule(rule, 4, 300), [rounds], Precision()))
    assert found.complete and len(found.setting.slack) == len(rule.parameters)
    for x, slack in found.setting.slack.items():
        assert abs(found.setting.constants[x] / value - 1) <= min(slack + 1e-9, 1e-2)


@pytest.mark.parametrize("beta", [0.1, 0.5, 0.75, 0.97])
def test_votes_bracket_beta(beta):
    random = np.random.default_rng(2)
    errors = inputs.close_votes(random, 850, 9)
    rows, learner, said = inputs.advice(random, errors), correct.WeightedMajority(9, beta), []
    for *advice, outcome in rows.astype(int).tolist():
        said.append(learner.predict(advice))
        learner.update(advice, outcome)
    rounds = Rounds("advice", errors, predictions=np.array(said), outcomes=rows[:, -1])
    found = best(fits(SizedRule(LIBRARY["weighted-majority"], 9, 850), [rounds], Precision()))
    assert found.complete
    if constant("beta") in found.setting.slack:
        assert found.setting.parameters(side=-1)["beta"] <= beta <= found.setting.parameters(side=1)["beta"]
    else:
        assert found.setting.parameters()["beta"] == beta


def test_the_precision_is_read_off_the_numbers():
    p = np.random.default_rng(0).dirichlet([0.3] * 3, 200)
    significant = np.vectorize(lambda x: float(f"{x:.6g}"))(p)
    formats = {"float64": p, "float32": p.astype(np.float32).astype(float), "6 decimals": p.round(6)}
    for name, shown in (formats | {"6 significant digits": significant}).items():
        precision = precision_of(shown)
        assert (precision.name, precision.state) == (name, DOUBLE if name == "float64" else SINGLE)
        assert np.all(precision.error(shown) >= abs(shown - p))


def test_drift_is_no_fault():
    """Floats leave the exact trajectory of this run within 200 rounds."""
    rounds = record(correct.Exp3(2, 0.5), "bandit", np.ones((5000, 2)))
    assert (
        judge_recorded(chunks(rounds, 700), rule=LIBRARY["exp3"], parameters={"eta": 0.5}).verdict == "pass"
    )


@pytest.mark.parametrize("decimals", [17, 6, 4])
def test_rounding_hides_no_biased_estimator_and_accuses_no_sound_one(decimals):
    for make, verdict in ((correct.Exp3, "pass"), (faulty.UndividedExp3, "fail"), (faulty.StaleExp3, "fail")):
        rounds = played(make, "exp3", 3000, eta=0.05)
        rounds = replace(rounds, probabilities=rounds.probabilities.round(decimals))
        assert judge_recorded(chunks(rounds, 2000), rule=LIBRARY["exp3"], diagnosing=0).verdict == verdict


def test_a_lost_weight_is_seen_though_every_step_follows_from_the_last():
    costs = np.array([[0, 1]] * 800 + [[1, 0]] * 900, dtype=float)
    rounds = record(faulty.RenormalisedHedge(2, 1), "full", costs)
    check = judge_recorded([rounds], rule=LIBRARY["hedge"], parameters={"eta": 1}, diagnosing=0).get("rule")
    assert check.verdict == "fail"
    assert 1500 < check.round <= 1601


@pytest.mark.parametrize(
    ("name", "step"),
    [("hedge", lambda c: -0.01 * c), ("multiplicative-weights", lambda c: np.log1p(-0.01 * c))],
)
@pytest.mark.parametrize("leak", [0, 1e-4])
def test_a_slow_leak_is_seen_after_rounded_costs_have_made_the_bands_wide(name, step, leak):
    costs = np.random.default_rng(0).random((200_000, 2))
    costs[1::2] = costs[::2, ::-1]
    steps = step(costs + np.array([4.9e-4, -4.9e-4]))  # as they were before they were rounded
    steps[190_000:, 1] -= leak
    scores = steps.cumsum(axis=0) - steps
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    rounds = Rounds("full", costs, (weights / weights.sum(axis=1, keepdims=True)).round(3))
    setting = SizedRule(LIBRARY[name], 2, len(rounds), tune(LIBRARY[name], eta="0.01").parameters)
    found = judged(setting, [rounds], Precision(5e-4, cost=5e-4))
    assert found.departure.round > 190_000 if leak else found.departure is None


@pytest.mark.parametrize("size", [1, 150, 300])
def test_one_wrong_round_is_found_wherever_the_chunks_end(size):
    rounds = played(correct.Hedge, "hedge", eta=0.1)
    rounds.probabilities[150] += [1e-3, -1e-3, 0, 0]
    report = judge_recorded(
        chunks(rounds, size),
        rule=LIBRARY["hedge"],
        parameters={"eta": 0.1},
        precision=Precision(),
        diagnosing=0,
    )
    assert report.get("rule").round == 151


def test_a_record_on_which_the_rule_itself_goes_wrong_is_not_blamed():
    """A weight turns negative only once its arm is far behind, which no short rehearsal reaches."""
    rule, costs = rule_of(RULES / "linear-regrets.toml"), np.array([[0.5, 0]] * 30 + [[1, 0]] + [[0, 1]] * 3)
    weights, shown = np.ones(2), []
    for row in costs:
        shown.append(weights / weights.sum())
        weights = weights * (1 + 1.001 * (shown[-1] @ row - row))
        weights = weights if weights.min() > 0 else np.ones(2)
    with pytest.raises(InputError, match="linear-regrets goes wrong in round 32"):
        judge_recorded([Rounds("full", costs, np.array(shown))], rule=rule, parameters={"eta": "1.001"})


def test_a_record_that_never_moves_is_inconclusive():
    rounds = record(correct.Hedge(3, 0.1), "full", np.ones((50, 3)))
    assert judge_recorded([rounds], rule=LIBRARY["hedge"]).verdict == "inconclusive"


def sampler_rejects(seed, tilt, error):
    random = np.random.default_rng(seed)
    p = random.dirichlet([1, 1, 1], 2000)
    draws = (random.random((len(p), 1)) ** tilt > p.cumsum(axis=1)).sum(axis=1).clip(max=2)
    return SamplerTest(Precision(), error).watch(p, draws) is not None


def test_the_sampler_test_keeps_its_error_probability_and_has_power():
    assert sum(sampler_rejects(seed, 1, 0.1) for seed in range(200)) <= 20 + 3 * math.sqrt(20)
    assert all(sampler_rejects(seed, 1.5, 1e-9) for seed in range(10))
