"""Proofs saved, read back, tampered with, and printed."""

import json
import pickle
import random
import re
from contextlib import suppress

import pytest

from regretkit.formats.proof import write_proof
from regretkit.reports.proof import proof_latex, proof_rows, proof_text
from regretkit_proofs.kernel import Rejected, check
from regretkit_proofs.theorems import derive
from regretkit_reference.claim import Claim
from regretkit_reference.errors import InputError
from regretkit_reference.formula import parse_comparison
from saved_proofs import read_proof
from theorem_claims import LECTURES, claim_of

HALVING = claim_of("halving | | best == 0 | mistakes <= floor(log2(K))")
INEQUALITY = Claim(parse_comparison("exp(-x) <= 1 - x + x**2/2"), (parse_comparison("x >= 0"),))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


def saved(claim, path):
    write_proof(path, derive(claim))
    return json.loads(path.read_text())


def replayed(data, path):
    path.write_text(json.dumps(data))
    return check(read_proof(path))


@pytest.mark.parametrize("claim", [INEQUALITY, *map(claim_of, LECTURES[::8])], ids=lambda x: str(x.statement))
def test_a_proof_reads_back_as_it_was(claim, path):
    derivation = derive(claim)
    write_proof(path, derivation)
    assert read_proof(path) == derivation == pickle.loads(pickle.dumps(derivation))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mistakes <= floor(log2(K))", "mistakes <= floor(log2(K)) - 1"),
        ("best == 0", "best == 1"),
        ("alive(i)*(1 - c(i))", "alive(i)"),
        ("log(2)", "log(3)"),
        ("sum_i(alive(t, i))", "min_i(alive(t, i))"),
        ('"sum_i"', '"min_i"'),
        ("last summand", "empty sum"),
    ],
)
def test_a_tampered_proof_does_not_replay(old, new, path):
    text = json.dumps(saved(HALVING, path))
    assert replayed(json.loads(text), path).claim == HALVING
    with pytest.raises(Rejected):
        replayed(json.loads(text.replace(old, new)), path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(version=3), "version 3"),
        (lambda data: data.pop("steps"), "steps"),
        (lambda data: data["steps"][2].update(statement="__import__('os')"), "step 3"),
        (lambda data: data["steps"][2].update(statement="0 < 1 < 2"), "more than one comparison"),
        (lambda data: data["steps"][0].update(citations=[{"rule": "assume"}]), "assume"),
        (lambda data: data["notation"].update({"W(1)": "0"}), "a name with parameters"),
    ],
)
def test_a_malformed_proof_is_bad_input(change, message, path):
    change(data := saved(HALVING, path))
    with pytest.raises(InputError, match=message):
        replayed(data, path)


def _places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from _places(value)


@pytest.mark.parametrize("edits", [40, pytest.param(600, marks=pytest.mark.slow)])
def test_a_randomly_edited_proof_is_refused_cleanly_or_stands_and_prints(edits, path):
    chance = random.Random(edits)
    text = json.dumps(saved(claim_of("any-deterministic advice | | K >= 2 | regret >= T/2"), path))
    for _ in range(edits):
        places = list(_places(data := json.loads(text)))
        (holder, key), (donor, other) = chance.sample(places, 2)
        strange = [0, -1, 10**30, "", "f()", "1/0 <= 1", "E_t(1) == i", [], {}, None]
        holder[key] = json.loads(json.dumps(chance.choice([donor[other], chance.choice(strange)])))
        with suppress(InputError, Rejected):
            theorem = replayed(data, path)
            assert str(theorem.claim.statement) in proof_text(read_proof(path), theorem)


def test_the_text_numbers_each_step_and_lists_what_is_trusted():
    derivation = derive(HALVING)
    text = proof_text(derivation, check(derivation))
    assert re.findall(r"^ *(\d+)\. ", text, re.M) == [str(n + 1) for n in range(len(derivation.steps))]
    assert "step function: (2*heaviside(x, y) - 1)*x == abs(x)" in text


def test_an_inequality_is_printed_with_its_argument():
    derivation = derive(INEQUALITY)
    assert len(proof_rows(derivation)) > 1
    assert "mean value theorem" in proof_text(derivation, check(derivation))


def test_latex_gives_each_bound_variable_its_own_name():
    rows = proof_rows(derive(HALVING))
    assert rows[0].latex == r"{L_{t}\left(i\right)} = {\sum_{s \le t} {c_{s}\left(i\right)}}"


def test_a_reason_in_a_file_stays_text(path):
    data = saved(HALVING, path)
    data["steps"][0]["reason"] = "\x1b[2J\\input{notes} 100%\n99. forged"
    theorem, derivation = replayed(data, path), read_proof(path)
    assert not re.search("\x1b|\n99", proof_text(derivation, theorem))
    assert r"\textbackslash{}input\{notes\} 100\%" in proof_latex(derivation, theorem)
