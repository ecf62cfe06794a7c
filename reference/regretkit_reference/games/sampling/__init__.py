"""Expectations that are too costly to follow exactly: sampled, with non-asymptotic confidence bounds."""

from regretkit_reference.games.sampling.black_box import BlackBox
from regretkit_reference.games.sampling.dealers import regret_range
from regretkit_reference.games.sampling.intervals import ERROR, Tally, mean_interval, nth_error
from regretkit_reference.games.sampling.observation import Observation
from regretkit_reference.games.sampling.sampler import Evidence, Notion, exceeds, sample

__all__ = [
    "ERROR",
    "BlackBox",
    "Evidence",
    "Notion",
    "Observation",
    "Tally",
    "exceeds",
    "mean_interval",
    "nth_error",
    "regret_range",
    "sample",
]
