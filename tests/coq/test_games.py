"""Exports of proofs about games."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

import regretkit
from coq_checks import (
    STANDARD_AXIOMS,
    assert_accepted,
    assert_assumes_nothing,
    checked,
    needs_coq,
    page,
    rejections,
)
from regretkit.cli import main
from regretkit_proofs import coq
from regretkit_proofs.coq.games import rules
from regretkit_proofs.kernel.axioms import AXIOMS
from regretkit_proofs.theorems import derive
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.claim import Claim
from regretkit_reference.errors import InputError
from regretkit_reference.formula import parse_comparison
from theorem_claims import claim_of

MOST = {"name": "at most T", "algorithm": "every", "game": "full", "claim": "cost <= T"}
EXP3 = "exp3 | | | regret <= log(K)/eta + eta*K*T/2"
BINARY = "any-deterministic full binary | | | cost == T"
SETTINGS = [
    BINARY,
    "every bandit adaptive | | | regret <= T",
    "every advice iid | | | mistakes <= T",
    "exp3-auer adaptive | | | pseudo_regret <= (e - 1)*gamma*T + K*log(K)/gamma",
    "hedge | eta = 2*sqrt(log(K)/t) | | regret <= sqrt(T*log(K))",
    "weighted-majority | beta = 1/2 | | beta <= K",
    "hedge real | | | regret >= 0",
    "hedge | eta = sqrt(8*log(K)/T) | | regret <= sqrt(T*log(K)/2)",
    "weighted-majority | beta = 1/2 | best <= m | mistakes <= 2.5*m + 3.5*log(K)",
    "any-deterministic bandit | | | regret >= T*(1 - 1/K)",
    "any advice iid | | K >= 2 | regret >= sqrt(T/8)",
]
RATE = {"eta": {"given": "eta > 0"}}
OWN = {
    "regret matching": (
        {
            "game": "full",
            "start": ["Q(i) = 0"],
            "play": ["total = sum_i(Q(i))", "p(i) = Q(i)/total if total > 0 else 1/K"],
            "update": ["Q(i) = max(Q(i) + loss - c(i), 0)"],
        },
        "regret <= sqrt(K*T)",
    ),
    "projection": (
        {
            "game": "full",
            "start": ["p(i) = 1/K"],
            "update": ["p(i) = project(p(i) - eta*c(i))"],
            "parameters": RATE,
        },
        "regret(u) <= sum_i((u(i) - 1/K)**2)/(2*eta) + eta/2*sum_t(sum_i(c(i)**2))",
    ),
    "a sequence of arms": (
        {
            "game": "bandit",
            "start": ["p(i) = 1/K"],
            "update": ["p(i) = proportional(p(i)*exp(-eta*drawn(i)*seen/p(i)))/2 + 1/(2*K)"],
            "parameters": RATE,
        },
        "E(tracking_regret(2)) <= (3*log(2*K) + T*log(2))/eta + eta*K*T/2",
    ),
    "root": (
        {
            "game": "bandit",
            "start": ["p(i) = 1/K"],
            "update": [
                "y(i) = 1/sqrt(p(i)) + eta*drawn(i)*seen/p(i)",
                "x = solve(sum_i(1/(y(i) - x)**2) == 1, min_i(y(i)) - sqrt(K), min_i(y(i)) - 1)",
                "p(i) = 1/(y(i) - x)**2",
            ],
            "parameters": RATE,
        },
        "pseudo_regret <= 2*sqrt(K)/eta + eta*sqrt(K)*T",
    ),
}


@cache
def source(line):
    return coq.export(derive(claim_of(line)))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_each_axiom_of_the_kernel_has_a_lemma():
    assert rules.AXIOMS.keys() == AXIOMS.keys()


def test_the_page_has_the_rule_line_by_line_and_then_the_statement():
    text = source("halving | | best == 0 | mistakes <= floor(log2(K))")
    assert_assumes_nothing(text)
    assert (
        "(* guess = vote(alive(i)) *)\nDefinition guess'2 t s advice tie := vote K advice tie (fun i => "
        in text
    )
    assert "best' = 0 -> (0 < K /\\ mistakes' <= floor (ln K / ln 2))" in page(text)
    assert page(text).endswith(
        "Definition statement : Prop := forall K T seeds adversary ties, "
        "assumptions K T seeds -> conclusion K T seeds adversary ties."
    )


def test_the_page_shows_that_a_rate_is_defined_without_assuming_it():
    conclusion = page(source("hedge | eta = 1/sqrt(T) | | cost <= T")).partition("Definition conclusion")[2]
    assert "eta'" not in conclusion.partition("(")[0] and "(0 <> sqrt T)" in conclusion


def test_a_lower_bound_says_that_an_adversary_exists():
    text = page(source("any-deterministic full | | | regret >= T*(1 - 1/K)"))
    assert text.endswith("assumptions K T learner -> exists adversary, conclusion K T adversary learner.")
    assert "0 <= c w t i" in text.partition("Definition conclusion")[2]


def test_a_lower_bound_on_binary_costs_says_that_they_are_whole():
    assert "whole (c w t i)" in page(source(BINARY)).partition("Definition conclusion")[2]


def test_a_rule_s_name_cannot_end_its_comment():
    rule = replace(LIBRARY["halving"], name='x *) Axiom " (*')
    claim = Claim(parse_comparison("mistakes <= T"), rule=rule)
    assert "Axiom" not in page(coq.export(derive(claim)))


def test_an_audit_exports_each_proof_under_a_name_that_coq_takes(tmp_path):
    claims = [
        MOST | {"steps": [{"name": "sign", "claim": "cost >= 0"}]},
        {"name": "At-most-t", "claim": "x <= x"},
        {"name": "2 ≤ 3", "claim": "2 <= 3"},
        {"name": "false", "claim": "x < x"},
    ]
    result = regretkit.audit(claims, coq=tmp_path, jobs=1)
    names = {"at_most_T.v", "at_most_T_sign.v", "At_most_t_2.v", "claim_2_3.v"}
    assert {path.name for path in tmp_path.iterdir()} == names
    assert result.claims[0].coq.file == tmp_path / "at_most_T.v" and result.claims[3].coq is None


def test_an_audit_removes_its_outdated_export_and_keeps_any_other_file(tmp_path):
    regretkit.audit({"name": "mine", "claim": "x <= x"}, coq=tmp_path, jobs=1)
    regretkit.audit({"name": "mine", "claim": "x < x"}, coq=tmp_path, jobs=1)
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "mine.v").write_text("Check 1.")
    with pytest.raises(InputError, match="not an export"):
        regretkit.audit({"name": "mine", "claim": "x <= x"}, coq=tmp_path, jobs=1)
    assert (tmp_path / "mine.v").read_text() == "Check 1."


def test_a_lone_claim_s_file_is_what_replay_exports(tmp_path):
    (tmp_path / "most.toml").write_text('algorithm = "hedge"\nclaim = "cost <= T"')
    result = run("audit", tmp_path / "most.toml", "--save", tmp_path, "--coq", tmp_path / "A.v", "--jobs", 1)
    assert result.exit_code == 0 and "Coq: exported as" in result.output
    assert run("replay", tmp_path / "most.proof.json", "--coq", tmp_path / "B.v").exit_code == 0
    assert (tmp_path / "A.v").read_text() == (tmp_path / "B.v").read_text()


def test_one_file_cannot_hold_two_claims(tmp_path):
    with pytest.raises(InputError, match="name a folder"):
        regretkit.audit(MOST, {"claim": "x <= x"}, coq=tmp_path / "A.v")


def test_an_audit_whose_export_cannot_be_made_does_not_succeed(tmp_path):
    (tmp_path / "high.toml").write_text('claim = "x**101 <= x**101"')
    result = run("audit", tmp_path / "high.toml", "--coq", tmp_path / "out", "--json", "--jobs", 1)
    (finding,) = json.loads(result.stdout)["claims"]
    assert result.exit_code == 3 and finding["verdict"] == "proved"
    assert "no export was made" in finding["coq"]["failure"] and not list(tmp_path.rglob("*.v"))


def test_without_coq_an_audit_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run("audit", "--check-coq")
    assert result.exit_code == 2 and "apt-get install" in result.output


@needs_coq
def test_coq_accepts_a_proof_in_each_setting():
    assert rejections({line: coq.page_and_proof(derive(claim_of(line))) for line in SETTINGS}) == {}


@needs_coq
def test_the_page_of_a_planted_arm_has_the_real_game():
    text = source("any bandit iid | | K >= 2 and T >= K | pseudo_regret >= sqrt(K*T)/20")
    assert "learner (seed w) (past (fun r => (arm w r, c w r (arm w r))) t)" in page(text)
    assert "is_lottery adversary /\\" in page(text).partition("Definition conclusion")[2]
    assert_accepted(text)


@needs_coq
@pytest.mark.parametrize("name", OWN)
def test_coq_accepts_a_proof_that_was_found_for_a_user_s_rule(name):
    rule, claim = OWN[name]
    (finding,) = regretkit.audit({"rule": rule, "claim": claim}, check_coq=True, budget=600, jobs=1).claims
    assert finding.coq.accepted, finding.coq.failure
    assert set(finding.coq.axioms) <= STANDARD_AXIOMS


@needs_coq
def test_an_induction_may_start_from_a_fraction_of_0():
    keys = {"algorithm": "hedge", "claim": "sum_t(loss*(1 - loss)) <= T/4"}
    keys["proof"] = {"invariants": ["sum_t(loss*(1 - loss)) <= t/4"]}
    (finding,) = regretkit.audit(keys, check_coq=True, budget=600, jobs=1).claims
    assert finding.coq.accepted, finding.coq.failure


@needs_coq
@pytest.mark.parametrize("name", ["halving", "perfect-expert-randomized"])
def test_coq_accepts_a_released_proof(name):
    path = Path(__file__).parent.parent / "released" / "1" / f"{name}.proof.json"
    assert regretkit.replay(path, check_coq=True).finding.coq.accepted


@needs_coq
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"eta' \* K \* T / 2", "eta' * K * T / 3"),
        (r"\(seen / p'2 t s i\)", "seen"),
        (r"exp \(- eta' \*", "exp (eta' *"),
        (r"0 <= c w t i <= 1", "0 <= c w t i <= 2"),
        (r"draw K \(p w t\)", "draw K (fun _ => 1 / K)"),
        (r"adversary \(seed w\) t", "adversary (seed w) (move w (t - 1))"),
        (r"(?s)(Lemma real1 .*?\(sg_number )1\)", r"\g<1>2)"),
    ],
    ids=["bound", "estimate", "play", "costs", "draw", "adversary", "certificate"],
)
def test_coq_rejects_an_export_that_is_altered(old, new):
    altered, count = re.subn(old, new, source(EXP3), count=1)
    assert count == 1 and checked(altered).accepted is False
