"""The textbook bounds on exp, log, powers and positive parts, tried wherever a term has one of those."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import ceil
from typing import NamedTuple

from regretkit_proofs.kernel.language import sequent
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    atoms,
    body,
    feedback_in,
    is_call,
    mentions,
    on_arm,
    outwardly_swapped,
    over_arms,
    total,
)
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, Parts
from regretkit_proofs.tactic.rounds import softmax
from regretkit_proofs.tactic.rounds.arm_sums import merged, slope
from regretkit_proofs.tactic.rounds.chain_links import BoundingMove, Estimate
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula import Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, replaced

SMOOTH_SQUARE = "max(x + y, 0)**2 <= max(x, 0)**2 + 2*max(x, 0)*y + y**2"
_LOG_ABOVE = [("log(1 + x) <= x if x > -1", "log lies below its tangent")]
_LOG_BELOW = [
    ("log(1 + x) >= x - x**2/2 if x >= 0", "log lies above its parabola"),
    ("log(1 + x) >= x - x**2 if x >= -1/2", "log lies above a parabola"),
]


class Occurrence(NamedTuple):
    factor: Term
    scale: Term  # what multiplies it
    summed: bool  # whether the two stand under a sum over the arms


def is_curved(rewriter: Rewriter, base: Term) -> bool:
    if is_call(base, "exp", "log"):
        return rewriter.work.samples.is_random(base)
    rates = (
        each for rate in rewriter.work.own_rates for each in rewriter.algebra.bases(rewriter.simplified(rate))
    )
    return is_call(base, "max", "+", "-") and bool(feedback_in(base)) and base not in rates


def places(rewriter: Rewriter, x: Term) -> Iterator[Occurrence]:
    algebra, (summand, rest) = rewriter.algebra, merged(rewriter, x)
    for y, summed in ((rest, False), (summand, True)):
        curved = [base for base in algebra.bases(y) if is_curved(rewriter, base)]
        groups = [[base] for base in curved if not is_call(base, "exp")]
        exponentials = [base for base in curved if is_call(base, "exp")]
        # What the state contributes to an exponent is a factor, which the round does not change.
        fresh = [x for x in exponentials if feedback_in(x) or not mentions(x, *rewriter.work.state_names)]
        for group in (*groups, fresh or exponentials):
            for factor, scale in algebra.split(y, group.__contains__).items():
                if factor != ONE:
                    yield Occurrence(factor, scale, summed)


def moves(rewriter: Rewriter, x: Term, place: Occurrence) -> Iterator[BoundingMove]:
    factor, scale, summed = place
    for estimate in _estimates(rewriter, factor, rewriter.work.samples.sign(scale)):
        change = scale * (estimate.bound - factor)
        proof = partial(_scaled, rewriter, place, estimate)
        yield BoundingMove(x + (over_arms(change) if summed else change), estimate.reason, proof)


def _scaled(rewriter: Rewriter, place: Occurrence, estimate: Estimate) -> Parts:
    size = place.scale * rewriter.work.samples.sign(place.scale)
    parts = [(rewriter.algebra.normal(size * weight), fact) for weight, fact in estimate.proof()]
    if not place.summed:
        return parts
    each = at_most(rewriter.by_factors(place.scale * (place.factor - estimate.bound)), ZERO)
    return [(ONE, rewriter.work.over("sum_i", rewriter.combine(each, estimate.reason, parts)))]


def _estimates(rewriter: Rewriter, factor: Term, side: int) -> Iterator[Estimate]:
    """From above if `side` is 1, and from below if it is -1."""
    (((base, power), *_),) = rewriter.algebra.expanded(factor)
    if is_call(base, "exp"):
        lemmas = _of_exp(rewriter, rewriter.simplified(call("log", factor)), side)
    elif is_call(base, "log") and power == 1:
        yield from softmax.estimates(rewriter, body(base), side) if side else ()
        yield from _without_a_floor(rewriter, body(base), side)
        lemmas = _of_log(rewriter, body(base), side)
    elif is_call(base, "max"):
        lemmas = _of_positive_part(rewriter, base, power, side)
    else:
        lemmas = _of_power(rewriter, base, power, side) if is_call(base, "+", "-") else iter(())
    for each in lemmas if side else ():
        statement, conditions = sequent(each.text)
        if all(rewriter.work.samples.holds(condition.substitute(each.values)) for condition in conditions):
            bound = each.offset + each.weight * statement.right.substitute(each.values)
            yield Estimate(bound, each.reason, partial(each.cited, rewriter))
    if side and is_call(base, "log", "+", "-"):
        yield from _by_a_line(rewriter, factor, side)


def _without_a_floor(rewriter: Rewriter, z: Term, side: int) -> Iterator[Estimate]:
    """Of log(z), for a weight with a floor or a total of such: max(x, y) lies between x and x + y."""
    work, weight = rewriter.work, body(z) if is_call(z, "sum_i") else z
    if not is_call(weight, "max") or ZERO in arguments(weight) or (side > 0) == (weight == z):
        return
    own, floor = sorted(arguments(weight), key=on_arm, reverse=True)
    other = own if weight == z else rewriter.simplified(over_arms(own + floor))
    low, high = (other, z) if weight == z else (z, other)

    def proof() -> Parts:
        if weight == z:
            work.show(at_most(low, high))
        else:
            each = work.textbook("max(x, y) <= x + y if x >= 0 and y >= 0", "a floor adds little", **parts)
            rewriter.combine(at_most(low, high), "sum over the arms", [(ONE, rewriter.summed(each))])
        return [(ONE, log_increases(work, low, high))]

    parts = dict(zip("xy", arguments(weight), strict=True))
    yield Estimate(call("log", other), "leave out the floor", proof)


def _by_a_line(rewriter: Rewriter, factor: Term, side: int) -> Iterator[Estimate]:
    """For a function of the arm's cost that no textbook has: its tangent or its chord, if they seem to do."""
    work, (low, high) = rewriter.work, COST_RANGES[rewriter.work.claim.costs]
    if atoms(factor) != [COST] or low is None or high is None:
        return
    if is_call(factor, "log") and rewriter.algebra.line(body(factor), COST):
        return

    def at(x: Term, end: int) -> Term:
        return outwardly_swapped(x, {COST: term(end)})

    lines = [at(factor, end) + at(slope(factor, COST), end) * (COST - end) for end in (0, high)]
    lines.append(at(factor, low) + (at(factor, high) - at(factor, low)) * (COST - low) / (high - low))
    for line in map(rewriter.algebra.normal, lines):
        goal = at_most(factor, line) if side > 0 else at_most(line, factor)
        if work.samples.holds(goal):
            yield Estimate(line, "a curve and a line", lambda goal=goal: [(ONE, by_arithmetic(work, goal))])  # type: ignore[misc]


