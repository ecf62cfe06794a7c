"""A fair coin picks which of two arms pays, and forces regret sqrt(T/8).

The regret is half the distance that a random walk travels. That distance is bounded by a potential: |x|
with its corner rounded off over a width that shrinks to nothing as the rounds run out.
"""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.theorems.basics import REGRET, mean_loss
from regretkit_proofs.theorems.inequalities import for_a_bit
from regretkit_proofs.theorems.lower_bounds import two_totals

_COIN, _FAIR = by.fact("coin is a bit"), by.fact("coin is fair")


def _costs(proof: Proof) -> int:
    names = (
        ("adversary: advice", "adversary: outcome", "c")
        if proof.claim.game == "advice"
        else ("adversary: c",)
    )
    return proof.step(
        "c(t, i) == min(i, 1) + (1 - 2*min(i, 1))*coin(t)",
        "the coin picks who pays",
        *map(by.fact, names),
        _COIN,
    )


def _half(proof: Proof) -> int:
    if proof.claim.game == "advice":
        premises = by.fact("guess is a bit"), _COIN, by.fact("adversary: outcome"), by.fact("loss")
        loss = proof.step(
            "loss(t) == guess(t) + (1 - 2*guess(t))*coin(t)", "the coin is the outcome", *premises
        )
        return proof.step("E_t(t, loss(t)) == 1/2", "the coin is fair", by.conditioned(loss), _FAIR)
    paid = proof.step(
        "p(t, i)*c(t, i) == p(t, i)*(min(i, 1) + (1 - 2*min(i, 1))*coin(t))", "weigh", _costs(proof)
    )
    each = proof.step(
        "E_t(t, p(t, i)*c(t, i)) == p(t, i)/2",
        "the coin is fair",
        by.linearity("E_t", paid),
        by.conditioned(paid),
        _FAIR,
    )
    return proof.step("E_t(t, loss(t)) == 1/2", "sum over the arms", *mean_loss(proof, each))


def _narrowing(proof: Proof) -> int:
    """A step of the walk makes up, on average, for a corner that narrows from h to g."""
    proof.let("rounded(x, h)", "abs(x) + max(0, h - abs(x))**2/(2*max(h, 1))")
    proof.let("corner(n)", "min(n, sqrt(2*n))")
    claim = "rounded(x, h) <= (rounded(x + 1, g) + rounded(x - 1, g))/2"
    wide = proof.step(
        "rounded(x, z) <= (rounded(x + 1, y) + rounded(x - 1, y))/2 if 1 <= y <= z and y*z <= y**2 + 1",
        "it narrows by at most 1/y",
    )
    widths = "h == corner(t) and g == corner(t - 1)"
    later = proof.step(
        f"{claim} if {widths} and t >= 2",
        "sqrt(2*t) grows slowly enough",
        by.at(wide, y="g", z="h"),
        opaque=["rounded(x, h)", "rounded(x + 1, g)", "rounded(x - 1, g)"],
    )
    last = proof.step(f"{claim} if {widths} and t < 2", "the corner of width 1 vanishes")
    return proof.step(claim, "at every width", by.cases(later, last))


def _walk(proof: Proof) -> int:
    """The walk S is expected to end at least corner(T)/2 from where it began."""
    narrowing = _narrowing(proof)
    proof.let("slope(x, h)", "(rounded(x + 1, h) - rounded(x - 1, h))/2")
    proof.let("gain(t)", "(2*coin(t) - 1)*slope(S(t - 1), corner(T - t))")
    proof.let("F(t)", "rounded(S(t), corner(T - t))")
    line = "rounded(u, g) == b*rounded(x + 1, g) + (1 - b)*rounded(x - 1, g)"
    moved = for_a_bit(proof, line, "b", "u == x + 2*b - 1")
    either = proof.step(
        "rounded(u, g) >= rounded(x, h) + (2*b - 1)*slope(x, g)",
        "the step is its mean plus a fair gain",
        moved,
        narrowing,
        opaque=["rounded(u, g)", "rounded(x, h)", "rounded(x + 1, g)", "rounded(x - 1, g)"],
    )
    widths = {"t": "T - (t - 1)", "h": "corner(T - (t - 1))", "g": "corner(T - t)"}
    one = proof.step(
        "F(t) >= F(t - 1) + gain(t)",
        "with T - t rounds to go",
        _COIN,
        by.axiom("last summand", x="coin(t)"),
        by.at(either, u="S(t)", x="S(t - 1)", b="coin(t)", **widths),
    )
    total = proof.induction(
        "F(t) >= corner(T)/2 + sum_t(t, gain(t))",
        "add up the rounds",
        [],
        [one],
        ["F(t)", "F(t - 1)", "gain(t)", "corner(T)"],
    )
    end = proof.step("abs(S(T)) >= corner(T)/2 + sum_t(T, gain(t))", "no corner is left", by.at(total, t="T"))
    defined = proof.step("gain(t) == gain(t)", "the gain is defined")
    fair = proof.step(
        "E_t(t, gain(t)) == 0",
        "the coin is fair",
        by.linearity("E_t", defined),
        _FAIR,
        opaque=["slope(S(t - 1), corner(T - t))"],
    )
    return proof.step(
        "E(abs(S(T))) >= corner(T)/2", "take expectations", by.expected(end), *by.in_total(fair, "gain(t)")
    )


def regret(proof: Proof) -> int:
    proof.let("S(t)", "2*sum_t(t, coin(t)) - t")
    long = proof.step("E(abs(S(T))) >= sqrt(T/2) if T >= 2", "the corner is sqrt(2*T)", _walk(proof))
    odd = proof.step("abs(S(T)) >= 1 if T < 2", "one step goes a distance of 1")
    short = proof.step("E(abs(S(T))) >= sqrt(T/2)", "take expectations", by.expected(odd))
    costs = by.over_rounds(_costs(proof))
    best = proof.step(
        "min_i(L(T, i)) <= (T - abs(S(T)))/2 if K >= 2",
        "the better of two arms",
        by.at(costs, i="0"),
        by.at(costs, i="1"),
        *two_totals(proof),
    )
    cost = proof.step(
        "cost == T/2", "sum over the rounds", *by.in_total(_half(proof), "loss(t)"), by.fact("cost")
    )
    return proof.step(
        "regret >= sqrt(T/8)", "take expectations", cost, by.expected(best), by.cases(long, short), *REGRET
    )
