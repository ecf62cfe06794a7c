"""Solving a term for one variable, where that is easy."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from regretkit_proofs.kernel.real.normal_form import Polynomial, Ratio, normal_forms
from regretkit_proofs.kernel.real.sequent import ZERO, Rejected
from regretkit_proofs.prover.forms import ONE, Forms, raised
from regretkit_reference.formula import Call, Symbol, Term, call
from regretkit_reference.formula.algebra import measures
from regretkit_reference.numbers import bare

MAX_DEPTH = 30  # solving takes no budget, and a deeper term could outlast one
MAX_ROOTS = 16  # each nested logarithm or absolute value would double their number


def roots(forms: Forms, polynomial: Polynomial, name: str) -> Iterator[Term]:
    """Values of the variable at which a factor may vanish, if it is at most quadratic in one atom."""
    polynomial = forms.unrooted(polynomial)
    moving = forms.moving(polynomial, name)
    if len(moving) != 1:
        if (simpler := _equivalent(forms, polynomial, moving)) is not None:
            yield from solutions(simpler, name, nested=True)
        return
    found, zero = forms.coefficients(polynomial, moving[0]), polynomial * 0
    a, b, c = (found.get(degree, zero) for degree in (2, 1, 0))
    values = []
    if len(found.keys() - {0}) == 1:
        degree = max(found)
        value = forms.term(Ratio(-c, found[degree]))
        value = raised(value, Fraction(1, degree)) if c else ZERO
        values = [value, -value] if degree % 2 == 0 else [value]
    elif max(found) == 2:
        centre, spread = (
            forms.term(Ratio(-b, 2 * a)),
            call("sqrt", forms.term(Ratio(b * b - 4 * a * c, 4 * a * a))),
        )
        values = [centre - spread, centre + spread]
    for value in values:
        yield from _inverse(forms, moving[0], value, name)


def _equivalent(forms: Forms, polynomial: Polynomial, moving: list[int]) -> Term | None:
    """For a sum of logarithms, or two products of powers, a term with the same zeros and neither."""
    present, groups = (
        {forms.atoms[index].kind for index in moving},
        list(forms.grouped(polynomial, moving).values()),
    )
    if present == {"log"}:
        leading = forms.coefficients(polynomial, moving[0]).get(1)
        return None if leading is None else call("exp", forms.term(Ratio(polynomial, leading))) - 1
    if "exp" in present and len(groups) == 2:
        return call("log", forms.term(Ratio(-groups[0], groups[1])))
    return None


def _inverse(forms: Forms, index: int, value: Term, name: str) -> Iterator[Term]:
    kind, operands, power = forms.atoms[index]
    if kind == "symbol":
        yield value
    elif kind == "exp" and value != ZERO:
        yield from solutions(forms.term(operands[0].times(power)) - call("log", value), name)
    elif kind in ("log", "power", "abs"):
        size = call("exp", value) if kind == "log" else raised(value, 1 / bare.fraction(power))
        for side in (size, -size):
            yield from solutions(forms.term(operands[0]) - side, name)


def _masked(value: Term, name: str, masks: dict[Term, Term]) -> Term:
    if not isinstance(value, Call):
        return value
    arithmetic = value.function in ("+", "-", "*", "/", "neg")
    if name not in value.symbols() and not arithmetic:
        return masks.setdefault(value, Symbol(f"#{len(masks)}"))
    return call(value.function, *(_masked(argument, name, masks) for argument in value.arguments))


def _in_terms_of(value: Term, name: str) -> tuple[Forms, Ratio, dict[str, Term]]:
    """The normal form, with the parts that lack the variable left as they are written."""
    masks: dict[Term, Term] = {}
    algebra, (ratio,) = normal_forms([_masked(value, name, masks)])
    return Forms(algebra), ratio, {str(mask): part for part, mask in masks.items()}


@lru_cache(maxsize=10_000)
def solutions(value: Term, name: str, nested: bool = False) -> tuple[Term, ...]:
    """Candidates for where a term vanishes, as values of one variable. Some may be spurious."""
    if measures(value)[1] > MAX_DEPTH:
        return ()
    try:
        forms, ratio, masks = _in_terms_of(value, name)
        factors = [p for p in forms.zeros(ratio) if not nested or len(forms.moving(p, name)) == 1]
        found = list(islice((root for factor in factors for root in roots(forms, factor, name)), MAX_ROOTS))
    except (Rejected, RecursionError):
        return ()
    return tuple(dict.fromkeys(root.substitute(masks) for root in found))


@lru_cache(maxsize=10_000)
def linear(value: Term, name: str) -> tuple[Term, Term] | None:
    """(a, r) such that the term is a*(variable - r)."""
    match value:
        case Symbol():
            return ONE, ZERO
        case Call("-", (Symbol(symbol), other)) if symbol == name and name not in other.symbols():
            return ONE, other
        case Call("-", (other, Symbol(symbol))) if symbol == name and name not in other.symbols():
            return -ONE, other
    try:
        forms, ratio, masks = _in_terms_of(value, name)
    except Rejected:
        return None
    moving = forms.moving(ratio.top, name)
    if forms.moving(ratio.bottom, name) or [forms.atom_term(index) for index in moving] != [Symbol(name)]:
        return None
    found = forms.coefficients(ratio.top, moving[0])
    if max(found) > 1:
        return None
    scale, root = Ratio(found[1], ratio.bottom), Ratio(-found.get(0, found[1] * 0), found[1])
    return forms.term(scale).substitute(masks), forms.term(root).substitute(masks)
