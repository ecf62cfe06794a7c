"""The search for a proof of one comparison, in one round."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import T, calls_among, exposed, i, is_arm, t
from regretkit_proofs.kernel.real.sequent import gap
from regretkit_proofs.tactic.core import plans, series
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic, one_summand
from regretkit_proofs.tactic.core.invariants import invariant
from regretkit_proofs.tactic.core.rewriting import Rewriter, stated, unnamed
from regretkit_proofs.tactic.core.splitting import by_branches, by_cases
from regretkit_proofs.tactic.core.terms import (
    at_most,
    atoms,
    body,
    earlier,
    excess,
    in_round,
    is_call,
    is_named,
    on_arm,
    over_rounds,
    put,
    swapped,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, Workspace, first
from regretkit_proofs.tactic.rounds.chains import relaxed
from regretkit_reference.formula import Call, Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts
from regretkit_reference.formula.vocabulary import name_of

Attempt = Callable[[], CitedFact]


def search(work: Workspace, goal: Comparison) -> CitedFact:
    for attempt in () if _is_assumed_only_weakly(work, goal) else _attempts(work, goal):
        with suppress(*DEAD_ENDS):
            return attempt()
    raise Stuck(f"no proof of {goal} was found")


def _is_assumed_only_weakly(work: Workspace, goal: Comparison) -> bool:
    """Such as gamma < 1, where gamma's formula is at most 1. No sample meets that limit, so none objects."""
    if goal.ascending().relation != "<" or atoms(goal):
        return False
    names, x = {each.right: each.left for each in work.setting.tuning}, work.algebra.normal(excess(goal))
    plain = [(each, swapped(each, names)) for each in work.standing if not atoms(each)]
    same = [(each, short) for each, short in plain if work.algebra.normal(excess(short)) == x]
    is_weak = all(each.ascending().relation == "<=" for each, _ in same)
    return is_weak and any(each != short for each, short in same)


def _attempts(work: Workspace, goal: Comparison) -> Iterator[Attempt]:
    for lemma in work.lemmas:
        if lemma.statement.ascending() == goal.ascending():  # one that is itself to be shown finds it pending
            yield partial(lemma.proof, work)
    if plans.is_evident(goal, []):
        yield partial(work.step, goal, "by the rules of signs")
    yield from _by_its_form(work, goal)
    plain = not any(work.samples.is_random(x) for x in calls_among(exposed(goal), "exp", "log"))
    if plain or goal.left == ZERO:
        yield partial(_by_signs, work, goal)
    if plain:
        yield partial(by_arithmetic, work, goal)
    for rewriter in _rewriters(work, goal):
        yield partial(by_rewriting, rewriter, goal)


def _by_signs(work: Workspace, goal: Comparison) -> CitedFact:
    facts = work.support(goal)  # which, failing that, finds the goal pending
    return work.step(goal, "by the rules of signs", facts)


