"""Values for a rule's parameters, chosen by what they do to its play."""

import math
import random
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from regretkit_reference.algorithms.rule import Parameter
from regretkit_reference.formula import Call, Number, Term
from regretkit_reference.formula.algebra import ONE, distinct_parts
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge.setting import SizedRule, Value, constant
from regretkit_validation.scenarios.pace import frozen, pace
from regretkit_validation.scenarios.rehearsal import is_sound

_DECIMALS = [float(f"{digits}e{power}") for power in range(-6, 3) for digits in (1, 1.5, 2, 3, 5, 7)]
LADDER = sorted({*_DECIMALS, *(1 - x for x in _DECIMALS if 1e-4 <= x < 0.3)})
SHARES = 1.0, 0.5, 0.75  # of a vector's value, for the arms in turn
FACTORS = 1 / 3, 1 / 2, 1, 2, 4


def is_whole(parameter: Parameter) -> bool:
    """Whether it counts something, going by its default."""
    if isinstance(parameter.default, Number):
        return parameter.default.value.denominator == 1 and parameter.default.value > 2
    parts = distinct_parts(parameter.default) if parameter.default else []
    return any(isinstance(x, Call) and x.function in ("floor", "ceil") for x in parts)


def is_share(parameter: Parameter) -> bool:
    """Whether it is at most 1, or its default keeps it so. Code may well take it to be at most 1/2."""
    capped = isinstance(parameter.default, Call) and parameter.default.function == "min"
    return capped or any(each.ascending().right == ONE for each in parameter.given)


def chosen(known: SizedRule, names: Collection[str], strength: float | None) -> SizedRule:
    """With these parameters at values under which its `pace` is about the strength, or at their defaults.

    The one that sets the pace is solved for. Below a strength of 1 the others are varied too. Any that are
    neither known nor named stand at their defaults.
    """
    rule = known.rule
    usual = frozen(rule, max(known.arms, 2), known.horizon)
    defaults = {name: each.default or constant(name) for name, each in rule.parameters.items()}
    setting = replace(
        known, formulas={**defaults, **known.formulas}, constants={**_fillers(known), **known.constants}
    )
    if strength is None:
        first = setting.parameters()
        return _with(setting, {name: _plain(first[name]) for name in names})
    values = {name: float(np.mean(usual.constants[usual.formulas[name]])) for name in names}
    varied = {
        name: _varied(rule.parameters[name], x, f"{name} {known.arms} {strength}", bold=known.arms % 2 == 1)
        for name, x in values.items()
    }
    tries = [varied] * (strength < 1) + [
        {name: _tame(rule.parameters[name], x) for name, x in values.items()},
        values,
    ]
    options = (
        _with(setting, {name: _spread(usual, name, x, known.arms) for name, x in each.items()})
        for each in tries
    )
    setting = next((each for each in options if is_sound(each)), _with(setting, dict(values)))
    return _at_pace(setting, usual, names, strength) if names and known.arms > 1 else setting


def _fillers(known: SizedRule) -> dict[Term, Value]:
    return {constant(name): 0.125 for name, each in known.rule.parameters.items() if each.default is None}


def _plain(value: float | Array) -> Value:
    return tuple(np.asarray(value).tolist()) if np.ndim(value) else float(value)


def _with(setting: SizedRule, values: dict[str, Value]) -> SizedRule:
    symbols = {name: constant(name, setting.rule.parameters[name].is_vector) for name in values}
    entries = {
        symbols[name]: (x,) * setting.arms
        if setting.rule.parameters[name].is_vector and not isinstance(x, tuple)
        else x
        for name, x in values.items()
    }
    return replace(setting, formulas={**setting.formulas, **symbols}).at(entries)


def _tame(parameter: Parameter, value: float) -> float:
    """A share of 1 would leave nothing to learn."""
    return 0.5 if is_share(parameter) and value >= 1 else value


def _varied(parameter: Parameter, value: float, seed: str, bold: bool) -> float:
    """A `bold` share is large enough to show in draws."""
    value, factor = _tame(parameter, value), random.Random(seed).choice(FACTORS)
    if is_whole(parameter):
        return float(max(round(min(value, 12) * factor), 2))
    if is_share(parameter) and value < 0.2 and bold:
        return 0.2
    if is_share(parameter) and value > 0.5:
        return 1 - float(f"{min((1 - value) * factor, 0.5):.2g}")
    return float(f"{min(value * factor, 0.5 if is_share(parameter) else math.inf):.2g}")


def _spread(usual: SizedRule, name: str, value: float, arms: int) -> Value:
    """A vector differs by arm, and sums to 1 if its default does."""
    if not usual.rule.parameters[name].is_vector:
        return value
    entries = value * np.resize(SHARES, arms)
    default = np.broadcast_to(usual.constants[usual.formulas[name]], usual.arms)
    return _plain(entries / entries.sum() if np.isclose(default.sum(), 1, rtol=1e-12) else entries)


def _at_pace(setting: SizedRule, usual: SizedRule, names: Collection[str], strength: float) -> SizedRule:
    def at(name: str, value: float) -> SizedRule:
        return _with(setting, {name: _spread(usual, name, value, setting.arms)})

    def response(name: str) -> float:
        """The power of the parameter that the pace goes by, near its default."""
        here = min(float(np.mean(usual.constants[usual.formulas[name]])), 0.4)
        slow, fast = (pace(at(name, value)) for value in (here / 4, here))
        return math.log(fast / slow, 4) if 0 < slow < math.inf and 0 < fast < math.inf else 0.0

    responses = {name: response(name) for name in names if not is_whole(setting.rule.parameters[name])}
    rate = max(responses, key=lambda name: round(abs(responses[name]), 1), default=None)
    if rate is None or abs(responses[rate]) < 0.35:
        return setting
    rises, ladder = responses[rate] > 0, LADDER
    if is_share(setting.rule.parameters[rate]):
        ladder = [x for x in LADDER if (x <= 0.5 if rises else 0.25 <= x < 1)]
    elif rises:
        ladder = [x for x in LADDER if x <= max(2, strength)]
    ladder = ladder if rises else ladder[::-1]
    place = bisect_left(ladder, 0.95 * strength, hi=len(ladder) - 1, key=lambda value: pace(at(rate, value)))
    nearest = sorted(range(len(ladder)), key=lambda other: abs(other - place))
    return next((each for other in nearest if is_sound(each := at(rate, ladder[other]))), setting)
