"""`regretkit instance`, as people use it."""

import json
import math
import random
from fractions import Fraction
from itertools import product

import pytest
from click.testing import CliRunner

from regretkit import instance, run
from regretkit.cli import main
from regretkit.instances import request
from regretkit.instances.course import reference_course
from regretkit.strategies import leader_trap
from regretkit_reference.algorithms import LIBRARY, tune


class OwnHedge:
    def __init__(self, arms, horizon, eta):
        self.eta, self.totals = eta, [0.0] * arms

    def probabilities(self):
        weights = [math.exp(-self.eta * (total - min(self.totals))) for total in self.totals]
        return [weight / sum(weights) for weight in weights]

    def update(self, costs):
        self.totals = [total + cost for total, cost in zip(self.totals, costs, strict=True)]


class RoundRobin:
    def __init__(self, arms):
        self.arms, self.t = arms, 0

    def probabilities(self):
        return [float(arm == self.t % self.arms) for arm in range(self.arms)]

    def update(self, arm, cost):
        self.t += 1


class OwnHalving:
    def __init__(self, arms):
        self.alive = set(range(arms))

    def predict(self, advice):
        return int(2 * sum(advice[expert] for expert in self.alive) > len(self.alive))

    def update(self, advice, outcome):
        self.alive = {expert for expert in self.alive if advice[expert] == outcome}


class Guesser:
    def __init__(self, arms, seed):
        self.random = random.Random(seed)

    def predict(self, advice):
        return self.random.randrange(2)

    def update(self, advice, outcome):
        pass


def invoke(line):
    return CliRunner().invoke(main, [*line.split(), "--jobs", "1"])


