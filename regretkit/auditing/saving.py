"""An audit's evidence, as files."""

import re
from dataclasses import replace
from pathlib import Path

from regretkit.auditing.assumptions import example_for
from regretkit.auditing.factors import Factors
from regretkit.auditing.result import Finding
from regretkit.formats import documents, proof, witness
from regretkit.formats.claims import ClaimData
from regretkit.formats.files import STANDARD, FilePath
from regretkit.formats.outputs import unused_stem
from regretkit_proofs.kernel import Derivation
from regretkit_proofs.witness import Witness
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError

MAX_NAME_BYTES, MAX_STEP_BYTES = 150, 50  # a file's name has at most 255
EXAMPLE_SECONDS = 10  # to find again the point that showed the assumptions can be met


def write_evidence(path: FilePath, evidence: Derivation | Witness) -> None:
    if isinstance(evidence, Witness):
        witness.write_witness(path, evidence)
    else:
        example = example_for(evidence.claim, Budget.of(EXAMPLE_SECONDS)) if evidence.claim.given else None
        proof.write_proof(path, evidence, example)


def _saved_evidence(path: Path) -> documents.Document | None:
    return documents.found_at(path, proof.KIND, witness.KIND)


def _outdated(old: documents.Document, finding: Finding) -> bool:
    """A search that ran out of time takes nothing from earlier evidence for the very same claim."""
    if finding.verdict != "undecided" or finding.implementation or "observed" in old.data:
        return True
    return bool(old.data.get("claim") != documents.to_plain(ClaimData.of(finding.entry.claim)))


def discard_outdated(path: FilePath, finding: Finding) -> None:
    """Remove evidence that an earlier run left here, if it could be taken for this finding's."""
    if path != STANDARD and (old := _saved_evidence(Path(path))) and _outdated(old, finding):
        Path(path).unlink()


class Archive:
    """A claim's files are NAME.KIND.json, and those of its steps NAME.STEP.KIND.json."""

    def __init__(self, folder: FilePath) -> None:
        self.folder, self._taken = Path(folder), set[str]()
        self.folder.mkdir(parents=True, exist_ok=True)

    def saved(self, finding: Finding) -> Finding:
        """Its evidence takes the place of all that an earlier version of the claim left."""
        stem = self._stem(finding.name)
        steps = {self._stem(step.name, f"{stem}."): step for step in finding.steps}
        own = re.compile(rf"({re.escape(stem)}(?:\.[\w-]+)?)\.(?:proof|witness|necessary|sufficient)\.json")
        for path in list(self.folder.iterdir()):
            name = own.fullmatch(path.name)
            if name and (old := _saved_evidence(path)) and _outdated(old, steps.get(name[1], finding)):
                path.unlink()
        written = tuple(self._written(step, step_stem) for step_stem, step in steps.items())
        return replace(self._written(finding, stem), steps=written)

    def _stem(self, name: str, prefix: str = "") -> str:
        """A name is its author's text, so it is made safe, and unique, before it names a file."""
        room = MAX_STEP_BYTES if prefix else MAX_NAME_BYTES
        safe = re.sub(r"\W+", "-", name).strip("-").encode()[:room].decode(errors="ignore") or "claim"
        return unused_stem(prefix + safe, "-", self._taken)

    def _written(self, finding: Finding, stem: str) -> Finding:
        factors = finding.factors or Factors()
        roles = {
            "evidence": finding.witness or finding.proof,
            "necessary": factors.witness,
            "sufficient": factors.proof,
        }
        paths = {}
        for role, evidence in roles.items():
            if evidence is not None:
                kind = "witness" if isinstance(evidence, Witness) else "proof"
                path = self.folder / f"{stem}.{kind if role == 'evidence' else role}.json"
                if path.exists() and not _saved_evidence(path):
                    raise InputError(f"{path} is not a proof or a witness; move it, or save elsewhere")
                write_evidence(path, evidence)
                paths[role] = path
        return replace(finding, saved=paths)
