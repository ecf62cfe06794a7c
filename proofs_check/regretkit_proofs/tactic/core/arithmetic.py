"""What may be known of a goal's unknowns, and which of it the prover needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import Language, is_atom, mapped, t
from regretkit_proofs.tactic.core.plans import SIZES
from regretkit_proofs.tactic.core.rewriting import Rewriter, by_axiom
from regretkit_proofs.tactic.core.samples import Array, Samples
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    P,
    at_most,
    atoms,
    body,
    excess,
    is_call,
    needs,
    on_arm,
    swapped,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_reference.formula import Comparison, Number, Term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments
from regretkit_reference.formula.vocabulary import name_of

POINTS = 3000
_SLACK = np.resize([0, 0, 0, 1e-3, 0.1, 1, 10], (POINTS, 1, 1))


def to_show(statement: Comparison) -> PendingLemma:
    return PendingLemma(statement, lambda work: work.show(statement))


def _guesses(work: Workspace, x: Term) -> list[Comparison]:
    """The bounds on an atom that are worth trying. What is known of the state and the roots is in lemmas."""
    if name_of(x) in work.roots or (name_of(x) in work.state_names and arguments(x)[0] == t - 1):
        return []
    signs = [at_most(*pair, strict) for pair in ((x, ZERO), (ZERO, x)) for strict in (True, False)]
    found = list(filter(work.typical.holds, signs))
    if not is_call(x, "sum_t", "level_i"):
        found[:0] = filter(
            work.typical.holds, [at_most(-ONE, x)] * (at_most(ZERO, x) not in found) + [at_most(x, ONE)]
        )
    return [each for each in found if not work.is_pending(each)] if work.typical.seen(x)[0].size else []


def by_arithmetic(
    work: Workspace, goal: Comparison, more: Sequence[PendingLemma] = (), reason: str = "real arithmetic"
) -> CitedFact:
    """The goal from facts about its unknowns, by the prover."""
    earlier_pool = None
    for reach in range(3):
        lemmas = _related(work, goal, more, reach)
        if earlier_pool == (earlier_pool := [each.statement for each in lemmas]):
            break
        while implies([each.statement for each in lemmas], goal, work.language):
            needed = _needed(lemmas, goal, work.language)
            facts = [proved(work, each) for each in needed]
            if None in facts:
                lemmas = [each for each in lemmas if each not in needed or facts[needed.index(each)]]
                continue
            with suppress(*DEAD_ENDS):
                return work.step(goal, reason, [each for each in facts if each], 1 / 2 if work.pending else 1)
            # The samples may have missed a need for something that is at hand.
            at_hand = (*work.lemmas, *more, *map(assumption, work.standing))
            spared = [
                each
                for each in lemmas
                if each not in needed and any(each.statement == x.statement for x in at_hand)
            ]
            facts += [
                proved(work, each) for each in spared if each.statement.relation != "==" or not atoms(goal)
            ]
            with suppress(*DEAD_ENDS):
                return work.step(goal, reason, [each for each in facts if each], 1 / 4)
            break
    raise Stuck(f"{goal} needs more than is known of its parts")


def proved(work: Workspace, lemma: PendingLemma) -> CitedFact | None:
    with suppress(*DEAD_ENDS):
        fact = work.known(lemma.statement) or lemma.proof(work)
        return None if any(map(work.is_pending, set(fact.conditions) - set(work.standing))) else fact
    return None


def _related(
    work: Workspace, goal: Comparison, more: Sequence[PendingLemma], reach: int
) -> list[PendingLemma]:
    """Those about the goal's unknowns, and those `reach` lemmas away. The first are most easily spared."""
    standing = list(map(assumption, work.standing))
    present = dict.fromkeys(
        x for each in (goal, *(lemma.statement for lemma in more)) for x in unknowns(each)
    )

    def pool() -> list[PendingLemma]:
        own = [lemma for x in present if is_atom(x) for lemma in _about(work, x, goal)]
        return [*own, *work.lemmas, *standing]

    for _ in range(reach):
        linked = [each for each in pool() if _touches(each.statement, present)]
        present |= dict.fromkeys(x for each in linked for x in unknowns(each.statement))
    lemmas = [*(to_show(each) for x in present if is_atom(x) for each in _guesses(work, x)), *pool()]
    # Of two with one statement the later is kept, since an assumption is cheaper than any proof of it.
    inside = {x.statement.ascending(): x for x in lemmas if present.keys() >= set(unknowns(x.statement))}

    def rank(lemma: PendingLemma) -> tuple[bool, bool, int]:
        x = lemma.statement
        return x not in work.setting.tuning, x.relation != "==", -len(unknowns(x))

    return [*sorted(inside.values(), key=rank), *more]


