"""Halving and Weighted Majority, under any tie rule."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation
from regretkit_proofs.theorems import basics
from regretkit_proofs.theorems.basics import BITS, against_the_best
from regretkit_proofs.theorems.inequalities import bit_power
from regretkit_proofs.theorems.potential import Weights, logarithms, potential

_MISTAKES = by.fact("cost"), by.fact("mistakes")


def _outvoted(proof: Proof, votes: str, scale: str, scaled: Citation, sign: Citation) -> int:
    """The code's `votes` are `scale` times the weights, and `sign` says that no weight is negative."""
    proof.let("margin(t)", f"sum_i({votes}*(2*advice(t, i) - 1))")
    side = proof.step(
        "2*advice(t, i) - 1 == (1 - 2*outcome(t))*(2*c(t, i) - 1)",
        "the experts who err oppose the outcome",
        *BITS,
        by.fact("c"),
    )
    each = proof.step(
        f"{votes}*(2*advice(t, i) - 1) == {scale}*(1 - 2*outcome(t))*(2*w(t - 1, i)*c(t, i) - w(t - 1, i))",
        "weigh each vote",
        scaled,
        side,
    )
    margin = proof.step(
        f"margin(t) == {scale}*(1 - 2*outcome(t))*(2*sum_i(w(t - 1, i)*c(t, i)) - W(t - 1))",
        "sum over the experts",
        by.linearity("sum_i", each),
        by.over_arms(each),
    )
    follows = proof.step(
        "(2*guess(t) - 1)*margin(t) >= 0",
        "the code follows the margin, whatever it does at a tie",
        by.fact("code: guess"),
        by.axiom("step function", x="margin(t)", y="tie(t)"),
    )
    wrong = proof.step(
        "w(t - 1, i)*c(t, i) >= 0", "no weight is negative", sign, basics.cost_at_least_0(proof)
    )
    return proof.step(
        "loss(t)*W(t - 1) <= 2*sum_i(w(t - 1, i)*c(t, i))",
        "at a mistake, half the weight or more was wrong",
        margin,
        follows,
        by.over_arms(wrong),
        by.fact("guess is a bit"),
        by.fact("outcome is a bit"),
        by.fact("loss"),
    )


def _factor(proof: Proof, bit: str, is_a_bit: int, logarithm: str, value: str) -> int:
    return proof.step(
        f"exp({logarithm}*{bit}) == 1 - {bit} + {bit}*{value}",
        "a round's factor",
        is_a_bit,
        by.at(bit_power(proof), x=bit, y=logarithm),
        proof.step(f"exp({logarithm}) == {value}", "exp undoes log"),
    )


def halving(proof: Proof) -> int:
    proof.let("w(t, i)", "alive(t, i)")
    proof.let("W(t)", "sum_i(w(t, i))")
    start, error = by.fact("code: first alive"), basics.error_is_a_bit(proof)
    update = proof.step(
        "w(t, i) == w(t - 1, i)*(1 - c(t, i))",
        "the code drops the experts who err",
        *BITS,
        by.fact("c"),
        by.fact("code: next alive"),
    )
    alive = proof.induction("w(t, i)**2 == w(t, i)", "an expert is in or out", [start], [update, error])
    sign = proof.step("w(t - 1, i) >= 0", "an expert is in or out", by.earlier(alive))
    shrinks = proof.step(
        "W(t) <= W(t - 1)*exp(-log(2)*loss(t))",
        "each mistake halves the survivors",
        by.over_arms(update),
        _outvoted(proof, "w(t - 1, i)", "1", sign, sign),
        basics.mistake_is_a_bit(proof),
        _factor(proof, "loss(t)", basics.mistake_is_a_bit(proof), "-log(2)", "1/2"),
    )
    counted = proof.step("w(t, i) >= 0", "an expert is in or out", alive)
    few = potential(proof, Weights(start, counted, update), shrinks, "-log(2)*sum_t(t, loss(t))")
    stays = proof.induction(
        "w(t, i) >= 1 - L(t, i)",
        "only an error removes an expert",
        [start],
        [update, error, by.earlier(alive)],
    )
    least = proof.step(
        "abs(min_i(L(T, i))) == min_i(L(T, i))", "a count", basics.least_total_at_least_0(proof)
    )
    perfect = proof.step(
        "min_i(L(T, i)) == 0 if best == 0",
        "every run has a perfect expert",
        by.expected(least),
        by.fact("best"),
        by.axiom("zero mean", x="min_i(L(T, i))"),
    )
    survivor = proof.step(
        "1 <= K*exp(-log(2)*sum_t(T, loss(t)))",
        "the perfect expert survives",
        perfect,
        *by.at_minimum(few, "L(T, i)"),
        by.at(stays, t="T", i="argmin_i(L(T, i))"),
    )
    count = proof.step("sum_t(T, loss(t)) <= log2(K)", "take logarithms", survivor)
    whole = proof.step(
        "sum_t(T, loss(t)) <= floor(log2(K))", "it is a whole number", count, opaque=["log2(K)"]
    )
    return proof.step("mistakes <= floor(log2(K))", "take expectations", by.expected(whole), *_MISTAKES)


