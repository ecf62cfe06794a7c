"""What it would take to confirm a trial: rough prices, in seconds, of the reference's own methods."""

import math

from regretkit_search.plans import RANDOM, Manner
from regretkit_search.problem import ScoredPlan
from regretkit_search.scoring import Scorer

EVIDENCE = 25  # the logarithm of the odds that a test must reach
HOPED_FOR = 400  # runs, for a plan that has not been played
FEW_PATHS = 2_000


def runs_to_confirm(trial: ScoredPlan) -> float:
    """A test by betting needs more runs as the margin falls, even where there is no noise."""
    if not trial.runs:
        return HOPED_FOR
    if not (margin := trial.score - trial.error / 2 - 1) > 0:
        return math.inf
    return EVIDENCE * (2 * trial.error**2 * trial.runs / margin**2 + 1 + 1 / margin)


def has_few_paths(scorer: Scorer, trial: ScoredPlan) -> bool:
    """Whether every way that a sampled game can go is quickly followed."""
    plan = trial.plan
    rows = 2.0 ** min(plan.arms, 64) if plan.manner == Manner.COINS else len(plan.phases[0].rows)
    ways = (rows if plan.manner in RANDOM else 1) * (plan.arms if scorer.draws else 1)
    return scorer.box is None and plan.horizon * math.log(ways) <= math.log(FEW_PATHS) and plan.horizon <= 100


def confirmation_price(scorer: Scorer, trial: ScoredPlan) -> float:
    plan, program = trial.plan, scorer.program(trial.point)
    arms, horizon, sampled = plan.arms, plan.horizon, scorer.is_sampled(plan)
    if program is None:
        return (runs_to_confirm(trial) if sampled else 64) * scorer.price(trial.point, plan)
    if sampled:
        runs, slowness = runs_to_confirm(trial), scorer.steps(program) / 40
        slowness /= 4 if scorer.gap.is_plain else 1  # such runs are compiled
        return slowness * horizon * (1e-4 + runs * (arms + 4) * 1e-8)
    if plan.manner == Manner.COINS:
        return scorer.price(trial.point, plan)
    traits, rows = program.traits, sum(min(len(x.rows) * x.hold, x.rounds) for x in plan.phases)
    in_blocks = traits.exponential or traits.steady or (traits.proportional and program.time_free)
    if scorer.gap.is_plain and plan.manner == Manner.FIXED and in_blocks:
        return rows * (1e-3 + arms * 2e-7) + 1e-4 * math.log(horizon)
    if scorer.gap.is_plain and traits.summing:
        return horizon * arms * 3e-8
    return horizon * scorer.steps(program) * (2e-6 + 5e-8 * arms)
