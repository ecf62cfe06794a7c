"""The theorems: that they check, that they are true, and that each fails when it is sabotaged."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from models import afresh, confront, doubling, planted, play
from regretkit_proofs.drafting import by, certificates
from regretkit_proofs.kernel import Rejected, check, real
from regretkit_proofs.kernel.axioms import AXIOMS
from regretkit_proofs.kernel.checker import Checker
from regretkit_proofs.kernel.derivation import ProofStep
from regretkit_proofs.kernel.language import GameSequent
from regretkit_proofs.theorems import derive, known_bounds, library
from regretkit_proofs.theorems.citing import attempted, of_its_own
from regretkit_proofs.theorems.falling import at_rates, falling_theorem
from regretkit_proofs.theorems.library import all_theorems
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.claim import Claim, read_comparison
from regretkit_reference.claim.language import FALLING, read_term
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError
from regretkit_reference.formula import parse_comparison
from regretkit_reference.formula.algebra import replaced
from rule_making import mutant
from theorem_claims import LECTURES, OTHERS, claim_of, shared_searches  # noqa: F401

pytestmark = pytest.mark.usefixtures("shared_searches")

WRITTEN = [each for each in all_theorems() if each.entry.derivation]


@cache
def derived(line):
    return derive(claim_of(line))


def lecture(*words):
    return next(line for line in LECTURES if all(word in line for word in words))


def proved(theorem, claim):
    """The theorem's derivation, ending in the bound that is given out."""
    proof, citation = of_its_own(theorem, claim)
    statement, assumed = proof.checker.setting.goals[-1]
    if claim.is_classic:
        proof.add(ProofStep(statement, "", (citation,), theorem.bound.conditions))
    else:  # the quantities are written out
        names = ("cost", "best_in_foresight", "pseudo_regret") if theorem.entry.derivation else ()
        proof.add(ProofStep(statement, "", (citation, *map(by.fact, names)), assumed, (statement.right,)))
    return proof


@pytest.mark.parametrize(
    "line", [*LECTURES, *(pytest.param(each, marks=pytest.mark.slow) for each in OTHERS)]
)
def test_a_claim_is_proved(line):
    theorem = check(derived(line))
    assert theorem.claim == claim_of(line)
    assert derived(line).steps[-1].statement == theorem.claim.statement


@pytest.mark.slow
@pytest.mark.parametrize("theorem", all_theorems(), ids=lambda theorem: theorem.bound.name)
def test_a_known_theorem_is_proved_in_every_setting(theorem):
    for claim in theorem.claims:
        proof = proved(theorem, claim)
        checker = Checker(claim, proof.adversary, UNLIMITED)
        for name, meaning in proof.notation.items():
            checker.abbreviate(name, meaning)
        for step in proof.steps:
            checker.accept(step)
        if claim.is_classic:
            assert GameSequent(theorem.bound.statement, theorem.bound.conditions) == checker.proved[-1]
            assert theorem.bound in known_bounds(claim) or claim.parameters


@pytest.mark.slow
@pytest.mark.parametrize("theorem", WRITTEN, ids=lambda theorem: theorem.entry.derivation)
def test_every_step_is_true_in_a_small_game(theorem):
    claim, given = theorem.claims[-1], theorem.entry.given
    proof = proved(theorem, claim)
    if theorem.entry.strategy == "afresh":
        model = afresh(claim)
    elif "edge" in proof.adversary:
        model = planted(claim, proof.adversary["edge"])
    elif claim.algorithm == "doubling-trick":
        model = doubling()
    elif theorem.entry.strategy:
        model = confront(claim, proof.adversary, 0, arms=4)
    else:
        model = play(claim, 0, arms=1 if "K < 2" in given else 2, perfect="best == 0" in given)
    values = {"x": 0.3, "y": 1.2, "z": 1.5, "u": 1.3, "b": 1, "g": 1, "h": 2, "s": 1}
    assert [str(each) for each in proof.checker.proved if not model.obeys(each, **values)] == []


