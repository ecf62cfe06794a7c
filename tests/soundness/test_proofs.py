"""Attempts to get `proved` for something false, or to stall a replay."""

import json
import os
import signal
from fractions import Fraction
from functools import reduce

import pytest

import regretkit
from regretkit.auditing import rechecking
from regretkit.formats.claim_files import entry
from regretkit.formats.proof import write_proof
from regretkit_proofs import prover
from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel import Derivation, Rejected, check, real
from regretkit_proofs.kernel.derivation import ProofStep
from regretkit_proofs.kernel.real import Certificate
from regretkit_proofs.kernel.real.rules import Polynomial, Rewrite
from regretkit_proofs.theorems import derive
from regretkit_proofs.witness import Rival, Witness, confirm, rival_claim
from regretkit_reference.claim import Claim
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.formula import Call, Comparison, Symbol, parse_comparison, parse_conditions, term
from theorem_claims import claim_of

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="only a child process can be stopped")


@pytest.fixture
def forged(tmp_path):
    """A proof file of one step, whose certificate has the given rules."""

    def write(statement, given, *rules, **claim):
        step = {"statement": statement, "reason": "real arithmetic", "assuming": given}
        proof = {
            "claim": {"statement": statement, "given": given, **claim},
            "steps": [step | {"certificates": [{"steps": rules}]}],
        }
        path = tmp_path / "proof.json"
        path.write_text(json.dumps({"format": "regretkit-proof", "version": 1, **proof}))
        return path

    return write


@pytest.mark.parametrize("claim", ["2³² <= 1000", "10³³ < 1e30"])
def test_raised_digits_are_one_exponent(claim):
    assert regretkit.prove(claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "given", "claim"),
    [("x <= -1", ["x < 0", "x > 0"], {}), ("regret <= -1", ["K < 1", "K >= 1"], {"algorithm": "hedge"})],
)
def test_a_proof_from_a_contradiction_does_not_replay(statement, given, claim, forged):
    result = regretkit.replay(forged(statement, given, {"rule": "polynomial", "uses": [0, 1]}, **claim))
    assert (result.stands, result.finding.verdict) == (False, "undecided")
    assert "nothing satisfies" in result.finding.reason


@pytest.mark.parametrize(
    ("statement", "given", "claim", "example"),
    [
        ("x <= -1", ["x < 0", "x > 0"], {}, {"x": 0}),
        ("x <= -1", ["x < 0", "x > 0"], {}, {}),
        ("K > 1", ["K > 1", "K < 2"], {"algorithm": "hedge"}, {"K": 1.5, "T": 1, "best": 0, "eta": 1}),
    ],
)
def test_an_example_that_does_not_meet_the_assumptions_is_not_believed(
    statement, given, claim, example, forged
):
    path = forged(statement, given, *[{"rule": "polynomial", "uses": [0, 1]}] * (not claim), **claim)
    data = json.loads(path.read_text()) | {"example": example}
    if claim:
        data["steps"][0]["certificates"] = []
    path.write_text(json.dumps(data))
    assert "nothing satisfies" in regretkit.replay(path).finding.reason


def test_a_proof_from_assumptions_that_may_be_empty_is_no_verdict(forged, monkeypatch):
    path = forged("x > 0", ["x > 1"])
    assert regretkit.replay(path).stands
    monkeypatch.setattr("regretkit.auditing.assumptions.satisfiable", lambda *_: False)
    assert regretkit.replay(path).stands is None


@needs_fork
def test_a_version_1_replay_ends_though_z3_ignores_its_time_out(forged, monkeypatch):
    monkeypatch.setattr(rechecking, "GRACE", 0.1)
    tower = reduce(lambda base, _: f"({base})**64", range(6), "9")
    result = regretkit.replay(forged(f"{tower} < x", [], {"rule": "polynomial", "uses": []}), budget=0.5)
    assert (result.stands, result.finding.reason) == (None, "the budget ran out")


@needs_fork
def test_a_check_that_is_killed_is_no_verdict(forged, monkeypatch):
    monkeypatch.setattr(rechecking, "check", lambda *_: signal.raise_signal(signal.SIGKILL))
    assert regretkit.replay(forged("0 < 1", [])).stands is None


def test_a_power_with_many_long_terms_is_not_multiplied_out():
    goal = parse_comparison("0 <= (1e400*a + 1e399*b + 3e400*c + 7e400*d + f)**40 - 1")
    with pytest.raises(Rejected, match="a power is too large"):
        real.check(Certificate((Rewrite("1"),)), goal, ())


@pytest.mark.parametrize(
    ("statement", "steps"),
    [
        (Comparison(Call("min", (Symbol("x"), term(3), term(0))), ">=", term(2)), (Polynomial((0,)),)),
        (Comparison(Call("ln", (-Symbol("x"),)), "<=", Call("ln", (-Symbol("x"),))), ()),
    ],
)
def test_a_term_built_by_hand_must_be_the_one_that_it_prints_as(statement, steps):
    claim = Claim(statement, parse_conditions("x >= 2"))
    with pytest.raises(Rejected, match="formula language"):
        check(Derivation.of_inequality(claim, Certificate(steps)))


