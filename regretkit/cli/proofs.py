"""The options and the output that `prove` and `replay` share."""

import click

from regretkit.auditing.result import Finding
from regretkit.cli.common import stacked
from regretkit.reports.audit import finding_text
from regretkit.reports.proof import proof_latex, proof_text
from regretkit.reports.terminal import printable

style_options = stacked(
    click.option("--steps", "style", flag_value="steps", help="Print a proof's numbered steps."),
    click.option("--latex", "style", flag_value="latex", help="Print a proof as LaTeX."),
)
coq_options = stacked(
    click.option("--coq", metavar="FILE", help="Export the proof to Coq."),
    click.option("--check-coq", is_flag=True, help="Have coqc check the proof too."),
)


def status(finding: Finding, verdict: str) -> str:
    """Success needs the export too, if one was asked for."""
    return "undecided" if verdict in ("proved", "pass") and finding.coq and finding.coq.failure else verdict


def with_coq(report: str, finding: Finding, style: str | None = None) -> str:
    if (export := finding.coq) is None:
        return report
    margin = "% " if style == "latex" and finding.proof else ""
    return "\n".join([report, *(margin + printable(line) for line in export.remarks())])


def styled(finding: Finding, style: str | None) -> str:
    return with_coq(_report(finding, style), finding, style)


def _report(finding: Finding, style: str | None) -> str:
    verdict = finding_text(finding, named=False)
    if not (finding.proof and finding.theorem):
        return verdict
    if style == "latex":
        return proof_latex(finding.proof, finding.theorem)
    if style == "steps":
        return f"{verdict}\n\n{proof_text(finding.proof, finding.theorem).rstrip()}"
    theorem = finding.theorem
    axioms = ", ".join(axiom.partition(":")[0] for axiom in theorem.axioms) or "none"
    libraries = ", ".join(library.partition(":")[0] for library in theorem.libraries) or "none"
    return f"{verdict}\nAxioms: {axioms}.\nLibraries: {libraries}.\n--steps prints the proof."
