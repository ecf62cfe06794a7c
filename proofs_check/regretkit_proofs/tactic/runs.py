"""Values of the logic's terms in floats, at random sizes and in the first rounds of random games.

They steer the search, and show that a hint is false. They prove nothing.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from regretkit_proofs.kernel.language import ARITHMETIC, SURE, Language, calls_among, t
from regretkit_proofs.kernel.setting import Setting
from regretkit_proofs.tactic.terms import COST, LOSS, P, at_most, atoms, body, excess, is_call, over_arms
from regretkit_reference.claim import COST_RANGES, Claim
from regretkit_reference.errors import OutOfReach
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term
from regretkit_reference.formula.algebra import ZERO, arguments, distinct_parts
from regretkit_reference.formula.approximation import FUNCTIONS

Array = NDArray[np.float64]  # by sample, round and arm; it broadcasts along the last two
Mask = NDArray[np.bool_]
ROUNDS = 6
NOISE = 1e-9


def _array(x: object) -> Array:
    values = np.asarray(x, dtype=float)
    return values.reshape(values.shape + (1,) * (3 - values.ndim))


class Samples:
    """Each unknown in `given` has its values there. One that is NaN, or not `valid`, is passed over."""

    max_exponent = 300  # beyond it a value is unknown, and is not taken for 0

    def __init__(self, given: Mapping[Term, Array], language: Language, width: int = 1) -> None:
        self.given, self.language = {x: _array(values) for x, values in given.items()}, language
        self.arms = _array([[np.arange(width)]])
        self.present = self.arms < self.given.get(Symbol("K"), np.inf)
        self.given.setdefault(Symbol("i"), self.arms)
        self.valid: Mask = self.present
        self.values: dict[Term, Array] = dict(self.given)
        self._sizes: dict[Term, Array] = {}
        self._verdicts: dict[Comparison, bool] = {}

    def is_sure(self, x: Term) -> bool:
        return self.language.moment(x) == SURE

    def where(self, conditions: Sequence[Comparison]) -> Self:
        narrower = copy(self)
        narrower._verdicts = {}
        for each in conditions:
            narrower.valid = narrower.valid & self.met(each)
        return narrower

    def having(self, values: Mapping[Term, object]) -> Self:
        other = copy(self)
        other.given = self.given | {x: _array(each) for x, each in values.items()}
        other.values, other._sizes, other._verdicts = dict(other.given), {}, {}
        return other

    def lopsided(self, share: Term, fixed: Term) -> Self:
        """With any distribution for the share, and so for p, which mixes it with the fixed part."""
        random, shape = np.random.default_rng(0), self.value(COST).shape
        weights = 10 ** (random.choice([0, -1, -3, -6], (*shape[:2], 1)) * random.random(shape) ** 0.25)
        weights = np.where(self.arms == random.integers(2, size=(*shape[:2], 1)), 1, weights) * self.present
        shares = weights / weights.sum(axis=2, keepdims=True)
        play = shares * self.value(1 - over_arms(fixed)) + self.value(fixed)
        other = self.having({share: shares, P: play})
        return other.having({LOSS: other.value(over_arms(P * COST))})

    def value(self, x: Term) -> Array:
        if x not in self.values:
            with np.errstate(all="ignore"):
                self.values[x] = _array(self._value(x))
        return self.values[x]

    def seen(self, *terms: Term) -> list[Array]:
        """The values as flat arrays, wherever all are known."""
        *columns, known = np.broadcast_arrays(*map(self.value, terms), self.valid)
        for column in columns:
            known = known & np.isfinite(column)
        return [column[known] for column in columns]

    def size(self, x: Term) -> Array:
        """What rounding errors in x are proportional to."""
        if x not in self._sizes:
            with np.errstate(all="ignore"):
                self._sizes[x] = self._size(x)
        return self._sizes[x]

    def met(self, comparison: Comparison) -> Mask:
        return self._judged(comparison)[0]

    def broken(self, comparison: Comparison) -> Mask:
        met, known = self._judged(comparison)
        return ~met & known & self.valid

    def holds(self, comparison: Comparison) -> bool:
        if comparison not in self._verdicts:
            self._verdicts[comparison] = not self.broken(comparison).any()
        return self._verdicts[comparison]

    def sign(self, x: Term) -> int:
        """1 if it seems never negative, -1 if never positive, and otherwise 0."""
        return 1 if self.holds(at_most(ZERO, x)) else -1 if self.holds(at_most(x, ZERO)) else 0

    def _judged(self, comparison: Comparison) -> tuple[Mask, Mask]:
        rising = comparison.ascending()
        with np.errstate(all="ignore"):
            gap = self.value(rising.right) - self.value(rising.left)
            size = self.size(rising.right) + self.size(rising.left)
            match rising.relation:
                case "<=":
                    met = gap >= -NOISE * size
                case "==":
                    met = abs(gap) <= NOISE * size
                case _:
                    met = (gap if rising.relation == "<" else abs(gap)) > 1e-15 * size
            return met & np.isfinite(gap), np.isfinite(gap + size)

    def _size(self, x: Term) -> Array:
        match None if x in self.given else x:
            case Call("+" | "-" | "neg" | "abs" | "max" | "min", operands):
                return _array(sum(map(self.size, operands)))
            case Call("*", (left, right)):
                return self.size(left) * self.size(right)
            case Call("/", (top, bottom)):
                return self.size(top) * self.size(bottom) / self.value(bottom) ** 2
            case Call("**", (base, Number(power))) if power > 0:
                return _array(self.size(base) ** float(power))
            case Call("sqrt", (operand,)):
                return np.sqrt(self.size(operand))
            case Call("log" | "log2", (operand,)):
                return abs(self.value(x)) + self.size(operand) / abs(self.value(operand))
            case Call("sum_i", (operand,)):
                return _array(np.where(self.present, self.size(operand), 0).sum(axis=2))
            case Call("min_i", (operand,)):
                least = self.present & (self.value(operand) == self.value(x))
                return _array(np.where(least, self.size(operand), 0).max(axis=2))
            case Call("sum_t", (last, _)):
                return abs(self.value(x)) + abs(self.value(last)) / 1000
            case Call("when", (test, first, second)):
                return np.where(self.value(test) > 0, self.size(first), self.size(second))
        return abs(self.value(x))

    def _value(self, x: Term) -> object:
        if isinstance(x, Number):
            return float(x.value)
        if not isinstance(x, Call):
            return np.nan
        operands = [self.value(each) for each in x.arguments]
        if x.function in ARITHMETIC:
            result = FUNCTIONS[x.function](*operands)
            return (
                np.where(abs(operands[0]) > self.max_exponent, np.nan, result)
                if is_call(x, "exp")
                else result
            )
        match x.function:
            case "sum_i":
                return np.where(self.present, operands[0], 0).sum(axis=2)
            case "min_i":
                return np.where(self.present, operands[0], np.inf).min(axis=2)
            case "argmin_i":
                return np.where(self.present, operands[0], np.inf).argmin(axis=2)
            case "level_i":
                falling = -np.sort(-np.where(self.present, operands[0], -np.inf), axis=2)
                return ((falling.cumsum(axis=2) - 1) / (self.arms + 1)).max(axis=2)
            case "same":
                return operands[0] == operands[1]
            case "heaviside":
                return np.where(operands[0] == 0, operands[1], operands[0] > 0)
            case "when":
                return np.where(operands[0] > 0, operands[1], np.where(operands[0] <= 0, operands[2], np.nan))
            case name if name.startswith("falling_") and self.is_sure(x):  # in steps, and at times below 0
                level, pace = np.random.default_rng(list(name.encode())).random((2, len(self.present), 1, 1))
                return 10 ** (1 - 3 * level) / (1 + np.floor(2 * pace * operands[0])) ** (2 * pace) - 0.01
        return self._of_the_game(x, operands)

    def _of_the_game(self, x: Call, operands: list[Array]) -> object:
        return np.nan


class SimulatedRuns(Samples):
    """The rule's own equations, played out against costs that are often extreme."""

    def __init__(
        self, claim: Claim, setting: Setting, variables: Mapping[Term, Array], played: bool = True
    ) -> None:
        super().__init__(variables, Language(setting.processes), int(variables[Symbol("K")].max()))
        self.random, self.facts = np.random.default_rng(0), setting.facts
        self.shape = (len(self.present), ROUNDS + 1, self.arms.size)
        self.tables = {name: np.full(self.shape, np.nan) for name in setting.processes}
        stated = [fact.statement for name, fact in setting.facts.items() if name.startswith("range ")]
        self.ranges = [*stated, *(x for x in setting.goals[-1].conditions if is_fixed(self.language, x))]
        self._deal(claim)
        if not played:
            return
        state = list(setting.recurrences.state.values()) if setting.recurrences else []
        for name in state:
            self.tables[name][:, :1] = self._at(0).value(self.facts[f"code: first {name}"].statement.right)
        order = sorted(setting.processes, key=lambda name: (name in state, setting.processes[name].moment))
        for number in range(1, ROUNDS + 1):
            self._play(number, order)
        rounds = _array([np.arange(1, ROUNDS + 1)])
        self.given[t] = self.values[t] = rounds
        self.valid = self.valid & (rounds <= self.given[Symbol("T")])
        if "p" in self.tables:  # rounding swamps a run in which an arm has almost no weight left
            faint = (self.tables["p"] > 0) & (self.tables["p"] < 1e-9) & self.present
            self.valid = self.valid & (faint.any(axis=2, keepdims=True).cumsum(axis=1)[:, 1:] == 0)

    def _at(self, number: int) -> Self:
        return self.having({t: _array(number)})

    def _deal(self, claim: Claim) -> None:
        random, shape = self.random, self.shape
        rows, bits = (*shape[:2], 1), random.random(shape) < random.choice([0.1, 0.5, 0.9], (shape[0], 1, 1))
        one = self.arms == random.integers(2, size=rows)
        kinds = [random.random(shape), bits, bits[:, :1], one, ~one, np.ones(shape), np.zeros(shape)]
        chances = [0.25, 0.2, 0.2, 0.1, 0.1, 0.1, 0.05]
        costs = np.choose(random.choice(len(kinds), rows, p=chances), kinds)
        low, high = COST_RANGES[claim.costs]
        low, high = -3 if low is None else low, 3 if high is None else high
        if claim.game == "advice":
            self.tables["advice"][:] = costs.round()
            self.tables["outcome"][:], self.tables["tie"][:] = random.integers(2, size=(2, *rows))
        else:
            self.tables["c"][:] = costs.round() if claim.costs == "binary" else low + (high - low) * costs
            self.tables["c"] *= random.random(rows) > 0.03  # a row of zeros, whatever the range
        self._choose_the_vectors()
        if claim.rule is None:
            name = "guess" if claim.game == "advice" else "p"
            weights = np.where(self.present, random.random(shape) ** 3, 0)
            shares = weights / weights.sum(axis=2, keepdims=True)
            self.tables[name][:] = random.integers(2, size=rows) if name == "guess" else shares

    def _choose_the_vectors(self) -> None:
        """The comparator and the free parameters, within their ranges if a few tries allow."""
        random, shape = self.random, (self.shape[0], 1, self.shape[2])
        names = [name for name, process in self.language.processes.items() if process.moment == SURE]
        unmet = np.ones((shape[0], 1, 1), bool)
        for scale in (1, None, 1 / 2, 1 / 10, None) if names else ():
            for name in names:
                weights = random.random(shape) ** random.choice([1, 4], (shape[0], 1, 1))
                whole = np.where(self.present, weights, 0).sum(axis=2, keepdims=True)
                chosen = weights / whole if scale is None or name == "u" else scale * weights
                self.tables[name][:] = np.where(unmet, chosen, self.tables[name])
            trial = self.having({})
            unmet = np.any(
                [unmet & False, *(trial.broken(x).any(axis=(1, 2), keepdims=True) for x in self.ranges)],
                axis=0,
            )
        self.valid = self.valid & (~unmet if names else True)

    def _play(self, number: int, order: list[str]) -> None:
        now = self._at(number)
        for name in order:
            labels = (f"code: {name}", f"code: next {name}", name)
            fact = next((self.facts[label] for label in labels if label in self.facts), None)
            if name == "arm":
                value = self._drawn(number)
            elif f"code: root {name}" in self.facts:
                value = self._root(name, now)
            elif fact is not None:
                value = now.value(fact.statement.right)
            else:
                continue
            self.tables[name][:, number : number + 1] = value

    def _drawn(self, number: int) -> Array:
        """An unlikely arm is drawn more often than it would be."""
        weights = np.where(self.present[:, 0], np.nan_to_num(self.tables["p"][:, number]), 0).clip(0) ** 0.5
        return _array(
            (
                weights.cumsum(axis=1) / self.random.random((len(weights), 1))
                > weights.sum(axis=1, keepdims=True)
            ).argmax(axis=1)
        )

    def _root(self, name: str, now: Self) -> Array:
        start, root = (
            self.facts[f"code: low {name}"].statement.left,
            self.facts[f"code: low {name}"].statement.right,
        )
        low, high = now.value(start), now.value(self.facts[f"code: high {name}"].statement.right)
        equation = self.facts[f"code: root {name}"].statement.left
        fixed = {
            x: now.value(x) for x in distinct_parts(equation) if not calls_among(distinct_parts(x), name)
        }

        def excess(point: Array) -> Array:
            return now.having({**fixed, root: point}).value(equation)

        rises = excess(high) - excess(low)
        for _ in range(60):
            middle = (low + high) / 2
            above = excess(middle) * rises >= 0
            low, high = np.where(above, low, middle), np.where(above, middle, high)
        return high

    def _of_the_game(self, x: Call, operands: list[Array]) -> object:
        if x.function == "sum_t":
            summands = self.having({t: _array([np.arange(1, ROUNDS + 1)])}).value(body(x))
            summands = np.broadcast_to(summands, (self.shape[0], ROUNDS, summands.shape[2]))
            totals = np.concatenate([np.zeros_like(summands[:, :1]), summands.cumsum(axis=1)], axis=1)
            return _entries(totals, operands[0], self.arms if totals.shape[2] > 1 else _array(0))
        if x.function not in self.tables:
            return np.nan
        if self.language.processes[x.function].moment == SURE:
            return _entries(self.tables[x.function], _array(0), operands[0])
        return _entries(self.tables[x.function], operands[0], operands[1] if operands[1:] else _array(0))


