"""How a rule's play is made from its state, read off the formula for p.

The play is a distribution q, perhaps mixed with a fixed one. q is in proportion to some weights, or is part
of the state, or is a mirror map's value at a point that a root or a projection has shifted.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import calls_among, t
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.induction import learn
from regretkit_proofs.tactic.core.rewriting import Rewriter, learn_sum, solved_for, stated, unnamed
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    P,
    above_zero,
    at_most,
    atoms,
    body,
    earlier,
    equal,
    in_round,
    is_call,
    is_named,
    mentions,
    named,
    needs,
    on_arm,
    outwardly_swapped,
    over_arms,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, MixedPlay, PendingLemma, Workspace, first
from regretkit_proofs.tactic.rounds import drawing
from regretkit_proofs.tactic.rounds.search import by_rewriting
from regretkit_reference.formula import Call, Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts


class Core(NamedTuple):
    """The distribution q."""

    formula: Term  # simplified, in the state
    atom: Term  # p itself, if nothing is mixed in
    weights: Term | None  # the monomial that q is in proportion to


def state_in(work: Workspace, x: Term) -> list[Call]:
    """The vectors of the state that x reads, those that build on their own past first."""
    found = [
        each
        for each in calls_among(distinct_parts(x), *work.state_names)
        if on_arm(each) and each.arguments[0] == t - 1
    ]
    return sorted(found, key=lambda each: not accumulates(work, each))


def updated(work: Workspace, x: Term) -> Term:
    """With the state after the round for the state before it."""
    if not isinstance(x, Call):
        return x
    if x.function in work.state_names and x.arguments[0] == t - 1:
        return call(x.function, t, *x.arguments[1:])
    return call(x.function, *(updated(work, each) for each in x.arguments))


def accumulates(work: Workspace, before: Term) -> bool:
    parts = distinct_parts(Rewriter(work).simplified(updated(work, before)))
    return before in parts or (work.has_a_play and work.formula("p") == before)


def span(work: Workspace, before: Term) -> Term:
    """What makes a vector of the state a total after round t: such as t, if it is an average."""
    algebra = work.algebra
    line = algebra.line(Rewriter(work).simplified(updated(work, before)), before)
    if line is None or not in_round(line[0]) or work.samples.is_random(line[0]):
        return ONE
    found = algebra.normal(1 / algebra.content(line[1], lambda x: in_round(x) and work.samples.is_sure(x)))
    return found if work.samples.holds(equal(line[0] * found, earlier(found))) else ONE


def from_the_code(work: Workspace, goal: Comparison) -> CitedFact:
    """An equation that holds by the formula for p."""
    names = map(unnamed, filter(is_named, distinct_parts(goal.left, goal.right)))
    return work.known(goal) or by_rewriting(Rewriter(work, [stated(work, "code: p"), *names]), goal)


def by_the_code(goal: Comparison) -> PendingLemma:
    return PendingLemma(goal, partial(from_the_code, goal=goal))


def core_of(work: Workspace) -> Core | None:
    """It also tells the workspace what is known of q."""
    rewriter, algebra = Rewriter(work), work.algebra
    parts = algebra.split(rewriter.simplified(work.formula("p")), work.samples.is_random)
    fixed = parts.pop(ONE, ZERO)
    if len(parts) != 1:
        return None
    ((moving, scale),) = parts.items()
    share = algebra.normal(1 - rewriter.simplified(over_arms(fixed)))
    formula = algebra.normal(scale * moving / share)
    (weights,) = algebra.split(formula, on_arm)
    in_proportion = rewriter.simplified(over_arms(weights)) in atoms(formula) or is_call(weights, "exp")
    in_proportion |= weights in state_in(work, weights) and work.samples.holds(equal(over_arms(weights), ONE))
    atom = P if fixed == ZERO else formula if is_named(formula) else named(formula)
    if atom != P and atom not in work.distributions:
        learn(work, by_the_code(equal(over_arms(atom), ONE)))
        inverse = by_the_code(equal(atom, algebra.normal((P - fixed) / share)))
        mixed = by_the_code(equal(P, share * atom + fixed))
        work.mixture = MixedPlay(atom, fixed, inverse if work.samples.is_positive(share) else None, mixed)
    return Core(formula, atom, weights if in_proportion else None)


def learn_the_loss(work: Workspace) -> None:
    """In terms of the formula for p."""
    formula = work.formula("p")
    link = partial(from_the_code, goal=equal(formula, ONE * P))
    learn_sum(work, PendingLemma(equal(over_arms(formula * COST), ONE * LOSS), partial(no_gain, link=link)))


def in_terms_of_the_core(work: Workspace) -> Rewriter:
    core = core_of(work)
    if core is None or not work.samples.is_positive(core.atom):
        raise Stuck("the state cannot be read back from the play")
    if core.weights is None:
        return linked(work, core.formula, core.atom)
    return linked(work, core.weights, named(over_arms(core.weights)) * core.atom)


def linked(work: Workspace, x: Term, value: Term) -> Rewriter:
    """One that writes a vector of the state in terms of q, given that x equals the value."""
    for vector in state_in(work, x)[:1]:
        rules = [partial(drawing.on_a_bit, COST)] if work.claim.costs == "binary" else []
        solution = _solved(work, x, value, vector)
        if not all(map(work.samples.holds, needs(solution))):  # as when the first round ignores the state
            return Rewriter(work, (), [*rules, partial(_weighed, equal(x, value), vector)])
        goal = equal(vector, solution)
        return Rewriter(
            work, [PendingLemma(goal, partial(_read_back, goal=goal, link=equal(x, value)))], rules
        )
    raise Stuck("the play does not depend on the state")


def _read_back(work: Workspace, goal: Comparison, link: Comparison) -> CitedFact:
    """The kernel's normal form may lose the root of a power of a sum, if the sum has a root in it."""
    with suppress(Stuck):
        return from_the_code(work, goal)
    sums = (x for x in work.algebra.factors(link.left) if is_call(x[0], "+", "-") and on_arm(x[0]))
    base, power = first(sums, f"{link.left} is no power of a sum")
    value = work.algebra.normal(link.right / outwardly_swapped(link.left, {base: ONE}))
    from_the_code(work, equal(value, base**power))
    text = f"x == z**({1 / power}) if z == x**({power}) and x > 0"
    root = work.settled(work.textbook(text, "take roots", x=base, z=value))
    return solved_for(work, root, goal, work.algebra.split(base, [goal.left].__contains__)[goal.left])


