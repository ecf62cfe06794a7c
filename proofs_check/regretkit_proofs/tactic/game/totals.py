"""From one round to the whole game: sums over the rounds, expectations, and the choice of an arm."""

from collections.abc import Callable, Sequence
from functools import partial

from regretkit_proofs.kernel.language import T, calls_among, i, t
from regretkit_proofs.tactic.core.induction import after_the_last_round, running_total
from regretkit_proofs.tactic.core.invariants import at_the_end, invariant
from regretkit_proofs.tactic.core.rewriting import Rewriter, attained, by_axiom, stated, unnamed
from regretkit_proofs.tactic.core.series import in_closed_form
from regretkit_proofs.tactic.core.splitting import by_the_sign_of_u
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    PATH,
    U_LOG_U,
    U,
    at_most,
    atoms,
    body,
    earlier,
    equal,
    excess,
    in_round,
    is_call,
    is_difference,
    is_named,
    mentions,
    named,
    on_arm,
    outwardly_swapped,
    over_arms,
    over_rounds,
    put,
    swapped,
    times,
    total,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game import schedules
from regretkit_proofs.tactic.rounds import drawing, fitting
from regretkit_reference.claim import QUANTITIES
from regretkit_reference.formula import Call, Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, rewritten
from regretkit_reference.formula.vocabulary import name_of


def of_totals(work: Workspace) -> Rewriter:
    """One that writes a claim as a formula in totals, each of a single summand at a named arm."""
    quantities = [stated(work, name) for name in QUANTITIES if name in work.setting.facts]
    rules = [_over_rounds, _rounds_first, _expected, at_the_least_arm, _added_up_by_the_rule, _entropy]
    return Rewriter(work, quantities, [*rules, in_closed_form])


def expected(x: Term) -> Term:
    return call("E", x)


def by_summands(work: Workspace, x: Term) -> Term:
    """x is simplified. In the result each summand is a constant times the loss, a cost or one named term."""
    algebra = work.algebra
    pieces = algebra.split(x, in_round)
    logs = [pieces[each] * each for each in calls_among(pieces, "log") if work.samples.is_sure(each)]
    together = algebra.normal(total(logs) if logs[1:] else ZERO)  # their sum may telescope
    parts = [named(together)] * (together != ZERO)
    for rate, group in fitting.groups(work, x - together).items():
        timed = algebra.content(rate, in_round)
        constant = algebra.normal(rate / timed)
        pieces = algebra.split(group, in_round)
        if not all(piece == ONE or is_call(piece, "loss", "c") or is_named(piece) for piece in pieces):
            pieces = dict(_named(work, each) for each in _apart(work, group))
        for piece, scale in pieces.items():
            if timed != ONE and piece != ONE:
                piece = named(algebra.normal(timed * (arguments(piece)[1] if is_named(piece) else piece)))
            parts.append(times(algebra.normal(constant * scale), timed if piece == ONE else piece))
    return total(parts)


def _apart(work: Workspace, x: Term) -> list[Term]:
    """A function of the loss and one of the arm's cost, if x is their sum."""
    paid = work.algebra.split(x, on_arm).get(ONE, ZERO)
    own = work.algebra.normal(x - paid)
    are_apart = (atoms(paid), atoms(own)) == ([LOSS], [COST])
    return [paid, own] if are_apart and not work.algebra.line(paid, LOSS) else [x]


def _named(work: Workspace, x: Term) -> tuple[Term, Term]:
    """As a name and its multiple."""
    size = work.algebra.content(x, lambda base: not in_round(base))
    size *= min(map(abs, work.algebra.expanded(x).values())) * (work.samples.sign(x) or 1)
    return named(work.algebra.normal(x / size)), size


