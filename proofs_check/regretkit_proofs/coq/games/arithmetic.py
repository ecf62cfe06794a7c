"""The real arithmetic of a step: a lemma about numbers alone, and its use at the terms of the game."""

from collections.abc import Sequence

from regretkit_proofs.coq.games.body import Body
from regretkit_proofs.coq.games.terms import sides, spelled_out
from regretkit_proofs.coq.inequality import ArithmeticLemma
from regretkit_proofs.coq.text import substituted
from regretkit_proofs.kernel.checker import RANGES, RealProblem
from regretkit_proofs.kernel.language import exposed, mapped, read_conditions
from regretkit_proofs.kernel.real import Certificate
from regretkit_reference.effort import Budget
from regretkit_reference.formula import Comparison, Symbol, Term
from regretkit_reference.formula.algebra import arguments

_IN_RANGE = {
    "K": ["(proj2 K_size)"],
    "T": ["(proj2 T_size)"],
    "t": ["(proj1 (proj2 N))", "(proj2 (proj2 N))"],
    "i": ["(proj1 (proj2 A))", "(proj2 (proj2 A))"],
}


class Arithmetic:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.lemmas: dict[RealProblem, ArithmeticLemma] = {}

    def show(
        self,
        body: Body,
        goal: Comparison,
        known: Sequence[Comparison],
        problem: RealProblem,
        proof: Certificate,
    ) -> None:
        """The problem is what the kernel made of the goal and of what is known."""
        if all(map(body.knows, spelled_out(goal))):
            return
        if problem not in self.lemmas:
            self.lemmas[problem] = ArithmeticLemma(f"real{len(self.lemmas) + 1}", problem, proof, self.budget)
        lemma = self.lemmas[problem]
        given = dict.fromkeys([*known, *_ranges(body, [goal, *known])])
        values: dict[Term, Term] = {}
        for pattern, x in zip(sides([problem.goal, *problem.given]), sides([goal, *given]), strict=True):
            values |= _matched(pattern, x)

        def concrete(fact: Comparison) -> Comparison:
            return mapped(fact, lambda side: substituted(side, values))

        terms = [body.writer.text(values[Symbol(each)]) for each in lemma.variables]
        proofs = [body.proof(concrete(fact)) for fact in lemma.given]
        proofs += [body.whole(values[Symbol(each)]) for each in lemma.integers]
        body.take(" ".join([lemma.name, *terms, *proofs]), [concrete(fact) for fact in lemma.shown])


def _ranges(body: Body, facts: Sequence[Comparison]) -> list[Comparison]:
    """Those that the kernel adds, of the sizes, the round and the arm. The body learns them."""
    present, ranges = {x for fact in facts for x in exposed(fact)}, []
    for name in (each for each in RANGES if Symbol(each) in present):
        for fact, proof in zip(read_conditions(RANGES[name]), _IN_RANGE[name], strict=True):
            body.assume(fact, proof)
            ranges.append(fact)
    return ranges


def _matched(pattern: Term, x: Term) -> dict[Term, Term]:
    """The terms that the symbols of a problem stand for."""
    if isinstance(pattern, Symbol):
        return {pattern: x}
    pairs = zip(arguments(pattern), arguments(x), strict=True)
    return {symbol: value for pair in pairs for symbol, value in _matched(*pair).items()}
