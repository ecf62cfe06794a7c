"""From the figures of single runs to bounds on the expectations that claims are about."""

from fractions import Fraction

from regretkit_reference.games.sampling.dealers import Array, Limits
from regretkit_reference.games.sampling.intervals import Tally
from regretkit_reference.games.sampling.runs import Runs

_RIVAL = {"regret": "best", "pseudo_regret": "best_in_foresight"}


class Ledger:
    """Each quantity is the least of some tallies' means, or else the cost less such a quantity."""

    def __init__(self, limits: Limits, arms: int, horizon: int, error: float) -> None:
        # Covers the rounding of a run's sums, and the draws being multiples of 2**-53.
        slack = 2**-48 * (arms + limits.choices) * horizon**2 * float(max(map(abs, limits.entry)))
        self.error = error  # what all bounds drawn from it may risk together
        self.runs = 0
        self.tallies = {"cost": [Tally(*limits.cost, slack)], "best": [Tally(*limits.best, slack)]}
        if limits.regret is not None:
            self.tallies["regret"] = [Tally(*limits.regret, slack)]
        known = limits.best_in_foresight
        self.tallies["best_in_foresight"] = (
            [Tally(*limits.best, slack) for _ in range(arms)] if known is None else [Tally(known, known)]
        )

    def add(self, runs: Runs, bests: Array | None) -> None:
        best = runs.totals.min(axis=0)
        samples = {
            "cost": [runs.cost],
            "best": [best if bests is None else bests],
            "regret": [runs.cost - best],
            "best_in_foresight": list(runs.totals),
        }
        for name, tallies in self.tallies.items():
            for tally, values in zip(tallies, samples[name], strict=False):
                if not tally.certain:
                    tally.add(values)
        self.runs += len(runs.cost)

    def doubts(self, *names: str) -> int:
        """How many sampled means the bounds on these quantities rest on; at least 1."""
        return max(1, len(self._sampled(*names)))

    def mean(self, name: str) -> float:
        if name in self.tallies:
            return min(tally.mean for tally in self.tallies[name])
        return self.mean("cost") - self.mean(_RIVAL[name])

    def standard_error(self, name: str) -> float | None:
        """Of a quantity that rests on at most one sampled mean."""
        sampled = self._sampled(name)
        return None if len(sampled) > 1 else sampled[0].standard_error if sampled else 0.0

    def _sampled(self, *names: str) -> list[Tally]:
        parts = {
            part for name in names for part in ([name] if name in self.tallies else ["cost", _RIVAL[name]])
        }
        return [tally for part in parts for tally in self.tallies[part] if not tally.certain]

    def lower(self, name: str, each: float) -> Fraction:
        """`each` is the error probability of each bound on a sampled mean."""
        if name in self.tallies:
            return min(tally.lower(each) for tally in self.tallies[name])
        return self.lower("cost", each) - self.upper(_RIVAL[name], each)

    def upper(self, name: str, each: float) -> Fraction:
        if name in self.tallies:
            return min(self.tallies[name], key=lambda tally: tally.mean).upper(each)
        return self.upper("cost", each) - self.lower(_RIVAL[name], each)
