"""A rule that feeds its play back into its state, certified along a run that was made in floats.

Balls forget that errors cancel, and so lose up to a bit in each round. Here the error e of the float state
obeys e' = J e + r. For many rounds at once, `Linearised` gives J and bounds |r_i| <= d_i, which hold while e
stays in a tube. The error is kept in an ellipsoid, (v.e)**2 <= W * v P v for every v, which a linear map does
not inflate: by Cauchy-Schwarz, P' = J P J^T + diag(d) and W' = W + sum(d) will do. The cost so far is one
more entry of e.
"""

from itertools import pairwise

import numpy as np
from flint import arb

from regretkit_reference.algorithms import Program, Tuned
from regretkit_reference.arithmetics.floating import Floating
from regretkit_reference.arithmetics.linearising import Linearising, can_linearise
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, Misplay, Undefined
from regretkit_reference.formula.vocabulary import RESCALED, SHARES, is_vector
from regretkit_reference.instance import Table
from regretkit_reference.numbers import Functions, Real, Reals, precision
from regretkit_reference.numbers.batch import LONG, SLACK, Batch
from regretkit_reference.numbers.limbs import split
from regretkit_reference.numbers.linearised import Array, Linearised
from regretkit_reference.shortcuts.arrays import value_of_limbs
from regretkit_reference.shortcuts.players import ARRAY_RADIUS, TRIAL_BITS, PlainPlayer

OPENING = 128  # rounds that balls play at a time, until the ties of the start are over
FEWEST_ROUNDS = 1000  # before which more bits are as quick
MOST_ENTRIES = 128  # of the state; a round takes their cube in time

_PIECE_CELLS = 2**17  # slopes of one number
_ROOM = 8  # how many times wider than the error so far a tube is
_NARROWEST = 2.0**-40


def can_shadow(tuned: Tuned, table: Table) -> bool:
    program = tuned.program(table.arms, table.horizon)
    long = table.horizon >= max(FEWEST_ROUNDS, OPENING * len(table.blocks) / 4)
    small = 0 < sum(_sizes(program)) <= MOST_ENTRIES
    return tuned.game == "full" and long and small and can_linearise(program.traits.functions)


def shadowed_cost(tuned: Tuned, table: Table, budget: Budget) -> tuple[Real, Reals]:
    """The learner's cost, and each arm's total."""
    with precision(TRIAL_BITS):
        player = PlainPlayer(tuned, table, budget)
    longest = _PIECE_CELLS // (table.arms * sum(_sizes(player.program)))
    shadow, cost = None, Real.of(0)
    for block in table.blocks:
        start = 0
        while start < block.rounds:
            cells = block.stretch(
                start, min(start + (max(longest, OPENING) if shadow else OPENING), block.rounds)
            )
            start += len(cells)
            if shadow:
                cost += shadow.play(cells, block.denominator)
                continue
            try:
                trial = _Shadow(player)
                cost, shadow = cost + trial.play(cells, block.denominator), trial
            except Imprecise:
                with precision(TRIAL_BITS):
                    cost += player.one_by_one(cells, block.denominator)
    return cost + Real(arb(0, shadow.errors[-1] if shadow else 0)), player.totals.reals()


def _sizes(program: Program) -> list[int]:
    return [program.arms if is_vector(name) else 1 for name in program.lowered.state]


class _Guide(Floating):
    """Its run is only a guess, so it takes no care over ties. It scales weights as `Linearising` does."""

    def functions(self, jumps: bool) -> Functions:
        functions = super().functions(jumps=False)
        return {**functions, RESCALED: functions[SHARES]}


