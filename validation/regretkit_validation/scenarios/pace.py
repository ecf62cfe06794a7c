"""What a rule's own formulas say about the inputs that will strain it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.recurrence import written_out
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import Call, Number, Term, call, vocabulary
from regretkit_reference.formula.algebra import distinct_parts, rewritten
from regretkit_reference.formula.vocabulary import names_in
from regretkit_validation.foreign.rounds import Array, Rounds
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.replay import Band, Follower
from regretkit_validation.judge.setting import SizedRule, constant
from regretkit_validation.scenarios import inputs

SETTLED = 252  # rounds after which a rate that the rule sets has shown its course
CROWD = 9
DEEPEST = 600  # the greatest exponent that a band still shows
LONGEST_VOTE = 2**13


def unseen(game: str, costs: Array, arms: Array | None = None, outcome: int = 1) -> Rounds:
    """Rounds for the rule to play by itself. A voter's experts err as `costs` says."""
    if game == "advice":
        return Rounds(
            "advice", costs, predictions=np.full(len(costs), np.nan), outcomes=np.full(len(costs), outcome)
        )
    shown = np.full(costs.shape, np.nan)
    if game == "full":
        return Rounds("full", costs, shown)
    arms = np.arange(len(costs)) % costs.shape[1] if arms is None else arms
    return Rounds("bandit", costs[np.arange(len(costs)), arms], shown, arms)


def _alone(setting: SizedRule, costs: Array, arms: Array | None = None, first_round: int = 1) -> Band:
    replay = Follower(replace(setting, free=None, delay=0), Precision(), True, first_round)
    return replay.bands(unseen(setting.game, costs, arms))


def pace(setting: SizedRule, t: int = 1) -> float:
    """How fast, in round t, the log odds of an arm that costs 1 fall behind those of one that costs 0."""
    timed = setting.free or sets_own_rate(setting.rule) or _reads(setting, vocabulary.t)
    # Settings that differ only in a size that the rule never reads share one answer.
    setting = setting if _reads(setting, vocabulary.T) else replace(setting, horizon=1)
    return _votes_pace(setting) if setting.game == "advice" else _pace(setting, t if timed else 1)


def _reads(setting: SizedRule, size: Term) -> bool:
    recurrence = written_out(setting.rule)
    terms = *recurrence.start.values(), *recurrence.beside(), *setting.formulas.values()
    return any(size in names_in(x) for x in terms)


@lru_cache(maxsize=4096)
def _pace(setting: SizedRule, t: int) -> float:
    if setting.arms == 1:
        return 0.0
    if setting.free:
        return 2 * math.sqrt(math.log(setting.arms) / t)  # the usual anytime rate
    if t > SETTLED and sets_own_rate(setting.rule):
        return _depth(setting, t) / t
    # A bandit learns only of the arm that it draws, and draws each in one round of K.
    rounds, share = (2, 1 / setting.arms) if setting.game == "bandit" else (4, 1.0)
    dear, free = (
        _alone(setting, inputs.repeated([[cost, 0]], rounds, setting.arms), first_round=t) for cost in (1, 0)
    )
    with np.errstate(all="ignore"):
        odds = [np.log(band.middle[:, 1] / band.middle[:, 0]) for band in (dear, free)]
        steps = abs(np.diff(odds[0] - odds[1] * (setting.game == "bandit")))
    steps = steps[~np.isnan(steps)]
    return float(steps[steps > 0][0] * share) if (steps > 0).any() else 0.0


@cache
def sets_own_rate(rule: Rule) -> bool:
    """Whether a full-feedback rule's state holds its rate: some of it multiplies or divides the rest."""
    recurrence = written_out(rule)
    for x in distinct_parts(recurrence.play) if rule.game == "full" else ():
        if isinstance(x, Call) and x.function in ("*", "/"):
            first, second = (names_in(y) & recurrence.start.keys() for y in x.arguments)
            if first and second and first != second:
                return True
    return False


