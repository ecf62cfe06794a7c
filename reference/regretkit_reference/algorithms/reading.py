"""A rule from the fields of its file, and back. Whatever can be checked without playing is checked here."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, get_args

from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.algorithms.rule import Assignment, Parameter, Rule
from regretkit_reference.algorithms.scope import RESERVED, Scope
from regretkit_reference.errors import InputError, arising_in
from regretkit_reference.fields import Fields
from regretkit_reference.formula import Call, Comparison, Symbol, Term
from regretkit_reference.formula.parsing import OpenReader
from regretkit_reference.formula.vocabulary import (
    FEEDBACK,
    GUESS,
    PROMPTS,
    Game,
    K,
    P,
    T,
    is_name,
    is_vector,
    name_of,
    names_in,
    t,
    vector,
)

MAX_ASSIGNMENTS = 100  # in each of start, play and update
MAX_PARAMETERS = 20

PHASES = ("start", "play", "update")
KEYS = ("name", "about", "source", "game", *PHASES, "parameters", "theorems")
_PARAMETER_KEYS = ("default", "given", "claimed", "constant")
_ASSIGNMENT = re.compile(r"([^=<>!]+?)\s*([-+*/]?):?=(?!=)(.*)", re.DOTALL)


def read_rule(fields: Mapping[str, Any], name: str) -> Rule:
    """`name` serves unless the fields have one."""
    fields = Fields(fields, KEYS)
    if isinstance(below := fields.get("parameters"), Mapping) and (
        strays := below.keys() & {"game", *PHASES}
    ):
        raise InputError(f"{min(strays)} stands below [parameters], so TOML takes it for one; move it above")
    game: Any = str(fields.get("game", "")).strip().lower()
    if game not in get_args(Game):
        given = f", and not {game!r:.40}" if game else ""
        raise InputError(f'a rule needs a line game = "full", "bandit" or "advice"{given}')
    lines = {phase: _lines(fields.get(phase, []), phase) for phase in PHASES}
    phases = {phase: tuple(_assignments(lines[phase], phase)) for phase in PHASES}
    used = frozenset[Term]().union(*(names_in(each.formula) for phase in phases.values() for each in phase))
    parameters = _parameters(fields.get("parameters", {}), used)
    about, source = (_text(fields.get(key, ""), key) for key in ("about", "source"))
    name = _text(fields.get("name", name), "name")
    rule = Rule(name, game, phases["start"], phases["play"], phases["update"], parameters, about, source)
    _check_names(rule, lines)
    written_out(rule)  # refuses a rule that is too large
    return rule


def fields_of(rule: Rule) -> dict[str, Any]:
    """What `read_rule` reads back as the same rule."""
    fields = {key: getattr(rule, key) for key in ("name", "about", "source", "game")}
    fields |= {phase: list(map(str, getattr(rule, phase))) for phase in PHASES}
    fields["parameters"] = {str(each.symbol): _parameter_fields(each) for each in rule.parameters.values()}
    return {key: value for key, value in fields.items() if value}


def _parameter_fields(parameter: Parameter) -> dict[str, Any]:
    fields = {
        "default": "" if parameter.default is None else str(parameter.default),
        "given": " and ".join(map(str, parameter.given)),
        "claimed": " and ".join(map(str, parameter.claimed)) if parameter.claimed != parameter.given else "",
        "constant": parameter.constant,
    }
    return {key: value for key, value in fields.items() if value}


def read_formula(formula: object) -> Term:
    """A parameter's value: text, a number, or a sequence of these with one for each arm."""
    if isinstance(formula, Term):
        return formula
    formula = formula.tolist() if hasattr(formula, "tolist") else formula
    if isinstance(formula, list | tuple) and formula:
        if any(isinstance(entry, list | tuple) for entry in formula):
            raise InputError("a list has one number for each arm, and cannot hold another list")
        return Call("list", tuple(map(read_formula, formula)))
    if isinstance(formula, bool) or not (
        isinstance(formula, str | Fraction) or hasattr(formula, "__float__")
    ):
        raise InputError(f"expected a number or a formula, not {formula!r:.40}")
    return OpenReader(str(formula)).as_term()


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes, not {value!r:.40}")
    return value


