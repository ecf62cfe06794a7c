"""Terms as ratios of polynomials in atoms. Terms with one normal form are equal wherever both are defined.

Logarithms and roots are taken of absolute values, so that they split over factors with no condition.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import comb
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from regretkit_proofs.kernel.real.sequent import MAX_POWER, Rejected, gap
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term

Polynomial: TypeAlias = fmpq_mpoly
MAX_DEGREE, MAX_TERMS, MAX_BITS = 400, 2_000, 100_000
_FIRST = fmpq(1)  # power


@dataclass
class Ratio:
    """In lowest terms. The bottom is never 0 at a point where the term that it came from is defined."""

    top: Polynomial
    bottom: Polynomial

    def __post_init__(self) -> None:
        if self.bottom.is_zero():
            raise Rejected("a term divides by zero")
        if any(len(side) > MAX_TERMS or side.total_degree() > MAX_DEGREE for side in (self.top, self.bottom)):
            raise Rejected("a polynomial is too large")
        if not self.bottom.is_one():
            common = self.top.gcd(self.bottom) * self.bottom.leading_coefficient()
            self.top, self.bottom = self.top / common, self.bottom / common

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + other.times(-1)

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __pow__(self, power: int) -> "Ratio":
        sides, n = (self.top, self.bottom) if power >= 0 else (self.bottom, self.top), abs(power)
        bits = max(c.height_bits() for side in sides for c in side.coeffs())
        terms = comb(max(map(len, sides)) + n - 1, n)
        if bits * n > MAX_BITS or terms > 100 * MAX_TERMS or bits * n * terms > MAX_BITS * MAX_TERMS:
            raise Rejected("a power is too large")
        return Ratio(sides[0] ** n, sides[1] ** n)

    def times(self, number: fmpq | int) -> "Ratio":
        return Ratio(self.top * number, self.bottom)

    @property
    def constant(self) -> fmpq | None:
        if self.top.is_constant() and self.bottom.is_one():
            return self.top.leading_coefficient() if self.top else fmpq(0)
        return None


class Atom(NamedTuple):
    """A symbol; exp(power*u), |u|**power ("power"), log|u|, |u| or floor(u); or u**v."""

    kind: str
    operands: tuple[Any, ...]  # ratios, or a symbol's name
    power: fmpq = _FIRST


class Algebra:
    def __init__(self, size: int) -> None:
        self.ring = fmpq_mpoly_ctx.get(("a", size), "lex")
        self.unused = list(self.ring.gens())  # later atoms lead, so that division reduces roots
        self.one = self.of(self.ring.constant(1))
        self.generators: dict[str, Ratio] = {}
        self.atoms: dict[str, Atom] = {}
        self.units: dict[str, fmpq] = {}
        self.relations: list[Polynomial] = []
        self.facts: list[tuple[Ratio, bool]] = []  # each is at least 0, or above it

    def of(self, polynomial: Polynomial) -> Ratio:
        return Ratio(polynomial, self.ring.constant(1))

    def atom(self, kind: str, *operands: Any, power: fmpq = _FIRST) -> Ratio:
        key = f"{kind}{operands}{power}"
        if key not in self.generators:
            generator = self.unused.pop()
            self.generators[key], self.atoms[str(generator)] = self.of(generator), Atom(kind, operands, power)
            if kind == "power" and power.p == 1 and power.q <= MAX_DEGREE:
                self.relations.insert(0, generator**power.q - self.size(operands[0].top).top)
        return self.generators[key]

    def meaning(self, polynomial: Polynomial) -> Atom:
        """The atom that a polynomial is, if it is one."""
        return self.atoms.get(str(polynomial), Atom("", ()))

    def form(self, value: Term) -> Ratio:
        match value:
            case Number(number):
                return self.one.times(fmpq(*number.as_integer_ratio()))
            case Symbol(name):
                return self.atom("symbol", name)
            case Call(function, arguments):
                return self.reduced(self.apply(function, *map(self.form, arguments)))
        raise TypeError(value)

    def reduced(self, ratio: Ratio) -> Ratio:
        for relation in self.relations:
            ratio = Ratio(ratio.top % relation, ratio.bottom % relation)
        return ratio

    def apply(self, function: str, *operands: Ratio) -> Ratio:
        half = fmpq(1, 2)
        match function, operands:
            case "+" | "-", (u, v):
                return u + v if function == "+" else u - v
            case "*" | "/", (u, v):
                return u * (v if function == "*" else v**-1)
            case "neg", (u,):
                return u.times(-1)
            case "exp" | "e", _:
                return self.exp(operands[0] if operands else self.one)
            case "cosh", (u,):
                return (self.exp(u) + self.exp(u) ** -1).times(half)
            case "log" | "log2", (u,):
                return self.log(u) if function == "log" else self.log(u) * self.log(self.one.times(2)) ** -1
            case "abs" | "sqrt", (u,):
                return self.power(u, fmpq(1) if function == "abs" else half)
            case "min" | "max", (u, v):
                return (u + v + self.power(u - v, fmpq(1)).times(1 if function == "max" else -1)).times(half)
            case "floor", (u,):
                return self.atom("floor", u)
            case "ceil", (u,):
                return self.atom("floor", u.times(-1)).times(-1)
            case "**", (u, v) if v.constant is not None and v.constant.q > 1:
                return self.power(u, v.constant)
            case "**", (u, v) if v.constant is not None and abs(v.constant) <= MAX_POWER:
                return u ** int(v.constant)
            case "**", (u, v):
                return self.exp(v * self.log(u)) if (u, True) in self.facts else self.atom("**", u, v)
        raise Rejected(f"{function} is not a function of the formula language")

    def factors(self, ratio: Ratio) -> list[tuple[Polynomial, int]]:
        """Powers whose product is the ratio or its negative."""
        found = []
        for side, sign in ((ratio.top, 1), (ratio.bottom, -1)):
            content, factors = side.factor()
            found += [(factor, sign * int(count)) for factor, count in factors]
            for whole, way in ((abs(content.p), sign), (content.q, -sign)):
                primes = whole.factor_smooth(12) if whole.bit_length() < 500 else [(whole, 1)]
                found += [(self.ring.constant(prime), way * int(count)) for prime, count in primes]
        return found

    def size(self, factor: Polynomial) -> Ratio:
        """The absolute value of a factor."""
        if factor.is_constant() or self.meaning(factor).kind in ("exp", "power", "abs"):
            return self.of(factor)
        for fact, _ in self.facts:
            scale = (fact * self.of(factor) ** -1).constant
            if scale is not None and scale != 0:
                return self.of(factor if scale > 0 else -factor)
        return self.atom("abs", self.of(factor))

    def log(self, ratio: Ratio) -> Ratio:
        if not ratio.top:
            raise Rejected("a term takes the logarithm of zero")
        total = self.one.times(0)
        for factor, count in self.factors(ratio):
            kind, operands, power = self.meaning(factor)
            if kind in ("exp", "power", "abs"):
                total += (operands[0] if kind == "exp" else self.log(operands[0])).times(power * count)
            else:
                total += self.atom("log", self.of(factor)).times(count)
        return total

    def exp(self, ratio: Ratio) -> Ratio:
        product = self.one
        for top, bottom in zip(divmod(ratio.top, ratio.bottom), (self.one.top, ratio.bottom), strict=True):
            for exponents, scale in top.terms():
                piece = Ratio(self.ring.term(1, exponents), bottom)
                kind, operands, _ = self.meaning(piece.top)
                if kind == "log" and piece.bottom.is_one():
                    product *= self.power(operands[0], scale)
                else:
                    product *= self.raised("exp", piece, scale)
        return product

    def power(self, ratio: Ratio, power: fmpq) -> Ratio:
        """|ratio|**power."""
        if not ratio.top:
            return ratio
        product = self.one
        for factor, count in self.factors(ratio):
            kind, operands, inner = self.meaning(factor)
            if kind in ("exp", "power", "abs"):
                product *= self.raised(kind.replace("abs", "power"), operands[0], inner * power * count)
            else:
                product *= self.raised("power", self.of(factor), power * count)
        return product

    def raised(self, kind: str, operand: Ratio, power: fmpq) -> Ratio:
        """An atom to a power, in a unit that its other powers share, so that exp(x) is exp(x/2)**2."""
        key = f"{kind}{operand}"
        earlier = self.units.get(key, abs(power) if kind == "exp" else fmpq(1))
        unit = earlier.gcd(power)
        if max(earlier, abs(power)) > MAX_POWER * unit:
            return self.atom(kind, operand, power=abs(power)) ** (1 if power > 0 else -1)
        self.units[key] = unit
        base = (
            self.size(operand.top) if kind == "power" and unit == 1 else self.atom(kind, operand, power=unit)
        )
        return base ** int(power / unit)


def normal_forms(terms: Sequence[Term], facts: Sequence[Comparison] = ()) -> tuple[Algebra, list[Ratio]]:
    """The terms over common atoms, at points where the facts, each a < or <=, are true."""
    if any(fact.relation in ("==", "!=") for fact in facts):
        raise Rejected("the facts behind a normal form must be inequalities")
    for size in (12, 40, 200):
        algebra = Algebra(size)
        with suppress(IndexError):  # the ring has too few atoms
            for _ in range(3):  # a pass may refine the units, which the next pass then uses throughout
                units, algebra.facts = dict(algebra.units), []
                for fact in facts:
                    algebra.facts.append((algebra.form(gap(fact)), fact.relation in ("<", ">")))
                forms = [algebra.form(value) for value in terms]
                if algebra.units == units:
                    break
            return algebra, forms
    raise Rejected("a term has too many different parts")
