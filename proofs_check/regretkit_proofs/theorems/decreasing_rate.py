"""Hedge and Exp3 at the rate y/sqrt(t).

Each weight is measured against M(t), a lower bound on what the learner has paid. Lowering the rate moves
the weights towards 1 and playing a round only shrinks their total, so the total never exceeds K.
"""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation
from regretkit_proofs.theorems import basics, exp3, hedge
from regretkit_proofs.theorems.basics import REGRET, UNIT, against_the_best
from regretkit_proofs.theorems.inequalities import chord, hoeffding, parabola, tangent

_RATES = "rate(t)", "rate(t - 1)"  # opaque in the steps that need only their signs


def _first_rate(proof: Proof) -> str:
    return f"({proof.claim.parameters['eta'].substitute({'t': 1})})"


def _rate(proof: Proof) -> int:
    proof.let("rate(t)", "y/sqrt(max(t, 1))")
    return proof.step("rate(t) > 0 if y > 0", "the rate is positive")


def _run(proof: Proof, x: str, total: str, one_round: int) -> int:
    """From sum_i(p*exp(-rate*x)) <= exp(-rate*paid(t)), the bound in each run and against every arm."""
    proof.let("M(t)", "sum_t(t, paid(t))")
    proof.let("w(t, i)", f"exp(rate(t)*(M(t) - {total}(t, i)))")
    proof.let("old(t, i)", f"exp(rate(t)*(M(t - 1) - {total}(t - 1, i)))")
    totals, positive = hedge.totals(proof, total), _rate(proof)
    slower = proof.step(
        "exp(z*u) <= 1 - z/b + z/b*exp(b*u) if 0 < z <= b",
        "the chord",
        by.at(chord(proof), x="z/b", y="-b*u"),
    )
    lowered = proof.step(
        "old(t, i) <= 1 - rate(t)/rate(t - 1) + rate(t)/rate(t - 1)*w(t - 1, i)",
        "lower the rate",
        positive,
        by.at(slower, z="rate(t)", b="rate(t - 1)", u=f"M(t - 1) - {total}(t - 1, i)"),
    )
    eta = proof.claim.parameters["eta"]
    code = proof.step(f"{eta} == rate(t) if y > 0 and y == {_first_rate(proof)}", "the claim's rate")
    shifted = proof.step(
        f"exp(-({eta})*(totals(t - 1, i) - lead(t - 1))) == exp(rate(t)*(lead(t - 1) - M(t - 1)))*old(t, i)",
        "measuring from the leader scales all weights alike",
        code,
        by.earlier(totals),
    )
    whole = by.over_arms(proof.step("old(t, i) > 0", "an exponential"))
    play = proof.step(
        "old(t, i) == sum_i(old(t, i))*p(t, i)",
        "so p is proportional to the weights",
        shifted,
        by.over_arms(shifted),
        whole,
        by.fact("code: p"),
        opaque=_RATES,
    )
    factor = f"exp(rate(t)*paid(t))*exp(-rate(t)*{x}(t, i))"
    unrolled = [by.axiom("last summand", x=each) for each in ("paid(t)", f"{x}(t, i)")]
    moved = proof.step(f"w(t, i) == old(t, i)*{factor}", "the update", *unrolled, opaque=_RATES)
    update = proof.step(
        f"w(t, i) == sum_i(old(t, i))*p(t, i)*{factor}", "in terms of p", moved, play, opaque=_RATES
    )
    shrinks = proof.step(
        "sum_i(w(t, i)) <= sum_i(old(t, i))",
        "sum over the arms",
        by.over_arms(update),
        one_round,
        whole,
        opaque=_RATES,
    )
    empty = [by.axiom("empty sum", x=each) for each in ("paid(t)", f"{x}(t, i)")]
    start = proof.step("w(0, i) == 1", "the weights start at 1", *empty)
    small = proof.induction(
        "sum_i(w(t, i)) <= K",
        "neither change takes the total past K",
        base=[by.over_arms(start)],
        step=[positive, by.over_arms(lowered), shrinks],
    )
    sign = proof.step("w(t, i) > 0", "an exponential")
    one = proof.step(
        "w(t, i) <= K", "no weight is negative", by.least(sign), by.axiom("one summand", x="w(t, i)"), small
    )
    return proof.step(f"M(T) - {total}(T, i) <= sqrt(T)*log(K)/y", "take logarithms", by.at(one, t="T"))


def _sum_of_rates(proof: Proof) -> Citation:
    one = proof.step("rate(t) <= 2*y*(sqrt(t) - sqrt(t - 1))", "sqrt is concave", _rate(proof))
    return by.at(proof.induction("sum_t(t, rate(t)) <= 2*y*sqrt(t)", "add up the rates", [], [one]), t="T")


