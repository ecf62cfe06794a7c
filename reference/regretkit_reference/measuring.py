"""The certified outcome of an algorithm on an instance, by the quickest method that fits."""

from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Program, Tuned, first_learner, library_name
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError, Misplay, Undecided
from regretkit_reference.games.rounds import NOT_BINARY, check_advice, expected, rounds
from regretkit_reference.instance import Block, Mixture, Table
from regretkit_reference.numbers import Enclosure, Real, Reals
from regretkit_reference.numbers.limbs import chunk_rows
from regretkit_reference.outcome import Outcome
from regretkit_reference.shortcuts.stretches import in_pieces
from regretkit_reference.shortcuts.tables import table_cost

_SHOWN_ROUNDS = 1000
_TRIED_ARMS, _TRIED_ROUNDS = 64, 100


def measure(tuned: Tuned, adversary: Adversary, budget: Budget = UNLIMITED) -> Outcome:
    """Balls at the working precision, which narrow as `refine` raises it. May raise `OutOfReach`.

    At the first precision a large game runs on float arrays, and its balls are up to 1e-10 * T wide.
    """
    try:
        return _measured(tuned, adversary, budget)
    except Misplay:
        # If it goes wrong early, the rule as written fails too, and says so in its author's own names.
        _play_as_written(tuned, adversary, budget)
        raise


def try_out(tuned: Tuned, arms: int, horizon: int, budget: Budget) -> None:
    """Refuse a rule that goes wrong early, in its own words, and even where a value would need no run."""
    if horizon and arms <= _TRIED_ARMS and library_name(tuned.rule) is None:
        advice = tuned.game == "advice"
        # The last arm never loses, so that the rule may count on a perfect one.
        rows = [[int(arm % 2 == turn and arm < arms - 1) for arm in range(arms + advice)] for turn in (0, 1)]
        table = Table.of(Block.of(rows, horizon // 2), Block.of(rows[:1], horizon % 2), advice=advice)
        branching = 1 if arms > 4 else 4  # a bandit's paths multiply in each round
        _play_as_written(tuned, table, budget, branching if tuned.game == "bandit" else _TRIED_ROUNDS)


def _play_as_written(tuned: Tuned, adversary: Adversary, budget: Budget, count: int = _SHOWN_ROUNDS) -> None:
    program = Program.as_written(tuned.rule, tuned.parameters, adversary.arms, adversary.horizon)
    with suppress(Undecided):
        for _ in islice(rounds(first_learner(program), adversary, budget.share(1, 1)), count):
            pass


def _measured(tuned: Tuned, adversary: Adversary, budget: Budget) -> Outcome:
    check_advice(tuned.game, adversary)
    if isinstance(adversary, Table):
        cost, totals = _on_table(tuned, adversary, budget)
        best_arm = totals.argmin()
        return Outcome(cost, totals[best_arm], totals[best_arm], best_arm)
    if isinstance(adversary, Mixture):
        return _mixed(tuned, adversary, budget)
    # A plain table need not load these.
    from regretkit_reference.shortcuts.independent import independent_outcome
    from regretkit_reference.strategies.equaliser import Equaliser

    if isinstance(adversary, Equaliser):
        # The outcome needs no learner, but a bad parameter or rule is still bad input.
        _check_rounds(tuned.program(adversary.arms, adversary.horizon), budget)
        try_out(tuned, adversary.arms, adversary.horizon, budget)
        return adversary.outcome(budget)
    if tuned.game != "bandit" and adversary.kind == "iid":
        return independent_outcome(tuned, adversary, budget)
    return expected(tuned.start(adversary.arms, adversary.horizon), adversary, budget)


def _check_rounds(program: Program, budget: Budget) -> None:
    def check(when: int | Real) -> Real:
        program.round(when)
        return Real.of(0)

    def throughout(start: int, stop: int) -> Real:
        return check(Real.of(Enclosure(Fraction(start + 1), Fraction(stop))))

    count = min(program.horizon, 1) if program.time_free else program.horizon
    in_pieces(count, count, throughout, 1, lambda _, t: check(t), budget)


def _mixed(tuned: Tuned, adversary: Mixture, budget: Budget) -> Outcome:
    cost = best = Real.of(0)
    means = Reals.of([0] * adversary.arms)
    for chance, table in adversary.parts:
        paid, totals = _on_table(tuned, table, budget)
        cost, best, means = cost + chance * paid, best + chance * totals.min(), means + totals * chance
    return Outcome(cost, best, means.min())


def _on_table(tuned: Tuned, table: Table, budget: Budget) -> tuple[Real, Reals]:
    if tuned.game == "advice":
        _check_binary(table)
    if tuned.game != "bandit" or tuned.program(table.arms, table.horizon).traits.deterministic:
        return table_cost(tuned, table, budget)
    from regretkit_reference.shortcuts.paths import paths_cost

    return paths_cost(tuned, table, budget)


def _check_binary(table: Table) -> None:
    rows = chunk_rows(table.arms)
    for block in table.blocks:
        for start in range(0, len(block.cells), rows):
            cells = block.cells[start : start + rows]
            if not np.all((cells == 0) | (cells == block.denominator)):
                raise InputError(NOT_BINARY)
