"""Writing a derivation: state each step, cite what it rests on, and the prover fills in the arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.certificates import certify
from regretkit_proofs.kernel.checker import Checker
from regretkit_proofs.kernel.derivation import Abbreviation, Citation, Derivation, Inference, ProofStep
from regretkit_proofs.kernel.language import (
    F,
    GameSequent,
    calls_among,
    exposed,
    mapped,
    read_term,
    sequent,
    t,
)
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Call, Comparison, Term, term
from regretkit_reference.formula.algebra import rewritten


class Stuck(Exception):
    """The prover found no certificate for a step."""


class Proof:
    """A derivation in the making. A step that is already there is not made twice."""

    def __init__(self, claim: Claim, budget: Budget, adversary: Mapping[str, str]) -> None:
        self.claim, self.budget = claim, budget
        self.adversary = {name: read_term(choice) for name, choice in adversary.items()}
        self.checker = Checker(claim, self.adversary, budget)
        self.notation: dict[str, Abbreviation] = {}
        self.steps: list[ProofStep] = []
        self._assumed: dict[Comparison, Comparison] = {}  # by the form that the kernel sees
        self._numbers: dict[tuple[Comparison, tuple[Comparison, ...]], int] = {}
        if self.checker.language.arity("L") is None:  # a rule may have the name for its own
            self.let("L(t, i)", "sum_t(t, c(t, i))")

    def let(self, use: str, body: str) -> None:
        pattern = read_term(use)
        assert isinstance(pattern, Call)
        meaning = Abbreviation(tuple(map(str, pattern.arguments)), read_term(body))
        if self.notation.get(pattern.function) != meaning:
            self.checker.abbreviate(pattern.function, meaning)
            self.notation[pattern.function] = meaning

    def step(
        self, text: str, reason: str, *citations: Citation, opaque: Sequence[str] = (), inherits: bool = True
    ) -> int:
        """`text` is a comparison, with any conditions after "if". It inherits those of the steps it cites."""
        statement, conditions = sequent(text)
        if (statement, conditions) not in self._numbers:
            self._assumed |= {self.checker.expanded(each): each for each in conditions}
            cited = [each for citation in citations for each in self.checker.cited(citation).conditions]
            inherited = [self._assumed[each] for each in cited if inherits and each in self._assumed]
            assuming = tuple(dict.fromkeys([*conditions, *inherited]))
            step = ProofStep(statement, reason, citations, assuming, tuple(map(read_term, opaque)))
            self._numbers[statement, conditions] = self.add(step)
        return self._numbers[statement, conditions]

    def by_branches(self, text: str, reason: str, *citations: Citation, opaque: Sequence[str] = ()) -> int:
        """In each case of the test that the cited equations branch on."""
        statement, conditions = sequent(text)
        stated = (self.checker.cited(each).statement for each in citations)
        choices = calls_among((x for each in stated for x in exposed(each)), "when")
        cases = []
        for first in (True, False):
            case = Comparison(choices[0].arguments[0], ">" if first else "<=", term(0))
            line, taken = GameSequent(statement, (case, *conditions)), [by.branch(x, first) for x in choices]
            cases.append(self.step(str(line), reason, *citations, *taken, opaque=opaque))
        return self.step(text, "in either case", by.cases(*cases))

    def branch(self, choice: str, first: bool) -> Inference:
        """Of a conditional, which may be written in the proof's notation."""
        return by.branch(self.checker.expanded(read_term(choice)), first)

    def split(self, operator: str, x: str) -> Inference:
        """The sum or expectation of x, with its constant factors taken out."""
        return by.linearity(operator, self.step(f"{x} == {x}", "it is defined"))

    def add(self, step: ProofStep, budget: Budget | None = None, in_doubt: bool = False) -> int:
        certificates = []
        for problem in self.checker.problems(step):
            if (found := certify(problem, budget or self.budget, in_doubt)) is None:
                raise Stuck(
                    f"{step.statement} needs {problem.goal} if {' and '.join(map(str, problem.given))}"
                )
            certificates.append(found)
        self.steps.append(replace(step, certificates=tuple(certificates)))
        self.checker.proved.append(self.checker.meaning(step))
        return len(self.steps)

    def find(self, goal: Comparison, allowed: Sequence[Comparison]) -> int | None:
        """A step that already shows the goal."""
        steps = enumerate(self.checker.proved, start=1)
        return next((n for n, each in steps if each.shows(GameSequent(goal, tuple(allowed)))), None)

    def reached(self, text: str) -> int:
        """The step that shows one of the kernel's goals. A step that cites it inherits its conditions."""
        statement = sequent(text).statement
        goal = next((each for each in self.checker.setting.goals if each.statement == statement), None)
        if goal is None or (number := self.find(*goal)) is None:
            raise Stuck(f"no step shows {text}")
        self._assumed |= {each: each for each in self.checker.proved[number - 1].conditions}
        return number

    def include(self, other: Derivation) -> int:
        """Copy a derivation whose game has the same facts, and give the number of its last step."""
        names = {name: self._fresh(name, other) for name in other.notation}

        def renamed(formula: F) -> F:
            def rename(x: Call) -> Term:
                return Call(names.get(x.function, x.function), x.arguments)

            return mapped(formula, lambda side: rewritten(side, rename))

        def moved(citation: Citation) -> Citation:
            if isinstance(citation, int):
                return before + citation
            terms = {name: renamed(x) for name, x in citation.terms.items()}
            return replace(citation, premises=tuple(map(moved, citation.premises)), terms=terms)

        for name, meaning in other.notation.items():
            self.notation[names[name]] = replace(meaning, body=renamed(meaning.body))
            self.checker.abbreviate(names[name], self.notation[names[name]])
        before = len(self.steps)
        for step in other.steps:
            statement, *assuming = map(renamed, (step.statement, *step.assuming))
            citations, opaque = tuple(map(moved, step.citations)), tuple(map(renamed, step.opaque))
            copy = ProofStep(statement, step.reason, citations, tuple(assuming), opaque, step.certificates)
            self.steps.append(copy)
            self.checker.proved.append(self.checker.meaning(copy))
        return len(self.steps)

    def _fresh(self, name: str, other: Derivation) -> str:
        while name in self.notation:
            name = next(each for n in count(1) if (each := f"{name}_{n}") not in other.notation)
        return name

    def induction(
        self,
        text: str,
        reason: str,
        base: Sequence[Citation],
        step: Sequence[Citation],
        opaque: Sequence[str] = (),
    ) -> Inference:
        """The statement for every t. Its sums up to t are unrolled."""
        goal, conditions = sequent(text)

        def at_round(when: Term) -> Comparison:
            return mapped(goal, lambda side: self.checker.language.substitute(side, {"t": when}))

        parts = dict.fromkeys(exposed(self.checker.expanded(goal)))
        summands = [x.arguments[1] for x in parts if isinstance(x, Call) and x.function == "sum_t"]
        empty, last = ([by.axiom(name, x=str(x)) for x in summands] for name in ("empty sum", "last summand"))
        start, onward = (
            GameSequent(at_round(term(0)), conditions),
            GameSequent(goal, (at_round(t - 1), *conditions)),
        )
        first = self.step(str(start), "before the first round", *empty, *base)
        following = self.step(str(onward), reason, *last, *step, opaque=opaque)
        self._assumed.pop(self.checker.expanded(at_round(t - 1)), None)  # a later step can prove it
        return Inference("induction", "", (first, following), {"t": t})

    def derivation(self, *conclusions: int) -> Derivation:
        return Derivation(self.claim, tuple(self.needed(*conclusions)), dict(self.notation), self.adversary)

    def needed(self, *conclusions: int, after: int = 0) -> list[ProofStep]:
        """The steps that the conclusions rest on, numbered from after + 1. Failed attempts are left out."""
        needed = set(conclusions)
        for number in range(len(self.steps), 0, -1):
            if number in needed:
                needed.update(*map(_steps_in, self.steps[number - 1].citations))
        numbers = {old: new for new, old in enumerate(sorted(needed), start=after + 1)}

        def renumbered(citation: Citation) -> Citation:
            if isinstance(citation, int):
                return numbers[citation]
            return replace(citation, premises=tuple(map(renumbered, citation.premises)))

        kept = (self.steps[number - 1] for number in numbers)
        return [replace(step, citations=tuple(map(renumbered, step.citations))) for step in kept]


def _steps_in(citation: Citation) -> set[int]:
    return {citation} if isinstance(citation, int) else set().union(*map(_steps_in, citation.premises))