class Textbook(NamedTuple):
    """The factor is `weight` times the inequality's left side, plus `offset`."""

    text: str
    reason: str
    values: dict[str, Term]
    weight: Term = ONE
    offset: Term = ZERO

    def cited(self, rewriter: Rewriter) -> Parts:
        return [(self.weight, rewriter.work.textbook(self.text, self.reason, **self.values))]


def _anchors(rewriter: Rewriter, x: Term) -> list[Term]:
    """Points to expand x around: its values if this round's costs are all 0, or all 1."""
    found = []
    for end in (ZERO, ONE):
        with suppress(*DEAD_ENDS):
            found.append(rewriter.simplified(replaced(x, dict.fromkeys(feedback_in(x), end))))
    return [each for each in dict.fromkeys(found) if each != x]


def _chords(rewriter: Rewriter, x: Term) -> Iterator[dict[str, Term]]:
    """x as (1 - share)*a + share*b, where the share is a cost."""
    low, high = COST_RANGES[rewriter.work.claim.costs]
    if low is None or high is None:
        return
    for cost in (COST, LOSS):
        if line := rewriter.algebra.line(x, cost):
            a, b = (rewriter.algebra.normal(line[0] * end + line[1]) for end in (low, high))
            yield {"x": rewriter.algebra.normal((cost - low) / (high - low)), "a": a, "b": b}


def _of_exp(rewriter: Rewriter, y: Term, side: int) -> Iterator[Textbook]:
    if not feedback_in(y):
        return
    if side < 0:
        yield Textbook("exp(x) >= 1 + x", "exp lies above its tangent", {"x": y})
        return
    yield Textbook("exp(x) <= 1 + x + x**2/2 if x <= 0", "exp lies below its parabola", {"x": y})
    for values in _chords(rewriter, y):
        text = "exp((1 - x)*a + x*b) <= (1 - x)*exp(a) + x*exp(b) if 0 <= x <= 1"
        yield Textbook(text, "exp lies below its chord", values)
    groups = rewriter.algebra.split(y, rewriter.work.samples.is_sure)
    parts = rewriter.algebra.split(y, rewriter.work.samples.is_random)
    linear = [
        scale * part for part, scale in parts.items() if part in (COST, LOSS)
    ]  # if the rate is a number
    firsts = [rate * part for rate, part in groups.items()] if len(groups) > 1 else []
    for x in firsts or [total(linear)] * (0 < len(linear) < len(parts)):
        yield Textbook("exp(y) <= 1 + x if y <= x - x**2 and x >= -1/2", "the Prod bound", {"x": x, "y": y})
    yield Textbook("exp(x) <= 1 + x + (e - 2)*x**2 if x <= 1", "exp lies below a parabola", {"x": y})
    for rate in groups if len(groups) == 1 else ():
        text = "exp(x) <= 1 + x + x**2*(exp(y) - 1 - y)/y**2 if x <= y and y > 0"
        yield Textbook(text, "Bernstein's bound", {"x": y, "y": rate})


