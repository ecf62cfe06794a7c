"""Claim files: the TOML that people write, and advice where it goes wrong."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from regretkit.formats.claim_symbols import (
    LENDERS,
    MEANT,
    PARAMETERS,
    check_symbols,
    known_symbols,
    symbols_in,
)
from regretkit.formats.files import FilePath
from regretkit.formats.rule_files import holds_rule, is_rule_file, read_toml, rule_of
from regretkit_reference.adversary import ADVERSARY_CLASSES
from regretkit_reference.algorithms import LIBRARY, Game, Rule, read_rule
from regretkit_reference.algorithms.reading import KEYS as RULE_KEYS
from regretkit_reference.algorithms.reading import read_formula
from regretkit_reference.algorithms.recurrence import checked_size
from regretkit_reference.algorithms.tuning import parameter_name, resolved
from regretkit_reference.claim import (
    EVERY,
    LOWER_BOUNDS,
    QUANTITIES,
    SIZES,
    Claim,
    CostRange,
    Verdict,
    read_comparison,
    read_conditions,
)
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.hints import hinted
from regretkit_reference.claim.language import AVERAGES, SUM
from regretkit_reference.errors import InputError, arising_in
from regretkit_reference.fields import Fields, unknown
from regretkit_reference.formula import Comparison, Symbol, Term, parse, parse_comparison, parse_conditions
from regretkit_reference.formula.algebra import ZERO, distinct_parts, rewritten
from regretkit_reference.formula.evaluation import is_plain
from regretkit_reference.formula.vocabulary import is_timed

_STEP_KEYS = ("name", "claim", "given", "expect", "note")
_SETTING_KEYS = ("algorithm", "rule", "game", "adversary", "costs", "parameters", "variables")
_KEYS = (*_STEP_KEYS, *_SETTING_KEYS, "steps", "source", "location", "cross_check", "proof")
_MISPLACED = {
    **{size.lower(): f'to fix it, write given = ["{size} == 2"]' for size in SIZES},
    **dict.fromkeys(("assume", "assumptions", "conditions", "where"), 'write given = ["K >= 2"]'),
    "claims": "a file has one claim, and may have [[steps]]; audit a folder for several",
}
_ALGORITHMS = (*LIBRARY, *LOWER_BOUNDS, EVERY)


@dataclass(frozen=True)
class Entry:
    """A claim, with what its file says about it."""

    name: str
    claim: Claim
    expect: Verdict | None = None
    note: str = ""
    source: str = ""
    location: str = ""
    steps: tuple["Entry", ...] = ()
    cross_check: bool = False


class OwnLearner(NamedTuple):
    """The user's own algorithm, which a claim file need not name."""

    game: Game
    takes: frozenset[str]


class Written(NamedTuple):
    """The keys of a claim, and the file that they came from."""

    keys: Mapping[str, Any]
    path: FilePath | None = None

    def entry(self, learner: OwnLearner | None = None) -> Entry:
        if self.path is None:
            return entry(self.keys, learner=learner)
        with arising_in(self.path):
            return entry(self.keys, Path(self.path).stem, learner, Path(self.path).parent)


def read(path: FilePath, learner: OwnLearner | None = None) -> Entry:
    return Written(read_toml(path), path).entry(learner)


def entry(
    data: Mapping[str, Any], name: str = "claim", learner: OwnLearner | None = None, folder: Path = Path()
) -> Entry:
    """From the keys of a claim file. A rule file that it names is looked for from `folder`."""
    if holds_rule(data):
        raise InputError('it holds a rule, and no claim; name it in a claim file: algorithm = "my-rule.toml"')
    fields = _Fields(data, _KEYS)
    rule = _own_rule(fields, name, folder)
    if learner and rule is None:
        fields.update(_setting(learner, fields))
        rule = _own_rule(fields, name, folder)
    steps = [step if isinstance(step, dict) else {"claim": step} for step in fields.entries("steps")]
    claim, declared = _claim(fields, rule), fields.variables()
    checked = tuple(_step(step, number, claim, declared) for number, step in enumerate(steps, 1))
    # The assumptions may speak of a step's own variables.
    own = symbols_in(step.claim.goal for step in checked) - known_symbols(claim)
    own |= symbols_in(each for each in claim.given if each.symbols() & own)
    check_symbols(claim, declared, own - claim.goal.symbols() - MEANT.keys())
    return Entry(
        fields.text("name") or name,
        _hinted(claim, fields["proof"]) if "proof" in fields else claim,
        fields.choice("expect", get_args(Verdict)),
        fields.text("note"),
        fields.text("source"),
        fields.text("location"),
        checked,
        fields.flag("cross_check"),
    )


