"""Logs that show less than every probability, and logs of feedback that came late."""

import json
import math
import random

import pytest
from click.testing import CliRunner

import regretkit
from logged import play
from regretkit import InputError
from regretkit.cli import main

NAMES = ["red", "green", "blue"]
RULE = {"algorithm": "exp3-auer", "gamma": 0.1}


def rounds(count=400, **settings):
    return [(p, arm, costs[arm]) for p, arm, costs in play("exp3-auer", count, **settings)]


@pytest.fixture
def check(tmp_path):
    def check(row, played=None, **options):
        path = tmp_path / "run.jsonl"
        path.write_text("\n".join(json.dumps(row(*each)) for each in played or rounds()))
        return regretkit.check(log=path, **RULE | options)

    return check


def propensity(arms=range(3)):
    return lambda p, arm, cost: {"action": arms[arm], "reward": 1 - cost, "pscore": p[arm]}


def offered():
    return [{"Item": {"colour": name}} for name in NAMES]


def with_label(p, arm, cost):
    actions = offered()
    actions[arm]["_label"] = f"0:{cost}:{p[arm]}"
    return {"_multi": actions}


def shuffled(p, arm, cost):
    order = random.Random(cost).sample(range(3), 3)
    label = {"_labelIndex": order.index(arm), "_label_Cost": cost - 1, "_label_Probability": p[arm]}
    return label | {"_multi": [offered()[each] for each in order]}


FORMS = {
    "a propensity": (propensity(), {}),
    "its own name": (lambda p, arm, cost: {"arm": arm, "cost": cost, "w": p[arm]}, {"columns": {"p": "w"}}),
    "arms from 1": (propensity([1, 2, 3]), {}),
    "named arms": (propensity(NAMES), {}),
    "listed ids": (propensity([14, 80, 27]), {"arms": "14,27,80"}),
    "--cb": (lambda p, arm, cost: {"_label": {"Action": arm + 1, "Cost": cost, "Probability": p[arm]}}, {}),
    "--cb_adf": (with_label, {}),
    "--cb_adf, shuffled": (shuffled, {"columns": {"order": "_multi.Item.colour"}}),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_played_arms_probability_is_enough(check, name):
    row, options = FORMS[name]
    assert check(row, **options).verdict == "pass"


def test_a_biased_estimator_is_seen_from_one_probability(check):
    assert check(propensity(), rounds(divisor=lambda p: 1)).verdict == "fail"


def test_a_biased_sampler_is_seen_from_one_probability(check):
    report = check(propensity(), rounds(3000, sampler=lambda p: [chance**3 for chance in p]))
    assert (report.get("rule").verdict, report.get("sampler").verdict) == ("pass", "fail")


def test_the_number_of_arms_is_said_or_asked_for(check):
    assert any("K = 3" in note for note in check(propensity()).notes)
    runs = (rounds(12, arms=4, seed=seed) for seed in range(999))
    short = next(run for run in runs if {arm for _, arm, _ in run} == {0, 1, 2})
    with pytest.raises(InputError, match="--arms"):
        check(propensity(), short)
    assert check(propensity(), short, arms=4).verdict != "fail"
    with pytest.raises(InputError, match="does not show how many"):
        check(propensity([14, 80, 27]))


@pytest.mark.slow
def test_a_single_probability_that_is_always_one_arms_is_bad_input(check):
    with pytest.raises(InputError, match="always the second arm's"):
        check(lambda p, arm, cost: {"p": p[1], "arm": arm, "cost": cost}, rounds(arms=2))


def test_actions_that_change_places_are_not_taken_for_arms(check):
    with pytest.raises(InputError, match=r"order=_multi\.Item\.colour"):
        check(shuffled)


def ucb(count, width):
    draw, totals, pulls = random.Random(0), [0.0] * 3, [0] * 3
    for t in range(count):
        arm = min(
            range(3), key=lambda i: totals[i] / pulls[i] - width(t, pulls[i]) if pulls[i] else -math.inf
        )
        cost = draw.random() * (0.6 + 0.2 * arm)
        totals[arm], pulls[arm] = totals[arm] + cost, pulls[arm] + 1
        yield None, arm, cost


@pytest.mark.slow
def test_a_log_with_no_probability_is_judged_by_its_draws(check):
    def verdict(width):
        options = {
            "algorithm": "ucb1",
            "gamma": None,
            "parameters": {"alpha": 2, "n": "max(t - 1, 1)"},
            "columns": {"p": "none"},
            "arms": 3,
        }
        return check(
            lambda _, arm, cost: {"arm": arm, "cost": cost}, list(ucb(500, width)), **options
        ).verdict

    assert verdict(lambda t, pulls: math.sqrt(2 * math.log(t) / pulls)) == "pass"
    assert verdict(lambda t, pulls: 2 * math.log(t) / pulls) == "fail"


def late(delay, count=600):
    """Exp3 that hears of each round only after `delay` more have been played."""
    draw, scores, waiting = random.Random(0), [0.0] * 3, []
    for _ in range(count):
        weights = [math.exp(score) for score in scores]
        p = [0.9 * weight / sum(weights) + 0.1 / 3 for weight in weights]
        arm = draw.choices(range(3), p)[0]
        waiting.append((p, arm, draw.random() * (0.6 + 0.2 * arm)))
        yield waiting[-1]
        if len(waiting) > delay:
            then, arm, cost = waiting.pop(0)
            scores[arm] += 0.1 / 3 * (1 - cost) / then[arm]


@pytest.mark.parametrize("row", [propensity(), lambda p, arm, cost: {"p": p, "arm": arm, "cost": cost}])
@pytest.mark.parametrize(
    "delay", [5, pytest.param(0, marks=pytest.mark.slow), pytest.param(4, marks=pytest.mark.slow)]
)
def test_only_the_true_delay_passes(check, row, delay):
    assert check(row, list(late(5)), delay=delay).verdict == ("pass" if delay == 5 else "fail")


def test_the_command_takes_a_delay(tmp_path):
    rows = "".join(f"{arm},{1 - cost},{p[arm]}\n" for p, arm, cost in late(2))
    (tmp_path / "run.csv").write_text("action,reward,pscore\n" + rows)
    arguments = [
        "check",
        "--log",
        str(tmp_path / "run.csv"),
        "--as",
        "exp3-auer",
        "--delay",
        "2",
        "--arms",
        "3",
    ]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    with pytest.raises(InputError, match="whole number"):
        regretkit.check(log=tmp_path / "run.csv", delay=-1)
