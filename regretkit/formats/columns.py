"""Which columns of a table are arms, which is the outcome, and which only label the rounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from regretkit.formats.blocks import Scale
from regretkit.formats.choices import Choices
from regretkit.formats.numerals import MONTH_OR_DAY, is_missing, is_numeral, numbers_in, plain, title
from regretkit_reference.errors import InputError

OUTCOME = "outcome"
LABELS = "it labels the rounds"

_INDEX = re.compile(
    r"(round|step|time|time ?step|iter|iteration|epoch|period|trial|episode|row|date|day|week|month|year)s?"
    r"( ?(no|nr|number|id|index))?|index|idx|id|no|nr|#|timestamp|datetime|unnamed: \d+|level \d+|"
    r"runde|ronde|ronda|rodada|tour|datum|fecha|раунд|дата|ラウンド|日付|轮次?|回合|日期|"
)
_LETTER = re.compile(r"[tni]")  # an index, or one of the arms A to Z
_REMARK = re.compile(r"(note|remark|comment|label|description|name)s?")
DATE = re.compile(r"\d+([-/.:])\d+\1\d+|\d{4}[-年Q]\w?\d|\d:\d\d|\b[^\W\d]{3,}\.?[ -](\d+,? )?\d{2,4}\b")
_VALUE = re.compile(r"\d[.,]\d|^\W+\d|^\d+ |^(yes|no)$", re.IGNORECASE)  # text that may stand for a cost


@dataclass(frozen=True)
class Layout:
    header: Sequence[str] | None
    arms: list[int]
    outcome: list[int]  # one column, or none
    left_out: dict[int, str]  # each with the reason

    @property
    def columns(self) -> list[int]:
        return self.arms + self.outcome


def key(name: str) -> str:
    """A column's name, as it is compared with others."""
    return " ".join(re.sub(r"[-_.]|\(.*\)$", " ", plain(name[:200])).split())


def is_reserved(name: str) -> bool:
    """Whether a column of this name might not be read back as an arm."""
    word = key(name)
    return word == OUTCOME or any(pattern.fullmatch(word) for pattern in (_INDEX, _LETTER, _REMARK))


def names_a_round(name: str) -> bool:
    """As a date, a month or `round 3` does."""
    stem = re.fullmatch(r"(\D+?)[ =]*\d+", key(name))
    counted = (
        stem and (_INDEX.fullmatch(stem[1]) or stem[1] == "t") and stem[1] not in ("id", "no", "nr", "#")
    )
    return bool(counted or DATE.search(name[:100]) or MONTH_OR_DAY.fullmatch(name))


def is_time(label: str) -> bool:
    return is_numeral(label) or names_a_round(label)


def numbering(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1))


def layout(
    source: str,
    header: Sequence[str] | None,
    width: int,
    sample: list[list[str]],
    scale: Scale,
    given: Choices,
) -> Layout:
    """From the columns' names and their first cells. Columns past the sample are arms."""
    arms = given.arm_columns(source, header or (), width)
    outcome = given.outcome_columns(source, header or (), width) or [
        index for index, name in enumerate(header or ()) if key(name) == OUTCOME and index not in arms
    ]
    if len(outcome) > 1:
        raise InputError(f"{source} has {len(outcome)} columns named as the outcome; pick one with --outcome")
    if given.arms is not None:
        if not arms or len(chosen := {*arms, *outcome}) < len(arms + outcome):
            raise InputError("name one or more arms, each once, and none of them the outcome")
        return Layout(
            header, arms, outcome, {i: "it was not chosen" for i in range(width) if i not in chosen}
        )
    left_out = {}
    for index, cells in enumerate(sample):
        if index in outcome:
            continue
        try:
            reason = _why_no_arm(header[index] if header else None, cells, scale, leading=not arms)
        except ValueError as doubt:
            raise InputError(
                f"{source}, {title(index, header)}: {doubt}; list the arms with --arms"
            ) from None
        if reason:
            left_out[index] = reason
        else:
            arms.append(index)
    arms += [index for index in range(len(sample), width) if index not in outcome]
    if not arms:
        raise InputError(f"{source} has no column of costs, only labels")
    return Layout(header, arms, outcome, left_out)


def _why_no_arm(name: str | None, cells: list[str], scale: Scale, leading: bool) -> str | None:
    """Raises `ValueError` if the column could be an arm or not."""
    word = "?" if name is None else key(name)
    indexed = bool(_INDEX.fullmatch(word)) and (leading or word != "")
    lettered = bool(_LETTER.fullmatch(word))
    if not any(map(is_numeral, cells)):
        if _REMARK.fullmatch(word) or not (name or any(cells)):
            return "it holds no numbers"
        words = leading and len(cells) > 1 and not any(map(_VALUE.search, cells))
        labels = indexed or lettered or words or DATE.search(cells[0][:100])
        return LABELS if labels and not all(map(is_missing, cells)) else None
    may_count = scale.high - scale.low > 1 and cells[0] in ("0", "1", "0.0", "1.0")
    if not (indexed or lettered or leading or may_count) or not (values := numbers_in(cells)):
        return None
    steps = {after - before for before, after in pairwise(values)}
    rises = all(step > 0 for step in steps)
    whole = all(value.denominator == 1 for value in values)
    # In long form each number comes several times.
    by_ones = steps == {1} or (leading and steps == {0, 1} and values[-1] in values[-3:-1])
    counts = whole and by_ones and len(set(values)) > 2 and not 1 < values[0] < 1000
    if not all(value in scale for value in values):
        stamps = whole and rises and len(values) > 2 and values[0] >= 1000
        named = indexed or (lettered and (rises or (leading and whole)))
        return LABELS if named or (leading and (counts or stamps)) else None
    steady = len(steps) <= 1 and (whole or len(values) > 2)
    if rises and (steady or len(values) > 7) and (indexed or (lettered and leading)):
        return LABELS
    if indexed or (lettered and leading and rises and len(values) > 2):
        raise ValueError("it is named like an index but holds what could be costs")
    # A short count can be chance, unless it stands first under no name. An apostrophe marks an arm.
    unlikely = (scale.high - scale.low + 1) ** len(values) > 10**4 or (name is None and leading and rises)
    if counts and unlikely and not (name or "").startswith("'"):
        raise ValueError("it counts up like an index but could be an arm")
    return None