def _by_its_form(work: Workspace, goal: Comparison) -> Iterator[Attempt]:
    rising, x = goal.ascending(), gap(goal)
    if rising.left == ZERO and is_call(x, "*", "/", "**", "sqrt", "min"):
        yield partial(_by_signs, work, goal)
    if rising.relation == "!=":
        low, high = (rising.left, rising.right)[:: work.samples.sign(x) or 1]
        yield lambda: work.step(goal, "it has a sign", [work.show(at_most(low, high, strict=True))])
    yield from _as_an_instance(work, goal)
    if rising.relation not in ("<", "<="):
        return
    if is_call(rising.right, "min_i") and not on_arm(rising.left):
        each = Comparison(rising.left, rising.relation, body(rising.right))
        yield lambda: work.step(goal, "at the least arm too", [work.over("min_i", work.show(each))])
    if rising == at_most(rising.left, ZERO) and is_call(rising.left, "*"):
        signs = [
            at_most(ZERO, y) if work.samples.sign(y) > 0 else at_most(y, ZERO) for y in arguments(rising.left)
        ]
        if all(map(work.samples.holds, signs)):
            yield lambda: _opposite(work, goal, *map(work.show, signs))
    if rising.left == ZERO and is_call(x, "when") and not is_named(x):
        yield partial(_in_both_branches, work, goal)
    for name in (f"code: {name_of(x)}", f"code: next {name_of(x)}") if rising.left == ZERO else ():
        if name in work.setting.facts and work.setting.facts[name].statement.left == x:
            yield partial(_by_its_formula, work, goal, name)
    for tuning in (each for each in work.setting.tuning if each in work.standing):
        if rising.left == ZERO and x == tuning.left:
            yield partial(_by_its_tuning, work, goal, tuning)
    if rising.left == ZERO and is_call(x, "abs") and (sign := work.samples.sign(body(x))):
        inner = Comparison(ZERO, rising.relation, body(x) if sign > 0 else -body(x))
        yield lambda: work.step(goal, "it has a sign", [work.show(inner)])
    if is_call(x, "+", "-") and calls_among(exposed(x), "exp"):
        yield partial(_by_its_exponentials, work, goal)
    divisors = (body(each) for each in calls_among(exposed(x), "/"))
    for divisor in calls_among(divisors, "log")[:1] if rising.left == ZERO and not atoms(goal) else ():
        if is_call(x, "+", "-") and not work.samples.is_positive(divisor):
            yield partial(_without_a_divisor, work, goal, -divisor)
    if rising.left in work.distributions and rising.right == ONE:
        yield lambda: Rewriter(work).combine(
            goal, "one share of the whole", [(ONE, one_summand(work, rising.left))]
        )
    if is_call(x, "sum_i", "sum_t", "E") and rising.left == ZERO:
        each = Comparison(ZERO, rising.relation, body(x))
        if is_call(x, "sum_i"):
            yield lambda: _under(work.across_arms, goal, x, work.across_arms.show(each))
        elif is_call(x, "E") or arguments(x)[0] == T:
            yield lambda: _under(work, goal, x, work.show(each))
        elif arguments(x)[0] in (t, t - 1) and rising.relation == "<=":
            yield lambda: _by_induction(work.general, goal, at_most(ZERO, over_rounds(body(x), t)))


def _without_a_divisor(work: Workspace, goal: Comparison, divisor: Term) -> CitedFact:
    """The prover is lost among quotients of negative logarithms."""
    cleared = Comparison(ZERO, goal.ascending().relation, work.algebra.normal(gap(goal) * divisor))
    return work.combine(goal, "clear the divisor", [(1 / divisor, work.show(cleared))])


def _by_its_exponentials(work: Workspace, goal: Comparison) -> CitedFact:
    """A sum may be positive whatever the exponents are."""
    parts = work.algebra.split(gap(goal), lambda base: is_call(base, "exp"))
    if len(parts) < 2 or any(work.samples.sign(scale) <= 0 for scale in parts.values()):
        raise Stuck(f"{goal} depends on its exponents")
    strict = goal.relation in ("<", ">")
    # If the constant is positive, as a share of uniform play is, the other coefficients may be 0.
    floored = strict and ONE in parts and work.tries(at_most(ZERO, parts[ONE], strict)) is not None
    signs = [
        (part, work.show(at_most(ZERO, scale, strict and (part == ONE) == floored)))
        for part, scale in parts.items()
    ]
    return work.combine(goal, "exp is positive", signs)


def _by_its_formula(work: Workspace, goal: Comparison, name: str) -> CitedFact:
    """As it is written, a formula often has factors whose signs are plain."""
    sign = Comparison(ZERO, goal.ascending().relation, work.setting.facts[name].statement.right)
    return work.combine(goal, "by its formula", [(ONE, work.show(sign))], [work.fact(name)])


def _by_its_tuning(work: Workspace, goal: Comparison, tuning: Comparison) -> CitedFact:
    sign = Comparison(ZERO, goal.ascending().relation, tuning.right)
    return work.step(goal, "by its formula", [work.assumed(tuning), work.show(sign)], 1 / 8)


def _in_both_branches(work: Workspace, goal: Comparison) -> CitedFact:
    def in_one_branch(inner: Workspace, value: CitedFact) -> CitedFact:
        sign = inner.show(Comparison(ZERO, goal.ascending().relation, value.statement.right))
        return inner.combine(goal, "take the branch", [(ONE, sign)], [value])

    return by_branches(work, gap(goal), in_one_branch)


def _opposite(work: Workspace, goal: Comparison, *signs: CitedFact) -> CitedFact:
    return work.combine(goal, "the factors have opposite signs", [(gap(signs[0].statement), signs[1])])


