"""The check of a learner's bound: the one that its user states, or else its algorithm's own."""

from concurrent.futures import Executor
from dataclasses import replace

from regretkit_reference.algorithms import library_name
from regretkit_reference.effort import Budget
from regretkit_reference.errors import Imprecise, OutOfReach, OutOfTime
from regretkit_validation.attacks.attack import Attack, Concluded
from regretkit_validation.attacks.bandit_attack import BanditSearch
from regretkit_validation.attacks.horizons import attack_long_games
from regretkit_validation.attacks.limits import best_order, stated_limit, theorem_about
from regretkit_validation.attacks.suspects import Suspects
from regretkit_validation.attacks.table_attack import search_tables
from regretkit_validation.attacks.tuning import Unproved, tunes_itself, tuning_constant
from regretkit_validation.foreign import Misbehaved
from regretkit_validation.foreign.target import FIRST_SETTINGS
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import misbehaviour
from regretkit_validation.result import Check

LONG_GAMES = 3  # seconds for the instance that shows a tuning's weakness


def may_have_bound(subject: Subject) -> bool:
    if subject.request.bound is not None or subject.rule is None:
        return subject.request.bound is not None
    return bool(library_name(subject.rule) or theorem_about(subject))


def check_guarantee(subject: Subject, rule: Check, executor: Executor, budget: Budget) -> Check | None:
    """`rule` is the verdict on its rule. None if there is no bound to hold it to."""
    follows = rule.verdict != "fail"
    if subject.request.bound is not None:
        return _stated(Attack(subject, stated_limit(subject), follows, executor), budget)
    if subject.rule is None:
        return None
    # Of a user's own rule, the kit does not know what the right order is.
    tuned = follows and library_name(subject.rule) is not None and tunes_itself(subject)
    theorem = theorem_about(subject)
    if not theorem and not tuned:
        return None
    if rule.verdict == "inconclusive":
        summary = "its bound is the rule's, and the rule was not settled"
        return Check("guarantee", "inconclusive", summary, seconds_short=rule.seconds_short and 1)
    try:
        constant = tuning_constant(subject, budget) if tuned else ""
    except Unproved as reason:
        return _shown(Attack(subject, best_order(subject.game), follows, executor), str(reason), budget)
    check = _attacked(Attack(subject, theorem, follows, executor), budget) if theorem else None
    if not constant or (check and check.verdict != "pass"):
        return check
    return Check("guarantee", "pass", f"{constant}; {check.summary}" if check else constant)


def _stated(attack: Attack, budget: Budget) -> Check:
    """A parameter that the bound does not mention, and that nobody gave, leaves the claim open."""
    subject = attack.subject
    request, implementation = subject.request, subject.implementation
    arguments = implementation.needs.union(subject.parameters.controlled) - FIRST_SETTINGS.keys()
    loose = arguments - request.given.keys() - request.bound_symbols
    tunable = loose.intersection(subject.parameters.controlled)
    attack.withheld = tunable - implementation.needs
    check = _attacked(attack, budget)
    if check.verdict != "fail" or not check.finding or not check.finding.expected:
        return check
    if arbitrary := (loose & implementation.needs) - tunable:
        doubt = f"the kit chose {min(arbitrary)}; give {_option(min(arbitrary))}, or use it in the bound"
    elif attack.withheld and _keeps_it_when_tuned(attack, budget):
        name = min(attack.withheld)
        doubt = f"that is with its default {name}, and with the usual tuning it keeps the bound"
        doubt += f"; give {_option(name)}"
    else:
        return check
    return replace(check, verdict="inconclusive", summary=f"{check.summary}. But {doubt}")


def _option(name: str) -> str:
    return f"--set {name}=FORMULA"


def _keeps_it_when_tuned(attack: Attack, budget: Budget) -> bool:
    tuned = Attack(attack.subject, attack.limit, attack.follows, attack.executor, tests=attack.tests)
    return _attacked(tuned, budget).verdict != "fail"


def _attacked(attack: Attack, budget: Budget) -> Check:
    suspects, limit, missed = Suspects(attack), attack.limit, []
    bandit = attack.subject.game == "bandit"

    def search() -> None:
        try:
            if bandit:
                BanditSearch(attack).run(budget)
            else:
                search_tables(attack, suspects, budget)
        except (Imprecise, OutOfReach) as error:
            missed.append(f"the rest of the search ({error})")

    def long_games() -> None:
        if not limit.proved:
            attack_long_games(attack, suspects, budget.share(0.8))
            suspects.settle(budget.share(0.5))

    # Where the reference's runs count, they are far quicker than the learner's own.
    quick_search = bandit and attack.promised and attack.proxy
    try:
        for step in (search, long_games) if quick_search else (long_games, search):
            step()
        suspects.settle(budget)
    except Concluded as concluded:
        return concluded.check
    except Misbehaved as error:
        if error.kind == "hang":
            raise OutOfTime from None
        return Check.failed("guarantee", misbehaviour(error))
    if attack.doubts:
        doubt = next((doubt for doubt in attack.doubts if doubt.finding), attack.doubts[0])
        unreached = tuple(trials for each in attack.doubts for trials in each.not_reached)
        return replace(
            doubt, not_reached=unreached, seconds_short=sum(each.seconds_short for each in attack.doubts)
        )
    if not attack.searched:
        reason = "no size was reached at which the bound could break"
        if not (limit.proved and attack.follows):
            return Check("guarantee", "inconclusive", reason)
        missed.append(f"the search ({reason})")
    summary = f"no input was found that breaks {limit.text}"
    if (nearest := max([attack.nearest, *(seen.share for seen in attack.observations)])) > 0:
        summary = f"the hardest input found reaches {nearest:.0%} of {limit.text}"
    return Check("guarantee", "pass", summary, not_reached=tuple(missed))


def _shown(attack: Attack, reason: str, budget: Budget) -> Check:
    """The doubt about a tuning, with the input on which its regret is furthest from the right order."""
    try:
        attack_long_games(attack, Suspects(attack), budget.share(1, LONG_GAMES))
    except Concluded as concluded:
        return concluded.check
    summary = f"{reason}. To test a claim of its own, give --bound"
    long_games = [seen for seen in attack.observations if seen.trial.horizon >= 1000] or attack.observations
    if not long_games:
        return Check("guarantee", "inconclusive", summary)
    finding = attack.finding(max(long_games, key=lambda seen: seen.share))
    return Check(
        "guarantee", "inconclusive", f"{summary}. On the hardest input tried, {finding.symptom}", finding
    )
