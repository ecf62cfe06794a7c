"""The value of a rule's theorem about rates that never rise, at rates that were measured."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from regretkit_proofs.theorems.library import KnownTheorem, theorems_of
from regretkit_reference.algorithms import Rule, library_name
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import FALLING, SUM
from regretkit_reference.formula import Symbol, Term
from regretkit_reference.formula.algebra import replaced
from regretkit_reference.formula.approximation import approximate


def falling_theorem(rule: Rule) -> KnownTheorem | None:
    """It bounds the regret. Each parameter is a falling sequence, above a variable of its own."""
    name = library_name(rule)
    theorems = theorems_of(name) if name else ()
    return next((each for each in theorems if FALLING in _parts_of_schedules(each)), None)


def _parts_of_schedules(theorem: KnownTheorem) -> list[Term]:
    return [part for formula in theorem.claims[0].parameters.values() for part in formula.parts()]


def at_rates(
    theorem: KnownTheorem, size: Mapping[str, int], rates: Mapping[str, NDArray[np.float64]]
) -> float:
    """In floats, given each parameter in every round. It is infinite if the conditions fail."""
    claim, values = theorem.claims[0], {name: float(x) for name, x in size.items()}
    for name, formula in claim.parameters.items():
        (floor,) = formula.symbols() & claim.own_variables
        values[floor] = rates[name].min()
    if not all(approximate(each, values) for each in theorem.bound.conditions):
        return np.inf
    bound, totals = theorem.bound.statement.right, dict[Term, Term]()
    for total in calls_of([SUM], [bound]):
        values[str(total)] = np.sum(approximate(total.arguments[0], {**values, **rates}))
        totals[total] = Symbol(str(total))
    return float(approximate(replaced(bound, totals), values))
