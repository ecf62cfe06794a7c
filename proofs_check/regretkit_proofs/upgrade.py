"""Proofs of version 1, which left each polynomial step to z3. Here they get the moves that the kernel needs.

A step that is plainly wrong is left as it is, for the kernel to reject.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import repeat

import msgspec

from regretkit_proofs.drafting.proof import Proof, Stuck
from regretkit_proofs.kernel.checker import Checker, RealProblem
from regretkit_proofs.kernel.derivation import Derivation, ProofStep
from regretkit_proofs.kernel.real import Certificate, Rejected, Step, opening, walk
from regretkit_proofs.kernel.real.rules import MAX_PIECES, Bisection, Polynomial
from regretkit_proofs.kernel.real.sequent import Sequent
from regretkit_proofs.prover.numeric import BITS
from regretkit_proofs.prover.polynomials import Question
from regretkit_proofs.prover.search import DEAD_ENDS, MAX_WORK, ProofSearch
from regretkit_proofs.tactic.setup.opening import grounded
from regretkit_reference.claim import Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfReach, OutOfTime
from regretkit_reference.numbers import precision

DIGITS = (6, 60)  # to which version 1 enclosed its constants
ROUNDS = 4


def upgraded(derivation: Derivation, budget: Budget) -> Derivation:
    """Raises `Undecided` if a step that may be right gets no certificate."""
    claim, steps = derivation.claim, list(derivation.steps)
    if claim.algorithm is None:
        problem = RealProblem(claim.statement, claim.given, frozenset())
        steps[:1] = [_certified(step, repeat(problem), budget) for step in steps[:1]]
        return replace(derivation, steps=tuple(steps))
    with suppress(Rejected, RecursionError):
        checker = Checker.of(derivation, budget)
        for place, step in enumerate(steps):
            problems = list(checker.problems(step))
            if len(problems) != len(step.certificates):
                return replace(derivation, steps=tuple(steps))
            steps[place] = _certified(step, problems, budget)
            checker.proved.append(checker.meaning(step))
        if claim.rule is not None:
            steps += _groundwork(checker, claim, len(steps), budget)
    return replace(derivation, steps=tuple(steps))


def _groundwork(checker: Checker, claim: Claim, written: int, budget: Budget) -> list[ProofStep]:
    """Version 1 did not have to show that the rule is defined."""
    if all(any(each.shows(goal) for each in checker.proved) for goal in checker.setting.goals):
        return []
    proof = Proof(claim, budget, {})
    try:
        return proof.needed(*grounded(proof)[1], after=written)
    except Stuck as error:
        raise OutOfReach(
            f"it has version 1, and its rule could not be shown to be defined: {error}"
        ) from None


def _certified(step: ProofStep, problems: Iterable[RealProblem], budget: Budget) -> ProofStep:
    pairs = zip(step.certificates, problems, strict=False)
    return replace(step, certificates=tuple(_certificate(*pair, budget) for pair in pairs))


def _certificate(old: Certificate, problem: RealProblem, budget: Budget) -> Certificate:
    done: list[list[Step]] = []
    with suppress(*DEAD_ENDS):
        for step, sequent, _ in walk(old, opening(*problem)):
            budget.check()
            done.append(_steps(step, sequent, budget))
    return Certificate((*(step for steps in done for step in steps), *old.steps[len(done) :]))


def _steps(step: Step, sequent: Sequent, budget: Budget) -> list[Step]:
    match step:
        case Polynomial(moves=()):
            return _polynomial(step, sequent, budget)
        case Bisection():
            # Version 1 had its derivatives from sympy, whose forms enclose a little differently.
            return [msgspec.structs.replace(step, pieces=min(4 * step.pieces + 16, MAX_PIECES))]
    return [step]


def _polynomial(step: Polynomial, sequent: Sequent, budget: Budget) -> list[Step]:
    """Moves for the step itself, or else any other proof of its goal."""
    # As a rule z3 is quickest over the reals, which are enough for most steps.
    questions = [
        Question(step.uses, step.axioms, step.opaque, digits=digits, whole=whole)
        for digits in DIGITS
        for whole in (False, True)
    ]
    for turn in range(ROUNDS):
        seconds = 3 * 4**turn
        while questions and questions[0].answer(sequent, MAX_WORK, budget.share(1, seconds / 3)) == "sat":
            del questions[0]
        if not questions:
            raise Rejected("the goal does not follow")
        if found := questions[0].certified(sequent, budget.share(1, seconds)):
            return [found]
        with suppress(OutOfTime, *DEAD_ENDS), precision(BITS):
            if steps := ProofSearch([sequent], budget.share(1, 3 * seconds), lambda: None).run():
                return steps
        budget.check()
    raise OutOfReach(f"it has version 1, and no certificate was found for its step to {sequent.goal}")
