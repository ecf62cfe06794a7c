"""A tuned rule at one K and T, and the certified values in it that depend on no state."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from regretkit_reference.algorithms.analysis import analysed, as_written, spelling
from regretkit_reference.algorithms.code import Code, Context, Stage, Values
from regretkit_reference.algorithms.rule import Rule
from regretkit_reference.arithmetics.certified import CERTIFIED
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import measures, replaced
from regretkit_reference.formula.vocabulary import K, T, is_timed, t
from regretkit_reference.numbers import Real, Reals, bare, refine

_EXACT = CERTIFIED.functions(jumps=True)


class Program:
    """A tuned rule at one K and T, as numbered steps that any arithmetic can run."""

    def __init__(
        self,
        rule: Rule,
        formulas: Mapping[str, Term],
        arms: int,
        horizon: int,
        binary: bool,
        plain: bool = False,
    ) -> None:
        self.rule, self.formulas, self.arms, self.horizon = rule, formulas, arms, horizon
        self.spellings = {rule.parameters[name].symbol: spelling(name, x) for name, x in formulas.items()}
        self.code = Code({spelling(name, x): x for name, x in formulas.items()})
        self.round_place = self.code.place(t)
        spellings, oracle = tuple(self.spellings.items()), partial(_holds, self.sizes())
        analysis = as_written(rule, spellings) if plain else analysed(rule, spellings, binary, oracle)
        self.recurrence, self.traits, self.lowered = analysis.recurrence, analysis.traits, analysis.lowered
        self.rates, self.with_powers = analysis.rates, analysis.with_powers
        self.varies = any(map(is_timed, formulas.values()))
        self.ranges = {
            name: [(each, replaced(each.as_term(), self.spellings)) for each in rule.parameters[name].given]
            # A formula is larger than those written out in it, which should take the blame first.
            for name in sorted(formulas, key=lambda name: measures(formulas[name]))
        }

    @classmethod
    def as_written(cls, rule: Rule, formulas: Mapping[str, Term], arms: int, horizon: int) -> "Program":
        """It runs the formulas just as they are, and claims no trait."""
        return cls(rule, formulas, arms, horizon, binary=False, plain=True)

    @cached_property
    def time_free(self) -> bool:
        """Whether one round is like another, in the parameters' ranges too."""
        return self.traits.time_free and not self.varies and not self.timed_conditions

    @cached_property
    def timed_conditions(self) -> list[Term]:
        """Those on the parameters that must be checked in every round."""
        return [x for each in self.ranges.values() for _, x in each if is_timed(x)]

    def sizes(self) -> Values:
        """What depends on K and T alone, at the precision in force when it is first asked for."""
        known = {self.code.place(K): Real.of(self.arms), self.code.place(T): Real.of(self.horizon)}
        return Context(self.code, _EXACT).values(known)

    def round(self, when: Any, sizes: Values | None = None) -> Values:
        """What depends on the round as well, which may be a family. Raises if a parameter is out of range."""
        values = self.unchecked_round(when, self.sizes() if sizes is None else sizes)
        for name in self.ranges:
            try:
                self._check(name, values)
            except Undefined as error:
                timed = is_timed(self.formulas[name]) or any(is_timed(x) for _, x in self.ranges[name])
                if timed and not isinstance(when, int):
                    raise Imprecise("only a single round can say where a parameter is undefined") from None
                place = f"K = {self.arms}, T = {self.horizon}" + f", t = {when}" * timed
                raise Undefined(
                    f"{name} = {self.formulas[name]!s:.200} cannot be used at {place}: {error}"
                ) from None
        return values

    def unchecked_round(self, when: Any, sizes: Values) -> Values:
        number = Real(when) if bare.is_family(when) else Real.of(when)
        return Context(self.code, _EXACT, Stage.ROUND, sizes.__getitem__).values({self.round_place: number})

    def check_ends(self) -> None:
        """Refuse a parameter that is out of range in the first round or the last."""
        refine(lambda: [self.round(when) for when in (1, max(self.horizon, 1))])

    def parameters(self, when: int) -> dict[str, Any]:
        """Each is a `Real`, or `Reals`."""
        values = self.round(when)
        return {name: values.of(formula) for name, formula in self.formulas.items()}

    def _check(self, name: str, values: Values) -> None:
        value = values.of(self.formulas[name])
        for condition, x in self.ranges[name]:
            if not _may_hold(values, condition, x):
                needs = " and ".join(map(str, self.rule.parameters[name].given))
                raise Undefined(f"it is {value}, and the algorithm needs {needs}")


def _everywhere(truth: Real | Reals) -> bool:
    return all(truth.values) if isinstance(truth, Reals) else bool(truth.value)


def _holds(values: Values, condition: Term) -> bool:
    with suppress(Undefined, Imprecise):
        return _everywhere(values.of(condition))
    return False


def _may_hold(values: Values, condition: Comparison, x: Term) -> bool:
    """Balls can show that an equation is false, but seldom that it is true."""
    try:
        return _everywhere(values.of(x))
    except Imprecise:
        if condition.relation != "==":
            raise
        return True
