"""The published statements: those that the manual says are decided are, and as their files expect."""

import shutil
from functools import partial
from pathlib import Path

import pytest

import regretkit
from coq_checks import assert_nine_tenths_pass
from regretkit import catalogue
from regretkit.formats import claim_files
from regretkit_proofs.coq import page_and_proof
from regretkit_proofs.kernel import check
from regretkit_proofs.theorems import derive
from regretkit_proofs.theorems.citing import attempted
from regretkit_reference.effort import Budget
from theorem_claims import shared_searches  # noqa: F401

ENTRIES = {each.name: each for each in map(claim_files.read, sorted(catalogue.LITERATURE.glob("*.toml")))}
PAGE = (Path(__file__).parents[2] / "docs" / "literature.md").read_text(encoding="utf-8")
UNDECIDED = [
    name for name in ENTRIES if f"`{name}`" in PAGE.partition("## Undecided")[2].partition("\n## ")[0]
]
FALSE = [name for name, each in ENTRIES.items() if each.expect == "refuted"]
PROVED = [name for name in ENTRIES if name not in (*UNDECIDED, *FALSE)]


def proof_of(name):
    claim = ENTRIES[name].claim
    return derive(claim, Budget.of(300)) or attempted(claim, Budget.of(600)).derivation


def test_the_manual_counts_them():
    assert len(PROVED) + len(FALSE) >= 58
    assert f"proves {len(PROVED)} and refutes {len(FALSE)}" in PAGE


@pytest.mark.slow
@pytest.mark.usefixtures("shared_searches")
def test_the_true_statements_are_proved_and_coq_accepts_nine_tenths():
    """One test, so that each proof is searched for once."""
    proofs = {name: proof_of(name) for name in PROVED}
    assert [name for name, x in proofs.items() if not x or check(x).claim != ENTRIES[name].claim] == []
    if not shutil.which("coqc"):
        pytest.skip("all are proved, but there is no coqc")
    assert_nine_tenths_pass({name: partial(page_and_proof, x) for name, x in proofs.items()}, 15 * 10**5)


@pytest.mark.slow
def test_the_false_statements_are_refuted():
    findings = regretkit.audit(literature=True, only=FALSE, budget=300).claims
    assert {each.name: each.verdict for each in findings if each.name in FALSE} == dict.fromkeys(
        FALSE, "refuted"
    )
