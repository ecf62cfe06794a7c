"""Terms as Coq writes them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from flint import fmpz

from regretkit_proofs.kernel.real.sequent import is_low
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, term

ONE, TWO = term(1), term(2)
_RENAMED = {"log": "ln", "abs": "Rabs", "min": "Rmin", "max": "Rmax"}
_RELATIONS = {"==": "=", "!=": "<>"}
OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "over", "neg": "neg"}  # in the names of lemmas
VARIABLE = re.compile(r"\w+'|\b[KTti]\b")  # what `variable` gives

_ATOM, _APPLICATION, _POWER, _SIGN, _PRODUCT, _SUM = range(6)


@dataclass(frozen=True)
class Verbatim(Term):
    """A function applied to its arguments, already in Coq's words. Arithmetic does not look into it."""

    written: str


class CannotExport(Exception):
    """The proof stands, but it uses something that the export lacks. The message says what."""


def apply(function: str, *operands: Term) -> Call:
    """With no numbers folded, so that it is the term that Coq makes by substitution."""
    return Call(function, operands)


def is_call(value: Term, *functions: str) -> bool:
    return isinstance(value, Call) and value.function in functions


@lru_cache(maxsize=2**14)
def basic(value: Term) -> Term:
    """In the functions that Coq has, and natural powers."""
    if not isinstance(value, Call):
        return value
    match value.function, tuple(map(basic, value.arguments)):
        case "e", _:
            return apply("exp", ONE)
        case "log2", (u,):
            return apply("/", apply("log", u), apply("log", TWO))
        case "cosh", (u,):
            return apply("/", apply("+", apply("exp", u), apply("exp", apply("neg", u))), TWO)
        case "**", (u, Number(power)) if is_low(power):
            unit = term(Fraction(1, power.denominator))
            root = {1: u, 2: apply("sqrt", u)}.get(power.denominator, apply("power", u, unit))
            root, count = root if power >= 0 else apply("/", ONE, root), term(abs(power.numerator))
            return root if root != u and count == ONE else apply("**", root, count)
        case "**", (u, v):
            return apply("power", u, v)
        case function, operands:
            return Call(function, operands)
    raise TypeError(value)


def substituted(x: Term, values: Mapping[Term, Term]) -> Term:
    """As Coq does it: with no numbers folded. It has no regard for what an operator binds."""
    if x in values or not isinstance(x, Call):
        return values.get(x, x)
    return Call(x.function, tuple(substituted(argument, values) for argument in x.arguments))


def variable(name: str) -> str:
    """No name of Coq's or of ours has a prime, or is one of these four."""
    if name in ("K", "T", "t", "i"):
        return name
    return f"{name}'" if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else f"_{name.encode().hex()}'"


def text(value: Term, at_most: int = _ATOM) -> str:
    """In brackets, unless it binds at least as tightly as `at_most`."""
    level, written = _written(value)
    return written if level <= at_most else f"({written})"


@lru_cache(maxsize=2**14)
def _written(value: Term) -> tuple[int, str]:
    match basic(value):
        case Number(number):
            top, bottom = fmpz(number.numerator), fmpz(number.denominator)
            numerator = f"({top})" if top < 0 else str(top)
            return (_PRODUCT, f"{numerator} / {bottom}") if bottom > 1 else (_ATOM, numerator)
        case Symbol(name):
            return _ATOM, variable(name)
        case Verbatim(written):
            return _APPLICATION, written
        case Call("neg", (Number() as u,)):
            return _APPLICATION, f"Ropp {text(u)}"
        case Call("neg", (u,)):
            return _SIGN, f"- {text(u, _POWER)}"
        case Call("**", (u, v)):
            return _POWER, f"{text(u, _APPLICATION)} ^ {text(v)}"
        case Call("+" | "-" | "*" | "/" as operator, (u, v)):
            level = _SUM if operator in "+-" else _PRODUCT
            return level, f"{text(u, level)} {operator} {text(v, _PRODUCT if level == _SUM else _POWER)}"
        case Call(function, operands):
            return _APPLICATION, " ".join([_RENAMED.get(function, function), *map(text, operands)])
    raise TypeError(value)


def bare(value: Term) -> str:
    return text(value, _SUM)


def statement(fact: Comparison) -> str:
    rising = fact.ascending()
    return f"{bare(rising.left)} {_RELATIONS.get(rising.relation, rising.relation)} {bare(rising.right)}"


def comment(words: object) -> str:
    """Whatever the words are, they cannot end the comment."""
    safe = re.sub(r'\(\*|\*\)|"', " ", " ".join(str(words).split()))
    return f"(* {safe} *)"
