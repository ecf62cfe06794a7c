"""A recurrence that plays exactly as another does, in a form that loses fewer digits and shows its traits.

Weights that are only multiplied become their logarithms, a state that only adds up costs becomes the totals,
and a scale or a shift that cannot matter is dropped. No step drops a term that might be undefined.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

from regretkit_reference.algorithms.invariance import degree, is_shift_free
from regretkit_reference.algorithms.recurrence import Recurrence
from regretkit_reference.algorithms.signs import Signs
from regretkit_reference.formula import Call, Term, call
from regretkit_reference.formula.algebra import (
    ONE,
    ZERO,
    Part,
    distinct_parts,
    expanded,
    factors,
    linear_in,
    product_of,
    replaced,
    rewritten,
    sum_of,
    summands,
)
from regretkit_reference.formula.vocabulary import (
    COST,
    ENTRYWISE,
    LOSS,
    SHARES,
    is_vector,
    name_of,
    names_in,
    t,
    vector,
)

TOTALS = vector("total cost")


def reduced(recurrence: Recurrence, signs: Signs, binary: bool) -> Recurrence:
    """With `binary`, it plays alike only on costs of 0 or 1."""
    recurrence = _each_call(recurrence, signs, _in_standard_form)
    for change in _unnormalised, partial(_in_logarithms, binary=binary):
        for name in recurrence.start:
            recurrence = change(recurrence, name, signs.in_play(recurrence)) or recurrence
    recurrence = _each_call(recurrence, signs, _from_the_leader)
    for name in recurrence.start:
        recurrence = _without_the_loss(recurrence, name, signs) or recurrence
    in_totals = _in_totals(recurrence, signs, binary)
    return recurrence if in_totals is None else _each_call(in_totals, signs, _from_the_leader)


def is_entrywise_in_costs(x: Term) -> bool:
    """Whether an arm's entry depends on no other arm's cost."""
    calls = (part for part in distinct_parts(x) if isinstance(part, Call) and part != COST)
    return all(part.function in ENTRYWISE for part in calls if COST in names_in(part))


def _each_call(recurrence: Recurrence, signs: Signs, change: Callable[[Signs, Call], Term]) -> Recurrence:
    each = partial(change, signs.in_play(recurrence))
    return recurrence.mapped(lambda x: rewritten(x, each))


def _shares(x: Term) -> Term:
    return x if isinstance(x, Call) and x.function == SHARES else Call(SHARES, (x,))


def _in_standard_form(signs: Signs, x: Call) -> Term:
    """The ways to write an exponential become one, and so do the ways to normalise."""
    match x.function, x.arguments:
        case "**", (Call("e", ()), exponent):
            return call("exp", exponent)
        case "**", (base, exponent) if not signs.is_constant(exponent) and signs.holds(base, ">", ZERO):
            return call("exp", call("log", base) * exponent)
        case "proportional", (weights,) if signs.is_positive(weights):
            return _shares(weights)
        case "exp", (Call("-", (y, Call("log", (Call("sum_i", (weights,)),)))),) if is_vector(y):
            return _shares(weights) if weights == call("exp", y) else x
        case "/", (top, Call("sum_i", (weights,))) if is_vector(weights):
            above, below = Counter(factors(top)), Counter(factors(weights))
            return product_of([*(above - below).elements(), (_shares(weights), 1)]) if below <= above else x
    return x


def _unnormalised(recurrence: Recurrence, name: Term, signs: Signs) -> Recurrence | None:
    """A distribution that becomes a*shares(name*g) + b is kept as weights of any total.

    Normalising in every round would double the width of a ball in every round.
    """
    start, update = recurrence.start[name], recurrence.update[name]
    if not (is_vector(name) and signs.is_positive(name) and signs.is_distribution(update)):
        return None
    if not signs.holds(call("sum_i", start), "==", ONE):
        return None
    values = {name: _shares(name)}
    for part in distinct_parts(update):
        if isinstance(part, Call) and part.function == SHARES and signs.is_positive(part.arguments[0]):
            others, line = _other_factors(part.arguments[0], name), linear_in(update, part)
            if others is not None and line is not None:
                weights = product_of([(name, 1), *((replaced(x, values), power) for x, power in others)])
                a, b = (replaced(x, values) for x in line)
                mixed = _line(a, weights, ZERO if b == ZERO else b * call("sum_i", weights))
                return recurrence.with_values(values).with_state(name, name, start, mixed)
    return None


def _other_factors(x: Term, factor: Term) -> list[Part] | None:
    parts = list(factors(x))
    if (factor, 1) not in parts:
        return None
    parts.remove((factor, 1))
    return parts


def _line(a: Term, x: Term, b: Term) -> Term:
    return sum_of([(ZERO if a == ZERO else product_of([(a, 1), (x, 1)]), 1), (b, 1)])


def _in_logarithms(recurrence: Recurrence, name: Term, signs: Signs, binary: bool) -> Recurrence | None:
    """A name that is multiplied by exp(y) is its first value times the exponential of a sum of y's."""
    start, others = recurrence.start[name], _multipliers(recurrence, name, signs)
    if not others or not is_vector(name) or not signs.is_constant(start):
        return None
    logarithm = vector(f"log {name_of(name)}")
    exponents = [(_exponent(x, signs, binary), power) for x, power in others]
    if all(y is not None for y, _ in exponents):
        power, step = call("exp", logarithm), sum_of((y or ZERO, sign) for y, sign in exponents)
    elif binary and _eliminates(product_of(others), signs):
        power, step = ZERO**logarithm, COST
    else:
        return None
    changed = recurrence.with_state(name, logarithm, ZERO, logarithm + step)
    return changed.with_values({name: product_of([(start, 1), (power, 1)])})


