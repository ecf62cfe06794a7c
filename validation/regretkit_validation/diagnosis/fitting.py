"""Which guess at a rule's parameters explains some records."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.formula import Term
from regretkit_validation.diagnosis.constants import (
    FEW,
    FIRST_ROUNDS,
    GRID,
    IMPOSSIBLE,
    VAGUE,
    ConstantSearch,
    is_choice,
)
from regretkit_validation.diagnosis.guesses import plain_guesses, scheduled_guesses, to_find
from regretkit_validation.diagnosis.naming import shortest
from regretkit_validation.foreign.rounds import Rounds
from regretkit_validation.judge.judging import judged
from regretkit_validation.judge.precision import Precision
from regretkit_validation.judge.setting import SizedRule, constant
from regretkit_validation.scenarios.rehearsal import is_sound
from regretkit_validation.scenarios.values import is_whole

OPENING = 32  # rounds, on which most guesses already fail
TELLING = 0.25  # the share of a record's rounds that must be sharp, for it to vouch for a rule
ENDLESS = 10**9  # rounds
EVOLVING = 5.0  # seconds at most
PER_CONSTANT = 4.0  # nats by which a constant must make some draws likelier


@dataclass(frozen=True)
class Fit:
    setting: SizedRule
    held: int  # the rounds before the first that it does not explain
    complete: bool  # whether it explains them all, with bands narrow enough to mean something
    sharp: int = 0  # of those held
    misfit: float = math.inf  # the sum of squares; of choices, the negative log likelihood
    unsure: bool = False  # whether other values, which would be complete, may have been missed

    @property
    def pinned(self) -> bool:
        return all(slack <= VAGUE for slack in self.setting.slack.values())


def explained(setting: SizedRule, records: Sequence[Rounds], precision: Precision) -> Fit:
    """Each record is a run of its own, from round 1."""
    found = [judged(setting, [record], precision) for record in records]
    held, sharp = sum(each.rounds for each in found), sum(each.sharp for each in found)
    kept = not any(each.departure for each in found) and sharp >= min(TELLING * held, 100)
    return Fit(setting, held, kept and (setting.free is not None or setting.is_in_range()), sharp)


def fits(
    known: SizedRule, records: Sequence[Rounds], precision: Precision, budget: Budget = UNLIMITED
) -> Iterator[Fit]:
    """Of one rule, under each guess at the parameters that `known` lacks."""
    yield from _plain_fits(known, records, precision, budget)
    for guess in scheduled_guesses(known):
        budget.check()
        yield fit(guess, records, precision)


def _plain_fits(
    known: SizedRule, records: Sequence[Rounds], precision: Precision, budget: Budget
) -> Iterator[Fit]:
    for guess in plain_guesses(known):
        budget.check()
        yield (found := fit(guess, records, precision))
        yield from _with_a_period(found, records, precision)


def _with_a_period(found: Fit, records: Sequence[Rounds], precision: Precision) -> Iterator[Fit]:
    """No grid finds a number of rounds, such as a restart's; but an endless one holds for about as long."""
    setting, parameters = found.setting, found.setting.rule.parameters
    periods = [constant(name) for name, each in parameters.items() if is_whole(each)]
    for x in () if found.complete else filter(setting.slack.__contains__, periods):
        exact = replace(setting, slack={**setting.slack, x: 0.0})
        endless = (judged(exact.at({x: ENDLESS}), [record], precision) for record in records)
        held = min((each.rounds for each in endless if each.departure), default=ENDLESS)
        for rounds in range(max(held - 1, 1), held + 2):
            if (again := explained(exact.at({x: float(rounds)}), records, precision)).complete:
                yield again


def best(candidates: Iterable[Fit], by_likelihood: bool = False) -> Fit:
    """The first that is complete, or else the nearest. Of the many that may fit some draws, the likeliest."""
    seen: list[Fit] = []
    for each in candidates:
        if each.complete and (not by_likelihood or each.misfit < each.held / 20):
            return each
        seen.append(each)
    if complete := [each for each in seen if each.complete]:
        return min(complete, key=lambda each: each.misfit + PER_CONSTANT * len(each.setting.slack))
    # A guess with more constants always comes a little nearer, so it must do clearly better.
    seen = [each for each in seen if not each.setting.free] or seen
    seen = [each for each in seen if is_sound(each.setting)] or seen
    longest, least = max(each.sharp for each in seen), min(each.misfit for each in seen)
    if longest >= FIRST_ROUNDS * 2:
        return next(each for each in seen if each.sharp >= 0.9 * longest)
    return next(each for each in seen if each.misfit <= 4 * least or least == math.inf)


