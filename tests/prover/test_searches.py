"""The lectures' lemmas and tunings, witnesses, examples, budgets and printed steps."""

import time
from fractions import Fraction

import pytest
import sympy

from regretkit_proofs.kernel.real import AXIOMS, check
from regretkit_proofs.prover import Decision, counterexample, decide, derive, example, explain
from regretkit_reference.effort import Budget
from regretkit_reference.formula import parse_comparison, parse_conditions

NONE = frozenset()


def stated(claim, givens=""):
    return parse_comparison(claim), parse_conditions(givens) if givens else ()


def test_the_lemma_is_proved_by_differentiating():
    goal, given = stated("exp(-x) <= 1 - x + x**2/2", "x >= 0")
    certificate = derive(goal, given)
    trust = check(certificate, goal, given)
    assert trust.libraries <= {"FLINT", "Arb"}
    assert "the mean value theorem" in trust.axioms <= AXIOMS.keys()
    *earlier, last = explain(certificate, goal, given)
    assert (last.statement, last.assuming) == (goal, ())
    assert any(line.reason.startswith("it holds at x = 0, and as x rises") for line in earlier)


@pytest.mark.parametrize(
    ("bound", "tuned"),
    [
        ("log(K)/eta + eta*T/2", "sqrt(2*T*log(K))"),
        ("log(K)/eta + eta*T/8", "sqrt(T*log(K)/2)"),
        ("log(K)/eta + eta*K*T/2", "sqrt(2*T*K*log(K))"),
    ],
)
def test_the_rate_that_sympy_finds_gives_the_least_bound(bound, tuned):
    names = {name: sympy.Symbol(name, positive=True) for name in ("eta", "K", "T")}
    rate = sympy.solve(sympy.sympify(bound, names).diff(names["eta"]), names["eta"])[-1]
    for claim, givens in [(f"{bound} == {tuned}", f"eta == {rate}"), (f"{bound} >= {tuned}", "eta > 0")]:
        goal, given = stated(claim, f"K >= 2 and T >= 1 and {givens}")
        check(derive(goal, given, frozenset("KT")), goal, given, frozenset("KT"))


@pytest.mark.parametrize(
    ("claim", "givens", "point"),
    [
        ("1/(3*x - 1)**2 > 0", "", {"x": "1/3"}),
        ("exp(x) > e*x", "", {"x": "1"}),
        ("x*log(x) >= -1", "x >= 0", {"x": "0"}),
        ("exp(x - 7/13) - x + 7/13 + (y - 3/11)**2 > 1", "", {"x": "7/13", "y": "3/11"}),
        ("x*y <= 1/4 - 1e-30", "x + y == 1", {"x": "1/2", "y": "1/2"}),
        ("log(t) <= 41.4", "t >= 1", {"t": "1e18"}),
        ("exp(1) <= 2.718", "", {}),
    ],
)
def test_the_witness_is_the_simple_one(claim, givens, point):
    assert counterexample(*stated(claim, givens)) == {name: Fraction(x) for name, x in point.items()}


def test_a_witness_stays_inside_an_irrational_end():
    (x,) = counterexample(*stated("x <= 1.41421356237309504880", "x <= sqrt(2)")).values()
    assert x > Fraction("1.41421356237309504880") and x * x < 2


def test_a_valley_along_no_axis_is_followed():
    x, y = counterexample(*stated("exp(x*y - 5) + exp(5 - x*y) + (x - 2*y)**2 >= 2 + 1e-18")).values()
    assert abs(x * y - 5) + abs(x - 2 * y) < 1e-8


def test_examples():
    assert example(()) == {}
    assert example(parse_conditions("K >= 2 and 0 < eta < 1"), frozenset("K")) == {
        "K": 2,
        "eta": Fraction(1, 2),
    }
    (t,) = example(parse_conditions("T >= 8*log(1e6)"), frozenset("T")).values()
    assert t.denominator == 1 and t >= 111
    assert example(parse_conditions("x > 1 and x**2 < 1")) is None
    assert example(parse_conditions("0 < K < 1"), frozenset("K")) is None


def test_a_spent_budget_gives_no_answer():
    goal, given = stated("log(1 - p + p*exp(x)) <= p*x + x**2/8", "0 <= p <= 1")
    assert decide(goal, given, NONE, Budget(0)) == Decision()
    assert derive(goal, given, NONE, Budget(0)) is None
    assert counterexample(goal, given, NONE, Budget(0)) is None


@pytest.mark.parametrize("summand", ["exp({0}) - 1 - {0}", "{0}*log({0}) + 1 - {0}"])
def test_a_hundred_variables_keep_to_the_budget(summand):
    """The budget is long enough for the search to reach the tactics that try each variable in turn."""
    names = [f"x{n}" for n in range(100)]
    tens = (" + ".join(f"({summand.format(x)})" for x in names[n::10]) for n in range(10))
    goal, _ = stated(f"({') + ('.join(tens)}) >= 0")
    start = time.process_time()
    decide(goal, [parse_comparison(f"{x} > 0") for x in names], NONE, Budget.of(1))
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    "claim", ["9**9**9 >= x**9**9", "(x + y + 1)**60*(x - y)**64 >= 0", "exp(exp(exp(x))) > x/0"]
)
def test_monstrous_terms_end_without_a_fault(claim):
    goal, _ = stated(claim)
    if certificate := decide(goal, (), NONE, Budget.of(0.5)).certificate:
        check(certificate, goal, ())
