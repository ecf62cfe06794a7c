"""`regretkit instance`."""

import re
from contextlib import suppress
from typing import Any

import click

from regretkit.cli.common import common_options, finish, parameter_options, progress
from regretkit.jobs.instance import BUDGET, KINDS, instance
from regretkit.reports.instance import text
from regretkit_reference.errors import InputError
from regretkit_reference.formula import evaluate, parse


def _size(context: click.Context, option: click.Parameter, value: str) -> int:
    """Large sizes may be written as 1e9, 10^9 or 1,000,000,000."""
    size = None
    with suppress(InputError):
        size = evaluate(parse(re.sub(r",(?=\d{3}\b)", "", value)), {}).exact
    if size is None or size.denominator != 1 or size.numerator.bit_length() > 100:
        raise click.BadParameter(f"{value} is not a whole number of a usable size")
    return size.numerator


@click.command("instance", epilog=f"\b\nNAME is one of:\n  {(chr(10) + '  ').join(KINDS)}")
@click.argument("name")
@click.option("-K", "K", default="2", callback=_size, metavar="N", help="Arms or experts.  [default: 2]")
@click.option("-T", "T", required=True, callback=_size, metavar="N", help="Rounds, such as 1000 or 1e9.")
@click.option(
    "--against",
    metavar="ALGORITHM|TARGET",
    help="An algorithm, a rule file, or your learner as file.py:name.",
)
@parameter_options
@click.option("--grid", type=int, metavar="N", help="Allow costs that are multiples of 1/N.  [default: 1]")
@click.option("--real", is_flag=True, help="Allow any costs in [0, 1].")
@click.option(
    "--best-at-most", type=int, metavar="N", help="Cap the best arm's total; 0 is a perfect expert."
)
@click.option(
    "--adversary", type=click.Choice(["oblivious", "adaptive"]), help="For bandits.  [default: oblivious]"
)
@click.option("--gap", metavar="FORMULA", help="The biased coin's gap between the arms.")
@click.option("--python", metavar="PATH", help="The interpreter that runs TARGET.")
@click.option("-o", "--output", metavar="FILE", help="Write the instance as .csv, .npy or .json.")
@click.option("--plot", metavar="FILE", help="Draw the costs and the regret, as .png, .svg or .pdf.")
@click.option("--strategies", metavar="FILE", help="Write both sides' minimax strategies as JSON.")
@common_options(BUDGET)
def command(as_json: bool, **options: Any) -> None:
    """Build the hard instance NAME, and certify the regret or mistakes that it forces."""
    finish(instance(**options, progress=progress), as_json, text)
