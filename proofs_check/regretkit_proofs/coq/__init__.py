"""The export of a proof to Coq, so that nobody need trust the kernel. Nothing here is trusted."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from regretkit_proofs.coq.games import exported_game
from regretkit_proofs.coq.inequality import exported_inequality
from regretkit_proofs.coq.library import OPENING, Export
from regretkit_proofs.coq.text import CannotExport
from regretkit_proofs.kernel import Derivation, Rejected
from regretkit_proofs.kernel.checker import RealProblem
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError, OutOfTime

__all__ = ["OPENING", "CannotExport", "CoqAnswer", "export", "require_coqc", "run_coqc"]


def export(derivation: Derivation, budget: Budget = UNLIMITED) -> str:
    """One Coq file, for a derivation that the kernel accepts. Raises `CannotExport`."""
    return page_and_proof(derivation, budget).file()


def page_and_proof(derivation: Derivation, budget: Budget = UNLIMITED) -> Export:
    claim = derivation.claim
    try:
        if claim.algorithm is None:
            problem = RealProblem(claim.statement, claim.given, frozenset())
            return exported_inequality(problem, derivation.steps[0].certificates[0], budget)
        return exported_game(derivation, budget)
    except (Rejected, RecursionError):
        raise CannotExport("a term is too large for the export") from None
    except OutOfTime:
        raise CannotExport("the budget ran out") from None


@dataclass(frozen=True)
class CoqAnswer:
    """`accepted` is None if coqc did not finish."""

    accepted: bool | None
    output: str

    @property
    def axioms(self) -> tuple[str, ...]:
        """Those that the theorem rests on."""
        return tuple(re.findall(r"^[^\s:]+", self.output.partition("Axioms:")[2], re.MULTILINE))


def require_coqc() -> str:
    if (coqc := shutil.which("coqc")) is None:
        raise InputError(
            "coqc is not on the PATH; install Coq 8.16, as with "
            "`apt-get install --no-install-recommends coq` or `opam install coq.8.16.1`"
        )
    return coqc


def run_coqc(source: str, budget: Budget) -> CoqAnswer:
    """In a folder of its own, since coqc writes files beside its input."""
    with TemporaryDirectory() as folder:
        Path(folder, "Proof.v").write_text(source, encoding="utf-8")
        try:
            done = subprocess.run(
                [require_coqc(), "-q", "-noglob", "Proof.v"],
                cwd=folder,
                capture_output=True,
                text=True,
                timeout=min(budget.remaining, 10**6),
            )
        except subprocess.TimeoutExpired:
            return CoqAnswer(None, "the budget ran out")
    if done.returncode < 0:
        return CoqAnswer(None, "coqc was stopped by a signal")
    return CoqAnswer(done.returncode == 0, (done.stderr[-1000:] if done.returncode else done.stdout).strip())
