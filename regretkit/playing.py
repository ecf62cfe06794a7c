"""The reference algorithms, played round by round with plain lists."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any, TypeVar

import numpy as np
from flint import arb, ctx

from regretkit.formats.rule_files import Algorithm, Parameters, tuned_of
from regretkit_reference.algorithms import Formula, Tuned
from regretkit_reference.errors import Imprecise, InputError
from regretkit_reference.instance import Block
from regretkit_reference.numbers import Enclosure, Real, Reals, bare, precision, refine
from regretkit_reference.numbers.precision import MAX_BITS

SURE_BITS = 70  # of a distribution, before it is rounded to floats
ERROR = 2.0**-SURE_BITS
_CATCHING_UP = 4  # past rounds that a more precise copy of the state plays in each round
_WAITING_ROWS = 256

Answer = TypeVar("Answer")


class _Playing:
    """A mutable shell around a learner's immutable state."""

    def __init__(self, tuned: Tuned, arms: int, horizon: int, seed: int | None) -> None:
        self.tuned, self.arms, self.horizon = tuned, arms, horizon
        self.rounds = 0
        self._random = Random(seed)
        self._state = tuned.start(arms, horizon)
        self._bits = 0  # raised above the usual precision only when that proves too low
        self._cost = Real.of(0)
        traits = self._state.traits
        # Sums and products lose only a few bits in all. Any other rule may have to be replayed.
        keeps_its_bits = traits.increments and (traits.summing or traits.continuous)
        self._history: list[tuple[Any, ...]] | None = None if keeps_its_bits else []
        self._copy: Any = None  # the same learner with twice the bits, while it catches up

    @property
    def cost(self) -> Enclosure:
        """So far. With full feedback it is the expectation over the learner's draws."""
        return self._cost.enclosure()

    def _rebuilt(self) -> Any:
        """The present state, made afresh at the working precision."""
        state = self.tuned.start(self.arms, self.horizon)
        if self._history is None:
            return state.at(self._state.state, self._state.t)
        for feedback in self._history:
            state = state.after(*feedback)
        return state

    def _told(self, *feedback: Any) -> None:
        self._state = self._surely(lambda state: state.after(*feedback))
        self.rounds += 1
        if self._history is not None:
            self._history.append(feedback)
            if self._copy is not None:
                self._catch_up(self._history)

    def _prepare(self, uncertainty: arb) -> None:
        """Begin a replay once half of the spare bits are lost, so that no one round has to make all of it."""
        bits = self._bits or ctx.prec
        if self._copy is None and 2 * bits <= MAX_BITS and uncertainty > arb(2) ** -((bits + SURE_BITS) // 2):
            with precision(2 * bits):
                self._copy, self._bits = self.tuned.start(self.arms, self.horizon), bits

    def _catch_up(self, history: list[tuple[Any, ...]]) -> None:
        with precision(2 * self._bits), suppress(Imprecise):  # a tie is left for a whole replay to settle
            for feedback in history[self._copy.t - 1 : self._copy.t - 1 + _CATCHING_UP]:
                self._copy = self._copy.after(*feedback)
        if self._copy.t > self.rounds:
            self._state, self._bits, self._copy = self._copy, 2 * self._bits, None

    def _surely(self, question: Callable[[Any], Answer]) -> Answer:
        """The answer for the present state, at a precision that is high enough."""

        def again() -> Answer:
            self._state, self._bits, self._copy = self._rebuilt(), ctx.prec, None
            return question(self._state)

        try:
            if not self._bits:
                return question(self._state)
            with precision(self._bits):
                return question(self._state)
        except Imprecise:
            return refine(again, start=2 * max(self._bits, ctx.prec))

    def _numbers(self, numbers: Any, what: str, count: int) -> list[Any]:
        """Floats as they are, and any other numbers as Fractions."""
        try:
            plain = numbers.tolist() if hasattr(numbers, "tolist") else list(numbers)
            if set(map(type, plain)) != {float} or math.isnan(sum(plain)):
                plain = [Fraction(*_item(number).as_integer_ratio()) for number in plain]
        except (AttributeError, OverflowError, TypeError, ValueError):
            raise self._refusal(f"{what} must be {count} finite number{'s' * (count > 1)}") from None
        if len(plain) != count:
            raise self._refusal(f"{what} must be {count} numbers, one an arm, not {len(plain)}")
        if min(plain) < 0 or max(plain) > 1:
            raise self._refusal(f"{what} must lie in [0, 1]")
        return plain

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"in round {self.rounds + 1}, {cause}")


def _item(number: Any) -> Any:
    return number.item() if hasattr(number, "item") else number


class _Drawing(_Playing):
    _played: Reals | None = None

    def _distribution(self) -> Reals:
        if self._played is None:
            self._played, uncertainty = self._surely(_narrow_distribution)
            if self._history is not None:
                self._prepare(uncertainty)
        return self._played

    def probabilities(self) -> list[float]:
        """The chance of each arm in this round, right to a float's precision or to 1e-21."""
        values = self._distribution().values
        balls = values if set(map(type, values)) == {arb} else map(bare.ball, values)
        return list(map(abs, map(float, balls)))

    def distribution(self) -> list[Enclosure]:
        """The same, as certified bounds."""
        return [chance.enclosure() for chance in self._distribution()]

    def sample(self) -> int:
        """An arm, drawn with those chances."""
        return self._random.choices(range(self.arms), self.probabilities())[0]


