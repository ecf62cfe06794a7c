"""What an audit found."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from regretkit.auditing.coq_export import CoqExport
from regretkit.auditing.factors import Factors
from regretkit.auditing.growth import Growth
from regretkit.auditing.quantifiers import drawn_remarks, in_words, tuning_remarks, untied_remarks
from regretkit.formats.claim_files import Entry
from regretkit.formats.claims import ClaimData
from regretkit.formats.documents import to_plain
from regretkit_proofs.kernel import Derivation, Theorem
from regretkit_proofs.witness import Refutation, Witness
from regretkit_reference.claim import Basis, Verdict
from regretkit_reference.numbers import Enclosure
from regretkit_search.search import Nearest


def _number(value: Fraction | Enclosure | None) -> dict[str, str] | None:
    if value is None:
        return None
    return (Enclosure(value, value) if isinstance(value, Fraction) else value).to_json()


@dataclass(frozen=True)
class Finding:
    """A verdict is never stored: it follows from what a checker returned."""

    entry: Entry
    proof: Derivation | None = None
    theorem: Theorem | None = None
    witness: Witness | None = None
    refutation: Refutation | None = None
    implementation: str | None = None  # whose code the claim was put to, in place of a reference algorithm
    reason: str = ""  # why it is undecided
    searches: tuple[str, ...] = ()
    prover_remarks: tuple[str, ...] = ()  # on hints that failed, and on what is left to prove
    nearest: Nearest | None = None
    factors: Factors | None = None  # for an upper bound on what an algorithm pays
    growth: Growth | None = None  # of a refuted bound's two sides
    vacuous: str | None = None
    coq: CoqExport | None = None
    steps: tuple["Finding", ...] = ()
    saved: dict[str, Path] = field(default_factory=dict)  # "evidence", "necessary" and "sufficient"

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def verdict(self) -> Verdict:
        return "refuted" if self.refutation else "proved" if self.theorem else "undecided"

    @property
    def basis(self) -> Basis | None:
        return self.refutation.basis if self.refutation else "certified" if self.theorem else None

    @property
    def status(self) -> Verdict:
        """For the exit status, where a verdict that was expected counts as success."""
        if self.verdict == self.entry.expect:
            return "proved"
        return self.verdict if self.entry.expect is None or self.verdict == "undecided" else "refuted"

    @property
    def untied(self) -> list[str]:
        """Remarks on variables that mean nothing to the game. A proved step of arithmetic needs none."""
        claim = self.entry.claim
        return list(untied_remarks(claim)) if claim.quantities() or not self.theorem else []

    @property
    def advice(self) -> list[str]:
        claim = self.entry.claim
        tuning = tuning_remarks(claim) if self.refutation and not self.implementation else ()
        return [*tuning, *drawn_remarks(claim)]

    def to_json(self) -> dict[str, Any]:
        entry, factors, refutation = self.entry, self.factors or Factors(), self.refutation or Refutation()
        saved = {role: str(path) for role, path in self.saved.items()}
        bounds = {"necessary": _number(factors.necessary), "sufficient": _number(factors.sufficient)}
        details = {
            "claim": to_plain(ClaimData.of(entry.claim)),
            "quantifiers": in_words(entry.claim, self.implementation),
            "untied": self.untied,
            "advice": self.advice,
            "implementation": self.implementation,
            "expect": entry.expect,
            "source": entry.source,
            "location": entry.location,
            "note": entry.note,
            "reason": self.reason,
            "error_probability": refutation.error_probability,
            "runs": refutation.runs,
            "undefined": refutation.undefined,
            "left": _number(refutation.left),
            "right": _number(refutation.right),
            "quantities": {name: _number(value) for name, value in refutation.quantities.items()},
            "trusts": self.theorem and [*self.theorem.axioms, *self.theorem.facts, *self.theorem.libraries],
            "factor": _present(bounds | {f"{role}_evidence": saved.get(role) for role in bounds}),
            "coq": self.coq and self.coq.to_json(),
            "growth": self.growth and self.growth.to_json(),
            "vacuous": self.vacuous,
            "nearest": self.nearest
            and {"ratio": min(self.nearest.ratio, 1e300), "at": to_plain(self.nearest.point)},
            "searches": list(self.searches),
            "prover_remarks": list(self.prover_remarks),
            "steps": [step.to_json() for step in self.steps],
        }
        verdict = {
            "name": self.name,
            "verdict": self.verdict,
            "basis": self.basis,
            "evidence": saved.get("evidence"),
        }
        return verdict | (_choices(self.witness) if self.witness else {}) | _present(details)


def _choices(witness: Witness) -> dict[str, Any]:
    chosen: dict[str, Any] = {
        "witness": dict(witness.values),
        "arm": witness.arm,
        "comparator": witness.comparator,
    }
    chosen["vectors"] = {name: str(x) for name, x in witness.vectors.items()} or None
    return {name: to_plain(value) for name, value in chosen.items() if value is not None}


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


@dataclass(frozen=True)
class Audit:
    claims: tuple[Finding, ...]

    @property
    def status(self) -> Verdict:
        findings = [each for finding in self.claims for each in (finding, *finding.steps)]
        statuses = {each.status for each in findings}
        statuses |= {"undecided" for each in findings if each.coq and each.coq.failure}
        return "refuted" if "refuted" in statuses else "undecided" if "undecided" in statuses else "proved"

    def to_json(self) -> dict[str, Any]:
        return {"claims": [finding.to_json() for finding in self.claims]}