class _Fields(Fields):
    """Those of a claim, or of a step."""

    def __init__(self, table: Mapping[str, Any], keys: Collection[str]) -> None:
        if strays := PARAMETERS.intersection(str(key).strip().lower() for key in table):
            raise InputError(f"{min(strays)} is a parameter; put it below a line that says [parameters]")
        for key in table:
            if (advice := _MISPLACED.get(str(key).strip().lower())) is not None:
                raise InputError(f"unknown key {key!r}; {advice}")
        super().__init__(table, keys)

    def statement(self, plain: bool = False) -> Comparison:
        """A `plain` one is in single numbers."""
        if not self.text("claim"):
            raise InputError('the key claim is missing; add a line such as claim = "regret <= sqrt(T)"')
        return (parse_comparison if plain else read_comparison)(self.text("claim"))

    def variables(self) -> set[str]:
        names = [name for text in self.texts("variables") for name in text.split(",") if name.strip()]
        for name in names:
            if not isinstance(parse(name), Symbol):
                raise InputError(f"{name.strip()!r} is a constant or a formula, and cannot name a variable")
        return {str(parse(name)) for name in names}

    def conditions(self, plain: bool = False) -> tuple[Comparison, ...]:
        read = parse_conditions if plain else read_conditions
        return tuple(each for text in self.texts("given") for each in read(text))


def _setting(learner: OwnLearner, fields: _Fields) -> dict[str, str | Rule]:
    """An algorithm with just the parameters that the learner is to be given. One may lend them its ranges."""
    game = fields.text("game") or learner.game
    spoken = symbols_in([fields.statement(), *fields.conditions()])
    names = spoken & learner.takes & PARAMETERS
    if named := fields.choice("algorithm", _ALGORITHMS):
        algorithm = LIBRARY.get(named)
        if not algorithm or algorithm.game != learner.game or algorithm.parameters.keys() <= learner.takes:
            return {}
        names |= algorithm.parameters.keys() & (spoken | learner.takes)
    if isinstance(parameters := fields.get("parameters"), Mapping):
        names |= {name if name in learner.takes else str(name).strip().lower() for name in parameters}
    if not names:
        return {"algorithm": EVERY, "game": game}
    for algorithm in LENDERS:
        if algorithm.game == learner.game and algorithm.parameters.keys() == names:
            return {"algorithm": algorithm.name, "game": game}
    play = "guess = 1" if learner.game == "advice" else "p(i) = 1/K"  # the learner plays in its place
    keys = {"game": learner.game, "play": play, "parameters": {name: {} for name in sorted(names)}}
    return {"algorithm": read_rule(keys, "the learner"), "game": game}


def _own_rule(fields: _Fields, name: str, folder: Path) -> Rule | None:
    """The rule that the claim holds, or that it names by its file."""
    algorithm, table = fields.get("algorithm"), fields.get("rule")
    if table is None:
        if isinstance(algorithm, Rule | Mapping):
            return rule_of(algorithm)
        return rule_of(folder / str(algorithm).strip()) if is_rule_file(algorithm) else None
    if algorithm is not None or not isinstance(table, Mapping):
        raise InputError('give either a [rule] table, or a line such as algorithm = "my-rule.toml"')
    if strays := table.keys() & set(_KEYS) - set(RULE_KEYS):
        raise InputError(f"{min(strays)} stands below [rule], so TOML takes it for the rule's; move it above")
    with arising_in("[rule]"):
        return read_rule(table, name)


def _parameters(table: object, rule: Rule | None) -> dict[str, Term]:
    if not isinstance(table, Mapping):
        raise InputError("parameters must be a table: [parameters], then a line such as eta = 0.1")
    formulas: dict[str, Term] = {}
    names = {} if rule is None else rule.parameters
    for key, value in table.items():
        lowered = str(key).strip().lower()
        if lowered in _KEYS and key not in names:
            raise InputError(f"{lowered} stands below [parameters], so TOML takes it for one; move it above")
        if rule is None:
            raise unknown("parameter", key, names)
        name = parameter_name(rule, lowered if key not in names and lowered in names else key)
        if name in formulas:
            raise InputError(f"the parameter {name} appears twice")
        formulas[name] = read_formula(value)
    return formulas


