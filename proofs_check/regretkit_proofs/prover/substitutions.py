"""Tactics that change a variable."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, count

from regretkit_proofs.kernel.real.rules import Instantiation
from regretkit_proofs.kernel.real.sequent import ZERO, gap
from regretkit_proofs.prover.forms import atoms
from regretkit_proofs.prover.situation import ProofPlan, Situation, View, at_least_zero, texts
from regretkit_proofs.prover.solving import linear
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, call, term
from regretkit_reference.formula.terms import Relation


def _fresh(at: Situation) -> Symbol:
    names, taken = chain("uvwz", (f"u{n}" for n in count())), at.region.names | at.stated
    return Symbol(next(name for name in names if name not in taken))


def _changing(at: Situation, name: str, new: Term, old: Term) -> ProofPlan:
    """State the goal for u = new(variable), where the variable is old(u)."""
    u = _fresh(at)
    old = old.substitute({name: u})
    given = [fact for fact in at.relevant if name not in fact.symbols()]
    if at.region.plausible(at_least_zero(new, strict=True)):
        given.append(at_least_zero(u, strict=True))
    for end, _, fact in at.bounds(name):
        image = new.substitute({name: end})
        if all(value.is_finite() for value in at.region.values(image)) and (
            sign := at.region.sign(new - image)
        ):
            view = View([image], at.region)
            image = view.term(view.ratios[0])
            given.append(
                Comparison(image, fact.relation, u) if sign > 0 else Comparison(u, fact.relation, image)
            )
    return _instance(at, at.gap.substitute({name: old}), given, u, new)


def _instance(at: Situation, value: Term, given: Sequence[Comparison], u: Symbol, new: Term) -> ProofPlan:
    """Show that `value` is positive in general; at u = new it is the gap."""
    step = Instantiation(
        str(at_least_zero(value, at.strict)), texts(list(dict.fromkeys(given))), ((u.name, str(new)),)
    )
    back = value.substitute({u.name: new})
    return ProofPlan(step, ProofPlan(View([at.gap, back], at.region).rewrite(back)))


def from_infinity(at: Situation) -> Iterator[ProofPlan]:
    """Bring a variable's infinite end to 0, where the goal can be started from."""
    view = at.view
    for name in sorted(at.stated.intersection(at.names)):
        x, closed = Symbol(name), {bound.upper for bound in at.bounds(name)}
        moving = view.moving(at.core.top, name)
        exps = [
            part for part in atoms(view.term(at.core)) if isinstance(part, Call) and part.function == "exp"
        ]
        straight = [linear(part.arguments[0], name) for part in exps if name in part.symbols()]
        for way in [way for way in (1, -1) if (way > 0) not in closed]:
            far = x if way > 0 else -x
            if straight:
                if all(line and not line[0].symbols() for line in straight) and x not in map(
                    view.atom_term, moving
                ):
                    yield _changing(at, name, call("exp", -x if way > 0 else x), -call("log", x) * way)
            elif at.region.plausible(at_least_zero(far, strict=True)):
                yield _changing(at, name, 1 / far, term(way) / x)
            elif at.region.plausible(at_least_zero(far + 1, strict=True)):
                yield _changing(at, name, 1 / (far + 1), (1 / x - 1) * way)


def _operands(at: Situation) -> Iterator[tuple[Term, str, Term]]:
    """Each operand in several variables, one in which it is linear, and that one in terms of the operand."""
    for part in dict.fromkeys(u for atom in atoms(at.gap) if isinstance(atom, Call) for u in atom.arguments):
        for name in sorted(part.symbols() & at.stated) if len(part.symbols()) > 1 else ():
            if line := linear(part, name):
                yield part, name, Symbol(name) / line[0] + line[1]
                break


def renaming(at: Situation) -> Iterator[ProofPlan]:
    """Take an operand, such as eta*x, as a variable in place of x."""
    for part, name, old in _operands(at):
        if (line := linear(part, name)) and at.region.plausible(Comparison(ZERO, "!=", line[0])):
            yield _changing(at, name, part, old)


def single_variable(at: Situation) -> Iterator[ProofPlan]:
    """Where all the variables enter through one operand, state the goal for that alone."""
    for part, name, old in _operands(at):
        u, others = _fresh(at), dict.fromkeys(set(at.names) - {name}, 1)
        value = at.gap.substitute({name: old.substitute({name: u})}).substitute(others)
        back = value.substitute({u.name: part})
        if at.region.defined(back) and at.region.plausible(Comparison(back, "==", at.gap)):
            yield _instance(at, value, _numeric_bounds(at, part, u, value), u, part)


def _numeric_bounds(at: Situation, part: Term, u: Symbol, value: Term) -> list[Comparison]:
    """The tightest that seem to hold, among the numbers in the givens and those close kin to them."""
    written = {p.value for fact in at.relevant for p in gap(fact).parts() if isinstance(p, Number)}
    ends = sorted(
        {way * c + shift for c in (*written, Fraction(0), Fraction(1)) for way in (1, -1) for shift in (0, 1)}
    )

    def relation(end: Fraction) -> Relation:
        """Samples seldom land on an end, so it is left out only where the goal needs that."""
        there = value.substitute({u.name: end})
        return (
            "<=" if at.region.defined(there) and at.region.plausible(at_least_zero(there, at.strict)) else "<"
        )

    lows = (Comparison(term(end), relation(end), u) for end in reversed(ends))
    highs = (Comparison(u, relation(end), term(end)) for end in ends)
    found = (
        next((b for b in side if at.region.plausible(b.substitute({u.name: part}))), None)
        for side in (lows, highs)
    )
    return [bound for bound in found if bound]
