"""Each method that finds the moves of a polynomial step, and proofs that need no solver to replay."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import regretkit
from regretkit_proofs.kernel.real import opening
from regretkit_proofs.prover.polynomials import Question, solver
from regretkit_reference.effort import Budget
from regretkit_reference.formula import parse_comparison, parse_conditions

RELEASED = Path(__file__).parents[1] / "released" / "1"


def certified(goal, given="", integers=""):
    facts = parse_conditions(given) if given else ()
    sequent = opening(parse_comparison(goal), facts, frozenset(integers))[-1]
    step = Question(tuple(range(len(sequent.given)))).certified(sequent, Budget.of(120))
    if step:
        step.verify(sequent, Budget.of(120))
    return step


TRUE = {
    "linear": ("x + y <= 3", "x <= 1 and y <= 2"),
    "a product": ("x*y <= x", "0 <= x and y <= 1"),
    "factors": ("x**3 - 3*x + 2 >= 0", "x >= -2"),
    "a quotient": ("x/(1 + x) <= y/(1 + y)", "0 <= x <= y"),
    "kinks": ("abs(max(x, y) - max(x, z)) <= abs(y - z)", ""),
    "two roots": ("1/sqrt(t) <= 2*(sqrt(t) - sqrt(t - 1))", "t >= 1"),
    "cube roots": ("t**(-1/3) <= 1.5*(t**(2/3) - (t - 1)**(2/3))", "t >= 1"),
    "a discriminant": ("a*b + b*c + c*a <= a**2 + b**2 + c**2", ""),
    "no sum of squares": ("x**4*y**2 + x**2*y**4 + 1 >= 3*x**2*y**2", ""),
    "a narrow gap": ("x**4 - x + 0.47248 > 0", ""),
    "an irrational tangency": ("x**3 - 6*x + 4*sqrt(2) >= 0", "x >= 0"),
    "a constant": ("x**2 - 2*x*log(2) + 0.4805 > 0", ""),
    "integers": ("n**2 >= n", "", "n"),
    "roundings": ("floor(x) + floor(y) <= floor(x + y)", ""),
    "squares with zeros": ("4*a*b*c*d <= a**4 + b**4 + c**4 + d**4", ""),
    "squares with none": ("x**4 + y**4 + z**4 + 1 > 2*x*y*z + x**2*y - y*z**2/2 - 1", ""),
    "squares as written": ("(x**2 - 2*y*z + 3)**2 + (y**2 - 3*x*z + x)**2 >= -(z**2 - x*y - 2)**2", ""),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_step_is_certified(name):
    assert certified(*TRUE[name])


@pytest.mark.parametrize(
    ("goal", "given"), [("x**3 - 3*x + 2 > 0", "x > -2"), ("n**2 >= n", ""), ("x**4 - x + 0.47247 > 0", "")]
)
def test_a_solver_that_lies_proves_nothing(goal, given, monkeypatch):
    def lying(*question):
        return solver.Answer("unsat", {})

    monkeypatch.setattr(solver, "ask", lying)
    monkeypatch.setattr("regretkit_proofs.prover.polynomials.branch.ask", lying)
    assert regretkit.prove(goal, [given] if given else [], budget=1).verdict != "proved"


REPLAY = """
import sys
from regretkit.cli import main

for path in sys.argv[1:]:
    try:
        main(["replay", path, "--steps"])
    except SystemExit as stop:
        assert not stop.code, path
"""


def test_a_new_proof_replays_with_no_solver(tmp_path):
    proofs = [
        ("exp(-x) <= 1 - x + x**2/2", "x >= 0"),
        ("exp(x) - log(x) > 2.33", "x > 0"),
        ("log(x) < 13", "1e5 + 1/3 < x < 1e5 + 1/2"),
        ("x*y <= 1/2", "x**2 + y**2 == 1 and x > 0.3 and y > 0.3"),
    ]
    for number, (goal, given) in enumerate(proofs):
        assert (
            regretkit.prove(goal, given, output=tmp_path / f"{number}.json", budget=300).verdict == "proved"
        )
    claim = {"algorithm": "halving", "claim": "mistakes <= log2(K)", "given": ["best == 0"]}
    regretkit.audit(claim, save=tmp_path, jobs=1, budget=300)
    paths = list(tmp_path.glob("*.json"))
    assert len(paths) > len(proofs)
    # These come first on the path, in the process that checks as well as in its parent.
    for library in ("z3", "scipy", "sympy"):
        (tmp_path / f"{library}.py").write_text(f"import os; print('{library}', flush=True); os._exit(1)")
    done = subprocess.run(
        [sys.executable, "-c", REPLAY, *paths], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.count(" stands.")) == (0, len(paths)), (
        done.stdout[-200:] + done.stderr
    )


def test_a_version_1_proof_gets_its_certificates_as_it_is_read():
    assert regretkit.replay(RELEASED / "halving.proof.json").finding.theorem.claim.algorithm == "halving"


def replayed(path, version, statement, given, **step):
    certificate = {"steps": [{"rule": "polynomial", "uses": list(range(len(given))), **step}]}
    only = {
        "statement": statement,
        "reason": "real arithmetic",
        "assuming": given,
        "certificates": [certificate],
    }
    proof = {"claim": {"statement": statement, "given": given}, "steps": [only]}
    path.write_text(json.dumps({"format": "regretkit-proof", "version": version, **proof}))
    return regretkit.replay(path).stands


def test_only_a_true_step_of_version_1_is_filled_in(tmp_path):
    path = tmp_path / "proof.json"
    assert replayed(path, 1, "x**2 <= x", ["0 <= x", "x <= 1"], whole=True) is True
    assert replayed(path, 1, "log(2) < 0.693147180559946", [], digits=60) is True
    assert replayed(path, 1, "x**2 < x", ["0 <= x", "x <= 1"]) is False
    assert replayed(path, 2, "x**2 <= x", ["0 <= x", "x <= 1"]) is False


def test_a_version_1_step_that_gets_no_certificate_is_undecided(tmp_path, monkeypatch):
    monkeypatch.setattr(Question, "certified", lambda *_: None)
    monkeypatch.setattr("regretkit_proofs.prover.search.ProofSearch.run", lambda _: None)
    assert replayed(tmp_path / "proof.json", 1, "x**2 <= x", ["0 <= x", "x <= 1"]) is None
