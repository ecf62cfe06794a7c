"""The facts that are known, and the cases into which they and a goal's conditionals split a proof."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, exposed
from regretkit_proofs.kernel.real.sequent import gap
from regretkit_proofs.tactic.core.arithmetic import assumption
from regretkit_proofs.tactic.core.plans import is_evident
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import (
    P,
    above_zero,
    at_most,
    atoms,
    body,
    earlier,
    equal,
    excess,
    in_round,
    is_call,
    is_named,
    on_arm,
    outwardly_swapped,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace, first
from regretkit_proofs.tactic.deduction import relevance
from regretkit_proofs.tactic.deduction.consequences import Consequences, RealLemma
from regretkit_proofs.tactic.deduction.finishing import Finishing, Problem
from regretkit_proofs.tactic.deduction.views import View, with_the_state_kept
from regretkit_proofs.tactic.rounds.search import search
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments

MAX_CASES = 6  # one within another
Assumed = tuple[Comparison, ...]


class Deduction:
    """Each goal's workspace has the assumptions of `work`, and perhaps more."""

    def __init__(self, work: Workspace, views: Sequence[View], real: Sequence[RealLemma] = ()) -> None:
        self.views, self.real = views, real
        self.facts: list[tuple[PendingLemma, Assumed]] = []
        self._scopes: dict[Assumed, Workspace] = {x.standing: x.assuming() for x in (work.across_arms, work)}
        self._rewriters: dict[Assumed, dict[View, Rewriter]] = {}
        self._pending: list[Comparison] = []

    def learn(self, lemma: PendingLemma, case: Sequence[Comparison] = ()) -> None:
        self.facts.append((lemma, tuple(case)))

    def show(self, work: Workspace, goal: Comparison, related: Sequence[Term] = ()) -> CitedFact:
        """The conditionals of the `related` terms may be worth a case each, as the goal's own are."""
        if found := work.known(goal):
            return found
        if goal in work.standing or _is_plain(goal):
            return self.scope(work).show(goal)
        if goal in self._pending or not work.samples.holds(goal):
            raise Stuck(f"{goal} is left")
        self._pending.append(goal)
        try:
            return self._in_a_case(work, goal, related, MAX_CASES)
        finally:
            self._pending.pop()

    def scope(self, work: Workspace) -> Workspace:
        """One workspace for each set of assumptions, so that what is simplified there is kept."""
        scope = self._scopes.setdefault(work.standing, work.assuming())
        present = dict(scope.lemmas)
        scope.lemmas += [each for each in self._usable(scope) if each.statement not in present]
        scope.relations, scope.search = [], self._search
        return scope

    def problems(self, work: Workspace, goal: Comparison) -> Iterator[Problem]:
        """One for each view that makes a difference."""
        work = self.scope(work)
        general = [each for each in work.standing if not on_arm(excess(each))]
        nearest = max((each for each in self._scopes if set(each) <= set(general)), key=len)
        every_arm = self.scope(self._scopes[nearest].assuming(*general))
        facts = [*self._usable(every_arm), *_assumptions(every_arm, general)]
        own = [*self._usable(work), *_assumptions(work, work.standing)]
        own = [each for each in own if each.statement not in dict(facts)]
        before, seen = earlier(goal), set()
        hypotheses = [
            x for x, _ in facts if before != goal and {x.left, x.right} == {before.left, before.right}
        ]
        for view, rewriter in self._views(work).items():
            with suppress(KeyError, *DEAD_ENDS):
                x, outer = rewriter.simplified(excess(goal)), self._views(every_arm)[view]
                premises = Consequences(rewriter, outer, x, self.show).of(facts, own, self.real)
                if (key := (x, *(each.excess for each in premises))) not in seen:
                    seen.add(key)
                    hypothesis = rewriter.simplified(excess(hypotheses[0])) if hypotheses else None
                    yield Problem(rewriter, x, premises, hypothesis)

    def _views(self, work: Workspace) -> dict[View, Rewriter]:
        if work.standing not in self._rewriters:
            found = self._rewriters[work.standing] = {}
            for view in self.views:
                with suppress(*DEAD_ENDS):
                    found[view] = view(work)
        return self._rewriters[work.standing]

    def _in_a_case(self, work: Workspace, goal: Comparison, related: Sequence[Term], depth: int) -> CitedFact:
        work = self.scope(work)
        rewriters = list(self._views(work).values())
        for rewriter in rewriters if goal.relation == "==" else ():
            with suppress(*DEAD_ENDS):
                return rewriter.combine(goal, "multiply out")
        onward = partial(self._in_a_case, goal=goal, related=related, depth=depth - 1)
        cases = self._open_cases(rewriters, goal, related) if depth else iter(())
        if depth and any(_tests(work, rewriters[0].simplified(excess(goal)), at_an_arm=False)):
            return self._by_cases(work, first(cases, "no case is open"), onward)
        if both := _conjuncts(work, goal):
            return work.step(goal, "both bounds hold", [self.show(work, each, related) for each in both])
        halves = [at_most(goal.left, goal.right), at_most(goal.right, goal.left)]
        tries = [
            Finishing(work, x, self.problems(work, x)) for x in (halves if goal.relation == "==" else [goal])
        ]
        if not all(each.found for each in tries) and (case := next(cases, None)):
            return self._by_cases(work, case, onward)
        if not all(each.found for each in tries) and _is_multiplicative(work, goal):
            with suppress(*DEAD_ENDS):
                return work.step(goal, "the same", [self._in_logarithms(work, goal.ascending(), related)])
        facts = [each.by_any_means(self.show) for each in tries]
        return work.step(goal, "each is at most the other", facts) if facts[1:] else facts[0]

    def _in_logarithms(self, work: Workspace, goal: Comparison, related: Sequence[Term]) -> CitedFact:
        below = self.show(work, at_most(call("log", goal.left), call("log", goal.right)), related)
        rising = work.textbook("x <= y if log(x) <= log(y)", "exp is increasing", x=goal.left, y=goal.right)
        return work.step(rising.statement, "take exponentials", [below, rising])

    def _by_cases(
        self, work: Workspace, case: Comparison, proof: Callable[[Workspace], CitedFact]
    ) -> CitedFact:
        """If no sample falls on one side, it may be possible to rule that side out."""
        for side in filter(work.samples.holds, (case, case.negated())):
            try:
                sure = self.show(work, side)
            except DEAD_ENDS:
                continue
            fact = proof(work.assuming(side))
            return work.step(fact.statement, "there is no other case", [sure, fact])
        return by_cases(work, case, proof)

    def _open_cases(
        self, rewriters: Sequence[Rewriter], goal: Comparison, related: Sequence[Term]
    ) -> Iterator[Comparison]:
        """The tests of conditionals; and then the cases of the facts about the goal's atoms."""
        work, own = rewriters[0].work, set(atoms(goal))
        for rewriter, x in product(rewriters, (excess(goal), *related)):
            yield from _tests(work, rewriter.simplified(x), on_arm(excess(goal)))
        for lemma, case in self.facts:
            if own & set(atoms(lemma.statement)) and not any(x.negated() in work.standing for x in case):
                yield from (each for each in case if each not in work.standing)

    def _usable(self, work: Workspace) -> list[PendingLemma]:
        """The facts whose cases are assumed, or seem to follow."""

        def proof(inner: Workspace, lemma: PendingLemma, case: Assumed) -> CitedFact:
            conditions = [self.show(inner, each) for each in case if each not in inner.standing]
            fact = lemma.proof(inner)
            return (
                inner.step(fact.statement, "its conditions hold", [*conditions, fact]) if conditions else fact
            )

        sampled = work.samples.valid.any()
        return [
            PendingLemma(lemma.statement, partial(proof, lemma=lemma, case=case))
            for lemma, case in self.facts
            if lemma.statement not in self._pending
            and all(each in work.standing or (sampled and work.samples.holds(each)) for each in case)
        ]

    def _search(self, work: Workspace, goal: Comparison) -> CitedFact:
        """For the signs and tests that come up on the way: from the plainer facts, or as the tactic would."""
        if 0 < len(atoms(goal)) <= 3 and _is_polynomial(goal) and goal.relation != "!=":
            known = (*self._usable(work), *_assumptions(work, work.standing))
            plain = [each for each in known if _is_polynomial(each.statement)]
            if any(set(atoms(goal)) & set(atoms(each.statement)) for each in plain):
                with suppress(*DEAD_ENDS):
                    return relevance.by_polynomials(work, goal, plain, reach=2)
        return search(work, goal)


