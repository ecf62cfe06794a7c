"""`regretkit replay`: recheck a saved proof or witness, with no search."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from regretkit.auditing.coq_export import exported, require_coq
from regretkit.auditing.rechecking import rechecked, upgraded
from regretkit.auditing.result import Finding
from regretkit.formats import documents, proof, witness
from regretkit.formats.claim_files import Entry
from regretkit.formats.files import FilePath
from regretkit.formats.outputs import check_outputs
from regretkit_proofs.kernel import Derivation, Rejected
from regretkit_proofs.witness import Observed, Refutation, Rival, Witness, confirm
from regretkit_reference.effort import Budget, workers
from regretkit_reference.errors import InputError, Undecided
from regretkit_validation.foreign import Implementation, Target

BUDGET = 600.0


@dataclass(frozen=True)
class Replay:
    """`stands` is None where the check could not be finished."""

    stands: bool | None
    finding: Finding

    def to_json(self) -> dict[str, Any]:
        return {"stands": self.stands, **self.finding.to_json()}


def replay(
    file: FilePath,
    *,
    implementation: str | Callable[..., Any] | None = None,
    python: FilePath | None = None,
    coq: FilePath | None = None,
    check_coq: bool = False,
    budget: float = BUDGET,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Replay:
    """A witness against someone's code is undecided unless `implementation` names that code, to be run.

    A proof that stands is exported as `coq`. With `check_coq`, coqc checks the export.
    """
    check_outputs(coq, inputs=[file])
    require_coq(check_coq)
    deadline = Budget.of(budget)
    target = None if implementation is None else Target.of(implementation, python)
    result = _replayed(file, target, deadline, workers(jobs, executor))
    export = exported(result.finding.proof, coq, check_coq, deadline)
    return replace(result, finding=replace(result.finding, coq=export))


def _replayed(file: FilePath, target: Target | None, deadline: Budget, executor: Executor) -> Replay:
    if Path(file).suffix.lower() == ".toml":
        raise InputError(f"{file} is no proof or witness; `regretkit audit {file} --save DIR` makes one")
    document = documents.read(file, proof.KIND, witness.KIND, "finding")
    if document.kind == "finding":
        raise InputError(
            f"{file} records a fault that `check` found in someone's code, and no saved file may run code; "
            "run the _fault.py script saved beside it, or `regretkit check` again"
        )
    evidence = proof.proof_in(document) if document.kind == proof.KIND else witness.witness_in(document)
    finding = Finding(Entry(Path(file).name, evidence.claim), saved={"evidence": Path(file)})
    if isinstance(evidence, Witness) and isinstance(evidence.support, Observed):
        finding = replace(finding, implementation=target.label if target else evidence.support.implementation)
    elif target:
        raise InputError("this file is not a witness against an implementation, so it takes none")
    try:
        if document.version == 1:
            evidence = _upgraded(evidence, deadline)
        if isinstance(evidence, Derivation):
            theorem = rechecked(evidence, deadline, proof.example_in(document))
            return Replay(True, replace(finding, proof=evidence, theorem=theorem))
        refutation = _rerun(evidence, target, deadline) if target else confirm(evidence, deadline, executor)
        return Replay(True, replace(finding, witness=evidence, refutation=refutation))
    except (Rejected, Undecided) as error:
        return Replay(False if isinstance(error, Rejected) else None, replace(finding, reason=str(error)))


def _upgraded(evidence: Derivation | Witness, budget: Budget) -> Derivation | Witness:
    match evidence:
        case Derivation():
            return upgraded(evidence, budget)
        case Witness(support=Rival(Derivation() as guarantee)):
            return replace(evidence, support=Rival(upgraded(guarantee, budget)))
    return evidence


def _rerun(evidence: Witness, target: Target, budget: Budget) -> Refutation:
    from regretkit.auditing.implementations import black_box, check_fit

    with Implementation(target.offered(evidence.claim.formulas({})), budget) as implementation:
        check_fit(evidence.claim, implementation)
        learner = black_box(implementation, evidence.claim, evidence.values)
        return confirm(evidence, budget, implementation=learner)
