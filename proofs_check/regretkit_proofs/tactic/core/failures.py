"""Saying where a statement fails."""

from typing import SupportsIndex

import numpy as np

from regretkit_proofs.kernel.language import K, i, t
from regretkit_proofs.tactic.core.terms import ARM, COST, excess, on_arm
from regretkit_proofs.tactic.core.workspace import Workspace
from regretkit_reference.formula import Comparison, Symbol, Term


def described(work: Workspace, statement: Comparison, rounds: bool = True) -> str:
    """A small run in which the statement fails, in floats."""
    samples = work.samples
    broken = samples.broken(statement)
    sizes = np.where(broken, samples.value(K) + samples.value(t), np.inf)
    place = np.unravel_index(sizes.argmin(), sizes.shape)

    def at(x: Term, where: tuple[SupportsIndex, ...] = place) -> str:
        return f"{np.broadcast_to(samples.value(x), sizes.shape)[where]:.4g}"

    names = [*map(Symbol, sorted(work.claim.variables)), *[t] * rounds, *[i] * on_arm(excess(statement))]
    text = f"at {', '.join(f'{x} = {at(x)}' for x in names)}"
    if rounds:
        played, arms = range(place[1] + 1), range(int(at(K)))
        rows = (", ".join(at(COST, (place[0], number, arm)) for arm in arms) for number in played)
        text += f", on the costs [{'], ['.join(rows)}]"
        if work.claim.game == "bandit":
            text += f" with the arms {', '.join(at(ARM, (place[0], number, 0)) for number in played)} drawn"
    return f"{text}: its sides are {at(statement.left)} and {at(statement.right)}"
