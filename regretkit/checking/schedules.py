"""Play that fits a rule only if its parameter changes from round to round, in a way that nobody stated."""

from dataclasses import replace

import numpy as np

from regretkit.checking.bands import Replay
from regretkit.checking.observers import observer_for
from regretkit.checking.precision import Precision
from regretkit.checking.rule import Rule
from regretkit.checking.stillness import first_change
from regretkit_reference.formula import Symbol
from regretkit_validation.foreign.rounds import Array, Rounds

UNSTATED = (
    "it follows the rule only if its parameter changes from round to round; "
    "state the schedule, as a formula in K, T and t"
)
TESTED = 6  # rounds, spread from the first departure to the end
LOG_ODDS = np.linspace(-11, 6, 35)  # short of the ends, at which a learner that has stopped would fit


def some_schedule_explains(rule: Rule, rounds: Rounds, precision: Precision) -> bool:
    """For a rule with one fitted parameter, in (0, 1)."""
    if len(rule.formulas) != 1 or not rule.fitted or rounds.game == "advice":
        return False
    departure = observer_for(rule, precision).watch(rounds)
    if departure is None:
        return False
    rounds = rounds[: 4 * departure.round + 1500]
    tested = np.unique(
        np.geomspace(max(departure.round, first_change(rounds.shown) + 1, 2), len(rounds), TESTED).astype(int)
    )
    with np.errstate(all="ignore"):
        return all(_some_value_explains(rule, rounds[:t], precision) for t in tested[::-1])


def _some_value_explains(rule: Rule, rounds: Rounds, precision: Precision) -> bool:
    """The last round: from the totals at that value, or from the round before."""
    from scipy.optimize import minimize_scalar

    (name,) = rule.formulas
    constant = replace(rule, formulas={name: Symbol(f"{name}0")}, slack={})

    def excess(log_odds: float, stepwise: bool) -> float:
        value = 1 / (1 + np.exp(-log_odds))
        replay = Replay(replace(constant, fitted={name: value}), precision)
        stretch = replay.advance(rounds[-2:] if stepwise else rounds)
        low, high = (end[:, -1] for end in (stretch.stepped() if stepwise else stretch.replayed()))
        seen: Array = stretch.observed[:, -1]
        return float(np.nan_to_num((abs(seen - (low + high) / 2) - (high - low) / 2).max(), nan=1))

    allowed = 1e-7 + precision.error(np.ones(rounds.width))[0]
    for stepwise in (True, False):
        coarse = np.array([excess(odds, stepwise) for odds in LOG_ODDS])
        valleys = np.flatnonzero((coarse[1:-1] <= coarse[:-2]) & (coarse[1:-1] < coarse[2:])) + 1
        for at in {int(coarse.argmin()), *valleys[:3].tolist()}:
            around = LOG_ODDS[at] - 0.5, LOG_ODDS[at] + 0.5
            options = {"xatol": 1e-9}
            if minimize_scalar(excess, bounds=around, args=(stepwise,), options=options).fun <= allowed:
                return True
    return False
