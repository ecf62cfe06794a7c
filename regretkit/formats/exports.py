"""Instances out: as CSV, .npy or compact JSON, each read back to the same numbers."""

import csv
import io
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

import numpy as np

from regretkit.formats.arrays import ADVICE_MARK
from regretkit.formats.blocks import slices
from regretkit.formats.cells import Array
from regretkit.formats.columns import OUTCOME, is_reserved
from regretkit.formats.files import STANDARD, FilePath
from regretkit.formats.numerals import is_missing, is_numeral, spelled
from regretkit.formats.outputs import writing
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.errors import InputError
from regretkit_reference.instance import Block, Table

MAX_EXPORT_CELLS = 10**8
MAX_JSON_CELLS = 10**7


def _suffix(path: FilePath) -> str:
    return ".csv" if path == STANDARD or str(path).lower().endswith(".csv.gz") else Path(path).suffix.lower()


def check_export(path: FilePath, arms: int, horizon: int) -> None:
    """Refuse now a file that `save` would refuse for its name or its size."""
    suffix = _suffix(path)
    if suffix not in (".csv", ".npy", ".json"):
        raise InputError(f"cannot tell the format of {path}; end its name in .csv, .csv.gz, .npy or .json")
    if suffix != ".json" and arms * horizon > MAX_EXPORT_CELLS:
        raise InputError(
            f"{path} would have {arms * horizon:,} cells, and the limit is {MAX_EXPORT_CELLS:,}; "
            "write a .json file, which keeps repeated rows as counts"
        )


def save(path: FilePath, adversary: Adversary, against: Tuned | None = None) -> None:
    """Write an instance in the format that the name's ending says. JSON also holds the rule `against`."""
    check_export(path, adversary.arms, adversary.horizon)
    suffix = _suffix(path)
    if suffix == ".json":
        from regretkit.formats import documents, instances

        if (
            isinstance(adversary, Table)
            and sum(block.cells.size for block in adversary.blocks) > MAX_JSON_CELLS
        ):
            raise InputError(
                f"{path} would list more than {MAX_JSON_CELLS:,} cells; write a .npy or .csv file"
            )
        documents.write(path, "instance", instances.to_data(adversary, against))
        return
    if not isinstance(adversary, Table):
        raise InputError(f"this instance is random or adaptive, so {path} cannot hold it; write a .json file")
    with writing(path) as file:
        (_write_csv if suffix == ".csv" else _write_npy)(file, adversary)


def as_text(name: str) -> str:
    """A name that no spreadsheet takes for a formula, nor the kit for a number or an index."""
    name = " ".join(name.split())
    risky = not name[:1].isalnum() or is_numeral(name) or is_missing(name) or is_reserved(name)
    return f"'{name}" if risky else name


def _write_csv(file: IO[bytes], table: Table) -> None:
    if not table.horizon:
        raise InputError("a CSV file cannot hold a table with no rounds; write a .json file")
    names = [as_text(name) for name in table.names or (f"arm{arm}" for arm in range(table.arms))]
    header = io.StringIO()
    # Unquoted, a semicolon would start a new cell in a spreadsheet that splits on those.
    quoting: Any = csv.QUOTE_ALL if any(";" in name for name in names) else csv.QUOTE_MINIMAL
    csv.writer(header, lineterminator="\n", quoting=quoting).writerow(names + [OUTCOME] * table.advice)
    file.write(header.getvalue().encode("utf-8" if header.getvalue().isascii() else "utf-8-sig"))

    def lines(cells: Array, denominator: int) -> bytes:
        rows = _each(cells, denominator, spelled, object).tolist()
        return "".join(",".join(row) + "\n" for row in rows).encode()

    for block in table.blocks:
        _write_block(file, block, lines)


def _write_npy(file: IO[bytes], table: Table) -> None:
    shape = table.horizon, table.arms + table.advice
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})

    def floats(cells: Array, denominator: int) -> bytes:
        ready = cells.dtype.kind == "f" and denominator == 1
        return (cells if ready else _each(cells, denominator, _float, float)).astype("<f8").tobytes()

    for block in table.blocks:
        _write_block(file, block, floats)
    if table.advice:
        file.write(ADVICE_MARK)


def _float(number: Fraction) -> float:
    if float(number) != number:
        raise InputError(f"a .npy file cannot hold the cost {spelled(number)} exactly; write .csv or .json")
    return float(number)


def _each(cells: Array, denominator: int, convert: Callable[[Fraction], object], dtype: type) -> Array:
    values, where = np.unique(cells, return_inverse=True)
    converted: Array = np.array(
        [convert(Fraction(value) / denominator) for value in values.tolist()], dtype=dtype
    )
    return converted[where.reshape(cells.shape)]


def _write_block(file: IO[bytes], block: Block, encode: Callable[[Array, int], bytes]) -> None:
    pieces = (encode(cells, block.denominator) for cells in slices(block.cells))
    if block.repeat == 1:
        file.writelines(pieces)
    elif once := b"".join(pieces):
        step = max(1, 2**20 // len(once))
        file.writelines(once * min(step, block.repeat - done) for done in range(0, block.repeat, step))
