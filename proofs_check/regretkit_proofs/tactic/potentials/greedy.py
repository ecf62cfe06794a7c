"""Potentials for mirror descent: each round moves a distribution, and shifts it back to one."""

from collections.abc import Iterator
from functools import partial

from regretkit_proofs.kernel.language import K, calls_among, t
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import (
    COST,
    P,
    at_most,
    atoms,
    earlier,
    equal,
    excess,
    in_round,
    on_arm,
    outwardly_swapped,
    over_arms,
)
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.game.telescopes import Potential, Switch
from regretkit_proofs.tactic.potentials.floors import LATER, fall_of, floors
from regretkit_proofs.tactic.potentials.mirrors import EUCLID, Mirror, mirror_of
from regretkit_proofs.tactic.rounds import adaptive_rates, play
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula import Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts, replaced


def potentials(work: Workspace, core: play.Core) -> Iterator[Potential]:
    played = mirror_of(work, core.formula)
    for vector in play.state_in(work, core.formula):
        after = Rewriter(work).simplified(state := play.updated(work, vector))
        if (found := mirror_of(work, after)) is not None:
            mirror, shifted = found
            moved = work.algebra.normal(shifted - _shift_of(work, shifted))
            for each in _centred(work, moved) if mirror == EUCLID else [moved]:
                yield from _shifted_at_once(work, core, state, mirror, shifted, each)
        elif played is not None and P in atoms(after) and not play.accumulates(work, vector):
            yield _shifted_when_played(work, *played)


def _centred(work: Workspace, moved: Term) -> list[Term]:
    """A projection ignores a shift of the costs, so they may be measured from wherever the claim does."""
    algebra, (low, high) = work.algebra, COST_RANGES[work.claim.costs]
    squares = calls_among(distinct_parts(excess(work.statement)), "**")
    differences = (algebra.split(arguments(x)[0], on_arm) for x in squares)
    named = [-x[ONE] / x[COST] for x in differences if x.keys() == {COST, ONE}]
    middle = [] if work.features or low is None or high is None else [term(low + high) / 2]
    own = moved - algebra.split(moved, on_arm).get(ONE, ZERO)
    points = (outwardly_swapped(own, {COST: COST - centre}) for centre in (*named, ZERO, *middle))
    return list(dict.fromkeys([*map(algebra.normal, points), moved]))


def _shift_of(work: Workspace, point: Term) -> Term:
    shifts = calls_among(atoms(point), "level_i", *work.roots)
    return work.algebra.normal(point - outwardly_swapped(point, dict.fromkeys(shifts, ZERO)))


def _normalising(work: Workspace, mirror: Mirror, shares: Term, shifted: Term, moved: Term) -> CitedFact:
    """The shares are the map's value at `shifted`, which is a shift of `moved`."""
    work.show(equal(shares, mirror.share(shifted)))
    held, (lower, higher) = Rewriter(work, kept=[shares]), mirror.read_back(work, shares, shifted)
    parts = [(ONE, held.summed(mirror.tangent(work, moved, shifted))), (ONE, held.summed(lower))]
    parts += [(1 - mirror.smoothing, higher)]
    parts += [(mirror.smoothing / K, held.summed(higher))] if mirror.smoothing != ZERO else []
    goal = at_most(mirror.potential(mirror.point(shares)), mirror.potential(moved))
    return held.combine(goal, "normalising does not raise the potential", parts)


def _shifted_when_played(work: Workspace, mirror: Mirror, shifted: Term) -> Potential:
    """The state is the point before its shift."""
    moved = work.algebra.normal(shifted - _shift_of(work, shifted))
    point = play.updated(work, moved)
    value = mirror.potential(point)
    change = value - mirror.potential(mirror.point(P))

    def step() -> CitedFact:
        parts = [(ONE, _normalising(work, mirror, P, shifted, moved))]
        return work.combine(at_most(value - earlier(value), change), "one round", parts)

    return Potential(value, change, Rewriter(work), floors(work, mirror, point, value), step)


