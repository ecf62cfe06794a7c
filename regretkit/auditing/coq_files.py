"""Where an audit's exports to Coq go."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from regretkit.auditing.coq_export import exported, is_export
from regretkit.auditing.result import Finding
from regretkit.formats.claim_files import Entry
from regretkit.formats.files import STANDARD, FilePath
from regretkit.formats.outputs import check_outputs, unused_stem
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError

MAX_NAME = 100


def is_file(place: FilePath | None) -> bool:
    return place is not None and (place == STANDARD or Path(place).suffix == ".v")


class CoqFiles:
    """The `place` is the file of a lone claim, or else a folder with a file for each proof."""

    def __init__(self, place: FilePath | None, entries: Sequence[Entry], page: FilePath | None) -> None:
        """Bad places are refused here, before any work. `page` is the audit's other output."""
        self.files: list[list[FilePath | None]] = []  # for each claim, its own and those of its steps
        self._taken: set[str] = set()
        self._is_lone = is_file(place)
        if self._is_lone and len(entries) != 1:
            raise InputError(
                f"{place} can hold one proof, and there are {len(entries)} claims; name a folder"
            )
        for entry in entries:
            names = [entry.name, *(f"{entry.name} {step.name}" for step in entry.steps)]
            if place is None or self._is_lone:
                self.files.append([place, *[None] * len(entry.steps)])
            else:
                self.files.append([self._file(Path(place), name) for name in names])
        if place is not None and not self._is_lone:
            check_outputs(page, folder=place, patterns=["*.v"])

    def _file(self, folder: Path, name: str) -> Path:
        """Coq takes a file's name for that of a module, so it must be an identifier."""
        safe = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:MAX_NAME]
        safe = safe if safe[:1].isalpha() else f"claim_{safe}".rstrip("_")
        path = folder / f"{unused_stem(safe, '_', self._taken)}.v"
        if path.exists() and not is_export(path):
            raise InputError(f"{path} is not an export of regretkit's; move it, or export elsewhere")
        return path

    def exported(self, number: int, finding: Finding, check: bool, seconds: float) -> Finding:
        """The finding about the claim of this number, from 0. Each proof has the whole budget."""

        def with_export(each: Finding, file: FilePath | None) -> Finding:
            if file is not None and not self._is_lone:
                Path(file).unlink(missing_ok=True)  # it may be about an earlier version of the claim
            if each.proof is None and not (self._is_lone and file):
                return each
            return replace(each, coq=exported(each.proof, file, check, Budget.of(seconds)))

        own, *others = self.files[number]
        steps = tuple(with_export(*pair) for pair in zip(finding.steps, others, strict=True))
        return replace(with_export(finding, own), steps=steps)
