import subprocess
import sys

import pytest

import regretkit
from regretkit.checking.live.subject import Subject
from regretkit.checking.precision import SINGLE
from regretkit.checking.request import Request
from regretkit_reference.effort import UNLIMITED
from regretkit_validation.foreign import Implementation, Target
from zoo import CORRECT, FAULTY, correct

# Enough to tell in the default run whether each part still works.
QUICK = {
    "Float32Exp3", "AdaHedge", "LazyHalving", "ArrayHedge", "RenormalisedHedge", "UnmixedAuer",
    "StepwiseHedge", "ClearedSharedHedge", "GhostHalving", "StaleSampler", "TimidHedge",
}  # fmt: skip


def some_slow(specimens):
    return [
        pytest.param(s, id=str(s), marks=[] if str(s) in QUICK else [pytest.mark.slow]) for s in specimens
    ]


@pytest.mark.parametrize("specimen", some_slow(s for s in CORRECT if s.algorithm != "majority"))
def test_a_correct_learner_is_identified_and_follows_its_rule(specimen):
    report = regretkit.check(specimen.make, checks=["rule"], budget=60)
    assert (report.verdict, report.identified.algorithm) == ("pass", specimen.algorithm), report


@pytest.mark.slow
@pytest.mark.parametrize("specimen", CORRECT[::4], ids=str)
def test_a_correct_learner_passes_everything(specimen):
    report = regretkit.check(specimen.make, **specimen.claims, budget=60, jobs=1)
    assert report.verdict == "pass", report


@pytest.mark.parametrize("specimen", some_slow(FAULTY))
def test_a_fault_is_caught_named_and_shown_by_its_script(specimen, tmp_path):
    options = {"checks": [specimen.fails], "budget": 60, "jobs": 1, "save": tmp_path}
    report = regretkit.check(specimen.make, **specimen.claims, **options)
    (check,) = report.checks
    assert (report.verdict, check.name) == ("fail", specimen.fails)
    assert specimen.cause in check.diagnosis
    assert (tmp_path / f"{check.name}.json").exists()
    if check.finding.witness.adversary is None:
        script = tmp_path / f"{check.name}_fault.py"
        shown = subprocess.run([sys.executable, script], capture_output=True, text=True)
        last = shown.stderr.splitlines()[-1]
        assert last.startswith("AssertionError") or last.split(":")[0] in check.summary, shown.stderr


def test_float32_is_found_behind_float64_output():
    with Implementation(Target.of(correct.HiddenFloat32Hedge)) as implementation:
        subjects = (Subject(implementation, Request.of("hedge", {}), seed, UNLIMITED) for seed in range(20))
        assert {subject.precision.state for subject in subjects} == {SINGLE}


def specimen_named(name):
    return next(specimen for specimen in CORRECT + FAULTY if str(specimen) == name)


@pytest.mark.parametrize(
    ("name", "identified"),
    [
        ("FixedAuer", "Exp3 of Auer et al., gamma = 0.1 (--as exp3-auer)"),
        ("TunedExp3", "Exp3, eta = sqrt(2*log(K)/(K*T))"),
        ("LazyWeightedMajority", "Weighted Majority, beta = 0.8 (--as weighted-majority)"),
    ],
)
def test_the_parameters_are_inferred(name, identified):
    assert (
        str(regretkit.check(specimen_named(name).make, checks=["rule"], budget=60).identified) == identified
    )


@pytest.mark.parametrize("name", ["BackwardHedge", "UndividedExp3", "UnmixedAuer"])
def test_a_known_slip_is_named_but_not_failed_if_nobody_names_the_algorithm(name):
    specimen = specimen_named(name)
    (check,) = regretkit.check(specimen.make, checks=["rule"], budget=60).checks
    assert check.verdict == "inconclusive"
    assert f"--as {specimen.algorithm}" in check.summary
    assert specimen.cause in check.diagnosis


class FaintWeights(correct.MultiplicativeWeights):
    def __init__(self, arms):
        super().__init__(arms, 2e-4)

    def probabilities(self):
        return [round(p, 6) for p in super().probabilities()]


@pytest.mark.slow
def test_an_algorithm_that_looks_like_another_at_first_is_not_accused():
    assert regretkit.check(FaintWeights, checks=["rule", "numerics"], budget=60).verdict != "fail"


def test_a_stated_rate_is_held_to():
    report = regretkit.check(specimen_named("FixedHedge").make, eta="0.2501", checks=["rule"], budget=60)
    assert report.verdict == "fail"
    assert "eta = 0.25," in report.checks[0].diagnosis


def test_uniform_play_is_put_down_to_the_parameter_that_was_given():
    report = regretkit.check(correct.Auer, gamma=1, checks=["rule"], budget=60)
    assert report.identified.algorithm == "exp3-auer"