# A word or two that pick out a lecture's claim, and a change that makes it false.
FALSIFIED = [
    (("halving",), "floor(log2(K))", "floor(log2(K)) - 1"),
    (("halving",), "best == 0", ""),
    (("halving",), "halving", "majority"),
    (("weighted-majority",), "best*log(1/beta)", "best*log(1/beta)/2"),
    (("hedge nonnegative",), "eta/2*", "eta/9*"),
    (("hedge nonnegative",), "nonnegative", "real"),
    (("final_weight",), "exp(-eta*best)", "2*exp(-eta*best)"),
    (("hedge |", "sqrt(2*T"), "<= sqrt", "<= 0.55*sqrt"),
    (("hedge |", "sqrt(2*T"), "eta = sqrt(2*log(K)/T)", "eta = 0.001"),
    (("eta*T/8",), "T/8", "T/9"),
    (("eta*T/8",), "adaptive", "nonnegative"),
    (("0.625",), "0.625", "0.6249"),
    (("multiplicative",), "(1 + eta)", "(1 + eta/4)"),
    (("multiplicative",), "eta <= 1/2", ""),
    (("bias",), "<= 0", "< 0"),
    (("bias",), "exp3", "exp3-ix"),
    (("second_moment <= K*T",), "K*T", "K*T - 1"),
    (("eta*K*T/2",), "eta*K*T/2", "eta*T/2"),
    (("exp3 |", "sqrt(2*T*K"), "/(T*K)", "/T"),
    (("exp3 |", "sqrt(2*T*K"), "exp3 |", "exp3 adaptive |"),
    (("exp3 adaptive", "pseudo_regret"), "pseudo_regret", "regret"),
    (("follow-the-leader",), "1 + sqrt(2*T*log(K))", "sqrt(T*log(K))/10"),
    (("follow-the-leader",), "iid", "oblivious"),
    (("every",), "pseudo_regret <= regret", "regret <= pseudo_regret"),
    (("any-deterministic advice", "mistakes"), "floor(", "ceil("),
    (("any-deterministic advice", "mistakes"), "any-deterministic", "any"),
    (("any advice",), ")/2", ")*0.51"),
    (("T*(1 - 1/K)",), "1/K", "1/(K + 1)"),
    (("T*(1 - 1/K)",), "any-deterministic", "any"),
    (("T*(1 - 1/K)",), "full", "full iid"),
    (("regret >= T/2",), "K >= 2", ""),
    (("sqrt(T/8)",), "T/8", "T/7.9"),
    (("sqrt(T/8)",), "K == 2", ""),
]


@pytest.mark.parametrize(("words", "old", "new"), FALSIFIED)
def test_a_falsified_claim_is_rejected_and_not_derived_again(words, old, new):
    line = lecture(*words)
    derivation, false = derived(line), claim_of(line.replace(old, new))
    ending = replace(derivation.steps[-1], statement=false.statement)
    for steps in (derivation.steps, (*derivation.steps[:-1], ending)):
        with pytest.raises(Rejected):
            check(replace(derivation, claim=false, steps=steps))
    if "<" not in new.split():  # the search takes long to give up on a tie
        assert derive(false) is None


def _without(derivation, index):
    """The step gives way to an empty one, so that the others keep their numbers."""
    empty = ProofStep(nothing := parse_comparison("0 <= 0"), "", (), (nothing,))
    return replace(derivation, steps=(*derivation.steps[:index], empty, *derivation.steps[index + 1 :]))


