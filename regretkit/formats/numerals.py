"""Numbers as people write them, read exactly."""

import calendar
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from numbers import Rational
from typing import Any

from regretkit_reference.errors import harmless

MAX_DIGITS = 4_000  # of one number, and the largest power of ten in it

NUMERAL = re.compile(
    r"\s*(?P<sign>[-+]?)(?=[.,]?\d)(?P<whole>\d*)"
    r"(?:\s*/\s*(?P<divisor>\d+)"
    r"|(?:(?P<mark>\.|,(?=\d))(?P<decimals>\d*))?(?:[eE](?P<direction>[-+]?)(?P<exponent>\d{1,9}))?)"
    r"\s*(?P<percent>%?)\s*",
    re.ASCII,
)
DIGIT_FIRST = re.compile(r"\s*[-+]?\d")
_CALENDAR = (*calendar.month_name, *calendar.day_name)
MONTH_OR_DAY = re.compile(
    rf"\s*({'|'.join(name[:end] for name in _CALENDAR for end in range(3, len(name) + 1))})\b", re.IGNORECASE
)
_MISSING = re.compile(r"[-+]?(nan|inf|infinity|∞)|n/?a|<na>|nat|null|none|#n/a|#[a-z/0]+[!?]|[-–—?.]*")


def plain(text: str) -> str:
    """The text without the differences that no reader sees: case, width, and the space around it."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def respelled(text: str) -> str:
    """A number in the characters that `NUMERAL` knows."""
    if not text.isascii() and len(text.strip()) > 1 and "No" in map(unicodedata.category, text):
        return text  # folding would turn 1½ into 11/2, and 10² into 102
    text = plain(text).replace("−", "-").replace("⁄", "/")
    return {"true": "1", "false": "0"}.get(text, text)


def is_numeral(text: str) -> bool:
    return len(text) <= MAX_DIGITS and NUMERAL.fullmatch(respelled(text)) is not None


def is_missing(text: str) -> bool:
    """Whether this is what programs and people write where a number is lacking."""
    return _MISSING.fullmatch(plain(text)) is not None


def quoted(value: Any) -> str:
    text = str(value).strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")


def title(index: int, header: Sequence[str] | None) -> str:
    """How a message names a column."""
    return f"column {index + 1}" + (f" ({quoted(header[index])})" if header and header[index] else "")


def on_one_line(name: str) -> str:
    return harmless(name).replace("\n", " ").strip()


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def label_pattern(labels: Sequence[str]) -> re.Pattern[str] | None:
    """How most of these labels start, if they are numbers or dates, or at least hold a digit."""
    if 2 * sum(bool(re.fullmatch(r"\d[-\d ./:T]*", label)) for label in labels) >= len(labels):
        return DIGIT_FIRST
    if 2 * sum(map(has_digit, labels)) >= len(labels):
        return re.compile(r"\D*\d")
    dates = len(list(takewhile(MONTH_OR_DAY.match, labels[1:])))
    rest = labels[1 + dates :]  # if a date is among them, they may all be dates in another language
    return MONTH_OR_DAY if dates >= max(2, len(rest)) and not any(map(MONTH_OR_DAY.match, rest)) else None


def numbers_in(cells: Iterable[str]) -> list[Fraction]:
    """Those of the cells that are numbers."""
    values = []
    for cell in cells:
        with suppress(ValueError):
            values.append(exact(cell))
    return values


def exact(value: Any) -> Fraction:
    """A decimal or a fraction as it is written, a binary float as it is stored. Raises `ValueError`."""
    if isinstance(value, str | Decimal):
        return _written(str(value))
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    try:
        return Fraction(*value.as_integer_ratio())
    except (AttributeError, ValueError, OverflowError):
        raise ValueError(f"{quoted(value)} is not a number") from None


def _written(text: str) -> Fraction:
    if len(text) > MAX_DIGITS:
        raise ValueError(f"{quoted(text)} is longer than the limit of {MAX_DIGITS:,} characters")
    match = NUMERAL.fullmatch(respelled(text))
    if not match:
        raise ValueError(f"{quoted(text)} is not a number" if text.strip() else "the value is missing")
    parts = match.groupdict("")
    exponent = int(parts["direction"] + (parts["exponent"] or "0"))
    if abs(exponent) > MAX_DIGITS:
        raise ValueError(f"{quoted(text)} has an exponent past the limit of {MAX_DIGITS:,}")
    if not (divisor := int(parts["divisor"] or "1")):
        raise ValueError(f"{quoted(text)} divides by zero")
    power = exponent - len(parts["decimals"]) - 2 * len(parts["percent"])
    digits = int(parts["sign"] + parts["whole"] + parts["decimals"])
    return Fraction(digits * 10 ** max(power, 0), divisor * 10 ** max(-power, 0))


def spelled(number: Fraction) -> str:
    """The decimal that equals `number`, or the fraction if there is none."""
    places = number.denominator.bit_length()
    digits, rest = divmod(abs(number.numerator) * 10**places, number.denominator)
    if rest or number.denominator == 1 or places > MAX_DIGITS // 2:
        return str(number)
    text = str(digits).zfill(places + 1)
    return f"{'-' * (number < 0)}{text[:-places]}.{text[-places:].rstrip('0')}"
