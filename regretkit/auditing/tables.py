"""Counterexamples that are one table, against a learner that sees every cost."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial

from regretkit.auditing.search_record import Counterexample, SearchRecord
from regretkit.auditing.tightness import NOISE
from regretkit_proofs.witness import Witness
from regretkit_reference.algorithms import Tuned
from regretkit_reference.claim import SIZES
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Misplay, Undecided
from regretkit_reference.instance import Table
from regretkit_reference.space import Space
from regretkit_search.constructions import Constructions
from regretkit_search.floating import leaps
from regretkit_search.points import COARSE, FINE, TINY, Point, described, simple, size
from regretkit_search.portfolio import Portfolio
from regretkit_search.problem import BlackBox, Engine, Found, Problem

MAX_ARMS, MAX_HORIZON = 2**18, 10**14
STEPPED_HORIZON = 10**5  # for a rule that has to play every round
THOROUGH_CELLS = 4_000  # tables up to this size are worth the slower engines
NEAR_TIES = 8  # candidates that floats cannot separate from the bound, which the checker is asked about
SHRINKING_SECONDS = 3


class TableSearch:
    def __init__(self, record: SearchRecord) -> None:
        self.record, self.tightness, self.points = record, record.tightness, record.points
        self.found: dict[tuple[Fraction, ...], tuple[Point, Found | None]] = {}
        self._ties = 0

    def player(self, point: Point, budget: Budget) -> Tuned | BlackBox:
        return self.record.claim.tuned(point)

    def confirmed(self, point: Point, table: Table, budget: Budget) -> Counterexample | None:
        return self.record.confirmed(Witness(self.record.claim, point, table), budget)

    def playable(self, point: Point) -> bool:
        arms, horizon = int(point["K"]), int(point["T"])
        if arms > MAX_ARMS or horizon > MAX_HORIZON:
            return False
        claim = self.record.claim
        return horizon <= STEPPED_HORIZON or claim.rule is None or leaps(claim.tuned(point), arms, horizon)

    def ceiling(self, point: Point) -> float:
        return self.tightness.ceiling(point)

    def problem(self, point: Point, budget: Budget, grid: int | None = None) -> Problem:
        space = Space(int(point["K"]), int(point["T"]), grid, self.tightness.best_at_most(point))
        return Problem(self.player(point, budget), space, partial(self.tightness.at, point))

    def run(self, engine: Engine, point: Point) -> float:
        """Keep what the engine finds if it is the best at this point, and give the best score."""
        key = tuple(point.values())
        try:
            found = engine.run()
        except Misplay:
            raise
        except (InputError, Undecided):  # the parameters are unusable at this point
            found = None
        best = self.found.get(key, (point, None))[1]
        if found and (best is None or found.score > best.score):
            best = found
            self.record.saw(found.score, point)
        self.found[key] = point, best
        return best.score if best else -math.inf

    def score(self, point: Point, budget: Budget) -> float:
        if not self.playable(point) or budget.spent:
            return -math.inf
        if (known := self.found.get(tuple(point.values()))) is not None:
            return known[1].score if known[1] else -math.inf
        return self.run(Constructions(self.problem(point, budget), budget, self.record.seed), point)

    def refuted(self, point: Point, budget: Budget) -> Counterexample | None:
        score = self.score(point, budget)
        if score <= 1 + NOISE:
            self._ties += score >= 1 - NOISE
            if score < 1 - NOISE or self._ties > NEAR_TIES:
                return None
        found = self.found[tuple(point.values())][1]
        return self.confirmed(point, found.table, budget.share(1 / 2)) if found else None

    def leaders(self, count: int) -> list[Point]:
        scored = [(found.score, point) for point, found in self.found.values() if found]
        return [point for _, point in sorted(scored, key=lambda pair: -pair[0])[:count]]

    def _open(self, points: Iterable[Point], budget: Budget) -> Iterable[Point]:
        """Those at which no theorem rules a counterexample out."""
        return (point for point in points if not budget.spent and self.ceiling(point) >= 1 - NOISE)

    def _first(self, points: Iterable[Point], budget: Budget) -> Counterexample | None:
        return next(filter(None, (self.refuted(point, budget) for point in self._open(points, budget))), None)

    def _climbed(self, budget: Budget) -> Iterable[Point]:
        for start in self.leaders(3):
            yield self.points.climb(start, partial(self.score, budget=budget), budget.share(1 / 2))

    def _searched_hard(self, budget: Budget) -> Iterable[Point]:
        small = [point for point in self.leaders(len(self.found)) if size(point) <= THOROUGH_CELLS]
        chosen = list(self._open(small, budget))[:12]
        for index, point in enumerate(chosen):
            share = budget.share(1 / (len(chosen) - index))
            engine = Portfolio(self.problem(point, share), share, self.record.seed)
            self.run(engine, point)
            if index < 3 or size(point) == max(map(size, chosen)):
                self.record.coverage.append(f"at {described(point)}: {engine.coverage}")
            yield point

    def refute(self, budget: Budget) -> Counterexample | None:
        stages: list[tuple[Callable[[Budget], Iterable[Point]], float]] = [
            (lambda _: self.points.on(TINY), 1 / 4),
            (lambda _: self.points.on(COARSE), 1 / 2),
            (self._climbed, 1 / 4),
            (lambda _: self.points.on(FINE), 1 / 2),
            (self._climbed, 1 / 4),
            (self._searched_hard, 1),
        ]
        for stage, fraction in stages:
            share = budget.share(fraction)
            if found := self._first(stage(share), share):
                return self._shrunk(found, budget)
        self.report()
        return None

    def report(self) -> None:
        if points := [point for point, _ in self.found.values()]:
            reach = " and ".join(
                f"{name} up to {int(max(point[name] for point in points)):,}" for name in SIZES
            )
            self.record.coverage.insert(
                0, f"block constructions at {len(points)} sizes and rates, with {reach}"
            )

    def _shrunk(self, found: Counterexample, budget: Budget) -> Counterexample:
        """The smallest counterexample near this one. Floats lead, and the checker has the last word."""
        share = budget.share(1 / 2, SHRINKING_SECONDS)
        trail = [dict(found.witness.values)]

        def breaks(point: Point) -> bool:
            if not self.points.allows(point) or self.ceiling(point) <= 1:
                return False
            if self.score(point, share) <= 1 + NOISE and size(point) <= THOROUGH_CELLS:
                quick = share.share(1 / 8)
                self.run(Portfolio(self.problem(point, quick), quick, self.record.seed), point)
            return self.score(point, share) > 1 + NOISE

        def lower(name: str) -> None:
            low, high = 0, int(trail[-1][name])
            while high - low > 1 and not share.spent:
                middle = math.isqrt(low * high) + 1 if high > 8 * (low + 1) else (low + high) // 2
                point = trail[-1] | {name: Fraction(middle)}
                low, high = (low, middle) if breaks(point) else (middle, high)
                trail.extend([point] * (high == middle))

        for name in ("T", "K", "T"):
            lower(name)
        for point in self.points.on(FINE) if not share.spent else []:
            if size(point) < size(trail[-1]) and self._first([point], share):
                trail.append(point)
                lower("T")
        smaller = (self.refuted(point, budget) for point in trail[:0:-1])
        return next(filter(None, smaller), found)

    def strongest(self, budget: Budget) -> Iterator[Witness]:
        """The table that takes the largest share of the bound; then smaller ones, should it be too large."""
        share = budget.share(1 / 2)
        for point in sorted(self.points.on(COARSE), key=self.ceiling, reverse=True):
            if self.ceiling(point) > (self.record.nearest.ratio if self.record.nearest else 0):
                self.score(point, share)
        scored = [(point, found) for point, found in self.found.values() if found and found.score < math.inf]
        limit: Fraction | float = math.inf
        for point, found in sorted(scored, key=lambda pair: (-simple(pair[1].score, 6), size(pair[0]))):
            if size(point) < limit and not budget.spent:
                yield Witness(self.record.claim, point, found.table)
                limit = size(point) / 1000
