"""Tactics that rearrange: identities, factors, and sums of givens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretkit_proofs.kernel.real.normal_form import Ratio
from regretkit_proofs.kernel.real.rules import Bisection, Cases, Replace, Rewrite
from regretkit_proofs.kernel.real.sequent import ZERO, gap
from regretkit_proofs.prover.arithmetic import joining
from regretkit_proofs.prover.forms import atoms, quotient
from regretkit_proofs.prover.situation import ProofPlan, Situation, View, at_least_zero
from regretkit_proofs.prover.solving import linear
from regretkit_reference.formula import Comparison, Number, Symbol, Term, term


def constants(at: Situation) -> Iterator[ProofPlan]:
    if not at.names:
        yield ProofPlan(Bisection())
        yield ProofPlan(Bisection(bits=4096))


def restatement(at: Situation) -> Iterator[ProofPlan]:
    """A linear goal in one variable that one given implies."""
    if len(at.names) == 1 and at.sequent.goal.relation != "==" and (line := linear(at.gap, at.names[0])):
        for fact in _inequalities(at):
            if len(fact.symbols()) == 1 and (other := linear(gap(fact), at.names[0])):
                match (*line, *other):
                    case Number(a), Number(r), Number(b), Number(s) if a / b > 0 and a * (s - r) >= 0:
                        if at.sequent.goal.relation == "<=" or fact.relation == "<" or s != r:
                            multiple = gap(fact) if a == b else term(a / b) * gap(fact)
                            yield ProofPlan(Rewrite(str(multiple if s == r else multiple + a * (s - r))))


def identity(at: Situation) -> Iterator[ProofPlan]:
    if at.view.ratios[0].constant is not None:
        yield ProofPlan(at.view.rewrite(at.view.term(at.view.ratios[0])))


def tidying(at: Situation) -> Iterator[ProofPlan]:
    """Take the normal form where it has fewer variables or atoms, as after putting 0 for a variable."""
    if not at.view.case:
        value = at.view.term(at.view.ratios[0])
        shorter = len(str(value)) < len(str(at.gap))
        if value.symbols() < set(at.names) or (shorter and len(atoms(value)) < len(atoms(at.gap))):
            yield ProofPlan(at.view.rewrite(value))


def equalities(at: Situation) -> Iterator[ProofPlan]:
    """Eliminate a variable that a given fixes."""
    for fact in at.relevant:
        if fact.relation == "==":
            names = sorted(fact.symbols())
            names.sort(
                key=lambda name: (Symbol(name) not in (fact.left, fact.right), name in at.sequent.integers)
            )
            for name in names:
                if (line := linear(gap(fact), name)) and at.evident(Comparison(ZERO, "!=", line[0])):
                    yield ProofPlan(Replace(name, str(line[1])))
                    return


def pinned(at: Situation) -> Iterator[ProofPlan]:
    """Eliminate a variable whose bounds meet."""
    for name in at.names:
        lows, highs = (
            {bound.end for bound in at.bounds(name) if bound.upper == side} for side in (False, True)
        )
        for end in sorted(lows & highs, key=str)[:1]:
            yield ProofPlan(Replace(name, str(end)))


def relations(at: Situation) -> Iterator[ProofPlan]:
    """An equality is two inequalities, and != is one of two."""
    goal = at.sequent.goal
    if goal.relation == "==":
        yield joining([replace(goal, relation="<="), replace(goal, relation=">=")], [goal.left, goal.right])
    elif sign := at.region.sign(at.gap):
        yield joining([replace(goal, relation="<" if sign > 0 else ">")], [goal.left, goal.right])
    else:
        cuts = (f"{name} <= {end}" for name in at.names for end in at.holes(name) if at.inside(name, end))
        if cut := next(cuts, None):
            yield ProofPlan(Cases(cut))


def signs(at: Situation) -> Iterator[ProofPlan]:
    """Split where an absolute value, a minimum or a power changes its form."""
    if at.view.case:
        yield ProofPlan(Cases(str(at.view.case)))


def factors(at: Situation) -> Iterator[ProofPlan]:
    """Show each factor's sign."""
    view = at.view
    scale, found = view.factors(view.ratios[0])
    if mixed := [factor for factor, count in found if not view.sign(factor) and (count % 2 or at.strict)]:
        yield ProofPlan(Cases(str(at_least_zero(view.expanded(min(mixed, key=len))))))
        return
    signed, lemmas = [], []
    for factor, count in found:
        sign = view.sign(factor) or 1
        scale *= sign ** abs(count)
        signed.append((view.expanded(factor * sign), count))
        if count % 2 or at.strict:
            lemmas.append(at_least_zero(signed[-1][0], at.strict or count < 0))
    if scale > 0 and (value := quotient(scale, signed)) != at.gap:
        alone = len(signed) == 1 and signed[0][1] == 1
        yield at.using([] if alone else lemmas, ProofPlan(view.rewrite(value)))


