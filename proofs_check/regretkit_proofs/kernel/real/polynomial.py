"""Comparisons as clauses about polynomials, in which any other term is an unknown.

Where an operation is undefined, take its value to be 0. Each clause is then true at every point where the
comparisons that were added are. Proof files number the unknowns and the clauses in the order made here.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from regretkit_proofs.kernel.real.sequent import ZERO, Rejected, Sequent, bounded_parts, is_low
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, call, parse_conditions, term

# For all real a and b. The premises of each ensure that its conclusion is defined.
AXIOMS = {
    "exp is positive": "exp(a) > 0",
    "exp lies above its tangent": "exp(a) >= 1 + a",
    "exp is increasing": "if a <= b then exp(a) <= exp(b)",
    "exp is strictly increasing": "if a < b then exp(a) < exp(b)",
    "log lies below its tangent": "if a > 0 then log(a) <= a - 1 and a*log(a) >= a - 1",
    "log is increasing": "if 0 < a <= b then log(a) <= log(b)",
    "log is strictly increasing": "if 0 < a < b then log(a) < log(b)",
    "powers of zero": "if a == 0 and b > 0 then a**b == 0",
    "the zeroth power": "if b == 0 then a**b == 1",
}

Case = tuple[Comparison, ...]  # all of these hold; each is a <, <= or ==
Clause = tuple[Case, ...]  # one of these holds


class System:
    def __init__(self, sequent: Sequent, opaque: Iterable[Term] = ()) -> None:
        self.sequent, self.opaque = sequent, set(opaque)
        self.unknowns: dict[Term, Symbol] = {}
        self.clauses: list[Clause] = []

    def add(self, fact: Comparison) -> None:
        self.clauses.append(self._cases(fact))

    def add_axiom(self, name: str, operands: Sequence[Term]) -> None:
        if name not in AXIOMS:
            raise Rejected("it cites an axiom that does not exist")
        values = dict(zip("ab", operands, strict=False))
        premises, _, conclusions = AXIOMS[name].removeprefix("if ").rpartition(" then ")
        self._add_implication(
            [fact.substitute(values) for fact in (parse_conditions(premises) if premises else ())],
            [fact.substitute(values) for fact in parse_conditions(conclusions)],
        )

    def whole(self) -> list[bool]:
        """For each unknown, whether it is an integer."""
        return [
            (isinstance(value, Symbol) and value.name in self.sequent.integers)
            or (isinstance(value, Call) and value.function in ("floor", "ceil"))
            for value in self.unknowns
        ]

    def _add_implication(self, premises: Sequence[Comparison], conclusions: Sequence[Comparison]) -> None:
        doubted = [fact for fact in premises if fact.ascending() not in self.sequent.given]
        failures = [case for fact in doubted for case in self._cases(fact.negated())]
        self.clauses.append((*failures, tuple(map(self._compared, conclusions))))

    def _cases(self, fact: Comparison) -> Clause:
        if fact.relation != "!=":
            return ((self._compared(fact),),)
        below, above = Comparison(fact.left, "<", fact.right), Comparison(fact.right, "<", fact.left)
        return (self._compared(below),), (self._compared(above),)

    def _compared(self, fact: Comparison) -> Comparison:
        bounded_parts(fact)  # which refuses a term that is too large
        return Comparison(
            self._polynomial(fact.left), fact.relation, self._polynomial(fact.right)
        ).ascending()

    def _polynomial(self, value: Term) -> Term:
        """The same value, from numbers and unknowns by +, -, * and natural powers."""
        match None if value in self.opaque else value:
            case Number():
                return value
            case Call("+" | "-" | "*" | "neg" as function, operands):
                return Call(function, tuple(map(self._polynomial, operands)))
            case Call("/", (top, Number(bottom))) if bottom:
                return self._polynomial(top) * (1 / bottom)
            case Call("/", (top, bottom)):
                return self._polynomial(top) * self._unknown(1 / bottom)
            case Call("**", (base, Number(power))) if is_low(power):
                root = base if power.denominator == 1 else base ** Fraction(1, power.denominator)
                if power < 0:
                    return self._polynomial(1 / root) ** -power.numerator
                raised = self._polynomial(base) if root == base else self._unknown(root)
                return raised**power.numerator
            case Call("sqrt", (operand,)):
                return self._unknown(operand ** Fraction(1, 2))
            case Call("log2", (operand,)):
                return self._polynomial(call("log", operand) / call("log", 2))
            case Call("e", ()):
                return self._unknown(call("exp", 1))
        return self._unknown(value)

    def _unknown(self, value: Term) -> Symbol:
        if value not in self.unknowns:
            self.unknowns[value] = Symbol(f"u{len(self.unknowns)}")
            if value not in self.opaque:
                self._define(value)
        return self.unknowns[value]

    def _define(self, value: Term) -> None:
        """Add what algebra knows of an unknown."""
        match value:
            case Call("/", (_, divisor)):
                inverts = Comparison(divisor * value, "==", term(1))
                self._add_implication([Comparison(ZERO, "!=", divisor)], [inverts])
            case Call("**", (base, Number(power))) if is_low(power):
                is_root = [Comparison(ZERO, "<=", value), Comparison(value**power.denominator, "==", base)]
                self._add_implication([Comparison(ZERO, "<=", base)], is_root)
            case Call("abs", (operand,)):
                self._add_choice(value, "max", operand, -operand)
            case Call("min" | "max" as function, (first, second)):
                self._add_choice(value, function, first, second)
            case Call("floor", (operand,)):
                self._add_implication(
                    [], [Comparison(value, "<=", operand), Comparison(operand, "<", value + 1)]
                )
            case Call("ceil", (operand,)):
                self._add_implication(
                    [], [Comparison(operand, "<=", value), Comparison(value - 1, "<", operand)]
                )

    def _add_choice(self, value: Term, function: str, first: Term, second: Term) -> None:
        for operand in (first, second):
            self.add(Comparison(value, "<=" if function == "min" else ">=", operand))
        self._add_implication([Comparison(value, "!=", first)], [Comparison(value, "==", second)])
