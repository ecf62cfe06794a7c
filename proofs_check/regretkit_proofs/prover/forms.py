"""Algebra on the checker's normal forms: back to terms, factors, coefficients and derivatives."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul
from typing import SupportsInt

from regretkit_proofs.kernel.real.normal_form import Algebra, Polynomial, Ratio
from regretkit_proofs.kernel.real.sequent import ZERO, Rejected
from regretkit_reference.formula import Call, Number, Symbol, Term, call, term
from regretkit_reference.numbers import bare

ONE = term(1)


def product(factors: list[Term]) -> Term:
    factors = [factor for factor in factors if factor != ONE]
    return reduce(mul, factors) if factors else ONE


def raised(base: Term, power: Fraction | int) -> Term:
    return base if power == 1 else call("sqrt", base) if power == Fraction(1, 2) else base**power


def swapped(value: Term, old: Term, new: Term) -> Term:
    if value == old:
        return new
    if isinstance(value, Call):
        return call(value.function, *(swapped(argument, old, new) for argument in value.arguments))
    return value


def transcendental(part: Term) -> bool:
    """Whether this one operation is beyond polynomial arithmetic, and not a constant."""
    match part:
        case Call("exp" | "log" | "log2" | "cosh", _):
            return bool(part.symbols())
        case Call("**", (_, power)):
            small = isinstance(power, Number) and max(map(abs, power.value.as_integer_ratio())) <= 12
            return not small and bool(part.symbols())
    return False


def atoms(value: Term) -> list[Term]:
    """The transcendental parts, outer ones first."""
    return [part for part in reversed(dict.fromkeys(value.parts())) if transcendental(part)]


class Forms:
    """Atoms are numbered by their place in the algebra's ring."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.of = algebra, algebra.of
        self.generators = algebra.ring.gens()
        self.atoms = {i: algebra.meaning(g) for i, g in enumerate(self.generators) if algebra.meaning(g).kind}
        self.atom_term = cache(self._atom_term)
        self.label = cache(self._label)
        self.curved = {
            i
            for i, (kind, u, _) in self.atoms.items()
            if kind == "exp" and (u[0].top * u[0].bottom).total_degree() > 1
        }
        self.atom_slope = cache(self._atom_slope)

    def positive(self, polynomial: Polynomial) -> Term:
        """The size of a factor under a logarithm or a root."""
        sign = self.sign(polynomial)
        return self.expanded(polynomial * sign) if sign else call("abs", self.expanded(polynomial))

    def sign(self, polynomial: Polynomial) -> int:
        return int(polynomial.is_constant())

    def _atom_term(self, index: int) -> Term:
        kind, operands, power = self.atoms[index]
        match kind:
            case "symbol":
                return Symbol(operands[0])
            case "exp":
                exponent = self.term(operands[0].times(power))
                return call("e") if exponent == ONE else call("exp", exponent)
            case "log":
                return call("log", self.positive(operands[0].top))
            case "power":
                return raised(self.positive(operands[0].top), bare.fraction(power))
        return call(kind, *map(self.term, operands))

    def expanded(self, polynomial: Polynomial) -> Term:
        """Its terms are in an order that does not depend on how the atoms are numbered."""
        rows = [(bare.fraction(scale), self._monomial(exponents)) for exponents, scale in polynomial.terms()]
        total = None
        for scale, powers in sorted(rows, key=lambda row: (row[0] < 0, [label for label, _ in row[1]])):
            factors = [factor for _, factor in powers]
            if total is None:
                total = -product(factors) if scale == -1 else product([term(scale), *factors])
            else:
                size = product([term(abs(scale)), *factors])
                total = total + size if scale > 0 else total - size
        return total or ZERO

    def _monomial(self, exponents: Sequence[SupportsInt]) -> list[tuple[tuple[int, str, int], Term]]:
        """Labelled factors. Exponentials of products are gathered into one."""
        powers = {index: int(count) for index, count in enumerate(exponents) if count}
        gathered = [index for index in powers if index in self.curved]
        factors = [
            ((*self.label(i), n), raised(self.atom_term(i), n))
            for i, n in powers.items()
            if i not in gathered
        ]
        if gathered:
            pieces = [self.atoms[i].operands[0].times(self.atoms[i].power * powers[i]) for i in gathered]
            together = call("exp", self.term(reduce(add, pieces)))
            factors.append(((1000, str(together), 1), together))
        return sorted(factors, key=lambda pair: pair[0])

    def _label(self, index: int) -> tuple[int, str]:
        text = str(self.atom_term(index))
        return len(text) * ("(" in text), text

    def grouped(self, polynomial: Polynomial, indices: Sequence[int]) -> dict[tuple[int, ...], Polynomial]:
        """The polynomial's parts, by the powers of some atoms in them."""
        groups: dict[tuple[int, ...], dict[tuple[int, ...], object]] = {}
        for exponents, scale in polynomial.terms():
            key = tuple(int(count) * (index in indices) for index, count in enumerate(exponents))
            groups.setdefault(key, {})[exponents] = scale
        return {key: self.algebra.ring.from_dict(group) for key, group in groups.items()}

    def unrooted(self, polynomial: Polynomial) -> Polynomial:
        """With x written as sqrt(x)**2, where both occur."""
        for index in self.present(polynomial):
            kind, operands, power = self.atoms[index]
            if kind == "power" and power.p == 1 and power.q <= 12 and operands[0].top in self.generators:
                base, root = operands[0].top, self.generators[index] ** power.q
                if root - base in self.algebra.relations or self.sign(base) > 0:
                    polynomial = polynomial.compose(*(root if g == base else g for g in self.generators))
        return polynomial

    def factors(self, ratio: Ratio) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        """A number and powers whose product is the ratio."""
        ratio = Ratio(self.unrooted(ratio.top), self.unrooted(ratio.bottom))
        (above, tops), (below, bottoms) = ratio.top.factor(), ratio.bottom.factor()
        found = [(p, int(n)) for p, n in tops] + [(p, -int(n)) for p, n in bottoms]
        return bare.fraction(above / below), [(self.algebra.reduced(self.of(p)).top, n) for p, n in found]

    def zeros(self, ratio: Ratio) -> list[Polynomial]:
        """The factors of the top."""
        return [factor for factor, count in self.factors(ratio)[1] if count > 0]

    def term(self, ratio: Ratio) -> Term:
        if ratio.bottom.is_one() and len(ratio.top) < 3:
            return self.expanded(ratio.top)
        scale, factors = self.factors(ratio)
        signed = []
        for factor, count in factors:
            if scale < 0 and count % 2 and min(factor.coeffs()) < 0:
                scale, factor = -scale, -factor
            signed.append((self.expanded(factor), count))
        return quotient(scale, signed)

    def present(self, polynomial: Polynomial) -> list[int]:
        return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]

    def moving(self, polynomial: Polynomial, name: str) -> list[int]:
        """The polynomial's atoms that depend on a variable."""
        return [index for index in self.present(polynomial) if name in self.atom_term(index).symbols()]

    def coefficients(self, polynomial: Polynomial, index: int) -> dict[int, Polynomial]:
        groups = self.grouped(polynomial, [index])
        return {key[index]: part / self.generators[index] ** key[index] for key, part in groups.items()}

    def slope(self, ratio: Ratio, name: str) -> Ratio:
        top, bottom = self._slope(ratio.top, name), self._slope(ratio.bottom, name)
        return self.algebra.reduced((top - ratio * bottom) * self.of(ratio.bottom) ** -1)

    def _slope(self, polynomial: Polynomial, name: str) -> Ratio:
        parts = (
            self.of(polynomial.derivative(i)) * self.atom_slope(i, name)
            for i in self.moving(polynomial, name)
        )
        return sum(parts, self.algebra.one.times(0))

    def _atom_slope(self, index: int, name: str) -> Ratio:
        (kind, operands, power), atom = self.atoms[index], self.of(self.generators[index])
        if kind == "symbol":
            return self.algebra.one
        if kind not in ("exp", "log", "power"):
            raise Rejected(f"{kind} has no derivative")
        inner = self.slope(operands[0], name).times(power)
        return (
            inner * atom
            if kind == "exp"
            else inner * operands[0] ** -1 * (self.algebra.one if kind == "log" else atom)
        )


def quotient(scale: Fraction, factors: list[tuple[Term, int]]) -> Term:
    top = product([term(abs(scale.numerator)), *(raised(base, n) for base, n in factors if n > 0)])
    bottom = product([term(scale.denominator), *(raised(base, -n) for base, n in factors if n < 0)])
    top = -top if scale < 0 else top
    return top if bottom == ONE else top / bottom
