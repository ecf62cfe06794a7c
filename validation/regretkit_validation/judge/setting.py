"""A rule at one K and T, with what is known of its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from regretkit_reference.algorithms import Game, Rule
from regretkit_reference.algorithms.tuning import resolved
from regretkit_reference.formula import Call, Symbol, Term
from regretkit_reference.formula.approximation import FUNCTIONS
from regretkit_reference.formula.terms import Number
from regretkit_reference.formula.vocabulary import is_name, is_timed, name_of, names_in, vector

Value = float | tuple[float, ...]  # one number, or one for each arm


def constant(name: str, each_arm: bool = False) -> Term:
    """The number in a parameter's formula that the kit supplies or infers. No formula can spell it."""
    return vector(f"{name} constant") if each_arm else Symbol(f"{name} constant")


def is_constant(symbol: Term) -> bool:
    return name_of(symbol).endswith(" constant")


@dataclass(frozen=True)
class SizedRule:
    rule: Rule
    arms: int
    horizon: int
    formulas: Mapping[str, Term] = field(default_factory=dict)  # in K, T, t, i, one another and `constants`
    constants: Mapping[Term, Value] = field(default_factory=dict)
    slack: Mapping[Term, float] = field(default_factory=dict)  # the relative error of an inferred constant
    free: str | None = None  # a parameter whose constant may be anything at all in each round
    delay: int = 0  # the rounds by which feedback comes late

    def __hash__(self) -> int:
        return hash((self.rule, self.arms, self.horizon, frozenset(self.constants.items())))

    @property
    def game(self) -> Game:
        return self.rule.game

    @cached_property
    def varies(self) -> bool:
        return self.free is not None or any(map(is_timed, self.formulas.values()))

    def at(self, constants: Mapping[Term, Value]) -> "SizedRule":
        return replace(self, constants={**self.constants, **constants})

    def untuned(self) -> "SizedRule":
        """With nothing known of its parameters."""
        return replace(self, formulas={}, constants={}, slack={}, free=None)

    def without(self, name: str) -> "SizedRule":
        """With nothing known of this parameter."""
        own = names_in(self.formulas[name])
        return replace(
            self,
            formulas={other: x for other, x in self.formulas.items() if other != name},
            constants={x: value for x, value in self.constants.items() if x not in own},
            slack={x: value for x, value in self.slack.items() if x not in own},
        )

    def parameters(self, t: Any = 1, side: int = 0) -> dict[str, Any]:
        """Their values in the rounds `t`. A `side` of -1 or 1 puts each constant at an end of its slack."""
        known = self._known(t, side)
        return {
            name: _value(x, known) for name, x in _resolved(self.rule, tuple(self.formulas.items())).items()
        }

    def is_in_range(self, claimed: bool = False) -> bool:
        """In the first round. The `claimed` range leaves out degenerate ends, such as a rate of 0."""
        values = self.parameters()
        known = self._known(1, 0) | {self.rule.parameters[name].symbol: x for name, x in values.items()}
        conditions = (each.claimed if claimed else each.given for each in self.rule.parameters.values())
        holds = (_value(condition.as_term(), known) for each in conditions for condition in each)
        return all(np.isfinite(x).all() for x in values.values()) and all(map(np.all, holds))

    def _known(self, t: Any, side: int) -> dict[Term, Any]:
        sizes = {
            "K": float(self.arms),
            "T": float(self.horizon),
            "t": t * 1.0,
            "i": np.arange(self.arms) * 1.0,
        }
        return {Symbol(name): value for name, value in sizes.items()} | {
            x: np.multiply(value, (1 + self.slack.get(x, 0)) ** side) for x, value in self.constants.items()
        }


_FUNCTIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "if": np.where,
    "and": np.minimum,
    "or": np.maximum,
    "list": lambda *xs: np.array(xs),
}
_OVER_ARMS: dict[str, Callable[..., Any]] = {"sum_i": np.sum, "min_i": np.min, "max_i": np.max}


@lru_cache(maxsize=256)
def _resolved(rule: Rule, formulas: tuple[tuple[str, Term], ...]) -> dict[str, Term]:
    return resolved(rule, dict(formulas))


def value_of(x: Term, values: Mapping[str, Any]) -> Any:
    """Of a formula that belongs to no rule. `values` must hold K."""
    known = {Symbol(name): value for name, value in values.items()}
    return _value(x, known | {Symbol("i"): np.arange(values["K"]) * 1.0})


def _value(x: Term, known: Mapping[Term, Any]) -> Any:
    if isinstance(x, Number):
        return float(x.value)
    if not isinstance(x, Call) or is_name(x):
        return known.get(x, np.nan)
    parts = [_value(y, known) for y in x.arguments]
    with np.errstate(all="ignore"):
        if x.function in _OVER_ARMS:
            return _OVER_ARMS[x.function](parts[0] + 0 * known[Symbol("i")])
        if x.function == "proportional":
            return parts[0] / np.sum(parts[0] + 0 * known[Symbol("i")])
        return _FUNCTIONS[x.function](*parts) if x.function in _FUNCTIONS else np.nan
