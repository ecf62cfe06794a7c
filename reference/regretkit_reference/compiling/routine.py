"""A function on arrays of doubles, written by running Python on wires."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from regretkit_reference.compiling.listing import Axes, Layout, Listing, literal
from regretkit_reference.compiling.wires import Signal, Wire, axes_of, kind_of

if TYPE_CHECKING:
    from regretkit_reference.compiling.native import Native

Doubles = NDArray[np.float64]

_CACHE_LINE = 64  # bytes


class Variable:
    """It keeps the kind of its first value."""

    def __init__(self, origin: Wire, first: Signal, axes: Axes) -> None:
        self._origin, self._kind, self.axes = origin, kind_of(first), axes
        self._storage = origin.listing.storage(self._kind, axes)
        self.set(first)

    def get(self) -> Signal:
        listing = self._origin.listing
        return Wire(listing, listing.load(self._storage, self._kind, self.axes))

    def set(self, x: Signal) -> None:
        assert axes_of(x) & (Axes.ARM | self._origin.listing.layout.axis) in self.axes
        self._origin.listing.store(self._storage, self._origin.like(x, self._kind), self.axes)


class Memory:
    """One of a routine's arrays, as a flat list. Nothing checks that an index is inside it."""

    def __init__(self, origin: Wire, name: str) -> None:
        self._origin, self._listing, self.name = origin, origin.listing, name

    def __getitem__(self, index: Signal) -> Signal:
        """Each arm and each run may have its own index."""
        return self._accessed(index, axes_of(index))

    def __setitem__(self, index: Signal, x: Signal) -> None:
        self._accessed(index, axes_of(index), x)

    def along(self, axis: Axes, start: Signal) -> Signal:
        """Neighbouring entries: one for each arm, or for each of the runs that are played at once."""
        return self._accessed(self._first(axis, start), axis | axes_of(start), None, axis)

    def set_along(self, axis: Axes, start: Signal, x: Signal) -> None:
        self._accessed(self._first(axis, start), axis | axes_of(start), x, axis)

    def _first(self, axis: Axes, start: Signal) -> Signal:
        listing = self._listing
        return start if listing.in_lanes(axis) else start + Wire(listing, listing.numbered(axis))

    def _accessed(self, index: Signal, axes: Axes, x: Signal = None, axis: Axes = Axes.NONE) -> Signal:
        """A load, or a store of x. If the lanes are along `axis`, the index is that of the first."""
        listing, origin, kind = self._listing, self._origin, self._listing.type_of("double", axes)
        assert axes_of(x) & (Axes.ARM | listing.layout.axis) in axes
        if Axes.ARM not in axes:
            listing.close()  # the sweep in hand may use this entry
        offset, value = origin.like(index, "i64"), origin.like(0.0 if x is None else x, "double")
        listing.names(Axes.NONE, *(each for each in (offset, value) if Axes.ARM not in each.axes))
        offsets = f"{listing.type_of('i64', offset.axes)} {listing.names(offset.axes, offset)[0]}"
        address = listing.define(f"getelementptr double, ptr {self.name}, {offsets}", "i64", offset.axes).name
        if axis == Axes.ARM == listing.layout.axis and (sweep := listing.sweep(axis)):
            address = listing.define(f"getelementptr double, ptr {address}, i64 {sweep.at}", "i64", axis).name
        data = kind, listing.names(axes, value)[0]
        if listing.in_lanes(axes):
            mask = listing.type_of("i1", axes), listing.names(axes, origin.like(origin.is_arm(), "i1"))[0]
            place = (listing.type_of("ptr", offset.axes), address), ("i32", "8"), mask
            loading, storing = ("gather", "scatter") if listing.in_lanes(offset.axes) else ("load", "store")
            suffix = f"{listing.suffix(axes)}.{listing.suffix(offset.axes, 'p0')}"
            if x is None:
                instruction = listing.call(kind, f"masked.{loading}.{suffix}", *place, data)
            else:
                instruction = listing.call("void", f"masked.{storing}.{suffix}", data, *place)
        else:
            instruction = (
                f"load double, ptr {address}" if x is None else f"store double {data[1]}, ptr {address}"
            )
        if x is None:
            return origin.defined(instruction, "double", axes)
        listing.do(instruction, axes)
        return None


