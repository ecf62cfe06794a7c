"""The quantities that lemmas speak of, beyond cost and regret. They need every branch of a game."""

from collections.abc import Iterable, Set
from functools import reduce
from typing import Any

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import BanditLearner, Tuned, library_name
from regretkit_reference.claim import CostRange
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError, OutOfReach
from regretkit_reference.formula import evaluate
from regretkit_reference.games.rounds import MAX_CELLS, MAX_FOLLOWED, Play, expected, rounds
from regretkit_reference.measuring import measure
from regretkit_reference.numbers import Real, Reals


def quantities(
    tuned: Tuned, adversary: Adversary, names: Set[str], costs: CostRange, budget: Budget = UNLIMITED
) -> dict[str, Real]:
    """The certified value of the main quantities, and of each in `names`; `claim.QUANTITIES` defines them."""
    learner = tuned.start(adversary.arms, adversary.horizon)
    # The quick methods count on costs in [0, 1].
    outcome = (
        measure(tuned, adversary, budget)
        if costs in ("unit", "binary")
        else expected(learner, adversary, budget)
    )
    found = outcome.quantities()
    if names <= found.keys():
        return found
    plays: list[Play] = []
    for last in rounds(learner, adversary, budget):
        plays += last
        held = max(len(plays), adversary.horizon)
        if held > MAX_FOLLOWED or held * adversary.arms > MAX_CELLS:
            raise OutOfReach(
                f"{min(names - found.keys())} needs every branch, and there are too many to hold"
            )
    found["highest_best"] = reduce(Real.max, (play.totals.min() for play in last))
    found["best_before_last"] = _total(play.chance * (play.totals - play.costs).min() for play in last)
    if tuned.game != "advice" and not names.isdisjoint(("second_moment", "bias")):
        found["second_moment"] = _total(
            play.chance * play.before.distribution().dot(_fed(play) * _fed(play)) for play in plays
        )
        errors = sum(
            ((_fed(play) - play.costs) * play.chance for play in plays), Reals.of([0] * adversary.arms)
        )
        found["bias"] = reduce(Real.max, map(abs, errors))
    if library_name(tuned.rule) == "hedge" and not tuned.varies:
        eta = evaluate(tuned.parameters["eta"], {"K": adversary.arms, "T": adversary.horizon})
        found["final_weight"] = _total(play.chance * (play.totals * -eta).exp().sum() for play in last)
    if missing := names - found.keys():
        raise InputError(f"{min(missing)} has no meaning for {tuned}")
    return found


def _total(parts: Iterable[Real]) -> Real:
    return sum(parts, Real.of(0))


def _fed(play: Play) -> Any:
    """The costs that the learner acts on."""
    response = play.response
    if isinstance(play.before, BanditLearner):
        return play.before.estimate(response.action, response.cost)
    return play.costs
