"""Exact totals of a long table of doubles, in machine code. `limbs.py` does the same for any table."""

from fractions import Fraction

import numpy as np

from regretkit_reference.compiling import Axes, Routine, Signal
from regretkit_reference.numbers.limbs import Limb, Totals

MOST_ROWS = 2**18
_LIMBS, _BITS = 3, 34  # so that a column of one limb sums to less than 2**53


class Adder:
    """It sums each limb, and marks an arm whose cell is too long. It takes the routine's next two arrays."""

    def __init__(self, routine: Routine) -> None:
        self._arms, self._units, self._results = routine.arms, routine.numbers(_LIMBS), routine.array()
        self._sums = [routine.variable(0.0, Axes.ARM) for _ in range(_LIMBS + 1)]

    def add(self, row: Signal) -> None:
        top, rest = self._units[0] * 2.0**_BITS, row
        for total, unit in zip(self._sums, self._units, strict=False):
            pivot = unit * (1.5 * 2**52)  # adding it rounds to a multiple of the unit
            limb = (rest + pivot) - pivot
            total.set(total.get() + limb)
            is_held, rest = rest == limb, rest - limb
        self._sums[-1].set(np.where(is_held & (abs(row) <= top), self._sums[-1].get(), 1.0))

    def store(self) -> None:
        for index, total in enumerate(self._sums):
            self._results.set_along(Axes.ARM, index * self._arms, total.get())


class Sums:
    """An adder's arrays, for one call."""

    def __init__(self, arms: int, denominator: int) -> None:
        top, self._denominator = min(denominator.bit_length(), 900), denominator
        self.arrays = np.ldexp(1.0, top - _BITS * np.arange(1, _LIMBS + 1)), np.empty((_LIMBS + 1, arms, 1))

    def totals(self) -> Totals | None:
        """None if some cell is far above the denominator, or has digits far below it."""
        units, (*limbs, excess) = self.arrays
        if excess.any():
            return None
        held = ((sums, unit) for sums, unit in zip(limbs, units.tolist(), strict=True) if sums.any())
        return Totals.zeros(len(excess)).plus_limbs(
            Limb(sums / unit, Fraction(unit) / self._denominator) for sums, unit in held
        )
