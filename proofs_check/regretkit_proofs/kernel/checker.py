"""From a derivation to a theorem."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from regretkit_proofs.kernel import real
from regretkit_proofs.kernel.axioms import AXIOMS, PRINCIPLES
from regretkit_proofs.kernel.derivation import Abbreviation, Citation, Derivation, ProofStep
from regretkit_proofs.kernel.language import (
    F,
    GameSequent,
    Language,
    exposed,
    is_atom,
    limited,
    mapped,
    read_conditions,
    require,
)
from regretkit_proofs.kernel.real import Rejected, Trust
from regretkit_proofs.kernel.rules import Rules
from regretkit_proofs.kernel.setting import setting_of
from regretkit_reference.claim import Claim
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.formula import Call, Comparison, Symbol, Term

_PREMISES = {"fact": 0, "axiom": 0, "instance": 1, "apply": 1, "linearity": 1, "induction": 2, "cases": 2}
RANGES = {"K": "K >= 1", "T": "T >= 1", "t": "1 <= t <= T", "i": "0 <= i <= K - 1"}


@dataclass(frozen=True)
class Theorem:
    """A claim that is true if all that is listed can be trusted."""

    claim: Claim
    axioms: tuple[str, ...]
    facts: tuple[str, ...]  # the game's definitions, and the recurrences taken from the code
    libraries: tuple[str, ...]


class RealProblem(NamedTuple):
    """A question of real arithmetic alone."""

    goal: Comparison
    given: tuple[Comparison, ...]
    integers: frozenset[str]


class Checker:
    """The state of a proof about a game. `problems` tells a search what `accept` will ask for."""

    def __init__(self, claim: Claim, adversary: Mapping[str, Term], budget: Budget) -> None:
        self.setting, self.budget = setting_of(claim, adversary), budget
        self.language = Language(self.setting.processes)
        self.rules = Rules(self.language, self.setting.facts)
        self.notation: dict[str, Abbreviation] = {}
        self.proved: list[GameSequent] = []
        self.used: set[tuple[str, str]] = set()
        for choice in adversary.values():
            self.expanded(choice)

    @classmethod
    def of(cls, derivation: Derivation, budget: Budget) -> "Checker":
        """Ready for the derivation's first step."""
        checker = cls(derivation.claim, derivation.adversary, budget)
        for name, meaning in derivation.notation.items():
            checker.abbreviate(name, meaning)
        return checker

    def abbreviate(self, name: str, meaning: Abbreviation) -> None:
        require(self.language.arity(name) is None and name not in self.notation, f"{name} is already in use")
        require(meaning.parameters, f"{name} has no parameters")
        self.notation[name] = Abbreviation(meaning.parameters, self.expanded(meaning.body))

    def expanded(self, formula: F) -> F:
        """Without abbreviations, and well formed."""
        if not isinstance(formula, Call):
            return mapped(formula, self.expanded) if isinstance(formula, Comparison) else formula
        self.budget.check()
        arguments = [self.expanded(argument) for argument in formula.arguments]
        meaning = self.notation.get(formula.function)
        arity = len(meaning.parameters) if meaning else self.language.arity(formula.function)
        require(arity == len(arguments), f"there is no {formula.function} with {len(arguments)} arguments")
        if meaning is None:
            return limited(Call(formula.function, tuple(arguments)))
        # Abbreviation is only spelling: nothing is random to a language with no processes.
        values = dict(zip(meaning.parameters, arguments, strict=True))
        return limited(Language({}).substitute(meaning.body, values))

    def cited(self, citation: Citation) -> GameSequent:
        self.budget.check()
        if isinstance(citation, int):
            require(1 <= citation <= len(self.proved), f"there is no earlier step {citation}")
            return self.proved[citation - 1]
        rule, premises = citation.rule, [self.cited(premise) for premise in citation.premises]
        require(len(premises) == _PREMISES.get(rule), f"the rule {rule} is misused")
        terms = {name: self.expanded(value) for name, value in citation.terms.items()}
        result: GameSequent = getattr(self.rules, rule)(citation.name, terms, *premises)
        self.used.add((rule, citation.name))
        return GameSequent(result.statement, tuple(dict.fromkeys(result.conditions)))

    def meaning(self, step: ProofStep) -> GameSequent:
        return GameSequent(self.expanded(step.statement), tuple(map(self.expanded, step.assuming)))

    def problems(self, step: ProofStep) -> Iterator[RealProblem]:
        """Each citation's conditions must follow from what comes before it, and the statement from all."""
        statement, assumed = self.meaning(step)
        known, opaque = list(assumed), set(map(self.expanded, step.opaque))
        for fact in map(self.cited, step.citations):
            for condition in fact.conditions:
                if condition not in known:
                    yield self._abstracted(condition, known, opaque)
            known.append(fact.statement)
        if statement not in known:
            yield self._abstracted(statement, known, opaque)

    def accept(self, step: ProofStep) -> Trust:
        problems, trust = list(self.problems(step)), Trust()
        require(len(problems) == len(step.certificates), f"it needs {len(problems)} certificates")
        for problem, certificate in zip(problems, step.certificates, strict=True):
            trust |= real.check(certificate, *problem, self.budget)
        self.proved.append(self.meaning(step))
        return trust

    def _abstracted(self, goal: Comparison, known: list[Comparison], opaque: set[Term]) -> RealProblem:
        """With a fresh symbol for each atom and each symbol, so that no two can clash."""
        names: dict[Term, Symbol] = {}
        # A term can stand as an unknown only if it is defined, as each part of a known fact is.
        opaque = opaque and opaque.intersection(part for each in known for part in exposed(each))

        def abstract(x: Term) -> Term:
            if isinstance(x, Symbol) or is_atom(x) or (opaque and x in opaque):
                return names.setdefault(x, Symbol(f"x{len(names)}"))
            return Call(x.function, tuple(map(abstract, x.arguments))) if isinstance(x, Call) else x

        present = {part for each in (goal, *known) for part in exposed(each) if isinstance(part, Symbol)}
        ranges = [each for x in RANGES if Symbol(x) in present for each in read_conditions(RANGES[x])]
        goal, *given = (mapped(each, abstract) for each in (goal, *dict.fromkeys(known + ranges)))
        integers = frozenset(symbol.name for x, symbol in names.items() if self.language.is_integer(x))
        return RealProblem(goal, tuple(given), integers)