class _Shadow:
    """It takes over from a player, and keeps that player's count of rounds and totals."""

    def __init__(self, player: PlainPlayer) -> None:
        if player.played < OPENING:
            raise Imprecise("the first rounds magnify errors most")
        self.player, self.sizes = player, _sizes(player.program)
        sizes = player.table.arms, player.table.horizon
        self.guide = player.tuned.start(*sizes, _Guide(kind=LONG))
        self.model = player.tuned.start(*sizes, Linearising())
        names = zip(player.program.lowered.state, player.now.state, strict=True)
        values = [x / x.sum() if name in player.traits.scale_free and x.sum() > 0 else x for name, x in names]
        entries = [Linearised.of(entry) for x in values for entry in (x if isinstance(x, Reals) else [x])]
        self.state = np.array([entry.centre.item() for entry in entries], LONG)
        self.errors = np.array([*(entry.reach.item() for entry in entries), 0])  # bounds on e's entries
        self.shape, self.weight = np.diag(self.errors), self.errors.sum() * SLACK  # P and W
        self._widest = self.errors

    def play(self, cells: Array, denominator: int) -> Real:
        """The cost of the float run, whose error is in `errors`. If it raises, the player has not moved."""
        player, limbs = self.player, split(cells, denominator, self.player.advice)
        costs, cost = value_of_limbs(limbs, LONG), Real.of(0)
        try:
            with np.errstate(all="ignore"):
                states, done = self._guessed(costs.array), 0
                while done < len(cells):
                    player.budget.check()
                    paid = self._confirmed(
                        states[:, done:], costs.runs(slice(done, None)), player.played + done
                    )
                    cost, done = cost + Batch.rounded(paid).total(), done + len(paid)
        except (Misplay, Undefined):
            raise Imprecise("only a single round can say where a rule is undefined") from None
        self.state = states[:, -1]
        player.count(limbs)
        return cost

    def _guessed(self, costs: Array) -> Array:
        """A column for the state going into each round, and one for the state after the last."""
        parts = np.split(self.state[:, np.newaxis], np.cumsum(self.sizes)[:-1])
        learner = self.guide.at(tuple(parts), float(self.player.played + 1))
        states = np.empty((len(self.state), costs.shape[1] + 1), LONG)
        states[:, 0], rows = self.state, np.split(states, np.cumsum(self.sizes)[:-1])
        for index in range(costs.shape[1]):
            learner = learner.after(costs[:, index : index + 1])
            for row, value in zip(rows, learner.state, strict=True):
                row[:, index + 1 : index + 2] = value
        return states

    def _confirmed(self, states: Array, costs: Batch, played: int) -> Array:
        """The float costs of the first rounds, up to the one after which the error leaves a fresh tube."""
        ends = np.cumsum([0, *self.sizes])
        widest = np.maximum.reduceat(self._widest, ends).repeat([*self.sizes, 1])
        radii = 2.0 ** np.ceil(np.log2(np.maximum(_ROOM * widest, _NARROWEST)))
        paid, maps, noise = self._linearised(states, costs, played, radii)
        count, entries = noise.shape
        weights = (self.weight + np.append(0, noise.sum(axis=1)).cumsum()) * SLACK
        # In the tube |P_ij| <= radii_i radii_j / W, which bounds the rounding of J P J^T.
        rounding = (entries + 2) ** 2 * 2.0**-50 * (np.abs(maps) @ radii) ** 2 / weights[:-1, np.newaxis]
        shapes = np.zeros((count + 1, entries, entries))
        shapes[0] = self.shape
        shapes.reshape(count + 1, -1)[1:, :: entries + 1] = (noise + rounding) * SLACK
        for index, forward in enumerate(maps):
            shapes[index + 1] += forward @ shapes[index] @ forward.T
        inside = (np.abs(shapes) * weights[:, None, None] * SLACK <= np.outer(radii, radii)).all(axis=(1, 2))
        good = count if inside.all() else int(inside.argmin())
        errors = (
            np.sqrt(np.diagonal(shapes[: good + 1], axis1=1, axis2=2) * weights[: good + 1, None]) * SLACK
        )
        self.shape, self.weight, self.errors, self._widest = (
            shapes[good],
            weights[good],
            errors[-1],
            errors.max(axis=0),
        )
        if not (good and self.errors[-1] < ARRAY_RADIUS * self.player.table.horizon):
            raise Imprecise("the rule magnifies rounding errors")
        return paid[:good]

    def _linearised(
        self, states: Array, costs: Batch, played: int, radii: Array
    ) -> tuple[Array, Array, Array]:
        """For each round: the float cost, J, and d. They hold while the state's error is within `radii`."""
        count, entries = costs.array.shape[1], len(self.state)
        tube, ends = np.diag(radii[:-1])[:, :, np.newaxis], np.cumsum([0, *self.sizes])
        state = tuple(
            Linearised(states[start:stop, :-1], tube[:, start:stop], np.zeros((1, 1)))
            for start, stop in pairwise(ends)
        )
        when = (
            played + 1 if self.player.program.time_free else Batch.integers(np.arange(count)) + (played + 1)
        )
        learner, row = self.model.at(state, when), Linearised.of(costs)
        results = [*learner.after(row).state, (learner.distribution() * row).sum()]
        maps, noise = np.zeros((count, entries + 1, entries + 1)), np.empty((count, entries + 1))
        maps[:, -1, -1], targets = 1, np.vstack([states[:, 1:], results[-1].centre])
        for start, size, result in zip(ends, [*self.sizes, 1], results, strict=True):
            rows = slice(start, start + size)
            maps[:, rows, :-1] = result.slopes.T / radii[:-1]
            noise[:, rows] = (
                (np.abs(result.centre - targets[rows]).astype(np.float64) + result.rest) * SLACK
            ).T
        return targets[-1], maps, noise
