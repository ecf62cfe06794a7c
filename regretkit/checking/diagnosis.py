"""The likely cause of a finding, in plain words."""

from dataclasses import replace

import numpy as np

from regretkit.checking.fitting import best, fits, nearly
from regretkit.checking.identify import TITLES, candidates, identity, parameter_texts
from regretkit.checking.precision import Precision
from regretkit.checking.result import Finding
from regretkit.checking.rule import Rule
from regretkit.checking.slips import LOOKED_AT, matching_slip
from regretkit.checking.stillness import NO_UPDATE
from regretkit_validation.foreign.rounds import Rounds

CURE = "keep totals or log weights, and subtract the best before exponentiating"
OVERFLOW = f"a weight overflows; {CURE}"
UNDERFLOW = f"all the weights underflow to 0; {CURE}"
LOST = f"a starved arm's weight underflows to 0, or stops falling, and is wrong when the arm recovers; {CURE}"
FLOORED = "a small weight is kept from falling, by a floor, an epsilon or a clipped update"
SLIGHT = "a small floor, epsilon or rounding changes the rule"
SHARED = "state is shared between learners, as through a class attribute, a global or a mutable default"

_CONFUSIONS = {
    ("halving", "majority"): "experts that have erred still vote",
    ("hedge", "multiplicative-weights"): "it multiplies by 1 - eta*cost, not exp(-eta*cost)",
    ("multiplicative-weights", "hedge"): "it multiplies by an exponential, not by 1 - eta*cost",
    ("exp3-ix", "exp3"): "gamma is not added to the probability in the estimate",
    ("exp3", "exp3-ix"): "a constant is added to the probability in the estimate",
}


def diagnose(
    finding: Finding, rule: Rule, rounds: Rounds, precision: Precision, otherwise: str = ""
) -> Finding:
    """`rounds` are the run's first, and `otherwise` is the fault that its input was made to catch."""
    early = finding.round <= LOOKED_AT // 2 and len(rounds) >= finding.round + 4
    with np.errstate(all="ignore"):
        cause = _another_rule(rule, rounds, precision) if early and finding.expected else None
        cause = cause or _symptom(finding, rule, rounds, otherwise)
    return replace(finding, cause=cause)


def _another_rule(rule: Rule, rounds: Rounds, precision: Precision) -> str | None:
    """A different rule that explains the play exactly."""
    rounds = rounds[: LOOKED_AT * (4 if rounds.game == "advice" else 1)]
    if rule.game != "advice" and np.ptp(rounds.probabilities, axis=0).max() == 0:
        return f"its probabilities never change: {NO_UPDATE}"
    if not rule.fitted and (slip := matching_slip(rule.algorithm, rule, rule.horizon, rounds, precision)):
        return slip[0]
    for name in sorted(candidates(rule.game), key=lambda name: name != rule.algorithm):
        found = best(fits(name, {}, rule.horizon, rounds, precision))
        telling = not found.rule.fits_anything
        if found.complete and telling and min(found.rule.fitted.values(), default=1) > 1e-9:
            actual = identity(name, parameter_texts(found.rule, found.shape))
            if name == rule.algorithm:
                meant = ", ".join(f"{key} = {value:.6g}" for key, value in rule.parameters(2).items())
                return f"a parameter is wrong or wrongly scaled: it plays as {actual}, where {meant} is meant"
            confusion = _CONFUSIONS.get((rule.algorithm, name), f"it is not {TITLES[rule.algorithm]}")
            return f"{confusion}: it plays as {actual}"
    slip = matching_slip(rule.algorithm, None, rule.horizon, rounds, precision)
    if slip:
        return slip[0]
    known = {} if rule.fitted else rule.formulas
    if rule.game != "advice" and nearly(rule.algorithm, known, rule.horizon, rounds, precision, 2e-5):
        return SLIGHT
    return None


def _symptom(finding: Finding, rule: Rule, rounds: Rounds, otherwise: str) -> str:
    """What the numbers of the bad round suggest."""
    if finding.expected is None or finding.observed is None:
        return OVERFLOW if "Overflow" in finding.symptom else otherwise
    if rule.game == "advice":
        return otherwise or "the vote has the wrong threshold, or counts the wrong experts or weights"
    expected, observed = np.array(finding.expected), np.array(finding.observed)
    arm = int(np.argmax(abs(observed - expected) / np.array(finding.tolerance)))
    level = float(np.max(rule.fresh_learner(finding.round).floor))
    if abs(observed.sum() - 1) > 1e-4:
        return (
            f"the probabilities sum to {observed.sum():.6g}: they are not normalised, or not all mixed alike"
        )
    if not rule.formulas:
        return otherwise or "it does not play an arm with the least total cost"
    if finding.round == 1:
        return otherwise or "it does not start from equal weights, or it mixes the arms unequally"
    if np.ptp(observed) < 1e-6 and np.ptp(expected) > 1e-3:
        return "the weights have become equal: they are reset, or a NaN, overflow or underflow is masked"
    if rule.game == "bandit" and finding.round <= len(rounds):
        drawn = rounds.arms[finding.round - 2]
        chance = rounds.probabilities[finding.round - 2, drawn]
        if chance < 0.5 / rule.arms and (observed[drawn] > expected[drawn]) == (level == 0) and not otherwise:
            return (
                f"the estimate is clipped, or its divisor padded: the last draw had probability {chance:.2g}"
            )
    if observed.min() <= level * (1 + 1e-6) and otherwise not in (OVERFLOW, UNDERFLOW) and finding.round > 32:
        starved = int(observed.argmin())
        if expected[starved] > observed[starved]:
            return f"arm {starved} is lost for good: its weight underflowed to 0; {CURE}"
    if expected[arm] - level < 0.02 / rule.arms and observed[arm] > expected[arm] and finding.round > 2:
        return LOST if otherwise == LOST else FLOORED
    if otherwise:
        return otherwise
    if abs(observed - expected).max() < 1e-5 and finding.round < 1000:
        return SLIGHT
    if finding.round > LOOKED_AT // 2:
        return "it starts right: look for a counter, a window, a reset, or a special case for some costs"
    return "the update, the estimate or the mixing differs from the rule in a way that matches no common slip"
