"""The band in which each probability must lie, from running the rule on what the learner saw and reported."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from regretkit_reference.algorithms import Rule
from regretkit_reference.formula import Number, Term
from regretkit_reference.formula.vocabulary import ADVICE, COST, DRAWN, OUTCOME, SEEN, K, T, i, t
from regretkit_validation.foreign.rounds import Array, Rounds
from regretkit_validation.judge import machine
from regretkit_validation.judge.machine import Margins
from regretkit_validation.judge.precision import SINGLE, Precision
from regretkit_validation.judge.setting import SizedRule, Value, constant
from regretkit_validation.judge.tape import CONSTANTS, DRIFT, NOW, PLAYED, Op, tape_of

# 32 roundings of a double. It covers the judge's own, and the longer ways round to the same formula.
LEAST_ROUNDING = 2.0**-48
ROOT = 2e-6  # how far off an accurate root may be, and the equation at it
# The times that the shadows' spread is allowed, as a rule and when wary. Float32 leaves less room to spare.
SPREADS, SINGLE_SPREADS = (16.0, 256.0), (2.0, 16.0)
BISECTIONS = 30  # about as many as finding it takes
TIE = 1e-5  # np.isclose calls this a tie, and any tie rule must pass
ESTIMATING = Margins(LEAST_ROUNDING, 0.0, 0.0, 0.0, idle=False, estimating=True, spread=0.0, unseen=False)


def _margins(precision: Precision) -> Margins:
    return Margins(
        rounding=max(precision.state, LEAST_ROUNDING),
        parameter=precision.parameter,
        root=ROOT,
        tie=TIE * precision.choices_only,
        idle=not precision.choices_only,
        estimating=False,
        spread=(SPREADS if precision.state < SINGLE else SINGLE_SPREADS)[precision.wary],
        unseen=False,
    )


class Band(NamedTuple):
    """A row a round, and a column an arm; or one column for a guess."""

    low: Array
    high: Array

    @classmethod
    def joined(cls, bands: Iterable["Band"]) -> "Band":
        return cls(*map(np.concatenate, zip(*bands, strict=True)))

    @property
    def middle(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    @property
    def radius(self) -> Array:
        return np.asarray((self.high - self.low) / 2)


class Feed(NamedTuple):
    """Consecutive rounds, as the machine takes them."""

    fed: Array
    shown: Array
    updates: Array


class Follower:
    """Follows a learner from round 1. One that is `estimating` gives the likeliest play, for fitting."""

    def __init__(
        self, setting: SizedRule, precision: Precision, estimating: bool = False, first_round: int = 1
    ) -> None:
        self.setting, self.precision, self.round = setting, precision, first_round
        also_fed = (PLAYED,) * bool(setting.delay) + ((constant(setting.free),) if setting.free else ())
        formulas = tuple((setting.rule.parameters[name].symbol, x) for name, x in setting.formulas.items())
        self.tape = tape_of(setting.rule, formulas, also_fed)
        self._allowed = ESTIMATING if estimating else _margins(precision)
        self._memory = np.zeros((len(self.tape.listing.wide), setting.arms, 3))
        self._paces = np.zeros((len(self.tape.listing.state), 1))
        self._states, self._lanes = np.zeros(0), np.zeros(1, np.int64)
        self._waiting: Rounds | None = None  # those whose feedback has not come yet
        sizes: dict[Term, Array | float] = {K: setting.arms, T: setting.horizon, i: np.arange(setting.arms)}
        for x, slot in self.tape.constants.items():
            if x in CONSTANTS:
                self._memory[slot, :, :2] = CONSTANTS[x]
            elif x in sizes or isinstance(x, Number):
                self._memory[slot, :, :2].T[:] = float(x.value) if isinstance(x, Number) else sizes[x]
        self.restart(setting.constants)

    def restart(self, constants: Mapping[Term, Value]) -> None:
        """From the rule's first state, with other values of its constants."""
        self._lanes[0] = 0
        for x, value in constants.items():
            if (slot := self.tape.constants.get(x)) is not None:
                factor = 1 + self.setting.slack.get(x, 0) * (not self._allowed.estimating)
                ends = np.divide(value, factor), np.multiply(value, factor)
                self._memory[slot, :, 0], self._memory[slot, :, 1] = np.minimum(*ends), np.maximum(*ends)

    def copy(self) -> "Follower":
        twin = copy.copy(self)
        twin._memory, twin._paces = self._memory.copy(), self._paces.copy()
        twin._states, twin._lanes = self._states.copy(), self._lanes.copy()
        return twin

    def continued_as(self, rule: Rule) -> "Follower":
        """From this state on, by a rule that has the same names in its state."""
        other = Follower(replace(self.setting, rule=rule), self.precision, first_round=self.round)
        other._states, other._paces = self._states.copy(), self._paces.copy()
        other._lanes[0] = min(self._lanes[0], 1)
        return other

    def spans_of(self, name: Term) -> Array:
        """Of a vector of the state. It is no copy."""
        return np.asarray(self._states[0, self.tape.state.index(name)])

    @property
    def has_shadows(self) -> bool:
        """Whether its bands rest on an estimate of the errors that feed back."""
        return len(self._states) > 1

    def error(self, rounds: Rounds) -> Array:
        """In what the learner showed."""
        shown = rounds.shown
        if rounds.game == "advice":
            return np.zeros_like(shown, dtype=float)
        return self.precision.error(shown, ROOT / 2 * self.tape.has_root)

    def bands(self, rounds: Rounds, schedule: Band | None = None) -> Band:
        """Of the next rounds. `schedule` holds the free parameter's value in each."""
        return self.played(self.feed(rounds, schedule))

    def played(self, feed: Feed) -> Band:
        listing, arms = self.tape.listing, self.setting.arms
        if not self._lanes[0]:
            unseen = self.tape.reads_play and bool(np.isnan(feed.shown).any())
            self._allowed = self._allowed._replace(unseen=unseen)
            lanes = 1 + machine.SHADOWS * ((self.tape.feeds_back or unseen) and not self._allowed.estimating)
            self._states = np.zeros((lanes, len(listing.state), arms, 3))
        ends = np.empty(feed.shown.shape)
        program = *listing[:-2], np.array(listing[-2:], np.int64), np.array(self._allowed)
        steps = len(listing.code) * (BISECTIONS if self.tape.has_root else 1)
        work = len(feed.updates) * len(self._states) * steps * arms
        machine.play([*program, self._memory, self._states, self._paces, self._lanes, *feed, ends], work)
        return Band(*ends)

    def feed(self, rounds: Rounds, schedule: Band | None = None) -> Feed:
        """It moves the round on, and so must be played before the next is made."""
        count, listing = len(rounds), self.tape.listing
        told, updates = self._due(rounds)
        widths = [self.setting.arms if listing.wide[slot] else 1 for slot in listing.fed]
        fed, times = np.zeros((2, count, sum(widths))), self.round + np.arange(count)[:, None]
        for x, width, end in zip(self.tape.fed, widths, accumulate(widths), strict=True):
            first = count - len(told) if x in (COST, DRAWN, SEEN, PLAYED) else 0
            cells = fed[:, first:, end - width : end]
            cells[0], cells[1] = self._fed(x, told, times) or schedule or (np.nan, np.nan)
        self.round += count
        shown = np.empty((2, *rounds.shown.shape))
        shown[0], shown[1] = self._reported(rounds)
        return Feed(fed, shown, updates.view(np.uint8))

    def _due(self, rounds: Rounds) -> tuple[Rounds, Array]:
        """The rounds whose feedback comes in these, and which of these bring any."""
        known = rounds if self._waiting is None else Rounds.joined([self._waiting, rounds])
        due = max(len(known) - self.setting.delay, 0)
        self._waiting = known[due:] if self.setting.delay else None
        return known[:due], np.arange(len(rounds)) >= len(rounds) - due

    def _fed(self, x: Term, told: Rounds, times: Array) -> Band | None:
        if x in (COST, SEEN):
            costs = told.costs if x == COST else told.costs[:, None]
            # A learner may count 1 - cost, which is exact only at the ends.
            blur = self.precision.cost + self._allowed.rounding * (costs % 1 != 0)
            return Band(*(costs + side * blur * (not self._allowed.estimating) for side in (-1, 1)))
        if x == PLAYED:
            low, high = self._reported(told)
            return Band(np.nan_to_num(low).clip(0), np.nan_to_num(high, nan=1))
        if x == DRIFT:
            drift = 2 * self._allowed.rounding * (2 + np.log(self.setting.arms)) * times
            return Band(*(side * drift * (not self._allowed.estimating) for side in (-1, 1)))
        if x == DRAWN:
            exact = told.arms[:, None] == np.arange(self.setting.arms)
        elif x in (ADVICE, OUTCOME):
            exact = abs(told.outcomes[:, None] - (told.costs if x == ADVICE else 0))
        elif x == t:
            exact = times
        else:
            return None
        return Band(exact, exact)

    def _reported(self, rounds: Rounds) -> Band:
        shown = rounds.shown * np.nan if rounds.shows == "draw" else rounds.shown
        error = 0.0 if self._allowed.estimating else self.error(rounds)
        return Band(shown - error, shown + error)

    def exponents(self) -> list[Array]:
        """The logarithms of each exponential, each power and each weight, in the last round played."""
        listing = self.tape.listing
        weights = listing.state[~np.isnan(self._paces[:, 0]), NOW]
        slots = [*listing.code[np.isin(listing.code[:, 0], (Op.EXP, Op.POWER)), 1], *weights]
        values = (x[(x[:, 1] > 0) & np.isfinite(x[:, 1])] for x in self._memory[slots])
        return [np.log(x[:, 1]) + x[:, 2] * np.log(2) for x in values if len(x)]
