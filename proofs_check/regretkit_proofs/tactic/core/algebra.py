"""Terms multiplied out into monomials, with logarithms and exponentials split over their factors.

A sum of constants, such as 1 - gamma, stays whole as a factor. Signs are read off samples, so a normal form
is a guess until a step has proved it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache
from math import floor

from flint import fmpz

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import is_atom
from regretkit_proofs.kernel.real import Rejected
from regretkit_proofs.tactic.core import plans
from regretkit_proofs.tactic.core.samples import Samples
from regretkit_proofs.tactic.core.terms import body, equal, is_call, mentions
from regretkit_reference.errors import OutOfReach
from regretkit_reference.formula import Call, Number, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO

Monomial = tuple[tuple[Term, Fraction], ...]  # bases with their powers
Polynomial = dict[Monomial, Fraction]
MAX_MONOMIALS = 300
MAX_POWER, MAX_POWER_OF_A_SUM = 1000, 32
UNIT, HALF = Fraction(1), Fraction(1, 2)


@lru_cache(maxsize=2**14)
def _rank(base: Term) -> tuple[bool, bool, str]:
    return not isinstance(base, Number), is_atom(base), str(base)


def _is_sum(x: Term) -> bool:
    return is_call(x, "+", "-")


def _added(*polynomials: Polynomial) -> Polynomial:
    result: Polynomial = defaultdict(Fraction)
    for each in polynomials:
        for monomial, scale in each.items():
            result[monomial] += scale
    if len(result) > MAX_MONOMIALS:
        raise OutOfReach("a term is too large to multiply out")
    return {monomial: scale for monomial, scale in result.items() if scale}


def _scaled(polynomial: Polynomial, number: Fraction | int) -> Polynomial:
    return {monomial: scale * number for monomial, scale in polynomial.items() if number}


def _single(base: Term, power: Fraction = UNIT) -> Polynomial:
    return {((base, power),): UNIT}


def _primes(number: Fraction) -> list[tuple[Term, Fraction]]:
    sides = ((number.numerator, 1), (number.denominator, -1))
    return [(term(int(p)), Fraction(way * n)) for side, way in sides for p, n in fmpz(side).factor_smooth(12)]


def product(monomial: Monomial, scale: Fraction = UNIT) -> Term:
    """Its exponentials are gathered into one."""
    exponent = [(body(base), power) for base, power in monomial if is_call(base, "exp")]
    factors = [(base, power) for base, power in monomial if not is_call(base, "exp")]
    if exponent:
        gathered = _signed_sum((x, power) for x, power in exponent)
        factors.append((call("e") if gathered == ONE else call("exp", gathered), UNIT))
    result = term(scale.numerator)
    for base, power in sorted(factors, key=lambda factor: factor[1] < 0):
        size = abs(power)
        raised = base if size == 1 else call("sqrt", base) if size == HALF else base**size
        if power < 0:
            result /= raised
        else:
            result = raised if result == ONE else -raised if result == -ONE else result * raised
    return result if scale.denominator == 1 else result / scale.denominator


def _signed_sum(parts: Iterable[tuple[Term, Fraction]]) -> Term:
    return written({(() if x == ONE else ((x, UNIT),)): scale for x, scale in parts})


def written(polynomial: Polynomial) -> Term:
    def order(monomial: Monomial) -> object:
        return polynomial[monomial] < 0, [(_rank(base), power) for base, power in monomial]

    result = None
    for monomial in sorted(polynomial, key=order):  # type: ignore[arg-type]
        scale = polynomial[monomial]
        if result is None:
            result = product(monomial, scale)
        else:
            result = result + product(monomial, scale) if scale > 0 else result - product(monomial, -scale)
    return ZERO if result is None else result


class SumAlgebra:
    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.expanded = cache(self._expanded)

    def normal(self, x: Term) -> Term:
        return written(self.expanded(x))

    def split(self, x: Term, varies: Callable[[Term], bool]) -> dict[Term, Term]:
        """The products of the bases that vary, each with its coefficient."""
        groups: dict[Monomial, Polynomial] = defaultdict(dict)
        for monomial, scale in self.expanded(x).items():
            moving = tuple(factor for factor in monomial if varies(factor[0]))
            groups[moving][tuple(factor for factor in monomial if factor not in moving)] = scale
        kept = (key for key, rest in groups.items() if len(rest) == 1 or not self.vanishes(written(rest)))
        return {product(key): self.normal(written(groups[key])) for key in kept}

    def factors(self, x: Term) -> Monomial:
        """Of a product, in which a sum that stands alone is one factor."""
        polynomial = self.expanded(x)
        return next(iter(polynomial)) if len(polynomial) == 1 else ((x, UNIT),)

    def bases(self, x: Term) -> list[Term]:
        return list(dict.fromkeys(base for monomial in self.expanded(x) for base, _ in monomial))

    def line(self, x: Term, base: Term) -> tuple[Term, Term] | None:
        """The a and b for which x is a*base + b, if the base occurs in no other way."""
        parts = self.split(x, lambda each: base in each.parts())
        return (parts[base], parts.get(ONE, ZERO)) if base in parts and parts.keys() <= {base, ONE} else None

    def content(self, x: Term, wanted: Callable[[Term], bool]) -> Term:
        """The factor that all the monomials share, among the wanted bases."""
        return product(tuple(factor for factor in _common(self.expanded(x)) if wanted(factor[0])))

    def vanishes(self, x: Term) -> bool:
        """Identically, and not just at the parameters' values."""
        if self.samples.holds(equal(x, ZERO)):
            with suppress(Stuck, Rejected):
                return bool(plans.planned(equal(x, ZERO), (), (), self.samples))
        return False

    def _inverse(self, x: Term) -> Polynomial:
        """A product is inverted factor by factor, since multiplying out would hide the factors."""
        match x:
            case Call("*", (left, right)):
                return self._times(self._inverse(left), self._inverse(right))
            case Call("**", (base, Number(power))) if power > 0 and power.denominator == 1:
                return self._power(self._inverse(base), power)
        return self._power(self.expanded(x), -UNIT)

    def _expanded(self, x: Term) -> Polynomial:
        if isinstance(x, Number):
            return {(): x.value} if x.value else {}
        if not isinstance(x, Call) or is_atom(x):
            return _single(x)
        if x.function == "/":
            return self._times(self.expanded(x.arguments[0]), self._inverse(x.arguments[1]))
        if x.function == "+" and any(call("abs", y) == z for y, z in (x.arguments, x.arguments[::-1])):
            return self.expanded(2 * call("max", min(x.arguments, key=lambda each: len(str(each))), 0))
        match x.function, [self.expanded(each) for each in x.arguments]:
            case "+" | "-" as operator, [u, v]:
                return _added(u, v if operator == "+" else _scaled(v, -1))
            case "neg", [u]:
                return _scaled(u, -1)
            case "*", [u, v]:
                return self._times(u, v)
            case "sqrt", [u]:
                return self._power(u, HALF)
            case "**", [u, v] if v.keys() <= {()}:
                return self._power(u, v.get((), Fraction(0)))
            case "**", [u, v] if self.samples.is_positive(written(u)):
                return self._exp(self._times(v, self._log(u)))
            case "exp" | "e", operands:
                return self._exp(operands[0] if operands else {(): UNIT})
            case "log", [u]:
                return self._log(u)
            case "log2", _:
                return self.expanded(call("log", *x.arguments) / call("log", 2))
            case "min", [u, v] if not u or not v:
                return self.expanded(-call("max", -written(u or v), 0))
            case "max", [u, v] if not u or not v:
                return self._positive_part(u or v)
            case "abs", [u] if sign := self.samples.sign(written(u)):
                return _scaled(u, sign)
        return _single(call(x.function, *map(self.normal, x.arguments)))

    def _times(self, u: Polynomial, v: Polynomial) -> Polynomial:
        if u.keys() <= {()} or v.keys() <= {()}:
            return _scaled(v, u.get((), 0)) if u.keys() <= {()} else _scaled(u, v.get((), 0))
        u, v = self._as_a_factor(u, v), self._as_a_factor(v, u)
        return _added(*(self._monomial([*a, *b], u[a] * v[b]) for a in u for b in v))

    def _as_a_factor(self, u: Polynomial, other: Polynomial) -> Polynomial:
        """A sum is kept whole if it is constant, or if the other factor divides by it."""
        if len(u) < 2:
            return u
        divisors = {base for base, power in _common(other) if power < 0 and _is_sum(base)}
        if self._is_constant(written(u)):
            return self._whole(u)
        whole = self._whole(u) if divisors else u
        return whole if len(whole) == 1 and not divisors.isdisjoint(dict(next(iter(whole)))) else u

    def _is_constant(self, x: Term) -> bool:
        return self.samples.is_sure(x) and not mentions(x, "E", "u")

    def _whole(self, u: Polynomial) -> Polynomial:
        """One monomial, with a sum among its bases."""
        if len(u) < 2:
            return u
        common = _common(u)
        inverse = [(base, -power) for base, power in common]
        rest = _added(*(self._monomial([*monomial, *inverse], scale) for monomial, scale in u.items()))
        first = min(
            rest, key=lambda monomial: [(_rank(base), power) for base, power in monomial], default=None
        )
        if first is None:
            return {}
        scale = abs(rest[first]) * (self.samples.sign(written(rest)) or (1 if rest[first] > 0 else -1))
        if len(rest) == 1:
            return self._times({common: UNIT}, rest)
        return {_sorted([*common, (written(_scaled(rest, 1 / scale)), UNIT)]): scale}

    def _monomial(self, factors: Iterable[tuple[Term, Fraction]], scale: Fraction) -> Polynomial:
        kept, sums = [], []
        monomial = _sorted(factors)
        for base, power in monomial:
            if isinstance(base, Number):
                scale, power = scale * base.value ** floor(power), power - floor(power)
            alone = len(monomial) == 1 and power == 1
            if (
                _is_sum(base)
                and power > 0
                and power.denominator == 1
                and (alone or not self._is_constant(base))
            ):
                sums += [base] * int(power)
            elif is_call(base, "abs") and power % 2 == 0:
                sums.append(body(base) ** power)
            elif power:
                kept.append((base, power))
        result = {tuple(kept): scale}
        for each in sums:
            result = self._times(result, self.expanded(each))
        return result

    def _power(self, u: Polynomial, power: Fraction) -> Polynomial:
        if not u or not power:
            return {} if power else {(): UNIT}
        if abs(power) > (MAX_POWER_OF_A_SUM if len(u) > 1 else MAX_POWER):
            raise OutOfReach("a power is too large to multiply out")
        if power.denominator == 1 and power > 0 and not self._is_constant(written(u)):
            return u if power == 1 else self._times(u, self._power(u, power - 1))
        whole = self._whole(u)
        if len(whole) != 1:
            return _single(written(u), power)
        ((monomial, scale),) = whole.items()
        if power.denominator == 1:
            return self._monomial([(base, n * power) for base, n in monomial], scale ** int(power))
        if scale < 0 or any(self.samples.sign(base) <= 0 for base, _ in monomial):
            return _single(written(u), power)
        return self._monomial([(base, n * power) for base, n in (*monomial, *_primes(scale))], UNIT)

    def _exp(self, u: Polynomial) -> Polynomial:
        result: Polynomial = {(): UNIT}
        for monomial, scale in _added(*(self._as_an_exponent(*each) for each in u.items())).items():
            if len(monomial) == 1 and monomial[0][1] == 1 and is_call(monomial[0][0], "log"):
                result = self._times(result, self._power(self.expanded(body(monomial[0][0])), scale))
            else:
                result = self._times(result, _single(call("exp", product(monomial)), scale))
        return result

    def _as_an_exponent(self, monomial: Monomial, scale: Fraction) -> Polynomial:
        """A multiple of a logarithm is multiplied out, so that K**(1 - a) is K/K**a."""
        sums = [base for base, power in monomial if _is_sum(base) and power == 1]
        if not sums or not any(is_call(base, "log") and power == 1 for base, power in monomial):
            return {monomial: scale}
        rest, own = [each for each in monomial if each[0] != sums[0]], self.expanded(sums[0])
        return _added(*(self._as_an_exponent(_sorted([*rest, *each]), scale * own[each]) for each in own))

    def _log(self, u: Polynomial) -> Polynomial:
        if len(u) > 2 and self.vanishes(written(u) - 1):
            return {}
        whole = self._whole(u)
        if len(whole) == 1:
            ((monomial, scale),) = whole.items()
            signs = {base: self.samples.sign(base) for base, _ in monomial}
            if all(signs.values()):
                sizes = ((base if signs[base] > 0 else -base, power) for base, power in monomial)
                logarithms = (
                    _scaled(self.expanded(body(x)) if is_call(x, "exp") else _single(call("log", x)), power)
                    for x, power in (*sizes, *_primes(abs(scale)))
                )
                return _added(*logarithms)
        return _single(call("log", written(u)))

    def _positive_part(self, u: Polynomial) -> Polynomial:
        if sign := self.samples.sign(written(u)):
            return u if sign > 0 else {}
        sizes = set(map(abs, u.values()))
        scale = product(
            tuple(x for x in _common(u) if self._is_constant(x[0]) and self.samples.sign(x[0]) > 0),
            sizes.pop() if len(sizes) == 1 else UNIT,
        )
        return self._times(self.expanded(scale), _single(call("max", self.normal(written(u) / scale), 0)))


def _sorted(factors: Iterable[tuple[Term, Fraction]]) -> Monomial:
    powers: dict[Term, Fraction] = defaultdict(Fraction)
    for base, power in factors:
        powers[base] += power
    return tuple((base, powers[base]) for base in sorted(powers, key=_rank) if powers[base])


def _common(u: Polynomial) -> Monomial:
    """The greatest monomial that divides each of these."""
    rows = [dict(monomial) for monomial in u]
    shared = ((base, [row.get(base, Fraction(0)) for row in rows]) for base in (rows[0] if rows else ()))
    return tuple((base, min(powers, key=abs)) for base, powers in shared if min(powers) * max(powers) > 0)
