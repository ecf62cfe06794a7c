"""Exponential weights on estimates that lean to the safe side, read off a bandit rule's formulas.

Each round adds x = n/(p + d) to the logarithm of a weight, where n is linear in the cost that is seen. Either
x is never positive and d > 0 shrinks it, or x is never negative and n holds a bonus for the arms not drawn.
"""

from collections.abc import Iterator
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import K
from regretkit_proofs.tactic.core.rewriting import unnamed
from regretkit_proofs.tactic.core.terms import (
    ARM,
    COST,
    DRAWN,
    P,
    at_most,
    equal,
    in_round,
    outwardly_swapped,
    over_arms,
    over_rounds,
    put,
    unknowns,
)
from regretkit_proofs.tactic.core.textbook import log_below_tangent
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace, first
from regretkit_proofs.tactic.deduction.views import with_the_update
from regretkit_proofs.tactic.game.telescopes import Telescope
from regretkit_proofs.tactic.pathwise import supermartingales
from regretkit_proofs.tactic.pathwise.supermartingales import Supermartingale
from regretkit_proofs.tactic.potentials import weights
from regretkit_proofs.tactic.rounds import play
from regretkit_reference.formula import Comparison, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO

SEEN, CHOSEN = put(COST, i=ARM), put(P, i=ARM)
# With q for the weights' share of p, and g for the rest of the divisor. z stands for exp(x).
_OF_COSTS = (
    "q*(z - 1) <= n - (g + m/2)*x"
    " if z <= 1 + x + x**2/2 and (q + g)*x == n and -m <= n and x <= 0 and q >= 0 and g >= 0"
)
_OF_GAINS = (
    "q*(z - 1) <= n if z <= 1 + x + x**2 and (q + g)*x == n and n <= g and x >= 0 and q >= 0 and g >= 0"
)
_SMALL = "x <= 1 if (q + g)*x == n and n <= g and q >= 0 and q + g > 0"


class Estimator(NamedTuple):
    step: Term  # x
    numerator: Term  # n
    offset: Term  # d
    core: play.Core
    floor: Term  # what p has besides a multiple of that

    @classmethod
    def of(cls, work: Workspace) -> "Estimator":
        core = play.core_of(work) if work.claim.game == "bandit" and work.has_a_play else None
        if core is None or core.weights is None:
            raise Stuck("the play is not in proportion to weights")
        algebra, logarithm = work.algebra, call("log", core.weights)
        step = with_the_update(work).simplified(play.updated(work, logarithm) - logarithm)
        plain = algebra.normal(outwardly_swapped(step, {CHOSEN: P}))
        for divisor in (base for base in algebra.bases(plain) if P in unknowns(base)):
            if (line := algebra.line(divisor, P)) is None:
                continue
            offset, numerator = (
                algebra.normal(x / line[0]) for x in (line[1], algebra.normal(plain * divisor))
            )
            if {x for x in unknowns(numerator - offset) if in_round(x)} == {DRAWN, SEEN}:
                return cls(step, numerator, offset, core, work.mixture.fixed if work.mixture else ZERO)
        raise Stuck("the weights do not move by an estimate")

    def _at(self, work: Workspace, drawn: Term, seen: Term) -> Term:
        return work.algebra.normal(outwardly_swapped(self.numerator, {DRAWN: drawn, SEEN: seen}))

    def _is_of_gains(self, work: Workspace) -> bool:
        return work.samples.sign(self.step) > 0

    def hypotheses(self, work: Workspace) -> list[Comparison]:
        """A step that is positive must be at most 1."""
        return [at_most(self._at(work, ONE, ZERO), self.floor + self.offset)] * self._is_of_gains(work)

    def supermartingales(self, work: Workspace) -> Iterator[Supermartingale]:
        """Of each arm's estimate less its cost; and of their sum, if the potential's change has that."""
        idle, free, dear = (self._at(work, *each) for each in ((ZERO, ZERO), (ONE, ZERO), (ONE, ONE)))
        unit = work.algebra.normal(free - dear)
        error = (free - idle - self.step) / unit - COST
        steps = [idle / unit * error] if self._is_of_gains(work) else [2 * self.offset * error]
        steps += [over_arms(steps[0])] * (not self._is_of_gains(work))
        for step in map(with_the_update(work).simplified, steps):
            if step == ZERO or (found := supermartingales.of_step(work, step)) is None:
                raise Stuck("the estimates do not lean to the safe side")
            yield found

    def in_every_run(self, work: Workspace) -> PendingLemma:
        """The potential's bound, with the estimates left as they are."""
        potential, scale = (
            first(weights.potentials(work, self.core), "the weights have no potential"),
            work.algebra.normal(1 - K * self.floor),
        )
        rounds, floor = Telescope(work, potential), potential.floors[0]
        bound = over_arms(self._at_one_arm(work)) - scale * self.step
        goal = at_most(scale * (floor.statement.left - rounds.start), over_rounds(bound))

        def proof(_: Workspace) -> CitedFact:
            rewriter = with_the_update(work).also([*potential.rewriter.own, unnamed(rounds.change)])
            factor = rewriter.simplified(over_arms(self.core.atom * call("exp", self.step)))
            tangent = log_below_tangent(work, factor)
            parts = [(scale, tangent), (ONE, rewriter.summed(self._shown_at_one_arm(work)))]
            each = rewriter.combine(at_most(scale * rounds.change, bound), "one round", parts)
            parts = [(scale, rounds.pathwise(floor)), (ONE, work.over("sum_t", each))]
            split = work.split("sum_t", bound)
            return work.combine(goal, "sum over the rounds", parts, [split])

        return PendingLemma(goal, proof)

    def _at_one_arm(self, work: Workspace) -> Term:
        """A bound on the arm's part in the growth of the total weight."""
        if self._is_of_gains(work):
            return self.numerator
        return self.numerator - (self.floor + self.offset + self._largest(work) / 2) * self.step

    def _largest(self, work: Workspace) -> Term:
        return work.algebra.normal(-self._at(work, ONE, ONE))

    def _shown_at_one_arm(self, work: Workspace) -> CitedFact:
        x, n, rest = self.step, self.numerator, self.floor + self.offset
        share = work.algebra.normal(1 - K * self.floor) * self.core.atom
        facts = [fact for need in work.needs(x) for fact in work.support(need)]
        facts += [work.axiom("sifting", x=P, a=ARM)]
        facts += [play.from_the_code(work, equal(share, P - self.floor))] if self.core.atom != P else []
        work.step(equal((share + rest) * x, n), "multiply by the divisor", facts)
        values = {"q": share, "g": rest, "x": x, "n": n}
        if not self._is_of_gains(work):
            work.settled(
                work.textbook("exp(x) <= 1 + x + x**2/2 if x <= 0", "exp lies below its parabola", x=x)
            )
            return work.textbook(
                _OF_COSTS, "the second-order term", z=call("exp", x), m=self._largest(work), **values
            )
        work.settled(work.textbook(_SMALL, "the step is small", **values))
        work.settled(work.textbook("exp(x) <= 1 + x + x**2 if x <= 1", "exp lies below a parabola", x=x))
        return work.textbook(
            _OF_GAINS, "the mixing pays for the second-order term", z=call("exp", x), **values
        )
