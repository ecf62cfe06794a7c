"""For a parameter that a learner picks as it goes: the value that best explains each round.

The parameter must not enter the state, so that the rounds can be solved side by side.
"""

import numpy as np

from regretkit_validation.foreign.rounds import Array, Rounds
from regretkit_validation.judge.replay import Band, Follower

IDLE = 1e-3  # a rate below this over t is no rate: the learner has stopped
HIGHEST, NUDGE, STEPS, NARROW = 1e15, 1e-5, 12, 0.01


def schedule_for(replay: Follower, rounds: Rounds, guess: float) -> Band:
    """Gauss-Newton steps from the guess, from the last round that was solved, and from afar.

    The band says how far the value could move without showing.
    """
    lowest = np.log(IDLE / (replay.round + np.arange(len(rounds))))[:, None]
    shown, error = rounds.shown, replay.error(rounds)
    found, slack = np.full_like(lowest, np.log(guess)), np.zeros_like(lowest)
    open_rounds = np.ones_like(lowest, dtype=bool)

    def band(logs: Array) -> Band:
        return replay.copy().bands(rounds, Band(np.exp(logs), np.exp(logs)))

    def log_odds(p: Array) -> Array:
        return np.asarray(np.log((p + error) / (1 - p + error)))

    widest = np.maximum(4 * band(found).radius.max(axis=1, keepdims=True), NARROW)
    for attempt, value in enumerate([guess, None, None, guess / 1e3, guess * 1e3, HIGHEST, None]):
        latest = np.maximum.accumulate(np.where(open_rounds[:, 0], 0, np.arange(len(rounds))))
        first = found[latest] if value is None else np.log(value)
        logs = np.where(open_rounds, first, found).clip(lowest, np.log(HIGHEST))
        for _ in range(STEPS):
            here, nudged = band(logs), band(logs + NUDGE)
            weights = (shown + error) * (1 - shown + error) / (error + here.radius)
            misfit = np.nan_to_num(weights * (log_odds(shown) - log_odds(here.middle)))
            slope = np.nan_to_num(weights * (log_odds(nudged.middle) - log_odds(here.middle)) / NUDGE)
            square = (slope**2).sum(axis=1, keepdims=True) + 1e-300
            step = (slope * misfit).sum(axis=1, keepdims=True) / square
            # A value so extreme that the band is wide explains nothing.
            near = abs(shown - here.middle) <= error + here.radius
            inside = (near & (here.radius < NARROW)).all(axis=1, keepdims=True)
            # Where no value will do, the first attempt's is kept.
            taken = open_rounds & (
                inside | ((attempt == 0) & (here.radius <= widest).all(axis=1, keepdims=True))
            )
            found = np.where(taken, logs, found)
            slack = np.where(taken, 2 * (abs(slope).sum(axis=1, keepdims=True) + 1e-9) / square, slack).clip(
                0, 1
            )
            open_rounds &= ~inside
            if not open_rounds.any():
                return Band(np.exp(found) * (1 - slack), np.exp(found) * (1 + slack))
            logs = np.where(open_rounds, logs + np.log1p(step.clip(-0.8, 20)), found).clip(
                lowest, np.log(HIGHEST)
            )
    return Band(np.exp(found) * (1 - slack), np.exp(found) * (1 + slack))