def _narrow_distribution(state: Any) -> tuple[Reals, arb]:
    distribution: Reals = state.distribution()
    if not (uncertainty := bare.ball(reduce(operator.add, distribution.values)).rad()) < ERROR:
        raise Imprecise("the distribution is too uncertain")
    return distribution, uncertainty


class _Informed(_Playing):
    """Sees every arm's cost, and so knows its regret."""

    def __init__(self, tuned: Tuned, arms: int, horizon: int, seed: int | None) -> None:
        super().__init__(tuned, arms, horizon, seed)
        self._counted = Reals.of([0] * arms)
        self._floats: list[list[float]] = []  # rows that wait to be added up together

    @property
    def best(self) -> Enclosure:
        return self._totals().min().enclosure()

    @property
    def regret(self) -> Enclosure:
        return (self._cost - self._totals().min()).enclosure()

    def _totals(self) -> Reals:
        if self._floats:
            self._counted += Block(np.array(self._floats)).sums(advice=False).reals()
            self._floats.clear()
        return self._counted

    def _rebuilt(self) -> Any:
        if not self._state.traits.summing:
            return super()._rebuilt()
        return self.tuned.start(self.arms, self.horizon).leap(self._totals(), self.rounds)

    def _paid(self, cost: Real, costs: list[Any]) -> None:
        self._cost += cost
        if type(costs[0]) is not float:
            self._counted += Reals.of(costs)
            return
        self._floats.append(costs)
        if len(self._floats) == _WAITING_ROWS:
            self._totals()


class FullFeedback(_Drawing, _Informed):
    def answer(self, advice: Sequence[Answer]) -> Answer:
        """The answer of an expert drawn with this round's chances. Answers may be of any kind."""
        if len(advice) != self.arms:
            raise self._refusal(f"there must be {self.arms} answers, one an expert, not {len(advice)}")
        return advice[self.sample()]

    def update(self, costs: Iterable[Any]) -> None:
        plain, distribution = self._numbers(costs, "the costs", self.arms), self._distribution()
        # Arb holds a float exactly. Once the chances are balls anyway, that is quicker than a rational.
        traits = self._state.traits
        quick = traits.continuous and type(plain[0]) is float and type(distribution.values[0]) is arb
        row = Reals(map(arb, plain)) if quick else Reals.of(plain)
        if quick and traits.summing and not self._bits:  # the interpreter is not needed to add a row
            self._state, self.rounds = self._state.leap(row, 1), self.rounds + 1
        else:
            self._told(row)
        self._paid(distribution.dot(row), plain)
        self._played = None


class Advised(_Informed):
    @property
    def mistakes(self) -> int:
        return int(self.cost.lower)

    def predict(self, advice: Iterable[Any]) -> int:
        votes = Reals.of(self._binary(advice, "the advice", self.arms))
        return int(self._surely(lambda state: state.predict(votes)))

    def update(self, advice: Iterable[Any], outcome: Any) -> None:
        votes = self._binary(advice, "the advice", self.arms)
        (truth,) = self._binary([outcome], "the outcome", 1)
        mistake = Real.of(int(self.predict(votes) != truth))
        self._told(Reals.of(votes), truth)
        self._paid(mistake, [int(vote != truth) for vote in votes])

    def _binary(self, numbers: Iterable[Any], what: str, count: int) -> list[int]:
        votes = self._numbers(numbers, what, count)
        if any(vote not in (0, 1) for vote in votes):
            raise self._refusal(f"{what} must be 0 or 1")
        return list(map(int, votes))


class Bandit(_Drawing):
    def update(self, arm: int, cost: Any) -> None:
        if not hasattr(arm, "__index__") or not 0 <= operator.index(arm) < self.arms:
            raise self._refusal(f"the arm must be a whole number from 0 to {self.arms - 1}, not {arm!r}")
        seen = Real.of(self._numbers([cost], "the cost", 1)[0])
        self._told(operator.index(arm), seen)
        self._cost, self._played = self._cost + seen, None


def learner(
    algorithm: Algorithm,
    arms: int,
    horizon: int | None = None,
    *,
    parameters: Parameters | None = None,
    seed: int | None = None,
    **named: Formula | None,
) -> Any:
    """A fresh `FullFeedback`, `Bandit` or `Advised` learner. `horizon` is needed if a formula uses T."""
    tuned = tuned_of(algorithm, parameters, named)
    for name, size in ("arms", arms), ("horizon", 1 if horizon is None else horizon):
        if not hasattr(size, "__index__") or size < 1:
            raise InputError(f"{name} must be a whole number from 1, not {size!r}")
    for name, formula in tuned.parameters.items():
        if horizon is None and "T" in formula.symbols():
            raise InputError(f"{name} = {formula} depends on T; give the horizon, or another {name}")
    rule = tuned.rule
    lines = (*rule.start, *rule.play, *rule.update)
    if horizon is None and any("T" in line.formula.symbols() for line in lines):
        raise InputError(f"{rule} depends on T; give the horizon")
    kind: Any = {"full": FullFeedback, "bandit": Bandit, "advice": Advised}[tuned.game]
    return kind(tuned, int(arms), int(horizon or 0), seed)
