"""Every reading of each library rule agrees with its oracle."""

from fractions import Fraction as F
from functools import partial
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
import pytest

import regretkit
from library import bandit_oracles, full_oracles
from library.bandit_oracles import Draw
from library.full_oracles import NOISE, Round
from oracle import best, holds, mp, number, voting
from regretkit_reference.algorithms import LIBRARY, tune
from regretkit_reference.arithmetics.floating import FLOATING
from regretkit_reference.games.sampling import sample

VOTERS = {"halving": 0, "weighted-majority": F(1, 2), "majority": 1}  # the oracle's beta
ORACLES = {"full": full_oracles, "bandit": bandit_oracles}

# A vector is cut to the number of arms.
OTHER_TUNINGS = {
    "hedge": [{"eta": 2}],
    "multiplicative-weights": [{"eta": F(9, 10)}],
    "hedge-prior": [{"eta": F(3, 2), "prior": [F(1, 10), F(7, 10), F(1, 5), 3]}],
    "randomized-weighted-majority": [{"eta": F(9, 10)}, {"eta": 0}],
    "prod": [{"eta": 3}],
    "doubling-trick": [{"eta": 1}],
    "fixed-share": [{"eta": 2, "alpha": F(1, 5)}, {"alpha": F(1, 3)}, {"alpha": 0}],
    "optimistic-hedge": [{"eta": 3}],
    "polynomial-weights": [{"q": 3}, {"q": F(3, 2)}],
    "gradient-descent": [{"eta": F(1, 3)}, {"eta": 5}],
    "dual-averaging": [{"eta": F(1, 3)}],
    "discounted-regret-matching": [{"alpha": 1, "beta": 1}],
    "ml-prod": [{"eta": [F(1, 2), F(1, 10), F(9, 10), 0]}],
    "boa": [{"eta": 2}],
    "exp3": [{"eta": F(1, 2)}],
    "exp3-ix": [{"eta": 1, "gamma": F(1, 10)}],
    "exp3-auer": [{"gamma": F(1, 3)}],
    "exp3-gains": [{"eta": F(1, 2), "gamma": F(1, 10)}],
    "exp3-costs": [{"eta": 1, "gamma": F(1, 10)}],
    "exp3-p": [{"eta": F(1, 2), "gamma": F(1, 5), "beta": F(1, 10)}],
    "exp3-s": [{"gamma": F(1, 3), "alpha": F(1, 20)}, {"gamma": F(1, 3), "alpha": 0}],
    "tsallis-inf": [{"eta": F(1, 2)}],
    "ucb1": [{"alpha": F(1, 2), "n": 100}, {"alpha": 0}],
    "moss": [{"alpha": F(1, 2), "n": 100}],
    "ucb-v": [{"zeta": F(1, 20), "n": 100}],
    "ucb-tuned": [{"n": F(101, 100)}],
    "epsilon-greedy": [{"epsilon": F(1, 10), "untried": 0}, {"epsilon": 0}],
    "softmax": [{"temperature": 2, "untried": F(1, 2)}],
    "explore-then-commit": [{"m": 1}, {"m": 2}],
}


class Case(NamedTuple):
    name: str
    tuning: dict

    @property
    def is_bandit(self):
        return LIBRARY[self.name].game == "bandit"

    def parameters(self, K):
        return {key: x[:K] if isinstance(x, list) else x for key, x in self.tuning.items()}

    def oracle(self, K, T):
        oracle = getattr(ORACLES[LIBRARY[self.name].game], self.name.replace("-", "_"))
        return partial(oracle, K, T, **self.tuning)

    def regret(self, rows):
        cost = bandit_cost if self.is_bandit else full_cost
        return cost(self.oracle(len(rows[0]), len(rows)), rows) - number(best(rows))

    def __str__(self):
        return " ".join([self.name, *(f"{key}={x}" for key, x in self.tuning.items() if type(x) is not list)])


def full_cost(oracle, rows):
    past = []
    for row in rows:
        past.append(Round(oracle(past), list(map(F, row))))
    return mp.fsum(mp.fdot(played, map(number, costs)) for played, costs in past)


def bandit_cost(oracle, rows, past=()):
    """Over every path of draws."""
    if not rows:
        return mp.zero
    played = oracle(past)
    draws = (Draw(played, arm, F(cost)) for arm, cost in enumerate(rows[0]) if played[arm] > NOISE**2)
    return mp.fsum(
        played[each.arm] * (number(each.cost) + bandit_cost(oracle, rows[1:], (*past, each)))
        for each in draws
    )


def random_rows(K, T, grid, seed=0):
    random = Random(seed)
    return [[F(random.randint(0, grid), grid) for _ in range(K)] for _ in range(T)]


def one_run(case, rows):
    """The oracle's rounds, on one path if it draws."""
    oracle, random, past = case.oracle(len(rows[0]), len(rows)), Random(1), []
    for row in rows:
        played = oracle(past)
        (arm,) = random.choices(range(len(row)), list(map(float, played)))
        past.append(Draw(played, arm, row[arm]) if case.is_bandit else Round(played, row))
    return past


