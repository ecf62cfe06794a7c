"""The parameters that a learner chooses for itself, measured at each size."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from regretkit.checking.fitting import ANY_RATE, CONSTANT, FIRST_ROUNDS, VAGUE, best, explained, fit, fits
from regretkit.checking.identify import parameter_texts, tuning
from regretkit.checking.live.bench import Bench
from regretkit.checking.live.parameters import FIRST_STRENGTH, Parameters
from regretkit.checking.live.trial import Run
from regretkit.checking.rule import Rule
from regretkit_validation.foreign import Declined

SECOND_SIZE = 11, 50_000


class Rates:
    """Made from a first probe; a second size then shows how the parameters depend on K and T."""

    def __init__(self, bench: Bench, parameters: Parameters, algorithm: str, probe: Run) -> None:
        self.bench, self.parameters = bench, parameters
        trial, record = probe.trial, probe.record
        assert record is not None
        known = parameters.known(trial.supplied)
        self.first = best(fits(algorithm, known, trial.horizon, record, bench.precision))
        rule = self.first.rule
        self._rules: dict[Hashable, Rule | None] = {
            self._key(trial.arms, trial.horizon, trial.supplied): rule
        }
        self._steady = not self.first.complete
        self.texts = {name: parameter_texts(rule, self.first.shape)[name] for name in rule.fitted}
        if self.first.complete and not rule.free:
            self._compare_sizes()

    def free(self) -> None:
        """Allow it any rate in each round."""
        self.first = replace(self.first, rule=replace(self.first.rule, free=True))
        self.texts = parameter_texts(self.first.rule)
        self._rules.clear()

    def _compare_sizes(self) -> None:
        first, parameters = self.first.rule, self.parameters
        arms, horizon = self.bench.arms(SECOND_SIZE[0]), SECOND_SIZE[1]
        try:
            second = self.rule(arms, horizon, parameters.supplied(arms, horizon, FIRST_STRENGTH))
        except Declined:
            return
        if second and second.free:
            return
        formulas = {name: second and tuning(first, second, name, CONSTANT) for name in self.texts}
        steady = all(text and not {"K", "T"} & set(text) for text in formulas.values())
        if not parameters.controlled:
            self._steady = steady
        for name, text in self.texts.items():
            formula = second and not parameters.adjustable and tuning(first, second, name, self.first.shape)
            self.texts[name] = formula or (text if text == "0" else f"{text} in the first trial")

    def _key(self, arms: int, horizon: int, supplied: Mapping[str, float]) -> Hashable:
        return arms, horizon * ("horizon" in self.bench.implementation.takes), *supplied.items()

    def rule(self, arms: int, horizon: int, supplied: Mapping[str, float]) -> Rule | None:
        """None where its play moves too little to show them."""
        key = self._key(arms, horizon, supplied)
        if key not in self._rules:
            self._rules[key] = self._measured(replace(self.first.rule, arms=arms, horizon=horizon), supplied)
        rule = self._rules[key]
        return rule and replace(rule, horizon=horizon)

    def _measured(self, like: Rule, supplied: Mapping[str, float]) -> Rule | None:
        if like.free:
            return like
        # A schedule may start at its cap, and stay there for about K log K rounds.
        least = max(64, 12 * like.arms) if like.varies and like.arms < 100 else 64
        record = self.bench.probe(like.arms, like.horizon, supplied, least=least).record
        precision = self.bench.precision
        if record is None or len(record) < FIRST_ROUNDS:
            return None
        if self._steady and explained(like, record, precision).complete:
            return like
        known = self.parameters.known(supplied)
        found = fit(like.algorithm, known, like.horizon, record, precision, self.first.shape)
        if not found.complete and like.varies:
            # Its schedule was only a guess, and may have a cap that binds at this size alone.
            return replace(like, free=True) if like.algorithm in ANY_RATE else None
        return found.rule if like.game == "advice" or min(found.rule.slack.values()) <= VAGUE else None
