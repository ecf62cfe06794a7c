"""The terms of the logic: formulas, with operators and with processes such as c(t, i).

A term has a value in each run of the game, at each round t in 1..T and each arm i in 0..K-1.
An application of an operator or a process is an *atom*. An atom is always defined: where one of its
arguments is undefined, that argument counts as 0, and a process is 0 outside the game's rounds and arms.
The state and best_path have a value at round 0 too.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import islice
from operator import add, mul
from typing import NamedTuple, TypeVar

from regretkit_proofs.kernel.real import Rejected
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, call, term
from regretkit_reference.formula.parsing import OpenReader
from regretkit_reference.formula.terms import UNARY

F = TypeVar("F", Term, Comparison)

MAX_SIZE = 5_000
K, T, t, i = map(Symbol, "KTti")

ARITHMETIC = dict.fromkeys([*UNARY, "neg"], 1) | dict.fromkeys(["+", "-", "*", "/", "**", "min", "max"], 2)
ARITHMETIC["e"] = 0
# An operator acts on its last argument. sum_t(n, x) adds x over the rounds 1..n. E_t(n, x) is the
# expectation given what is known at round n's chance move. Above level_i(x), the parts of x add up to 1.
OPERATORS = {"sum_i": 1, "min_i": 1, "argmin_i": 1, "level_i": 1, "sum_t": 2, "E": 1, "E_t": 2}
BINDS = {"sum_i": "i", "min_i": "i", "argmin_i": "i", "level_i": "i", "sum_t": "t"}
# same(x, y) is 1 if x == y, else 0. heaviside(x, tie) is 1 if x > 0, 0 if x < 0, and else the bit `tie`.
# when(z, x, y) is x if z > 0, else y.
INDICATORS = {"same": 2, "heaviside": 2, "when": 3}

SURE = -math.inf  # the moment of a term that is the same in every run
AT_START = -1e9  # of one that is drawn before the first round


@lru_cache(maxsize=4096)
def read_term(text: str) -> Term:
    return OpenReader(text).as_term()


@lru_cache(maxsize=4096)
def read_conditions(text: str) -> tuple[Comparison, ...]:
    return OpenReader(text).as_conditions()


class GameSequent(NamedTuple):
    """In every run, for all values of the symbols: where `conditions` hold, `statement` holds."""

    statement: Comparison
    conditions: tuple[Comparison, ...] = ()

    def shows(self, goal: "GameSequent") -> bool:
        return self.statement == goal.statement and set(self.conditions) <= set(goal.conditions)

    def __str__(self) -> str:
        return " if ".join(filter(None, [str(self.statement), " and ".join(map(str, self.conditions))]))


def sequent(text: str) -> GameSequent:
    statement, _, conditions = text.partition(" if ")
    return GameSequent(read_conditions(statement)[0], read_conditions(conditions) if conditions else ())


def require(condition: object, failure: str) -> None:
    if not condition:
        raise Rejected(failure)


def mapped(formula: F, change: Callable[[Term], Term]) -> F:
    if isinstance(formula, Comparison):
        return Comparison(change(formula.left), formula.relation, change(formula.right))
    return change(formula)


def limited(x: Term) -> Term:
    require(not any(islice(x.parts(), MAX_SIZE, None)), f"a term has more than {MAX_SIZE:,} parts")
    return x


def is_atom(x: Term) -> bool:
    return isinstance(x, Call) and x.function not in ARITHMETIC


def exposed(x: Term | Comparison) -> Iterator[Term]:
    """The subterms that real arithmetic sees: it does not look inside an atom."""
    if isinstance(x, Comparison):
        yield from (*exposed(x.left), *exposed(x.right))
        return
    if isinstance(x, Call) and not is_atom(x):
        for argument in x.arguments:
            yield from exposed(argument)
    yield x


def calls_among(terms: Iterable[Term], *functions: str) -> list[Call]:
    return [x for x in dict.fromkeys(terms) if isinstance(x, Call) and x.function in functions]


def free(x: Term) -> frozenset[str]:
    if not isinstance(x, Call):
        return x.symbols()
    if x.function in BINDS:
        return (free(x.arguments[-1]) - {BINDS[x.function]}).union(*map(free, x.arguments[:-1]))
    return frozenset[str]().union(*map(free, x.arguments))


def definedness(x: Term | Comparison) -> tuple[Comparison, ...]:
    """Conditions under which x is defined. Like any comparison, `y == y` holds only where y is defined."""
    match x:
        case Comparison(left, _, right):
            return definedness(left) + definedness(right)
        case Call("/" | "**", (base, Number(n))) if n > 0 and n.denominator == 1:
            return definedness(base)
        case Call("/" | "**" | "log" | "log2" | "sqrt", _):
            return (Comparison(x, "==", x),)
        case Call(_, arguments) if not is_atom(x):
            return tuple(condition for argument in arguments for condition in definedness(argument))
    return ()


def is_arm(x: Term) -> bool:
    return isinstance(x, Call) and x.function in ("argmin_i", "arm", "best_path")


@dataclass(frozen=True)
class Process:
    """Something that a game produces. Its first argument is the round, unless it is never random."""

    arity: int
    moment: float  # when round t's value becomes known, in rounds after round t's chance move
    integer: bool = False


@dataclass(frozen=True)
class Language:
    processes: Mapping[str, Process]

    def arity(self, name: str) -> int | None:
        process = self.processes.get(name)
        return process.arity if process else (ARITHMETIC | OPERATORS | INDICATORS).get(name)

    def is_integer(self, x: Term) -> bool:
        match x:
            case Number(value):
                return value.denominator == 1
            case Call("floor" | "ceil" | "argmin_i" | "same" | "heaviside", _):
                return True
            case Call("+" | "-" | "*" | "neg" | "abs" | "min" | "max" | "sum_i" | "min_i" | "sum_t", parts):
                return all(map(self.is_integer, parts))
            case Call(name, _):
                return name in self.processes and self.processes[name].integer
        return x in (K, T, t, i)

    def moment(self, x: Term) -> float:
        """A time by which x is known, in rounds after round t's chance move."""
        if not isinstance(x, Call) or x.function == "E":
            return SURE
        inner = [self.moment(argument) for argument in x.arguments]
        own = SURE
        if x.function in self.processes:
            own = self.processes[x.function].moment
        elif x.function == "sum_t":
            own = inner.pop()
        elif x.function == "E_t":
            own, _ = 0, inner.pop()
        if own > AT_START:
            own += {t: 0, t - 1: -1}.get(x.arguments[0], math.inf)
        return max([own, *inner])

    def varies(self, x: Term, operator: str, *head: Term) -> bool:
        """Whether the operator may see x change. If not, it treats x as a constant."""
        if operator in BINDS:
            return BINDS[operator] in free(x)
        return self.moment(x) > (0 if operator == "E_t" and head == (t,) else SURE)

    def substitute(self, x: Term, values: Mapping[str, Term]) -> Term:
        """Replace free symbols. No value may vary with an operator that it lands under."""
        if not isinstance(x, Call):
            return x.substitute(values)
        if x.function not in OPERATORS:
            return call(x.function, *(self.substitute(argument, values) for argument in x.arguments))
        head, body = [self.substitute(argument, values) for argument in x.arguments[:-1]], x.arguments[-1]
        inner = {name: values[name] for name in free(body) - {BINDS.get(x.function)} if name in values}
        for name, value in inner.items():
            if self.varies(value, x.function, *head):
                why = "would be captured by" if x.function in BINDS else "is not yet known under"
                raise Rejected(f"{value} cannot stand for {name}: it {why} {x.function}")
        return Call(x.function, (*head, self.substitute(body, inner)))

    def spread(self, x: Term, operator: str, *head: Term) -> Term:
        """The operator applied to x; if it is linear, with sums split and constant factors taken out."""

        def monomials(y: Term) -> list[tuple[list[Term], list[Term]]]:
            if not self.varies(y, operator, *head):
                return [([y], [])]
            match None if operator == "min_i" else y:
                case Call("+", (left, right)):
                    return monomials(left) + monomials(right)
                case Call("-", (left, right)):
                    return monomials(left) + monomials(-1 * right)
                case Call("neg", (operand,)):
                    return monomials(-1 * operand)
                case Call("/", (top, bottom)) if not self.varies(bottom, operator, *head):
                    return monomials(top * (1 / bottom))
                case Call("*", (left, right)):
                    lefts, rights = monomials(left), monomials(right)
                    if len(lefts) * len(rights) <= 64:
                        return [(a + c, b + d) for a, b in lefts for c, d in rights]
            return [([], [y])]

        of_one = K if operator == "sum_i" else head[0] if operator == "sum_t" else term(1)
        summands = (
            reduce(mul, [*constants, Call(operator, (*head, reduce(mul, rest))) if rest else of_one])
            for constants, rest in monomials(x)
        )
        return limited(reduce(add, summands))
