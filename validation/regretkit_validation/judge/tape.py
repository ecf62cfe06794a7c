"""A rule, just as it is written, as a list of instructions on spans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.recurrence import Recurrence, written_out
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import Call, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, arguments, distinct_parts, linear_in, rewritten
from regretkit_reference.formula.terms import MIRRORED
from regretkit_reference.formula.vocabulary import (
    ADVICE,
    COST,
    DRAWN,
    ENTRYWISE,
    GUESS,
    LOSS,
    OUTCOME,
    SEEN,
    P,
    is_name,
    is_vector,
    names_in,
    t,
    vector,
)
from regretkit_validation.foreign.rounds import Array

Op = IntEnum(
    "Op",
    "ADD NEGATE MULTIPLY DIVIDE POWER EXP LOG2 ABS FLOOR MAX MIN LESS IF PARAMETER "
    "ENTRY SUM LEAST PROPORTIONAL PROJECT LEADER IS_LEAST BEGIN_ROOT END_ROOT",
)

PLAYED, GUESSED = vector("the probability reported"), Symbol("the guess reported")
# An exponent in the play may be off by this, in a learner that keeps the product itself.
DRIFT = Symbol("the drift of an exponent")
FED = (t, DRIFT, COST, DRAWN, SEEN, ADVICE, OUTCOME)

_PARAMETER, _IS_LEAST, _LN2 = "as a parameter", "is the least", Symbol("log(2)")
_DIRECT = {
    "+": Op.ADD, "neg": Op.NEGATE, "*": Op.MULTIPLY, "/": Op.DIVIDE, "**": Op.POWER, "exp": Op.EXP,
    "log2": Op.LOG2, "abs": Op.ABS, "floor": Op.FLOOR, "max": Op.MAX, "or": Op.MAX, "min": Op.MIN,
    "and": Op.MIN, "<": Op.LESS, "if": Op.IF, _PARAMETER: Op.PARAMETER,
}  # fmt: skip
_OF_A_VECTOR = {
    "sum_i": Op.SUM, "min_i": Op.LEAST, "proportional": Op.PROPORTIONAL, "project": Op.PROJECT,
    "leader": Op.LEADER, _IS_LEAST: Op.IS_LEAST,
}  # fmt: skip
_JUMPS = (*MIRRORED, "floor", "ceil")
_ZEROS = vector("0 at every arm")

# Each parameter's formula, by its symbol.
Formulas = tuple[tuple[Term, Term], ...]


# Of a name in the state: the slots of its value, its start and its update; and whether it only counts, feeds
# back, and has costs added to it.
NOW, FIRST, NEXT, COUNTS, LOOPS, SUMS = range(6)


class Listing(NamedTuple):
    """A tape as the machine takes it. Each value has a slot."""

    code: Array  # a row for each instruction: its operation, its result's slot, and three operands
    wide: Array  # 1 for each slot that has an entry for every arm
    sections: Array  # where the start's, the play's and the update's instructions begin, and the end
    state: Array  # a row for each name, with the columns above
    fed: Array  # the slots that are filled in each round
    play: int
    played: int  # where the learner's own report is put; the play's own slot, if that is part of the state


@dataclass(frozen=True, eq=False)
class Tape:
    listing: Listing
    constants: Mapping[Term, int]  # the slots of numbers and of names that stay the same
    state: tuple[Term, ...]
    fed: tuple[Term, ...]
    reads_play: bool
    has_root: bool

    @property
    def feeds_back(self) -> bool:
        return bool(self.listing.state[:, LOOPS].any())


@lru_cache(maxsize=256)
def tape_of(rule: Rule, formulas: Formulas, also_fed: tuple[Term, ...] = ()) -> Tape:
    """The update reads the play that the learner reported, so that the two cannot drift apart."""
    recurrence = _with_report(rule)
    anchored = recurrence.play == P
    state = tuple(recurrence.start)
    used = frozenset[Term]().union(*map(names_in, [*recurrence.beside(), *(x for _, x in formulas)]))
    fed = tuple(x for x in (*FED, *also_fed) if x in used or x in (t, DRIFT))
    writer = _Writer({name: call(_PARAMETER, x) for name, x in formulas}, [*state, *fed, PLAYED, GUESSED])
    starts = [writer.slot(x) for x in recurrence.start.values()]
    start = writer.section(forget=True)
    play = writer.slot(rewritten(recurrence.play, lambda x: _drifting(x, frozenset(state))))
    playing = writer.section()
    updates = {name: _collected(recurrence.update[name], name) for name in state}
    ends = list(map(writer.slot, updates.values()))
    parts = [*writer.fixed, *start], playing, writer.section()
    counters = _counters(recurrence)
    looping = _looping({name: x for name, x in updates.items() if name not in {*counters, P}})
    sums = {name for name, x in updates.items() if name != P and _adds_costs(x, name)}
    rows = [
        (writer.slot(name), first, last, name in counters, name in looping, name in sums)
        for name, first, last in zip(state, starts, ends, strict=True)
    ]
    listing = Listing(
        np.array([row for part in parts for row in part], np.int64).reshape(-1, 5),
        np.array(writer.wide, np.int64),
        np.cumsum([0, *map(len, parts)]),
        np.array(rows, np.int64).reshape(-1, 6),
        np.array(list(map(writer.slot, fed)), np.int64),
        play,
        play if anchored else writer.slot(GUESSED if rule.game == "advice" or PLAYED in fed else PLAYED),
    )
    return Tape(
        listing,
        writer.constants,
        state,
        fed,
        anchored or not used.isdisjoint((PLAYED, GUESSED)),
        any(isinstance(x, Call) and x.function == "solve" for x in distinct_parts(*recurrence.beside())),
    )


def changes_state(rule: Rule, name: Term) -> bool:
    """Whether the name enters the state, other than through the play that is reported."""
    recurrence = _with_report(rule)
    return any(name in names_in(x) for x in (*recurrence.start.values(), *recurrence.update.values()))


def reads_own_play(rule: Rule) -> bool:
    return changes_state(rule, PLAYED) or written_out(rule).play == P


def _with_report(rule: Rule) -> Recurrence:
    anchored = written_out(rule).play == P
    if rule.game == "advice":
        told = {COST: call("abs", ADVICE - OUTCOME), LOSS: call("abs", GUESSED - OUTCOME)}
        return written_out(replace(rule, update=(Assignment(GUESS, GUESSED), *rule.update))).with_values(told)
    recurrence = written_out(replace(rule, update=(*[Assignment(P, PLAYED)] * (not anchored), *rule.update)))
    return recurrence.with_values({LOSS: call("sum_i", (P if anchored else PLAYED) * COST)})


def _drifting(x: Call, state: frozenset[Term]) -> Term:
    if x.function in ("exp", "**") and names_in(x.arguments[-1]) & state:
        return x * call("exp", DRIFT)
    return x


def _counters(recurrence: Recurrence) -> frozenset[Term]:
    """The names of the state that no cost or probability enters, except to decide a comparison."""
    inexact = {COST, SEEN, PLAYED, P}
    updates = {
        name: rewritten(x, lambda y: ONE if y.function in _JUMPS else y)
        for name, x in recurrence.update.items()
    }
    for _ in recurrence.start:
        inexact |= {name for name, x in updates.items() if names_in(x) & inexact}
    return frozenset(recurrence.start) - inexact


def _adds_costs(x: Term, name: Term) -> bool:
    """Whether the name's update has a term with costs that is no multiple of it, as that of a mean has."""
    if name not in names_in(x):
        return not names_in(x).isdisjoint((COST, SEEN))
    match x:
        case Call("+" | "-" | "neg" | "max" | "min", parts) | Call("if", (_, *parts)):
            return any(_adds_costs(part, name) for part in parts)
        case Call("*", parts):
            return all(_adds_costs(part, name) for part in parts if name in names_in(part))
        case Call("/", (above, below)):
            return name not in names_in(below) and _adds_costs(above, name)
    return False