def _of_log(rewriter: Rewriter, z: Term, side: int) -> Iterator[Textbook]:
    algebra = rewriter.algebra
    for anchor in dict.fromkeys([ONE, *softmax.centres(rewriter, z), *_anchors(rewriter, z)]):
        if anchor == ZERO or not feedback_in(z):
            continue
        values = {"x": algebra.normal(z / anchor - 1)}
        for text, reason in _LOG_ABOVE if side > 0 else _LOG_BELOW:
            yield Textbook(text, reason, values, offset=call("log", anchor))
    if side < 0:
        for values in _chords(rewriter, z):
            text = "log((1 - x)*a + x*b) >= (1 - x)*log(a) + x*log(b) if 0 <= x <= 1 and a > 0 and b > 0"
            yield Textbook(text, "log lies above its chord", values)
        parts = algebra.split(z, rewriter.work.samples.is_random)
        for part, scale in parts.items() if len(parts) > 1 else ():
            if feedback_in(part):
                yield Textbook(
                    "log(y) >= log(x) if 0 < x <= y", "log is increasing", {"x": scale * part, "y": z}
                )


def _of_power(rewriter: Rewriter, z: Term, power: Fraction, side: int) -> Iterator[Textbook]:
    relation, bend = "<=" if side > 0 else ">=", power * (power - 1) / 2
    line = f"(1 + x)**({power}) {relation} 1 + ({power})*x"
    for anchor in _anchors(rewriter, z):
        if anchor != ZERO and rewriter.work.samples.sign(anchor) > 0:
            values, weight = {"x": rewriter.algebra.normal(z / anchor - 1)}, anchor**power
            if power < 0 < side:
                yield Textbook(f"(1 + x)**({power}) <= 1 if x >= 0", "a negative power falls", values, weight)
            if bend * side < 0:
                yield Textbook(f"{line} if x > -1", "a power and its tangent", values, weight)
            elif power < 2:
                wider = side * ceil(4 * side * (0.5**power - 1 + power / 2))
                yield Textbook(
                    f"{line} + ({bend})*x**2 if x >= 0", "a power and its parabola", values, weight
                )
                yield Textbook(
                    f"{line} + ({wider})*x**2 if x >= -1/2", "a power and a parabola", values, weight
                )


def _of_positive_part(rewriter: Rewriter, base: Term, power: Fraction, side: int) -> Iterator[Textbook]:
    z, floor = arguments(base)
    if side > 0 and floor != ZERO and power == 2:
        yield Textbook("max(x, y)**2 <= x**2 + y**2", "a floor adds little", {"x": z, "y": floor})
    if side < 0 or floor != ZERO or power < 2 or power.denominator > 1:
        return
    for anchor in _anchors(rewriter, z)[:1]:
        values = {"x": anchor, "y": rewriter.algebra.normal(z - anchor)}
        if power > 2:
            level, slope = f"max(x, 0)**{power}", f"{power}*max(x, 0)**{power - 1}"
            rest = f"((max(x, 0) + 1)**{power} - {level} - {slope})*y**2"
            text = f"max(x + y, 0)**{power} <= {level} + {slope}*y + {rest} if -1 <= y <= 1"
            yield Textbook(text, "the binomial theorem", values)
            return
        for other in distinct_parts(*rewriter.work.sums):  # the weights may look ahead
            if is_call(other, "max") and not feedback_in(other) and arguments(other)[0] != anchor:
                text = "max(x + y, 0)**2 <= max(x, 0)**2 + 2*max(x + z, 0)*y + (y - z)**2"
                yield Textbook(
                    text, "the square, around a guess", values | {"z": arguments(other)[0] - anchor}
                )
                around = {"x": arguments(other)[0], "y": rewriter.algebra.normal(z - arguments(other)[0])}
                yield Textbook(SMOOTH_SQUARE, "the square, around the play", around)
        yield Textbook(SMOOTH_SQUARE, "the square of the positive part is smooth", values)
