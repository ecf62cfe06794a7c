"""The released libraries. Each interpreter can be named in the environment; SMPyBandits' must be."""

import re
import subprocess
from pathlib import Path

import pytest

import regretkit
from zoo.released import RELEASED, interpreter

TESTS = Path(__file__).parents[1]


@pytest.mark.interop
@pytest.mark.parametrize("learner", RELEASED, ids=str)
def test_a_released_learner_gets_its_verdict(learner):
    checks = list(
        dict.fromkeys(["rule", learner.fails] if learner.fails else ["rule", "numerics", "sampler"])
    )
    report = regretkit.check(**learner.claims, checks=checks, budget=300)
    assert [check.name for check in report.checks if check.verdict != "pass"] == checks[-1:] * bool(
        learner.fails
    ), report
    assert report.verdict == ("fail" if learner.fails else "pass"), report


@pytest.mark.interop
@pytest.mark.parametrize("library", sorted({learner.library for learner in RELEASED}))
def test_every_failure_shows_without_the_kit(library):
    command = [interpreter(library), TESTS / "departures" / "show.py", library]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1]
    failing = {str(learner) for learner in RELEASED if learner.library == library and learner.fails}
    assert {f"{library}:{name}" for name in shown.split()} == failing


@pytest.mark.interop
def test_rivers_overflow_comes_when_the_arithmetic_says():
    """With two arms a log weight gains gamma/2 a round, and a float ends at exp(709.8)."""
    report = regretkit.check("regretkit.adapters.river:Exp3", gamma=0.1, checks=["numerics"], budget=300)
    assert 7000 < report.get("numerics").finding.safe_horizon < 15_000


def test_the_docs_give_each_verdict():
    page = (TESTS.parent / "docs" / "libraries.md").read_text(encoding="utf-8").replace("`", "")
    rows = re.findall(r"^\| (\w+) \| (.+?) \| (\S+) \| (?:pass|fails (\w+)) \|", page, re.MULTILINE)
    listed = {(f"{module}:{name}", *rest) for module, names, *rest in rows for name in names.split(", ")}
    assert listed == {(str(learner), learner.rule, learner.fails) for learner in RELEASED}
