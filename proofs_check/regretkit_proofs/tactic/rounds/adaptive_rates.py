"""Rates that a rule sets from a running total of its own, as 1/sqrt(G) where each round adds g to G.

What a round loses is then a multiple of g/sqrt(G), and the sum of that is a multiple of sqrt(G).
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from regretkit_proofs.kernel.language import K, T
from regretkit_proofs.tactic.core.rewriting import Rewriter, unnamed
from regretkit_proofs.tactic.core.terms import (
    at_most,
    atoms,
    earlier,
    in_round,
    named,
    outwardly_swapped,
    put,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, PendingLemma, Workspace, first
from regretkit_proofs.tactic.rounds import fitting, play
from regretkit_proofs.tactic.rounds.chain_links import BoundingMove
from regretkit_reference.formula import Comparison, Symbol, Term, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments

MULTIPLES = tuple(map(Fraction, ("1", "3/2", "2", "5/2", "3", "4")))


def note(work: Workspace, rate: Term) -> None:
    work.own_rates.append(work.algebra.content(rate, work.samples.is_random))


def at_the_next_rate(work: Workspace, floor: PendingLemma, rate: Term) -> PendingLemma:
    """A floor is a negative multiple of 1/rate, and a claim can name only the rate after the last round."""
    later = play.updated(work, rate)
    if later == rate:
        return floor
    depth = work.algebra.normal(-floor.statement.left * put(rate, t=T))
    goal = at_most(work.algebra.normal(-depth / put(later, t=T)), floor.statement.right)

    def proof(inner: Workspace) -> CitedFact:
        falls = inner.at(inner.show(at_most(1 / rate, 1 / later)), t=T)
        return inner.combine(goal, "the rate does not rise", [(ONE, floor.proof(inner)), (depth, falls)])

    return PendingLemma(goal, proof)


def moves(rewriter: Rewriter, x: Term) -> Iterator[BoundingMove]:
    """Bound what the rate multiplies by the total's gain, and then the two by a term that telescopes."""
    work, algebra = rewriter.work, rewriter.algebra
    for rate in work.own_rates:
        (now,) = atoms(play.updated(work, rate))
        opened, gain = rewriter.simplified(rate), rewriter.simplified(now - earlier(now))
        part = algebra.split(x, algebra.bases(opened).__contains__).get(opened)
        if part is None:
            continue
        scale = algebra.content(part, work.samples.is_sure)
        if (most := fitting.multiple(work, rest := algebra.normal(part / scale), gain)) is None:
            continue
        size = _ratio(work, scale * most, gain)
        for growth, paid in _growths(rewriter, rate, now, gain):
            proof = partial(_both, work, scale * rate, at_most(rest, most), size, paid)
            yield BoundingMove(x - opened * part + size * growth, "the rate pays for the round", proof)


def _both(work: Workspace, weight: Term, fit: Comparison, size: Term, paid: Callable[[], CitedFact]) -> Parts:
    return [(size, paid()), *([(weight, work.show(fit))] if fit.left != fit.right else [])]


def _ratio(work: Workspace, x: Term, unit: Term) -> Term:
    """x is a constant multiple of the unit."""
    ours, theirs = (work.algebra.split(each, in_round) for each in (x, unit))
    key = first(filter(ours.__contains__, theirs), "they have no term in common")
    return work.algebra.normal(ours[key] / theirs[key])


def _growths(
    rewriter: Rewriter, rate: Term, now: Term, gain: Term
) -> Iterator[tuple[Term, Callable[[], CitedFact]]]:
    """Multiples of the change in 1/rate that bound rate*gain. The root's start may make up for a lag."""
    work, start = rewriter.work, rewriter.simplified(put(now, t=ZERO))
    lines = (work.algebra.line(base, now) for base in work.algebra.bases(play.updated(work, rate)))
    lowered = (work.algebra.normal(now - start - line[1] / line[0]) for line in lines if line)
    for level in dict.fromkeys((now, *lowered)):
        inverse = work.algebra.normal(1 / outwardly_swapped(play.updated(work, rate), {now: level}))
        growths = (term(n) * named(inverse - earlier(inverse)) for n in MULTIPLES)
        for growth in growths:
            if work.samples.holds(goal := at_most(rate * gain, growth)):
                yield growth, partial(_paid, rewriter, goal, now, start)
                break


def _paid(rewriter: Rewriter, goal: Comparison, now: Term, start: Term) -> CitedFact:
    work, (rate, gain), (number, change) = rewriter.work, arguments(goal.left), arguments(goal.right)
    x, y, rates = Symbol("x"), Symbol("y"), [each for each in work.standing if not atoms(each)]
    general = at_most(rate * y, number * arguments(change)[1])
    general = outwardly_swapped(general, {now: x + y, earlier(now): x})
    given = [
        at_most(start, x),
        at_most(ZERO, y),
        *(each for each in rates if each.symbols() <= general.symbols()),
    ]
    caps = (at_most(y, end) for end in (ONE, start, K))
    given += [each for each in caps if work.samples.holds(each.substitute({"y": gain}))]
    text = f"{general} if {' and '.join(map(str, given))}"
    fact = work.textbook(text, "the sum of a rate that its own summands set", x=earlier(now), y=gain)
    return rewriter.also([unnamed(change)]).combine(goal, "one round", [(ONE, fact)])
