"""The search for a refutation: drop facts, split, and eliminate unknowns, until an identity ends it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretkit_proofs.kernel.real.refutation import Ring, Use, primitive
from regretkit_proofs.kernel.real.sequent import gap
from regretkit_proofs.prover.polynomials.branch import Branch, NoMethod, by_cases
from regretkit_proofs.prover.polynomials.elimination import by_factoring, by_pairing_bounds, by_solving
from regretkit_proofs.prover.polynomials.facts import Clause, Facts, Known, Refutation, Summand, summed
from regretkit_proofs.prover.polynomials.identities import FEW, absurdity, products
from regretkit_proofs.prover.polynomials.ranges import by_ranges
from regretkit_proofs.prover.polynomials.rounding import by_rounding
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Call, Number

MAX_FACTS = 300  # along one branch, which is taken to have no end if it gathers more


def refutation(ring: Ring, budget: Budget) -> Refutation:
    """Of the ring's system. Raises `NoMethod`, or `OutOfTime`."""
    facts, clauses = [], []
    for number, cases in enumerate(ring.system.clauses):
        clause = Clause(number, [])
        origin = clause if len(cases) == 1 else ()
        clause.cases = [[Known(*ring.fact(each), origin) for each in case] for case in cases]
        if len(cases) == 1:
            facts += clause.cases[0]
        else:
            clauses.append(clause)
    at, squares = Branch(ring, budget, _refuted), list(_written_squares(ring))
    return (at.plainly_refuted(*facts, *squares) if squares else None) or at.refuted(*facts, clauses=clauses)


def _written_squares(ring: Ring) -> Iterator[Known]:
    """They are hard to find again once they are multiplied out."""
    comparisons = [each for clause in ring.system.clauses for case in clause for each in case]
    for part in dict.fromkeys(part for each in comparisons for part in gap(each).parts()):
        match part:
            case Call("**", (Call() as base, Number(power))) if power and power % 2 == 0:
                if root := primitive(ring.expanded(base ** (power / 2))):
                    yield summed([Summand(ring.one, (), root)])


def _refuted(at: Branch, facts: Facts, clauses: Sequence[Clause]) -> Refutation:
    if found := at.plainly_refuted(*facts):
        return found
    facts = [fact for fact in facts if fact.degree]
    at = replace(at, earlier=list(dict.fromkeys([*at.earlier, *facts])))
    if len(at.earlier) > MAX_FACTS or not (facts or clauses):
        raise NoMethod
    answer = at.ask(*facts, *clauses)
    if answer.status == "sat":
        return by_rounding(at, facts, clauses, answer.point)
    if answer.status == "unsat":
        facts, clauses = _needed(at, facts, clauses)
    if clauses:
        first, *rest = clauses
        return by_cases(Use(first.number), first.cases, lambda case: at.refuted(*facts, *case, clauses=rest))
    return (
        absurdity(products(facts, slack=0, limit=FEW), at.budget)
        or absurdity(products(facts, slack=1, limit=FEW // 2), at.budget)
        or by_factoring(at, facts)
        or by_solving(at, facts, degree=1)
        or by_pairing_bounds(at, facts)
        or by_solving(at, facts, degree=2)
        or by_ranges(at, facts)
    )


def _needed(at: Branch, facts: Facts, clauses: Sequence[Clause]) -> tuple[list[Known], list[Clause]]:
    """Some that still conflict. The bulkiest are dropped first."""
    kept: list[Known | Clause] = [*sorted(facts, key=lambda fact: fact.size), *clauses]
    for step in (6, 1) if len(kept) > 12 else (1,):
        for end in range(len(kept), 0, -step):
            rest = kept[: max(0, end - step)] + kept[end:]
            if rest and at.conflict(*rest):
                kept = rest
    return [x for x in kept if isinstance(x, Known)], [x for x in kept if isinstance(x, Clause)]
