"""A log's file, in any of its formats, as batches of the cells that matter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from regretkit.formats.cells import Cells
from regretkit.formats.files import FilePath, input_name, is_parquet, opened, peek
from regretkit.formats.parquet import opened_parquet
from regretkit.formats.sheets import Sheet
from regretkit.logs import vowpal
from regretkit.logs.rankings import Rankings
from regretkit.logs.records import Record, Records, holds_list, json_records, parquet_records, sheet_records
from regretkit.logs.roles import Roles, mentions_play, other_lists, roles_of
from regretkit_reference.errors import InputError

_SETTINGS_LINES = 10


class LogFile(NamedTuple):
    name: str
    roles: Roles
    rankings: Rankings
    batches: Iterator[Cells]  # the roles' columns in their order, and then the rankings'
    is_vowpal: bool = False
    actions: int = 0  # how many Vowpal Wabbit was offered


@contextmanager
def opened_log(path: FilePath, columns: Mapping[str, str], rewards: bool) -> Iterator[LogFile]:
    name = input_name(path)
    if is_parquet(path):
        with opened_parquet(path) as table:
            yield _of_records(name, parquet_records(table), columns, rewards)
        return
    with opened(path) as file:
        suffix = Path(name.lower().removesuffix(".gz")).suffix
        if peek(file).startswith(b"{") or suffix in (".json", ".jsonl", ".ndjson", ".dsjson"):
            yield _of_records(name, json_records(file), columns, rewards)
        else:
            yield _of_sheet(Sheet(file), columns, rewards)


def _of_sheet(sheet: Sheet, columns: Mapping[str, str], rewards: bool) -> LogFile:
    if sheet.header is None:
        raise InputError(f"{sheet.source} needs a header that names its columns, such as p0,p1,arm,cost")
    first_row = [sheet.column(index)[0] for index in range(sheet.width)]
    if any(map(holds_list, first_row)) and len(set(sheet.header)) == sheet.width:
        return _of_records(sheet.source, sheet_records(sheet, first_row), columns, rewards)
    roles = roles_of(sheet.source, sheet.header, columns, rewards)
    rankings = Rankings(other_lists(sheet.header, roles, columns), first_row)
    batches = (cells.columns(roles.chosen + rankings.columns) for cells in sheet.batches())
    return LogFile(sheet.source, roles, rankings, batches)


def _of_records(
    name: str, rows: Iterator[tuple[int, Record]], columns: Mapping[str, str], rewards: bool
) -> LogFile:
    if (first := next(rows, None)) is None:
        raise InputError(f"{name} is empty")
    rows = chain([first], rows)
    # Names for the columns ask for the fields as they stand.
    is_vowpal = vowpal.is_vowpal(first[1]) and not columns.keys() & {"p", "arm", "cost", "reward"}
    if is_vowpal and columns.get("order") == "a":
        columns = {role: column for role, column in columns.items() if role != "order"}
    records = Records(name, vowpal.plain_records(name, rows) if is_vowpal else rows)
    roles = _first_round(records, columns, rewards)
    rankings = Rankings(other_lists(records.header, roles, columns), records.first_row)
    batches = records.batches(roles.chosen, rankings.columns)
    return LogFile(name, roles, rankings, batches, is_vowpal, is_vowpal * len(vowpal.actions(first[1])))


def _first_round(records: Records, columns: Mapping[str, str], rewards: bool) -> Roles:
    """Objects that hold no play may come first, with a run's settings."""
    faults: list[InputError] = []
    while True:
        try:
            return roles_of(records.source, records.header, columns, rewards)
        except InputError as fault:
            faults.append(fault)
            if mentions_play(records.header, columns):
                raise
            if len(faults) > _SETTINGS_LINES or not records.skip():
                raise faults[0] from None
