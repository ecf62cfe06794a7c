"""Replays a counterexample, its assumptions included. Nothing that the search computed is believed."""

from collections.abc import Mapping
from concurrent.futures import Executor
from fractions import Fraction

from regretkit_proofs.kernel import Rejected, check
from regretkit_proofs.kernel.language import require
from regretkit_proofs.witness.admissible import (
    check_assumptions,
    check_comparators,
    check_instance,
    check_values,
    with_its_vectors,
)
from regretkit_proofs.witness.data import Observed, Refutation, Resampled, Rival, Sampled, Witness
from regretkit_proofs.witness.measuring import broken, measured
from regretkit_proofs.witness.sampling import tested
from regretkit_reference.algorithms import Tuned
from regretkit_reference.claim import LOWER_BOUNDS, SIZES, Claim
from regretkit_reference.effort import INLINE, UNLIMITED, Budget
from regretkit_reference.formula import Comparison, Number, Symbol
from regretkit_reference.games.sampling import BlackBox
from regretkit_reference.strategies.minimax import minimax_value


def confirm(
    witness: Witness,
    budget: Budget = UNLIMITED,
    executor: Executor = INLINE,
    implementation: BlackBox | None = None,
) -> Refutation:
    """Raises `Rejected` if the witness does not refute its claim, and `Undecided` if that cannot be told.

    A witness against someone's own code needs that `implementation`.
    """
    witness = with_its_vectors(witness)
    claim, support = witness.claim, witness.support
    check_values(claim, witness.values)
    check_assumptions(claim.conditions, witness.values, budget)
    if claim.algorithm in LOWER_BOUNDS and claim.quantities(claim.statement):
        return _beaten(witness, budget)
    if not claim.quantities() or claim.algorithm in LOWER_BOUNDS:
        return broken(witness, (), dict, budget)
    if witness.instance is None:
        raise Rejected("the witness has no instance")
    check_instance(claim, witness.values, witness.instance)
    check_comparators(witness)
    if not isinstance(support, Sampled | Resampled | Observed):
        return broken(witness, claim.premises, lambda: measured(witness, budget), budget)
    return tested(witness, support, implementation, budget, executor)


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
    is_fixed = proved.variables == set(SIZES) and not proved.free_parameters
    require(is_fixed, "the rival's parameters must be fixed")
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
    return broken(witness, (), lambda: {str(goal.right): minimax_value(arms, horizon, budget)}, budget)
