"""The terms that the interpreter runs: a recurrence's own, with the game's definitions and checks put in."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from regretkit_reference.algorithms.code import for_each_arm
from regretkit_reference.algorithms.recurrence import Recurrence
from regretkit_reference.algorithms.signs import Signs
from regretkit_reference.algorithms.traits import Traits
from regretkit_reference.formula import Call, Term, call
from regretkit_reference.formula.algebra import ZERO, distinct_parts, factors, product_of, replaced, rewritten
from regretkit_reference.formula.vocabulary import (
    ADVICE,
    ARM,
    BIT,
    CHECKED,
    COST,
    DRAWN,
    ENTRY,
    KEPT,
    LOSS,
    MEAN,
    OUTCOME,
    POWER,
    RAISED,
    RESCALED,
    is_vector,
    names_in,
)

ERRORS = ADVICE * (1 - 2 * OUTCOME) + OUTCOME  # the experts' costs


@dataclass(frozen=True)
class Lowered:
    """`start` and `update` have a term for each name of `state`."""

    state: tuple[Term, ...]
    start: tuple[Term, ...]
    play: Term
    update: tuple[Term, ...]
    estimate: Term | None


def lowered(recurrence: Recurrence, traits: Traits, signs: Signs) -> Lowered:
    if recurrence.game == "advice":
        play = call(BIT, recurrence.play)
        told = {COST: ERRORS, LOSS: call("abs", recurrence.play - OUTCOME)}
        recurrence = recurrence.with_values(told)
    else:
        play = for_each_arm(recurrence.play)
        recurrence = recurrence.with_values({LOSS: call(MEAN, play, COST)})
        recurrence = recurrence.mapped(_Sifter(recurrence.play, signs.in_play(recurrence)).sifted)
        play = play if traits.legal else call(CHECKED, play)

    def kept(name: Term, x: Term) -> Term:
        return call(RESCALED if name in traits.scale_free else KEPT, _shaped(name, x))

    state = tuple(recurrence.start)
    return Lowered(
        state,
        tuple(_shaped(name, recurrence.start[name]) for name in state),
        play,
        tuple(kept(name, recurrence.update[name]) for name in state),
        recurrence.estimate and for_each_arm(recurrence.estimate),
    )


def with_powers(recurrence: Recurrence, signs: Signs) -> Recurrence:
    """Such a root is defined even where its argument cannot be told from 0."""
    signs = signs.in_play(recurrence)

    def marked(x: Call) -> Term:
        if x.function in ("sqrt", "**") and not signs.is_constant(x) and signs.is_nonnegative(x.arguments[0]):
            return call(POWER, *x.arguments, *[Fraction(1, 2)] * (x.function == "sqrt"))
        return x

    return recurrence.mapped(lambda x: rewritten(x, marked))


def _shaped(name: Term, x: Term) -> Term:
    return for_each_arm(x) if is_vector(name) else x


class _Sifter:
    """Works out drawn(i)*x at the arm drawn alone, so it is 0 even where a float in x has underflowed."""

    def __init__(self, play: Term, signs: Signs) -> None:
        self.played, self.signs = set(distinct_parts(play)), signs
        self.sifted = cache(self._sifted)

    def _sifted(self, x: Term) -> Term:
        if DRAWN not in names_in(x) or not isinstance(x, Call):
            return x
        if x.function == "solve":  # an equation for each arm must stay entrywise
            return replaced(x, {DRAWN: self.sifted(DRAWN)})
        if (amount := self._amount(x)) is not None:
            return call(RAISED, ZERO, amount, ARM)
        if x.function in ("+", "-") and (amount := self._amount(x.arguments[1])) is not None:
            before, amount = x.arguments[0], amount if x.function == "+" else -amount
            # This works out `before` at every arm, even in a branch that only some of them take.
            if self.signs.is_defined(before):
                return call(RAISED, self.sifted(before), amount, ARM)
        return Call(x.function, tuple(map(self.sifted, x.arguments)))

    def _amount(self, x: Term) -> Term | None:
        """What x is at the arm drawn, if it is 0 at the others."""
        if (DRAWN, 1) not in factors(x):
            return None
        rest = product_of(part for part in factors(x) if part != (DRAWN, 1))
        return self._at_drawn(rest) if DRAWN not in names_in(rest) and self.signs.is_defined(rest) else None

    def _at_drawn(self, x: Term) -> Term:
        if not is_vector(x):
            return x
        if isinstance(x, Call) and x.function in ("+", "-", "*", "/", "neg") and x not in self.played:
            return Call(x.function, tuple(map(self._at_drawn, x.arguments)))
        return call(ENTRY, x, ARM)