def _over_rounds(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    if not is_call(atom, "sum_t") or arguments(atom)[0] != T:
        return None
    work, x = rewriter.work, body(atom)
    if is_difference(x):
        return _telescoping(work, x)
    if (each := _under_u(work, x)) is not None:
        return PendingLemma(
            equal(atom, over_arms(U * over_rounds(each))), partial(_exchanged, atom=atom, x=each)
        )
    form = by_summands(work, Rewriter(work).simplified(x))
    opened = Rewriter(work, [unnamed(each) for each in distinct_parts(form, x) if is_named(each)])
    return opened.linear(atom, form)


def _rounds_first(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """A sum over the arms of their totals, if the claim has it so, is one total."""
    if not is_call(atom, "sum_i") or not is_call(body(atom), "sum_t") or arguments(body(atom))[0] != T:
        return None
    if atom not in distinct_parts(excess(rewriter.work.setting.goals[-1].statement)):
        return None
    x = body(body(atom))
    return by_axiom(equal(atom, over_rounds(over_arms(x))), "exchange of sums", x=x)


def _telescoping(work: Workspace, change: Term) -> PendingLemma:
    value = arguments(arguments(change)[1])[0]
    statement = equal(over_rounds(change, t), value - put(value, t=ZERO))

    def onward(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        equations = [inner.axiom("last summand", x=change), hypothesis, unnamed(change).proof(inner)]
        return inner.combine(statement, "the sum telescopes", (), equations)

    return after_the_last_round(work, statement, onward)


def _under_u(work: Workspace, x: Term) -> Term | None:
    """What x is the mean of under u, if it is such a mean."""
    algebra, plain = work.algebra, Rewriter(work)
    means = [each for each in calls_among(atoms(x), "sum_i") if U in atoms(body(each))]
    if not means or on_arm(x):
        return None
    each = outwardly_swapped(x, {mean: algebra.normal(body(mean) / U) for mean in means})
    if mentions(each, "u") or not algebra.vanishes(plain.simplified(over_arms(U * each) - x)):
        return None
    return each


def _entropy(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """What is taken as 0 where u is, in terms of the one conditional that it needs."""
    if not is_call(atom, "when") or arguments(atom)[::2] != (U, ZERO) or atom == U_LOG_U:
        return None
    algebra, logarithm = rewriter.algebra, call("log", U)
    ratio = algebra.normal(arguments(atom)[1] / U)
    scale, rest = algebra.line(ratio, logarithm) or (ZERO, ratio)
    goal = equal(atom, scale * U_LOG_U + U * rest)

    def with_u(work: Workspace, zero: Sequence[CitedFact]) -> CitedFact:
        return work.combine(
            goal, "take the branch", (), [*(work.branch(x, not zero) for x in (atom, U_LOG_U)), *zero]
        )

    return (
        None if mentions(scale + rest, "u") else PendingLemma(goal, partial(by_the_sign_of_u, proof=with_u))
    )


def _added_up_by_the_rule(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    """A part of the state that is a running total."""
    work, name = rewriter.work, name_of(atom)
    if name not in work.state_names or arguments(atom)[0] != T or at_any_arm(atom) != atom:
        return None
    now, plain = up_to_now(work, atom), Rewriter(work)
    gain = plain.simplified(now - earlier(now))
    wanted = distinct_parts(excess(work.setting.goals[-1].statement))
    summed = distinct_parts(*(x for x in calls_among(wanted, "sum_i") if U not in atoms(body(x))))
    if mentions(gain, name) or atom in summed or (on_arm(atom) and atom not in wanted):
        return None
    return running_total(plain, now, gain)


def _exchanged(work: Workspace, atom: Term, x: Term) -> CitedFact:
    whole, plain = U * x, Rewriter(work)
    same = plain.combine(equal(body(atom), over_arms(whole)), "multiply out")
    split = [work.split("sum_t", y) for y in (whole, x)]
    inner = work.combine(equal(over_rounds(whole), U * over_rounds(x)), "take out u", (), split)
    facts = [work.linearity("sum_t", same), work.over("sum_t", same), work.axiom("exchange of sums", x=whole)]
    goal = equal(atom, over_arms(U * over_rounds(x)))
    return work.step(goal, "exchange the sums", [*facts, work.over("sum_i", inner)])


def _expected(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    if not is_call(atom, "E"):
        return None
    work, x = rewriter.work, body(atom)
    if lemma := rewriter.linear(atom, rewriter.by_factors(x, work.samples.is_random)):
        return lemma
    if not (is_call(x, "sum_t") and drawing.is_drawn(body(x))):
        return None
    general, arms = at_any_arm(body(x)), _best_arms(body(x))
    mean = drawing.mean(Rewriter(work), general)
    form = by_summands(work, mean.statement.right)

    def proof(_: Workspace) -> CitedFact:
        opened = Rewriter(work, [mean, *(unnamed(each) for each in atoms(form) if is_named(each))])
        each = opened.combine(equal(mean.statement.left, form), "name the summands")
        return in_total(work, work.at(each, i=arms[0]) if arms else each)

    return PendingLemma(equal(atom, _expected_total(work, put(form, i=arms[0]) if arms else form)), proof)


def _expected_total(work: Workspace, x: Term) -> Term:
    return work.language.spread(work.language.spread(x, "sum_t", T), "E")


def in_total(work: Workspace, fact: CitedFact) -> CitedFact:
    """From a comparison of E_t(t, x) with summands, the same of their expected totals."""
    left, relation, right = fact.statement.left, fact.statement.relation, fact.statement.right
    random = [body(left), *(each for each in atoms(right) if work.samples.is_random(each))]
    equations = [work.axiom("exchange with rounds", x=each) for each in random]
    equations.append(work.over("sum_t", work.axiom("tower", x=body(left))))
    summed = work.over("sum_t", work.over("E", fact))
    goal = Comparison(expected(over_rounds(body(left))), relation, _expected_total(work, right))
    if relation == "==":
        return work.step(goal, "sum over the rounds", [*equations, summed])
    return work.combine(goal, "sum over the rounds", [(ONE, summed)], equations)


def at_the_least_arm(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    if (
        not is_call(atom, "min_i")
        or in_round(atom)
        or (rewriter.work.samples.is_sure(atom) and not calls_among(distinct_parts(atom), "E"))
    ):
        return None
    form = rewriter.simplified(body(atom))
    if form == body(atom):
        return attained(form)
    statement = equal(atom, call("min_i", form))
    return PendingLemma(
        statement, lambda work: work.over("min_i", rewriter.combine(equal(body(atom), form), "multiply out"))
    )


def summand_of(atom: Term) -> Term | None:
    """Of a total: a sum over the rounds, or its expectation, or its mean under u."""
    if is_call(atom, "sum_i") and is_call(body(atom), "*") and U in arguments(body(atom)):
        left, right = arguments(body(atom))
        return summand_of(right if left == U else left)
    if is_call(atom, "E"):
        return summand_of(body(atom))
    return body(atom) if is_call(atom, "sum_t") and arguments(atom)[0] == T else None


def at_any_arm(x: Term) -> Term:
    """A summand, with i for the best arm."""
    return swapped(x, dict.fromkeys(_best_arms(x), i))


def _best_arms(x: Term) -> Sequence[Term]:
    if PATH in distinct_parts(x):
        return [PATH]
    return [each for each in calls_among(distinct_parts(x), "argmin_i") if not in_round(each)][-1:]


def limits(work: Workspace, atom: Term) -> tuple[PendingLemma | None, PendingLemma | None]:
    """A lower and an upper bound on a total."""
    x = summand_of(atom)
    assert x is not None
    general = at_any_arm(x)
    general = arguments(general)[1] if is_named(general) else general
    if work.samples.is_sure(x):
        return schedules.limits(work, atom)
    low = ZERO if work.samples.sign(general) > 0 else fitting.multiple(work, -general, ONE)
    high = ZERO if work.samples.sign(general) < 0 else fitting.multiple(work, general, ONE)
    lower = (
        None
        if low is None
        else _bounded(work, atom, work.algebra.normal(-low), lambda y, end: at_most(end, y))
    )
    return lower, None if high is None else _bounded(work, atom, high, at_most)


def _bounded(
    work: Workspace, atom: Term, end: Term, compare: Callable[[Term, Term], Comparison]
) -> PendingLemma:
    """From the same bound in each round."""
    goal = compare(atom, work.algebra.normal(end * T))

    def proof(inner: Workspace) -> CitedFact:
        if is_call(atom, "sum_t"):
            summed = inner.over("sum_t", inner.show(compare(body(atom), end)))
        elif is_call(atom, "E"):
            summed = inner.over("E", _bounded(work, body(atom), end, compare).proof(inner))
        else:
            each = _bounded(work, work.algebra.normal(body(atom) / U), end, compare).proof(inner)
            return Rewriter(inner).combine(goal, "weigh the arms", [(ONE, weighed(Rewriter(inner), each))])
        return inner.combine(goal, "each round is in range", [(ONE, summed)])

    return PendingLemma(goal, proof)


def weighed(rewriter: Rewriter, fact: CitedFact) -> CitedFact:
    """An inequality's mean under u."""
    each = at_most(rewriter.by_factors(U * excess(fact.statement)), ZERO)
    return rewriter.work.over("sum_i", rewriter.combine(each, "weigh the arms by u", [(U, fact)]))


def weighed_in_total(rewriter: Rewriter, fact: CitedFact) -> CitedFact:
    """As `in_total`, for the mean under u. The rewriter is that of totals."""
    work, (mean, bound) = rewriter.work, (fact.statement.left, fact.statement.right)
    x, plain = U * body(mean), Rewriter(work)
    inside = work.over("sum_i", work.split("E_t", x))
    goal = at_most(drawing.given_the_past(over_arms(x)), plain.simplified(over_arms(U * bound)))
    swaps = [work.axiom("exchange with arms", x=x), inside]
    return in_total(work, plain.combine(goal, "weigh the arms by u", [(ONE, weighed(plain, fact))], swaps))


def up_to_now(work: Workspace, x: Term) -> Term:
    """With the sums and the state at round t, instead of at the end."""

    def change(part: Call) -> Term:
        timed = part.function in ("sum_t", *work.language.processes) and part.arguments[0] == T
        return call(part.function, t, *part.arguments[1:]) if timed else part

    return rewritten(x, change)


def lasting(work: Workspace, statement: Comparison) -> PendingLemma:
    """Prove an invariant, and give it at T. It need not be defined before the first round."""
    best = calls_among(atoms(statement), "min_i")
    totals: dict[Term, Term] = {x: body(x) for x in best if is_call(body(x), "sum_t")}
    if totals and work.samples.holds(stronger := outwardly_swapped(statement, totals)):
        statement = stronger
    return at_the_end(invariant(work, statement))


def up_to(work: Workspace, x: Term, last: Term) -> Term:
    """The sum of x over the rounds, with its constant factors taken out."""
    return work.language.spread(Rewriter(work).by_factors(x, in_round), "sum_t", last)
