"""From a bound on the learner's total cost to the claim, with the parameters' formulas put in last."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, i, mapped
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic
from regretkit_proofs.tactic.core.rewriting import at_hand
from regretkit_proofs.tactic.core.runs import SimulatedRuns, variables
from regretkit_proofs.tactic.core.samples import Array, Samples
from regretkit_proofs.tactic.core.series import is_a_series
from regretkit_proofs.tactic.core.terms import (
    LOSS,
    PATH,
    U,
    at_most,
    atoms,
    excess,
    is_named,
    mentions,
    on_arm,
    total,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game import schedules, totals, tunings
from regretkit_proofs.tactic.setup.parameters import assumptions
from regretkit_reference.formula import Comparison, Symbol, Term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts

POINTS = 4000
DESCENT = 60  # steps to the greatest cost that a ceiling allows, if the ceiling depends on the cost


class Target:
    """The claim as `excess <= 0`, where the excess is a formula in totals."""

    def __init__(self, work: Workspace) -> None:
        self.statement, conditions = work.statement, work.setting.goals[-1].conditions
        self.premises = [each for each in conditions if each not in assumptions(work.proof)]
        self.work, self.rewriter = work, totals.of_totals(work)
        self.excess = self.rewriter.simplified(excess(self.statement))
        self.relation = self.statement.ascending().relation

        self.given = [lemma for each in self.premises for lemma in self._premise(each)]
        self.cost = _paid(self.excess)
        self.averaged = mentions(self.cost or self.excess, "E")
        parts = self.parts = distinct_parts(self.excess, *(excess(each.statement) for each in self.given))
        self.arms: list[Term] = [*calls_among(parts, "argmin_i"), *[i] * on_arm(self.excess)]
        self.arms += [each for each in (U, PATH) if each in parts]
        self.limits = cache(partial(totals.limits, work))
        self._points: Samples | None = None

    def _premise(self, premise: Comparison) -> Iterator[PendingLemma]:
        rising = premise.ascending()
        halves = [at_most(rising.left, rising.right), at_most(rising.right, rising.left)]
        for half in {"==": halves, "!=": []}.get(rising.relation, [rising]):
            statement = mapped(half, self.rewriter.simplified)
            yield PendingLemma(statement, partial(self._in_totals, premise, half, statement))

    def _in_totals(
        self, premise: Comparison, half: Comparison, goal: Comparison, work: Workspace
    ) -> CitedFact:
        stated = work.step(half, "by assumption", [work.assumed(premise)])
        return work.combine(goal, "in totals", [(ONE, stated)], self.rewriter.equations(half))

    @property
    def summands(self) -> list[Term]:
        """Of the claim's totals, each at the arm i."""
        found = (totals.summand_of(x) for x in self.parts)
        return list(dict.fromkeys(totals.at_any_arm(x) for x in found if x is not None))

    @property
    def points(self) -> Samples:
        """Values of the claim's variables at which the workspace's assumptions hold."""
        if self._points is None:
            work = self.work
            parts = distinct_parts(
                self.excess, *(each.statement.right for each in work.setting.facts.values())
            )
            by_arms = any(
                on_arm(x) and x != i and work.samples.is_sure(x) and not mentions(x, "E") for x in parts
            )
            values = variables(
                work.claim, work.language, work.standing, POINTS // 8 if by_arms else POINTS, wide=not by_arms
            )
            self._points = (
                SimulatedRuns(work.claim, work.setting, values, played=False)
                if by_arms
                else Samples(values, work.language)
            )
        return self._points

    @property
    def bounds_the_cost(self) -> bool:
        """From above."""
        line = None if self.cost is None else self.work.algebra.line(self.excess, self.cost)
        from_below = line is not None and self.work.samples.sign(line[0]) < 0
        return self.cost is not None and self.relation != "==" and not from_below

    def line(self, x: Term) -> tuple[Term, Term] | None:
        """The a and b for which x is a*cost + b. The cost may recur in b, as under a root."""
        parts = self.work.algebra.split(x, lambda base: base == self.cost)
        if self.cost is None or self.cost not in parts or self.cost in atoms(parts[self.cost]):
            return None
        rest = total(scale * part for part, scale in parts.items() if part != self.cost)
        return parts[self.cost], self.work.algebra.normal(rest)

    def outcomes(self, ceiling: Term | None, capped: bool = True) -> Samples:
        """Totals within their limits, with the cost as high as the ceiling allows."""
        points, random = self.points, np.random.default_rng(0)
        formulas = [self.excess, ceiling or ZERO, *(excess(each.statement) for each in self.given)]
        values: dict[Term, Array] = {}
        for x in dict.fromkeys(
            x for each in formulas for x in atoms(each) if totals.summand_of(x) is not None
        ):
            lower, upper = self.limits(x)
            far = points.value(Symbol("T")) * 10 ** random.uniform(0, 3, (len(points.present), 1, 1))
            low = -far if lower is None else points.value(lower.statement.left)
            high = far if upper is None else points.value(upper.statement.right)
            for given in (each.statement for each in self.given):
                high = np.fmin(high, points.value(given.right)) if given.left == x else high
                low = np.fmax(low, points.value(given.left)) if given.right == x else low
            share = random.choice([0, 0, 1, 1, 1e-6, 1e-3, 0.03, 0.3, 0.7], far.shape)
            values[x] = high if x == self.cost else low + share * (high - low)
        if ceiling is not None and self.cost is not None:
            for _ in range(DESCENT if self.cost in atoms(ceiling) else 1):
                bound = points.having(values).value(ceiling)
                values[self.cost] = np.minimum(bound, values[self.cost]) if capped else bound
        return points.having(values).where([each.statement for each in self.given])

    def follows(self, ceiling: Term | None, capped: bool = True) -> bool:
        outcomes = self.outcomes(ceiling, capped)
        known = outcomes.seen(self.excess)[0].size > 0
        return known and outcomes.holds(Comparison(self.excess, self.relation, ZERO))

    def is_plain(self, ceiling: Term) -> bool:
        """Whether it has no logarithm or exponential of a parameter but those that the claim has."""
        return tunings.curves(self.work, ceiling) <= tunings.curves(self.work, self.excess)

    def concluded(
        self, work: Workspace, ceiling: Term | None = None, theorem: CitedFact | None = None
    ) -> CitedFact:
        """The claim, from the theorem that the cost is at most the ceiling, if there is one."""
        work, algebra = work.assuming(*self.premises), self.work.algebra
        formulas = [self.excess, ceiling or ZERO]
        found = dict.fromkeys(x for each in formulas for x in atoms(each) if totals.summand_of(x) is not None)
        lemmas = [*self.given, *(lemma for x in found for lemma in self.limits(x) if lemma)]
        sums = filter(is_a_series, dict.fromkeys(x for each in formulas for x in atoms(each)))
        lemmas += [lemma for x in sums for lemma in schedules.over_the_arms(work, x)]
        points = self.points.where([each for each in work.standing if not atoms(each)])
        work.lemmas += tunings.formulas(work, points)
        line = None if self.cost is None else algebra.line(self.excess, self.cost)

        def shown(x: Term, more: Sequence[PendingLemma]) -> CitedFact:
            relevant = [
                each
                for each in more
                if set(atoms(each.statement)) <= set(atoms(x)) or each in self.given or each not in lemmas
            ]
            goal = Comparison(x, self.relation, ZERO)
            if self.relation == "<=" and all(map(totals.summand_of, atoms(x))):
                with suppress(*DEAD_ENDS):
                    return tunings.at_most_zero(work, x, more, points)
            with suppress(*DEAD_ENDS):
                return by_arithmetic(work, goal, relevant, tunings.REASON)
            if not calls_among(atoms(x), "sum_i"):
                raise Stuck(f"{goal} was not shown")
            work.lemmas += self.given
            return work.show(goal)

        explicit = ceiling is None or self.cost not in atoms(ceiling)
        line = line if line and explicit and work.samples.sign(line[0]) > 0 else None
        if ceiling is not None and theorem is not None and line and self.follows(ceiling, capped=False):
            rest = algebra.normal(line[0] * ceiling + line[1])
            vanishes = self.relation == "<=" and algebra.vanishes(rest)
            parts = [(line[0], theorem), *([] if vanishes else [(ONE, shown(rest, lemmas))])]
        elif theorem is None:
            parts = [(ONE, shown(self.excess, lemmas))]
        else:
            goal = Comparison(self.excess, self.relation, ZERO)
            parts = [(ONE, by_arithmetic(work, goal, [*lemmas, at_hand(theorem)], tunings.REASON))]
        equations = self.rewriter.equations(self.statement)
        return work.combine(self.statement, "the claim", parts, equations)


def _paid(x: Term) -> Term | None:
    """The total of the loss; or else of what the play pays in some function of the costs and the round."""
    summands = {each: summand for each in atoms(x) if (summand := totals.summand_of(each))}
    paid = [each for each, summand in summands.items() if summand == LOSS]
    paid += [each for each, summand in summands.items() if mentions(summand, "p") and mentions(summand, "c")]
    paid += [each for each, y in summands.items() if is_named(y) and atoms(arguments(y)[1]) == [LOSS]]
    return paid[0] if paid else None
