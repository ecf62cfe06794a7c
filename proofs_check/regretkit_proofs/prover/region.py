"""Points that satisfy some givens, crowded where inequalities are tight: at ends, at 0, and far out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random
from typing import NamedTuple

from flint import arb

from regretkit_proofs.kernel.real.sequent import gap
from regretkit_proofs.prover.numeric import (
    Ball,
    Function,
    Point,
    compiled,
    possible,
    tame,
    vanishes,
    violates,
)
from regretkit_proofs.prover.solving import linear, solutions
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.formula import Comparison, Term, term
from regretkit_reference.numbers import precision

_INFINITY = arb.pos_inf()


class Span(NamedTuple):
    low: Ball
    high: Ball


class RegionSampler:
    """Draws the variables in turn, each within the givens that are linear in it."""

    def __init__(
        self,
        given: Sequence[Comparison],
        names: Iterable[str],
        integers: frozenset[str],
        budget: Budget,
        marks: Sequence[Term] = (),
    ) -> None:
        """Points also crowd where one of the `marks` vanishes."""
        self.given, self.integers, self.budget, self.random = given, integers, budget, Random(0)
        self.order = sorted(names, key=self._lateness)
        self.tests = [possible(fact) for fact in given]
        self.bounds: dict[str, list[tuple[str, Function, Function]]] = {name: [] for name in self.order}
        self.landmarks = {name: [compiled(term(n) / 2) for n in (0, 2, 1, 0, 2)] for name in self.order}
        for value, relation in [(gap(f), f.ascending().relation) for f in given] + [(m, "!=") for m in marks]:
            budget.check()
            if value.symbols():
                name = max(value.symbols(), key=self.order.index)
                if relation != "!=" and (line := linear(value, name)):
                    self.bounds[name].append((relation, compiled(line[0]), compiled(line[1])))
                else:
                    self.landmarks[name] += map(compiled, solutions(value, name))

    def _lateness(self, name: str) -> tuple[bool, int, int, str]:
        """A variable that the givens fix or bound in terms of others is drawn after them."""
        self.budget.check()
        shared = [fact for fact in self.given if name in fact.symbols() and len(fact.symbols()) > 1]
        curved = sum(linear(gap(fact), name) is None for fact in shared)
        fixed = sum(fact.relation == "==" for fact in shared)
        ranged = sum(fact.symbols() == {name} for fact in self.given)
        return name not in self.integers, -curved, 10 * fixed - ranged, name

    def span(self, name: str, point: Point) -> Span:
        """Where the variable may lie, given those before it."""
        low, high = -_INFINITY, _INFINITY
        for relation, scale, root in self.bounds[name]:
            way, end = scale(point), root(point)
            if end.is_finite():
                if (way > 0 or relation == "==") and not end < low:
                    low = end
                if (way < 0 or relation == "==") and not end > high:
                    high = end
        return Span(low, high)

    def draw(self, name: str, point: Point, decades: float) -> Ball:
        low, high = span = self.span(name, point)
        if not low < high:
            return low
        random, ends = self.random, [end for end in span if end.is_finite()]
        kind = random.random()
        if kind < 0.3 and len(ends) == 2:
            return self.fit(name, (low + (high - low) * random.random()).mid(), span)
        marks = [*(mark(point) for mark in self.landmarks[name]), *point.values()]
        marks = [mark for mark in marks if low < mark < high]
        centre = random.choice(ends if ends and (not marks or random.random() < 0.65) else marks or [arb(0)])
        if kind > 0.8:
            return self.fit(name, centre, span)
        power = (
            random.uniform(-1.5, 1.5) if kind < 0.45 else random.uniform(-decades, decades * (len(ends) < 2))
        )
        step = arb(10) ** round(power) * random.uniform(0.3, 3)
        step = (step * (high - low) if len(ends) == 2 and high - low < 1 else step).mid()
        choices = [value for value in (centre + step, centre - step) if low < value < high]
        return self.fit(name, random.choice(choices) if choices else (low + high) / 2, span)

    def fit(self, name: str, value: Ball, span: Span) -> Ball:
        """The nearest value that the span allows."""
        value = span.low if value < span.low else span.high if value > span.high else value
        if name in self.integers and tame(value):
            value = (value.mid() + 0.5).floor()
            value += (value < span.low) - (value > span.high)
        return value

    def moved(self, point: Point, changes: Point) -> Point:
        """The point with some coordinates changed, and each kept within its span."""
        moved: dict[str, Ball] = {}
        for name in self.order:
            moved[name] = self.fit(name, changes.get(name, point[name]), self.span(name, moved))
        return moved

    def admits(self, point: Point) -> bool:
        return all(test(point) for test in self.tests)

    def points(self, tries: int, decades: float) -> Iterator[Point]:
        for _ in range(tries):
            self.budget.check()
            point: dict[str, Ball] = {}
            for name in self.order:
                point[name] = self.draw(name, point, decades)
            if all(map(tame, point.values())) and self.admits(point):
                yield point


def _moderate(x: Ball) -> bool:
    return bool(x == 0 or (x.is_exact() and 0.01 < abs(x) < 9))


class Region:
    """What sampling suggests of the points that satisfy some givens. It proves nothing.

    Every tactic consults it, so it keeps them to the budget while they look for a plan.
    """

    def __init__(
        self,
        given: tuple[Comparison, ...],
        names: frozenset[str],
        integers: frozenset[str],
        parent: "Region | None" = None,
        budget: Budget = UNLIMITED,
    ) -> None:
        self.given, self.integers, self.parent, self.budget = given, integers, parent, budget
        self._values: dict[Term, list[Ball]] = {}
        self.names = names.union(*(fact.symbols() for fact in given))

    @cached_property
    def sampler(self) -> RegionSampler:
        return RegionSampler(self.given, self.names, self.integers, self.budget)

    @cached_property
    def points(self) -> list[Point]:
        wanted, parent = 80, self.parent
        if (
            parent
            and self.names <= parent.names
            and self.integers == parent.integers
            and set(parent.given) <= set(self.given)
        ):
            tests = [possible(fact) for fact in self.given if fact not in parent.given]
            kept = [point for point in parent.points if all(test(point) for test in tests)]
            if len(kept) >= 0.9 * len(parent.points):
                return kept
        found = list(self.sampler.points(wanted, 12))
        return found + list(self.sampler.points(3 * wanted, 8)) if len(found) < wanted / 2 else found

    def values(self, value: Term) -> Iterator[Ball]:
        """Each is worked out once, when first wanted."""
        self.budget.check()
        known, function = self._values.setdefault(value, []), compiled(value)
        for index, point in enumerate(self.points):
            if index == len(known):
                known.append(function(point))
            yield known[index]

    def defined(self, value: Term) -> bool:
        """Whether a term is defined at most points: at extreme ones, the precision may not tell."""
        values = list(islice(self.values(value), 24 if value.symbols() else 1))
        return sum(found.mid().is_nan() for found in values) <= len(values) // 4

    def plausible(self, goal: Comparison) -> bool:
        relation = goal.ascending().relation
        if any(violates(relation, value) for value in self.values(gap(goal))):
            return False
        # Sides that agree to thousands of bits, at a point of moderate size, are equal.
        pairs = zip(self.points, self.values(gap(goal)), strict=True) if relation in ("<", "!=") else ()
        ties = [point for point, value in pairs if vanishes(value) and all(map(_moderate, point.values()))]
        with precision(4096):
            return not any(vanishes(compiled(gap(goal))(point)) for point in ties[:3])

    def sign(self, value: Term) -> int:
        """1 if it seems never negative, -1 if never positive, and otherwise 0."""
        above = below = False
        for found in self.values(value):
            above, below = above or found > 0, below or found < 0
            if above and below:
                return 0
        return -1 if below else 1
