"""Which of many premises give a goal by polynomial arithmetic. z3 chooses, and the prover has just those."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, exposed, mapped
from regretkit_proofs.kernel.real.polynomial import System
from regretkit_proofs.kernel.real.sequent import Sequent
from regretkit_proofs.prover.polynomials.solver import ask_system
from regretkit_proofs.tactic.core.arithmetic import assumption, proved, to_show
from regretkit_proofs.tactic.core.plans import SIZES
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import (
    Names,
    at_most,
    atoms,
    excess,
    is_call,
    outwardly_swapped,
    unknowns,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game.totals import up_to_now
from regretkit_proofs.tactic.setup.parameters import simple_conditions
from regretkit_reference.formula import Comparison, Symbol, Term
from regretkit_reference.formula.algebra import ONE, ZERO

EFFORT = 300_000  # in z3's own units


def by_polynomials(
    work: Workspace, goal: Comparison, lemmas: Sequence[PendingLemma], reach: int = 4
) -> CitedFact:
    """Those nearest to the goal are asked about first."""
    near: list[PendingLemma] = []
    present = set(atoms(goal))
    for far in range(reach):
        before, near = near, [each for each in lemmas if present.issuperset(atoms(each.statement))]
        touching = (own for each in lemmas if present & (own := set(atoms(each.statement))))
        present = present.union(*list(touching))
        pool = [*near, *_plain(work, goal, near)] if near != before or not far else None
        while pool is not None and _conflict(work, goal, pool):
            facts = {each: proved(work, each) for each in _needed(work, goal, pool)}
            if None not in facts.values():
                return _for_all_reals(work, goal, [each for each in facts.values() if each])
            pool = [each for each in pool if facts.get(each, True)]
    raise Stuck(f"{goal} needs more than polynomial arithmetic")


def _needed(work: Workspace, goal: Comparison, pool: list[PendingLemma]) -> list[PendingLemma]:
    """The last are dropped first. The variables' ranges stay, since they make a proof easier."""
    ranges = [each for each in work.claim.conditions if len(unknowns(each)) == 1]
    for each in [x for x in reversed(pool) if x.statement not in ranges]:
        fewer = [other for other in pool if other is not each]
        pool = fewer if _conflict(work, goal, fewer) else pool
    return pool


def _for_all_reals(work: Workspace, goal: Comparison, facts: Sequence[CitedFact]) -> CitedFact:
    """The prover is much faster if it is not told which unknowns are logarithms, or whole numbers."""
    facts = [*facts, *(fact for need in work.needs(goal) for fact in work.support(need, facts))]
    formulas = [goal, *(each.statement for each in facts)]
    curved = calls_among((x for each in formulas for x in exposed(each)), "exp", "log")
    if not curved and not calls_among(exposed(goal), "sqrt"):
        return work.step(goal, "from what is known", facts)
    present = dict.fromkeys(x for each in formulas for x in unknowns(each))
    formulas += [each for each in SIZES if present.keys() >= set(unknowns(each))]
    names: dict[Term, Term] = {x: Symbol(f"x{n}_") for n, x in enumerate((*curved, *present))}
    statement, *given = (outwardly_swapped(each, names) for each in formulas)
    inner = work.assuming(*given, samples=work.samples)
    general = inner.step(statement, "real arithmetic", list(map(inner.assumed, given)))
    values = {
        str(name): x
        for x, name in names.items()
        if any(name in unknowns(each) for each in (statement, *given))
    }
    return work.step(goal, "from what is known", [*facts, inner.at(general, **values)])


def with_the_tuning(work: Workspace, goal: Comparison, formulas: Sequence[PendingLemma] = ()) -> CitedFact:
    """An inequality in the parameters. With their formulas put in, it is often polynomial in roots."""
    rewriter = Rewriter(work, [*map(assumption, work.setting.tuning), *formulas])
    derived = {*work.setting.tuning, *simple_conditions(work.proof)} - set(work.claim.conditions)
    tuned = {each.left for each in work.setting.tuning}

    def written(x: Comparison) -> Comparison:
        return Comparison(rewriter.simplified(excess(x)), x.ascending().relation, ZERO)

    def proof(inner: Workspace, case: Comparison) -> CitedFact:
        return rewriter.combine(written(case), "put in the parameters", [(ONE, inner.assumed(case))])

    cases = [
        x for x in work.standing if x not in derived and not atoms(x) and tuned.intersection(unknowns(x))
    ]
    fact = by_polynomials(
        work, written(goal), [PendingLemma(written(x), partial(proof, case=x)) for x in cases]
    )
    return rewriter.combine(goal, "put in the parameters", [(ONE, fact)])


def _plain(work: Workspace, goal: Comparison, lemmas: Sequence[PendingLemma]) -> list[PendingLemma]:
    """The assumptions on the symbols that occur, and the signs of the other unknowns."""
    formulas = [goal, *(each.statement for each in lemmas)]
    present = {x for each in formulas for x in unknowns(each)}
    found = [assumption(x) for x in work.standing if not atoms(x) and present.issuperset(unknowns(x))]
    found += [x for x in work.lemmas if len(own := unknowns(x.statement)) == 1 and own[0] in present]
    for x in dict.fromkeys(part for each in formulas for part in exposed(each)):
        signs = (at_most(*pair, strict) for pair in ((ZERO, x), (x, ZERO)) for strict in (True, False))
        if x in present or (is_call(x, "exp", "log") and unknowns(x)):
            holding = (each for each in signs if work.typical.holds(mapped(each, partial(up_to_now, work))))
            found += [to_show(each) for each in islice(holding, 1) if not work.is_pending(each)]
    return found


def _conflict(work: Workspace, goal: Comparison, lemmas: Sequence[PendingLemma]) -> bool:
    formulas, names = [goal.negated(), *(each.statement for each in lemmas)], Names()
    present = {x for each in formulas for x in unknowns(each)}
    formulas += [each for each in SIZES if present.issuperset(unknowns(each))]
    sequent = Sequent((), goal, frozenset()).assuming(*map(names.abstract, formulas))
    system = System(sequent)
    for each in sequent.given:
        system.add(each)
    work.proof.budget.check()
    return ask_system(system, True, EFFORT, work.proof.budget.share(1, 3)).status == "unsat"
