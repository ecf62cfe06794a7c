import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import regretkit
from regretkit.cli import main
from regretkit_reference.errors import InputError
from regretkit_validation.foreign import Declined, Implementation, Misbehaved, Target
from zoo import correct

HEDGE = """
import math, os, subprocess, sys, time

class Hedge:
    def __init__(self, arms, eta):
        self.eta, self.totals, self.t = eta, [0.0] * arms, 0

    def probabilities(self):
        weights = [math.exp(self.eta * (min(self.totals) - total)) for total in self.totals]
        return [weight / sum(weights) for weight in weights]

    def update(self, costs):
        self.totals = [total + cost for total, cost in zip(self.totals, costs)]
        self.t += 1
        if self.t == 30:
            {}
"""


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source):
        Path("mine.py").write_text(textwrap.dedent(source))
        return "mine.py:Hedge"

    return write


def running(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return status.strip()[:1] not in ("", "Z")


def test_batches_and_single_rounds_agree():
    costs = np.random.default_rng(0).random((5, 3))
    with Implementation(Target.of(correct.Exp3)) as implementation:
        assert (implementation.game, implementation.takes) == ("bandit", {"arms", "eta", "seed"})
        batch = implementation.start(3, 5, parameters={"eta": 0.5}).play(costs)
        player = implementation.start(3, 5, parameters={"eta": 0.5})
        for shown, arm, cost in zip(batch.probabilities, batch.arms, batch.costs, strict=True):
            assert player.probabilities().tolist() == shown.tolist()
            player.update(arm, cost)


def test_a_refusal_is_no_fault():
    with (
        Implementation(Target.of(correct.FussyHedge)) as implementation,
        pytest.raises(Declined, match="two arms"),
    ):
        implementation.start(1, 10, parameters={"eta": 0.1})


@pytest.mark.parametrize(
    ("statement", "kind", "message", "round"),
    [
        ("raise KeyError('gone')", "exception", "KeyError: 'gone' (mine.py, line 16)", 30),
        ("input()", "exception", "EOFError", 30),
        ("sys.exit(0)", "exit", "SystemExit", 30),
        ("os._exit(7)", "exit", "exited with status 7", 30),
        ("os.kill(os.getpid(), 9)", "exit", "signal 9", 30),
        ("self.eta = math.nan", "unsound", "NaN", 31),
        ("self.totals.pop()", "unsound", "not 2 numbers", 31),
    ],
)
def test_misbehaviour_is_placed_and_the_worker_replaced(written, statement, kind, message, round):
    with Implementation(Target.of(written(HEDGE.format(statement)))) as implementation:
        with pytest.raises(Misbehaved) as caught:
            implementation.start(2, 50, parameters={"eta": 1}).play(np.zeros((50, 2)))
        assert (caught.value.kind, caught.value.round) == (kind, round)
        assert message in caught.value.message
        assert len(implementation.start(2, 50, parameters={"eta": 1}).play(np.zeros((9, 2)))) == 9


def test_an_endless_loop_is_placed_and_leaves_no_process(written):
    sleeper = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)']).pid"
    target = written(
        HEDGE.format(f"open('pids', 'w').write(f\"{{os.getpid()}} {{{sleeper}}}\"); time.sleep(600)")
    )
    report = regretkit.check(target, "hedge", budget=8)
    assert report.verdict == "inconclusive"
    assert "in round 30: it is slow, or in an endless loop" in report.checks[0].diagnosis
    pids = Path("pids").read_text().split()
    assert not any(running(pid) and (time.sleep(1) or running(pid)) for pid in pids)


def test_printing_is_noted_and_spoils_neither_the_verdict_nor_the_json(written):
    target = written("print('hello')\n" + HEDGE.format("print('{\"round\": 30}'); os.write(1, b'raw\\n')"))
    done = CliRunner().invoke(main, ["check", target, "--only", "rule", "--json", "--budget", "60"])
    report = json.loads(done.stdout)
    assert (done.exit_code, report["verdict"], report["algorithm"]) == (0, "pass", "hedge")
    assert "printed" in report["notes"][0]
    assert os.listdir() == ["mine.py"]


@pytest.mark.parametrize(
    ("source", "options", "reason"),
    [
        ("import no_such_library", {}, "No module named 'no_such_library'"),
        ("def Hedge(:", {}, "SyntaxError"),
        ("raise SystemExit", {}, "SystemExit"),
        ("", {}, "no attribute 'Hedge'"),
        ("def Hedge(names): len(names)", {}, "needs the argument 'names'"),
        ("class Hedge: pass", {}, "needs the method update"),
        (HEDGE.format("pass"), {"algorithm": "exp3"}, "plays the full-feedback game"),
        (HEDGE.format("pass"), {"algorithm": "hedge", "eta": -1}, "eta >= 0"),
        (HEDGE.format("pass"), {"bound": "n"}, "symbol 'n'"),
        (HEDGE.format("pass"), {"python": "no-such-python"}, "cannot run"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_checked_is_bad_input(written, source, options, reason):
    with pytest.raises(InputError, match=reason):
        regretkit.check(written(source), **options)


def test_the_worker_needs_only_the_standard_library(written, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    target = written(
        "import importlib.util\nassert not importlib.util.find_spec('numpy')" + HEDGE.format("pass")
    )
    python = tmp_path / "bare" / "bin" / "python"
    assert regretkit.check(target, python=python, checks=["rule"], budget=60).verdict == "pass"


def test_an_algorithm_of_ones_own_is_not_accused_but_its_claim_is_tested():
    class RegretMatching:
        def __init__(self, arms):
            self.regrets = [0.0] * arms

        def probabilities(self):
            weights = [max(regret, 0) + max(regret, 0) ** 2 for regret in self.regrets]
            weights = weights if any(weights) else [1] * len(weights)
            self.p = [weight / sum(weights) for weight in weights]
            return self.p

        def update(self, costs):
            paid = sum(p * cost for p, cost in zip(self.p, costs, strict=True))
            self.regrets = [regret + paid - cost for regret, cost in zip(self.regrets, costs, strict=True)]

    def verdict(**options):
        return regretkit.check(RegretMatching, budget=60, **options).verdict

    assert verdict(checks=["rule"]) == "inconclusive"
    assert verdict(checks=["rule", "guarantee"], bound="2*sqrt(K*T)") == "pass"
    assert verdict(checks=["rule", "guarantee"], bound="log(K*T)") == "fail"
