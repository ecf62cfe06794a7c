"""The instructions of one function, in LLVM's language. They hold only text chosen here, and never a user's.

A value may differ from arm to arm, and from run to run. Along one of these axes an instruction works on
several entries at once: its *lanes*. Unless all the arms fit in the lanes, neighbouring instructions that
differ by arm share a loop over the arms: a *sweep*.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Flag, auto
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["i1", "i64", "double"]
Lines: TypeAlias = list["str | Lines"]

KINDS: tuple[Kind, ...] = "i1", "i64", "double"  # each can stand in for those after it
_ATTRIBUTES = 'alignstack(64) "prefer-vector-width"="512"'


class Axes(Flag):
    """Those along which a value may differ."""

    NONE = 0
    ARM = auto()
    RUN = auto()


class Layout(NamedTuple):
    axis: Axes  # of the lanes
    lanes: int
    sweeps: bool

    @property
    def arms_at_once(self) -> int:
        return self.lanes if self.axis == Axes.ARM else 1

    @property
    def runs_at_once(self) -> int:
        return self.lanes // self.arms_at_once


ACROSS_RUNS = Layout(Axes.RUN, 8, sweeps=True)


def across_arms(arms: int) -> Layout:
    return Layout(Axes.ARM, 4 if arms <= 4 else 16, sweeps=arms > 16)


@dataclass(eq=False)
class Sweep:
    at: str  # the first arm of this pass
    body: Lines = field(default_factory=list)
    after: Lines = field(default_factory=list)


@dataclass(eq=False)
class Register:
    """A value, or a literal if it has no lines. More lines can be added just where it is defined."""

    name: str
    kind: Kind
    axes: Axes = Axes.NONE
    lines: Lines | None = None
    sweep: Sweep | None = None  # in which it is worked out
    spread: str | None = None  # its copy in every lane
    spilled: str | None = None  # the row that keeps it beyond its sweep
    fixed: bool = False  # for the whole call, so that it is worked out in the opening


def literal(number: float) -> Register:
    if isinstance(number, bool):
        return Register(str(number).lower(), "i1", fixed=True)
    if isinstance(number, int):
        return Register(str((number + 2**63) % 2**64 - 2**63), "i64", fixed=True)
    return Register(f"0x{struct.pack('>d', number).hex()}", "double", fixed=True)


class Listing:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.opening: Lines = []  # runs first, whenever it is written
        self._prologue: Lines = []  # runs next, and may have sweeps
        self.lines: Lines = []
        self.arms = Register("%arms", "i64", lines=self.opening, fixed=True)
        self.rows = 0  # of the scratch array
        self._sweep: Sweep | None = None
        self._loaded: dict[str, list[Register]] = {}
        self._declarations: set[str] = set()
        self._numbers = count()

    def fresh(self) -> str:
        return f"%x{next(self._numbers)}"

    def in_lanes(self, axes: Axes) -> bool:
        return self.layout.axis in axes

    def type_of(self, kind: str, axes: Axes) -> str:
        return f"<{self.layout.lanes} x {kind}>" if self.in_lanes(axes) else kind

    def suffix(self, axes: Axes, kind: str = "f64") -> str:
        """Of the name of one of LLVM's functions."""
        return f"v{self.layout.lanes}{kind}" if self.in_lanes(axes) else kind

    def call(self, result: str, name: str, *arguments: tuple[str, str], flags: str = "") -> str:
        """Each argument is a type and a name."""
        self._declarations.add(f"declare {result} @llvm.{name}({', '.join(kind for kind, _ in arguments)})")
        return f"call {flags} {result} @llvm.{name}({', '.join(map(' '.join, arguments))})"

    def define(self, instruction: str, kind: Kind, axes: Axes, fixed: bool = False) -> Register:
        """What is the same for all arms goes before the sweep in hand, which `names` closes if need be."""
        name, sweep = self.fresh(), self.sweep(axes)
        lines: Lines = [f"{name} = {instruction}"]
        (sweep.body if sweep else self.opening if fixed else self.lines).append(lines)
        return Register(name, kind, axes, lines, sweep, fixed=fixed and not sweep)

    def do(self, instruction: str, axes: Axes = Axes.NONE) -> None:
        sweep = self.sweep(axes)
        (sweep.body if sweep else self.lines).append(instruction)

    def names(self, axes: Axes, *operands: Register) -> list[str]:
        """How the next instruction refers to each."""
        if self._sweep and any(Axes.ARM not in x.axes and x.sweep is self._sweep for x in operands):
            self.close()
        at_hand = map(self._at_hand, operands)
        return [self._spread(x) if self.in_lanes(axes) else x.name for x in at_hand]

    def _at_hand(self, x: Register) -> Register:
        if Axes.ARM not in x.axes or x.sweep is self.sweep(x.axes):
            return x
        assert x.lines is not None
        if x.spilled is None:
            x.spilled = self.storage(x.kind, x.axes)
            address = self._address(x.spilled, x.sweep, x.lines)
            x.lines.append(f"store {self.type_of(x.kind, x.axes)} {x.name}, ptr {address}, align 8")
        return self.load(x.spilled, x.kind, x.axes)

    def _spread(self, x: Register) -> str:
        if self.in_lanes(x.axes):
            return x.name
        if x.lines is None:
            return f"splat ({x.kind} {x.name})"
        if x.spread is None:
            first, x.spread, kind = self.fresh(), self.fresh(), self.type_of(x.kind, self.layout.axis)
            order = f"<{self.layout.lanes} x i32> zeroinitializer"
            x.lines.append(f"{first} = insertelement {kind} poison, {x.kind} {x.name}, i32 0")
            x.lines.append(f"{x.spread} = shufflevector {kind} {first}, {kind} poison, {order}")
        return x.spread

    def numbered(self, axis: Axes) -> Register:
        """The number of each arm, or of each run among those that are played at once."""
        sweep, kind = self.sweep(axis), self.type_of("i64", axis)
        first = Register(sweep.at, "i64", lines=sweep.body) if sweep else literal(0)
        lanes = ", ".join(f"i64 {lane}" for lane in range(self.layout.lanes))
        if self.in_lanes(axis):
            return self.define(f"add {kind} {self._spread(first)}, <{lanes}>", "i64", axis, fixed=True)
        return self.define(f"add i64 {first.name}, 0", "i64", axis, fixed=True)

    def storage(self, kind: Kind, axes: Axes) -> str:
        """The address of a new variable."""
        name = self.fresh()
        if Axes.ARM in axes and self.layout.sweeps:
            self.opening.append(f"{name}.start = mul i64 %row, {self.rows}")
            self.opening.append(f"{name} = getelementptr double, ptr %scratch, i64 {name}.start")
            self.rows += 1
        else:
            self.opening.append(f"{name} = alloca {self.type_of(kind, axes)}")
        return name

    def _address(self, storage: str, sweep: Sweep | None, lines: Lines | None = None) -> str:
        if sweep is None:
            return storage
        name, entry = self.fresh(), f"[{self.layout.runs_at_once} x double]"
        (lines or sweep.body).append(f"{name} = getelementptr {entry}, ptr {storage}, i64 {sweep.at}")
        return name

    def load(self, storage: str, kind: Kind, axes: Axes) -> Register:
        address = self._address(storage, self.sweep(axes))
        x = self.define(f"load {self.type_of(kind, axes)}, ptr {address}, align 8", kind, axes)
        x.spilled = storage
        self._loaded.setdefault(storage, []).append(x)
        return x

    def _forget(self, storage: str) -> None:
        """What was loaded from it may no longer be there."""
        for x in self._loaded.pop(storage, ()):
            x.spilled = None

    def store(self, storage: str, x: Register, axes: Axes) -> None:
        (name,) = self.names(axes, x)
        self._forget(storage)
        address = self._address(storage, self.sweep(axes))
        self.do(f"store {self.type_of(x.kind, axes)} {name}, ptr {address}, align 8", axes)

    def accumulator(self, first: Register, axes: Axes) -> str:
        """The address of a variable that the sweep in hand carries from each pass to the next."""
        name, kind = self.fresh(), self.type_of(first.kind, axes)
        self.opening.append(f"{name} = alloca {kind}")
        self.lines.append(f"store {kind} {self.names(axes, first)[0]}, ptr {name}")
        return name

    def after_sweep(self, instruction: str, kind: Kind, axes: Axes) -> Register:
        """A value that the sweep in hand comes to."""
        name = self.fresh()
        lines: Lines = [f"{name} = {instruction}"]
        (self._sweep.after if self._sweep else self.lines).append(lines)
        return Register(name, kind, axes, lines, self._sweep)

    def sweep(self, axes: Axes) -> Sweep | None:
        """In which an instruction belongs."""
        if Axes.ARM not in axes or not self.layout.sweeps:
            return None
        self._sweep = self._sweep or Sweep(self.fresh())
        return self._sweep

    def close(self) -> None:
        """End the sweep in hand."""
        if sweep := self._sweep:
            self._sweep, at = None, sweep.at
            self.lines += [
                f"br label {at}.start",
                f"{at[1:]}.start:",
                f"br label {at}.pass",
                f"{at[1:]}.pass:",
                f"{at} = phi i64 [0, {at}.start], [{at}.next, {at}.pass]",
                sweep.body,
                f"{at}.next = add i64 {at}, {self.layout.arms_at_once}",
                f"{at}.more = icmp slt i64 {at}.next, %arms",
                f"br i1 {at}.more, label {at}.pass, label {at}.end",
                f"{at[1:]}.end:",
                sweep.after,
            ]

    @contextmanager
    def beforehand(self) -> Iterator[None]:
        """What is written in this block runs once, before the body, so that every branch can use it."""
        body, self.lines, self._sweep = (self.lines, self._sweep), self._prologue, None
        yield
        self.close()
        self.lines, self._sweep = body

    def jump(self, label: str, condition: Register | None = None, otherwise: str = "") -> None:
        self.close()
        for storage in list(self._loaded):
            self._forget(storage)
        self.do(
            f"br i1 {condition.name}, label {label}, label {otherwise}" if condition else f"br label {label}"
        )

    def mark(self, label: str) -> None:
        self.do(f"{label[1:]}:")

    def source(self, arrays: list[str]) -> str:
        """Of a function of the number of arms, the length of a row of the scratch array, and the arrays."""
        self.close()
        pointers = "".join(f", ptr noalias {name}" for name in arrays)
        heading = f"define void @routine(i64 %arms, i64 %row{pointers}) {_ATTRIBUTES} {{"
        body: Lines = [self.opening, self._prologue, self.lines, "ret void"]
        return "\n".join(_flat([*sorted(self._declarations), heading, body, "}"]))


def _flat(lines: Lines) -> Iterator[str]:
    for line in lines:
        if isinstance(line, str):
            yield line
        else:
            yield from _flat(line)
