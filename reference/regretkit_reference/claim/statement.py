"""A statement about an algorithm, about all algorithms, or about real numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Literal

from regretkit_reference.adversary import AdversaryClass
from regretkit_reference.algorithms import LIBRARY, Game, Rule, Tuned, library_name
from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.algorithms.rule import Parameter
from regretkit_reference.algorithms.tuning import parameter_formula, resolved
from regretkit_reference.claim.form import Form, Hints, calls_of, rests_on_a_draw
from regretkit_reference.claim.language import FALLING, LEAST_GAP, QUANTITIES, SUM, CostRange
from regretkit_reference.claim.meaning import Meanings
from regretkit_reference.claim.plain import at_every_arm, at_one_arm, outermost, plain, plainly
from regretkit_reference.claim.watching import Watched, watched
from regretkit_reference.errors import InputError
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, parse_conditions
from regretkit_reference.formula.algebra import ONE, ZERO, equal, replaced
from regretkit_reference.formula.evaluation import is_plain
from regretkit_reference.formula.terms import ATOM, text
from regretkit_reference.formula.vocabulary import SEEN, i, is_timed, is_vector, t, vector

Verdict = Literal["proved", "refuted", "undecided"]
Basis = Literal["certified", "statistical"]

SIZES = ("K", "T")

# Values of `Claim.algorithm` that name no one algorithm.
LOWER_BOUNDS = ("any", "any-deterministic")
EVERY = "every"

MAX_DEFINITION_PARTS = 200


def _irrational(formula: Term) -> bool:
    calls = (part for part in formula.parts() if isinstance(part, Call))
    return any(call.function in ("exp", "log", "log2", "sqrt", "cosh", "e") for call in calls)


def _can_be_assumed(condition: Comparison) -> bool:
    return condition.symbols().isdisjoint("ti") and is_plain(condition.left) and is_plain(condition.right)


def _estimates_gains(rule: Rule) -> bool:
    """Whether its estimate is 0 at a cost of 1."""
    estimate = written_out(rule).estimate
    return estimate is not None and equal(replaced(estimate, {SEEN: ONE}), ZERO)


def _short(formula: Term) -> bool:
    """A chain of definitions, written out, can double in length at each link."""
    return next(islice(formula.parts(), MAX_DEFINITION_PARTS, None), None) is None


@dataclass(frozen=True)
class Claim:
    """What is asserted. Every symbol but the quantities ranges over all the values that `assumptions` allow.

    With no algorithm it is an inequality between reals. Otherwise K and T are integers from 1, and:
    - a named algorithm, or "every" learner, meets `statement` against every adversary of the class under
      which the assumptions hold;
    - for "any" or "any-deterministic" learner, some adversary of the class makes `statement` true, along
      with the assumptions that mention quantities.

    A quantity is any part of it that is not a plain formula in the variables. `goal` and `premises` have a
    symbol for each, `measures` says what those are, and `form` has them written out in place.
    """

    statement: Comparison
    given: tuple[Comparison, ...] = ()
    algorithm: str | None = None
    game: Game | None = None
    adversary: AdversaryClass = "oblivious"
    parameters: Mapping[str, Term] = field(default_factory=dict)
    costs: CostRange = "unit"
    rule: Rule | None = None  # of the algorithm; by default, the library's of that name
    hints: Hints = field(default=Hints(), compare=False)

    def __post_init__(self) -> None:
        if self.rule is None and self.algorithm is not None and self.algorithm in LIBRARY:
            object.__setattr__(self, "rule", LIBRARY[self.algorithm])
        if self.rule is not None:
            self._adopt(self.rule)
        elif self.algorithm not in (None, EVERY, *LOWER_BOUNDS):
            raise InputError(f"unknown algorithm {self.algorithm!r}")
        elif self.algorithm is not None and self.game is None:
            raise InputError(f'algorithm = "{self.algorithm}" needs a game: "full", "bandit" or "advice"')
        if self.costs not in ("unit", "binary") and self.game not in ("full", "bandit"):
            raise InputError(f'an error in the advice game costs 1; remove costs = "{self.costs}"')
        for name, formula in self.parameters.items():
            self._check_parameter(name, formula)
        if self.algorithm is not None:
            self._check_terms()

    def _check_terms(self) -> None:
        meanings = self.meanings()
        for comparison in (self.statement, *self.given):
            try:
                meanings.comparison(comparison)
            except InputError as error:
                raise InputError(f"{comparison!s:.200}: {error}") from None
            written = plainly(comparison).substitute(self.parameters)
            if not (is_plain(written.left) and is_plain(written.right)):
                raise InputError(f"{comparison} names a parameter that has a condition, a list or a sum")
        for name, x in self._quantities.items():
            if meanings.needs_a_run(meaning := meanings.of(x)) and (reason := self._why_averaged(meaning)):
                raise InputError(
                    f"{name:.200} is a term of one run, and needs E(...) or P(...) around it {reason}"
                )
        if self.algorithm in LOWER_BOUNDS and (self.form.each_arm or self.form.each_distribution):
            raise InputError("a lower bound cannot be for every arm i or distribution u; use min_i or max_i")

    def _why_averaged(self, x: Term) -> str | None:
        """Why this term of one run cannot be a number that each table fixes."""
        if self.game == "bandit":
            return "in the bandit game, where the learner draws its arms"
        if self.algorithm in LOWER_BOUNDS:
            return "in a lower bound"
        if self.adversary == "iid":
            return "when the costs are i.i.d."
        if rests_on_a_draw(x):
            return "since it depends on the learner's draws"
        return None

    def _adopt(self, rule: Rule) -> None:
        if rule.name in (EVERY, *LOWER_BOUNDS) or self.algorithm not in (None, rule.name):
            raise InputError(f"a claim about the rule {rule} cannot call it {self.algorithm or rule}")
        if self.game not in (None, rule.game):
            raise InputError(f"{rule} plays the {rule.game} game, not the {self.game} game")
        object.__setattr__(self, "algorithm", rule.name)
        object.__setattr__(self, "game", rule.game)
        if clash := rule.parameters.keys() & {*QUANTITIES, str(LEAST_GAP)}:
            raise InputError(
                f"in a claim {min(clash)} is a quantity, so the rule's parameter needs another name"
            )
        if any("bias" in side.symbols() for side in self._sides) and _estimates_gains(rule):
            raise InputError(f"bias is of estimates of costs, and {rule} estimates gains")
        for name, parameter in rule.parameters.items():
            if parameter.is_vector and any(name in side.symbols() for side in self._sides):
                raise InputError(f"{parameter.symbol} is a vector, so a claim cannot use {name} as a number")

    def _check_parameter(self, name: str, formula: Term) -> None:
        if name not in self._parameters:
            takes = " and ".join(self._parameters) or "none"
            raise InputError(
                f"{self.algorithm or 'an inequality'} has no parameter {name!r}; it takes {takes}"
            )
        barred = {*QUANTITIES, str(LEAST_GAP), *self.parameters}
        barred |= {str(each.target) for each in (self.rule.start if self.rule else ())}
        barred |= {"t"} if self._parameters[name].constant else set()
        if used := formula.symbols() & barred:
            raise InputError(f"the parameter {name} cannot depend on {min(used)}")
        if self.rule is not None:
            own = formula.symbols() - {"t", "i", *self._parameters}
            parameter_formula(self.rule, name, replaced(formula, {FALLING: t}), list(map(Symbol, own)))

    @property
    def known_as(self) -> str | None:
        """`algorithm`, except that a rule goes by the library's name for its formulas, if there is one."""
        return self.algorithm if self.rule is None else library_name(self.rule)

    @property
    def _parameters(self) -> Mapping[str, Parameter]:
        return {} if self.rule is None else self.rule.parameters

    @property
    def free_parameters(self) -> tuple[str, ...]:
        return tuple(name for name in self._parameters if name not in self.parameters)

    @property
    def free_vectors(self) -> tuple[str, ...]:
        """The free parameters that have an entry for each arm. They are not among the `variables`."""
        return tuple(name for name in self.free_parameters if self._parameters[name].is_vector)

    def with_vectors(self, formulas: Mapping[str, Term]) -> "Claim":
        """The special case in which the free vectors have these formulas, and keep to their ranges."""
        ranges = (at_every_arm(each) for name in formulas for each in self.range_of(name))
        fixed = {vector(name): x for name, x in formulas.items()}
        others = {name: replaced(x, fixed) for name, x in self.parameters.items()}
        return replace(self, parameters={**others, **formulas}, given=(*self.given, *ranges))

    @cached_property
    def usual_values(self) -> Mapping[str, Term]:
        """The free parameters' defaults in the last round, where those are plain formulas in K and T."""
        defaults = {name: each.default for name, each in self._parameters.items() if each.default is not None}
        written = {} if self.rule is None else resolved(self.rule, defaults)
        last = {
            name: x.substitute({"t": Symbol("T")})
            for name, x in written.items()
            if name in self.free_parameters and name not in self.free_vectors
        }
        return {name: x for name, x in last.items() if is_plain(x) and x.symbols() <= set(SIZES)}

    @property
    def integers(self) -> frozenset[str]:
        return frozenset(() if self.algorithm is None else SIZES)

    @property
    def _sides(self) -> list[Term]:
        return [side for each in (self.statement, *self.given) for side in (each.left, each.right)]

    def meanings(self, averaged: bool = True, timed: bool = False) -> Meanings:
        assert self.game is not None
        schedules = [name for name, formula in self.parameters.items() if is_timed(formula)]
        return Meanings(self.rule, self.game, self.adversary == "iid", schedules, averaged, timed)

    @cached_property
    def _given(self) -> tuple[Comparison, ...]:
        """With what it implies. Unless the claim is for every arm, an assumption on i is on all the arms."""
        if self.algorithm is None:
            return self.given
        same_arm = is_vector(self.statement.as_term())
        given = [
            each if same_arm or not is_vector(each.as_term()) else at_every_arm(each) for each in self.given
        ]
        gapped = any(str(LEAST_GAP) in side.symbols() for side in self._sides)
        return (*given, *[Comparison(LEAST_GAP, ">", ZERO)] * gapped)

    @cached_property
    def _quantities(self) -> Mapping[str, Term]:
        """As they are written, by the names of their symbols."""
        if self.algorithm is None:
            return {}
        named = {i, LEAST_GAP, *map(Symbol, QUANTITIES), *self.meanings().state}
        sides = (side for each in (self.statement, *self._given) for side in (each.left, each.right))
        parts = (x for side in sides for x in outermost(side))
        return {text(x, ATOM): x for x in parts if isinstance(x, Call) or x in named}

    def quantities(self, *formulas: Comparison | Term) -> frozenset[str]:
        """Those in `formulas`, or else anywhere in the claim. In a plain inequality no name is special."""
        if self.algorithm is None or not formulas:
            return frozenset(self._quantities)
        seen = (plainly(each) if isinstance(each, Comparison) else plain(each) for each in formulas)
        symbols = frozenset[str]().union(*(each.symbols() for each in seen))
        return symbols & {*QUANTITIES, *self._quantities}

    @property
    def is_classic(self) -> bool:
        """Whether its only quantities are the named ones, which are all averages."""
        return self._quantities.keys() <= QUANTITIES.keys()

    @cached_property
    def _every_table(self) -> bool:
        meanings = self.meanings()
        return any(meanings.needs_a_run(meanings.of(x)) for x in self._quantities.values())

    @cached_property
    def measures(self) -> Mapping[str, Term]:
        """Each quantity, written out."""
        return {name: self.meanings(not self._every_table).of(x) for name, x in self._quantities.items()}

    def measures_at(self, values: Mapping[str, Fraction]) -> dict[str, Term]:
        """With a number for each variable. Inside a sum, a name that the rule has is the rule's."""
        outside: dict[Term, Term] = {
            Symbol(name): Number(values[name]) for name in self.variables - set(SIZES)
        }
        inside = {name: number for name, number in outside.items() if name not in self.meanings().of_a_round}
        sums: dict[Term, Term] = {x: replaced(x, inside) for x in calls_of([SUM], self.measures.values())}
        return {name: replaced(x, {**outside, **sums}) for name, x in self.measures.items()}

    @cached_property
    def form(self) -> Form:
        meanings = self.meanings(not self._every_table)
        premises = tuple(meanings.comparison(each) for each in self._given if self.quantities(each))
        return Form(meanings.comparison(self.statement), premises, self._every_table)

    @cached_property
    def watched(self) -> Watched:
        assert self.rule is not None
        return watched(self.rule, self.form.terms)

    @cached_property
    def definitions(self) -> Mapping[str, Term]:
        """The parameters' formulas; in an inequality, givens like y == exp(x) that no rational y meets."""
        found = dict(self.parameters)
        for each in self.given if self.algorithm is None else ():
            for name, value in ((each.left, each.right), (each.right, each.left)):
                formula = value.substitute(found)
                fresh = isinstance(name, Symbol) and str(name) not in {*found, *formula.symbols()}
                if each.relation == "==" and fresh and _irrational(formula):
                    more = {key: x.substitute({str(name): formula}) for key, x in found.items()}
                    more[str(name)] = formula
                    if all(map(_short, more.values())):
                        found = more
        return found

    @property
    def conditions(self) -> tuple[Comparison, ...]:
        """The assumptions on the variables alone, with the definitions written out."""
        return tuple(
            each.substitute(self.definitions) for each in self.assumptions if not self.quantities(each)
        )

    @property
    def premises(self) -> tuple[Comparison, ...]:
        """The other assumptions, which restrict the adversary."""
        return tuple(
            plainly(each).substitute(self.parameters) for each in self._given if self.quantities(each)
        )

    @property
    def goal(self) -> Comparison:
        """The statement, with the definitions written out."""
        return plainly(self.statement).substitute(self.definitions)

    def formulas(self, values: Mapping[str, Fraction]) -> dict[str, Term]:
        """Of every parameter, at these values of the variables. A free one with none stands for itself."""
        formulas = {name: self.parameters.get(name, Symbol(name)) for name in self._parameters}
        chosen = {name: value for name, value in values.items() if name not in (*SIZES, "t")}
        return {name: each.substitute(chosen) for name, each in formulas.items()}

    def tuned(self, values: Mapping[str, Fraction]) -> Tuned:
        """The claim's rule, at these values of the variables."""
        assert self.rule is not None
        return Tuned(self.rule, self.formulas(values))

    @property
    def assumptions(self) -> tuple[Comparison, ...]:
        """`given`, with K, T >= 1 and the range of each parameter that has no formula."""
        if self.algorithm is None:
            return self.given
        ranges = (each for name in self.free_parameters for each in self.range_of(name))
        # Any other is checked as the rule plays.
        ranges = (each for each in ranges if _can_be_assumed(each.substitute(self.parameters)))
        return (*parse_conditions("K >= 1 and T >= 1"), *ranges, *self._given)

    def range_of(self, name: str) -> list[Comparison]:
        """A free parameter's. It leaves out a degenerate end, unless `given` names it, as `eta >= 0` does."""
        named, parameter = set(map(at_one_arm, self.given)), self._parameters[name]
        pairs = zip(parameter.given, parameter.claimed, strict=True)
        return [closed if closed.ascending() in named else free for closed, free in pairs]

    @property
    def variables(self) -> frozenset[str]:
        """The symbols that a counterexample must give values to."""
        formulas: list[Comparison | Term] = [*map(plainly, (self.statement, *self.assumptions))]
        symbols = self.variables_in_quantities.union(
            self.free_parameters, *(formula.symbols() for formula in (*formulas, *self.parameters.values()))
        )
        reserved = () if self.algorithm is None else ("t", "i", *QUANTITIES, *self._quantities)
        return symbols.difference(self.definitions, self.free_vectors, reserved)

    @cached_property
    def variables_in_quantities(self) -> frozenset[str]:
        """Such as m in tracking_regret(m)."""
        if self.is_classic:
            return frozenset()
        meanings = self.meanings()
        for x in self._quantities.values():
            meanings.of(x)
        return frozenset(meanings.variables)

    @property
    def own_variables(self) -> frozenset[str]:
        """Those that the claim's author brought in."""
        return self.variables.difference(self.integers, self.free_parameters)
