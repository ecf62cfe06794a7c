"""A Coq proof in the making, and the signs that follow from its hypotheses."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import count
from typing import NamedTuple

from regretkit_proofs.coq.text import VARIABLE, CannotExport, basic, statement, text, variable
from regretkit_proofs.kernel.real.sequent import NONNEGATIVE, POSITIVE, UNKNOWN, ZERO, gap
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Call, Comparison, Number, Term

SIGNS = {POSITIVE: "Pos", NONNEGATIVE: "Nonneg"}
_DICHOTOMIES = {"<=": "Rle_or_lt", "<": "Rlt_or_le", "==": "Req_dec"}
_NAME = re.compile(r"\b(?:\w+_)?H\d+\b")
_ASSERTION = re.compile(r"assert \((H\d+) : .*\) by \(")


class Abandoned(Exception):
    """This way leads to no proof, though another may."""


class Hypothesis(NamedTuple):
    name: str
    fact: Comparison


class SignProof(NamedTuple):
    level: int = UNKNOWN
    proof: str = ""


def linearly(*proofs: str) -> str:
    """A tactic for a goal that is a linear consequence of these, once products are multiplied out."""
    return f"generalize {', '.join(dict.fromkeys(proofs))}; linear" if proofs else "linear"


def inline(claim: str, *proofs: str) -> str:
    return f"(ltac:({linearly(*proofs)}) : {claim})"


def true_or_false(fact: Comparison) -> str:
    """A proof that it holds or its negation does."""
    rising = fact.ascending()
    if rising.relation == "!=":
        return f"(proj1 (or_comm _ _) {true_or_false(rising.negated())})"
    return f"({_DICHOTOMIES[rising.relation]} {text(rising.left)} {text(rising.right)})"


def conjunction(proofs: Sequence[str]) -> str:
    return reduce(lambda rest, first: f"(conj {first} {rest})", reversed(proofs))


class Script:
    def __init__(self, title: str, budget: Budget) -> None:
        self.title, self.budget = title, budget
        self.lines: list[str] = []
        self.hypotheses: dict[str, Hypothesis] = {}  # by their statements
        self.asserted: dict[str, str] = {}  # the name of each claim that is in scope
        # A claim about numbers alone is a lemma: long numerals among the hypotheses would slow every tactic.
        self._of_numbers: dict[str, str] = {}  # the name of each
        self._lemmas: dict[str, str] = {}  # the source of each, by its name
        self._numbers = count(1)

    def source(self, keyword: str, claim: str) -> str:
        """Without the assertions and the lemmas that nothing cites."""
        lines: list[str] = []
        lemmas: list[str] = []
        cited: set[str] = set()
        for line in reversed(self.lines):
            asserted = _ASSERTION.match(line)
            if not asserted or asserted[1] in cited:
                lines.append(line)
                cited.update(_NAME.findall(line))
        for name, lemma in reversed(self._lemmas.items()):
            if name in cited:
                lemmas.append(lemma)
                cited.update(_NAME.findall(lemma))
        heading = f"{keyword} {self.title} : {claim}."
        return "\n".join([*reversed(lemmas), heading, "Proof.", *reversed(lines), "Qed."])

    def say(self, line: str) -> None:
        self.budget.check()
        self.lines.append(line)

    def name(self) -> str:
        return f"H{next(self._numbers)}"

    def assume(self, fact: Comparison, name: str = "") -> str:
        name = name or self.name()
        self.hypotheses[statement(fact)] = Hypothesis(name, fact.ascending())
        return name

    def have(self, claim: str, tactic: str) -> str:
        if earlier := self._of_numbers.get(claim) or self.asserted.get(claim):
            return earlier
        name = self.name()
        if VARIABLE.search(f"{claim} {tactic}") or not self._lemmas.keys() >= set(_NAME.findall(tactic)):
            self.asserted[claim] = name
            self.say(f"assert ({name} : {claim}) by ({tactic}).")
        else:
            name = self._of_numbers[claim] = f"{self.title}_{name}"
            self._lemmas[name] = f"Lemma {name} : {claim}. Proof. {tactic}. Qed."
        return name

    def split(self, proof: str, pattern: str) -> None:
        """`destruct` would do, but it searches all the hypotheses for the proof."""
        self.say(f"pose proof {proof} as {pattern}.")

    def generalise(self, name: str) -> None:
        """Let the variable stand for a new number, of which nothing is known."""
        x = variable(name)
        self.hypotheses = {key: h for key, h in self.hypotheses.items() if name not in h.fact.symbols()}
        self.asserted = {key: h for key, h in self.asserted.items() if x not in VARIABLE.findall(key)}
        self.say(f"clear dependent {x}. intro {x}.")

    @contextmanager
    def block(self) -> Iterator[None]:
        """The proof of one goal. Its hypotheses end with it."""
        outer = dict(self.hypotheses), dict(self.asserted)
        self.say("{")
        yield
        self.say("}")
        self.hypotheses, self.asserted = outer

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If it ends in `Abandoned`, nothing that it said remains."""
        start, outer = len(self.lines), (dict(self.hypotheses), dict(self.asserted))
        try:
            yield
        except Abandoned:
            del self.lines[start:]
            self.hypotheses, self.asserted = outer

    @contextmanager
    def showing(self, claim: str) -> Iterator[str]:
        name = self.name()
        self.say(f"assert ({name} : {claim}).")
        with self.block():
            yield name

    def knows(self, fact: Comparison) -> bool:
        return statement(fact) in self.hypotheses

    def proof(self, fact: Comparison) -> str:
        """Of a hypothesis, or of a true comparison of two numbers."""
        if self.knows(fact):
            return self.hypotheses[statement(fact)].name
        if isinstance(fact.left, Number) and isinstance(fact.right, Number):
            return inline(statement(fact))
        raise CannotExport(f"the export loses track of {fact}")

    def sign(self, value: Term) -> SignProof:
        """As the kernel's rules of signs."""
        value = basic(value)
        best = self._by_form(value)
        for name, fact in self.hypotheses.values() if best.level < POSITIVE else ():
            level = UNKNOWN
            if fact.relation != "!=" and basic(gap(fact)) == value:
                level = POSITIVE if fact.relation == "<" else NONNEGATIVE
            if fact.relation != "!=" and isinstance(fact.left, Number) and fact.left.value > 0:
                level = POSITIVE if basic(fact.right) == value else level
            if level > best.level:
                is_verbatim = fact.left == ZERO and fact.relation in ("<", "<=")
                claim = f"sg {SIGNS[level]} {text(value)}"
                best = SignProof(level, f"({name} : {claim})" if is_verbatim else inline(claim, name))
        return best

    def _by_form(self, value: Term) -> SignProof:
        match value:
            case Number(number) if number > 0 and number.denominator == 1:
                return SignProof(POSITIVE, f"(sg_number {text(value)})")
            case Number(number) if number >= 0:
                return _shown(POSITIVE if number else NONNEGATIVE, value)
            case Call("exp", (u,)):
                return SignProof(POSITIVE, f"(sg_exp {text(u)})")
            case Call("log", (Number(number) as u,)) if number > 1:
                return SignProof(POSITIVE, f"(sg_ln _ {inline(f'1 < {text(u)}')})")
            case Call("+" | "*" | "/" as operator, (u, v)):
                first = self.sign(u)
                second = self.sign(v) if first.level else SignProof()
                lemma = {"+": "sg_plus", "*": "sg_times", "/": "sg_over"}[operator]
                level = (max if operator == "+" else min)(first.level, second.level)
                if second.level:
                    return SignProof(level, f"({lemma} {first.proof} {second.proof})")
            case Call("min" | "max" | "abs" as function, operands):
                signs = [self.sign(operand) for operand in operands]
                level = (min if function == "min" else max)(sign.level for sign in signs)
                level = max(level, NONNEGATIVE) if function == "abs" else level
                cases = f"({function}_cases {' '.join(map(text, operands))})"
                proofs = [f"({s.proof} : sg {SIGNS[s.level]} _)" for s in signs if s.level]
                return _shown(level, value, cases, *proofs) if level else SignProof()
            case Call("sqrt", (u,)):
                if (inner := self.sign(u)).level == POSITIVE:
                    return SignProof(POSITIVE, f"(sg_sqrt_pos {inner.proof})")
                return SignProof(NONNEGATIVE, f"(sg_sqrt {text(u)})")
            case Call("power", (u, v)):
                if (inner := self.sign(u)).level == POSITIVE:
                    return SignProof(POSITIVE, f"(sg_power_pos {text(v)} {inner.proof})")
                return SignProof(NONNEGATIVE, f"(sg_power {text(u)} {text(v)})")
            case Call("pw", (u, v)):
                return SignProof(NONNEGATIVE, f"(sg_power (Rabs {text(u)}) {text(v)})")
            case Call("**", (u, Number(power))):
                if not power:
                    return SignProof(POSITIVE, "(sg_number 1)")
                if (inner := self.sign(u)).level:
                    return SignProof(inner.level, f"(sg_pow {power - 1} {inner.proof})")
                if power % 2 == 0:
                    return SignProof(NONNEGATIVE, f"(sg_even {power // 2} {text(u)})")
        return SignProof()

    def at_least(self, level: int, value: Term) -> str:
        """A proof of exactly `sg Pos` or `sg Nonneg` of the value."""
        sign = self.sign(value)
        if sign.level == NONNEGATIVE < level and self.knows(other := Comparison(ZERO, "!=", value)):
            return _shown(level, value, self.at_least(NONNEGATIVE, value), self.proof(other)).proof
        if sign.level < level:
            raise CannotExport(f"the export cannot show the sign of {text(value)}")
        proof = sign.proof if sign.level == level else f"(sg_weak {sign.proof})"
        return f"({proof} : sg {SIGNS[level]} {text(value)})"

    def nonzero(self, value: Term) -> str | None:
        value = basic(value)
        if self.knows(fact := Comparison(ZERO, "!=", value)):
            return f"(not_eq_sym {self.proof(fact)})"
        match value:
            case Number(number):
                return inline(f"{text(value)} <> 0") if number else None
            case Call("*" | "/" as operator, (u, v)) if (a := self.nonzero(u)) and (b := self.nonzero(v)):
                return f"(times_nonzero {a} {b if operator == '*' else f'(Rinv_neq_0_compat _ {b})'})"
            case Call("**", (u, Number(power))) if inner := self.nonzero(u):
                return f"(pow_nonzero _ {power} {inner})"
        sign = self.sign(value)
        return f"(pos_nonzero {sign.proof})" if sign.level == POSITIVE else None


def _shown(level: int, value: Term, *proofs: str) -> SignProof:
    return SignProof(level, inline(f"sg {SIGNS[level]} {text(value)}", *proofs))
