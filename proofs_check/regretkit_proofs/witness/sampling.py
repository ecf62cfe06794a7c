"""Witnesses that rest on a test. Each test is run again, and only its bounds are believed."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count

from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.language import require
from regretkit_proofs.witness.data import Observed, Refutation, Resampled, Sampled, Witness
from regretkit_proofs.witness.measuring import Quantities, at_the_arm, broken, learner_of, match_of, measured
from regretkit_reference.adversary import Adversary
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import AVERAGES
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, InputError, Undecided, Undefined
from regretkit_reference.games.sampling import ERROR, BlackBox, Observation, exceeds, nth_error
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Enclosure, Real
from regretkit_reference.quantities import Value, sampled

SPARE_RUNS = 8  # another machine's exp rounds otherwise, and so its sampled paths differ
FIRST_RUNS, MAX_RUNS = 32, 2**15  # of someone's own code
FIRST_SAMPLE, LARGEST_SAMPLE = 2**8, 2**24


def tested(
    witness: Witness,
    test: Sampled | Resampled | Observed,
    implementation: BlackBox | None,
    budget: Budget,
    executor: Executor,
) -> Refutation:
    assert witness.instance is not None
    unit = COST_RANGES[witness.claim.costs] == (0, 1)
    require(unit or isinstance(test, Resampled), "sampled costs must lie in [0, 1]")
    require(0 < test.error_probability <= ERROR, f"the error probability must be at most {ERROR}")
    require(test.seed >= 0, "the seed is negative")
    if isinstance(test, Resampled):
        found = _resampled(witness, test, budget, executor)
    elif isinstance(test, Sampled):
        found = _broken_within(witness, _sampled(witness, witness.instance, test, budget, executor), budget)
    else:
        found = _observed(witness, test, implementation, budget)
    return replace(found, error_probability=test.error_probability)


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
        return broken(witness, claim.premises, measure, budget)
    except Imprecise:
        raise Rejected("the runs leave room for the claim to hold") from None


def _resampled(witness: Witness, test: Resampled, budget: Budget, executor: Executor) -> Refutation:
    """Ever larger samples, each fresh and with its own share of the error."""
    match, terms = match_of(witness), witness.claim.measures_at(witness.values)

    def broken_at(values: list[Value]) -> Refutation:
        found = at_the_arm(witness, terms, values)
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


def _sampled(
    witness: Witness, instance: Adversary, test: Sampled, budget: Budget, executor: Executor
) -> dict[str, Enclosure]:
    # Every figure lies within T of 0, so a threshold further out says no more.
    threshold = max(-Fraction(instance.horizon + 1), min(test.threshold, Fraction(instance.horizon)))
    try:
        evidence = exceeds(
            learner_of(witness), instance, test.quantity, threshold, runs=SPARE_RUNS * test.runs,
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
