"""Replays a counterexample, its assumptions included. Nothing that the search computed is believed."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count

from regretkit_proofs.kernel import Rejected, check
from regretkit_proofs.kernel.language import require
from regretkit_proofs.witness.admissible import (
    check_assumptions,
    check_comparators,
    check_instance,
    check_values,
    true_at,
)
from regretkit_proofs.witness.data import Observed, Refutation, Resampled, Rival, Sampled, Witness
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned, tune
from regretkit_reference.claim import COST_RANGES, EVERY, LOWER_BOUNDS, SIZES, Claim
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import AVERAGES
from regretkit_reference.effort import INLINE, UNLIMITED, Budget
from regretkit_reference.errors import Imprecise, InputError, Undecided, Undefined
from regretkit_reference.formula import Comparison, Number, Symbol, Term, evaluate
from regretkit_reference.games.sampling import ERROR, BlackBox, Observation, exceeds, nth_error
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Enclosure, Real, Reals, refine
from regretkit_reference.quantities import Match, Value, certified, sampled
from regretkit_reference.strategies.minimax import minimax_value

Quantities = Mapping[str, Real]

SPARE_RUNS = 8  # another machine's exp rounds otherwise, and so its sampled paths differ
FIRST_RUNS, MAX_RUNS = 32, 2**15  # of someone's own code
FIRST_SAMPLE, LARGEST_SAMPLE = 2**8, 2**24


def confirm(
    witness: Witness,
    budget: Budget = UNLIMITED,
    executor: Executor = INLINE,
    implementation: BlackBox | None = None,
) -> Refutation:
    """Raises `Rejected` if the witness does not refute its claim, and `Undecided` if that cannot be told.

    A witness against someone's own code needs that `implementation`.
    """
    claim, support = witness.claim, witness.support
    check_values(claim, witness.values)
    check_assumptions(claim.conditions, witness.values, budget)
    if claim.algorithm in LOWER_BOUNDS and claim.quantities(claim.statement):
        return _beaten(witness, budget)
    if not claim.quantities() or claim.algorithm in LOWER_BOUNDS:
        return _broken(witness, (), dict, budget)
    if witness.instance is None:
        raise Rejected("the witness has no instance")
    check_instance(claim, witness.values, witness.instance)
    check_comparators(witness)
    if not isinstance(support, Sampled | Resampled | Observed):
        return _broken(witness, claim.premises, lambda: measured(witness, budget), budget)
    unit = COST_RANGES[claim.costs] == (0, 1)
    require(unit or isinstance(support, Resampled), "sampled costs must lie in [0, 1]")
    require(0 < support.error_probability <= ERROR, f"the error probability must be at most {ERROR}")
    require(support.seed >= 0, "the seed is negative")
    if isinstance(support, Resampled):
        found = _resampled(witness, support, budget, executor)
    elif isinstance(support, Sampled):
        known = _sampled(witness, witness.instance, support, budget, executor)
        found = _broken_within(witness, known, budget)
    else:
        found = _observed(witness, support, implementation, budget)
    return replace(found, error_probability=support.error_probability)


def _broken_within(witness: Witness, known: Mapping[str, Enclosure], budget: Budget) -> Refutation:
    """The claim must be false for all the values that sampling leaves possible."""
    claim = witness.claim
    others = claim.quantities() - known.keys()
    if unknown := [
        name for name in others if calls_of(AVERAGES, [claim.measures[name]]) or claim.form.every_table
    ]:
        raise Rejected(f"these runs say nothing of {min(unknown)}")

    def measure() -> Quantities:
        fixed = measured(witness, budget, others) if others else {}
        return {**fixed, **{name: Real.of(bounds) for name, bounds in known.items()}}

    try:
        return _broken(witness, claim.premises, measure, budget)
    except Imprecise:
        raise Rejected("the runs leave room for the claim to hold") from None


def measured(witness: Witness, budget: Budget = UNLIMITED, names: Iterable[str] | None = None) -> Quantities:
    """The claim's quantities on the witness's instance, or those named, at the working precision."""
    terms = witness.claim.measures_at(witness.values)
    terms = terms if names is None else {name: terms[name] for name in names}
    try:
        return _at_the_arm(witness, terms, certified(_match(witness), list(terms.values()), budget))
    except Undefined as error:
        raise Rejected(f"the claim has no value in this game: {error}") from error


def _match(witness: Witness) -> Match:
    assert witness.instance is not None
    unit = COST_RANGES[witness.claim.costs] == (0, 1)
    return Match(_learner(witness), witness.instance, witness.comparator, unit)


def _at_the_arm(witness: Witness, names: Iterable[str], values: list[Value]) -> dict[str, Real]:
    arm = witness.arm or 0
    return {name: x[arm] if isinstance(x, Reals) else x for name, x in zip(names, values, strict=True)}


def _resampled(witness: Witness, test: Resampled, budget: Budget, executor: Executor) -> Refutation:
    """Ever larger samples, each fresh and with its own share of the error."""
    match, terms = _match(witness), witness.claim.measures_at(witness.values)

    def broken_at(values: list[Value]) -> Refutation:
        found = _at_the_arm(witness, terms, values)
        return _broken_within(witness, {name: x.enclosure() for name, x in found.items()}, budget)

    for attempt in count():
        runs, error = FIRST_SAMPLE * 4**attempt, nth_error(attempt, test.error_probability)
        try:
            found = sampled(
                match, list(terms.values()), runs, 64 * test.seed + attempt, error, budget, executor
            )
        except Undefined as cause:
            raise Rejected(f"the claim has no value in this game: {cause}") from None
        try:
            return broken_at(found.bounds)
        except Rejected:
            budget.check()
            if runs >= min(SPARE_RUNS * test.runs, LARGEST_SAMPLE):
                raise
        if attempt:
            broken_at(found.means)  # if even the means do not break it, more runs are unlikely to
    raise AssertionError


def _learner(witness: Witness) -> Tuned:
    claim = witness.claim
    if claim.algorithm != EVERY:
        return claim.tuned(witness.values)
    if witness.learner is None or witness.learner.game != claim.game:
        raise Rejected(f"the witness must name a learner of the {claim.game} game")
    return tune(witness.learner)


def _broken(
    witness: Witness, premises: tuple[Comparison, ...], measure: Callable[[], Quantities], budget: Budget
) -> Refutation:
    goal = witness.claim.goal

    def attempt() -> Refutation:
        found = measure()
        values: dict[str, Real | Fraction] = {**witness.values, **found}
        check_assumptions(premises, values, budget)
        shown = {name: found[name].enclosure() for name in sorted(witness.claim.quantities() & found.keys())}
        try:
            require(not true_at(goal, values, budget), "the claim holds at this witness")
        except Undefined as error:
            # A bound such as 1/gap(i) is meant only where it has a value.
            require(witness.claim.is_classic, f"the claim has no value in this game: {error}")
            return Refutation(quantities=shown, undefined=str(error))
        return Refutation(_written(goal.left, values), _written(goal.right, values), shown)

    return refine(attempt, budget=budget)


def _written(side: Term, values: Mapping[str, Real | Fraction]) -> Enclosure | None:
    try:
        return evaluate(side, values).enclosure()
    except Imprecise:  # decided, but too large to write down
        return None


def _sampled(
    witness: Witness, instance: Adversary, test: Sampled, budget: Budget, executor: Executor
) -> dict[str, Enclosure]:
    # Every figure lies within T of 0, so a threshold further out says no more.
    threshold = max(-Fraction(instance.horizon + 1), min(test.threshold, Fraction(instance.horizon)))
    try:
        evidence = exceeds(
            _learner(witness), instance, test.quantity, threshold, runs=SPARE_RUNS * test.runs,
            seed=test.seed, error=test.error_probability, budget=budget, executor=executor,
        )  # fmt: skip
    except InputError as error:
        raise Rejected(f"the algorithm cannot be run: {error}") from None
    if not evidence.passed:
        budget.check()
        raise Rejected(f"{evidence.runs:,} runs do not show {test.quantity} above {float(threshold):g}")
    if not isinstance(instance, Table):
        return {test.quantity: Enclosure(evidence.lower, Fraction(instance.horizon))}
    best = min(instance.totals())
    least = evidence.lower + (0 if test.quantity == "cost" else best)
    return _on_table(best, Enclosure(least, Fraction(instance.horizon)))


def _observed(
    witness: Witness, test: Observed, implementation: BlackBox | None, budget: Budget
) -> Refutation:
    """Fresh runs, doubled in number for as long as more could settle the matter."""
    table = witness.instance
    if not isinstance(table, Table):
        raise Rejected("an implementation is observed on a table")
    if implementation is None:
        raise Undecided(
            "it records runs of someone's own code, and a record that was not rerun refutes nothing; "
            "name the code with --implementation"
        )
    observation, error = Observation(implementation, table, test.seed), test.error_probability

    def broken_within(cost: Enclosure) -> Refutation:
        return _broken_within(witness, _on_table(min(table.totals()), cost), budget)

    runs = min(max(FIRST_RUNS, test.runs), MAX_RUNS)
    while True:
        while len(observation.costs) < runs:
            observation.run(budget)
        with suppress(Rejected):
            return replace(broken_within(observation.expected_cost(error)), runs=runs)
        # At MAX_RUNS the forecast is the test that has just failed, so this ends the loop.
        broken_within(observation.forecast(MAX_RUNS, error))
        runs = min(2 * runs, MAX_RUNS)


def _on_table(best: Fraction, cost: Enclosure) -> dict[str, Enclosure]:
    return {
        **dict.fromkeys(("cost", "mistakes"), cost),
        **dict.fromkeys(("best", "best_in_foresight"), Enclosure(best, best)),
        **dict.fromkeys(("regret", "pseudo_regret"), Enclosure(cost.lower - best, cost.upper - best)),
    }


def rival_claim(claim: Claim, values: Mapping[str, Fraction], rival: Tuned) -> Claim:
    """That at these values no adversary of the class makes the lower bound true of `rival`."""
    sizes = tuple(Comparison(Symbol(name), "==", Number(values[name])) for name in SIZES)
    premises = tuple(each.substitute(values) for each in claim.given if claim.quantities(each))
    goal = claim.statement.substitute(values).negated()
    return Claim(
        goal,
        sizes + premises,
        rival.name,
        claim.game,
        claim.adversary,
        rival.parameters,
        claim.costs,
        rival.rule,
    )


def _beaten(witness: Witness, budget: Budget) -> Refutation:
    claim, values, rival = witness.claim, witness.values, witness.support
    if not isinstance(rival, Rival):
        raise Rejected("a lower bound is refuted by a learner that beats it")
    if rival.guarantee is None:
        return _beaten_by_minimax(witness, budget)
    proved = check(rival.guarantee, budget).claim
    if proved.rule is None or proved.game != claim.game or proved.known_as is None:
        raise Rejected(f"the rival must be a library rule of the {claim.game} game")
    tuned = Tuned(proved.rule, proved.parameters)
    require(tuned.deterministic or claim.algorithm == "any", "the rival is not deterministic")
    require(proved.variables == set(SIZES), "the rival's parameters must be fixed")
    wanted = rival_claim(claim, values, tuned)
    require(proved == wanted, "the rival's guarantee does not contradict the claim")
    return Refutation()


def _beaten_by_minimax(witness: Witness, budget: Budget) -> Refutation:
    claim, goal = witness.claim, witness.claim.goal.ascending()
    require(
        (claim.algorithm, claim.game) == ("any", "full") and claim.costs in ("unit", "binary"),
        "minimax is of another game",
    )
    bounds_regret = goal.right in (Symbol("regret"), Symbol("pseudo_regret")) and goal.relation in ("<", "<=")
    require(bounds_regret and not claim.quantities(goal.left), "minimax bounds regret alone")
    arms, horizon = (int(witness.values[name]) for name in SIZES)
    # No adversary gets more than the game's value, whatever the premises.
    return _broken(witness, (), lambda: {str(goal.right): minimax_value(arms, horizon, budget)}, budget)