def _shifted_at_once(
    work: Workspace, core: play.Core, state: Term, mirror: Mirror, shifted: Term, moved: Term
) -> Iterator[Potential]:
    """The state is a distribution. The play is that, or is moved from there by a guess at the costs."""
    point = mirror.point(state)
    value, guessed = mirror.potential(point), None
    if core.weights == earlier(state):
        rewriter, old = play.linked(work, core.weights, core.atom), earlier(value)
    elif (played := mirror_of(work, core.formula)) and played[0] == mirror == EUCLID:
        rewriter, guessed = Rewriter(work), played[1]
        play.learn_the_loss(work)
        old = over_arms(mirror.value(guessed) + core.formula * (earlier(point) - guessed)) - earlier(point)
    else:
        return
    stride = rewriter.simplified(moved - earlier(point))
    moved = moved if guessed is None else work.algebra.normal(moved + _shift_of(work, guessed))
    change, smooth = mirror.change(work, earlier(state), earlier(point), moved)
    change = change if guessed is None else mirror.potential(moved) - old

    def step() -> CitedFact:
        parts, held = [(ONE, _normalising(work, mirror, state, shifted, moved))], Rewriter(work, kept=[state])
        parts += smooth()
        if guessed is not None:
            parts.append((ONE, held.summed(mirror.tangent(work, earlier(point), guessed))))
        return held.combine(at_most(value - earlier(value), change), "one round", parts)

    rate = work.algebra.content(stride, lambda base: in_round(base) and _is_known(base))
    if rate == ONE:
        potential = Potential(value, change, rewriter, floors(work, mirror, point, value), step)
        yield potential._replace(switches=[_across_the_simplex(potential, point)] * (mirror == EUCLID))
    elif mirror == EUCLID:
        rate = _by_the_new_state(work, rate)
        if work.samples.is_random(rate):
            adaptive_rates.note(work, rate)
        yield _rescaled(work, Potential(value, change, rewriter, [], step), point, rate)


def _across_the_simplex(potential: Potential, point: Term) -> Switch:
    """The potential is a level less the arm's share, which lies between 0 and 1."""
    value, level = potential.value, potential.value + point - 1
    below, above = at_most(level, earlier(value) + potential.change), at_most(value, level + 1)

    def from_below(work: Workspace) -> CitedFact:
        assert potential.step is not None
        parts = [(ONE, potential.step()), (ONE, one_summand(work, point))]
        return work.combine(
            below, "no share exceeds 1", [*parts, (ONE, work.show(at_most(over_arms(point), ONE)))]
        )

    def from_above(work: Workspace) -> CitedFact:
        return work.combine(above, "no share is negative", [(ONE, work.show(at_most(ZERO, point)))])

    return Switch(ONE, PendingLemma(below, from_below), PendingLemma(above, from_above))


def _by_the_new_state(work: Workspace, rate: Term) -> Term:
    """With a number of the state in place of the formula that updates it."""
    for before in (x for x in atoms(rate) if play.updated(work, x) != x):
        now = play.updated(work, before)
        named = {
            x: work.algebra.normal(x - Rewriter(work).simplified(now) + now) for x in work.algebra.bases(rate)
        }
        shorter = replaced(rate, {x: y for x, y in named.items() if len(atoms(y)) < len(atoms(x))})
        if shorter != rate:
            return shorter
    return rate


def _is_known(base: Term) -> bool:
    return not on_arm(base) and not calls_among([base], "c", "p", "loss")


def _rescaled(work: Workspace, potential: Potential, point: Term, rate: Term) -> Potential:
    """A potential that is at most 1/2, measured from there and divided by a falling rate."""
    old = potential.value
    value = call("when", t, (old - ONE / 2) / rate, 0)
    goal = at_most(value - earlier(value), potential.change / rate)

    def next_round(inner: Workspace) -> CitedFact:
        assert potential.step is not None
        later = LATER in inner.standing
        weight = fall_of(inner, rate) if later else 1 / rate
        parts = [(1 / rate, potential.step()), (weight, work.show(at_most(earlier(old), ONE / 2)))]
        return Rewriter(inner).combine(goal, "the rate does not rise", parts)

    step = partial(by_cases, work, LATER, next_round)
    least = floors(work, EUCLID, point, value, -ONE / 2, 1 / rate)
    if work.samples.is_random(rate):
        least = [adaptive_rates.at_the_next_rate(work, each, rate) for each in least]
    return Potential(value, potential.change / rate, potential.rewriter, least, step)