def hedge_regret(proof: Proof) -> Citation:
    positive, p = _rate(proof), basics.distribution(proof)
    proof.let("paid(t)", "loss(t) - rate(t)/8")
    each = proof.step(
        "p(t, i)*exp(-rate(t)*c(t, i)) <= p(t, i)*(1 - c(t, i) + c(t, i)*exp(-rate(t)))",
        "the chord",
        *UNIT,
        p.sign,
        by.at(chord(proof), x="c(t, i)", y="rate(t)"),
        opaque=_RATES,
    )
    summed = proof.step(
        "sum_i(p(t, i)*exp(-rate(t)*c(t, i))) <= 1 - loss(t) + loss(t)*exp(-rate(t))",
        "sum over the arms",
        by.over_arms(each),
        p.total,
        by.fact("loss"),
        opaque=_RATES,
    )
    one_round = proof.step(
        "sum_i(p(t, i)*exp(-rate(t)*c(t, i))) <= exp(-rate(t)*paid(t))",
        "Hoeffding's lemma",
        summed,
        positive,
        basics.loss_at_least_0(proof),
        basics.loss_at_most_1(proof),
        by.at(hoeffding(proof), x="loss(t)", y="rate(t)"),
        opaque=_RATES,
    )
    run = _run(proof, "c", "L", one_round)
    split = proof.induction("M(t) == sum_t(t, loss(t)) - sum_t(t, rate(t))/8", "split the sum", [], [])
    bound = "sqrt(T)*(log(K)/y + y/4)"
    each_arm = proof.step(
        f"sum_t(T, loss(t)) - L(T, i) <= {bound}",
        "add up the rates",
        run,
        by.at(split, t="T"),
        _sum_of_rates(proof),
    )
    best = against_the_best(proof, each_arm, f"sum_t(T, loss(t)) - min_i(L(T, i)) <= {bound}")
    return _at_first_rate(proof, proof.step(f"regret <= {bound}", "take expectations", best, *REGRET))


def _exp3(proof: Proof, arm: str) -> int:
    positive, p, nonnegative = _rate(proof), basics.distribution(proof), exp3.nonnegative(proof)
    proof.let("paid(t)", "m(t) - rate(t)/2*v(t)")
    each = proof.step(
        "p(t, i)*exp(-rate(t)*estimate(t, i))"
        " <= p(t, i)*(1 - rate(t)*estimate(t, i) + rate(t)**2/2*estimate(t, i)**2)",
        "the parabola",
        positive,
        nonnegative,
        p.sign,
        by.at(parabola(proof), x="rate(t)*estimate(t, i)"),
        opaque=_RATES,
    )
    one_round = proof.step(
        "sum_i(p(t, i)*exp(-rate(t)*estimate(t, i))) <= exp(-rate(t)*paid(t))",
        "1 + x <= exp(x)",
        by.over_arms(each),
        p.total,
        by.at(tangent(proof), x="-rate(t)*paid(t)"),
        opaque=_RATES,
    )
    run = _run(proof, "estimate", "Lhat", one_round)
    defined = proof.step("paid(t) == paid(t)", "it is defined")
    mean = proof.step(
        "E_t(t, paid(t)) >= loss(t) - K/2*rate(t)",
        "average over the draw",
        by.linearity("E_t", defined),
        positive,
        exp3.mean_loss(proof),
        exp3.mean_square(proof),
        opaque=_RATES,
    )
    return proof.step(
        f"cost - E(L(T, {arm})) <= sqrt(T)*(log(K)/y + y*K)",
        "take expectations",
        by.expected(by.at(run, i=arm)),
        *by.in_total(mean, "paid(t)", "loss(t)"),
        by.linearity("sum_t", positive),
        _sum_of_rates(proof),
        by.fact("cost"),
        exp3.unbiased_total(proof, arm),
    )


def exp3_pseudo_regret(proof: Proof) -> Citation:
    bound = proof.step(
        "pseudo_regret <= sqrt(T)*(log(K)/y + y*K)",
        "against the best arm in foresight",
        _exp3(proof, exp3.FORESIGHT),
        *exp3.PSEUDO_REGRET,
    )
    return _at_first_rate(proof, bound)


def exp3_regret(proof: Proof) -> Citation:
    bound = proof.step(
        "regret <= sqrt(T)*(log(K)/y + y*K)",
        "against the best arm in hindsight",
        _exp3(proof, exp3.HINDSIGHT),
        *exp3.REGRET,
    )
    return _at_first_rate(proof, bound)


def _at_first_rate(proof: Proof, bound: int) -> Citation:
    return by.at(bound, y=_first_rate(proof))
