"""A table is read rightly or refused."""

import calendar
import gzip
import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import regretkit
from regretkit import InputError, load
from regretkit.cli import main
from regretkit.formats import sheets, tables

COSTS = [
    [0.137, 0.842, 0.413],
    [0.905, 0.221, 0.368],
    [0.514, 0.079, 0.951],
    [0.286, 0.664, 0.702],
    [0.773, 0.398, 0.046],
    [0.621, 0.557, 0.189],
]
EXACT = [tuple(Fraction(str(cost)) for cost in row) for row in COSTS]
NAMES = ["bus", "bike", "train"]
FRAME = pd.DataFrame(COSTS, columns=NAMES)
MONTHS = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun"]
DATES = [f"2025-03-0{day}" for day in range(1, 7)]
MEANS, TOTALS = np.mean(COSTS, axis=0), np.sum(COSTS, axis=0).round(3)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(*rows):
    Path("t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return "t.csv"


def beside(labels, rows=COSTS):
    return [[label, *row] for label, row in zip(labels, rows, strict=True)]


def with_column(function, places):
    return [[*row, round(function(row), places)] for row in COSTS]


def run(*arguments, **options):
    return CliRunner().invoke(main, ["run", "hedge", *arguments], **options)


READ = {
    "rates as names": [["round", 0.01, 0.1, 1.0], *beside(range(6))],
    "rates above a pandas index": [["", 0.01, 0.1, 1.0], *beside(range(6))],
    "years above dates": [["Stichtag", 2019, 2020, 2021], *beside(DATES)],
    "weekdays": [["Weekday", *NAMES], *beside(["Mon", "Tue"] * 3)],
    "weekdays and no header": beside(["Mon", "Tue"] * 3),
    "months and no header": beside(MONTHS),
    "a row of totals": [NAMES, *COSTS, TOTALS],
    "totals in Finnish": [["kuu", *NAMES], *beside(MONTHS), ["Yhteensä", *TOTALS]],
    "totals first": [NAMES, TOTALS, *COSTS],
    "totals, then means": [NAMES, *COSTS, TOTALS, MEANS.round(3)],
    "means under dates": [["date", *NAMES], *beside(DATES), ["Ø", *MEANS.round(2)]],
    "means with no label": [["round", *NAMES], *beside(range(6)), ["", *MEANS]],
    "the greatest under dates": [["date", *NAMES], *beside(DATES), ["top", *np.max(COSTS, axis=0)]],
    "a column of totals": [[*NAMES, "合計"], *with_column(sum, 2)],
    "both totals": [[*NAMES, "z"], *with_column(sum, 3), [*TOTALS, TOTALS.sum().round(3)]],
}


@pytest.mark.parametrize("name", READ)
def test_what_has_one_reading_is_read(name):
    assert list(load(written(*READ[name])).rows()) == EXACT


SETTLED = {
    "means": ([NAMES, *COSTS, MEANS.round(2)], "--rows 2 7"),
    "means among months": ([["m", *NAMES], *beside(MONTHS), ["Schnitt", *MEANS]], "--rows 2 7"),
    "means first": ([NAMES, MEANS.round(4), *COSTS], "--rows 3 8"),
    "means, then more": ([NAMES, *COSTS, MEANS, np.max(COSTS, axis=0)], "--rows 2 7"),
    "a column of means": ([[*NAMES, "z"], *with_column(np.mean, 2)], "--arms 1-3"),
    "means to one decimal": ([NAMES, *COSTS, MEANS.round(1)], "--rows 2 7"),
    "medians": ([NAMES, *COSTS, np.median(COSTS, axis=0).round(4)], "--rows 2 7"),
    "a column of the least": ([[*NAMES, "z"], *with_column(min, 3)], "--arms 1-3"),
    "means between the arms": (
        [[a, round((a + b + c) / 3, 4), b, c] for a, b, c in COSTS],
        "--arms 1-1,3-3,4-4",
    ),
    "means of the first arms": (
        [[a, b, round((a + b) / 2, 4), c] for a, b, c in COSTS],
        "--arms 1-1,2-2,4-4",
    ),
    "rates alone": ([[0.01, 0.1, 1.0], *COSTS], "--header 1"),
    "rates above months": ([["Monat", 0.01, 0.1, 1.0], *beside(MONTHS)], "--header 1"),
    "rates out of order": ([[0.5, 0.1, 0.2], *COSTS], "--header 1"),
    "a name among rates": ([["none", 0.1, "tuned"], *COSTS], "--header 1"),
    "rates under names": ([NAMES, [0.01, 0.1, 1.0], *COSTS], "--header 2"),
    "rates under one name": ([["hedge", "hedge", "exp3"], [0.1, 0.5, 0.1], *COSTS], "--header 2"),
    "seeds under one name": ([["hedge", "hedge", "exp3"], [0, 1, 0], *COSTS], "--header 2"),
    "spreads, then means": ([NAMES, *COSTS, np.std(COSTS, axis=0), MEANS], "--rows 2 7"),
    "years": ([[2019, 2020, 2021], *COSTS], "--header 1"),
}


@pytest.mark.parametrize("name", SETTLED)
def test_two_readings_are_refused_with_the_option_that_settles_them(name):
    rows, option = SETTLED[name]
    clean = json.loads(run(written(*COSTS), "--json").stdout)
    refusal = run(written(*rows))
    assert refusal.exit_code == 2 and option in refusal.stderr
    assert json.loads(run("t.csv", "--json", *option.split()).stdout)["regret"] == clean["regret"]


def test_a_summary_is_played_if_it_is_asked_for():
    assert load(written(*COSTS, MEANS), rows=(1, 7)).horizon == 7
    assert load(written(*with_column(np.mean, 3)), arms="1-4").arms == 4
    assert load(written([0.01, 0.1, 1.0], *COSTS), header=False).horizon == 7


def long_form(names, arms, rounds, by_arm=False):
    draw = random.Random(0)
    rows = [[t, arm, round(draw.random(), 3)] for t in rounds for arm in arms]
    return [names, *(sorted(rows, key=lambda row: row[1]) if by_arm else rows)]


@pytest.mark.parametrize(
    "rows",
    [
        long_form(["round", "arm", "cost"], [0, 1], range(1, 7)),
        long_form(["vuoro", "käsi", "hinta"], [0, 1], range(1, 7)),
        long_form(["when", "route", "delay"], NAMES, DATES),
        long_form(["when", "route", "delay"], [0, 1], DATES, by_arm=True),
        long_form(["when", "route", "delay"], [0, 1], MONTHS),
        [row[1:] for row in long_form(["", "route", "delay"], [0, 1], range(6))],
        [["round", "route", "out", "back"], *([t // 2, NAMES[t % 2], *COSTS[t][:2]] for t in range(6))],
        long_form(["step", "route", "delay"], [0, 1], range(300), by_arm=True),
        long_form(["month", "route", "delay"], [0, 1], calendar.month_abbr[1:] * 2),
        long_form(["month", "route", "delay"], [0, 1], calendar.month_abbr[1:] * 2, by_arm=True),
        long_form(["month", "eta", "delay"], [0.01, 0.1, 1.0], MONTHS),
        long_form(["when", "route", "delay"], [0, 1], pd.date_range("2025", periods=300), by_arm=True),
        [["route", "delay"], *([t % 2, t * t % 7 / 10] for t in range(40))],
        [["route", "delay"], *([t // 20, t * t % 7 / 10] for t in range(40))],
        [["when", "route", "out", "back"], *([DATES[t // 2], NAMES[t % 2], *COSTS[t][:2]] for t in range(6))],
        [["round", "arm", "cost"], [1, 0, 0.5], [2, 1, 0.25], [3, 1, 0]],
    ],
)
def test_long_form_is_refused(rows):
    for source in (written(*rows), pd.DataFrame(rows[1:], columns=rows[0])):
        with pytest.raises(InputError, match="long form"):
            load(source)


def test_labels_that_recur_do_not_make_a_long_form():
    for labels in ([DATES[t // 2] for t in range(6)], ["Mo", "Di"] * 3):
        assert list(load(written(["when", *NAMES], *beside(labels))).rows()) == EXACT
    assert load(written(["a", "b"], [0.5, 0], *[[0, 1], [1, 0]] * 20)).horizon == 41
    assert load(written(["arm0", "arm1"], *([t % 2, t * t % 7 / 10] for t in range(40)))).arms == 2


def test_a_second_header_is_seen_above_zeros_and_ones():
    written(NAMES, [0.01, 0.05, 0.1], *np.round(COSTS).astype(int))
    with pytest.raises(InputError, match="--header 2 if they are names, or --header 1 if not"):
        load("t.csv")
    assert (load("t.csv", header=2).horizon, load("t.csv", header=1).horizon) == (6, 7)


def test_subtotals_and_a_table_on_its_side_are_refused():
    with pytest.raises(InputError, match="'Week 1' is unlike"):
        load(written(["day", *NAMES], *beside([1, 2, "Week 1", 3, 4, "Week 2"])))
    with pytest.raises(InputError, match="transpose"):
        load(written(["route", *DATES], *beside(NAMES, np.transpose(COSTS))))


@pytest.mark.parametrize(
    "across",
    [[f"Round {t}" for t in range(6)], [f"t{t}" for t in range(6)], calendar.month_abbr[1:7], range(6)],
)
@pytest.mark.parametrize("arms", [NAMES, ["arm0", "arm1", "arm2"]])
def test_a_table_on_its_side_is_refused_however_it_names_the_rounds(across, arms):
    with pytest.raises(InputError, match="transpose"):
        load(written(["route", *across], *beside(arms, np.transpose(COSTS))))


def test_a_word_among_months_is_no_round():
    months = beside(calendar.month_name[1:7])
    with pytest.raises(InputError, match="'Target' is unlike"):
        load(written(["month", *NAMES], *months, ["Target", 0.5, 0.2, 0.4]))
    assert load(written(["month", *NAMES], *months)).horizon == 6


def test_unlabelled_means_between_the_rounds_are_refused():
    with pytest.raises(InputError, match="row 5: it is the mean of the rows above"):
        load(written(NAMES, *COSTS[:3], np.mean(COSTS[:3], axis=0), *COSTS[3:], *COSTS[:2]))


@pytest.mark.parametrize("rates", [[0.01, 0.05, 0.25], [0.001, 0.01, 0.1], [0.1, 0.2, 0.5]])
def test_round_numbers_in_order_could_be_a_header(rates):
    with pytest.raises(InputError, match="--header 1"):
        load(written(rates, *np.round(COSTS, 2)))


def test_percentages_are_scaled_once():
    percentages = [[f"{100 * cost:.1f}%" for cost in row] for row in COSTS]
    for source in (written(NAMES, *percentages), percentages):
        with pytest.raises(InputError, match="--range 0% 100%"):
            load(source, range=(0, 100))
        assert list(load(source, range=("0%", "100%")).rows()) == list(load(source).rows()) == EXACT


def test_a_log_of_percentages_is_scaled_once():
    log = written(["p0", "p1", "cost0", "cost1"], [0.5, 0.5, "25%", "50%"])
    with pytest.raises(InputError, match="--range 0% 100%"):
        regretkit.check(log=log, range=(0, 100))


def test_python_tables_are_held_to_the_same():
    for table in (FRAME.assign(z=FRAME.sum(axis=1)), pd.concat([FRAME, FRAME.sum().to_frame("Σ").T])):
        assert load(table).floats().tolist() == load(table.to_numpy()).floats().tolist() == COSTS
    averaged = FRAME.assign(z=FRAME.mean(axis=1))
    for table in (averaged, averaged.to_dict("list"), averaged.to_numpy(), [*COSTS, MEANS.tolist()]):
        with pytest.raises(InputError, match="is the mean"):
            load(table)
    assert load(averaged, arms=NAMES).floats().tolist() == COSTS
    with pytest.raises(InputError, match="'std' is unlike"):
        load(pd.concat([FRAME, FRAME.std().to_frame("std").T]))


@pytest.mark.parametrize("values", [[0, 1], [0, 0, 0, 1], [0, 0.5, 1]])
def test_a_coincidence_costs_nothing(values):
    draw = random.Random(0)
    for _ in range(150):
        rounds, arms = draw.randint(2, 6), draw.randint(2, 4)
        rows = [draw.choices(values, k=arms) for _ in range(rounds)]
        assert load(rows).floats().tolist() == rows


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 1], [1, 0]] * 500 + [[0.5, 0.5]],
        [[0, 1, 0.5], [1, 0, 0.5]] * 50,
        [[0.5, 0], [0.5, 0.75], [1, 0.75]],
        [[0.2, 0.4], [0.4, 0.6], [0.3, 0.5]],
        [[0.25, 0.75]] * 100 + [[0.2, 0.8]],
        [[0.3, 0.6, 0.9]] * 20,
        [[round(cost / 2 + gap, 4) for gap in (0, 0.1, 0.2)] for cost, _, _ in COSTS],
        [[0, cost, cost] for cost, _, _ in COSTS],
        [[0.5, 0]] + [[0, 1], [1, 0]] * 50,
    ],
)
def test_a_regular_table_is_no_summary(rows):
    assert load(written(*rows)).floats().tolist() == rows


def test_an_arm_that_climbs_to_its_total_is_no_index():
    table = load([[0, 0, 1], [0, 1, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1], [2, 3, 2]])
    assert (table.arms, table.horizon) == (3, 5)


def test_a_long_table_is_judged_on_all_of_its_rows(monkeypatch):
    monkeypatch.setattr(sheets, "BATCH", 2000)
    costs = np.random.default_rng(0).random((900, 3)).round(3)
    assert load(written(*costs, costs.sum(axis=0).round(3))).horizon == 900
    chosen = load(written(*costs, [], ["", ""], ["end"]), rows=(501, 900))
    assert chosen.floats().tolist() == costs[500:].tolist()
    costs[:800, 2] = costs[:800, :2].mean(axis=1)
    assert load(written(*costs)).arms == 3


def test_the_options_choose_columns_and_the_report_says_so():
    written(["Forecasts"], ["day", "truth", "ann", "bob"], [1, 1, 0, 1], [2, 0, 0, 1])
    result = regretkit.run("halving", "t.csv", outcome="Truth")
    assert result.to_json()["read"] == {
        "header": 2,
        "rows": [3, 4],
        "labels": ["1", "2"],
        "arms": [3, 4],
        "outcome": 2,
        "left_out": ["row 1: it stands above the table", "column 1 ('day'): it labels the rounds"],
    }
    assert "Left out column 3 ('ann')" in run("t.csv", "--arms", "bob,2").stdout
    assert load("t.csv", arms=["bob", 3], outcome=2).row(1) == (1, 0, 1)


@pytest.mark.parametrize(
    "options",
    [
        *({"arms": arms} for arms in ("car", [0], [], "bus,1")),
        *({"rows": rows} for rows in ((3, 2), (50, 60), 3)),
        *({"header": row} for row in (0, 99)),
        {"arms": "bus", "outcome": 1},
        {"outcome": "1-2"},
    ],
)
def test_a_faulty_option_is_refused(options):
    with pytest.raises(InputError):
        load(written(NAMES, *COSTS), **options)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "npy", "json"])
def test_an_advice_instance_reads_back_to_its_value(suffix):
    made = regretkit.instance("perfect-expert", 8, 10, against="hedge", output=f"a.{suffix}", jobs=1)
    result = regretkit.run("hedge", f"a.{suffix}")
    assert result.K == 8 and float(result.cost) == pytest.approx(float(made.value))
    assert suffix != "npy" or np.load("a.npy").shape == (10, 9)


def test_gzip_is_limited_by_its_size_unpacked(monkeypatch):
    packed = gzip.compress(b"0,1\n" * 1000)
    Path("t.csv.gz").write_bytes(packed)
    Path("cut.csv.gz").write_bytes(packed[:-9])
    assert load("t.csv.gz").horizon == 1000
    with pytest.raises(InputError, match="not a whole gzip"):
        load("cut.csv.gz")
    monkeypatch.setattr(tables, "MAX_CSV_BYTES", 3999)
    assert "limit of 3,999" in run("t.csv.gz").stderr
    assert "limit of 3,999" in run("-", input=gzip.decompress(packed)).stderr


def test_standard_input_may_be_an_instance():
    regretkit.save("t.json", load(COSTS))
    assert "K = 3, T = 6" in run("-", input=Path("t.json").read_text()).stdout
