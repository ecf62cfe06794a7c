"""The plans that a claim lets its adversary play."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regretkit_reference.adversary import AdversaryClass
from regretkit_search.plans import RANDOM, WATCHING, Floats, Manner, Phase, Plan

DIGITS = 6  # after the point, in a cost
DRAWN_GRID = 256  # floats add such costs exactly, without which a deterministic rule is slow to sample


@dataclass(frozen=True)
class Repertoire:
    advice: bool
    kind: AdversaryClass
    manners: frozenset[Manner]
    low: float = 0
    high: float = 1
    grid: int | None = None  # costs are multiples of 1/grid

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The cheap cost and the dear one of a hard table."""
        return max(self.low, -1), min(self.high, 1)

    def stretched(self, plan: Plan) -> Plan:
        """From costs in [0, 1] to those between `ends`."""
        low, high = self.ends
        if low == 0 or plan.manner == Manner.COINS:
            return plan
        return plan.with_phases([each._replace(rows=low + (high - low) * each.rows) for each in plan.phases])

    def admitted(self, plan: Plan) -> Plan | None:
        """The nearest plan that is allowed, if there is one."""
        phases = [phase for phase in plan.phases if phase.rounds > 0]
        if not phases or not self.manners.issuperset(phase.manner for phase in phases):
            return None
        manner, horizon = max(phase.manner for phase in phases), plan.horizon
        if manner == Manner.AMBUSH:
            phases = _ambush(phases, horizon)
        elif manner in (*RANDOM, *WATCHING) or self.kind == "iid":
            phase = next(phase for phase in phases if phase.manner == manner)
            phases = [Phase(phase.rows if manner == Manner.DRAWN else phase.rows[:1], horizon, manner)]
        return plan.with_phases([phase._replace(rows=self._rounded(phase)) for phase in phases])

    def _rounded(self, phase: Phase) -> Floats:
        if phase.manner in (Manner.COINS, Manner.SEESAW):
            return phase.rows.clip(0, 1).round(DIGITS)
        rows = phase.rows if phase.manner == Manner.DRAWN else phase.rows[: -(-phase.rounds // phase.hold)]
        unit = self.grid or (DRAWN_GRID if phase.manner == Manner.DRAWN else 10**DIGITS)
        return np.asarray(np.minimum(np.maximum(np.rint(rows * unit) / unit, self.low), self.high))


def _ambush(phases: list[Phase], horizon: int) -> list[Phase]:
    """Every arm costs the same until the ambush, and so do all but one after."""
    trap = next(phase for phase in phases if phase.manner == Manner.AMBUSH)
    teams, (dear, cheap) = trap.rows.shape[1] - 1, np.clip(trap.rows[0, [0, -1]], 0, 1)
    wait = Phase.of([[phases[0].rows[0, 0].clip(0, 1)] * teams], horizon - trap.rounds)
    return [wait] * bool(wait.rounds) + [
        Phase.of([[dear] * teams], trap.rounds, trap.manner, min(cheap, dear))
    ]
