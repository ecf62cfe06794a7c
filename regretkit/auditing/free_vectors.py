"""A claim for every value of a vector parameter, as a claim about a family of them that can be searched."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from regretkit_proofs.witness import Witness
from regretkit_reference.claim import Claim
from regretkit_reference.formula import Call, Comparison, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts, replaced, rewritten
from regretkit_reference.formula.evaluation import is_plain
from regretkit_reference.formula.vocabulary import K, i, names_in, vector


def special_case(claim: Claim) -> Claim:
    """Each free vector has one value at arm 0, and another at the rest. Those are new variables."""
    if claim.rule is None or not claim.free_vectors:
        return claim
    formulas: dict[str, Term] = {}
    ranges: list[Comparison] = []
    for name in claim.free_vectors:
        conditions = (*claim.range_of(name), *claim.given)
        first, rest = Symbol(f"{name}_first"), Symbol(f"{name}_rest")
        total = _total(vector(name), conditions)
        others = rest if total is None else (total - first) / call("max", K - 1, 1)
        alone = first if total is None else call("if", call("==", K, ONE), total, first)
        formulas[name] = call("if", call("==", i, ZERO), alone, others)
        for condition in conditions:
            if total is None or _total(vector(name), [condition]) is None:
                ranges += _on_the_family(condition, vector(name), first, others)
    written = {vector(name): x for name, x in formulas.items()}
    parameters = {name: replaced(x, written) for name, x in claim.parameters.items()}
    return replace(claim, given=(*claim.given, *ranges), parameters=parameters | formulas)


def _total(entry: Term, conditions: Iterable[Comparison]) -> Term | None:
    """What one of the conditions says that a vector's entries add up to."""
    sides = (side for each in conditions if each.relation == "==" for side in (each, each.mirrored()))
    return next((x.right for x in sides if x.left == call("sum_i", entry) and is_plain(x.right)), None)


def _on_the_family(condition: Comparison, entry: Term, first: Term, others: Term) -> Iterator[Comparison]:
    """The condition in single numbers, if it speaks of no other vector."""

    def over_the_arms(x: Call) -> Term:
        if x.function not in ("sum_i", "min_i", "max_i"):
            return x
        head, tail = (replaced(x.arguments[0], {entry: value}) for value in (first, others))
        return head + (K - 1) * tail if x.function == "sum_i" else call(x.function[:3], head, tail)

    sides = [rewritten(side, over_the_arms) for side in (condition.left, condition.right)]
    for value in (first, others) if entry in distinct_parts(condition.as_term()) else ():
        left, right = (replaced(side, {entry: value}) for side in sides)
        if is_plain(left - right) and i not in names_in(left - right):
            yield Comparison(left, condition.relation, right)


def generalised(witness: Witness, claim: Claim) -> Witness:
    """From a witness that has the variables of the special case."""
    if not claim.free_vectors:
        return witness
    chosen = {name: value for name, value in witness.values.items() if name not in claim.variables}
    vectors = {name: special_case(claim).parameters[name].substitute(chosen) for name in claim.free_vectors}
    values = {name: witness.values[name] for name in sorted(claim.variables)}
    return replace(witness, claim=claim, values=values, vectors=vectors)