@pytest.mark.parametrize("stride", [24, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("line", LECTURES)
def test_a_proof_is_rejected_without_one_of_its_steps(line, stride, monkeypatch):
    monkeypatch.setattr(real, "check", cache(real.check))  # the steps before the gap are the same each time
    derivation = derived(line)
    statements = [step.statement for step in derivation.steps]
    # That the rule plays a distribution is shown twice, and either step meets that goal.
    once = [index for index, statement in enumerate(statements) if statements.count(statement) == 1]
    assert len(once) > len(statements) / 2
    for index in once[::-stride]:
        with pytest.raises(Rejected):
            check(_without(derivation, index))


_WEIGHING = [("exp(-eta*", "exp(eta*"), ("exp(-eta*", "exp(-2*eta*"), ("exp(-eta*", "exp(-0*")]
_HEDGE = [*_WEIGHING, ("+ c(i)", "- c(i)"), ("+ c(i)", "+ c(i)/2")]
_EXP3 = [("seen/p(i)", "seen"), ("seen/p(i)", "(seen - 1)/p(i)"), ("+ estimate(i)", "+ 0"), *_WEIGHING]
_VOTER = [("vote(", "1 - vote("), ("c(i)", "advice(i)")]
MUTANTS = [
    *(((word,), *each) for word in ("nonnegative", "0.625") for each in _HEDGE),
    *((words, *each) for words in [("eta*K*T/2",), ("exp3 adaptive", "pseudo")] for each in _EXP3),
    *((words, *_EXP3[0]) for words in [("bias",), ("second_moment <= K*T",)]),
    *((words, *each) for words in [("halving",), ("weighted-majority",)] for each in _VOTER),
    (("halving",), "*(1 - c(i))", ""),
    (("halving",), "alive(i)*(1 - c(i))", "1 - c(i)"),
    (("weighted-majority",), "(errors(i) - min_i(errors(i)))", "(-errors(i))"),
    (("weighted-majority",), "errors(i) + c(i)", "c(i)"),
    (("multiplicative",), "1 - eta", "1 + eta"),
    (("follow-the-leader",), "totals(i) + c(i)", "c(i)"),
    (("follow-the-leader",), "leader(totals(i))", "leader(-totals(i))"),
]


def about_a_mutant(claim, old, new):
    return replace(claim, rule=mutant(claim.algorithm, old, new))


@pytest.mark.parametrize(("words", "old", "new"), MUTANTS)
def test_a_proof_is_rejected_when_the_rule_is_mutated(words, old, new):
    derivation = derived(lecture(*words))
    with pytest.raises(Rejected):
        check(replace(derivation, claim=about_a_mutant(derivation.claim, old, new)))


@pytest.mark.parametrize(("words", "old", "new"), MUTANTS)
def test_a_mutant_gets_no_theorem_by_its_name(words, old, new):
    assert derive(about_a_mutant(claim_of(lecture(*words)), old, new)) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "old", "new", "slip"),
    [
        ("hedge | | | cost <= (eta*best + log(K))/(1 - exp(-eta))", "(1 - exp(-eta))", "eta",
         _HEDGE[4]),
        ("hedge | eta = 2*sqrt(log(K)/t) | | regret <= sqrt(T*log(K))", "<= sqrt", "<= 0.5*sqrt",
         _HEDGE[1]),
        ("exp3 | eta = 1/sqrt(t) | | regret <= sqrt(T)*(log(K) + K)", "exp3", "exp3 adaptive",
         _EXP3[0]),
        ("exp3-auer | | | regret <= (e - 1)*gamma*T + K*log(K)/gamma", "K*log(K)", "0",
         ("+ gamma/K", "")),
        ("follow-the-leader | | | cost <= K*best + K - 1", "K - 1", "K - 2",
         (" + c(i)", "")),
    ],
)  # fmt: skip
def test_the_further_theorems_fail_when_sabotaged(line, old, new, slip):
    derivation, false = derived(line), claim_of(line.replace(old, new))
    check(derivation)
    assert derive(false) is None
    with pytest.raises(Rejected):
        check(replace(derivation, claim=false))
    with pytest.raises(Rejected):
        check(replace(derivation, claim=about_a_mutant(derivation.claim, *slip)))


_UCB = "ucb1 iid | alpha = 2; n = max(t - 1, 1) | | pseudo_regret <= "
_BY_GAPS = _UCB + "sum_i(8*log(T)/gap(i) if gap(i) > 0 else 0) + 3*sum_i(gap(i))"
_COMMITTED = (
    "explore-then-commit iid | m = 9 | | pseudo_regret <= sum_i(9*gap(i) + T*gap(i)*exp(-4*gap(i)**2))"
)
_DOUBLED = "doubling-trick | eta = sqrt(8*log(K)) | K >= 2 | regret <= 2.42*sqrt(T*log(K))"
_BANDIT = "any bandit iid | | K >= 2 and T >= K | pseudo_regret >= sqrt(K*T)/13"
_COIN = "any full iid | | K == 2 | pseudo_regret >= sqrt(T)/13"
_MANY = "any full | | K >= 2 and T >= log(K) | regret >= sqrt(T*log(K))/20"
_SHORT = "any full binary | | T <= log2(K) | regret >= T/2"
_SELDOM = "any-deterministic full binary | | | regret >= T - floor(T/K)"
# A claim, and changes that make it false: to its constant, and to an assumption.
_TWINS = {
    _BY_GAPS: [("8*log(T)", "log(T)/8"), ("alpha = 2", "alpha = 1/100"), ("max(t - 1, 1)", "1")],
    _UCB + "6*sqrt(K*T*log(T)) + 3*K": [("6*", "0.01*"), (" iid", "")],
    _COMMITTED: [("-4*", "-400*"), ("9*gap(i)", "gap(i)"), ("m = 9", "m = 1")],
    "explore-then-commit iid | m = 100 | K == 2 | pseudo_regret <= 202 + T/3": [
        ("T/3", "T/900"),
        ("100", "1"),
    ],
    "ucb1 iid | alpha = 2; n = T | gap(i) > 0 | E(draws(i)) <= 8*log(T)/gap(i)**2 + 4": [
        ("**2", "**0"),
        ("n = T", "n = 1"),
    ],
    _DOUBLED: [("2.42", "0.3"), ("sqrt(8*log(K))", "1/100")],
    _BANDIT: [("/13", ""), (" and T >= K", ""), ("bandit", "full"), ("any", "every")],
    _COIN: [("/13", "/2"), ("K == 2", "")],
    _MANY: [("/20", ""), (" and T >= log(K)", "")],
    _SHORT: [("T/2", "T"), ("T <= log2(K)", "K >= 2")],
    _SELDOM: [("floor(T/K)", "floor(T/K)/2"), ("-deterministic", "")],
}


