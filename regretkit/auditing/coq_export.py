"""A proof's export to Coq, and what Coq says of it."""

from dataclasses import dataclass
from pathlib import Path

from regretkit.auditing.rechecking import isolated
from regretkit.formats.files import STANDARD, FilePath
from regretkit.formats.outputs import write_text
from regretkit_proofs.kernel import Derivation
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided


@dataclass(frozen=True)
class CoqExport:
    file: Path | None = None
    accepted: bool | None = None  # None unless coqc ran to its end
    axioms: tuple[str, ...] = ()  # as Coq lists them
    failure: str = ""  # why the export was not made, or not accepted

    def remarks(self) -> list[str]:
        lines = [f"exported as {self.file}."] if self.file else []
        if self.file and str(self.file) != STANDARD and not self.file.stem.isidentifier():
            lines.append("coqc will want it renamed, with only letters, digits and _ before the .v.")
        if self.accepted:
            lines.append(f"coqc accepts it, on these axioms: {', '.join(self.axioms) or 'none'}.")
        if self.failure:
            lines.append(" ".join(self.failure.split()))
        return [f"Coq: {line}" for line in lines]

    def to_json(self) -> dict[str, object]:
        answer = {"accepted": self.accepted, "axioms": list(self.axioms), "failure": self.failure or None}
        return {"file": self.file and str(self.file), **answer}


def require_coq(check: bool) -> None:
    """Before any work, so that none is lost."""
    if check:
        from regretkit_proofs.coq import require_coqc

        require_coqc()


def is_export(path: Path) -> bool:
    from regretkit_proofs.coq import OPENING

    return path.is_file() and path.read_bytes().startswith(OPENING.encode())


def exported(
    proof: Derivation | None, file: FilePath | None, check: bool, budget: Budget
) -> CoqExport | None:
    """The proof is one that the kernel has accepted. None if neither a file nor a check is wanted."""
    if file is None and not check:
        return None
    if proof is None:
        return CoqExport(failure="no export was made: there is no proof")
    from regretkit_proofs import coq

    try:
        source = isolated(lambda: coq.export(proof, budget), budget)
    except (coq.CannotExport, Undecided) as error:
        return CoqExport(failure=f"no export was made: {error}")
    if file is not None:
        write_text(file, source)
    path = None if file is None else Path(file)
    if not check:
        return CoqExport(path)
    answer = coq.run_coqc(source, budget)
    if answer.accepted:
        return CoqExport(path, True, answer.axioms)
    ending = "did not finish" if answer.accepted is None else "rejects the export"
    return CoqExport(path, answer.accepted, failure=f"coqc {ending}: {answer.output}")
