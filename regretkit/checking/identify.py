"""Which algorithm a record of play comes from, and how to say so."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from regretkit.checking.fitting import CONSTANT, Fit, best, fits, nearly
from regretkit.checking.model import MODELLED
from regretkit.checking.precision import Precision
from regretkit.checking.result import Finding, Identity
from regretkit.checking.rule import Rule
from regretkit.checking.slips import matching_slip
from regretkit_reference.algorithms import Game
from regretkit_reference.formula import Term
from regretkit_validation.foreign.rounds import Rounds

ANY = "any"  # a parameter that the kit sets
TITLES = {
    "halving": "Halving",
    "majority": "Majority of all the experts",
    "weighted-majority": "Weighted Majority",
    "follow-the-leader": "Follow the leader",
    "hedge": "Hedge",
    "multiplicative-weights": "Multiplicative weights",
    "exp3": "Exp3",
    "exp3-ix": "Exp3-IX",
    "exp3-auer": "Exp3 of Auer et al.",
}

UNKNOWN = "it matches none of the kit's algorithms; name the one that it should be with --as"
MAJORITY = (
    "it votes as a plain majority, which never learns and has no guarantee; "
    "if that is meant, give --as majority"
)
TWO_ARMS = "its rate is not constant, and with two arms some rate explains almost any play; state the rate"

# Rounds that must match exactly before an algorithm is taken to be the nearest. A vote is one bit.
CONVINCING = {"full": 10, "bandit": 16, "advice": 200}
# Or else, in so many rounds, it must come this close.
NEAR = (64, 1e-4), (64, 1e-3), (16, 1e-3), (16, 1e-2), (16, 3e-2)


def candidates(game: Game, parameters: Iterable[str] = ()) -> list[str]:
    """The algorithms of a game that have these parameters."""
    return [
        name
        for name, algorithm in MODELLED.items()
        if algorithm.game == game and set(parameters) <= set(algorithm.parameters)
    ]


def identify(
    names: list[str], hints: Mapping[str, Term], horizon: int, rounds: Rounds, precision: Precision
) -> Fit | None:
    """The algorithm that it is, if the fit is complete; or else the nearest, if any is near.

    `hints` are the parameters that it was given, or is said to use.
    """

    def every_fit() -> Iterator[Fit]:
        for known in (hints, {}) if hints else ({},):
            apt = [name for name in names if known.keys() <= MODELLED[name].parameters.keys()]
            # Uniform play is Auer's at gamma = 1, and also Exp3-IX's at a rate of 0 that nobody gave.
            apt.sort(key=lambda name: bool(known) and not _has(name, known))
            streams = [fits(name, known, horizon, rounds, precision) for name in apt]
            # A constant rate of any algorithm comes before a schedule of the first.
            yield from (next(stream) for stream in streams)
            yield from (each for stream in streams for each in stream)

    found = best(every_fit())
    if found.complete or (found.held >= CONVINCING[rounds.game] and not found.rule.free):
        return found
    told = [Rule(name, rounds.width, horizon, hints) for name in names if hints and _has(name, hints)]
    for name, rule in [*((rule.algorithm, rule) for rule in told), *((name, None) for name in names)]:
        if slip := matching_slip(name, rule, horizon, rounds, precision):
            return replace(slip[1], complete=False, held=0)
    return None if rounds.game == "advice" else _near(names, horizon, rounds, precision)


def _near(names: list[str], horizon: int, rounds: Rounds, precision: Precision) -> Fit | None:
    for length, error in NEAR:
        opening = rounds[:length]
        if np.ptp(opening.probabilities, axis=0).max() > 5 * error:
            for name in names:
                if near := nearly(name, {}, horizon, opening, precision, error):
                    return Fit(near, held=0, complete=False)
    return None


def nearest_text(algorithm: str, finding: Finding) -> str:
    """For a learner that nobody named, and that may be an algorithm of its author's own."""
    return (
        f"it matches none of the kit's algorithms exactly. The nearest is {TITLES[algorithm]}, "
        f"but {finding.symptom}; to hold it to that rule, give --as {algorithm}"
    )


def _has(algorithm: str, parameters: Mapping[str, Term]) -> bool:
    return MODELLED[algorithm].parameters.keys() == parameters.keys()


def shortest(value: float, slack: float) -> str:
    """The shortest decimal that the fit cannot tell from `value`."""
    if value < 1e-12:
        return "0"
    texts = (f"{float(f'{value:.{digits}g}'):g}" for digits in range(1, 7))
    return next((text for text in texts if abs(float(text) / value - 1) <= slack + 1e-7), f"{value:.6g}")


def parameter_texts(rule: Rule, shape: str = CONSTANT) -> dict[str, str]:
    texts = {name: str(rule.formulas[name]) for name in MODELLED[rule.algorithm].parameters}
    for name, value in rule.fitted.items():
        texts[name] = shape.replace("x", shortest(value, rule.slack.get(name, 0)), 1)
    return dict.fromkeys(texts, "a rate that it picks in each round") if rule.free else texts


def tuning(first: Rule, second: Rule, name: str, shape: str) -> str | None:
    """A formula in K and T that gives a parameter's fitted constant at two sizes."""
    forms: dict[str, Callable[[int, int], float]] = {
        "{}": lambda arms, horizon: 1,
        "sqrt({}/T)": lambda arms, horizon: 1 / horizon,
        "sqrt({}*log(K)/T)": lambda arms, horizon: math.log(arms) / horizon,
        "sqrt({}*log(K)/(K*T))": lambda arms, horizon: math.log(arms) / arms / horizon,
        "sqrt({}*K*log(K)/T)": lambda arms, horizon: math.log(arms) * arms / horizon,
        "sqrt({}*log(K))": lambda arms, horizon: math.log(arms),
        "sqrt({}*log(K)/K)": lambda arms, horizon: math.log(arms) / arms,
        "sqrt({}*K*log(K))": lambda arms, horizon: math.log(arms) * arms,
    }
    slack = first.slack[name] + second.slack[name] + 1e-7
    for form, size in forms.items():
        power = 1 if form == "{}" else 2
        one, other = (
            rule.fitted[name] ** power / (size(rule.arms, rule.horizon) or math.nan)
            for rule in (first, second)
        )
        if abs(one - other) <= power * slack * one + 1e-12:
            text = form.format(shortest(one, power * first.slack[name])).replace("(1*", "(")
            return shape.replace("x", text, 1)
    return None


def identity(algorithm: str, parameters: dict[str, str]) -> Identity:
    settings = (
        f"at every {name} tried" if text == ANY else f"{name} = {text}" for name, text in parameters.items()
    )
    option = "" if TITLES[algorithm].lower() == algorithm else f" (--as {algorithm})"
    return Identity(algorithm, parameters, ", ".join([TITLES[algorithm], *settings]) + option)
