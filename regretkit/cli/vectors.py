"""`regretkit vectors`."""

import json
from typing import Any

import click

from regretkit.cli.common import common_options, finish, parameter_options
from regretkit.formats import documents
from regretkit.formats.files import STANDARD
from regretkit.formats.vectors import Vectors, schema
from regretkit.jobs.vectors import vectors


def _print_schema(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(json.dumps(schema(), indent=2))
        context.exit()


def _file(context: click.Context, _: click.Parameter, path: str | None) -> str | None:
    return None if path == STANDARD else path


@click.command("vectors")
@click.argument("algorithm")
@click.option(
    "-o", "--output", metavar="FILE", callback=_file, help="Where to write them.  [default: standard output]"
)
@parameter_options
@click.option("--float32", is_flag=True, help="Allow for a learner whose state is in single precision.")
@click.option(
    "--schema",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the file's JSON Schema.",
)
@common_options(budget=None)
def command(algorithm: str, output: str | None, as_json: bool, jobs: int | None, **options: Any) -> None:
    """Write test vectors for use in any language.

    Each vector has certified expected values, a tolerance, and the fault that it catches. Give parameters
    only if your implementation fixes its own.
    """
    made = vectors(algorithm, output=output, **options)

    def text(made: Vectors) -> str:
        if output is None:
            return documents.dumps("vectors", made).decode().rstrip()
        written = f"wrote {len(made.vectors)} vectors for {made.algorithm} to {output}"
        return "\n".join([written, *(f"left out {reason}" for reason in made.omitted)])

    finish(made, as_json, text)
