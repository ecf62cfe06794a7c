"""`fail` needs a broken promise, and `pass` needs the trials that could have failed."""

import json
import random
import subprocess
import sys
from math import exp, log, sqrt

import numpy as np
import pytest
from click.testing import CliRunner

import regretkit
from regretkit.cli import main
from regretkit_validation.judge.replay import Band, Follower
from zoo import FAULTY, correct, faulty, stochastic, strangers
from zoo.strangers import scheduled, tuned

AMPLE = 300  # seconds, so that no verdict depends on the machine's speed


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def only(name, learner, *algorithm, **options):
    (check,) = regretkit.check(learner, *algorithm, checks=[name], budget=AMPLE, jobs=1, **options).checks
    return check


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "nearest"),
    [
        (strangers.ClippedWeights, "hedge"),
        (strangers.FaintShare, "hedge"),
        (strangers.SharingAuer, "exp3-s"),  # it shares a part of the new total, and not of the old
        slow(strangers.WindowHedge, "hedge"),
        slow(strangers.DoublingHedge, "hedge"),
    ],
)
def test_a_near_match_is_told_how_it_differs_and_fails_only_if_it_is_named(learner, nearest):
    report = regretkit.check(learner, checks=["rule", "guarantee"], budget=AMPLE, jobs=1)
    (rule,) = report.checks
    assert (rule.verdict, report.identified) == ("inconclusive", None)
    assert f"--as {nearest}" in rule.summary
    assert rule.finding.expected != rule.finding.observed
    assert only("rule", learner, nearest).verdict == "fail"


@pytest.mark.parametrize(
    ("learner", "rule", "lookalike"),
    [
        (strangers.FixedShare, "fixed-share", "hedge"),
        (strangers.GainWeights, "prod", "multiplicative-weights"),
        slow(strangers.OptimisticAuer, "exp3-p", "exp3-auer"),
        slow(strangers.OptimisticHedge, "optimistic-hedge", "hedge"),
        slow(strangers.Confident, "ucb1", "epsilon-greedy"),
    ],
)
def test_a_lookalike_is_identified_and_fails_only_under_the_other_name(learner, rule, lookalike):
    report = regretkit.check(learner, checks=["rule"], budget=AMPLE, jobs=1)
    assert (report.verdict, report.identified.algorithm) == ("pass", rule)
    assert only("rule", learner, lookalike).verdict == "fail"


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        strangers.RestartedHedge,
        strangers.BatchedHedge,
        strangers.FastWindowHedge,
        *map(slow, [strangers.LateDoublingHedge, strangers.GentleMajority]),
        *map(slow, [strangers.ShiftingMajority]),
        *map(slow, [strangers.PerturbedLeader, strangers.RandomSurvivor]),
    ],
)
def test_another_algorithm_is_not_failed(learner):
    assert regretkit.check(learner, budget=AMPLE, jobs=1).verdict == "inconclusive"


@pytest.mark.slow
def test_an_unstated_schedule_is_no_broken_rule():
    assert only("rule", strangers.CubeRootAuer, "exp3-auer").verdict == "pass"
    assert only("rule", strangers.CubeRootAuer, "exp3-auer", gamma="t**(-1/3)/2").verdict == "pass"


@pytest.mark.parametrize(
    ("learner", "name"),
    [
        (faulty.ResettingHedge, "numerics"),
        (strangers.TiringHedge, "rule"),
        (faulty.ClearedSharedHedge, "rule"),
        slow(strangers.LateOverflow, "numerics"),
    ],
)
def test_a_rule_that_is_followed_exactly_and_then_left_fails_unnamed(learner, name):
    assert only(name, learner).verdict == "fail"


def test_an_invalid_first_round_is_not_blamed_on_underflow():
    class Short(correct.Hedge):
        def probabilities(self):
            return [0.9 * p for p in super().probabilities()]

    check = only("numerics", Short)
    assert (check.verdict, check.round, check.finding.cause) == ("fail", 1, "")


@pytest.mark.parametrize(
    ("learner", "algorithm"),
    [
        (strangers.WholeWeights, None),
        (strangers.OneDraw, None),
        (strangers.UnchangedVote, "weighted-majority"),
        slow(strangers.WholeWeights, "exp3-auer"),
        slow(strangers.RoundRobin, None),
        slow(strangers.FirstExpert, None),
    ],
)
def test_a_learner_that_never_learns_fails(learner, algorithm):
    check = only("rule", learner, algorithm)
    assert (check.verdict, check.summary[:15]) == ("fail", "it never learns")


