"""Coq accepts the proofs of the benchmark, on the standard library's axioms."""

import runpy
from functools import partial
from pathlib import Path

import pytest

from coq_checks import assert_nine_tenths_pass, needs_coq
from regretkit_proofs import coq, prover
from regretkit_proofs.coq.inequality import exported_inequality
from regretkit_proofs.kernel.checker import RealProblem
from regretkit_reference.effort import UNLIMITED, Budget

CORPUS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "inequalities.py"))["corpus"]()
INEQUALITIES = [RealProblem(*case[1:]) for group in CORPUS.values() for case in group if case.truth]
HALVES = pytest.mark.parametrize("half", [slice(0, None, 2), slice(1, None, 2)], ids=["even", "odd"])


@needs_coq
@HALVES
def test_coq_accepts_nine_tenths_of_the_true_inequalities(half):
    def export(problem):
        if certificate := prover.derive(*problem, Budget.of(8)):
            return exported_inequality(problem, certificate, UNLIMITED)
        raise coq.CannotExport("no proof was found")

    assert_nine_tenths_pass({each: partial(export, each) for each in INEQUALITIES[half]}, 200_000)
