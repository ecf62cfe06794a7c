"""The first round of a record that its rule cannot explain, and how much the record could have shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from regretkit_validation.foreign.rounds import Rounds
from regretkit_validation.judge.habits import habits
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.replay import Band, Follower
from regretkit_validation.judge.sampler import SamplerTest
from regretkit_validation.judge.schedule import schedule_for
from regretkit_validation.judge.setting import SizedRule, constant
from regretkit_validation.judge.stepwise import stepwise
from regretkit_validation.result import ERROR_PROBABILITY, Symptom

CELLS = 2**15  # judged at once: few enough to stay in the cache
SHARP = {"distribution": 0.05, "propensity": 0.05, "draw": 0.1}  # the widest band that still tells
# One check judges the draws of fewer records than this, and has half of the error probability for them.
DRAW_ERROR = ERROR_PROBABILITY / 2 / 1000


@dataclass
class Judgement:
    rounds: int = 0  # that it kept to the rule for
    sharp: int = 0  # of those, the rounds in which the band was narrow
    last_sharp: int = 0
    departure: Symptom | None = None
    bias: Symptom | None = None  # in the draws of a record that shows only the played arm's probability
    draws: SamplerTest | None = None
    estimated: bool = False  # whether the bands rest on an estimate of the errors that feed back


def judged(setting: SizedRule, records: Iterable[Rounds], precision: Precision) -> Judgement:
    """`records` are the consecutive parts of one run, which must keep to one habit."""
    found = Judgement()
    for rule in habits(setting.rule):
        this = _judged(replace(setting, rule=rule), records, precision)
        if not this.departure:
            return this
        found = this if this.rounds >= found.rounds else found
    return found


def doubt_about(
    found: Judgement, setting: SizedRule, records: Iterable[Rounds], precision: Precision
) -> str | None:
    """Why a departure is no proof of a fault. One that rests on an estimate must survive its distrust."""
    if not (found.departure and found.estimated):
        return None
    if judged(setting, records, replace(precision, wary=True)).departure:
        return None
    return f"{found.departure.symptom}; but this rule magnifies rounding so much that it may be no fault"


def _judged(setting: SizedRule, records: Iterable[Rounds], precision: Precision) -> Judgement:
    found = Judgement()
    for part in followed(setting, records, precision):
        rounds, band = part.rounds, part.band
        found.sharp += len(part.sharp)
        found.last_sharp = found.rounds + int(part.sharp[-1]) + 1 if len(part.sharp) else found.last_sharp
        found.rounds += part.kept
        found.estimated |= part.estimated
        if part.kept < len(rounds):
            found.departure = _mismatch(found.rounds + 1, part)
        elif rounds.shows != "distribution" and not found.bias:
            found.draws = found.draws or SamplerTest(Precision(), DRAW_ERROR)
            drawn = rounds.shown.argmax(axis=1) if rounds.arms is None else rounds.arms
            found.bias = found.draws.watch(band.middle, drawn, band.radius)
            found.departure = found.bias if rounds.shows == "draw" else None
        if found.departure:
            break
    return found


class Stretch:
    """Consecutive rounds, beside the rule's band. `schedule` holds the free parameter's value in each."""

    def __init__(self, replay: Follower, rounds: Rounds, schedule: Band | None = None) -> None:
        self.rounds, self.schedule = rounds, schedule
        self.band = low, high = replay.bands(rounds, schedule and Band(schedule.middle, schedule.middle))
        self.estimated = replay.has_shadows
        shown, self.error = rounds.shown, replay.error(rounds) + replay.precision.leeway
        if rounds.shows == "draw":
            self.outside = (shown == 1) & (high == 0)
        else:
            self.outside = (shown + self.error < low) | (shown - self.error > high)
        self.kept = int(self.outside.argmax()) // shown.shape[1] if self.outside.any() else len(rounds)
        blunt = np.flatnonzero(~(high - low < SHARP[rounds.shows])[: self.kept]) // shown.shape[1]
        self.sharp = np.delete(np.arange(self.kept), blunt)

    @property
    def is_blunt(self) -> bool:
        return self.kept == len(self.rounds) and len(self.sharp) <= 0.9 * self.kept


def followed(setting: SizedRule, records: Iterable[Rounds], precision: Precision) -> Iterator[Stretch]:
    """Where the whole history's errors leave the bands wide, each round must also follow from the last."""
    replay, size, schedule = Follower(setting, precision), max(2, CELLS // setting.arms), None
    guess = float(np.mean(setting.constants[constant(setting.free)])) if setting.free else 0.0
    may_step = not (setting.delay or setting.free or setting.game == "advice")
    for record in records:
        for first in range(0, len(record), size):
            rounds, before = record[first : first + size], replay.copy()
            with np.errstate(all="ignore"):
                if setting.free:
                    schedule = schedule_for(replay, rounds, guess)
                    guess = float(np.median(schedule.middle[-9:]))
                part = Stretch(replay, rounds, schedule)
                if part.is_blunt and may_step and rounds.shows == "distribution":
                    part = _step_by_step(part, before, replay)
            yield part


def whole_band(setting: SizedRule, record: Rounds, precision: Precision) -> Band:
    return Band.joined(part.band for part in followed(setting, [record], precision))


def _step_by_step(blunt: Stretch, before: Follower, after: Follower) -> Stretch:
    """The same rounds, each judged from the last. What that shows of the state sharpens the later bands."""
    if not (reading := stepwise(before.setting.rule)):
        return blunt
    stepping = before.continued_as(reading.rule)
    steps = Stretch(stepping, blunt.rounds)
    is_worth_it = len(blunt.rounds) >= blunt.rounds.width  # it takes Python a step for each arm
    if is_worth_it and not (after.has_shadows or stepping.has_shadows):
        reading.narrow(after.spans_of(reading.name), stepping.spans_of(reading.name))
    return steps if steps.kept < len(blunt.rounds) or len(steps.sharp) > len(blunt.sharp) else blunt


def _mismatch(t: int, part: Stretch) -> Symptom:
    played, at = part.rounds, part.kept
    band, outside = Band(part.band.low[at], part.band.high[at]), part.outside[at]
    observed, expected, tolerance = played.shown[at], band.middle, band.radius + np.nan_to_num(part.error[at])
    with np.errstate(all="ignore"):
        arm = int(np.argmax(np.where(outside, abs(observed - expected) / tolerance, 0)))
    if played.game == "advice":
        symptom = f"it predicts {observed[0]:g} where the rule gives {expected[0]:g}"
    elif played.shows == "draw":
        symptom = f"it draws arm {arm}, which the rule never does then"
    else:
        differ = (n for n in range(4, 17) if f"{observed[arm]:.{n - 1}g}" != f"{expected[arm]:.{n - 1}g}")
        digits = next(differ, 17)
        due = f"{expected[arm]:.{digits}g}"
        if band.radius[arm] > 0.01:
            due = f"from {band.low[arm]:.3g} to {band.high[arm]:.3g}"
        symptom = f"arm {arm} has probability {observed[arm]:.{digits}g} where the rule gives {due}"
    numbers = (
        tuple(each.tolist())
        for each in (expected, np.where(np.isnan(observed), expected, observed), tolerance)
    )
    return Symptom(t, f"in round {t:,}, {symptom}", "", *numbers)  # type: ignore[arg-type]
