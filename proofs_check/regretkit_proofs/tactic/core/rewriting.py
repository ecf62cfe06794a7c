"""Simplifying a term by equations for its atoms. An equation is proved only when a step needs it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, i, is_arm, mapped, t
from regretkit_proofs.tactic.core.terms import (
    at_most,
    atoms,
    body,
    equal,
    excess,
    is_call,
    is_named,
    on_arm,
    outwardly_swapped,
    over_rounds,
    put,
    times,
    total,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, PendingLemma, Workspace
from regretkit_reference.formula import Call, Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments

Rule = Callable[["Rewriter", Term], PendingLemma | None]  # an equation whose left side is the atom


def stated(work: Workspace, name: str) -> PendingLemma:
    """One of the kernel's facts."""
    return PendingLemma(work.setting.facts[name].statement, lambda inner: inner.fact(name))


def at_hand(fact: CitedFact) -> PendingLemma:
    return PendingLemma(fact.statement, lambda _: fact)


def by_axiom(statement: Comparison, name: str, **terms: Term) -> PendingLemma:
    return PendingLemma(statement, lambda work: work.axiom(name, **terms))


def unnamed(atom: Term) -> PendingLemma:
    x = arguments(atom)[1]
    return by_axiom(equal(atom, x), "first branch", z=ONE, x=x, y=ZERO)


class Rewriter:
    """It writes out the state after a round, unrolls sums over the rounds, and splits sums over the arms."""

    def __init__(
        self,
        work: Workspace,
        equations: Sequence[PendingLemma] = (),
        rules: Sequence[Rule] = (),
        kept: Sequence[Term] = (),
    ) -> None:
        self.work, self.algebra, self.own, self.rules = work, work.algebra, tuple(equations), tuple(rules)
        code = (name for name in work.setting.facts if name.startswith(("code: first ", "code: next ")))
        lemmas = (*(stated(work, name) for name in code), *work.equations, *equations)
        self.table: Mapping[Term, PendingLemma] = {
            x.statement.left: x for x in lemmas if x.statement.left not in kept
        }
        self.equation, self.simplified = cache(self._equation), cache(self._simplified)
        self._proved: dict[Term, CitedFact] = {}

    def also(self, equations: Sequence[PendingLemma] = (), rules: Sequence[Rule] = ()) -> "Rewriter":
        return Rewriter(self.work, (*self.own, *equations), (*self.rules, *rules))

    def within(self, work: Workspace) -> "Rewriter":
        return Rewriter(work, self.own, self.rules)

    def equations(self, *formulas: Term | Comparison) -> list[CitedFact]:
        """Those that `simplified` uses, outer ones first."""
        found: dict[Term, CitedFact] = {}
        pending = [atom for each in formulas for atom in unknowns(each)]
        while pending:
            atom = pending.pop(0)
            if atom not in found and (lemma := self.equation(atom)):
                if atom not in self._proved:
                    self._proved[atom] = lemma.proof(self.work)
                found[atom] = self._proved[atom]
                pending += unknowns(found[atom].statement.right)
        return list(found.values())

    def combine(
        self, goal: Comparison, reason: str, parts: Parts = (), more: Sequence[CitedFact] = ()
    ) -> CitedFact:
        formulas = [goal, *(x for weight, fact in parts for x in (weight, fact.statement))]
        formulas += [each.statement.right for each in more]
        if len(parts) == 1 and parts[0][1].statement == goal:
            return parts[0][1]
        return self.work.known(goal) or self.work.combine(
            goal, reason, parts, [*more, *self.equations(*formulas)]
        )

    def by_factors(self, x: Term, varies: Callable[[Term], bool] = on_arm) -> Term:
        """Simplified, and written so that an operator takes out what does not vary."""
        parts = self.algebra.split(self.simplified(x), varies).items()
        return total(times(scale, self._unopened(part)) for part, scale in parts)

    def _unopened(self, x: Term) -> Term:
        """An operator would split a factor such as i + 1, but not its first power."""
        factors = self.algebra.factors(x)
        sums = [base for base, n in factors if n == 1 and is_call(base, "+", "-") and i in unknowns(base)]
        return outwardly_swapped(x, {each: each**1 for each in sums if not atoms(each) and factors[1:]})

    def summed(self, fact: CitedFact) -> CitedFact:
        """An inequality's sum over the arms, in sums of monomials."""
        relation = fact.statement.ascending().relation
        each = Comparison(self.by_factors(excess(fact.statement)), relation, ZERO)
        return self.work.over("sum_i", self.combine(each, "multiply out", [(ONE, fact)]))

    def _simplified(self, x: Term) -> Term:
        lemmas = ((atom, self.equation(atom)) for atom in unknowns(x))
        values = {atom: self.simplified(lemma.statement.right) for atom, lemma in lemmas if lemma}
        return self.algebra.normal(outwardly_swapped(x, values))

    def _equation(self, atom: Term) -> PendingLemma | None:
        if atom in self.table:
            return self.table[atom]
        for rule in (*self.rules, _branch, _unrolled, _over_arms):
            if lemma := rule(self, atom):
                return lemma
        return None

    def _equated(self, goal: Comparison) -> CitedFact:
        try:
            return self.combine(goal, "multiply out")
        except Stuck:  # the kernel's normal form does not always split an exponent that has several divisors
            self.combine(mapped(goal, partial(call, "log")), "take logarithms")
            text = "x == y if log(x) == log(y) and x > 0 and y > 0"
            return self.work.settled(self.work.textbook(text, "log is one to one", x=goal.left, y=goal.right))

    def linear(
        self, atom: Term, form: Term, equate: Callable[[Comparison], CitedFact] | None = None
    ) -> PendingLemma | None:
        """A linear operator's value, given another form of its operand."""
        assert isinstance(atom, Call)
        operator, (*head, x) = atom.function, atom.arguments
        value = self.work.language.spread(form, operator, *head)
        if value == atom:
            return None

        def proof(work: Workspace) -> CitedFact:
            if x == form:
                return work.split(operator, x)
            same = (equate or self._equated)(equal(x, form))
            applied = work.over(operator, same)
            if applied.statement.left == atom:
                return applied
            return work.combine(
                equal(atom, value), "by linearity", (), [work.linearity(operator, same), applied]
            )

        return PendingLemma(equal(atom, value), proof)


