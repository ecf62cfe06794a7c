"""`regretkit prove`: decide an inequality between real numbers."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from regretkit.auditing.coq_export import exported, require_coq
from regretkit.auditing.inequalities import decided
from regretkit.auditing.result import Finding
from regretkit.auditing.saving import discard_outdated, write_evidence
from regretkit.formats.claim_files import Entry
from regretkit.formats.files import FilePath
from regretkit.formats.outputs import check_outputs
from regretkit_proofs.prover.polynomials.solver import require_sound_z3
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.formula import parse_comparison, parse_conditions

BUDGET = 30.0


def prove(
    claim: str,
    given: str | Iterable[str] = (),
    *,
    output: FilePath | None = None,
    coq: FilePath | None = None,
    check_coq: bool = False,
    budget: float = BUDGET,
) -> Finding:
    """Whether `claim` holds for all reals that meet `given`.

    The evidence is saved as `output`. A proof is exported as `coq`, and with `check_coq` put to coqc.
    """
    require_sound_z3()
    check_outputs(output, coq)
    require_coq(check_coq)
    deadline = Budget.of(budget)
    assumptions = [given] if isinstance(given, str) else given
    stated = Claim(
        parse_comparison(claim), tuple(each for text in assumptions for each in parse_conditions(text))
    )
    finding = _saved(decided(Entry(str(stated.statement), stated), deadline), output)
    return replace(finding, coq=exported(finding.proof, coq, check_coq, deadline))


def _saved(finding: Finding, output: FilePath | None) -> Finding:
    if output is None:
        return finding
    if (evidence := finding.witness or finding.proof) is None:
        discard_outdated(output, finding)
        return finding
    write_evidence(output, evidence)
    return replace(finding, saved={"evidence": Path(output)})
