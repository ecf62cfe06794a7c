"""The notions of regret."""

from dataclasses import dataclass

from regretkit_reference.measured import QUANTITIES
from regretkit_reference.numbers import Real


@dataclass(frozen=True)
class Outcome:
    """Expectations over the learner's coins and the adversary's. In the advice game a cost is a mistake."""

    cost: Real
    best: Real  # of the least observed total: the best arm in hindsight
    best_in_foresight: Real  # the least expected total
    best_arm: int | None = None  # of a single table; the first, if several tie

    @property
    def regret(self) -> Real:
        """Hindsight regret; against an adaptive adversary, regret to the best observed arm."""
        return self.cost - self.best

    @property
    def pseudo_regret(self) -> Real:
        """Foresight regret."""
        return self.cost - self.best_in_foresight

    def quantities(self) -> dict[str, Real]:
        """By the names that claims use."""
        return {name: getattr(self, name) for name in QUANTITIES} | {"mistakes": self.cost}
