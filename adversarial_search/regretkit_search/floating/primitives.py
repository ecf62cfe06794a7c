"""What a compiled rule calls. A vector has an entry for each team, and is written into `out`."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from regretkit_reference.arithmetics.floating import SLACK, TIE
from regretkit_search.plans import Manner

Function = TypeVar("Function", bound=Callable[..., Any])

PRIMITIVES: list[Callable[..., Any]] = []

FIXED, CHASING, AMBUSH, SEESAW, COINS, DRAWN = map(int, Manner)
UNDERFLOW = 1e-250  # weights whose total is less have lost some arms


def primitive(function: Function) -> Function:
    """It stays a Python function, and Numba learns of it when a loop is first compiled."""
    PRIMITIVES.append(function)
    return function


@primitive
def snapped(result: float, size: float) -> float:
    return 0.0 if abs(result) < TIE * abs(size) else result


@primitive
def finite(result: float) -> float:
    return math.nan if math.isinf(result) else result


@primitive
def total(sizes: Any, x: Any) -> float:
    found = 0.0
    for team in range(len(x)):
        found += sizes[team] * x[team]
    return found


@primitive
def mean(sizes: Any, p: Any, x: Any) -> float:
    found = 0.0
    for team in range(len(x)):
        found += sizes[team] * p[team] * x[team]
    return found


@primitive
def extreme(x: Any, side: float) -> float:
    """The greatest entry for a side of 1, and the least for -1."""
    found: float = x[0]
    for entry in x:
        if side * entry > side * found or math.isnan(entry):
            found = entry
    return found


@primitive
def first_at(x: Any, level: float) -> int:
    for team in range(len(x)):
        if abs(x[team] - level) <= TIE * abs(level):
            return team
    return 0


@primitive
def shares(out: Any, sizes: Any, x: Any) -> None:
    whole = total(sizes, x)
    whole = math.nan if abs(whole) < UNDERFLOW else whole
    for team in range(len(x)):
        out[team] = x[team] / whole


@primitive
def proportional(out: Any, sizes: Any, x: Any) -> None:
    empty = total(sizes, x) == 0
    for team in range(len(x)):
        out[team] = math.nan if x[team] < 0 else x[team] + empty
    shares(out, sizes, out)


@primitive
def project(out: Any, sizes: Any, x: Any) -> None:
    """Michelot's method: raise the level until the arms above it stay the same."""
    level = -math.inf
    for _ in range(len(x)):
        mass, arms = -1.0, 0.0
        for team in range(len(x)):
            if not x[team] <= level:
                mass, arms = mass + sizes[team] * x[team], arms + sizes[team]
        if mass / arms <= level:
            break
        level = mass / arms
    for team in range(len(x)):
        out[team] = 0.0 if x[team] <= level else x[team] - level


@primitive
def leader(out: Any, sizes: Any, x: Any) -> None:
    least = extreme(x, -1.0)
    first = first_at(x, least)
    for team in range(len(x)):
        out[team] = (team == first) / sizes[team] + 0 * least  # which carries a NaN along


@primitive
def vote(sizes: Any, weights: Any, advice: Any) -> float:
    whole = total(sizes, weights)
    margin = snapped(2 * mean(sizes, weights, advice) - whole, whole)
    if margin == 0:  # experts that are too light to show in the total may yet break the tie
        light = 0.0
        for team in range(len(weights)):
            weight = sizes[team] * weights[team] * (abs(sizes[team] * weights[team]) < 4 * TIE * abs(whole))
            margin, light = margin + weight * (2 * advice[team] - 1), light + abs(weight)
        margin = snapped(margin, light)
    return math.nan if math.isnan(margin) else 1.0 * (margin >= 0)


@primitive
def checked(out: Any, sizes: Any, p: Any) -> None:
    legal = abs(total(sizes, p) - 1) <= SLACK and extreme(p, -1.0) >= -SLACK
    for team in range(len(p)):
        out[team] = p[team] if legal else math.nan


@primitive
def rescaled(out: Any, sizes: Any, x: Any) -> None:
    largest = max(extreme(x, 1.0), -extreme(x, -1.0))
    scale = 1.0 if 1e-9 < largest < 1e9 or largest == 0 else 2.0 ** -np.floor(np.log2(largest))
    for team in range(len(x)):
        # An arm that underflowed would be lost for good, and the search would feed on that.
        out[team] = UNDERFLOW if 0 < x[team] * scale < UNDERFLOW else x[team] * scale


@primitive
def next_guess(step: int, search: Any, x: float, excess: float, high: float) -> tuple[float, bool]:
    """One step of the Illinois method, begun at the two ends. `search` holds the last two points."""
    if excess == 0 or (step == 0 and x == high):
        return x, True
    if step == 0:
        search[2], search[3] = x, excess
        return high, False
    if step == 1 and math.isnan(excess):  # an end with no value is taken to be past the root
        excess = -search[3] * math.inf
    if step == 1 and math.isnan(search[3]):
        search[3] = -excess * math.inf
    if step == 1 or excess * search[3] < 0:
        search[0], search[1] = search[2], search[3]
    else:
        search[1] /= 2
    search[2], search[3] = x, excess
    spread = excess - search[1]
    if abs(spread) > 1e9:  # the secant would hardly move, and would seem to have converged
        return (x + search[0]) / 2, False
    if snapped(excess, spread) * snapped(search[1], spread) > 0:
        return math.nan, True
    move = 0.0 if spread == 0 else excess * (x - search[0]) / spread
    return x - move, not abs(move) > 1e-15 * (abs(x) + abs(x - search[0]))


@primitive
def draw(p: Any, uniform: float) -> int:
    arm, below = 0, 0.0
    for team in range(len(p) - 1):
        below += p[team]
        arm += below <= uniform
    return arm


@primitive
def deal(c: Any, means: Any, row: Any, manner: int, p: Any) -> None:
    """The costs of a round, or for coins their means."""
    side, chosen = row[-1], -1
    if manner == CHASING:
        chosen = first_at(p, extreme(p, 1.0))
    elif manner == AMBUSH:
        chosen = first_at(p, extreme(p, -1.0))
    for team in range(len(c)):
        c[team] = side if team == chosen else row[team]
        if manner == SEESAW:
            c[team] = 1.0 * ((team == 0) != (p[0] < side))
        means[team] = c[team]


@primitive
def switch(least: Any, c: Any) -> None:
    """Row m holds the least total of a sequence that ends at each team, and has at most m switches."""
    for switches in range(len(least) - 1, -1, -1):
        before = extreme(least[switches - 1], -1.0) if switches else math.inf
        for team in range(len(c)):
            least[switches, team] = min(least[switches, team], before) + c[team]


@primitive
def clear(least: Any) -> None:
    for switches in range(len(least)):
        for team in range(least.shape[1]):
            least[switches, team] = 0
