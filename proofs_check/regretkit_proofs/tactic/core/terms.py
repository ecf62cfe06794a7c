"""The terms of the logic, as the tactic takes them apart."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, reduce
from operator import add

from regretkit_proofs.kernel.language import (
    BINDS,
    F,
    Language,
    T,
    exposed,
    free,
    is_atom,
    mapped,
    read_term,
    t,
)
from regretkit_proofs.kernel.real.sequent import necessary
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, rewritten

P, COST, LOSS, ARM, DRAWN, U = map(
    read_term, ("p(t, i)", "c(t, i)", "loss(t)", "arm(t)", "same(i, arm(t))", "u(i)")
)
ADVICE, OUTCOME, GUESS = map(read_term, ("advice(t, i)", "outcome(t)", "guess(t)"))
U_LOG_U = read_term("when(u(i), u(i)*log(u(i)), 0)")
PATH = read_term("best_path(t - 1)")  # the arm of the best sequence in round t
BEST = read_term("argmin_i(sum_t(T, c(t, i)))")


def above_zero(x: Term) -> Comparison:
    return Comparison(ZERO, "<", x)


def at_most(low: Term, high: Term, strict: bool = False) -> Comparison:
    return Comparison(low, "<" if strict else "<=", high)


def equal(left: Term, right: Term) -> Comparison:
    return Comparison(left, "==", right)


def excess(comparison: Comparison) -> Term:
    """What the comparison says is at most 0."""
    rising = comparison.ascending()
    return rising.left if rising.right == ZERO else rising.left - rising.right


def total(summands: Iterable[Term]) -> Term:
    kept = [x for x in summands if x != ZERO]
    return reduce(add, kept) if kept else ZERO


def times(scale: Term, x: Term) -> Term:
    return x if scale == ONE else scale if x == ONE else scale * x


def over_arms(x: Term) -> Term:
    return call("sum_i", x)


def over_rounds(x: Term, last: Term = T) -> Term:
    return call("sum_t", last, x)


def named(x: Term) -> Term:
    """An atom that equals x, so that neither sums nor arithmetic take it apart."""
    return call("when", 1, x, 0)


def is_named(x: Term) -> bool:
    return is_call(x, "when") and arguments(x)[0] == ONE


def without_names(x: Term) -> Term:
    return rewritten(x, lambda part: arguments(part)[1] if is_named(part) else part)


def is_call(x: Term, *functions: str) -> bool:
    return isinstance(x, Call) and x.function in functions


def body(x: Term) -> Term:
    """What an operator or a function of one argument acts on."""
    return arguments(x)[-1]


@lru_cache(maxsize=2**14)
def on_arm(x: Term) -> bool:
    return "i" in free(x)


@lru_cache(maxsize=2**14)
def in_round(x: Term) -> bool:
    return "t" in free(x)


@lru_cache(maxsize=2**14)
def unknowns(x: Term | Comparison) -> tuple[Term, ...]:
    """The symbols and atoms that real arithmetic sees, from left to right."""
    return tuple(dict.fromkeys(part for part in exposed(x) if isinstance(part, Symbol) or is_atom(part)))


def atoms(x: Term | Comparison) -> list[Term]:
    return [each for each in unknowns(x) if isinstance(each, Call)]


def mentions(x: Term, *functions: str) -> bool:
    return any(is_call(part, *functions) for part in distinct_parts(x))


def put(x: F, /, **values: Term) -> F:
    """For free symbols."""
    return mapped(x, lambda side: Language({}).substitute(side, values))


def swapped(x: F, values: Mapping[Term, Term]) -> F:
    """For subterms, except under an operator that binds a variable of theirs."""

    def visit(part: Term, inside: Mapping[Term, Term]) -> Term:
        if part in inside or not isinstance(part, Call) or not inside:
            return inside.get(part, part)
        if part.function in BINDS:
            head = (visit(each, inside) for each in part.arguments[:-1])
            unbound = {old: new for old, new in inside.items() if BINDS[part.function] not in free(old)}
            return call(part.function, *head, visit(body(part), unbound))
        return call(part.function, *(visit(each, inside) for each in part.arguments))

    return mapped(x, lambda side: visit(side, values))


def outwardly_swapped(x: F, values: Mapping[Term, Term]) -> F:
    """For subterms outside every atom."""

    def visit(part: Term) -> Term:
        if part in values or is_atom(part) or not isinstance(part, Call):
            return values.get(part, part)
        return call(part.function, *map(visit, part.arguments))

    return mapped(x, visit)


def earlier(x: F) -> F:
    return put(x, t=t - 1)


def is_difference(x: Term) -> bool:
    """Whether it names some term's change in one round."""
    change = arguments(x)[1] if is_named(x) else x
    return is_named(x) and is_call(change, "-") and earlier(arguments(change)[0]) == body(change)


def needs(x: Term | Comparison) -> Iterator[Comparison]:
    """Enough for x to be defined, inner parts first."""
    for part in dict.fromkeys(exposed(x)):
        match part:
            case Call("**", (base, power)) if not isinstance(power, Number):
                yield above_zero(base)
            case _:
                yield from necessary(part)


class Names:
    """A symbol for each unknown, numbered as the kernel numbers them."""

    def __init__(self, formulas: Iterable[Term | Comparison] = ()) -> None:
        self.symbols: dict[Term, Term] = {}
        for each in formulas:
            self.learn(each)

    def learn(self, x: Term | Comparison) -> None:
        for each in unknowns(x):
            self.symbols.setdefault(each, Symbol(f"x{len(self.symbols)}"))

    def abstract(self, x: F) -> F:
        self.learn(x)
        return outwardly_swapped(x, self.symbols)

    def concrete(self, x: F) -> F:
        return outwardly_swapped(x, {symbol: each for each, symbol in self.symbols.items()})


def feedback_in(x: Term) -> list[Term]:
    """The costs of this round that x mentions."""
    return [part for part in distinct_parts(x) if part in (COST, LOSS) or is_call(part, "estimate", "arm")]
