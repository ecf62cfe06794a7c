"""`regretkit prove`."""

import re
from typing import Any

import click

from regretkit.cli.common import common_options, finish
from regretkit.cli.proofs import coq_options, status, style_options, styled
from regretkit.jobs.prove import BUDGET, prove


class _TakesFormulas(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading space keeps "-log(x) >= 0" from being read as an option.
        formulas = [f" {word}" if re.match(r"-(?!-\w+(=|$)).*[<>=≤≥≠]", word) else word for word in args]
        return super().parse_args(ctx, formulas)


@click.command("prove", cls=_TakesFormulas)
@click.argument("claim")
@click.option("--given", multiple=True, metavar="FORMULA", help='An assumption, such as "0 <= x <= 1".')
@click.option("-o", "--output", metavar="FILE", help="Save the proof or the witness as JSON.")
@style_options
@coq_options
@common_options(BUDGET)
def command(as_json: bool, style: str | None, seed: int, jobs: int | None, **options: Any) -> None:
    """Decide whether CLAIM holds for all real values that meet the assumptions."""
    finding = prove(**options)
    finish(finding, as_json, lambda result: styled(result, style), status(finding, finding.verdict))
