import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import regretkit
from regretkit_reference.errors import InputError
from regretkit_validation.foreign import Implementation, Misbehaved, Target

EXAMPLES = Path(__file__).parents[2] / "examples"
HELLO = '{"protocol": 1, "game": "full", "takes": ["arms"]}'


def program(hello=HELLO, probabilities='{"probabilities": [0.5, 0.5]}'):
    replies = {"hello": hello, "new": '{"ok": true}', "probabilities": probabilities}
    source = f"""
import json, sys
for line in sys.stdin:
    reply = {replies!r}.get(json.loads(line)["op"])
    if reply == "exit":
        sys.exit("giving up")
    if reply:
        print(reply, flush=True)
"""
    return Target.program([sys.executable, "-c", source])


@pytest.mark.parametrize(
    ("hello", "reason"),
    [
        ("Starting up", "'Starting up', where the protocol needs .* standard error"),
        ("exit", "exited with status 1 before it answered hello; it last printed 'giving up'"),
        ('{"protocol": 2}', "speaks version 2"),
        ('{"protocol": 1}', "must name a .game"),
    ],
)
def test_a_bad_opening_is_bad_input(hello, reason):
    with pytest.raises(InputError, match=reason):
        Implementation(program(hello))


def test_a_silent_program_is_told_to_flush():
    with pytest.raises(InputError, match="flush its output"):
        Implementation(program(hello=""), patience=0.5)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ('{"probabilities": [null, "NaN"]}', "NaN"),
        ('{"probabilities": [-nan, NaN]}', "NaN"),
        ('{"probabilities": [inf, "Infinity"]}', "not finite"),
        ('{"error": "no weights"}', "no weights"),
        ("exit", "exited with status 1"),
    ],
)
def test_a_bad_answer_is_a_finding(reply, message):
    with (
        Implementation(program(probabilities=reply)) as implementation,
        pytest.raises(Misbehaved, match=message),
    ):
        implementation.start(2, 5).play(np.zeros((5, 2)))


def test_no_shell_runs_the_command(tmp_path):
    with pytest.raises(InputError):
        regretkit.check(command=f"echo hello > {tmp_path / 'file'}")
    assert not list(tmp_path.iterdir())


def judge(command, algorithm, failing, folder):
    checks = [failing] if failing else ["rule", "numerics", "sampler", "guarantee"]
    named = algorithm if failing == "rule" else None
    report = regretkit.check(algorithm=named, command=command, checks=checks, budget=60, save=folder, jobs=1)
    assert report.verdict == ("fail" if failing else "pass"), report
    assert named or report.identified.algorithm == algorithm
    if failing:
        shown = subprocess.run(
            [sys.executable, folder / f"{failing}_fault.py"], capture_output=True, text=True
        )
        assert "AssertionError" in shown.stderr


@pytest.mark.interop
@pytest.mark.parametrize("failing", [None, "numerics"])
def test_the_javascript_example(failing, tmp_path):
    judge(["node", str(EXAMPLES / "hedge.js"), *["faulty"] * bool(failing)], "hedge", failing, tmp_path)


@pytest.mark.interop
@pytest.mark.parametrize("failing", [None, "rule"])
def test_the_c_example(failing, tmp_path):
    built = tmp_path / "exp3"
    subprocess.run(["cc", *["-DFAULTY"] * bool(failing), EXAMPLES / "exp3.c", "-o", built, "-lm"], check=True)
    judge([str(built)], "exp3", failing, tmp_path)
