"""Whether a formula uses only names that have a value, each in its own shape."""

import unicodedata
from collections.abc import Iterable

from regretkit_reference.errors import InputError
from regretkit_reference.fields import suggestion
from regretkit_reference.formula import Call, Symbol, Term
from regretkit_reference.formula.algebra import arguments, distinct_parts
from regretkit_reference.formula.parsing import FUNCTIONS
from regretkit_reference.formula.vocabulary import (
    FEEDBACK,
    PROMPTS,
    TO_DISTRIBUTION,
    TO_SCALAR,
    Game,
    i,
    is_name,
    name_of,
    names_in,
    vector,
)

_OVER_ARMS = (*TO_SCALAR, *TO_DISTRIBUTION)
_TOLD = {name_of(x) for told in (*FEEDBACK.values(), *PROMPTS.values()) for x in told}
RESERVED = frozenset({"K", "T", "t", "i", "e", "solve", "list", "neg", *FUNCTIONS, *_OVER_ARMS, *_TOLD})

_ELSEWHERE = {"softmax": "proportional(exp(x))", "argmin": "leader(x)", "argmax": "leader(-x)"}


def _spelt_out(name: str) -> str:
    """Such as epsilon for ε."""
    return unicodedata.name(name).split()[-1] if len(name) == 1 else name


class Scope:
    """With no game, it is that of a parameter's formula."""

    def __init__(self, known: Iterable[Term], game: Game | None = None) -> None:
        self.known, self.game = set(known), game

    def assign(self, target: Term, formula: Term) -> None:
        if (other := self._named(target)) not in (None, target):
            raise InputError(f"{other} was written so before, and cannot become {target}")
        self.check(target, formula)
        self.known.add(target)

    def check(self, target: Term, formula: Term) -> None:
        if self._is_vector(formula, target) and isinstance(target, Symbol):
            raise InputError(
                f"the value differs from arm to arm, but {target} is one number; "
                f"write {target}(i), or use sum_i, min_i or max_i"
            )

    def _named(self, x: Term) -> Term | None:
        return next((each for each in self.known if name_of(each) == name_of(x)), None)

    def _is_vector(self, x: Term, target: Term) -> bool:
        """It raises at the first part that is wrong."""
        match x:
            case _ if x == i or x in self.known:
                return x == i or isinstance(x, Call)
            case Call("solve", (equation, *bracket)):
                self._check_root(equation, bracket, target)
                return isinstance(target, Call)
            case Call("vote", _) if self.game != "advice" or vector("advice") not in self.known:
                raise InputError("vote is for play and update in the advice game")
            case Call(function, operands) if function in _OVER_ARMS:
                if len(operands) != 1:
                    raise InputError(f"{function} takes one argument, as in {function}(w(i))")
                self._is_vector(operands[0], target)
                return function in TO_DISTRIBUTION
            case Call("list", entries):
                if self.game is not None or any(self._is_vector(entry, target) for entry in entries):
                    raise InputError("a list can only give a parameter its numbers, one for each arm")
                return True
            case _ if is_name(x):
                raise InputError(self._unknown(x))
        shapes = [self._is_vector(argument, target) for argument in arguments(x)]
        return any(shapes)

    def _check_root(self, equation: Term, bracket: list[Term], unknown: Term) -> None:
        calls = [part for part in distinct_parts(equation) if isinstance(part, Call)]
        if self.game is None or any(part.function == "solve" for part in calls):
            raise InputError("solve needs an assignment of its own")
        if unknown not in names_in(equation):
            raise InputError(
                f"the unknown of solve is the name being assigned, and its equation lacks {unknown}"
            )
        if isinstance(unknown, Call) and any(
            x.function in _OVER_ARMS and unknown in names_in(x) for x in calls
        ):
            raise InputError(
                f"each arm's equation for {unknown} must stand alone, with no sum over the unknown"
            )
        Scope({*self.known, unknown}, self.game).check(unknown, equation)
        for end in bracket:
            self.check(unknown, end)

    def _unknown(self, x: Term) -> str:
        name = name_of(x)
        if isinstance(other := self._named(x), Call):
            return f"{name} has an entry for each arm; write {other}"
        if other is not None:
            return f"{name} is one number; write {name} alone, or {name}*(...) for a product"
        if name in _OVER_ARMS:
            return f"{name} is a function; write {name}(...)"
        if self.game is None:
            return (
                f"it uses the symbol {name!r}; it may use {', '.join(sorted(map(str, self.known)))} "
                "(K is the number of arms, T the horizon and t the round)"
            )
        if name == "t":
            return "start comes before the first round, so it cannot use t"
        if name in _TOLD:
            return self._untold(name, self.game)
        if name in _ELSEWHERE:
            return f"for {name}(x), write {_ELSEWHERE[name]}"
        if isinstance(x, Call) and x != vector(name):
            functions = (*FUNCTIONS, *_OVER_ARMS, "solve")
            advice = f"{suggestion(name, functions)} The functions are {', '.join(functions)}"
            return f"unknown function {name!r};{advice}"
        advice = "assign it in start or earlier in the round, or list it under [parameters]"
        if likely := suggestion(_spelt_out(name), map(name_of, self.known)):
            advice = f"{likely.strip()} If not, {advice}"
        return f"{x} has no value here; {advice}"

    @staticmethod
    def _untold(name: str, game: Game) -> str:
        told = (*PROMPTS[game], *FEEDBACK[game])
        if own := [x for x in told if name_of(x) == name]:
            phase = "play" if own[0] in PROMPTS[game] else "update"
            return f"the game gives {own[0]}, written just so, and only from {phase} on"
        return f"a rule of the {game} game cannot read {name}; it is told {', '.join(map(str, told))}"