CASES = [
    Case(name, tuning)
    for name in LIBRARY
    if name not in VOTERS
    for tuning in ({}, *OTHER_TUNINGS.get(name, []))
]
TABLES = {
    "one cell": [[F(1, 3)]],
    "one arm": [[0], [1], [F(1, 2)], [1]],
    "one round": [[0, 1, F(1, 2)]],
    "two rounds": [[1, 0], [0, 1]],
    "all zero": [[0, 0, 0]] * 3,
    "all one": [[1, 1, 1]] * 3,
    "level rows between others": [[1, 1], [0, 1], [F(1, 3), F(1, 3)], [0, 0], [1, 0], [0, 1]],
    "a tie that returns": [[F(1, 2), 0], [0, F(1, 2)], [1, 0], [0, 1], [1, 0]],
    "twins": [[0, 0, 1], [1, 1, 0], [1, 1, 0], [0, 1, 0]],
    "each arm in turn": [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]],
    "a tiny cost": [[F(1, 10**12), 0], [0, 1], [1, 0], [1, 0]],
    "fractions": random_rows(3, 4, grid=7),
}


def cases(selected=CASES):
    return pytest.mark.parametrize("case", selected, ids=str)


def test_every_rule_has_an_oracle_and_every_parameter_another_value():
    for name, rule in LIBRARY.items():
        assert name in VOTERS or hasattr(ORACLES[rule.game], name.replace("-", "_")), name
        varied = {key for tuning in OTHER_TUNINGS.get(name, []) for key in tuning}
        assert name in VOTERS or varied == set(rule.parameters), name


@pytest.mark.parametrize("name", VOTERS)
def test_a_voter_errs_as_its_oracle_does(name):
    for seed in range(5):
        rows = random_rows(5, 12, grid=1, seed=seed)
        table = regretkit.questions([row[:-1] for row in rows], [row[-1] for row in rows])
        assert regretkit.run(name, table).mistakes.exact == voting(rows, VOTERS[name])


@cases()
def test_a_certified_run_encloses_the_oracle(case):
    longer = random_rows(2, 7, grid=2) if case.is_bandit else random_rows(4, 17, grid=2)
    for label, rows in (TABLES | {"longer": longer}).items():
        result = regretkit.run(case.name, rows, parameters=case.parameters(len(rows[0])), jobs=1)
        assert result.basis == "certified", label
        assert holds(result.regret, case.regret(rows)), label
        assert result.regret.width < 1e-9, label


@cases()
def test_a_learner_and_the_floats_play_what_the_oracle_plays(case):
    K, T = 3, 20
    exact = regretkit.learner(case.name, K, T, parameters=case.parameters(K))
    floats = tune(case.name, **case.parameters(K)).start(K, T, FLOATING)
    for played, *feedback in one_run(case, random_rows(K, T, grid=4)):
        assert all(map(holds, exact.distribution(), played))
        assert exact.probabilities() == pytest.approx(list(map(float, played)), abs=1e-15)
        assert floats.distribution()[:, 0] == pytest.approx(list(map(float, played)), abs=1e-9)
        exact.update(*feedback)
        if case.is_bandit:
            floats = floats.after(np.array(feedback[:1]), float(feedback[1]))
        else:
            floats = floats.after(FLOATING.vector(feedback[0]))


@cases()
def test_the_sampler_finds_the_oracles_regret(case):
    rows = random_rows(2, 6, grid=4, seed=3)
    tuned, regret = tune(case.name, **case.parameters(2)), case.regret(rows)
    draws_matter = case.is_bandit and not tuned.deterministic
    estimate = sample(tuned, regretkit.mixture([(1, rows)]), runs=20_000 if draws_matter else 4)
    assert holds(estimate.regret, regret)
    assert estimate.means["regret"] == pytest.approx(float(regret), abs=0.02 if draws_matter else 1e-9)


def all_tables(K, T, grid):
    return product(product([F(step, grid) for step in range(grid + 1)], repeat=K), repeat=T)


@cases([case for case in CASES if not case.is_bandit])
@pytest.mark.parametrize(
    ("K", "T", "grid"),
    [(2, 3, 1), *(pytest.param(*size, marks=pytest.mark.slow) for size in [(2, 5, 1), (3, 3, 1), (2, 3, 2)])],
)
def test_the_worst_case_is_that_of_brute_force(case, K, T, grid):
    found = regretkit.instance(
        "worst-case", K, T, against=case.name, parameters=case.parameters(K), grid=grid, budget=None, jobs=1
    )
    worst = max(map(case.regret, all_tables(K, T, grid)))
    assert found.optimal
    assert holds(found.at_most, worst)
    assert float(found.value) == pytest.approx(float(worst), abs=1e-9)


@pytest.mark.slow
@cases([case for case in CASES if case.is_bandit and not case.tuning])
def test_the_worst_case_of_a_bandit_rule_forces_what_it_says(case):
    """Its table may have fractions, and so do better than brute force over zeros and ones."""
    found = regretkit.instance("worst-case", 2, 4, against=case.name, budget=None, jobs=1)
    regret = case.regret(list(found.adversary.rows()))
    assert holds(found.value, regret)
    assert regret >= max(map(case.regret, all_tables(2, 4, grid=1))) - 1e-9
