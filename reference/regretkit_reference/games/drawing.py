"""One run of a game in certified numbers, in which each of the coins is tossed."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from regretkit_reference.adversary import Adversary, Row
from regretkit_reference.algorithms import Learner, Tuned
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_reference.games.rounds import Response, check_advice, costs_of, moves_of, responses
from regretkit_reference.numbers import Real, Reals

Toss = Callable[[Sequence[Real | Fraction]], int]  # picks an index, with these chances


class DrawnRound(NamedTuple):
    t: int
    learner: Learner  # going into the round
    row: Row
    costs: Reals
    options: list[Response]
    action: int | None

    @property
    def cost(self) -> Real:
        """The learner's, averaged over this round's draw."""
        return sum((option.chance * option.cost for option in self.options), Real.of(0))


def drawn_rounds(
    tuned: Tuned,
    adversary: Adversary,
    toss: Toss,
    budget: Budget,
    limits: tuple[Fraction, Fraction] | None = None,
    always_draws: bool = False,
) -> Iterator[DrawnRound]:
    """Any row that the adversary could give must lie within `limits`."""
    learner, memory = tuned.start(adversary.arms, adversary.horizon), None
    check_advice(tuned.game, adversary)
    for t in range(1, adversary.horizon + 1):
        moves = list(moves_of(adversary, t, memory, learner, budget))
        if limits and not all(limits[0] <= cell <= limits[1] for move in moves for cell in move.row):
            raise InputError(f"this adversary can be sampled only if its costs lie in [0, 1]: see round {t}")
        move = moves[toss([move.probability for move in moves])]
        costs = costs_of(move.row, adversary.advice)
        # A bandit's next state is left until the draw is known: most of them are never needed.
        options = list(responses(learner, move.row, costs, adversary.watches or always_draws, lambda _: True))
        chosen = options[toss([option.chance for option in options])]
        yield DrawnRound(t, learner, move.row, costs, options, chosen.action)
        learner = chosen.learner or learner.after(chosen.action, chosen.cost)
        memory = move.memory if chosen.action is None else adversary.recall(move.memory, chosen.action)
