"""What may be known of a goal's unknowns, and which of it the prover needs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from regretkit_proofs.kernel.derivation import Inference
from regretkit_proofs.kernel.language import Language, is_atom
from regretkit_proofs.tactic.combination import SIZES
from regretkit_proofs.tactic.rewriting import Rewriter, by_axiom
from regretkit_proofs.tactic.runs import Array, Samples
from regretkit_proofs.tactic.terms import at_most, atoms, body, excess, is_call, needs, on_arm, unknowns
from regretkit_proofs.tactic.workspace import DEAD_ENDS, Fact, Lemma, Workspace
from regretkit_proofs.theorems.proof import Stuck
from regretkit_reference.formula import Comparison, Term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments

POINTS = 3000


def to_show(statement: Comparison) -> Lemma:
    return Lemma(statement, lambda work: work.show(statement))


def ranges(x: Term) -> list[Comparison]:
    """The bounds that are worth guessing, those that are most easily spared first."""
    signs = [at_most(*pair, strict) for pair in ((x, ZERO), (ZERO, x)) for strict in (True, False)]
    return [at_most(-ONE, x), at_most(x, ONE), *signs]


def by_arithmetic(work: Workspace, goal: Comparison, more: Sequence[Lemma] = (), reason: str = "") -> Fact:
    """The goal from facts about its unknowns, by the prover."""
    for reach in range(3):
        lemmas = _related(work, goal, more, reach)
        while implies([each.statement for each in lemmas], goal, work.language):
            needed = _needed(lemmas, goal, work.language)
            facts = [_proved(work, each) for each in needed]
            if None in facts:
                lemmas = [each for each in lemmas if each not in needed or facts[needed.index(each)]]
                continue
            with suppress(*DEAD_ENDS):
                return work.step(goal, reason or "real arithmetic", [each for each in facts if each])
            # The samples may have missed a need for one of the simplest facts.
            spared = [each for each in lemmas if each not in needed and len(unknowns(each.statement)) == 1]
            if not spared:
                raise Stuck(f"the prover could not show {goal}")
            facts += [_proved(work, each) for each in spared]
            return work.step(goal, reason or "real arithmetic", [each for each in facts if each], 1 / 2)
    raise Stuck(f"{goal} needs more than is known of its parts")


def _proved(work: Workspace, lemma: Lemma) -> Fact | None:
    with suppress(*DEAD_ENDS):
        return work.known(lemma.statement) or lemma.proof(work)
    return None


def _related(work: Workspace, goal: Comparison, more: Sequence[Lemma], reach: int) -> list[Lemma]:
    """Those about the goal's unknowns, and those `reach` lemmas away. The first are most easily spared."""
    standing = list(map(assumption, work.standing))
    present = dict.fromkeys(
        x for each in (goal, *(lemma.statement for lemma in more)) for x in unknowns(each)
    )

    def pool() -> list[Lemma]:
        own = [lemma for x in present if is_atom(x) for lemma in _about(work, x, goal)]
        return [*own, *work.lemmas, *standing]

    for _ in range(reach):
        linked = [each for each in pool() if _touches(each.statement, present)]
        present |= dict.fromkeys(x for each in linked for x in unknowns(each.statement))
    guesses = (each for x in present if is_atom(x) for each in ranges(x))
    lemmas = [
        *(to_show(each) for each in guesses if work.samples.holds(each) and not work.is_pending(each)),
        *pool(),
    ]
    inside = {x.statement: x for x in lemmas if present.keys() >= set(unknowns(x.statement))}
    for each in work.standing:  # an assumption is cheaper than any proof of it
        inside.pop(each.mirrored(), None)
    ordered = sorted(
        inside.values(), key=lambda x: (x.statement.relation != "==", -len(unknowns(x.statement)))
    )
    return [*ordered, *more]


def _touches(statement: Comparison, present: dict[Term, None]) -> bool:
    """A lemma about the game must share an atom with the goal, and not just a parameter."""
    return any(x in present for x in atoms(statement) or unknowns(statement))


