"""One branch of a search for a refutation, and the splits that every method uses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

from regretkit_proofs.kernel.real.normal_form import Polynomial
from regretkit_proofs.kernel.real.refutation import Move, Ring, Split, primitive
from regretkit_proofs.prover.polynomials.facts import (
    CaseSplit,
    Clause,
    Facts,
    Known,
    Refutation,
    Summand,
    rests_on,
    summed,
    unknowns_in,
    written,
)
from regretkit_proofs.prover.polynomials.identities import absurdity, singles
from regretkit_proofs.prover.polynomials.solver import Answer, ask, assertion
from regretkit_reference.effort import Budget

EFFORT = 200_000  # of z3, for one question
PATIENCE = 1.0  # seconds for one, since z3 counts no work while it isolates roots
Then = Callable[[Known], Refutation]


class NoMethod(Exception):
    """No method applies."""


@dataclass(frozen=True)
class Branch:
    ring: Ring
    budget: Budget
    strategy: Callable[["Branch", Facts, Sequence[Clause]], Refutation]
    earlier: Facts = ()  # true here too, but set aside

    def refuted(self, *facts: Known, clauses: Sequence[Clause] = ()) -> Refutation:
        return self.strategy(self, list(dict.fromkeys(facts)), clauses)

    def plainly_refuted(self, *facts: Known) -> Known | None:
        """By a linear combination."""
        absurd = next((fact for fact in facts if fact.absurd), None)
        return absurd or (absurdity(singles(facts), self.budget) if facts else None)

    def ask(self, *items: Known | Clause, with_point: bool = True) -> Answer:
        self.budget.check()
        reals = [False] * len(self.ring.unknowns)
        return ask(reals, map(assertion, items), EFFORT, self.budget.share(1 / 4, PATIENCE), with_point)

    def conflict(self, *items: Known | Clause) -> bool:
        return self.ask(*items, with_point=False).status == "unsat"

    def known_sign(self, value: Polynomial, facts: Facts) -> Known | None:
        definite = (fact for fact in (*facts, *self.earlier) if fact.sign != "<=")
        return next((fact for fact in definite if fact.polynomial in (value, -value)), None)

    def by_sign(self, value: Polynomial, facts: Facts, then: Then) -> Refutation:
        """`then` gets the fact that the value, or its negative, is positive, or that the value is 0."""
        value = primitive(value)
        if value.is_constant():
            return then(summed([Summand(self.ring.one)]))
        if sign := self.known_sign(value, facts):
            return then(sign)
        signs = [Known("<", value), Known("<", -value), Known("==", value)]
        unknowns = set(unknowns_in(signs))
        related = [fact for fact in self.earlier if unknowns.issuperset(unknowns_in([fact]))]
        return split(signs, lambda sign: self.plainly_refuted(*facts, *related, sign) or then(sign))

    def divided(self, fact: Known, factors: Facts, then: Then) -> Refutation:
        """`then` gets the fact with the factors divided out. Each is positive, unless the fact is strict."""
        rest = primitive(fact.polynomial / prod(factor.polynomial for factor in factors))
        signs = {
            "<": [Known("<", rest), Known("<=", -rest)],
            "<=": [Known("<", -rest), Known("<=", rest)],
            "==": [Known("<", rest), Known("<", -rest), Known("==", rest)],
        }

        def refuted(sign: Known) -> Refutation:
            if sign.sign == fact.sign:
                return then(sign)
            product = Summand(self.ring.one, (*factors, sign))
            return summed([Summand(-product.value / fact.polynomial, (fact,)), product])

        return split(signs[fact.sign], refuted)


def split(signs: Facts, then: Then) -> Refutation:
    """The signs are the cases of a `Split`, in its order."""
    move = Split(written(signs[0].polynomial), three_ways=len(signs) == 3)
    return by_cases(move, [[sign] for sign in signs], lambda case: then(case[0]))


def by_cases(move: Move, cases: Sequence[Facts], then: Callable[[Facts], Refutation]) -> Refutation:
    branches = []
    for case in cases:
        below = then(case)
        if not rests_on(below, case):
            return below
        branches.append((case, below))
    return CaseSplit(move, branches)


def without(facts: Facts, *dropped: Known) -> list[Known]:
    return [fact for fact in facts if fact not in dropped]
