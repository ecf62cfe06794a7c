"""Real arithmetic alone: an inequality that was claimed, or one that a proof about a game needs."""

from collections.abc import Iterable

from regretkit_proofs.coq.library import Export
from regretkit_proofs.coq.script import Script, conjunction
from regretkit_proofs.coq.steps import Steps, with_conditions
from regretkit_proofs.coq.text import basic, statement, text, variable
from regretkit_proofs.kernel.checker import RealProblem
from regretkit_proofs.kernel.real import Certificate, opening, walk
from regretkit_proofs.kernel.real.sequent import NONNEGATIVE, POSITIVE, Sequent, gap
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Call, Comparison, Term

_PAGE = """\
(* Coq gives every term a value, even 1/0. So the assumptions come with what makes them defined,
   and the conclusion begins with what makes it defined. A variable x is written x'. *)
Definition statement : Prop :=
  {}."""


def defined_and_true(fact: Comparison) -> list[Comparison]:
    return [*(each for each in with_conditions([fact]) if each != fact.ascending()), fact.ascending()]


def variables_of(facts: Iterable[Comparison]) -> list[str]:
    return sorted(frozenset[str]().union(*(fact.symbols() for fact in facts)))


def exported_inequality(problem: RealProblem, certificate: Certificate, budget: Budget) -> Export:
    goal, given, script = problem.goal.ascending(), with_conditions(problem.given), Script("claim", budget)
    roots, names = opening(goal, problem.given, problem.integers), variables_of([goal, *given])
    wholes = [f"whole {variable(name)}" for name in names if name in problem.integers]

    script.say("unfold statement.")
    _introduce(script, names, certificate, roots)
    script.lines += [f"intro {script.name()}." for _ in wholes]
    for fact in given:
        for base in _bases(fact):
            script.at_least(NONNEGATIVE, base)  # or else Coq's power might not be the claim's
        script.say(f"intro {script.assume(fact)}.")
    at_zero = Steps(script, iter(certificate.steps)).state(roots)
    shown = {statement(fact): script.proof(fact) for fact in defined_and_true(goal)[:-1]}
    for base in _bases(goal):
        level, relation = (POSITIVE, "<") if script.sign(base).level == POSITIVE else (NONNEGATIVE, "<=")
        shown[f"0 {relation} {text(base)}"] = script.at_least(level, base)
    shown |= at_zero
    script.say(f"exact {conjunction([*shown.values(), script.proof(goal)])}.")

    binder = [f"forall {' '.join(map(variable, names))} : R,"] if names else []
    assumed = [*wholes, *map(statement, given)]
    lines = [*binder, *(f"{each} ->" for each in assumed), *(f"{each} /\\" for each in shown)]
    return Export(_PAGE.format("\n  ".join([*lines, statement(goal)])), script.source("Theorem", "statement"))


class ArithmeticLemma:
    """For all values of `variables`, those in `integers` whole, if `given` then `shown`."""

    def __init__(self, name: str, problem: RealProblem, proof: Certificate, budget: Budget) -> None:
        self.name, self.given, self.shown = (
            name,
            with_conditions(problem.given),
            defined_and_true(problem.goal),
        )
        self.variables = variables_of([problem.goal, *self.given])
        script, roots = Script(name, budget), opening(*problem)
        _introduce(script, self.variables, proof, roots)
        script.lines += [f"intro {script.assume(fact)}." for fact in self.given]
        start = len(script.lines)
        Steps(script, iter(proof.steps)).state(roots)
        script.say(f"exact {conjunction([script.proof(fact) for fact in self.shown])}.")
        rounds = any("is_whole" in line for line in script.lines)
        self.integers = [each for each in self.variables if rounds and each in problem.integers]
        script.lines[start:start] = [f"intro {script.name()}." for _ in self.integers]
        self.source = script.source("Lemma", self._statement())

    def _statement(self) -> str:
        binder = f"forall {' '.join(map(variable, self.variables))} : R, " if self.variables else ""
        wholes = [f"whole {variable(each)}" for each in self.integers]
        shown = " /\\ ".join(map(statement, self.shown))
        return binder + " -> ".join([*map(statement, self.given), *wholes, shown])


def _introduce(script: Script, names: list[str], certificate: Certificate, roots: list[Sequent]) -> None:
    """The statement's variables, and any others that the certificate names."""
    premises = [each for step, sequent, _ in walk(certificate, roots) for each in step.premises(sequent)]
    others = variables_of(fact for each in premises for fact in (each.goal, *each.given))
    script.lines += [f"intro {variable(name)}." for name in names]
    script.lines += [f"pose proof 0 as {variable(name)}." for name in others if name not in names]


def _bases(fact: Comparison) -> list[Term]:
    parts = basic(gap(fact)).parts()
    return [part.arguments[0] for part in parts if isinstance(part, Call) and part.function == "power"]