def test_a_plain_majority_passes_only_if_it_is_named():
    assert only("rule", strangers.UnchangedVote).verdict == "inconclusive"
    assert only("rule", strangers.UnchangedVote, "majority").verdict == "pass"


@pytest.mark.parametrize(
    ("learner", "constant"),
    [
        # log(K)/eta + eta*T/8, over sqrt(T*log(K)).
        (tuned(lambda arms, horizon: sqrt(log(arms) / (2 * horizon))), sqrt(2) + 1 / sqrt(128)),
        # With eta = c*sqrt(log(K)/t) it is 1/c + c/4, less a little.
        slow(scheduled(lambda arms, t: sqrt(log(arms) / (t + 10))), 1.25),
        slow(correct.AnytimeHedge, 1),
        slow(correct.TunedExp3, sqrt(2)),
    ],
)
def test_a_tuning_of_the_right_order_passes_with_its_constant(learner, constant):
    check = only("guarantee", learner)
    assert check.verdict == "pass"
    reported = float(check.summary.partition("at most ")[2].partition("*")[0])
    assert reported == pytest.approx(constant, abs=0.025)


@pytest.mark.slow
def test_a_rate_that_starts_to_fall_late_is_still_hedge():
    capped = scheduled(lambda arms, t: min(0.03, sqrt(log(arms) / t)))
    assert regretkit.check(capped, "hedge", checks=["rule", "guarantee"], budget=AMPLE).verdict == "pass"


@pytest.mark.parametrize(
    "learner",
    [
        faulty.TimidHedge,
        *(slow(s.make) for s in FAULTY if s.bound and s.make is not faulty.TimidHedge),
        slow(tuned(lambda arms, horizon: horizon ** (-1 / 4))),
    ],
)
def test_any_other_tuning_is_inconclusive_with_an_instance(learner, tmp_path):
    check = only("guarantee", learner, save=tmp_path)
    assert check.verdict == "inconclusive"
    assert check.finding.observed > check.finding.expected
    assert json.loads((tmp_path / "guarantee.json").read_text()).keys() & {"rounds", "instance"}


@pytest.mark.parametrize(
    ("learner", "bound"),
    [
        (strangers.OneDraw, "(T - best)*(1 - 1/K)"),
        slow(strangers.MostlyFirst, "0.95*(T - best) + 0.05*(T - best)*min(K - 2, 1)"),
        slow(strangers.PerturbedLeader, "sqrt(T*log(K + 1)/2)"),
        slow(strangers.RandomSurvivor, "log(K)"),
        slow(correct.AnytimeAuer, "4.5*sqrt(T*K*log(K))"),
        slow(correct.FixedHedge, "log(K)/eta + eta*T/8"),
        (correct.Hedge, "log(K)/eta + eta*T/8"),
        slow(strangers.MixedHedge, "sqrt(T*log(K)/2) + 0.04*T"),
    ],
)
def test_a_true_bound_is_kept_even_if_single_runs_exceed_it(learner, bound):
    report = regretkit.check(learner, bound=bound, checks=["rule", "guarantee"], budget=AMPLE, jobs=1)
    assert report.verdict == "pass", report


@pytest.mark.parametrize(
    ("learner", "bound", "table"),
    [
        (strangers.Confident, "2*sqrt((e - 1)*T*K*log(K))", "a copy"),
        (correct.Leader, "5*sqrt(T*log(K))", "a copy"),
        (correct.Halving, "log(K)", ""),
        (strangers.FirstSurvivor, "log2(K)", ""),
        (strangers.OneDraw, "0.8*(T - best)*(1 - 1/K)", ""),
        slow(strangers.Greedy, "3*sqrt(T*K*log(K))", ""),
        slow(strangers.MixedHedge, "2*sqrt(T*log(K))", "a constant gap"),
    ],
)
def test_a_false_bound_fails_by_the_statistical_test(learner, bound, table, tmp_path):
    check = only("guarantee", learner, bound=bound, save=tmp_path)
    assert (check.verdict, check.to_json()["basis"]) == ("fail", "statistical")
    assert table in check.finding.setting
    if learner is correct.Leader:
        shown = subprocess.run([sys.executable, tmp_path / "guarantee_fault.py"], capture_output=True)
        assert b"its bound allows" in shown.stderr


def test_one_run_of_a_named_rule_refutes_a_bound_that_is_slightly_false():
    check = only("guarantee", correct.Hedge, "hedge", bound="0.6*sqrt(2*T*log(K))")
    assert (check.verdict, check.to_json()["basis"]) == ("fail", "observed")


