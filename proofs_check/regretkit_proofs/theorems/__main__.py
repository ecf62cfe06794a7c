"""Derive every theorem, and store the certificates of its steps."""

from regretkit_proofs.drafting import certificates
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.theorems import lower_bounds
from regretkit_proofs.theorems.bounds import RANGES, THEOREMS
from regretkit_reference.effort import UNLIMITED

if __name__ == "__main__":
    for result in (*RANGES, *THEOREMS):
        for claim in result.claims():
            result.derivation(Proof(claim, UNLIMITED, lower_bounds.moves(result.strategy, claim)))
    certificates.store()
