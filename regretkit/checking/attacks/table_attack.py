"""The kit's searches, against a learner that sees every cost or every expert's advice."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from regretkit.checking.attacks.attack import Attack
from regretkit.checking.attacks.suspects import START, Suspects
from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime, Undefined
from regretkit_reference.instance import Table
from regretkit_reference.space import Space
from regretkit_search.constructions import Constructions
from regretkit_search.local import LocalSearch
from regretkit_search.problem import BlackBox, Problem
from regretkit_validation.foreign import Declined
from regretkit_validation.foreign.rounds import Array

# Sizes at which the implementation itself is searched, and the rounds that each such search may play.
DIRECT = {"full": ((2, 40), (8, 200), (2, 1000)), "advice": ((2, 12), (3, 12), (8, 24), (33, 60))}
ROUNDS = 40_000
BY_PROXY = (2, 1000), (8, 3000), (2, 20_000)


def search_tables(attack: Attack, suspects: Suspects, budget: Budget) -> None:
    subject, proxy = attack.subject, attack.proxy
    searches: list[tuple[tuple[int, int], Tuned | None]]
    searches = [(size, proxy) for size in BY_PROXY if proxy and subject.game == "full"]
    searches += [(size, None) for size in DIRECT[subject.game]]
    for index, ((arms, horizon), player) in enumerate(searches):
        if subject.seconds(horizon, arms) >= budget.remaining / 4:
            continue
        with suppress(Declined, Undefined):
            share = budget.share(0.8 / (len(searches) - index))
            table = _hardest(attack, subject.arms(arms), horizon, player, share)
            if table and (seen := attack.observe(attack.trial(table.floats()), subject.budget.share(0.5))):
                suspects.consider([seen], budget)


def _hardest(attack: Attack, arms: int, horizon: int, player: Tuned | None, budget: Budget) -> Table | None:
    game, perfect, left = attack.subject.game, attack.limit.perfect_expert, ROUNDS

    def cost(table: Table) -> float:
        return (
            np.nan if perfect and min(table.totals()) else attack.cost(attack.trial(table.floats()), budget)
        )

    def costs(tables: Sequence[Table]) -> list[float]:
        nonlocal left
        if left <= 0:
            raise OutOfTime
        left -= (horizon + START) * len(tables)
        return list(map(cost, tables))

    def share(cost: Array, best: Array) -> Array:
        """A voter's bound is on its mistakes, and any other's on its cost less `best`."""
        return np.asarray((cost - best * (game != "advice")) / attack.allowed(arms, horizon, best))

    space = Space(arms, horizon, best_at_most=0 if perfect else None)
    problem = Problem(player or BlackBox(game, costs), space, share)
    found = Constructions(problem, budget, attack.seed()).run()
    if found and found.score <= 1 and player is None:
        local = LocalSearch(problem, budget, attack.seed(), start=found.table).run()
        found = local if local and local.score > found.score else found
    return found.table if found else None
