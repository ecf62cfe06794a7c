"""The least upper bound that the kit's theorems give."""

from regretkit.instances.result import Quantity
from regretkit_proofs.theorems.guarantee import Ceiling, Guarantee
from regretkit_reference.adversary import AdversaryClass
from regretkit_reference.algorithms import LIBRARY, Tuned, library_name
from regretkit_reference.algorithms.twins import twin
from regretkit_reference.claim import Claim
from regretkit_reference.formula import parse_comparison


def ceiling(
    tuned: Tuned | None,
    arms: int,
    horizon: int,
    quantity: Quantity = "regret",
    adversary: AdversaryClass = "oblivious",
    best_at_most: int | None = None,
) -> Ceiling | None:
    """Every bound grows with `best`, so it is taken at the most that `best` can be.

    An instance counts mistakes only where an expert is perfect.
    """
    if tuned is not None and library_name(tuned.rule) is None:
        tuned = twin(tuned, (LIBRARY[name] for name in LIBRARY if LIBRARY.theorems(name)), arms, horizon)
    if tuned is None:
        return None
    best = 0 if quantity == "mistakes" else horizon if best_at_most is None else best_at_most
    values = {"K": arms, "T": horizon, "best": best}
    claim = Claim(
        parse_comparison("cost <= T"), adversary=adversary, parameters=tuned.parameters, rule=tuned.rule
    )
    return Guarantee.known(claim, quantity, values.keys()).ceiling(values)
