"""Showing one inequality in one case: by cancelling alone, or with a harder method for what that leaves."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, t
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import at_most, atoms, body, excess, is_call, mentions
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, Parts, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction import cancelling, relevance, tangents
from regretkit_proofs.tactic.deduction.cancelling import Cancellation, Premise, Remainder
from regretkit_proofs.tactic.deduction.consequences import Show, in_its_excess
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts

MAX_LEFT = 3  # remainders that go to the harder methods


class Problem(NamedTuple):
    """The goal and what is known, as one view has them."""

    rewriter: Rewriter
    excess: Term
    premises: list[Premise]
    hypothesis: Term | None  # the goal's excess a round earlier, if that is among the premises

    def remainders(self) -> Iterator[Remainder]:
        return Cancellation(self.rewriter.work, self.premises, self.hypothesis).remainders(self.excess)


class Finishing:
    def __init__(self, work: Workspace, goal: Comparison, problems: Iterable[Problem]) -> None:
        self.work, self.goal, self.relation = work, goal, goal.ascending().relation
        self.problems: list[Problem] = []
        self.left: list[tuple[Problem, Remainder]] = []
        self.found = next(filter(None, map(self._by_cancelling, problems)), None)

    def _by_cancelling(self, problem: Problem) -> CitedFact | None:
        self.problems.append(problem)
        for remainder in problem.remainders():
            self.left.append((problem, remainder))
            with suppress(*DEAD_ENDS):
                return self._from(problem, remainder, self._by_signs)
        return None

    def by_any_means(self, show: Show) -> CitedFact:
        """The prover has the premises; and then the tactic's own search has the least remainders."""
        plain = (each for each in self.left if not any(premise.is_range for _, premise in each[1].taken))
        easiest: dict[Term, tuple[Problem, Remainder]] = {}
        for each in sorted(plain, key=lambda each: self._difficulty(*each)):
            easiest.setdefault(each[1].rest, each)
        ways = [partial(self._by_polynomials, each) for each in self.problems[:2]]
        known = [premise.excess for each in self.problems[:1] for premise in each.premises]
        harder = (partial(_exponentiated, show, known), _by_the_tactic, partial(tangents.arm_by_arm, show))
        for each in list(easiest.values())[:MAX_LEFT]:
            ways += [partial(self._from, *each, way) for way in harder]
        for way in ways if self.found is None else ():
            with suppress(*DEAD_ENDS):
                return way()
        if self.found is None:
            raise Stuck(f"{next(iter(easiest), excess(self.goal))} {self.relation} 0 is left")
        return self.found

    def _from(
        self, problem: Problem, remainder: Remainder, way: Callable[[Rewriter, Comparison], Parts]
    ) -> CitedFact:
        strict = self.relation == "<" and all(premise.relation != "<" for _, premise in remainder.taken)
        parts = list(way(problem.rewriter, at_most(remainder.rest, ZERO, strict)))
        parts += [cancelling.weighted(self.work, *each) for each in remainder.taken]
        return problem.rewriter.combine(self.goal, "by what is known", parts)

    def _by_signs(self, _: Rewriter, goal: Comparison) -> Parts:
        work, constant = self.work, cancelling.constant_part(self.work, goal.left)
        if constant is None:
            if work.samples.seen(goal.left)[0].size and work.algebra.vanishes(goal.left):
                return []
            raise Stuck(f"{goal.left} has a term that may be positive")
        last = (
            []
            if constant == ZERO
            else [(ONE, self._in_the_variables(Comparison(constant, goal.relation, ZERO)))]
        )
        return [*cancelling.dropped_terms(work, goal.left), *last]

    def _in_the_variables(self, goal: Comparison) -> CitedFact:
        if self.work.setting.tuning and calls_among(distinct_parts(goal.left), "sqrt"):
            with suppress(*DEAD_ENDS):
                return relevance.with_the_tuning(self.work, goal)
        return self.work.show(goal)

    def _by_polynomials(self, problem: Problem) -> CitedFact:
        def lemma(premise: Premise) -> PendingLemma:
            statement = Comparison(premise.excess, premise.relation, ZERO)
            return PendingLemma(statement, lambda _: in_its_excess(problem.rewriter, premise))

        goal = Comparison(problem.excess, self.relation, ZERO)
        fact = relevance.by_polynomials(self.work, goal, list(map(lemma, problem.premises)))
        return problem.rewriter.combine(self.goal, "multiply out", [(ONE, fact)])

    def _difficulty(self, problem: Problem, remainder: Remainder) -> tuple[bool, bool, int, int, int]:
        """An induction's step should use its hypothesis, and leave nothing but this round."""
        parts = distinct_parts(remainder.rest)
        state = calls_among(parts, *self.work.state_names)
        return (
            any(each.arguments[0] == t for each in state),
            all(premise.excess != problem.hypothesis for _, premise in remainder.taken),
            len(calls_among(parts, "sum_t")),
            len(atoms(remainder.rest)),
            len(parts),
        )


def _by_the_tactic(rewriter: Rewriter, goal: Comparison) -> Parts:
    """Its search is for one round, and is lost among totals."""
    work = rewriter.work
    return [(ONE, by_arithmetic(work, goal) if mentions(goal.left, "sum_t") else work.show(goal))]


def _exponentiated(show: Show, known: Sequence[Term], rewriter: Rewriter, goal: Comparison) -> Parts:
    """If all that varies is one logarithm, bound its operand; if it is a known exponent, its exponential."""
    work, terms = rewriter.work, cancelling.terms_of(rewriter.work, goal.left)
    constant = terms.pop(frozenset(), ZERO)
    if len(terms) == 1:
        ((powers, scale),) = terms.items()
        x = cancelling.as_term(powers)
        if is_call(x, "log") and work.samples.is_positive(scale):
            most = work.algebra.normal(call("exp", -constant / scale))
            show(work, at_most(body(x), most))
            return [(scale, log_increases(work, body(x), most))]
        for each in calls_among(distinct_parts(*known), "exp"):
            line = work.algebra.line(body(each), x)
            if line and work.samples.is_positive(weight := work.algebra.normal(-scale / line[0])):
                least = work.algebra.normal(line[1] + constant / weight)
                show(work, at_most(call("exp", least), each))
                text = "x <= y if exp(x) <= exp(y)"
                return [(weight, work.textbook(text, "exp is increasing", x=least, y=body(each)))]
    raise Stuck(f"{goal} is not about one logarithm or one exponent")
