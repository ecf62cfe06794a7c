"""For facts of high degree in every unknown: the ends of a range, squares, and bisection."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import ceil, floor
from typing import NamedTuple

from regretkit_proofs.kernel.real.normal_form import Polynomial
from regretkit_proofs.kernel.real.refutation import primitive
from regretkit_proofs.prover.polynomials.branch import Branch, NoMethod, split, without
from regretkit_proofs.prover.polynomials.elimination import beheaded, remainder
from regretkit_proofs.prover.polynomials.facts import Facts, Known, Refutation, Summand, summed, unknowns_in
from regretkit_proofs.prover.polynomials.identities import absurdity, products
from regretkit_proofs.prover.polynomials.squares import with_squares

MANY = 2_500  # products in one linear program
MAX_CUTS = 60  # along one branch
Range = tuple[Fraction | None, Fraction | None]


def by_ranges(at: Branch, facts: Facts, cuts: int = 0) -> Refutation:
    """Try all that is left, and then again on each side of a cut."""
    several = len(unknowns_in(facts)) > 1
    if several and (found := _by_ends(at, facts)):
        return found
    for slack in (0, 1, 2) if several and not cuts else (0,):
        summands = products(facts, slack, MANY)
        if found := absurdity(summands, at.budget):
            return found
        if several and not cuts and (found := absurdity(with_squares(facts, summands, at.budget), at.budget)):
            return found
    if cuts > MAX_CUTS:
        raise NoMethod
    closure = at.ask(*(Known("<=", fact.polynomial) if fact.sign == "<" else fact for fact in facts))
    cut = _cut(at, facts, closure.point, cuts)

    def refuted(side: Known) -> Refutation:
        if side.sign == "==":
            unknown, positive = unknowns_in([side])[0], summed([Summand(at.ring.one)])
            return at.refuted(*(remainder(fact, side, unknown, positive) for fact in facts))
        return by_ranges(at, [*(fact for fact in facts if not _parallel(fact, side)), side], cuts + 1)

    return at.by_sign(cut, facts, refuted)


def _parallel(fact: Known, side: Known) -> bool:
    """Whether the fact is a bound of the same kind as the side of a cut, which is then the tighter."""
    alike = sum(fact.degrees) == 1 and fact.degrees == side.degrees
    return alike and bool(fact.polynomial.coeffs()[0] * side.polynomial.coeffs()[0] > 0)


def _cut(at: Branch, facts: Facts, touching: Mapping[str, Fraction], turn: int) -> Polynomial:
    """Through a simple point at which the facts all but hold, or else within some unknown's range."""
    ring, unknowns = at.ring.context, unknowns_in(facts)
    point = {n: x for n in unknowns if (x := touching.get(f"u{n}")) is not None and x.denominator < 1000}
    for a, b in combinations(unknowns, 2):
        difference = ring.gen(a) - ring.gen(b)
        equal = a in point and point[a] == point.get(b)
        tied = any(fact.sign == "==" and fact.degrees[a] and fact.degrees[b] for fact in facts)
        if (equal or tied) and not any(fact.polynomial in (difference, -difference) for fact in facts):
            return difference
    for unknown, place in point.items():
        low, high = _range(facts, unknown)
        if (low is None or low < place) and (high is None or place < high):
            return ring.gen(unknown) * place.denominator - place.numerator
    unknown = unknowns[turn % len(unknowns)]
    place = _between(*_range(facts, unknown))
    return ring.gen(unknown) * place.denominator - place.numerator


def _range(facts: Facts, unknown: int) -> Range:
    lows: list[Fraction] = []
    highs: list[Fraction] = []
    for fact in facts:
        if sum(fact.degrees) == fact.degrees[unknown] == 1:
            slope, *offset = map(int, fact.polynomial.coeffs())
            (lows if slope > 0 else highs).append(Fraction(-sum(offset), slope))
    return max(lows, default=None), min(highs, default=None)


def _between(low: Fraction | None, high: Fraction | None) -> Fraction:
    """A simple number well inside the range."""
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    if low is None or low < 0:
        return -_between(None if high is None else -high, None if low is None else -low)
    if high is None:
        return Fraction(floor(low * low) + floor(low) + 1)
    if high > 16 * (low + 1):
        return Fraction(4 * ceil(low + 1))
    if high <= low:
        raise NoMethod
    return ((low + high) / 2).limit_denominator(ceil(4 / (high - low)))


class _End(NamedTuple):
    """On the way to a bound, a fact's polynomial rises, and then `reached` holds there, or it falls."""

    rising: Known
    falling: Known
    reached: Known


