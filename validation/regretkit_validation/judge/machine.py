"""Plays a tape through many rounds. docs/tolerances.md gives the reasons for each allowance."""

import math
from typing import NamedTuple

from regretkit_validation.foreign.rounds import Array
from regretkit_validation.judge import spans, vectors
from regretkit_validation.judge.spans import ONE, ZERO, Span, compiled
from regretkit_validation.judge.tape import Listing, Op
from regretkit_validation.judge.vectors import get, put

ROUNDINGS = 2  # of a stored number, in one update
GUARD = 1e-12  # a learner may take a sum below this for 0
# Where spans would blow up, lanes after the first follow single runs that are rounded as badly as may be.
SHADOWS, MARGIN = 3, 16
GOLDEN = (math.sqrt(5) - 1) / 2


class Margins(NamedTuple):
    """The errors that a correct learner may make."""

    rounding: float  # in each operation, relatively
    parameter: float  # relatively
    root: float
    idle: bool  # whether a number of the state is rounded even in a round that leaves it as it is
    estimating: bool  # then the state follows the middle of its spans, which judges nothing


@compiled
def _entrywise(op: int, x: Span, y: Span, z: Span, allowed: Margins) -> Span:
    u = allowed.rounding
    if op == Op.ADD:
        return spans.added(x, y, u)
    if op == Op.MULTIPLY:
        return spans.multiplied(x, y, u)
    if op == Op.NEGATE:
        return spans.negated(x)
    if op == Op.DIVIDE:
        return spans.divided(x, y, u)
    if op == Op.EXP:
        return spans.exponential(x, u)
    if op == Op.POWER:
        return spans.raised(x, y, u)
    if op == Op.LOG2:
        return spans.logarithm(x, u)
    if op == Op.MAX:
        return spans.greater(x, y)
    if op == Op.MIN:
        return spans.lesser(x, y)
    if op == Op.LESS:
        return spans.is_less(x, y)
    if op == Op.IF:
        return y if x == ONE else z if x == ZERO else spans.hull(y, z)
    if op == Op.ABS:
        return spans.magnitude(x)
    return spans.floored(x) if op == Op.FLOOR else spans.rounded(x, allowed.parameter)


@compiled
def _run(listing: Listing, section: int, memory: Array, allowed: Margins) -> None:
    code, wide, arms, at = listing.code, listing.wide, memory.shape[1], listing.sections[section]
    while at < listing.sections[section + 1]:
        op, out, a, b, c = code[at, 0], code[at, 1], code[at, 2], code[at, 3], code[at, 4]
        entries, at = arms if wide[out] else 1, at + 1
        if op <= Op.PARAMETER:
            for arm in range(entries):
                x, y, z = (
                    _at(memory, a, arm * wide[a]),
                    _at(memory, b, arm * wide[b]),
                    _at(memory, c, arm * wide[c]),
                )
                _set(memory, out, arm, _entrywise(op, x, y, z, allowed))
        elif op == Op.SUM:
            _set(memory, out, 0, vectors.total(memory[a], allowed.rounding))
        elif op == Op.LEAST:
            _set(memory, out, 0, vectors.least(memory[a]))
        elif op == Op.PROPORTIONAL:
            vectors.proportional(memory[out], memory[a], allowed.rounding)
        elif op == Op.PROJECT:
            vectors.project(memory[out], memory[a], allowed.rounding, allowed.root / 200)
        elif op == Op.LEADER:
            vectors.leader(memory[out], memory[a], False)
        elif op == Op.IS_LEAST:
            vectors.leader(memory[out], memory[a], True)
        elif op == Op.ENTRY:
            _set(memory, out, min(b, arms - 1), _at(memory, a, 0))
        elif op == Op.BEGIN_ROOT:
            for arm in range(entries):
                low, high = _at(memory, a, arm * wide[a]), _at(memory, b, arm * wide[b])
                vectors.begin_root(memory[out], memory[c], memory[c + 1], arm, low, high)
        elif not _root_found(memory, out, a, c, entries, allowed.root):
            at -= b + 1


@compiled
def _at(memory: Array, slot: int, arm: int) -> Span:
    return memory[slot, arm, 0], memory[slot, arm, 1], memory[slot, arm, 2]


@compiled
def _set(memory: Array, slot: int, arm: int, x: Span) -> None:
    memory[slot, arm, 0], memory[slot, arm, 1], memory[slot, arm, 2] = x


@compiled
def _root_found(memory: Array, out: int, excess: int, scratch: int, entries: int, slack: float) -> bool:
    lower, upper, found = memory[scratch], memory[scratch + 1], True
    for arm in range(entries):
        found &= vectors.narrow_root(memory[out], lower, upper, arm, _at(memory, excess, arm), slack)
    for arm in range(entries * found):
        _set(memory, out, arm, spans.span(lower[arm, 0] - slack, upper[arm, 1] + slack, 0.0))
    return found


@compiled
def _log_size(x: Span) -> float:
    return (math.log2(x[1]) + x[2]) * spans.LN2