def _collected(update: Term, name: Term) -> Term:
    """With the name written once, if it is linear: spans take `Q + a*(x - Q)` to grow, where it shrinks."""
    own = frozenset([name])
    if name == P or _uses(update, own) < 2 or (line := linear_in(update, name)) is None:
        return update
    return update if any(name in names_in(x) for x in line) else line[0] * name + line[1]


def _looping(updates: Mapping[Term, Term]) -> set[Term]:
    """The names whose spans would grow faster than the errors that they stand for."""
    sources = {name: names_in(x).intersection(updates) for name, x in updates.items()}
    for _ in updates:
        sources = {name: known.union(*(sources[x] for x in known)) for name, known in sources.items()}
    loops = {name: frozenset(x for x in known if name in sources[x]) for name, known in sources.items()}
    return {name for name, loop in loops.items() if len(loop) > 1 or _uses(updates[name], loop) > 1}


def _uses(x: Term, names: frozenset[Term]) -> int:
    """A use that mixes the arms counts twice."""
    if not names_in(x) & names or not isinstance(x, Call) or is_name(x):
        return int(x in names)
    return sum(_uses(y, names) for y in x.arguments) * (1 if x.function in ENTRYWISE else 2)


def _simpler(x: Call) -> Term | None:
    """In the functions that have an instruction."""
    match x.function, x.arguments:
        case "-", (a, b):
            return a + Call("neg", (b,))
        case "e", ():
            return call("exp", 1)
        case "log", (a,):
            return call("log2", a) * _LN2
        case "sqrt", (a,):
            return a ** (ONE / 2)
        case "cosh", (a,):
            return (call("exp", a) + call("exp", -a)) / 2
        case "ceil", (a,):
            return -call("floor", -a)
        case "max_i", (a,):
            return -call("min_i", -a)
        case "vote", (weights, advice):
            margin = call("sum_i", weights * (2 * advice - 1))
            return call("if", call("<", margin, 0), 0, call("if", call("<", 0, margin), 1, _EITHER))
    return _comparison(x.function, *x.arguments) if len(x.arguments) == 2 else None


