"""Whether an example meets a claim's assumptions. Anything follows from assumptions that nothing meets."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.real import holds_at
from regretkit_proofs.witness.admissible import (
    check_assumptions,
    check_comparators,
    check_instance,
    check_values,
    with_its_vectors,
)
from regretkit_proofs.witness.data import Witness
from regretkit_proofs.witness.measuring import measured
from regretkit_reference.claim import LOWER_BOUNDS, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided, Undefined
from regretkit_reference.formula import Comparison, parse_conditions
from regretkit_reference.numbers import refine


class Requirements(NamedTuple):
    """Conditions on numbers alone."""

    conditions: tuple[Comparison, ...]
    integers: frozenset[str]

    def met_at(self, point: Mapping[str, Fraction], budget: Budget) -> bool:
        names = frozenset[str]().union(*(each.symbols() for each in self.conditions))
        if not names <= point.keys() or any(point[name].denominator != 1 for name in names & self.integers):
            return False
        try:
            return all(holds_at(each, point, budget) for each in self.conditions)
        except (Undefined, Undecided):
            return False


def requirements(claim: Claim) -> Requirements | None:
    """What a point must meet to show that the assumptions can be met; None if only a game can show that."""
    if claim.algorithm is None:
        return Requirements(claim.conditions, frozenset())
    premises = () if claim.algorithm in LOWER_BOUNDS else claim.premises
    if claim.free_vectors or (premises and claim.quantities(*premises) != {"best"}):
        return None
    # Any total from 0 to T can be the best arm's: give every arm that total.
    given = claim.conditions + premises + parse_conditions("0 <= best <= T")
    # No rational value meets c == sqrt(2), so such a variable is written out.
    definitions = Claim(given[0], given).definitions
    if definitions.keys() <= claim.own_variables:
        given = tuple(each.substitute(definitions) for each in given)
    whole = claim.game == "advice" or claim.costs == "binary"
    return Requirements(given, claim.integers | ({"best"} if whole else set()))


def meets_assumptions(example: Witness, budget: Budget) -> bool:
    """Whether its values and its game meet all of them, whatever becomes of the statement."""
    example = with_its_vectors(example)
    claim = example.claim

    def check_premises() -> None:
        found = measured(example, budget, claim.quantities(*claim.premises) if claim.premises else ())
        check_assumptions(claim.premises, {**example.values, **found}, budget)

    try:
        check_values(claim, example.values)
        check_assumptions(claim.conditions, example.values, budget)
        if example.instance is None:
            return False
        check_instance(claim, example.values, example.instance)
        check_comparators(example)
        refine(check_premises, cap=2**10, budget=budget)
    except (Rejected, Undecided):
        return False
    return True
