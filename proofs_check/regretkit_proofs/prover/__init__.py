"""Untrusted searches for the proof of a real inequality, and for a point at which it fails.

Each takes givens, and the names of the symbols that are integers. Each returns None once its budget is spent.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from regretkit_proofs.kernel.real import Certificate, opening
from regretkit_proofs.prover.explanation import Line, explain
from regretkit_proofs.prover.numeric import BITS
from regretkit_proofs.prover.refuter import PointFinder
from regretkit_proofs.prover.search import DEAD_ENDS, ProofSearch
from regretkit_proofs.prover.witnesses import Rationals
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import OutOfTime
from regretkit_reference.formula import Comparison, parse_comparison
from regretkit_reference.numbers import precision

__all__ = ["Decision", "Line", "counterexample", "decide", "derive", "example", "explain"]

PATIENCE = 300  # seconds, when the budget sets no limit
Given = Sequence[Comparison]


@dataclass(frozen=True)
class Decision:
    """Undecided if it has neither."""

    certificate: Certificate | None = None
    point: Rationals | None = None


class _Refuted(Exception):
    pass


def derive(
    goal: Comparison, given: Given = (), integers: frozenset[str] = frozenset(), budget: Budget = UNLIMITED
) -> Certificate | None:
    """A certificate for the kernel's `check`."""
    return _derive(goal, given, integers, _bounded(budget), lambda: None)


def counterexample(
    goal: Comparison, given: Given = (), integers: frozenset[str] = frozenset(), budget: Budget = UNLIMITED
) -> Rationals | None:
    """A point, confirmed by `holds_at`, where the givens hold and the goal is false or undefined."""
    budget = _bounded(budget)
    with suppress(OutOfTime):
        for point in PointFinder(goal, given, integers, budget).attempts():
            if point is not None:
                return point
            budget.check()
    return None


def example(
    given: Given, integers: frozenset[str] = frozenset(), budget: Budget = UNLIMITED
) -> Rationals | None:
    """A simple point that satisfies the givens. It returns at once if they can be shown to conflict."""
    return decide(parse_comparison("0 < 0"), given, integers, budget).point


def decide(
    goal: Comparison, given: Given = (), integers: frozenset[str] = frozenset(), budget: Budget = UNLIMITED
) -> Decision:
    """Both searches by turns, with a fifth of the time for the counterexample."""
    budget = _bounded(budget)
    attempts = PointFinder(goal, given, integers, budget).attempts()
    resume = time.monotonic()

    def refute() -> None:
        nonlocal resume
        while (start := time.monotonic()) >= resume:
            if (point := next(attempts, None)) is not None:
                raise _Refuted(point)
            resume = time.monotonic() + 4 * (time.monotonic() - start) + 1e-3

    try:
        refute()
        if (certificate := _derive(goal, given, integers, budget, refute)) is not None:
            return Decision(certificate)
        for point in attempts:
            if point is not None:
                return Decision(point=point)
            budget.check()
    except _Refuted as found:
        return Decision(point=found.args[0])
    except OutOfTime:
        pass
    return Decision()


def _derive(
    goal: Comparison, given: Given, integers: frozenset[str], budget: Budget, pause: Callable[[], None]
) -> Certificate | None:
    with suppress(OutOfTime, *DEAD_ENDS), precision(BITS):
        steps = ProofSearch(opening(goal, given, integers), budget, pause).run()
        return None if steps is None else Certificate(tuple(steps))
    return None


def _bounded(budget: Budget) -> Budget:
    return Budget.of(PATIENCE) if budget == UNLIMITED else budget