def _depth(setting: SizedRule, t: int) -> float:
    """Its largest exponent after t rounds of a constant gap, taken to grow as a power of t."""
    replay, depths = Follower(replace(setting, free=None), Precision(), estimating=True), []
    for rounds in (SETTLED // 4, SETTLED - SETTLED // 4):
        replay.bands(unseen("full", inputs.repeated([[0, 1]], rounds, setting.arms)))
        depths.append(max((float(abs(logs).max()) for logs in replay.exponents()), default=0.0))
    return (
        float(depths[1] * (t / SETTLED) ** min(math.log(depths[1] / depths[0], 4), 1)) if all(depths) else 0.0
    )


def drift(setting: SizedRule, record: Rounds) -> float:
    """How far its greatest exponent, if never normalised, moves in a round of these; 0 if it slows."""
    naive = replace(setting, rule=unshifted(setting.rule), free=None)
    replay, third, depths = Follower(naive, Precision(), estimating=True), len(record) // 3, []
    for first in (0, third, 2 * third):
        replay.bands(record[first : first + third])
        depths.append(max((float(abs(logs.max())) for logs in replay.exponents()), default=0.0))
    early, late = np.diff(depths) / third
    return float(late) if late > 0.95 * early > 0 else 0.0


@lru_cache(maxsize=4096)
def _votes_pace(setting: SizedRule) -> float:
    """From how long it takes one expert who is right to outvote a crowd that is wrong."""
    wrong = replace(setting, arms=CROWD) if not any(map(np.ndim, setting.constants.values())) else setting
    for rounds in (64, 1024, LONGEST_VOTE):
        sure = _alone(wrong, inputs.repeated([[0, 1]], rounds, wrong.arms)).low[:, 0] == 1
        if sure.any():
            return math.log(max(wrong.arms - 1, 2)) / max(int(sure.argmax()), 1)
    return 0.0


def frozen(rule: Rule, arms: int = 3, horizon: int = 400, t: int | None = None) -> SizedRule:
    """With each parameter held at its default's value in round t, or a tenth of the way through."""
    formulas = {name: each.default or constant(name) for name, each in rule.parameters.items()}
    defaults = SizedRule(rule, arms, horizon, formulas, {constant(name): 0.125 for name in formulas})
    values = defaults.parameters(t or max(horizon // 10, 2))
    symbols = {name: constant(name, np.ndim(value) > 0) for name, value in values.items()}
    numbers = {symbols[name]: tuple(x) if np.ndim(x) else float(x) for name, x in values.items()}
    return SizedRule(rule, arms, horizon, symbols, numbers)


def unshifted(rule: Rule) -> Rule:
    """As careless code would have it: nothing is measured from the leader."""
    return replace(rule, play=tuple(Assignment(name, rewritten(x, _unshifted)) for name, x in rule.play))


def _unshifted(x: Call) -> Term:
    measured = x.function == "-" and x.arguments[1] in (
        call(name, x.arguments[0]) for name in ("min_i", "max_i")
    )
    return x.arguments[0] if measured else x


@cache
def has_weights(rule: Rule) -> bool:
    """Whether it has numbers that grow or shrink exponentially, as written or in an equal form."""
    recurrence = written_out(rule)
    for name, start in recurrence.start.items():
        products = (
            x for x in distinct_parts(recurrence.update[name]) if isinstance(x, Call) and x.function == "*"
        )
        if not (isinstance(start, Number) and start.value <= 0) and any(
            name in x.arguments for x in products
        ):
            return not needs_perfect_expert(rule)
    setting, depths = frozen(unshifted(rule)), []
    replay = Follower(setting, Precision(), estimating=True)
    for rounds in (200, 600):
        replay.bands(unseen(rule.game, inputs.repeated([[0, 1]], rounds, setting.arms)))
        depths.append(max((abs(logs).max() for logs in replay.exponents()), default=0))
    return bool(depths[1] > 1.8 * depths[0] > 0)


@cache
def has_exponential(rule: Rule) -> bool:
    return any(isinstance(x, Call) and x.function == "exp" for x in distinct_parts(written_out(rule).play))


@cache
def needs_perfect_expert(rule: Rule) -> bool:
    """Whether a voter has nothing to go by once every expert has erred, so that code may do anything then."""
    if rule.game != "advice":
        return False
    band = _alone(frozen(rule), inputs.repeated([[1], [1], [0]], 3, 3))
    return bool(band.low[-1, 0] < band.high[-1, 0])


def learns(rule: Rule) -> bool:
    return bool(rule.update)


@cache
def idle_cost(rule: Rule) -> float:
    """Of 0 and 1, the cost that moves its play less. A bandit may estimate costs, or gains."""
    moved = [
        np.ptp(_alone(frozen(rule), inputs.repeated([[cost]], 2, 3)).middle, axis=0).max() for cost in (0, 1)
    ]
    return float(moved[1] < moved[0])


def falls_as_default(setting: SizedRule, names: Iterable[str]) -> bool:
    """Whether these parameters change with the round much as their defaults do."""
    if setting.free:
        return False
    times = 10**6, 10**7
    own = [setting.parameters(t) for t in times]
    usual = [frozen(setting.rule, setting.arms, setting.horizon, t).parameters() for t in times]
    ratios = (own[1][name] / own[0][name] / (usual[1][name] / usual[0][name]) for name in names)
    return all(np.allclose(ratio, 1, rtol=0.1) for ratio in ratios)


def starvation(setting: SizedRule, costs: Array, exponent: int) -> int:
    """How many rounds of these costs take the dearest arm's probability down by the exponent, or 0."""
    visible = min(exponent, DEEPEST)
    chances = _alone(setting, costs).high[:, costs[0].argmax()]
    return int((chances < math.exp(-visible)).argmax() * exponent / visible)


def recovery(setting: SizedRule, lead: Array, after: Array) -> int:
    """How many of the rounds `after` the lead it takes for the arm that they favour to come back, or 0."""
    chances = _alone(setting, np.concatenate([lead, after])).middle[len(lead) :, after[0].argmin()]
    return int((chances > 0.3 / setting.arms).argmax())
