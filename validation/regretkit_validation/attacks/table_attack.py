"""The kit's searches, against a learner that sees every cost or every expert's advice."""

from contextlib import suppress

import numpy as np

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undefined
from regretkit_reference.instance import Table
from regretkit_search.instances import hardest
from regretkit_search.problem import RegretOracle
from regretkit_validation.attacks.attack import Attack
from regretkit_validation.attacks.suspects import START, Suspects
from regretkit_validation.foreign import Declined
from regretkit_validation.foreign.rounds import Array

# Sizes at which the implementation itself is searched, and the rounds that each such search may play.
DIRECT = {"full": ((2, 40), (8, 200), (2, 1000)), "advice": ((2, 12), (3, 12), (8, 24), (33, 60))}
ROUNDS = 40_000
BY_PROXY = (2, 1000), (8, 3000), (2, 20_000)


def search_tables(attack: Attack, suspects: Suspects, budget: Budget) -> None:
    # No search can make the reference break its own theorem.
    subject, proxy = attack.subject, None if attack.limit.proved else attack.proxy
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

    def regret(table: Adversary, point: object, budget: Budget) -> float:
        nonlocal left
        assert isinstance(table, Table)
        if left <= 0 or ((best := min(table.totals())) and perfect):
            return np.nan
        left -= horizon + START
        return attack.cost(attack.trial(table.floats()), budget) - float(best)

    def allowed(arms: int, horizon: int, best: Array) -> Array:
        """A voter's bound is on its mistakes, and any other's on its cost less `best`."""
        return np.asarray(attack.allowed(arms, horizon, best) - best * (game == "advice"))

    learner, cap = player or RegretOracle(game, regret), 0 if perfect else None
    # The openings will do against the theorem of a rule that it was seen to follow.
    seconds = 0 if player or (attack.limit.proved and attack.follows) else 0.3
    found = hardest(
        learner, allowed, [(arms, horizon)], budget, attack.seed(), best_at_most=cap, seconds=seconds
    )
    return next((each.adversary for each in found if isinstance(each.adversary, Table)), None)
