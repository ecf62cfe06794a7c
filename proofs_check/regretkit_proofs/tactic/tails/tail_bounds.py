"""Bounds that hold with high probability, and on the mean of the regret in hindsight.

In every run the regret is at most a formula in one measure of bad luck, whose exponential has a mean of
at most 1. Markov's inequality then gives the one kind of bound, and Jensen's the other.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import T, calls_among, exposed, t
from regretkit_proofs.kernel.real.sequent import gap
from regretkit_proofs.tactic.core.rewriting import Rewriter, at_hand
from regretkit_proofs.tactic.core.splitting import by_branches, by_cases
from regretkit_proofs.tactic.core.terms import (
    BEST,
    LOSS,
    at_most,
    atoms,
    body,
    earlier,
    excess,
    is_call,
    outwardly_swapped,
    over_rounds,
    put,
    total,
)
from regretkit_proofs.tactic.core.textbook import log_below_tangent
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction.cancelling import constant_part
from regretkit_proofs.tactic.deduction.cases import Deduction
from regretkit_proofs.tactic.deduction.views import with_the_update
from regretkit_proofs.tactic.game import totals
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.pathwise import hints, supermartingales
from regretkit_proofs.tactic.pathwise.every_run import (
    after_the_game,
    by_monomials,
    from_invariants,
    running_totals,
)
from regretkit_proofs.tactic.pathwise.supermartingales import SURPRISE, Luck, Supermartingale
from regretkit_proofs.tactic.rounds import drawing
from regretkit_proofs.tactic.rounds.arm_sums import slope_in_a_logarithm
from regretkit_proofs.tactic.setup import opening
from regretkit_proofs.tactic.tails.estimators import SEEN, Estimator
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts


class Argument(NamedTuple):
    """Under the hypotheses, which the workspace assumes, the facts hold in every run."""

    work: Workspace
    hypotheses: Sequence[Comparison]
    facts: Sequence[PendingLemma]
    luck: Luck

    def deduction(self, work: Workspace, goal: Term) -> Deduction:
        return after_the_game(
            work, [*self.facts, *self.luck.deviations()], [by_monomials, _with_the_state], goal
        )


def chance_in(work: Workspace) -> Term | None:
    """The probability that the claim bounds, if it bounds one."""
    found = [x for x in atoms(work.statement) if is_call(x, "E") and is_call(body(x), "when")]
    is_event = len(found) == 1 and set(arguments(body(found[0]))[1:]) == {ZERO, ONE}
    return found[0] if is_event and "draw" in work.setting.facts else None


class _Event:
    """The claim says that a run is `bad` with a probability of at most `rarity`."""

    def __init__(self, work: Workspace, chance: Term) -> None:
        self.goal, self.indicator = work.statement, body(chance)
        test, *values = arguments(self.indicator)
        ends = [work.algebra.normal(outwardly_swapped(excess(self.goal), {chance: each})) for each in values]
        first_is_bad = work.samples.holds(at_most(ends[1], ends[0]))
        self.bad = Comparison(test, ">" if first_is_bad else "<=", ZERO)
        self.rarity = work.algebra.normal(-ends[first_is_bad])
        self.level = call("log", 1 / self.rarity)
        self.excess = outwardly_swapped(excess(self.goal), {chance: self.indicator})  # in one run

    def rate(self, work: Workspace) -> Term:
        """If the threshold grows in proportion to the level: the level for each unit of it."""
        (logarithm, sign), *_ = work.algebra.split(self.level, lambda x: is_call(x, "log")).items()
        price = work.algebra.normal(slope_in_a_logarithm(work.algebra.normal(gap(self.bad)), logarithm))
        if atoms(price):
            raise Stuck("the threshold is not linear in the logarithm of the chance")
        return work.algebra.normal(-sign / price)

    def _in_a_good_run(self, work: Workspace, good: CitedFact) -> CitedFact:
        value = work.branch(self.indicator, first=self.bad.relation != ">")
        return work.step(at_most(self.excess, -self.rarity), "a good run", [good, value])

    def by_markov(self, argument: Argument) -> CitedFact:
        work, luck, rarity = argument.work, argument.luck, self.rarity
        lucky, good = at_most(luck.atom, self.level, strict=True), self.bad.negated()
        markov = at_most(self.excess, rarity * luck.wealth - rarity)

        def in_one_case(inner: Workspace) -> CitedFact:
            if lucky in inner.standing:
                below = self._in_a_good_run(inner, argument.deduction(inner, gap(good)).show(inner, good))
                return inner.combine(markov, "a lucky run", [(ONE, below), (rarity, luck.positive(work))])
            facts = [inner.assumed(lucky.negated()), luck.unnamed(work)]
            inner.step(at_most(self.level, call("log", luck.wealth)), "an unlucky run", facts)
            text = "1 <= d*w if d > 0 and log(1/d) <= log(w)"
            large = inner.textbook(text, "exp is increasing", d=rarity, w=luck.wealth)
            return inner.combine(markov, "Markov's inequality", [(ONE, large), (ONE, self._at_worst(work))])

        averaged = work.over("E", by_cases(work, lucky, in_one_case))
        parts = [(rarity * share, fact) for share, fact in luck.on_average(work)]
        return work.combine(self.goal, "the claim", [(ONE, averaged), *parts])

    def _at_worst(self, work: Workspace) -> CitedFact:
        def in_one_branch(inner: Workspace, value: CitedFact) -> CitedFact:
            return inner.step(at_most(self.excess, 1 - self.rarity), "an indicator is at most 1", [value])

        return by_branches(work, self.indicator, in_one_branch)

    def plainly(self, work: Workspace) -> CitedFact:
        """Where the threshold is so high that no run is bad."""
        good = after_the_game(work, [], [by_monomials], gap(self.bad)).show(work, self.bad.negated())
        parts = [
            (ONE, work.over("E", self._in_a_good_run(work, good))),
            (ONE, work.show(at_most(ZERO, self.rarity))),
        ]
        return work.combine(self.goal, "no run is bad", parts)


def bounded_chance(
    work: Workspace, chance: Term, in_every_run: Callable[[Comparison], CitedFact]
) -> CitedFact:
    """`in_every_run` proves a bound that needs no luck."""
    event = _Event(work, chance)
    for argument in _arguments(work):
        with suppress(*DEAD_ENDS), work.within_a_share(3 / 5):
            return _in_each_case(work, event.by_markov(argument), argument.hypotheses, event.plainly)
    for way in (_as_claimed, partial(_by_chernoff, in_every_run=in_every_run)):
        with suppress(*DEAD_ENDS), work.within_a_share(2 / 5):
            return event.by_markov(way(work, event))
    return event.by_markov(_by_azuma(work, event, in_every_run))


def _as_claimed(work: Workspace, event: _Event) -> Argument:
    """The claim's own totals, over the price of its confidence, may be a supermartingale's exponent."""
    rate, x = event.rate(work), gap(event.bad)
    greatest = calls_among(atoms(x), "min_i")
    x = totals.up_to_now(work, outwardly_swapped(x, {each: body(each) for each in greatest}))
    step = with_the_update(work).simplified(rate * (put(x, T=t) - earlier(put(x, T=t))))
    if not drawing.is_drawn(step) or (found := supermartingales.of_step(work, step)) is None:
        raise Stuck("the claim's totals are no supermartingale")
    found = found._replace(at_one_arm=not greatest)
    return Argument(work, (), [], Luck([(found, 1 / found.number)]))


def _by_chernoff(work: Workspace, event: _Event, in_every_run: Callable[[Comparison], CitedFact]) -> Argument:
    """The costs that are drawn are seldom far above a multiple of their means."""
    rate = event.rate(work)
    spent = (call("exp", rate) - 1) / rate * over_rounds(LOSS)
    needed = in_every_run(at_most(gap(event.bad), over_rounds(SEEN) - spent - event.level / rate))
    luck = Luck([(supermartingales.chernoffs(rate), ONE)])
    return Argument(work.assuming(*needed.conditions), (), [at_hand(needed)], luck)


def _by_azuma(work: Workspace, event: _Event, in_every_run: Callable[[Comparison], CitedFact]) -> Argument:
    """The Hoeffding-Azuma inequality: the costs that are drawn are seldom far from their means."""
    if calls_among(exposed(event.bad), "abs"):
        rate = call("sqrt", 8 * call("log", 2 / event.rarity) / T)
        return Argument(
            work, (), [], Luck([(supermartingales.hoeffdings(x), ONE / 2) for x in (rate, -rate)])
        )
    rate, surprise = call("sqrt", 8 * event.level / T), over_rounds(SURPRISE)
    line = work.algebra.line(by_monomials(work).simplified(gap(event.bad)), over_rounds(SEEN))
    if line and work.samples.sign(line[0]) < 0:
        rate, surprise = -rate, -surprise
    needed = in_every_run(at_most(gap(event.bad), surprise - call("sqrt", T * event.level / 2)))
    luck = Luck([(supermartingales.hoeffdings(rate), ONE)])
    return Argument(work.assuming(*needed.conditions), (), [at_hand(needed)], luck)


def is_in_hindsight(whole: Target) -> bool:
    """Whether the claim's arm may depend on the draws, so that no estimate is unbiased there."""
    claim = whole.work.claim
    return claim.game == "bandit" and claim.adversary == "adaptive" and BEST in whole.arms


