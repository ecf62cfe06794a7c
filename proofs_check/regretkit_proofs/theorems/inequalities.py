"""The real inequalities that the proofs lean on."""

from collections.abc import Sequence

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation


def tangent(proof: Proof) -> int:
    return proof.step("exp(x) >= 1 + x", "exp lies above its tangent")


def chord(proof: Proof) -> int:
    return proof.step("exp(-y*x) <= 1 - x + x*exp(-y) if 0 <= x <= 1", "exp lies below its chord")


def hoeffding(proof: Proof) -> int:
    return proof.step(
        "1 - x + x*exp(-y) <= exp(-y*x + y**2/8) if 0 <= x <= 1 and y >= 0", "Hoeffding's lemma, for a coin"
    )


def for_a_bit(proof: Proof, line: str, bit: str, *conditions: str, at_one: Sequence[Citation] = ()) -> int:
    """A statement that holds at 0 and at 1."""
    zero = proof.step(f"{line} if {' and '.join([f'{bit} == 0', *conditions])}", "at 0")
    other = proof.step(f"{bit} == 1 if {bit} != 0 and {bit}**2 == {bit}", "the other root")
    one = proof.step(
        f"{line} if {' and '.join([f'{bit} != 0', f'{bit}**2 == {bit}', *conditions])}",
        "at 1",
        other,
        *at_one,
        inherits=False,
    )
    return proof.step(line, f"{bit} is 0 or 1", by.cases(zero, one))
