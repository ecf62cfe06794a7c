"""`regretkit check`."""

import sys
from typing import Any

import click
from click.core import ParameterSource

from regretkit.cli.common import common_options, finish, parameter_options, progress
from regretkit.cli.logs import log_options
from regretkit.jobs.check import check
from regretkit.reports.check import check_text
from regretkit_reference.effort import silent
from regretkit_validation.result import CHECKS


@click.command()
@click.argument("target", required=False)
@click.option("--as", "algorithm", metavar="ALGORITHM", help="What it should be.  [default: identified]")
@parameter_options
@click.option("--bound", metavar="FORMULA", help="The regret, or mistakes, that it claims never to exceed.")
@click.option("--command", metavar="COMMAND", help="Check a program that speaks the JSON Lines protocol.")
@click.option(
    "--log", metavar="FILE", help="Check a record of play: CSV, JSON Lines, Parquet or Vowpal Wabbit's JSON."
)
@click.option("--python", metavar="PATH", help="The interpreter that runs TARGET.")
@click.option("--save", metavar="DIR", help="Write each fault's witness, and a script that shows it.")
@click.option("--only", "checks", type=click.Choice(CHECKS), multiple=True, help="Make just this check.")
@log_options
@common_options(budget=None)
@click.pass_context
def command(context: click.Context, /, as_json: bool, **options: Any) -> None:
    """Validate an implementation, a program or a log.

    TARGET is file.py:name or module:name, a class or function that makes a fresh learner. A learner is
    played in one worker, for at most 20 seconds unless --budget says otherwise.
    """
    given = {
        name: value
        for name, value in options.items()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    report = check(**given, progress=progress if sys.stderr.isatty() else silent)
    finish(report, as_json, check_text, report.verdict)
