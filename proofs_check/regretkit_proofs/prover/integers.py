"""Tactics for integer variables, floors and ceilings."""

from collections.abc import Iterator
from math import ceil, floor

from regretkit_proofs.kernel.real.rules import Cases, Cut, Replace
from regretkit_proofs.prover.arithmetic import joining, nonlinear
from regretkit_proofs.prover.numeric import compiled, middle, tame, violates
from regretkit_proofs.prover.region import Region
from regretkit_proofs.prover.situation import Endpoint, ProofPlan, Situation, at_least_zero
from regretkit_reference.formula import Call, Comparison, Number, Symbol, Term, term


def _inward(bound: Endpoint) -> int | None:
    if bound.end.symbols() or not tame(value := compiled(bound.end)({})):
        return None
    end = bound.end.value if isinstance(bound.end, Number) else middle(value)
    if bound.fact.relation == "<":
        return ceil(end) - 1 if bound.upper else floor(end) + 1
    return floor(end) if bound.upper else ceil(end)


def whole_bounds(at: Situation) -> Iterator[ProofPlan]:
    """Round an integer's bounds inward, and fix it once they meet."""
    for name in sorted(at.sequent.integers & at.region.names):
        x, ends = Symbol(name), {}
        for bound in at.bounds(name):
            if (end := _inward(bound)) is not None:
                ends[bound.upper] = end
                lemma = Comparison(x, "<=" if bound.upper else ">=", term(end)).ascending()
                if lemma not in at.sequent.given:
                    yield ProofPlan(Cut(str(lemma)), lemma=joining([bound.fact], [], whole=True))
                    return
        if len(ends) == 2 and ends[True] == ends[False]:
            yield ProofPlan(Replace(name, str(ends[True])))
            return


def between_integers(at: Situation) -> Iterator[ProofPlan]:
    """Split off a gap between two integers in which the goal is false."""
    for name in sorted(at.sequent.integers & set(at.names)):
        relaxed = Region(
            at.sequent.given, at.region.names, at.sequent.integers - {name}, None, at.region.budget
        )
        values = zip(relaxed.points, relaxed.values(at.gap), strict=True)
        failures = [
            floor(middle(point[name])) for point, value in values if violates(at.sequent.goal.relation, value)
        ]
        if failures and max(map(abs, failures)) < 1000:
            yield ProofPlan(Cases(f"{name} <= {sorted(failures)[len(failures) // 2]}"))


def few_values(at: Situation) -> Iterator[ProofPlan]:
    """Halve a short range of integers, or split off the start of a long one."""
    for name in sorted(at.sequent.integers & set(at.names)):
        ends = {bound.upper: end for bound in at.bounds(name) if (end := _inward(bound)) is not None}
        if len(ends) == 2 and ends[True] - ends[False] <= 16 * at.effort:
            yield ProofPlan(Cases(f"{name} <= {sum(ends.values()) // 2}"))
        elif False in ends and abs(ends[False]) < 4 and len(at.names) == 1:
            yield ProofPlan(Cases(f"{name} <= 7"))


def _is_whole(value: Term, integers: frozenset[str]) -> bool:
    match value:
        case Call("+" | "-" | "*" | "neg" | "min" | "max" | "abs", operands):
            return all(_is_whole(operand, integers) for operand in operands)
        case Call(function, _):
            return function in ("floor", "ceil")
    return value.value.denominator == 1 if isinstance(value, Number) else str(value) in integers


def slack(at: Situation) -> Iterator[ProofPlan]:
    """An integer is at least 0 if it is above -1."""
    rounded = [p for p in at.gap.parts() if isinstance(p, Call) and p.function in ("floor", "ceil")]
    if rounded and not at.strict and _is_whole(at.gap, at.sequent.integers):
        opaque = [*nonlinear(at.gap), *rounded]
        yield joining([at_least_zero(at.gap + 1, strict=True)], opaque, whole=True)
