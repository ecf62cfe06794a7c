"""The trials of the numerics, computed from the learner's parameters."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regretkit_reference.errors import OutOfTime
from regretkit_validation.diagnosis.causes import LOST, OVERFLOW, UNDERFLOW
from regretkit_validation.foreign import AGAINST, Declined
from regretkit_validation.foreign.rounds import Array
from regretkit_validation.live.bench import OVERHEAD
from regretkit_validation.live.parameters import FIRST_STRENGTH
from regretkit_validation.live.plans import RAREST, PlannedTrial, TooLong, ordinary, random_table, speed
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import Stalled, Trial, rarest
from regretkit_validation.scenarios import inputs
from regretkit_validation.scenarios.pace import (
    drift,
    has_exponential,
    has_weights,
    idle_cost,
    recovery,
    sets_own_rate,
    starvation,
    unseen,
)

# Exponents past which a weight is 0 or infinite in float32, and in float64; and one past most clips.
SHALLOW, DEEP, PAST_CLIPS = 130, 850, 5000
SLOWLY, QUICKLY = 2.0**-11, 2.0
LONG_RUN = 80_000  # past a count of 16 bits
TINY = 2.0**-20, 2.0**-28, 2.0**-34
# In rounds. A rate that falls as the game grows must be tried as far as LATER, and a fixed one all the way.
SOON, LATER, FAR, FURTHEST = 42_000, 140_000, 420_000, 2**22
MOST_CELLS = 10**7
PILOT = 6000  # rounds
COARSE = "it goes wrong only on tiny costs: a small sum is taken for 0, or an epsilon is added to it"
WIDE = "it goes wrong only with many arms: look for a fixed size, a narrow integer or a bit mask"


def stress_plans(subject: Subject) -> Iterator[PlannedTrial]:
    """The cheap and the likeliest to tell come first."""
    weighted = _has_weights(subject)
    yield from _widths(subject, (1, 40), (65, 1200))
    if weighted:
        yield from Depth(subject, DEEP, 0, SOON).plans()
        yield from Depth(subject, SHALLOW, 0, LATER).plans()
    elif not subject.needs_perfect_expert:
        yield PlannedTrial("a head start, then a switch", partial(_switch, subject))
    if subject.rule and subject.game != "advice":
        yield from (
            PlannedTrial("tiny costs", partial(_tiny, subject, scale, arms))
            for scale in TINY
            for arms in (2, 5)
            if not (subject.rates and subject.rates.first.free)  # some rate explains any play on them
        )
        if subject.parameters.adjustable and has_exponential(subject.rule) and not weighted:
            yield PlannedTrial(f"one round to exponent {DEEP}", partial(_steep, subject))
    yield from _widths(subject, (131, 100), (257, 200), (1025, 60))
    yield PlannedTrial("a long run", partial(_long, subject))
    if subject.rule and subject.game == "full" and weighted and not subject.implementation.picker:
        about = f"the favourite always charged, to exponent {DEEP}"
        yield PlannedTrial(about, partial(_hounded, subject), required=False, whole=True)
    if weighted:
        # The course of a rate that the rule sets for itself is only a forecast.
        own_rate = subject.rule is not None and sets_own_rate(subject.rule)
        fixed = _has_fixed_rate(subject)
        yield from Depth(subject, DEEP, SOON, LATER, required=not own_rate).plans()
        yield from Depth(subject, DEEP, LATER, FAR, required=fixed and not own_rate).plans()
        yield from Depth(subject, PAST_CLIPS, 0, SOON // 2, required=False).plans()
        yield from Depth(subject, DEEP, FAR, FURTHEST, required=fixed).plans()


def _has_weights(subject: Subject) -> bool:
    if subject.rule:
        return has_weights(subject.rule)
    # An unknown voter is owed a perfect expert, unless its bound allows for none.
    return subject.game != "advice" or "best" in subject.request.bound_symbols


def _has_fixed_rate(subject: Subject) -> bool:
    """Then any run that is long enough reaches every exponent."""
    arms = subject.arms(9 if subject.game == "advice" else 2)  # two experts' votes show no rate
    try:
        early, late = (speed(subject, arms, rounds, QUICKLY, rounds) for rounds in (4096, FURTHEST))
    except (Declined, OutOfTime, Stalled):
        return True
    return late >= early / 2 and (
        early > 0 or (subject.rates is not None and bool(subject.rates.first.slack))
    )


@dataclass(frozen=True)
class Depth:
    """The trials that move an exponent by so much in more than `least` rounds, and at most `most`."""

    subject: Subject
    exponent: int
    least: int
    most: int
    required: bool = True

    def plans(self) -> Iterator[PlannedTrial]:
        game = self.subject.game
        builders = {"the highest cost on every arm": partial(self._level, 1)}
        if game != "advice":
            builders["the lowest cost on every arm"] = partial(self._level, 0)
        builders["an arm starved, then favoured"] = partial(self._starved)
        rule, forced = self.subject.rule, game == "bandit" and not self.subject.implementation.picker
        if forced and rule and not idle_cost(rule) and self.exponent == DEEP:
            builders["an unlucky draw, then a recovery"] = partial(self._unlucky)
        for about, build in builders.items():
            about = f"{about}, to exponent {self.exponent}"
            yield PlannedTrial(about, build, self.required, mentioned=self.exponent == DEEP, whole=True)

    def _size(self, widths: Sequence[int], stretch: float) -> tuple[int, int, int] | None:
        """The cheapest arms, the rounds that reach the exponent, and a horizon of `stretch` times as many."""
        widths = list(dict.fromkeys(map(self.subject.arms, widths)))
        if self.least and any(self._reach(arms, stretch, self.least) for arms in widths):
            return None
        found = filter(None, (self._reach(arms, stretch, self.most) for arms in widths))
        size = min(found, key=lambda size: size[1] * (size[0] + OVERHEAD), default=None)
        if self.most < FURTHEST and (self.required or size is None):
            return size
        if size is None:
            raise TooLong("at its rate this needs more rounds than the kit plays, whatever the budget")
        rounds = int(size[1] * stretch)
        seconds = self.subject.seconds(rounds, size[0])
        if seconds > self.subject.budget.remaining * (
            1 if self.required else 1 / 2 if self.most < FURTHEST else 1 / 3
        ):
            raise TooLong(f"no time for its {rounds:,} rounds", seconds)
        return size

    def _reach(self, arms: int, stretch: float, most: int) -> tuple[int, int, int] | None:
        """A rate may be tuned to the horizon, or fall with the round, so neither can be solved for."""
        most = min(most, MOST_CELLS // arms)
        for horizon in (2**power for power in range(12, min(4 * most, FURTHEST).bit_length())):
            pace = partial(speed, self.subject, arms, horizon, QUICKLY)
            longest = int(min(horizon, most) / stretch)
            if longest * pace(longest) >= self.exponent:
                lengths = [*np.geomspace(8, longest, 100).astype(int).tolist(), longest]
                return (
                    arms,
                    lengths[bisect_left(lengths, True, key=lambda t: t * pace(t) >= self.exponent)],
                    horizon,
                )
        return None

    def _level(self, cost: int, about: str) -> Trial | None:
        if not (size := self._size((3, 9) if self.subject.game == "advice" else (2, 9), 1.1)):
            return None
        (arms, rounds, horizon), subject = size, self.subject
        tail = _closing(subject, max(rounds // 12, 1), arms)
        rows = np.concatenate([inputs.repeated([[cost]], rounds, arms), tail])
        catches = UNDERFLOW if cost else OVERFLOW
        return subject.trial(about, rows, QUICKLY, horizon, catches=catches, closing=len(tail))

    def _starved(self, about: str) -> Trial | None:
        phases: list[tuple[list[list[float]], float]]
        if self.subject.game == "advice":
            # The learner itself must err, since it may penalise nobody otherwise.
            widths, phases = [3], [([[1, 1, 0], [1, 0, 1]], 4), ([[0, 1, 1]], 4)]
        elif self.exponent == DEEP:
            widths, phases = [2, 9], [([[0, 1]], 1), ([[1, 0]], 1.25)]
        else:
            widths, phases = [3], [([[1, 0, 0.5]], 1), ([[0, 1]], 1.25)]
        if not (size := self._size(widths, sum(share for _, share in phases))):
            return None
        arms, rounds, horizon = size
        lead, after = (int(share * rounds) for _, share in phases)
        subject, (starving, favouring) = self.subject, (rows for rows, _ in phases)
        if subject.game == "full" and subject.rule and lead + after < SOON:
            # A rule may slow down as it starves an arm, and may let it back more slowly still.
            if subject.parameters.adjustable or "horizon" not in subject.implementation.takes:
                horizon = max(horizon, min(12 * rounds, 2 * SOON))
            if setting := subject.setting(arms, horizon, subject.parameters.supplied(arms, horizon, QUICKLY)):
                table = inputs.repeated(starving, max(horizon // 3, lead), arms)
                lead = min(max(lead, starvation(setting, table, self.exponent)), len(table))
                back = recovery(setting, table[:lead], inputs.repeated(favouring, horizon - lead, arms))
                after = min(max(after, int(1.2 * back)), horizon - lead)
        table = np.vstack([inputs.repeated(starving, lead, arms), inputs.repeated(favouring, after, arms)])
        return subject.trial(about, table, QUICKLY, horizon, catches=LOST, closing=after)

    def _unlucky(self, about: str) -> Trial | None:
        """One draw of a rare arm costs it 900 in the exponent, and then the others catch up with it."""
        if not (size := self._size([2], 4)):
            return None
        arms, rounds, horizon = size
        pace = speed(self.subject, arms, horizon, QUICKLY, rounds)
        picks = rarest(4 * rounds, max(RAREST, pace / 900 / math.exp(min(pace, 5))))
        rows = inputs.repeated([[1]], len(picks), arms)
        return self.subject.trial(about, rows, QUICKLY, horizon, picks=picks, catches=LOST)


def _closing(subject: Subject, rounds: int, arms: int) -> Array:
    """Rounds that show whether a known rule is still kept, or whether an unknown one still moves."""
    if subject.rule:
        return random_table(subject, close=True)(subject.random, rounds, arms)
    if subject.game == "advice":
        return inputs.dwindling(subject.random, rounds, arms)
    return np.full((rounds, arms), AGAINST)


def _switch(subject: Subject, about: str) -> Trial:
    rows = inputs.switch(15_000, subject.arms(2))
    return subject.trial(about, rows, FIRST_STRENGTH)


def _hounded(subject: Subject, about: str) -> Trial | None:
    """A charge for the variance takes all the weights down, though no level of cost does."""
    arms = subject.arms(2)
    trial = subject.trial(about, np.full((FAR, arms), AGAINST), QUICKLY, catches=UNDERFLOW)
    levels = (unseen("full", inputs.repeated([[cost]], PILOT // 10, arms)) for cost in (0, 1))
    if not trial.setting or any(drift(trial.setting, record) for record in levels):
        return None
    pilot = subject.run(replace(trial.only(slice(PILOT)), setting=None), subject.budget.share(0.1))
    pace = drift(trial.setting, pilot.record) if pilot.record and pilot.is_clean else 0.0
    return trial.only(slice(math.ceil(DEEP / pace))) if pace * FAR > DEEP else None


def _tiny(subject: Subject, scale: float, arms: int, about: str) -> Trial:
    """A rule that is free of the costs' scale must not take a small sum for 0."""
    return ordinary(subject, inputs.scaled(inputs.noisy, scale), arms, 40, 0.5, about, catches=COARSE)


