"""One pass over a log. It checks every cell, and leaves the numbers in a scratch file to be replayed."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, TextIO

import numpy as np

from regretkit.formats.blocks import Scale
from regretkit.formats.cells import Array, Cells
from regretkit.formats.files import peek
from regretkit.formats.sheets import Sheet
from regretkit.logs.digits import Printed
from regretkit.logs.lines import Lines
from regretkit.logs.roles import Roles, mentions_play, other_lists, roles_of
from regretkit_reference.algorithms import Game
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_validation.foreign.rounds import Rounds

_CELLS = 2**17  # replayed at once
_LEAST_ROUNDS = 2000  # in the first batch, on which the algorithm is identified
_SETTINGS_LINES = 10
_NOT_FINITE = re.compile(r"\s*[-+]?(nan|inf|infinity)(\(ind\))?\s*", re.IGNORECASE)


class Log:
    def __init__(
        self, file: TextIO, scratch: IO[bytes], columns: Mapping[str, str], scale: Scale, budget: Budget
    ) -> None:
        self.source, self._scratch = str(file.name), scratch
        self.roles, batches = _opened(file, columns, scale.rewards)
        self.scale = replace(scale, rewards=self.roles.rewards)
        self.rounds = 0
        self.probabilities, self.costs = Printed(), Printed()
        self.arms: dict[float, str] = {}  # the least and the greatest played, each with a place
        self.broken: str | None = None  # the place of the first probability that is NaN or infinite
        self.skipped: tuple[int, str] | None = None  # the first round that is numbered out of turn, and where
        self.ranking = ""  # the name of a list that has no role, and holds the arms out of order
        self._origin = 0.0
        self._hole: InputError | None = None
        self._places = _places(self.roles)
        for cells in batches:
            budget.check()
            parts = [
                self._numbers(role, cells.columns(range(*place))) for role, place in self._places.items()
            ]
            scratch.write(np.hstack(parts).tobytes())
            self.rounds += len(cells.lines)

    def replay(self, game: Game, first_arm: int) -> Iterator[Rounds]:
        width = sum(map(len, self.roles.columns.values()))
        size = max(_CELLS // width, min(_LEAST_ROUNDS, 16 * _CELLS // width), 1)
        for start in range(0, self.rounds, size):
            self._scratch.seek(8 * width * start)
            data = self._scratch.read(8 * width * size)
            rows = np.frombuffer(data).reshape(-1, width)
            yield _rounds(
                game, {role: rows[:, slice(*place)] for role, place in self._places.items()}, first_arm
            )

    def _numbers(self, role: str, cells: Cells) -> Array:
        if role == "p":
            return self._probabilities(cells)
        if role == "round":
            return self._round_numbers(cells)
        if role == "ranking":
            with suppress(InputError):
                if (np.diff(cells.numbers().floats(), axis=1) < 0).any():
                    self.ranking = self.roles.ranking
            return np.zeros(cells.starts.shape)
        numbers = cells.numbers()
        values = numbers.floats()
        if role == "order":
            ranks = values.argsort(axis=1).argsort(axis=1)
            cells.refuse(
                values != ranks + (values.min() > 0), "does not make a list of all the arms, each once"
            )
            return values
        if role == "arm":
            cells.refuse(values != np.rint(values), "is not the number of an arm")
            for row in (int(values.argmin()), int(values.argmax())):
                self.arms.setdefault(float(values[row, 0]), cells.place(row, 0))
            self.arms = {arm: self.arms[arm] for arm in (min(self.arms), max(self.arms))}
            return values
        low, high = float(self.scale.low), float(self.scale.high)
        if role not in ("cost", "costs"):
            cells.refuse((values != low) & (values != high), f"is not {low:g} or {high:g}")
            return np.asarray(values == high, float)
        self.scale.check_percentages(cells)
        slack = 1e-15 * max(abs(low), abs(high))  # of reading a decimal as a float
        cells.refuse((values < low - slack) | (values > high + slack), self.scale.outside("").strip())
        self.costs.watch(numbers, values, (low < values) & (values < high) & (values != 0))
        return ((high - values if self.scale.rewards else values - low) / (high - low)).clip(0, 1)

    def _probabilities(self, cells: Cells) -> Array:
        """NaN that lasts to the end is the learner's fault. NaN that comes and goes is a hole in the file."""
        values = np.full(cells.starts.shape, np.nan)
        if self._hole:
            if _not_finite(cells, 0) is None:
                raise self._hole
            return values
        try:
            numbers = cells.numbers()
        except InputError as hole:
            last = len(values) - 1
            row = next((row for row in range(last + 1) if _not_finite(cells, row) is not None), None)
            if row is None or _not_finite(cells, last) is None:
                raise
            if row:
                values[:row] = self._probabilities(cells.first(row))
            self._hole, self.broken = hole, cells.place(row, _not_finite(cells, row) or 0)
            return values
        values = numbers.floats()
        self.probabilities.watch(numbers, values, (values > 0) & (values < 1))
        return values

    def _round_numbers(self, cells: Cells) -> Array:
        """They matter only where they show that rounds are missing, so they may be anything."""
        try:
            values = cells.numbers().floats()
        except InputError:
            return np.zeros(cells.starts.shape)
        if not self.rounds:
            self._origin = min(values[0, 0], 1.0)
        wrong = np.flatnonzero(values[:, 0] != self._origin + self.rounds + np.arange(len(values)))
        if len(wrong) and not self.skipped and self._origin in (0, 1) and values[wrong[0], 0] < 10**9:
            row = int(wrong[0])
            if values[row, 0].is_integer():
                self.skipped = (
                    self.rounds + row + 1,
                    f"{cells.place(row, 0)}: round {values[row, 0]:.0f} is out of turn",
                )
        return values


