"""Counterexamples among small games, each played out exactly. Any quantity and any cost range will do."""

import math
import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import cycle, islice, permutations, product, takewhile

from regretkit.auditing.search_record import Counterexample, SearchRecord
from regretkit.auditing.tightness import NOISE, ratio
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.witness import Witness, measured
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms.roles import cast_as
from regretkit_reference.claim import EVERY, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.instance import Block, Independent, Table
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_reference.strategies.coins import Coins
from regretkit_search.points import COARSE, FINE, Ladder, Point, size

HALF = Fraction(1, 2)
PALETTES: dict[str, list[Fraction | int]] = {
    "unit": [HALF],
    "binary": [],
    "signed": [-1, -1, HALF],
    "nonnegative": [HALF, 2, 6, 50],
    "real": [-1, 2, -6, 50, -50],
}
SMALL = Ladder((1, 2, 3, 4, 16), (1, 2, 3, 6), (), (0.5, 0.01, 4))
LONG = Ladder((2, 16, 4096), (16, 256, 10**4, 10**6, 10**8), reals=())
GAMES = 3_000
EXACT_CELLS = 2_000  # beyond this, following every way that biased coins can fall is slow


def witness_of(claim: Claim, point: Point, instance: Adversary) -> Witness:
    return Witness(
        claim,
        point,
        instance,
        learner=cast_as("deterministic", claim.game).rule
        if claim.algorithm == EVERY and claim.game
        else None,
    )


def plain_games(claim: Claim, point: Point) -> Iterator[Adversary]:
    """Constant rows and coins. All are i.i.d., and so open to every adversary class."""
    arms, horizon = int(point["K"]), int(point["T"])
    advice = claim.game == "advice"
    rows = [[1] * (arms - 1) + [0], [0] + [1] * (arms - 1), [0] * arms, [1] * arms]
    yield from (Table.of(Block.of([row + [0] * advice], horizon), advice=advice) for row in rows)
    if advice:
        yield Independent([(HALF, [*rows[0], 0]), (HALF, [*rows[0], 1])], horizon, advice)
        return
    yield CoinFlips(arms, horizon)
    if arms <= 6 and arms * horizon <= EXACT_CELLS:
        for gap in (Fraction(1, 2 * math.isqrt(horizon) + 2), Fraction(1, math.isqrt(horizon) + 2)):
            yield Coins((HALF,) * (arms - 1) + (HALF - gap,), horizon)
            yield Independent([(HALF + gap / 2, rows[0]), (HALF - gap / 2, rows[1])], horizon)


def _tiny_tables(claim: Claim, point: Point) -> Iterator[Table]:
    """Every 0/1 table of a few cells; and in one round, one arm against the rest at costs of any size."""
    arms, horizon, advice = int(point["K"]), int(point["T"]), claim.game == "advice"
    if (arms + advice) * horizon <= 4:
        for rows in product(product((0, 1), repeat=arms + advice), repeat=horizon):
            yield Table.of(Block.of(rows), advice=advice)
    if horizon == 1 and claim.costs != "unit":
        for first, others in permutations([0, *PALETTES[claim.costs]], 2):
            yield Table.of(Block.of([[first] + [others] * (arms - 1)]))


def _random_game(claim: Claim, point: Point, draw: random.Random) -> Adversary:
    arms, horizon, advice = int(point["K"]), int(point["T"]), claim.game == "advice"
    palette = [0, 1] if advice or draw.random() < 1 / 3 else [0, 1, *PALETTES[claim.costs]]
    rows = [[draw.choice(palette) for _ in range(arms + advice)] for _ in range(max(horizon, 2))]
    if claim.adversary == "iid" or draw.random() < 1 / 4:
        return Independent([(HALF, rows[0]), (HALF, rows[1])], horizon, advice)
    return Table.of(Block.of(rows[:horizon]), advice=advice)


def probing_games(claim: Claim, point: Point) -> Iterator[Table]:
    """A few tables of the claim's class, on which a slip in a rule is likely to show."""
    draw = random.Random(0)
    games = [
        *plain_games(claim, point),
        *_tiny_tables(claim, point),
        *(_random_game(claim, point, draw) for _ in range(4)),
    ]
    return (
        game for game in games if isinstance(game, Table) and (claim.adversary != "iid" or game.kind == "iid")
    )


def candidates(record: SearchRecord) -> Iterator[Witness]:
    """The smallest come first. After the plain games, random ones follow without end."""
    claim, draw = record.claim, random.Random(record.seed)
    tiny = record.points.on(SMALL)
    larger = [point for point in record.points.on(COARSE) + record.points.on(FINE) if size(point) <= 10**5]
    small = [point for point in tiny if size(point) <= 24] or [
        point for point in larger[:8] if size(point) < 999
    ]
    for point in small[:60]:
        games = [*plain_games(claim, point), *_tiny_tables(claim, point), _random_game(claim, point, draw)]
        yield from (witness_of(claim, point, game) for game in games)
    if claim.game != "bandit":
        for point in sorted([point for point in tiny + larger if point["K"] <= 3], key=size)[:200]:
            yield from (witness_of(claim, point, game) for game in plain_games(claim, point))
    for point in cycle(small):
        yield witness_of(claim, point, _random_game(claim, point, draw))


def values_at(witness: Witness, budget: Budget) -> dict[str, float] | None:
    """The variables and the quantities, or None if the game is out of reach or outside the assumptions."""
    try:
        found = measured(witness, budget)
    except (Rejected, Undecided):
        return None
    values = {name: float(value) for known in (witness.values, found) for name, value in known.items()}
    return values if all(approximate(premise, values) for premise in witness.claim.premises) else None


def _play(
    record: SearchRecord, games: Iterable[Witness], description: str, budget: Budget
) -> Counterexample | None:
    goal, played = record.tightness.goal, 0
    for witness in takewhile(lambda _: not budget.spent, games):
        if (values := values_at(witness, budget.share(1 / 2))) is None:
            continue
        played += 1
        left, right = approximate(goal.left, values), approximate(goal.right, values)
        if goal.relation in ("<", "<=") and right > 0:
            record.saw(float(ratio(goal, values)), dict(witness.values))
        suspect = not approximate(goal, values) or (goal.relation != "<=" and abs(left - right) < NOISE)
        if suspect and (found := record.confirmed(witness, budget.share(1 / 2))):
            return found
    record.coverage.extend([f"{played:,} {description}"] * bool(played))
    return None


def refute(record: SearchRecord, budget: Budget) -> Counterexample | None:
    games = islice(candidates(record), GAMES)
    return _play(
        record, games, "small games played out exactly: constant rows, coins and random tables", budget
    )


def refute_by_fair_coins(record: SearchRecord, budget: Budget) -> Counterexample | None:
    """Every learner fares alike against fair coins, so even a long bandit game has a certified value."""
    points = (point for point in record.points.on(LONG) if point["K"] <= 10**6 and point["T"] <= 10**9)
    games = (
        witness_of(record.claim, point, CoinFlips(int(point["K"]), int(point["T"])))
        for point in sorted(points, key=lambda point: point["T"])
        if record.tightness.ceiling(point) > 1
    )
    return _play(record, games, "games of fair coins, by their exact value", budget)
