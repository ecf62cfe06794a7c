"""Whether a learner's own tuning gives regret of the right order, by a theorem at its measured parameters."""

from dataclasses import replace

import numpy as np

from regretkit.checking.attacks.limits import ORDERS, theorem_for
from regretkit.checking.bands import Replay
from regretkit.checking.live import inputs
from regretkit.checking.live.subject import Subject
from regretkit.checking.rule import Rule
from regretkit_reference.algorithms import tune
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime
from regretkit_reference.formula import parse
from regretkit_reference.formula.approximation import approximate
from regretkit_validation.foreign import Declined
from regretkit_validation.foreign.rounds import Array

ARMS = 2, 8, 64
HORIZONS = 40_000, 4_000_000
PLAYED_HORIZONS = 2000, 32_000  # for a rate that changes, which is known only as far as it is played
# How far its rate may drift from a multiple of the usual one, across those horizons and the larger arms.
DRIFT = {"T": 1.1, "K": 1.2}
SAME = 1e-2  # two measurements of a rate that are this close agree

# For rates that never rise and multiply the whole totals: `eta` is the last round's, and `mean_eta` the mean.
# Each is the proof for a fixed rate, with its second term summed round by round.
FALLING = {
    "hedge": "log(K)/eta + mean_eta*T/8",
    "exp3": "log(K)/eta + mean_eta*K*T/2",
    "exp3-ix": "log(K)/eta + (mean_eta/2 + mean_gamma)*K*T",
    "exp3-auer": "K*log(K)/gamma + (e - 1)*mean_gamma*T",
}

Course = dict[str, Array]  # each parameter's value in every round, or its one value


class Unproved(Exception):
    """Says why no theorem gives the right order."""


def tunes_itself(subject: Subject) -> bool:
    """To the round, or to the horizon. A voter has a bound at each beta, and no order to meet."""
    if not subject.rates or subject.game == "advice":
        return False
    if subject.rates.first.rule.varies:
        return True
    if "horizon" not in subject.implementation.takes:
        return False
    try:
        short, long = (_rule(subject, subject.arms(4), horizon) for horizon in (1000, HORIZONS[-1]))
    except Unproved:
        return True
    return not all(
        np.isclose(short.fitted[name], value, rtol=SAME, atol=0) for name, value in long.fitted.items()
    )


def tuning_constant(subject: Subject, budget: Budget) -> str:
    """The bound that its tuning gives, in words. Raises `Unproved` unless that is of the right order."""
    assert subject.algorithm is not None
    if subject.varies and subject.algorithm not in FALLING:
        raise Unproved("its rate changes from round to round, and then this rule has no bound")
    widths = sorted(set(map(subject.arms, ARMS)))
    horizons = PLAYED_HORIZONS if subject.varies else HORIZONS
    courses = {(arms, T): _course(subject, arms, T, budget) for arms in widths for T in horizons}
    order, usual = ORDERS[subject.game], tune(subject.algorithm).parameters
    rate = next(iter(usual))
    constants, multiples = {}, {}
    for (arms, horizon), course in courses.items():
        size = {"K": arms, "T": horizon}
        constants[arms, horizon] = _bound(subject, size, course) / approximate(parse(order), size)
        multiples[arms, horizon] = course[rate][-1] / approximate(usual[rate], size)
    comparisons = [("T", (arms, horizons[0]), (arms, horizons[1])) for arms in widths[:2]]
    # A learner that is handed the start of its schedule leaves the dependence on K to its caller.
    if len(widths) > 1 and not subject.parameters.scheduled:
        comparisons.append(("K", (widths[1], horizons[1]), (widths[2], horizons[1])))
    for symbol, small, large in comparisons:
        drift = multiples[large] / multiples[small]
        if not max(drift, 1 / drift, constants[large] / constants[small]) <= DRIFT[symbol]:
            before, after = (f"{multiples[size]:.3g} at {_at(size)}" for size in (small, large))
            raise Unproved(
                f"its tuning is not shown to give regret of order {order}: "
                f"as a multiple of {usual[rate]}, its {rate} goes from {before} to {after}"
            )
    constant, size = max(constants.values()), {"K": widths[0], "T": horizons[1]}
    if not constant * approximate(parse(order), size) < horizons[1] / 2:
        raise Unproved(f"its tuning gives only {constant:.3g}*{order}, which says nothing at these horizons")
    sizes = f"K = {', '.join(map(str, widths))} and T = {horizons[0]:,} and {horizons[1]:,}"
    return (
        f"its tuning gives regret of at most {np.ceil(100 * constant) / 100:g}*{order}, "
        f"by the rule's theorem at the rates measured for {sizes}"
    )


