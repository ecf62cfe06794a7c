"""Proofs by cases: on a comparison, on a conditional, or on something that is 0 or 1."""

from collections.abc import Callable, Sequence

from regretkit_proofs.kernel.derivation import Inference
from regretkit_proofs.tactic.core.arithmetic import assumption, simplified
from regretkit_proofs.tactic.core.terms import U, equal
from regretkit_proofs.tactic.core.workspace import CitedFact, Workspace
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments


def by_cases(work: Workspace, case: Comparison, proof: Callable[[Workspace], CitedFact]) -> CitedFact:
    sides = []
    for each in (case, case.negated()):
        inner = work.assuming(each)
        inner.outside_the_case = work
        inner.lemmas += simplified(work, assumption(each))
        fact = inner.settled(proof(inner))
        if each not in fact.conditions:
            return fact
        sides.append(fact)
    both = work.cite(Inference("cases", "", tuple(each.citation for each in sides)))
    return work.step(both.statement, "in either case", [both])


InACase = Callable[[Workspace, CitedFact], CitedFact]  # it gets an equation for what was split on


def by_branches(work: Workspace, choice: Term, proof: InACase) -> CitedFact:
    taken = Comparison(arguments(choice)[0], ">", ZERO)

    def in_one_case(inner: Workspace) -> CitedFact:
        return proof(inner, inner.branch(choice, taken in inner.standing))

    is_settled = taken in work.standing or taken.negated() in work.standing
    return in_one_case(work) if is_settled else by_cases(work, taken, in_one_case)


def for_each_value(work: Workspace, bit: Term, proof: InACase) -> CitedFact:
    zero, one = equal(bit, ZERO), equal(bit, ONE)

    def in_one_case(inner: Workspace) -> CitedFact:
        if zero in inner.standing:
            return proof(inner, inner.assumed(zero))
        facts = [inner.assumed(zero.negated()), inner.show(equal(bit**2, bit))]
        return proof(inner, inner.known(one) or inner.step(one, "it is 0 or 1", facts))

    return by_cases(work, zero, in_one_case)


def by_the_sign_of_u(
    work: Workspace, proof: Callable[[Workspace, Sequence[CitedFact]], CitedFact]
) -> CitedFact:
    """Where u is not positive, `proof` gets the equation u == 0."""
    positive = Comparison(U, ">", ZERO)

    def in_one_case(inner: Workspace) -> CitedFact:
        if positive in inner.standing:
            return proof(inner, [])
        facts = [inner.assumed(positive.negated()), inner.fact("u is not negative")]
        return proof(inner, [inner.step(equal(U, ZERO), "no share is negative", facts)])

    return by_cases(work, positive, in_one_case)
