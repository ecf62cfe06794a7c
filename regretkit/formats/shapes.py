"""The signs of a table whose rows are not rounds: one in long form, or one on its side."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from regretkit.formats.cells import Array
from regretkit.formats.columns import LABELS, Layout, is_time, key, names_a_round, numbering
from regretkit.formats.numerals import has_digit
from regretkit_reference.instance import Block

_LONG_RUN = 16  # rows in which no column of zeros and ones takes turns by chance


def long_form_column(found: Layout, sample: list[list[str]], blocks: Sequence[Block]) -> int | None:
    """A column that could say which arm a row is about. `sample` holds the columns' first cells."""
    names = list(map(key, found.header or ()))
    for arm, cost in product(("arm", "action", "expert"), ("cost", "loss", "reward")):
        if arm in names and cost in names:
            return names.index(arm)
    labels = [column for column, reason in found.left_out.items() if reason == LABELS]
    repeated = [column for column in labels if len(set(sample[column])) < len(sample[column])]
    for column in repeated:
        if len(found.arms) == 1 or (names and names[column] in ("round", "t")):
            return column
    words = [column for column in repeated if not is_time(sample[column][0])]
    arms = [column for column in found.arms[:10] if column < len(sample)]
    stems = {names[arm].rstrip("0123456789") for arm in arms if names}  # arm0 and arm1 are of one kind
    unlike_pair = len(found.arms) == len(stems) == 2 and not found.outcome
    for column in words + arms:
        cells, rounds = sample[column], [sample[label] for label in repeated if label != column]
        others = [sample[arm] for arm in arms if arm != column]
        if not (rounds or (column in arms and unlike_pair)):
            continue
        whole = np.array(cells) if column in words else _costs(blocks, found.arms.index(column))
        regular = _in_turn(cells) or _in_blocks(whole)
        if any(_cross(label, cells) and (regular or has_digit(label[0])) for label in rounds):
            return column
        if regular and any(_is_freer(other, cells) for other in others):
            return column
    return None


def is_sideways(found: Layout, sample: list[list[str]], rounds: int) -> bool:
    """Its few rows are labelled with words, and its columns with numbers or dates."""
    if not found.header or found.left_out.get(0) != LABELS or any(map(is_time, sample[0])):
        return False
    names = [found.header[arm] for arm in found.arms]
    return len(names) > 2 and (all(map(names_a_round, names)) or (len(names) > rounds and numbering(names)))


def _cross(labels: list[str], cells: list[str]) -> bool:
    """Whether nearly every label meets every value, and none twice."""
    sizes = len(set(labels)), len(set(cells))
    once = len(set(zip(labels, cells, strict=True))) == len(cells)
    return once and min(sizes) > 1 and sizes[0] * sizes[1] <= 1.5 * len(cells)


def _in_turn(cells: list[str]) -> bool:
    """As 0, 1, 0, 1, 0, 1 are."""
    count = len(set(cells))
    return 1 < count <= len(cells) / 3 and cells[count:] == cells[:-count]


def _in_blocks(cells: Array) -> bool:
    """As 0, 0, 0, 1, 1, 1 are."""
    count = 1 + int(np.count_nonzero(cells[1:] != cells[:-1]))
    size = len(cells) // count
    return (
        size > 2
        and 1 < count == len(set(cells[::size]))
        and np.array_equal(cells, cells[::size].repeat(size))
    )


def _costs(blocks: Sequence[Block], arm: int) -> Array:
    return np.concatenate([block.cells[:, arm] / block.denominator for block in blocks])


def _is_freer(costs: list[str], cells: list[str]) -> bool:
    """Whether the costs vary as the cells do not. In a table that was made up, all the arms are regular."""
    count = len(set(cells))
    varied = len(set(costs)) > max(2, count) or len(cells) >= _LONG_RUN
    usual = sum(times for _, times in Counter(zip(cells, costs, strict=True)).most_common(count))
    return varied and len(cells) - usual > 2
