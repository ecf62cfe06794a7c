"""The compiled loop that plays a rule in long floats, and bounds the error of that run.

Balls forget that errors cancel, and so a rule that feeds its play back loses up to a bit in each round. The
errors of such names are kept in an ellipsoid, and those of the others entry by entry.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regretkit_reference.algorithms import Program
from regretkit_reference.algorithms.code import Values
from regretkit_reference.algorithms.machine import Machine
from regretkit_reference.algorithms.reduction import tilt_of
from regretkit_reference.arithmetics.linearising import Linearising
from regretkit_reference.compiling import Axes, Routine, Signal, Variable, across_arms
from regretkit_reference.formula import Call, Term, call
from regretkit_reference.formula.algebra import distinct_parts, factors, product_of, rewritten
from regretkit_reference.formula.vocabulary import (
    COST,
    MEAN,
    NEAR_LEAST,
    SHARES,
    TO_DISTRIBUTION,
    TO_SCALAR,
    is_vector,
    names_in,
)
from regretkit_reference.numbers.linearised import Linearised
from regretkit_reference.numbers.summing import Adder
from regretkit_reference.shortcuts.ellipsoid import Ellipsoid

MOST_ENTRIES = 1024  # of an ellipsoid; a round takes their square in time
PARTS = 3  # of a number in memory: its centre, its offset and its rest

_MIXING = (*TO_SCALAR, *TO_DISTRIBUTION, SHARES, MEAN)


class Method(NamedTuple):
    coupled: tuple[Term, ...]  # the names whose errors are in the ellipsoid
    long: bool  # whether the play is in long floats, as the state always is


def methods_for(program: Program) -> list[Method]:
    """The quicker comes first."""
    updates = dict(zip(program.lowered.state, program.lowered.update, strict=True))

    def mixes(update: Term) -> bool:
        calls = (x for x in distinct_parts(update) if isinstance(x, Call) and x.function in _MIXING)
        return any(names_in(x) & updates.keys() for x in calls)

    def fitting(names: list[Term]) -> tuple[Term, ...]:
        entries = sum(program.arms if is_vector(name) else 1 for name in names)
        return tuple(names) if entries <= MOST_ENTRIES else ()

    coupled = fitting([name for name, update in updates.items() if mixes(update)])
    traits = program.traits
    if traits.deterministic:  # only outside the ellipsoid can its state be exact, and tie
        return list(dict.fromkeys([Method((), True), Method(coupled, True)]))
    may_tie = not (traits.continuous or traits.proportional)
    widest = fitting([] if traits.increments else list(updates)) or coupled
    return list(dict.fromkeys([Method(coupled, bool(coupled) or may_tie), Method(widest, True)]))


def _from_any_level(x: Call) -> Term:
    """The level from which weights are measured cancels in their shares, so it need not be exact."""

    def loosened(factor: Term) -> Term:
        if (tilt := tilt_of(factor)) is None:
            return factor
        rate, levels, extreme = tilt
        level = call(NEAR_LEAST, levels) if extreme == "min_i" else -call(NEAR_LEAST, -levels)
        return call("exp", rate * (levels - level))

    if x.function not in (SHARES, "proportional"):
        return x
    parts = list(factors(x.arguments[0]))
    changed = [(loosened(factor), power) for factor, power in parts]
    return x if changed == parts else Call(x.function, (product_of(changed),))


class _Stored:
    """A number that a routine loads from memory, changes in each round, and stores again."""

    def __init__(self, routine: Routine, memory: Signal, slot: int, axes: Axes) -> None:
        self._memory = memory
        self._starts = [(slot * PARTS + part) * routine.arms for part in range(PARTS)]
        self._parts: list[Variable] = [
            routine.variable(memory.along(axes, start) if axes else memory[start]) for start in self._starts
        ]

    def get(self) -> Linearised:
        return Linearised(*(part.get() for part in self._parts))

    def set(self, x: Linearised) -> None:
        for part, value in zip(self._parts, (x.centre, x.offset, x.rest), strict=True):
            part.set(value)

    def add(self, x: Linearised) -> None:
        self.set(self.get().plus(replace(x, long=True)))

    def store(self) -> None:
        x = self.get().normalised()
        for start, part in zip(self._starts, (x.centre, x.offset, x.rest), strict=True):
            self._memory.set_along(Axes.ARM, start, part)


class _Unpaid:
    """A round's weights and costs, in short floats. Their mean waits for the next round, to overlap it."""

    def __init__(self, routine: Routine, cost: _Stored, are_costs_exact: bool) -> None:
        self._cost = cost
        self._parts = [routine.variable(x, Axes.ARM) for x in (1.0, 0.0, 0.0, 0.0)[: 4 - are_costs_exact]]

    def set(self, weights: Linearised, costs: Linearised) -> None:
        parts = (part for x in map(Linearised.shortened, (weights, costs)) for part in (x.centre, x.rest))
        for variable, part in zip(self._parts, parts, strict=False):
            variable.set(part)

    def pay(self) -> None:
        weights, weights_rest, costs, *costs_rest = (part.get() for part in self._parts)
        short = Linearised(weights, 0.0, weights_rest, long=False)
        self._cost.add(short.sum_times(Linearised(costs, 0.0, *costs_rest)) / short.sum())