def _at(size: tuple[int, int]) -> str:
    return f"K = {size[0]}, T = {size[1]:,}"


def _bound(subject: Subject, size: dict[str, int], course: Course) -> float:
    assert subject.algorithm is not None
    values = size | {name: each[-1] for name, each in course.items()}
    if subject.varies:
        means = {f"mean_{name}": each.mean() for name, each in course.items()}
        return float(approximate(parse(FALLING[subject.algorithm]), values | means))
    theorem, best = theorem_for(subject.algorithm), np.linspace(0, size["T"], 1025)
    assert theorem is not None
    return float(np.max(theorem.on_cost(values, best) - best))


def _rule(subject: Subject, arms: int, horizon: int) -> Rule:
    try:
        supplied = subject.parameters.supplied(arms, horizon, None)
        rule = subject.rule(arms, horizon, supplied)
        probe = subject.unjudged("random input", inputs.noisy(subject.random, 64, arms), horizon, supplied)
    except Declined as refusal:
        raise Unproved(f"its tuning could not be measured, since {refusal}") from None
    if rule is None or subject.run(replace(probe, rule=rule), subject.budget).finding:
        raise Unproved(f"at {_at((arms, horizon))} its play does not show its rate")
    return rule


def _course(subject: Subject, arms: int, horizon: int, budget: Budget) -> Course:
    rule = _rule(subject, arms, horizon)
    if not rule.varies:
        return {name: np.atleast_1d(value) for name, value in rule.parameters(1).items()}
    if rule.free:
        course = dict.fromkeys(rule.formulas, _traced(subject, rule, budget))
    else:
        t = np.arange(1, horizon + 1)
        course = {name: np.broadcast_to(value, t.shape) for name, value in rule.parameters(t).items()}
    if any((each > (1 + SAME) * np.minimum.accumulate(each)).any() for each in course.values()):
        raise Unproved("its rate rises at times, and the rule's theorem is for one that never does")
    return course


def _traced(subject: Subject, rule: Rule, budget: Budget) -> Array:
    """The rate in each round, which must be the same on quiet costs and on noisy ones."""
    noisy = inputs.balanced(subject.random, rule.horizon, rule.arms)
    noisy[0] = np.linspace(0.5, 1, rule.arms)
    quiet = noisy * (np.arange(rule.horizon) == 0)[:, None]
    one, other = (_rates(subject, rule, rows, budget) for rows in (quiet, noisy))
    both = np.isfinite(one + other)
    if not np.isfinite(one[1:]).all() or both.mean() < 0.01 or (abs(other / one - 1)[both] > SAME).any():
        raise Unproved(
            "its rate is no schedule that is fixed in advance, and the kit has no theorem for that"
        )
    one[0] = one[1]  # it makes no difference while all the totals are 0
    return one


def _rates(subject: Subject, rule: Rule, rows: Array, budget: Budget) -> Array:
    """From its likeliest arm and its least likely one; NaN where they do not show it."""
    supplied = subject.parameters.supplied(rule.arms, rule.horizon, None)
    run = subject.run(subject.unjudged("its schedule", rows, rule.horizon, supplied), budget)
    if run.finding:
        raise Unproved(f"its tuning could not be measured: {run.finding.symptom}")
    if run.record is None or run.rounds < len(rows):
        raise OutOfTime
    stretch = Replay(replace(rule, free=True), subject.precision).advance(run.record)
    shown, totals, t = stretch.observed, stretch.totals.low, np.arange(len(rows))
    top, bottom = (shown.argmax(axis=0), t), (shown.argmin(axis=0), t)
    with np.errstate(all="ignore"):
        odds = np.log(shown[top] / shown[bottom])
        legible = stretch.error[bottom] / shown[bottom] < odds * SAME / 4
        return np.where(legible, odds / (totals[bottom] - totals[top]), np.nan)