def answer(line):
    result = invoke(f"{line} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("suffix", ["csv", "npy", "json"])
@pytest.mark.parametrize(
    ("line", "learner", "quantity"),
    [
        ("worst-case -K 3 -T 20", "hedge", "regret"),
        ("worst-case -K 2 -T 4 --grid 2 --eta 4", "hedge --eta 4", "regret"),
        ("worst-case -K 3 -T 9 --against weighted-majority", "weighted-majority", "regret"),
        ("worst-case -K 9 -T 9 --against halving", "halving", "mistakes"),
        ("minimax -K 3 -T 6", "hedge", "regret"),
        ("perfect-expert -K 5 -T 10", "halving", "mistakes"),
        ("anti-deterministic -K 3 -T 10", "follow-the-leader", "regret"),
        ("leader-trap -K 3 -T 10", "follow-the-leader", "regret"),
        ("coin-flips -K 20 -T 30", "hedge", "regret"),
        ("biased-coin -K 2 -T 12 --against hedge", "hedge", None),
        ("needle -K 2 -T 3 --against exp3", "exp3", "regret"),
    ],
)
def test_run_reads_each_file_back_to_the_same_value(line, learner, quantity, suffix):
    made = answer(f"instance {line} -o out.{suffix}")
    quantity = quantity or ("pseudo_regret" if suffix == "json" else "regret")
    assert made["quantity"] == quantity
    assert answer(f"run {learner} out.{suffix}")[quantity] == made["value"]
    assert Fraction(made["value"]["lower"]) <= Fraction(made["ceiling"]["upper"])


def test_the_biased_coins_best_learner_is_hedge_at_a_huge_rate():
    found = instance("biased-coin", 2, 30)
    assert float(run("hedge", found.adversary, eta=100).pseudo_regret) == pytest.approx(float(found.value))


@pytest.mark.parametrize(("arms", "horizon"), [(2, 10_000), (3, 300), (4, 50), (5, 20)])
def test_hedges_optimum_is_certified_at_size(arms, horizon):
    found = instance("worst-case", arms, horizon, budget=None)
    assert (found.optimal, found.costs) == (True, "binary")
    assert found.at_most.width < 1e-7
    assert float(found.ceiling) == pytest.approx(0.625 * math.sqrt(2 * horizon * math.log(arms)))


@pytest.mark.parametrize(("arms", "horizon"), [(2, 1000), (3, 50), (4, 12)])
def test_minimax_is_rational_at_size(arms, horizon):
    made = answer(f"instance minimax -K {arms} -T {horizon}")
    exact = Fraction(made.get("rational") or made["value"]["exact"])
    assert made["optimal"] and Fraction(made["value"]["lower"]) <= exact <= Fraction(made["value"]["upper"])


@pytest.mark.parametrize("arms", [2, 8, 64])
def test_a_billion_rounds_come_within_two_parts_in_ten_thousand(arms):
    made = answer(f"instance worst-case -K {arms} -T 1e9 -o out.json")
    assert (made["optimal"], made["basis"]) == (False, "certified")
    assert float(made["value"]["lower"]) >= 0.6249 * math.sqrt(2e9 * math.log(arms))
    assert answer("run hedge out.json")["regret"] == made["value"]


@pytest.mark.slow
def test_the_bandit_search_reaches_four_fifths_of_the_bound():
    found = instance("worst-case", 32, 20_000, against="exp3", budget=600)
    assert found.basis == "statistical"
    assert found.value.lower >= 0.8 * math.sqrt(2 * 20_000 * 32 * math.log(32))


def test_both_minimax_strategies_are_written():
    answer("instance minimax -K 3 -T 2 --strategies both.json")
    with open("both.json") as file:
        first = json.load(file)["positions"][0]
    assert (first["value"], first["learner"]) == ("5/6", ["1/3"] * 3)
    assert sum(Fraction(move["probability"]) for move in first["adversary"]) == 1


def test_a_users_hedge_meets_the_references_worst_case():
    small = instance("worst-case", 2, 4, against=OwnHedge, eta=4)
    assert not small.optimal and small.value.mean == pytest.approx(1)
    larger = instance("worst-case", 2, 10, against=OwnHedge)
    assert larger.value.mean == pytest.approx(2.052565207341) and larger.value.mean in larger.value


def test_a_users_deterministic_learners_are_defeated():
    assert instance("anti-deterministic", 4, 40, against=RoundRobin).value.mean == 30
    assert instance("anti-deterministic", 2, 40, against=OwnHalving).value.mean >= 20
    assert instance("perfect-expert", 16, 10, against=OwnHalving).value.mean == 4
    assert instance("worst-case", 8, 5, against=OwnHalving).value.mean == 3


def test_a_learner_that_tosses_coins_is_sampled():
    found = instance("anti-deterministic", 2, 30, against=Guesser)
    assert found.basis == "statistical"
    assert 15 - min(found.adversary.totals()) in found.value


def test_an_interrupt_returns_the_best_so_far(monkeypatch):
    def interrupt(message):
        raise KeyboardInterrupt

    monkeypatch.setattr(request, "QUIET", 0)
    found = instance("worst-case", 3, 200, progress=interrupt)
    assert not found.optimal and "Interrupted" in found.notes[0]
    assert found.value.lower > 0.95 * found.ceiling.lower


def test_a_spent_budget_returns_the_best_so_far():
    found = instance("worst-case", 2, 10_000, budget=1e-9)
    assert not found.optimal and found.value.lower > 72


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("worst -T 5", "the instances are worst-case"),
        ("worst-case -T 0", "T must be"),
        ("worst-case -T 2.5", "not a whole number"),
        ("worst-case -K 1e7 -T 5", "K must be"),
        ("worst-case -T 1e9 -o big.csv", ".json"),
        ("worst-case -T 5 -o out.txt", ".npy"),
        ("worst-case -T 5 --plot out.gif", ".png"),
        ("worst-case -T 5 --against hegde", "did you mean hedge"),
        ("worst-case -T 5 --against halving --grid 2", "advice is 0 or 1"),
        ("worst-case -T 5 --against missing.py:Mine", "no file missing.py"),
        ("worst-case -K 4 -T 1e9 --against exp3", "smaller T"),
        ("worst-case -T 1e12 --against multiplicative-weights --eta 1/(t+1)", "round by round"),
        ("anti-deterministic -K 1e4 -T 1e6", "use worst-case"),
        ("minimax -K 3 -T 1000", "coin-flips"),
        ("minimax -K 40 -T 2", "coin-flips"),
        ("minimax -T 1e6 --strategies both.json", "Minimax.position"),
        ("minimax -T 5 --grid 2", "--grid is for worst-case"),
        ("minimax -T 5 --eta -1", "eta >= 0"),
        ("coin-flips -T 1e14", "minimax"),
        ("coin-flips -T 1e9 --plot out.png", "lower T"),
        ("biased-coin -K 1 -T 5", "K >= 2"),
        ("biased-coin -T 5 --gap 2", "gap"),
        ("needle -T 5 --against hedge", "bandit game"),
        ("anti-deterministic -T 5 --against hedge", "not deterministic"),
    ],
)
def test_bad_requests_are_refused_with_the_cause(line, words, tmp_path):
    result = invoke(f"instance {line}")
    assert result.exit_code == 2 and words in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line", ["worst-case -K 8 -T 1e9", "perfect-expert -K 5 -T 1,000,000,000", "needle -K 3 -T 50"]
)
def test_plots(line, tmp_path):
    assert invoke(f"instance {line} --plot out.svg").exit_code == 0
    assert "bound at T" in (tmp_path / "out.svg").read_text()


@pytest.mark.parametrize(
    ("name", "horizon"), [("hedge", 60), ("multiplicative-weights", 10**7), ("weighted-majority", 10**6)]
)
def test_the_plotted_regret_ends_at_the_value(name, horizon):
    found = instance("worst-case", 3, horizon, against=name)
    course = reference_course(tune(name), found.adversary)
    assert (course.rounds[-1], course.regret[-1]) == (horizon, pytest.approx(float(found.value), rel=1e-4))


@pytest.mark.parametrize("eta", ["1/2", 40])
def test_a_tiny_game_against_a_drawing_bandit_is_solved(eta):
    tables = product(product((0, 1), repeat=2), repeat=3)
    worst = max(float(run("exp3", table, eta=eta).regret) for table in tables)
    found = instance("worst-case", 2, 3, against="exp3", eta=eta)
    assert found.optimal and float(found.value) == pytest.approx(worst)


def test_a_plot_does_not_let_rounding_choose_a_bandit_s_arms():
    """Plain floats give about 30 here, and 100 digits about 123."""
    course = reference_course(tune(LIBRARY["exp3"], eta=50), leader_trap(2, 300))
    assert 105 < course.regret[-1] < 140
