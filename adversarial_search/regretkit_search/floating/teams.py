"""The floats in which the search plays a rule. An entry stands for a team of identical arms."""

import math

import numpy as np

from regretkit_reference.arithmetics.floating import TIE, snapped, truth
from regretkit_reference.arithmetics.wired import Wired
from regretkit_reference.compiling import Axes, Signal
from regretkit_reference.numbers import Functions

UNDERFLOW = 1e-250  # weights whose total is less have lost some arms


class WiredTeams(Wired):
    """A search would feed on any arm that rounding had lost."""

    def functions(self, jumps: bool) -> Functions:
        return {**super().functions(jumps), "exp": np.exp}

    def _shares(self, weights: Signal, total: Signal) -> Signal:
        return super()._shares(weights, np.where(abs(total) < UNDERFLOW, math.nan, total))

    def _rescaled(self, weights: Signal) -> Signal:
        scaled = super()._rescaled(weights)
        return np.where((scaled > 0) & (scaled < UNDERFLOW), UNDERFLOW, scaled)

    def _vote(self, weights: Signal, advice: Signal) -> Signal:
        """Experts that are too light to show in the total may yet break a tie."""
        total = self.total(weights)
        margin = snapped(self.mean(weights, 2 * advice - 1), total)
        guess = self.routine.variable(truth(">=", margin), Axes.RUN)
        is_light = (weights != 0) & (abs(weights * self.sizes) < 4 * TIE * abs(total))
        with self.routine.when((is_light & (margin == 0)).any()):
            tiebreak = super()._vote(np.where(is_light, weights, 0.0), advice)
            guess.set(np.where(margin == 0, tiebreak, guess.get()))
        return guess.get()
