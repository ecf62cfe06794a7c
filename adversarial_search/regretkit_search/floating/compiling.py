"""A rule, a plan's manners and a claim's sums, as one compiled loop."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regretkit_reference.algorithms import Program
from regretkit_reference.algorithms.code import Code, Context, Stage, Values
from regretkit_reference.algorithms.lowering import ERRORS
from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import COMPARATOR, MEANS, SWITCHING
from regretkit_reference.claim.watching import watched
from regretkit_reference.compiling import Axes, Layout, Routine, Signal
from regretkit_reference.formula import Number, Symbol, Term, call
from regretkit_reference.formula.algebra import arguments, distinct_parts, replaced
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.formula.vocabulary import (
    ADVICE,
    ARM,
    COST,
    DRAWN,
    LOSS,
    MEAN,
    OUTCOME,
    SEEN,
    is_vector,
    name_of,
    names_in,
    t,
    vector,
)
from regretkit_search.floating.dealing import Dealer, Luck
from regretkit_search.floating.teams import WiredTeams
from regretkit_search.spelling import FORESEEN_LOSS


class Heading(NamedTuple):
    """The first array that a loop is given."""

    games: Signal
    phases: Signal
    stride: Signal  # from one game's cells to the next one's
    elapsed: Signal  # if not 0, each game goes on from its memory
    switches: Signal  # the most that the claim allows a sequence of arms
    recording: Signal
    seed: Signal


class Loop:
    """It plays a batch of games, and leaves each one's state in its memory, where `slots` finds the atoms.

    The rule plays by its reduced recurrence. Any of its own names that the atoms use are kept beside that.
    """

    def __init__(
        self,
        program: Program,
        formulas: Mapping[Term, Term],
        variables: Sequence[Term],
        atoms: Sequence[Term],
    ) -> None:
        rule, spellings, lowered = program.rule, program.spellings, program.lowered
        self.rule, self.variables = rule, variables
        is_a_vote = rule.game == "advice" and program.traits.legal  # which needs no check
        self.play = program.recurrence.play if is_a_vote else lowered.play
        self.jumps = not program.traits.continuous
        self.conditions = [call("min_i", x) for each in program.ranges.values() for _, x in each]
        self.switching = calls_of([SWITCHING], atoms)
        self.played = (Symbol if rule.game == "advice" else vector)("what is played")
        self.start: dict[Term, Term] = dict(zip(lowered.state, lowered.start, strict=True))
        self.update: dict[Term, Term] = dict(zip(lowered.state, lowered.update, strict=True))
        self.summands: dict[Term, Term] = {}  # of the claim's sums, which no tie depends on
        kept = self._watch([x for x in atoms if x not in self.switching], spellings)
        self.state = [*self.start, *self.switching]
        self.slots = {atom: self.state.index(kept.get(atom, atom)) for atom in atoms}
        self.code = Code({spellings[symbol]: x for symbol, x in formulas.items() if spellings[symbol] != x})
        switches = (x.arguments[0] for x in self.switching)
        self.in_a_round = [*self.update.values(), *self.summands.values()]
        for x in self.play, *self.start.values(), *self.in_a_round, *self.conditions, *switches:
            self.code.place(x)
        extra = 8 + 3 * len(self.summands) + 60 * ("solve" in program.traits.functions)
        self.steps = len(self.code.steps) + extra
        self._routines: dict[Layout, Routine] = {}

    def routine(self, layout: Layout) -> Routine:
        """Games whose runs are in the lanes have luck. Its arrays are those of `_Writer`."""
        if layout not in self._routines:
            self._routines[layout] = _Writer(self, layout).routine
        return self._routines[layout]

    def _watch(self, atoms: list[Term], spellings: Mapping[Term, Term]) -> dict[Term, Term]:
        """Add the state that the atoms need, and give the name of each."""
        watching = watched(self.rule, atoms)
        recurrence = written_out(watching.rule)
        renamed = {
            x: (vector if is_vector(x) else Symbol)(f"{name_of(x)} as written") for x in recurrence.start
        }
        values = {**spellings, **renamed, recurrence.play: self.played}
        needed, sums = (list(map(watching.on_state, terms)) for terms in (atoms, watching.sums))
        for name in needed:
            if renamed[name] not in self.start:
                self.start[renamed[name]] = replaced(recurrence.start[name], spellings)
                update = replaced(recurrence.update[name], values)
                if name in sums:
                    self.summands[renamed[name]] = arguments(update)[1]
                else:
                    self.update[renamed[name]] = update
                needed += [x for x in renamed if renamed[x] in names_in(update)]
        return {atom: renamed[watching.on_state(atom)] for atom in atoms}


class _Writer:
    def __init__(self, loop: Loop, layout: Layout) -> None:
        self.loop = loop
        self.routine = routine = Routine(layout)
        self.heading = Heading(*(x.whole() for x in routine.numbers(len(Heading._fields))))
        self.constants = dict(zip(loop.variables, routine.numbers(len(loop.variables)), strict=True))
        cells, phases, sizes, comparator, memory, self.record, self.least = (
            routine.array() for _ in range(7)
        )
        self.floats = WiredTeams(routine, sizes.along(Axes.ARM, 0))
        self.constants[COMPARATOR] = comparator.along(Axes.ARM, 0)
        self.invariants = self._invariants()
        with routine.counting(self.heading.games, layout.runs_at_once) as first:
            game = first + routine.numbered(Axes.RUN)
            self.luck = Luck(self.floats, self.heading.seed, game) if layout.axis == Axes.RUN else None
            self.dealer = Dealer(self.floats, cells, first * self.heading.stride, self.luck)
            self._begin()
            places = {x: (game * len(loop.state) + slot) * routine.arms for slot, x in enumerate(loop.state)}
            if self.luck is None:
                with routine.when(self.heading.elapsed > 0):
                    for x, place in places.items():
                        self.state[x].set(memory.along(Axes.ARM, place) if is_vector(x) else memory[place])
            with self.dealer.rounds(phases, self.heading.phases):
                self._round()
            for x, place in places.items():
                memory.set_along(Axes.ARM, place, self.state[x].get())

    def _invariants(self) -> Values:
        """What is the same in every round is worked out before them."""
        code = self.loop.code
        values = Context(code, self.floats.functions(self.loop.jumps)).values({})
        _tell(values, self.constants)
        for place, step in enumerate(code.steps):
            if isinstance(step.term, Number):
                values[place] = self.routine.literal(approximate(step.term, {}))
            elif step.stage == Stage.SIZES:
                values.of(step.term)
        return values

    def _values(self, known: Mapping[Term, Signal]) -> Values:
        values = self.invariants.context.values(self.invariants)
        _tell(values, known)
        return values

    def _begin(self) -> None:
        loop, routine = self.loop, self.routine
        values = self._values({t: routine.literal(1)})
        starts = {x: values.of(first) for x, first in loop.start.items()} | dict.fromkeys(loop.switching, 0.0)
        self.state = {
            x: routine.variable(first, Axes.RUN | Axes.ARM if is_vector(x) else Axes.RUN)
            for x, first in starts.items()
        }
        self.round = routine.variable(1.0 * self.heading.elapsed)
        if loop.switching:
            with routine.counting(self.heading.switches + 1) as switches:
                self.least.set_along(Axes.ARM, self._least_row(switches), 0.0)

    def _round(self) -> None:
        loop, routine = self.loop, self.routine
        self.round.set(self.round.get() + 1)
        values = self._values({t: self.round.get(), **{x: self.state[x].get() for x in loop.start}})
        told = self._voted(values) if loop.rule.game == "advice" else self._paid(values)
        for condition in loop.conditions:
            fault = np.where(values.of(condition) == 1, -0.0, math.nan)
            told |= {x: told[x] + fault for x in (LOSS, FORESEEN_LOSS)}
        _tell(values, told)
        if loop.switching:
            self._switch(values, told[COST])
        following = {x: values.of(update) for x, update in loop.update.items()}
        following |= {x: values.of(x) + values.of(summand) for x, summand in loop.summands.items()}
        for x, value in following.items():
            self.state[x].set(value)
        if self.luck is None:
            with routine.when(self.heading.recording > 0):
                start = (self.round.get().whole() - 1) * (routine.arms + 2)
                self.record.set_along(Axes.ARM, start, told[COST])
                self.record[start + routine.arms] = told[OUTCOME]
                self.record[start + routine.arms + 1] = told[LOSS]

    def _voted(self, values: Values) -> dict[Term, Signal]:
        advice, planned = self.dealer.advice()
        _tell(values, {ADVICE: advice})
        guess = values.of(self.loop.play)
        outcome = self.dealer.outcome(planned, guess)
        costs, loss = abs(advice - outcome), abs(guess - outcome)
        told = {COST: costs, MEANS: costs, OUTCOME: outcome, LOSS: loss, FORESEEN_LOSS: loss}
        return told | {ERRORS: costs, self.loop.played: guess}

    def _paid(self, values: Values) -> dict[Term, Signal]:
        floats, play = self.floats, values.of(self.loop.play)
        costs, means = self.dealer.costs(play)
        _tell(values, {COST: costs})
        loss = values.of(call(MEAN, self.loop.play, COST))
        foreseen = loss if means is costs else floats.mean(play, means)
        told = {COST: costs, MEANS: means, OUTCOME: math.nan, LOSS: loss, FORESEEN_LOSS: foreseen}
        if not {ARM, SEEN, DRAWN}.isdisjoint(distinct_parts(*self.loop.in_a_round)):
            arm = floats.draw(play, self.luck.uniform() if self.luck else None)
            told |= {ARM: arm, SEEN: costs.at(arm), DRAWN: 1.0 * (floats.arm() == arm)}
        return told | {self.loop.played: play}

    def _least_row(self, switches: Signal) -> Signal:
        """It has the least total of a sequence that ends at each team, and has at most so many switches."""
        return (self.routine.numbered(Axes.RUN) * (self.heading.switches + 1) + switches) * self.routine.arms

    def _switch(self, values: Values, costs: Signal) -> None:
        def row(switches: Signal) -> Signal:
            return self.least.along(Axes.ARM, self._least_row(switches))

        most, fewer = self.heading.switches, self.routine.variable(math.inf, Axes.RUN)
        with self.routine.counting(most + 1) as switches:
            before = row(switches)
            self.least.set_along(Axes.ARM, self._least_row(switches), np.minimum(before, fewer.get()) + costs)
            fewer.set(before.least())
        for x in self.loop.switching:
            asked = values.of(x.arguments[0])
            allowed: Signal = np.where(asked > 0, np.minimum(asked, most), 0)
            self.state[x].set(row(allowed.whole()).least())


def _tell(values: Values, told: Mapping[Term, Signal]) -> None:
    values.update({values.context.code.place(x): value for x, value in told.items()})