def _about(work: Workspace, atom: Term, goal: Comparison) -> Iterator[Lemma]:
    if is_call(atom, "min_i"):
        lemma = by_axiom(at_most(atom, body(atom)), "minimum", x=body(atom))
        yield from (lemma, *simplified(work, lemma))
    elif is_call(atom, "sum_i") and on_arm(excess(goal)) and work.samples.sign(body(atom)) > 0:
        yield Lemma(at_most(body(atom), atom), lambda inner: one_summand(inner, body(atom)))


def one_summand(work: Workspace, x: Term) -> Fact:
    axiom = work.axiom("one summand", x=x)
    return work.step(
        axiom.statement, "no summand is negative", [work.over("min_i", work.show(at_most(ZERO, x))), axiom]
    )


def simplified(work: Workspace, lemma: Lemma) -> list[Lemma]:
    """The same in the atoms that simplifying leaves, if those are others."""
    rewriter, relation = Rewriter(work), lemma.statement.ascending().relation
    if relation not in ("<", "<=") or not any(map(rewriter.equation, atoms(lemma.statement))):
        return []
    rising = lemma.statement.ascending()
    statement = Comparison(rewriter.simplified(rising.left), relation, rewriter.simplified(rising.right))
    return [
        Lemma(
            statement,
            lambda inner: Rewriter(inner).combine(statement, "multiply out", [(ONE, lemma.proof(inner))]),
        )
    ]


def _needed(lemmas: Sequence[Lemma], goal: Comparison, language: Language) -> list[Lemma]:
    kept = list(lemmas)
    for lemma in lemmas:
        fewer = [each for each in kept if each is not lemma]
        if implies([each.statement for each in fewer], goal, language):
            kept = fewer
    return kept


def implies(given: Sequence[Comparison], goal: Comparison, language: Language) -> bool:
    """Whether the goal is defined and true at random points that meet the givens."""
    names = list(dict.fromkeys(x for each in (goal, *given) for x in unknowns(each)))
    given = [*given, *(each for each in SIZES if set(unknowns(each)) <= set(names))]
    values = {}
    for place, x in enumerate(names):
        own = frozenset(each for each in given if unknowns(each) == (x,))
        values[x] = _column(x, own, language.is_integer(x), place)
    for each in given:
        if each.relation == "==" and each.left in values and each.left not in unknowns(each.right):
            values[each.left] = Samples(values, language).value(each.right) + np.zeros((POINTS, 1, 1))
    samples = Samples(values, language)
    samples.valid = np.ones((POINTS, 1, 1), bool)
    samples = samples.where(given)
    wanted = (each for each in needs(goal) if each.relation != "<" or not _is_base(each.right, goal))
    return all(map(samples.holds, (*wanted, goal)))


def _is_base(x: Term, goal: Comparison) -> bool:
    """Of a power, which may be defined at 0."""
    return any(is_call(part, "**") and arguments(part)[0] == x for part in excess(goal).parts())


@cache
def _column(x: Term, own: frozenset[Comparison], integer: bool, seed: int) -> Array:
    random = np.random.default_rng(seed)
    count, signs = 2 * POINTS, random.choice([-1, 1, 1], 2 * POINTS)
    kinds = [random.choice([0, 0, 1, 1, -1, 0.5, 2], count), signs * random.random(count)]
    kinds += [signs * 10 ** random.uniform(-3, 2, count), 1 - 10 ** random.uniform(-3, 0, count)]
    pool = np.choose(random.integers(len(kinds), size=count), kinds)
    pool = (pool * random.choice([1, 1, 3, 1000], count)).round() if integer else pool
    samples = Samples({x: pool}, Language({}))
    samples.valid = np.ones((count, 1, 1), bool)
    allowed = pool[samples.where(list(own)).valid.ravel()]
    return np.asarray(random.choice(allowed if allowed.size else pool, POINTS))


def by_cases(work: Workspace, case: Comparison, proof: Callable[[Workspace], Fact]) -> Fact:
    sides = []
    for each in (case, case.negated()):
        inner = work.assuming(each)
        inner.lemmas += simplified(work, assumption(each))
        fact = inner.settled(proof(inner))
        if each not in fact.conditions:
            return fact
        sides.append(fact)
    both = work.cite(Inference("cases", "", tuple(each.citation for each in sides)))
    return work.step(both.statement, "in either case", [both])


def assumption(condition: Comparison) -> Lemma:
    return Lemma(condition, lambda work: work.assumed(condition))
