"""Well-known slips. Each is the correct algorithm fed with altered feedback, so the reference can test it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from regretkit.checking.fitting import Fit, explained, fit
from regretkit.checking.precision import Precision
from regretkit.checking.rule import Rule
from regretkit_validation.foreign.rounds import Array, Rounds

LOOKED_AT = 64  # rounds


def _late(column: Array, first: Any) -> Array:
    return np.concatenate([np.full_like(column[:1], first), column[:-1]])


def _full(rounds: Rounds) -> Iterator[tuple[str, Rounds]]:
    costs = rounds.costs
    for cause, altered in {
        "the sign is wrong, or costs are taken for rewards": -costs,
        "each update takes effect one round late": _late(costs, 0),
        "only the last round's costs count, not the totals": costs - _late(costs, 0),
        "costs or totals are cut to integers": np.floor(costs),
        "costs are rounded to integers": np.round(costs),
        "the arms are shifted by one place": np.roll(costs, 1, axis=1),
        "the first arm is never updated": costs * (np.arange(rounds.width) > 0),
        "the last arm is never updated": costs * (np.arange(rounds.width) < rounds.width - 1),
    }.items():
        yield cause, replace(rounds, costs=altered)


def _bandit(rounds: Rounds, rule: Rule | None, neutral: float) -> Iterator[tuple[str, Rounds]]:
    """`neutral` is the cost that changes nothing."""
    rows, all_arms = np.arange(len(rounds)), rounds.probabilities
    signal, p = rounds.costs - neutral, all_arms[rows, rounds.arms]
    level = rule.fresh_learner(rows + 1).floor if rule else 0
    signals = {
        "the sign is wrong": -signal,
        "costs are taken for rewards": 1 - rounds.costs - neutral,
        "the estimate is not divided by the arm's probability": signal * p,
        "the estimate is multiplied by the arm's probability, not divided": signal * p * p,
        "the estimate is divided by the probability of the round before": (
            signal * p / _late(all_arms, 1 / rounds.width)[rows, rounds.arms]
        ),
        "the estimate is divided by the first arm's probability": signal * p / all_arms[:, 0],
    }
    if rule:
        # With no parameter to contradict, these are only other tunings.
        signals["the rate, or the estimate, is K times too large"] = signal * rounds.width
        signals["the rate, or the estimate, is K times too small"] = signal / rounds.width
    if np.any(level):
        unmixed = (p - level) / (1 - rounds.width * level)
        signals["the estimate is divided by the probability before mixing"] = signal * p / unmixed
    if not neutral:
        signals["the played arm is credited with 1 - cost, a constant that the other arms never get"] = (
            signal - 1
        )
    for cause, altered in signals.items():
        yield cause, replace(rounds, costs=altered + neutral)
    arms = _late(rounds.arms, 0)
    for divisor in (_late(p, 1), all_arms[rows, arms]):
        late = _late(signal, 0) * all_arms[rows, arms] / divisor + neutral
        yield "each update takes effect one round late", replace(rounds, arms=arms, costs=late)


def _advice(rounds: Rounds, algorithm: str) -> Iterator[tuple[str, Rounds]]:
    yield "the vote is inverted", replace(rounds, predictions=1 - rounds.predictions)
    if algorithm == "weighted-majority":
        flipped = replace(rounds, costs=1 - rounds.costs, outcomes=1 - rounds.outcomes)
        yield "the experts who were right are penalised", flipped


def matching_slip(
    algorithm: str, rule: Rule | None, horizon: int, rounds: Rounds, precision: Precision
) -> tuple[str, Fit] | None:
    """A slip that explains the rounds exactly: with the parameters of `rule`, or else with any."""
    rounds = rounds[: LOOKED_AT * (4 if rounds.game == "advice" else 1)]

    def judge(altered: Rounds) -> Fit:
        return (
            explained(rule, altered, precision) if rule else fit(algorithm, {}, horizon, altered, precision)
        )

    with np.errstate(all="ignore"):
        if rounds.game == "bandit":
            slips = _bandit(rounds, rule, neutral=float(algorithm == "exp3-auer"))
        else:
            slips = _full(rounds) if rounds.game == "full" else _advice(rounds, algorithm)
        for cause, altered in slips:
            if _telling(algorithm, altered) and (found := judge(altered)).complete and found.pinned:
                return cause, found
        if algorithm in ("hedge", "exp3"):
            return _stepwise(algorithm, rule, horizon, rounds, precision)
    return None


def _telling(algorithm: str, rounds: Rounds) -> bool:
    """While the leaders are tied, following them explains any play at all."""
    if algorithm != "follow-the-leader":
        return bool(np.isfinite(rounds.costs).all())
    totals = rounds.costs.cumsum(axis=0)
    return bool(np.median((totals == totals.min(axis=1, keepdims=True)).sum(axis=1)) == 1)


def _stepwise(
    algorithm: str, rule: Rule | None, horizon: int, rounds: Rounds, precision: Precision
) -> tuple[str, Fit] | None:
    t = np.arange(1, len(rounds) + 1)
    schedules = [rule.parameters(t)["eta"]] if rule and rule.varies else []
    for rates in (*schedules, t**-0.5, (t + 1) ** -0.5):
        scaled = replace(rounds, costs=(rounds.costs.T * rates).T)
        if np.ptp(rates) and (found := fit(algorithm, {}, horizon, scaled, precision)).complete:
            return (
                "a decreasing rate is applied to each round's costs, and it must multiply the totals",
                found,
            )
    return None
