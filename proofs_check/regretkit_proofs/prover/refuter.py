"""The search for a rational point at which the givens hold and the goal does not."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count, islice, product

from flint import arb

from regretkit_proofs.kernel.real.polynomial import System
from regretkit_proofs.kernel.real.sequent import Sequent, gap
from regretkit_proofs.prover.descent import newton, valleys
from regretkit_proofs.prover.forms import atoms
from regretkit_proofs.prover.numeric import BITS, Ball, Point, ball, compiled
from regretkit_proofs.prover.polynomials import enclosures
from regretkit_proofs.prover.polynomials.solver import ask_system
from regretkit_proofs.prover.region import RegionSampler
from regretkit_proofs.prover.witnesses import SMALL, Judge, Rationals
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Call, Comparison, Symbol, Term
from regretkit_reference.numbers import precision

Height = Callable[[Point], Ball]


class PointFinder:
    def __init__(
        self, goal: Comparison, given: Sequence[Comparison], integers: frozenset[str], budget: Budget
    ) -> None:
        self.judge, self.budget = Judge(goal, given, integers, budget), budget
        self.names = sorted(goal.symbols().union(*(fact.symbols() for fact in given)))
        self.sequent = Sequent((), goal, integers).assuming(*given)
        # The goal fails where it is false, and may where one of the conditions for its being defined is.
        *conditions, last = self.sequent.stating(goal)
        self.targets = [last.goal, *(condition.goal for condition in conditions if not condition.evident)]

    def attempts(self) -> Iterator[Rationals | None]:
        """None after each small piece of work, and a point when one is found."""
        grid = sorted(
            islice(product(SMALL, repeat=len(self.names)), 100), key=lambda row: sum(map(SMALL.index, row))
        )
        with precision(BITS):
            found = self.judge.first(
                self.sampler(), (dict(zip(self.names, row, strict=True)) for row in grid)
            )
        yield found
        if not self.names:
            yield {} if self.judge.confirms({}) else None
        for turn in count() if self.names else ():
            bits, decades = (BITS, 6 + 12 * (turn % 3)) if turn % 8 < 7 else (8 * BITS, 120 * (1 + turn % 3))
            with precision(bits):
                sampler = self.sampler()
                sampler.random.seed(turn)
                points = list(sampler.points(100, decades))
                found = self.judge.near(
                    sampler, [point for point in points if self.judge.suspects(sampler, point)]
                )
            yield found
            for target in self.targets if turn in (1, 20) else ():
                yield self.modelled(target, turn)
            for point in [*sampler.points(4, 1), *points][:1] + points[:2]:
                with precision(bits):
                    target = sampler.random.choice([self.targets[0], *self.targets])
                    found = self.judge.near(sampler, self.descended(sampler, point, target, decades))
                yield found

    def sampler(self) -> RegionSampler:
        """It favours the zeros of the targets, kinks, and the centres of even powers."""
        marks = [gap(target) for target in self.targets]
        for part in self.judge.gap.parts():
            match part:
                case Call("min" | "max", (first, second)):
                    marks.append(first - second)
                case Call("abs" | "**" | "cosh", (inner, *_)):
                    marks.append(inner)
        return RegionSampler(self.judge.given, self.names, self.judge.integers, self.budget, marks)

    def descended(
        self, sampler: RegionSampler, point: Point, target: Comparison, decades: int
    ) -> list[Point]:
        """Lower a target's gap along each variable, then in all; the places where it nears 0."""
        height = _height(sampler, target, relative=sampler.random.random() < 0.5)
        tolerance = 0 if target is self.targets[0] and target.relation == "<=" else 1e-20
        found: list[Point] = []
        for name in sampler.random.sample(sampler.order, len(sampler.order)) * min(len(sampler.order), 2):
            self.budget.check()
            lows = _along(sampler, height, point, name, decades)
            found += [place for place in lows if height(place) < tolerance]
            if any(height(place) < 0 for place in lows):
                return found
            # A floor of exactly 0 is usually a trivial equality, such as x == 0, and leads nowhere.
            point = min((p for p in lows if height(p) > 1e-50), key=lambda p: height(p).mid(), default=point)
        point = _across(sampler, height, point)
        return found + [point] * bool(height(point) < tolerance)

    def modelled(self, target: Comparison, turn: int) -> Rationals | None:
        """A point from z3, which is exact where nothing is transcendental."""
        if atoms(gap(target)):
            return None
        system = System(self.sequent)
        for fact in (*self.sequent.given, target.negated()):
            system.add(fact)
        for fact in enclosures(system, 60):
            system.add(fact)
        whole = bool(self.sequent.integers.intersection(self.names))
        answer = ask_system(system, whole, 20_000 * turn, self.budget.share(1, turn / 4), with_point=True)
        if answer.status != "sat":
            return None
        point = {
            name: answer.point.get(str(system.unknowns.get(Symbol(name))), Fraction(0)) for name in self.names
        }
        with precision(BITS):
            sampler, balls = self.sampler(), {name: ball(value) for name, value in point.items()}
            return self.judge.first(sampler, [point]) or self.judge.near(sampler, [balls])


def _height(sampler: RegionSampler, target: Comparison, relative: bool) -> Height:
    """How far a target is from failing, or that over the size of its terms."""
    value, sizes = compiled(gap(target)), [compiled(part) for part in _summands(gap(target))]

    def height(point: Point) -> Ball:
        found = value(point) if sampler.admits(point) else arb.nan()
        found = abs(found) if target.relation == "!=" else -abs(found) if target.relation == "==" else found
        return found / sum(abs(size(point)) for size in sizes) if relative else found

    return height


def _along(sampler: RegionSampler, height: Height, point: Point, name: str, decades: int) -> list[Point]:
    """The local minima along one variable, and any place below 0."""
    earlier = {other: point[other] for other in sampler.order[: sampler.order.index(name)]}
    grid = sorted([point[name], *(sampler.draw(name, earlier, decades) for _ in range(24))], key=arb.mid)
    lows = [x for x, _ in valleys(lambda x: height(sampler.moved(point, {name: x})), grid, steps=170)]
    places = [sampler.moved(point, {name: x}) for x in grid]
    return [sampler.moved(point, {name: x}) for x in lows] + [place for place in places if height(place) < 0]


def _across(sampler: RegionSampler, height: Height, point: Point) -> Point:
    """A local minimum in the real variables that are not at an end."""
    spans = {name: sampler.span(name, point) for name in sampler.order if name not in sampler.integers}
    free = [name for name, span in spans.items() if span.low < point[name] < span.high][:6]

    def moved(values: list[Ball]) -> Point:
        return sampler.moved(point, dict(zip(free, values, strict=True)))

    return (
        moved(newton(lambda values: height(moved(values)), [point[name] for name in free], 60))
        if len(free) > 1
        else point
    )


def _summands(value: Term) -> list[Term]:
    if isinstance(value, Call) and value.function in ("+", "-", "neg"):
        return [part for argument in value.arguments for part in _summands(argument)]
    return [value]
