"""Blackwell's argument in the q-norm, for any q of at least 2.

The mean of the positive regrets' q-th powers stays below ((q - 1)*t)**(q/2). Up to round q - 1 each regret is
small enough by itself. After that, Taylor's remainder is bounded by something linear in the powers.
"""

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import K, T, read_term, sequent, t
from regretkit_proofs.tactic.core.arithmetic import one_summand
from regretkit_proofs.tactic.core.induction import induction
from regretkit_proofs.tactic.core.invariants import invariant
from regretkit_proofs.tactic.core.plans import Convexity
from regretkit_proofs.tactic.core.rewriting import Rewriter
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import COST, LOSS, at_most, earlier, equal, over_arms
from regretkit_proofs.tactic.core.workspace import CitedFact, Parts, Workspace
from regretkit_reference.claim import COST_RANGES
from regretkit_reference.formula import Comparison, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO

_LEVEL = "((q - 1)*n)**(q/2)"
_TAYLOR = (
    f"z**q <= x**q + q*x**(q - 1)*(z - x) + (z - x)**2*((q - 2)*(2*x**q + z**q)/6 + {_LEVEL})/n"
    " if x > 0 and z > 0 and q >= 2 and n > 0"
)
_BEND = {  # the second derivative in z of that inequality's gap is the weighted sum of these gaps
    f"q*(q - 1)*z**(q - 2) <= ((q - 2)*z**q + 2*{_LEVEL})/n": "1",
    "z**q + q*z**(q - 1)*(x - z) <= x**q": "2*(q - 2)/(3*n)",
    "0 <= z**(q - 2)*(z - x)**2": "q*(q - 1)*(q - 2)/(6*n)",
}
_NEAR_ZERO = "max(x + y, 0)**q + q*max(x, 0)**(q - 1) - max(x, 0)**q <= q - 1 if -1 <= y <= 1 and q >= 2"


def level(power: Term, when: Term) -> Term:
    return ((power - 1) * when) ** (power / 2)


def ceiling(power: Term) -> Term:
    return K ** (1 / power) * call("sqrt", (power - 1) * T)


def width(work: Workspace) -> Term:
    """Of the costs' range."""
    low, high = COST_RANGES[work.claim.costs]
    if low is None or high is None:
        raise Stuck("the costs have no bound")
    return term(high - low)


def scaled(work: Workspace, regrets: Term) -> Term:
    """So that a round changes them by at most 1."""
    return regrets if width(work) == ONE else regrets / width(work)


def bounded(work: Workspace, regrets: Term, power: Term) -> CitedFact:
    """That the scaled regrets after round T are at most the ceiling."""
    raised, early = call("max", regrets, 0) ** power, at_most(t, power - 1)
    within = at_most(over_arms(raised), K * level(power, t))
    guarded = call("when", t, within.left - within.right, 0)
    statement = at_most(guarded, ZERO)

    def onward(inner: Workspace, hypothesis: CitedFact) -> CitedFact:
        def in_one_case(scope: Workspace) -> CitedFact:
            if early in scope.standing:
                invariant(work, at_most(regrets, t))
                text = "max(x, 0)**q <= (y*n)**(q/2) if x <= n <= y and n > 0 and q >= 2"
                each = scope.textbook(text, "an early round", x=regrets, n=t, y=power - 1, q=power)
                return scope.step(within, "sum over the arms", [scope.over("sum_i", each)])
            branch = scope.branch(earlier(guarded), True)
            before = scope.combine(earlier(within), "the round before", [(ONE, hypothesis)], [branch])
            return Rewriter(scope).combine(within, "one round", _later_round(scope, regrets, power, before))

        parts = [(ONE, by_cases(inner, early, in_one_case))]
        return inner.combine(statement, "after any round", parts, [inner.branch(guarded, True)])

    parts = [(ONE, one_summand(work, raised)), (ONE, induction(work, statement, onward)[1])]
    share = at_most(raised, within.right)
    work.combine(share, "one arm's share of the norm", parts, [work.branch(guarded, True)])
    text = "x <= y**(1/q)*sqrt(z) if max(x, 0)**q <= y*z**(q/2) and y > 0 and z > 0 and q >= 2"
    return work.at(work.textbook(text, "take roots", x=regrets, y=K, z=(power - 1) * t, q=power), t=T)