# Each is true, and is false or undefined at one point once `old` becomes `new`.
NEIGHBOURS = [
    ("0**x <= 0", "x > 0", "x > 0", "x >= 0"),
    ("x**0 + x > x", "x >= -1", "x**0", "0**x"),
    ("(x**3)**(1/3) == x", "x >= 0", "x >= 0", "x >= -1"),
    ("log(x**2) == 2*log(abs(x))", "x < 0", "abs(x)", "x"),
    ("sqrt(sqrt(x**4)) == -x", "x <= 0", "x <= 0", "x <= 1e-30"),
    ("ceil(x) <= floor(x) + 1", "x >= 0", "<= floor", "== floor"),
    ("floor(log2(x)) <= 2", "1 <= x < 8", "x < 8", "x <= 8"),
    ("min(x, 1/x) <= 1", "x > 0", "<= 1", "< 1"),
    ("x**x >= exp(-1/e)", "x > 0", ">=", ">"),
    ("exp(2**(-40)) > 1 + 2**(-40)", "x > 0", "1 + 2**(-40)", "1 + 2**(-40) + 2**(-80)"),
]


@pytest.mark.parametrize(("goal", "given", "old", "new"), NEIGHBOURS)
def test_a_certificate_does_not_carry_to_a_false_neighbour(goal, given, old, new):
    certificate = prover.derive(parse_comparison(goal), parse_conditions(given), budget=Budget.of(60))
    real.check(certificate, parse_comparison(goal), parse_conditions(given))
    false = parse_comparison(goal.replace(old, new)), parse_conditions(given.replace(old, new))
    with pytest.raises(Rejected):
        real.check(certificate, *false, budget=Budget.of(60))


def from_a_contradiction(claim):
    """Each of the kernel's goals, from all that the claim itself may assume."""
    proof = Proof(claim, Budget.of(60), {})
    *_, (_, assumed) = goals = proof.checker.setting.goals
    steps = (ProofStep(goal.statement, "anything follows", assuming=assumed) for goal in goals)
    return proof.derivation(*map(proof.add, steps))


def test_a_rate_is_not_assumed_to_be_defined():
    with pytest.raises(Rejected, match="no step proves 0 <= -T"):
        check(from_a_contradiction(claim_of("hedge | eta=sqrt(-T) | | regret <= -1")))


def test_a_rival_with_no_rate_beats_no_lower_bound():
    claim, sizes = claim_of("any full | | | regret >= -T"), {"K": Fraction(2), "T": Fraction(2)}
    rival = rival_claim(claim, sizes, claim_of("hedge | eta=sqrt(-T) | | regret <= 0").tuned({}))
    with pytest.raises(Rejected, match="no step proves"):
        confirm(Witness(claim, sizes, support=Rival(from_a_contradiction(rival))))


def test_a_bound_is_not_proved_just_where_its_rate_is_defined():
    assert derive(claim_of("hedge | eta=sqrt(1e30 - T) | | regret <= 1e30"), Budget.of(2)) is None


def test_a_proof_from_a_parameter_s_empty_range_does_not_replay(tmp_path):
    rule = {"game": "full", "start": ["w(i) = 1"], "play": ["p(i) = 1/K"], "update": ["w(i) = a*w(i)"]}
    rule["parameters"] = {"a": {"given": ["a > 1", "a < 0"]}}
    claim = entry({"rule": rule, "claim": "regret <= -1"}).claim
    write_proof(tmp_path / "p.json", from_a_contradiction(claim))
    result = regretkit.replay(tmp_path / "p.json")
    assert result.stands is False and "assumptions K >= 1, T >= 1, a > 1, a < 0" in result.finding.reason


def test_a_rate_cannot_be_changed_through_a_variable_in_its_formula():
    proof = Proof(claim_of("hedge | eta=a/sqrt(t) | a > 0 | regret <= 0"), UNLIMITED, {})
    with pytest.raises(Rejected, match="a is fixed by the game"):
        proof.checker.cited(by.at(by.fact("code: p"), a="0"))


def test_an_adversary_cannot_be_changed_through_a_variable_in_its_move():
    proof = Proof(claim_of("any full | | | regret >= 1"), UNLIMITED, {"c": "a*coin(t)"})
    with pytest.raises(Rejected, match="a is fixed by the game"):
        proof.checker.cited(by.at(by.fact("adversary: c"), a="1 - a"))


def test_an_earlier_expectation_cannot_take_a_term_that_is_known_only_now():
    proof = Proof(claim_of("hedge | | | regret <= 0"), UNLIMITED, {})
    constant = by.conditioned(proof.step("y == y", "trivially"))
    known = proof.step("E_t(t, y) == E_t(t, y)", "trivially", constant)
    proof.checker.cited(by.at(known, y="p(t, i)"))
    with pytest.raises(Rejected, match="not yet known"):
        proof.checker.cited(by.at(known, y="p(t, i)", t="t - 1"))