@dataclass(frozen=True)
class Replayed:
    """A log's rounds as those of one game. They can be read any number of times."""

    log: Log
    game: Game
    first_arm: int

    def __iter__(self) -> Iterator[Rounds]:
        return self.log.replay(self.game, self.first_arm)


def _not_finite(cells: Cells, row: int) -> int | None:
    """The first column in which this row has NaN or an infinity."""
    columns = range(len(cells.titles))
    return next((column for column in columns if _NOT_FINITE.fullmatch(cells.cell(row, column))), None)


def _opened(file: TextIO, columns: Mapping[str, str], rewards: bool) -> tuple[Roles, Iterator[Cells]]:
    """The roles, and batches that hold their columns in their order."""
    start = peek(file)
    suffix = Path(file.name.removesuffix(".gz")).suffix.lower()
    if start.startswith(b"{") or suffix in (".json", ".jsonl", ".ndjson"):
        lines = Lines(file)
        roles = _first_round(lines, columns, rewards)
        if "order" not in columns:
            roles = _with_ranking(roles, lines.header, lines.first_cell)
        return roles, lines.batches(_chosen(roles))
    sheet = Sheet(file)
    if sheet.header is None:
        raise InputError(f"{sheet.source} needs a header that names its columns, such as p0,p1,arm,cost")
    roles, batches = roles_of(sheet.source, sheet.header, columns, rewards), sheet.batches()
    if (first := next(batches, None)) is not None:
        batches = chain([first], batches)
        if "order" not in columns:
            roles = _with_ranking(roles, sheet.header, partial(first.cell, 0))
    return roles, (cells.columns(_chosen(roles)) for cells in batches)


def _with_ranking(roles: Roles, header: Sequence[str], first_cell: Callable[[int], str]) -> Roles:
    """A list of all the arms may be the order of the probabilities, so it is watched."""
    for name, columns in other_lists(header, roles).items() if "p" in roles.columns else ():
        listed = {first_cell(column).strip().removesuffix(".0") for column in columns}
        if any(listed == set(map(str, range(first, first + roles.arms))) for first in (0, 1)):
            return replace(roles, columns=roles.columns | {"ranking": columns}, ranking=name)
    return roles


def _first_round(lines: Lines, columns: Mapping[str, str], rewards: bool) -> Roles:
    """Objects that hold no probabilities may come first, with a run's settings."""
    faults: list[InputError] = []
    while True:
        try:
            return roles_of(lines.source, lines.header, columns, rewards)
        except InputError as fault:
            faults.append(fault)
            if mentions_play(lines.header, columns):
                raise
            if len(faults) > _SETTINGS_LINES or not lines.skip():
                raise faults[0] from None


def _chosen(roles: Roles) -> list[int]:
    return [column for columns in roles.columns.values() for column in columns]


def _places(roles: Roles) -> dict[str, tuple[int, int]]:
    ends = np.cumsum([len(columns) for columns in roles.columns.values()]).tolist()
    return {role: (start, end) for role, start, end in zip(roles.columns, [0, *ends], ends, strict=False)}


def _rounds(game: Game, parts: dict[str, Array], first_arm: int) -> Rounds:
    if game == "advice":
        wrong = np.abs(parts["advice"] - parts["outcome"])
        return Rounds(game, wrong, predictions=parts["prediction"][:, 0], outcomes=parts["outcome"][:, 0])
    if "order" in parts:
        places = parts["order"].argsort(axis=1)
        parts |= {role: np.take_along_axis(parts[role], places, 1) for role in parts.keys() & {"p", "costs"}}
    arms = parts["arm"][:, 0].astype(int) - first_arm if "arm" in parts else None
    if game == "full":
        return Rounds(game, parts["costs"], parts["p"], arms)
    costs = parts["cost"][:, 0] if "cost" in parts else parts["costs"][np.arange(len(parts["p"])), arms]
    return Rounds(game, costs, parts["p"], arms)
