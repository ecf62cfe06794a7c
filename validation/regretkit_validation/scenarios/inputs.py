"""Tables of costs, or of the experts' errors, that bring faults out. A row is a round."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from regretkit_validation.foreign.rounds import Array

Table = Callable[[Generator, int, int], Array]  # from the numbers of rounds and arms

GRID = 1024  # sums of multiples of 1/GRID are exact, even in float32


def noisy(random: Generator, rounds: int, arms: int) -> Array:
    """Arms of slightly different quality, with some costs and some whole rounds at 0 and at 1."""
    costs = random.uniform(0.35, 0.65, arms) + random.uniform(-0.7, 0.7, (rounds, arms))
    costs[15::31], costs[22::31] = 0, 1
    return np.asarray(np.round(costs.clip(0, 1) * GRID) / GRID)


def balanced(random: Generator, rounds: int, arms: int, levels: int = 4) -> Array:
    """Every arm has the same costs in each block of rounds, in its own order, so the race stays close."""
    block = np.tile(np.linspace(0, 1, levels + 1), 8 // levels)
    blocks = np.broadcast_to(block[:, None], (rounds // len(block) + 1, len(block), arms))
    return random.permuted(blocks, axis=1).reshape(-1, arms)[:rounds]


def faint(random: Generator, rounds: int, arms: int) -> Array:
    """Costs next to 0, then next to 1, which no short decimal or binary fraction holds."""
    costs = 10 ** random.uniform(-6, -1, (rounds, arms))
    costs[rounds // 2 :] = 1 - costs[rounds // 2 :]
    return np.asarray(costs)


def coins(random: Generator, rounds: int, arms: int) -> Array:
    """Costs of 0 or 1, on which totals and means often tie."""
    return np.asarray(random.random((rounds, arms)) < random.uniform(0.3, 0.7, arms), dtype=float)


def scaled(table: Table, scale: float) -> Table:
    return lambda random, rounds, arms: scale * table(random, rounds, arms)


def repeated(rows: Sequence[Sequence[float]], rounds: int, arms: int) -> Array:
    """Rows played in turn. Arms past the end of a row cost what its last one does."""
    pattern = np.array(rows, dtype=float)[:, np.minimum(np.arange(arms), len(rows[0]) - 1)]
    return np.resize(pattern, (rounds, arms))


def switch(rounds: int, arms: int) -> Array:
    """The first arm alone is free for a third of the rounds, and then alone is dear."""
    rows = repeated([[1, 0]], rounds, arms)
    rows[: rounds // 3] = 1 - rows[: rounds // 3]
    return rows


def taking_turns(rounds: int, arms: int) -> Array:
    """One arm costs 0 and the others 1. Its turn passes on, and each turn is twice as long as the last."""
    free = np.log2(np.arange(rounds) + 16).astype(int) % arms
    return np.asarray(np.arange(arms) != free[:, None], dtype=float)


def constant(row: Sequence[float]) -> Table:
    return lambda random, rounds, arms: repeated([row], rounds, arms)


def close_votes(random: Generator, rounds: int, arms: int) -> Array:
    """Experts who err equally often, and then each at a rate of their own."""
    drifting = random.random((rounds // 2, arms)) < random.uniform(0.2, 0.7, arms)
    return np.concatenate([balanced(random, rounds - len(drifting), arms, levels=1), drifting])


def dwindling(random: Generator, rounds: int, arms: int) -> Array:
    """One expert never errs. The others fall in groups, throughout the run, and then mostly vote wrong."""
    times = np.sort(random.integers(0, max(1, rounds - 2), 2 * arms.bit_length()))
    fallen = times[np.minimum(random.geometric(random.uniform(0.25, 0.6), arms), len(times)) - 1]
    fallen[random.integers(arms)] = rounds
    t = np.arange(rounds)[:, None]
    spite = random.random((rounds, arms)) < random.uniform(0.3, 1.3, (rounds, 1))
    return np.asarray((t == fallen) | ((t > fallen) & spite), dtype=float)


def crowd(random: Generator, rounds: int, arms: int) -> Array:
    """One expert is always right, and all the others always wrong."""
    return np.tile(np.arange(arms) != random.integers(arms), (rounds, 1)).astype(float)


def advice(random: Generator, errors: Array) -> Array:
    """Each expert's advice and then the outcome, for a table of who errs."""
    outcomes = random.integers(0, 2, (len(errors), 1))
    return np.concatenate([abs(errors - outcomes), outcomes], axis=1)
