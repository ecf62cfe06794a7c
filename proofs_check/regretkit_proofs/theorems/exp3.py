"""Exp3's estimates are unbiased. E_t averages over round t's draw."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.theorems.basics import distribution
from regretkit_proofs.theorems.hedge import coded_weight


def bias(proof: Proof) -> int:
    p, weight = distribution(proof), proof.step(f"{coded_weight(proof)} > 0", "an exponential")
    positive = proof.step(
        "p(t, i) > 0", "so is their total", weight, by.over_arms(weight), by.fact("code: p")
    )
    estimate = proof.step(
        "estimate(t, i) == same(i, arm(t))*c(t, i)/p(t, i)",
        "the code charges the arm that was drawn",
        positive,
        by.at(positive, i="arm(t)"),
        by.fact("code: estimate"),
        by.axiom("sifting", x="c(t, i)/p(t, i)", a="arm(t)"),
    )
    premises = by.least(p.sign), p.total, by.fact("draw")
    draw = proof.step("E_t(t, same(i, arm(t))) == p(t, i)", "the arm is drawn from p", *premises)
    mean = proof.step(
        "E_t(t, estimate(t, i)) == c(t, i)", "the estimate is unbiased", by.conditioned(estimate), draw
    )
    distance = proof.step(
        "-abs(E(sum_t(T, estimate(t, i))) - E(L(T, i))) == 0",
        "sum over the rounds",
        *by.in_total(mean, "estimate(t, i)", "c(t, i)"),
    )
    return proof.step("bias == 0", "nor is the worst arm off", by.least(distance), by.fact("bias"))