def bounded_mean(whole: Target) -> CitedFact:
    for argument in _arguments(whole.work):
        with suppress(*DEAD_ENDS), whole.work.within_a_share(3 / 5):
            return _in_each_case(whole.work, _by_jensen(argument), argument.hypotheses, _plainly)
    raise Stuck("no supermartingale gives the claim")


def _plainly(work: Workspace) -> CitedFact:
    """Where the bound is so high that no run exceeds it."""
    return from_invariants(Target(work), [])


def _by_jensen(argument: Argument) -> CitedFact:
    work, luck, target = argument.work, argument.luck, Target(argument.work)
    averages: dict[Term, Term] = {
        x: over_rounds(SEEN) if x == target.cost else body(x) for x in calls_among(atoms(target.excess), "E")
    }
    x = outwardly_swapped(target.excess, averages)
    x = totals.at_any_arm(x)
    price = _price_of_luck(argument, x)
    each = argument.deduction(work, x).show(work, at_most(x, price * luck.atom))
    tangent = log_below_tangent(work, luck.wealth)
    below = work.combine(
        at_most(luck.atom, luck.wealth - 1), "the luck", [(ONE, tangent)], [luck.unnamed(work)]
    )
    small = work.combine(
        at_most(call("E", luck.atom), ZERO),
        "Jensen's inequality",
        [(ONE, work.over("E", below)), *luck.on_average(work)],
    )
    averaged = work.over("E", work.at(each, i=target.arms[0]))
    return target.rewriter.combine(target.statement, "the claim", [(ONE, averaged), (price, small)])


