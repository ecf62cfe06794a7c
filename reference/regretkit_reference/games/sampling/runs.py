"""Playing runs: a batch at once in floats, or one at a time in certified numbers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.arithmetics.floating import FLOATING, Floating, entry
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, Misplay
from regretkit_reference.games.drawing import drawn_rounds
from regretkit_reference.games.sampling.dealers import Array, Deal, Look
from regretkit_reference.numbers import Real, refine
from regretkit_reference.strategies.bandit import Range

Dealing = Callable[[Generator, int, Look], Iterator[Deal]]
Watch = Callable[[int, Array, Array, Any], None]  # told the round, the play, the costs and a bandit's draws

MAX_RATE = 2**20
# Where totals are rounded, each near tie multiplies that error by the rate.
MAX_ROUNDED_RATE = 32


class Runs(NamedTuple):
    cost: Array  # of each run, with every round's own draws averaged out
    totals: Array  # of shape (arms, runs)


def draw(distribution: Array, uniforms: Array) -> NDArray[np.intp]:
    """An arm for each run; never one whose probability is 0."""
    if distribution.shape[1] < 128:
        ends = distribution.cumsum(axis=0)
    else:  # the same sums, in the order that the cache prefers
        ends = distribution.copy()
        for before, end in pairwise(ends):
            end += before
    arms: NDArray[np.intp] = (ends <= uniforms * ends[-1]).sum(axis=0)
    return arms


def in_floats(
    tuned: Tuned,
    arms: int,
    horizon: int,
    dealing: Dealing,
    runs: int,
    rng: Generator,
    budget: Budget,
    max_rate: float = MAX_RATE,
    floats: Floating = FLOATING,
    watch: Watch = lambda *seen: None,
) -> Runs:
    """Raises `Imprecise` where floats would lose the learner's state."""
    learner, program = tuned.start(arms, horizon, floats), tuned.program(arms, horizon)
    bandit, time_free = tuned.game == "bandit", program.time_free
    cost, totals = np.zeros(runs, dtype=floats.kind), np.zeros((arms, 1))

    def look() -> Array:
        return np.broadcast_to(learner.distribution(), (arms, runs))

    try:
        # A probability may underflow, since it is made afresh from the state in each round.
        with np.errstate(all="raise", under="ignore"):
            for deal in dealing(rng, runs, look):
                totals = totals + deal.costs * deal.rounds
                for _ in range(deal.rounds):
                    budget.check()
                    if learner.t == 1 or not time_free:
                        _check_rates(learner, max_rate)
                    distribution = learner.distribution()
                    cost += floats.mean(distribution, deal.means)
                    arm = draw(distribution, rng.random(runs)) if bandit else None
                    watch(learner.t, distribution, deal.costs, arm)
                    if bandit:
                        learner = _after(learner, arm, entry(deal.costs, arm))
                    else:
                        learner = _after(learner, deal.costs)
    except FloatingPointError as error:
        raise Imprecise(f"floats cannot hold the learner's state: {error}") from None
    if not np.isfinite(cost).all():
        raise Imprecise("in floats the rule is undefined, or plays no distribution")
    return Runs(cost, np.broadcast_to(totals, (arms, runs)))


def _check_rates(learner: Any, max_rate: float) -> None:
    for rate in learner.machine.program.rates:
        with suppress(Misplay):  # the rate may stand in a branch that is not taken
            if not abs(learner.value(rate, {})).max() <= max_rate:
                raise Imprecise("so large a rate would let rounding errors choose the arms")


def _after(learner: Any, *feedback: Any) -> Any:
    """An underflow matters only if it leaves an entry of the state too small to hold."""
    with suppress(FloatingPointError), np.errstate(under="raise"):
        return learner.after(*feedback)
    following = learner.after(*feedback)
    for old, new in zip(learner.state, following.state, strict=True):
        if np.any((abs(new) <= np.finfo(np.result_type(new)).tiny) & (old != 0)):
            raise Imprecise("floats cannot hold the learner's state: an entry underflows")
    return following


def in_balls(
    tuned: Tuned, adversary: Adversary, limits: Range, runs: int, rng: Generator, budget: Budget
) -> Runs:
    """The adversary's rows must lie in the range `limits`."""

    def run(seed: int) -> list[float]:
        return refine(lambda: _path(tuned, adversary, limits, default_rng(seed), budget), budget=budget)

    figures = np.array([run(seed) for seed in rng.integers(2**63, size=runs).tolist()]).T
    return Runs(figures[0], figures[1:])


def _path(tuned: Tuned, adversary: Adversary, limits: Range, rng: Generator, budget: Budget) -> list[float]:
    """The learner's cost in one run, then each arm's."""
    figures = np.zeros(1 + adversary.arms)
    for played in drawn_rounds(tuned, adversary, partial(toss, rng), budget, limits):
        figures += [narrow(played.cost), *map(float, played.costs)]
    return figures.tolist()


def narrow(number: Real) -> float:
    if number.exact is None and number.enclosure().width > 2**-60:
        raise Imprecise("a probability is too uncertain to draw with")
    return float(number)


def toss(rng: Generator, chances: Sequence[Real | Fraction]) -> int:
    if len(chances) == 1:
        return 0
    ends = list(accumulate(narrow(Real.of(chance)) for chance in chances))
    return int(np.searchsorted(ends, rng.random() * ends[-1], side="right"))
