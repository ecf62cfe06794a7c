"""Ways of leaving a rule that no algorithm means. They fail a record even if nobody named its rule."""

from collections.abc import Iterable

import numpy as np

from regretkit.checking.bands import Replay
from regretkit.checking.precision import Precision
from regretkit.checking.result import Finding
from regretkit.checking.rule import Rule
from regretkit.checking.stillness import Stillness
from regretkit_validation.foreign.rounds import Rounds

FOLLOWED, FROZEN = 50, 200  # rounds
SPREAD_OUT = 0.8  # a likeliest arm above this may be held still by a floor under the others
# The exponents between which a float loses its digits, and then overflows or becomes 0.
DOUBLE_EDGE, SINGLE_EDGE = (700, 750), (85, 106)


def has_stuck(still: Stillness, departure: Finding) -> bool:
    """Whether it followed the rule and then stuck for good: wholly, or in an arm that should recover."""
    if departure.round < FOLLOWED or still.last is None:
        return False
    left_by_standing = still.since < departure.round
    if still.ignores_a_better_arm(FROZEN) and (left_by_standing or not np.ptp(still.last)):
        return True
    if left_by_standing and departure.round < still.played - FROZEN and still.last.max() < SPREAD_OUT:
        return True
    shortfall = np.subtract(departure.expected or 0, departure.observed or 0) - (departure.tolerance or 0)
    return bool(((shortfall > 0) & (still.changed < departure.round - FROZEN)).any())


def is_out_of_range(rule: Rule, chunks: Iterable[Rounds], departure: Finding, precision: Precision) -> bool:
    """Whether it left the rule just as the leader's weight, if never normalised, left the range of floats."""
    if departure.round < FOLLOWED or rule.game == "advice" or not rule.formulas or rule.varies:
        return False
    replay, least = Replay(rule, precision), 0.0
    for rounds in chunks:
        if replay.played >= departure.round:
            break
        least = replay.advance(rounds[: departure.round - replay.played]).totals.low[:, -1].min()
    exponents = [abs(rule.fresh_learner().rate * least)]
    if rule.game == "full":
        exponents.append(rule.speed(1) * departure.round - exponents[0])  # if it counts gains
    low, high = SINGLE_EDGE if precision.name == "float32" else DOUBLE_EDGE
    return any(low <= exponent <= high for exponent in exponents)
