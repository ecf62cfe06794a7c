"""The report of `check`, as text."""

import textwrap
from collections.abc import Iterator, Sequence

from regretkit.reports.terminal import printable
from regretkit_validation.result import Check, Report

WIDTH = 110
SHOWN = 8  # arms


def check_text(report: Report) -> str:
    lines = [f"{report.target}: {report.verdict}"]
    if report.identified:
        lines.append(f"identified as {report.identified}")
    lines.append("")
    for check in report.checks:
        lines.append(check_lines(check))
    return "\n".join([*lines, *(f"note: {printable(note)}" for note in report.notes)])


def check_lines(check: Check) -> str:
    verdict = "FAIL" if check.verdict == "fail" else check.verdict
    head = f"{check.name:<11}{verdict:<5} "
    rows = [(head, check.summary), *((f"{'':<17}{label + ':':<14}", text) for label, text in _details(check))]
    return "\n".join(
        textwrap.fill(
            printable(text),
            WIDTH,
            initial_indent=start,
            subsequent_indent=" " * (17 if start is head else len(start)),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for start, text in rows
    )


def _details(check: Check) -> Iterator[tuple[str, str]]:
    if finding := check.finding:
        if finding.cause:
            yield "likely cause", finding.cause
        if finding.setting:
            yield "input", finding.setting
        if finding.expected and finding.observed and len(finding.expected) > 1:
            yield "expected", _numbers(finding.expected)
            yield "observed", _numbers(finding.observed)
        if finding.error_probability:
            yield "basis", f"statistical, with error probability at most {finding.error_probability:g}"
        if (check.name, check.verdict) == ("numerics", "fail") and finding.safe_horizon > 1:
            yield "safe up to", f"round {finding.safe_horizon:,} at these parameters, on the inputs tried"
    for missed in check.not_reached:
        yield "not reached", missed
    if check.budget_needed:
        yield "needs time", f"try --budget {check.budget_needed}"
    if check.saved:
        yield "saved", ", ".join(check.saved)


def _numbers(values: Sequence[float]) -> str:
    return ", ".join([*(f"{value:.8g}" for value in values[:SHOWN]), *["..."] * (len(values) > SHOWN)])
