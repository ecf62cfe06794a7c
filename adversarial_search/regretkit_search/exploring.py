"""One lane of the search. It takes turns at a few tactics, which share the best trials so far."""

import math
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from random import Random

from regretkit_reference.claim import SIZES
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, OutOfTime, Undecided
from regretkit_search.confirming import confirmation_price
from regretkit_search.elites import Elites, cell_of
from regretkit_search.floating.leaping import can_leap
from regretkit_search.gap import BARRED
from regretkit_search.moves import Moves
from regretkit_search.openings import Circumstances, try_openings
from regretkit_search.outvoting import outvoted
from regretkit_search.plans import Manner, Phase, Plan
from regretkit_search.points import COARSE, FINE, TINY, Point, Points, size
from regretkit_search.polishing import ascended, beamed
from regretkit_search.problem import Problem, ScoredPlan
from regretkit_search.scoring import OVERHEAD, Scorer
from regretkit_search.strides import Stride, after, random_stride, tightened

SHARES = {"survey": 0.2, "improve": 0.3, "transfer": 0.25, "restart": 0.17, "polish": 0.08}  # of the work
# Where trials are sampled a climb is slow, and the sizes matter more than the details.
SAMPLED_SHARES = {"survey": 0.1, "improve": 0.3, "transfer": 0.53, "restart": 0.07}
CLIMB = 0.04  # seconds, unless it is still gaining or its trials are dear
FEWEST_STEPS = 5  # of a climb, after its last gain
FEWEST_RUNS, MOST_RUNS = 8, 256
TINY_TABLES, TINY_CELLS = 12, 6  # random tables that the survey adds to the openings, in the smallest games
OUTVOTED_HORIZON = 10**4
MAX_DOUBTS, DOUBTED_CELLS = 12, 10**4
SURVEYED = 250  # the most points that are visited before any climbing


