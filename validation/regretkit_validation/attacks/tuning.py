"""Whether a learner's own tuning gives regret of the right order, by a theorem at its measured parameters."""

from dataclasses import replace
from functools import partial

import numpy as np

from regretkit_proofs.theorems.falling import at_rates, falling_theorem
from regretkit_proofs.theorems.library import KnownTheorem
from regretkit_reference.algorithms import Rule
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime
from regretkit_reference.formula import parse
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.formula.vocabulary import is_timed
from regretkit_validation.attacks.limits import ORDERS, theorem_for
from regretkit_validation.foreign import Declined
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge.judging import followed
from regretkit_validation.judge.setting import SizedRule
from regretkit_validation.live.subject import Subject
from regretkit_validation.scenarios import inputs
from regretkit_validation.scenarios.pace import frozen, idle_cost

ARMS = 2, 8, 64
HORIZONS = 40_000, 4_000_000
PLAYED_HORIZONS = 2000, 32_000  # for a rate that changes, which is known only as far as it is played
# How far its rate may drift from a multiple of the usual one, across those horizons and the larger arms.
DRIFT = {"T": 1.1, "K": 1.2}
SAME = 1e-2  # two measurements of a rate that are this close agree

Course = dict[str, Array]  # each parameter's value in every round, or its one value


class Unproved(Exception):
    """Says why no theorem gives the right order."""


def tunes_itself(subject: Subject) -> bool:
    """To the round, or to the horizon. A voter has a bound at each value, and no order to meet."""
    if not subject.rates or subject.game == "advice":
        return False
    if subject.rates.first.varies:
        return True
    if "horizon" not in subject.implementation.takes:
        return False
    try:
        short, long = (
            _setting(subject, subject.arms(4), horizon).parameters() for horizon in (1000, HORIZONS[-1])
        )
    except Unproved:
        return True
    return not all(
        np.allclose(short[name], long[name], rtol=SAME, atol=0) for name in subject.parameters.inferred
    )


def tuning_constant(subject: Subject, budget: Budget) -> str:
    """The bound that its tuning gives, in words. Raises `Unproved` unless that is of the right order.

    Of a rule with no theorem it says nothing, if the tuning keeps in step with the rule's own.
    """
    rule = subject.rule
    assert rule is not None
    falling = falling_theorem(rule)
    proved = (falling if subject.varies else theorem_for(rule)) is not None
    if not proved and not _departs_from_defaults(subject):
        return ""
    widths = sorted(set(map(subject.arms, ARMS)))
    horizons = PLAYED_HORIZONS if subject.varies else HORIZONS
    courses = {(arms, T): _course(subject, arms, T, budget) for arms in widths for T in horizons}
    if subject.varies or not proved or not _matches_default_bound(rule, courses):
        for name in subject.parameters.inferred[: 1 if falling else None]:
            _compare_with_default(subject, name, courses)
    if not proved:
        return ""
    order = ORDERS[subject.game]
    bound = partial(_while_falling, falling) if falling and subject.varies else partial(_while_fixed, rule)
    constant = max(
        bound({"K": arms, "T": horizon}, course) / approximate(parse(order), {"K": arms, "T": horizon})
        for (arms, horizon), course in courses.items()
    )
    if not constant * approximate(parse(order), {"K": widths[0], "T": horizons[1]}) < horizons[1] / 2:
        if not _departs_from_defaults(subject):
            return ""  # the theorem is about something else than this tuning is meant for
        raise Unproved(f"its tuning gives only {constant:.3g}*{order}, which says nothing at these horizons")
    sizes = f"K = {', '.join(map(str, widths))} and T = {horizons[0]:,} and {horizons[1]:,}"
    return (
        f"its tuning gives regret of at most {np.ceil(100 * constant) / 100:g}*{order}, "
        f"by the rule's theorem at the rates measured for {sizes}"
    )


def _departs_from_defaults(subject: Subject) -> bool:
    """Whether a parameter differs from a default that has an order. Raises if it has none to keep."""
    assert subject.rates is not None
    first, departs = subject.rates.first, False
    for name in subject.parameters.inferred:
        formula, default = first.formulas[name], first.rule.parameters[name].default
        if (is_timed(formula) or name == first.free) and not (default is not None and is_timed(default)):
            raise Unproved(f"its {name} changes from round to round, and then this rule has no bound")
        has_order = default is not None and not default.symbols().isdisjoint("Tt")
        departs |= formula != default and (has_order or "horizon" in subject.implementation.takes)
    return departs and not subject.implementation.picker


def _matches_default_bound(rule: Rule, courses: dict[tuple[int, int], Course]) -> bool:
    """Whether the theorem gives no more at its tuning than at the rule's own, at every size."""
    for (arms, horizon), course in courses.items():
        size, usual = {"K": arms, "T": horizon}, frozen(rule, arms, horizon, horizon).parameters()
        own = _while_fixed(rule, size, {name: np.array([value]) for name, value in usual.items()})
        if not _while_fixed(rule, size, course) <= 1.01 * own < horizon:
            return False
    return True


