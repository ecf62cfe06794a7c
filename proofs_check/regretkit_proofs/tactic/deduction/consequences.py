"""What follows at once from some facts and may bear on a goal: the steps that a paper leaves out.

They are a fact's sum over the arms, its case at an arm that attains a minimum, its logarithm, and a real
inequality at the terms that the goal has.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import product
from typing import NamedTuple, Protocol

from regretkit_proofs.kernel.language import K, calls_among, is_atom, sequent
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter, attained, by_axiom
from regretkit_proofs.tactic.core.terms import (
    BEST,
    LOSS,
    P,
    U,
    above_zero,
    at_most,
    atoms,
    body,
    equal,
    excess,
    feedback_in,
    in_round,
    is_call,
    mentions,
    needs,
    on_arm,
    over_arms,
    put,
    total,
    unknowns,
)
from regretkit_proofs.tactic.core.textbook import log_increases
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction.cancelling import Premise, as_term, terms_of, varies, weighted
from regretkit_reference.formula import Comparison, Symbol, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts


class Show(Protocol):
    def __call__(self, work: Workspace, /, goal: Comparison) -> CitedFact: ...


class RealLemma(NamedTuple):
    """It holds for all values of its variables."""

    statement: Comparison
    given: tuple[Comparison, ...]
    variables: frozenset[str]
    proof: Callable[[Workspace], CitedFact]

    @classmethod
    def of(cls, text: str) -> "RealLemma":
        """One in the variable x."""
        names = {"x": Symbol("x_")}  # which no claim has
        statement, *given = (each.substitute(names) for each in (sequent(text)[0], *sequent(text)[1]))

        def proof(work: Workspace) -> CitedFact:
            inner = work.assuming(*given, samples=work.samples)
            return inner.known(statement) or inner.step(
                statement, "a lemma", list(map(inner.assumed, given)), 4
            )

        return cls(statement, tuple(given), frozenset({"x_"}), proof)

    def at(self, values: dict[str, Term], show: Show) -> PendingLemma:
        def proof(work: Workspace) -> CitedFact:
            conditions = [show(work, put(each, **values)) for each in self.given]
            general = work.assuming(*self.given).at(self.proof(work), **values)
            return work.step(general.statement, "the lemma, at these values", [*conditions, general])

        return PendingLemma(put(self.statement, **values), proof)


class Consequences:
    """`every_arm` is the rewriter, without any assumption on the arm i."""

    def __init__(self, rewriter: Rewriter, every_arm: Rewriter, x: Term, show: Show) -> None:
        self.rewriter, self.every_arm, self.x, self.show = rewriter, every_arm, x, show
        self.work, self.algebra = rewriter.work, rewriter.algebra
        # The arms of the minima, but for those that need only be bounded from above.
        lines = {each: self.algebra.line(x, each) for each in calls_among(distinct_parts(x), "min_i")}
        least = [each for each, line in lines.items() if not line or self.work.typical.sign(line[0]) <= 0]
        self.arms = [
            *calls_among(distinct_parts(x), "argmin_i"),
            *(call("argmin_i", body(each)) for each in least),
        ]

    def of(
        self, facts: Sequence[PendingLemma], in_this_case: Sequence[PendingLemma], real: Sequence[RealLemma]
    ) -> list[Premise]:
        """The `facts` hold at every arm."""
        stated = self._premises(self.every_arm, facts)
        self.arms += [BEST] * (BEST in distinct_parts(*(each.excess for each in stated)))
        stated += self._premises(self.every_arm, [*self._instances(real), *self._projections()])
        stated = _connected(self.work, self.x, stated)
        stated += [*self._cleared(stated), *self._roots(stated)]
        bases = self._bases(self.x, *(each.excess for each in stated))
        stated += self._premises(self.every_arm, [each for x in bases for each in self._about(x)], True)
        logarithms: list[Term] = []
        weights = [body(x) for x in calls_among(bases, "sum_i") if is_call(body(x), "exp")]
        weights = [] if calls_among(self._bases(self.x), "exp") else [call("log", x) for x in weights]
        for _ in range(2):  # as from one weight to their total, and on to its bound
            fresh = [x for x in calls_among([*bases, *weights], "log") if x not in logarithms]
            logarithms += fresh
            stated += self._logs(list(stated), fresh)
            bases = self._bases(self.x, *(each.excess for each in stated))
        by_arm = [each for each in stated if on_arm(each.excess)]
        found = [*stated, *self._at_arms(by_arm), *self._sums(by_arm, bases)]
        found = [each._replace(excess=self.rewriter.simplified(each.excess)) for each in found]
        found = [*self._premises(self.rewriter, in_this_case), *found]
        usable = (each for each in found if on_arm(self.x) or not on_arm(each.excess))
        distinct = {(each.excess, each.relation): each for each in reversed(list(usable))}
        return _connected(self.work, self.x, list(reversed(distinct.values())))

    @staticmethod
    def _premises(
        rewriter: Rewriter, lemmas: Sequence[PendingLemma], is_range: bool = False
    ) -> list[Premise]:
        found = []
        for statement, proof in lemmas:
            with suppress(*DEAD_ENDS):
                x, relation = rewriter.simplified(excess(statement)), statement.ascending().relation
                plain = is_range or len(unknowns(statement)) == 1
                found += [Premise(x, relation, cache(partial(proof, rewriter.work)), plain)] * (
                    relation != "!="
                )
        return found

    def _bases(self, *terms: Term) -> list[Term]:
        """Those under a sum over the arms too."""
        found = [base for x in terms for base in self.algebra.bases(x) if varies(self.work, base)]
        inner = [body(x) for x in found if is_call(x, "sum_i", "min_i")]
        found += [call("min_i", body(x)) for x in calls_among(distinct_parts(*found), "argmin_i")]
        return list(dict.fromkeys([*found, *(self._bases(*inner) if inner else ())]))

    def _about(self, x: Term) -> Iterator[PendingLemma]:
        """What holds of a base, whatever the hints say."""
        work = self.every_arm.work
        samples = work.typical
        plain = []
        if is_call(x, "min_i"):
            yield by_axiom(at_most(x, body(x)), "minimum", x=body(x))
            yield from [attained(body(x))] * (call("argmin_i", body(x)) in self.arms)
        elif is_call(x, "sum_i") and samples.sign(body(x)) > 0:
            yield PendingLemma(at_most(body(x), x), partial(one_summand, x=body(x)))
        elif is_call(x, "max", "min"):
            plain = [at_most(y, x) if is_call(x, "max") else at_most(x, y) for y in arguments(x) if y != ZERO]
        elif is_call(x, "abs"):
            plain = [at_most(body(x), x), at_most(-body(x), x)]
        elif is_call(x, "c", "p", "loss", "same") or _is_an_indicator(x):
            plain = [at_most(x, ONE), at_most(ZERO if samples.sign(x) > 0 else -ONE, x)]
        for each in filter(samples.holds, plain):
            yield PendingLemma(each, partial(Workspace.show, goal=each))

    def _cleared(self, premises: Sequence[Premise]) -> Iterator[Premise]:
        """Multiplied by a sum that they divide by, unless the goal has that divisor too."""
        work, algebra = self.every_arm.work, self.algebra
        for premise in (each for each in premises if each.relation != "=="):
            terms = terms_of(work, premise.excess)
            divisors = {
                base for part in terms for base, power in part if power == -1 and is_call(base, "+", "-")
            }
            if len(divisors) == 1 and (x := divisors.pop()) not in algebra.bases(self.x):
                with suppress(*DEAD_ENDS):
                    if work.typical.is_positive(x):
                        cleared = total(algebra.normal(x * as_term(part)) * terms[part] for part in terms)
                        goal = Comparison(algebra.normal(cleared), premise.relation, ZERO)
                        yield Premise(
                            goal.left, premise.relation, cache(partial(self._times, premise, x, goal))
                        )

    def _times(self, premise: Premise, factor: Term, goal: Comparison) -> CitedFact:
        return self.every_arm.combine(goal, "clear the divisor", [(factor, premise.proof())])

    def _roots(self, premises: Sequence[Premise]) -> Iterator[Premise]:
        """If the goal has a root: each part of a bounded sum of squares is below the bound's."""
        algebra = self.algebra
        for premise in premises if mentions(self.x, "sqrt") and on_arm(self.x) else ():
            for whole in calls_among(algebra.bases(premise.excess), "sum_i"):
                line, square = algebra.line(premise.excess, whole), body(whole)
                if line and line[0] == ONE and is_call(square, "**") and body(square) == term(2):
                    x, most = arguments(square)[0], algebra.normal(-line[1])
                    proof = cache(partial(self._root, premise, x, most))
                    yield Premise(algebra.normal(x - call("sqrt", most)), "<=", proof)

    def _root(self, premise: Premise, x: Term, most: Term) -> CitedFact:
        work = self.every_arm.work
        parts = [(ONE, one_summand(work, x**2)), weighted(work, ONE, premise)]
        self.every_arm.combine(at_most(x**2, most), "one arm's share of the sum", parts)
        return work.settled(work.textbook("x <= sqrt(y) if x**2 <= y", "take roots", x=x, y=most))

    def _projections(self) -> Iterator[PendingLemma]:
        for level in calls_among(distinct_parts(self.x), "level_i"):
            yield from (_nearer(level, each) for each in self.work.distributions if each in (U, P))

    def _instances(self, real: Sequence[RealLemma]) -> Iterator[PendingLemma]:
        """Of a lemma in one variable, wherever one of its exponentials or logarithms is the goal's."""
        work, algebra = self.every_arm.work, self.algebra
        summands = [self.x, *map(body, calls_among(self._bases(self.x), "sum_i"))]
        curved = calls_among(self._bases(self.x), "log", "sqrt")
        for powers in (each for x in summands for each in terms_of(work, x)):
            exponentials = [each for each in powers if is_call(each[0], "exp")]
            recent = [each for each in exponentials if feedback_in(each[0])]
            curved += calls_among((as_term(frozenset(each)) for each in (exponentials, recent)), "exp")
        for lemma in (each for each in real if len(each.variables) == 1):
            (name,) = lemma.variables
            for pattern in calls_among(distinct_parts(excess(lemma.statement)), "exp", "log", "sqrt"):
                line = algebra.line(body(pattern), Symbol(name))
                for x in calls_among(curved, pattern.function) if line else ():
                    assert line is not None
                    values = {name: algebra.normal((body(x) - line[1]) / line[0])}
                    if all(work.typical.holds(put(each, **values)) for each in lemma.given):
                        yield lemma.at(values, self.show)

    def _sums(self, premises: Sequence[Premise], bases: Sequence[Term]) -> Iterator[Premise]:
        """Weighted by a distribution, or so that a term becomes one of the goal's summands."""
        work, algebra = self.every_arm.work, self.algebra
        if LOSS not in bases and K not in unknowns(self.x) and not calls_among(bases, "sum_i"):
            return
        summands = [body(x) for x in calls_among(self._bases(self.x), "sum_i")]
        shares = [x for x in work.distributions if in_round(self.x) or not in_round(x)]
        for premise in premises:
            own = [each for each in algebra.split(premise.excess, on_arm) if each != ONE]
            if premise.is_range and calls_among(atoms(premise.excess), "sum_i"):  # one summand, and their sum
                continue
            ratios = [algebra.normal(x / y) for x in summands for y in own]
            ratios = [x for x in ratios if _is_a_weight(work, x)]
            for weight in dict.fromkeys([ONE, *shares, *ratios]):
                with suppress(*DEAD_ENDS):
                    each = self.every_arm.by_factors(weight * premise.excess)
                    x = self.every_arm.simplified(over_arms(each))
                    if weight != ONE and len(set(calls_among(atoms(x), "sum_i")) - set(bases)) > 2:
                        continue
                    for way in (1, -1) if premise.relation == "==" else (1,):
                        proof = cache(partial(self._summed, premise, weight, way))
                        yield Premise(algebra.normal(way * x), "<=", proof, premise.is_range)

    def _summed(self, premise: Premise, weight: Term, way: int) -> CitedFact:
        rewriter = self.every_arm
        each = at_most(rewriter.by_factors(way * weight * premise.excess), ZERO)
        parts = [weighted(rewriter.work, way * weight, premise)]
        return rewriter.work.over("sum_i", rewriter.combine(each, "weigh the arms", parts))

    def _at_arms(self, premises: Sequence[Premise]) -> Iterator[Premise]:
        for arm in dict.fromkeys(self.arms):
            if (least := attained(body(arm))).statement not in dict(self.work.lemmas):
                self.work.lemmas.append(least)  # which may settle a conditional there
            for premise in premises:
                with suppress(*DEAD_ENDS):
                    proof = cache(partial(self._at_an_arm, premise, arm))
                    yield premise._replace(excess=put(premise.excess, i=arm), proof=proof)

    def _at_an_arm(self, premise: Premise, arm: Term) -> CitedFact:
        return self.every_arm.work.at(in_its_excess(self.every_arm, premise), i=arm)

    def _logs(self, premises: Sequence[Premise], wanted: Sequence[Term]) -> Iterator[Premise]:
        """Of both sides of a premise, rearranged so that one side is the operand of a wanted logarithm."""
        work, algebra = self.every_arm.work, self.algebra
        for x, premise in product(map(body, wanted), premises):
            ours, theirs = terms_of(work, x), terms_of(work, premise.excess)
            pairs = [(a, b) for a in ours for b in theirs if a and (a == b or (a < b and len(ours) == 1))]
            for scale in (ours[a] / theirs[b] / as_term(b - a) for a, b in pairs):
                with suppress(*DEAD_ENDS):
                    other, sign = algebra.normal(x - scale * premise.excess), work.typical.sign(scale)
                    simple = len(terms_of(work, other)) == 1 or call("log", other) in wanted
                    if sign and simple and all(map(work.typical.holds, [*needs(scale), above_zero(other)])):
                        for low, high in [(x, other)[::way] for way in (sign, -sign)][
                            : 1 + (premise.relation == "==")
                        ]:
                            weight = scale * (1 if low == x else -1)
                            proof = cache(partial(self._log, premise, weight, low, high))
                            yield Premise(algebra.normal(call("log", low) - call("log", high)), "<=", proof)

    def _log(self, premise: Premise, weight: Term, low: Term, high: Term) -> CitedFact:
        work = self.every_arm.work
        self.every_arm.combine(at_most(low, high), "rearrange", [weighted(work, weight, premise)])
        return work.settled(log_increases(work, low, high))


