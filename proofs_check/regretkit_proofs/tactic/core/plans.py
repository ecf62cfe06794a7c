"""Certificates that need no search: once equations are put in, the goal is a weighted sum of lemmas."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.checker import RANGES, RealProblem
from regretkit_proofs.kernel.language import calls_among, read_conditions
from regretkit_proofs.kernel.real import Certificate, Step, opening
from regretkit_proofs.kernel.real.calculus import derivative
from regretkit_proofs.kernel.real.normal_form import normal_forms
from regretkit_proofs.kernel.real.rules import Cases, Cut, Monotone, Replace, Rewrite
from regretkit_proofs.kernel.real.sequent import Sequent, gap
from regretkit_proofs.prover.numeric import BITS
from regretkit_proofs.prover.region import Region
from regretkit_proofs.prover.search import DEAD_ENDS, Item, ProofSearch
from regretkit_proofs.prover.situation import View
from regretkit_proofs.tactic.core.samples import Samples
from regretkit_proofs.tactic.core.terms import Names, at_most, body, outwardly_swapped, times, total, unknowns
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime
from regretkit_reference.formula import Comparison, Number, Symbol, Term
from regretkit_reference.formula.algebra import ZERO, arguments
from regretkit_reference.numbers import precision

SIZES = tuple(each for text in RANGES.values() for each in read_conditions(text))


class Replacements(NamedTuple):
    replacements: list[tuple[Term, Term]]
    value: Term  # of the goal's gap
    signs: list[Comparison]  # under which the two have one normal form


class Convexity(NamedTuple):
    """The goal's gap and its slope are 0 where the variable is at the point."""

    variable: str
    point: str
    bend: Sequence[tuple[Term, Comparison]]  # the second derivative is the weighted sum of their gaps

    def renamed(self, names: Mapping[str, Term]) -> "Convexity":
        bend = [(weight.substitute(names), part.substitute(names)) for weight, part in self.bend]
        return Convexity(str(names[self.variable]), str(names[self.point]), bend)


Plan = Replacements | Convexity


class _Signs(NamedTuple):
    """What a `View` asks of a region, answered by the samples."""

    samples: Samples
    names: Names

    def sign(self, x: Term) -> int:
        return self.samples.sign(self.names.concrete(x))

    def plausible(self, comparison: Comparison) -> bool:
        return self.samples.holds(self.names.concrete(comparison))


def is_evident(goal: Comparison, given: Sequence[Comparison]) -> bool:
    """Whether the rules of signs show it."""
    wanted = set(unknowns(goal))
    related = [each for each in (*given, *SIZES) if not wanted.isdisjoint(unknowns(each))]
    names = Names()
    sequent = Sequent((), goal, frozenset()).assuming(*map(names.abstract, related))
    return all(each.evident for each in sequent.stating(names.abstract(goal)))


def planned(
    goal: Comparison,
    parts: Sequence[tuple[Term, Comparison]],
    equations: Sequence[Comparison],
    samples: Samples,
) -> Replacements:
    replacements, pending = [], list(dict.fromkeys(equations))
    while pending:
        first, *pending = pending
        if unknowns(first.left) == (first.left,) and first.left not in unknowns(first.right):
            values = {first.left: first.right}
            replacements.append((first.left, first.right))
            goal, *pending = (outwardly_swapped(each, values) for each in (goal, *pending))
            parts = [(outwardly_swapped(w, values), outwardly_swapped(part, values)) for w, part in parts]
    value = total(times(weight, gap(part)) for weight, part in parts)
    if goal in pending or goal in [outwardly_swapped(each, dict(replacements)) for each in equations]:
        return Replacements(replacements, value, [])
    names = Names()
    difference = names.abstract(gap(goal) - value)
    if not normal_forms([difference])[1][0].top:
        return Replacements(replacements, value, [])
    view = View([difference], cast(Region, _Signs(samples, names)))
    if view.ratios[0].top:
        raise Stuck(f"{goal} is not the sum of its parts")
    for fact in reversed(list(view.facts)):
        fewer = [each for each in view.facts if each != fact]
        if not normal_forms([difference], fewer)[1][0].top:
            view.facts = fewer
    return Replacements(replacements, value, [names.concrete(each) for each in view.facts])


def certificate(plan: Plan, problem: RealProblem, names: Names, budget: Budget) -> Certificate | None:
    with suppress(OutOfTime, *DEAD_ENDS), precision(BITS):
        *defined, sequent = opening(*problem)
        items = (
            _in_turn(_rewritings(plan, names), sequent)
            if isinstance(plan, Replacements)
            else _convex(plan, names, sequent)
        )
        found = ProofSearch([*defined, *items], budget, lambda: None).run()
        return None if found is None else Certificate(tuple(found))
    return None


def _rewritings(plan: Replacements, names: Names) -> list[Step]:
    steps: list[Step] = [
        Replace(str(names.abstract(x)), str(names.abstract(y))) for x, y in plan.replacements
    ]
    return [
        *steps,
        Rewrite(str(names.abstract(plan.value)), tuple(str(names.abstract(x)) for x in plan.signs)),
    ]


def _in_turn(steps: Sequence[Step], sequent: Sequent) -> Iterator[Item]:
    """Each step is applied to the last premise of the one before."""
    for step in steps:
        if not sequent.evident:
            yield step, sequent
            *sides, sequent = step.premises(sequent)
            yield from sides
    yield sequent


def _convex(plan: Convexity, names: Names, sequent: Sequent) -> Iterator[Item]:
    variable, point = (str(names.abstract(Symbol(x))) for x in (plan.variable, plan.point))
    bend = [(names.abstract(weight), names.abstract(part)) for weight, part in plan.bend]
    bases = (
        arguments(x)[0]
        for x in calls_among(gap(sequent.goal).parts(), "**")
        if not isinstance(body(x), Number)
    )
    signs = tuple(dict.fromkeys(f"0 < {x}" for x in bases))
    ending: list[Step] = [Cut(str(x)) for weight, part in bend for x in (at_most(ZERO, weight), part)]
    ending.append(Rewrite(str(total(weight * gap(part) for weight, part in bend)), signs))

    def differentiated(goal: Sequent, rising: bool, times: int) -> Iterator[Item]:
        slope = derivative(gap(goal.goal), variable)
        step = Monotone(variable, point, rising, str(slope if rising else -slope), signs)
        yield step, goal
        for premise in step.premises(goal):
            if premise != step.segment(goal).inside[-1]:
                yield premise
            else:
                yield from differentiated(premise, rising, 1) if times == 2 else _in_turn(ending, premise)

    split = Cases(f"{point} <= {variable}")
    yield split, sequent
    *defined, above, below = split.premises(sequent)
    yield from (*defined, *differentiated(above, True, 2), *differentiated(below, False, 2))
