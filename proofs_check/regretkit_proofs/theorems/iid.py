"""Full feedback on i.i.d. costs, where arm i's mean is mean(i). E_t averages over round t's costs."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation
from regretkit_proofs.theorems.basics import UNIT
from regretkit_proofs.theorems.inequalities import chord, hoeffding, tangent


def mean_in_range(proof: Proof) -> tuple[Citation, Citation]:
    reason = "the mean of costs in [0, 1]"
    return (
        proof.step("mean(i) >= 0", reason, by.conditioned(by.fact("no cost is negative")), by.fact("i.i.d.")),
        proof.step("mean(i) <= 1", reason, by.conditioned(by.fact("no cost exceeds 1")), by.fact("i.i.d.")),
    )


def mean_total(proof: Proof) -> int:
    return proof.step("E(L(T, i)) == T*mean(i)", "sum the means", *by.in_total(by.fact("i.i.d."), "c(t, i)"))


def luck(proof: Proof) -> int:
    """How far the luckiest arm's total is expected to fall below its mean."""
    proof.let("excess(t, i)", "L(t, i) - t*mean(i)")
    proof.let("G(t, i, y)", "exp(-y*excess(t, i))")
    proof.let("V(t, y)", "sum_i(G(t, i, y))")
    moved = proof.step(
        "G(t, i, y) == G(t - 1, i, y)*exp(y*mean(i))*exp(-y*c(t, i))",
        "one more round",
        by.axiom("last summand", x="c(t, i)"),
    )
    positive = proof.step("G(t - 1, i, y) > 0", "an exponential")
    linear = proof.step(
        "G(t, i, y) <= G(t - 1, i, y)*exp(y*mean(i))*(1 - c(t, i) + c(t, i)*exp(-y))",
        "bound the new factor by the chord",
        *UNIT,
        by.at(chord(proof), x="c(t, i)"),
        moved,
        positive,
        opaque=["G(t, i, y)", "G(t - 1, i, y)", "exp(-y*c(t, i))", "exp(-y)"],
    )
    centred = proof.step("exp(y*x)*(1 - x + x*exp(-y)) <= exp(y**2/8)", "centre the coin", hoeffding(proof))
    each = proof.step(
        "E_t(t, G(t, i, y)) <= G(t - 1, i, y)*exp(y**2/8)",
        "Hoeffding's lemma",
        by.conditioned(linear),
        by.fact("i.i.d."),
        *mean_in_range(proof),
        by.at(centred, x="mean(i)"),
        positive,
        opaque=["G(t - 1, i, y)", "exp(y*mean(i))", "exp(-y)", "exp(y**2/8)"],
    )
    summed = proof.step(
        "E_t(t, V(t, y)) <= exp(y**2/8)*V(t - 1, y)",
        "sum over the arms",
        by.over_arms(each),
        by.axiom("exchange with arms", x="G(t, i, y)"),
    )
    start = proof.step("G(0, i, y) == 1", "no round, no luck", by.axiom("empty sum", x="c(t, i)"))
    moment = proof.induction(
        "E(V(t, y)) <= K*exp(t*y**2/8)",
        "multiply the rounds' factors",
        base=[by.expected(by.over_arms(start))],
        step=[by.expected(summed), by.axiom("tower", x="V(t, y)")],
    )
    sign = proof.step("G(t, i, y) > 0", "an exponential")
    shifted = proof.step(
        "z <= x - 1 + exp(-x)*u if exp(z) <= u", "the tangent at x", by.at(tangent(proof), x="z - x")
    )
    one = proof.step(
        "excess(t, i) >= (1 - x - exp(-x)*V(t, y))/y if y > 0",
        "one term of V, above its tangent at x",
        by.least(sign),
        by.axiom("one summand", x="G(t, i, y)"),
        by.at(shifted, z="-y*excess(t, i)", u="V(t, y)"),
        opaque=["G(t, i, y)", "exp(-x)"],
    )
    tilted = proof.step(
        "-y*E(min_i(excess(t, i))) <= log(K) + t*y**2/8",
        "take the luckiest arm, then expectations",
        by.at(by.expected(by.least(one)), x="log(K) + t*y**2/8"),
        moment,
    )
    return proof.step(
        "-E(min_i(excess(t, i))) <= sqrt(t*log(K)/2) if K >= 2", "tune y", by.at(tilted, y="sqrt(8*log(K)/t)")
    )


def hindsight_gain(proof: Proof) -> int:
    at_end = by.at(luck(proof), t="T")
    each = proof.step(
        "best_in_foresight + min_i(excess(T, i)) <= L(T, i)",
        "a total is its mean plus its excess",
        mean_total(proof),
        by.axiom("minimum", x="E(L(T, i))"),
        by.fact("best_in_foresight"),
        by.axiom("minimum", x="excess(T, i)"),
    )
    best = by.expected(by.least(each))
    return proof.step(
        "best_in_foresight <= best + sqrt(T*log(K)/2)", "take expectations", best, at_end, by.fact("best")
    )