def _multipliers(recurrence: Recurrence, name: Term, signs: Signs) -> list[Part] | None:
    """What the update multiplies the name by, up to a scale that cannot matter."""
    update = recurrence.update[name]
    if (others := _other_factors(update, name)) is not None:
        return others
    if (others := _other_factors(update, _shares(name))) is None or not signs.is_positive(name):
        return None
    readers = [*recurrence.beside(name), *(x for x, _ in others)]
    return others if all(degree(x, name) == 0 for x in readers) else None


def _exponent(factor: Term, signs: Signs, binary: bool) -> Term | None:
    if isinstance(factor, Call) and factor.function == "exp":
        return factor.arguments[0]
    if signs.holds(factor, ">", ZERO):
        return call("log", factor)
    if binary and (ends := _at_both_costs(factor, signs)) and all(map(signs.is_positive, ends)):
        right, wrong = (call("log", end) for end in ends)
        return right + (wrong - right) * COST
    return None


def _eliminates(factor: Term, signs: Signs) -> bool:
    ends = _at_both_costs(factor, signs)
    return ends is not None and signs.holds(ends[0], "==", ONE) and signs.holds(ends[1], "==", ZERO)


def _at_both_costs(x: Term, signs: Signs) -> tuple[Term, Term] | None:
    """The constants that x is at a cost of 0, and at a cost of 1."""
    low, high = replaced(x, {COST: ZERO}), replaced(x, {COST: ONE})
    return (low, high) if is_entrywise_in_costs(x) and signs.is_constant(low) else None


def _from_the_leader(signs: Signs, x: Call) -> Term:
    """Where a common factor or summand cannot matter, drop it, and keep the largest exponential at 1."""
    if x.function in ("leader", "project"):
        return Call(x.function, (product_of((each, 1) for each in _spread(x.arguments[0], signs)),))
    if x.function not in (SHARES, "proportional", "vote"):
        return x
    weights, *rest = x.arguments
    if x.function == SHARES and weights == _shares(weights):
        return weights
    kept, exponents = [], []
    for part, power in factors(weights):
        if isinstance(part, Call) and part.function == "exp" and is_vector(part):
            exponents.append((part.arguments[0], power))
        elif is_vector(part) or not (signs.is_positive(part) and signs.is_defined(part)):
            kept.append((part, power))
    if exponents:
        rate, levels = _spread(sum_of(exponents), signs)
        # Either extreme gives the same play, so a guess will do where the sign is not known.
        rises = signs.is_positive(rate) if signs.is_constant(rate) else sum(expanded(rate).values()) > 0
        kept.append((call("exp", rate * (levels - call("max_i" if rises else "min_i", levels))), 1))
    return Call(x.function, (product_of(kept), *rest))


def tilt_of(x: Term) -> tuple[Term, Term, str] | None:
    """The parts of a weight that has been put so: exp(rate*(levels - their extreme))."""
    match x:
        case Call("exp", (Call("*", (rate, Call("-", (levels, Call("min_i" | "max_i" as extreme, same))))),)):
            if same == (levels,) and is_vector(levels) and not is_vector(rate):
                return rate, levels, extreme
    return None


def _spread(x: Term, signs: Signs) -> tuple[Term, Term]:
    """A scalar and a vector whose product differs from x by the same amount at every arm."""
    parts = [(part, sign) for part, sign in summands(x) if is_vector(part) or not signs.is_defined(part)]
    if len(parts) != 1 or not is_vector(parts[0][0]):
        return ONE, sum_of(parts)
    own = list(factors(sum_of(parts)))
    scalars = [part for part in own if not is_vector(part[0])]
    rest = product_of(part for part in own if is_vector(part[0]))
    if rest == sum_of(parts):
        return ONE, rest
    rate, levels = _spread(rest, signs)
    return product_of([*scalars, (rate, 1)]), levels


def _without_the_loss(recurrence: Recurrence, name: Term, signs: Signs) -> Recurrence | None:
    """Regrets differ from totals by the learner's own loss, which is the same for every arm."""
    line = linear_in(recurrence.update[name], LOSS)
    if line is None or line[0] == ZERO or is_vector(line[0]) or not signs.is_defined(line[0]):
        return None
    changed = recurrence.with_state(name, name, recurrence.start[name], line[1])
    return changed if is_shift_free(recurrence, name) and is_shift_free(changed, name) else None


def _in_totals(recurrence: Recurrence, signs: Signs, binary: bool) -> Recurrence | None:
    """If each name gains a*c(i) + b in every round, it is its first value + a*totals + b*(t - 1)."""
    if recurrence.game == "bandit":
        return None
    values = {}
    for name, start in recurrence.start.items():
        own = linear_in(recurrence.update[name], name)
        if own is None or own[0] != ONE or (line := _linear_in_costs(own[1], signs, binary)) is None:
            return None
        if not all(signs.is_constant(x) and signs.is_defined(x) for x in (start, *line)):
            return None
        values[name] = _line(line[0], TOTALS, _line(line[1], t - 1, start))
    return Recurrence(
        recurrence.game, {TOTALS: ZERO}, replaced(recurrence.play, values), {TOTALS: TOTALS + COST}
    )


def _linear_in_costs(x: Term, signs: Signs, binary: bool) -> tuple[Term, Term] | None:
    line = linear_in(x, COST)
    if line is None and binary and (ends := _at_both_costs(x, signs)):
        return ends[1] - ends[0], ends[0]
    return line
