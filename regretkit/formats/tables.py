"""Instances in: from files, lists, NumPy arrays and data frames."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from regretkit.formats.blocks import Place, Scale
from regretkit.formats.choices import Choices, Column, Reading
from regretkit.formats.columns import OUTCOME
from regretkit.formats.csv_tables import read_csv
from regretkit.formats.files import FilePath, input_name, is_parquet, opened, peek
from regretkit.formats.grids import Grid, table_of
from regretkit_reference.adversary import Adversary
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Independent, Mixture, Table

MAX_CSV_BYTES = 2**32
_UNREAD = (".xlsx", ".xls", ".ods", ".numbers", ".npz", ".pkl", ".pickle", ".zip", ".mat")


def load(
    source: Any,
    *,
    advice: bool = False,
    rewards: bool = False,
    range: Sequence[Any] = (0, 1),
    header: int | None = None,
    arms: str | Sequence[Column] | None = None,
    outcome: Column | None = None,
    rows: Sequence[int] | None = None,
) -> Adversary:
    """The instance in `source`, with its costs mapped exactly from `range` to [0, 1].

    `advice` asks for a table that a voting algorithm can play: zeros and ones, with the outcome in a column
    of that name, or last in an array. Where a layout is in doubt, give the `header`'s row (or False), the
    `arms` and the `outcome` by name or number, or the first and last of the `rows`. All count from 1.
    """
    return read(source, Scale.of(range, rewards, binary=advice), Choices(header, arms, outcome, rows))[0]


def read(source: Any, scale: Scale, given: Choices) -> tuple[Adversary, Reading | None]:
    """The instance, and how it was read if it had a layout."""
    name = "the table"
    found: Grid | Adversary
    if isinstance(source, str | os.PathLike):
        name, found = input_name(source), _from_file(source, scale, given)
    elif isinstance(source, Adversary):
        found = source
    else:
        from regretkit.formats.arrays import read_frame, read_rows

        is_frame = isinstance(source, Mapping) or hasattr(source, "columns")
        found = read_frame(source, scale, given) if is_frame else read_rows(source, name, scale, given)
    if scale.binary and not (found.layout.outcome if isinstance(found, Grid) else found.advice):
        raise InputError(
            f"this algorithm votes on advice, so {name} needs a column named {OUTCOME!r}, or --outcome"
        )
    if isinstance(found, Grid):
        return table_of(found, scale, given)
    if any(value is not None for value in vars(given).values()):
        raise InputError(f"{name} is an instance, which has no header, columns or rows to choose")
    return _rescaled(found, scale, name), None


def table_as_given(rows: Any, scale: Scale, advice: bool, name: str = "the table") -> Table:
    """Rows that a program made, in which every cell is meant."""
    from regretkit.formats.arrays import as_array, blocks_in

    cells, place = as_array(rows, name), _placer(name)
    if cells.shape[1] <= advice:
        raise InputError(f"{name} needs at least one arm")
    return Table(
        cells.shape[1] - advice, scale.of_advice(advice).all_costs(blocks_in(cells, place), place), advice
    )


def _from_file(path: FilePath, scale: Scale, given: Choices) -> Grid | Adversary:
    name = input_name(path)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _UNREAD or name.lower().endswith((".npy.gz", ".parquet.gz")):
        raise InputError(
            f"cannot read {name}: a table is CSV, Parquet, .npy or instance JSON; save it as one of those"
        )
    if suffix == ".npy" or is_parquet(path):
        from regretkit.formats.arrays import read_npy, read_parquet

        return (read_npy if suffix == ".npy" else read_parquet)(path, scale, given)
    with opened(path, MAX_CSV_BYTES) as file:
        if suffix != ".json" and (suffix or not peek(file).startswith(b"{")):
            return read_csv(file, scale, given)
        from regretkit.formats import documents, instances

        return instances.from_data(documents.read_from(file, "instance").data, name)


def _rescaled(adversary: Adversary, scale: Scale, name: str) -> Adversary:
    scale = scale.of_advice(adversary.advice)
    if isinstance(adversary, Table):
        blocks = [
            part
            for number, block in enumerate(adversary.blocks, 1)
            for part in scale.costs(block, _placer(f"{name}, block {number}"))
        ]
        return replace(adversary, blocks=tuple(blocks))
    if isinstance(adversary, Mixture):
        parts: list[Any] = [
            (chance, _rescaled(table, scale, f"{name}, part {number}"))
            for number, (chance, table) in enumerate(adversary.parts, 1)
        ]
        return Mixture(parts)
    if isinstance(adversary, Independent):
        rows = table_as_given([row for _, row in adversary.rows], scale, adversary.advice, name).rows()
        chances = (chance for chance, _ in adversary.rows)
        return Independent(zip(chances, rows, strict=True), adversary.horizon, adversary.advice)
    if scale != Scale(binary=scale.binary):
        raise InputError(f"{name} is a strategy that gives costs in [0, 1]; rewards and a range do not apply")
    return adversary


def _placer(name: str) -> Place:
    return lambda row, column: f"{name}, row {row + 1}, column {column + 1}"
