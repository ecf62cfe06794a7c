"""No verdict on a random inequality contradicts dense sampling in mpmath."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import dense
from regretkit_proofs.kernel.real import check
from regretkit_proofs.prover import decide
from regretkit_reference.effort import Budget
from regretkit_reference.formula import parse_comparison, parse_conditions

# Each is true for u from the third entry to the fourth, with equality at the fifth.
FAMILIES = [
    ("1 + u", "exp(u)", -9, 9, 0),
    ("exp(-u)", "1 - u + u**2/2", 0, 9, 0),
    ("exp(u)", "1 + u + (e - 2)*u**2", 0, 1, 1),
    ("log(1 + u)", "u", "-1/2", 9, 0),
    ("2*u/(2 + u)", "log(1 + u)", 0, 9, 0),
    ("u - u**2/2", "log(1 + u)", 0, 9, 0),
    ("u - 1", "u*log(u)", "1/8", 9, 1),
    ("sqrt(u)", "(1 + u)/2", 0, 9, 1),
    ("2", "u + 1/u", "1/8", 9, 1),
    ("2**u", "1 + u", 0, 1, 1),
    ("1 + u**2/2", "cosh(u)", -4, 4, 0),
    ("(1 - 1/e)*u", "1 - exp(-u)", 0, 1, 1),
    ("2*abs(u)", "1 + u**2", -9, 9, 1),
    ("min(u, 1)", "sqrt(u)", 0, 9, 1),
    ("u*y", "u**2/2 + y**2/2", -9, 9, 0),
    ("u**(1/3)", "(2 + u)/3", 0, 9, 1),
]


def perturbed(random):
    """A family's member, moved and scaled. Every other one is then spoilt a little, and is mostly false."""
    small, large, *places = random.choice(FAMILIES)
    slope, shift = Fraction(random.choice([1, 2, 4, -1, -2]), random.choice([1, 2, 8])), random.randint(-3, 3)
    low, high, contact = ((Fraction(place) - shift) / slope for place in places)
    low, high = sorted((low, high))
    scale, tiny, spoil = random.randint(1, 9), Fraction(1, 10 ** random.randint(1, 30)), random.randrange(8)
    small, large = (f"{scale}*({side.replace('u', f'({slope}*x + {shift})')})" for side in (small, large))
    small += {0: f" + {tiny}", 1: f" + {tiny}*(x - {contact})", 4: f" - {tiny}"}.get(spoil, "")
    low, high = (low - tiny, high + tiny) if spoil == 2 else (low, high)
    marks = [low, high, contact]
    return f"{small} {'<' if spoil == 3 else '<='} {large}", f"{low} <= x <= {high}", marks, spoil > 3


def verdict(claim, givens, marks, random, seconds):
    goal, given = parse_comparison(claim), parse_conditions(givens)
    decision = decide(goal, given, frozenset(), Budget.of(seconds))
    if decision.certificate:
        check(decision.certificate, goal, given)
        line = [
            {"x": marks[0] + (marks[1] - marks[0]) * Fraction(n, 64), "y": Fraction(n - 9, 8)}
            for n in range(65)
        ]
        points = line + dense.scattered(random, "xy", 60, marks)
        assert dense.failure(goal, given, points) is None, (claim, givens)
        return "proved"
    if decision.point is not None:
        with dense.mp.workdps(400):
            assert dense.admitted(given, decision.point), (claim, givens)
            assert (dense.margin(goal, decision.point) or 0) <= 0, (claim, givens)
        return "refuted"
    return "undecided"


@pytest.mark.parametrize("count", [50, pytest.param(1000, marks=pytest.mark.slow)])
def test_true_and_spoilt_inequalities(count):
    random, tally = Random(count), Counter()
    for _ in range(count):
        claim, givens, marks, true = perturbed(random)
        found = verdict(claim, givens, marks, random, seconds=20)
        assert not (true and found == "refuted"), (claim, givens)
        tally[found] += 1
    assert min(tally["proved"], tally["refuted"]) > count / 5
    assert tally["undecided"] <= count / 100


@pytest.mark.parametrize("count", [15, pytest.param(150, marks=pytest.mark.slow)])
def test_arbitrary_formulas(count):
    random, tally = Random(count), Counter()
    for _ in range(count):
        relation = random.choice(["<=", "<", "!="])
        claim = f"{dense.random_term(random, 2)} {relation} {dense.random_term(random, 3)}"
        low = Fraction(random.randint(-2, 6), 2)
        givens = f"{low} <= x <= {low + 1} and 0 < y <= 2"
        tally[verdict(claim, givens, [low, low + 1], random, seconds=3)] += 1
    assert tally["proved"] and tally["refuted"]
