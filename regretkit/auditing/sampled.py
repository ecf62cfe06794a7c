"""Counterexamples to a bound on an expectation that is too costly to follow, and so is sampled."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count, islice

from regretkit.auditing.search_record import Counterexample, SearchRecord
from regretkit.auditing.tightness import PAID
from regretkit_proofs.witness import Sampled, Witness
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.claim import SIZES
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided
from regretkit_reference.games.sampling import BlackBox, Notion, nth_error, sample
from regretkit_reference.instance import Table
from regretkit_reference.strategies.coins import Coins
from regretkit_search.bandit import Attack, attack
from regretkit_search.points import COARSE, FINE, Ladder, Point, simple, size

SETTINGS = 6  # values of the free parameters that get a search each
COINS = Ladder((2, 8, 64, 1024), (4, 32, 256, 2048, 16_384), reals=(0.5, 0.001))
COIN_CELLS, PILOT_RUNS, TEST_RUNS = 2**19, 64, 20_000


class Campaign:
    """A search over K and T, with the other variables fixed."""

    def __init__(self, record: SearchRecord, setting: Point) -> None:
        self.record, self.setting = record, setting
        paid = record.claim.quantities() & PAID
        self.notion: Notion = "regret"
        if "regret" not in paid:
            self.notion = "pseudo_regret" if "pseudo_regret" in paid else "cost"
        if "best" in record.claim.quantities():
            self.notion = "regret"

    def point(self, arms: int, horizon: int) -> Point:
        return {"K": Fraction(arms), "T": Fraction(horizon), **self.setting}

    def bound(self, arms: int, horizon: int, best: Fraction | None = None) -> Fraction | None:
        point = self.point(arms, horizon)
        if not self.record.points.allows(point):
            return None
        allowed = self.record.tightness.regret_allowed(point, 0 if self.notion == "cost" else best)
        # A little above, so that the claim is clearly false beyond it.
        return None if allowed is None else simple(allowed * (1 + 1e-6) + 1e-6 * horizon, 9)

    def _odd_sizes(self) -> list[tuple[int, int]] | None:
        """Where an assumption such as T == 2500 pins a size, which the search's own grid would miss."""
        if not any(condition.relation == "==" for condition in self.record.claim.conditions):
            return None
        return [(int(point["K"]), int(point["T"])) for point in self.record.points.on(FINE, **self.setting)]

    def _on(self, adversary: Adversary) -> Fraction | None:
        if not isinstance(adversary, Table):
            return None
        return self.bound(adversary.arms, adversary.horizon, min(adversary.totals()))

    def attack(
        self, learner: Tuned | BlackBox, error: float, budget: Budget, everywhere: bool = False
    ) -> Attack:
        """Sizes at which a theorem implies the claim are skipped, unless it looks `everywhere`."""
        record, tightness = self.record, self.record.tightness

        @cache
        def open_bound(arms: int, horizon: int) -> Fraction | None:
            proved = not everywhere and tightness.ceiling(self.point(arms, horizon)) <= 1
            return None if proved else self.bound(arms, horizon)

        found = attack(
            learner,
            open_bound,
            record.claim.adversary,
            self.notion,
            threshold=self._on if record.claim.quantities() - PAID else None,
            sizes=self._odd_sizes(),
            seed=record.seed,
            error=error,
            budget=budget,
            executor=record.executor,
        )
        if found.adversary is not None:
            record.saw(found.ratio, self.point(found.adversary.arms, found.adversary.horizon))
            arms, horizon = (max(sizes) for sizes in zip(*found.tried, strict=True))
            record.coverage.append(
                f"sampled families of adversaries at {len(found.tried)} sizes, with K up to {arms:,} "
                f"and T up to {horizon:,}; the strongest: {found.description}"
            )
        return found


def settings(record: SearchRecord) -> list[Point]:
    """Values of the variables other than K and T, those that the theorems protect least coming first."""
    near = replace(COARSE, arms=(2, 16), horizons=(100, 10_000))
    points = record.points.on(near) or record.points.on(Ladder(COARSE.arms, COARSE.horizons))
    ranked = sorted(points, key=record.tightness.ceiling, reverse=True)
    return list({tuple(setting.values()): setting for setting in map(_setting, ranked)}.values())[:SETTINGS]


def _setting(point: Point) -> Point:
    return {name: value for name, value in point.items() if name not in SIZES}


def campaigns(record: SearchRecord, budget: Budget) -> Iterator[tuple[Campaign, float, Budget]]:
    """Each with its share of the error probability and of the time."""
    chosen = settings(record)
    for index, setting in enumerate(chosen):
        yield (
            Campaign(record, setting),
            nth_error(index),
            budget.share(0.7 if index + 1 == len(chosen) else 0.35),
        )


def probe(record: SearchRecord, budget: Budget) -> None:
    """See how near a true bound can be approached."""
    for campaign, error, _ in islice(campaigns(record, budget), 1):
        campaign.attack(record.claim.tuned(campaign.setting), error, budget, everywhere=True)


def refute_bandit(record: SearchRecord, budget: Budget) -> Counterexample | None:
    for campaign, error, share in campaigns(record, budget):
        found = campaign.attack(record.claim.tuned(campaign.setting), error, share)
        if found.refuted and found.adversary and found.evidence and found.bound is not None:
            evidence = found.evidence
            test = Sampled(
                campaign.notion, found.bound, evidence.seed, evidence.runs, evidence.error_probability
            )
            point = campaign.point(found.adversary.arms, found.adversary.horizon)
            if counterexample := record.confirmed(
                Witness(record.claim, point, found.adversary, test), budget
            ):
                return counterexample
    return None


def _coins(arms: int, horizon: int) -> Iterator[Coins]:
    """Fair coins, and then the last made better by about as much as a learner can just detect."""
    half = Fraction(1, 2)
    for scale in (0, 0.4, 0.8):
        gap = min(half, simple(scale * math.sqrt(math.log(arms) / horizon)))
        yield Coins((half,) * (arms - 1) + (half - gap,), horizon)


def refute_by_coins(record: SearchRecord, budget: Budget) -> Counterexample | None:
    """For a learner that sees every cost, at sizes where the coins have too many ways to fall."""
    attempts, tried = count(), 0
    for point in record.points.on(COINS):
        arms, horizon, campaign = int(point["K"]), int(point["T"]), Campaign(record, _setting(point))
        bound = campaign.bound(arms, horizon)
        if size(point) > COIN_CELLS or bound is None or record.tightness.ceiling(point) <= 1:
            continue
        for coins in _coins(arms, horizon):
            with suppress(Undecided):
                budget.check()
                pilot = sample(
                    record.claim.tuned(point), coins, runs=PILOT_RUNS, seed=record.seed, budget=budget
                )
                mean, tried = pilot.means[campaign.notion], tried + 1
                record.saw(mean / bound, point)
                if mean > 1.1 * bound:
                    attempt = next(attempts)
                    test = Sampled(
                        campaign.notion, bound, record.seed + 1 + attempt, TEST_RUNS, nth_error(attempt)
                    )
                    if found := record.confirmed(
                        Witness(record.claim, point, coins, test), budget.share(1 / 3)
                    ):
                        return found
    record.coverage.append(f"{tried} games of independent coins, sampled")
    return None
