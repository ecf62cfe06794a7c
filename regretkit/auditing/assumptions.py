"""Whether a claim makes sense: something meets its assumptions, and its formulas are defined there."""

import random
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import chain, takewhile

from regretkit.auditing.free_vectors import generalised, special_case
from regretkit.auditing.probes import probes
from regretkit_proofs.kernel import Rejected, real
from regretkit_proofs.prover import derive, example
from regretkit_proofs.witness import Requirements, Witness, measured, meets_assumptions, requirements
from regretkit_reference.claim import LOWER_BOUNDS, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Misplay, Undecided, Undefined
from regretkit_reference.formula import Call, Term, evaluate, parse_comparison, parse_conditions
from regretkit_reference.instance import Table
from regretkit_search.points import COARSE, FINE, TINY, Ladder, Point, Points, described, size

PLAY_SECONDS, PLAYED_CELLS = 1, 18  # for trying a rule and a claim's terms before the claim is examined
SMALL = Ladder((1, 2, 3, 4, 16), (1, 2, 3, 6), (), (0.5, 0.01, 4))
MOST_ARMS, MOST_POINTS = 4096, 400  # at which to look for a game that meets the assumptions

_FALSE = parse_comparison("0 < 0")
_ORDER = (
    "regret == cost - best and pseudo_regret == cost - best_in_foresight and mistakes == cost "
    "and best <= best_in_foresight"
)
_RANGES = {
    "unit": "0 <= best and best_in_foresight <= T and 0 <= cost <= T",
    "binary": "0 <= best and best_in_foresight <= T and 0 <= cost <= T",
    "nonnegative": "0 <= best and 0 <= cost",
}


def _allowed(claim: Claim, point: Point) -> bool:
    return Requirements(claim.conditions, claim.integers).met_at(point, Budget.of(1))


def check_defined(claim: Claim) -> None:
    """A rate or a bound with no value at some K or T is a slip in the claim file, and not a false theorem."""
    if claim.algorithm is None:
        return
    claim = special_case(claim)
    points, sides = Points(claim), (claim.goal.left, claim.goal.right)
    outermost = [part for side in sides for part in _free_of_quantities(side, claim)]
    for point in sorted(points.on(TINY) + points.on(COARSE), key=_has_a_size_of_1):
        if not _allowed(claim, point):
            continue
        try:
            _evaluate_parameters(claim, point)
            for part in outermost if claim.quantities(claim.statement) else []:
                evaluate(part, point)
        except Undecided:
            continue
        except Undefined as error:
            raise InputError(
                f"{error}. At {described(point)} the claim has no meaning; {_advice(point)}"
            ) from None
    unknown_rule = claim.rule is not None and claim.known_as is None
    if claim.algorithm not in LOWER_BOUNDS and (unknown_rule or not claim.is_classic):
        _check_play(claim, points)


def _check_play(claim: Claim, points: Points) -> None:
    """A user's own rule or term may go wrong in some run, which the searches in floats would pass over."""
    budget = Budget.of(PLAY_SECONDS)
    by_size = defaultdict(list)
    for point in sorted(points.on(SMALL), key=_has_a_size_of_1):
        if size(point) <= PLAYED_CELLS and _allowed(claim, point):
            by_size[point["K"], point["T"]].append(point)
    # A known rule is sound, so one tuning of each size is enough to try the terms.
    tried = (point for alike in by_size.values() for point in alike[: 1 if claim.known_as else None])
    games = (game for point in tried for game in probes(claim, point))
    for game in takewhile(lambda _: not budget.spent, games):
        try:
            _play(game, budget)
        except Misplay as error:
            advice = f"If the claim is not meant to cover that run, {_advice(game.values)}"
            raise Misplay(f"{error}\n{advice}") from None
        except Undefined as error:
            raise InputError(
                f"{error}. At {described(game.values)}, with {_costs(game)}, the claim has no meaning; "
                "write `x if condition else 0` for a part that is not meant there, or rule it out in `given`"
            ) from None


def _play(game: Witness, budget: Budget) -> None:
    """An assumption on the game may be there to keep the rule, or a term, defined."""
    claim = game.claim
    if claim.premises and not meets_assumptions(game, budget):
        return
    try:
        found = measured(game, budget)
        if not claim.is_classic:
            evaluate(claim.goal.left - claim.goal.right, {**game.values, **found})
    except Rejected as error:
        if isinstance(error.__cause__, Undefined) and not claim.is_classic:
            raise error.__cause__ from None
    except Undecided:
        return


