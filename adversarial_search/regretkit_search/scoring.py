"""A plan's score, by the quickest way to play it, and what that costs.

Work is counted in rough and fixed prices, in seconds. Unlike a clock, they leave the search repeatable.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regretkit_reference.algorithms import Program
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import SWITCHING
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.errors import InputError, Undecided
from regretkit_reference.formula import call
from regretkit_reference.formula.approximation import approximate
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_search.floating.compiling import Loop
from regretkit_search.floating.leaping import Leaping, can_leap
from regretkit_search.floating.playing import Games
from regretkit_search.gap import BARRED, PLAIN, Figures, Gap, standard_error
from regretkit_search.plans import RANDOM, WATCHING, Floats, Manner, Plan
from regretkit_search.points import Point
from regretkit_search.problem import Problem, ScoredPlan
from regretkit_search.repertoire import Repertoire
from regretkit_search.spelling import FORESEEN, TOTALS

MAX_NAMED_ARMS = 2**12  # where arms cannot play as teams
LARGEST_COST = 10**6  # where a claim sets no limit

QUADRATURE_HORIZON, QUADRATURE_ERROR = 10**6, 1e-5  # a leap through a game so long may be so far off

OVERHEAD = 2e-4  # of a trial, however small
_LINEAR = {call("E", x) for x in (*FORESEEN.values(), call("min_i", TOTALS))}


class Scorer:
    def __init__(self, problem: Problem, seed: Sequence[int]) -> None:
        claim = self.claim = problem.claim
        self.box, self.gap, self.luck = problem.box, Gap(claim), np.random.default_rng(seed)
        self.work = 0.0
        self.budget = UNLIMITED
        chooses = self.box is not None or not claim.tuned({}).deterministic
        self._names_a_draw = claim.game == "bandit" or claim.form.draws
        self.draws = chooses and self._names_a_draw
        self.repertoire = self._repertoire(problem)
        self._switching = [x.arguments[0] for x in calls_of([SWITCHING], self.gap.atoms)]
        self._programs: dict[tuple[object, ...], Program | None] = {}
        self._loops: dict[object, Loop] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_programs": {}, "_loops": {}}  # certified numbers do not pickle

    def _repertoire(self, problem: Problem) -> Repertoire:
        claim, manners, advice = self.claim, {Manner.FIXED}, self.claim.game == "advice"
        tosses = claim.adversary == "iid" or self.draws or not self._is_about_tables()
        if tosses and self.box is None and not claim.form.every_table:
            manners |= {Manner.DRAWN} if advice else set(RANDOM)
        if claim.adversary != "iid" and self.box is None and (claim.game != "bandit" or not self.draws):
            manners.add(Manner.CHASING)
        if claim.adversary == "adaptive" and claim.game == "bandit" and self.draws:
            manners.update(WATCHING if self.box is None or problem.points else ())
        low, high = COST_RANGES[claim.costs]
        grid = 1 if advice or claim.costs == "binary" else problem.grid
        ends = -LARGEST_COST if low is None else low, LARGEST_COST if high is None else high
        return Repertoire(advice, claim.adversary, frozenset(manners), *ends, grid)

    def _is_about_tables(self) -> bool:
        """Whether an adversary that tosses coins is unlikely to do better than its best table."""
        return self.claim.quantities().isdisjoint(("best_in_foresight", "highest_best", "pseudo_regret"))

    def program(self, point: Point) -> Program | None:
        """None for a black box, and where the parameters have no value."""
        if self.box is None and (key := tuple(point.values())) not in self._programs:
            if len(self._programs) > 256:
                self._programs.clear()
            # A vector parameter is certified arm by arm.
            arms = int(point["K"]) * self.gap.numbers_arms
            self.work += OVERHEAD * (1 + arms * (arms <= MAX_NAMED_ARMS) / 4)
            try:
                fits = point["K"] <= MAX_NAMED_ARMS or not self.gap.numbers_arms
                self._programs[key] = (
                    self.claim.tuned(point).program(int(point["K"]), int(point["T"])) if fits else None
                )
            except (InputError, Undecided):
                self._programs[key] = None
        return None if self.box else self._programs[key]

    def is_sampled(self, plan: Plan) -> bool:
        return (self.draws or plan.manner in RANDOM) and not self._is_fair(plan)

    def _is_fair(self, plan: Plan) -> bool:
        """Every learner fares alike against fair coins, so they need no run."""
        fair = plan.manner == Manner.COINS and bool((plan.means() == 0.5).all())
        return fair and _LINEAR.issuperset(self.gap.averages)

    def in_teams(self, program: Program, plan: Plan) -> bool:
        """Whether identical arms can play as one."""
        alike = program.traits.symmetric or (program.traits.anonymous and self.gap.is_plain)
        apart = self._names_a_draw or plan.manner == Manner.COINS
        return alike and not (apart or self.gap.numbers_arms)

    def leaps(self, program: Program, plan: Plan) -> bool:
        return plan.manner == Manner.FIXED and self.gap.is_plain and can_leap(program)

    def price(self, point: Point, plan: Plan) -> float:
        """Of one run."""
        if self.box is not None:
            return 1e-3 + plan.horizon * (1e-5 + plan.arms * 5e-7)
        if self._is_fair(plan):
            return 2e-5 * math.sqrt(plan.horizon)
        return min(self._prices(point, plan))

    def _prices(self, point: Point, plan: Plan) -> tuple[float, float]:
        """By the loop, and by leaping."""
        if (program := self.program(point)) is None:
            return math.inf, math.inf
        teams = len(plan.sizes) if self.in_teams(program, plan) else plan.arms
        if teams > MAX_NAMED_ARMS:
            return math.inf, math.inf
        steps = self.steps(program) + 3 * self.switches(point)
        # Several runs share each instruction, or else several teams do.
        looping = (
            plan.horizon * steps * ((teams + 1) * 5e-11 if self.is_sampled(plan) else (teams + 16) * 4e-11)
        )
        if not self.leaps(program, plan):
            return looping, math.inf
        sizes = ((min(len(x.rows) * x.hold, x.rounds), x.rounds) for x in plan.phases)
        return looping, sum(
            2e-4 * min(rows, 9) + 2e-8 * teams * min(rounds, 200 * rows) for rows, rounds in sizes
        )

    def switches(self, point: Point) -> int:
        """The most that the claim allows a sequence of arms."""
        return int(min(max([0, *(approximate(x, point) for x in self._switching)]), point["T"]))

    def looping_price(self, point: Point, plan: Plan) -> float:
        return self._prices(point, plan)[0]

    def steps(self, program: Program) -> int:
        """How long one round of the rule is, with the claim's sums."""
        return self._loop(program).steps

    def _loop(self, program: Program) -> Loop:
        if (key := program.lowered) not in self._loops:
            gap = self.gap
            self._loops[key] = Loop(program, gap.formulas, list(gap.variables.values()), gap.atoms)
        return self._loops[key]

    def games(self, point: Point, plan: Plan, runs: int = 1) -> Games:
        """Ready for so many runs, which are paid for now."""
        program = self.program(point)
        assert program is not None
        self.work += runs * self._prices(point, plan)[0]
        values = np.array([float(point[name]) for name in self.gap.variables])
        plan = plan if self.in_teams(program, plan) else plan.arm_by_arm()
        return Games(self._loop(program), values, plan, self.switches(point))

    def trial(self, point: Point, plan: Plan, runs: int = 16) -> ScoredPlan:
        """`runs` counts only if the plan must be sampled."""
        self.budget.check()
        self.work += OVERHEAD
        sampled = self.is_sampled(plan)
        try:
            played, figures, added = self._figures(point, plan, runs if sampled else 1)
        except (InputError, Undecided):
            if self.box is not None:
                raise
            return ScoredPlan(point, plan, math.nan)
        score, ratio, team, limits = self.gap.read(point, played, figures, sampled, added)
        if not added and plan.horizon > QUADRATURE_HORIZON and 1 < score[0] < 1 + QUADRATURE_ERROR:
            score, ratio = np.ones(1), np.minimum(ratio, 1)
        arm, first = int(played.sizes[:team].sum()), {name: float(x[0]) for name, x in limits.items()}
        error, doubt = (standard_error(score), standard_error(ratio)) if sampled else (0, 0)
        return ScoredPlan(
            point, plan, float(score[0]), float(ratio[0]) - doubt, arm, runs * sampled, error, first
        )

    def _figures(self, point: Point, plan: Plan, runs: int) -> tuple[Plan, Figures, int]:
        """With the teams that they are of, and the rounds that were added one by one."""
        if self.box is not None:
            self.work += runs * self.price(point, plan)
            adversary = plan.adversary(self.repertoire.advice)
            regrets = np.array([self.box.regret(adversary, point, self.budget) for _ in range(runs)])
            totals = plan.totals()
            return plan, _plain(regrets + totals.min(), totals, totals), 0
        if self._is_fair(plan):
            self.work += self.price(point, plan)
            paid, best = map(float, CoinFlips(plan.arms, plan.horizon).expectations(self.budget))
            return plan, _plain([paid], np.full(len(plan.sizes), best), np.full(len(plan.sizes), paid)), 0
        looping, leaping = self._prices(point, plan)
        program = self.program(point)
        assert program is not None
        if leaping < looping:
            self.work += leaping
            plan = plan if self.in_teams(program, plan) else plan.arm_by_arm()
            totals = plan.totals()
            return plan, _plain([sum(Leaping(program).costs(plan))], totals, totals), 0
        games = self.games(point, plan, runs)
        memory = games.sample(runs, int(self.luck.integers(2**53))) if runs > 1 else games.play()
        return games.plan, games.figures(memory), plan.horizon

    def regret_allowed(self, point: Point, plan: Plan) -> float | None:
        """The regret above which the claim fails on this plan, if it is a plain bound on what is paid."""
        totals, (low, high) = plan.expected_totals(), (-4.0 * plan.horizon, 4.0 * plan.horizon)
        if not (self.gap.is_plain and _LINEAR.issuperset(self.gap.averages)) or self.gap.numbers_arms:
            return None
        for _ in range(6):
            regrets = np.linspace(low, high, 257)
            scores = self.gap.read(point, plan, _plain(regrets + totals.min(), totals, totals)).score
            if not (scores > BARRED).all() or scores[0] > 1:
                return None
            step = int(np.argmax(scores > 1)) or 256
            low, high = regrets[step - 1], regrets[step]
        return float(high)

    def played_out(self, trial: ScoredPlan) -> ScoredPlan:
        """A chase is of a copy of the learner, and comes to one table."""
        if trial.plan.manner != Manner.CHASING:
            return trial
        return replace(trial, plan=self.games(trial.point, trial.plan).played_out())


def _plain(costs: Sequence[float] | Floats, totals: Floats, foreseen: Floats) -> Figures:
    paid, each_run = np.asarray(costs), np.ones(len(costs))
    figures = paid, np.outer(totals, each_run), paid, np.outer(foreseen, each_run)
    return dict(zip(PLAIN, figures, strict=True))
