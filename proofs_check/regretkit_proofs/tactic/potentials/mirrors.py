"""Mirror maps. A map h takes a point y to a distribution, and has a convex antiderivative.

The potential of y against the arm i is sum_i(antiderivative(y)) - y. It is least, among the shifts of y, at
the one where h(y) sums to 1, and that is why normalising never raises it.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from regretkit_proofs.kernel.language import K, T, calls_among
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.terms import U, above_zero, at_most, body, is_call, on_arm, over_arms
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, Workspace
from regretkit_reference.formula import Call, Symbol, Term, call, parse
from regretkit_reference.formula.algebra import ONE, ZERO

X, Y, Z = map(Symbol, "xyz")
_INVERT = "invert the map"
_PARABOLA = "z*(y - x) - n*z**(1 - 1/n)*(y - x)**2/2"


class Mirror(NamedTuple):
    """Each is a formula in x, and perhaps in n, which stands for `power`."""

    map: str
    antiderivative: str
    inverse: str
    domain: str = ""
    smoothing: Term = ZERO  # the share of the comparator that is spread over all the arms
    power: Term | None = None  # if it is a formula in the parameters

    def value(self, y: Term) -> Term:
        return self._at(self.antiderivative, y)

    def point(self, share: Term) -> Term:
        return self._at(self.inverse, share)

    def share(self, y: Term) -> Term:
        return self._at(self.map, y)

    def picked(self, y: Term) -> Term:
        return y if self.smoothing == ZERO else (1 - self.smoothing) * y + self.smoothing / K * over_arms(y)

    def potential(self, y: Term) -> Term:
        return over_arms(self.value(y)) - self.picked(y)

    @property
    def uniform(self) -> Term:
        """The potential at the uniform distribution."""
        return K * self.value(self.point(1 / K)) - self.point(1 / K)

    def tangent(self, work: Workspace, y: Term, at: Term) -> CitedFact:
        general = self._replace(power=None)
        text = f"{general.value(Y)} >= {general.value(X) + general.share(X) * (Y - X)}"
        conditions = self.domain, self.domain.replace("x", "y")
        return self._lemma(work, text, conditions, "a convex function lies above its tangent", x=at, y=y)

    def read_back(self, work: Workspace, share: Term, y: Term) -> tuple[CitedFact, CitedFact]:
        """Of the point that is read back from the map's value at y: it does as well as y."""
        general, given, values = self._replace(power=None), [f"z == {self.map}"], {"x": y, "z": share}
        back = general.point(Z)
        if self.domain:  # the map is one to one there, and the prover does better to show that first
            work.settled(self._lemma(work, f"{back} == x", [*given, "z > 0", self.domain], _INVERT, **values))
            back, given, values = Y, ["y == x", self.domain], {"x": y, "y": self.point(share)}
        texts = f"{general.value(back)} <= {general.value(X)}", f"x <= {back}"
        lower, higher = (self._lemma(work, each, given, _INVERT, **values) for each in texts)
        return lower, higher

    def change(
        self, work: Workspace, share: Term, before: Term, after: Term
    ) -> tuple[Term, Callable[[], Parts]]:
        """A bound on the potential's change between two points, where the map has the share at the first.

        The search for one round multiplies out a power that is no number, and could not find this parabola.
        """
        exact = self.potential(after) - self.potential(before)
        if self.power is None:
            return exact, list
        values = {"x": before, "y": after, "z": share}
        parabola = parse(_PARABOLA).substitute(values | {"n": self.power})

        def proof() -> Parts:
            text = f"{self.antiderivative.replace('x', 'y')} <= {self.antiderivative} + {_PARABOLA}"
            conditions = f"z == {self.map}", "y <= x", self.domain
            each = self._lemma(work, text, conditions, "a power lies below its parabola", **values)
            return [(ONE, Rewriter(work).summed(each))]

        return over_arms(parabola) - self.picked(after - before), proof

    def _at(self, formula: str, x: Term) -> Term:
        return parse(formula).substitute({"x": x, "n": self.power or Symbol("n")})

    def _lemma(
        self, work: Workspace, text: str, conditions: Sequence[str], reason: str, **values: Term
    ) -> CitedFact:
        if self.power is not None:
            conditions, values = (*conditions, "n < -1"), values | {"n": self.power}
        assumed = " and ".join(filter(None, conditions))
        return work.textbook(f"{text} if {assumed}" if assumed else text, reason, **values)


ENTROPY = Mirror("exp(x)", "exp(x)", "log(x)")
EUCLID = Mirror("max(x, 0)", "max(x, 0)**2/2", "x")


def has_a_positive_u(work: Workspace) -> bool:
    return "u" in work.language.processes and work.tries(above_zero(U)) is not None


def _power(work: Workspace, power: Fraction) -> Mirror:
    antiderivative = "-log(-x)" if power == -1 else f"(-x)**({power + 1})/({-power - 1})"
    # The barrier is infinite at a single arm.
    smoothing = 1 / T if power == -1 and not has_a_positive_u(work) else ZERO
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
    exponent = work.algebra.normal(call("log", part)) if is_call(part, "exp") else ZERO
    for logarithm in filter(on_arm, calls_among(work.algebra.bases(exponent), "log")):
        line = work.algebra.line(exponent, logarithm)
        if line and is_call(body(logarithm), "+", "-") and work.samples.holds(at_most(line[0], -ONE, True)):
            mirror = Mirror("(-x)**n", "(-x)**(n + 1)/(-n - 1)", "-exp(log(x)/n)", "x < 0", power=line[0])
            return mirror, work.algebra.normal(mirror.point(shares))
    return None
