"""The checks of a live learner's rule and of its numerics."""

from itertools import chain

from regretkit_reference.effort import Budget
from regretkit_validation.diagnosis.constants import FIRST_ROUNDS
from regretkit_validation.diagnosis.naming import UNKNOWN, UNSEARCHED, UNSTATED, idle_text
from regretkit_validation.live.departures import verdict_on
from regretkit_validation.live.learning import blindness, idleness
from regretkit_validation.live.omissions import Omissions
from regretkit_validation.live.plans import rule_plans
from regretkit_validation.live.session import Session
from regretkit_validation.live.stress import stress_plans
from regretkit_validation.live.subject import Subject
from regretkit_validation.live.trial import PlayedTrial
from regretkit_validation.result import Check
from regretkit_validation.scenarios.pace import learns


def check_rule(subject: Subject, budget: Budget) -> Check:
    probe, rule = subject.first, subject.rule
    if probe.finding and (rule is None or probe.rounds < FIRST_ROUNDS):
        reason = subject.misplay(probe)
        return Check("rule", "inconclusive", reason) if reason else verdict_on("rule", subject, probe)
    if rule and not learns(rule) and not subject.request.rule:
        subject.forget()
        return Check("rule", "inconclusive", idle_text(rule))
    if idle := idleness(subject, budget):
        return idle
    if rule is None or (subject.parameters.inferred and not subject.rates):
        if probe.rounds == len(probe.trial):
            return Check("rule", "inconclusive", UNKNOWN)
        seconds = subject.seconds(20 * len(probe.trial), probe.trial.arms)
        return Check("rule", "inconclusive", "it is too slow to be identified", seconds_short=seconds)
    if subject.fits_any_schedule:
        subject.forget()
        return Check("rule", "inconclusive", UNSTATED)
    session = Session("rule", subject, budget)
    failed = _steered(subject, session) if subject.by_chance else session.first_failure(rule_plans(subject))
    if failed:
        return verdict_on("rule", subject, failed)
    if subject.rates and not subject.rates.complete:
        # The probe, on which no value would do, is a trial too.
        return Check("rule", "inconclusive", UNSEARCHED)
    if subject.implementation.picker:
        return session.concluded("its draws follow the rule")
    accuracy = "" if subject.precision.choices_only else f", to {subject.precision.name} accuracy,"
    return session.concluded(f"it follows the rule{accuracy}")


def _steered(subject: Subject, session: Session) -> PlayedTrial | None:
    """The usual trials, and then some for the parts of the rule that those left unseen."""
    omissions = Omissions(subject)
    for run in session.runs(chain(rule_plans(subject), omissions.plans(session.budget))):
        if run.finding:
            return run
        omissions.runs.append(run)
    if lines := omissions.untold:
        session.missed[f"a trial that tells the rule from `{lines}`"] = "their draws differ too little"
    return None


def check_numerics(subject: Subject, judged: bool, budget: Budget) -> Check:
    """A learner that breaks the rule on easy input is not `judged` by it again, only by its soundness."""
    session, blind = Session("numerics", subject, budget), None
    for outcome in session.runs(stress_plans(subject), judged):
        if outcome.finding:
            return verdict_on("numerics", subject, outcome)
        blind = blind or blindness(subject, outcome)
    if subject.first.finding and judged and not subject.misplay(subject.first):
        return verdict_on("numerics", subject, subject.first)
    claim = "it keeps to the rule" if judged and subject.rule else "its output stays valid"
    return blind or session.concluded(claim)
