"""Numbers that do not have their values yet. NumPy's functions on them write instructions.

Each arithmetic instruction is IEEE 754's, in the order written; only a sum over the arms may take any order.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NoReturn, TypeAlias

import numpy as np

from regretkit_reference.compiling.listing import KINDS, Axes, Kind, Listing, Register, literal

Signal: TypeAlias = Any  # a wire or a plain number: NumPy's types cannot say that a wire gives a wire

_CASTS = {
    ("i1", "i64"): "zext",
    ("i1", "double"): "uitofp",
    ("i64", "double"): "sitofp",
    ("double", "i64"): "fptosi",
}


class Wire(np.lib.mixins.NDArrayOperatorsMixin):
    """It stands for an array of shape (arms, runs), so its sums and extremes are over the arms."""

    dtype = np.dtype(np.float64)
    known: float | None = None  # the value of a constant

    def __init__(self, listing: Listing, register: Register) -> None:
        self.listing, self.register, self.axes = listing, register, register.axes

    def __bool__(self) -> NoReturn:
        raise TypeError("a wire has no value until its routine runs")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Signal, out: object = None) -> Signal:
        return UFUNCS[ufunc](*operands)

    def __array_function__(
        self, function: object, types: object, operands: Sequence[Signal], options: object
    ) -> Signal:
        return _ARRAY_FUNCTIONS[function](*operands)

    def defined(self, instruction: str, kind: Kind, axes: Axes, *operands: Register) -> Signal:
        """The operands are given if it reads nothing else."""
        fixed = bool(operands) and all(x.fixed for x in operands)
        return Wire(self.listing, self.listing.define(instruction, kind, axes, fixed))

    def like(self, x: Signal, kind: Kind) -> Register:
        """Any operand, converted to that kind."""
        if not isinstance(x, Wire):
            return literal({"i1": bool, "i64": int, "double": float}[kind](x))
        converted: Wire = x if x.register.kind == kind else x.cast(_CASTS[x.register.kind, kind], kind)
        return converted.register

    def cast(self, operation: str, kind: Kind) -> Signal:
        listing, axes = self.listing, self.axes
        source = f"{listing.type_of(self.register.kind, axes)} {listing.names(axes, self.register)[0]}"
        return self.defined(
            f"{operation} {source} to {listing.type_of(kind, axes)}", kind, axes, self.register
        )

    def whole(self) -> Signal:
        """As an integer, rounded towards 0. It must be finite."""
        return Wire(self.listing, self.like(self, "i64"))

    def with_bits(self, change: Callable[[Signal], Signal]) -> Signal:
        return change(self.cast("bitcast", "i64")).cast("bitcast", "double")

    def power_below(self) -> Signal:
        """The greatest power of two up to its size, or 0 if it is subnormal."""
        return self.with_bits(lambda bits: bits & (0x7FF << 52))

    def for_each_arm(self) -> Signal:
        if Axes.ARM in self.axes:
            return self
        axes, kind = self.axes | Axes.ARM, self.register.kind
        (name,) = self.listing.names(axes, self.register)
        return self.defined(f"freeze {self.listing.type_of(kind, axes)} {name}", kind, axes, self.register)

    @property
    def arms(self) -> Signal:
        """How many there are."""
        return Wire(self.listing, self.listing.arms)

    def is_arm(self) -> Signal:
        """False in the lanes that are left over."""
        listing = self.listing
        if not listing.in_lanes(Axes.ARM):
            return True
        return Wire(listing, listing.numbered(Axes.ARM)) < self.arms

    def sum(self, axis: int = 0) -> Signal:
        return self._folded(-0.0, operator.add, "fadd", "reassoc")

    def cumsum(self, axis: int = 0) -> Signal:
        assert not self.listing.in_lanes(Axes.ARM)
        return self._running(-0.0, operator.add)

    def least(self) -> Signal:
        """Quicker than `min`, but it may be any number if an entry is NaN."""
        return self._folded(math.inf, lambda best, x: np.where(x < best, x, best), "fmin", "nnan")

    def greatest(self) -> Signal:
        return self._folded(-math.inf, lambda best, x: np.where(x > best, x, best), "fmax", "nnan")

    def min(self, axis: int = 0) -> Signal:
        least = self.least()
        return np.where((self != self).any(axis=0), math.nan, least)

    def max(self, axis: int = 0) -> Signal:
        greatest = self.greatest()
        return np.where((self != self).any(axis=0), math.nan, greatest)

    def first(self) -> Signal:
        """The first arm at which it holds, or else a number that is no arm's."""
        listing, holds = self.listing, self.for_each_arm() & self.is_arm()
        if listing.layout.sweeps:
            return _where(holds, Wire(listing, listing.numbered(Axes.ARM)), math.inf).least()
        lanes, bits, axes = listing.type_of("i1", Axes.ARM), f"i{listing.layout.lanes}", self.axes & ~Axes.ARM
        mask = listing.define(f"bitcast {lanes} {holds.register.name} to {bits}", "i64", axes)
        zeros = listing.define(
            listing.call(bits, f"cttz.{bits}", (bits, mask.name), ("i1", "0")), "i64", axes
        )
        return self.defined(f"zext {bits} {zeros.name} to i64", "i64", axes)

    def at(self, arm: Signal) -> Signal:
        """Its entry at an arm. At a number that is no arm's, it may be anything."""
        listing, axes = self.listing, self.axes & ~Axes.ARM
        if listing.layout.sweeps or not listing.in_lanes(self.axes):
            return _where(Wire(listing, listing.numbered(Axes.ARM)) == arm, self, 0.0).sum()
        entries, lane = self.like(self, "double"), self.like(arm & (listing.layout.lanes - 1), "i64")
        vector = f"{listing.type_of('double', self.axes)} {entries.name}"
        return self.defined(f"extractelement {vector}, i64 {lane.name}", "double", axes | axes_of(arm))

    def any(self, axis: int | None = None) -> Signal:
        """With no axis, over the runs too."""
        found = self._folded(False, operator.or_, "or") if Axes.ARM in self.axes else self
        if axis is not None:
            return found
        self.listing.close()
        if self.listing.in_lanes(found.axes):
            return found._across(False, "or")
        return found._settled(found.register.name, Axes.NONE)

    def _running(self, neutral: float, step: Callable[..., Signal]) -> Signal:
        """In each lane, what the arms so far come to."""
        listing, x = self.listing, _where(self.is_arm(), self.for_each_arm(), neutral)
        x = Wire(listing, x.like(x, kind_of(neutral)))
        if not listing.layout.sweeps:
            return x
        kind = listing.type_of(x.register.kind, x.axes)
        kept = listing.accumulator(literal(neutral), x.axes)
        after = step(x.defined(f"load {kind}, ptr {kept}", x.register.kind, x.axes), x)
        listing.do(f"store {kind} {after.register.name}, ptr {kept}", x.axes)
        return after

    def _folded(self, neutral: float, step: Callable[..., Signal], across: str, flags: str = "") -> Signal:
        listing, x = self.listing, self._running(neutral, step)
        if listing.in_lanes(Axes.ARM):
            return x._across(neutral, across, flags)
        return x._settled(x.register.name, x.axes & ~Axes.ARM)

    def _across(self, neutral: float, function: str, flags: str = "") -> Signal:
        """Its lanes, joined by one of LLVM's functions."""
        listing, kind = self.listing, self.register.kind
        start = [("double", literal(neutral).name)] * (function == "fadd")
        name = f"vector.reduce.{function}.{listing.suffix(self.axes, 'i1' if kind == 'i1' else 'f64')}"
        lanes = listing.type_of(kind, self.axes), self.register.name
        axes = self.axes & ~listing.layout.axis
        joined = listing.after_sweep(listing.call(kind, name, *start, lanes, flags=flags), kind, axes)
        return self._settled(joined.name, axes)

    def _settled(self, name: str, axes: Axes) -> Signal:
        listing, kind = self.listing, self.register.kind
        return Wire(listing, listing.after_sweep(f"freeze {listing.type_of(kind, axes)} {name}", kind, axes))


