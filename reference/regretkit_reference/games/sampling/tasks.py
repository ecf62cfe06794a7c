"""Sampling as tasks. The seed alone fixes each, and they are read in order, so workers change no result."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.random import default_rng

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import INLINE, Budget, Cores, Inline
from regretkit_reference.errors import InputError
from regretkit_reference.games.rounds import MAX_BRANCHES
from regretkit_reference.games.sampling.black_box import BlackBox
from regretkit_reference.games.sampling.dealers import UNIT, Array, Dealer, Limits, dealer_for
from regretkit_reference.games.sampling.rehearsal import floats_stray
from regretkit_reference.games.sampling.runs import MAX_RATE, MAX_ROUNDED_RATE, Runs, in_balls, in_floats

Sampled = tuple[Runs, Array | None]  # with `Dealer.bests`

# Work is counted in cells: one arm in one round of one run, in floats.
_TASK_CELLS = 2**24
_SINGLE_CELLS = 512  # what a cell costs when runs are played one at a time
_ROUND_CELLS = 2**12  # what NumPy's calls cost in each round
_COMPILING_CELLS = 2**21
_NARROW, _WIDE = 2**11, 2**14  # entries of an array: enough to outweigh a NumPy call, and to fill the cache
_HELD = 2**20  # figures that one task returns


@dataclass(frozen=True)
class Sampler:
    """A way to play runs. With no dealer, they are played in certified numbers."""

    learner: Tuned | BlackBox
    adversary: Adversary
    dealer: Dealer | None
    limits: Limits

    @property
    def batched(self) -> bool:
        return self.dealer is not None and isinstance(self.learner, Tuned)

    @property
    def cells(self) -> int:
        """The work of one run."""
        return self.adversary.arms * max(1, self.adversary.horizon) * (1 if self.batched else _SINGLE_CELLS)

    @property
    def width(self) -> int:
        return max(32, _WIDE // self.adversary.arms) if self.batched else 4

    def sizes(self, runs: int, growth: int) -> Iterator[int]:
        """The runs of each task: few at first, and `growth` times more after every second task."""
        most = max(self.width, min(_TASK_CELLS // self.cells, _HELD // self.adversary.arms))
        size = max(self.width * _NARROW // _WIDE, most // 32, min(16, self.width))
        for index in count(1):
            if runs <= 0:
                return
            yield min(size, runs)
            runs, size = runs - size, min(most, size if index % 2 else growth * size)

    def task(self, runs: int, seed: int, index: int, budget: Budget) -> Sampled:
        rng = default_rng([index, self.dealer is None, seed])
        learner, dealer = self.learner, self.dealer
        arms, horizon = self.adversary.arms, self.adversary.horizon
        if dealer is None:
            assert isinstance(learner, Tuned)
            return in_balls(learner, self.adversary, self.limits.entry, runs, rng, budget), None
        bests = dealer.bests(rng, max(runs, min(runs * self.cells // (32 * arms), _HELD // arms)))
        if isinstance(learner, BlackBox):
            return learner.runs(arms, horizon, dealer, runs, rng, budget), bests
        rate = MAX_RATE if self.limits.whole and learner.game == "full" else MAX_ROUNDED_RATE
        play: Callable[..., Runs] = in_floats
        if runs * self.cells + _ROUND_CELLS * horizon > _COMPILING_CELLS:
            from regretkit_reference.games.sampling.compiled import in_machine_code as play
        parts = [
            play(learner, arms, horizon, dealer.deals, min(self.width, runs - done), rng, budget, rate)
            for done in range(0, runs, self.width)
        ]
        return Runs(*map(np.hstack, zip(*parts, strict=True))), bests

    def results(
        self, runs: int, growth: int, seed: int, budget: Budget, executor: Executor
    ) -> Generator[Sampled, None, None]:
        sizes = enumerate(self.sizes(runs, growth))
        executor = INLINE if isinstance(self.learner, BlackBox) else executor
        pending: deque[Future[Sampled]] = deque()
        try:
            for finished in count():
                budget.check()
                while len(pending) < _ahead(executor, finished) and (task := next(sizes, None)):
                    index, size = task
                    pending.append(executor.submit(self.task, size, seed, index, budget))
                if not pending:
                    return
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def _ahead(executor: Executor, finished: int) -> int:
    """How many tasks to have under way. A cluster does not say its size, so it is given ever more."""
    if isinstance(executor, Inline):
        return 1
    return executor.jobs if isinstance(executor, Cores) else min(4 + finished, 256)


def samplers(learner: Tuned | BlackBox, adversary: Adversary) -> list[Sampler]:
    """The ways to play that are sound, fastest first."""
    dealer = dealer_for(adversary)
    limits = dealer.limits() if dealer else None
    if isinstance(learner, BlackBox):
        if limits is None:
            raise InputError("an implementation can be sampled only against the kit's own adversaries")
        return [Sampler(learner, adversary, dealer, limits)]
    low, high = entry = limits.entry if limits and not adversary.advice else UNIT
    total = low * adversary.horizon, high * adversary.horizon
    known = limits or Limits(total, total, regret=(-total[1], total[1]))
    certified = Sampler(
        learner, adversary, None, replace(known, cost=total, entry=entry, choices=MAX_BRANCHES)
    )
    # A deterministic rule stakes all on a tie, which the rounding of long sums could make or break.
    if limits is None or learner.game == "advice" or (learner.deterministic and not limits.whole):
        return [certified]
    if floats_stray(learner, adversary.arms, adversary.horizon):
        return [certified]
    return [Sampler(learner, adversary, dealer, limits), certified]
