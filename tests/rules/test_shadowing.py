"""Long tables are certified along a run in machine code, however poor that run is."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import regretkit
from literal import Literal, number
from random_rules import random_rule
from regretkit_reference.algorithms import LIBRARY, read_rule, tune
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.games.rounds import expected
from regretkit_reference.instance import Block, Table
from regretkit_reference.measuring import measure
from regretkit_reference.numbers import precision, refine
from regretkit_reference.shortcuts import shadow_loop, shadowing
from rule_making import rule

# The rules that are left out are tested on ties.
FULL = [name for name, each in LIBRARY.items() if each.game == "full" and "leader" not in name]
QUICK = ["adahedge", "fixed-share", "gradient-descent", "hedge", "ml-poly", "regret-matching"]


def table(rounds, arms, seed=0):
    return Table.of(Block(np.random.default_rng(seed).integers(0, 1001, (rounds, arms)), 1000))


@pytest.fixture(params=[0, 1e-11], ids=["close", "astray"])
def push(request, monkeypatch):
    """The state is pushed one way in every round, and says only how far, so that its errors add up."""
    following = shadow_loop._following

    def pushed(program, values, name):
        x = following(program, values, name)
        moved = x.centre * (1 + request.param)
        return replace(x, centre=moved).widened(abs(moved - x.centre))

    monkeypatch.setattr(shadow_loop, "_following", pushed if request.param else following)
    monkeypatch.setattr(shadowing, "shadow_routine", shadow_loop.shadow_routine.__wrapped__)
    monkeypatch.setattr(shadowing, "ARRAY_RADIUS", 1)
    return request.param


def assert_enclosed(tuned, costs):
    cost, totals = shadowing.shadowed_cost(tuned, costs, UNLIMITED)
    with precision(4096):
        truth = measure(tuned, costs).cost.enclosure()
    found = cost.enclosure()
    assert found.lower <= truth.lower <= truth.upper <= found.upper
    assert tuple(total.exact for total in totals) == costs.totals()
    return found.width


@pytest.mark.parametrize(
    ("name", "arms"),
    [(name, 3) for name in QUICK]
    + [("regret-matching", 19)]
    + [pytest.param(name, arms, marks=pytest.mark.slow) for name in FULL for arms in (2, 10, 20)],
)
def test_a_library_rule_is_enclosed(push, name, arms):
    if not (push and name == "doubling-trick"):  # a length that is pushed cannot tie with the round
        width = assert_enclosed(tune(name), table(150, arms))
        assert push or 1e-35 < width < 1e-9  # balls did not play it all


@pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(20, 300), marks=pytest.mark.slow)], ids=["quick", "slow"]
)
def test_random_rules_are_enclosed(push, seeds):
    shadowed = 0
    for seed in seeds:
        rng = Random(seed)
        fields = random_rule(rng, "full", arms := rng.choice([2, 3]))
        tuned, costs = tune(read_rule(fields, "random")), table(24, arms, seed)
        with suppress(InputError, Undecided, OverflowError):
            found = shadowing.shadowed_cost(tuned, costs, UNLIMITED)[0].enclosure()
            if found.width > 1e-40:
                truth = Literal(fields, arms, costs.horizon).cost(costs.rows())
                assert number(found.lower) <= truth <= number(found.upper), fields
                shadowed += 1
    assert shadowed > len(seeds) / 4


_CELLS = np.random.default_rng(0).random((40, 4))
TABLES = {
    "doubles": Table.of(Block(_CELLS)),
    "singles, by column": Table.of(Block(np.asfortranarray(_CELLS, np.float32))),
    "long doubles": Table.of(Block(_CELLS.astype(np.longdouble) / 3)),
    "tiny digits": Table.of(Block(_CELLS**40)),
    "far outside the range": Table.of(Block(_CELLS * 1e3 - 500)),
    "long integers": Table.of(Block((_CELLS * 2**61).astype(np.int64) + 1, 2**61)),
    "long fractions": Table.of(Block.of([[Fraction(x) / 3**50 for x in row] for row in _CELLS])),
    "advice": Table.of(Block(_CELLS**3), advice=True),
    "unsigned advice": Table.of(Block((_CELLS < 0.5).astype(np.uint8)), advice=True),
    "repeats": Table.of(Block(_CELLS[:3], 1, 5), Block.of([[0, 1, Fraction(1, 3), 1]], 20)),
}


@pytest.mark.parametrize("form", TABLES)
def test_every_form_of_table_is_read_exactly(form):
    assert assert_enclosed(tune("regret-matching"), TABLES[form]) < 1e-9


@pytest.mark.parametrize("eta", [30, 10**5, "1/sqrt(t)"])
def test_twins_that_lead_are_no_obstacle_at_any_rate(eta):
    costs = Table.of(Block(np.random.default_rng(0).random((200, 3)).repeat(2, axis=1)))
    assert assert_enclosed(tune("hedge", eta=eta), costs) < 1e-9


@pytest.mark.parametrize("name", ["follow-the-leader", "follow-the-leaders"])
def test_ties_of_exact_totals_are_settled(name):
    cells = np.random.default_rng(0).random((60, 3))
    for costs in cells.repeat(2, axis=1), cells.round(), np.vstack([cells, cells[::-1, ::-1]]):
        assert assert_enclosed(tune(name), Table.of(Block(costs))) < 1e-20


@pytest.mark.parametrize(
    "name",
    ["ucb1", *(pytest.param(x, marks=pytest.mark.slow) for x in ("ucb-v", "moss", "explore-then-commit"))],
)
def test_a_deterministic_bandit_has_its_exact_cost(name, monkeypatch):
    monkeypatch.setattr(shadowing, "LONG_OPENING", 0)
    cells, tuned = np.random.default_rng(0).random((200, 4)), tune(name)
    for costs in (cells, *[(cells < 0.5).astype(int)] * (name != "moss")):
        game = Table.of(Block(costs))
        truth = refine(lambda game=game: expected(tuned.start(4, 200), game).cost.exact)
        assert truth and shadowing.shadowed_cost(tuned, game, UNLIMITED)[0].exact == truth


@pytest.mark.parametrize(
    "tuned",
    [
        tune(rule("full", "x = 0.3", "p(i) = x if i == 0 else 1 - x", "x = 3.9*x*(1 - x)")),
        tune(rule("full", "x = 0", "p(i) = 1/K", "x = 1/(t - 500)")),
        tune(rule("full", "x = 0", "p(i) = proportional(500.5 - t*i)", "x = 0")),
        tune("hedge", eta="abs(t - 500) - 1/2"),
        tune(rule("full", "x = 0", "p(i) = 1/K", "x = sqrt(abs(t/3 - 500/3) - 1e-50)")),
        tune(rule("full", "x = 0", "p(i) = 1/K", "x = (abs(t/3 - 500/3) - 1e-50)**1.5")),
    ],
    ids=["chaotic", "undefined once", "negative weight", "out of range once", "root", "power"],
)
def test_what_is_not_so_is_not_certified(tuned):
    with pytest.raises(Undecided):
        shadowing.shadowed_cost(tuned, table(1000, 2), UNLIMITED)


def test_a_root_near_zero_is_certified_if_the_formulas_show_its_sign(monkeypatch):
    monkeypatch.setattr(shadowing, "LONG_OPENING", 0)
    play, update = "p(i) = proportional(1 + sqrt(V(i)))", "V(i) += (loss - c(i))**2"
    level, uneven = Block.of([[Fraction(1, 3)] * 3], 4), Block.of([[0, 1, 1]], 5)
    assert assert_enclosed(tune(rule("full", "V(i) = 0", play, update)), Table.of(level, uneven)) < 1e-9


@pytest.mark.parametrize("name", ["regret-matching", "adanormalhedge"])
def test_a_long_run_is_certified(name):
    result = regretkit.run(name, np.random.default_rng(0).random((50_000, 10)), budget=None)
    assert result.basis == "certified" and result.regret.width < 1e-9


def test_a_mapped_table_that_was_changed_in_memory_keeps_its_changes(tmp_path):
    np.save(path := tmp_path / "costs.npy", np.zeros((40, 3)))
    cells = np.load(path, mmap_mode="c")
    cells[:, 1] = 1
    totals = shadowing.shadowed_cost(tune("hedge"), Table.of(Block(cells)), UNLIMITED)[1]
    assert [total.exact for total in totals] == [0, 40, 0]


def test_a_large_block_does_not_stop_a_vast_one_from_being_skipped():
    opening, vast = Block(np.ones((3000, 2000))), Block(np.eye(1, 2000), repeat=10**9)
    assert regretkit.run("hedge", Table.of(opening, vast), budget=None).basis == "certified"
