"""Counterexamples to a lower bound: sizes, and a learner that no adversary can force so far."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from regretkit.auditing.refuting import Counterexample, confirmed
from regretkit.auditing.tightness import Tightness
from regretkit_proofs.theorems import derive
from regretkit_proofs.witness import Rival, Witness, rival_claim
from regretkit_reference.algorithms import Tuned, tune
from regretkit_reference.algorithms.roles import cast_as, listed_as
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_search.points import FINE, VAST, Points, size

MINIMAX_HORIZONS = {1: 1, 2: np.inf, 3: 50, 4: 12, 5: 6}  # by K: as far as the game's value is quick
PROOFS = 3  # tried for each rival


def _rivals(claim: Claim) -> Iterator[Tuned]:
    assert claim.game is not None
    strongest = cast_as("strongest", claim.game)
    for rival in (strongest, *(tune(rule) for rule in listed_as("rivals") if rule.name != strongest.name)):
        if rival.game == claim.game and (rival.deterministic or claim.algorithm == "any"):
            yield rival


def refute(claim: Claim, coverage: list[str], budget: Budget) -> Counterexample | None:
    points = Points(claim).on(FINE)
    if (claim.algorithm, claim.game) == ("any", "full"):
        solved = [point for point in points if point["T"] <= MINIMAX_HORIZONS.get(int(point["K"]), 0)]
        for point in solved:
            if not budget.spent and (found := confirmed(Witness(claim, point, support=Rival()), budget)):
                return found
        coverage.append(f"the value of the game at {len(solved)} sizes")
    points = sorted(points + Points(claim).on(VAST), key=size)
    for rival in _rivals(claim):
        opposite = replace(
            claim, statement=claim.statement.negated(), algorithm=rival.name, parameters=rival.parameters
        )
        tightness = Tightness(opposite)
        in_time = takewhile(lambda _: not budget.spent, points if tightness.applies else ())
        beaten = [point for point in in_time if tightness.ceiling(point) < 1]
        for point in beaten[:PROOFS]:
            guarantee = derive(rival_claim(claim, point, rival), budget.share(1 / 2))
            if guarantee and (found := confirmed(Witness(claim, point, support=Rival(guarantee)), budget)):
                return found
    coverage.append(f"the proved guarantees of the kit's algorithms at {len(points)} sizes")
    return None