def _price_of_luck(argument: Argument, x: Term) -> Term:
    """The multiple of the luck that seems to bound x. It is read off a proof that assumes luck <= 0."""
    atom = argument.luck.atom
    work = argument.work.assuming(at_most(atom, ZERO))
    for problem in argument.deduction(work, x).problems(work, at_most(x, ZERO)):
        for rest, taken in problem.remainders():
            if constant_part(work, rest) is not None:
                left, _ = work.algebra.line(rest, atom) or (ZERO, ZERO)
                return work.algebra.normal(
                    left + total(weight for weight, each in taken if each.excess == atom)
                )
    raise Stuck("no multiple of the luck gives the claim")


def _arguments(work: Workspace) -> Iterator[Argument]:
    """From the hints; and then from the rule's own estimates, with any invariants that were proved."""
    hinted = hints.HintedProof(work)
    if hinted.supermartingales:
        yield from (
            Argument(work, (), hinted.lasting, luck) for luck in _pooled(work, hinted.supermartingales)
        )
    with suppress(*DEAD_ENDS):
        hypotheses = Estimator.of(work).hypotheses(work)
        inner = opening.workspace(work.proof, hypotheses, work) if hypotheses else work
        estimator = Estimator.of(inner)
        facts = [estimator.in_every_run(inner)]
        for luck in _pooled(work, hinted.supermartingales or list(estimator.supermartingales(inner))):
            yield Argument(inner, hypotheses, facts, luck)


def _pooled(work: Workspace, martingales: Sequence[Supermartingale]) -> list[Luck]:
    """With an equal share for each; or for each kind, to be divided among the arms."""
    number = total(each.number for each in martingales)
    alike = Luck([(each, 1 / number) for each in martingales])
    if len({each.number for each in martingales}) == 1:
        return [alike]
    by_kind = Luck([(each, 1 / (len(martingales) * each.number)) for each in martingales])
    written = map(work.algebra.normal, calls_among(distinct_parts(excess(work.statement)), "+"))
    return [alike, by_kind] if work.algebra.normal(number) in written else [by_kind, alike]


def _in_each_case(
    work: Workspace,
    fact: CitedFact,
    hypotheses: Sequence[Comparison],
    plainly: Callable[[Workspace], CitedFact],
) -> CitedFact:
    """Be rid of the fact's hypothesis: prove it, or show the claim where it fails."""
    if hypotheses and work.tries(case := hypotheses[0]) is None:
        return by_cases(work, case, lambda inner: fact if case in inner.standing else plainly(inner))
    return work.settled(fact)


def _with_the_state(work: Workspace) -> Rewriter:
    return by_monomials(work).also(list(running_totals(work)))
