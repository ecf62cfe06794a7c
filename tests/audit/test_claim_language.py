"""What the terms of a claim mean, and what is said where one has no meaning."""

import pickle

import pytest

import regretkit
from regretkit import catalogue
from regretkit.auditing.assumptions import satisfiable
from regretkit.formats import claim_files
from regretkit.formats.claim_files import entry
from regretkit.formats.claims import ClaimData
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError

CLIPPED = "regret-matching-plus"
KEEPS_MEANS = {
    "game": "bandit",
    "start": ["mean(i) = 0"],
    "play": ["p(i) = leader(mean(i))"],
    "update": ["mean(i) = mean(i) + drawn(i)*seen"],
}


def read(text, algorithm="hedge", **keys):
    return entry({"algorithm": algorithm, "claim": text, **keys}).claim


@pytest.mark.parametrize(
    ("text", "algorithm", "goal", "every_table"),
    [
        ("regret <= T", "hedge", "E(sum_t(loss) - min_i(sum_t(c(i)))) <= T", False),
        ("cost <= sum_t(max_i(c(i)))", "hedge", "sum_t(loss) <= sum_t(max_i(c(i)))", True),
        ("regret(i) <= Q(i)", CLIPPED, "sum_t(loss - c(i)) <= Q(i)", True),
        ("cost <= sum_t(eta*K)", "exp3", "E(sum_t(loss)) <= sum_t(eta*K)", False),
        ("P[sum_t(seen) > 1] <= 1", "hedge", "P(sum_t(seen) > 1) <= 1", False),
        ("E[tracking_regret(2)] <= T", "exp3", "E(sum_t(loss) - best_switching(2)) <= T", False),
        ("second_moment <= T", "exp3", "E(sum_t(sum_i(p(i)*estimate(i)**2))) <= T", False),
    ],
)
def test_named_things_are_written_out(text, algorithm, goal, every_table):
    claim = read(text, algorithm)
    assert (str(claim.form.goal), claim.form.every_table) == (goal, every_table)
    assert ClaimData.of(claim).claim() == claim == pickle.loads(pickle.dumps(claim))


def test_the_variables_are_those_that_a_witness_must_fix():
    claim = read("tracking_regret(m) <= sum_t(x*c(i)) + sum_i(u(i))", given=["m >= 0", "x > 1"])
    assert claim.variables == {"K", "T", "eta", "m", "x"}
    assert claim.form.each_arm and claim.form.each_distribution
    assert read("sum_t(eta) <= gaps", "adahedge").variables == {"K", "T"}


def test_a_schedule_named_only_inside_a_sum_is_kept():
    assert read("regret <= sum_t(eta)", "gradient-descent").variables == {"K", "T"}
    assert read("regret <= 1/eta", "gradient-descent").variables == {"K", "T", "eta"}


def test_an_assumption_on_i_is_on_all_the_arms_unless_the_claim_names_one():
    assert str(read("regret <= 1", given=["totals(i) <= 3"]).form.premises[0]) == "max_i(totals(i) - 3) <= 0"
    assert str(read("regret(i) <= 1", given=["totals(i) <= 3"]).form.premises[0]) == "totals(i) <= 3"


