"""The known theorems, as data: those in the library's rule files, and those about all learners.

Reading one proves nothing. The tests have the kernel check each.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import get_args

import msgspec

from regretkit_reference.adversary import AdversaryClass
from regretkit_reference.algorithms import LIBRARY, Game
from regretkit_reference.claim import EVERY, Claim, CostRange, read_comparison, read_conditions
from regretkit_reference.claim.hints import hinted
from regretkit_reference.claim.language import FALLING, read_term
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import replaced

_SIZES = read_conditions("K >= 1 and T >= 1")


class TheoremEntry(msgspec.Struct, forbid_unknown_fields=True):
    """One [[theorems]] table. docs/theorems.md explains the keys."""

    claim: str
    name: str = ""
    given: str = ""
    adversary: AdversaryClass = "adaptive"
    costs: CostRange = "unit"
    parameters: dict[str, str] = {}
    any_parameters: bool = False
    derivation: str | None = None
    proof: dict[str, object] = {}  # hints for the tactic
    # Only of a theorem about all learners:
    learners: tuple[str, ...] = (EVERY,)
    games: tuple[Game, ...] = get_args(Game)
    strategy: str | None = None
    is_range: bool = False


@dataclass(frozen=True)
class Bound:
    """Where `conditions` hold, so does `statement`."""

    name: str
    statement: Comparison
    conditions: tuple[Comparison, ...]

    def written_out(self, values: Mapping[str, Term]) -> "Bound":
        conditions = tuple(each.substitute(values) for each in self.conditions)
        return Bound(self.name, self.statement.substitute(values), conditions)


@dataclass(frozen=True)
class KnownTheorem:
    bound: Bound
    entry: TheoremEntry = field(compare=False)
    claims: tuple[Claim, ...] = field(compare=False)  # the theorem itself, for each learner and game


def _theorem(entry: TheoremEntry, name: str, settings: list[tuple[str, Game]]) -> KnownTheorem:
    statement, given = read_comparison(entry.claim), read_conditions(entry.given) if entry.given else ()
    schedules = {
        key: replaced(read_term(formula), {read_term("falling(t)"): FALLING})
        for key, formula in entry.parameters.items()
    }
    claims = tuple(
        Claim(statement, given, learner, game, entry.adversary, schedules, _costs(entry, game))
        for learner, game in settings
    )
    claims = tuple(hinted(each, entry.proof) if entry.proof else each for each in claims)
    conditions = given if entry.any_parameters else claims[0].assumptions
    bound = Bound(name, statement, tuple(each for each in dict.fromkeys(conditions) if each not in _SIZES))
    return KnownTheorem(bound, entry, claims)


def _costs(entry: TheoremEntry, game: Game) -> CostRange:
    return "unit" if game == "advice" else entry.costs


@cache
def theorems_of(name: str) -> tuple[KnownTheorem, ...]:
    """Of one of the library's rules."""
    entries = msgspec.convert(LIBRARY.theorems(name), list[TheoremEntry])
    settings = [(name, LIBRARY[name].game)]
    return tuple(_theorem(each, each.name or f"the bound of {name}", settings) for each in entries)


@cache
def general_theorems() -> tuple[KnownTheorem, ...]:
    """Those that hold for every learner, and the lower bounds."""
    fields = tomllib.loads(Path(__file__).with_name("general.toml").read_text(encoding="utf-8"))
    return tuple(
        _theorem(each, each.name, [(learner, game) for learner in each.learners for game in each.games])
        for each in msgspec.convert(fields["theorems"], list[TheoremEntry])
    )


def all_theorems() -> list[KnownTheorem]:
    return [*general_theorems(), *(each for name in LIBRARY for each in theorems_of(name))]
