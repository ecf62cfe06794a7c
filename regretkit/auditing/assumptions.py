"""Whether a claim makes sense: something meets its assumptions, and its formulas are defined there."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from regretkit.auditing import small_games
from regretkit.auditing.search_record import SearchRecord
from regretkit_proofs.kernel import Rejected, real
from regretkit_proofs.prover import derive, example
from regretkit_reference.claim import LOWER_BOUNDS, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, Misplay, Undecided, Undefined
from regretkit_reference.formula import Call, Comparison, Term, evaluate, parse_comparison, parse_conditions
from regretkit_search.points import COARSE, FINE, TINY, Point, Points, described, size

PLAY_SECONDS, PLAYED_CELLS = 1, 18  # for trying a rule before its claim is examined

Search = Callable[[tuple[Comparison, ...], frozenset[str], Budget], Point | None]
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


def _meets(conditions: tuple[Comparison, ...], values: Point) -> bool:
    try:
        return all(real.holds_at(each, values, Budget.of(1)) for each in conditions)
    except (Undefined, Undecided):
        return False


def check_defined(claim: Claim) -> None:
    """A rate or a bound with no value at some K or T is a slip in the claim file, and not a false theorem."""
    if claim.algorithm is None:
        return
    points, sides = Points(claim), (claim.goal.left, claim.goal.right)
    outermost = [part for side in sides for part in _free_of_quantities(side, claim)]
    for point in points.on(TINY) + points.on(COARSE):
        if not _meets(claim.conditions, point):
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
    if claim.rule is not None and claim.known_as is None:
        _check_play(claim, points)


def _check_play(claim: Claim, points: Points) -> None:
    """A rule of the user's own may go wrong in some run, which the searches in floats would pass over."""
    budget = Budget.of(PLAY_SECONDS)
    for point in points.on(small_games.SMALL):
        if budget.spent or size(point) > PLAYED_CELLS or not _meets(claim.conditions, point):
            continue
        try:
            for game in small_games.probing_games(claim, point):
                small_games.values_at(small_games.witness_of(claim, point, game), budget)
        except Misplay as error:
            advice = f"If the claim is not meant to cover that run, {_advice(point)}"
            raise Misplay(f"{error}\n{advice}") from None


def _free_of_quantities(formula: Term, claim: Claim) -> list[Term]:
    """The largest parts that have a value before any game is played."""
    if not claim.quantities(formula):
        return [formula]
    arguments = formula.arguments if isinstance(formula, Call) else ()
    return [part for argument in arguments for part in _free_of_quantities(argument, claim)]


def _evaluate_parameters(claim: Claim, point: Point) -> None:
    if claim.rule is not None and claim.rule.parameters:
        program = claim.tuned(point).program(int(point["K"]), int(point["T"]))
        for t in (1, program.horizon):
            program.round(t)


def _advice(point: Point) -> str:
    if ones := [name for name, value in point.items() if name in ("K", "T") and value == 1]:
        return f'add an assumption that rules this out, such as given = ["{ones[0]} >= 2"]'
    return "add an assumption to `given` that rules this out"


def satisfiable(claim: Claim, budget: Budget, offered: Point | None = None) -> bool:
    """True if something is shown to meet the assumptions, and an error if nothing can.

    A point that `example_for` once gave may be offered, to save the search.
    """

    def search(given: tuple[Comparison, ...], integers: frozenset[str], budget: Budget) -> Point | None:
        names = {name for each in given for name in each.symbols()}
        if offered is not None and names <= offered.keys():
            whole = all(offered[name].denominator == 1 for name in names & integers)
            if whole and _meets(given, offered):
                return offered
        return example(given, integers, budget)

    if _exhibited(claim, budget.share(1 / 2), search):
        return True
    known = " and ".join(filter(None, (_ORDER, _RANGES.get(claim.costs))))
    given = claim.conditions + claim.premises + (parse_conditions(known) if claim.premises else ())
    if (certificate := derive(_FALSE, given, claim.integers, budget)) is None:
        return False
    try:
        real.check(certificate, _FALSE, given, claim.integers)
    except Rejected:
        return False
    ranges = [str(each) for each in claim.assumptions if each not in claim.given]
    implied = f" (along with {', '.join(ranges)}, for integers K and T)" if ranges else ""
    raise InputError(f"nothing satisfies the assumptions {', '.join(map(str, claim.given))}{implied}")


def example_for(claim: Claim, budget: Budget) -> Point | None:
    """A point that meets the assumptions, if `satisfiable` would have to search for one."""
    found: list[Point | None] = [None]

    def search(given: tuple[Comparison, ...], integers: frozenset[str], budget: Budget) -> Point | None:
        found.append(example(given, integers, budget))
        return found[-1]

    with suppress(Undecided):
        _exhibited(claim, budget, search)
    return found[-1]


def _exhibited(claim: Claim, budget: Budget, search: Search) -> bool:
    if claim.algorithm is None:
        point = search(claim.conditions, frozenset(), budget) if claim.given else {}
        return point is not None and _meets(claim.conditions, point)
    premises = () if claim.algorithm in LOWER_BOUNDS else claim.premises
    if premises and claim.quantities(*premises) != {"best"}:
        games = islice(small_games.candidates(SearchRecord(claim)), small_games.GAMES)
        return any(small_games.values_at(game, budget) for game in games if not budget.spent)
    # Any total from 0 to T can be the best arm's: give every arm that total.
    given, integers = claim.conditions + premises + parse_conditions("0 <= best <= T"), claim.integers
    # No rational value meets c == sqrt(2), so such a variable is written out.
    definitions = Claim(_FALSE, given).definitions
    if definitions.keys() <= claim.own_variables:
        given = tuple(each.substitute(definitions) for each in given)
    for ladder in (TINY, FINE):
        if any(_meets(given, point | {"best": Fraction(0)}) for point in Points(claim).on(ladder)[:50]):
            return True
    point = search(given, integers | ({"best"} if claim.game == "advice" else set()), budget)
    return point is not None and _meets(given, point)
