"""A learner, an adversary, and whatever else a term's value depends on."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.claim import COMPARATOR
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import Undefined
from regretkit_reference.formula import Call, Number, Term
from regretkit_reference.games.rounds import costs_of, moves_of
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Real, Reals
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_reference.strategies.coins import Coins

Value = Real | Reals


@dataclass(frozen=True)
class Match:
    tuned: Tuned
    adversary: Adversary
    comparator: tuple[Fraction, ...] | None = None
    unit: bool = True  # whether the costs are known to lie in [0, 1], as the quick methods need

    @property
    def has_one_path(self) -> bool:
        return isinstance(self.adversary, Table) and self.tuned.has_one_path

    @cached_property
    def means(self) -> tuple[Fraction, ...]:
        adversary = self.adversary
        if adversary.kind != "iid":
            raise Undefined("these costs are not i.i.d., so an arm has no one mean")
        if isinstance(adversary, Coins):
            return adversary.means
        if isinstance(adversary, CoinFlips):
            return (Fraction(1, 2),) * adversary.arms
        moves = moves_of(adversary, 1, None, None, UNLIMITED)
        parts = (costs_of(move.row, adversary.advice) * move.probability for move in moves)
        return tuple(mean.enclosure().lower for mean in sum(parts, Reals.of([0] * adversary.arms)))

    def listed(self, name: Term) -> Term:
        """The comparator or the means, as a formula."""
        if (entries := self.comparator if name == COMPARATOR else self.means) is None:
            raise Undefined("u stands for every distribution, so it has no one value")
        return Call("list", tuple(map(Number, entries)))
