"""Rows and columns that are totals, means or extremes of the others, found by their arithmetic alone."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from regretkit.formats.blocks import Scale
from regretkit.formats.cells import Array
from regretkit.formats.headers import chance_of_digits
from regretkit_reference.instance import Block

CHANCE = 1e-3  # a match that is less likely than this is no coincidence
_BACKED = 1e-2  # the same, where its label or its size already says that it is no round and no arm
_FIRST, _LAST = 40, 4  # the lines that may be summaries
_SPREAD = 160  # further lines that show how the numbers are spread
_ORDERED = {"least": 0, "greatest": 1, "median": 0.5}  # how far along the sorted cells each one stands


class Summary(NamedTuple):
    what: str  # "total", "mean", or one of _ORDERED
    certain: bool  # it cannot be a round, or an arm
    after: int | None  # how many lines it sums up, if it is among the last


def summaries(
    blocks: Sequence[Block], arms: int, scale: Scale, axis: int, odd: Collection[int] = ()
) -> dict[int, Summary]:
    """Among the rows (axis 0) or the columns (axis 1). `odd` holds those whose labels are unlike the rest."""
    sizes = sum(block.rounds for block in blocks), arms
    rows, columns = map(_sampled, sizes)
    sample = _floats(blocks, rows, arms)
    if axis == 1:
        return _search(sample[:, columns].T, columns, lambda cells: sample[:cells].sum(axis=1), scale, odd)

    def totals(cells: int) -> Array:
        chosen = columns[:cells]
        return np.asarray(sum(_totals(block, chosen[-1] + 1)[chosen] for block in blocks))

    return _search(sample[:, columns], rows, totals, scale, odd)


def _sampled(size: int) -> Array:
    spread = np.linspace(_FIRST, max(_FIRST, size - _LAST - 1), _SPREAD).astype(int)
    chosen = {*range(_FIRST), *spread.tolist(), *range(size - _LAST, size)}
    return np.array(sorted(line for line in chosen if 0 <= line < size))


def _floats(blocks: Sequence[Block], rows: Array, arms: int) -> Array:
    parts, first = [], 0
    for block in blocks:
        inside = rows[(first <= rows) & (rows < first + block.rounds)]
        parts.append(replace(block, cells=block.cells[inside - first, :arms]).floats())
        first += block.rounds
    return np.vstack(parts)


def _totals(block: Block, width: int) -> Array:
    sums = np.einsum("ij->j", block.cells[:, :width], dtype=object if block.cells.dtype == object else float)
    return replace(block, cells=sums).floats()


def _search(
    lines: Array, places: Array, totals: Callable[[int], Array], scale: Scale, odd: Collection[int]
) -> dict[int, Summary]:
    """`lines` are the rows or the columns at these `places`, and `totals` sums the first cells of all."""
    unseen = int(places[-1]) + 1 - len(lines)
    unseen_total = cache(lambda cells: totals(cells) - lines[:, :cells].sum(axis=0))
    units, peaks, sums, found = _units(lines), np.abs(lines).max(axis=1), lines.cumsum(axis=0), {}
    coarsest = units.max()
    for index, group, tries in _candidates(len(lines)):
        place, whole = int(places[index]), len(group) > _FIRST  # a whole group takes in the unseen lines
        line, count = lines[index], len(group) + whole * unseen
        seen = sums[-1] - line if group[-1] > index else sums[group[-1]]
        is_ranked, reach = tries <= 20 and count == len(group), coarsest * (1 + math.sqrt(count))
        first = seen[0] + whole * unseen_total(1)[0]
        if not is_ranked and min(abs(line[0] - first / count), abs(line[0] - first)) > reach:
            continue  # its first cell rules it out
        total, rounding = seen + whole * unseen_total(len(line)), units[group].min()
        # A spreadsheet adds up the numbers before it rounds them for show.
        noise = rounding * math.sqrt(count) if 5 * rounding < peaks[group].max() else 0
        targets = {"mean": (total / count, noise / count), "total": (total, noise)}
        if is_ranked:
            slack = 0.501 * min(0, rounding - units[index])
            ranked = np.sort(lines[group], axis=0)
            targets |= {what: (_quantile(ranked, share), slack) for what, share in _ORDERED.items()}
        for what, (target, slack) in targets.items():
            error = np.abs(line - target).max()
            if error <= 0.501 * units[index] + slack and place not in found:
                others = lines[group]
                chance = _chance(line, others, max(units[index], 2 * error)) * tries
                after = count if index >= max(len(group), len(lines) - _LAST) else None
                chance *= 10 if what in _ORDERED else 1
                if place in odd or _overflows(line, others, scale):
                    found[place] = Summary(what, chance < _BACKED, after)
                elif chance < CHANCE:
                    found[place] = Summary(what, False, after)
    return dict(sorted(found.items()))


def _candidates(size: int) -> Iterator[tuple[int, Array, int]]:
    """A line, those that it may sum up, and how many tries chance has at such a place."""
    every = np.arange(size)
    for kept in range(size - 1, max(1, size - _LAST - 1), -1):
        for index in range(kept, size):
            yield index, every[:kept], 1 if kept == size - 1 else 20
    for index in range(min(_FIRST, size - 1) if size > 2 else 0):
        yield index, every[every != index], _FIRST if index else 20
        if 2 <= index < size - _LAST:
            yield index, every[:index], _FIRST


def _quantile(ranked: Array, share: float) -> Array:
    """NumPy's own would import its masked arrays, which takes a tenth of a small run."""
    place = share * (len(ranked) - 1)
    return np.asarray(ranked[[math.floor(place), math.ceil(place)]].mean(axis=0))


