"""A rule file goes wherever an algorithm's name does."""

import json
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import regretkit
from regretkit.cli import main
from regretkit.formats import claim_files
from regretkit_reference.shortcuts import players
from rule_making import rule

MATCHING = """game = "full"
start = ["Q(i) = 0"]
play = ["p(i) = proportional(Q(i))"]
update = ["Q(i) = max(decay*Q(i) + loss - c(i), 0)"]

[parameters]
decay = { default = 1, given = "0 <= decay <= 1" }
"""
GREEDY = rule(
    "bandit", "n(i) = 0; S(i) = 0", "p(i) = leader(S(i)/n(i) if n(i) > 0 else -1)",
    "n(i) += drawn(i); S(i) += drawn(i)*seen",
)  # fmt: skip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("matching.toml").write_text(MATCHING)
    Path("costs.csv").write_text("0,1\n1,0\n0,1\n")


def kit(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def matching_cost(rows, decay=1):
    regrets, cost = [0] * len(rows[0]), 0
    for row in rows:
        weights = regrets if any(regrets) else [1] * len(row)
        loss = Fraction(sum(w * c for w, c in zip(weights, row, strict=True)), sum(weights))
        regrets, cost = [max(decay * q + loss - c, 0) for q, c in zip(regrets, row, strict=True)], cost + loss
    return cost


def test_run_and_learner_play_the_file_with_any_parameter():
    rows, half = [(0, 1), (1, 0), (0, 1)], Fraction(1, 2)
    printed = json.loads(kit("run", "matching.toml", "costs.csv", "--set", "decay=1/2", "--json").stdout)
    assert (printed["algorithm"], printed["cost"]["exact"]) == ("matching", str(matching_cost(rows, half)))
    learner = regretkit.learner(Path("matching.toml"), 2, decay=half)
    for row in rows:
        learner.update(row)
    assert learner.cost.exact == matching_cost(rows, half) != matching_cost(rows)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "decay"], "NAME=FORMULA"),
        (["--set", "decay=2"], "needs 0 <= decay"),
        (["--eta", "1"], "has no parameter eta; it takes decay"),
        (["--set", "decay=1", "--set", "decay=0"], "twice"),
    ],
)
def test_a_bad_setting_is_bad_input(words, message):
    done = kit("run", "matching.toml", "costs.csv", *words)
    assert done.exit_code == 2 and message in done.stderr


def test_the_worst_case_is_optimal_and_its_file_holds_the_rule():
    found = regretkit.instance("worst-case", 2, 5, against="matching.toml", output="worst.json")
    tables = product(product((0, 1), repeat=2), repeat=5)
    worst = max(matching_cost(rows) - min(map(sum, zip(*rows, strict=True))) for rows in tables)
    assert found.optimal and found.value.exact == worst
    saved = json.loads(Path("worst.json").read_text())
    assert (
        saved["version"] == 2 and regretkit.run(saved["against"]["rule"], "worst.json").regret.exact == worst
    )


def test_a_claim_is_refuted_and_its_witness_needs_no_rule_file():
    Path("claims").mkdir()
    Path("matching.toml").rename("claims/hedge.toml")
    Path("claims/c.toml").write_text(
        'algorithm = "hedge.toml"\nclaim = "regret <= 3"\n[parameters]\ndecay = 1'
    )
    done = kit("audit", "claims", "--save", "evidence", "--jobs", "1", "--budget", "10")
    assert done.exit_code == 1 and done.stdout.strip().endswith("1 refuted")
    Path("claims/hedge.toml").unlink()
    again = kit("replay", "evidence/c.witness.json")
    assert "stands" in again.stdout and "proportional(Q(i))" in again.stdout


def test_a_claim_may_hold_its_rule():
    uniform = {"game": "full", "play": ["p(i) = 1/K"]}
    (finding,) = regretkit.audit({"rule": uniform, "claim": "regret <= T/2"}, jobs=1, budget=10).claims
    assert finding.verdict == "refuted" and finding.witness.values["K"] > 2


def test_a_copy_of_a_library_rule_has_its_theorems_and_a_changed_one_does_not():
    def verdict(text):
        Path("hedge.toml").write_text(text)
        claim = {"algorithm": "hedge.toml", "claim": "regret <= log(K)/eta + eta*T/8"}
        return regretkit.audit(claim, jobs=1, budget=20).status

    printed = kit("rules", "hedge").stdout
    assert verdict(printed) == "proved"
    assert verdict(printed.replace("+ c(i)", "+ 3*c(i)")) == "refuted"