def fit(
    guess: SizedRule,
    records: Sequence[Rounds],
    precision: Precision,
    unknown: Sequence[Term] | None = None,
    grid: Sequence[float] = GRID,
) -> Fit:
    """It finds the `unknown` constants: by default, those that have no value."""
    if guess.free:
        telling = all(map(has_three_levels, records))
        opening = explained(guess, [records[0][:OPENING]], precision) if telling else Fit(guess, 0, False)
        return explained(guess, records, precision) if opening.complete else opening
    unknown = to_find(guess) if unknown is None else unknown
    # A constant that is fitted needs no slack for float32, which would only let a near rule in.
    precision = replace(precision, parameter=0.0) if unknown else precision
    opening = _fit(guess, [record[:OPENING] for record in records], precision, unknown, grid)
    kept = opening.held == sum(min(len(record), OPENING) for record in records)
    # A few rounds of votes hide the right value about as often as they show it.
    hopeful = bool(unknown) and guess.game == "advice" and opening.misfit < (FEW + 1) * IMPOSSIBLE
    if not (kept or hopeful) or max(map(len, records)) <= OPENING:
        return opening
    whole = _fit(guess, records, precision, unknown, grid)
    if whole.complete:
        return whole
    longer = max(whole, explained(opening.setting, records, precision), key=lambda each: each.sharp)
    return replace(longer, complete=False, misfit=opening.misfit)


def _fit(
    guess: SizedRule,
    records: Sequence[Rounds],
    precision: Precision,
    unknown: Sequence[Term],
    grid: Sequence[float],
) -> Fit:
    with np.errstate(all="ignore"):
        search = ConstantSearch(guess, unknown, records, precision)
        search.run(grid)
        return _judged_at(search)


def _judged_at(search: ConstantSearch) -> Fit:
    """It must explain the play at the values found: their slack could explain much more."""
    found = explained(replace(search.guess.at(search.values), slack={}), search.records, search.precision)
    kept = found.held == sum(map(len, search.records))
    slack = search.slack() if kept else dict.fromkeys(search.values, 0.0)
    return replace(found, setting=replace(found.setting, slack=slack), misfit=search.score(search.values))


def refit(like: SizedRule, records: Sequence[Rounds], precision: Precision) -> Fit:
    """With the same formulas, and the constants that were inferred found anew."""
    return fit(replace(like, slack={}), records, precision, list(like.slack))


def mended(
    setting: SizedRule, names: Sequence[str], records: Sequence[Rounds], precision: Precision, budget: Budget
) -> Fit | None:
    """With one of several parameters found anew, since the others may be right."""
    for rest in map(setting.without, names if len(names) > 1 and not setting.free else ()):
        for found in _plain_fits(rest, records, precision, budget):
            if found.complete:
                return replace(
                    found, setting=replace(found.setting, slack={**rest.slack, **found.setting.slack})
                )
    return None


def persisted(
    found: Fit, known: SizedRule, records: Sequence[Rounds], precision: Precision, budget: Budget
) -> Fit:
    """Before a learner is blamed: with several parameters to find, `found` may be only a local best."""
    names = [name for name in known.rule.parameters if name not in known.formulas]
    if found.complete or len(names) < 2:
        return found
    if other := mended(found.setting, names, records, precision, budget):
        return other
    if not is_choice(records[0]):
        return found
    other = _jointly(known, names, records, precision, budget.share(0.25, EVOLVING))
    return other if other.complete else replace(found, unsure=True)


def _jointly(
    known: SizedRule, names: Sequence[str], records: Sequence[Rounds], precision: Precision, budget: Budget
) -> Fit:
    """Choices give no slope, so constants that stand in for each other cannot be found one at a time."""
    unknown = {name: constant(name) for name in names}
    guess = replace(known, formulas={**known.formulas, **unknown})
    with np.errstate(all="ignore"):
        search = ConstantSearch(guess, list(unknown.values()), records, precision)
        search.evolve(budget)
        found = _judged_at(search)
    # People write short numbers, and a slack in each would leave most choices open.
    short = {x: float(shortest(value, found.setting.slack[x])) for x, value in search.values.items()}
    exact = explained(replace(guess.at(short), slack=dict.fromkeys(short, 0.0)), records, precision)
    return exact if exact.complete else found


def has_three_levels(rounds: Rounds) -> bool:
    """With only two values in a distribution, some rate explains almost any play."""
    if is_choice(rounds) or rounds.shows != "distribution":
        return False
    ordered = np.sort(rounds.probabilities, axis=1)
    return bool(np.mean((np.diff(ordered, axis=1) > 0).sum(axis=1) > 1) >= 0.1)