def check(derivation: Derivation, budget: Budget = UNLIMITED) -> Theorem:
    """The derivation's claim as a theorem. Raises `Rejected`, or `OutOfTime`."""
    try:
        if derivation.claim.algorithm is None:
            return _inequality(derivation, budget)
        return _about_a_game(derivation, budget)
    except RecursionError:
        raise Rejected("the derivation is nested too deeply") from None


def _inequality(derivation: Derivation, budget: Budget) -> Theorem:
    claim, certificates = derivation.claim, [each for step in derivation.steps for each in step.certificates]
    alone = certificates and derivation == Derivation.of_inequality(claim, certificates[0])
    require(alone, "an inequality's derivation is one step of real arithmetic, which states it")
    trust = real.check(certificates[0], claim.statement, claim.given, frozenset(), budget)
    return _theorem(claim, trust, {}, ())


def _about_a_game(derivation: Derivation, budget: Budget) -> Theorem:
    checker, trust = Checker.of(derivation, budget), Trust()
    for number, step in enumerate(derivation.steps, start=1):
        try:
            trust |= checker.accept(step)
        except Rejected as error:
            raise Rejected(f"step {number} does not follow: {error}") from None
    for goal in checker.setting.goals:
        reached = any(each.shows(goal) for each in checker.proved)
        require(reached, f"no step proves {goal.statement} from the claim's assumptions alone")
    axioms = {name: text for name, text in AXIOMS.items() if ("axiom", name) in checker.used}
    axioms |= {rule: text for rule, text in PRINCIPLES.items() if rule in dict(checker.used)}
    facts = {name: fact for name, fact in checker.setting.facts.items() if ("fact", name) in checker.used}
    return _theorem(derivation.claim, trust, axioms, _listed(facts))


def _listed(statements: Mapping[str, object]) -> tuple[str, ...]:
    return tuple(f"{name}: {text}" for name, text in statements.items())


def _theorem(claim: Claim, trust: Trust, axioms: dict[str, str], facts: tuple[str, ...]) -> Theorem:
    axioms = axioms | {name: real.AXIOMS[name] for name in sorted(trust.axioms)}
    return Theorem(claim, _listed(axioms), facts, tuple(sorted(trust.libraries)))