@pytest.mark.slow
def test_regret_that_outgrows_a_loose_bound_is_no_pass():
    check = only("guarantee", strangers.MixedHedge, bound="200*sqrt(T*log(K))")
    assert (check.verdict, "grows faster" in check.summary) == ("inconclusive", True)


@pytest.mark.slow
def test_a_bound_that_holds_only_when_tuned_asks_for_the_rate():
    check = only("guarantee", correct.LogNormalisedHedge, bound="sqrt(2*T*log(K))")
    assert (check.verdict, check.summary[-17:]) == ("inconclusive", "--set eta=FORMULA")


@pytest.mark.parametrize(
    "learner",
    [
        strangers.LaggingAuer,
        strangers.GentlyLaggingAuer,
        slow(strangers.CachingAuer),
        slow(strangers.LaggingExp3),
    ],
)
def test_a_sampler_that_lags_fails(learner):
    assert only("sampler", learner).verdict == "fail"


@pytest.mark.parametrize("learner", [strangers.SaturatingShare, slow(strangers.SlowlySaturatingShare)])
def test_an_unknown_learner_that_goes_blind_does_not_pass(learner):
    check = only("numerics", learner)
    assert (check.verdict, "does not change after round" in check.summary) == ("inconclusive", True)


def test_trials_that_were_not_reached_leave_no_pass_and_name_a_budget():
    options = ["--as", "hedge", "--only", "numerics", "--budget", "3", "--json"]
    done = CliRunner().invoke(main, ["check", f"{strangers.__file__}:Dozing", *options])
    (check,) = json.loads(done.stdout)["checks"]
    assert (done.exit_code, check["verdict"]) == (3, "inconclusive")
    assert check["budget_needed"] > 3


@pytest.mark.slow
def test_a_size_at_which_it_is_slow_is_only_not_reached():
    report = regretkit.check(strangers.SlowWhenWide, "hedge", checks=["numerics"], budget=16)
    assert report.verdict == "inconclusive"
    assert any("1,025 arms" in missed for missed in report.checks[0].not_reached)


def test_numerics_alone_do_not_pass_a_learner_that_breaks_its_named_rule():
    numerics = only("numerics", strangers.FixedShare, "hedge")
    assert numerics.verdict == "inconclusive" and "could not be held to a rule" in numerics.summary


def test_a_slip_of_the_judge_fails_nobody(monkeypatch):
    played = Follower.played

    def narrowed(follower, feed):
        low, high = played(follower, feed)
        return Band(low, np.where(feed.fed[0, :, :1] == 100, 0.9 * high, high))

    monkeypatch.setattr(Follower, "played", narrowed)
    check = only("rule", correct.Hedge, "hedge")
    assert check.verdict == "inconclusive"
    assert "the rule's own play is outside" in check.not_reached[0]


def test_draws_are_steered_to_where_a_floor_matters():
    class Unfloored:
        def __init__(self, arms, eta):
            self.eta, self.draws, self.means = eta, [0] * arms, [0.0] * arms

        def choose(self):
            return random.choices(range(len(self.draws)), [exp(-self.eta * x) for x in self.means])[0]

        def update(self, arm, cost):
            self.draws[arm] += 1
            self.means[arm] += (cost - self.means[arm]) / self.draws[arm]

    floored = {
        "game": "bandit",
        "start": ["n(i) = 0", "S(i) = 0"],
        "play": [
            "share = 1/(2*sqrt(t))",
            "p(i) = (1 - share)*proportional(exp(-eta*S(i)/max(n(i), 1))) + share/K",
        ],
        "update": ["n(i) += drawn(i)", "S(i) += drawn(i)*seen"],
        "parameters": {"eta": "5"},
    }
    check = only("rule", Unfloored, floored)
    assert (check.verdict, "a part of the rule matters" in check.finding.setting) == ("fail", True)


def test_a_rule_in_disguise_is_held_to_the_theorem_of_its_twin():
    class Weights(correct.Hedge):
        def __init__(self, arms, rate):
            super().__init__(arms, rate)

    weights = {
        "game": "full",
        "start": ["w(i) = 1"],
        "play": ["p(i) = proportional(w(i))"],
        "update": ["w(i) = w(i)*exp(-rate*c(i))"],
        "parameters": {"rate": "1/4"},
    }
    check = only("guarantee", Weights, weights)
    assert (check.verdict, "proved bound" in check.summary) == ("pass", True)


@pytest.mark.slow
def test_a_parameter_that_shows_only_with_many_arms_is_found_then():
    assert only("numerics", stochastic.DecayingGreedy, "epsilon-greedy").verdict == "pass"


