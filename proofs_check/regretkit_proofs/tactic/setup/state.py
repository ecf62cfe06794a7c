"""What goes without saying of a rule's state: its signs, its ranges, and other names that it has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from regretkit_proofs.kernel.language import calls_among, t
from regretkit_proofs.tactic.core.arithmetic import to_show
from regretkit_proofs.tactic.core.induction import induction
from regretkit_proofs.tactic.core.invariants import invariant, invariants
from regretkit_proofs.tactic.core.rewriting import Rewriter, at_hand, learn_sum, stated
from regretkit_proofs.tactic.core.terms import (
    P,
    at_most,
    atoms,
    earlier,
    equal,
    excess,
    in_round,
    is_call,
    mentions,
    on_arm,
    outwardly_swapped,
    over_arms,
    put,
    swapped,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts
from regretkit_reference.formula.vocabulary import name_of


def learn_the_state(work: Workspace) -> None:
    for name in work.roots:
        learn_sum(work, stated(work, f"code: root {name}"))
    _learn_other_names(work)
    work.equations += [each for x in work.state if on_arm(x) for each in _as_an_average(work, x)]
    guesses = [each for x in work.state for each in _guesses(work, x)]
    guesses += _of_the_play(work)
    while guesses:
        left = [each for each in guesses if not _established(work, each)]
        if len(left) == len(guesses) and not _established_together(work, left):
            return
        guesses = left


def _of_the_play(work: Workspace) -> list[Comparison]:
    """If nothing normalises the play, the state must keep it a distribution."""
    if not work.has_a_play:
        return []
    formula = work.formula("p")
    fixed = work.algebra.split(formula, work.samples.is_random).get(ONE, ZERO)
    work.lemmas += [to_show(at_most(fixed, P))] * (fixed != ZERO)
    if formula in play.state_in(work, formula):
        play.learn_the_loss(work)
    whole, state = equal(over_arms(play.updated(work, formula)), ONE), play.state_in(work, formula)
    plain = state == atoms(formula) and formula not in state and earlier(whole.left) == over_arms(formula)
    return [whole] if plain and fixed == ZERO else []


def _learn_other_names(work: Workspace) -> None:
    """The rule may keep what has a name already: the round, a schedule, a total, or a previous value."""

    def proof(inner: Workspace, statement: Comparison) -> CitedFact:
        plain = inner.general.assuming()
        plain.equations = []

        def onward(scope: Workspace, hypothesis: CitedFact) -> CitedFact:
            scope.equations = [at_hand(hypothesis)]
            return scope.show(statement)

        return induction(plain, statement, onward)[0]

    for statement in _other_names(work):
        if work.samples.holds(statement) and work.samples.holds(earlier(statement)):
            work.equations.append(PendingLemma(earlier(statement), partial(proof, statement=statement)))


def _as_an_average(work: Workspace, x: Term) -> Iterator[PendingLemma]:
    """An average has many spellings, and this is the one in which its total shows."""
    plain, before = Rewriter(work), earlier(x)
    with suppress(*DEAD_ENDS):
        if (span := play.span(work, before)) != ONE:
            gain = work.algebra.normal(span * outwardly_swapped(plain.simplified(x), {before: ZERO}))
            goal = equal(x, (earlier(span) * before + gain) / span)
            yield PendingLemma(goal, lambda _: plain.combine(goal, "it is an average"))


def _other_names(work: Workspace) -> Iterator[Comparison]:
    for x in calls_among(distinct_parts(excess(work.setting.goals[-1].statement)), "when"):
        if arguments(x)[0] == t - 1 and earlier(later := swapped(x, {t - 1: t})) == x:
            yield from (equal(later, each) for each in work.state)
    for number in (x for x in work.state if not on_arm(x)):
        formula = work.formula(f"next {name_of(number)}")
        gain, start = (
            work.algebra.normal(x)
            for x in (formula - earlier(number), work.formula(f"first {name_of(number)}"))
        )
        if work.samples.is_sure(gain) and not in_round(gain):
            yield equal(number, start + gain * t)
        elif work.samples.is_sure(schedule := Rewriter(work).simplified(formula)):
            yield equal(number, schedule)
        elif mentions(formula, "sum_i"):
            yield from (equal(number, over_arms(each)) for each in work.state if on_arm(each))


def _guesses(work: Workspace, x: Term) -> Iterator[Comparison]:
    def always(statement: Comparison) -> bool:
        return work.samples.holds(statement) and work.samples.holds(earlier(statement))

    signs = [at_most(*pair, strict) for pair in ((ZERO, x), (x, ZERO)) for strict in (True, False)]
    yield from [each for each in signs if always(each)][:1]
    start = Rewriter(work).simplified(put(x, t=ZERO))
    formula = work.formula(f"next {name_of(x)}")
    if (is_call(formula, "+") or not on_arm(x)) and start != ZERO and always(at_most(start, x)):
        yield at_most(start, x)
    if on_arm(x) and is_call(formula, "+", "max"):
        floors = (each for each in arguments(formula) if work.samples.is_sure(each) and not in_round(each))
        yield from filter(always, (at_most(each, x) for each in floors if each != ZERO))
    if on_arm(x) and always(equal(over_arms(x), ONE)) and not _is_normalised_anyway(work):
        yield equal(over_arms(x), ONE)
    elif not _accumulates(work, x):
        yield from filter(always, (at_most(x, ONE), at_most(-ONE, x))[: 1 + (not always(signs[1]))])


def _is_normalised_anyway(work: Workspace) -> bool:
    return not work.has_a_play or mentions(work.formula("p"), "sum_i")


def _accumulates(work: Workspace, x: Term) -> bool:
    return earlier(x) in distinct_parts(Rewriter(work).simplified(x))


def _established(work: Workspace, statement: Comparison) -> bool:
    if any(each.statement == statement for each in work.lemmas):
        return True
    with suppress(*DEAD_ENDS), work.within_a_share(1 / 3):
        invariant(work, statement)
        return True
    return False


def _established_together(work: Workspace, guesses: Sequence[Comparison]) -> bool:
    """That a vector is a distribution."""
    for whole, sign in permutations(guesses, 2):
        if whole.relation == "==" and sign.left == ZERO and whole.left == over_arms(sign.right):
            with suppress(*DEAD_ENDS):
                invariants(work, whole, sign)
                return True
    return False
