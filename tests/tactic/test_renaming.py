"""A rule that differs from one of the library's only in the names of its variables gets its theorems."""

import pytest

from regretkit.formats.claim_files import entry
from regretkit_proofs.kernel import check
from regretkit_proofs.tactic.renaming import in_the_librarys_names
from regretkit_proofs.theorems import derive
from regretkit_reference.effort import Budget


def proof_for(name, play):
    rule = {"game": "full", "start": [f"{name}(i) = 0"], "play": [play], "update": [f"{name}(i) += c(i)"]}
    claim = entry({"rule": rule, "claim": "cost <= K*best + K"}).claim
    return claim, in_the_librarys_names(claim, lambda each: derive(each, Budget.of(120)))


@pytest.mark.parametrize("name", ["S", "coin"])  # the kernel has a coin of its own
def test_a_renamed_rule_gets_a_proof_about_itself(name):
    claim, derivation = proof_for(name, f"p(i) = leader({name}(i))")
    assert check(derivation).claim == claim


def test_a_changed_rule_does_not():
    assert proof_for("S", "p(i) = leader(-S(i))")[1] is None