def _under(work: Workspace, goal: Comparison, x: Term, each: CitedFact) -> CitedFact:
    assert isinstance(x, Call)
    return work.step(
        goal, "no summand is negative", [work.split(x.function, body(x)), work.over(x.function, each)]
    )


def _by_induction(work: Workspace, goal: Comparison, statement: Comparison) -> CitedFact:
    invariant(work, statement)
    learnt = (each for each in work.lemmas if each.statement == goal.ascending())
    return first(learnt, f"{goal} is not of this round or the last").proof(work)


def _as_an_instance(work: Workspace, goal: Comparison) -> Iterator[Attempt]:
    """Of the same at every arm, or in every round."""
    parts = distinct_parts(gap(goal))
    for arm in filter(is_arm, parts) if not on_arm(gap(goal)) else ():
        is_bound = arm in distinct_parts(*calls_among(parts, "sum_i"))  # there i would mean another arm
        if not is_bound and on_arm(gap(general := swapped(goal, {arm: i}))):
            yield lambda arm=arm, general=general: work.at(work.show(general), i=arm)  # type: ignore[misc]
    processes = calls_among(parts, *work.language.processes)
    later = swapped(goal, {t - 1: t})
    lagging = any(
        x.arguments[0] == (t - 1 - 1 if x.function in work.state_names else t - 1) for x in processes
    )
    if lagging and earlier(later) == goal:
        yield lambda: work.at(work.general.show(later), t=t - 1)
    last: dict[Term, Term] = {
        x: call(x.function, put(x.arguments[0], T=t), *x.arguments[1:])
        for x in processes
        if x.arguments[0] in (T, T - 1)
    }
    if last and not in_round(gap(goal)):
        for general in dict.fromkeys((put(goal, T=t), swapped(goal, last))):
            yield lambda general=general: work.at(work.show(general), t=T)  # type: ignore[misc]


def _rewriters(work: Workspace, goal: Comparison) -> Iterator[Rewriter]:
    """The last ones look into the names that the goal uses."""
    parts = distinct_parts(gap(goal))
    summed = distinct_parts(*calls_among(parts, "sum_i"))
    names = [name_of(each.statement.left) for each in work.links]
    linked = [Rewriter(work, work.links)] if calls_among(summed, *names) and calls_among(parts, "log") else []
    yield from (*linked, Rewriter(work))
    labels = ("code: estimate", "code: p", "code: guess")
    code = (stated(work, name) for name in labels if name in work.setting.facts)
    equations = [
        *map(unnamed, filter(is_named, parts)),
        *(each for each in code if each.statement.left in parts),
    ]
    for count in range(1, len(equations) + 1):
        yield Rewriter(work, equations[:count])
    if any(map(series.is_a_series, distinct_parts(Rewriter(work, equations).simplified(gap(goal))))):
        yield Rewriter(work, equations, [series.in_closed_form])


def by_rewriting(rewriter: Rewriter, goal: Comparison) -> CitedFact:
    work, relation = rewriter.work, goal.ascending().relation
    if not work.samples.holds(goal):
        raise Stuck(f"{goal} looks false")
    x = rewriter.simplified(excess(goal))
    if relation == "!=":
        raise Stuck(f"{goal} has no one sign")
    if not rewriter.algebra.split(x, work.samples.is_random) and relation != "<":
        return rewriter.combine(goal, "multiply out")
    if case := _open_case(work, x):
        return by_cases(work, case, lambda inner: by_rewriting(rewriter.within(inner), goal))
    if relation == "==":
        with suppress(*DEAD_ENDS):
            return rewriter.combine(goal, "multiply out")
        both = [
            by_rewriting(rewriter, at_most(*sides))
            for sides in ((goal.left, goal.right), (goal.right, goal.left))
        ]
        return work.step(goal, "each is at most the other", both)
    return rewriter.combine(goal, "multiply out", [(ONE, relaxed(rewriter, x, relation == "<"))])


def _open_case(work: Workspace, x: Term) -> Comparison | None:
    """The test of a conditional that stands in the open, or under a sum that the test does not vary with."""
    pending = [(atom, False) for atom in atoms(x)]
    for atom, bound in pending:
        if is_call(atom, "when") and not is_named(atom) and not (bound and on_arm(arguments(atom)[0])):
            return Comparison(arguments(atom)[0], ">", ZERO)
        if is_call(atom, "sum_i"):
            pending += [(each, True) for each in atoms(body(atom))]
    return None
