"""`regretkit run`."""

from typing import Any

import click

from regretkit.cli.common import common_options, finish, parameter_options, progress
from regretkit.jobs.run import BUDGET, run
from regretkit.reports.run import text


@click.command("run", epilog="ALGORITHM is a rule file, or a name that `regretkit rules` lists.")
@click.argument("algorithm")
@click.argument("table")
@parameter_options
@click.option("--digits", type=int, metavar="N", help="Significant digits.  [default: to within 1e-10 * T]")
@click.option("--rewards", is_flag=True, help="The table holds rewards: more is better.")
@click.option(
    "--range", nargs=2, default=("0", "1"), metavar="LOW HIGH", help="The table's range.  [default: 0 1]"
)
@click.option("--header", type=click.IntRange(1), metavar="ROW", help="The row that names the columns.")
@click.option("--no-header", is_flag=True, help="No row names the columns.")
@click.option("--arms", metavar="COLUMNS", help="The arms, by name or from 1, such as bus,bike or 2-4.")
@click.option("--outcome", metavar="COLUMN", help="The column of outcomes, in a table of advice.")
@click.option(
    "--rows", nargs=2, type=click.IntRange(1), metavar="FIRST LAST", help="The rows that are rounds."
)
@click.option("--show", multiple=True, metavar="TERM", help='Report a term too, such as "sum_t(loss**2)".')
@click.option("--runs", type=click.IntRange(1), metavar="N", help="How many runs to sample, if it must.")
@click.option("--trace", is_flag=True, help="Show every round.")
@common_options(BUDGET)
def command(as_json: bool, header: int | None, no_header: bool, **options: Any) -> None:
    """Certify the cost and regret of ALGORITHM on TABLE.

    TABLE is CSV (a row a round, a column an arm), .npy or instance JSON; - is standard input. An advice
    table has a column named "outcome". In a CSV file, a row's number is its line's.
    """
    if header and no_header:
        raise click.UsageError("give --header or --no-header, not both")
    finish(run(**options, header=False if no_header else header, progress=progress), as_json, text)