@compiled
def _store(state: Array, new: Array, pace: Array, counts: bool, t: float, allowed: Margins) -> None:
    """Keeps a name's update, with the error that storing it in any algebraically equal form may bring.

    `pace` is NaN for a sum. For a weight, it is the most that one round has changed its logarithm.
    """
    u, largest = ROUNDINGS * allowed.rounding, ZERO
    for arm in range(len(state)):
        size, _, exponent = spans.magnitude(get(new, arm * (len(new) > 1)))
        largest = spans.greater(largest, spans.span(size, size, exponent))
    for arm in range(len(state)):
        old, x = get(state, arm), get(new, arm * (len(new) > 1))
        if allowed.estimating or (counts and spans.is_exact(x)) or (x == old and not allowed.idle):
            put(state, arm, x)
        elif pace[0] >= 0 and x[0] >= 0 and 0 < x[1] < math.inf and old[1] > 0:
            size = _log_size(x)
            pace[0] = max(pace[0], min(abs(size - _log_size(old)), 1.0))
            stored = 4 + 2 * math.log(len(state)) + max(abs(size), _log_size(largest) - size, t * pace[0])
            put(state, arm, spans.multiplied(x, spans.exponential((-u * stored, u * stored, 0.0), 0.0), 0.0))
        else:
            error = u * (2 + max(2 * spans.ends(largest, 0.0)[1], t)) + GUARD * (t == 1)
            put(state, arm, spans.added(x, (-error, error, 0.0), 0.0))


@compiled
def _collapse(state: Array, name: int, lane: int) -> None:
    """Each span becomes a point: its middle in lane 0, and elsewhere the same side in every round."""
    for arm in range(len(state)):
        low, high, exponent = get(state, arm)
        side = 0.5 if lane == 0 else (arm + name + lane) % 2 if lane < 3 else (arm + 7 * name) * GOLDEN % 1
        if high - low < math.inf:
            point = low + side * (high - low)
            put(state, arm, spans.span(point, point, exponent))


@compiled
def _narrow(states: Array, name: int, entries: int) -> None:
    """Lane 0 need be no wider than the spread of the others, with a margin."""
    for arm in range(entries):
        spread = get(states[1, name], arm)
        for lane in range(2, len(states)):
            spread = spans.hull(spread, get(states[lane, name], arm))
        low, high, exponent = spread
        if low > 0:  # a margin in proportion keeps a weight above 0
            factor = (high / low) ** MARGIN
            widest = spans.span(
                max(low / factor, low - MARGIN * (high - low)), high + MARGIN * (high - low), exponent
            )
        else:
            widest = spans.span(low - MARGIN * (high - low), high + MARGIN * (high - low), exponent)
        put(states[0, name], arm, spans.meet(widest, get(states[0, name], arm)))


@compiled
def _take_report(listing: Listing, memory: Array, shown: Array) -> None:
    """Puts what the learner played where the update reads it. An entry that was not shown is NaN."""
    for arm in range(len(shown)):
        band = _at(memory, listing.play, arm * listing.wide[listing.play])
        low, high = shown[arm, 0], shown[arm, 1]
        if not math.isnan(low):
            band = spans.meet(band, (max(low, 0.0), high, 0.0))
            if listing.played != listing.play:  # it may use a negligible probability just as it shows it
                middle = max((low + high) / 2, 0.0)
                band = spans.hull(band, (middle, middle, 0.0))
        _set(memory, listing.played, arm, band)


@compiled
def _feed(listing: Listing, memory: Array, fed: Array) -> None:
    for index, slot in enumerate(listing.fed):
        for arm in range(memory.shape[1] if listing.wide[slot] else 1):
            _set(memory, slot, arm, (fed[index, arm, 0], fed[index, arm, 1], 0.0))


@compiled
def start(listing: Listing, memory: Array, states: Array, paces: Array, fed: Array, allowed: Margins) -> None:
    """A name that starts above 0 is taken for a weight, and any other for a sum."""
    _feed(listing, memory, fed)
    _run(listing, 0, memory, allowed)
    for name in range(len(listing.state)):
        slot = listing.state[name, 1]
        paces[name, 0] = 0.0 if memory[slot, 0, 0] > 0 else math.nan
        for lane in range(len(states)):
            for arm in range(memory.shape[1]):
                put(states[lane, name], arm, _at(memory, slot, arm * listing.wide[slot]))


@compiled
def play(
    listing: Listing,
    memory: Array,
    states: Array,
    paces: Array,
    fed: Array,
    shown: Array,
    updates: Array,
    allowed: Margins,
    bands: Array,
) -> None:
    """Fills `bands` with the ends of each round's play. The `states` move on where `updates` says so."""
    wide, arms, names = listing.wide, memory.shape[1], listing.state
    for now in range(len(fed)):
        _feed(listing, memory, fed[now])
        for lane in range(len(states)):
            for name in range(len(names)):
                for arm in range(arms if wide[names[name, 0]] else 1):
                    _set(memory, names[name, 0], arm, _at(states[lane], name, arm))
            _run(listing, 1, memory, allowed)
            for arm in range(bands.shape[1] * (lane == 0)):
                band = _at(memory, listing.play, arm * wide[listing.play])
                bands[now, arm, 0], bands[now, arm, 1] = spans.ends(band, 0.0)
            if not updates[now]:
                continue
            _take_report(listing, memory, shown[now])
            _run(listing, 2, memory, allowed)
            for name in range(len(names)):
                state = states[lane, name, : arms if wide[names[name, 0]] else 1]
                new = memory[names[name, 2], : arms if wide[names[name, 2]] else 1]
                _store(state, new, paces[name], names[name, 3] == 1, fed[now, 0, 0, 0], allowed)
                if allowed.estimating or (lane and not names[name, 3]):
                    _collapse(state, name, lane)
        for name in range(len(names) * (len(states) > 1)):
            if not names[name, 3]:
                _narrow(states, name, arms if wide[names[name, 0]] else 1)
