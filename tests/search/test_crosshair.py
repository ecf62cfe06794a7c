"""Each CrossHair contract is confirmed on the reference code, and broken by a planted bug."""

from fractions import Fraction

from regretkit_reference.algorithms import tune
from regretkit_reference.effort import Budget
from regretkit_search.symbolic import elimination_step, estimator_step, single_steps, whole_runs
from rule_making import mutant, rule

AMPLE = 120


def test_halving_step_holds_for_every_k():
    assert elimination_step(tune("halving"), Budget.of(AMPLE)).status == "confirmed"


def test_halving_step_fails_without_elimination():
    assert elimination_step(tune("majority"), Budget.of(AMPLE)).status == "broken"


def test_halving_makes_one_mistake_with_three_experts_where_majority_makes_two():
    allowed = [Fraction(1), None, None]
    assert whole_runs(tune("halving"), 3, 2, allowed, Budget.of(AMPLE)).status == "confirmed"
    broken = whole_runs(tune("majority"), 3, 2, allowed, Budget.of(AMPLE))
    for *advice, outcome in (broken.inputs[:4], broken.inputs[4:]):
        assert advice.count(outcome) == 1


def test_hedge_runs_are_confirmed_until_the_sign_is_flipped():
    def status(algorithm):
        allowed = [Fraction(best + 1) for best in range(3)]
        return whole_runs(tune(algorithm), 2, 2, allowed, Budget.of(AMPLE)).status

    assert status("hedge") == "confirmed"
    assert status(mutant("hedge", "+ c(i)", "- c(i)")) == "broken"


def test_a_rule_of_ones_own_is_explored():
    """Regret matching pays 1/2 and then 1 on the rows (0, 1), (1, 0), and never more."""
    matching = tune(rule("full", "R(i) = 0", "p(i) = proportional(max(R(i), 0))", "R(i) += loss - c(i)"))
    for regret, status in (Fraction(1, 2), "confirmed"), (Fraction(49, 100), "broken"):
        allowed = [best + regret for best in range(3)]
        assert whole_runs(matching, 2, 2, allowed, Budget.of(AMPLE)).status == status


def test_exp3_estimate_is_confirmed_until_the_division_is_dropped():
    assert estimator_step(tune("exp3"), 3, Budget.of(AMPLE)).status == "confirmed"
    assert estimator_step(tune(mutant("exp3", "seen/p(i)", "seen")), 3, Budget.of(AMPLE)).status == "broken"


def test_running_out_of_time_confirms_nothing():
    allowed = [Fraction(99)] * 13
    assert whole_runs(tune("hedge"), 4, 12, allowed, Budget.of(0.2)).status == "gave up"


def test_a_rules_formulas_choose_its_single_steps():
    def covered(algorithm):
        return [step.covered.split()[1] for step in single_steps(tune(algorithm), 2, Budget.of(AMPLE))]

    assert covered(rule("advice", "on(i) = 1", "guess = vote(on(i))", "on(i) *= 1 - c(i)")) == ["inductive"]
    assert covered("exp3") == ["estimate"]
    assert covered("majority") == covered("exp3-ix") == covered("hedge") == []
