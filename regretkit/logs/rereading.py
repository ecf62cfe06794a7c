"""Other ways to read a bandit's log, which tell a slip in the logging from a fault in the learner."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regretkit.logs.reading import Log
from regretkit_validation.foreign.rounds import Rounds


@dataclass(frozen=True)
class _Reread:
    """Rounds that can be read any number of times."""

    read: Callable[[], Iterator[Rounds]]

    def __iter__(self) -> Iterator[Rounds]:
        return self.read()


def other_readings(log: Log) -> Iterator[tuple[str, Iterable[Rounds]]]:
    """Each with what the log would then be."""
    if log.roles.columns.keys() & {"p", "propensity"}:
        yield (
            "each row holds the probabilities from after that round's update; "
            "write those that the arm was drawn from",
            _Reread(partial(_moved_down, log)),
        )
    if "propensity" in log.roles.columns and log.arms.count == 2:
        for arm, which in enumerate(("first", "second")):
            yield (
                f"its probability is always the {which} arm's; write the played arm's, or both as p0 and p1",
                _Reread(partial(_of_one_arm, log, arm)),
            )


def _moved_down(log: Log) -> Iterator[Rounds]:
    """No bandit learner can see its draw coming, so probabilities that answer it are from after it."""
    above = np.full(log.arms.count, 1 / log.arms.count)
    for part in log.replay("bandit"):
        yield replace(part, probabilities=np.vstack([above, part.probabilities[:-1]]))
        above = part.probabilities[-1]


def _of_one_arm(log: Log, arm: int) -> Iterator[Rounds]:
    for part in log.replay("bandit"):
        shown = np.fmax.reduce(part.probabilities, axis=1)
        yield replace(part, probabilities=np.roll(np.column_stack([shown, 1 - shown]), arm, axis=1))