@lru_cache(maxsize=16)
def shadow_routine(program: Program, method: Method, scaled: bool) -> Routine:
    """It plays some rows. Memory has the state, then the cost, and then a number that a fault makes NaN.

    One adder sums the rows. For a deterministic rule a second sums the costs of the arms that it chose.
    """
    routine, names, traits = Routine(across_arms(program.arms)), program.lowered.state, program.traits
    rounds, played, least_share, *scale = routine.numbers(3 + PARTS)
    cells, memory, ellipsoid = routine.array(), routine.array(), Ellipsoid(routine, method.coupled)
    adders = [Adder(routine) for _ in range(1 + traits.deterministic)]
    machine = Machine(program, arithmetic := Linearising(routine))
    kept = [Axes.ARM if is_vector(name) else Axes.NONE for name in names]
    *stored, cost, alarm = everything = [
        _Stored(routine, memory, slot, axes) for slot, axes in enumerate([*kept, Axes.NONE, Axes.ARM])
    ]
    unpaid = None if method.long else _Unpaid(routine, cost, are_costs_exact=not scaled)
    with routine.counting(rounds) as row:
        radii, when = ellipsoid.radii(), Linearised(played + row + 1)
        state = [
            replace(x.get(), rest=0.0, spread=radii[name], slopes={name: 1.0}) if name in radii else x.get()
            for name, x in zip(names, stored, strict=True)
        ]
        if _twins_tie(program):
            arithmetic.marks = [x for name, x in zip(names, state, strict=True) if is_vector(name)]
        adders[0].add(numerators := cells.along(Axes.ARM, row * routine.arms))
        costs = Linearised(numerators) * Linearised(*scale) if scaled else Linearised(numerators)
        values = _values(machine, state, when, costs)
        if unpaid:
            unpaid.pay()
            short = _values(machine, [replace(x, long=False) for x in state], when, costs)
            unpaid.set(_value(short, _weights(program)), costs)
        else:
            cost.add(_value(values, call(MEAN, _play(program), COST)).without_slopes())
        if traits.deterministic:
            is_chosen = _value(values, program.with_powers.play).centre == 1
            adders[1].add(np.where(is_chosen, numerators, 0.0))
            values.update({machine.inputs.arm: is_chosen.first(), machine.inputs.seen: costs.at(is_chosen)})
        following = {name: _following(program, values, name) for name in names}
        for (name, x), variable in zip(following.items(), stored, strict=True):
            variable.set(x if name in radii else x.without_slopes())
        checked = [x.provided(x.centre == 1) for x in map(values.of, program.timed_conditions)]
        if not traits.increments:  # or else a fault stays in the state
            checked += following.values()
        if checked:
            alarm.set(Linearised(sum((x.rest for x in checked), alarm.get().centre)))
        if radii:
            ellipsoid.advance(radii, following, least_share)
    if unpaid:
        unpaid.pay()
    for variable in everything:
        variable.store()
    for adder in adders:
        adder.store()
    return routine


def _twins_tie(program: Program) -> bool:
    """Whether two arms in the same state surely have the same level, wherever a leader is chosen."""

    def leaders(*terms: Term) -> list[Call]:
        return [x for x in distinct_parts(*terms) if isinstance(x, Call) and x.function == "leader"]

    return program.traits.anonymous and not any(leaders(*x.arguments) for x in leaders(program.lowered.play))


def _play(program: Program) -> Term:
    if program.traits.proportional:
        (logarithms,) = program.lowered.state
        return call(SHARES, call("exp", logarithms + call(NEAR_LEAST, -logarithms)))
    return rewritten(program.with_powers.play, _from_any_level)


def _weights(program: Program) -> Term:
    """The play, up to a factor."""
    play = _play(program)
    return play.arguments[0] if isinstance(play, Call) and play.function == SHARES else play


def _following(program: Program, values: Values, name: Term) -> Linearised:
    """A sum that need not tie is normalised only when it is stored."""
    traits, increment = program.traits, program.traits.increments.get(name)
    if increment and traits.proportional:
        return _value(values, name).plus(_value(values, increment.amount).log())
    if increment and increment.operator == "+" and traits.continuous:
        return _value(values, name).plus(_value(values, increment.amount))
    return _value(values, program.with_powers.update[program.lowered.state.index(name)]).normalised()


def _values(machine: Machine, state: list[Linearised], when: Linearised, costs: Linearised) -> Values:
    values = machine.unchecked(tuple(state), when)
    values[machine.inputs.costs] = costs
    return values


def _value(values: Values, x: Term) -> Linearised:
    value: Linearised = values.of(rewritten(x, _from_any_level))
    return value
