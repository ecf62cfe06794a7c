"""The parameters that best explain a learner's play, and how exactly the play pins them down."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from regretkit.checking.bands import Replay
from regretkit.checking.model import MODELLED
from regretkit.checking.observers import Tally, observer_for
from regretkit.checking.precision import Precision
from regretkit.checking.rule import LIMITS, Rule
from regretkit.checking.stillness import first_change
from regretkit_reference.formula import Symbol, Term, parse
from regretkit_validation.foreign.rounds import Array, Rounds

CONSTANT = "x"
SHAPES = (CONSTANT, "x/sqrt(t)", "x/sqrt(t + 1)", "x/sqrt(max(t - 1, 1))")
CAPS = {"exp3-auer": "1", "multiplicative-weights": "1/2"}  # on a decreasing schedule
ANY_RATE = ("hedge", "exp3")

IMPLICIT = 10.0  # past this, Exp3-IX is only an estimate that is not divided at all

START, NUDGE = 0.01, 1e-4
FIRST_ROUNDS = 12
MOST_CELLS = 2**15
VAGUE = 0.25  # a parameter with more slack than this is not known


@dataclass(frozen=True)
class Fit:
    rule: Rule
    held: int  # the rounds before the first that it cannot explain
    complete: bool
    shape: str = CONSTANT

    @property
    def pinned(self) -> bool:
        """Whether the play shows every fitted parameter. One that could be anything explains too much."""
        return self.rule.game == "advice" or max(self.rule.slack.values(), default=0) <= VAGUE


def explained(rule: Rule, rounds: Rounds, precision: Precision, shape: str = CONSTANT) -> Fit:
    finding = observer_for(rule, precision).watch(rounds)
    return Fit(rule, finding.round - 1 if finding else len(rounds), finding is None, shape)


def fits(
    algorithm: str, known: Mapping[str, Term], horizon: int, rounds: Rounds, precision: Precision
) -> Iterator[Fit]:
    """A fit for each kind of schedule that the unknown parameters might follow, the simplest first."""
    yield (constant := fit(algorithm, known, horizon, rounds, precision))
    if constant.rule.fitted and rounds.game != "advice":
        for shape in SHAPES[1:]:
            yield fit(algorithm, known, horizon, rounds, precision, shape)
        if algorithm in ANY_RATE:
            yield explained(replace(constant.rule, free=True), rounds, precision)


def best(candidates: Iterator[Fit]) -> Fit:
    """The first that explains everything, or else the first of those that last longest."""
    tried = []
    for candidate in candidates:
        if candidate.complete:
            return candidate
        tried.append(candidate)
    # Any rate at all explains a round or two more than the right one does.
    return max(tried, key=lambda each: each.held / 4 - FIRST_ROUNDS / 8 if each.rule.free else each.held)


def fit(
    algorithm: str,
    known: Mapping[str, Term],
    horizon: int,
    rounds: Rounds,
    precision: Precision,
    shape: str = CONSTANT,
) -> Fit:
    """Each parameter that is not `known` is an unknown constant x in `shape`."""
    unknown = [name for name in MODELLED[algorithm].parameters if name not in known]
    capped = shape != CONSTANT and algorithm in CAPS
    template = parse(f"min({CAPS[algorithm]}, {shape})" if capped else shape)
    formulas = {name: template.substitute({"x": Symbol(f"{name}0")}) for name in unknown} | dict(known)
    rule = Rule(algorithm, rounds.width, horizon, formulas)
    if not unknown:
        return explained(rule, rounds, precision)
    with np.errstate(all="ignore"):
        if rounds.game == "advice":
            return best(explained(_voted(rule, rounds, lazy), rounds, precision) for lazy in (False, True))
        limit = np.inf if capped else LIMITS.get(algorithm, IMPLICIT if algorithm == "exp3-ix" else np.inf)
        # Early on, Auer's gamma and 1 - gamma look alike, and a cap hides whatever is above it.
        starts = [START, *[0.9] * (algorithm in CAPS), *[1.5, 2.2, 3.2, 5, 8] * capped]
        if capped and (still := first_change(rounds.shown)) > FIRST_ROUNDS / 2:
            starts.insert(0, still**0.5)
        guesses = (replace(rule, fitted=dict.fromkeys(unknown, start)) for start in starts)
        return replace(best(_grown(guess, rounds, precision, limit) for guess in guesses), shape=shape)


def nearly(
    algorithm: str,
    known: Mapping[str, Term],
    horizon: int,
    rounds: Rounds,
    precision: Precision,
    error: float,
) -> Rule | None:
    """A rule with constant parameters from which no probability is further than about `error`."""
    blurred = replace(precision, absolute=max(precision.absolute, error / 2))
    rule = replace(fit(algorithm, known, horizon, rounds, blurred).rule, slack={})
    return rule if explained(rule, rounds, blurred).complete else None


def _grown(rule: Rule, rounds: Rounds, precision: Precision, limit: float) -> Fit:
    """Fit ever longer prefixes, so that a later fault does not spoil what the first rounds show."""
    length = FIRST_ROUNDS + max(first_change(rounds.shown) - FIRST_ROUNDS // 2, 0)
    last = min(len(rounds), max(MOST_CELLS // rounds.width, length))
    found = None
    while True:
        rule = _least_squares(rule, rounds[:length], precision, limit)
        if not explained(rule, rounds[:length], precision).complete:
            return explained(found or rule, rounds, precision)
        found = rule
        if length >= last:
            return explained(rule, rounds, precision)
        length = min(8 * length, last)


def _least_squares(rule: Rule, rounds: Rounds, precision: Precision, limit: float) -> Rule:
    """Gauss-Newton on log probabilities, each weighted by its tolerance. Steps are relative."""
    names = list(rule.fitted)
    values = np.array([rule.fitted[name] if rule.slack.get(name, 0) < 1 else START for name in names])

    def at(values: Array) -> Rule:
        return replace(rule, fitted=dict(zip(names, values.tolist(), strict=True)), slack={})

    for _ in range(40):
        residual, width = _residuals(at(values), rounds, precision)
        nudged = [
            _residuals(at(values * (1 - NUDGE * unit)), rounds, precision)[0] for unit in np.eye(len(names))
        ]
        slopes = _finite(np.column_stack([(each - residual) / NUDGE / width for each in nudged]))
        inverse, misses = np.linalg.pinv(slopes), _finite(residual / width)
        step = inverse @ misses
        if len(names) > 1:
            # Exp3-IX's gamma waits until its rate is about right, and the rate then follows gamma.
            alone = np.linalg.pinv(slopes[:, :1])[0]
            step[1] = step[1].clip(-0.9, 3) if abs(alone @ misses) < 0.05 else 0
            step[0] = alone @ (misses - slopes[:, 1] * step[1])
        moved = np.minimum(values * (1 + step).clip(1 / 16, 16), limit)
        change, values = abs(moved / values - 1), moved
        if np.all((change < 1e-9) | (values < 1e-13)):
            break
    # Errors within tolerance can move the estimate by no more than this.
    slack = abs(inverse).sum(axis=1) + change
    slack = np.where(slack > 0, slack, np.inf).clip(max=100)
    if np.ptp(rounds.probabilities, axis=0).max() > 100 * precision.error(np.ones(rounds.width))[0]:
        slack[0] = min(slack[0], VAGUE)  # or a rate that nothing pins down would explain any movement
    return replace(at(values), slack=dict(zip(names, slack.tolist(), strict=True)))


def _finite(values: Array) -> Array:
    return np.nan_to_num(values, posinf=0, neginf=0)


def _residuals(rule: Rule, rounds: Rounds, precision: Precision) -> tuple[Array, Array]:
    stretch = Replay(rule, precision).advance(rounds)
    least = 4 * stretch.error.min()
    low, high = (np.log(end + least) for end in stretch.replayed())
    seen = stretch.observed.clip(0) + least
    return (np.log(seen) - (low + high) / 2).ravel(), ((high - low) / 2 + stretch.error / seen).ravel()


def _voted(rule: Rule, rounds: Rounds, lazy: bool) -> Rule:
    """Votes give only an interval for beta. Close in on the values that contradict the fewest."""

    def contradictions(beta: float) -> int:
        return int(Tally(replace(rule, fitted={"beta": beta}), lazy).contradicted(rounds).sum())

    low, high = -9.0, 9.0  # of the log odds
    for _ in range(5):
        grid = np.linspace(low, high, 13)
        counts = np.array([contradictions(1 / (1 + np.exp(-odds))) for odds in grid])
        fewest = np.flatnonzero(counts == counts.min())
        low, high = grid[max(fewest[0] - 1, 0)], grid[min(fewest[-1] + 1, len(grid) - 1)]
    least, most = 1 / (1 + np.exp([-low, -high]))
    return replace(
        rule, fitted={"beta": float(np.sqrt(least * most))}, slack={"beta": float(np.sqrt(most / least) - 1)}
    )