def _by_ends(at: Branch, facts: Facts) -> Refutation | None:
    """Lower the degree of a fact in an unknown: it holds at a bound of that unknown, or at its peak."""
    inequalities = [fact for fact in facts if fact.sign != "=="]
    choices = [(fact, n) for fact in inequalities for n, degree in enumerate(fact.degrees) if degree > 1]
    for fact, unknown in sorted(choices, key=lambda choice: choice[0].degrees[choice[1]]):
        others = without(facts, fact)
        bounds = [x for x in inequalities if x.degrees[unknown] == 1 and x.leading(unknown).is_constant()]
        ends = [_end(at, fact, bound, unknown) for bound in bounds]
        if _is_even(fact, unknown):
            ends.append(_at_zero(at, fact, unknown))
        ends = [end for end in ends if at.conflict(*others, end.rising, end.reached)]
        inside = [*others, *(end.falling for end in ends)]
        if at.conflict(*inside):
            return _along(at, others, ends, partial(at.refuted, *inside))
        quadratic = fact.degrees[unknown] == 2 or (fact.degrees[unknown] == 4 and _is_even(fact, unknown))
        if quadratic and _peak_conflicts(at, inside, fact, unknown):
            return _along(at, others, ends, partial(_by_peak, at, inside, fact, unknown))
    return None


def _end(at: Branch, fact: Known, bound: Known, unknown: int) -> _End:
    images = list(at.ring.context.gens())
    images[unknown] -= bound.polynomial / bound.leading(unknown)
    return _towards(at, fact, bound, fact.polynomial.compose(*images))


def _is_even(fact: Known, unknown: int) -> bool:
    """Then it is a polynomial in the unknown's square, which has a bound at 0."""
    return all(powers[unknown] % 2 == 0 for powers in fact.polynomial.monoms())


def _at_zero(at: Branch, fact: Known, unknown: int) -> _End:
    square = summed([Summand(at.ring.one, (), at.ring.context.gen(unknown))])
    return _towards(at, fact, square, fact.polynomial % square.polynomial)


def _towards(at: Branch, fact: Known, bound: Known, value: Polynomial) -> _End:
    rise = (value - fact.polynomial) / bound.polynomial
    unit = primitive(rise)
    # An open end is not reached, so a weak fact must rise strictly to say anything of the points near it.
    strict = fact.sign == "<=" and bound.sign == "<"
    rising, falling = Known("<" if strict else "<=", unit), Known("<=" if strict else "<", -unit)
    return _End(
        rising, falling, summed([Summand(at.ring.one, (fact,)), Summand(rise / unit, (rising, bound))])
    )


def _along(at: Branch, others: Facts, ends: Sequence[_End], last: Callable[[], Refutation]) -> Refutation:
    if not ends:
        return last()
    rising, falling, reached = ends[0]

    def refuted(sign: Known) -> Refutation:
        if sign is rising:
            return at.refuted(*others, rising, reached)
        return _along(at, [*others, falling], ends[1:], last)

    return split([rising, falling] if rising.sign == "<" else [falling, rising], refuted)


def _peak_conflicts(at: Branch, others: Facts, fact: Known, unknown: int) -> bool:
    bend = primitive(fact.leading(unknown))
    concave = Known("<", -bend)
    peak = _discriminant(at, fact, unknown, concave)
    return at.conflict(*others, Known("<", bend)) and at.conflict(*others, concave, peak)


def _by_peak(at: Branch, others: Facts, fact: Known, unknown: int) -> Refutation:
    def refuted(sign: Known) -> Refutation:
        if sign.sign == "==":
            return at.refuted(*others, sign, beheaded(fact, unknown, sign))
        if (fact.leading(unknown) / sign.polynomial).coeffs()[0] > 0:
            return at.refuted(*others, sign)
        return at.refuted(*others, sign, _discriminant(at, fact, unknown, sign))

    return at.by_sign(fact.leading(unknown), others, refuted)


def _discriminant(at: Branch, fact: Known, unknown: int, concave: Known) -> Known:
    """A quadratic in the unknown, or in its square, that opens downwards is greatest at its vertex."""
    scale = -4 * fact.leading(unknown) / concave.polynomial
    slope = fact.polynomial.derivative(unknown)
    if fact.degrees[unknown] == 4:
        slope /= 2 * at.ring.context.gen(unknown)
    return summed([Summand(scale, (fact, concave)), Summand(at.ring.one, (), slope)])