def _costs(game: Witness) -> str:
    if not isinstance(game.instance, Table):
        return "some i.i.d. costs"
    rows = (f"({', '.join(map(str, row))})" for row in game.instance.rows())
    return f"the rows {', '.join(rows)}" + ("" if game.arm is None else f" and i = {game.arm}")


def _free_of_quantities(formula: Term, claim: Claim) -> list[Term]:
    """The largest parts that have a value before any game is played."""
    if not claim.quantities(formula):
        return [formula]
    arguments = formula.arguments if isinstance(formula, Call) else ()
    return [part for argument in arguments for part in _free_of_quantities(argument, claim)]


def _evaluate_parameters(claim: Claim, point: Point) -> None:
    if claim.rule is not None and claim.rule.parameters:
        if point["K"] > max(SMALL.arms) and any(each.is_vector for each in claim.rule.parameters.values()):
            return
        program = claim.tuned(point).program(int(point["K"]), int(point["T"]))
        for t in (1, program.horizon):
            program.round(t)


def _has_a_size_of_1(point: Mapping[str, Fraction]) -> bool:
    """Such points are tried last, so that a size of 1 is blamed only where it is the cause."""
    return 1 in (point["K"], point["T"])


def _advice(point: Mapping[str, Fraction]) -> str:
    if _has_a_size_of_1(point):
        name = "K" if point["K"] == 1 else "T"
        return f'add an assumption that rules this out, such as given = ["{name} >= 2"]'
    return "add an assumption to `given` that rules this out"


def satisfiable(claim: Claim, budget: Budget, offered: Point | None = None) -> bool:
    """True if something is shown to meet the assumptions, and an error if nothing can.

    A point that `example_for` once gave may be offered, to save the search.
    """
    if _exhibited(claim, budget.share(1 / 2), offered):
        return True
    known = " and ".join(filter(None, (_ORDER, _RANGES.get(claim.costs))))
    given = claim.conditions + claim.premises + (parse_conditions(known) if claim.premises else ())
    if (certificate := derive(_FALSE, given, claim.integers, budget)) is None:
        return False
    try:
        real.check(certificate, _FALSE, given, claim.integers)
    except Rejected:
        return False
    stated = ", ".join(map(str, claim.given))
    ranges = ", ".join(str(each) for each in claim.assumptions if each not in claim.given)
    implied = f" (along with {ranges}, for integers K and T)" if stated and ranges else ranges
    raise InputError(f"nothing satisfies the assumptions {stated}{implied}")


def example_for(claim: Claim, budget: Budget) -> Point | None:
    """A point that meets the assumptions, if `satisfiable` would have to search for one."""
    if (needs := requirements(claim)) is None or _on_a_ladder(claim, needs, budget):
        return None
    with suppress(Undecided):
        return example(needs.conditions, needs.integers, budget)
    return None


def _exhibited(claim: Claim, budget: Budget, offered: Point | None) -> bool:
    """Only the checker says that an example will do."""
    if (needs := requirements(claim)) is None:
        special = special_case(claim)
        points = chain.from_iterable(_assorted(special, ladder) for ladder in (SMALL, FINE))
        games = (game for seed, point in enumerate(points) for game in probes(special, point, seed))
        in_time = takewhile(lambda _: not budget.spent, games)
        return any(meets_assumptions(generalised(game, claim), budget.share(1 / 2)) for game in in_time)
    if needs.met_at(offered or {}, budget.at_least(1)) or _on_a_ladder(claim, needs, budget):
        return True
    point = example(needs.conditions, needs.integers, budget)
    return point is not None and needs.met_at(point, budget.at_least(1))


def _assorted(claim: Claim, ladder: Ladder) -> list[Point]:
    """The smallest points, in an order that does not dwell on one size."""
    points = [point for point in Points(claim).on(ladder) if point["K"] <= MOST_ARMS][:MOST_POINTS]
    return random.Random(0).sample(points, len(points))


def _on_a_ladder(claim: Claim, needs: Requirements, budget: Budget) -> bool:
    ladders = () if claim.algorithm is None else (TINY, FINE)
    points = (point | {"best": Fraction(0)} for ladder in ladders for point in Points(claim).on(ladder)[:50])
    return any(needs.met_at(point, budget.at_least(1)) for point in points)
