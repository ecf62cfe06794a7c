"""Many cells of text at once, and the exact numbers in them.

Cells that are spelled alike, such as 0.25 and 0.75, have their digits in the same places. So one of them is
parsed, and the digits of all are read as a matrix.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from regretkit.formats.numerals import MAX_DIGITS, NUMERAL, exact, quoted
from regretkit_reference.errors import InputError

Array = NDArray[Any]

_BLANK_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_WORD = 18  # digits that fit in an int64
_LONGEST = 80  # longer cells are read one by one
_SPELLINGS = 12  # and so are cells of one length in more spellings than this


@dataclass(frozen=True)
class Numbers:
    """Each is digits * 10**exponent / divisor, with the digits as they were printed."""

    digits: Array
    exponents: Array
    divisors: Array

    def floats(self) -> Array:
        """Each within a few units in the last place."""
        if self.digits.dtype == object and max(np.abs(self.digits).max(), self.divisors.max()) > 1e300:
            return np.asarray(np.vectorize(_float)(self.digits, self.exponents, self.divisors))
        down = np.clip(-self.exponents, 0, 300)
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.digits.astype(float) / self.divisors.astype(float) / _POWERS[down]
            rest = self.exponents + down
            return np.asarray(np.nan_to_num(values * 10.0**rest) if rest.any() else values)


_POWERS = np.array([float(10**power) for power in range(301)])


def _float(digits: int, exponent: int, divisor: int) -> float:
    return float(Decimal(digits).scaleb(int(exponent)) / int(divisor))


@dataclass(frozen=True)
class Cells:
    """Rows of a file: the cell at (row, column) is text[starts[row, column]:ends[row, column]]."""

    source: str
    text: bytes
    starts: Array
    ends: Array
    lines: Array  # each row's line in the file
    titles: Sequence[str]  # how a message names each column

    @classmethod
    def of(cls, source: str, rows: list[list[str]], lines: Sequence[int], titles: Sequence[str]) -> "Cells":
        cells = list(chain.from_iterable(rows))
        text = "".join(cells)
        sizes = map(len, cells if text.isascii() else map(str.encode, cells))
        lengths = np.fromiter(sizes, np.int64, len(cells)).reshape(len(rows), len(titles))
        ends = lengths.cumsum().reshape(lengths.shape)
        return cls(source, text.encode(), ends - lengths, ends, np.array(lines), titles)

    def columns(self, chosen: Sequence[int]) -> "Cells":
        if list(chosen) == list(range(len(self.titles))):
            return self
        titles = [self.titles[column] for column in chosen]
        starts, ends = self.starts.take(chosen, axis=1), self.ends.take(chosen, axis=1)
        return replace(self, starts=starts, ends=ends, titles=titles)

    def first(self, rows: int) -> "Cells":
        return replace(self, starts=self.starts[:rows], ends=self.ends[:rows], lines=self.lines[:rows])

    def cell(self, row: int, column: int) -> str:
        return self.text[self.starts[row, column] : self.ends[row, column]].decode()

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, row {self.lines[row]}, {self.titles[column]}"

    def refuse(self, wrong: Array, cause: str) -> None:
        """Name the first cell that is marked `wrong`, if any is."""
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(f"{self.place(row, column)}: {quoted(self.cell(row, column))} {cause}")

    def percentages(self) -> Array:
        """Which cells hold a percent sign."""
        text = self.text.replace("％".encode(), b"%  ")
        if b"%" not in text:
            return np.zeros(self.starts.shape, bool)
        signs = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("%"))
        return np.asarray(np.searchsorted(signs, self.starts) < np.searchsorted(signs, self.ends))

    def numbers(self) -> Numbers:
        size = self.starts.size
        digits, divisors = np.zeros(size, np.int64), np.ones(size, np.int64)
        exponents, unread = np.zeros(size, np.int64), np.ones(size, bool)
        for where, match, characters in self._alike():
            digits = _put(digits, where, _integers(characters, match, "whole", "decimals", sign="sign"))
            exponent = _integers(characters, match, "exponent", sign="direction")
            exponents[where] = exponent - len(match["decimals"] or "") - 2 * len(match["percent"])
            unread[where] = np.abs(exponent) > MAX_DIGITS
            if match["divisor"]:
                divisors = _put(divisors, where, _integers(characters, match, "divisor"))
        for index in np.flatnonzero(unread | (divisors == 0)):
            row, column = divmod(int(index), len(self.titles))
            try:
                number = exact(self.cell(row, column))
            except ValueError as error:
                raise InputError(f"{self.place(row, column)}: {error}") from None
            digits = _put(digits, index, number.numerator)
            divisors = _put(divisors, index, number.denominator)
        if divisors.dtype == object:
            digits = digits.astype(object)
        return Numbers(*(array.reshape(self.starts.shape) for array in (digits, exponents, divisors)))

    def _alike(self) -> Iterator[tuple[Array, re.Match[str], Array]]:
        """Groups of numerals with one spelling: where they are, that spelling parsed, and their bytes."""
        starts, lengths = self.starts.ravel(), (self.ends - self.starts).ravel()
        counts = np.bincount(lengths.clip(max=_LONGEST))
        for length in filter(counts.__getitem__, range(1, min(len(counts), _LONGEST))):
            where = np.flatnonzero(lengths == length)
            for same, spelling, texts in _by_spelling(where, _windows(self.text, length)[starts[where]]):
                if match := NUMERAL.fullmatch(spelling.decode("latin-1")):
                    yield same, match, texts.view(np.uint8).reshape(-1, length)


def _by_spelling(where: Array, texts: Array) -> Iterator[tuple[Array, bytes, Array]]:
    """The places and the texts that share each of the first few spellings."""
    for _ in range(_SPELLINGS):
        spellings = texts.tobytes().translate(_BLANK_DIGITS)
        first = spellings[: texts.itemsize]
        if spellings == first * len(texts):
            yield where, first, texts
            return
        alike = np.frombuffer(spellings, texts.dtype) == np.void(first)
        yield where[alike], first, texts[alike]
        where, texts = where[~alike], texts[~alike]


def _windows(text: bytes, length: int) -> Array:
    """The `length` bytes from each position on, as one item."""
    return sliding_window_view(np.frombuffer(text, np.uint8), length).view(f"V{length}")[:, 0]


def _integers(characters: Array, match: re.Match[str], *groups: str, sign: str | None = None) -> Any:
    """The number that each row's digits make, in the places of these groups."""
    places = [place for group in groups for place in range(*match.span(group))]
    while len(places) > _WORD and np.all(characters[:, places[0]] == ord("0")):
        del places[0]
    total: Any = 0
    for start in range(0, len(places), _WORD):
        word, piece = np.zeros(len(characters), np.int64), places[start : start + _WORD]
        for place in piece:
            word *= 10
            word += characters[:, place]
        word -= ord("0") * int("1" * len(piece))
        total = total.astype(object) * 10 ** len(piece) + word if start else word
    return -total if sign and match[sign] == "-" else total


def _put(array: Array, where: Any, values: Any) -> Array:
    """The array with these values in it, widened to Python integers if they need that."""
    if array.dtype != object and np.asarray(values).dtype != np.int64:
        array = array.astype(object)
    array[where] = values
    return array
