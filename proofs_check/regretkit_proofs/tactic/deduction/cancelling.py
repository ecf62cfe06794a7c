"""Showing that a term is at most 0 by taking multiples of known comparisons from it.

The search goes first where the fewest terms are left, and only where the samples say that what is left is
still at most 0.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from regretkit_proofs.tactic.core.algebra import product
from regretkit_proofs.tactic.core.samples import NOISE, Array
from regretkit_proofs.tactic.core.terms import above_zero, at_most, atoms, equal, excess, mentions, needs
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, Parts, Workspace
from regretkit_proofs.tactic.game.totals import up_to_now
from regretkit_reference.formula import Term
from regretkit_reference.formula.algebra import ONE, ZERO
from regretkit_reference.formula.terms import Relation

MAX_VISITS, MAX_TESTS, MAX_DEPTH = 30, 300, 12
Powers = frozenset[tuple[Term, Fraction]]  # a product of bases that differ from run to run
Terms = dict[Powers, Term]  # each with its coefficient


class Premise(NamedTuple):
    """`proof` gives a comparison whose excess simplifies to this one."""

    excess: Term
    relation: Relation
    proof: Callable[[], CitedFact]
    is_range: bool = False  # such as c <= 1, which the prover would use unasked


class Remainder(NamedTuple):
    """The term is `rest` plus the multiples of the premises' excesses."""

    rest: Term
    taken: tuple[tuple[Term, Premise], ...] = ()


class _Move(NamedTuple):
    rank: float
    premise: Premise
    factor: Powers
    moved: Terms  # the premise's, times the factor
    targets: Sequence[Powers]  # the terms that it may cancel


class _Node(NamedTuple):
    remainder: Remainder
    terms: Terms
    values: Array
    sizes: Array  # what rounding errors in the values are proportional to


def varies(work: Workspace, base: Term) -> bool:
    return work.samples.is_random(base) or mentions(base, "E", "sum_t")


def terms_of(work: Workspace, x: Term) -> Terms:
    parts = work.algebra.split(x, lambda base: varies(work, base))
    return {frozenset(work.algebra.factors(part)): scale for part, scale in parts.items()}


def as_term(powers: Powers) -> Term:
    return product(tuple(sorted(powers, key=str)))


def _times(left: Powers, right: Powers, way: int = 1) -> Powers:
    powers = defaultdict(Fraction, left)
    for base, power in right:
        powers[base] += way * power
    return frozenset(each for each in powers.items() if each[1])


def _divides(part: Powers, whole: Powers) -> bool:
    powers = dict(whole)
    return all(powers.get(base, 0) / power >= 1 for base, power in part)


