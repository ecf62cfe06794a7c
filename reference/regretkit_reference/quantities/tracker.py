"""What keeps the sums that some terms speak of, beside a learner and in its arithmetic.

A learner runs in a reduced form, with a state of its own. The tracker is told what it played, and keeps only
as much of the rule's state, as it is written, as the terms need.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from regretkit_reference.algorithms import Program
from regretkit_reference.algorithms.machine import Machine
from regretkit_reference.algorithms.rule import Parameter
from regretkit_reference.claim import COMPARATOR, MEANS, watched
from regretkit_reference.claim.form import calls_of
from regretkit_reference.formula import Term
from regretkit_reference.formula.algebra import ZERO, distinct_parts, replaced
from regretkit_reference.formula.vocabulary import is_timed, is_vector, name_of, names_in
from regretkit_reference.numbers import Arithmetic
from regretkit_reference.quantities.match import Match

Memory = tuple[Any, ...]  # the state, with 0 for each sum


class Tracker:
    def __init__(self, match: Match, terms: Sequence[Term], arithmetic: Arithmetic) -> None:
        self.match, self.watched = match, watched(match.tuned.rule, terms)
        listed = [name for name in distinct_parts(*terms) if name in (COMPARATOR, MEANS)]
        parameters = {**match.tuned.rule.parameters, **{name_of(name): Parameter(name) for name in listed}}
        formulas = {**match.tuned.parameters, **{name_of(name): match.listed(name) for name in listed}}
        rule = replace(self.watched.rule, parameters=parameters)
        program = Program.as_written(rule, formulas, match.adversary.arms, match.adversary.horizon)
        self.machine, state = Machine(program, arithmetic), program.lowered.state
        self.start: Memory = self.machine.start()

        play = program.recurrence.play
        # A play that reads no state may be worked out with the schedules, where it cannot be handed in.
        is_told = (is_vector(play) or match.tuned.game == "advice") and not names_in(play).isdisjoint(state)
        self._play = program.code.place(play) if is_told else None
        updates = dict(zip(state, program.lowered.update, strict=True))
        # What is played comes from the learner, and so needs none of the state.
        reads = {name: _apart_from(play, x) if is_told else x for name, x in updates.items()}
        needed = _closure(map(self.watched.on_state, terms), reads)
        self.sums = self.watched.sums
        self._sums = [state.index(self.watched.names[x]) for x in self.sums]
        self._kept = [index for index, name in enumerate(state) if name in needed and index not in self._sums]
        self.is_timed = any(is_timed(reads[name]) for name in needed)

    def step(self, memory: Memory, t: int, played: Any, **told: Any) -> tuple[Memory, list[Any]]:
        """The next memory, and what round t adds to each sum. `told` is named as `Machine.inputs` are."""
        machine = self.machine
        values = machine.values(memory, t if self.is_timed else 1)
        if self._play is not None and played is not None:
            values[self._play] = played
        values.update({getattr(machine.inputs, name): value for name, value in told.items()})
        following = list(memory)
        for index in self._kept:
            following[index] = values[machine.update[index]]
        return tuple(following), [values[machine.update[index]] for index in self._sums]

    def zeros(self) -> list[Any]:
        return [self.start[index] for index in self._sums]

    def held(self, memory: Memory) -> list[Any]:
        """The part of a memory that changes."""
        return [memory[index] for index in self._kept]

    def at_the_end(
        self, terms: Iterable[Term], memory: Memory, sums: Sequence[Any], known: Mapping[Term, Any]
    ) -> list[Any]:
        """The terms after the last round. `known` has the value of each part that is not of this run."""
        state = list(memory)
        for index, total in zip(self._sums, sums, strict=True):
            state[index] = total
        values = self.machine.values(tuple(state), 1)
        values.update({self.machine.code.place(name): value for name, value in known.items()})
        spellings = self.machine.program.spellings
        return [values.of(replaced(self.watched.on_state(x), spellings)) for x in terms]


def _apart_from(play: Term, x: Term) -> Term:
    """What x reads once the play is known. An equation may work the play out again, from its parts."""
    rest = replaced(x, {play: ZERO})
    return x if calls_of(["solve"], [rest]) else rest


def _closure(terms: Iterable[Term], reads: Mapping[Term, Term]) -> set[Term]:
    """The names of the state that the terms need, and those that these need in turn."""
    needed: set[Term] = set()
    pending = [part for x in terms for part in distinct_parts(x)]
    while pending:
        if (name := pending.pop()) in reads and name not in needed:
            needed.add(name)
            pending += names_in(reads[name])
    return needed
