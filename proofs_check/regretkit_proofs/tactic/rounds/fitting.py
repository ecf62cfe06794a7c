"""Guessing simple upper bounds, such as K or loss/2, from the samples. What is guessed is then proved."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import islice, product

import numpy as np

from regretkit_proofs.kernel.language import SURE, K, calls_among
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    P,
    at_most,
    body,
    is_call,
    is_difference,
    mentions,
    on_arm,
    over_arms,
    swapped,
    total,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, Workspace
from regretkit_proofs.tactic.rounds.chain_links import BoundingMove, shown
from regretkit_reference.formula import Number, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, replaced

MULTIPLES = tuple(map(Fraction, ("1/8", "1/4", "1/2", "1", "2", "4")))
FALL = 1000  # by which a rate may shrink after the rounds that are sampled
MANY = 32  # arms
BASICS = (ONE, LOSS, COST)


def is_rate(work: Workspace, base: Term) -> bool:
    return work.samples.is_sure(base) and base != K and not mentions(base, "u", "sum_i")


def groups(work: Workspace, x: Term) -> dict[Term, Term]:
    """x as a sum of products of rates, none negative, each with what it multiplies."""
    found: dict[Term, Term] = {}
    for rate, part in work.algebra.split(x, lambda base: is_rate(work, base)).items():
        sign = work.samples.sign(rate)
        rate, part = (rate, part) if sign > 0 else (-rate, -part) if sign else (ONE, rate * part)
        found[rate] = work.algebra.normal(found.get(rate, ZERO) + part)
    return found


def exact_part(work: Workspace, x: Term) -> Term:
    """What needs no bound, since its total over the rounds has a name."""
    parts = work.algebra.split(x, work.samples.is_random)
    exact = (*BASICS, *work.features, *filter(is_difference, parts))
    return total(scale * part for part, scale in parts.items() if part in exact)


def options(work: Workspace, x: Term) -> list[Term]:
    """Upper bounds that are linear in the loss, the arm's cost and the claim's own summands."""
    algebra, exact = work.algebra, exact_part(work, x)
    if (rest := algebra.normal(x - exact)) == ZERO:
        return [x]
    found = [
        *_by_the_arms(work, x),
        *_fits(work, x),
        *(exact + each for each in _fits(work, algebra.normal(x - exact))),
    ]
    if rest != x:
        found += [exact + each for each in _by_the_arms(work, rest)]
    arms = total(part * scale for part, scale in algebra.split(x, on_arm).items() if part != ONE)
    if arms != ZERO and (rest := algebra.normal(x - arms)) != ZERO and not set(unknowns(rest)) <= {LOSS, K}:
        return [a + b for a, b in product(options(work, algebra.normal(arms)), options(work, rest))]
    for base in (part for part in distinct_parts(x) if is_call(part, "+", "-")):
        if rate := _small_part(work, x, base):  # as in p/(p + gamma), which is 1 but for a multiple of gamma
            with suppress(*DEAD_ENDS):
                limit = exact_part(work, Rewriter(work).simplified(replaced(x, {base: base - rate})))
                # The rounds that are sampled may all be early ones, in which the rate is still large.
                later = replaced(x, {base: base - rate + rate / FALL})
                found[:0] = _fits(work, x, later)
                rest = algebra.normal((x - limit) / rate)
                found[:0] = [
                    limit + rate * each for each in _fits(work, rest, (later - limit) / (rate / FALL))
                ]
    # For a worst case that is too rare to be sampled.
    found += [exact + 2 * each for each in islice(_fits(work, algebra.normal(x - exact)), 1)]
    return list(dict.fromkeys(map(algebra.normal, found)))


def _by_the_arms(work: Workspace, x: Term) -> Iterator[Term]:
    """A multiple of the sum of a vector that is chosen before the game."""

    def is_chosen(base: Term) -> bool:
        return on_arm(base) and work.samples.is_sure(base) and not mentions(base, "u")

    summands = map(body, calls_among(distinct_parts(x), "sum_i")) if not on_arm(x) else ()
    for vector in dict.fromkeys(work.algebra.content(each, is_chosen) for each in summands):
        bounds = (term(number) * over_arms(vector) for number in MULTIPLES if vector != ONE)
        yield from islice((each for each in bounds if work.samples.holds(at_most(x, each))), 1)


def _small_part(work: Workspace, x: Term, base: Term) -> Term | None:
    """The constant in a sum that x divides by."""
    divisors = (body(each) for each in calls_among(distinct_parts(x), "/"))
    if not any(base in (each, *arguments(each)[: is_call(each, "**")]) for each in divisors):
        return None
    parts = work.algebra.split(base, work.samples.is_random)
    rate = parts.get(ONE) if len(parts) > 1 else None
    return rate if rate is not None and work.samples.is_positive(rate) else None


def _fits(work: Workspace, x: Term, *others: Term) -> Iterator[Term]:
    if work.samples.holds(at_most(x, ZERO)):
        yield ZERO
        return
    yield from _at_the_uniform_play(work, x)
    least = [1 / work.mixture.fixed] if work.mixture and work.claim.game == "bandit" else []
    for unit in (ONE, *work.features, LOSS, COST, 1 - COST, 1 - LOSS, *least):
        if on_arm(x) or not on_arm(unit):
            yield from _multiples(work, x, unit, *others)


def _at_the_uniform_play(work: Workspace, x: Term) -> Iterator[Term]:
    """A sum of powers of p may be greatest there. If they are no numbers, no fit would find that bound."""
    if any(is_call(each, "exp") and call("log", P) in distinct_parts(each) for each in distinct_parts(x)):
        with suppress(*DEAD_ENDS):
            most = Rewriter(work).simplified(replaced(x, {P: 1 / K, COST: ONE, LOSS: ONE}))
            if work.samples.is_sure(most) and work.samples.holds(at_most(x, most)):
                yield most


def _is_about_the_play(work: Workspace, x: Term) -> bool:
    """Whether it speaks of p, and not of the state that p is made from."""
    plain = swapped(x, {work.mixture.share: P}) if work.mixture else x
    others = (
        name
        for name, each in work.language.processes.items()
        if each.moment != SURE and name not in ("p", "c", "loss")
    )
    return work.claim.game != "advice" and mentions(plain, "p", "loss") and not mentions(plain, *others)


def multiple(work: Workspace, x: Term, unit: Term) -> Term | None:
    """The least simple multiple of the unit, by a power of K, that seems to bound x."""
    return next(_multiples(work, x, unit), None)


def _multiples(work: Workspace, x: Term, unit: Term, *others: Term) -> Iterator[Term]:
    """The likeliest that bounds x and the others; then any lower power that is tighter for many arms."""
    highest = reduce(partial(call, "max"), others, x)
    samples = work.at_any_play if _is_about_the_play(work, highest - unit) else work.samples
    values, units, sizes = samples.seen(highest, unit, K)
    usable = units > 1e-9
    if not usable.any() or (units < -1e-9).any():
        return
    ratios, sizes = values[usable] / units[usable], sizes[usable]
    few, many = (np.where(chosen, ratios, 0).argmax() for chosen in ((sizes > 2) & (sizes <= 8), sizes >= 24))
    exponents = [y.value for y in map(body, calls_among(distinct_parts(x), "**")) if isinstance(y, Number)]
    has_roots = mentions(x, "sqrt") or any(each.denominator > 1 for each in exponents)
    growth, pace = 0.0, 0.5 if has_roots else 1.0
    if min(ratios[few], ratios[many]) > 0 and sizes[few] <= 8 < sizes[many]:
        growth = pace * round(np.log(ratios[many] / ratios[few]) / np.log(sizes[many] / sizes[few]) / pace)
    scales = [abs(scale) for scale in work.algebra.expanded(x).values()] or [Fraction(1)]
    # The sum of p**n is K**(1 - n) at the uniform distribution.
    shares = (1 - each for each in exponents)
    powers = [
        *(x for x in shares if abs(x - growth) < 1 / 3 and x.denominator > 2),
        Fraction(growth),
        Fraction(growth + pace),
    ]
    numbers = sorted({each * scale for each in MULTIPLES for scale in (min(scales), max(scales))})
    # The estimate may be off. A large multiple of too low a power fits any samples, so those come last.
    guesses = [(Fraction(growth - pace), min(scales))] if growth else []
    guesses += sorted(product(powers, numbers), key=lambda guess: guess[1] > max(scales))

    def fitting(candidates: Iterable[tuple[Fraction, Fraction]]) -> Iterator[tuple[Term, float]]:
        for power, number in candidates if -3 <= growth <= 2 else ():
            bound = work.algebra.normal(term(number) * K**power * unit)
            if samples.holds(at_most(highest, bound)) and work.samples.holds(at_most(highest, bound)):
                yield bound, number * MANY ** float(power)

    for likeliest, size in islice(fitting(guesses), 1):
        yield likeliest
        lower = product([Fraction(growth)], numbers)
        yield from (bound for bound, other in islice(fitting(lower), 1) if other < size)


def moves(rewriter: Rewriter, x: Term) -> Iterator[BoundingMove]:
    """Bound what one product of rates multiplies."""
    work, found = rewriter.work, groups(rewriter.work, x)
    for rate, part in found.items() if len(found) > 1 else ():
        for bound in options(work, part):
            if bound != part:
                proof = partial(shown, work, rate, at_most(part, bound))
                yield BoundingMove(x + rate * (bound - part), "bound one of the terms", proof)
