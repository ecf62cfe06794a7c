"""Rule files, and the other ways in which a user names an algorithm and its parameters."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from regretkit.formats.files import FilePath, read_text
from regretkit_reference.algorithms import Formula, Rule, Tuned, fields_of, read_rule, rule_named, tune
from regretkit_reference.algorithms.reading import PHASES
from regretkit_reference.errors import InputError, arising_in

# A library name, the path of a rule file, the keys of one, or a rule that has been read.
Algorithm = FilePath | Mapping[str, Any] | Rule
Parameters = Mapping[str, Formula | None]

MAX_BYTES = 100_000
UNNAMED = "rule"


def read_toml(path: FilePath) -> dict[str, Any]:
    """Of a rule or a claim. Floats stay text, to be read as exact decimals."""
    text = read_text(path, MAX_BYTES)
    try:
        return tomllib.loads(text, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}; {_toml_advice(str(error))}") from None


def _toml_advice(fault: str) -> str:
    if "\\" in fault:
        return "a formula is not LaTeX: write sqrt(2*log(K)), with no backslash"
    if "array" in fault:
        return 'a list is written ["w(i) = 1", "x = 0"], with quotes, commas and both brackets'
    return 'this is TOML: one key = "value" a line, and each formula in straight quotes, with plain spaces'


def is_rule_file(algorithm: object) -> bool:
    return isinstance(algorithm, os.PathLike) or str(algorithm).lower().endswith(".toml")


def files_of(algorithm: Algorithm | None) -> list[FilePath]:
    """Those that it is read from, which no output may replace."""
    return [algorithm] if isinstance(algorithm, str | os.PathLike) and is_rule_file(algorithm) else []


def holds_rule(fields: Mapping[str, Any]) -> bool:
    """Whether these are the keys of a rule file, and not of a claim file."""
    keys = {key.strip().lower() for key in fields}
    return "claim" not in keys and not keys.isdisjoint(PHASES)


def rule_of(algorithm: Algorithm) -> Rule:
    if isinstance(algorithm, Rule):
        return algorithm
    if isinstance(algorithm, Mapping):
        return read_rule(algorithm, UNNAMED)
    if not is_rule_file(algorithm):
        return rule_named(str(algorithm))
    fields = read_toml(algorithm)
    with arising_in(algorithm):
        if "claim" in fields:
            raise InputError("it is a claim file, and a rule file is needed here")
        return read_rule(fields, Path(algorithm).stem)


def merged(parameters: Parameters | None, named: Parameters) -> dict[str, Formula]:
    """Those given in a mapping, which can hold any name, and those given as keywords."""
    first, second = (
        {name: x for name, x in given.items() if x is not None} for given in (parameters or {}, named)
    )
    if twice := first.keys() & second.keys():
        raise InputError(f"{min(twice)} is given twice")
    return first | second


def tuned_of(algorithm: Algorithm, parameters: Parameters | None, named: Parameters) -> Tuned:
    return tune(rule_of(algorithm), **merged(parameters, named))


def rule_text(rule: Rule) -> str:
    """A file that reads back as the rule. It has no name, so that a copy goes by its own file's."""
    fields = fields_of(rule)
    parameters = fields.pop("parameters", {})
    lines = [f"{key} = {_toml(value)}" for key, value in fields.items() if key != "name"]
    lines += ["", "[parameters]"] * bool(parameters)
    for symbol, entry in parameters.items():
        pairs = ", ".join(f"{key} = {_toml(value)}" for key, value in entry.items())
        lines.append(
            f"{symbol if symbol.isascii() and symbol.isidentifier() else _toml(symbol)} = {{ {pairs} }}"
        )
    return "\n".join(lines)


def _toml(value: object) -> str:
    """JSON spells text, lists and truth values as TOML does."""
    short = json.dumps(value, ensure_ascii=False)
    return short if len(short) < 90 else json.dumps(value, ensure_ascii=False, indent=2)
