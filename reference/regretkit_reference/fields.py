"""A table as people write it in TOML, whose keys and choices may be in any letter case."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from regretkit_reference.errors import InputError

MAX_ITEMS = 100  # under one key


def suggestion(word: str, words: Iterable[str]) -> str:
    by_case = {each.lower(): each for each in words}
    return "".join(
        f" did you mean {by_case[close]}?" for close in get_close_matches(word.lower(), by_case, n=1)
    )


def unknown(kind: str, word: str, choices: Collection[str]) -> InputError:
    listed = ", ".join(choices) or "none"
    opening = f"{likely} The" if (likely := suggestion(word, choices)) else " the"
    return InputError(f"unknown {kind} {word!r};{opening} choices are: {listed}")


class Fields(dict[str, Any]):
    def __init__(self, table: Mapping[str, Any], keys: Collection[str]) -> None:
        super().__init__((str(key).strip().lower(), value) for key, value in table.items())
        if len(self) < len(table):
            raise InputError("a key appears twice, in different letter cases")
        for key in self:
            if key not in keys:
                raise unknown("key", key, keys)

    def text(self, key: str) -> str:
        value = self.get(key, "")
        if isinstance(value, list | dict | bool):
            raise InputError(f"{key} must be one piece of text in quotes")
        return str(value).strip()

    def flag(self, key: str) -> bool:
        value = self.get(key, False)
        if not isinstance(value, bool):
            raise InputError(f"{key} must be true or false, without quotes")
        return value

    def entries(self, key: str) -> list[Any]:
        """One entry need not be in a list."""
        value = self.get(key, [])
        entries = list(value) if isinstance(value, list | tuple) else [value]
        if len(entries) > MAX_ITEMS:
            raise InputError(f"{key} has {len(entries):,} entries, and the limit is {MAX_ITEMS}")
        return entries

    def texts(self, key: str) -> list[str]:
        if not all(isinstance(entry, str) for entry in self.entries(key)):
            raise InputError(f'{key} must be a list of pieces of text, such as ["K >= 2"]')
        return self.entries(key)

    def choice(self, key: str, choices: Collection[str]) -> Any:
        value = "-".join(self.text(key).lower().replace("_", " ").replace(".", "").split())
        if value and value not in choices:
            raise unknown(key, self.text(key), choices)
        return value or None