def kind_of(x: Signal) -> Kind:
    if isinstance(x, Wire):
        return x.register.kind
    return "i1" if isinstance(x, bool | np.bool_) else "i64" if isinstance(x, int) else "double"


def known_value(x: Signal) -> float | None:
    """Of a constant."""
    return x.known if isinstance(x, Wire) else x


def axes_of(*operands: Signal) -> Axes:
    return reduce(operator.or_, (x.axes for x in operands if isinstance(x, Wire)), Axes.NONE)


def _operands(operands: Sequence[Signal], least: Kind) -> tuple[Wire, Kind, Axes, list[Register]]:
    """Any wire among them, the kind and axes that they share, and each in that kind."""
    wire = next(x for x in operands if isinstance(x, Wire))
    kind = max(least, *map(kind_of, operands), key=KINDS.index)
    return wire, kind, axes_of(*operands), [wire.like(x, kind) for x in operands]


def _binary(on_integers: str, on_doubles: str, least: Kind, left: Signal, right: Signal) -> Signal:
    wire, kind, axes, registers = _operands((left, right), least)
    operation, names = on_doubles if kind == "double" else on_integers, wire.listing.names(axes, *registers)
    instruction = f"{operation} {wire.listing.type_of(kind, axes)} {', '.join(names)}"
    return wire.defined(instruction, "i1" if "cmp" in operation else kind, axes, *registers)


