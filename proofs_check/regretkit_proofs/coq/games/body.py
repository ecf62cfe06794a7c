"""Lemmas that hold in every run, at every round and arm; and the proof of one of them from others."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from regretkit_proofs.coq.games.terms import Writer
from regretkit_proofs.coq.script import conjunction, inline
from regretkit_proofs.coq.text import CannotExport, variable
from regretkit_proofs.kernel.language import is_arm, mapped
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, term
from regretkit_reference.formula.algebra import distinct_parts


class StepLemma(NamedTuple):
    """For all values of the variables, and of w, t and i, the hypotheses imply the conclusions."""

    name: str
    variables: tuple[str, ...]
    hypotheses: tuple[Comparison, ...]
    conclusions: tuple[Comparison, ...]


class Body:
    """W, N and A say that w is a possible run, t a round, and i an arm."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.lines: list[str] = []
        self.known: dict[str, str] = {}  # the proof of each statement
        self.variables: set[str] = set()
        self._numbers = count(1)

    def say(self, line: str) -> None:
        self.lines.append(line)

    def name(self) -> str:
        return f"H{next(self._numbers)}"

    def assume(self, fact: Comparison, proof: str = "") -> str:
        proof = proof or self.name()
        self.known[self.writer.statement(fact)] = proof
        return proof

    def introduce(self, variables: Sequence[str], hypotheses: Sequence[Comparison], point: str = "") -> None:
        self.variables.update(variables)
        if names := [*map(variable, variables), *point.split(), *map(self.assume, hypotheses)]:
            self.say(f"intros {' '.join(names)}.")

    def knows(self, fact: Comparison) -> bool:
        return self.writer.statement(fact) in self.known

    def proof(self, fact: Comparison) -> str:
        if self.knows(fact):
            return self.known[self.writer.statement(fact)]
        if isinstance(fact.left, Number) and isinstance(fact.right, Number):
            return inline(self.writer.statement(fact))
        raise CannotExport(f"the export loses track of {fact}")

    def have(self, fact: Comparison, tactic: str) -> str:
        name = self.assume(fact)
        self.say(f"assert ({name} : {self.writer.statement(fact)}) by ({tactic}).")
        return name

    def take(self, proof: str, facts: Sequence[Comparison]) -> list[str]:
        """The proof is of their conjunction."""
        names = [self.assume(fact) for fact in facts]
        pattern = names[0] if len(names) == 1 else f"({' & '.join(names)})"
        self.say(f"pose proof ({proof}) as {pattern}.")
        return names

    def conclude(self, facts: Sequence[Comparison]) -> None:
        self.say(f"exact {conjunction([self.proof(fact) for fact in facts])}.")

    @contextmanager
    def block(self) -> Iterator[None]:
        """The proof of one goal. What it learns ends with it."""
        known = dict(self.known)
        self.say("{")
        yield
        self.say("}")
        self.known = known

    @contextmanager
    def showing(self, facts: Sequence[Comparison]) -> Iterator[None]:
        name = self.name()
        self.say(f"assert ({name} : {self.writer.conjunction(facts)}).")
        with self.block():
            yield
        self.take(name, facts)

    def provide(self, variables: Sequence[str]) -> None:
        """A variable that the conclusion does not mention may have any value."""
        for name in sorted(set(variables) - self.variables):
            self.say(f"pose proof 0 as {variable(name)}.")
            self.variables.add(name)

    def use(self, lemma: StepLemma, values: Mapping[str, Term] = {}) -> None:
        """Know its conclusions, with these terms put for some of its symbols."""
        terms = [self.writer.text(values.get(name, Symbol(name))) for name in (*lemma.variables, "t", "i")]
        ranges = [
            self._round(values["t"]) if "t" in values else "N",
            self.arm(values["i"]) if "i" in values else "A",
        ]
        proofs = []
        for fact in lemma.hypotheses:
            proof = self.proof(self.put(fact, values))
            proofs.append(f"ltac:(carry {proof})" if self.is_respelled(fact, values) else proof)
        application = " ".join([lemma.name, *terms[:-2], "w", *terms[-2:], "W", *ranges, *proofs])
        names = self.take(application, [self.put(fact, values) for fact in lemma.conclusions])
        for fact, name in zip(lemma.conclusions, names, strict=True):
            if self.is_respelled(fact, values):
                self.have(self.put(fact, values), f"carry {name}")

    def put(self, fact: Comparison, values: Mapping[str, Term]) -> Comparison:
        return mapped(fact, lambda side: self.writer.language.substitute(side, values)) if values else fact

    def is_respelled(self, fact: Comparison, values: Mapping[str, Term]) -> bool:
        """Whether Coq's substitution may not be the kernel's: under E_t, in an exponent or a fraction."""
        random = {name for name, value in values.items() if self.writer.is_random(value)}
        fixed = {Symbol(name) for name, value in values.items() if isinstance(value, Number)}
        parts = distinct_parts(fact.left, fact.right) if random or fixed else ()
        calls = (x for x in parts if isinstance(x, Call))
        return any(
            (x.function == "E_t" and not random.isdisjoint(x.symbols()))
            or (x.function == "**" and x.arguments[1] in fixed)
            or (x.function in ("/", "neg") and not fixed.isdisjoint(x.arguments))
            for x in calls
        )

    def arm(self, x: Term) -> str:
        """A proof that the term is an arm."""
        if isinstance(x, Call) and is_arm(x):
            if x.function == "arm":
                return f"(arm_is_arm {self.writer.text(x.arguments[0])} W)"
            if x.function == "best_path":
                return f"(path_arms w {self.writer.text(x.arguments[0])})"
            return f"(proj1 (pick_least {self.writer.function('i', x.arguments[0])}))"
        return self._between(term(0), x, Symbol("K") - 1)

    def _round(self, x: Term) -> str:
        return "(last_round T_size)" if x == Symbol("T") else self._between(term(1), x, Symbol("T"))

    def _between(self, low: Term, x: Term, high: Term) -> str:
        sides = self.proof(Comparison(low, "<=", x)), self.proof(Comparison(x, "<=", high))
        return conjunction([self.whole(x), *sides])

    def whole(self, x: Term) -> str:
        return f"(ltac:(integer) : whole {self.writer.text(x)})"
