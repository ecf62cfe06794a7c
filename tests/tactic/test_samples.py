"""The values that steer the search."""

import tracemalloc

import numpy as np

from regretkit_proofs.kernel.language import Language
from regretkit_proofs.tactic.core import samples
from regretkit_reference.formula import Symbol


def test_memory_does_not_grow_with_the_terms_that_are_tried(monkeypatch):
    monkeypatch.setattr(samples, "MAX_BYTES", 10**6)
    x, column = Symbol("x"), np.arange(10**4)
    points = samples.Samples({x: column}, Language({}))
    tracemalloc.start()
    right = all((points.value(x + n).ravel() == column + n).all() for n in range(500))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert right and peak < 3 * 10**6
