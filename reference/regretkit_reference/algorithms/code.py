"""The interpreter. Terms become numbered steps, and each is worked out when it is first asked for."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from regretkit_reference.errors import Located, Undefined
from regretkit_reference.formula import Call, Number, Term
from regretkit_reference.formula.algebra import arguments, rewritten
from regretkit_reference.formula.vocabulary import (
    EACH,
    ENTRY,
    ENTRYWISE,
    MEAN,
    RAISED,
    SHARES,
    TO_DISTRIBUTION,
    TO_SCALAR,
    K,
    T,
    i,
    in_the_language,
    is_name,
    is_vector,
    names_in,
    t,
)
from regretkit_reference.numbers import Functions, Real

_OF_A_VECTOR = (*TO_SCALAR, *TO_DISTRIBUTION, SHARES, ENTRY, RAISED, MEAN)  # the first argument is one
_SPECIAL = frozenset({"", "if", "solve"})  # the steps that are not a plain call
_LONGEST_SHOWN = 160
_NOTHING: Mapping[int, Any] = {}


class Stage(IntEnum):
    """What a value depends on."""

    SIZES = 0
    ROUND = 1
    STATE = 2


class Instruction(NamedTuple):
    term: Term
    stage: Stage
    function: str = ""  # none for a number or an input
    operands: tuple[int, ...] = ()
    equation: "Equation | None" = None


def for_each_arm(x: Term) -> Term:
    return x if is_vector(x) else Call(EACH, (K, x))


class Code:
    """Equal terms share one step. A name is an input, unless `definitions` gives it a formula."""

    def __init__(
        self, definitions: Mapping[Term, Term], inputs: Sequence[Term] = (), one_arm: bool = False
    ) -> None:
        self.definitions, self.one_arm = definitions, one_arm  # then a vector is just that arm's entry
        self.steps = [Instruction(x, Stage.STATE) for x in inputs]
        self._places = {x: place for place, x in enumerate(inputs)}

    def place(self, x: Term) -> int:
        if (place := self._places.get(x)) is None:
            if (same := self._meaning(x)) is None:
                self.steps.append(self._step(x))
            place = self._places[x] = len(self.steps) - 1 if same is None else self.place(same)
        return place

    def _meaning(self, x: Term) -> Term | None:
        match x:
            case Call("sum_i" | "min_i" | "max_i", (y,)) if not is_vector(y):
                return K * y if x.function == "sum_i" else y
        return self.definitions.get(x)

    def _step(self, x: Term) -> Instruction:
        if x == i:
            return Instruction(x, Stage.SIZES, "i", (self.place(K),))
        if is_name(x) or not isinstance(x, Call):
            fixed = isinstance(x, Number) or x in (K, T)
            return Instruction(x, Stage.SIZES if fixed else Stage.ROUND if x == t else Stage.STATE)
        equation, operands = None, x.arguments
        if x.function == "solve":
            equation = Equation(*x.arguments[:2])
            low, high = x.arguments[2:]
            operands = (for_each_arm(low) if equation.for_each_arm else low, high, *equation.known)
        elif x.function == "list":
            operands = (K, *operands)
        elif x.function == "if" and is_vector(x) and not (is_vector(operands[0]) or self.one_arm):
            operands = (operands[0], *map(for_each_arm, operands[1:]))
        elif x.function in _OF_A_VECTOR:
            operands = (for_each_arm(operands[0]), *operands[1:])
        places = tuple(map(self.place, operands))
        stage = max((self.steps[place].stage for place in places), default=Stage.SIZES)
        # An arithmetic spreads a scalar for itself, since it may hold fewer entries than there are arms.
        return Instruction(x, Stage.STATE if x.function == EACH else stage, x.function, places, equation)


class Equation:
    """What is 0 at a root, as a function of the unknown and of its parts that are known."""

    def __init__(self, unknown: Term, excess: Term) -> None:
        def known(x: Term, in_branch: bool = False) -> list[Term]:
            """A branch is worked out with the equation, since it need be defined only where it is taken."""
            function, parts = x.function if isinstance(x, Call) else "", arguments(x)
            if unknown not in names_in(x) and not (in_branch and parts and function in ENTRYWISE):
                return [x]
            inner = (known(y, in_branch or (function == "if" and at > 0)) for at, y in enumerate(parts))
            return [] if x == unknown else list(chain(*inner))

        self.for_each_arm = is_vector(unknown)
        self.known = list(dict.fromkeys([K, *known(excess)]))
        self.code = Code({}, [unknown, *self.known], one_arm=self.for_each_arm)
        self.place = self.code.place(excess)

    def excess(self, functions: Functions, *inputs: Any) -> Any:
        return Context(self.code, functions).values(dict(enumerate(inputs)))[self.place]


class Context(NamedTuple):
    """How values are worked out. Those of a stage before `stage` come from `earlier`."""

    code: Code
    functions: Functions
    stage: Stage = Stage.SIZES
    earlier: Callable[[int], Any] = _NOTHING.__getitem__

    def values(self, known: Mapping[int, Any]) -> "Values":
        values = Values(known)
        values.context = self
        return values


class Values(dict[int, Any]):
    """The value at each place, in one arithmetic."""

    __slots__ = ("context",)
    context: Context

    def __missing__(self, place: int) -> Any:
        code, functions, own_stage, earlier = self.context
        x, stage, function, operands, _ = step = code.steps[place]
        if stage < own_stage:
            value = self[place] = earlier(place)
            return value
        try:
            if function in _SPECIAL:
                value = self._special(step)
            elif len(operands) == 2:  # the usual cases are spelt out, since this is the innermost loop
                value = functions[function](self[operands[0]], self[operands[1]])
            elif len(operands) == 1:
                value = functions[function](self[operands[0]])
            else:
                value = functions[function](*map(self.__getitem__, operands))
        except Located:
            raise
        except Undefined as error:
            raise Located(f"{_shown(x)} is undefined: {error}") from None
        self[place] = value
        return value

    def of(self, x: Term) -> Any:
        return self[self.context.code.place(x)]

    def _special(self, step: Instruction) -> Any:
        functions = self.context.functions
        if step.function == "if":
            condition, *branches = step.operands
            return functions["if"](self[condition], *(partial(self._branch, each) for each in branches))
        if (equation := step.equation) is not None:
            solve = functions["solve each" if equation.for_each_arm else "solve"]
            return solve(partial(equation.excess, functions), *map(self.__getitem__, step.operands))
        if isinstance(step.term, Number):
            return Real.of(step.term.value)
        raise KeyError(step.term)

    def _branch(self, place: int, arms: Sequence[int] | None = None, forget: bool = False) -> Any:
        """With `forget`, nothing that is worked out on the way is kept."""
        values = self.context.values(self) if forget else self
        return values[place] if arms is None else _Among(values, arms)[place]


class _Among(Values):
    """The same values at some of the arms: a branch need be defined only where it is taken."""

    __slots__ = ("arms", "whole")

    def __init__(self, whole: Values, arms: Sequence[int]) -> None:
        self.context = Context(whole.context.code, whole.context.functions)
        self.whole, self.arms = whole, arms

    def __missing__(self, place: int) -> Any:
        step = self.context.code.steps[place]
        if not is_vector(step.term):
            return self.whole[place]
        if place not in self.whole and (step.function in ENTRYWISE or step.equation):
            return super().__missing__(place)
        return self.whole[place].among(self.arms)


def _shown(x: Term) -> str:
    text = str(rewritten(x, in_the_language))
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 3] + "..."