_EITHER = Symbol("0 or 1")
CONSTANTS = {_LN2: (np.log(2), np.log(2)), _EITHER: (0.0, 1.0), _ZEROS: (0.0, 0.0)}


def _comparison(relation: str, a: Term, b: Term) -> Term | None:
    # Spans cannot see that the least entry equals itself.
    for x, y, order in ((a, b, ("<=", ">=")), (b, a, (">=", "<="))):
        for extreme, loose, level in (("min_i", order[0], x), ("max_i", order[1], -x)):
            if relation in ("==", loose) and y == call(extreme, x):
                return call(_IS_LEAST, level)
    match relation:
        case ">":
            return call("<", b, a)
        case "<=" | ">=":
            return 1 - (call("<", b, a) if relation == "<=" else call("<", a, b))
        case "==":
            return call("and", call("<=", a, b), call(">=", a, b))
        case "!=":
            return 1 - call("==", a, b)
    return None


class _Writer:
    """Equal terms share a slot. What stays the same from round to round is worked out once, in `fixed`."""

    def __init__(self, definitions: Mapping[Term, Term], changing: list[Term]) -> None:
        self.definitions = definitions
        self.wide: list[int] = []
        self.constants: dict[Term, int] = {}
        self.fixed: list[list[int]] = []
        self._rows: list[list[int]] = []
        self._inputs = {x: self._new(is_vector(x)) for x in dict.fromkeys(changing)}
        self._slots, self._changing = dict(self._inputs), set(self._inputs.values())

    def section(self, forget: bool = False) -> list[list[int]]:
        """The instructions since the last section."""
        rows, self._rows = self._rows, []
        if forget:
            self._slots = {x: at for x, at in self._slots.items() if at not in self._changing} | self._inputs
        return rows

    def slot(self, x: Term) -> int:
        if x not in self._slots:
            self._slots[x] = self._written(x)
        return self._slots[x]

    def _written(self, x: Term) -> int:
        if x in self.definitions:
            return self.slot(self.definitions[x])
        if not isinstance(x, Call) or (is_name(x) and x.function not in (_PARAMETER, _IS_LEAST)):
            self.constants[x] = self._new(is_vector(x))
            return self.constants[x]
        if (simpler := _simpler(x)) is not None:
            return self.slot(simpler)
        if x.function == "solve":
            return self._root(*x.arguments)
        operands = list(map(self.slot, x.arguments))
        if x.function == "list":
            out = self._new(True)
            for arm, operand in enumerate(operands):
                self._emit(Op.ENTRY, out, operands, operand, arm)
            return out
        if x.function in _OF_A_VECTOR:
            whole = operands[0] if self.wide[operands[0]] else self.slot(x.arguments[0] + _ZEROS)
            return self._emit(
                _OF_A_VECTOR[x.function], self._new(x.function not in ("sum_i", "min_i")), operands, whole
            )
        out = self._new(any(self.wide[operand] for operand in operands))
        return self._emit(_DIRECT[x.function], out, operands, *operands)

    def _root(self, unknown: Term, excess: Term, low: Term, high: Term) -> int:
        """A loop, which holds only the parts of the equation that depend on the unknown."""
        self._known(excess, unknown)
        bracket = self.slot(low), self.slot(high)
        out, scratch, _ = (self._new(is_vector(unknown)) for _ in range(3))
        self._changing.add(out)
        self._emit(Op.BEGIN_ROOT, out, [out], *bracket, scratch)
        outside, first = dict(self._slots), len(self._rows)
        self._slots[unknown] = out
        value = self.slot(excess)
        self._slots = outside
        return self._emit(Op.END_ROOT, out, [out], value, len(self._rows) - first, scratch)

    def _known(self, x: Term, unknown: Term) -> None:
        if unknown not in names_in(x):
            self.slot(x)
        elif isinstance(x, Call) and x != unknown and x.function != "solve":
            for part in arguments(x):
                self._known(part, unknown)

    def _new(self, wide: bool) -> int:
        self.wide.append(int(wide))
        return len(self.wide) - 1

    def _emit(self, op: Op, out: int, needs: list[int], *operands: int) -> int:
        if changes := not self._changing.isdisjoint(needs):
            self._changing.add(out)
        (self._rows if changes else self.fixed).append([op, out, *operands, 0, 0][:5])
        return out
