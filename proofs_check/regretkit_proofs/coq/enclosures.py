"""Comparisons by interval arithmetic in rationals, with a proof of each interval."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Context
from fractions import Fraction
from functools import partial
from math import ceil, floor, isqrt
from operator import add, mul, neg, sub, truediv
from typing import NamedTuple

from regretkit_proofs.coq.calculus import derivative, differentiation
from regretkit_proofs.coq.equations import equal
from regretkit_proofs.coq.script import Abandoned, Script, inline, linearly
from regretkit_proofs.coq.text import (
    CannotExport,
    apply,
    basic,
    is_call,
    statement,
    substituted,
    text,
    variable,
)
from regretkit_proofs.kernel.real.sequent import ZERO, gap
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, term
from regretkit_reference.formula.algebra import arguments

DIGITS = (5, 8, 13, 21, 34, 64)
MAX_PIECES = 128
MAX_EXPONENT = 1000
_KINKED = ("abs", "min", "max", "floor", "ceil")
_PLAIN: dict[str, Callable[..., Fraction]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
    "neg": neg,
    "**": pow,
}


class Interval(NamedTuple):
    low: Fraction
    high: Fraction
    proof: str


def by_intervals(
    script: Script, goal: Comparison, box: Mapping[str, Interval], given: Sequence[Comparison] = ()
) -> None:
    """Prove the present goal, with each variable in its interval. A piece may instead contradict a given."""
    pieces = 1

    def covered(piece: Mapping[str, Interval], depth: int) -> None:
        nonlocal pieces
        ways = [
            partial(_directly, script, goal, piece, digits) for digits in (DIGITS[1:2] if piece else DIGITS)
        ]
        ways += [partial(_contradicted, script, fact, piece) for fact in given]
        ways += [partial(_by_mean_value, script, goal, piece)] * (len(piece) == 1)
        for way in ways:
            with script.attempt():
                return script.say(f"{linearly(*way())}.")
        if not piece and goal.relation in ("<=", "==", ">="):  # a tie, as in log(1 + 1) <= log(2)
            return script.say(f"{linearly(equal(script, gap(goal), ZERO))}.")
        pieces += 1
        if not piece or pieces > MAX_PIECES:
            raise CannotExport(f"the export's interval arithmetic does not confirm that {goal}")
        name = sorted(piece)[depth % len(piece)]
        low, high, proof = piece[name]
        halves = [
            Interval(low, (low + high) / 2, script.name()),
            Interval((low + high) / 2, high, script.name()),
        ]
        first, second = (between(half.low, Symbol(name), half.high) for half in halves)
        names = " | ".join(half.proof for half in halves)
        script.say(f"assert ({first} \\/ {second}) as [{names}] by ({linearly(proof)}).")
        for half in halves:
            with script.block():
                covered({**piece, name: half}, depth + 1)
        return None

    covered(box, 0)


def _directly(script: Script, goal: Comparison, box: Mapping[str, Interval], digits: int) -> list[str]:
    return [_Intervals(script, box, digits).shown(goal)]


def _contradicted(script: Script, fact: Comparison, box: Mapping[str, Interval]) -> list[str]:
    return [*_directly(script, fact.negated(), box, DIGITS[1]), script.proof(fact)]


def _by_mean_value(script: Script, goal: Comparison, box: Mapping[str, Interval]) -> list[str]:
    """The gap is at least its value in the middle, less the steepest slope times half the width."""
    ((name, (low, high, within)),) = box.items()
    point, middle, digits = f"{name}_anywhere", (low + high) / 2, DIGITS[1]
    value = substituted(basic(gap(goal)), {Symbol(name): Symbol(point)})
    if goal.relation == "==" or any(is_call(x, *_KINKED) for x in value.parts() if point in x.symbols()):
        raise Abandoned
    centre = _Intervals(script, {}, digits).of(substituted(value, {Symbol(point): term(middle)}))
    slope, y, side = derivative(value, point), variable(point), Interval(low, high, script.name())
    start, slopes = len(script.lines), script.name()
    with script.block():
        script.say(f"intros {y} {side.proof}.")
        intervals = _Intervals(script, {point: side}, DIGITS[0])
        intervals.learn_signs(value)
        least, most, bounded = intervals.of(slope)
        steepest = max(-least, most)
        if centre.low <= steepest * (high - low) / 2:
            raise Abandoned
        script.say(f"split; [exact {differentiation(script, value, point)} | {linearly(bounded)}].")
    f, h = (f"(fun {y} => {text(each)})" for each in (value, slope))
    claim = f"D {f} {y} {text(slope)} /\\ Ropp {_text(steepest)} <= {text(slope)} <= {_text(steepest)}"
    script.lines.insert(
        start, f"assert ({slopes} : forall {y}, {between(low, Symbol(point), high)} -> {claim})."
    )
    numbers = " ".join(map(_text, (low, high, middle, steepest)))
    return [
        f"(mean_value_form {f} {h} {numbers} {variable(name)} {within} ltac:(linear) {slopes})",
        centre.proof,
    ]


def between(low: Fraction, value: Term, high: Fraction) -> str:
    return f"{_text(low)} <= {text(value)} <= {_text(high)}"


def _text(number: Fraction) -> str:
    return text(term(number))


def _rational(value: Term) -> Fraction | None:
    """Its value, if it is so plain that `linear` works it out."""
    if not is_call(value, *_PLAIN):
        return value.value if isinstance(value, Number) else None
    assert isinstance(value, Call)
    operands = list(map(_rational, value.arguments))
    if None in operands or (value.function == "/" and not isinstance(value.arguments[1], Number)):
        return None
    return _PLAIN[value.function](*operands)


class _Intervals:
    def __init__(self, script: Script, box: Mapping[str, Interval], digits: int) -> None:
        self.script, self.digits = script, digits
        self.found: dict[Term, Interval] = {Symbol(name): side for name, side in box.items()}

    def shown(self, goal: Comparison) -> str:
        low, high, proof = self.of(basic(gap(goal)))
        relation = goal.ascending().relation
        if not {"<": low > 0, "<=": low >= 0, "==": low == high == 0, "!=": low > 0 or high < 0}[relation]:
            raise Abandoned
        return inline(statement(goal), proof)

    def learn_signs(self, value: Term) -> None:
        """Of those parts on which its derivative depends."""
        for part in (x for x in value.parts() if is_call(x, "/", "log", "sqrt", "power")):
            operand = arguments(part)[1 if is_call(part, "/") else 0]
            sign = Comparison(ZERO, "!=" if is_call(part, "/") else "<", operand)
            self.script.assume(sign, self.script.have(statement(sign), linearly(self.shown(sign))))

    def of(self, value: Term) -> Interval:
        if value not in self.found:
            low, high, proofs = self._bounds(value)
            unit = 10**self.digits
            low = low if low.denominator < unit else Fraction(floor(low * unit), unit)
            high = high if high.denominator < unit else Fraction(ceil(high * unit), unit)
            self.found[value] = Interval(
                low, high, self.script.have(between(low, value, high), linearly(*proofs))
            )
        return self.found[value]

    def _bounds(self, value: Term) -> tuple[Fraction, Fraction, list[str]]:
        """With proofs from which they follow linearly."""
        match value:
            case _ if (number := _rational(value)) is not None:
                return number, number, []
            case Call("**", (u, Number(power))) if power > 1:
                half = power // 2
                return self._product(
                    self.of(apply("**", u, term(half))), self.of(apply("**", u, term(power - half)))
                )
            case Call("**", (u, Number(power))):
                return (Fraction(1), Fraction(1), []) if power == 0 else (*self.of(u)[:2], [self.of(u).proof])
            case Call(function, operands):
                return self._applied(function, operands, [self.of(operand) for operand in operands])
        raise Abandoned

    def _applied(
        self, function: str, operands: tuple[Term, ...], sides: list[Interval]
    ) -> tuple[Fraction, Fraction, list[str]]:
        a, b, proofs = sides[0], sides[-1], [side.proof for side in sides]
        u, cases = text(operands[0]), f"({function}_cases {' '.join(map(text, operands))})"
        match function:
            case "+":
                return a.low + b.low, a.high + b.high, proofs
            case "-":
                return a.low - b.high, a.high - b.low, proofs
            case "neg":
                return -a.high, -a.low, proofs
            case "*":
                return self._product(a, b)
            case "/" if b.low > 0 or b.high < 0:
                ends = f"{_text(1 / b.high)} <= / {text(operands[1])} <= {_text(1 / b.low)}"
                inverse = inline(ends, f"(inverse_between {b.proof} ltac:(linear))")
                return self._product(a, Interval(1 / b.high, 1 / b.low, inverse))
            case "min" | "max":
                pick = min if function == "min" else max
                return pick(a.low, b.low), pick(a.high, b.high), [*proofs, cases]
            case "abs":
                return max(Fraction(0), a.low, -a.high), max(-a.low, a.high), [*proofs, cases]
            case "floor":
                low, high = Fraction(floor(a.low)), Fraction(floor(a.high))
                within = f"(floor_between ({low}) ({high}) {u} ltac:({linearly(a.proof)}))"
                return low, high, [within]
            case "ceil":
                low, high, proof = self.of(apply("floor", apply("neg", operands[0])))
                return -high, -low, [proof, f"(ceil_floor {u})"]
            case "sqrt" if a.low >= 0:
                unit = 10**self.digits
                low, high = (Fraction(isqrt(floor(end * unit**2)), unit) for end in (a.low, a.high))
                high += Fraction(high**2 < a.high, unit)
                within = f"(sqrt_between {_text(low)} {_text(high)} {u} ltac:({linearly(a.proof)}))"
                return low, high, [within]
            case "power" if a.low > 0:
                low, high, proof = self.of(apply("exp", apply("*", operands[1], apply("log", operands[0]))))
                return low, high, [proof, a.proof, f"(power_exp {u} {text(operands[1])})"]
            case "exp":
                (low, above), (high, below) = self._exp_above(a.low), self._exp_below(a.high)
                rises = [f"(exp_monotone {_text(a.low)} {u})", f"(exp_monotone {u} {_text(a.high)})"]
                return low, high, [*proofs, above, below, *rises]
            case "log" if a.low > 0:
                low, high = self._log(a.low, -1), self._log(a.high, 1)
                (least, below), (most, above) = self._exp_below(low), self._exp_above(high)
                if least <= a.low and a.high <= most:
                    within = linearly(a.proof, below, above)
                    return low, high, [f"(ln_between {_text(low)} {_text(high)} {u} ltac:({within}))"]
        raise Abandoned

    def _product(self, a: Interval, b: Interval) -> tuple[Fraction, Fraction, list[str]]:
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        return min(corners), max(corners), [a.proof, b.proof, f"(times_between {a.proof} {b.proof})"]

    def _log(self, number: Fraction, way: int) -> Fraction:
        if number == 1:
            return Fraction(0)
        context, unit = Context(prec=self.digits + 10), 10**self.digits
        near = Fraction(context.ln(context.divide(number.numerator, number.denominator)))
        return Fraction(round(near * unit) + way, unit)

    def _exp_above(self, x: Fraction, negated: bool = False) -> tuple[Fraction, str]:
        """A number that is at most exp(x), or exp(-x). It repeats the library's `squared`."""
        if abs(x) > MAX_EXPONENT:
            raise Abandoned
        signed = -x if negated else x
        halvings = 10 * self.digits // 3 + 4 + 2 * ceil(abs(x)).bit_length()
        bits = 2 * halvings + 2 * ceil(max(Fraction(0), -signed))
        unit = 2**bits
        first = last = floor(unit * (1 + signed / 2**halvings))
        for _ in range(halvings):
            last = last * last // unit
        point = f"(Ropp {_text(x)})" if negated else _text(x)
        tactic = f"apply (exp_above {halvings} {bits} {first}); [vm_compute; reflexivity | linear]"
        return Fraction(last, unit), self.script.have(f"{last} <= {unit} * exp {point}", tactic)

    def _exp_below(self, x: Fraction) -> tuple[Fraction, str]:
        inverse, proof = self._exp_above(x, negated=True)
        return 1 / inverse, f"(exp_below {proof})"