def _is_plain(goal: Comparison) -> bool:
    """Whether no fact can help: it is about the variables alone, or a sum whose summand has a sign."""
    x = gap(goal)
    is_signed = is_call(x, "sum_i") and is_evident(at_most(ZERO, body(x)), [at_most(ZERO, P)])
    return (is_signed and is_call(body(x), "*")) or goal.relation == "!=" or not atoms(goal)


def _conjuncts(work: Workspace, goal: Comparison) -> list[Comparison]:
    """x <= min(a, b) is two goals, and so is abs(x) <= a."""
    for part in calls_among(exposed(goal), "min", "abs") if goal.relation != "==" else ():
        sign, sides = (ONE, (body(part), -body(part))) if is_call(part, "abs") else (-ONE, part.arguments)
        line = work.algebra.line(excess(goal), work.algebra.normal(part))
        if line and line[0] == sign and atoms(part):
            return [outwardly_swapped(goal, {part: each}) for each in sides]
    return []


def _is_multiplicative(work: Workspace, goal: Comparison) -> bool:
    """Whether its sides are positive, and a round multiplies one of them by an exponential of its own."""
    rising = goal.ascending()
    if rising.relation != "<=" or not all(
        work.samples.is_positive(side) for side in (rising.left, rising.right)
    ):
        return False
    bases = work.algebra.bases(with_the_state_kept(work).simplified(excess(goal)))
    return any(in_round(each) and not on_arm(each) for each in calls_among(bases, "exp"))


