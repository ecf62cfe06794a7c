"""Runs of someone's code are samples, however many agree, and a record of them is no evidence."""

import json
import random

import pytest

import regretkit
from regretkit.jobs.instance import KINDS
from regretkit.reports.instance import text

UNIFORM_BOUND = "regret <= T*(1 - 1/K)"


class Faithful:
    """Keeps one arm, drawn at the start. Its expected cost is that of uniform play."""

    def __init__(self, arms, seed):
        self.chances = [0.0] * arms
        self.chances[random.Random(seed).randrange(arms)] = 1.0

    def probabilities(self):
        return self.chances

    def update(self, costs):
        pass


class FaithfulBandit(Faithful):
    def update(self, arm, cost):
        pass


class NearlyAlways(Faithful):
    """With one seed in 100 it leans to arm 1, and otherwise to arm 0: arm 0 has a chance of 0.892."""

    def __init__(self, arms, seed):
        self.chances = [0.1, 0.9] if random.Random(seed).random() < 0.01 else [0.9, 0.1]


class Stubborn:
    def __init__(self, arms, seed):
        self.vote = random.Random(seed).randrange(2)

    def predict(self, advice):
        return self.vote

    def update(self, advice, outcome):
        pass


@pytest.fixture
def record(tmp_path):
    """A witness as the first release wrote it, which says that every run paid the most that it could."""

    def record(statement, **setting):
        runs = {"implementation": "hedge", "costs": [10] * 32, "seed": 0, "repeatable": True}
        witness = {
            "claim": {"statement": statement, **(setting or {"algorithm": "every", "game": "full"})},
            "values": {"K": 2, "T": 10},
            "instance": {"blocks": [{"rows": [[1, 0]], "repeat": 10}]},
            "observed": runs | {"error_probability": 1e-9},
        }
        path = tmp_path / "record.json"
        path.write_text(json.dumps({"format": "regretkit-witness", "version": 1, **witness}))
        return path

    return record


def test_a_record_that_was_not_rerun_refutes_nothing(record):
    result = regretkit.replay(record("regret <= 4", algorithm="hedge", parameters={"eta": "1/2"}))
    assert (result.stands, result.finding.verdict, result.finding.basis) == (None, "undecided", None)
    assert "not rerun" in result.finding.reason


@pytest.mark.parametrize(
    ("learner", "statement", "stands"),
    [
        (Faithful, UNIFORM_BOUND, False),
        (Faithful, "regret <= 3", True),
        (NearlyAlways, "regret <= 8.95", False),
        (NearlyAlways, "regret <= 8", True),
    ],
)
def test_a_rerun_stands_only_by_the_statistical_test(record, learner, statement, stands):
    result = regretkit.replay(record(statement), implementation=learner)
    assert result.stands is stands
    assert result.finding.basis == ("statistical" if stands else None)


def test_an_audit_is_not_misled_by_runs_that_agree():
    claim = {"claim": "regret <= 0.895*T", "given": ["K == 2", "T == 1"]}
    assert regretkit.audit(claim, implementation=NearlyAlways, budget=2, jobs=1).status == "undecided"


@pytest.mark.parametrize(
    ("name", "learner"),
    [
        ("anti-deterministic", Faithful),
        ("anti-deterministic", FaithfulBandit),
        ("leader-trap", Faithful),
        ("worst-case", Faithful),
    ],
)
def test_an_instances_value_is_an_interval_for_the_expectation(name, learner):
    found = regretkit.instance(name, 2, 4, against=learner, seed=1, jobs=1)
    totals = found.adversary.totals()
    assert sum(totals) / 2 - min(totals) in found.value
    assert (found.to_json()["basis"], found.optimal) == ("statistical", False)
    assert "certified" not in text(found).lower()


def test_a_voter_that_was_always_wrong_once_is_wrong_half_the_time():
    found = regretkit.instance("perfect-expert", 16, 4, against=Stubborn, jobs=1)
    assert 2 in found.value and 4 not in found.value


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("output", ["out.json", "out.csv"])
def test_only_a_value_that_every_learner_has_is_certified(name, output, tmp_path):
    found = regretkit.instance(name, 2, 6, against=FaithfulBandit, output=tmp_path / output, budget=5, jobs=1)
    if found.basis == "certified":
        assert found.value == regretkit.instance(name, 2, 6).value and found.kind == "random"


class Leaning(Faithful):
    def __init__(self, arms, towardsFirst):
        self.chances = [towardsFirst, 1 - towardsFirst]


def test_a_claim_may_set_any_parameter_that_the_learner_takes(tmp_path):
    claim = {"claim": "regret <= 0.6*T", "given": ["K == 2", "T == 20"], "parameters": {"towardsFirst": 1}}
    (finding,) = regretkit.audit(claim, implementation=Leaning, save=tmp_path, budget=60, jobs=1).claims
    assert finding.verdict == "refuted" and finding.witness.instance.totals()[0] > 12
    assert regretkit.replay(finding.saved["evidence"], implementation=Leaning).stands
    with pytest.raises(regretkit.InputError, match="takes no rate"):
        regretkit.audit(claim | {"parameters": {"towardsFirst": 1, "rate": 1}}, implementation=Leaning)


class Brittle(Faithful):
    def update(self, costs):
        raise ZeroDivisionError


def test_a_search_says_where_the_learner_could_not_be_run():
    claim = {"claim": "regret <= T/2", "given": ["K == 2", "T == 2"]}
    (finding,) = regretkit.audit(claim, implementation=Brittle, budget=300, jobs=1).claims
    assert finding.verdict == "undecided" and "ZeroDivisionError" in " ".join(finding.searches)