def test_a_deterministic_bandit_rule_is_met_with_tables():
    found = regretkit.instance("worst-case", 2, 8, against=GREEDY)
    tables = (np.reshape(cells, (4, 2)) for cells in product((0, 1), repeat=8))
    worst = max(regretkit.run(GREEDY, table).regret.exact for table in tables)
    assert found.optimal and regretkit.instance("worst-case", 2, 4, against=GREEDY).value.exact == worst
    (finding,) = regretkit.audit({"algorithm": GREEDY, "claim": "regret <= 9*sqrt(T)"}, jobs=1).claims
    assert (finding.verdict, finding.refutation.basis) == ("refuted", "certified")


@pytest.mark.parametrize(
    ("play", "message"),
    [
        ("p(i) = proportional(1 - L(i))", r"round 3.*-1 at arm 1(.|\n)*round 2: c\(i\) = \(0, 1\)"),
        ("p(i) = proportional(2 - L(i))", "round 4.*-1 at arm 1"),
        ("p(i) = (1 + L(i))/K", "round 2.*p sums to 3/2"),
        ("p(i) = proportional(1/(2 - L(i)))", "round 3.*division by zero"),
        ("x = solve(x**2 == 1 - max_i(L(i)), 0, 2); p(i) = 1/K + 0*x", "round 3.*same sign"),
    ],
)
def test_a_rule_that_goes_wrong_is_bad_input_and_the_run_is_shown(play, message):
    faulty = rule("full", "L(i) = 0", play, "L(i) += c(i)")
    with pytest.raises(regretkit.InputError, match=message):
        regretkit.run(faulty, [[0, 1]] * 4)
    with pytest.raises(regretkit.InputError, match="goes wrong in round"):
        regretkit.instance("coin-flips", 2, 100, against=faulty)
    with pytest.raises(regretkit.InputError, match="goes wrong in round"):
        regretkit.audit({"algorithm": faulty, "claim": "regret <= T"}, jobs=1, budget=10)


def test_where_certifying_is_out_of_reach_the_result_says_that_it_is_an_estimate(monkeypatch):
    descent = rule("full", "p(i) = 1/K", "", "p(i) = project(p(i) - c(i)/sqrt(t))")
    table = np.random.default_rng(0).random((600, 3))
    certified = regretkit.run(descent, table)
    monkeypatch.setattr(players, "TRIAL_BITS", 128)
    monkeypatch.setattr(players, "MOST_BITS", 64)
    estimated = regretkit.run(descent, table)
    assert (certified.basis, estimated.to_json()["basis"]) == ("certified", "estimate")
    assert estimated.means["regret"] == pytest.approx(float(certified.regret), abs=1e-9)
    assert estimated.regret.lower < certified.regret.lower < estimated.regret.upper


def test_rules_lists_the_library_and_typesets_a_rule():
    assert "exp3-auer" in kit("rules").stdout
    assert r"{Q}_i &\leftarrow \max" in kit("rules", "matching.toml", "--latex").stdout


def test_vectors_are_made_for_a_rule_of_ones_own():
    (first, *_) = regretkit.vectors("matching.toml").vectors
    assert [step.probabilities for step in first.steps[:2]] == [(0.5, 0.5), (1.0, 0.0)]


class Forgetful:
    """Regret matching+, with its regrets multiplied by `decay` in each round."""

    def __init__(self, arms, decay):
        self.regrets, self.decay = np.zeros(arms), decay

    def probabilities(self):
        weights = self.regrets if self.regrets.any() else self.regrets + 1
        return weights / weights.sum()

    def update(self, costs):
        self.regrets = np.maximum(self.decay * self.regrets + self.probabilities() @ costs - costs, 0)


def test_code_of_ones_own_is_passed_the_parameters_that_it_names():
    mine, ruled = (
        regretkit.instance("leader-trap", 2, 9, against=each, decay=0.5)
        for each in (Forgetful, "matching.toml")
    )
    assert mine.value.mean == pytest.approx(float(ruled.value))
    claim = {"algorithm": "matching.toml", "claim": "regret <= 3", "parameters": {"decay": 0}}
    assert regretkit.audit(claim, implementation=Forgetful, save="evidence", budget=20).status == "refuted"
    again = regretkit.replay("evidence/claim.witness.json", implementation=Forgetful)
    assert again.finding.verdict == "refuted"


def test_a_claim_keeps_a_default_that_no_one_number_could_stand_for():
    def judged(algorithm, claim):
        return claim_files.entry({"algorithm": algorithm, "claim": claim}).claim

    assert str(judged("gradient-descent", "regret <= T").parameters["eta"]) == "1/sqrt(t)"
    assert judged("gradient-descent", "regret <= 1/eta + eta*K*T").free_parameters == ("eta",)
    assert judged("hedge-prior", "regret <= T").free_parameters == ("eta",)
    (finding,) = regretkit.audit({"algorithm": "matching.toml", "claim": "regret <= 3"}, budget=10).claims
    assert finding.advice == [
        "decay has no formula here, so the claim is for every decay, not just its default; "
        'for that, put decay = "1" below [parameters]'
    ]
