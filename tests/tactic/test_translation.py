"""The kernel's equations for random rules, against a reading of their text that shares no code with it."""

import random
from contextlib import suppress

import numpy as np
import pytest

from literal import Literal, NoValue
from random_rules import random_rule
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.language import K, T, read_term
from regretkit_proofs.kernel.setting import setting_of
from regretkit_proofs.tactic.core.runs import SimulatedRuns
from regretkit_reference.algorithms import read_rule, tune
from regretkit_reference.claim import Claim
from regretkit_reference.errors import InputError
from regretkit_reference.formula import parse_comparison

ARMS, ROUNDS, GAMES = 3, 3, 3


def played(fields):
    rule = read_rule(fields, "mine")
    claim = Claim(parse_comparison("cost <= T"), rule=rule, parameters=tune(rule).parameters)
    setting = setting_of(claim, {})
    sizes = {K: np.full((GAMES, 1, 1), ARMS), T: np.full((GAMES, 1, 1), ROUNDS)}
    unplayed = SimulatedRuns(claim, setting, sizes, played=False)
    return setting, SimulatedRuns(
        claim, setting, sizes | {each.left: unplayed.value(each.right) for each in setting.tuning}
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_rule_that_meets_the_kernels_goals_is_defined_and_pays_what_its_equations_say(seed):
    chance, compared, agreed = random.Random(seed), 0, 0
    for _ in range(30):
        fields = random_rule(chance, "full", ARMS)
        with suppress(InputError, Rejected):
            setting, runs = played(fields)
            cost = runs.value(read_term("sum_t(T, loss(t))")).ravel()
            for game in range(GAMES):
                unmet = (runs.where(goal.conditions) for goal in setting.goals)
                pairs = zip(unmet, setting.goals[:-1], strict=False)
                if any((each.valid & ~each.met(goal.statement))[game].any() for each, goal in pairs):
                    continue
                if runs.valid[game, :ROUNDS].all():
                    rows = runs.tables["c"][game, 1 : ROUNDS + 1].tolist()
                    compared += 1
                    with suppress(NoValue):
                        agreed += float(Literal(fields, ARMS, ROUNDS).cost(rows)) == pytest.approx(cost[game])
    assert agreed == compared > 20
