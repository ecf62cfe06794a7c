"""That two terms are equal: as in the kernel, logarithms, powers and exponentials are split into atoms."""

from collections.abc import Sequence

from flint import fmpq

from regretkit_proofs.coq.ratios import PLAINLY, Ratios, Rewriting, as_number
from regretkit_proofs.coq.script import Script, inline, linearly
from regretkit_proofs.coq.text import (
    ONE,
    OPERATORS,
    TWO,
    CannotExport,
    Verbatim,
    apply,
    basic,
    is_call,
    statement,
    text,
)
from regretkit_proofs.kernel.real.normal_form import Polynomial, Ratio
from regretkit_proofs.kernel.real.sequent import MAX_POWER, NONNEGATIVE, POSITIVE, ZERO, gap, is_low
from regretkit_reference.formula import Call, Comparison, Number, Term, term
from regretkit_reference.formula.algebra import arguments

PASSES = 4


def equal(script: Script, first: Term, second: Term, facts: Sequence[Comparison] = ()) -> str:
    """A proof of `first = second`. The facts are hypotheses that give the signs of some factors."""
    if text(first) == text(second):
        return f"(eq_refl {text(first)})"
    units: dict[Term, fmpq] = {}
    for _ in range(PASSES):  # a pass may refine the units of the exponentials
        earlier, forms = dict(units), _Forms(script, units)
        for fact in facts:
            forms.learn(fact)
        if proof := forms.equation(basic(first), basic(second)):
            return script.have(f"{text(first)} = {text(second)}", f"exact {proof}")
        if units == earlier:
            break
    raise CannotExport(f"the export cannot show that {first} == {second}")


