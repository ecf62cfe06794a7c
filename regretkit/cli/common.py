"""The options and the output conventions that all commands share."""

import json
import re
import sys
from collections.abc import Callable
from functools import reduce, wraps
from typing import Any, NoReturn

import click

from regretkit.formats.files import STANDARD
from regretkit_reference.errors import harmless

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

STATUS = {"proved": 0, "pass": 0, "done": 0, "refuted": 1, "fail": 1, "undecided": 3, "inconclusive": 3}

_SHORT = ("eta", "gamma", "beta")  # the parameters that have an option of their own
_OUTPUTS = ("coq", "output", "html", "strategies")  # the options that may send a file to standard output
_STYLE = re.compile(r"(\x1b\[(?:[01]|3[1-3])m)")  # the kit's own: bold, and the colours of verdicts


def stacked(*options: Decorator) -> Decorator:
    """Several options as one decorator. The help lists them in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def common_options(budget: float | None) -> Decorator:
    """Adds `as_json`, `budget`, `seed` and `jobs`."""
    return stacked(
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        click.option(
            "--budget",
            type=click.FloatRange(0, min_open=True),
            default=budget,
            show_default=True,
            metavar="SECONDS",
            help="A bound on wall time.",
        ),
        click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Fixes the sampling."),
        click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: all cores]"),
    )


def parameter_options(command: Command) -> Command:
    """Adds `parameters`, from --set and from the options that are short for it."""

    @wraps(command)
    def with_parameters(*args: Any, settings: tuple[str, ...], **options: Any) -> Any:
        pairs = [(name, formula) for name in _SHORT if (formula := options.pop(name)) is not None]
        for setting in settings:
            name, equals, formula = setting.partition("=")
            if not equals:
                raise click.BadParameter(f"write NAME=FORMULA, not {setting!r}", param_hint="--set")
            pairs.append((name.strip(), formula))
        if len(dict(pairs)) < len(pairs):
            raise click.UsageError("a parameter is given twice")
        return command(*args, parameters=dict(pairs), **options)

    meaning = 'A parameter, as a formula in K, T and t, such as "eta=sqrt(2*log(K)/T)".'
    return stacked(
        click.option("--set", "settings", multiple=True, metavar="NAME=FORMULA", help=meaning),
        *(click.option(f"--{x}", metavar="FORMULA", help=f"Short for --set {x}=FORMULA.") for x in _SHORT),
    )(with_parameters)


def progress(message: str) -> None:
    click.echo(harmless(message), err=True)


def echo(report: str) -> None:
    """Print a report. It gives way to standard error if a file is going to standard output."""
    options = click.get_current_context().params
    parts = (part if _STYLE.fullmatch(part) else harmless(part) for part in _STYLE.split(report))
    click.echo("".join(parts), err=any(options.get(name) == STANDARD for name in _OUTPUTS))


def finish(result: Any, as_json: bool, text: Callable[[Any], str], verdict: str = "done") -> NoReturn:
    """Print a result that has `to_json`, and exit with its verdict's status."""
    echo(json.dumps(result.to_json(), indent=2, allow_nan=False) if as_json else text(result))
    sys.exit(STATUS[verdict])
