"""Rules with the trait `steady`, on a repeated block. Their answer to each row changes only now and then."""

from collections import defaultdict
from functools import partial
from typing import Any

from regretkit_reference.algorithms import Voter
from regretkit_reference.errors import Imprecise
from regretkit_reference.instance import Block
from regretkit_reference.numbers import Real, Reals, bare
from regretkit_reference.shortcuts.players import TablePlayer, exact_rows, paid, row_costs
from regretkit_reference.shortcuts.stretches import in_pieces


def steady_cost(player: TablePlayer, block: Block) -> Real:
    totals, cost = player.totals.reals(), Real.of(0)
    slopes, passes = block.sums(player.advice).reals(), block.repeat
    for row in exact_rows(block.cells, block.denominator):
        piece = partial(_piece, player, totals, slopes, row)
        cost += in_pieces(passes, passes, piece, 1, piece, player.budget)
        totals += row_costs(row, player.advice)
    return cost


def _piece(player: TablePlayer, totals: Reals, slopes: Reals, row: Reals, start: int, stop: int) -> Real:
    first, last = (player.start.leap(totals + slopes * passes, 0) for passes in (start, stop - 1))
    if isinstance(first, Voter):
        steady = stop == start + 1 or _same_vote(first.weights(), last.weights(), slopes, row)
    else:
        # Totals move in straight lines, so an arm that leads at both ends leads in between.
        steady = first.distribution().key() == last.distribution().key()
    if not steady:
        raise Imprecise("the learner may change its mind")
    return paid(first, row, player.advice) * (stop - start)


def _same_vote(first: Any, last: Any, slopes: Reals, row: Reals) -> bool:
    """Whether the margin keeps its sign in between.

    While no weight becomes or stops being 0, each is multiplied in every pass by a factor that depends only
    on its slope. So the ratio of the margins of two sets of experts, each of one slope, is monotone.
    """
    if [weight == 0 for weight in first.values] != [weight == 0 for weight in last.values]:
        return False
    teams = defaultdict(list)
    for expert, slope in enumerate(slopes.key() or ()):
        teams[slope].append(expert)
    margins = [(_margin(first, row, team), _margin(last, row, team)) for team in teams.values()]
    margins = [ends for ends in margins if ends[0].exact != 0]
    if not margins:
        return True
    largest = max(margins, key=lambda ends: abs(bare.ball(ends[0].value).mid()))
    ratios = [(early / largest[0], late / largest[1]) for early, late in margins]
    low = sum((early.min(late) for early, late in ratios), Real.of(0))
    high = sum((early.max(late) for early, late in ratios), Real.of(0))
    return low > 0 or high < 0 or low == high == 0


def _margin(weights: Reals, row: Reals, team: list[int]) -> Real:
    signs = Reals(2 * row.values[expert] - 1 for expert in team)
    return Reals(weights.values[expert] for expert in team).dot(signs)