def _lines(value: object, phase: str) -> list[str]:
    lines = [line for line in value.splitlines() if line.strip()] if isinstance(value, str) else value
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise InputError(f'{phase} must be a list of assignments in quotes, such as ["w(i) = 1"]')
    if len(lines) > MAX_ASSIGNMENTS:
        raise InputError(f"{phase} has {len(lines):,} assignments, and the limit is {MAX_ASSIGNMENTS}")
    return lines


def _assignments(lines: list[str], phase: str) -> Iterator[Assignment]:
    for number, line in enumerate(lines, start=1):
        with arising_in(f"{phase}, assignment {number}"):
            if (match := _ASSIGNMENT.fullmatch(line.replace("←", "=").strip())) is None:
                example = "p(i) = proportional(w(i))" if "∝" in line else "w(i) = 1"
                raise InputError(f'{line!r:.120} is not an assignment, such as "{example}"')
            target, formula = _target(match[1]), read_formula(match[3].strip())
            yield Assignment(target, Call(match[2], (target, formula)) if match[2] else formula)


def _target(text: str) -> Term:
    if text.partition("(")[0].strip() == "e":
        raise InputError("e is the constant 2.718...; choose another name")
    target = read_formula(text)
    if not is_name(target) or target not in (Symbol(name_of(target)), vector(name_of(target))):
        raise InputError(
            f"{text!r:.40} cannot be given a value; write a name of your own, as x or as x(i). "
            "To change only the arm drawn, write x(i) += drawn(i)*..."
        )
    if name_of(target) in RESERVED:
        raise InputError(f"{name_of(target)} has a meaning already; choose another name")
    return target


def _parameters(table: object, used: frozenset[Term]) -> dict[str, Parameter]:
    if not isinstance(table, Mapping):
        raise InputError('parameters must be a table: [parameters], then a line such as eta = "1/sqrt(t)"')
    if len(table) > MAX_PARAMETERS:
        raise InputError(f"it has {len(table):,} parameters, and the limit is {MAX_PARAMETERS}")
    parameters: dict[str, Parameter] = {}
    for key, entry in table.items():
        with arising_in(f"the parameter {key!s:.40}"):
            name = name_of(symbol := _target(key))
            if name in parameters or name in ("p", "guess"):
                raise InputError(f"{name} has a meaning already; choose another name")
            parameters[name] = _parameter(vector(name) if vector(name) in used else symbol, entry)
    scope = Scope([K, T, t, *(each.symbol for each in parameters.values())])
    for name, parameter in parameters.items():
        with arising_in(f"the parameter {name}"):
            if parameter.default is not None:
                scope.check(parameter.symbol, parameter.default)
            for condition in (*parameter.given, *parameter.claimed):
                scope.check(P, condition.as_term())
    return parameters


def _parameter(symbol: Term, entry: object) -> Parameter:
    fields = Fields(entry if isinstance(entry, Mapping) else {"default": entry}, _PARAMETER_KEYS)
    given = _conditions(fields.texts("given"))
    claimed = _conditions(fields.texts("claimed")) if "claimed" in fields else given
    if len(claimed) != len(given):
        raise InputError("claimed must have one comparison for each of those in given")
    default = read_formula(fields["default"]) if "default" in fields else None
    return Parameter(symbol, default, given, claimed, fields.flag("constant"))


def _conditions(texts: list[str]) -> tuple[Comparison, ...]:
    return tuple(condition for text in texts for condition in OpenReader(text).as_conditions())


def _check_names(rule: Rule, lines: Mapping[str, list[str]]) -> None:
    scope = Scope([K, T, *(each.symbol for each in rule.parameters.values())], rule.game)
    told = {"start": (), "play": (t, *PROMPTS[rule.game]), "update": FEEDBACK[rule.game]}
    for phase in PHASES:
        scope.known.update(told[phase])
        for line, (target, formula) in zip(lines[phase], getattr(rule, phase), strict=True):
            with arising_in(f"{phase}, {line.strip()!r:.120}"):
                if name_of(target) in rule.parameters:
                    raise InputError(f"{name_of(target)} is a parameter, so it cannot be assigned")
                scope.assign(target, formula)
        played = GUESS if rule.game == "advice" else P
        if phase == "play" and played not in scope.known:
            raise InputError(f"play must set {played}" + ", unless start does" * is_vector(played))
