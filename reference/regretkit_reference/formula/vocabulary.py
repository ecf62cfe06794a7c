"""The names that a rule's formulas can use, and what a term depends on."""

from functools import lru_cache
from typing import Literal

from regretkit_reference.formula.terms import MIRRORED, UNARY, Call, Number, Symbol, Term

Game = Literal["full", "bandit", "advice"]

K, T, t, i = map(Symbol, "KTti")


def vector(name: str) -> Term:
    return Call(name, (i,))


P, COST, DRAWN, ADVICE = map(vector, ("p", "c", "drawn", "advice"))
GUESS, LOSS, SEEN, OUTCOME = map(Symbol, ("guess", "loss", "seen", "outcome"))
ARM = Symbol("the arm drawn")

# What a rule is told before it plays, and what it is told afterwards.
PROMPTS: dict[Game, tuple[Term, ...]] = {"full": (), "bandit": (), "advice": (ADVICE,)}
FEEDBACK: dict[Game, tuple[Term, ...]] = {
    "full": (COST, LOSS),
    "bandit": (DRAWN, SEEN),
    "advice": (COST, LOSS, OUTCOME),
}

ENTRYWISE = frozenset(
    {"+", "-", "*", "/", "**", "neg", "e", "min", "max", "if", "and", "or", *UNARY, *MIRRORED}
)
TO_SCALAR = ("sum_i", "min_i", "max_i", "vote")
TO_DISTRIBUTION = ("proportional", "project", "leader")

# The kit's own functions, which have names that no formula can spell.
SHARES = "over its total"  # x/sum_i(x)
ENTRY = "entry at"  # (x, arm)
RAISED = "raised at"  # (x, amount, arm): x, with the amount added to one entry
EACH = "for each arm"  # (K, scalar)
MEAN = "mean under"  # (p, x)
CHECKED = "checked distribution"  # (p)
BIT = "checked bit"  # (guess)
KEPT = "kept as state"  # (x)
RESCALED = "kept at any scale"  # (x)
NEAR_LEAST = "any number near the least"  # (x)
POWER = "power of what is not negative"  # (x, exponent)

_SCALARS = (*TO_SCALAR, ENTRY, MEAN, NEAR_LEAST)
_VECTORS = (*TO_DISTRIBUTION, SHARES, RAISED, EACH, "list")
_FUNCTIONS = ENTRYWISE | {*_SCALARS, *_VECTORS, CHECKED, BIT, KEPT, RESCALED, POWER, "solve"}


def is_name(x: Term) -> bool:
    return isinstance(x, Symbol) or (isinstance(x, Call) and x.function not in _FUNCTIONS)


def name_of(x: Term) -> str:
    return x.function if isinstance(x, Call) else str(x)


@lru_cache(maxsize=2**14)
def names_in(x: Term) -> frozenset[Term]:
    """Such as K and w(i). It holds i only where the arm's number is used."""
    if is_name(x) or not isinstance(x, Call):
        return frozenset([x] if is_name(x) else [])
    inner = frozenset[Term]().union(*map(names_in, x.arguments))
    if x.function == "solve" and is_name(unknown := x.arguments[0]):
        return inner - {unknown}
    return inner | {i} if x.function == "list" else inner


@lru_cache(maxsize=2**14)
def is_vector(x: Term) -> bool:
    """Whether it may differ from arm to arm."""
    if not isinstance(x, Call) or x.function in _SCALARS:
        return x == i
    if x.function == "solve":
        return is_vector(x.arguments[0])
    return x.function in _VECTORS or any(map(is_vector, x.arguments))


def is_timed(x: Term) -> bool:
    """Whether it names the round, or a parameter that varies: such a parameter is written eta(t)."""
    return "t" in x.symbols()


def in_the_language(x: Call) -> Term:
    """A call of one of the kit's own functions, as a rule would have written it."""
    if x.function == SHARES:
        return x.arguments[0] / Call("sum_i", x.arguments)
    if x.function == RAISED:
        before, added = x.arguments[0], DRAWN * x.arguments[1]
        return added if isinstance(before, Number) else before + added
    if x.function == "solve":
        return x.arguments[0]
    return LOSS if x.function == MEAN else x.arguments[0] if x.function == ENTRY else x
