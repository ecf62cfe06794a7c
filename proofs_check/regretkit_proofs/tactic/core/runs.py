"""Samples of a claim: random sizes and parameters, and the first rounds of random games."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from regretkit_proofs.kernel.language import SURE, Language, calls_among, t
from regretkit_proofs.kernel.setting import Setting
from regretkit_proofs.tactic.core.samples import Array, Samples, as_array
from regretkit_proofs.tactic.core.terms import atoms, body, excess
from regretkit_reference.claim import COST_RANGES, Claim
from regretkit_reference.errors import OutOfReach
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term
from regretkit_reference.formula.algebra import arguments, distinct_parts

ROUNDS = 6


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
        rounds = as_array([np.arange(1, ROUNDS + 1)])
        self.given[t] = rounds
        self.valid = self.valid & (rounds <= self.given[Symbol("T")])
        if "p" in self.tables:  # rounding swamps a run in which an arm has almost no weight left
            faint = (self.tables["p"] > 0) & (self.tables["p"] < 1e-9) & self.present
            self.valid = self.valid & (faint.any(axis=2, keepdims=True).cumsum(axis=1)[:, 1:] == 0)

    def _at(self, number: int) -> Self:
        return self.having({t: as_array(number)})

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
        if "best_path" in self.tables:
            self.tables["best_path"][:] = np.floor(random.random(rows) * self.given[Symbol("K")])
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
        scaled = weights.cumsum(axis=1) / self.random.random((len(weights), 1))
        return as_array((scaled > weights.sum(axis=1, keepdims=True)).argmax(axis=1))

    def _root(self, name: str, now: Self) -> Array:
        lowest = self.facts[f"code: low {name}"].statement
        start, root = lowest.left, lowest.right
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
            summands = self.having({t: as_array([np.arange(1, ROUNDS + 1)])}).value(body(x))
            summands = np.broadcast_to(summands, (self.shape[0], ROUNDS, summands.shape[2]))
            totals = np.concatenate([np.zeros_like(summands[:, :1]), summands.cumsum(axis=1)], axis=1)
            return _entries(totals, operands[0], self.arms if totals.shape[2] > 1 else as_array(0))
        if x.function not in self.tables:
            return np.nan
        if self.language.processes[x.function].moment == SURE:
            return _entries(self.tables[x.function], as_array(0), operands[0])
        return _entries(self.tables[x.function], operands[0], operands[1] if operands[1:] else as_array(0))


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
        return as_array(10 ** (random.random(tries) * random.choice(decades, tries)))

    def either(*kinds: Array) -> Array:
        return as_array(np.choose(random.integers(len(kinds), size=(tries, 1, 1)), kinds))

    def special() -> Array:
        return as_array(random.choice(constants, tries))

    def size(*decades: float) -> Array:
        return np.floor(
            either(special() + as_array(random.integers(2, size=tries)), *[spread(*decades)] * 4)
        ).clip(1)

    values: dict[Term, Array] = {Symbol("T"): size(1, 2, 4, 9) if wide else size(0.9, 0.9, 2, 4)}
    values[Symbol("K")] = (
        size(1, 2, 6) if wide else as_array(random.choice([1, 2, 2, 2, 3, 3, 4, 5, 8, 24, 32], tries))
    )
    for name in sorted(claim.variables.union(claim.parameters) - {"K", "T"}):
        small, large = 1 / spread(1, 2, 4 if wide else 2), spread(0.5, 2, 6) if wide else spread(0.5)
        values[Symbol(name)] = either(special(), small, small, large, as_array(random.random(tries)), -large)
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
