"""A plan put through a rule's loop."""

from collections.abc import Mapping
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from regretkit_reference.formula import Term
from regretkit_reference.formula.vocabulary import is_vector
from regretkit_search.floating.compiling import Loop, compiled, interpreted
from regretkit_search.plans import Floats, Manner, Phase, Plan, seesaw_period

UNIFORMS = 2**21  # each run reads on from its own place among these


@cache
def _uniforms() -> Floats:
    return np.random.default_rng(0).random(UNIFORMS)


class Games:
    """One plan at one point, played several times: with other luck, other costs, or from other states."""

    def __init__(self, loop: Loop, values: Floats, plan: Plan, switches: int, compile: bool) -> None:
        self.loop, self.values, self.plan, self.switches = loop, values, plan, switches
        self._run = (compiled if compile else interpreted)(loop.source)

    def play(
        self,
        luck: Any = None,
        cells: Floats | None = None,
        memory: Floats | None = None,
        elapsed: int = 0,
        record: Floats | None = None,
    ) -> Floats:
        """The memory of each game. `cells` stands in for the rows of all the phases, game by game."""
        plan, teams = self.plan, len(self.plan.sizes)
        if cells is None:
            cells = np.concatenate([phase.rows for phase in plan.phases])[np.newaxis]
        uniforms = np.zeros(teams + 2) if luck is None else _uniforms()
        luck = np.zeros(len(cells), dtype=np.int64) if luck is None else luck
        memory = np.empty((len(luck), self.loop.width, teams)) if memory is None else memory
        record = np.empty((0, 0)) if record is None else record
        sizes = plan.sizes.astype(float)
        comparator = plan.weights / plan.weights.sum() / sizes
        work = np.full((self.loop.scratch, teams), np.nan), np.empty(4), np.empty((1 + self.switches, teams))
        game = np.ascontiguousarray(cells), self._phases(), sizes, self.values, comparator
        with np.errstate(all="ignore"):
            self._run(*game, uniforms, luck, elapsed, memory, record, *work)
        return memory

    def _phases(self) -> Any:
        def hold(phase: Phase) -> int:
            return seesaw_period(phase.rounds) if phase.manner == Manner.SEESAW else phase.hold

        phases = self.plan.phases
        firsts = accumulate((len(phase.rows) for phase in phases), initial=0)
        rows = [
            (first, len(x.rows), hold(x), x.manner, x.rounds)
            for first, x in zip(firsts, phases, strict=False)
        ]
        return np.array(rows, dtype=np.int64)

    def figures(self, memory: Floats) -> Mapping[Term, Floats]:
        slots = self.loop.slots.items()
        return {atom: memory[:, slot].T if is_vector(atom) else memory[:, slot, 0] for atom, slot in slots}

    def record(self) -> Floats:
        """A row for each round: the teams' costs, the outcome, and what the learner paid."""
        record = np.empty((self.plan.horizon, len(self.plan.sizes) + 2))
        self.play(record=record)
        return record

    def played_out(self) -> Plan:
        """With each chase replaced by the rows that it comes to."""
        rows, phases = np.nan_to_num(self.record()[:, :-1]), []
        for phase, end in zip(self.plan.phases, accumulate(x.rounds for x in self.plan.phases), strict=True):
            phases += _cycling(rows[end - phase.rounds : end]) if phase.manner == Manner.CHASING else [phase]
        return self.plan.with_phases(phases)


def _cycling(rows: Floats) -> list[Phase]:
    """An opening, and then a cycle, as short as they can be together."""

    def opening(period: int) -> int:
        return int(np.flatnonzero(np.append(True, kinds[period:] != kinds[:-period]))[-1])

    kinds = np.unique(rows, axis=0, return_inverse=True)[1].ravel()
    period = min(range(1, min(len(rows), 4 * rows.shape[1]) + 1), key=lambda period: opening(period) + period)
    start = opening(period)
    return [Phase(rows[:start], start)] * bool(start) + [
        Phase(rows[start : start + period], len(rows) - start)
    ]
