"""A proof in the making, under some standing assumptions, with samples that say what is worth trying."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from typing import NamedTuple, TypeVar

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.certificates import certify
from regretkit_proofs.drafting.proof import Proof, Stuck
from regretkit_proofs.kernel.derivation import Citation, Inference, ProofStep
from regretkit_proofs.kernel.language import GameSequent, calls_among, exposed, free, sequent, t
from regretkit_proofs.kernel.real import Rejected
from regretkit_proofs.kernel.translation import process
from regretkit_proofs.tactic.core import plans
from regretkit_proofs.tactic.core.algebra import SumAlgebra
from regretkit_proofs.tactic.core.samples import Samples
from regretkit_proofs.tactic.core.terms import (
    Names,
    P,
    above_zero,
    at_most,
    body,
    equal,
    excess,
    needs,
    on_arm,
    unknowns,
)
from regretkit_reference.errors import InputError, OutOfReach, OutOfTime
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term
from regretkit_reference.formula.algebra import ZERO, arguments
from regretkit_reference.formula.vocabulary import name_of

# No proof was found, or a term has not the shape that a method looks for, or has outgrown a limit.
DEAD_ENDS = (Stuck, Rejected, OutOfReach, InputError, ValueError, ArithmeticError, RecursionError)
PATIENCE = 8.0  # seconds, for one real inequality
MAX_NESTING = 24
Item = TypeVar("Item")


def first(found: Iterable[Item], failure: str) -> Item:
    for each in found:
        return each
    raise Stuck(failure)


class CitedFact(NamedTuple):
    statement: Comparison
    citation: Citation
    conditions: tuple[Comparison, ...]


Parts = Sequence[tuple[Term, CitedFact]]  # inequalities, each with a weight


class PendingLemma(NamedTuple):
    """It is proved only if it is used."""

    statement: Comparison
    proof: Callable[["Workspace"], CitedFact]


class MixedPlay(NamedTuple):
    """The play is a multiple of the distribution `share`, plus `fixed`."""

    share: Term
    fixed: Term
    inverse: PendingLemma | None  # the share in terms of the play, unless that multiple may be 0
    play: PendingLemma  # the play in terms of the share


class Workspace:
    def __init__(
        self, proof: Proof, samples: Samples, search: Callable[["Workspace", Comparison], CitedFact]
    ) -> None:
        self.proof, self.samples, self.search = proof, samples, search
        self.claim, self.setting, self.language = proof.claim, proof.checker.setting, proof.checker.language
        self.algebra = SumAlgebra(samples)
        self.statement = self.setting.goals[-1].statement  # what the whole proof is after
        code = self.setting.recurrences
        own = code.state if code else {}
        self.state = [process(name, like, t) for like, name in own.items()]  # after round t
        self.state_names = [name_of(x) for x in self.state]
        self.roots = [name for name in self.language.processes if f"code: root {name}" in self.setting.facts]
        self.standing: tuple[Comparison, ...] = ()
        self.lemmas: list[PendingLemma] = []
        self.relations: list[PendingLemma] = []  # those that a search may subtract from its goal
        self.sums: dict[Term, PendingLemma] = {}  # equations for sums of monomials
        self.distributions: list[Term] = []
        self.equations: list[PendingLemma] = []  # for atoms that have a simpler name
        self.links: Sequence[PendingLemma] = ()  # the state in terms of the play
        self.mixture: MixedPlay | None = None
        self.features: list[Term] = []  # the summands of the claim's own totals
        self.weights: list[Term] = []  # what the play is in proportion to
        self.own_losses: dict[Term, Term] = {}  # if the play is a blend: each part's weights, and its loss
        self.own_rates: list[Term] = []  # those that the state sets
        self.remarks: list[str] = []  # for the user, on what could not be proved
        self.outside_the_case: Workspace | None = None
        self.general = self  # the same, but with no assumption on the round
        self._before_any_arm = self
        self.failed: dict[Comparison, int] = {}  # and how many lemmas there were
        self._lopsided: tuple[Samples | None, MixedPlay | None, Samples] = None, None, samples
        # These are shared with the workspaces made from this one.
        self.shown: dict[Comparison, list[CitedFact]] = {}
        self.discharged: dict[Comparison, CitedFact] = {}  # assumptions that have since been proved
        self.pending: list[tuple[Comparison, int]] = []
        self.hopeless: set[object] = set()

    def assuming(self, *conditions: Comparison, samples: Samples | None = None) -> "Workspace":
        inner = copy(self)
        inner.standing = tuple(dict.fromkeys((*self.standing, *conditions)))
        inner.samples = samples or self.samples.where(conditions)
        inner.algebra, inner.failed = SumAlgebra(samples) if samples else self.algebra, {}
        inner.lemmas, inner.relations = list(self.lemmas), list(self.relations)
        inner.sums, inner.distributions = dict(self.sums), list(self.distributions)
        inner.outside_the_case = None
        if not any("t" in free(each.left - each.right) for each in inner.standing):
            inner.general = inner
        inner._before_any_arm = inner if samples else self.across_arms  # no sum cites a claim's own premise
        return inner

    @property
    def across_arms(self) -> "Workspace":
        """The same, but outside any case about the arm."""
        outer = self._before_any_arm
        return outer if any(on_arm(excess(x)) for x in self.standing if x not in outer.standing) else self

    @property
    def typical(self) -> Samples:
        """Samples to guess bounds from, even in a case that none of them meets."""
        return self.samples if self.samples.valid.any() else self.algebra.samples

    @property
    def at_any_play(self) -> Samples:
        """The samples with lopsided plays, which a few rounds from the start do not reach."""
        if self._lopsided[:2] != (self.samples, self.mixture):
            share, fixed = self.mixture[:2] if self.mixture else (P, ZERO)
            self._lopsided = self.samples, self.mixture, self.samples.lopsided(share, fixed)
        return self._lopsided[2]

    @property
    def has_a_play(self) -> bool:
        """Whether a rule sets p."""
        return "code: p" in self.setting.facts

    def formula(self, label: str) -> Term:
        """Of one of the rule's equations, such as "p", "first w" or "next w"."""
        return self.setting.facts[f"code: {label}"].statement.right

    @contextmanager
    def within_a_share(self, fraction: float) -> Iterator[None]:
        """Of the time that is left. To run out of it is to be stuck."""
        whole, self.proof.budget = self.proof.budget, self.proof.budget.share(fraction)
        try:
            yield
        except OutOfTime:
            whole.check()
            raise Stuck("its share of the budget ran out") from None
        finally:
            self.proof.budget = whole

    # What can be cited.

    def cite(self, citation: Citation) -> CitedFact:
        statement, conditions = self.proof.checker.cited(citation)
        return CitedFact(statement, citation, conditions)

    def fact(self, name: str) -> CitedFact:
        return self.cite(Inference("fact", name))

    def axiom(self, name: str, **terms: Term) -> CitedFact:
        return self.cite(Inference("axiom", name, (), terms))

    def branch(self, choice: Term, first: bool) -> CitedFact:
        """when(z, x, y) is x, or else y."""
        return self.cite(by.branch(choice, first))

    def at(self, fact: CitedFact, **terms: Term) -> CitedFact:
        return self.cite(Inference("instance", "", (self.settled(fact).citation,), terms))

    def over(self, operator: str, fact: CitedFact) -> CitedFact:
        return self.cite(Inference("apply", operator, (self.settled(fact).citation,)))

    def linearity(self, operator: str, fact: CitedFact) -> CitedFact:
        return self.cite(Inference("linearity", operator, (self.settled(fact).citation,)))

    def split(self, operator: str, x: Term) -> CitedFact:
        """The operator's value at x, with its sums split and its constant factors taken out."""
        return self.linearity(operator, self.combine(equal(x, x), "it is defined"))

    def textbook(
        self, text: str, reason: str, plan: plans.Convexity | None = None, /, **values: Term
    ) -> CitedFact:
        """A real inequality, proved for all values of its variables and used at these."""
        taken = self.claim.variables.union(self.claim.parameters)
        names = {name: Symbol(name + "_" * (name in taken)) for name in values}
        statement, conditions = sequent(text)
        statement, *assumed = (each.substitute(names) for each in (statement, *conditions))
        plan = plan and plan.renamed(names)
        general = self.known(statement, assumed) or self._add(
            ProofStep(statement, reason, (), tuple(assumed)), 4, plan
        )
        terms = {str(names[name]): x for name, x in values.items()}
        return self.cite(Inference("instance", "", (general.citation,), terms))

    def known(self, goal: Comparison, assumed: Iterable[Comparison] = ()) -> CitedFact | None:
        allowed = {*self.standing, *self.discharged, *assumed}
        return next((each for each in self.shown.get(goal, ()) if allowed.issuperset(each.conditions)), None)

    # Steps.

    def show(self, goal: Comparison) -> CitedFact:
        """Raises `Stuck` if the search finds no proof."""
        if found := self.known(goal):
            return found
        if goal in self.standing:
            return self.settled(self.assumed(goal))
        outside = self.outside_the_case
        if outside is not None and outside._is_defined(goal) and (found := outside.tries(goal)):
            return found
        self.proof.budget.check()
        key = (goal, len(self.standing))
        if (
            self.failed.get(goal) == len(self.lemmas)
            or key in self.pending
            or len(self.pending) > MAX_NESTING
        ):
            raise Stuck(f"{goal} was tried before")
        if not self.samples.holds(goal):
            raise Stuck(f"{goal} looks false")
        self.pending.append(key)
        try:
            found = self.search(self, goal)
        except DEAD_ENDS as error:
            self.failed[goal] = len(self.lemmas)
            raise Stuck(str(error)) from None
        finally:
            self.pending.pop()
            if not self.pending:  # a goal may have failed only because it needed one that was pending
                self.failed = {goal: self.failed[goal]} if goal in self.failed else {}
        return found if found.statement == goal else self.step(goal, "the same", [found])

    def _is_defined(self, goal: Comparison) -> bool:
        """In the samples, and under its sums too."""
        parts = [excess(goal), *map(body, calls_among(exposed(goal), "sum_i"))]
        return all(self.samples.holds(need) for x in parts for need in self.needs(x))

    def tries(self, goal: Comparison) -> CitedFact | None:
        with suppress(Stuck):
            return self.show(goal)
        return None

    def is_pending(self, goal: Comparison) -> bool:
        return (goal, len(self.standing)) in self.pending or self.failed.get(goal) == len(self.lemmas)

    def settled(self, fact: CitedFact) -> CitedFact:
        """With no conditions but standing ones."""
        if fact.citation != 0 and set(self.standing).issuperset(fact.conditions):
            return fact
        return self.step(fact.statement, "its conditions hold", [fact])

    def assumed(self, condition: Comparison) -> CitedFact:
        """A standing assumption, which a step cites by making it too."""
        return CitedFact(condition, 0, (condition,))

    def step(
        self, goal: Comparison, reason: str, facts: Sequence[CitedFact] = (), patience: float = 1
    ) -> CitedFact:
        """The prover finds the arithmetic."""
        return self._add(self._step(goal, reason, facts), patience)

    def combine(
        self, goal: Comparison, reason: str, parts: Parts = (), equations: Sequence[CitedFact] = ()
    ) -> CitedFact:
        """Once each equation's left side is replaced, the goal is the weighted sum of the parts."""
        facts = [*equations, *(fact for _, fact in parts)]
        weighted = [(weight, fact.statement) for weight, fact in parts]
        plan = plans.planned(goal, weighted, [each.statement for each in equations], self.samples)
        strict = goal.relation in ("<", ">")
        wanted = [
            *plan.signs,
            *(need for x in (excess(goal), *(weight for weight, _ in parts)) for need in self.needs(x)),
        ]
        wanted += [at_most(ZERO, weight, strict and self.samples.is_positive(weight)) for weight, _ in parts]
        for condition in wanted:
            facts += self.support(condition, facts)
        return self._add(self._step(goal, reason, facts), 1, plan)

    def needs(self, x: Term | Comparison) -> Iterator[Comparison]:
        """A power whose base may be 0 needs an exponent that is not negative."""
        exponents = {
            arguments(each)[0]: body(each)
            for each in calls_among(exposed(x), "**")
            if not isinstance(body(each), Number)
        }
        for need in needs(x):
            if need.right in exponents and not self.samples.holds(need):
                yield from (at_most(ZERO, need.right), at_most(ZERO, exponents[need.right]))
            else:
                yield need

    def support(self, condition: Comparison, cited: Sequence[CitedFact] = ()) -> list[CitedFact]:
        """What makes a condition evident to the kernel, beside what is cited already."""
        given = [each.statement for each in cited]
        if plans.is_evident(condition, given):
            return []
        if condition in self.standing:
            return [self.assumed(condition)]
        if (factors := _of_its_factors(condition)) and all(map(self.samples.holds, factors)):
            with suppress(Stuck):
                return [fact for each in factors for fact in self.support(each, cited)]
        signs = [sign for x in unknowns(condition) if (sign := self._sign(x)) and sign != condition]
        if plans.is_evident(condition, given + signs):
            for sign in list(signs):
                if plans.is_evident(condition, given + [each for each in signs if each != sign]):
                    signs.remove(sign)
            with suppress(Stuck):
                return [self.assumed(each) if each in self.standing else self.show(each) for each in signs]
        if condition.relation == "!=" and self.samples.is_positive(condition.right):
            return self.support(above_zero(condition.right), cited)
        return [self.show(condition)]

    def _sign(self, x: Term) -> Comparison | None:
        signs = (at_most(ZERO, x, strict) for strict in (True, False))
        sign = next((each for each in signs if self.typical.holds(each) and not self.is_pending(each)), None)
        return next((each for each in self.standing if each.ascending() == sign), sign)

    def _step(self, goal: Comparison, reason: str, facts: Sequence[CitedFact]) -> ProofStep:
        cited: list[CitedFact] = []

        def add(fact: CitedFact) -> None:
            for condition in fact.conditions:
                if condition in self.standing or any(condition == each.statement for each in cited):
                    continue
                if condition in self.discharged:
                    add(self.discharged[condition])
                    continue
                is_definedness = condition.relation == "==" and condition.left == condition.right
                for wanted in self.needs(condition) if is_definedness else [condition]:
                    for each in self.support(wanted, cited):
                        add(each)
            if not any(fact.statement == each.statement for each in cited):
                cited.append(fact)

        for each in facts:
            add(each)
        used = {condition for each in cited for condition in each.conditions}
        assuming = tuple(each for each in reversed(self.standing) if each in used)  # the latest case first
        return ProofStep(goal, reason, tuple(each.citation for each in cited if each.citation != 0), assuming)

    def _add(self, step: ProofStep, patience: float, plan: plans.Plan | None = None) -> CitedFact:
        checker, certificates = self.proof.checker, []
        for problem in checker.problems(step):
            if problem in self.hopeless:
                raise Stuck(f"{step.statement} was too hard")
            budget = self.proof.budget.share(1 / 3, PATIENCE * patience)
            names = Names(
                [step.statement, *step.assuming, *(checker.cited(x).statement for x in step.citations)]
            )
            if plan is not None and problem.goal == names.abstract(step.statement):
                found = plans.certificate(plan, problem, names, budget)
            else:
                found = certify(problem, budget)
            if found is None:
                self.proof.budget.check()
                self.hopeless.add(problem)
                raise Stuck(f"{step.statement} does not follow from what it cites")
            certificates.append(found)
        self.proof.steps.append(replace(step, certificates=tuple(certificates)))
        checker.proved.append(GameSequent(step.statement, step.assuming))
        fact = CitedFact(step.statement, len(self.proof.steps), step.assuming)
        self.shown.setdefault(step.statement, []).append(fact)
        return fact


def _of_its_factors(condition: Comparison) -> list[Comparison]:
    """Signs that give a sum, a product, a minimum, a quotient or a power the sign that is asked for."""
    strict = condition.relation != "<="
    match condition.right if condition.left == ZERO and condition.relation in ("<", "<=", "!=") else None:
        case Call("*" | "min", (left, right)):
            return [at_most(ZERO, left, strict), at_most(ZERO, right, strict)]
        case Call("+", (left, right)):
            return [at_most(ZERO, left), at_most(ZERO, right, strict)]
        case Call("/", (top, bottom)):
            return [above_zero(bottom), at_most(ZERO, top, strict)]
        case Call("**" | "sqrt", (base, *_)):
            return [at_most(ZERO, base, strict)]
    return []
