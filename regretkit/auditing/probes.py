"""A few small games of a claim's class, in which a slip is likely to show and an assumption to be met."""

import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from regretkit_proofs.witness import Witness
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.claim import COST_RANGES, EVERY, Claim
from regretkit_reference.instance import Block, Independent, Table
from regretkit_search.points import Point

HALF = Fraction(1, 2)
_RANDOM_GAMES = 4
_MEANS = HALF, Fraction(0), Fraction(1), Fraction(3, 4), Fraction(3, 5), Fraction(51, 100)


def probes(claim: Claim, point: Point, seed: int = 0) -> Iterator[Witness]:
    arms, form = int(point["K"]), claim.form
    # Some learner must play, even in a claim about them all.
    learners = (rule for rule in LIBRARY.values() if rule.game == claim.game)
    stand_in = next(learners) if claim.algorithm == EVERY else None
    comparator = (Fraction(1, arms),) * arms if form.each_distribution else None
    for game in _games(claim, arms, int(point["T"]), random.Random(seed)):
        for arm in dict.fromkeys([0, arms - 1]) if form.each_arm else [None]:
            yield Witness(claim, point, game, learner=stand_in, arm=arm, comparator=comparator)


def _games(claim: Claim, arms: int, horizon: int, draw: random.Random) -> Iterator[Adversary]:
    advice, (low, high) = claim.game == "advice", COST_RANGES[claim.costs]
    least, most = -6 if low is None else low, 6 if high is None else high
    palette = [0, 1] if advice or claim.costs == "binary" else [least, 0, HALF, 1, most]
    for first, last in (1, 0), (0, 1), (0, 0), (1, 1), (least, most):
        yield Table.of(Block.of([[first] * (arms - 1) + [last] + [0] * advice], horizon), advice=advice)
    for _ in range(_RANDOM_GAMES):
        if claim.adversary == "iid":
            yield _coupled([draw.choice(_MEANS) for _ in range(arms)], horizon, advice)
            continue
        rows = [[draw.choice(palette) for _ in range(arms + advice)] for _ in range(min(horizon, 6))]
        passes, rest = divmod(horizon, len(rows))
        yield Table.of(Block.of(rows, passes), Block.of(rows[:1], rest), advice=advice)


def _coupled(means: list[Fraction], horizon: int, advice: bool) -> Independent:
    """Coins with these means that all follow one uniform number, so that a round has few outcomes."""
    cuts = sorted({Fraction(0), *means, Fraction(1)})
    rows = [(high - low, [mean >= high for mean in means] + [0] * advice) for low, high in pairwise(cuts)]
    return Independent(rows, horizon, advice)
