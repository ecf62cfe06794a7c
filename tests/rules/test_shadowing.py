"""Rules that feed their play back are certified along a run in floats, however poor that run is."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import regretkit
from literal import Literal, mp, number
from random_rules import random_rule
from regretkit_reference.algorithms import read_rule, tune
from regretkit_reference.arithmetics.linearising import FUNCTIONS
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.instance import Block, Table
from regretkit_reference.measuring import measure
from regretkit_reference.numbers import precision
from regretkit_reference.numbers.batch import LONG
from regretkit_reference.numbers.linearised import Linearised
from regretkit_reference.shortcuts import shadowing

FEEDBACK = [
    "adahedge",
    "adanormalhedge",
    "boa",
    "gradient-descent",
    "ml-poly",
    "ml-prod",
    "polynomial-weights",
]
FEEDBACK += ["regret-matching", "regret-matching-plus"]


def table(rounds, arms, seed=0):
    return Table.of(Block(np.random.default_rng(seed).integers(0, 1001, (rounds, arms)), 1000))


@pytest.fixture(params=[0, 1e-10], ids=["close", "astray"])
def guide(request, monkeypatch):
    """A float run that is pushed one way in every round, so that its errors add up."""
    guessed = shadowing._Shadow._guessed

    def pushed(self, costs):
        states = guessed(self, costs)
        states[::2] *= 1 + request.param * np.arange(states.shape[1])
        return states

    monkeypatch.setattr(shadowing._Shadow, "_guessed", pushed)
    monkeypatch.setattr(shadowing, "ARRAY_RADIUS", 1)
    monkeypatch.setattr(shadowing, "OPENING", 8)
    monkeypatch.setattr(shadowing, "FEWEST_ROUNDS", 0)
    return request.param


@pytest.mark.parametrize("name", FEEDBACK)
def test_a_library_rule_is_enclosed(guide, name):
    tuned, costs = tune(name), table(150, 3)
    found = shadowing.shadowed_cost(tuned, costs, UNLIMITED)[0].enclosure()
    with precision(2048):
        truth = measure(tuned, costs).cost.enclosure()
    assert found.lower < truth.lower <= truth.upper < found.upper
    assert guide or 1e-30 < found.width < 1e-9  # balls did not play it all


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 500), marks=pytest.mark.slow)])
def test_random_rules_are_enclosed(guide, seeds):
    shadowed = 0
    for seed in seeds:
        rng = Random(seed)
        fields = random_rule(rng, "full", arms := rng.choice([2, 3]))
        tuned, costs = tune(read_rule(fields, "random")), table(24, arms, seed)
        with suppress(InputError, Undecided, OverflowError):
            if shadowing.can_shadow(tuned, costs):
                found = shadowing.shadowed_cost(tuned, costs, UNLIMITED)[0].enclosure()
                if found.width > 1e-30:
                    truth = Literal(fields, arms, costs.horizon).cost(costs.rows())
                    assert number(found.lower) <= truth <= number(found.upper), fields
                    shadowed += 1
    assert shadowed > len(seeds) / 8


EXACT = {
    "+": lambda x, y: x + y,
    "*": lambda x, y: x * y,
    "/": lambda x, y: x / y,
    "**": lambda x, y: x**y,
    "max": max,
    "min": min,
    "exp": mp.exp,
    "log": mp.log,
    "sqrt": mp.sqrt,
    "abs": abs,
}


@pytest.mark.parametrize("radius", [0, 1e-9, 1e-2])
@pytest.mark.parametrize("name", EXACT)
def test_a_function_stays_within_its_rest(name, radius):
    rng, count = np.random.default_rng(0), 2 if name in ("+", "*", "/", "**", "max", "min") else 1
    centres = rng.uniform(0.1, 2, (count, 1, 100)).astype(LONG) - (name in ("exp", "abs"))
    slopes = radius * rng.uniform(-1, 1, (count, 2, 1, 100))
    found = FUNCTIONS[name](
        *(Linearised(*each, np.zeros((1, 1))) for each in zip(centres, slopes, strict=True))
    )

    def value(centre, slopes, run, corner):
        parts = zip([centre[0, run], *slopes[:, 0, run]], [1, *corner], strict=True)
        return sum(number(Fraction(*part.as_integer_ratio())) * times for part, times in parts)

    for run in range(100):
        for corner in (1, 1), (1, -1), (-1, -1):
            truth = EXACT[name](*(value(*each, run, corner) for each in zip(centres, slopes, strict=True)))
            assert abs(truth - value(found.centre, found.slopes, run, corner)) <= found.rest[0, run]


def test_a_rule_that_is_truly_sensitive_is_not_taken_for_a_tame_one():
    chaotic = {"game": "full", "start": ["x = 0.3"], "play": ["p(i) = x if i == 0 else 1 - x"]}
    chaotic["update"] = ["x = 3.9*x*(1 - x)"]
    costs = table(1000, 2)
    with pytest.raises(Undecided):
        shadowing.shadowed_cost(tune(read_rule(chaotic, "chaotic")), costs, UNLIMITED)


@pytest.mark.parametrize("name", ["regret-matching", pytest.param("adahedge", marks=pytest.mark.slow)])
def test_a_long_run_is_certified(name):
    result = regretkit.run(name, np.random.default_rng(0).random((50_000, 10)), budget=None)
    assert result.basis == "certified" and result.regret.width < 1e-7
