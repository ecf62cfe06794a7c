"""The certified answers to a script."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise
from regretkit_reference.numbers import Real, Reals, refine
from regretkit_validation.vectors.script import Stretch, Turn

Answer = tuple[float, ...]  # the probabilities, or the prediction alone


def answers(
    tuned: Tuned, arms: int, horizon: int, script: Sequence[Stretch], budget: Budget
) -> list[Answer | None]:
    """One for each stretch that is checked."""

    def played() -> Iterator[Answer | None]:
        learner = tuned.start(arms, horizon)
        for move, repeat, tolerance in script:
            feedback = _feedback(tuned, move)
            if tolerance is None:
                yield None
            elif tuned.game == "advice":
                yield (learner.predict(feedback[0]),)
            else:
                yield tuple(map(_decimal, learner.distribution()))
            learner = _after(learner, feedback, repeat, budget)

    return refine(lambda: list(played()), budget=budget)


def advice_of(move: Turn) -> tuple[int, ...]:
    return tuple(abs(move.outcome - int(error)) for error in move.costs)


def _feedback(tuned: Tuned, move: Turn) -> tuple[Any, ...]:
    if tuned.game == "advice":
        return Reals.of(advice_of(move)), move.outcome
    costs = [Fraction(cost) for cost in move.costs]
    return (Reals.of(costs),) if tuned.game == "full" else (move.arm, Real.of(costs[0]))


def _decimal(probability: Real) -> float:
    bounds = probability.enclosure()
    if bounds.width > Fraction(1, 10**17):
        raise Imprecise("an expected value is too uncertain")
    return float(round(bounds.middle, 15))


def _after(learner: Any, feedback: tuple[Any, ...], repeat: int, budget: Budget) -> Any:
    if len(feedback) == 1 and learner.traits.summing:
        return learner.leap(feedback[0] * repeat, repeat)
    for done in range(1, repeat + 1):
        budget.check()
        before, learner = learner, learner.after(*feedback)
        if done == 1 and learner.key() == before.key() is not None:
            return learner.at(learner.state, learner.t + repeat - 1)
    return learner