class Routine:
    """It serves every number of arms that its layout does, unless it has rows of constants."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._listing = layout, Listing(layout)
        self.arms: Signal = Wire(self._listing, self._listing.arms)
        self._arrays = ["%scratch", "%constants"]
        self._constants: list[float] = []

    def array(self) -> Memory:
        """The next argument."""
        self._arrays.append(self._listing.fresh())
        return Memory(self.arms, self._arrays[-1])

    def numbers(self, count: int) -> list[Signal]:
        """The next argument, which has so many entries and does not change."""
        array = self.array()
        return [self._fixed(array, at) for at in range(count)]

    def _fixed(self, array: Memory, at: int) -> Signal:
        listing = self._listing
        address = listing.define(f"getelementptr double, ptr {array.name}, i64 {at}", "i64", Axes.NONE, True)
        return Wire(listing, listing.define(f"load double, ptr {address.name}", "double", Axes.NONE, True))

    def numbered(self, axis: Axes) -> Signal:
        """The number of each arm, or of each run among those that are played at once."""
        return Wire(self._listing, self._listing.numbered(axis))

    def literal(self, number: float) -> Signal:
        wire = Wire(self._listing, literal(float(number)))
        wire.known = number
        return wire

    def constant(self, number: float) -> Signal:
        """Constants are not in the source, so routines that differ only in them are compiled once."""
        self._constants.append(number)
        wire = self._fixed(Memory(self.arms, "%constants"), len(self._constants) - 1)
        wire.known = number
        return wire

    def constants(self, numbers: Sequence[float]) -> Signal:
        """One for each arm."""
        start = self.constant(len(self._constants) + 1).whole()
        self._constants += numbers
        with self._listing.beforehand():
            return Memory(self.arms, "%constants").along(Axes.ARM, start)

    def variable(self, first: Signal, axes: Axes = Axes.NONE) -> Variable:
        return Variable(self.arms, first, axes | axes_of(first))

    @contextmanager
    def when(self, condition: Signal) -> Iterator[None]:
        """A wire that is made in a block must not be used after it."""
        with self._block(condition, None):
            yield

    @contextmanager
    def repeating(self, condition: Callable[[], Signal]) -> Iterator[None]:
        start = self._listing.fresh()
        self._listing.jump(start)
        self._listing.mark(start)
        with self._block(condition(), start):
            yield

    @contextmanager
    def counting(self, stop: Signal, step: int = 1) -> Iterator[Signal]:
        """From 0."""
        counter, stop = self.variable(0), Wire(self._listing, self.arms.like(stop, "i64"))
        with self.repeating(lambda: counter.get() < stop):
            count = counter.get()
            counter.set(count + step)
            yield count

    @contextmanager
    def _block(self, condition: Signal, following: str | None) -> Iterator[None]:
        listing = self._listing
        inside, after = listing.fresh(), listing.fresh()
        listing.jump(inside, condition.register, after)
        listing.mark(inside)
        yield
        listing.jump(following or after)
        listing.mark(after)

    @cached_property
    def _compiled(self) -> tuple["Native", Doubles]:
        from regretkit_reference.compiling.native import native  # LLVM takes 30 ms to load

        return native(self._listing.source(self._arrays), len(self._arrays)), np.array(self._constants, float)

    def run(self, arms: int, *arrays: Doubles) -> None:
        """No two of the arrays may overlap, if either is written to."""
        layout, (compiled, constants) = self.layout, self._compiled
        assert arms >= 1 and (layout.sweeps or arms <= layout.lanes) and len(arrays) == len(self._arrays) - 2
        assert all(array.dtype == np.float64 and array.flags.c_contiguous for array in arrays)
        row = -(-arms // layout.arms_at_once) * layout.lanes
        scratch = np.empty(self._listing.rows * row + _CACHE_LINE)
        aligned = -(-scratch.ctypes.data // _CACHE_LINE) * _CACHE_LINE
        compiled.function(arms, row, aligned, *(array.ctypes.data for array in (constants, *arrays)))
