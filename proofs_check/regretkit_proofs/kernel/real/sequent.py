"""What is still to be shown, and what makes a term defined."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

from regretkit_reference.formula import Call, Comparison, Number, Term, holds, term

ZERO = term(0)
MAX_POWER = 64  # a higher power is never multiplied out
MAX_PARTS = 20_000
UNKNOWN, NONNEGATIVE, POSITIVE = range(3)


class Rejected(Exception):
    """The derivation does not establish its claim. The message says where it fails."""


def gap(comparison: Comparison) -> Term:
    """The larger side minus the smaller."""
    rising = comparison.ascending()
    return rising.right if rising.left == ZERO else rising.right - rising.left


def is_low(power: Fraction) -> bool:
    return max(abs(power.numerator), power.denominator) <= MAX_POWER


def necessary(part: Term) -> Iterator[Comparison]:
    """When this one operation is defined. It says nothing of a power whose exponent is not a number."""
    match part:
        case Call("log" | "log2", (operand,)):
            yield Comparison(ZERO, "<", operand)
        case Call("sqrt", (operand,)):
            yield Comparison(ZERO, "<=", operand)
        case Call("/", (_, divisor)):
            yield Comparison(ZERO, "!=", divisor)
        case Call("**", (base, Number(power))) if power.denominator > 1:
            yield Comparison(ZERO, "<=" if power > 0 else "<", base)
        case Call("**", (base, Number(power))) if power < 0:
            yield Comparison(ZERO, "!=", base)


@dataclass(frozen=True)
class Sequent:
    """Wherever each given is defined and true, so is the goal. Its being defined is already shown."""

    given: tuple[Comparison, ...]
    goal: Comparison
    integers: frozenset[str]

    def assuming(self, *facts: Comparison) -> "Sequent":
        implied = [c for fact in facts for part in bounded_parts(fact) for c in necessary(part)]
        news = [fact.ascending() for fact in (*implied, *facts) if not _plain(fact)]
        return replace(self, given=tuple(dict.fromkeys((*self.given, *news))))

    def asking(self, goal: Comparison) -> "Sequent":
        bounded_parts(goal)
        return replace(self, goal=goal.ascending())

    def stating(self, goal: Comparison) -> list["Sequent"]:
        """That each part of a new goal is defined, inner parts first; and last, the goal."""
        steps, known = [], self
        for part in bounded_parts(goal):
            conditions = list(necessary(part))
            match part:
                case Call("**", (base, power)) if not isinstance(power, Number):
                    conditions.append(Comparison(ZERO, "<=", base))
                    if known.sign(base) != POSITIVE:
                        at_zero = known.assuming(Comparison(base, "<=", ZERO))
                        steps.append(at_zero.asking(Comparison(ZERO, "<=", power)))
            for condition in conditions:
                if condition not in known.given:
                    steps.append(known.asking(condition))
                    known = known.assuming(condition)
        return [*steps, known.asking(goal)]

    @cached_property
    def _signs(self) -> dict[Term, int]:
        signs: dict[Term, int] = {}
        for fact in self.given:
            if fact.relation != "!=":
                sign = POSITIVE if fact.relation == "<" else NONNEGATIVE
                signs[gap(fact)] = max(sign, signs.get(gap(fact), UNKNOWN))
                if isinstance(fact.left, Number) and fact.left.value > 0:
                    signs[fact.right] = POSITIVE
        return signs

    def sign(self, value: Term) -> int:
        """What the givens and the rules of signs say of a defined term."""
        sign = UNKNOWN
        match value:
            case Number(number):
                sign = (number >= 0) + (number > 0)
            case Call("exp" | "cosh" | "e", _):
                sign = POSITIVE
            case Call("+", operands):
                signs = [self.sign(operand) for operand in operands]
                sign = min(signs) and max(signs)
            case Call("*" | "/" | "min", operands):
                sign = min(map(self.sign, operands))
            case Call("max", operands):
                sign = max(map(self.sign, operands))
            case Call("abs" | "sqrt", (operand,)):
                sign = max(NONNEGATIVE, self.sign(operand))
            case Call("**", (base, power)):
                sign = max(int(isinstance(power, Number) and power.value % 2 == 0), self.sign(base))
        return max(sign, self._signs.get(value, UNKNOWN))

    @property
    def evident(self) -> bool:
        """Whether the goal needs no step."""
        left, relation, right = self.goal.left, self.goal.relation, self.goal.right
        if self.goal in self.given or _plain(self.goal) or (left == right and relation in ("<=", "==")):
            return True
        return relation != "==" and self.sign(gap(self.goal)) >= (
            NONNEGATIVE if relation == "<=" else POSITIVE
        )


def bounded_parts(fact: Comparison) -> dict[Term, None]:
    """Each once, inner ones first. Repeated substitution could otherwise make a term too large to walk."""
    parts = list(islice(gap(fact).parts(), MAX_PARTS))
    if len(parts) == MAX_PARTS:
        raise Rejected("a term is too large")
    return dict.fromkeys(parts)


def _plain(fact: Comparison) -> bool:
    """Whether this is a true comparison of two numbers."""
    return isinstance(fact.left, Number) and isinstance(fact.right, Number) and holds(fact, {})
