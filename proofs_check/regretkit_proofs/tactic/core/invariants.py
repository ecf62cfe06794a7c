"""Statements that hold after every round, when each may need the others, and all the arms."""

from collections.abc import Mapping
from functools import partial, reduce

from regretkit_proofs.kernel.language import T, t
from regretkit_proofs.kernel.real.sequent import gap
from regretkit_proofs.tactic.core.induction import induction, learn
from regretkit_proofs.tactic.core.rewriting import at_hand
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import at_most, earlier, needs, on_arm, put
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO
from regretkit_reference.formula.terms import Relation


def _margin(statement: Comparison) -> Term:
    """It is at least 0 where the statement holds."""
    return -call("abs", gap(statement)) if statement.relation == "==" else gap(statement)


class Invariant:
    """`statement` is `stated`, but true before the first round if that is undefined then.

    `whole` is the same of all the arms at once, since a round may need that.
    """

    def __init__(self, work: Workspace, stated: Comparison) -> None:
        self.stated = self.statement = stated
        self.relation: Relation = "<" if stated.ascending().relation == "<" else "<="
        if not all(work.samples.holds(put(need, t=ZERO)) for need in needs(stated)):
            self.statement = Comparison(ZERO, self.relation, call("when", t, _margin(stated), 1))
        self.margin, self.whole = _margin(self.statement), self.statement
        if on_arm(self.margin):
            self.whole = Comparison(ZERO, self.relation, call("min_i", self.margin))

    def shown(self, work: Workspace, when: Term) -> CitedFact:
        """The whole, by the search for one round."""
        if self.statement.relation == "==":
            return self.at_every_arm(work, work.show(put(self.statement, t=when)), when)
        return work.show(put(self.whole, t=when))

    def before(self, whole: CitedFact) -> PendingLemma:
        """The statement at t - 1, from the whole."""
        return PendingLemma(earlier(self.statement), partial(self.at_this_arm, fact=whole, when=t - 1))

    def at_every_arm(self, work: Workspace, fact: CitedFact, when: Term) -> CitedFact:
        if self.whole == self.statement:
            return fact
        each = work.step(Comparison(ZERO, self.relation, put(self.margin, t=when)), "rearrange", [fact])
        return work.step(put(self.whole, t=when), "at the least arm too", [work.over("min_i", each)])

    def at_this_arm(self, work: Workspace, fact: CitedFact, when: Term) -> CitedFact:
        if self.whole == self.statement:
            return work.settled(fact)
        goal, least = put(self.statement, t=when), work.axiom("minimum", x=put(self.margin, t=when))
        if goal.relation == "==":
            return work.known(goal) or work.step(goal, "at each arm", [fact, least])
        return work.known(goal) or work.combine(goal, "at each arm", [(ONE, fact), (ONE, least)])

    def as_stated(self, work: Workspace, fact: CitedFact) -> CitedFact:
        """From the whole, after round t."""
        fact = self.at_this_arm(work, fact, t)
        if self.statement == self.stated:
            return fact
        branch = work.branch(self.statement.right, True)
        return work.step(self.stated, "after any round", [fact, branch])


Carried = dict[Invariant, tuple[CitedFact, CitedFact]]  # each whole, at t - 1 and at t


def carried(work: Workspace, steps: Mapping[Invariant, CitedFact]) -> Carried:
    """Each whole has been shown at 0, and its step shows it at t from any of them at t - 1."""
    found: Carried = {}
    while left := {earlier(each.whole): each for each in steps if each not in found}:
        alone = [x for x in left.values() if all(left.get(y, x) is x for y in steps[x].conditions)]
        for each in alone:
            found[each] = induction(work, each.whole, partial(_the_step, steps[each]))
        if not alone:
            found |= _together(work, {each: steps[each] for each in left.values()})
    return found


def _the_step(fact: CitedFact, _: Workspace, __: CitedFact) -> CitedFact:
    return fact


def _together(work: Workspace, steps: Mapping[Invariant, CitedFact]) -> Carried:
    """By one induction, on the least of their margins. That of a strict one is -1 wherever it fails."""
    margins = {each: _margin(each.whole) for each in steps}
    tests = {each: call("when", x, ZERO, -ONE) if each.relation == "<" else x for each, x in margins.items()}
    joint = at_most(ZERO, reduce(partial(call, "min"), tests.values()))

    def joined(scope: Workspace, facts: Mapping[Invariant, CitedFact], when: Term) -> CitedFact:
        cited = list(facts.values())
        for each in (x for x in steps if x.relation == "<"):
            cited.append(scope.axiom("first branch", z=put(margins[each], t=when), x=ZERO, y=-ONE))
        return scope.step(put(joint, t=when), "all of them hold", cited)

    def one_of(scope: Workspace, fact: CitedFact, each: Invariant, when: Term) -> CitedFact:
        goal, margin = put(each.whole, t=when), put(margins[each], t=when)
        if each.relation != "<":
            return scope.step(goal, "one of them", [fact])

        def side(inner: Workspace) -> CitedFact:
            if at_most(margin, ZERO) not in inner.standing:
                return inner.step(goal, "one of them", [inner.assumed(Comparison(margin, ">", ZERO))])
            return inner.step(
                goal, "one of them", [fact, inner.axiom("second branch", z=margin, x=ZERO, y=-ONE)]
            )

        return by_cases(scope, at_most(margin, ZERO), side)

    def onward(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        before = [one_of(inner, hypothesis, each, t - 1) for each in steps]
        return joined(inner, {x: inner.step(x.whole, "one round", [*before, steps[x]]) for x in steps}, t)

    joined(work, {each: work.show(put(each.whole, t=ZERO)) for each in steps}, ZERO)
    before, after = induction(work, joint, onward)
    found = {each: (one_of(work, before, each, t - 1), one_of(work, after, each, t)) for each in steps}
    work.discharged |= {fact.statement: fact for fact, _ in found.values()}
    return found


def invariant(work: Workspace, statement: Comparison) -> CitedFact:
    return invariants(work, statement)[0]


def invariants(work: Workspace, *statements: Comparison) -> list[CitedFact]:
    """Prove them at t, each from all of them at t - 1. They are lemmas from then on, at t - 1 and T too."""
    wanted = [Invariant(work, each) for each in statements]
    for each in wanted:
        each.shown(work, ZERO)
    inner = work.assuming(*(earlier(each.whole) for each in wanted))
    for each in wanted:
        learn(inner, each.before(inner.assumed(earlier(each.whole))))
    both, facts = carried(work, {each: inner.settled(each.shown(inner, t)) for each in wanted}), []
    for each in wanted:
        before, after = both[each]
        facts.append(now := each.as_stated(work, after))
        learn(work, each.before(before))
        work.lemmas += [at_hand(now), at_the_end(now)]
    return facts


def at_the_end(fact: CitedFact) -> PendingLemma:
    return PendingLemma(put(fact.statement, t=T), partial(Workspace.at, fact=fact, t=T))
