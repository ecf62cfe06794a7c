"""What the form of a term shows about its sign, and about whether it is defined."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from regretkit_reference.algorithms.recurrence import Recurrence
from regretkit_reference.formula import Call, Comparison, Number, Term
from regretkit_reference.formula.algebra import ONE, ZERO, equal, factors, product_of, sum_of, summands
from regretkit_reference.formula.terms import Relation
from regretkit_reference.formula.vocabulary import (
    DRAWN,
    ENTRYWISE,
    POWER,
    SHARES,
    TO_DISTRIBUTION,
    TO_SCALAR,
    K,
    is_name,
    is_vector,
    names_in,
    t,
)

_ALWAYS_DEFINED = {*ENTRYWISE, *TO_SCALAR, "leader", "project"} - {"/", "**", "log", "log2", "sqrt"}


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


@dataclass(frozen=True, eq=False)
class Signs:
    """Every answer is False unless it is shown."""

    constants: frozenset[Term]  # the names whose values are the same in every round and run
    oracle: Callable[[Term], bool]  # whether a condition on those is defined and true, at every arm
    assumed: Mapping[Term, Sign]  # of other names, and of their logarithms
    _found: dict[Term, Sign] = field(default_factory=dict)

    def holds(self, left: Term, relation: Relation, right: Term) -> bool:
        return self.is_constant(left - right) and self.oracle(Comparison(left, relation, right).as_term())

    def is_constant(self, x: Term) -> bool:
        return names_in(x) <= self.constants

    def is_positive(self, x: Term) -> bool:
        """Wherever it is defined."""
        return self._sign(x) == Sign.POSITIVE

    def is_nonnegative(self, x: Term) -> bool:
        return self._sign(x) >= Sign.NONNEGATIVE

    def in_play(self, recurrence: Recurrence) -> "Signs":
        """With the sign that each name of the state starts with and keeps."""
        held = {name: self._sign(x) for name, x in recurrence.start.items()}
        while True:
            signs = Signs(self.constants, self.oracle, {**self.assumed, **held})
            kept = {name: min(sign, signs._sign(recurrence.update[name])) for name, sign in held.items()}
            if kept == held:
                return signs
            held = kept

    def is_defined(self, x: Term) -> bool:
        """In every run, so that leaving it out hides no fault of the rule."""
        if is_name(x) or not isinstance(x, Call):
            return True
        if self.is_constant(x):
            return self.holds(x, "==", x)
        return self._is_in_domain(x) and all(map(self.is_defined, x.arguments))

    def is_distribution(self, x: Term) -> bool:
        if isinstance(x, Call) and x.function == "if" and not is_vector(x.arguments[0]):
            return all(map(self.is_distribution, x.arguments[1:]))
        return self.is_nonnegative(x) and equal(_total(x), ONE)

    def _is_in_domain(self, x: Call) -> bool:
        match x.function, x.arguments:
            case "**", (_, Number(power)) if power >= 0 and power.denominator == 1:
                return True
            case ("/", (_, y)) | ("**", (y, _)) | ("log" | "log2", (y,)):
                return self.is_positive(y)
            case "sqrt" | "proportional", (y,):
                return self.is_nonnegative(y)
        return x.function in _ALWAYS_DEFINED or (x.function == SHARES and self.is_positive(x.arguments[0]))

    def _sign(self, x: Term) -> Sign:
        if x not in self._found:
            self._found[x] = self._of_constant(x) if self.is_constant(x) else self._of_form(x)
        return self._found[x]

    def _of_constant(self, x: Term) -> Sign:
        if isinstance(x, Number):
            return Sign((x.value > 0) + (x.value >= 0))
        return Sign.POSITIVE if self.holds(x, ">", ZERO) else Sign(self.holds(x, ">=", ZERO))

    def _of_form(self, x: Term) -> Sign:
        if is_name(x) or not isinstance(x, Call):
            return {**self.assumed, t: Sign.POSITIVE, DRAWN: Sign.NONNEGATIVE}.get(x, Sign.UNKNOWN)
        match x.function:
            case "exp" | "cosh":
                return Sign.POSITIVE
            case "leader" | "project" | "vote":
                return Sign.NONNEGATIVE
            case "abs" | "sqrt" | "proportional":
                return max(self._least(x.arguments), Sign.NONNEGATIVE)
            case "log" | "log2" if self._is_at_least_one(x.arguments[0]):
                return Sign.NONNEGATIVE
            case function if function in ("**", POWER):
                base, power = x.arguments
                return max(self._sign(base), Sign(isinstance(power, Number) and power.value % 2 == 0))
            case "/" if self.is_nonnegative(x.arguments[1]):
                return self._sign(x.arguments[0])
            case "if":
                return self._least(x.arguments[1:])
            case "max" | "+" if x.function == "max" or self._least(x.arguments):
                return max(map(self._sign, x.arguments))
        keeps_sign = x.function in ("*", "/", "min", "sum_i", "min_i", "max_i", SHARES)
        return self._least(x.arguments) if keeps_sign else Sign.UNKNOWN

    def _is_at_least_one(self, x: Term) -> bool:
        match x:
            case Call("max" | "+", parts) if x.function == "max" or self._least(parts):
                if any(map(self._is_at_least_one, parts)):
                    return True
        return x == t or Call("log", (x,)) in self.assumed or self.holds(x, ">=", ONE)

    def _least(self, terms: Iterable[Term]) -> Sign:
        return min(map(self._sign, terms))


def _total(x: Term) -> Term:
    """sum_i(x), with the sums that are known worked out."""
    if not is_vector(x):
        return K * x
    if isinstance(x, Call) and x.function in (*TO_DISTRIBUTION, SHARES):
        return ONE
    if len(parts := list(summands(x))) > 1:
        return sum_of((_total(part), sign) for part, sign in parts)
    scalars = [part for part in factors(x) if not is_vector(part[0])]
    if scalars:
        return product_of(scalars) * _total(product_of(part for part in factors(x) if is_vector(part[0])))
    return Call("sum_i", (x,))
