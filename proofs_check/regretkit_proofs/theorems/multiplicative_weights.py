"""Multiplicative weights with a constant rate, on costs in [0, 1]."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.theorems import basics
from regretkit_proofs.theorems.basics import REGRET, UNIT, against_the_best
from regretkit_proofs.theorems.inequalities import chord, hoeffding, tangent
from regretkit_proofs.theorems.potential import Weights, logarithms


def _weights(proof: Proof) -> Weights:
    proof.let("w(t, i)", "weights(t, i)")
    proof.let("W(t)", "sum_i(w(t, i))")
    positive = basics.positive_weights(proof)
    update = proof.step(
        "w(t, i) == W(t - 1)*p(t, i)*(1 - eta*c(t, i))",
        "the update",
        by.over_arms(by.earlier(positive)),
        by.fact("code: p"),
        by.fact("code: next weights"),
    )
    return Weights(by.fact("code: first weights"), positive, update)


def _total(proof: Proof, w: Weights) -> int:
    premises = by.over_arms(w.update), basics.distribution(proof).total, by.fact("loss")
    return proof.step("W(t) == W(t - 1)*(1 - eta*loss(t))", "sum over the arms", *premises)


def _each_weight(proof: Proof) -> int:
    factor = proof.step(
        "exp(log(1 - eta)*c(t, i)) <= 1 - eta*c(t, i) if 0 < eta < 1",
        "the chord again",
        *UNIT,
        by.at(chord(proof), x="c(t, i)", y="-log(1 - eta)"),
    )
    product = proof.induction(
        "exp(log(1 - eta)*L(t, i)) <= w(t, i) if 0 < eta < 1",
        "multiply the arm's factors",
        base=[by.fact("code: first weights")],
        step=[factor, by.fact("code: next weights")],
    )
    return proof.step("exp(log(1 - eta)*L(T, i)) <= w(T, i)", "after the last round", by.at(product, t="T"))


def first_order(proof: Proof) -> int:
    w = _weights(proof)
    shrinks = proof.step(
        "W(t) <= W(t - 1)*exp(-eta*loss(t))",
        "1 + x <= exp(x)",
        _total(proof, w),
        by.at(tangent(proof), x="-eta*loss(t)"),
        by.over_arms(by.earlier(basics.positive_weights(proof))),
    )
    run = proof.step(
        "eta*sum_t(T, loss(t)) <= log(K) - log(1 - eta)*L(T, i)",
        "rearrange",
        logarithms(proof, w, shrinks, "log(1 - eta)*L(T, i)", "-eta*sum_t(t, loss(t))", _each_weight(proof)),
    )
    best = against_the_best(proof, run, "eta*sum_t(T, loss(t)) <= log(K) - log(1 - eta)*min_i(L(T, i))")
    return proof.step(
        "cost <= (log(K) - best*log(1 - eta))/eta",
        "take expectations",
        best,
        by.fact("cost"),
        by.fact("best"),
    )


def small_rate(proof: Proof) -> int:
    near = proof.step("-log(1 - x) <= x + x**2 if 0 <= x <= 1/2", "the logarithm near 1")
    return proof.step(
        "cost <= (1 + eta)*best + log(K)/eta if 0 < eta <= 1/2",
        "bound the logarithm",
        first_order(proof),
        by.at(near, x="eta"),
        basics.least_best(proof),
    )


def sharp(proof: Proof) -> int:
    """As for Hedge at the rate -log(1 - eta), which has the same weights on costs 0 and 1."""
    w, rate = _weights(proof), "(-log(1 - eta))"
    shrinks = proof.step(
        f"W(t) <= W(t - 1)*exp(-{rate}*loss(t) + {rate}**2/8) if 0 < eta < 1",
        "Hoeffding's lemma",
        _total(proof, w),
        basics.loss_at_least_0(proof),
        basics.loss_at_most_1(proof),
        by.at(hoeffding(proof), x="loss(t)", y=rate),
        by.over_arms(by.earlier(basics.positive_weights(proof))),
    )
    bound = f"log(K)/{rate} + {rate}*T/8"
    run = proof.step(
        f"sum_t(T, loss(t)) - L(T, i) <= {bound}",
        "rearrange",
        logarithms(
            proof,
            w,
            shrinks,
            "log(1 - eta)*L(T, i)",
            f"-{rate}*sum_t(t, loss(t)) + t*{rate}**2/8",
            _each_weight(proof),
        ),
    )
    best = against_the_best(proof, run, f"sum_t(T, loss(t)) - min_i(L(T, i)) <= {bound}")
    return proof.step(f"regret <= {bound}", "take expectations", best, *REGRET)