def _compare_with_default(subject: Subject, name: str, courses: dict[tuple[int, int], Course]) -> None:
    assert subject.rule is not None
    default, multiples = subject.rule.parameters[name].default, {}
    if default is None or (not subject.varies and default.symbols().isdisjoint("Tt")):
        return
    for (arms, horizon), course in courses.items():
        usual = frozen(subject.rule, arms, horizon, horizon).parameters()[name]
        multiples[arms, horizon] = np.mean(course[name][-1]) / np.mean(usual)
    widths, (short, long) = (sorted({size[part] for size in courses}) for part in (0, 1))
    comparisons = [("T", (arms, short), (arms, long)) for arms in widths[:2]]
    # A learner that is handed the start of its schedule leaves the dependence on K to its caller.
    if len(widths) > 1 and not (subject.parameters.own or subject.implementation.made_up):
        comparisons.append(("K", (widths[1], long), (widths[2], long)))
    for symbol, small, large in comparisons:
        drift = multiples[large] / multiples[small]
        if not max(drift, 1 / drift) <= DRIFT[symbol]:
            before, after = (f"{multiples[size]:.3g} at {_at(size)}" for size in (small, large))
            raise Unproved(
                f"its tuning is not shown to give regret of order {ORDERS[subject.game]}: "
                f"as a multiple of {default}, its {name} goes from {before} to {after}"
            )


def _at(size: tuple[int, int]) -> str:
    return f"K = {size[0]}, T = {size[1]:,}"


def _while_falling(theorem: KnownTheorem, size: dict[str, int], course: Course) -> float:
    rates = {name: _never_rising(name, np.broadcast_to(x, size["T"])) for name, x in course.items()}
    return at_rates(theorem, size, rates)


def _never_rising(name: str, rate: Array) -> Array:
    if (rate > (1 + SAME) * np.minimum.accumulate(rate)).any():
        raise Unproved(f"its {name} rises at times, and the rule's theorem is for one that never does")
    return rate


def _while_fixed(rule: Rule, size: dict[str, int], course: Course) -> float:
    values = size | {name: each[-1] for name, each in course.items()}
    theorem, best = theorem_for(rule), np.linspace(0, size["T"], 1025)
    assert theorem is not None
    return float(np.max(theorem.on_cost(values, best) - best))


def _setting(subject: Subject, arms: int, horizon: int) -> SizedRule:
    try:
        supplied = subject.parameters.supplied(arms, horizon, None)
        probe = subject.unjudged("random input", inputs.noisy(subject.random, 64, arms), horizon, supplied)
        run = subject.tried(replace(probe, setting=subject.setting(arms, horizon, supplied)), subject.budget)
    except Declined as refusal:
        raise Unproved(f"its tuning could not be measured, since {refusal}") from None
    if run.trial.setting is None or run.finding:
        raise Unproved(f"at {_at((arms, horizon))} its play does not show its rate")
    return run.trial.setting


def _course(subject: Subject, arms: int, horizon: int, budget: Budget) -> Course:
    setting = _setting(subject, arms, horizon)
    if not setting.varies:
        return {name: np.array([value]) for name, value in setting.parameters().items()}
    t = np.arange(1, horizon + 1)[:, None]
    course = {name: np.mean(value + 0.0 * t, axis=1) for name, value in setting.parameters(t).items()}
    if setting.free:
        course[setting.free] = _never_rising(setting.free, _traced(subject, setting, budget))
    return course


def _traced(subject: Subject, setting: SizedRule, budget: Budget) -> Array:
    """The free parameter in each round, which must be the same on quiet costs and on noisy ones."""
    noisy = inputs.balanced(subject.random, setting.horizon, setting.arms)
    noisy[0] = np.linspace(0.5, 1, setting.arms)
    quiet = np.where(np.arange(setting.horizon)[:, None] == 0, noisy, idle_cost(setting.rule))
    one, other = (_schedule(subject, setting, rows, budget) for rows in (quiet, noisy))
    both = np.isfinite(one + other)
    if not np.isfinite(one[1:]).all() or both.mean() < 0.01 or (abs(other / one - 1)[both] > SAME).any():
        raise Unproved(
            "its rate is no schedule that is fixed in advance, and the kit has no theorem for that"
        )
    one[0] = one[1]  # it makes no difference while all the totals are 0
    return one


def _schedule(subject: Subject, setting: SizedRule, rows: Array, budget: Budget) -> Array:
    """NaN where its play does not show it."""
    supplied = subject.parameters.supplied(setting.arms, setting.horizon, None)
    run = subject.run(subject.unjudged("its schedule", rows, setting.horizon, supplied), budget)
    if run.finding:
        raise Unproved(f"its tuning could not be measured: {run.finding.symptom}")
    if run.record is None or run.rounds < len(rows):
        raise OutOfTime
    found = [part.schedule for part in followed(setting, [run.record], subject.precision) if part.schedule]
    return np.concatenate([np.where(x.radius < SAME / 4 * x.middle, x.middle, np.nan)[:, 0] for x in found])
