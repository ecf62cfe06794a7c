"""Bounds on rules that have no written derivation: found, checked, saved, and refused once they are false."""

from dataclasses import replace
from functools import cache

import pytest

from regretkit.formats.claim_files import entry
from regretkit.formats.proof import write_proof
from regretkit_proofs.kernel import Rejected, check
from regretkit_proofs.tactic.proving import attempt
from regretkit_reference.effort import Budget
from saved_proofs import read_proof
from unseen_rules import QUICK, SABOTAGE, SLOW, SLOW_SABOTAGE

CASES = QUICK | SLOW
NAMES = [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)]


def claim_of(text, ranges, statement, others):
    game, *phases = ([line.strip() for line in part.split(";") if line.strip()] for part in text.split("|"))
    rule = dict(zip(("start", "play", "update"), phases, strict=True))
    rule |= {
        "game": game[0],
        "name": "mine",
        "parameters": {x: {"given": each} for x, each in ranges.items()},
    }
    return entry({"rule": rule, "claim": statement, **others}).claim


def found(claim):
    return attempt(claim, Budget.of(300))


@cache
def derivation(name):
    return found(claim_of(*CASES[name])).derivation


@pytest.mark.parametrize("name", NAMES)
def test_a_bound_is_proved_with_no_hint_and_its_file_replays(name, tmp_path):
    write_proof(tmp_path / "proof.json", derivation(name))
    assert check(read_proof(tmp_path / "proof.json")).claim == claim_of(*CASES[name])


TWINS = [*SABOTAGE, *(pytest.param(*each, marks=pytest.mark.slow) for each in SLOW_SABOTAGE)]


def sabotaged(name, old, new):
    text, ranges, statement, others = CASES[name]
    given = [each.replace(old, new) for each in others.get("given", [])]
    claim = claim_of(text.replace(old, new), ranges, statement.replace(old, new), others | {"given": given})
    assert claim != claim_of(*CASES[name])
    return claim


@pytest.mark.parametrize(("name", "old", "new"), TWINS)
def test_the_kernel_rejects_the_proof_for_a_sabotaged_claim(name, old, new):
    with pytest.raises(Rejected):
        check(replace(derivation(name), claim=sabotaged(name, old, new)))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "old", "new"), SABOTAGE)
def test_no_proof_is_found_for_a_sabotaged_claim(name, old, new):
    assert attempt(sabotaged(name, old, new), Budget.of(8)).derivation is None


def test_a_bandits_bound_in_hindsight_needs_an_oblivious_adversary():
    with pytest.raises(Rejected, match="not yet known"):
        check(replace(derivation("bandit"), claim=replace(derivation("bandit").claim, adversary="adaptive")))


UNDEFINED = {
    "no root": "full | n = 0 | x = solve(x**2 == -1, 0, 1); p(i) = 1/K + 0*x | n += 1",
    "a pole for a root": "full | n = 0 | x = solve(1/x == 0, -1, 2); p(i) = 1/K + 0*x | n += 1",
    "an empty bracket": "full | n = 0 | x = solve(x == 1/2, 1, 0); p(i) = 1/K + 0*x | n += 1",
    "an undefined branch": "full | n = 0 | p(i) = 1/K | n = log(loss) if loss < 1 else 0",
    "an undefined summand": "full | n = 0 | p(i) = 1/K | n = sum_i(1/c(i))",
    "a branch for another arm": "full | n(i) = 0 | p(i) = 1/K | n(i) = sum_i(1/c(i)) if c(i) > 0 else 0",
    "negative weights": "full | R(i) = 0 | p(i) = proportional(R(i)) | R(i) += loss - c(i)",
    "no distribution": "full | n = 0 | p(i) = 1/(K + 1) | n += 1",
    "half a guess": "advice | n = 0 | guess = 1/2 | n += 1",
}


@pytest.mark.parametrize("name", UNDEFINED)
def test_a_rule_that_goes_wrong_proves_nothing(name):
    result = found(claim_of(UNDEFINED[name], {}, "best <= T", {}))
    assert result.derivation is None
    assert "not shown to be defined" in result.remarks[0]


def test_a_claim_that_the_kernel_cannot_state_is_not_called_undefined():
    claim = entry({"algorithm": "hedge", "claim": "tracking_regret(1) + tracking_regret(2) <= 2*T"}).claim
    assert found(claim).remarks[0].startswith("the kernel cannot state the claim: the logic has only one")


def test_only_the_branch_that_is_taken_need_be_defined():
    claim = claim_of("full | n = 0 | p(i) = 1/K | n = log(loss) if loss > 0 else 0", {}, "best <= T", {})
    assert check(found(claim).derivation).claim == claim


def test_the_inequality_that_is_left_is_reported_with_where_it_fails():
    (remark,) = found(entry({"algorithm": "hedge", "claim": "regret <= log(K)/eta + eta*T/20"}).claim).remarks
    assert remark.startswith("the claim would follow from this inequality for one round:")
    assert "eta**2/20" in remark
    assert "; it fails at K = 2" in remark