def _overflows(line: Array, others: Array, scale: Scale) -> bool:
    """Whether a cell is outside the range, though those that it sums up are inside."""
    middle, reach = float(scale.low + scale.high) / 2, float(scale.high - scale.low) * 0.500001
    return bool(np.any((abs(line - middle) > reach) & (abs(others - middle) <= reach).all(axis=0)))


def _chance(line: Array, others: Array, width: float) -> float:
    """That a line like the others would have each of its cells land in a given span of this width."""
    gaps = others - line
    spaced = len(line) > 2 and np.ptp(gaps, axis=1).max() < 1e-9
    if spaced or not gaps.any(axis=1).all() or np.abs(gaps).max() < width:
        return 1  # evenly spaced lines, twins, and lines that are all alike match with no summary among them
    unit = _units(np.vstack([line, others])).min()
    step = unit * np.gcd.reduce(np.rint(np.append(line, others) / unit).astype(np.int64))  # such as quarters
    width = 1.001 * max(width, step)
    spread = np.maximum(2.5 * others.std(axis=0), np.abs(line - others.mean(axis=0)))
    everywhere = np.sort(others, axis=None)
    common = np.searchsorted(everywhere, line + width / 2) - np.searchsorted(everywhere, line - width / 2)
    usual = np.count_nonzero(np.abs(gaps) <= width / 2, axis=0)
    # A value that came once may be luck; one that came often is likely to come again.
    often = np.maximum((common - 1) / others.size, (usual - 1) / len(others))
    chances = np.maximum(width / np.maximum(spread, width), often).clip(2 * CHANCE)
    chances[(usual > 0) & (np.count_nonzero(others, axis=0) <= 1)] = 1  # a copy of one cell sums nothing
    values = np.array(list(set(line)))
    if len(values) == 1:  # symmetry can make such a line match, as in (0, 1), (1, 0), (1/2, 1/2)
        return float(chances.max())
    if len(values) == 2:
        chances = np.array([chances[line == value].max() for value in values])
    return float(chances.prod() * chance_of_digits(line, others))


def _units(lines: Array) -> Array:
    """The last decimal place that each line uses, down to a millionth of its largest cell."""
    finest = np.maximum(1e-6 * np.abs(lines).max(axis=1), 1e-300)
    units = np.ones(len(lines))
    for cells in lines[:, :_LAST], lines:  # a few cells go most of the way
        rough = finest < 1
        while rough.any():
            errors = np.abs(cells - units[:, None] * np.rint(cells / units[:, None])).max(axis=1)
            rough = (units > finest) & (errors > finest / 10)
            units[rough] /= 10
    return np.asarray(np.maximum(units, finest))
