"""The one round loop. It follows every branch that the learner's or the adversary's coins can take."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from regretkit_reference.adversary import Adversary, Move, Row
from regretkit_reference.algorithms import BanditLearner, Game, Learner, Voter
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError, OutOfReach
from regretkit_reference.games.reach import check_reach, forecast, is_negligible
from regretkit_reference.numbers import Enclosure, Real, Reals, bare
from regretkit_reference.outcome import Outcome

MAX_BRANCHES = 200_000  # in one round
MAX_CELLS = 4_000_000  # their arms
MAX_FOLLOWED = 1_000_000  # in a whole game
FEW_BRANCHES = 1_000  # a game with so few in each round is followed for as long as the budget lasts
NOT_BINARY = "this algorithm votes between two answers, so all advice and outcomes must be 0 or 1"


class Response(NamedTuple):
    chance: Real
    action: int | None  # None where the learner's draw changes nothing, and `cost` is its expectation
    cost: Real
    learner: Any


class Play(NamedTuple):
    """One branch of one round."""

    chance: Real  # of the whole history up to here
    before: Any  # the learner's state going in
    costs: Reals
    response: Response
    totals: Reals  # each arm's, this round included
    memory: Hashable


class Position(NamedTuple):
    chance: Real
    learner: Any
    totals: Reals
    memory: Hashable


def costs_of(row: Row, advice: bool) -> Reals:
    return Reals.of(abs(says - row[-1]) for says in row[:-1]) if advice else Reals.of(row)


def check_advice(game: Game, adversary: Adversary) -> None:
    if game == "advice" and not adversary.advice:
        raise InputError("this algorithm votes on advice, so its table needs a column named 'outcome'")


def check_width(t: int, branches: int, arms: int) -> None:
    if branches > MAX_BRANCHES or branches * arms > MAX_CELLS:
        raise OutOfReach(f"round {t} has too many branches to follow: over {branches:,}")


def check_binary(row: Iterable[Any]) -> None:
    if any(entry not in (0, 1) for entry in row):
        raise InputError(NOT_BINARY)


def moves_of(adversary: Adversary, t: int, memory: Any, learner: Any, budget: Budget) -> Iterator[Move]:
    """The adversary's moves, for as long as they are few enough to hold and the budget lasts."""
    if t == 1:
        adversary.prepare(budget)
    for listed, move in enumerate(adversary.moves(t, memory, learner)):
        budget.check()
        if listed >= MAX_BRANCHES or listed * adversary.arms > MAX_CELLS:
            raise OutOfReach(f"round {t} can go more than {listed:,} ways")
        yield move


def responses(
    learner: Any, row: Row, costs: Reals, watched: bool, skips: Callable[[Real], bool] | None = None
) -> Iterator[Response]:
    """What the learner may do. A bandit's draw whose chance `skips` accepts leads to no next state."""
    if isinstance(learner, Voter):
        check_binary(row)
        advice, outcome = Reals.of(row[:-1]), row[-1]
        prediction = learner.predict(advice)
        yield Response(
            Real.of(1), prediction, Real.of(abs(prediction - outcome)), learner.after(advice, outcome)
        )
    elif isinstance(learner, BanditLearner):
        distribution: Any = learner.distribution()
        for arm, (chance, cost) in enumerate(zip(distribution, costs, strict=True)):
            if bare.is_zero(chance.value):
                continue
            skipped = skips is not None and skips(chance)
            after = None if skipped else learner.after(arm, cost)
            yield Response(chance, arm, cost, after)
    elif watched:
        after = learner.after(costs)
        for arm, (chance, cost) in enumerate(zip(learner.distribution(), costs, strict=True)):
            if not bare.is_zero(chance.value):
                yield Response(chance, arm, cost, after)
    else:
        yield Response(Real.of(1), None, learner.distribution().dot(costs), learner.after(costs))


def rounds(
    learner: Learner,
    adversary: Adversary,
    budget: Budget = UNLIMITED,
    place: Callable[[Play], Hashable] | None = None,
    pruning: bool = False,
) -> Iterator[list[Play]]:
    """Each round's branches. Histories that lead to the same position, or the same `place`, go on as one.

    With `pruning`, a bandit's negligible branches end early: their `response.learner` is None.
    """
    check_advice(learner.game, adversary)
    positions = [Position(Real.of(1), learner, Reals.of([0] * adversary.arms), None)]
    for t in range(1, adversary.horizon + 1):
        plays = []
        for chance, state, totals, memory in positions:
            for move in moves_of(adversary, t, memory, state, budget):
                costs, reached = costs_of(move.row, adversary.advice), chance * move.probability
                skips = partial(_negligible, reached) if pruning else None
                after = totals + costs
                for response in responses(state, move.row, costs, adversary.watches, skips):
                    budget.check()
                    action = response.action
                    recalled = move.memory if action is None else adversary.recall(move.memory, action)
                    plays.append(Play(reached * response.chance, state, costs, response, after, recalled))
                    check_width(t, len(plays), adversary.arms)
        yield plays
        positions = _merged([play for play in plays if play.response.learner is not None], place or _place)


def _negligible(reached: Real, chance: Real) -> bool:
    return is_negligible(reached * chance)


def _place(play: Play) -> Hashable:
    key = play.response.learner.key()
    return object() if key is None else (key, play.totals.key(), play.memory)


def _merged(plays: list[Play], place: Callable[[Play], Hashable]) -> list[Position]:
    merged: dict[Hashable, Position] = {}
    for play in plays:
        key = place(play) if len(plays) > 1 else None
        chance = play.chance + merged[key].chance if key in merged else play.chance
        merged[key] = Position(chance, play.response.learner, play.totals, play.memory)
    return list(merged.values())


def expected(
    learner: Learner,
    adversary: Adversary,
    budget: Budget = UNLIMITED,
    place: Callable[[Play], Hashable] | None = None,
) -> Outcome:
    """The outcome of any game, by following all of it but a bandit learner's negligible branches.

    Those are bounded by the rule of the bandit game that costs lie in [0, 1].
    """
    pruning, horizon = isinstance(learner, BanditLearner), adversary.horizon
    check_reach(horizon * adversary.arms, 1e-6, budget)
    cost = best = Real.of(0)
    means = Reals.of([0] * adversary.arms)
    ends: list[Reals] = []
    followed, before = 0, 1
    for t, plays in enumerate(rounds(learner, adversary, budget, place, pruning), 1):
        followed += len(plays)
        if len(plays) > FEW_BRANCHES and followed + forecast(before, len(plays), horizon - t) > MAX_FOLLOWED:
            raise OutOfReach(
                f"there are too many branches to follow: {len(plays):,} in round {t} of {horizon:,}"
            )
        before = len(plays)
        for play in plays:
            if pruning and not 0 <= min(play.costs.values) <= max(play.costs.values) <= 1:
                raise InputError(f"in round {t} a cost lies outside [0, 1]")
            cost += play.chance * play.response.cost
            if t == horizon or play.response.learner is None:
                unseen = Real.of(Enclosure(Fraction(0), Fraction(horizon - t)))
                totals = play.totals + unseen
                cost += play.chance * unseen
                best += play.chance * totals.min()
                means += totals * play.chance
                ends.append(totals)
    if len(keys := {totals.key() for totals in ends}) == 1 and None not in keys:
        # Every branch saw the same totals, so they are exact even where the chances are not.
        return Outcome(cost, ends[0].min(), ends[0].min())
    return Outcome(cost, best, means.min())
