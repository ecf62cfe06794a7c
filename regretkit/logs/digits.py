"""How finely a log prints its numbers."""

from dataclasses import replace

import numpy as np

from regretkit.formats.cells import Array, Numbers
from regretkit_validation.judge.precision import SINGLE, Precision

FEW = 5  # so few distinct short values were chosen, and not rounded to


class Printed:
    """The most digits that any number has shown so far. A shorter one has only dropped its zeros."""

    def __init__(self) -> None:
        self.decimals = self.significant = 0
        self.largest = 0.0
        self.distinct: set[float] = set()
        self.single = True  # whether each is a float32 in full

    def watch(self, numbers: Numbers, values: Array, inner: Array) -> None:
        """`inner` marks the values that are strictly inside their range: its ends are short in any format."""
        # A spreadsheet gives tiny numbers an exponent, and with it more decimals but fewer digits.
        ordinary = (np.abs(values) >= min(1e-4, np.abs(values).max() / 10)) | (values == 0)
        self.decimals = max(self.decimals, -int(numbers.exponents.min(initial=0, where=ordinary)))
        inner = inner & (numbers.divisors == 1)  # a fraction is exact
        if inner.any():
            shown = values[inner]
            self.significant = max(self.significant, len(str(np.abs(numbers.digits[inner]).max())))
            self.largest = max(self.largest, float(np.abs(shown).max()))
            with np.errstate(over="ignore"):
                self.single = self.single and np.allclose(shown.astype(np.float32), shown, rtol=1e-14, atol=0)
            if len(self.distinct) <= FEW:
                self.distinct.update(np.unique(shown)[: FEW + 1].tolist())

    def precision(self, arms: int) -> Precision:
        """Of probabilities. No log shows how its learner's state was kept, so float32 is allowed for."""
        if not self.distinct:
            return Precision(
                0.5 * 10.0**-self.decimals if self.decimals > 1 else 0.0, 0, SINGLE, "every digit"
            )
        if self.single and self.significant > 9 and len(self.distinct) > 1:
            return Precision(arms * SINGLE, SINGLE, SINGLE, "float32")
        absolute = 0.5 * 10.0**-self.decimals
        if self.significant > 15:
            return Precision(absolute, 0, SINGLE, "full precision")
        fixed = Precision(absolute, 0, SINGLE, f"{self.decimals} decimals")
        if self.significant == self.decimals:
            return fixed
        return replace(
            fixed, relative=5 * 10.0**-self.significant, name=f"{self.significant} significant digits"
        )

    def rounding(self) -> float:
        """The most by which a cost can differ from what is printed, in the log's own units."""
        if self.decimals == 0 or (self.decimals <= 2 and len(self.distinct) <= FEW):
            return 0.0
        error = 0.5 * 10.0**-self.decimals
        if self.largest:
            error = max(error, 5 * 10.0 ** (np.floor(np.log10(self.largest)) - self.significant))
        return float(error + (SINGLE * self.largest if self.single or self.significant <= 9 else 0))
