"""One table from a random instance, for the formats that hold nothing else."""

from dataclasses import replace

import numpy as np

from regretkit.instances.ceilings import ceiling
from regretkit.instances.draws import draw
from regretkit.instances.opponents import Opponent
from regretkit.instances.request import Effort
from regretkit.instances.result import Instance, Quantity

MAX_DRAWS = 50


def as_table(found: Instance, opponent: Opponent, effort: Effort) -> Instance:
    """The first draw that forces as much as the random instance does, or else the hardest of those tried."""
    random, drawing = np.random.default_rng(effort.seed), effort.budget.share(1 / 2)
    quantity: Quantity = "mistakes" if found.quantity == "mistakes" else "regret"
    hardest = None
    for _ in range(MAX_DRAWS):
        table = draw(found.adversary, random)
        forced = opponent.value(table, quantity, effort)
        if hardest is None or forced.lower > hardest[1].lower:
            hardest = table, forced
        # Choosing among sampled values would bias them.
        if forced.error_probability or forced.lower >= found.value.lower or drawing.spent:
            break
    assert hardest is not None
    note = (
        f"This is one table drawn from the instance, whose own value is {found.value}. "
        "A .json file holds the instance itself."
    )
    return replace(
        found,
        adversary=hardest[0],
        value=hardest[1],
        quantity=quantity,
        against=str(opponent),
        at_most=None,
        bound=ceiling(opponent.tuned, found.K, found.T, quantity),
        notes=(note,),
    )