def test_hints_are_checked_and_change_no_claim():
    hints = {
        "invariants": ["sum_i(Q(i)**2) <= K*t", "regret(i) <= Q(i)"],
        "potential": "sum_i(Q(i)**2)",
        "lemmas": ["sum_i(Q(i)*(loss - c(i))) == 0", {"claim": "max(x, 0)**2 <= x**2", "given": ["x < 9"]}],
    }
    claim = read("regret <= sqrt(K*T)", CLIPPED, proof=hints)
    assert str(claim.hints.invariants[1]) == "sum_t(loss - c(i)) <= Q(i)"
    assert len(claim.hints.lemmas) == 2
    assert claim == read("regret <= sqrt(K*T)", CLIPPED)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("regret(i) <= T", {"algorithm": "exp3"}, r"needs E\(...\) or P\(...\) around it in the bandit"),
        ("sum_t(seen) <= T", {}, "depends on the learner's draws"),
        ("regret(i) <= T", {"adversary": "iid"}, "when the costs are i.i.d."),
        ("c(i) <= 1", {}, "needs sum_t"),
        ("sum_t(regret) <= 1", {}, "cannot stand inside sum_t"),
        ("sum_t(sum_t(loss)) <= 1", {}, "cannot stand inside sum_t"),
        ("E(E(cost)) <= T", {}, "inside another E or P"),
        ("E(pseudo_regret) <= T", {}, "an average already"),
        ("P(regret) <= 1", {}, "P takes a comparison"),
        ("regret <= 1/least_gap", {}, 'adversary = "iid"'),
        ("sum_t(totals) <= 1", {}, r"write totals\(i\)"),
        ("sum_t(c(j)) <= 1", {}, r"write c\(i\)"),
        ("sum_t(outcome) <= 1", {}, "no meaning in the full game"),
        ("total(i) <= T", {}, r"did you mean totals\(i\)"),
        ("sum_T(loss) <= T", {}, "did you mean sum_t"),
        ("tracking_regret(best) <= T", {}, "fixed before play"),
        ("final_weight >= 0", {"algorithm": CLIPPED}, "no parameter eta"),
        ("E(sum_i(mean(i))) <= T", {"algorithm": KEEPS_MEANS, "adversary": "iid"}, "another name"),
        ("gaps <= T", {"algorithm": "adahedge", "variables": ["gaps"]}, "a meaning in this claim already"),
        ("sum_t(eta) <= 1/eta", {"algorithm": "adahedge", "variables": ["eta"]}, "a name of the round"),
        ("E(regret(i)) >= 1", {"algorithm": "any", "game": "full"}, "a lower bound cannot"),
        ("sum_t(x) <= 1", {"algorithm": ""}, "needs an algorithm"),
        ("regret <= T", {"proof": {"invariants": ["loss <= 1"]}}, r"\[proof\]: loss"),
        ("regret <= T", {"proof": {"invariant": []}}, "did you mean invariants"),
        ("mistakes <= T", {"algorithm": "halving", "costs": "signed"}, "costs 1"),
    ],
)
def test_a_term_with_no_meaning_is_bad_input(text, keys, message):
    with pytest.raises(InputError, match=message):
        read(text, **keys)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("regret <= sum_t(log(c(i)))", {}),
        ("pseudo_regret <= sum_i(8*log(T)/gap(i))", {"algorithm": "ucb1", "adversary": "iid"}),
        ("regret <= 1/sum_t(max_i(c(i)))", {}),
    ],
)
def test_a_term_that_is_undefined_in_some_run_is_bad_input(text, keys):
    with pytest.raises(InputError, match=r"is undefined.*with the rows"):
        regretkit.audit({"algorithm": "hedge", "claim": text, **keys})


def test_an_assumption_may_name_a_term():
    named = read("regret <= sqrt(V)", given=["V == sum_t(loss**2)", "V >= 1"])
    assert named == read("regret <= sqrt(sum_t(loss**2))", given=["sum_t(loss**2) >= 1"])


@pytest.mark.parametrize(
    ("given", "keys", "met"),
    [
        (["sum_t(c(i)) >= T", "T > 50"], {}, True),
        (["sum_t(c(i)) > T"], {}, False),
        (["0.05 < least_gap < 0.3"], {"adversary": "iid"}, True),
        (["best == 1/2"], {}, True),
        (["best == 1/2"], {"costs": "binary"}, False),
    ],
)
def test_assumptions_are_met_only_by_an_example(given, keys, met):
    assert satisfiable(read("regret <= T", given=given, **keys), Budget.of(60 if met else 1)) is met


def test_the_literature_is_stated():
    entries = [claim_files.read(path) for path in catalogue.LITERATURE.glob("*.toml")]
    assert len({each.name for each in entries}) == len(entries) >= 68
    assert all(each.source and each.expect for each in entries)
    (finding,) = regretkit.audit(literature=True, only="cfr-plus-folk").claims
    assert finding.verdict == "refuted"


def test_an_assumption_reopens_the_range_of_a_vector():
    keys = {"algorithm": "ml-prod", "claim": "min_i(eta(i)) > 0"}
    for given, end in ([], "0 < eta(i)"), (["min_i(eta(i)) >= 0"], "0 <= eta(i)"):
        assert end in map(str, claim_files.entry(keys | {"given": given}).claim.range_of("eta"))
    (finding,) = regretkit.audit(keys | {"given": ["eta(i) >= 0"]}, jobs=1).claims
    assert finding.verdict == "refuted"


def test_a_range_that_names_a_schedule_is_not_assumed():
    parameters = {"eta": "1", "g": {"default": "0", "given": "0 <= g <= eta"}}
    rule = {"game": "full", "start": ["p(i) = 1/K"], "parameters": parameters}
    claim = entry({"rule": rule, "claim": "regret <= g", "parameters": {"eta": "1/sqrt(t)"}}).claim
    assert {str(each) for each in claim.conditions} == {"K >= 1", "T >= 1", "0 <= g"}
