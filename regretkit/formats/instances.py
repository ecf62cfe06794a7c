"""Adversaries as plain data, for instance files and for the witnesses that hold one."""

import dataclasses
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, get_type_hints

import msgspec

from regretkit.formats.blocks import blocks_of, numbers_of
from regretkit.formats.documents import convert, to_plain
from regretkit.formats.numerals import on_one_line, quoted
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned, fields_of
from regretkit_reference.errors import InputError, arising_in
from regretkit_reference.instance import Block, Independent, Mixture, Table

MAX_ARMS = 10**6
MAX_ROUNDS = 10**18

Rounds = Annotated[int, msgspec.Meta(ge=0, le=MAX_ROUNDS)]


class _Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class _Block(_Strict):
    rows: Annotated[list[list[Any]], msgspec.Meta(min_length=1)]
    repeat: Rounds = 1


class _Table(_Strict):
    blocks: list[_Block]
    arms: Annotated[int, msgspec.Meta(ge=1, le=MAX_ARMS)] | None = None
    advice: bool = False
    names: tuple[str, ...] | None = None


class _Part(_Strict):
    probability: Fraction
    table: _Table


class _Mixture(_Strict):
    parts: Annotated[list[_Part], msgspec.Meta(min_length=1)]


class _Draw(_Strict):
    probability: Fraction
    row: list[Fraction]


class _Independent(_Strict):
    horizon: Rounds
    rows: Annotated[list[_Draw], msgspec.Meta(min_length=1)]
    advice: bool = False


def to_data(adversary: Adversary, against: Tuned | None = None) -> dict[str, Any]:
    body: Any
    if isinstance(adversary, Table):
        kind, body = "table", _table_data(adversary)
    elif isinstance(adversary, Mixture):
        parts = [_Part(chance, _table_data(table)) for chance, table in adversary.parts]
        kind, body = "mixture", _Mixture(parts)
    elif isinstance(adversary, Independent):
        draws = [_Draw(chance, list(row)) for chance, row in adversary.rows]
        kind, body = "iid", _Independent(adversary.horizon, draws, adversary.advice)
    else:
        kinds = {strategy: name for name, strategy in _strategies().items()}
        if type(adversary) not in kinds:
            raise InputError(f"a {type(adversary).__name__} is code and not data, so it cannot be saved")
        kind = kinds[type(adversary)]
        body = {name: getattr(adversary, name) for name in _fields(type(adversary))}
    if against is None:
        return {"kind": kind, **to_plain(body)}
    formulas = {name: str(formula) for name, formula in against.parameters.items()}
    return {
        "kind": kind,
        "against": {"rule": fields_of(against.rule), "parameters": formulas},
        **to_plain(body),
    }


def from_data(data: Any, place: str = "the instance") -> Adversary:
    """The adversary, with its costs as they are: nothing here holds them to [0, 1]."""
    fields = dict(convert(data, dict[str, Any], place))
    fields.pop("against", None)  # any rule may play it
    with arising_in(place):
        adversary = _adversary(convert(fields.pop("kind", "table"), str, '"kind"'), fields)
        _check_size(adversary.arms, adversary.horizon)
    return adversary


def _adversary(kind: str, fields: dict[str, Any]) -> Adversary:
    if kind == "table":
        return _table(convert(fields, _Table, kind))
    if kind == "mixture":
        parts = convert(fields, _Mixture, kind).parts
        _check_chances([part.probability for part in parts])
        return Mixture((part.probability, _table(part.table)) for part in parts)
    if kind == "iid":
        body = convert(fields, _Independent, kind)
        _check_chances([draw.probability for draw in body.rows])
        return Independent(((draw.probability, draw.row) for draw in body.rows), body.horizon, body.advice)
    if kind not in _strategies():
        known = ", ".join(["table", "mixture", "iid", *_strategies()])
        raise InputError(f"unknown kind {quoted(kind)}; the kinds are {known}")
    strategy = _strategies()[kind]
    shape = msgspec.defstruct(
        kind, list(_fields(strategy).values()), kw_only=True, forbid_unknown_fields=True
    )
    values = msgspec.structs.asdict(convert(fields, shape, kind))
    _check_size(values.get("arms", 0), values.get("horizon", 0))
    return strategy(**values)


def _check_size(arms: int, horizon: int) -> None:
    if arms > MAX_ARMS or horizon > MAX_ROUNDS:
        raise InputError(f"it is past the limit of {MAX_ARMS:,} arms or {MAX_ROUNDS:.0e} rounds")


def _check_chances(chances: list[Fraction]) -> None:
    total = Fraction(0)
    for chance in chances:
        total += chance
        if max(total.denominator, abs(total.numerator)).bit_length() > 2**13:
            raise InputError("the probabilities have too long a common denominator")


def _strategies() -> dict[str, type[Adversary]]:
    from regretkit_reference.strategies import STRATEGIES

    return STRATEGIES


@cache
def _fields(strategy: Any) -> dict[str, Any]:
    """A strategy's arguments, each as its name, its type and any default."""
    hints = get_type_hints(strategy)
    fields = (field for field in dataclasses.fields(strategy) if field.init)
    return {
        x.name: (x.name, hints[x.name], msgspec.NODEFAULT if x.default is dataclasses.MISSING else x.default)
        for x in fields
    }


def _table_data(table: Table) -> _Table:
    return _Table(
        [_block_data(block) for block in table.blocks if block.rounds], table.arms, table.advice, table.names
    )


def _block_data(block: Block) -> _Block:
    @cache
    def entry(cell: float) -> int | str:
        number = Fraction(cell) / block.denominator
        return number.numerator if number.denominator == 1 else str(number)

    return _Block([list(map(entry, row)) for row in block.cells.tolist()], block.repeat)


def _table(data: _Table) -> Table:
    if data.arms is None and not data.blocks:
        raise InputError('a table with no blocks must give its "arms"')
    arms = data.arms or len(data.blocks[0].rows[0]) - data.advice
    if arms < 1:
        raise InputError("a table needs at least one arm")
    if data.names is not None and len(data.names) != arms:
        raise InputError(f"there are {len(data.names)} names for {arms} arms")
    blocks = [
        block
        for number, item in enumerate(data.blocks, 1)
        for block in _blocks(item, number, arms + data.advice)
    ]
    names = data.names and tuple(map(on_one_line, data.names))
    return Table(arms, tuple(block for block in blocks if block.repeat), data.advice, names)


def _blocks(data: _Block, number: int, width: int) -> list[Block]:
    def place(row: int, column: int) -> str:
        return f"block {number}, row {row + 1}, column {column + 1}"

    pieces = blocks_of(numbers_of(data.rows, width, place), place, whole=data.repeat != 1)
    return [dataclasses.replace(block, repeat=data.repeat) for _, block in pieces]