class _Forms(Ratios):
    """Two functions are the library's own: lg(a) is log|a|, and pw(a, r) is |a|**r for a number r > 0."""

    def __init__(self, script: Script, units: dict[Term, fmpq]) -> None:
        super().__init__(script)
        self.units = units
        self.spellings: dict[Term, Term] = {}  # of the exponents of atoms: each as it was first met
        self.nonnegatives: list[tuple[Polynomial, list[str]]] = []
        self.positives: list[tuple[Term, str]] = []

    def learn(self, fact: Comparison) -> None:
        top, bottom, proof = self.reduced(basic(gap(fact)))
        if fact.ascending().relation == "<":
            self.positives.append((basic(gap(fact)), self.script.proof(fact)))
        if bottom.is_one() and top:
            self.nonnegatives.append((top, [self.script.proof(fact), f"(proj2 {proof})"]))

    def _rewritten(self, value: Call) -> Rewriting | None:
        match value.function, value.arguments:
            case "log", (u,):
                self.nonzero(u)  # and so are its factors
                return Rewriting(apply("lg", u), f"(ln_lg {self.script.at_least(NONNEGATIVE, u)})")
            case "sqrt", (u,):
                return Rewriting(apply("pw", u, ONE / 2), f"(sqrt_pw {self.script.at_least(NONNEGATIVE, u)})")
            case "min" | "max" as function, (u, v):
                double = apply(
                    "-" if function == "min" else "+", apply("+", u, v), apply("abs", apply("-", u, v))
                )
                return Rewriting(apply("/", double, TWO), f"({function}_abs {text(u)} {text(v)})")
            case "power", (u, v):
                return self._power(u, v) or self._earlier_atom(value)
            case "floor", _:
                return self._earlier_atom(value)
            case "ceil", (u,):
                return Rewriting(apply("neg", apply("floor", apply("neg", u))), f"(ceil_floor {text(u)})")
            case "exp", (u,):
                return self._exponential(u)
            case "lg" | "pw" | "abs" as function, (u, *power):
                product = self._factored(u, with_powers=bool(power))
                return self._through(value, product, self._split(function, product, *power))
        raise CannotExport(f"the export has no {value.function}")

    def _power(self, base: Term, exponent: Term) -> Rewriting | None:
        top, bottom, _ = self.reduced(exponent)
        power = as_number(top.leading_coefficient() if top else fmpq(0))
        if top.is_constant() and bottom.is_one() and is_low(power.value):
            fixed = f"f_equal (power {text(base)}) {self.equation(exponent, power)}"
            if power == ZERO:
                return Rewriting(ONE, f"(power_zeroth {text(base)} _ {self.equation(exponent, power)})")
            if power.value > 0 and self.script.sign(base).level:
                sign = self.script.at_least(NONNEGATIVE, base)
                if power.value.denominator == 1:
                    return Rewriting(
                        apply("**", base, power), f"(eq_trans ({fixed}) (power_natural _ {power} {sign}))"
                    )
                return Rewriting(apply("pw", base, power), f"(eq_trans ({fixed}) (power_pw _ {sign}))")
        for known, proof in self.positives if self.script.sign(base).level < POSITIVE else ():
            if same := self.equation(base, known):
                positive = Comparison(ZERO, "<", base)
                self.script.assume(positive, self.script.have(statement(positive), linearly(proof, same)))
        if self.script.sign(base).level < POSITIVE:
            return None
        proof = f"(power_exp _ {text(exponent)} {self.script.at_least(POSITIVE, base)})"
        return Rewriting(apply("exp", apply("*", exponent, apply("log", base))), proof)

    def _earlier_atom(self, value: Call) -> Rewriting | None:
        """The same function of operands that have the same values."""
        for other in (each for each in list(self.atoms) if is_call(each, value.function)):
            proofs = [self.equation(*pair) for pair in zip(value.arguments, arguments(other), strict=True)]
            if all(proofs):
                lemma = "f_equal" if len(proofs) == 1 else "f_equal2"
                return Rewriting(other, f"({lemma} {value.function} {' '.join(map(str, proofs))})")
        return None

    def _through(self, value: Call, operand: Term, rewriting: Rewriting) -> Rewriting:
        """The rewriting is of the same function at an operand that is equal to the value's own."""
        same = self.equation(value.arguments[0], operand)
        if same is None:
            raise CannotExport("the export cannot split a logarithm, a root or an exponential")
        function = text(apply(value.function, Verbatim("z"), *value.arguments[1:]))
        proof = f"eq_trans (f_equal (fun z => {function}) {same}) {rewriting.proof}"
        claim = f"{text(value)} = {text(rewriting.value)}"
        return Rewriting(rewriting.value, self.script.have(claim, f"exact ({proof})"))

    def _factored(self, value: Term, with_powers: bool) -> Term:
        top, bottom, _ = self.reduced(value)
        if not top:
            return ZERO
        product, sign = ONE, top.leading_coefficient() * bottom.leading_coefficient()
        for factor, count in self.algebra.factors(Ratio(top, bottom)):
            copies = [self.term(factor)] * abs(count)
            for each in [apply("**", copies[0], term(abs(count)))] if with_powers and copies[1:] else copies:
                product = apply("*" if count > 0 else "/", product, each)
            sign *= 1 if factor.leading_coefficient() > 0 else (-1) ** abs(count)
        return product if sign > 0 else apply("neg", product)

    def _split(self, function: str, product: Term, *power: Term) -> Rewriting:
        """The logarithm, power or absolute value of what `_factored` gives."""
        match product:
            case Call("neg", (u,)):
                value, proof = self._split(function, u, *power)
                return Rewriting(value, f"({function}_neg {proof})")
            case Call("*" | "/" as operator, (rest, factor)):
                a, b = self._split(function, rest, *power), self._of_factor(function, factor, *power)
                proof = f"{function}_{OPERATORS[operator]} {a.proof} {b.proof}"
                if function != "lg":
                    return Rewriting(apply(operator, a.value, b.value), f"({proof} {PLAINLY * len(power)})")
                total = apply("+" if operator == "*" else "-", a.value, b.value)
                return Rewriting(total, f"({proof} {self.nonzero(rest)} {self.nonzero(factor)})")
        if product == ZERO:
            return Rewriting(ZERO, f"(pw_zero {text(power[0])} {PLAINLY})" if power else "Rabs_R0")
        return Rewriting(ZERO if function == "lg" else ONE, f"({function}_one {' '.join(map(text, power))})")

    def _of_factor(self, function: str, factor: Term, *power: Term) -> Rewriting:
        match function, factor, power:
            case "lg", Call("exp", (u,)), _:
                return Rewriting(u, f"(lg_exp {text(u)})")
            case "lg", Call("abs", (u,)), _:
                self._learn_nonzero(u, f"(abs_operand {self.nonzero(factor)})")
                return Rewriting(apply("lg", u), f"(lg_abs {text(u)})")
            case "lg", Call("pw", (u, r)), _:
                self._learn_nonzero(u, f"(pw_operand {self.nonzero(factor)} {PLAINLY})")
                return Rewriting(apply("*", r, apply("lg", u)), f"(lg_pw {text(r)} {self.nonzero(u)})")
            case "pw", Call("abs", (u,)), (r,):
                return Rewriting(apply("pw", u, r), f"(pw_abs {text(u)} {text(r)})")
            case "pw", Call("exp", (u,)), (r,):
                return Rewriting(apply("exp", apply("*", r, u)), f"(pw_exp {text(u)} {text(r)})")
            case "pw", Call("pw" | "**" as kind, (u, Number(inner))), (Number(outer),):
                numbers = " ".join(text(term(each)) for each in (inner, outer, inner * outer))
                proof = f"({'pw_pw' if kind == 'pw' else 'pw_pow'} {text(u)} {numbers} {PLAINLY})"
                return Rewriting(apply("pw", u, term(inner * outer)), proof)
            case "pw", _, (Number(r),):
                unit = as_number(self._unit(apply("lg", factor), fmpq(*r.as_integer_ratio())))
                if unit != power[0]:
                    count = r / unit.value
                    proof = f"(pw_multiple {text(factor)} {text(power[0])} {text(unit)} {count} {PLAINLY})"
                    return Rewriting(apply("**", apply("pw", factor, unit), term(count)), proof)
                if unit == ONE:
                    return Rewriting(apply("abs", factor), f"(pw_first {text(factor)})")
            case "abs", _, _ if signed := self._without_abs(factor):
                return signed
        self.atom(value := apply(function, factor, *power))
        return Rewriting(value, f"(eq_refl {text(value)})")

    def _without_abs(self, factor: Term) -> Rewriting | None:
        if (sign := self.script.sign(factor)).level:
            return Rewriting(factor, f"(abs_nonneg {sign.proof})")
        polynomial = self.form(factor).top
        for known, proofs in self.nonnegatives:
            scale = known.leading_coefficient() / polynomial.leading_coefficient()
            if known == scale * polynomial:
                size = factor if scale > 0 else apply("neg", factor)
                claim = f"Rabs {text(factor)} = {text(size)}"
                return Rewriting(size, inline(claim, f"(abs_cases {text(factor)})", *proofs))
        return None

    def _exponential(self, operand: Term) -> Rewriting | None:
        """A product of powers of atoms, each the exponential of a unit that its other powers share."""
        top, bottom, _ = self.reduced(operand)
        total, product, proof = ZERO, ONE, "exp_0"
        for part, divisor in zip(divmod(top, bottom), (self.one, bottom), strict=True):
            for powers, scale in part.terms():
                ratio = Ratio(self.algebra.ring.term(1, powers), divisor)
                piece = self.term(ratio.top)
                piece = piece if ratio.bottom.is_one() else apply("/", piece, self.term(ratio.bottom))
                unit = abs(scale) if is_call(piece, "lg") else self._unit(piece, scale)
                summand = apply("*", as_number(unit), piece)
                is_lone = scale == unit and len(top) == 1 and bottom.is_one() and not is_call(piece, "lg")
                if is_lone and self.spellings.setdefault(summand, operand) == operand:
                    return None
                power = self._exp_of(summand, unit, piece)
                for _ in range(abs(int(scale / unit))):
                    total = apply("+" if scale > 0 else "-", total, summand)
                    product = apply("*" if scale > 0 else "/", product, power.value)
                    proof = f"({'exp_sum' if scale > 0 else 'exp_less'} {proof} {power.proof})"
        return self._through(apply("exp", operand), total, Rewriting(product, proof))

    def _unit(self, piece: Term, scale: fmpq) -> fmpq:
        earlier = self.units.get(piece, fmpq(1) if is_call(piece, "lg") else abs(scale))
        unit = earlier.gcd(scale)
        if max(earlier, abs(scale)) > MAX_POWER * unit:
            return abs(scale)
        self.units[piece] = unit
        return unit

    def _exp_of(self, summand: Term, unit: fmpq, piece: Term) -> Rewriting:
        if is_call(piece, "lg"):
            (u,), power = arguments(piece), as_number(unit)
            return Rewriting(apply("pw", u, power), f"(exp_lg {text(power)} {self.nonzero(u)})")
        operand = self.spellings.setdefault(summand, summand)
        self.atom(value := apply("exp", operand))
        if operand == summand:
            return Rewriting(value, f"(eq_refl {text(value)})")
        return Rewriting(value, f"(f_equal exp {self.equation(summand, operand)})")
