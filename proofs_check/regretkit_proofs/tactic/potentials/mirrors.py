"""Mirror maps. A map h takes a point y to a distribution, and has a convex antiderivative.

The potential of y against the arm i is sum_i(antiderivative(y)) - y. It is least, among the shifts of y, at
the one where h(y) sums to 1, and that is why normalising never raises it.
"""

from fractions import Fraction
from typing import NamedTuple

from regretkit_proofs.kernel.language import K, T
from regretkit_proofs.tactic.core.terms import on_arm, over_arms
from regretkit_proofs.tactic.core.workspace import CitedFact, Workspace
from regretkit_reference.formula import Call, Symbol, Term, parse
from regretkit_reference.formula.algebra import ONE, ZERO


class Mirror(NamedTuple):
    """Each is a formula in x."""

    map: str
    antiderivative: str
    inverse: str
    domain: str = ""
    smoothing: Term = ZERO  # the share of the comparator that is spread over all the arms

    def value(self, y: Term) -> Term:
        return parse(self.antiderivative).substitute({"x": y})

    def point(self, share: Term) -> Term:
        return parse(self.inverse).substitute({"x": share})

    def share(self, y: Term) -> Term:
        return parse(self.map).substitute({"x": y})

    def picked(self, y: Term) -> Term:
        return y if self.smoothing == ZERO else (1 - self.smoothing) * y + self.smoothing / K * over_arms(y)

    def potential(self, y: Term) -> Term:
        return over_arms(self.value(y)) - self.picked(y)

    @property
    def uniform(self) -> Term:
        """The potential at the uniform distribution."""
        return K * self.value(self.point(1 / K)) - self.point(1 / K)

    def tangent(self, work: Workspace, y: Term, at: Term) -> CitedFact:
        x, z = Symbol("x"), Symbol("y")
        text = f"{self.value(z)} >= {self.value(x) + self.share(x) * (z - x)}"
        domain = f" if {self.domain} and {self.domain.replace('x', 'y')}" if self.domain else ""
        return work.textbook(text + domain, "a convex function lies above its tangent", x=at, y=y)

    def read_back(self, work: Workspace, share: Term, y: Term) -> tuple[CitedFact, CitedFact]:
        """Of the point that is read back from the map's value at y: it does as well as y."""
        x, z = Symbol("x"), Symbol("z")
        conditions = " and ".join(filter(None, [f"z == {self.map}", self.domain]))
        texts = f"{self.value(self.point(z))} <= {self.value(x)}", f"x <= {self.point(z)}"
        lower, higher = (
            work.textbook(f"{each} if {conditions}", "invert the map", x=y, z=share) for each in texts
        )
        return lower, higher


ENTROPY = Mirror("exp(x)", "exp(x)", "log(x)")
EUCLID = Mirror("max(x, 0)", "max(x, 0)**2/2", "x")


def _power(work: Workspace, power: Fraction) -> Mirror:
    antiderivative = "-log(-x)" if power == -1 else f"(-x)**({power + 1})/({-power - 1})"
    # The barrier is infinite at a single arm.
    smoothing = 1 / T if power == -1 and "u is positive" not in work.setting.facts else ZERO
    return Mirror(f"(-x)**({power})", antiderivative, f"-x**({1 / power})", "x < 0", smoothing)


def mirror_of(work: Workspace, shares: Term) -> tuple[Mirror, Term] | None:
    """The map and the point at which it has these simplified values."""
    parts = work.algebra.split(shares, on_arm)
    if len(parts) != 1:
        return None
    ((part, scale),) = parts.items()
    (monomial,) = work.algebra.expanded(part)
    match monomial:
        case ((Call("max", (y, floor)), 1),) if floor == ZERO and scale == ONE:
            return EUCLID, y
    sums = [power for base, power in monomial if isinstance(base, Call) and base.function in "+-"]
    if len(sums) == 1 and sums[0] <= -1:
        return _power(work, sums[0]), work.algebra.normal(-(shares ** (1 / sums[0])))
    return None
