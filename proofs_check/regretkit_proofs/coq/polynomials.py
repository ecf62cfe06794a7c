"""A polynomial step, move by move."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from regretkit_proofs.coq.enclosures import by_intervals
from regretkit_proofs.coq.ratios import polynomial_term
from regretkit_proofs.coq.script import Script, linearly, true_or_false
from regretkit_proofs.coq.text import CannotExport, statement, text
from regretkit_proofs.kernel.real.normal_form import Polynomial
from regretkit_proofs.kernel.real.polynomial import System
from regretkit_proofs.kernel.real.refutation import (
    Fact,
    IntegerSplit,
    Move,
    Product,
    Ring,
    Sum,
    Use,
    primitive,
)
from regretkit_proofs.kernel.real.rules import Polynomial as Step
from regretkit_proofs.kernel.real.rules import read
from regretkit_proofs.kernel.real.sequent import Sequent, is_low
from regretkit_reference.formula import Call, Comparison, Number, Term

_SIGNS = {"<": "Pos", "<=": "Nonneg", "==": "Zero"}
_AXIOMS = {
    "exp is positive": "exp_pos",
    "exp lies above its tangent": "exp_tangent",
    "exp is increasing": "exp_monotone",
    "exp is strictly increasing": "exp_increasing",
    "log lies below its tangent": "ln_tangent",
    "log is increasing": "ln_monotone",
    "log is strictly increasing": "ln_increasing",
    "powers of zero": "power_of_zero",
    "the zeroth power": "power_zeroth",
}


class ShownFact(NamedTuple):
    fact: Fact
    name: str
    grounds: Sequence[str]  # proofs from which it follows linearly, so that the steps between can be left out


class Source(NamedTuple):
    """Why a clause is true: it is a comparison, the definition of a term, or the axiom of this name."""

    reason: Comparison | Term | str
    operands: Sequence[Term] = ()
    granted: Sequence[Comparison] = ()  # the premises that are givens


class _Traced(System):
    def __init__(self, sequent: Sequent, opaque: Iterable[Term]) -> None:
        super().__init__(sequent, opaque)
        self.sources: list[Source] = []
        self._open: list[Source] = []

    def add(self, fact: Comparison) -> None:
        source = self._open[-1] if self._open else Source(fact)
        super().add(fact)
        self.sources.append(source)

    def add_axiom(self, name: str, operands: Sequence[Term]) -> None:
        self._open.append(Source(name, operands))
        super().add_axiom(name, operands)
        self._open.pop()

    def _define(self, value: Term) -> None:
        self._open.append(Source(value))
        super()._define(value)
        self._open.pop()

    def _add_implication(self, premises: Sequence[Comparison], conclusions: Sequence[Comparison]) -> None:
        super()._add_implication(premises, conclusions)
        granted = [fact for fact in premises if fact.ascending() in self.sequent.given]
        self.sources.append(self._open[-1]._replace(granted=granted))


def by_moves(script: Script, step: Step, sequent: Sequent) -> None:
    denial = sequent.goal.negated()
    shown, denied = script.name(), script.assume(denial)
    script.split(true_or_false(sequent.goal), f"[{shown} | {denied}]")
    script.say(f"exact {shown}. exfalso.")
    system = _Traced(sequent, map(read, step.opaque))
    step.fill(system)
    _Moves(script, system, iter(step.moves)).refute([])


class _Moves:
    def __init__(self, script: Script, system: _Traced, moves: Iterator[Move]) -> None:
        self.script, self.moves = script, moves
        self.ring, self.sources = Ring(system, script.budget), system.sources

    def text(self, polynomial: Polynomial) -> str:
        return text(polynomial_term(polynomial, list(self.ring.system.unknowns)))

    def statement(self, fact: Fact) -> str:
        return f"sg {_SIGNS[fact.sign]} {self.text(fact.polynomial)}"

    def refute(self, known: list[ShownFact]) -> None:
        while True:
            move = next(self.moves)
            cases = move.cases(self.ring, [each.fact for each in known])
            if isinstance(move, Sum):
                known = [*known, self.summed(move, known)]
                if not cases:
                    return self.script.say(f"{linearly(*known[-1].grounds)}.")
                continue
            reasons = self.reasons(self.sources[move.clause]) if isinstance(move, Use) else []
            if isinstance(move, IntegerSplit):
                reasons = [f"(whole_gap {self.text(self.ring.read(move.polynomial))} ltac:(is_whole))"]
            *others, last = self.split(cases, reasons)
            for case in others:
                with self.script.block():
                    self.refute([*known, *case])
            known = [*known, *last]

    def split(self, cases: list[list[Fact]], reasons: Sequence[str]) -> list[list[ShownFact]]:
        """A goal for each case, which follow linearly from the reasons."""
        if len(cases) == 1:
            return [[self.implied(fact, reasons) for fact in cases[0]]]
        names = [[self.script.name() for _ in case] for case in cases]
        claim = " \\/ ".join(" /\\ ".join(map(self.statement, case)) for case in cases)
        patterns = [each[0] if len(each) == 1 else f"({' & '.join(each)})" for each in names]
        pattern = reduce(lambda rest, first: f"[{first} | {rest}]", reversed(patterns))
        self.script.say(f"assert ({claim}) as {pattern} by ({linearly(*reasons)}).")
        return [
            [ShownFact(fact, name, [name]) for fact, name in zip(*pair, strict=True)]
            for pair in zip(cases, names, strict=True)
        ]

    def implied(self, fact: Fact, grounds: Sequence[str]) -> ShownFact:
        return ShownFact(fact, self.script.have(self.statement(fact), linearly(*grounds)), grounds)

    def summed(self, move: Sum, known: list[ShownFact]) -> ShownFact:
        total = move.total(self.ring, [each.fact for each in known])
        fact = Fact(total.sign, primitive(total.polynomial))
        if all(self.is_linear(each, known) for each in move.products):
            cited = (known[number] for each in move.products for number in each.facts)
            return self.implied(fact, list(dict.fromkeys(x for each in cited for x in each.grounds)))
        scale = total.polynomial / fact.polynomial if fact.polynomial else 1
        proof = reduce(
            lambda a, b: f"(sg_plus {a} {b})", (self.product(each, known) for each in move.products)
        )
        name = self.script.have(self.statement(fact), f"refine (sg_scaled {scale} _ {proof} _); linear")
        return ShownFact(fact, name, [name])

    def is_linear(self, product: Product, known: list[ShownFact]) -> bool:
        """Whether it is a number times at most one fact."""
        varying = [number for number in product.facts if not known[number].fact.polynomial.is_constant()]
        return len(varying) <= 1 and all(
            self.ring.read(x).is_constant() for x in (product.weight, product.squared)
        )

    def product(self, product: Product, known: list[ShownFact]) -> str:
        weight, root = self.ring.read(product.weight), self.ring.read(product.squared)
        factors = [known[number].name for number in product.facts]
        factors += [] if root.is_one() else [f"(sg_square {self.text(root)})"]
        is_equation = any(known[number].fact.sign == "==" for number in product.facts)
        factors += [] if is_equation or (factors and weight.is_one()) else [f"(sg_number {weight})"]
        proof = reduce(lambda a, b: f"(sg_times {a} {b})", factors)
        return f"(sg_multiple {self.text(weight)} {proof})" if is_equation else proof

    def reasons(self, source: Source) -> Sequence[str]:
        """Proofs from which a clause follows linearly."""
        reason, operands, granted = source
        hypotheses = [self.script.proof(fact) for fact in granted]
        if isinstance(reason, Comparison):
            if not reason.symbols() and not self.script.knows(reason):
                with self.script.showing(statement(reason)) as name:
                    by_intervals(self.script, reason, {})
                self.script.assume(reason, name)
            return [self.script.proof(reason)]
        match reason:
            case Call("/", (_, divisor)):
                lemma, operands = "inverse_cases", (divisor,)
            case Call("**", (base, Number(power))) if power.denominator == 2:
                lemma, operands = "sqrt_cases", (base,)
            case Call("**", (base, Number(power))):
                root = (
                    f"root_cases {power.denominator - 1} {text(base)} {text(Number(power))} ltac:(simpl; lra)"
                )
                return [*hypotheses, f"({root})"]
            case Call("abs" | "min" | "max" | "floor" | "ceil" as function, arguments):
                lemma, operands = f"{function}_cases", arguments
            case str() if "power" in reason and isinstance(operands[1], Number) and is_low(operands[1].value):
                raise CannotExport("the export lacks an axiom of powers at a fixed exponent")
            case str() if reason in _AXIOMS:
                lemma = _AXIOMS[reason]
            case _:
                raise CannotExport(f"the export lacks what is known of {reason}")
        return [*hypotheses, f"({lemma} {' '.join(map(text, operands))})"]
