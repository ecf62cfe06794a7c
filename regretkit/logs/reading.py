"""One pass over a log. It checks every cell, and leaves the numbers in a scratch file to be replayed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import IO

import numpy as np

from regretkit.formats.blocks import Scale
from regretkit.formats.cells import Array, Cells
from regretkit.logs.arms import Arms
from regretkit.logs.digits import Printed
from regretkit.logs.roles import Roles
from regretkit.logs.sources import LogFile
from regretkit_reference.algorithms import Game
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_validation.foreign.rounds import Rounds

_CELLS = 2**17  # replayed at once
_LEAST_ROUNDS = 2000  # in the first batch, on which the algorithm is identified
_NOT_FINITE = re.compile(r"\s*[-+]?(nan|inf|infinity)(\(ind\))?\s*", re.IGNORECASE)


class Log:
    def __init__(self, source: LogFile, scratch: IO[bytes], arms: Arms, scale: Scale, budget: Budget) -> None:
        self.source, self.roles, self.arms, self._scratch = source.name, source.roles, arms, scratch
        self.scale = replace(scale, rewards=self.roles.rewards)
        self.rounds = 0
        self.probabilities, self.costs = Printed(), Printed()
        self.broken: str | None = None  # the place of the first probability that is NaN or infinite
        self.skipped: tuple[int, str] | None = None  # the first round that is numbered out of turn, and where
        self.negated = False  # whether the costs were found to be rewards with a minus sign
        self._may_be_negated = source.is_vowpal and self.scale == Scale()
        self._origin = 0.0
        self._hole: InputError | None = None
        self._places = _places(self.roles)
        for cells in source.batches:
            budget.check()
            parts = [
                self._numbers(role, cells.columns(range(*place))) for role, place in self._places.items()
            ]
            scratch.write(np.hstack(parts).tobytes())
            source.rankings.watch(cells.columns(range(len(self.roles.chosen), len(cells.titles))))
            self.rounds += len(cells.lines)
        self.ranking = source.rankings.found
        arms.settle()

    def replay(self, game: Game) -> Iterator[Rounds]:
        width = len(self.roles.chosen)
        cells = max(width, self.arms.count)
        size = max(_CELLS // cells, min(_LEAST_ROUNDS, 16 * _CELLS // cells), 1)
        for start in range(0, self.rounds, size):
            self._scratch.seek(8 * width * start)
            rows = np.frombuffer(self._scratch.read(8 * width * size)).reshape(-1, width)
            yield _rounds(
                game, {role: rows[:, slice(*place)] for role, place in self._places.items()}, self.arms
            )

    def _numbers(self, role: str, cells: Cells) -> Array:
        readers = {
            "p": self._probabilities,
            "propensity": self._probabilities,
            "round": self._round_numbers,
            "order": self.arms.order,
            "arm": self.arms.played,
            "cost": self._costs,
            "costs": self._costs,
        }
        return readers.get(role, self._votes)(cells)

    def _votes(self, cells: Cells) -> Array:
        values, low, high = cells.numbers().floats(), float(self.scale.low), float(self.scale.high)
        cells.refuse((values != low) & (values != high), f"is not {low:g} or {high:g}")
        return np.asarray(values == high, float)

    def _costs(self, cells: Cells) -> Array:
        numbers = cells.numbers()
        values = numbers.floats()
        if self._may_be_negated and not self.rounds and values.min() < 0 and values.max() <= 0:
            self.scale, self.negated = Scale(Fraction(-1), Fraction(0)), True
        self.scale.check_percentages(cells)
        low, high = float(self.scale.low), float(self.scale.high)
        slack = 1e-15 * max(abs(low), abs(high))  # of reading a decimal as a float
        cells.refuse((values < low - slack) | (values > high + slack), self.scale.outside("").strip())
        self.costs.watch(numbers, values, (low < values) & (values < high) & (values != 0))
        return ((high - values if self.scale.rewards else values - low) / (high - low)).clip(0, 1)

    def _probabilities(self, cells: Cells) -> Array:
        """NaN that lasts to the end is the learner's fault. NaN that comes and goes is a hole in the file."""
        values = np.full(cells.starts.shape, np.inf)  # to the judge, NaN is what was not logged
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

    def __iter__(self) -> Iterator[Rounds]:
        return self.log.replay(self.game)


def _not_finite(cells: Cells, row: int) -> int | None:
    """The first column in which this row has NaN or an infinity."""
    columns = range(len(cells.titles))
    return next((column for column in columns if _NOT_FINITE.fullmatch(cells.cell(row, column))), None)


def _places(roles: Roles) -> dict[str, tuple[int, int]]:
    ends = np.cumsum([len(columns) for columns in roles.columns.values()]).tolist()
    return {role: (start, end) for role, start, end in zip(roles.columns, [0, *ends], ends, strict=False)}


def _rounds(game: Game, parts: dict[str, Array], arms: Arms) -> Rounds:
    if game == "advice":
        wrong = np.abs(parts["advice"] - parts["outcome"])
        return Rounds(game, wrong, predictions=parts["prediction"][:, 0], outcomes=parts["outcome"][:, 0])
    rows = np.arange(len(next(iter(parts.values()))))
    played = parts["arm"][:, 0].astype(int) - arms.first if "arm" in parts else None
    if "order" in parts:
        if arms.by_place:
            played = parts["order"].argsort(axis=1).argsort(axis=1)[rows, played]
        places = parts["order"].argsort(axis=1)
        parts |= {role: np.take_along_axis(parts[role], places, 1) for role in parts.keys() & {"p", "costs"}}
    probabilities = parts["p"] if "p" in parts else np.full((len(rows), arms.count), np.nan)
    if "propensity" in parts:
        probabilities[rows, played] = parts["propensity"][:, 0]
    if game == "full":
        return Rounds(game, parts["costs"], probabilities, played)
    costs = parts["cost"][:, 0] if "cost" in parts else parts["costs"][rows, played]
    return Rounds(game, costs, probabilities, played)