class Cancellation:
    """The `hypothesis` is the excess of an induction's, which is taken even if none of its terms cancels."""

    def __init__(self, work: Workspace, premises: Sequence[Premise], hypothesis: Term | None = None) -> None:
        self.work, self.hypothesis = work, hypothesis
        self.premises = [(each, terms_of(work, each.excess)) for each in premises]

    def remainders(self, x: Term) -> Iterator[Remainder]:
        """x is simplified, and comes first."""
        yield from self._search(x, focused=True)
        yield from self._search(x, focused=False)

    def _search(self, x: Term, focused: bool) -> Iterator[Remainder]:
        """A `focused` search always deals with the term that the fewest moves can, of those that must go."""
        queue: list[tuple[float, int, _Node, _Move]] = []
        seen, order, tests = {x}, count(), 0
        fresh = [_Node(Remainder(x), terms_of(self.work, x), *self._sampled(x))]
        while (fresh or queue) and len(seen) <= MAX_VISITS and tests <= MAX_TESTS:
            self.work.proof.budget.check()
            for node in fresh:
                yield node.remainder
                moves = list(self._moves(node))
                for move in self._focused(node, moves) if focused else moves:
                    heappush(queue, (move.rank, next(order), node, move))
            fresh, tests = [], tests + 1
            with suppress(*DEAD_ENDS):
                after = self._after(*heappop(queue)[2:], focused) if queue else ()
                fresh = [each for each in after if each.remainder.rest not in seen]
            seen.update(each.remainder.rest for each in fresh)

    def _moves(self, node: _Node) -> Iterator[_Move]:
        """Each premise with a factor that lines up its terms with some of ours."""
        taken = [premise for _, premise in node.remainder.taken]
        for premise, theirs in self.premises if len(taken) < MAX_DEPTH else ():
            if premise.excess == self.hypothesis and not taken:
                yield _Move(0, premise, frozenset(), theirs, ())
            pairs = ((a, b) for a in node.terms for b in theirs if not dict(a).keys().isdisjoint(dict(b)))
            factors: dict[Powers, bool] = defaultdict(bool)
            for ours, own in pairs if taken.count(premise) < 2 + premise.is_range else ():
                factors[_times(ours, own, -1)] |= _divides(own, ours)
            for factor, divides in factors.items():
                moved = {_times(factor, each): scale for each, scale in theirs.items()}
                shared = [each for each in moved if each in node.terms]
                if divides or len(shared) > 1:
                    left = len(node.terms) + len(moved) - 2 * len(shared)
                    rank = left + (len(taken) + len(factor) + premise.is_range) / 2
                    yield _Move(rank, premise, factor, moved, [each for each in shared if each])

    def _focused(self, node: _Node, moves: Sequence[_Move]) -> list[_Move]:
        """It goes deep first, and leaves the ranges till last."""
        work, depth = self.work, len(node.remainder.taken)

        def cancelling(part: Powers) -> list[_Move]:
            sign = work.typical.sign(node.terms[part])
            return [
                move._replace(targets=[part])
                for move in moves
                if part in move.targets
                and (move.premise.relation == "==" or sign * work.typical.sign(move.moved[part]) >= 0)
            ]

        options = [cancelling(x) for x in node.terms if x and not _is_spare(work, x, node.terms[x])]
        chosen = min(
            options, key=lambda each: (any(x.premise.is_range for x in each), len(each)), default=moves
        )
        chosen = [*(move for move in moves if not move.targets), *chosen]
        return [x._replace(rank=x.rank + 2 * (len(x.factor) + x.premise.is_range) - depth) for x in chosen]

    def _after(self, node: _Node, move: _Move, focused: bool) -> Iterator[_Node]:
        work, algebra, premise = self.work, self.work.algebra, move.premise
        scales = [node.terms[each] / move.moved[each] for each in move.targets]
        for each in () if focused else move.targets:  # another premise may cancel the rest of a coefficient
            pieces = algebra.expanded(node.terms[each]).items()
            scales += [product(*piece) / move.moved[each] for piece in pieces if 1 < len(pieces) < 4]
        if not move.targets:
            scales = [ONE, *(a / b for x, a in node.terms.items() for y, b in move.moved.items() if x and y)][
                :4
            ]
        theirs, their_sizes = self._sampled(premise.excess)
        for weight in dict.fromkeys(algebra.normal(scale * as_term(move.factor)) for scale in scales):
            if premise.relation != "==" and work.typical.sign(weight) <= 0:
                continue
            multiples = self._sampled(weight)[0]
            with np.errstate(all="ignore"):
                values, sizes = node.values - multiples * theirs, node.sizes + abs(multiples) * their_sizes
            if not (values > NOISE * sizes).any() and all(map(work.typical.holds, needs(weight))):
                rest = algebra.normal(node.remainder.rest - weight * premise.excess)
                remainder = Remainder(rest, (*node.remainder.taken, (weight, premise)))
                yield _Node(remainder, terms_of(work, rest), values, sizes)

    def _sampled(self, x: Term) -> tuple[Array, Array]:
        samples = self.work.samples
        values, sizes = (
            np.broadcast_to(each, samples.valid.shape)[samples.valid]
            for each in (samples.value(x), samples.size(x))
        )
        return values, sizes


def constant_part(work: Workspace, x: Term) -> Term | None:
    """What is left of x once its other terms are dropped, if neither that nor they seem ever positive."""
    terms = terms_of(work, x)
    constant = terms.pop(frozenset(), ZERO)
    if not all(_is_spare(work, *each) for each in terms.items()):
        return None
    # An assumption on the run may leave only short games among the samples.
    samples = work.algebra.samples.where([each for each in work.standing if not atoms(each)])
    return constant if samples.holds(at_most(constant, ZERO)) else None


def _is_spare(work: Workspace, powers: Powers, scale: Term) -> bool:
    return _sign(work, powers) * work.typical.sign(scale) < 0


def _sign(work: Workspace, powers: Powers) -> int:
    return int(np.prod([sign_of(work, base) for base, power in powers if power % 2]))


def sign_of(work: Workspace, x: Term) -> int:
    """The samples may all be of the first rounds of long games, so a total is judged as it grows."""
    return work.typical.sign(up_to_now(work, x))


def dropped_terms(work: Workspace, x: Term) -> Parts:
    """By which x falls short of its constant part."""
    one, parts = work.show(above_zero(ONE)), []
    for powers, scale in terms_of(work, x).items():
        size = work.algebra.normal(-_sign(work, powers) * scale)
        for base, power in powers:
            size *= (base if sign_of(work, base) >= 0 else -base) ** power
        parts += [(size, one)] * bool(powers)
    return parts


def weighted(work: Workspace, weight: Term, premise: Premise) -> tuple[Term, CitedFact]:
    """An inequality and a weight that is not negative, which come to this multiple of the premise."""
    fact, sign = premise.proof(), work.typical.sign(weight)
    if premise.relation != "==":
        return weight, fact
    x = excess(fact.statement)
    if sign:
        half = at_most(x, ZERO) if sign > 0 else at_most(ZERO, x)
        return work.algebra.normal(sign * weight), work.known(half) or work.step(half, "one half", [fact])
    zero = work.known(equal(x, ZERO)) or work.step(equal(x, ZERO), "subtract", [fact])
    multiple = work.textbook("x*y <= 0 if y == 0", "a multiple of 0", x=weight, y=x)
    return ONE, work.step(multiple.statement, "multiply", [zero, multiple])