def _touches(statement: Comparison, present: dict[Term, None]) -> bool:
    """A lemma about the game must share an atom with the goal, and not just a parameter."""
    return any(x in present for x in atoms(statement) or unknowns(statement))


def _about(work: Workspace, atom: Term, goal: Comparison) -> Iterator[PendingLemma]:
    if is_call(atom, "min_i"):
        lemma = by_axiom(at_most(atom, body(atom)), "minimum", x=body(atom))
        yield from (lemma, *simplified(work, lemma))
        if body(atom) in (COST, -COST) and LOSS in unknowns(goal) and work.claim.game != "advice":
            mean = at_most(atom, swapped(body(atom), {COST: LOSS}))
            yield PendingLemma(mean, partial(_below_the_mean, goal=mean, each=lemma))
    elif is_call(atom, "sum_i") and on_arm(excess(goal)) and work.typical.sign(body(atom)) > 0:
        yield PendingLemma(at_most(body(atom), atom), lambda inner: one_summand(inner, body(atom)))


def _below_the_mean(work: Workspace, goal: Comparison, each: PendingLemma) -> CitedFact:
    plain = Rewriter(work)
    weighed = plain.combine(
        at_most(P * excess(each.statement), ZERO), "weigh the arms", [(P, each.proof(work))]
    )
    return plain.combine(goal, "the loss is a mean of the costs", [(ONE, plain.summed(weighed))])


def one_summand(work: Workspace, x: Term) -> CitedFact:
    axiom = work.axiom("one summand", x=x)
    return work.step(
        axiom.statement, "no summand is negative", [work.over("min_i", work.show(at_most(ZERO, x))), axiom]
    )


def simplified(work: Workspace, lemma: PendingLemma) -> list[PendingLemma]:
    """The same in the atoms that simplifying leaves, if those are others."""
    rewriter, relation = Rewriter(work), lemma.statement.ascending().relation
    if relation not in ("<", "<=") or not any(map(rewriter.equation, atoms(lemma.statement))):
        return []
    statement = mapped(lemma.statement.ascending(), rewriter.simplified)

    def proof(inner: Workspace) -> CitedFact:
        return rewriter.within(inner).combine(statement, "multiply out", [(ONE, lemma.proof(inner))])

    return [PendingLemma(statement, proof)]


def _needed(lemmas: Sequence[PendingLemma], goal: Comparison, language: Language) -> list[PendingLemma]:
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
        _meet(each.ascending(), values, language)
    samples = Samples(values, language)
    samples.valid, samples.max_exponent = np.ones((POINTS, 1, 1), bool), 15
    samples = samples.where(given)
    for need in needs(goal):
        if need.relation == "!=" and not samples.sign(need.right):  # it would pass through 0 between samples
            return False
        if not samples.holds(need) and not _is_base(need.right, goal):
            return False
    return samples.holds(goal)


def _meet(given: Comparison, values: dict[Term, Array], language: Language) -> None:
    """Move an unknown that stands alone on one side to where the comparison holds, often only just."""
    for x, end, way in ((given.left, given.right, -1), (given.right, given.left, 1)):
        if x in values and x not in unknowns(end) and len(unknowns(given)) > 1 and given.relation != "!=":
            samples, slack = Samples(values, language), _SLACK * way * (given.relation != "==")
            if not language.is_integer(x) or given.relation == "==":
                values[x] = np.where(samples.met(given), samples.value(x), samples.value(end) + slack)
                return


def _is_base(x: Term, goal: Comparison) -> bool:
    """Of a power, which may be defined at 0."""
    return any(
        is_call(part, "**") and arguments(part)[0] == x and not isinstance(body(part), Number)
        for part in excess(goal).parts()
    )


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


def assumption(condition: Comparison) -> PendingLemma:
    return PendingLemma(condition, lambda work: work.assumed(condition))