def _is_polynomial(x: Comparison) -> bool:
    return not calls_among(exposed(x), "exp", "log", "sqrt")


def _assumptions(work: Workspace, assumed: Iterable[Comparison]) -> Iterator[PendingLemma]:
    """Those on the run. A test for equality, which compares a distance with 0, is put plainly."""

    def plainly(goal: Comparison, case: Comparison, *signs: Comparison) -> PendingLemma:
        def proof(inner: Workspace) -> CitedFact:
            return inner.step(goal, "in this case", [inner.assumed(case), *map(inner.show, signs)])

        return PendingLemma(goal, proof)

    for case in filter(atoms, assumed):
        if is_call(case.left, "abs") and case.right == ZERO:
            x = body(case.left) if work.typical.sign(body(case.left)) >= 0 else -body(case.left)
            if case.relation == "<=":
                yield plainly(equal(x, ZERO), case)
            elif work.samples.holds(positive := above_zero(x)):
                yield plainly(positive, case, at_most(ZERO, x))
        elif not (case.left == ZERO and is_call(case.right, "min_i")):  # a hypothesis is given at each arm
            yield assumption(case)


def _tests(work: Workspace, x: Term, at_an_arm: bool) -> Iterator[Comparison]:
    """Of the conditionals in the open, or under an operator that they do not vary with. Inner ones first."""
    for atom in atoms(x):
        if is_call(atom, "when") and not is_named(atom) and (at_an_arm or not on_arm(arguments(atom)[0])):
            test, *branches = arguments(atom)
            case = Comparison(test, ">", ZERO)
            if case in work.standing or case.negated() in work.standing:
                yield from _tests(work, branches[case not in work.standing], at_an_arm)
            else:
                yield from (*_tests(work, test, at_an_arm), case)
        elif is_call(atom, "sum_i", "min_i"):
            yield from _tests(work, body(atom), at_an_arm and is_call(atom, "min_i"))
