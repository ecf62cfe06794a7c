"""Forms of rule on which a rewrite, a trait or an arithmetic could go wrong."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import regretkit
from literal import Literal, number
from regretkit_proofs.kernel.setting import setting_of
from regretkit_reference.algorithms import read_rule, tune
from regretkit_reference.claim import Claim
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import Imprecise, InputError
from regretkit_reference.formula import parse_comparison
from regretkit_reference.games.estimating import estimated_cost
from regretkit_reference.games.sampling.dealers import TableDealer
from regretkit_reference.games.sampling.runs import in_floats
from regretkit_reference.instance import Block, Table
from regretkit_search.plans import Phase, Plan
from searching import looped_cost

TOTALS = "S(i) = 0", "S(i) = S(i) + c(i)"


def fields(game, play, start, update, **parameters):
    phases = {"start": start, "play": play, "update": update}
    lines = {phase: [line for line in text.split(";") if line] for phase, text in phases.items()}
    return {"game": game, **lines, "parameters": parameters}


def tuned(rule):
    return tune(read_rule(rule, "mine"))


def assert_encloses(rule, table):
    found, truth = regretkit.run(rule, table), Literal(rule, table.arms, table.horizon).cost(table.rows())
    assert found.basis == "certified"
    assert number(found.cost.lower) - 1e-30 <= truth <= number(found.cost.upper) + 1e-30


def test_a_branch_that_adds_to_the_arm_drawn_need_be_defined_only_where_it_is_taken():
    update = "S(i) = 1/S(i) + drawn(i)*seen if S(i) > 0 else drawn(i)"
    rule = fields("bandit", "p(i) = proportional(exp(-S(i)))", "S(i) = 0", update)
    assert_encloses(rule, Table.of(Block.of([[1, 0]], 4)))


def test_a_lead_that_passes_between_experts_of_no_weight_is_not_steady():
    play = "guess = vote((1 if i == 1 else 0)*0**(S(i) - min_i(S(i))))"
    start = Block.of([[0, 1, 1, 0]], 2000), Block.of([[0, 0, 1, 0]], 10_000)
    table = Table.of(*start, Block.of([[1, 0, 0, 0], [1, 1, 0, 0]], 20_000), advice=True)
    # Expert 1 leads, and is followed, only from about pass 2,000 to pass 10,000.
    assert regretkit.run(fields("advice", play, *TOTALS), table).cost.exact == 12_000 + 40_000 - 8_001


def test_a_factor_of_zero_hides_no_undefined_term():
    rule = fields(
        "full", "p(i) = proportional(exp(-S(i)))", "S(i) = 0", "S(i) = S(i) + log(c(i))*(0*S(i) + 0)"
    )
    with pytest.raises(InputError, match="logarithm"):
        regretkit.run(rule, [[0, 1], [1, 1]])


@pytest.mark.parametrize(
    "play",
    [
        "p(i) = leader(floor(S(i)))",
        "p(i) = proportional(0**(S(i) - min_i(S(i))))",
        "x(i) = solve(exp(x(i)) == 2 + S(i), 0, 300); p(i) = proportional(x(i))",
    ],
)
def test_floats_follow_jumps_and_steep_equations(play):
    rule = fields("full", play, "S(i) = 0", "S(i) = S(i) + c(i)")
    table = Table.of(Block.of([[Fraction(1, 10), 0]], 10), Block.of([[0, 1], [1, 0], [0, 1]]))
    runs = in_floats(tuned(rule), 2, 13, TableDealer(table).deals, 1, np.random.default_rng(0), UNLIMITED)
    assert runs.cost[0] == pytest.approx(float(Literal(rule, 2, 13).cost(table.rows())))


@pytest.mark.parametrize(
    "play",
    [
        "p(i) = proportional(exp(-9000*S(i)) if i > 0 else 0)",
        "x = solve(1/(x - 1/3 - sum_i(S(i))/9) == 0, 0, 1); p(i) = proportional(x + i)",
    ],
)
def test_floats_take_no_underflow_for_zero_and_no_pole_for_a_root(play):
    with pytest.raises(Imprecise):
        estimated_cost(tuned(fields("full", play, *TOTALS)), Table.of(Block.of([[0, 1, 1]], 4)), UNLIMITED)


@pytest.mark.parametrize(
    ("play", "start", "update"),
    [
        ("p(i) = 1/K", "S(i) = 0", "S(i) = sum_i(proportional(S(i)))"),
        ("q(i) = proportional(S(i)); p(i) = leader(i*q(i))", *TOTALS),
        ("p(i) = 1/K", "mean(i) = 0", "mean(i) = c(i)"),
        ("p(i) = 1/K", "coin(i) = 1/2", ""),
    ],
)
def test_the_kernel_states_no_fact_that_the_rule_does_not_obey(play, start, update):
    rule = read_rule(fields("full", play, start, update), "mine")
    setting = setting_of(Claim(parse_comparison("cost <= T"), rule=rule), {})
    assert setting.processes.keys().isdisjoint({"mean", "coin"})  # of which the logic knows more
    assert ("when(sum_i(" in str(setting.facts["code: p"])) == ("proportional" in play)  # uniform at 0


@pytest.mark.parametrize(
    ("play", "update"),
    [
        ("guess = vote(w(i))", "w(i) = w(i)*exp(-c(i)/2) if loss == 1 else w(i)"),
        ("guess = vote(w(i))", "w(i) = proportional(w(i)*(1 - c(i)*loss/e))"),
        ("guess = 1 if sum_i(w(i)*advice(i)) > sum_i(w(i))/2 else 0", "w(i) = w(i)*exp(-c(i)/sqrt(T))"),
        ("guess = 1 if sum_i(w(i)*advice(i))/sum_i(w(i)) >= 1/2 else 0", "w(i) = w(i)*(1 - c(i)*loss/e)"),
    ],
)
def test_a_tie_between_irrational_weights_is_settled(play, update):
    rule = fields("advice", play, "w(i) = 1", update)
    rows = np.random.default_rng(0).integers(2, size=(60, 5)).tolist()
    assert_encloses(rule, Table.of(Block.of(rows), advice=True))
    ends = Literal(rule, 2, 3).ends(list(product((0, 1), repeat=3)))
    found = regretkit.instance("worst-case", 2, 3, against=rule, jobs=1)
    assert found.optimal and found.value.exact == max(int(cost - best) for _, cost, best in ends)


def test_an_equation_may_be_undefined_at_an_end_of_its_bracket():
    def rule(high):
        equation = "m(i)*log(m(i)/u(i)) + (1 - m(i))*log((1 - m(i))/(1 - u(i))) == 20/t"
        play = f"m(i) = (S(i) + 1/2)/t; u(i) = solve({equation}, m(i), {high}); p(i) = proportional(1 - u(i))"
        return fields("full", play, *TOTALS)

    table = Table.of(Block.of([[0, 1], [1, 1], [1, 0]], 2))
    truth = Literal(rule("1 - 1e-40"), 2, 6).cost(table.rows())
    assert float(regretkit.run(rule(1), table, digits=12).cost) == pytest.approx(float(truth), rel=1e-11)


def test_a_bracket_may_be_one_point():
    step = "1/(1/p(i) + (c(i) - x)/2)"
    update = f"x = solve(sum_i({step}) == 1, min_i(c(i)), max_i(c(i))); p(i) = {step}"
    rule, table = fields("full", "", "p(i) = 1/K", update), Table.of(Block.of([[0, 1], [0, 0], [1, 0]], 2))
    assert_encloses(rule, table)
    assert estimated_cost(tuned(rule), table, UNLIMITED) == pytest.approx(
        float(regretkit.run(rule, table).cost)
    )


def test_a_parameter_with_no_range_is_a_variable_of_a_claim(tmp_path):
    (tmp_path / "claim.toml").write_text(
        'claim = "regret <= T/10"\n[rule]\ngame = "full"\nstart = ["S(i) = 0"]\n'
        'play = ["p(i) = proportional(exp(-eta*S(i)))"]\nupdate = ["S(i) = S(i) + c(i)"]\n'
        '[rule.parameters]\neta = "1/2"\n'
    )
    (finding,) = regretkit.audit(tmp_path / "claim.toml", budget=10, jobs=1).claims
    assert finding.status == "refuted"


def test_a_play_that_depends_only_on_the_round_is_checked_in_a_long_game():
    rule = fields("full", "p(i) = (1 - 1/t)*proportional(1 + i) + 1/(t*K)", *TOTALS)
    cost = regretkit.run(rule, Table.of(Block.of([[1, 0]], 1100))).cost
    assert sum(Fraction(1, 3) + Fraction(1, 6 * t) for t in range(1, 1101)) in cost


@pytest.mark.parametrize("term", ["x(i)**3*S(i) if t > 2 else 0", "x(i)**3*(1/S(i)) if S(i) > 0 else 0"])
def test_an_equation_may_have_branches(term):
    rule = fields("full", f"x(i) = solve(x(i) + ({term}) == 1, 0, 2); p(i) = proportional(x(i))", *TOTALS)
    assert_encloses(rule, Table.of(Block.of([[0, 1], [1, 1]], 2)))


def test_arms_that_a_tie_rule_sets_apart_in_the_state_are_not_searched_as_one():
    rule = fields("full", "p(i) = proportional(exp(-S(i)))", "S(i) = 0", "S(i) = S(i) + c(i)*leader(t)")
    plan = Plan.of([2, 1], Phase.of([[1, 0]], 4))
    truth = Literal(rule, 3, 4).cost(plan.adversary(advice=False).rows())
    assert looped_cost(tuned(rule), plan) == pytest.approx(float(truth))


def test_a_factor_that_singles_out_the_first_arm_is_not_the_same_for_twins():
    rule = fields("full", "p(i) = proportional(w(i))", "w(i) = 1", "w(i) = w(i)*(1 - c(i)*leader(K)/2)")
    cost = regretkit.run(rule, Table.of(Block.of([[1, 1, 0]], 10**5))).cost
    assert float(cost) == pytest.approx(10**5 / 2 + sum(1 / (2 + 2 ** (n + 2)) for n in range(99)), abs=1e-4)
