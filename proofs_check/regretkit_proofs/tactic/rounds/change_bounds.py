"""Upper bounds on a potential's change in one round, in terms whose totals a claim can name."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from regretkit_proofs.kernel.language import K
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import COST, LOSS, at_most, is_named, outwardly_swapped, total
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, Item
from regretkit_proofs.tactic.rounds import adaptive_rates, curves, fitting
from regretkit_proofs.tactic.rounds.arm_sums import slope
from regretkit_proofs.tactic.rounds.chain_links import BoundingMove, in_terms_of_the_play
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Term
from regretkit_reference.formula.algebra import ONE, ZERO

MAX_DEPTH, MAX_CHOICES, TURN = 5, 30, 3


class ChangeBound(NamedTuple):
    bound: Term
    proof: Callable[[], CitedFact]


def change_bounds(rewriter: Rewriter, x: Term, depth: int = MAX_DEPTH) -> Iterator[ChangeBound]:
    """x is simplified. Bound its first curved part in each way, and then go on; in the end, fit the rest."""
    each_place = (list(curves.moves(rewriter, x, place)) for place in curves.places(rewriter, x))
    moves = next(filter(None, each_place), None) or list(in_terms_of_the_play(rewriter, x))
    moves = moves or list(adaptive_rates.moves(rewriter, x))
    # A move that only rewrites, in terms of p, may hide a plain bound on a change that has no rate in it.
    ways = [_after(rewriter, x, move, depth - 1) for move in moves if depth]
    if not moves or (moves[0].bound == x and list(fitting.groups(rewriter.work, x)) == [ONE]):
        yield from _fitted(rewriter, x)
    elif [each.bound for each in moves] == [x]:
        ways.append(_fitted(rewriter, x))
    yield from in_turn(ways, TURN)


def in_turn(ways: list[Iterator[Item]], turn: int) -> Iterator[Item]:
    """A few from each, since one way may have many results that are all too large."""
    while ways:
        way, count = ways.pop(0), 0
        for found in islice(way, turn):
            count += 1
            yield found
        ways += [way] * (count == turn)


def _after(rewriter: Rewriter, x: Term, move: BoundingMove, depth: int) -> Iterator[ChangeBound]:
    rewriter.work.proof.budget.check()
    with suppress(*DEAD_ENDS):
        after = move.rewriter or rewriter
        for rest in change_bounds(after, after.simplified(move.bound), depth):
            yield ChangeBound(rest.bound, partial(_chained, after, x, move, rest))


def _chained(rewriter: Rewriter, x: Term, move: BoundingMove, rest: ChangeBound) -> CitedFact:
    return rewriter.combine(at_most(x, rest.bound), move.reason, [(ONE, rest.proof()), *move.proof()])


def _fitted(rewriter: Rewriter, x: Term) -> Iterator[ChangeBound]:
    work, groups = rewriter.work, fitting.groups(rewriter.work, x)

    def proof(bounds: tuple[Term, ...], whole: Term) -> CitedFact:
        pairs = zip(groups.items(), bounds, strict=True)
        parts = [(rate, work.show(at_most(part, bound))) for (rate, part), bound in pairs if bound != part]
        return rewriter.combine(at_most(x, whole), "bound each term", parts)

    for bounds in islice(product(*(fitting.options(work, part) for part in groups.values())), MAX_CHOICES):
        whole = work.algebra.normal(total(rate * bound for rate, bound in zip(groups, bounds, strict=True)))
        yield ChangeBound(whole, partial(proof, bounds, whole))


def to_second_order(rewriter: Rewriter, x: Term) -> Iterator[ChangeBound]:
    """A rate times the round's regret, and a multiple of its square. The largest are the easiest to show."""
    work, algebra = rewriter.work, rewriter.algebra
    units = (
        (ONE, K, *work.features, LOSS, COST)
        if work.claim.game == "bandit"
        else (ONE, *work.features, LOSS, COST)
    )
    for rate in dict.fromkeys(_slopes(rewriter, x)):
        for unit, multiple in product(units, reversed(fitting.MULTIPLES)):
            goal = at_most(x, algebra.normal(rate * (COST - LOSS) + multiple * rate**2 * unit))
            if work.samples.holds(goal):
                opened = rewriter.also([unnamed(unit)] if is_named(unit) else [])
                yield ChangeBound(goal.right, partial(by_rewriting, opened, goal))


def _slopes(rewriter: Rewriter, x: Term) -> Iterator[Term]:
    """Of x in the arm's cost, where all the costs are 0, and where they are all 1."""
    samples = rewriter.work.samples
    for end in (ZERO, ONE):
        with suppress(*DEAD_ENDS):
            rate = rewriter.simplified(outwardly_swapped(slope(x, COST), {COST: end, LOSS: end}))
            if samples.is_sure(rate) and samples.is_positive(rate):
                yield rate