def in_its_excess(rewriter: Rewriter, premise: Premise) -> CitedFact:
    """The premise, stated in its excess."""
    fact, goal = premise.proof(), Comparison(premise.excess, premise.relation, ZERO)
    if premise.relation != "==":
        return rewriter.combine(goal, "multiply out", [(ONE, fact)])
    same = rewriter.combine(equal(premise.excess, excess(fact.statement)), "multiply out")
    return rewriter.work.step(goal, "subtract", [same, fact])


def _nearer(level: Term, share: Term) -> PendingLemma:
    """Its sum over the arms says that a projection brings a point nearer to each distribution."""
    text = "(max(y - z, 0) - d)**2 <= (y - d)**2 - 2*z*(max(y - z, 0) - d) if d >= 0"
    values = {"y": body(level), "z": level, "d": share}
    reason = "a projection brings no distribution further"
    return PendingLemma(
        sequent(text).statement.substitute(values), lambda work: work.textbook(text, reason, **values)
    )


def _is_an_indicator(x: Term) -> bool:
    return x in (ZERO, ONE) or (is_call(x, "when") and all(map(_is_an_indicator, arguments(x)[1:])))


def _is_a_weight(work: Workspace, x: Term) -> bool:
    """A factor of the summand alone, which is never negative."""
    divides = any(is_call(each, "/") for each in distinct_parts(x))
    return not divides and work.typical.sign(x) > 0 and all(map(work.typical.holds, needs(x)))


def _connected(work: Workspace, x: Term, premises: Sequence[Premise]) -> list[Premise]:
    """Those that a chain of shared atoms links to x."""

    def parts(y: Term) -> set[Term]:
        inside = distinct_parts(*(each for each in atoms(y) if varies(work, each)))
        return {call(each.function) for each in inside if is_atom(each)}  # type: ignore[attr-defined]

    reached, left = parts(x), {each: parts(each.excess) for each in premises}
    while linked := [each for each, own in left.items() if own & reached]:
        reached.update(*map(left.pop, linked))
    return [each for each in premises if each not in left]