def _abbreviations_written_out(comparisons: list[Comparison], taken: set[str]) -> list[Comparison]:
    """An assumption such as V == sum_t(loss**2) only names a term, which no rational V need equal."""
    quantities = calls_of([SUM, *AVERAGES, "tracking_regret"], [each.as_term() for each in comparisons])
    in_use = taken | symbols_in(quantities)
    for each in comparisons[1:]:
        match each:
            case Comparison(Symbol(name), "==", x) if not (is_plain(x) or name in in_use | x.symbols()):
                others = [other.substitute({name: x}) for other in comparisons if other is not each]
                for other in others:
                    checked_size(other.as_term(), f"{name}, where it is used")
                return _abbreviations_written_out(others, taken)
    return comparisons


def _without_sums(comparison: Comparison) -> Term:
    """Inside a sum over the rounds, a parameter's name can stand for its schedule."""
    return rewritten(comparison.as_term(), lambda x: ZERO if x.function == SUM else x)


def _defaults_kept(rule: Rule, spoken: set[str]) -> dict[str, Term]:
    """No one number can stand for a schedule or a vector, so these hold unless the claim names them."""
    defaults = {name: each.default for name, each in rule.parameters.items() if each.default is not None}
    written = resolved(rule, defaults)
    return {
        name: default
        for name, default in defaults.items()
        if name not in spoken and (rule.parameters[name].is_vector or is_timed(written[name]))
    }


def _plain_claim(fields: _Fields) -> Claim:
    try:
        return Claim(fields.statement(plain=True), fields.conditions(plain=True))
    except InputError as error:
        if re.search(r"\b(sum_[it]|regret|E|P)\(", fields.text("claim")):
            raise InputError(
                'a claim about a game needs an algorithm, such as algorithm = "hedge"'
            ) from error
        raise


def _claim(fields: _Fields, rule: Rule | None) -> Claim:
    algorithm = fields.choice("algorithm", _ALGORITHMS) if rule is None else rule.name
    if algorithm is None:
        if setting := [key for key in _SETTING_KEYS[:-1] if fields.get(key)]:
            raise InputError(f'{setting[0]} needs an algorithm; add a line such as algorithm = "hedge"')
        return _plain_claim(fields)
    rule = rule or LIBRARY.get(algorithm)
    names = () if rule is None else tuple(rule.parameters)
    parameters = _parameters(fields.get("parameters", {}), rule)
    given = []
    for each in fields.conditions():
        match each:  # "eta == ..." is a formula for eta, which no rational value of a free eta could meet
            case Comparison(Symbol(name), "==", value) if name in names and name not in parameters:
                parameters[name] = value
            case _:
                given.append(each)
    taken = {*SIZES, *QUANTITIES, "t", "i", "least_gap", *names, *symbols_in(parameters.values())}
    taken |= {str(each.target) for each in (rule.start if rule else ())}
    taken |= {name for step in fields.entries("steps") for name in re.findall(r"\w+", str(step))}
    statement, *given = _abbreviations_written_out([fields.statement(), *given], taken)
    if rule is not None:
        spoken = symbols_in(map(_without_sums, [statement, *given]))
        assumed = distinct_parts(*(each.as_term() for each in given))
        spoken |= {
            name for name, each in rule.parameters.items() if each.is_vector and each.symbol in assumed
        }
        parameters = _defaults_kept(rule, spoken) | parameters
    return Claim(
        statement,
        tuple(given),
        algorithm,
        fields.choice("game", get_args(Game)),
        fields.choice("adversary", ADVERSARY_CLASSES) or "oblivious",
        {} if rule is None else resolved(rule, parameters),
        fields.choice("costs", get_args(CostRange)) or "unit",
        rule,
    )


def _hinted(claim: Claim, table: object) -> Claim:
    if not isinstance(table, Mapping) or claim.algorithm is None:
        raise InputError("proof must be a table of hints, [proof], in a claim that has an algorithm")
    if strays := table.keys() & set(_KEYS):
        raise InputError(f"{min(strays)} stands below [proof], so TOML takes it for a hint; move it above")
    with arising_in("[proof]"):
        return hinted(claim, table)


def _step(data: Mapping[str, Any], number: int, parent: Claim, declared: set[str]) -> Entry:
    """A step is a claim under its parent's assumptions. Symbols of its own are real variables."""
    with arising_in(f"step {number}"):
        fields, plain = _Fields(data, _STEP_KEYS), parent.algorithm is None
        claim = replace(
            parent, statement=fields.statement(plain), given=parent.given + fields.conditions(plain=plain)
        )
        own = frozenset() if claim.quantities(claim.statement) else claim.variables
        check_symbols(claim, declared, symbols_in(claim.given) | (own - MEANT.keys()))
        expect = fields.choice("expect", get_args(Verdict))
        return Entry(fields.text("name") or f"step {number}", claim, expect, fields.text("note"))
