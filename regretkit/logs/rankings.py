"""Lists that have no role, and could say in which order a row gives its probabilities."""

from collections.abc import Mapping, Sequence

from regretkit.formats.cells import Cells
from regretkit.formats.numerals import is_numeral

_MOST = 8  # lists that are watched


class Rankings:
    """`found` names a list that has its entries in a changing order, or the arms' numbers out of order."""

    def __init__(self, lists: Mapping[str, list[int]], first_row: Sequence[str]) -> None:
        firsts = {name: [_text(first_row[column]) for column in columns] for name, columns in lists.items()}
        likely = [name for name, first in firsts.items() if _could_name_arms(first)][:_MOST]
        self._usual = {
            name: sorted(firsts[name], key=int) if is_numbering(firsts[name]) else firsts[name]
            for name in likely
        }
        self.columns = [column for name in likely for column in lists[name]]
        self.found: str | None = None

    def watch(self, cells: Cells) -> None:
        """`cells` are those of `columns`."""
        for index, (name, usual) in enumerate(self._usual.items()):
            if self.found:
                return
            rows, entries = (
                texts(cells.columns(range(index * len(usual), (index + 1) * len(usual)))),
                set(usual),
            )
            if any(row != usual and set(row) == entries for row in rows):
                self.found = name


def texts(cells: Cells) -> list[list[str]]:
    return [
        [_text(cells.text[start:end].decode()) for start, end in zip(starts, ends, strict=True)]
        for starts, ends in zip(cells.starts.tolist(), cells.ends.tolist(), strict=True)
    ]


def is_numbering(names: Sequence[str]) -> bool:
    """Whether they are 0 to K - 1, or 1 to K, in any order."""
    return any(set(names) == set(map(str, range(first, first + len(names)))) for first in (0, 1))


def _text(cell: str) -> str:
    return cell.strip().removesuffix(".0")


def _could_name_arms(entries: list[str]) -> bool:
    measured = any(is_numeral(entry) and not entry.lstrip("-").isdecimal() for entry in entries)
    return len(set(entries)) == len(entries) and not measured
