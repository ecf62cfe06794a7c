"""How regret grows along an instance. It is only for drawing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from regretkit.formats.cells import Array
from regretkit.instances.draws import draw
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import Imprecise
from regretkit_reference.games.sampling.dealers import dealer_for
from regretkit_reference.games.sampling.runs import MAX_ROUNDED_RATE, in_floats
from regretkit_reference.games.tracing import traced
from regretkit_reference.instance import Block, Table
from regretkit_search.instances import block_costs

POINTS = 200
BANDIT_RUNS = 32


class Course(NamedTuple):
    table: Table  # the costs; those of one run, if they are random
    rounds: Array
    regret: Array  # after each of those rounds
    caption: str = "regret"


def costs_in(block: Block, advice: bool) -> Array:
    cells = block.floats()
    return abs(cells[:, :-1] - cells[:, -1:]) if advice else cells


def reference_course(tuned: Tuned, adversary: Adversary, seed: int = 0) -> Course:
    random = np.random.default_rng(seed)
    if tuned.game == "bandit":
        try:
            return _bandit_course(tuned, adversary, random)
        except Imprecise:  # floats would draw another learner's regret
            return _certified_course(tuned, adversary, seed)
    table = draw(adversary, random)
    pieces = tuple(_pieces(table))
    paid = block_costs(tuned, Table(table.arms, pieces, table.advice))
    totals = accumulate(costs_in(block, table.advice).sum(axis=0) * block.repeat for block in pieces)
    rounds = np.cumsum([block.rounds for block in pieces])
    caption = "regret" if table is adversary else "regret on one draw"
    return Course(table, rounds, paid.cumsum() - [each.min() for each in totals], caption)


def observed_course(table: Table, paid: Array) -> Course:
    """From a learner's cost in every round."""
    costs = np.vstack([np.tile(costs_in(block, table.advice), (block.repeat, 1)) for block in table.blocks])
    rounds = _cuts(table.horizon, 10 * POINTS)[1:]
    regret = paid.cumsum() - costs.cumsum(axis=0).min(axis=1)
    return Course(table, rounds, regret[rounds - 1], "regret in one run")


def _cuts(length: int, pieces: int) -> Array:
    return np.unique(np.linspace(0, length, pieces + 1).round().astype(np.int64))


def _pieces(table: Table) -> Iterator[Block]:
    """Every block gets its share of the points, however short it is."""
    pieces = max(1, POINTS // max(1, sum(block.rounds > 1 for block in table.blocks)))
    for block in filter(lambda block: block.rounds, table.blocks):
        if block.repeat > 1:
            counts = np.diff(_cuts(block.repeat, max(1, min(pieces, 10**7 // block.cells.size))))
            yield from (replace(block, repeat=count) for count in counts.tolist())
        else:
            spans = pairwise(_cuts(len(block.cells), pieces))
            yield from (replace(block, cells=block.cells[start:stop]) for start, stop in spans)


def _bandit_course(tuned: Tuned, adversary: Adversary, random: Generator) -> Course:
    arms, horizon = adversary.arms, adversary.horizon
    dealer = dealer_for(adversary) or dealer_for(draw(adversary, random))
    assert dealer is not None
    regrets, means = np.zeros((arms, BANDIT_RUNS)), [0.0]  # against each arm in each run; after each round
    one_run = np.zeros((0 if isinstance(adversary, Table) else horizon, arms))

    def watch(t: int, chances: Array, costs: Array, drawn: object) -> None:
        regrets[:] += (chances * costs).sum(axis=0) - costs
        means.append(regrets.max(axis=0).mean())
        one_run[t - 1 : t] = costs[:, 0]

    in_floats(
        tuned, arms, horizon, dealer.deals, BANDIT_RUNS, random, UNLIMITED, MAX_ROUNDED_RATE, watch=watch
    )
    rounds = _cuts(horizon, 10 * POINTS)[1:]
    table = adversary if isinstance(adversary, Table) else Table.of(Block(one_run))
    return Course(table, rounds, np.array(means)[rounds], f"regret, mean of {BANDIT_RUNS} runs")


def _certified_course(tuned: Tuned, adversary: Adversary, seed: int) -> Course:
    rounds = traced(tuned, adversary, 3, seed, UNLIMITED)
    table = Table.of(Block(np.array([list(map(float, each.costs)) for each in rounds])))
    return observed_course(table, np.array([float(each.cost) for each in rounds]))
