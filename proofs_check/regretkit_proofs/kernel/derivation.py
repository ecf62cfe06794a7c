"""Derivations: plain data, of no authority until `check` has accepted them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from regretkit_proofs.kernel.real import Certificate
from regretkit_reference.claim import Claim
from regretkit_reference.formula import Comparison, Term

RuleName = Literal["fact", "axiom", "instance", "apply", "linearity", "induction", "cases"]


@dataclass(frozen=True)
class Inference:
    """One use of a rule. `name` picks the fact, the axiom or the operator."""

    rule: RuleName
    name: str = ""
    premises: tuple["Citation", ...] = ()
    terms: Mapping[str, Term] = field(default_factory=dict)


# A number cites an earlier step, counted from 1.
Citation = int | Inference


@dataclass(frozen=True)
class ProofStep:
    """`statement` follows by real arithmetic from `assuming` and from what is cited."""

    statement: Comparison
    reason: str
    citations: tuple[Citation, ...] = ()
    assuming: tuple[Comparison, ...] = ()
    opaque: tuple[Term, ...] = ()  # terms that the arithmetic need not look into
    certificates: tuple[Certificate, ...] = ()  # for the conditions of the citations, then for the statement


@dataclass(frozen=True)
class Abbreviation:
    parameters: tuple[str, ...]
    body: Term


@dataclass(frozen=True)
class Derivation:
    claim: Claim
    steps: tuple[ProofStep, ...]
    notation: Mapping[str, Abbreviation] = field(default_factory=dict)
    adversary: Mapping[str, Term] = field(default_factory=dict)  # of a lower bound: its move in round t

    @classmethod
    def of_inequality(cls, claim: Claim, certificate: Certificate) -> "Derivation":
        return cls(
            claim, (ProofStep(claim.statement, "real arithmetic", (), claim.given, (), (certificate,)),)
        )
