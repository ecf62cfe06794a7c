"""`regretkit audit`."""

from typing import Any

import click

from regretkit.auditing.result import Finding
from regretkit.cli.common import common_options, echo, finish, progress
from regretkit.jobs.audit import BUDGET, audit
from regretkit.reports.audit import finding_text, summary
from regretkit.reports.findings import label
from regretkit.reports.terminal import printable


@click.command("audit")
@click.argument("claims", nargs=-1, metavar="[CLAIM.toml]...")
@click.option("--literature", is_flag=True, help="Audit the catalogue of published statements.")
@click.option("--only", multiple=True, metavar="NAME", help="Only claims with this name; * is a wildcard.")
@click.option("--save", metavar="DIR", help="Write each proof and witness into this folder.")
@click.option("--html", metavar="FILE", help="Write the report as one self-contained page.")
@click.option(
    "--implementation", metavar="TARGET", help="Audit your own learner: file.py:name or module:name."
)
@click.option("--python", metavar="PATH", help="The interpreter that runs the implementation.")
@click.option("--cross-check", is_flag=True, help="Attack proved bounds with Hypothesis and CrossHair too.")
@click.option("--coq", metavar="DIR", help="Export each proof to Coq; a lone claim's may go to FILE.v.")
@click.option("--check-coq", is_flag=True, help="Have coqc check each proof too.")
@click.option("--verbose", is_flag=True, help="Also list the searches, and where a bound is vacuous.")
@common_options(BUDGET)
def command(claims: tuple[str, ...], as_json: bool, verbose: bool, **options: Any) -> None:
    """Prove or refute the claims in some files or folders. With none, audit the lectures.

    The budget is for each claim. A verdict that a file expects counts as success in the exit status.
    """

    def show(finding: Finding) -> None:
        if as_json:
            progress(f"{label(finding)}: {printable(finding.name)}")
        else:
            echo(finding_text(finding, verbose=verbose) + "\n")

    result = audit(*claims, **options, on_finding=show)
    finish(result, as_json, summary, result.status)