def _weighed(link: Comparison, vector: Term, rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """A sum over the arms of a multiple of the link's left side, with its right side instead."""
    if not is_call(atom, "sum_i") or vector not in atoms(body(atom)):
        return None
    ratio = rewriter.algebra.normal(body(atom) / link.left)
    if vector in atoms(ratio):
        return None
    form = rewriter.by_factors(link.right * ratio)
    return rewriter.linear(atom, form, partial(from_the_code, rewriter.work))


def _solved(work: Workspace, x: Term, value: Term, unknown: Term) -> Term:
    algebra = work.algebra
    parts = algebra.split(x, lambda base: unknown in atoms(base))
    rest = parts.pop(ONE, ZERO)
    if len(parts) == 1:
        ((part, scale),) = parts.items()
        value = algebra.normal((value - rest) / scale)
        (((base, power), *others),) = algebra.expanded(part)
        if part == unknown:
            return value
        if is_call(base, "exp"):
            return _solved(work, algebra.normal(call("log", part)), call("log", value), unknown)
        if not others and power != 1:
            return _solved(work, base, value ** (1 / power), unknown)
    raise Stuck(f"{x} cannot be solved for {unknown}")


def proportions(work: Workspace) -> Iterator[Term]:
    """Weights that p is in proportion to, though they may all be 0. The workspace learns what follows."""
    formula = work.formula("p")
    for whole in calls_among(distinct_parts(formula), "sum_i"):
        weights = body(whole)
        if (share := _explored(work, whole)) is not None:
            statement = equal(over_arms(weights * COST), whole * over_arms(share * COST))
            proof = partial(in_proportion, link=equal(weights, whole * share))
            learn_sum(work, PendingLemma(statement, partial(no_gain, link=proof)))
            yield Rewriter(work).simplified(weights)
        elif work.samples.holds(link := equal(weights, whole * P)):
            proof = partial(in_proportion, link=link)
            for plain, scale in _positive_parts(work, weights):
                proof = partial(_as_a_positive_part, link=link, plain=plain, scale=scale)
                weights = plain
            statement = equal(over_arms(weights * COST), over_arms(weights) * LOSS)
            learn_sum(work, PendingLemma(statement, partial(no_gain, link=proof)))
            yield Rewriter(work).simplified(weights)


def _explored(work: Workspace, whole: Term) -> Term | None:
    """The name of q, if p mixes it with a fixed distribution, and its weights may have a total of 0."""
    core = core_of(work) if work.samples.broken(above_zero(whole)).any() else None
    if core is None or core.atom == P or not is_call(core.formula, "when"):
        return None
    name = unnamed(core.atom)
    same = equal(core.formula, core.atom)
    work.show(at_most(ZERO, core.atom))
    work.show(equal(over_arms(core.atom), ONE))
    work.equations.append(PendingLemma(same, lambda inner: inner.step(same, "name it", [name.proof(inner)])))
    return core.atom


def _positive_parts(work: Workspace, weights: Term) -> list[tuple[Term, Term]]:
    """The power of a positive part that the weights are a multiple of, if they are written otherwise."""
    if not mentions(weights, "abs", "when"):
        return []
    parts = [call("max", x, 0) for vector in state_in(work, weights) for x in (vector, -vector)]
    parts += [call("max", x.arguments[0], 0) for x in calls_among(distinct_parts(weights), "when")]
    parts += [x ** body(power) for x in parts for power in calls_among(distinct_parts(weights), "**")]
    return [(x, n) for x in parts for n in (ONE, 2 * ONE) if work.samples.holds(equal(weights, n * x))][:1]


def _as_a_positive_part(work: Workspace, link: Comparison, plain: Term, scale: Term) -> CitedFact:
    same = work.show(equal(link.left, scale * plain))
    facts = [in_proportion(work, link), same, work.linearity("sum_i", same), work.over("sum_i", same)]
    return work.step(equal(plain, over_arms(plain) * P), "the weights are a positive part", facts)


def in_proportion(work: Workspace, link: Comparison) -> CitedFact:
    """That some weights are their total times p, even where the total is 0."""
    weights, (whole, share) = link.left, arguments(link.right)
    code = work.fact("code: p") if share == P else work.settled(unnamed(share).proof(work))
    if not is_call(formula := code.statement.right, "when") or arguments(formula)[0] != whole:
        return from_the_code(work, link)
    positive = Comparison(whole, ">", ZERO)

    def in_one_case(inner: Workspace) -> CitedFact:
        if positive in inner.standing:
            return inner.combine(link, "the play", (), [code, inner.branch(formula, True)])
        facts = [
            inner.assumed(positive.negated()),
            one_summand(work, weights),
            work.show(at_most(ZERO, weights)),
        ]
        none = [inner.step(equal(x, ZERO), "no weight is left", facts) for x in (whole, weights)]
        return inner.step(link, "the play", none)

    return work.known(link) or by_cases(work, positive, in_one_case)


def no_gain(work: Workspace, link: Callable[[Workspace], CitedFact]) -> CitedFact:
    """Blackwell's condition: the weights are orthogonal to the round's regrets."""
    linked = link(work.assuming())
    weights, (whole, share) = linked.statement.left, arguments(linked.statement.right)
    paid = (share if is_named(share) else P) * COST
    each = work.step(equal(weights * COST, whole * paid), "multiply by the cost", [linked])
    facts = [work.fact("loss"), work.linearity("sum_i", each), work.over("sum_i", each)]
    goal = equal(over_arms(weights * COST), whole * (over_arms(paid) if is_named(share) else LOSS))
    return work.step(goal, "sum over the arms", facts)
