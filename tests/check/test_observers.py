import math
from dataclasses import replace

import numpy as np
import pytest

from regretkit.checking.bands import Replay
from regretkit.checking.fitting import fit
from regretkit.checking.live import inputs
from regretkit.checking.model import MODELLED
from regretkit.checking.precision import DOUBLE, SINGLE, Precision, precision_of
from regretkit.checking.recorded import judge_recorded
from regretkit.checking.rule import Rule
from regretkit.checking.sampler import SamplerTest
from regretkit_reference.algorithms import tune
from regretkit_reference.numbers import Reals
from regretkit_validation.foreign import Rounds
from zoo import correct, faulty
from zoo.playing import made, record

LEARNERS = {
    "hedge": correct.Hedge,
    "multiplicative-weights": correct.MultiplicativeWeights,
    "exp3": correct.Exp3,
    "exp3-ix": correct.Exp3IX,
    "exp3-auer": correct.Auer,
}


def played(make, algorithm, rounds=300, arms=4, **settings):
    costs = inputs.noisy(np.random.default_rng(1), rounds, arms)
    return record(made(make, arms=arms, **settings), MODELLED[algorithm].game, costs)


def chunks(rounds, size):
    return [rounds[first : first + size] for first in range(0, len(rounds), size)]


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_the_band_is_narrow_and_holds_the_certified_distribution(algorithm):
    parameters = dict.fromkeys(MODELLED[algorithm].parameters, 0.25)
    tuned, rounds = tune(algorithm, **parameters), played(LEARNERS[algorithm], algorithm, 20, **parameters)
    low, high = Replay(Rule(algorithm, 4, 20, tuned.parameters), Precision()).advance(rounds).replayed()
    learner = tuned.start(4, 20)
    for t in range(20):
        exact = np.array([float(p) for p in learner.distribution()])
        assert np.all((low[:, t] <= exact) & (exact <= high[:, t]))
        cost = rounds.costs[t].tolist()
        learner = (
            learner.after(Reals.of(cost)) if rounds.arms is None else learner.after(int(rounds.arms[t]), cost)
        )
    assert (high - low).max() < 1e-5


@pytest.mark.parametrize("value", [1e-4, 0.003, 0.07, 0.45, 0.8])
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_fit_finds_the_parameters_within_its_own_slack(algorithm, value):
    parameters = dict.fromkeys(MODELLED[algorithm].parameters, value)
    found = fit(algorithm, {}, 300, played(LEARNERS[algorithm], algorithm, **parameters), Precision())
    assert found.complete
    for name, fitted in found.rule.fitted.items():
        assert abs(fitted / value - 1) <= min(found.rule.slack[name] + 1e-9, 1e-2)


@pytest.mark.parametrize("beta", [0.1, 0.5, 0.75, 0.97])
def test_votes_bracket_beta(beta):
    random = np.random.default_rng(2)
    errors = inputs.close_votes(random, 850, 9)
    rows, learner, said = inputs.advice(random, errors), correct.WeightedMajority(9, beta), []
    for *advice, outcome in rows.astype(int).tolist():
        said.append(learner.predict(advice))
        learner.update(advice, outcome)
    rounds = Rounds("advice", errors, predictions=np.array(said), outcomes=rows[:, -1])
    found = fit("weighted-majority", {}, 850, rounds, Precision())
    assert found.complete
    assert found.rule.parameters(1, -1)["beta"] <= beta <= found.rule.parameters(1, 1)["beta"]


def test_the_precision_is_read_off_the_numbers():
    p = np.random.default_rng(0).dirichlet([0.3] * 3, 200)
    significant = np.vectorize(lambda x: float(f"{x:.6g}"))(p)
    formats = {"float64": p, "float32": p.astype(np.float32).astype(float), "6 decimals": p.round(6)}
    for name, shown in (formats | {"6 significant digits": significant}).items():
        precision = precision_of(shown)
        assert (precision.name, precision.state) == (name, DOUBLE if name == "float64" else SINGLE)
        assert np.all(precision.error(shown.T) >= abs(shown - p).T)


def test_drift_is_no_fault():
    """Floats leave the exact trajectory of this run within 200 rounds."""
    rounds = record(correct.Exp3(2, 0.5), "bandit", np.ones((5000, 2)))
    assert judge_recorded(chunks(rounds, 700), algorithm="exp3", parameters={"eta": 0.5}).verdict == "pass"


@pytest.mark.parametrize("decimals", [17, 6, 4])
def test_rounding_hides_no_biased_estimator_and_accuses_no_sound_one(decimals):
    for make, verdict in ((correct.Exp3, "pass"), (faulty.UndividedExp3, "fail"), (faulty.StaleExp3, "fail")):
        rounds = played(make, "exp3", 3000, eta=0.05)
        rounds = replace(rounds, probabilities=rounds.probabilities.round(decimals))
        assert judge_recorded(chunks(rounds, 2000), algorithm="exp3").verdict == verdict


def test_a_lost_weight_is_seen_though_every_step_follows_from_the_last():
    costs = np.array([[0, 1]] * 800 + [[1, 0]] * 900, dtype=float)
    rounds = record(faulty.RenormalisedHedge(2, 1), "full", costs)
    check = judge_recorded([rounds], algorithm="hedge", parameters={"eta": 1}).get("rule")
    assert check.verdict == "fail"
    assert 1500 < check.round <= 1601


@pytest.mark.parametrize("size", [1, 150, 300])
def test_one_wrong_round_is_found_wherever_the_chunks_end(size):
    rounds = played(correct.Hedge, "hedge", eta=0.1)
    rounds.probabilities[150] += [1e-3, -1e-3, 0, 0]
    report = judge_recorded(
        chunks(rounds, size), algorithm="hedge", parameters={"eta": 0.1}, precision=Precision()
    )
    assert report.get("rule").round == 151


def test_a_record_that_never_moves_is_inconclusive():
    rounds = record(correct.Hedge(3, 0.1), "full", np.ones((50, 3)))
    assert judge_recorded([rounds], algorithm="hedge").verdict == "inconclusive"


def sampler_rejects(seed, tilt, error):
    random = np.random.default_rng(seed)
    p = random.dirichlet([1, 1, 1], 2000)
    draws = (random.random((len(p), 1)) ** tilt > p.cumsum(axis=1)).sum(axis=1).clip(max=2)
    return SamplerTest(Precision(), error).watch(p, draws) is not None


def test_the_sampler_test_keeps_its_error_probability_and_has_power():
    assert sum(sampler_rejects(seed, 1, 0.1) for seed in range(200)) <= 20 + 3 * math.sqrt(20)
    assert all(sampler_rejects(seed, 1.5, 1e-9) for seed in range(10))