class Explorer:
    """`patience` is the most that confirming a trial may be expected to cost."""

    def __init__(self, problem: Problem, seed: int, lane: int, patience: float) -> None:
        self.problem, self.patience = problem, patience
        self.random, self.scorer = Random(f"{seed} {lane}"), Scorer(problem, [seed, lane])
        self.points, self.elites = Points(problem.claim), Elites()
        self.doubts: list[ScoredPlan] = []  # at which the claim has no value, or a strict one is a tie
        is_random = self.scorer.draws or problem.claim.adversary == "iid"
        self.shares = SAMPLED_SHARES if is_random else SHARES
        self.trials, self.spent = 0, dict.fromkeys(self.shares, 0.0)
        first = problem.points or self.points.on(TINY) + self.points.on(COARSE)
        if not problem.points and len(first) > SURVEYED:  # several variables; the climb reaches the rest
            first = [first[at] for at in sorted(Random(seed).sample(range(len(first)), SURVEYED))]
        self.unseen = deque([] if lane else first)  # points that the survey takes in order
        self._ladder: list[Point] = []
        self._news = False

    @property
    def work(self) -> float:
        return self.scorer.work

    @property
    def moves(self) -> Moves:
        return Moves(self.scorer.repertoire, self.random)

    def advance(self, seconds: float, budget: Budget, until_broken: bool = True) -> "Explorer":
        """It stops early when it newly seems to have broken the claim."""
        self.scorer.budget, self._news, end = budget, False, self.work + seconds
        tactics = {
            "survey": self._survey,
            "improve": self._improve,
            "transfer": self._transfer,
            "restart": self._restart,
            "polish": self._polish,
        }
        with suppress(OutOfTime):
            while self.work < end and not (self._news and until_broken):
                budget.check()
                behind = min(self.shares, key=lambda name: self.spent[name] / self.shares[name])
                tactic = "survey" if self.unseen else behind
                before, counted = self.work, not self.unseen
                self.scorer.work += OVERHEAD
                tactics[tactic]()
                self.spent[tactic] += (self.work - before) * counted
        return self

    def runs(self, point: Point, plan: Plan) -> int:
        """For a first look at a plan that must be sampled. They grow as the search goes on."""
        affordable = 1e-3 / (self.scorer.price(point, plan) + 3e-7)
        return FEWEST_RUNS * math.ceil((1 + self.work / 10) * min(affordable, MOST_RUNS) / FEWEST_RUNS + 1e-9)

    def trial(self, point: Point, proposal: Plan, effort: int = 1) -> ScoredPlan:
        """Of the nearest plan that is allowed, if that is not too dear to play or to confirm."""
        scorer = self.scorer
        if (plan := scorer.repertoire.admitted(proposal)) is None:
            scorer.work += OVERHEAD / 2
            return ScoredPlan(point, proposal)
        runs, price = self.runs(point, plan) if scorer.is_sampled(plan) else 1, scorer.price(point, plan)
        if price == math.inf or self._is_too_dear(point, plan, runs, runs * price):
            scorer.work += OVERHEAD / 2
            return ScoredPlan(point, plan)
        trial = scorer.trial(point, plan, runs * effort)
        self.trials += 1
        is_tie = trial.score == 1 and scorer.gap.relation in ("<", "!=")
        if (
            (math.isnan(trial.score) or is_tie)
            and scorer.box is None
            and size(point) <= DOUBTED_CELLS
            and len(self.doubts) < MAX_DOUBTS
        ):
            self.doubts.append(trial)
        if not trial.runs:
            self._keep(trial)
        return trial

    def _is_too_dear(self, point: Point, plan: Plan, runs: int, price: float) -> bool:
        if self.problem.points is None:
            dearest = max(0.02, (self.work + 1) / (150 if runs > 1 else 400))
            return price > dearest or confirmation_price(self.scorer, ScoredPlan(point, plan)) > self.patience
        # The caller chose the sizes, perhaps counting on leaps. A loop cannot be stopped once it has begun.
        program = self.scorer.program(point)
        if program is None or not can_leap(program):
            return False
        return price > (1 if self.scorer.leaps(program, plan) else 0.05)

    def _keep(self, trial: ScoredPlan, instead_of: ScoredPlan | None = None) -> None:
        self.elites.offer(trial, instead_of)
        self._news |= trial.breaks() and self.elites.best.get(cell_of(trial.point)) is trial

    def measured(self, trial: ScoredPlan, effort: int = 4) -> ScoredPlan:
        """By fresh runs, which owe nothing to the luck that made it stand out."""
        if trial.runs:
            self._keep(trial := self.trial(trial.point, trial.plan, effort))
        return trial

    def remeasured(self, trial: ScoredPlan) -> ScoredPlan:
        """With twice the runs."""
        closer = self.scorer.trial(trial.point, trial.plan, min(2 * trial.runs, 2**17))
        self._keep(closer, instead_of=trial)
        return closer

    def opened(self, point: Point, others: Iterable[ScoredPlan] = ()) -> ScoredPlan | None:
        """The best of the openings at this point, and of any other trials there."""
        trials = list(others)

        def score(plan: Plan) -> float:
            trials.append(self.trial(point, scorer.repertoire.stretched(plan)))
            return trials[-1].score if trials[-1].score > -math.inf else -math.inf

        scorer, program = self.scorer, self.scorer.program(point)
        sizes = int(point["K"]), int(point["T"])
        limits = scorer.gap.best_at_most(point), scorer.switches(point)
        try:
            try_openings(Circumstances(*sizes, *limits, scorer.repertoire, program, scorer.draws, score))
            if self._is_worth_outvoting(point):
                score(outvoted(scorer, point))
        except (InputError, Undecided) as error:
            if isinstance(error, OutOfTime) or scorer.box:
                raise
        played = sorted((x for x in trials if x.standing > -math.inf), key=lambda trial: -trial.standing)
        return max(map(self.measured, played[:2]), key=lambda trial: trial.standing, default=None)

    def _is_worth_outvoting(self, point: Point) -> bool:
        """The openings already outvote a rule whose weights are powers of the errors."""
        program, scorer = self.scorer.program(point), self.scorer
        if program is None or not scorer.repertoire.advice or scorer.repertoire.kind == "iid":
            return False
        in_teams = scorer.in_teams(program, Plan.of([1], Phase.of([[0]], 1)))
        return in_teams and not program.traits.steady and point["K"] > 3 and point["T"] <= OUTVOTED_HORIZON

    def _random_point(self) -> Point | None:
        self._ladder = self._ladder or list(
            self.problem.points or self.points.on(FINE) or self.points.on(COARSE)
        )
        return self.random.choice(self._ladder) if self._ladder else None

    def _survey(self) -> None:
        """The openings at a new point."""
        if self.unseen:
            self.opened(point := self.unseen.popleft())
            for _ in range(TINY_TABLES * (size(point) <= TINY_CELLS)):
                self.trial(point, self.moves.fresh(int(point["K"]), int(point["T"])))
        elif self.problem.points is not None:
            self._improve()
        elif self.random.random() < 0.5 and (elite := self.elites.chosen(self.random)):
            if near := self._after(elite.point, self._leap(elite.point)):
                self.opened(near)
        elif far := self._random_point():
            self.opened(far)

    def _improve(self) -> None:
        if (elite := self.elites.chosen(self.random)) is None:
            self._restart()
            return
        before, is_rough = self.work, 0 < elite.runs < 16 * self.runs(elite.point, elite.plan)
        self.climb(self.remeasured(elite) if is_rough else elite)
        self.elites.fruitless[cell_of(elite.point)] += self.work - before

    def _transfer(self) -> None:
        """What works at one scale is tried at another, and at the next for as long as it does better."""
        trial = self.elites.chosen(self.random, greedy=self.shares is SAMPLED_SHARES)
        if trial is None or self.problem.points is not None:
            self._improve()
            return
        stride = self._leap(trial.point)
        self.elites.fruitless[cell_of(trial.point)] += CLIMB / 4
        while (point := self._after(trial.point, stride)) and not self._news:
            plans = (self.moves.resized(trial.plan, int(point["K"]), int(point["T"])) for _ in range(3))
            starts = (self.trial(point, plan) for plan in plans)
            further = self.opened(point, starts) if trial.runs else self._climb_from(starts, CLIMB / 2)
            if further is None or further.score < trial.score + 0.01 * abs(trial.score):
                return
            trial = further

    def _restart(self) -> None:
        if point := self._random_point():
            moves, sizes = self.moves, (int(point["K"]), int(point["T"]))
            self._climb_from(self.trial(point, moves.fresh(*sizes)) for _ in range(6))

    def _polish(self) -> None:
        elite, scorer = self.elites.chosen(self.random), self.scorer
        if elite is None or scorer.box or elite.plan.manner > Manner.CHASING or elite.runs:
            self._improve()
            return
        seconds = min(0.05 + self.work / 30, 1)
        if scorer.looping_price(elite.point, elite.plan) > seconds / 10:
            return
        if scorer.repertoire.grid != 1 and self.random.random() < 0.5:
            plan = ascended(scorer, elite, seconds)
        else:
            plan = None if scorer.repertoire.kind == "iid" else beamed(scorer, elite, seconds, self.random)
        if plan is not None:
            self._climb_from([self.trial(elite.point, plan)])

    def _climb_from(self, starts: Iterable[ScoredPlan], seconds: float = CLIMB) -> ScoredPlan | None:
        start = max(starts, key=lambda trial: trial.standing)
        return self.climb(self.measured(start, 2), seconds) if start.standing > -math.inf else None

    def climb(self, trial: ScoredPlan, seconds: float = CLIMB, resizing: bool = True) -> ScoredPlan:
        """Random changes, each kept if it does no worse. A step across a plateau counts too."""
        moves, start, idle = self.moves, self.work, 0
        # Some variables stay fixed, or every climb would end in the same limit.
        free = [] if self.problem.points else [name for name in trial.point if resizing or name not in SIZES]
        names = [name for name in free if self.random.random() < 0.5]
        last_gain, end = start, start + 8 * seconds + start / 50
        while self.work < end and (self.work < last_gain + seconds / 2 or idle < FEWEST_STEPS):
            if self._news and trial.breaks():
                break
            child, idle = self._neighbour(trial, moves, names), idle + 1
            if child.runs and child.score > trial.score + child.error / 2:
                child = self.measured(child)
            elif child.runs:
                continue
            # What is larger must earn its place, or plans would fill with rows that do nothing.
            toll = 1e-3 * abs(trial.standing) * math.log(child.plan.entries / trial.plan.entries)
            if child.standing >= trial.standing + toll * (self.problem.points is None):
                if child.standing > trial.standing + 1e-4 * abs(trial.standing):
                    last_gain, idle = self.work, 0
                trial = child
        return trial

    def _neighbour(self, trial: ScoredPlan, moves: Moves, names: list[str]) -> ScoredPlan:
        point, plan, kind = trial.point, trial.plan, self.random.random()
        if kind < min(0.12 * len(names), 0.35):
            point = self._after(point, random_stride(names, moves.factor(), self.random)) or point
            plan = moves.resized(plan, int(point["K"]), int(point["T"]))
        elif kind > 0.8 and self.scorer.gap.each_distribution:
            plan = moves.other_comparator(plan)
        else:
            plan = moves.changed(plan)
        child = self.trial(point, plan)
        if child.limits and not self.problem.points and (child.score < BARRED or self.random.random() < 0.3):
            tight = tightened(point, self.scorer.gap.tied, child.limits)
            if tight != point and self.points.allows(tight):
                return max(child, self.trial(tight, plan), key=lambda each: each.standing)
        return child

    def _leap(self, point: Point) -> Stride:
        """A long stride, which mostly leads to a scale that is new."""
        random = self.random
        for _ in range(4):
            factor = math.exp(random.choice((-1, 1, 1)) * random.uniform(0.4, 1.7))
            stride = random_stride([*SIZES, *point], factor, random)
            if (moved := self._after(point, stride)) and cell_of(moved) not in self.elites.best:
                break
        return stride

    def _after(self, point: Point, stride: Stride) -> Point | None:
        moved = after(point, stride, self.random)
        return moved if moved != point and self.points.allows(moved) else None
