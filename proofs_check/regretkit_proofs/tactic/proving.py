"""From a claim about a rule to a derivation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from regretkit_proofs.kernel import Derivation
from regretkit_proofs.kernel.language import K
from regretkit_proofs.tactic import bounding, groundwork, squares
from regretkit_proofs.tactic.conclusion import Target
from regretkit_proofs.tactic.knowledge import by_cases
from regretkit_proofs.tactic.one_arm import with_one_arm
from regretkit_proofs.tactic.potentials import potentials
from regretkit_proofs.tactic.terms import is_named
from regretkit_proofs.tactic.workspace import DEAD_ENDS, Fact, Workspace
from regretkit_proofs.theorems.proof import Proof, Stuck
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Comparison, Term, term
from regretkit_reference.formula.algebra import ZERO

SEVERAL = Comparison(K, ">=", term(2))
MAX_TRIES = 4  # of the bounds from one potential that seem to do


def derivation_of(claim: Claim, budget: Budget) -> Derivation:
    """Raises `Stuck` or `Undecided`."""
    proof = Proof(claim, budget, {})
    work, reached = groundwork.grounded(proof)
    fact = _claim(Target(work))
    return proof.derivation(*reached, groundwork.restated(work, fact, work.setting.goals[-1].conditions))


def _claim(whole: Target) -> Fact:
    if whole.cost is not None and whole.follows(None):
        with suppress(*DEAD_ENDS):
            return whole.concluded(whole.work)
    for hypotheses in _regimes(whole):
        with suppress(*DEAD_ENDS):
            target = (
                Target(groundwork.workspace(whole.work.proof, hypotheses, whole.work))
                if hypotheses
                else whole
            )
            return _in_each_case(whole, whole.work, _by_a_bound(target), hypotheses)
    raise Stuck("no potential gives the claim")


def _regimes(whole: Target) -> Iterator[list[Comparison]]:
    """Conditions on the parameters that may be assumed, since the claim is plain where they fail."""
    work, points = whole.work, whole.points
    hard = whole.outcomes(None).broken(Comparison(whole.excess, whole.relation, ZERO))
    several = points.met(SEVERAL)
    candidates = [each for each in groundwork.simple_conditions(work.proof) if each not in work.standing]
    free = [each for each in candidates if not (points.broken(each) & several).any()]
    first = [SEVERAL, *free] if free or groundwork.vanishes_with_one_arm(work) else []
    yield first
    more = [
        each for each in candidates if each not in free and not (points.broken(each) & hard & several).any()
    ]
    if more:
        yield [*first, *more]


def _by_a_bound(target: Target) -> Fact:
    work = target.work
    work.features = [x for x in target.summands if is_named(x)]
    for bounds in (squares.bounds(target), *(bounding.bounds(target, each) for each in potentials(work))):
        tries, seen = 0, set[Term]()
        with suppress(*DEAD_ENDS):
            for bound in bounds:
                if bound.ceiling not in seen and target.follows(bound.ceiling):
                    seen.add(bound.ceiling)
                    with suppress(*DEAD_ENDS):
                        return target.concluded(work, bound.ceiling, bound.proof())
                    if (tries := tries + 1) == MAX_TRIES:
                        break
    raise Stuck("no potential gives the claim")


def _in_each_case(whole: Target, work: Workspace, fact: Fact, hypotheses: Sequence[Comparison]) -> Fact:
    """Be rid of the fact's hypotheses: prove each, or show the claim where it fails."""
    work = work.assuming(*whole.premises)
    used = [each for each in hypotheses if each in fact.conditions or each == SEVERAL]
    if not any(each in fact.conditions for each in used):
        return work.settled(fact)
    case, *rest = used
    if whole.points.where([each for each in work.standing if each not in whole.premises]).holds(case):
        return _in_each_case(whole, work, fact, rest)

    def side(inner: Workspace) -> Fact:
        if case in inner.standing:
            return _in_each_case(whole, inner, fact, rest)
        return with_one_arm(whole, inner) if case == SEVERAL else whole.concluded(inner)

    return by_cases(work, case, side)
