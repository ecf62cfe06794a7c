"""From theorems to a claim: choose them, split on their conditions, and leave the rest to the prover."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from regretkit_proofs import prover
from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof, Stuck
from regretkit_proofs.kernel import Derivation, Rejected
from regretkit_proofs.kernel.derivation import Citation, ProofStep
from regretkit_proofs.theorems import arm_by_arm, lower_bounds
from regretkit_proofs.theorems.bounds import theorems_for
from regretkit_proofs.theorems.citing import cited, opening
from regretkit_proofs.theorems.library import KnownTheorem
from regretkit_proofs.theorems.selection import AssumedValues
from regretkit_reference.claim import LOWER_BOUNDS, MEANS, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided
from regretkit_reference.formula import Call, Comparison
from regretkit_reference.formula.algebra import distinct_parts

Conditions = tuple[Comparison, ...]
_DEFINED = ("mistakes", "regret", "pseudo_regret")  # from the cost and the best arm's


def derivation_of(claim: Claim, budget: Budget) -> Derivation | None:
    if claim.algorithm is None:
        certificate = prover.derive(claim.statement, claim.given, frozenset(), budget)
        return None if certificate is None else Derivation.of_inequality(claim, certificate)
    known = list(theorems_for(claim))
    theorems = [each for each in known if each.claims[0].is_classic and claim.is_classic]
    for strategy in dict.fromkeys(each.entry.strategy for each in theorems):
        with suppress(Stuck, Rejected, Undecided):
            proof = Proof(claim, budget, lower_bounds.moves(strategy, claim))
            return _conclude(proof, [each for each in theorems if each.entry.strategy in (None, strategy)])
    by_gaps = [each for each in known if _is_by_gaps(each, claim)]
    for theorem in sorted(
        by_gaps, key=lambda x: len(_functions(x.bound.statement) ^ _functions(claim.statement))
    ):
        with suppress(Stuck, Rejected, Undecided):
            proof = Proof(claim, budget, lower_bounds.moves(theorem.entry.strategy, claim))
            reached = opening(proof)
            return proof.derivation(*reached, arm_by_arm.corollary(proof, cited(theorem, proof)))
    return None


def _is_by_gaps(theorem: KnownTheorem, claim: Claim) -> bool:
    """Whether the theorem bounds what the claim does, in terms of the gaps."""
    goal, own = claim.statement.ascending(), theorem.claims[0]
    alike = goal.relation in ("<", "<=") and goal.left == own.statement.left
    return alike and MEANS in distinct_parts(*own.form.terms) and theorem.entry.derivation is not None


def _functions(statement: Comparison) -> set[str]:
    """Two bounds that use the same ones are likely to be of one kind."""
    return {x.function for x in distinct_parts(statement.left, statement.right) if isinstance(x, Call)}


def _conclude(proof: Proof, theorems: Sequence[KnownTheorem]) -> Derivation:
    """Reach each of the kernel's goals, of which the claim is the last."""
    *others, (statement, assumed) = proof.checker.setting.goals
    if not AssumedValues(proof.claim, assumed).suffice(theorems, statement):
        raise Stuck(f"the theorems do not imply {statement}")
    reached = opening(proof)
    for premise, conditions in others if proof.claim.algorithm in LOWER_BOUNDS else ():
        if proof.claim.quantities(premise):
            reached.append(_show(proof, theorems, premise, conditions, "the adversary meets the assumption"))
    return proof.derivation(*reached, _show(proof, theorems, statement, assumed, "the claim"))


def _show(
    proof: Proof, theorems: Sequence[KnownTheorem], goal: Comparison, assumed: Conditions, reason: str
) -> int:
    if parts := _conjuncts(goal):
        shown = tuple(_show(proof, theorems, each, assumed, "one of the two bounds") for each in parts)
        opaque = tuple(x for each in parts for x in (each.left, each.right))
        return proof.add(ProofStep(goal, reason, shown, assumed, opaque))
    samples = AssumedValues(proof.claim, assumed)
    theorems = [each for each in theorems if not any(c.negated() in assumed for c in each.bound.conditions)]
    for chosen in samples.choices(theorems, goal):
        if (split := samples.doubtful(chosen)) is not None:
            cases = [(*assumed, each) for each in (split, split.negated())]
            sides = [_show(proof, theorems, goal, each, "in this case") for each in cases]
            return proof.add(ProofStep(goal, reason, (by.cases(*sides),), assumed))
        citations: list[Citation] = [cited(each, proof) for each in chosen]
        if (same := proof.find(goal, assumed)) is not None:
            return same
        mentioned = proof.claim.quantities(goal, *assumed, *(each.bound.statement for each in chosen))
        if len(mentioned) > 1:
            citations[:0] = [
                by.fact(name) for name in _DEFINED if name in mentioned & proof.checker.setting.facts.keys()
            ]
        with suppress(Stuck):
            return proof.add(
                ProofStep(goal, reason, tuple(citations), assumed), proof.budget.share(1 / 2, at_most=20)
            )
        proof.budget.check()
    raise Stuck(f"the theorems do not give {goal}")


def _conjuncts(goal: Comparison) -> list[Comparison]:
    """x <= min(a, b) is two claims, which may need different theorems."""
    match goal.relation, goal.right:
        case ("<" | "<=", Call("min", parts)) | (">" | ">=", Call("max", parts)):
            return [replace(goal, right=part) for part in parts]
    return []
