"""Whether a small misfit is another update rule, or only rounding. Rounding follows no smooth formula."""

from dataclasses import replace

import numpy as np

from regretkit.checking.bands import Replay
from regretkit.checking.precision import Precision
from regretkit.checking.rule import Rule
from regretkit_validation.foreign.rounds import Array, Rounds

ROUNDS = 2000
LEAST_STEPS = 100  # beyond one a round, which the sum of the probabilities takes
MANY_COSTS = 20  # a few distinct costs round in ways that a polynomial can follow
EXPLAINED = 0.95


def is_systematic(rule: Rule, rounds: Rounds, precision: Precision) -> bool:
    """Whether a few smooth terms in an arm's charge and weight give nearly all of each step's misfit."""
    if rule.game == "advice" or not rule.formulas or rule.free:
        return False
    rounds = rounds[:ROUNDS]
    with np.errstate(all="ignore"):
        stretch = Replay(replace(rule, slack={}), replace(precision, cost=0.0)).advance(rounds)
        learner = rule.fresh_learner(stretch.t)
        weights = stretch.observed - learner.floor
        rates = np.broadcast_to(learner.rate, stretch.t.shape)
        charge = (rates[1:] * (stretch.steps.low + stretch.steps.high)[:, :-1]) / 2
        before, legible = weights[:, :-1], weights > 1e-6
        misfit = np.log(weights[:, 1:]) - np.log(before) * rates[1:] / rates[:-1] + charge
        terms = [
            np.log(before),
            before,
            1 / before,
            np.exp(charge) / before,
            charge / before,
            charge * before,
        ]
        if len(np.unique(rounds.costs)) > MANY_COSTS:
            terms += [charge**power for power in (2, 3, 4)]
        used = legible[:, 1:] & legible[:, :-1]
        if used.sum() - used.any(axis=0).sum() < LEAST_STEPS:
            return False
        misfit, *columns = (_centred(values, used) for values in (misfit, charge, *terms))
    # The charge itself stands for a rate that is slightly off, which is no other rule.
    return _unexplained(misfit, columns) < (1 - EXPLAINED) * _unexplained(misfit, columns[:1])


def _centred(values: Array, used: Array) -> Array:
    """A change that is common to all arms does not show in their probabilities."""
    values = np.where(used, np.nan_to_num(values, posinf=0, neginf=0), 0)
    return np.asarray((values - values.sum(axis=0) / used.sum(axis=0).clip(1))[used])


def _unexplained(values: Array, columns: list[Array]) -> float:
    """By the median, since a few rounds with tiny weights could otherwise be fitted one by one."""
    basis = np.column_stack([column / (abs(column).max() or 1) for column in columns])
    return float(np.median((values - basis @ np.linalg.lstsq(basis, values)[0]) ** 2))