@pytest.mark.parametrize(
    "bound",
    [
        "sum_i(8*log(T)/gap(i) + 5*gap(i) if gap(i) > 0 else 0)",
        pytest.param("8*K*log(T)/least_gap + 5*K", marks=pytest.mark.slow),
        pytest.param("8*log(T)*sum_i(1/gap(i) if gap(i) > 0 else 0) + 3*K", marks=pytest.mark.slow),
    ],
)
def test_a_gap_bound_is_proved_however_it_is_arranged(bound):
    assert check(derived(_UCB + bound)).claim == claim_of(_UCB + bound)


@pytest.mark.slow
@pytest.mark.parametrize("line", _TWINS)
def test_a_written_derivation_proves_no_false_twin(line):
    derivation = derived(line)
    assert check(derivation).claim == claim_of(line)
    for old, new in _TWINS[line]:
        false = claim_of(line.replace(old, new))
        assert derive(false, Budget.of(15)) is None, new
        with pytest.raises(Rejected):
            check(replace(derivation, claim=false))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        (_BY_GAPS, "- sqrt(alpha", "+ sqrt(alpha"),
        (_BY_GAPS, "drawn(i)*seen", "drawn(i)*(1 - seen)"),
        (_BY_GAPS, "draws(i) + drawn(i)", "draws(i) + 1"),
        (_COMMITTED, "leader(totals(i)", "leader(-totals(i)"),
        (_COMMITTED, "counted(i)*seen", "counted(i)"),
        (_DOUBLED, "else 2*length", "else length"),
        (_DOUBLED, "exp(-eta/sqrt(length)", "exp(-eta/length"),
    ],
)
def test_a_written_derivation_is_about_its_own_rule(line, old, new):
    derivation = derived(line)
    changed = about_a_mutant(derivation.claim, old, new)
    assert derive(changed, Budget.of(15)) is None
    with pytest.raises(Rejected):
        check(replace(derivation, claim=changed))


@pytest.mark.slow
def test_a_bound_for_falling_rates_needs_them_to_fall():
    theorem = falling_theorem(LIBRARY["hedge"])
    (claim,) = theorem.claims
    derivation = attempted(claim, UNLIMITED).derivation
    assert "falling eta: falling_eta(t) <= falling_eta(t - 1)" in check(derivation).facts
    rising = {"eta": replaced(claim.parameters["eta"], {FALLING: -FALLING})}
    sharper = read_comparison(theorem.entry.claim.replace("/8", "/9"))
    for false in (replace(claim, parameters=rising), replace(claim, statement=sharper)):
        with pytest.raises(Rejected):
            check(replace(derivation, claim=false))


def test_a_bound_for_falling_rates_takes_the_last_rate_and_their_sum():
    size, rates = {"K": 4, "T": 3}, {"eta": np.array([1, 1, 0.5]), "gamma": np.array([0.5, 0.25, 0.25])}
    bounds = {name: at_rates(falling_theorem(LIBRARY[name]), size, rates) for name in ("hedge", "exp3-ix")}
    assert bounds == pytest.approx({"hedge": 2 * np.log(4) + 2.5 / 8, "exp3-ix": 2 * np.log(4) + 5 + 4})
    assert at_rates(falling_theorem(LIBRARY["hedge"]), size, {"eta": np.array([1, 1, 0])}) == np.inf
    assert falling_theorem(LIBRARY["multiplicative-weights"]) is None


