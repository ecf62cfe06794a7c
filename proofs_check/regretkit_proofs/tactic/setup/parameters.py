"""What is assumed of a rule's parameters, and what a proof might ask of them instead."""

from collections.abc import Sequence
from itertools import permutations

from regretkit_proofs import prover
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.language import K, calls_among
from regretkit_proofs.tactic.core.runs import variables
from regretkit_proofs.tactic.core.samples import Samples
from regretkit_proofs.tactic.core.terms import at_most, body, on_arm, swapped
from regretkit_proofs.tactic.core.workspace import Workspace
from regretkit_reference.errors import OutOfReach
from regretkit_reference.formula import Comparison, Symbol, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts


def assumptions(proof: Proof) -> tuple[Comparison, ...]:
    """Those of the claim that say nothing of the game."""
    return (*proof.claim.conditions, *proof.checker.setting.tuning)


def _rates(proof: Proof) -> list[Term]:
    parameters = proof.claim.rule.parameters.values() if proof.claim.rule else ()
    return [proof.checker.setting.outside[each.symbol].term for each in parameters]


def vanishes_with_one_arm(work: Workspace) -> bool:
    """Whether the rule has a rate, such as sqrt(log(K)/t), that is 0 if K is 1."""
    code = (fact.statement.right for name, fact in work.setting.facts.items() if name.startswith("code"))
    parts = distinct_parts(*code)
    bases = (arguments(x)[0] for x in calls_among(parts, "**") if on_arm(body(x)))
    return (call("log", K) in parts or K in bases) and not work.samples.holds(at_most(term(2), K))


def simple_conditions(proof: Proof) -> list[Comparison]:
    """What a proof might ask of the constant parameters, instead of using their formulas."""
    rates = [x for x in _rates(proof) if isinstance(x, Symbol)]
    found = [each for x in rates for each in (Comparison(x, ">", ZERO), Comparison(x, ">=", ZERO))]
    found += [
        each for x in rates for each in (at_most(x, ONE), at_most(x, ONE, strict=True), at_most(x, ONE / 2))
    ]
    return found + [
        each for x, y in permutations(rates, 2) for each in (at_most(x * K, y), at_most(x, 2 * y))
    ]


def implied(proof: Proof, conditions: Sequence[Comparison]) -> list[Comparison]:
    language, assumed = proof.checker.language, assumptions(proof)
    names = {each.right: each.left for each in proof.checker.setting.tuning}
    # Samples cannot tell a weak inequality from a strict one.
    weak = {swapped(each.ascending(), names) for each in assumed}
    conditions = [x for x in conditions if x.relation != "<" or at_most(x.left, x.right) not in weak]
    try:
        points = Samples(variables(proof.claim, language, assumed, 4000, wide=True), language)
        return list(filter(points.holds, conditions))
    except OutOfReach:  # the assumptions leave too little room to hit by chance
        return [
            x for x in conditions if prover.derive(x, assumed, frozenset("KT"), proof.budget.share(1 / 20, 1))
        ]
