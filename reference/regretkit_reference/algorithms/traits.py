"""What a shortcut may count on. A trait is false unless the formulas show it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from regretkit_reference.algorithms.invariance import degree, is_scale_free, is_shift_free
from regretkit_reference.algorithms.recurrence import Recurrence
from regretkit_reference.algorithms.reduction import TOTALS, is_entrywise_in_costs, tilt_of
from regretkit_reference.algorithms.signs import Signs
from regretkit_reference.formula import Call, Term, call
from regretkit_reference.formula.algebra import (
    ONE,
    ZERO,
    distinct_parts,
    factors,
    linear_in,
    product_of,
    replaced,
    summands,
)
from regretkit_reference.formula.vocabulary import (
    ADVICE,
    COST,
    FEEDBACK,
    LOSS,
    OUTCOME,
    SHARES,
    is_timed,
    is_vector,
    names_in,
)

_JUMPS = ("leader", "vote", "proportional", "floor", "ceil")


class Increment(NamedTuple):
    """What a round adds to a vector of the state, or multiplies it by. It depends only on c(i) and t."""

    operator: Literal["+", "*"]
    amount: Term


class Exponential(NamedTuple):
    """The play is proportional to prior * exp(rate * totals). Only the rate may depend on t."""

    prior: Term
    rate: Term


@dataclass(frozen=True, eq=False)
class Traits:
    """The defaults promise nothing."""

    summing: bool = False  # the state is the arms' total costs
    # Of every name of the state, if the rule is additive.
    increments: Mapping[Term, Increment] = field(default_factory=dict)
    order_free: bool = False  # an arm's state depends on its own costs alone, and not on their order
    shift_free: frozenset[Term] = frozenset()  # the vectors of the state that can be measured from the leader
    scale_free: frozenset[Term] = frozenset()  # those that can be multiplied by any positive number
    unit_free: bool = False  # it is summing, and plays alike if all the totals are multiplied by one number
    anonymous: bool = False  # nothing but a tie rule tells one arm from another that has had the same costs
    symmetric: bool = False  # not even that: renaming the arms renames its play
    deterministic: bool = False
    time_free: bool = False
    continuous: bool = False  # no rounding error can turn into another choice
    legal: bool = False  # wherever it is defined, it plays a distribution, or guesses 0 or 1
    explores: bool = False  # it gives every arm a positive probability
    blind_to_answers: bool = False  # it votes, and learns only from who was wrong
    exponential: Exponential | None = None
    # It plays in proportion to its one vector, and multiplies each entry alike by its cost.
    proportional: bool = False
    steady: bool = False  # it picks a leader of the totals, or votes with weights that are powers of them
    eliminating: bool = False  # it votes, and minds only which experts have ever erred
    functions: frozenset[str] = frozenset()  # those that it applies to its state

    @property
    def relative(self) -> bool:
        """Whether its play depends only on the round and on how far each arm is behind the leader."""
        return self.summing and TOTALS in self.shift_free

    @property
    def needs_a_perfect_expert(self) -> bool:
        """Whether it has no expert left to follow once all have erred."""
        return self.eliminating and not self.relative


def traits_of(recurrence: Recurrence, signs: Signs) -> Traits:
    """Of a reduced recurrence, in which a parameter that differs from arm to arm is one of the constants."""
    play, state, signs = recurrence.play, recurrence.start.keys(), signs.in_play(recurrence)
    names = frozenset[Term]().union(*map(names_in, (*recurrence.start.values(), *recurrence.beside())))
    moving = _moving(recurrence)
    parts = distinct_parts(*recurrence.start.values(), *recurrence.beside())
    calls = [x for x in parts if isinstance(x, Call) and x not in names]
    functions = frozenset(x.function for x in calls if names_in(x) & moving)
    summing, time_free = TOTALS in state, not any(map(is_timed, recurrence.beside()))
    increments = _increments(recurrence, moving)
    by_number = _tells_arms_apart(moving, *recurrence.start.values(), *recurrence.beside())
    updates = distinct_parts(*recurrence.update.values())
    keeps_leader = any(isinstance(x, Call) and x.function == "leader" for x in updates)
    return Traits(
        summing=summing,
        increments=increments,
        order_free=bool(increments) and not any(is_timed(each.amount) for each in increments.values()),
        shift_free=frozenset(name for name in state if is_shift_free(recurrence, name)),
        scale_free=frozenset(name for name in state if is_scale_free(recurrence, name)),
        unit_free=summing and degree(play, TOTALS) == 0,
        anonymous=not (by_number or keeps_leader),
        symmetric=not by_number and all(x.function != "leader" for x in calls),
        deterministic=is_deterministic(recurrence),
        time_free=time_free,
        continuous=not any(names_in(_decided_by(x, signs)) & moving for x in calls),
        legal=_is_choice(play, "vote") if recurrence.game == "advice" else signs.is_distribution(play),
        explores=recurrence.game != "advice" and signs.is_positive(play),
        blind_to_answers=_is_blind(recurrence),
        exponential=_exponential(play, signs) if summing else None,
        proportional=_is_proportional(play, increments),
        steady=summing and time_free and _is_steady(play, signs),
        eliminating=summing and recurrence.game == "advice" and _ignores_counts(play),
        functions=functions,
    )


def is_deterministic(recurrence: Recurrence) -> bool:
    return recurrence.game == "advice" or _is_choice(recurrence.play, "leader")


def _tells_arms_apart(moving: set[Term], *terms: Term) -> bool:
    """By their numbers, as `i` does, and a vector parameter, and the leader of what never changes."""
    if any(is_vector(name) and name not in moving for x in terms for name in names_in(x)):
        return True
    leaders = (x for x in distinct_parts(*terms) if isinstance(x, Call) and x.function == "leader")
    return any(names_in(x).isdisjoint(moving) for x in leaders)


def _decided_by(x: Call, signs: Signs) -> Term:
    """The part of x in which a small change can make it jump. 0**y does so at y = 0."""
    if x.function == "**" and not signs.is_positive(x.arguments[0]):
        return x.arguments[1]
    return x.arguments[0] if x.function == "if" else x if x.function in _JUMPS else ZERO


def _increments(recurrence: Recurrence, moving: set[Term]) -> dict[Term, Increment]:
    increments = {}
    for name, update in recurrence.update.items():
        match linear_in(update, name):
            case (factor, amount) if factor == ONE or amount == ZERO:
                increment = Increment("+", amount) if factor == ONE else Increment("*", factor)
            case _:
                return {}
        reads = names_in(increment.amount) & moving
        if not (is_vector(name) and reads <= {COST} and is_entrywise_in_costs(increment.amount)):
            return {}
        increments[name] = increment
    return {} if recurrence.game == "bandit" else increments


def _is_choice(x: Term, function: str) -> bool:
    match x:
        case Call("if", (condition, *branches)) if not is_vector(condition):
            return all(_is_choice(branch, function) for branch in branches)
    return isinstance(x, Call) and x.function == function


def _is_blind(recurrence: Recurrence) -> bool:
    match recurrence.play:
        case Call("vote", (weights, _)):
            read = (names_in(x) for x in (weights, *recurrence.update.values()))
            return all(names.isdisjoint((ADVICE, OUTCOME, LOSS)) for names in read)
    return False


def _is_proportional(play: Term, increments: Mapping[Term, Increment]) -> bool:
    match list(increments.items()):
        case [(name, Increment("*", factor))] if COST in names_in(factor) and not _tells_arms_apart(
            {COST}, factor
        ):
            return play in (call(SHARES, name), call("proportional", name))
    return False


def _rate_of(x: Term) -> Term | None:
    """The scalar rate, if x is exp(rate*(totals - their least or greatest))."""
    tilt = tilt_of(x)
    return tilt[0] if tilt and tilt[1] == TOTALS and TOTALS not in names_in(tilt[0]) else None


def _exponential(play: Term, signs: Signs) -> Exponential | None:
    if not (isinstance(play, Call) and play.function == SHARES):
        return None
    parts = list(factors(play.arguments[0]))
    prior = product_of(part for part in parts if signs.is_constant(part[0]))
    match [part for part in parts if not signs.is_constant(part[0])]:
        case [(weights, 1)] if (rate := _rate_of(weights)) is not None and signs.is_positive(prior):
            return Exponential(prior, rate)
    return None


def _is_steady(play: Term, signs: Signs) -> bool:
    def is_geometric(x: Term) -> bool:
        if isinstance(x, Call) and x.function == "**" and signs.holds(x.arguments[0], "==", ZERO):
            return x.arguments[1] in (TOTALS, TOTALS - call("min_i", TOTALS))
        # With a weight that is always 0, the zeros would not show that the lead has changed hands.
        return signs.holds(x, "!=", ZERO) if (rate := _rate_of(x)) is None else signs.is_constant(rate)

    match play:
        case Call("leader", (levels,)):
            return linear_in(levels, TOTALS) is not None
        case Call("vote", (weights, _)):
            return all(is_geometric(x) for x, _ in factors(weights))
    return False


def _ignores_counts(play: Term) -> bool:
    return TOTALS not in names_in(replaced(play, {ZERO**TOTALS: ONE}))


def rates_of(recurrence: Recurrence) -> Iterator[Term]:
    """The constants and schedules that multiply the state or the costs in an exponent."""
    calls = [x for x in distinct_parts(*recurrence.beside()) if isinstance(x, Call)]
    moving = _moving(recurrence) | {x.arguments[0] for x in calls if x.function == "solve"}
    for x in calls:
        for part, _ in summands(x.arguments[0]) if x.function == "exp" else ():
            if names_in(part) & moving:
                yield product_of(each for each in factors(part) if not names_in(each[0]) & moving)


def _moving(recurrence: Recurrence) -> set[Term]:
    return {*recurrence.start, *FEEDBACK[recurrence.game], ADVICE}
