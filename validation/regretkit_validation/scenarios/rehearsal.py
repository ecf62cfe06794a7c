"""A few certified rounds of a rule, so that a slip in the rule is not blamed on the learner."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from regretkit_reference.algorithms import Tuned, library_name, tune
from regretkit_reference.errors import InputError, Misplay, Undecided
from regretkit_reference.formula import Call, Number, Term
from regretkit_reference.formula.algebra import replaced
from regretkit_reference.numbers import Reals, precision
from regretkit_validation.foreign.rounds import Array, Rounds
from regretkit_validation.judge.setting import SizedRule, Value
from regretkit_validation.scenarios import inputs

CELLS, BITS = 2000, 128
EXTREMES = [1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 1, 1], [0.5, 0, 1], [1, 1, 1]


def rehearse(known: SizedRule) -> None:
    """Raises `InputError` for a value out of range, or a rule that is undefined or plays no distribution."""
    if not _is_complete(known):
        return
    tune(known.rule, **known.formulas).program(known.arms, known.horizon).round(1)
    if reason := _misplay_at_once(known):
        raise Misplay(reason)


def is_sound(setting: SizedRule) -> bool:
    """A user's rule may well state no range for a parameter, or too wide a one."""
    return setting.is_in_range(claimed=True) and not _misplay_at_once(setting)


def _misplay_at_once(setting: SizedRule) -> str | None:
    """On a few rounds of extreme costs. The library's rules state the range in which they are sound."""
    if library_name(setting.rule):
        return None
    rows = inputs.repeated(EXTREMES, min(len(EXTREMES), setting.horizon), setting.arms)
    if setting.game == "advice":
        rows = np.column_stack([rows.round(), np.zeros(len(rows))])
    return misplay(setting, rows, np.zeros(len(rows), int))


def misplay_in(setting: SizedRule, record: Rounds) -> str | None:
    if record.game == "advice":
        outcomes = record.outcomes[:, None]
        return misplay(setting, np.hstack([abs(record.costs - outcomes), outcomes]), np.zeros(0))
    rows = np.broadcast_to(record.costs.reshape(len(record), -1), record.probabilities.shape)
    return misplay(setting, rows, record.arms)


def misplay(setting: SizedRule, rows: Array, drawn: Array) -> str | None:
    """How the rule itself goes wrong early in this run, if it surely does. A bandit is given the `drawn`."""
    has_vector = any(each.is_vector for each in setting.rule.parameters.values())
    if setting.free or not _is_complete(setting) or (has_vector and any(setting.slack.values())):
        return None  # a prior that was fitted sums only nearly to 1
    try:
        with suppress(Undecided), precision(BITS):
            learner = tuned_as(setting).start(setting.arms, setting.horizon)
            for t, row in enumerate(rows[: max(3, CELLS // setting.arms)].tolist()):
                if setting.game == "advice":
                    learner.predict(advice := Reals.of(row[:-1]))
                    learner = learner.after(advice, row[-1])
                    continue
                played = learner.distribution()
                if setting.game == "full":
                    learner = learner.after(Reals.of(row))
                elif t < len(drawn) and played[arm := int(drawn[t])] > 0:
                    learner = learner.after(arm, row[arm])
                else:
                    break
    except InputError as error:
        return str(error)
    return None


def tuned_as(setting: SizedRule) -> Tuned:
    numbers = {x: as_term(value) for x, value in setting.constants.items()}
    return tune(setting.rule, **{name: replaced(x, numbers) for name, x in setting.formulas.items()})


def _is_complete(known: SizedRule) -> bool:
    parameters = known.rule.parameters.items()
    return all(each.default is not None or name in known.formulas for name, each in parameters)


def as_term(value: Value) -> Term:
    if isinstance(value, tuple):
        return Call("list", tuple(map(as_term, value)))
    short = Fraction(value).limit_denominator(10**6)  # so that a prior still sums to 1
    return Number(short if math.isclose(short, value, rel_tol=1e-14) else Fraction(str(value)))
