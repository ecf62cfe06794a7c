"""The true constant: by what factor a bound can be multiplied and still be proved, and by what it must be."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from regretkit.auditing.tightness import Tightness
from regretkit_proofs.kernel import Derivation, Rejected, check
from regretkit_proofs.theorems import derive
from regretkit_proofs.witness import Refutation, Witness, confirm, measured
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Undecided, Undefined
from regretkit_reference.formula import Comparison, evaluate
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.numbers import Enclosure, Real
from regretkit_search.gap import bounding
from regretkit_search.points import FINE, VAST, Point, Points, described

DIGITS = 5


@dataclass(frozen=True)
class Factors:
    """The least factor that makes the claim true lies above `necessary`, and is at most `sufficient`."""

    necessary: Fraction | None = None
    sufficient: Fraction | None = None
    witness: Witness | None = None  # refutes the bound times `necessary`
    proof: Derivation | None = None  # of the bound times `sufficient`


def scaled(claim: Claim, factor: Fraction) -> Claim:
    statement = bounding(claim.statement)
    return replace(claim, statement=Comparison(statement.left, statement.relation, factor * statement.right))


def _unit(number: float, digits: int) -> Fraction:
    return Fraction(10) ** (math.floor(math.log10(number)) + 1 - digits)


def _grows_without_limit(ceilings: list[tuple[float, Point]]) -> bool:
    def moderate(point: Point) -> bool:
        return all(value == 0 or 1e-40 < abs(value) < 1e40 for value in point.values())

    within = max((ceiling for ceiling, point in ceilings if moderate(point)), default=math.inf)
    return max(ceiling for ceiling, _ in ceilings) > 1.05 * within


def provable(tightness: Tightness, proved: bool, budget: Budget) -> Factors:
    """The smallest factor that the theorems allow, if it can be proved."""
    claim, points = tightness.claim, Points(tightness.claim)
    ceilings = [
        (tightness.ceiling(point), point)
        for point in points.on(VAST) + points.on(replace(FINE, reals=(0.5,)))
    ]
    if not ceilings or _grows_without_limit(ceilings):
        return Factors()
    highest = tightness.ceiling(
        points.climb(max(ceilings, key=lambda pair: pair[0])[1], tightness.ceiling, budget)
    )
    if not 0 < highest < math.inf:
        return Factors()
    for digits, margin in ((DIGITS, 1 - 1e-12), (3, 1.001), (2, 1.1)):
        unit = _unit(highest, digits)
        factor = math.ceil(highest * margin / unit) * unit
        if (factor >= 1) == proved:
            break
        try:
            proof = derive(scaled(claim, factor), budget.share(2 / 3))
            if proof and check(proof, budget).claim == scaled(claim, factor):
                return Factors(sufficient=factor, proof=proof)
        except (Rejected, Undecided):
            continue
    return Factors()


def shown_by(witness: Witness, refutation: Refutation) -> Fraction | None:
    """The factor that a counterexample demands, rounded down but with the digits that set it above 1."""
    goal = bounding(witness.claim.goal)
    known: dict[str, Fraction | Enclosure] = {**witness.values, **refutation.quantities}
    values = {name: Real.of(value) for name, value in known.items()}
    try:
        left, right = (evaluate(side, values).enclosure() for side in (goal.left, goal.right))
    except (Undefined, Undecided):
        return None
    ratio = left.lower / right.upper if right.lower > 0 else 0
    if not 1 < ratio < 1e100:
        return None
    unit = min(_unit(float(ratio), DIGITS), _unit(max(float(ratio - 1), 1e-100), 2))
    return math.floor(ratio / unit) * unit


def demanded(witness: Witness, budget: Budget) -> Factors:
    """The factor that an instance demands of the bound, be it above 1 or below."""
    try:
        values = {name: float(value) for name, value in measured(witness, budget).items()}
    except (Rejected, Undecided):
        return Factors()
    goal = bounding(witness.claim.goal)
    estimate = approximate(goal.left / goal.right, {**witness.values, **values})
    if not 0 < estimate < math.inf:
        return Factors()
    unit = _unit(estimate, DIGITS)
    factor = math.floor(estimate * (1 - 1e-7) / unit) * unit
    witness = replace(witness, claim=scaled(witness.claim, factor))
    try:
        confirm(witness, budget)
    except (Rejected, Undecided):
        return Factors()
    return Factors(necessary=factor, witness=witness)


def vacuity(tightness: Tightness) -> str | None:
    """Where the bound says nothing, in words."""
    points = Points(tightness.claim).on(replace(FINE, reals=(0.5,), tunings=(1,)))
    vacuous = [point for point in points if tightness.vacuous(point)]
    if not vacuous:
        return None
    if len(vacuous) == len(points):
        return "at every size tried, since no learner can pay more than T"
    edge = max(vacuous, key=lambda point: (1 < point["K"] <= 16, point["T"], point["K"]))
    return f"at some sizes, such as {described(edge)}, where no learner can pay more than the bound"
