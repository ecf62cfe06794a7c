"""The library's rules by the part that they play, so that no code need name one."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from regretkit_reference.algorithms.library import LIBRARY
from regretkit_reference.algorithms.rule import Rule
from regretkit_reference.algorithms.tuning import Tuned, tune
from regretkit_reference.formula import Term
from regretkit_reference.formula.vocabulary import Game

Role = Literal["usual", "strongest", "deterministic"]


@cache
def _roles() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "library/roles/roles.toml").read_text(encoding="utf-8"))


def cast_as(role: Role, game: Game) -> Tuned:
    """The usual rule, where the game has none for this role."""
    parameters = dict(_roles()[role].get(game, _roles()["usual"][game]))
    return tune(parameters.pop("rule"), **parameters)


def listed_as(role: Literal["lenders", "ranges", "rivals"]) -> list[Rule]:
    return [LIBRARY[name] for name in _roles()[role]]


def lent_defaults(game: Game) -> dict[str, Term]:
    """Formulas for the parameters that a learner of this game is likely to take."""
    lenders = [*map(tune, listed_as("lenders")), cast_as("usual", game)]
    return {name: formula for lender in lenders for name, formula in lender.parameters.items()}


def title(name: str) -> str:
    """A rule's name, as a sentence would have it."""
    plain = name.replace("-", " ").capitalize() if name in LIBRARY else name
    return str(_roles()["titles"].get(name, plain))
