"""Random plans, and random changes to a plan. A change keeps K and T, but for `resized`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random
from typing import TypeVar

import numpy as np

from regretkit_search.plans import Floats, Manner, Phase, Plan
from regretkit_search.points import simple
from regretkit_search.repertoire import Repertoire

MAX_PHASES, MAX_TEAMS, MAX_ROWS = 12, 24, 400  # beyond which a move adds no more

Move = TypeVar("Move")


class Moves:
    def __init__(self, repertoire: Repertoire, random: Random) -> None:
        self.repertoire, self.random = repertoire, random
        self._manners = sorted(repertoire.manners)
        on_rows = {
            self._one_cost: 6,
            self._column: 3,
            self._all_costs: 1.5,
            self._reorder: 2,
            self._period: 1.5,
        }
        whole = {self._in_a_phase: sum(on_rows.values()), self._split_team: 1.5, self._recruit: 2}
        if repertoire.kind != "iid":
            whole |= {
                self._shift: 6,
                self._insert: 3,
                self._remove: 1.5,
                self._repeat: 0.5,
                self._unroll: 0.5,
            }
        if len(self._manners) > 1:
            whole[self._other_manner] = 1
        self._on_rows, self._whole = _chooser(on_rows, random), _chooser(whole, random)

    def changed(self, plan: Plan) -> Plan:
        plan = self._whole()(plan)
        return self.changed(plan) if self.random.random() < 0.3 else plan

    def some(self, most: int) -> int:
        """From 1 to `most`. Small numbers are likelier, and every scale is tried."""
        return min(int((most + 1) ** self.random.random()), max(most, 1))

    def factor(self) -> float:
        return math.exp(self.random.gauss(0, self.random.choice((0.03, 0.2, 0.2, 1))))

    def fresh(self, arms: int, horizon: int) -> Plan:
        random = self.random
        if arms > 2 and random.random() < 0.25:
            return self._rotation(arms, horizon)
        teams = min(arms, 1 + self.some(5))
        cuts = {0, arms, *(random.choice((n := self.some(arms), arms - n)) for _ in range(teams - 1))}
        sizes = np.diff(sorted(cuts))
        plan = Plan.of(sizes, self._new_phase(len(sizes), horizon))
        for _ in range(random.randrange(4) * (self.repertoire.kind != "iid")):
            plan = self._insert(plan)
        return self._other_manner(plan) if random.random() < 0.3 or self.repertoire.kind == "iid" else plan

    def _rotation(self, arms: int, horizon: int) -> Plan:
        """Equal teams take turns at one row, or at blocks of it, and then the last may go its own way."""
        teams = 1 + self.some(min(arms, MAX_TEAMS) - 1)
        row = np.where(np.arange(teams) < self.some(teams - 1), first := self._cost(), self._cost(first))
        hold = self.random.choice((1, self.some(max(1, horizon // teams))))
        loop = Phase.of([np.roll(row, turn) for turn in range(teams)], horizon)._replace(hold=hold)
        plan = Plan.of(np.diff(np.arange(teams + 1) * arms // teams), loop)
        return self._insert(plan) if self.random.random() < 0.5 else plan

    def resized(self, plan: Plan, arms: int, horizon: int) -> Plan:
        """Each phase keeps its length, or grows as T does, or as its square root."""
        if arms != plan.arms:
            plan = self._with_arms(plan, arms)
        if horizon == (old := plan.horizon):
            return plan
        random, growth, phases = self.random, horizon / old, []
        if random.random() < 0.3:
            plan = self._with_gaps(plan, float(simple(growth ** random.choice((-0.25, -0.5)))))
        common = random.choice((None, 0.5, 1))
        for phase in plan.phases:
            power = common or random.choice((0, 0.5, 1))
            power = 0 if phase.rounds <= len(phase.rows) and random.random() < 0.8 else power
            hold = (
                phase.hold
                if phase.hold == 1
                else max(1, round(phase.hold * growth ** random.choice((0, 0.5, 1))))
            )
            phases.append(phase._replace(rounds=_whole_laps(phase, phase.rounds * growth**power), hold=hold))
        longest = max(range(len(phases)), key=lambda index: phases[index].rounds)
        return plan.with_phases(_fitted(phases, horizon, longest))

    def _with_gaps(self, plan: Plan, factor: float) -> Plan:
        """In the longest phase, each cost's distance from the dearest is multiplied."""
        longest = max(plan.phases, key=lambda phase: phase.rounds)
        rows = longest.rows.copy()
        costs, dearest = rows[:, :-1], rows[:, :-1].max()
        costs[:] = dearest - ((dearest - costs) * factor).round(4)
        return plan.with_phases(
            [phase._replace(rows=rows) if phase is longest else phase for phase in plan.phases]
        )

    def _with_arms(self, plan: Plan, arms: int) -> Plan:
        sizes, random = plan.sizes, self.random
        if 0 < arms - plan.arms <= MAX_TEAMS - len(sizes) and random.random() < 0.3:
            teams = [*range(len(sizes)), *(random.randrange(len(sizes)) for _ in range(arms - plan.arms))]
            return plan.with_teams(teams, [*sizes, *[1] * (arms - plan.arms)])
        teams = sorted(random.sample(range(len(sizes)), min(arms, len(sizes))))
        alone = (sizes[teams] == 1) & (random.random() < 0.8)
        new = np.where(alone, 1, np.maximum(1, sizes[teams] * arms // plan.arms))
        new = new if new.sum() <= arms else np.ones_like(new)
        new[random.choice(np.flatnonzero(new == new.max()).tolist())] += arms - new.sum()
        return plan.with_teams(teams, new)

    def other_comparator(self, plan: Plan) -> Plan:
        """Against an entropy, the hardest u falls exponentially with the totals."""
        weights, totals = plan.weights.copy(), plan.totals()
        if self.random.random() < 0.5 and (spread := np.ptp(totals)) > 0:
            weights = plan.sizes * np.exp(
                (totals.min() - totals) / spread * 30 ** self.random.uniform(-0.5, 1)
            )
        else:
            weights[self.random.randrange(len(weights))] *= self.factor() ** 2
        return replace(
            plan, comparator=np.array([float(simple(max(x, 1e-6), 3)) for x in weights / weights.max()])
        )

    def _cost(self, old: float | None = None) -> float:
        random, (low, high) = self.random, self.repertoire.ends
        kind = random.random()
        if self.repertoire.high > high and random.random() < 0.3:  # costs have no limit
            return random.choice((low, high)) * self.some(100)
        if old is None or kind < 0.3 or (self.repertoire.grid == 1 and len(self._manners) <= 2):
            if kind < 0.8 or self.repertoire.grid == 1:
                return random.choice((low, high)) if old not in (low, high) else low + high - old
            return round(random.uniform(low, high), 1)
        if kind < 0.45:
            return round(random.uniform(low, high), 2)
        anchor = random.choice((low, high, 0))
        if kind < 0.8 and old != anchor:
            return anchor + float(simple((old - anchor) * self.factor(), 3))
        return old + float(simple(random.choice((-1, 1)) * 10 ** random.uniform(-3, 0), 1))

    def _new_phase(self, teams: int, rounds: int) -> Phase:
        count = self.random.choice((1, 1, 1, 2, 2, 3, teams))
        return Phase(
            np.array([[self._cost() for _ in range(teams + 1)] for _ in range(count)], dtype=float), rounds
        )

    def _in_a_phase(self, plan: Plan) -> Plan:
        phases = list(plan.phases)
        index = self.random.randrange(len(phases))
        phases[index] = self._on_rows()(phases[index]._replace(rows=phases[index].rows.copy()))
        return plan.with_phases(phases)

    def _columns(self, phase: Phase) -> int:
        """Those that matter."""
        has_side = self.repertoire.advice or Manner.CHASING <= phase.manner <= Manner.SEESAW
        return int(phase.rows.shape[1] - 1 + has_side)

    def _stretch(self, rows: Floats) -> Floats:
        length = self.some(len(rows)) + (self.random.random() < 0.5)
        start = max(0, self.random.randrange(1 - length, len(rows)))
        return rows[start : start + length]

    def _one_cost(self, phase: Phase) -> Phase:
        place = self.random.randrange(len(phase.rows)), self.random.randrange(self._columns(phase))
        phase.rows[place] = self._cost(phase.rows[place])
        return phase

    def _column(self, phase: Phase) -> Phase:
        random, rows = self.random, self._stretch(phase.rows)
        team, other = (random.randrange(self._columns(phase)) for _ in range(2))
        match random.randrange(5):
            case 0:
                rows[:, team] = self._cost(rows[0, team])
            case 1:
                rows[:, team] = rows[:, other]
            case 2:
                rows[:, [team, other]] = rows[:, [other, team]]
            case 3:  # make a team pay sooner or later
                rows[[0, -1], team] = rows[[-1, 0], team]
            case _:
                rows[:, team] = np.roll(rows[:, team], random.choice((1, -1)))
        return phase

    def _all_costs(self, phase: Phase) -> Phase:
        """Entries that are equal stay so."""
        costs, random = phase.rows[:, :-1], self.random
        match random.randrange(4):
            case 3:
                costs[:] = costs.round(random.randrange(2))
            case 0:
                old = costs[random.randrange(len(costs)), random.randrange(costs.shape[1])]
                costs[costs == old] = self._cost(old)
            case 1:
                anchor = random.choice(self.repertoire.ends)
                costs[:] = anchor + (costs - anchor) * float(simple(self.factor() ** 2))
            case _:
                costs += self._cost(costs.min()) - random.choice((costs.min(), costs.max()))
        return phase

    def _reorder(self, phase: Phase) -> Phase:
        rows, step = self._stretch(phase.rows), self.random.choice((1, 2, -1, -2))
        if len(phase.rows) == 1:
            return self._one_cost(phase)
        if self.random.random() < 0.5:
            rows[:] = np.roll(rows, step, axis=0)
        else:  # play one or two rounds twice, at the expense of others
            view = rows[:: 1 if step > 0 else -1]
            view[abs(step) :] = view[: -abs(step)].copy()
        return phase

    def _period(self, phase: Phase) -> Phase:
        random, rows = self.random, phase.rows
        place, kind = random.randrange(len(rows)), random.random()
        if kind < 0.35 and len(rows) > 1:
            longest = max(1, phase.rounds // len(rows))
            return phase._replace(
                hold=random.choice((self.some(longest), max(1, round(phase.hold * self.factor()))))
            )
        if (kind < 0.6 and len(rows) > 1) or len(rows) >= MAX_ROWS:
            return phase._replace(rows=np.delete(rows, place, axis=0))
        rows = np.insert(rows, random.randrange(len(rows) + 1), self._turned(rows[place : place + 1]), axis=0)
        return phase._replace(rows=rows) if kind < 0.85 else self._one_cost(phase._replace(rows=rows))

    def _turned(self, rows: Floats) -> Floats:
        """With the teams' parts handed on."""
        teams = rows.shape[1] - 1
        return rows[:, [*np.roll(np.arange(teams), self.random.randrange(teams)), teams]]

    def _shift(self, plan: Plan) -> Plan:
        """Rounds move from one phase to another."""
        if len(plan.phases) == 1:
            return self._insert(plan)
        phases, random = list(plan.phases), self.random
        index, other = random.sample(range(len(phases)), 2)
        index, other = (other, index) if phases[other].rounds < phases[index].rounds else (index, other)
        phase = phases[index]
        rounds = phase.rounds * self.factor() + random.choice((-1, 1)) * random.choice((1, len(phase.rows)))
        phases[index] = phase._replace(
            rounds=_whole_laps(phase, rounds) if random.random() < 0.7 else round(rounds)
        )
        return plan.with_phases(_fitted(phases, plan.horizon, other))

    def _insert(self, plan: Plan) -> Plan:
        if len(plan.phases) >= MAX_PHASES:
            return self._remove(plan)
        phases, random, horizon = list(plan.phases), self.random, plan.horizon
        model = random.choice(phases)
        new = self._new_phase(len(plan.sizes), self.some(horizon))
        if random.random() < 0.4:
            new = model._replace(
                rows=self._turned(model.rows), rounds=random.choice((model.rounds, new.rounds))
            )
        place = random.randrange(len(phases) + 1)
        if place < len(phases) and random.random() < 0.3:
            early = _whole_laps(phases[place], phases[place].rounds * random.random())
            phases[place : place + 1] = [
                phases[place]._replace(rounds=n) for n in (early, phases[place].rounds - early)
            ]
            place += 1
        longest = max(range(len(phases)), key=lambda index: phases[index].rounds)
        phases.insert(place, new)
        return plan.with_phases(_fitted(phases, horizon, longest + (longest >= place)))

    def _remove(self, plan: Plan) -> Plan:
        phases, random = list(plan.phases), self.random
        moved = phases.pop(random.randrange(len(phases)))
        if not phases or random.random() < 0.25:
            phases.insert(random.randrange(len(phases) + 1), moved)
        return plan.with_phases(_fitted(phases, plan.horizon, random.randrange(len(phases))))

    def _repeat(self, plan: Plan) -> Plan:
        """The whole plan at half its length, twice over."""
        if 2 * len(plan.phases) > MAX_PHASES:
            return self._remove(plan)
        halves = [phase._replace(rounds=_whole_laps(phase, phase.rounds / 2)) for phase in plan.phases]
        turn = self._turned(np.arange(len(plan.sizes) + 1.0)[np.newaxis])[0].astype(int)
        phases = halves + [phase._replace(rows=phase.rows[:, turn]) for phase in halves]
        return plan.with_phases(_fitted(phases, plan.horizon, len(phases) - 1))

    def _unroll(self, plan: Plan) -> Plan:
        """A short plan is written out, so that any one round can change."""
        if plan.horizon > MAX_ROWS or plan.manner != Manner.FIXED:
            return self._shift(plan)
        return plan.unrolled()

    def _other_manner(self, plan: Plan) -> Plan:
        phases = list(plan.phases)
        index = self.random.randrange(len(phases))
        phases[index] = phases[index]._replace(manner=self.random.choice(self._manners))
        return plan.with_phases(phases)

    def _split_team(self, plan: Plan) -> Plan:
        sizes = plan.sizes.tolist()
        team = self.random.choices(range(len(sizes)), [math.log(size) + 1e-9 for size in sizes])[0]
        if sizes[team] == 1 or len(sizes) >= MAX_TEAMS:
            return self._recruit(plan)
        part = self.random.choice((self.some(sizes[team] - 1), sizes[team] // 2))
        sizes[team : team + 1] = self.random.sample([part, sizes[team] - part], 2)
        return self._in_a_phase(plan.with_teams([*range(team + 1), *range(team, len(plan.sizes))], sizes))

    def _recruit(self, plan: Plan) -> Plan:
        """Arms move from one team to another, or two teams change places."""
        sizes, teams = plan.sizes.copy(), np.arange(len(plan.sizes))
        giver, taker = (self.random.randrange(len(sizes)) for _ in range(2))
        if self.random.random() < 0.25:
            teams[[giver, taker]] = taker, giver
        else:
            moved = self.some(int(sizes[giver]))
            sizes[giver] -= moved
            sizes[taker] += moved
        teams = teams[sizes[teams] > 0]
        return plan.with_teams(teams, sizes[teams])


def _chooser(weights: dict[Move, float], random: Random) -> Callable[[], Move]:
    moves, ends = list(weights), list(accumulate(weights.values()))
    return lambda: random.choices(moves, cum_weights=ends)[0]


def _whole_laps(phase: Phase, rounds: float) -> int:
    """About so many rounds, ending at the same place in a lap as the phase does."""
    lap = len(phase.rows) * phase.hold
    if min(rounds, phase.rounds) < 2 * lap:
        return max(0, round(rounds))
    return phase.rounds + lap * round((rounds - phase.rounds) / lap)


def _fitted(phases: Sequence[Phase], horizon: int, elastic: int) -> list[Phase]:
    """One phase takes up the slack, and the end is cut off if that is not enough."""
    lengths = [max(0, phase.rounds) for phase in phases]
    lengths[elastic] = max(0, lengths[elastic] + horizon - sum(lengths))
    ends = [min(end, horizon) for end in accumulate(lengths, initial=0)]
    return [
        phase._replace(rounds=end - start)
        for phase, (start, end) in zip(phases, pairwise(ends), strict=True)
        if end > start
    ]
