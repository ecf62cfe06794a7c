"""The options of `check --log`."""

import click

from regretkit.cli.common import stacked


def _columns(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(name for _, _, name in pairs):
        raise click.BadParameter("write ROLE=NAME, such as arm=action")
    return {role.strip().lower(): name for role, _, name in pairs}


log_options = stacked(
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_columns,
        metavar="ROLE=NAME",
        help="A log's name for p, cost, reward, arm or order: p=w finds w0, w1, ..., or w alone.",
    ),
    click.option("--rewards", is_flag=True, help="A log holds rewards, or a learner wants them."),
    click.option(
        "--range", nargs=2, default=("0", "1"), metavar="LOW HIGH", help="The range of a log's costs."
    ),
    click.option(
        "--arms-from", type=click.IntRange(0, 1), metavar="0|1", help="A log's number for the first arm."
    ),
    click.option("--arms", metavar="K|NAMES", help="A log's arms.  [default: those that it shows]"),
    click.option(
        "--delay",
        type=click.IntRange(0),
        metavar="N",
        help="In a log, each round's feedback reached the learner N rounds late.",
    ),
    click.option(
        "--horizon", type=click.IntRange(1), metavar="T", help="T, if a log stops before its run did."
    ),
)
