"""Putting a known theorem into a proof: from its written derivation, or else from the tactic's."""

from dataclasses import replace
from importlib import import_module

from regretkit_proofs.drafting.proof import Proof, Stuck
from regretkit_proofs.kernel.derivation import Citation, Derivation
from regretkit_proofs.tactic.proving import Attempt, attempt
from regretkit_proofs.tactic.setup.opening import grounded
from regretkit_proofs.theorems import lower_bounds
from regretkit_proofs.theorems.library import KnownTheorem, theorems_of
from regretkit_reference.claim import LOWER_BOUNDS, Claim, Hints
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.formula.vocabulary import is_timed

_found: list[Derivation] = []  # by the tactic, in this process


def opening(proof: Proof) -> list[int]:
    """The steps which show that the claim's rule, or a lower bound's adversary, is defined and legal."""
    goals = [each.statement for each in proof.checker.setting.goals[:-1]]
    if proof.claim.algorithm in LOWER_BOUNDS:
        return [lower_bounds.allowed(proof, each) for each in goals if not proof.claim.quantities(each)]
    return grounded(proof)[1] if goals else []


def of_its_own(theorem: KnownTheorem, claim: Claim) -> tuple[Proof, Citation]:
    """A proof of nothing but the theorem, in the setting of one of its claims."""
    proof = Proof(claim, UNLIMITED, lower_bounds.moves(theorem.entry.strategy, claim))
    opening(proof)
    return proof, cited(theorem, proof)


def cited(theorem: KnownTheorem, proof: Proof) -> Citation:
    if theorem.entry.derivation is None:
        return proof.include(_by_the_tactic(_in_the_setting(theorem, proof.claim), proof.budget))
    module, function = theorem.entry.derivation.split(".")
    citation: Citation = getattr(import_module(f"{__package__}.{module}"), function)(proof)
    return citation


def _in_the_setting(theorem: KnownTheorem, claim: Claim) -> Claim:
    """The kernel has a symbol for a constant parameter, so only a schedule calls for a proof of its own."""
    own = theorem.claims[0]
    if not (schedules := {name: formula for name, formula in claim.parameters.items() if is_timed(formula)}):
        return own
    variables = claim.own_variables & {symbol for each in schedules.values() for symbol in each.symbols()}
    given = (*theorem.bound.conditions, *(each for each in claim.conditions if each.symbols() & variables))
    return replace(
        claim, statement=theorem.bound.statement, given=given, parameters=schedules, hints=own.hints
    )


def attempted(claim: Claim, budget: Budget) -> Attempt:
    """By the tactic. A claim with no hints borrows those of its rule's theorems, its own if it is one."""
    own = theorems_of(claim.known_as) if claim.rule is not None and claim.known_as is not None else ()
    hinted = (each.claims[0] for each in own if each.entry.proof)
    lenders = [each for each in hinted if _is_from_below(each) == _is_from_below(claim)]
    if claim.hints != Hints() or not lenders:
        return attempt(claim, budget)
    same = [each for each in lenders if each.statement == claim.statement]
    found = attempt(replace(claim, hints=(same or lenders)[0].hints), budget.share(1 if same else 2 / 3))
    return Attempt(found.derivation) if found.derivation else attempt(claim, budget)


def _is_from_below(claim: Claim) -> bool:
    """Whether its greater side alone has quantities, as in regret >= 0."""
    rising = claim.statement.ascending()
    return bool(claim.quantities(rising.right)) and not claim.quantities(rising.left)


def _by_the_tactic(claim: Claim, budget: Budget) -> Derivation:
    derivation = next((each for each in _found if each.claim == claim), None)
    if derivation is None:
        if (derivation := attempted(claim, budget).derivation) is None:
            raise Stuck(f"the tactic did not prove {claim.statement}")
        _found.append(derivation)
    return derivation
