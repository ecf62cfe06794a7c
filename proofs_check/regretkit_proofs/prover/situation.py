"""A sequent as the tactics see it, and the plans that they propose."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from regretkit_proofs.kernel.real import Step
from regretkit_proofs.kernel.real.normal_form import Polynomial, Ratio, normal_forms
from regretkit_proofs.kernel.real.rules import Cut, Rewrite
from regretkit_proofs.kernel.real.sequent import ZERO, Sequent, gap
from regretkit_proofs.prover.forms import ONE, Forms
from regretkit_proofs.prover.region import Region
from regretkit_proofs.prover.solving import linear, solutions
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term

if TYPE_CHECKING:
    from regretkit_proofs.prover.variants import Variant


class ProofPlan(NamedTuple):
    """A step, with plans for its last premise and the one before. The search deals with all others."""

    step: Step
    then: "ProofPlan | None" = None
    lemma: "ProofPlan | None" = None
    uses: tuple[Comparison, ...] = ()  # the givens that a `Polynomial` step cites, before they have numbers


Tactic = Callable[["Situation"], Iterator[ProofPlan]]


def after(lemmas: Sequence[Comparison], plan: ProofPlan) -> ProofPlan:
    for lemma in reversed(lemmas):
        plan = ProofPlan(Cut(str(lemma)), plan)
    return plan


def texts(items: Sequence[Term | Comparison]) -> tuple[str, ...]:
    return tuple(map(str, items))


def at_least_zero(value: Term, strict: bool = False) -> Comparison:
    return Comparison(ZERO, "<" if strict else "<=", value)


class View(Forms):
    """Terms in normal form, with absolute values and powers resolved by the signs seen in a region."""

    def __init__(self, terms: Sequence[Term], region: Region) -> None:
        self.region = region
        self.facts: list[Comparison] = []
        self.case: Comparison | None = None  # a question of sign that the region leaves open
        for _ in range(8):
            algebra, self.ratios = normal_forms(terms, self.facts)
            super().__init__(algebra)
            if not (news := [fact for fact in self._wanted() if fact not in self.facts]):
                break
            self.facts += news

    def sign(self, polynomial: Polynomial) -> int:
        return super().sign(polynomial) or self.region.sign(self.expanded(polynomial))

    def _wanted(self) -> list[Comparison]:
        wanted: list[Comparison] = []
        self.case = None
        for kind, operands, _ in reversed(self.atoms.values()):
            if kind not in ("abs", "**", "log"):
                continue
            value = self.term(operands[0])
            if wanted and any(
                isinstance(part, Call) and part.function in ("abs", "**") for part in value.parts()
            ):
                continue  # it will read differently once the inner signs are known
            if kind == "**" and self.region.plausible(at_least_zero(value, strict=True)):
                wanted.append(at_least_zero(value, strict=True))
            elif kind == "**" and self.region.sign(-value) != 1:
                self.case = self.case or at_least_zero(value, strict=True)
            elif kind != "**" and not self.sign(operands[0].top):
                self.case = self.case or at_least_zero(self.expanded(operands[0].top))
            elif kind == "abs":
                wanted.append(at_least_zero(self.positive(operands[0].top)))
        return wanted

    def rewrite(self, value: Term) -> Rewrite:
        return Rewrite(str(value), texts(self.facts))


class Endpoint(NamedTuple):
    end: Term
    upper: bool
    fact: Comparison


@dataclass
class Situation:
    sequent: Sequent
    region: Region
    stated: frozenset[str]  # the variables of the first goal, as against those that substitutions brought in
    effort: int = 1  # how hard to try, from 1
    variants: "list[Variant] | None" = (
        None  # kept here by variants.py, for all the tactics that differentiate
    )
    _bounds: dict[str, list[Endpoint]] = field(default_factory=dict)

    @cached_property
    def gap(self) -> Term:
        return gap(self.sequent.goal)

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in self.gap.parts())

    @property
    def strict(self) -> bool:
        return self.sequent.goal.relation == "<"

    @cached_property
    def names(self) -> list[str]:
        return sorted(self.gap.symbols())

    @cached_property
    def relevant(self) -> list[Comparison]:
        """The givens, less each that is alone in speaking of some variable outside the goal."""
        facts = [fact for fact in self.sequent.given if fact.left != fact.right or fact.relation != "=="]
        while self.names:
            counts = Counter(name for fact in facts for name in fact.symbols())
            lone = {name for name, count in counts.items() if count == 1} - set(self.names)
            kept = [
                fact for fact in facts if not any(linear(gap(fact), name) for name in lone & fact.symbols())
            ]
            if len(kept) == len(facts):
                break
            facts = kept
        return facts

    @cached_property
    def view(self) -> View:
        return View([self.gap], self.region)

    @cached_property
    def core(self) -> Ratio:
        """The gap without the factors whose sign is plain: a polynomial of the same sign."""
        view = self.view
        core = view.algebra.one.top
        for factor, count in view.factors(view.ratios[0])[1]:
            if count % 2 and count > 0 and not self.evident(at_least_zero(view.expanded(factor))):
                core *= factor
        return view.of(core * (view.sign(core) or 1))

    def evident(self, goal: Comparison) -> bool:
        return self.sequent.asking(goal).evident

    def using(self, lemmas: Sequence[Comparison], plan: ProofPlan) -> ProofPlan:
        """The plan, after those of the lemmas that are not evident."""
        return after([lemma for lemma in lemmas if not self.evident(lemma)], plan)

    def scaled(self, ratio: Ratio, plan: ProofPlan) -> ProofPlan:
        """Show that `ratio` is positive, by the plan; the gap is a positive multiple of it."""
        value, scale = self.view.term(ratio), self.view.term(self.view.ratios[0] * ratio**-1)
        if scale == ONE and value == self.gap:
            return plan
        if scale == ONE:
            return ProofPlan(self.view.rewrite(value), plan)
        rest = self.using([at_least_zero(scale, self.strict)], ProofPlan(self.view.rewrite(scale * value)))
        return ProofPlan(Cut(str(at_least_zero(value, self.strict))), rest, plan)

    def bounds(self, name: str) -> list[Endpoint]:
        """The givens solved for a variable, without those that another seems always to beat."""
        if name not in self._bounds:
            kept: list[Endpoint] = []
            for bound in sorted(self._solved(name), key=lambda bound: bound.fact not in self.sequent.given):
                if not any(self._beats(other, bound) for other in kept):
                    kept = [other for other in kept if not self._beats(bound, other)] + [bound]
            self._bounds[name] = kept
        return self._bounds[name]

    def holes(self, name: str) -> list[Term]:
        """Values that a given excludes."""
        facts = [fact for fact in self.relevant if fact.relation == "!=" and name in fact.symbols()]
        return [end for fact in facts for end in solutions(gap(fact), name)]

    def inside(self, name: str, point: Term) -> bool:
        """Whether a variable seems to range on both sides of a point."""
        return not self.region.sign(Symbol(name) - point) and self.region.defined(point)

    def _beats(self, first: Endpoint, second: Endpoint) -> bool:
        low, high = (first.end, second.end) if first.upper else (second.end, first.end)
        if first.upper != second.upper or not self.region.plausible(Comparison(low, "<=", high)):
            return False
        weaker = (first.fact.relation, second.fact.relation) == ("<=", "<")
        return not (weaker and self.region.plausible(Comparison(low, "==", high)))

    def _solved(self, name: str) -> list[Endpoint]:
        x, found = Symbol(name), []
        for fact in self.relevant:
            if name in fact.symbols():
                line = linear(gap(fact), name)
                for end in [line[1]] if line else solutions(gap(fact), name):
                    sign = self.region.defined(end) and self.region.sign(x - end)
                    if sign and line and isinstance(line[0], Number) and fact.relation in ("<", "<="):
                        sign = 1 if line[0].value > 0 else -1  # samples cannot tell where the bounds meet
                    if sign:
                        low, high = (end, x) if sign > 0 else (x, end)
                        strict = fact.relation in ("<", "!=")
                        found.append(Endpoint(end, sign < 0, Comparison(low, "<" if strict else "<=", high)))
        return found
