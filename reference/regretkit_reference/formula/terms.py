"""Formulas as immutable trees. Nothing is simplified, so x/x keeps its domain.

A term prints as text that parses back to the same term.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

Operand: TypeAlias = "Term | Fraction | int"
Relation = Literal["<", "<=", "==", "!=", ">=", ">"]

UNARY = ("exp", "log", "log2", "sqrt", "cosh", "abs", "floor", "ceil")
MIRRORED: dict[Relation, Relation] = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}
NEGATED: dict[Relation, Relation] = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


class Term:
    """A `Number`, a `Symbol` or a `Call`. Python's operators build terms."""

    def parts(self) -> Iterator["Term"]:
        """Every subterm, inner ones first."""
        path: list[tuple[Term, Iterator[Term]]] = [(self, iter(getattr(self, "arguments", ())))]
        while path:
            for argument in path[-1][1]:
                if isinstance(argument, Call):
                    path.append((argument, iter(argument.arguments)))
                    break
                yield argument
            else:
                yield path.pop()[0]

    def symbols(self) -> frozenset[str]:
        return frozenset((self.name,) if isinstance(self, Symbol) else ())

    def substitute(self, values: Mapping[str, Operand]) -> "Term":
        if isinstance(self, Symbol):
            return term(values.get(self.name, self))
        if isinstance(self, Call):
            return call(self.function, *(argument.substitute(values) for argument in self.arguments))
        return self

    def __add__(self, other: Operand) -> "Term":
        return _operation("+", self, other)

    def __radd__(self, other: Operand) -> "Term":
        return _operation("+", other, self)

    def __sub__(self, other: Operand) -> "Term":
        return _operation("-", self, other)

    def __rsub__(self, other: Operand) -> "Term":
        return _operation("-", other, self)

    def __mul__(self, other: Operand) -> "Term":
        return _operation("*", self, other)

    def __rmul__(self, other: Operand) -> "Term":
        return _operation("*", other, self)

    def __truediv__(self, other: Operand) -> "Term":
        return _operation("/", self, other)

    def __rtruediv__(self, other: Operand) -> "Term":
        return _operation("/", other, self)

    def __pow__(self, other: Operand) -> "Term":
        return _operation("**", self, other)

    def __rpow__(self, other: Operand) -> "Term":
        return _operation("**", other, self)

    def __neg__(self) -> "Term":
        return call("neg", self)

    def __str__(self) -> str:
        return text(self)


@dataclass(frozen=True)
class Number(Term):
    value: Fraction

    def __hash__(self) -> int:
        return hash(self.value.as_integer_ratio())  # a fraction's own takes a modular inverse


@dataclass(frozen=True)
class Symbol(Term):
    name: str


@dataclass(frozen=True)
class Call(Term):
    """`function` is one of + - * / ** neg, a function of the language, or e (with no arguments).

    In a rule or a proof it may be any name, as in w(i). `a if x < y else b` is if(<(x, y), a, b), and the
    numbers [a, b] are list(a, b).
    """

    function: str
    arguments: tuple[Term, ...]

    # Both are kept, since walking the tree each time would be quadratic in its depth.
    @cached_property
    def _symbols(self) -> frozenset[str]:
        return frozenset[str]().union(*(argument.symbols() for argument in self.arguments))

    @cached_property
    def _hash(self) -> int:
        return hash((self.function, self.arguments))

    def symbols(self) -> frozenset[str]:
        return self._symbols

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Call, (self.function, self.arguments)  # a string's hash differs in another process


def term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Number(Fraction(value))


def call(function: str, *operands: Operand) -> Term:
    """Apply a function. -3 and 1/3 become numbers, so that a printed term parses back to itself."""
    arguments = tuple(map(term, operands))
    match function, arguments:
        case "neg", (Number(value),):
            return Number(-value)
        case "/", (Number(top), Number(bottom)) if bottom:
            return Number(top / bottom)
    return Call(function, arguments)


def _operation(operator: str, left: Operand, right: Operand) -> Term:
    if all(isinstance(side, Term | Fraction | int) for side in (left, right)):
        return call(operator, left, right)
    return NotImplemented  # type: ignore[no-any-return]  # a vector of terms takes over


@dataclass(frozen=True)
class Comparison:
    left: Term
    relation: Relation
    right: Term

    def symbols(self) -> frozenset[str]:
        return self.left.symbols() | self.right.symbols()

    def substitute(self, values: Mapping[str, Operand]) -> "Comparison":
        return Comparison(self.left.substitute(values), self.relation, self.right.substitute(values))

    def mirrored(self) -> "Comparison":
        """The same statement with its sides exchanged."""
        return Comparison(self.right, MIRRORED[self.relation], self.left)

    def ascending(self) -> "Comparison":
        """The same statement with the smaller side on the left."""
        return self.mirrored() if self.relation in (">", ">=") else self

    def negated(self) -> "Comparison":
        return Comparison(self.left, NEGATED[self.relation], self.right)

    def as_term(self) -> Term:
        """1 where it holds, and 0 where it does not."""
        return Call(self.relation, (self.left, self.right))

    def __str__(self) -> str:
        return str(self.as_term())


# How tightly each form binds.
CHOICE, EITHER, BOTH, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)
_LEVELS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "neg": SIGN, "**": POWER}
_LEVELS |= {"if": CHOICE, "or": EITHER, "and": BOTH} | dict.fromkeys(MIRRORED, RELATION)


def number_text(value: Fraction) -> str:
    """A decimal where one is exact and about as short as the fraction."""
    ratio = "/".join(f"{Decimal(part):f}" for part in value.as_integer_ratio()).removesuffix("/1")
    try:
        decimal = f"{Context(prec=60, traps=[Inexact]).divide(value.numerator, value.denominator):f}"
    except Inexact:
        return ratio
    return decimal if len(decimal) <= len(ratio) + 2 else ratio


def level_of(term: Term) -> int:
    if isinstance(term, Number):
        return PRODUCT if "/" in number_text(term.value) else SIGN if term.value < 0 else ATOM
    return _LEVELS.get(term.function, ATOM) if isinstance(term, Call) else ATOM


def text(term: Term, at_least: int = CHOICE) -> str:
    level = level_of(term)
    if level < at_least:
        return f"({text(term)})"
    match term:
        case Number(value):
            return number_text(value)
        case Symbol(name) | Call(name, ()):
            return name
        case Call("neg", (operand,)):
            return f"-{text(operand, POWER)}"
        case Call("**", (base, exponent)):
            return f"{text(base, ATOM)}**{text(exponent, ATOM)}"
        case Call("*" | "/" as operator, (left, right)):
            return f"{text(left, level)}{operator}{text(right, POWER)}"
        case Call("if", (condition, chosen, otherwise)):
            return f"{text(chosen, SUM)} if {text(condition)} else {text(otherwise)}"
        case Call(operator, (left, right)) if operator in _LEVELS:
            return f"{text(left, level)} {operator} {text(right, level + 1)}"
        case Call("list", entries):
            return f"[{', '.join(map(text, entries))}]"
        case Call(function, arguments):
            return f"{function}({', '.join(map(text, arguments))})"
    raise TypeError(term)
