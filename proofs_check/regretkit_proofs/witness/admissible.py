"""Whether a witness lies within what its claim speaks of."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.language import require
from regretkit_proofs.kernel.real import holds_at
from regretkit_proofs.witness.data import Witness
from regretkit_reference.adversary import ADVERSARY_CLASSES, Adversary
from regretkit_reference.claim import COST_RANGES, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, Undefined
from regretkit_reference.formula import Comparison, holds
from regretkit_reference.formula.evaluation import Values
from regretkit_reference.formula.vocabulary import K, T, i, names_in
from regretkit_reference.instance import Block, Independent, Mixture, Table
from regretkit_reference.numbers import Real
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_reference.strategies.coins import Coins


def with_its_vectors(witness: Witness) -> Witness:
    """A witness of the special case of its claim in which each free vector is the one that it chose."""
    claim, vectors = witness.claim, witness.vectors
    wanted = ", ".join(claim.free_vectors) or "no vector"
    require(vectors.keys() == set(claim.free_vectors), f"the witness must give formulas to exactly: {wanted}")
    require(all(names_in(x) <= {i, K, T} for x in vectors.values()), "a vector must be in i, K and T alone")
    return replace(witness, claim=claim.with_vectors(vectors), vectors={}) if vectors else witness


def check_values(claim: Claim, values: Mapping[str, Fraction]) -> None:
    wanted = ", ".join(sorted(claim.variables)) or "nothing"
    require(values.keys() == claim.variables, f"the witness must give values to exactly: {wanted}")
    require(all(values[name].denominator == 1 for name in claim.integers), "K and T must be integers")


def true_at(comparison: Comparison, values: Values, budget: Budget) -> bool:
    """Where every value is rational, algebra can settle a tie that no precision would, such as exp(1) > e."""
    exact = {name: Real.of(values[name]).exact for name in comparison.symbols()}
    point = {name: value for name, value in exact.items() if value is not None}
    try:
        return holds(comparison, values)
    except Imprecise:
        if point != exact:
            raise
        return holds_at(comparison, point, budget)


def check_assumptions(assumptions: Iterable[Comparison], values: Values, budget: Budget) -> None:
    for assumption in assumptions:
        try:
            require(true_at(assumption, values, budget), f"the assumption {assumption} does not hold")
        except Undefined as error:
            raise Rejected(f"the assumption {assumption} does not hold: {error}") from None


def check_instance(claim: Claim, values: Mapping[str, Fraction], instance: Adversary) -> None:
    require(
        values["K"] == instance.arms and values["T"] == instance.horizon, "the instance has another K or T"
    )
    require(instance.advice == (claim.game == "advice"), f"the instance is not one of the {claim.game} game")
    allowed = ADVERSARY_CLASSES[: ADVERSARY_CLASSES.index(claim.adversary) + 1]
    require(instance.kind in allowed, f"the adversary is {instance.kind}, and not {claim.adversary}")
    if claim.form.every_table:
        require(isinstance(instance, Table), "the claim is about every table, so its witness must be one")
    if claim.costs == "binary" and not instance.advice:
        listed = isinstance(instance, Table | Mixture | Independent | Coins | CoinFlips)
        require(listed, "this adversary's costs are not known to be 0 or 1")
    low, high = COST_RANGES[claim.costs]
    for block in _blocks(instance):
        cells, one = block.cells, block.denominator
        require(not instance.advice or ((cells == 0) | (cells == one)).all(), "advice must be 0 or 1")
        require(low is None or (cells >= low * one).all(), f"a cost is {'below -1' if low else 'negative'}")
        require(high is None or (cells <= high * one).all(), "a cost is above 1")
        require(claim.costs != "binary" or ((cells == 0) | (cells == one)).all(), "a cost is not 0 or 1")


def check_comparators(witness: Witness) -> None:
    form, arms = witness.claim.form, witness.values["K"]
    arm, comparator = witness.arm, witness.comparator
    require((arm is not None) == form.each_arm, "a witness names an arm just when its claim has a free i")
    require(arm is None or 0 <= arm < arms, "the witness names an arm that the game does not have")
    require(
        (comparator is not None) == form.each_distribution, "a witness gives u just when its claim has one"
    )
    if comparator is not None:
        sound = len(comparator) == arms and min(comparator) >= 0 and sum(comparator) == 1
        require(sound, "u is not a distribution over the arms")


def _blocks(instance: Adversary) -> list[Block]:
    """Named strategies keep to [0, 1] by construction, and so have nothing to look at."""
    if isinstance(instance, Mixture):
        return [block for _, table in instance.parts for block in table.blocks]
    if isinstance(instance, Independent):
        return [Block.of(row for _, row in instance.rows)]
    return list(instance.blocks) if isinstance(instance, Table) else []
