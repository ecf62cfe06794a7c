"""Findings, for the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator

import click

from regretkit.auditing.quantifiers import in_words
from regretkit.auditing.result import Audit, Finding
from regretkit.reports import findings
from regretkit.reports.instance_rows import instance_rows
from regretkit.reports.terminal import aligned, printable

WIDTH = 110
_COLOURS = {"proved": "green", "refuted": "red", "undecided": "yellow"}
_MARGIN = " " * 11


def _wrapped(text: str) -> str:
    return textwrap.fill(
        printable(text), WIDTH - len(_MARGIN), subsequent_indent="  ", break_on_hyphens=False
    )


def finding_text(finding: Finding, named: bool = True, verbose: bool = False) -> str:
    entry = finding.entry
    verdict = click.style(finding.verdict.ljust(len(_MARGIN)), fg=_COLOURS[finding.verdict], bold=True)
    lines = [_wrapped(str(entry.claim.statement)), _wrapped(in_words(entry.claim, finding.implementation))]
    lines += map(_wrapped, finding.untied + finding.advice)
    if named:
        place = f"  ({entry.location})" if entry.location else ""
        lines.insert(0, click.style(printable(entry.name), bold=True) + printable(place))
    if finding.witness and finding.refutation:
        lines += map(_wrapped, findings.counterexample(finding.witness, finding.refutation, verbose))
        if finding.witness.instance:
            lines.append(textwrap.indent(aligned(instance_rows(finding.witness.instance)), "    "))
    lines += map(_wrapped, findings.remarks(finding, verbose))
    lines += [_wrapped(f"source: {entry.source}")] * bool(verbose and entry.source)
    lines += [_wrapped(f"note: {entry.note}")] * bool(entry.note)
    lines += [
        f"evidence: {printable(str(path))}" for role, path in finding.saved.items() if role == "evidence"
    ]
    lines += map(_wrapped, finding.coq.remarks() if named and finding.coq else [])
    lines += [finding_text(step, verbose=verbose) for step in finding.steps]
    return verdict + textwrap.indent("\n".join(lines), _MARGIN).lstrip(" ")


def summary(audit: Audit) -> str:
    counts = Counter(findings.label(finding) for finding in audit.claims)
    text = ", ".join(f"{count} {label}" for label, count in sorted(counts.items()))
    if steps := Counter(step.verdict for finding in audit.claims for step in finding.steps):
        text += "; steps: " + ", ".join(f"{count} {verdict}" for verdict, count in sorted(steps.items()))
    if surprises := [printable(name) for finding in audit.claims for name in _surprises(finding)]:
        return textwrap.fill(
            f"{text}. Not as expected: {', '.join(surprises)}", WIDTH, break_on_hyphens=False
        )
    return f"{text}; all as expected" if all(finding.entry.expect for finding in audit.claims) else text


def _surprises(finding: Finding) -> Iterator[str]:
    """Where a claim expects a verdict, a step that expects none should be proved."""
    if finding.entry.expect and finding.status != "proved":
        yield finding.name
    for step in finding.steps:
        if (step.entry.expect or finding.entry.expect) and step.status != "proved":
            yield f"{finding.name} ({step.name})"
