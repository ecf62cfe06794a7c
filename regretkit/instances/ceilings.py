"""The least upper bound that the kit's theorems give."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regretkit.instances.result import Ceiling, Quantity
from regretkit_proofs.theorems import Bound, known_bounds
from regretkit_reference.adversary import AdversaryClass
from regretkit_reference.algorithms import Tuned, library_name
from regretkit_reference.claim import Claim
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula import evaluate, holds, parse_comparison
from regretkit_reference.numbers import Enclosure, refine

# No cost is negative, so pseudo_regret <= regret <= cost.
_ABOVE: dict[Quantity, tuple[str, ...]] = {
    "mistakes": ("cost", "mistakes"),
    "regret": ("cost", "mistakes", "regret"),
    "pseudo_regret": ("cost", "mistakes", "regret", "pseudo_regret"),
}


def ceiling(
    tuned: Tuned | None,
    arms: int,
    horizon: int,
    quantity: Quantity = "regret",
    adversary: AdversaryClass = "oblivious",
    best_at_most: int | None = None,
) -> Ceiling | None:
    """Every bound grows with `best`, so it is taken at the most that `best` can be."""
    if tuned is None or library_name(tuned.rule) is None:
        return None
    values = {"K": arms, "T": horizon, "best": horizon if best_at_most is None else best_at_most}
    claim = Claim(
        parse_comparison("cost <= T"), adversary=adversary, parameters=tuned.parameters, rule=tuned.rule
    )
    bounds = [bound for bound in known_bounds(claim) if str(bound.statement.left) in _ABOVE[quantity]]
    return min(_usable(bounds, values), key=lambda each: each.number.upper, default=None)


def _usable(bounds: list[Bound], values: dict[str, int]) -> Iterator[Ceiling]:
    def value(bound: Bound) -> Enclosure | None:
        if not all(holds(condition, values) for condition in bound.conditions):
            return None
        return evaluate(bound.statement.right, values).enclosure()

    for bound in bounds:
        symbols = bound.statement.right.symbols().union(*(each.symbols() for each in bound.conditions))
        if bound.statement.relation in ("<=", "==") and symbols <= values.keys():
            with suppress(Undefined, Imprecise):
                if number := refine(partial(value, bound), cap=512):
                    yield Ceiling(number, bound.name)
