"""A log fails only on a broken promise, and is held to the digits that it shows."""

import json
import math
from itertools import pairwise

import numpy as np
import pytest

import regretkit
from logged import csv_lines, play
from regretkit_reference.errors import InputError
from zoo import correct, faulty, strangers
from zoo.playing import record

SIX = "{:.6f}".format


@pytest.fixture
def logged(tmp_path):
    """A learner's log on costs whose best arm changes after a third of the rounds."""

    def write(learner, arms=4, rounds=2000, style=repr, decimals=17):
        costs = np.random.default_rng(1).random((rounds, arms)) * np.linspace(0.5, 1, arms)
        costs[rounds // 3 :] = costs[rounds // 3 :, ::-1]
        played = record(learner, "full", costs.round(decimals))
        header = ",".join(f"{role}{arm}" for role in ("p", "cost") for arm in range(arms))
        rows = (",".join(map(style, row)) for row in np.hstack([played.probabilities, played.costs]).tolist())
        (tmp_path / "run.csv").write_text("\n".join([header, *rows]))
        return tmp_path / "run.csv"

    return write


def verdicts(log):
    """Unnamed, and named as Hedge."""
    return tuple(regretkit.check(log=log, algorithm=name).verdict for name in (None, "hedge"))


class SecondOrderHedge(correct.Hedge):
    def update(self, costs):
        super().update([-math.log(1 - self.eta * c + (self.eta * c) ** 2 / 2) / self.eta for c in costs])


@pytest.mark.slow
@pytest.mark.parametrize("style", [repr, SIX, "{:.4f}".format])
def test_another_algorithm_fails_only_if_it_is_called_hedge(logged, style):
    log = logged(strangers.DoublingHedge(4), style=style)
    assert verdicts(log) == ("inconclusive", "fail")
    assert "The nearest is Hedge" in regretkit.check(log=log).get("rule").summary


@pytest.mark.parametrize("style", [repr, SIX, "{:.4f}".format])
def test_another_rule_of_the_library_is_identified_and_is_not_hedge(logged, style):
    log = logged(strangers.FixedShare(4), style=style)
    assert verdicts(log) == ("pass", "fail")
    assert regretkit.check(log=log).identified.parameters == {"alpha": "0.01", "eta": "0.5"}


def test_a_faint_share_is_not_hedge(logged):
    assert verdicts(logged(strangers.FaintShare(4)))[1] == "fail"


def test_a_late_fault_shows_even_when_the_costs_are_rounded(logged):
    log = logged(strangers.RestartedHedge(4), rounds=12_000, style="{:.3f}".format)
    assert regretkit.check(log=log, algorithm="hedge").get("rule").round == 10_001


@pytest.mark.parametrize(("arms", "decimals"), [(10, 17), (2, 17), (4, 3)])
def test_a_linear_update_is_not_hedge_at_seventeen_digits(logged, arms, decimals):
    log = logged(correct.MultiplicativeWeights(arms, 0.002), arms, decimals=decimals)
    assert regretkit.check(log=log).identified.algorithm == "multiplicative-weights"
    assert regretkit.check(log=log, algorithm="hedge").verdict == "fail"


@pytest.mark.slow
def test_an_update_that_is_off_in_its_third_order_shows_only_in_many_digits(logged):
    assert verdicts(logged(SecondOrderHedge(4, 0.02))) == ("inconclusive", "fail")
    assert verdicts(logged(SecondOrderHedge(4, 0.02), style="{:.4f}".format)) == ("pass", "pass")


def test_two_rounded_costs_do_not_make_hedge_another_algorithm(tmp_path):
    played = play("hedge", 300, costs=lambda draw, t: [draw.randint(1, 2) / 3 for _ in range(3)])
    (tmp_path / "run.csv").write_text("".join(csv_lines(played, False, repr, "{:.3f}".format)))
    assert regretkit.check(log=tmp_path / "run.csv", algorithm="hedge", eta=0.3).verdict == "pass"


def test_float32_state_is_never_failed(logged):
    assert verdicts(logged(correct.HiddenFloat32Hedge(4, 0.1))) == ("inconclusive", "inconclusive")
    assert verdicts(logged(correct.HiddenFloat32Hedge(4, 0.1), style=SIX)) == ("pass", "pass")
    assert verdicts(logged(correct.Float32Hedge(4, 0.1))) == ("pass", "pass")


def test_two_arms_cannot_vouch_for_a_free_rate(logged):
    assert verdicts(logged(correct.AdaHedge(2), 2)) == ("pass", "inconclusive")
    assert verdicts(logged(correct.AdaHedge(3), 3)) == ("pass", "pass")


class MaskedHedge(faulty.OverflowingHedge):
    def probabilities(self):
        return super().probabilities() if sum(self.weights) < math.inf else [0.25] * 4


@pytest.mark.parametrize(
    "learner",
    [MaskedHedge(4, 1), faulty.RenormalisedHedge(4, 8), strangers.TiringHedge(4, 0.005), correct.Hedge(4, 0)],
    ids=["overflow", "lost arm", "frozen", "never learns"],
)
def test_a_breakdown_fails_unnamed(logged, learner):
    assert verdicts(logged(learner, rounds=6000, style=SIX)) == ("fail", "fail")


def test_a_few_draws_cannot_vouch_for_a_sampler(tmp_path):
    rows = (json.dumps({"p": p, "arm": arm, "cost": costs[arm]}) for p, arm, costs in play("exp3", 12))
    (tmp_path / "run.jsonl").write_text("\n".join(rows))
    assert regretkit.check(log=tmp_path / "run.jsonl").get("sampler").verdict == "inconclusive"


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize("ranked", [True, False])
def test_a_list_of_the_arms_may_be_the_order_of_the_probabilities(tmp_path, suffix, ranked):
    lines, log = ["rank_0,rank_1,rank_2,p0,p1,p2,arm,cost"] * (suffix == "csv"), tmp_path / f"run.{suffix}"
    for p, arm, costs in play("exp3-auer", 500):
        order = sorted(range(3), key=lambda each: each != arm)
        shown = [p[each] for each in order] if ranked else p
        row = {"rank": order, "p": shown, "arm": arm, "cost": costs[arm]}
        lines.append(
            json.dumps(row) if suffix == "jsonl" else ",".join(map(str, [*order, *shown, arm, costs[arm]]))
        )
    log.write_text("\n".join(lines))
    if ranked:
        with pytest.raises(InputError, match="--column order=rank"):
            regretkit.check(log=log)
    else:
        assert regretkit.check(log=log).verdict == "pass"
    for order, right in (("rank", ranked), ("none", not ranked)):
        report = regretkit.check(log=log, algorithm="exp3-auer", columns={"order": order})
        assert report.verdict == ("pass" if right else "fail")


def test_an_order_must_list_each_arm_once(tmp_path):
    (tmp_path / "run.csv").write_text("a0,a1,p0,p1,arm,cost\n2,1,0.5,0.5,0,1\n2,2,0.5,0.5,0,1\n")
    with pytest.raises(InputError, match=r"row 3, .* each once"):
        regretkit.check(log=tmp_path / "run.csv", columns={"order": "a"})


@pytest.mark.slow
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("algorithm", ["exp3", "exp3-auer"])
def test_a_bandit_log_written_after_each_update_is_bad_input(tmp_path, algorithm, named):
    late = [(p, arm, costs) for (_, arm, costs), (p, _, _) in pairwise(play(algorithm, 3001))]
    (tmp_path / "late.csv").write_text("".join(csv_lines(late, bandit=True)))
    with pytest.raises(InputError, match="after that round's update"):
        regretkit.check(log=tmp_path / "late.csv", algorithm=algorithm if named else None)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["exp3", None])
def test_a_bandit_log_that_is_ranked_and_does_not_say_how_is_bad_input(tmp_path, algorithm):
    ranked = [(sorted(p, reverse=True), arm, costs) for p, arm, costs in play("exp3", 3000)]
    (log := tmp_path / "ranked.csv").write_text("".join(csv_lines(ranked, bandit=True)))
    with pytest.raises(InputError, match="from the greatest down"):
        regretkit.check(log=log, algorithm=algorithm)
    assert regretkit.check(log=log, algorithm=algorithm, columns={"order": "none"}).verdict == "fail"
