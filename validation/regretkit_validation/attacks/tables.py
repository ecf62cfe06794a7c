"""Kinds of table that are hard at any horizon. Each is named, and made from the number of rounds."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from regretkit_validation.attacks.attack import Attack
from regretkit_validation.foreign import AGAINST
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.scenarios import inputs

Tables = dict[str, Callable[[int], Array]]

WIDE_GAP = "a constant gap: the last arm costs 0 and the others 1"
SWITCH = "a head start, then a switch"
COPY = "play against a copy: each round goes against what a copy of the learner was about to do"


def tables_for(attack: Attack, arms: int) -> Tables:
    if attack.subject.game == "advice":
        return _votes(attack.subject.random, arms, attack.limit.perfect_expert)

    def small_gap(horizon: int, first: bool) -> Array:
        """To keep its bound, a learner must notice this gap within about a third of the game."""
        wanted = 3 * attack.allowed(arms, horizon, horizon / 2) / horizon
        gap = float(np.clip(np.round(wanted * inputs.GRID), 1, inputs.GRID // 2) / inputs.GRID)
        return inputs.repeated([[0, gap]], horizon, arms) if first else _last_is_cheaper(gap, arms, horizon)

    return {
        WIDE_GAP: partial(_last_is_cheaper, 1, arms),
        "a constant gap: the first arm costs 0 and the others a little more": partial(small_gap, first=True),
        "a constant gap: the last arm costs a little less than the others' 1": partial(
            small_gap, first=False
        ),
        SWITCH: partial(inputs.switch, arms=arms),
        COPY: lambda horizon: np.full((horizon, arms), AGAINST),
    }


def _last_is_cheaper(gap: float, arms: int, horizon: int) -> Array:
    rows = np.ones((horizon, arms))
    rows[:, -1] -= gap
    return rows


def _votes(random: Generator, arms: int, perfect_expert: bool) -> Tables:
    experts = np.arange(arms)

    def fall_in_turn(order: Array, horizon: int) -> Array:
        fallen = (order <= np.arange(horizon)[:, None]) & (order < arms - 1)
        return inputs.advice(random, fallen.astype(float))

    def split_evenly(horizon: int) -> Array:
        advice = random.permuted(np.tile(experts % 2, (horizon, 1)), axis=1)
        return np.column_stack([advice, np.full(horizon, AGAINST)])

    def spelled_out(horizon: int) -> Array:
        """While the advice spells out the experts' numbers, one of them is right whatever the outcomes."""
        rows, digits = np.zeros((horizon, arms + 1)), min(arms.bit_length() - 1, horizon)
        rows[:digits, :-1] = (experts >> np.arange(digits)[:, None]) & 1
        rows[:digits, -1] = AGAINST
        return rows

    tables: Tables = {
        WIDE_GAP: lambda horizon: inputs.advice(random, _last_is_cheaper(1, arms, horizon)),
        "the experts fall in turn, from the first": partial(fall_in_turn, experts),
        "the experts fall in turn, from the last": partial(fall_in_turn, experts[::-1]),
        COPY: spelled_out if perfect_expert else split_evenly,
    }
    if not perfect_expert:
        tables[SWITCH] = lambda horizon: inputs.advice(random, inputs.switch(horizon, arms))
    return tables
