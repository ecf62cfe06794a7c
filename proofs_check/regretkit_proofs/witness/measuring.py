"""Both sides of a claim, in a witness's game."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.language import require
from regretkit_proofs.witness.admissible import (
    check_assumptions,
    true_at,
    with_its_vectors,
)
from regretkit_proofs.witness.data import Refutation, Witness
from regretkit_reference.algorithms import Tuned, tune
from regretkit_reference.claim import COST_RANGES, EVERY
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula import Comparison, Term, evaluate
from regretkit_reference.numbers import Enclosure, Real, Reals, refine
from regretkit_reference.quantities import Match, Value, certified

Quantities = Mapping[str, Real]


def measured(witness: Witness, budget: Budget = UNLIMITED, names: Iterable[str] | None = None) -> Quantities:
    """The claim's quantities on the witness's instance, or those named, at the working precision."""
    witness = with_its_vectors(witness)
    terms = witness.claim.measures_at(witness.values)
    terms = terms if names is None else {name: terms[name] for name in names}
    try:
        return at_the_arm(witness, terms, certified(match_of(witness), list(terms.values()), budget))
    except Undefined as error:
        raise Rejected(f"the claim has no value in this game: {error}") from error


def match_of(witness: Witness) -> Match:
    assert witness.instance is not None
    unit = COST_RANGES[witness.claim.costs] == (0, 1)
    return Match(learner_of(witness), witness.instance, witness.comparator, unit)


def at_the_arm(witness: Witness, names: Iterable[str], values: list[Value]) -> dict[str, Real]:
    arm = witness.arm or 0
    return {name: x[arm] if isinstance(x, Reals) else x for name, x in zip(names, values, strict=True)}


def learner_of(witness: Witness) -> Tuned:
    claim = witness.claim
    if claim.algorithm != EVERY:
        return claim.tuned(witness.values)
    if witness.learner is None or witness.learner.game != claim.game:
        raise Rejected(f"the witness must name a learner of the {claim.game} game")
    return tune(witness.learner)


def broken(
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