def _later_round(work: Workspace, regrets: Term, power: Term, before: CitedFact) -> Parts:
    share = (power - 2) / (6 * (t - 1))
    parts = [(ONE, Rewriter(work).summed(_one_arm(work, earlier(regrets), power, share)))]
    parts += [(1 + 2 * share, before), (K * level(power, t - 1), _level_grows(work, power, share))]
    return [(weight / (1 - share), fact) for weight, fact in parts]


def _one_arm(work: Workspace, before: Term, power: Term, share: Term) -> CitedFact:
    """Its new power is at most something linear in its old power, its regret's part, and itself."""
    regret, n = scaled(work, LOSS - COST), t - 1
    old, new = (call("max", x, 0) for x in (before, before + regret))
    rest = share * (2 * old**power + new**power) + level(power, n) / n
    goal = at_most(new**power, old**power + power * old ** (power - 1) * regret + rest)
    cases = [Comparison(x, ">", ZERO) for x in (before, before + regret)]

    def near_zero(inner: Workspace, condition: str) -> CitedFact:
        small = inner.textbook(f"{_NEAR_ZERO} and {condition}", "a step near 0", x=before, y=regret, q=power)
        large = inner.textbook(
            f"(q - 1)*n <= {_LEVEL} if n >= 1 and q >= 2", "the level is high", n=n, q=power
        )
        parts = [(ONE, small), (1 / n, large), (power * old ** (power - 1), work.show(at_most(-ONE, regret)))]
        return inner.combine(
            goal, "one arm", [*parts, (2 * old**power + new**power, work.show(at_most(ZERO, share)))]
        )

    def if_positive(inner: Workspace) -> CitedFact:
        if cases[1] not in inner.standing:
            return near_zero(inner, "x > 0 and x + y <= 0")
        bend = [(read_term(weight), sequent(text).statement) for text, weight in _BEND.items()]
        values = {"x": before, "z": before + regret, "q": power, "n": n}
        taylor = inner.textbook(_TAYLOR, "Taylor's theorem", Convexity("z", "x", bend), **values)
        return inner.combine(goal, "one arm", [(ONE, taylor), (rest, work.show(at_most(regret**2, ONE)))])

    def in_one_case(inner: Workspace) -> CitedFact:
        return (
            by_cases(inner, cases[1], if_positive)
            if cases[0] in inner.standing
            else near_zero(inner, "x <= 0")
        )

    return by_cases(work, cases[0], in_one_case)


def _level_grows(work: Workspace, power: Term, share: Term) -> CitedFact:
    x, slow = 1 / (t - 1), at_most(power / 2, t - 1)
    goal = at_most(1 + x + 2 * share, (1 + x) ** (power / 2) * (1 - share))

    def in_one_case(inner: Workspace) -> CitedFact:
        if slow not in inner.standing:
            facts = [inner.assumed(each) for each in inner.standing[-2:]]
            second = inner.step(
                equal(t, 2 * ONE), "it is round 2", [*facts, work.show(at_most(2 * ONE, power))]
            )
            text = "2 + 2*(h - 1)/3 <= 2**h*(1 - (h - 1)/3) if 1 <= h <= 3/2"
            inner.step(at_most(power / 2, ONE * 3 / 2), "so the power is low", [*facts, second])
            fact = inner.textbook(text, "the level grows fast enough", h=power / 2)
            return inner.combine(goal, "the level grows fast enough", [(ONE, fact)], [second])
        text = "1 + 2*a*x/(2 + x) + 2*(a*x/(2 + x))**2 <= exp(a*log(1 + x)) if a >= 0 and x >= 0"
        parabola = inner.textbook(text, "a power lies above a parabola", a=power / 2 - 1, x=x)
        text = (
            "1 + x + 2*d/3 <= (1 + x)*(1 + 2*d/(2 + x) + 2*(d/(2 + x))**2)*(1 - d/3)"
            " if d >= 0 and x >= 0 and d + x <= 1"
        )
        enough = inner.textbook(text, "the parabola is enough", d=3 * share, x=x)
        return inner.combine(
            goal, "the level grows fast enough", [((1 + x) * (1 - share), parabola), (ONE, enough)]
        )

    return by_cases(work, slow, in_one_case)
