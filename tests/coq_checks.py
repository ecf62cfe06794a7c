"""What the tests of exports share. Those that need coqc are marked `interop`."""

import re
import shutil

import pytest

from regretkit_proofs import coq
from regretkit_reference.effort import Budget

STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}


def needs_coq(test):
    return pytest.mark.interop(pytest.mark.skipif(not shutil.which("coqc"), reason="no coqc")(test))


def checked(source):
    return coq.run_coqc(source, Budget.of(600))


def assert_accepted(source):
    verdict = checked(source)
    assert verdict.accepted, verdict.output
    assert verdict.axioms and set(verdict.axioms) <= STANDARD_AXIOMS


def assert_assumes_nothing(source):
    assert re.findall(r"Theorem (\w+)", source) == ["claim"]
    assert source.endswith("Qed.\n\nPrint Assumptions claim.\n")
    assert not re.search(r"Admitted|admit|Axiom|Parameter|Hypothesis", source)


def page(source):
    """Without its comments and line breaks."""
    return " ".join(re.sub(r"\(\*.*?\*\)", "", source.partition("(* ---")[0], flags=re.DOTALL).split())
