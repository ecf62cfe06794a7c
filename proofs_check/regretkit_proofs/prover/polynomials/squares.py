"""Polynomials whose squares may complete an identity. Linear programming then finds the exact weights."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from operator import add

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from regretkit_proofs.kernel.real.normal_form import Polynomial
from regretkit_proofs.kernel.real.refutation import primitive
from regretkit_proofs.prover.polynomials.facts import Known, Summand
from regretkit_proofs.prover.polynomials.identities import as_float
from regretkit_reference.effort import Budget

Floats = NDArray[np.float64]
Monomial = tuple[int, ...]
MAX_MONOMIALS, MAX_ENTRIES = 36, 1500


def with_squares(facts: Sequence[Known], summands: Sequence[Summand], budget: Budget) -> list[Summand]:
    """The summands, with squares times 1 and times each inequality; nothing if no squares would help."""
    if not summands:
        return []
    ring = facts[0].polynomial.context()
    one, values = ring.constant(1), [summand.value for summand in summands]
    present = {tuple(map(int, monomial)) for value in values for monomial in value.monoms()}
    factors = [(), *((fact,) for fact in facts if fact.sign != "==")]
    bases = {each: _halves(present, Summand(one, each).value) for each in factors}
    bases = {each: basis for each, basis in bases.items() if 1 < len(basis) <= MAX_MONOMIALS}
    if not bases or sum(len(basis) ** 2 for basis in bases.values()) + len(summands) > MAX_ENTRIES:
        return []
    tables = [
        [[Summand(ring.term(1, tuple(map(add, a, b))), each).value for a in basis] for b in basis]
        for each, basis in bases.items()
    ]
    squares = [
        Summand(one, each, primitive(ring.from_dict(dict(zip(basis, weights, strict=True)))))
        for (each, basis), gram in zip(bases.items(), _grams(summands, tables, budget), strict=False)
        for weights in _directions(gram)
    ]
    return [*summands, *squares] if squares else []


def _halves(present: set[Monomial], factor: Polynomial) -> list[Monomial]:
    """The monomials whose squares, times the factor, stay within the degrees of those present."""
    rooms = [
        max(powers) - int(used)
        for powers, used in zip(zip(*present, strict=True), factor.degrees(), strict=True)
    ]
    room = max(map(sum, present)) - int(factor.total_degree())
    if np.prod([each // 2 + 1.0 for each in rooms]) > 10**4:
        return []
    return [each for each in product(*(range(r // 2 + 1) for r in rooms)) if 2 * sum(each) <= room]


def _grams(summands: Sequence[Summand], tables: list[list[list[Polynomial]]], budget: Budget) -> list[Floats]:
    """A positive semidefinite matrix of weights for each table, such that all adds up to 0.

    Each is sought as L L', by least squares from a random start, which gives it the highest rank possible.
    """
    from scipy.optimize import least_squares

    values = [summand.value for summand in summands]
    cells = [cell for table in tables for row in table for cell in row]
    places = {m: n for n, m in enumerate(dict.fromkeys(m for each in values + cells for m in each.monoms()))}

    def vector(value: Polynomial) -> Floats:
        entries, scale = np.zeros(len(places) + 1), max(map(abs, value.coeffs()))
        for monomial, entry in value.terms():
            entries[places[monomial]] = as_float(entry / scale)
        return entries

    linear = np.array([vector(value) for value in values]).T
    linear[-1] = [summand.sign == "<" for summand in summands]  # these weights add up to 1
    target, free = np.eye(len(linear))[-1], np.array([summand.sign == "==" for summand in summands])
    blocks = [np.array([[vector(cell) for cell in row] for row in table]) for table in tables]
    ends = np.cumsum([len(summands), *(len(block) ** 2 for block in blocks)])

    def roots(x: Floats) -> list[Floats]:
        return [part.reshape(len(b), -1) for part, b in zip(np.split(x, ends)[1:], blocks, strict=False)]

    def residual(x: Floats) -> Floats:
        budget.check()
        weights = np.where(free, x[: ends[0]], x[: ends[0]] ** 2)
        squares = sum(np.tensordot(root @ root.T, b) for root, b in zip(roots(x), blocks, strict=True))
        return np.asarray(linear @ weights + squares - target)

    def jacobian(x: Floats) -> Floats:
        parts = [2 * np.einsum("abm,bk->mak", b, root) for root, b in zip(roots(x), blocks, strict=True)]
        first = linear * np.where(free, 1, 2 * x[: ends[0]])
        return np.hstack([first, *(part.reshape(len(linear), -1) for part in parts)])

    def solved(start: Floats) -> tuple[Floats, float]:
        found = least_squares(residual, start, jacobian, gtol=None, ftol=1e-6, xtol=1e-12, max_nfev=100)
        return found.x, found.cost

    rough, cost = solved(np.random.default_rng(0).normal(size=ends[-1]) / 4)
    if cost > 1e-5:
        return []
    # Weights that must be 0 get there slowly. Once set to 0 they stay so, and the others converge fast.
    for floor in (0, 0.01, 0.04, 0.15):
        weights = np.where(abs(rough[: ends[0]]) > floor, rough[: ends[0]], 0)
        axes = [np.linalg.svd(root)[:2] for root in roots(rough)]
        start = [(vectors * np.where(sizes > floor, sizes, 0)).ravel() for vectors, sizes in axes]
        fine, cost = solved(np.concatenate([weights, *start]))
        if cost < 1e-22:
            return [root @ root.T for root in roots(fine)]
    return []


def _directions(gram: Floats) -> Iterator[list[fmpq]]:
    """Rational vectors whose squares have, as positive sums, all nearby matrices with this one's kernel."""
    from scipy.linalg import qr

    sizes, vectors = np.linalg.eigh(gram)
    kept = sizes > 1e-5
    if not kept.any():
        return
    # The kernel is forced by the zeros of the identity, so in echelon form it is likely to be simple.
    span = vectors[:, kept].T
    pivots = qr(span, pivoting=True)[2][: len(span)]
    echelon = np.array([[_simplest(x) for x in row] for row in np.linalg.solve(span[:, pivots], span)])
    axes = (vectors[pivots][:, kept] * np.sqrt(sizes[kept] / sizes[kept].min())).T
    rows = list(np.rint(axes * 8 * len(axes)).astype(int).astype(object) @ echelon)
    for row in [*rows, *(a + sign * b for a, b in combinations(rows, 2) for sign in (1, -1))]:
        yield [fmpq(*x.as_integer_ratio()) for x in row]


def _simplest(number: float) -> Fraction:
    candidates = (Fraction(number).limit_denominator(limit) for limit in (1, 4, 12, 40, 150, 10**4))
    return next((each for each in candidates if abs(each - number) < 1e-3), Fraction(number))
