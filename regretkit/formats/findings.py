"""A failed check's evidence, as files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from regretkit.formats import documents, instances
from regretkit.formats.files import FilePath
from regretkit.formats.outputs import together, write_text
from regretkit_validation.fault_script import script
from regretkit_validation.live.witness import Reproduction
from regretkit_validation.result import CHECKS, Check, Report


def save(report: Report, folder: FilePath) -> Report:
    """Writes NAME.json, and NAME_fault.py where one run shows the fault, for each failed check.

    What an earlier run wrote is removed, since it may show a fault that is gone.
    """
    for name in CHECKS:
        if documents.found_at(path := Path(folder, f"{name}.json"), "finding"):
            path.unlink()
            Path(folder, f"{name}_fault.py").unlink(missing_ok=True)
    saved = (
        replace(check, saved=tuple(map(str, _files(report, check, Path(folder))))) for check in report.checks
    )
    with together():
        return replace(report, checks=tuple(saved))


def _files(report: Report, check: Check, folder: Path) -> Iterator[Path]:
    if check.finding is None:
        return
    witness = check.finding.witness if isinstance(check.finding.witness, Reproduction) else None
    body = {"target": report.target, **check.to_json()}
    if witness:
        body |= {"game": witness.game, "arguments": witness.settings}
        body |= (
            {"instance": instances.to_data(witness.adversary)}
            if witness.adversary
            else {"rounds": witness.rounds()}
        )
    documents.write(folder / f"{check.name}.json", "finding", body)
    yield folder / f"{check.name}.json"
    if witness and witness.has_script:
        write_text(folder / f"{check.name}_fault.py", script(check.finding, witness))
        yield folder / f"{check.name}_fault.py"