def easy_factors(at: Situation) -> Iterator[ProofPlan]:
    """As `factors`, unless one hard factor is left: other tactics choose a better multiple of that."""
    view = at.view
    hard = [factor for factor in view.zeros(at.core) if atoms(view.expanded(factor))]
    inner = [view.atoms[index] for factor in hard for index in view.present(factor)]
    plain = all(kind == "exp" and not atoms(view.term(operands[0])) for kind, operands, _ in inner)
    if len(hard) != 1 or len(hard[0]) == 1 or plain or view.expanded(hard[0]).symbols() < set(at.names):
        yield from factors(at)


def subtracting(at: Situation, view: View, fact: Comparison, scale: Ratio, rest: Term) -> Iterator[ProofPlan]:
    """The gap is `scale` times the gap of a fact, plus a rest; and each of these is positive."""
    times = view.term(scale)
    for strict_rest in (True, False) if at.strict else (False,):
        lemmas = [at_least_zero(times, at.strict and not strict_rest), at_least_zero(rest, strict_rest)]
        if (strict_rest or not at.strict or fact.relation == "<") and all(map(at.region.plausible, lemmas)):
            if strict_rest and fact.relation == "<" and at.region.plausible(Comparison(rest, "==", ZERO)):
                continue
            yield at.using(lemmas, ProofPlan(view.rewrite(times * gap(fact) + rest)))
            return


def cancellations(at: Situation, facts: Sequence[Comparison]) -> list[ProofPlan]:
    """Plans that cancel an atom of the gap against one of the facts. Those that leave least come first."""
    found = []
    for fact in facts:
        view = View([at.gap, gap(fact)], at.region)
        (goal, known), seen = view.ratios, []
        for index in view.present(goal.top):
            ours, theirs = view.coefficients(goal.top, index), view.coefficients(known.top, index)
            below = index in view.present(goal.bottom * known.bottom)
            if theirs and max(ours) == max(theirs) and not below and view.atom_term(index).symbols():
                scale = Ratio(ours[max(ours)] * known.bottom, theirs[max(ours)] * goal.bottom)
                if scale not in seen:
                    seen.append(scale)
                    rest = view.algebra.reduced(goal - scale * known)
                    found += [
                        (len(rest.top), plan) for plan in subtracting(at, view, fact, scale, view.term(rest))
                    ]
    return [plan for _, plan in sorted(found, key=lambda pair: pair[0])]


def _inequalities(at: Situation) -> list[Comparison]:
    return [fact for fact in at.relevant if fact.relation in ("<", "<=") and fact.symbols() & set(at.names)]


def chained(at: Situation) -> Iterator[ProofPlan]:
    """Replace a variable, such as `regret`, by a given that bounds it in terms of others."""
    facts = []
    for name in at.names:
        shared = [fact for fact in _inequalities(at) if name in fact.symbols() and len(fact.symbols()) > 1]
        if shared and linear(at.gap, name):
            facts += [fact for fact in shared if linear(gap(fact), name)]
    yield from cancellations(at, list(dict.fromkeys(facts)))[:2]


def givens(at: Situation) -> Iterator[ProofPlan]:
    yield from cancellations(at, _inequalities(at))[:3]


def coefficients(at: Situation) -> Iterator[ProofPlan]:
    """The gap is a*z + b, where z is positive and has variables of its own; and so are a and b."""
    view, goal = at.view, at.view.ratios[0]
    present = view.present(goal.top * goal.bottom)
    for index in view.present(goal.top) if len(at.names) > 1 else ():
        at.region.budget.check()
        z, found = view.atom_term(index), view.coefficients(goal.top, index)
        shared = any(z.symbols() & view.atom_term(other).symbols() for other in present if other != index)
        if z.symbols() and not shared and found.keys() == {0, 1} and index not in view.present(goal.bottom):
            fact, rest = at_least_zero(z), view.term(Ratio(found[0], goal.bottom))
            if at.region.plausible(fact):
                for plan in subtracting(at, view, fact, Ratio(found[1], goal.bottom), rest):
                    yield at.using([fact], plan)
                    return
