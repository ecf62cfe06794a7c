"""The words that a claim may use beyond those of a rule, and how they are read."""

import ast
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from regretkit_reference.formula import Call, Comparison, Symbol, Term
from regretkit_reference.formula.parsing import MAX_DEPTH, OpenReader
from regretkit_reference.formula.vocabulary import t, vector

CostRange = Literal["unit", "binary", "signed", "nonnegative", "real"]

# The least cost and the greatest, where there is one.
COST_RANGES: dict[CostRange, tuple[int | None, int | None]] = {
    "unit": (0, 1),
    "binary": (0, 1),
    "signed": (-1, 1),
    "nonnegative": (0, None),
    "real": (None, None),
}

# The definition of each, or one for each game in which it has a meaning.
QUANTITIES: Mapping[str, str | Mapping[str, str]] = tomllib.loads(
    Path(__file__).with_name("quantities.toml").read_text(encoding="utf-8")
)

SUM, SWITCHING = "sum_t", "best_switching"
AVERAGES = ("E", "P", "highest")  # these range over all the runs of a game

LEAST_GAP = Symbol("least_gap")
# previous(x), next(x), u(i) and mean(i), under names that no rule can have taken.
PREVIOUS, NEXT = "a round earlier", "after the update"
COMPARATOR, MEANS = vector("the comparator"), vector("the mean cost")
# In a parameter's formula: any sequence that never rises. No run can play it, so no claim file can name it.
FALLING = Call("a falling sequence", (t,))


class ClaimReader(OpenReader):
    def term(self, node: ast.expr, depth: int = 0) -> Term:
        match None if depth > MAX_DEPTH else node:
            case ast.Call(ast.Name("P"), [inner], []) | ast.Subscript(ast.Name("P"), inner) if isinstance(
                inner, ast.Compare | ast.BoolOp
            ):
                return Call("P", (self.condition(inner, depth + 1),))
            case ast.Subscript(ast.Name("E"), inner):
                return Call("E", (self.term(inner, depth + 1),))
        return super().term(node, depth)


def read_term(text: str) -> Term:
    """Whether its names have a meaning is settled by the claim that it is put in."""
    return ClaimReader(text).as_term()


def read_conditions(text: str) -> tuple[Comparison, ...]:
    return ClaimReader(text).as_conditions()


def read_comparison(text: str) -> Comparison:
    return ClaimReader(text).as_comparison()
