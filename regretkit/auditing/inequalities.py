"""Claims that mention no game: inequalities between reals, and steps about K, T and the parameters."""

from contextlib import suppress
from fractions import Fraction

from regretkit.auditing.assumptions import satisfiable
from regretkit.auditing.guard import guarded
from regretkit.auditing.result import Finding
from regretkit.formats.claim_files import Entry
from regretkit_proofs import prover, theorems
from regretkit_proofs.kernel import Derivation, Rejected, check
from regretkit_proofs.witness import Witness, confirm
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided

GRACE = 3  # seconds that the checker gets, even where the search has spent the budget


def decided(entry: Entry, budget: Budget) -> Finding:
    breakdowns: list[str] = []
    with guarded(breakdowns.append):
        return _decided(entry, budget)
    return Finding(entry, reason=breakdowns[0])


def _decided(entry: Entry, budget: Budget) -> Finding:
    claim = entry.claim
    inhabited = satisfiable(claim, budget.share(1 / 3))
    decision = prover.decide(claim.goal, claim.conditions, claim.integers, budget.share(0.9))
    with suppress(Rejected, Undecided):
        if decision.point is not None:
            values = {name: decision.point.get(name, Fraction(1)) for name in sorted(claim.variables)}
            witness = Witness(claim, values)
            return Finding(entry, witness=witness, refutation=confirm(witness, budget.at_least(GRACE)))
        if decision.certificate is not None and inhabited:
            plain = claim.algorithm is None and not claim.definitions
            proof = (
                Derivation.of_inequality(claim, decision.certificate)
                if plain
                else theorems.derive(claim, budget)
            )
            if proof and (theorem := check(proof, budget.at_least(GRACE))).claim == claim:
                return Finding(entry, proof=proof, theorem=theorem)
    if decision.certificate is not None and not inhabited:
        return Finding(
            entry, reason="it holds wherever its assumptions do, but no point that meets them was found"
        )
    return Finding(entry, reason="neither a derivation nor a counterexample was found within the budget")
