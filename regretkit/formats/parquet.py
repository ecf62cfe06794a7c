"""Parquet files, through the optional pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from regretkit.formats.cells import Array
from regretkit.formats.files import FilePath
from regretkit_reference.errors import InputError

if TYPE_CHECKING:
    from pyarrow.parquet import ParquetFile

_PANDAS_INDEX = "__index_level_"


@contextmanager
def opened_parquet(path: FilePath) -> Iterator["ParquetFile"]:
    try:
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"to read {path}, install pyarrow, as the extra regretkit[parquet] does") from None
    try:
        with open(path, "rb") as file:  # pyarrow would take a name for a URL
            yield ParquetFile(file)
    except (OSError, ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"it is not a whole Parquet file: {error}"
        raise InputError(f"cannot read {path}: {cause}") from None


def read_columns(path: FilePath, most_cells: int) -> list[tuple[str, Array]]:
    """Each with its name. An index that pandas stored comes first, as it does in CSV."""
    with opened_parquet(path) as file:
        if file.metadata.num_rows * file.metadata.num_columns > most_cells:
            raise InputError(f"{path} has more cells than the limit of {most_cells:,}")
        table = file.read()
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        named = sorted(
            zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index
        )
        return [("" if name.startswith(_PANDAS_INDEX) else name, column.to_numpy()) for name, column in named]