def test_a_value_that_the_kit_made_up_fails_nobody():
    class Windowed(correct.Hedge):
        def __init__(self, arms, window):
            super().__init__(arms, 0.1)
            self.window, self.past = int(window), []

        def update(self, costs):
            self.past = [costs, *self.past][: self.window]
            self.totals = [sum(row[arm] for row in self.past) for arm in range(len(costs))]

    check = only("rule", Windowed)
    assert (check.verdict, "--set window=" in check.summary) == ("inconclusive", True)


def test_an_argument_under_another_name_is_inferred_and_rewards_need_no_wrapper():
    class Renamed(correct.Hedge):
        def __init__(self, n_experts, lr):
            super().__init__(n_experts, lr)

        def update(self, feedback):
            super().update([1 - each for each in feedback])

    report = regretkit.check(Renamed, "hedge", lr=0.3, checks=["rule"], budget=AMPLE)
    assert (report.verdict, str(report.identified)) == ("pass", "Hedge, eta = 0.3, on rewards")


DISCOUNTED_UCB = {
    "game": "bandit",
    "start": ["n(i) = 0", "s(i) = 0"],
    "play": ["p(i) = leader(s(i)/n(i) - 2*sqrt(xi*log(max(sum_i(n(i)), 1))/n(i)) if n(i) > 0 else -99)"],
    "update": ["n(i) = g*n(i) + drawn(i)", "s(i) = g*s(i) + drawn(i)*seen"],
    "parameters": {"g": {"default": "99/100", "given": "0 < g <= 1"}, "xi": "3/5"},
}


class DiscountedUCB:
    def __init__(self, arms):
        self.counts, self.gains = np.zeros(arms), np.zeros(arms)

    def select_arm(self):
        if not self.counts.all():
            return int(self.counts.argmin())
        bonus = 2 * np.sqrt(2 * log(self.counts.sum()) / self.counts)
        return int(np.argmax(self.gains / self.counts + bonus))

    def update(self, arm, reward):
        self.counts, self.gains = 0.95 * self.counts, 0.95 * self.gains
        self.counts[arm] += 1
        self.gains[arm] += reward


@pytest.mark.slow
def test_constants_that_stand_in_for_each_other_are_found_from_choices():
    report = regretkit.check(DiscountedUCB, DISCOUNTED_UCB, checks=["rule"], budget=AMPLE)
    assert (report.verdict, report.identified.parameters) == ("pass", {"g": "0.95", "xi": "2"})


@pytest.mark.slow
def test_a_log_of_choices_is_not_failed_for_constants_that_are_hard_to_find(tmp_path):
    learner, costs, lines = DiscountedUCB(4), random.Random(0), ["arm,cost"]
    for _ in range(1000):
        arm, cost = learner.select_arm(), round(costs.random(), 3)
        learner.update(arm, 1 - cost)
        lines.append(f"{arm},{cost}")
    (path := tmp_path / "run.csv").write_text("\n".join(lines))
    report = regretkit.check(log=path, algorithm=DISCOUNTED_UCB, columns={"p": "none"}, arms=4)
    assert report.verdict != "fail"


@pytest.mark.slow
def test_a_learner_that_never_explores_its_first_arm_fails():
    class Skipping:
        def __init__(self, arms, epsilon, untried, seed):
            self.means, self.counts = np.full(arms, float(untried)), np.zeros(arms)
            self.epsilon, self.random = epsilon, random.Random(seed)

        def select_arm(self):
            if self.random.random() < self.epsilon:
                return self.random.randrange(1, len(self.means))
            return int(self.means.argmin())

        def update(self, arm, cost):
            self.counts[arm] += 1
            self.means[arm] += (cost - self.means[arm]) / self.counts[arm]

    assert only("rule", Skipping, "epsilon-greedy").verdict == "fail"


def test_trials_on_which_the_rule_goes_wrong_add_up_to_no_pass():
    class Settles:
        def __init__(self, arms):
            self.arms, self.rounds = arms, 0

        def probabilities(self):
            return np.full(self.arms, 1 / self.arms) if self.rounds < 10 else np.eye(self.arms)[0]

        def update(self, costs):
            self.rounds += 1

    late_slip = {
        "game": "full",
        "start": ["L(i) = 0"],
        "play": ["p(i) = 1/K if t <= 10 else proportional(-1 - L(i))"],
        "update": ["L(i) = L(i) + c(i)"],
    }
    assert only("rule", Settles, late_slip).verdict == "inconclusive"
