"""The bounds that `check` and `instance` take from the library's files are proved here."""

import pytest

from regretkit_proofs.kernel import check
from regretkit_proofs.tactic.proving import attempt
from regretkit_proofs.theorems import known_bounds
from regretkit_proofs.theorems.library import stated
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.formula import parse, parse_comparison


@pytest.mark.slow
@pytest.mark.parametrize("claim", [x for name in LIBRARY for x in stated(name)], ids=lambda x: x.algorithm)
def test_each_is_proved(claim):
    assert check(attempt(claim, Budget.of(300)).derivation).claim == claim


def bounds(algorithm, adversary="oblivious", **parameters):
    formulas = {name: parse(text) for name, text in parameters.items()}
    claim = Claim(parse_comparison("cost <= T"), (), algorithm, adversary=adversary, parameters=formulas)
    return [str(each.statement) for each in known_bounds(claim) if each.name.startswith("the bound of")]


def test_a_bound_is_offered_only_within_its_scope():
    assert bounds("gradient-descent", eta="1/4") == ["regret <= 1/(2*0.25) + 0.25*K*T/2"]
    assert bounds("gradient-descent", eta="1/sqrt(t)") == ["regret <= sqrt(T) + (sqrt(T) - 0.5)*K"]
    assert bounds("gradient-descent", eta="1/t") == []
    assert bounds("tsallis-inf", "adaptive", eta="2/sqrt(t)") == ["pseudo_regret <= 4*sqrt(K*T)"]