def _branch(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    if not is_call(atom, "when") or is_named(atom):
        return None
    z, x, y = arguments(atom)
    if rewriter.work.tries(Comparison(z, ">", ZERO)):
        return by_axiom(equal(atom, x), "first branch", z=z, x=x, y=y)
    if rewriter.work.tries(at_most(z, ZERO)):
        return by_axiom(equal(atom, y), "second branch", z=z, x=x, y=y)
    return None


def _unrolled(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    match atom:
        case Call("sum_t", (last, x)) if last == ZERO:
            return by_axiom(equal(atom, ZERO), "empty sum", x=x)
        case Call("sum_t", (last, x)) if last == t:
            return by_axiom(equal(atom, over_rounds(x, t - 1) + x), "last summand", x=x)
    return None


def _over_arms(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    if not is_call(atom, "sum_i"):
        return None
    if (outer := rewriter.work.across_arms) is not rewriter.work:  # a case may hold at this arm alone
        lemma = rewriter.within(outer).equation(atom)
        return lemma and PendingLemma(lemma.statement, lambda _: lemma.proof(outer))
    return (
        rewriter.linear(atom, rewriter.by_factors(body(atom)))
        or rewriter.work.sums.get(atom)
        or _sifted(rewriter, atom)
    )


def marks(x: Term) -> list[Term]:
    """The parts of x that are 1 at one arm, and 0 at the others."""
    found = (each for each in atoms(x) if is_call(each, "same"))
    return [each for each in found if arguments(each)[0] == i and is_arm(body(each))]


def _sifted(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    for mark in marks(body(atom)):
        if line := rewriter.algebra.line(body(atom), mark):
            return PendingLemma(
                equal(atom, put(line[0], i=body(mark))), partial(sifted, x=line[0], mark=mark, atom=atom)
            )
    return None


def sifted(work: Workspace, x: Term, mark: Term, atom: Term) -> CitedFact:
    """The atom is the sum of mark*x, and so is x at the marked arm."""
    there, one = put(x, i=body(mark)), work.axiom("one arm", a=body(mark))
    if atom == one.statement.left:
        return one
    sifting = work.axiom("sifting", x=x, a=body(mark))
    ordered = [] if body(atom) == mark * x else [work.combine(equal(body(atom), mark * x), "multiply out")]
    each = work.step(equal(body(atom), mark * there), "only one arm counts", [*ordered, sifting])
    facts = [one, work.linearity("sum_i", each), work.over("sum_i", each)]
    return work.step(equal(atom, there), "sum over the arms", facts)


def learn_sum(work: Workspace, lemma: PendingLemma) -> None:
    """Keep an equation about sums over the arms, solved for the sum of one monomial."""
    algebra, whole = work.algebra, Rewriter(work).simplified(excess(lemma.statement))
    for atom in sorted(calls_among(algebra.bases(whole), "sum_i"), key=lambda each: -len(str(each))):
        line = algebra.line(whole, atom)
        if line and work.samples.holds(Comparison(line[0], "!=", ZERO)):
            statement = equal(atom, algebra.normal(-line[1] / line[0]))
            work.sums[atom] = PendingLemma(
                statement, partial(_solved, lemma=lemma, statement=statement, scale=line[0])
            )
            return


def _solved(work: Workspace, lemma: PendingLemma, statement: Comparison, scale: Term) -> CitedFact:
    fact = work.known(statement) or lemma.proof(work)
    if fact.statement == statement:
        return fact
    plain = work.assuming()
    del plain.sums[statement.left]
    return solved_for(plain, fact, statement, scale)


def solved_for(work: Workspace, fact: CitedFact, statement: Comparison, scale: Term) -> CitedFact:
    """An equation, from one whose sides differ by this multiple of what its own do."""
    rewriter, sign = Rewriter(work), work.samples.sign(scale)
    left, right = fact.statement.left, fact.statement.right
    sides = [work.step(at_most(*pair), "one half", [fact]) for pair in ((left, right), (right, left))][::sign]
    goals = at_most(statement.left, statement.right), at_most(statement.right, statement.left)
    weight = work.algebra.normal(sign / scale)
    halves = [
        rewriter.combine(goal, "multiply out", [(weight, side)])
        for goal, side in zip(goals, sides, strict=True)
    ]
    return work.step(statement, "each is at most the other", halves)


def attained(x: Term) -> PendingLemma:
    return by_axiom(equal(call("min_i", x), put(x, i=call("argmin_i", x))), "minimum attained", x=x)


def least_at_its_arm(work: Workspace, x: Term) -> list[CitedFact]:
    """What shows that x is no less at the arm i than at argmin_i(x)."""
    return [work.axiom("minimum", x=x), attained(x).proof(work)]