def test_a_claim_cannot_name_a_sequence_that_no_run_plays():
    with pytest.raises(InputError, match="falling"):
        Claim(read_comparison("regret <= T"), algorithm="hedge", parameters={"eta": read_term("falling(t)")})


def test_the_step_for_oblivious_adversaries_is_refused_for_adaptive_ones():
    line = lecture("eta*K*T/2")
    adaptive = claim_of(line.replace("exp3", "exp3 adaptive"))
    with pytest.raises(Rejected, match="is not yet known under E_t"):
        check(replace(derived(line), claim=adaptive))


def test_a_theorem_lists_what_it_trusts():
    hedge, bandit = check(derived(lecture("hedge nonnegative"))), check(derived(lecture("eta*K*T/2")))
    assert "code: next totals: totals(t, i) == totals(t - 1, i) + c(t, i)" in hedge.facts
    assert hedge.libraries == ("Arb", "FLINT")
    assert "tower: E(E_t(t, x)) == E(x)" in set(bandit.axioms) - set(hedge.axioms)
    assert not any(fact.startswith("no cost exceeds 1") for fact in hedge.facts)


def test_a_stored_certificate_is_not_trusted(monkeypatch):
    spoilt = dict.fromkeys(certificates.stored(), b'{"steps": []}')
    monkeypatch.setattr(certificates, "stored", lambda: spoilt)
    monkeypatch.setattr(certificates, "found", {})
    claim = claim_of("every full | | | pseudo_regret <= regret")
    assert check(derive(claim)).claim == claim


def _bounds(line):
    return {str(GameSequent(each.statement, each.conditions)) for each in known_bounds(claim_of(line))}


def test_known_bounds_follow_the_setting():
    assert "regret <= log(K)/0.5 + 0.5*T/8 if 0.5 > 0" in _bounds("hedge | eta = 1/2 | | regret <= 1")
    assert not any("T" in each for each in _bounds("hedge nonnegative | | | regret <= 1"))
    assert not any("log" in each for each in _bounds("hedge | eta = 1/t | | regret <= 1"))
    assert not any("log" in each for each in _bounds("hedge | eta = min(1/2, 1/sqrt(t)) | | regret <= 1"))
    assert not any(each.startswith("regret <= log") for each in _bounds("exp3 adaptive | | | regret <= 1"))
    assert not any("log" in each for each in _bounds("follow-the-leader | | | regret <= 1"))
    assert _bounds("any advice iid | | | regret >= 1") == {"regret >= sqrt(T/8) if K >= 2"}
    assert not any("K*T" in each for each in _bounds("any full iid | | | regret >= 1"))
    assert not any("log" in each for each in _bounds("ucb1 | n = T | | pseudo_regret <= 1"))


def test_a_bound_is_offered_only_within_its_scope():
    def own(line):
        return [str(x.statement) for x in known_bounds(claim_of(line)) if x.name.startswith("the bound of")]

    assert own("gradient-descent | eta = 1/4 | | cost <= T") == ["regret <= 1/(2*0.25) + 0.25*K*T/2"]
    assert own("gradient-descent | eta = 1/sqrt(t) | | cost <= T") == [
        "regret <= sqrt(T) + (sqrt(T) - 0.5)*K"
    ]
    assert own("gradient-descent | eta = 1/t | | cost <= T") == []
    assert own("tsallis-inf adaptive | eta = 2/sqrt(t) | | cost <= T") == ["pseudo_regret <= 4*sqrt(K*T)"]


def test_no_code_of_the_theorems_names_a_rule():
    sources = "".join(path.read_text() for path in Path(library.__file__).parent.glob("*.py"))
    assert [name for name in LIBRARY if f'"{name}"' in sources] == []


def test_known_bounds_need_no_prover():
    script = "import sys, regretkit_proofs.theorems; sys.exit('regretkit_proofs.prover' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_manual_lists_every_axiom_and_theorem():
    page = "".join((Path(__file__).parents[2] / "docs" / x).read_text() for x in ("kernel.md", "theorems.md"))
    statements = [*AXIOMS.values(), *(each.entry.claim for each in all_theorems() if not each.entry.is_range)]
    assert [each for each in statements if f"`{each}`" not in page] == []