def _steep(subject: Subject, about: str) -> Trial:
    """An exponent that does not grow can still be too large from the start."""
    rows = inputs.noisy(subject.random, 200, subject.arms(3))
    return subject.trial(about, rows, DEEP, catches=OVERFLOW)


def _widths(subject: Subject, *sizes: tuple[int, int]) -> Iterator[PlannedTrial]:
    for arms, rounds in sizes if subject.implementation.arms is None else ():
        about = f"{arms:,} arms" if arms > 1 else "a single arm"
        yield PlannedTrial(about, partial(_wide, subject, random_table(subject), arms, rounds))
        if subject.game == "advice":
            yield PlannedTrial(about, partial(_wide, subject, inputs.crowd, arms, 24))


def _wide(subject: Subject, table: inputs.Table, arms: int, rounds: int, about: str) -> Trial:
    strength = {"advice": 0.5, "full": 0.04, "bandit": 0.004}[subject.game]
    catches = WIDE if arms > 1 else "it cannot handle a single arm"
    return ordinary(subject, table, arms, rounds, strength, about, catches=catches)


def _long(subject: Subject, about: str) -> Trial:
    advice, table = subject.game == "advice", random_table(subject, close=True)
    if table is inputs.close_votes:
        table = partial(inputs.balanced, levels=1)
    rows = table(subject.random, LONG_RUN, subject.arms(7 if advice else 3))
    if advice:
        return subject.trial(about, rows, 0.004)
    closing, middling = LONG_RUN // 8, rows == 1 / 2
    # A total that ties with a threshold of the rule's would leave the rest of the run open.
    rows[middling] += subject.random.uniform(-0.01, 0.01, middling.sum())
    if _has_weights(subject):
        rows[:200, 0] = 0  # a lead that must never be forgotten
    elif subject.game == "bandit":
        rows[:-closing, 0] /= 4  # so that one arm's count grows long
    elif subject.precision.choices_only:
        rows = (rows + inputs.taking_turns(*rows.shape)) / 2  # in a close race, any leader would do
    if subject.rule is None:
        rows[-closing:] = AGAINST
    return subject.trial(about, rows, SLOWLY, closing=closing)