def _sparing(operation: Callable[..., Signal], neutral: int, commutes: bool, x: Signal, y: Signal) -> Signal:
    """Adding 0 to a double, or multiplying it by 1, takes no instruction."""
    for kept, other in [(x, y), (y, x)][: 1 + commutes]:
        if not isinstance(other, Wire) and other == neutral and kind_of(kept) == "double":
            return kept
    return operation(x, y)


def _intrinsic(name: str, *operands: Signal) -> Signal:
    wire, _, axes, registers = _operands(operands, "double")
    listing, kind = wire.listing, wire.listing.type_of("double", axes)
    arguments = [(kind, each) for each in listing.names(axes, *registers)]
    return wire.defined(
        listing.call(kind, f"{name}.{listing.suffix(axes)}", *arguments), "double", axes, *registers
    )


def fused(x: Signal, y: Signal, z: Signal) -> Signal:
    """x*y + z, rounded once."""
    return _intrinsic("fma", x, y, z)


def _where(condition: Signal, chosen: Signal, otherwise: Signal) -> Signal:
    if not isinstance(condition, Wire):
        return chosen if condition else otherwise
    _, kind, axes, registers = _operands((condition, chosen, otherwise), "i1")
    listing = condition.listing
    holds, first, second = listing.names(axes, condition.register, *registers[1:])
    branch = listing.type_of(kind, axes)
    instruction = f"select {listing.type_of('i1', axes)} {holds}, {branch} {first}, {branch} {second}"
    return condition.defined(instruction, kind, axes, *registers)


def _extreme(beats: np.ufunc, x: Signal, y: Signal) -> Signal:
    """A NaN in either gives NaN."""
    x, y = (x, y) if isinstance(x, Wire) else (y, x)
    known = known_value(y)
    return np.where(beats(y, x) | (y != y) if known is None or math.isnan(known) else beats(y, x), y, x)


UFUNCS: dict[np.ufunc, Callable[..., Signal]] = {
    np.add: partial(_sparing, partial(_binary, "add", "fadd", "i64"), 0, True),
    np.subtract: partial(_sparing, partial(_binary, "sub", "fsub", "i64"), 0, False),
    np.multiply: partial(_sparing, partial(_binary, "mul", "fmul", "i64"), 1, True),
    np.divide: partial(_sparing, partial(_binary, "", "fdiv", "double"), 1, False),
    np.bitwise_and: partial(_binary, "and", "", "i1"),
    np.bitwise_or: partial(_binary, "or", "", "i1"),
    np.bitwise_xor: partial(_binary, "xor", "", "i1"),
    np.left_shift: partial(_binary, "shl", "", "i64"),
    np.right_shift: partial(_binary, "lshr", "", "i64"),
    np.less: partial(_binary, "icmp slt", "fcmp olt", "i64"),
    np.less_equal: partial(_binary, "icmp sle", "fcmp ole", "i64"),
    np.greater: partial(_binary, "icmp sgt", "fcmp ogt", "i64"),
    np.greater_equal: partial(_binary, "icmp sge", "fcmp oge", "i64"),
    np.equal: partial(_binary, "icmp eq", "fcmp oeq", "i64"),
    np.not_equal: partial(_binary, "icmp ne", "fcmp une", "i64"),
    np.invert: lambda x: x ^ True,
    np.negative: lambda x: -1 * x,
    np.isnan: lambda x: x != x,
    np.isinf: lambda x: abs(x) == math.inf,
    np.isfinite: lambda x: abs(x) < math.inf,
    np.sign: lambda x: np.where(x > 0, 1.0, np.where(x < 0, -1.0, x)),
    np.minimum: partial(_extreme, np.less),
    np.maximum: partial(_extreme, np.greater),
    np.absolute: partial(_intrinsic, "fabs"),
    **{each: partial(_intrinsic, each.__name__) for each in (np.sqrt, np.floor, np.ceil, np.rint)},
}
_ARRAY_FUNCTIONS: dict[object, Callable[..., Signal]] = {
    np.where: _where,
    np.clip: lambda x, low, high: np.minimum(np.maximum(x, low), high),
}
