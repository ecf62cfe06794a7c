"""Long sums over range(count), from a few hundred of their terms. The last axis is of the nodes."""

from typing import Any

import numpy as np

FEW = 16
# Panels grow in proportion to their distance from the start. The first few are too short to skip a term.
_EDGES = np.unique(np.concatenate([np.arange(0, FEW, 2), np.ceil(FEW * 1.13 ** np.arange(300))]))
_PIECES = np.arange(1, 16)[:, np.newaxis] / 16


class Quadrature:
    """Takes the term at each node to stand for all of those up to the next."""

    def __init__(self, nodes: Any, count: int) -> None:
        self.nodes = np.asarray(nodes, dtype=float)
        self.lengths = np.diff(np.minimum(self.nodes, count), append=count)

    def total(self, terms: Any) -> Any:
        return (terms * self.lengths).sum(axis=-1)

    def before(self, terms: Any) -> Any:
        """The sum of the terms before each node."""
        pieces = terms * self.lengths
        return pieces.cumsum(axis=-1) - pieces

    def finer(self, terms: Any, tolerance: float) -> "Quadrature | None":
        """One with more nodes where the terms change abruptly, if they do."""
        return None


class Simpson(Quadrature):
    """Simpson's rule for sums, on whole-number nodes: exact for a quadratic on each panel."""

    def __init__(self, edges: Any) -> None:
        self.edges, self.lengths = edges, np.diff(edges)
        length, half = self.lengths, self.lengths // 2
        self.nodes = np.repeat(edges, 2)[:-1]
        self.nodes[1::2] += half
        self._middle = length * (length**2 - 1) / np.maximum(6 * half * (length - half), 1)
        self._end = (length * (length - 1) / 2 - self._middle * half) / np.maximum(length, 1)

    def _panels(self, terms: Any) -> Any:
        first, middle, last = terms[..., :-1:2], terms[..., 1::2], terms[..., 2::2]
        return self.lengths * first + self._middle * (middle - first) + self._end * (last - first)

    def total(self, terms: Any) -> Any:
        return self._panels(terms).sum(axis=-1)

    def before(self, terms: Any) -> Any:
        sums, half = np.zeros(terms.shape), self.lengths // 2
        sums[..., 2::2] = self._panels(terms).cumsum(axis=-1)
        trapezium = (terms[..., :-1:2] * (half + 1) + terms[..., 1::2] * (half - 1)) / 2
        sums[..., 1::2] = sums[..., :-1:2] + trapezium
        return sums

    def finer(self, terms: Any, tolerance: float) -> "Quadrature | None":
        early, late = terms[1::2] - terms[:-1:2], terms[2::2] - terms[1::2]
        bend, change = abs(late - early), abs(early) + abs(late)
        rough = (4 * bend > change) | (4 * change > np.ptp(terms))
        doubt = change * self.lengths * (rough & (self.lengths > 2))
        if not doubt.max() > tolerance:
            return None
        worst = np.argsort(doubt)[-2:]
        cuts = self.edges[worst] + np.floor(self.lengths[worst] * _PIECES)
        return Simpson(np.sort(np.append(self.edges, cuts)))


def quadrature_for(count: int) -> Quadrature:
    if count <= FEW:
        return Quadrature(np.arange(count), count)
    return Simpson(np.minimum(_EDGES[: np.searchsorted(_EDGES, count) + 1], count))