def weighted_majority(proof: Proof) -> int:
    proof.let("w(t, i)", "exp(log(beta)*L(t, i))")
    proof.let("W(t)", "sum_i(w(t, i))")
    proof.let("lead(t)", "min_i(errors(t, i))")
    errors = proof.induction(
        "errors(t, i) == L(t, i)",
        "the code counts each expert's errors",
        base=[by.fact("code: first errors")],
        step=[*BITS, by.fact("c"), by.fact("code: next errors")],
    )
    votes, scale = "beta**(errors(t - 1, i) - lead(t - 1))", "exp(-log(beta)*lead(t - 1))"
    scaled = proof.step(
        f"{votes} == {scale}*w(t - 1, i) if beta > 0",
        "measuring from the leader scales all weights alike",
        by.earlier(errors),
    )
    unrolled = by.axiom("last summand", x="c(t, i)")
    update = proof.step(
        "w(t, i) == w(t - 1, i)*(1 - c(t, i) + c(t, i)*beta)",
        "an error multiplies the weight by beta",
        proof.step("w(t, i) == w(t - 1, i)*exp(log(beta)*c(t, i)) if beta > 0", "the update", unrolled),
        _factor(proof, "c(t, i)", basics.error_is_a_bit(proof), "log(beta)", "beta if beta > 0"),
    )
    sign = proof.step("w(t - 1, i) > 0 if beta > 0", "an exponential")
    shrinks = proof.step(
        "W(t) <= W(t - 1)*exp(-log(2/(1 + beta))*loss(t)) if beta < 1",
        "each mistake multiplies the total by (1 + beta)/2 or less",
        by.over_arms(update),
        _outvoted(proof, votes, scale, scaled, sign),
        basics.mistake_is_a_bit(proof),
        _factor(
            proof, "loss(t)", basics.mistake_is_a_bit(proof), "-log(2/(1 + beta))", "(1 + beta)/2 if beta > 0"
        ),
    )
    start = proof.step(
        "w(0, i) == 1 if beta > 0", "the weights start at 1", by.axiom("empty sum", x="c(t, i)")
    )
    w = Weights(start, proof.step("w(t, i) > 0 if beta > 0", "an exponential"), update)
    run = proof.step(
        "log(2/(1 + beta))*sum_t(T, loss(t)) <= log(K) + L(T, i)*log(1/beta)",
        "rearrange",
        logarithms(proof, w, shrinks, "log(beta)*L(T, i)", "-log(2/(1 + beta))*sum_t(t, loss(t))"),
    )
    best = against_the_best(
        proof, run, "log(2/(1 + beta))*sum_t(T, loss(t)) <= log(K) + min_i(L(T, i))*log(1/beta)"
    )
    return proof.step(
        "mistakes <= (log(K) + best*log(1/beta))/log(2/(1 + beta))",
        "take expectations",
        best,
        *_MISTAKES,
        by.fact("best"),
    )
