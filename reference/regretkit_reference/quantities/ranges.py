"""Where a term of one run surely lies, which is what a confidence interval rests on."""

from fractions import Fraction
from functools import cache, reduce
from itertools import product

from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.claim import COMPARATOR, MEANS, watched
from regretkit_reference.errors import Imprecise, OutOfReach, Undefined
from regretkit_reference.formula import Call, Number, Term, call
from regretkit_reference.formula.algebra import ONE, factors, linear_in, product_of, replaced
from regretkit_reference.formula.evaluation import FUNCTIONS
from regretkit_reference.formula.terms import MIRRORED
from regretkit_reference.formula.vocabulary import (
    ADVICE,
    COST,
    DRAWN,
    LOSS,
    OUTCOME,
    SEEN,
    TO_DISTRIBUTION,
    K,
    T,
    i,
    is_vector,
    t,
    vector,
)
from regretkit_reference.numbers import Enclosure, Real
from regretkit_reference.quantities.match import Match

Range = tuple[Real, Real]

_UNIT = Real.of(0), Real.of(1)
_IN_UNIT = (*MIRRORED, "and", "or", "vote", *TO_DISTRIBUTION)
_RISING = ("+", "min", "max", "exp", "log", "log2", "sqrt", "floor", "ceil", "e")
_PLAYED = vector("the play")
_DISTRIBUTIONS = (_PLAYED, DRAWN, COMPARATOR)


def sure_range(match: Match, x: Term, costs: tuple[Fraction, Fraction]) -> Enclosure:
    """At every arm, and in every run in which each cost lies within `costs`."""
    try:
        low, high = _Ranges(match, x, costs).whole
        return Enclosure(low.enclosure().lower, high.enclosure().upper)
    except (Imprecise, Undefined, OutOfReach):
        raise OutOfReach(f"no bounds are known on {x!s:.120}, so sampling cannot bound its mean") from None


class _Ranges:
    def __init__(self, match: Match, x: Term, costs: tuple[Fraction, Fraction]) -> None:
        rule = watched(match.tuned.rule, [x])
        arms, horizon = Real.of(match.adversary.arms), Real.of(match.adversary.horizon)
        self.recurrence, self.horizon = written_out(rule.rule), horizon
        self.formulas = {
            match.tuned.rule.parameters[name].symbol: y for name, y in match.tuned.parameters.items()
        }
        cost = Real.of(costs[0]), Real.of(costs[1])
        self.known: dict[Term, Range] = {
            K: (arms, arms),
            T: (horizon, horizon),
            t: (Real.of(1), horizon),
            i: (Real.of(0), arms - 1),
        }
        self.known |= dict.fromkeys((COST, LOSS, SEEN, MEANS), cost)
        self.known |= dict.fromkeys((*_DISTRIBUTIONS, ADVICE, OUTCOME), _UNIT)
        self._open: set[Term] = set()
        self.of = cache(self._of)
        self.whole = self.of(rule.on_state(x))

    def _of(self, x: Term) -> Range:
        if x in self.known:
            return self.known[x]
        if x in self.formulas:
            return self.of(self.formulas[x])
        if x in self.recurrence.start:
            return self._state(x)
        if isinstance(x, Number):
            return Real.of(x.value), Real.of(x.value)
        if not isinstance(x, Call):
            raise OutOfReach(str(x))
        if x.function in _IN_UNIT:
            return _UNIT
        if x.function == "sum_i":
            return self._sum(x.arguments[0])
        if x.function in ("if", "list", "min_i", "max_i"):
            return _hull([end for y in x.arguments[x.function == "if" :] for end in self.of(y)])
        if x.function not in FUNCTIONS:
            raise OutOfReach(str(x))
        return _applied(x.function, [self.of(y) for y in x.arguments])

    def _state(self, name: Term) -> Range:
        """At any time. It is known only for a name that is overwritten, or added to, by what has a range."""
        if name in self._open:
            raise OutOfReach(str(name))
        self._open.add(name)
        recurrence = self.recurrence
        update = (
            replaced(recurrence.update[name], {recurrence.play: _PLAYED})
            if is_vector(recurrence.play)
            else recurrence.update[name]
        )
        start = self.of(recurrence.start[name])
        match linear_in(update, name):
            case (factor, amount) if factor == ONE:
                return _applied(
                    "+", [start, _hull([Real.of(0), *(self.horizon * end for end in self.of(amount))])]
                )
        return _hull([*start, *self.of(update)])

    def _sum(self, x: Term) -> Range:
        parts = list(factors(x))
        for weight in _DISTRIBUTIONS:
            if (weight, 1) in parts:
                parts.remove((weight, 1))
                return self.of(product_of(parts))
        return self.of(call("*", K, x))


def _hull(ends: list[Real]) -> Range:
    return reduce(Real.min, ends), reduce(Real.max, ends)


def _applied(name: str, ranges: list[Range]) -> Range:
    function = FUNCTIONS[name]
    if name in _RISING:
        return function(*(low for low, _ in ranges)), function(*(high for _, high in ranges))
    low, high = ranges[-1] if name == "/" else ranges[0]
    turns = name in ("/", "**", "abs", "cosh") and low <= 0 <= high
    if name == "/" and turns:
        raise Undefined("a divisor may be 0")
    if name == "**" and low < 0 and ranges[1][0] != ranges[1][1]:
        raise Undefined("a negative base needs one whole exponent")
    # Each of the others is monotone in each argument, but for a turn where the first is 0.
    first = [*ranges[0], *[Real.of(0)] * turns]
    return _hull([function(*corner) for corner in product(first, *ranges[1:])])
