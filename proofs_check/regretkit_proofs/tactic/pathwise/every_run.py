"""Claims that hold in every run: as a consequence of some invariants, or as an invariant themselves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import T, calls_among, i, mapped, t
from regretkit_proofs.tactic.core.induction import running_total
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    U,
    at_most,
    atoms,
    body,
    earlier,
    equal,
    excess,
    in_round,
    is_call,
    mentions,
    outwardly_swapped,
    put,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction.cases import Deduction
from regretkit_proofs.tactic.deduction.views import View, with_the_update
from regretkit_proofs.tactic.game import ceilings, totals
from regretkit_proofs.tactic.game.target import Target
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, rewritten


def _in_one_run(target: Target) -> Comparison:
    """The claim without its expectations, and with i for the best arm."""
    x = rewritten(target.excess, lambda part: body(part) if part.function == "E" else part)
    return Comparison(target.rewriter.simplified(totals.at_any_arm(x)), target.relation, ZERO)


def _lifted(target: Target, fact: CitedFact) -> CitedFact:
    best = [arm for arm in target.arms if arm != U]
    fact = ceilings.lift(target, fact, best[0] if best else i)
    if target.relation == "==":
        equations = target.rewriter.equations(target.statement, fact.statement)
        return target.work.step(target.statement, "the claim", [*equations, fact])
    return target.rewriter.combine(target.statement, "the claim", [(ONE, fact), *_of_roots(target, fact)])


def _of_roots(target: Target, fact: CitedFact) -> Iterator[tuple[Term, CitedFact]]:
    """Jensen's inequality, where the fact has the mean of a root and the claim the root of a mean."""
    work, x = target.work, target.rewriter.simplified(excess(fact.statement))
    for mean in calls_among(atoms(x), "E"):
        line, root = work.algebra.line(x, mean), body(mean)
        if line and is_call(root, "sqrt") and mean not in atoms(target.excess):
            text = "2*y*sqrt(x) <= x + y**2 if x >= 0"
            tangent = work.textbook(text, "a root lies below its tangent", x=body(root), y=mean)
            inside = target.rewriter.simplified(totals.expected(body(root)))
            target.rewriter.combine(at_most(mean**2, inside), "on average", [(ONE, work.over("E", tangent))])
            yield -line[0], work.textbook("x <= sqrt(y) if x**2 <= y", "take roots", x=mean, y=inside)


def from_invariants(target: Target, invariants: Sequence[PendingLemma]) -> CitedFact:
    """Each is stated at T."""
    premises = list(_pathwise_premises(target))
    work = target.work.assuming(*(each.statement for each in premises))
    deduction = after_the_game(work, invariants, IN_TOTALS, target.excess)
    averages = {x: body(x) for x in atoms(target.excess) if is_call(x, "E")}
    at_the_best = Comparison(outwardly_swapped(target.excess, averages), target.relation, ZERO)
    every_arm = _in_one_run(target)
    goal = every_arm if work.samples.holds(every_arm) else at_the_best
    fact = deduction.show(work, goal, [excess(each.statement) for each in invariants])
    if premises:
        assumed = target.work.assuming(*target.premises)
        fact = assumed.step(goal, "by assumption", [*(each.proof(assumed) for each in premises), fact])
        target = copy(target)
        target.work, target.rewriter = assumed, target.rewriter.within(assumed)
    return _lifted(target, fact)


def after_the_game(
    work: Workspace, facts: Sequence[PendingLemma], views: Sequence[View], wanted: Term
) -> Deduction:
    """For claims about one run, from facts about it and the ranges of its totals."""
    deduction = Deduction(work, views)
    formulas = [wanted, *(excess(each.statement) for each in facts)]
    parts = distinct_parts(*map(views[0](work).simplified, formulas))
    found = dict.fromkeys(totals.at_any_arm(x) for x in calls_among(parts, "sum_t") if totals.summand_of(x))
    for lemma in (*facts, *(each for x in found for each in totals.limits(work, x) if each)):
        deduction.learn(lemma)
    return deduction


def _with_the_state(work: Workspace) -> Rewriter:
    return totals.of_totals(work).also(list(running_totals(work)))


def by_monomials(work: Workspace) -> Rewriter:
    """A view in which each total is that of one product."""
    return Rewriter(work, (), [partial(_split, with_the_update(work)), totals.at_the_least_arm])


def _split(plain: Rewriter, _: Rewriter, atom: Term) -> PendingLemma | None:
    if not is_call(atom, "sum_t") or arguments(atom)[0] != T:
        return None
    return plain.linear(atom, plain.by_factors(body(atom), in_round))


IN_TOTALS = (totals.of_totals, _with_the_state, by_monomials)


def running_totals(work: Workspace) -> Iterator[PendingLemma]:
    """Equations for the parts of the state to which each round adds something of its own."""
    plain = with_the_update(work)
    for now in work.state:
        gain = plain.simplified(now - earlier(now))
        if not mentions(gain, *work.state_names):
            yield running_total(plain, now, gain)


def _pathwise_premises(target: Target) -> Iterator[PendingLemma]:
    """What the claim assumes of each run. If a total that is never negative has mean 0, it is 0."""

    def proof(work: Workspace, lemma: PendingLemma, x: Term) -> CitedFact:
        size = work.over(
            "E", work.step(equal(call("abs", x), x), "it is not negative", [work.show(at_most(ZERO, x))])
        )
        facts = [lemma.proof(work), work.over("E", work.show(at_most(ZERO, x))), size]
        mean = work.step(equal(call("E", call("abs", x)), ZERO), "its mean is 0", facts)
        return work.step(at_most(x, ZERO), "so it is 0 in every run", [mean, work.axiom("zero mean", x=x)])

    for lemma in target.given:
        left, right = lemma.statement.left, lemma.statement.right
        if not mentions(left - right, "E"):
            yield lemma
        elif is_call(left, "E") and right == ZERO and target.work.samples.sign(body(left)) > 0:
            yield PendingLemma(at_most(body(left), ZERO), partial(proof, lemma=lemma, x=body(left)))


def as_an_invariant(target: Target) -> CitedFact:
    work, goal = target.work, _in_one_run(target)
    statement = mapped(goal, partial(totals.up_to_now, work))
    # A bound on the cost that names no state can last only if it is kept in each round by itself.
    by_rounds = target.cost is not None and all(map(totals.summand_of, atoms(goal)))
    for each in dict.fromkeys((put(statement, T=t), statement)):
        if by_rounds and not work.samples.holds(at_most(each.left, earlier(each.left))):
            continue
        with suppress(*DEAD_ENDS):
            fact = totals.lasting(work, each).proof(work)
            return _lifted(target, target.rewriter.combine(goal, "after round T", [(ONE, fact)]))
    raise Stuck("the claim is not an invariant")


def from_every_run(target: Target, proof: Callable[[Target], CitedFact]) -> CitedFact:
    """A claim about expectations, from the same claim without them."""
    inner = target.work.assuming()
    inner.statement = _in_one_run(target)
    return _lifted(target, proof(Target(inner)))
