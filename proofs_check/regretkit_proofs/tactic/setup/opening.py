"""A workspace that knows the game, and the steps which show that the rule is defined and legal."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import ProofStep
from regretkit_proofs.kernel.language import GameSequent, calls_among, exposed
from regretkit_proofs.tactic.core.arithmetic import assumption
from regretkit_proofs.tactic.core.induction import learn
from regretkit_proofs.tactic.core.rewriting import Rewriter, by_axiom, learn_sum, stated
from regretkit_proofs.tactic.core.runs import SimulatedRuns, is_fixed, variables
from regretkit_proofs.tactic.core.terms import (
    ADVICE,
    COST,
    DRAWN,
    GUESS,
    LOSS,
    P,
    above_zero,
    at_most,
    atoms,
    body,
    equal,
    excess,
    mentions,
    on_arm,
    over_arms,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.rounds.search import by_rewriting, search
from regretkit_proofs.tactic.setup.parameters import assumptions, implied, simple_conditions
from regretkit_proofs.tactic.setup.state import learn_the_state
from regretkit_reference.errors import OutOfReach
from regretkit_reference.formula import Comparison, Number, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts

RUNS = 160
_ABOUT_THE_GAME = (
    "no cost",
    "c is",
    "u is",
    "range ",
    "falling ",
    "p is",
    "advice is",
    "outcome is",
    "guess is",
    "code: low",
    "code: high",
)


def workspace(
    proof: Proof, hypotheses: Sequence[Comparison] = (), earlier_one: Workspace | None = None
) -> Workspace:
    """Under the claim's conditions and these, with what is known of the game and the rule's state."""
    setting, assumed = proof.checker.setting, (*assumptions(proof), *hypotheses)
    try:
        values = variables(proof.claim, proof.checker.language, assumed, RUNS, wide=False)
    except OutOfReach:  # the claim is about large games alone
        values = variables(proof.claim, proof.checker.language, hypotheses, RUNS, wide=False)
    runs = SimulatedRuns(proof.claim, setting, values)
    work = Workspace(proof, runs, search)
    if earlier_one is not None:
        work.shown, work.discharged = earlier_one.shown, earlier_one.discharged
        work.remarks, work.statement = earlier_one.remarks, earlier_one.statement
        assumed = (*earlier_one.standing, *hypotheses)
    work = work.assuming(*assumed, samples=runs)
    _learn_the_game(work)
    learn_the_state(work)
    return work


def _learn_the_game(work: Workspace) -> None:
    facts = work.setting.facts
    work.lemmas += [stated(work, name) for name in facts if name.startswith(_ABOUT_THE_GAME)]
    for least in calls_among((x for each in work.standing for x in atoms(each)), "min_i"):
        work.lemmas.append(by_axiom(at_most(least, body(least)), "minimum", x=body(least)))
    for each in work.standing:
        if each.relation == "==" and calls_among(atoms(each), "sum_i"):
            learn(work, assumption(each))
    for name in sorted(work.statement.symbols() & {"cost", "mistakes", "best", "best_in_foresight"}):
        sign = at_most(ZERO, Symbol(name))
        work.lemmas.append(PendingLemma(sign, partial(_by_its_definition, sign=sign)))
    if "u sums to 1" in facts:
        learn(work, stated(work, "u sums to 1"))
    if work.claim.game == "advice":
        work.lemmas.append(stated(work, "loss"))
        for x, name, bit in ((COST, "c", ADVICE), (LOSS, "loss", GUESS)):
            work.lemmas.append(PendingLemma(equal(x**2, x), partial(_is_a_bit, x=x, name=name, bit=bit)))
    else:
        whole = equal(over_arms(P), ONE)
        learn(
            work, stated(work, "p sums to 1") if "p sums to 1" in facts else PendingLemma(whole, _sums_to_one)
        )
        learn_sum(work, stated(work, "loss"))
    parts = distinct_parts(*(fact.statement.right for name, fact in facts.items() if name.startswith("code")))
    exponents = {x for each in calls_among(parts, "**") for x in unknowns(body(each))}
    work.equations += [
        assumption(x) for x in work.setting.tuning if x.left in exponents and isinstance(x.right, Number)
    ]
    for x in calls_among(parts, "level_i"):
        learn_sum(
            work, PendingLemma(equal(over_arms(call("max", body(x) - x, 0)), ONE), partial(_level, x=body(x)))
        )
    for x in calls_among((*parts, *[DRAWN] * ("draw" in facts)), "same"):
        lemma = PendingLemma(equal(x**2, x), lambda inner, x=x: inner.axiom("indicator", a=body(x)))  # type: ignore[misc]
        work.lemmas.append(lemma)


def _by_its_definition(work: Workspace, sign: Comparison) -> CitedFact:
    definition = work.fact(str(sign.right))
    value = at_most(ZERO, definition.statement.right)
    shown = _by_its_definition(work, value) if isinstance(value.right, Symbol) else work.show(value)
    return work.step(sign, "no cost is negative", [definition, shown])


def _is_a_bit(work: Workspace, x: Term, name: str, bit: Term) -> CitedFact:
    facts = [work.fact(name), work.show(equal(bit**2, bit)), work.fact("outcome is a bit")]
    return work.step(equal(x**2, x), "it is right or wrong", facts)


def _sums_to_one(work: Workspace) -> CitedFact:
    goal = equal(over_arms(P), ONE)
    return work.known(goal) or by_rewriting(Rewriter(work, [stated(work, "code: p")]), goal)


def _level(work: Workspace, x: Term) -> CitedFact:
    axiom = work.axiom("level", x=x)
    plainly = work.step(above_zero(ONE), "plainly")
    defined = work.over("min_i", work.combine(above_zero(0 * x + 1), "it is defined", [(ONE, plainly)]))
    return work.step(axiom.statement, "a projection sums to 1", [defined, axiom])


def reach(work: Workspace, goal: GameSequent) -> int:
    """The number of a step that shows one of the kernel's goals, from that goal's own conditions."""
    if not set(work.setting.tuning) <= set(goal.conditions):  # a rate is not assumed until it is defined
        return work.proof.add(ProofStep(goal.statement, "the tuning is defined", assuming=goal.conditions))
    branches = [each for each in goal.conditions if each not in work.standing]
    for branch in branches:
        if never := work.tries(branch.negated()):
            inner = work.assuming(*branches)
            fact = inner.step(goal.statement, "this branch is never taken", [never, inner.assumed(branch)])
            return restated(work, fact, goal.conditions)
    if least := calls_among((x for each in branches for x in exposed(each)), "min_i"):
        with suppress(*DEAD_ENDS):
            below = [work.axiom("minimum", x=body(x)) for x in least]
            below += map(work.assumed, goal.conditions)
            fact = work.assuming(*branches).step(goal.statement, "no arm is below the least", below)
            return restated(work, fact, goal.conditions)
    inner = work.assuming(*branches) if branches or work.roots else work
    if not mentions(excess(goal.statement), *work.roots):  # it may be what shows that there is a root
        inner.sums = {x: y for x, y in work.sums.items() if not mentions(y.statement.right, *work.roots)}
    return restated(work, inner.show(goal.statement), goal.conditions)


def restated(work: Workspace, fact: CitedFact, allowed: Sequence[Comparison]) -> int:
    if isinstance(fact.citation, int) and fact.citation and set(allowed).issuperset(fact.conditions):
        return fact.citation
    outer = work.assuming(*allowed)
    outer.standing = tuple(allowed)
    number = outer.step(fact.statement, "its conditions hold", [fact]).citation
    assert isinstance(number, int)
    return number


def opened(proof: Proof) -> Workspace:
    premises = proof.checker.setting.goals[-1].conditions
    fixed = [x for x in premises if is_fixed(proof.checker.language, x) and not on_arm(excess(x))]
    return workspace(proof, [*implied(proof, simple_conditions(proof)), *fixed])


def grounded(proof: Proof) -> tuple[Workspace, list[int]]:
    """With the steps that reach each of the kernel's goals but the claim."""
    work = opened(proof)
    return work, [reach(work, goal) for goal in proof.checker.setting.goals[:-1]]
