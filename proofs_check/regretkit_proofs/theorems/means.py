"""A bandit on i.i.d. costs: its pseudo-regret, arm by arm."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation, Inference
from regretkit_proofs.theorems.basics import distribution
from regretkit_proofs.theorems.iid import mean_in_range, mean_total

BEST = "argmin_i(mean(i))"
DRAWN = "same(i, arm(t))"


def gaps(proof: Proof) -> tuple[int, int]:
    """They lie in [0, 1]."""
    proof.let("gap(i)", "mean(i) - min_i(mean(i))")
    low, high = mean_in_range(proof)
    return (
        proof.step("gap(i) >= 0", "no mean is below the least", by.axiom("minimum", x="mean(i)")),
        proof.step("gap(i) <= 1", "the means lie in [0, 1]", by.least(low), high),
    )


def _exchanged(x: str) -> tuple[Inference, Inference]:
    """The sum over the arms of x's expected total is the expected total of its sum."""
    sums = by.expected(by.axiom("exchange of sums", x=x))
    return sums, by.axiom("expectation of a sum", x=f"sum_t(T, {x})")


def all_pulls(proof: Proof) -> int:
    proof.let("pulls(i)", "E(sum_t(T, p(t, i)))")
    total = by.expected(by.over_rounds(distribution(proof).total))
    return proof.step("sum_i(pulls(i)) == T", "each round has one draw", total, *_exchanged("p(t, i)"))


def some_pulls(proof: Proof) -> int:
    return proof.step("pulls(i) >= 0", "a count", by.expected(by.over_rounds(distribution(proof).sign)))


def by_arms(proof: Proof) -> int:
    gaps(proof)
    pulls, paid = all_pulls(proof), "p(t, i)*c(t, i)"
    each = proof.step(
        f"E_t(t, {paid}) == mean(i)*p(t, i)",
        "the play is fixed before the costs",
        proof.split("E_t", paid),
        by.fact("i.i.d."),
    )
    total = proof.step(
        f"E(sum_t(T, {paid})) == mean(i)*pulls(i)", "sum over the rounds", *by.in_total(each, paid, "p(t, i)")
    )
    cost = proof.step(
        "cost == sum_i(mean(i)*pulls(i))",
        "sum over the arms",
        by.over_arms(total),
        *_exchanged(paid),
        by.expected(by.over_rounds(by.fact("loss"))),
        by.fact("cost"),
    )
    least = proof.step(
        "E(L(T, i)) >= T*min_i(mean(i))",
        "no mean is less",
        mean_total(proof),
        by.axiom("minimum", x="mean(i)"),
    )
    return proof.step(
        "pseudo_regret <= sum_i(gap(i)*pulls(i))",
        "each draw costs its gap",
        cost,
        pulls,
        proof.split("sum_i", "gap(i)*pulls(i)"),
        by.least(least),
        by.fact("best_in_foresight"),
        by.fact("pseudo_regret"),
    )


def summed(proof: Proof, each: int) -> tuple[Citation, ...]:
    """From a bound on gap(i)*pulls(i), its sum as a bound on the pseudo-regret."""
    return by_arms(proof), by.linearity("sum_i", each), by.over_arms(each)


def drawn_as_played(proof: Proof, is_bit: Citation) -> int:
    """A learner whose p is an indicator draws that arm."""
    p, missed = distribution(proof), f"{DRAWN} - p(t, i)"
    line = proof.step(
        f"abs({missed}) == p(t, i) + (1 - 2*p(t, i))*{DRAWN}",
        "both are bits",
        is_bit,
        by.axiom("indicator", a="arm(t)"),
    )
    premises = by.conditioned(line), by.least(p.sign), p.total, by.fact("draw"), is_bit
    given = proof.step(f"E_t(t, abs({missed})) == 0", "average over the draw", *premises)
    return proof.step(
        f"{DRAWN} == p(t, i)",
        "what has no chance does not happen",
        by.expected(given),
        by.axiom("tower", x=f"abs({missed})"),
        by.axiom("zero mean", x=missed),
    )
