"""What a paper takes as read of exponential weights whose rate falls."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from regretkit_proofs.kernel.language import K, calls_among, sequent
from regretkit_proofs.tactic.core.terms import (
    above_zero,
    at_most,
    body,
    earlier,
    in_round,
    is_call,
    mentions,
    on_arm,
    outwardly_swapped,
    over_arms,
    total,
)
from regretkit_proofs.tactic.core.textbook import log_at_most
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction.consequences import Show
from regretkit_proofs.tactic.deduction.views import with_the_state_kept
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts
from regretkit_reference.formula.vocabulary import name_of

_POWERS = ("x**a <= x + (1/a - 1)/e if x > 0 and 0 < a <= 1", "x**a <= x - log(a) if x > 0 and 0 < a <= 1")
_CONVEX = "exp(a*x) <= 1 + a*(exp(x) - 1) if 0 <= a and a <= 1"


def at_the_plays_rate(work: Workspace, x: Term, show: Show) -> Iterator[PendingLemma]:
    """A soft maximum grows with its rate. Each in x is compared with the same at this round's rate."""
    core, algebra = play.core_of(work) if work.has_a_play else None, work.algebra
    if core is None or core.weights is None or not is_call(core.weights, "exp"):
        return
    before = body(core.weights)
    after = outwardly_swapped(
        before, {each: play.updated(work, each) for each in play.state_in(work, before)}
    )
    for atom in calls_among(distinct_parts(x), "sum_i"):
        parts = algebra.split(body(body(atom)), on_arm) if is_call(body(atom), "exp") else {}
        own = total(part * scale for part, scale in parts.items() if part != ONE)
        for played in (before, after) if parts else ():
            if not on_arm(ratio := algebra.normal(own / played)) and ratio != ONE:
                falls = work.samples.holds(at_most(ratio, ONE))
                ratio, y = (ratio, played) if falls else (algebra.normal(1 / ratio), own)
                goal = at_most(_soft(ratio * y) / ratio, _soft(y))
                yield PendingLemma(goal, partial(_by_convexity, goal=goal, ratio=ratio, y=y, show=show))


def increments(work: Workspace, show: Show) -> Iterator[PendingLemma]:
    """Likely bounds on a mixability gap: on what a round adds to a number of the state, by a logarithm."""
    core = play.core_of(work) if work.has_a_play else None
    exponent = body(core.weights) if core and core.weights and is_call(core.weights, "exp") else ZERO
    rate = work.algebra.content(exponent, lambda base: not on_arm(base))
    for now in work.state:
        gain = now - earlier(now)
        if not on_arm(now) and mentions(work.formula(f"next {name_of(now)}"), "log"):
            guesses = (at_most(ZERO, gain), at_most(gain, ONE), at_most(gain, rate / 8))
            for each in filter(work.samples.holds, guesses):
                yield PendingLemma(each, partial(show, goal=each))


def powers(work: Workspace) -> Iterator[PendingLemma]:
    """A weight that is raised to the ratio of two rates gains little."""
    updates = (work.formula(f"next {name}") for name in work.state_names)
    for power, text in product(calls_among(distinct_parts(*updates), "**"), _POWERS):
        values = dict(zip("xa", power.arguments, strict=True))
        statement, conditions = sequent(text)
        if in_round(values["a"]) and all(work.samples.holds(each.substitute(values)) for each in conditions):
            yield PendingLemma(statement.substitute(values), partial(_flattened, text, values))


def _soft(y: Term) -> Term:
    return call("log", over_arms(call("exp", y)) / K)


def _by_convexity(work: Workspace, goal: Comparison, ratio: Term, y: Term, show: Show) -> CitedFact:
    plain = with_the_state_kept(work)
    for each in (above_zero(ratio), at_most(ratio, ONE)):
        show(work, each)
    summed = plain.summed(work.textbook(_CONVEX, "exp is convex", a=ratio, x=y - _soft(y)))
    whole, most = body(_soft(ratio * y)), ratio * _soft(y)
    plain.combine(at_most(whole, call("exp", most)), "sum over the arms", [(call("exp", most) / K, summed)])
    below = log_at_most(work, whole, most)
    return plain.combine(goal, "a soft maximum grows with its rate", [(1 / ratio, below)])


def _flattened(text: str, values: dict[str, Term], work: Workspace) -> CitedFact:
    return work.textbook(text, "a root exceeds its base by little", **values)
