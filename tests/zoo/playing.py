"""Plays a specimen in this process, for tests that need only a record."""

import inspect

import numpy as np

from regretkit_validation.foreign import Rounds


def made(make, **settings):
    return make(**{name: settings[name] for name in inspect.signature(make).parameters if name in settings})


def record(learner, game, costs, seed=0):
    """A bandit learner's arms are drawn from the probabilities that it reports."""
    random, shown, arms = np.random.default_rng(seed), [], []
    for row in costs.tolist():
        shown.append(np.array(list(learner.probabilities()), dtype=float))
        if game == "full":
            learner.update(row)
        else:
            sums = shown[-1].clip(0).cumsum()
            arms.append(int(sums.searchsorted(random.random() * sums[-1], side="right")))
            learner.update(arms[-1], row[arms[-1]])
    if game == "full":
        return Rounds(game, costs, np.array(shown))
    return Rounds(game, costs[np.arange(len(costs)), arms], np.array(shown), np.array(arms))