def is_fixed(language: Language, premise: Comparison) -> bool:
    """Whether it speaks of vectors that are chosen before the game, and of nothing else that has atoms."""
    parts = distinct_parts(excess(premise))
    return (
        bool(atoms(premise))
        and language.moment(excess(premise)) == SURE
        and not calls_among(parts, "E", "sum_t")
    )


def _entries(table: Array, rounds: Array, arms: Array) -> Array:
    inside = (rounds >= 0) & (rounds < table.shape[1]) & (arms >= 0) & (arms < table.shape[2])
    indices = (np.where(inside, each, 0).astype(int) for each in (rounds, arms))
    return np.where(inside, table[np.arange(len(table))[:, None, None], *indices], np.nan)


def variables(
    claim: Claim, language: Language, assumed: Sequence[Comparison], count: int, wide: bool
) -> dict[Term, Array]:
    """Values that meet the assumptions. Unless they are `wide`, they are such that games can be played."""
    random, tries = np.random.default_rng(0), 40_000
    sides = [side for each in (claim.statement, *assumed) for side in (each.left, each.right)]
    constants = [1, 0.5, *(float(x.value) for x in distinct_parts(*sides) if isinstance(x, Number))]

    def spread(*decades: float) -> Array:
        return _array(10 ** (random.random(tries) * random.choice(decades, tries)))

    def either(*kinds: Array) -> Array:
        return _array(np.choose(random.integers(len(kinds), size=(tries, 1, 1)), kinds))

    def special() -> Array:
        return _array(random.choice(constants, tries))

    def size(*decades: float) -> Array:
        return np.floor(
            either(special() + _array(random.integers(2, size=tries)), *[spread(*decades)] * 4)
        ).clip(1)

    values: dict[Term, Array] = {Symbol("T"): size(1, 2, 4, 9) if wide else size(0.9, 0.9, 2, 4)}
    values[Symbol("K")] = (
        size(1, 2, 6) if wide else _array(random.choice([1, 2, 2, 2, 3, 3, 4, 5, 8, 24, 32], tries))
    )
    for name in sorted(claim.variables.union(claim.parameters) - {"K", "T"}):
        small, large = 1 / spread(1, 2, 4 if wide else 2), spread(0.5, 2, 6) if wide else spread(0.5)
        values[Symbol(name)] = either(special(), small, small, large, _array(random.random(tries)), -large)
    for each in (*assumed, *assumed):  # such as K == 5, and then eta == sqrt(2*log(K)/T)
        for fixed, x in ((each.left, each.right), (each.right, each.left)):
            if each.relation == "==" and isinstance(fixed, Symbol) and str(fixed) not in x.symbols():
                values[fixed] = Samples(values, language).value(x) + np.zeros((tries, 1, 1))
                break
    samples = Samples(values, language)
    met = samples.where([each for each in assumed if _is_about(each, values)]).valid.ravel()
    met = met & (values[Symbol("K")].ravel() <= (np.inf if wide else 200))
    if not met.any():
        raise OutOfReach("no small game was found that meets the assumptions")
    return {name: column[met][:count] for name, column in values.items()}


def _is_about(condition: Comparison, values: Mapping[Term, Array]) -> bool:
    leaves = (x for x in distinct_parts(condition.left, condition.right) if not arguments(x))
    return all(x in values or not isinstance(x, Symbol) for x in leaves)
