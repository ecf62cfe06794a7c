"""How many arms a log has, and which of them each of its names or numbers means."""

import csv
from collections.abc import Sequence

import numpy as np

from regretkit.formats.cells import Array, Cells
from regretkit.formats.numerals import is_missing, is_numeral, plain, quoted
from regretkit.formats.sheets import MAX_COLUMNS
from regretkit.logs.rankings import is_numbering, texts
from regretkit.logs.sources import LogFile
from regretkit_reference.errors import InputError

GivenArms = int | str | Sequence[str]  # their number, or their names


class Arms:
    """`count` and `first` hold once `settle` has been called, after the last row."""

    def __init__(self, log: LogFile, given: GivenArms | None, first: int | None) -> None:
        source, roles = log.name, log.roles
        if first not in (None, 0, 1):
            raise InputError(f"arms are counted from 0 or from 1, not from {first}")
        count, names = _parsed(given)
        shown = roles.arms or log.actions
        if count and shown and count != shown:
            raise InputError(f"{source} shows {shown} arms, not {count}")
        self.source, self._roles, self._given_first = source, roles, 0 if log.is_vowpal else first
        self.by_place = log.is_vowpal  # whether the arm played is given by its place in the row's lists
        self.count, self.first = count or shown, 0
        self.is_inferred = not self.count
        self._names = {name: arm for arm, name in enumerate(names or roles.names)}
        self._named = True if names or roles.named else None  # None until the first row shows it
        self._spellings: dict[str, str] = {}  # of the names that were found, by their plain form
        self._played: dict[float, str] = {}  # each number, with the first place where it stands

    def order(self, cells: Cells) -> Array:
        """For each entry of a row's lists, a number that sorts as its arm does."""
        if self._named is None and not is_numbering(first := texts(cells.first(1))[0]):
            self._named, self._names = True, {name: arm for arm, name in enumerate(dict.fromkeys(first))}
        values = self._by_name(cells) if self._named else cells.numbers().floats()
        ranks = values.argsort(axis=1).argsort(axis=1)
        cells.refuse(values != ranks + (values.min() > 0), "does not make a list of all the arms, each once")
        return values

    def played(self, cells: Cells) -> Array:
        if self._named is None:
            self._named = not is_numeral(cells.cell(0, 0))
        if self._named and not self.by_place:
            return self._by_name(cells)
        values = cells.numbers().floats()
        cells.refuse(values != np.rint(values), "is not the number of an arm")
        for arm, row in zip(*np.unique(values, return_index=True), strict=True):
            self._played.setdefault(float(arm), cells.place(row, 0))
        self._check_size(len(self._played))
        return values

    def settle(self) -> None:
        if not self._played:
            self.count = self.count or len(self._names)
            return
        least, greatest = min(self._played), max(self._played)
        self.first = self._first(least, greatest)
        if not self.count:
            self.count = len(self._played)
            if (least, greatest) != (self.first, self.first + self.count - 1):
                raise InputError(
                    f"{self.source} plays {self.count:,} arms between {least:g} and {greatest:g}, so it does "
                    "not show how many there are; give --arms with their number, or a list of them"
                )
        for arm in (least, greatest):
            if not self.first <= arm < self.first + self.count:
                advice = "; if they count from 1, give --arms-from 1" * (arm == self.count and least > 0)
                raise InputError(
                    f"{self._played[arm]}: there is no arm {arm:g}, as the arms are {self.first} to "
                    f"{self.first + self.count - 1}{advice}"
                )

    def _first(self, least: float, greatest: float) -> int:
        if self._given_first is not None:
            return self._given_first
        if least <= 0 or ("p" in self._roles.columns and self._roles.first == 0):
            return 0
        if greatest < self.count:
            raise InputError(
                f"{self.source} does not show whether its arms count from 0 or 1; give --arms-from"
            )
        return 1

    def _by_name(self, cells: Cells) -> Array:
        names = texts(cells)
        if not self._roles.arms:  # no column is an arm's, so any numbering will do
            for row, (name,) in enumerate(names):
                if name not in self._names and (self.is_inferred or len(self._names) < self.count):
                    self._add(name, cells.place(row, 0))
        arms = np.array([[self._names.get(name, -1) for name in row] for row in names], float)
        known = ", ".join(map(quoted, list(self._names)[:12]))
        cells.refuse(
            arms < 0,
            f"is not one of the arms {known}"
            if known
            else "is not a number; list the arms' names with --arms",
        )
        return arms

    def _add(self, name: str, place: str) -> None:
        if not name or (is_missing(name) and name.lower() != "none"):
            raise InputError(f"{place}: the arm is missing")
        if (known := self._spellings.setdefault(plain(name).rstrip("."), name)) != name:
            raise InputError(
                f"{place}: {quoted(name)} could be the arm {quoted(known)} or another; "
                "spell them alike, or list the arms' names with --arms"
            )
        self._names[name] = len(self._names)
        self._check_size(len(self._names))

    def _check_size(self, count: int) -> None:
        if count > MAX_COLUMNS:
            raise InputError(f"{self.source} has more arms than the limit of {MAX_COLUMNS:,}")


def _parsed(given: GivenArms | None) -> tuple[int, list[str]]:
    if given is None:
        return 0, []
    if isinstance(given, str):
        given = next(csv.reader([" ".join(given.splitlines())]), [])
    names = [str(name).strip() for name in given] if isinstance(given, Sequence) else [str(given)]
    if len(names) == 1 and names[0].isdecimal() and 0 < int(names[0][:20]) <= MAX_COLUMNS:
        return int(names[0]), []
    if not 1 < len(set(names)) == len(names):
        raise InputError(f"the arms are a number from 1 to {MAX_COLUMNS:,}, or a list of names, each once")
    return len(names), names
