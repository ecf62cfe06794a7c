"""One run, logged in many forms, is read as the same rounds."""

import json
import random
import sys

import numpy as np
import pandas as pd
import pytest

import regretkit
from logged import play
from regretkit import InputError

PLAYED = [(p, arm, costs[arm]) for p, arm, costs in play("exp3-auer", 400)]
NAMES = ["red", "green", "blue"]
RULE = {"algorithm": "exp3-auer", "gamma": 0.1}


@pytest.fixture
def check(tmp_path):
    def check(row, suffix="jsonl", played=PLAYED, **options):
        rows, path = [row(*each) for each in played], tmp_path / f"run.{suffix}"
        if suffix == "jsonl":
            path.write_text("\n".join(map(json.dumps, rows)))
        elif suffix == "parquet":
            pd.DataFrame(rows).to_parquet(path)
        else:
            pd.DataFrame(rows).to_csv(path, index=False)
        return regretkit.check(log=path, **RULE | options)

    return check


def played_first(arm):
    return sorted(range(3), key=lambda each: each != arm)


def ranked(entry, chosen=NAMES):
    def row(p, arm, cost):
        order = played_first(arm)
        return {
            "rank": list(map(entry, order)),
            "p": [p[each] for each in order],
            "arm": chosen[arm],
            "cost": cost,
        }

    return row


def flat(row):
    def cells(*round):
        listed = {name: value for name, value in row(*round).items() if isinstance(value, list)}
        entries = {f"{name}_{at}": entry for name, value in listed.items() for at, entry in enumerate(value)}
        return entries | {name: value for name, value in row(*round).items() if name not in listed}

    return cells


RANKINGS = {
    "names": (ranked(NAMES.__getitem__), "jsonl", "rank"),
    "ids": (ranked([14, 80, 27].__getitem__, [14, 80, 27]), "jsonl", "rank"),
    "objects": (ranked(lambda arm: {"id": NAMES[arm], "score": random.random()}), "jsonl", "rank.id"),
    "numbered objects": (ranked(lambda arm: {"item": {"no": arm}}, range(3)), "parquet", "rank.item.no"),
    "columns of names": (flat(ranked(NAMES.__getitem__)), "csv", "rank"),
    "names in one cell": (ranked(NAMES.__getitem__), "csv", "rank"),
}


@pytest.mark.parametrize("name", RANKINGS)
def test_a_list_that_changes_its_order_is_a_ranking(check, name):
    row, suffix, order = RANKINGS[name]
    with pytest.raises(InputError, match=f"--column order={order};"):
        check(lambda p, arm, cost: row(p, arm, cost) | {"arm": arm}, suffix)
    assert check(row, suffix, columns={"order": order}).verdict == "pass"


def test_a_list_that_keeps_its_order_hides_no_fault(check):
    def row(p, arm, cost):
        return {"arms": NAMES, "seen": random.sample(range(10**6), 3), "p": p, "arm": arm, "cost": cost}

    assert check(row, gamma=0.2).verdict == "fail"


def dsjson(p, arm, cost):
    order = played_first(arm)
    return {
        "_label_cost": cost - 1,
        "_label_probability": p[arm],
        "_label_Action": arm + 1,
        "_labelIndex": arm,
        "a": [each + 1 for each in order],
        "c": {"User": {"id": "u"}, "_multi": [{"Item": {"colour": name}} for name in NAMES]},
        "p": [p[each] for each in order],
    }


def by_name(p, arm, cost):
    return {"p": dict(zip(NAMES, p, strict=True)), "arm": NAMES[arm], "cost": cost}


WHOLE = {
    "DSJSON": (dsjson, "jsonl", {}),
    "DSJSON, with its range and order": (dsjson, "jsonl", {"range": (-1, 0), "columns": {"order": "a"}}),
    "Parquet with lists": (lambda p, arm, cost: {"p": p, "arm": arm, "reward": 1 - cost}, "parquet", {}),
    "flat Parquet": (flat(lambda p, arm, cost: {"p": p, "arm": arm, "cost": cost}), "parquet", {}),
    "float32 Parquet": (lambda p, arm, cost: {"p": np.float32(p), "arm": arm, "cost": cost}, "parquet", {}),
    "lists in cells": (lambda p, arm, cost: {"p": list(np.array(p)), "arm": arm, "cost": cost}, "csv", {}),
    "arrays in cells": (lambda p, arm, cost: {"p": np.array(p), "arm": arm, "cost": cost}, "csv", {}),
    "by name": (by_name, "jsonl", {}),
    "names given": (lambda p, arm, cost: {"p": p, "arm": NAMES[arm], "cost": cost}, "jsonl", {"arms": NAMES}),
    "inside the ranking": (
        lambda p, arm, cost: {
            "shown": [{"id": NAMES[each], "p": p[each]} for each in played_first(arm)],
            "arm": NAMES[arm],
            "cost": cost,
        },
        "jsonl",
        {"columns": {"p": "shown.p", "order": "shown.id"}},
    ),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_form_is_read_and_held_to_the_rule(check, name):
    row, suffix, options = WHOLE[name]
    assert check(row, suffix, **options).verdict == "pass"
    assert check(row, suffix, PLAYED[:60], gamma=0.2, **options).verdict == "fail"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"_skipLearn": True}, "skipped or dropped"),
        ({"pdrop": 0.5}, "skipped or dropped"),
        ({"a": [1, 1, 2]}, "each of the actions"),
        ({"_labelIndex": 7}, "first action in 'a'"),
        ({"_label_cost": None}, "row 1, field 'cost'"),
    ],
)
def test_an_event_that_is_no_round_is_refused(check, change, message):
    with pytest.raises(InputError, match=message):
        check(lambda *round: dsjson(*round) | change)


@pytest.mark.parametrize(("odd", "message"), [("Green", "could be the arm 'green'"), ("", "arm is missing")])
def test_an_odd_name_is_no_new_arm(tmp_path, odd, message):
    (tmp_path / "run.csv").write_text(f"arm,cost,pscore\nred,0,0.5\ngreen,1,0.5\n{odd},1,0.4\n")
    with pytest.raises(InputError, match=f"row 4, .*{message}"):
        regretkit.check(log=tmp_path / "run.csv")


def test_parquet_is_a_table_too(tmp_path, monkeypatch):
    frame = pd.DataFrame({"bus": [0.25, 1], "bike": [0.5, 0]}, index=pd.date_range("2025", periods=2))
    frame.to_parquet(path := tmp_path / "t.parquet")
    table = regretkit.load(path)
    assert (table.names, table.floats().tolist()) == (("bus", "bike"), frame.to_numpy().tolist())
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="not a whole Parquet"):
        regretkit.load(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"regretkit\[parquet\]"):
        regretkit.check(log=path)
