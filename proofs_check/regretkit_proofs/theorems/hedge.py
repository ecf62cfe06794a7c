"""Hedge by Hoeffding's lemma, whose round the doubling trick shares.

The tactic finds `sharp` too, but then an audit of tuned Hedge takes about a third longer.
"""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation, Inference
from regretkit_proofs.kernel.language import calls_among, exposed
from regretkit_proofs.theorems import basics
from regretkit_proofs.theorems.basics import REGRET, UNIT, against_the_best
from regretkit_proofs.theorems.inequalities import chord, hoeffding, tangent


def totals(proof: Proof) -> Inference:
    return proof.induction(
        "totals(t, i) == L(t, i)",
        "the code adds up the costs",
        base=[by.fact("code: first totals")],
        step=[by.fact("code: next totals")],
    )


def coded_weight(proof: Proof) -> str:
    """What the rule's p is in proportion to."""
    (total,) = calls_among(exposed(proof.checker.setting.facts["code: p"].statement), "sum_i")
    return str(total.arguments[0])


class Weights:
    """W(t) is the total weight after round t. V(t) is the same, but before any restart or change of rate."""

    def __init__(self, proof: Proof, rate: str, *defined: Citation) -> None:
        """`rate` has {} for the round that is over, and `defined` shows that round t's is."""
        self.proof, self.rate, self.defined = proof, rate.format("t - 1"), defined
        proof.let("w(t, i)", f"exp(-{rate.format('t')}*totals(t, i))")
        proof.let("W(t)", "sum_i(w(t, i))")
        proof.let("v(t, i)", f"exp(-{self.rate}*(totals(t - 1, i) + c(t, i)))")
        proof.let("V(t)", "sum_i(v(t, i))")
        self.whole = by.over_arms(proof.step("w(t - 1, i) > 0", "an exponential", *defined))
        self.weighs = proof.step("v(t, i) > 0", "an exponential", *defined)

    def _below_the_chord(self) -> int:
        proof, rate, p = self.proof, self.rate, basics.distribution(self.proof)
        shifted = proof.step(
            f"{coded_weight(proof)} == exp({rate}*min_i(totals(t - 1, i)))*w(t - 1, i)",
            "measuring from the leader scales all weights alike",
            *self.defined,
        )
        play = proof.step(
            "w(t - 1, i) == W(t - 1)*p(t, i)",
            "so p is proportional to w",
            shifted,
            by.over_arms(shifted),
            self.whole,
            by.fact("code: p"),
            opaque=["w(t - 1, i)"],
        )
        factor = f"exp(-{rate}*c(t, i))"
        each = proof.step(
            f"v(t, i) <= W(t - 1)*p(t, i)*(1 - c(t, i) + c(t, i)*exp(-{rate}))",
            "bound the update by the chord",
            *self.defined,
            *UNIT,
            by.at(chord(proof), x="c(t, i)", y=rate),
            proof.step(f"v(t, i) == w(t - 1, i)*{factor}", "the update", *self.defined),
            play,
            p.sign,
            self.whole,
            opaque=["v(t, i)", "w(t - 1, i)", factor, f"exp(-{rate})"],
        )
        return proof.step(
            f"V(t) <= W(t - 1)*(1 - loss(t) + loss(t)*exp(-{rate}))",
            "sum over the arms",
            by.over_arms(each),
            p.total,
            by.fact("loss"),
            opaque=[f"exp(-{rate})"],
        )

    def one_round(self) -> int:
        proof, rate = self.proof, self.rate
        positive = proof.step(f"{rate} > 0 if eta > 0", "the rate is positive", *self.defined)
        exponent = f"(-{rate}*loss(t) + {rate}**2/8)"
        shrinks = proof.step(
            f"V(t) <= W(t - 1)*exp{exponent}",
            "Hoeffding's lemma",
            positive,
            self._below_the_chord(),
            self.whole,
            basics.loss_at_least_0(proof),
            basics.loss_at_most_1(proof),
            by.at(hoeffding(proof), x="loss(t)", y=rate),
        )
        logarithms = proof.step(
            "log(u/K) <= log(z/K) + y if u > 0 and z > 0 and u <= z*exp(y)", "log is increasing"
        )
        return proof.step(
            f"log(V(t)/K)/{rate} <= log(W(t - 1)/K)/{rate} - loss(t) + {rate}/8",
            "take logarithms",
            positive,
            self.whole,
            by.over_arms(self.weighs),
            shrinks,
            by.at(logarithms, u="V(t)", z="W(t - 1)", y=exponent),
            opaque=["log(V(t)/K)", "log(W(t - 1)/K)", f"exp{exponent}"],
        )

    def one_arm(self) -> int:
        proof, rate, total = self.proof, self.rate, "totals(t - 1, i) + c(t, i)"
        premises = *self.defined, by.least(self.weighs), by.axiom("one summand", x="v(t, i)")
        logarithms = proof.step("x + log(u/K)/y >= -log(K)/y if exp(-y*x) <= u and y > 0", "take logarithms")
        return proof.step(
            f"{total} + log(V(t)/K)/{rate} >= -log(K)/{rate} if eta > 0",
            "the total weight exceeds one arm's",
            *self.defined,
            proof.step("v(t, i) <= V(t)", "no weight is negative", *premises),
            by.at(logarithms, x=total, u="V(t)", y=rate),
        )

    def kept(self, *update: Citation) -> Inference:
        """W(t) == V(t), where the update only adds the costs."""
        return by.over_arms(self.proof.step("w(t, i) == v(t, i)", "the update", *self.defined, *update))

    def fresh(self, when: str, *zero: Citation) -> int:
        """Where the totals are 0, so is the logarithm of the mean weight."""
        each = self.proof.step(f"w({when}, i) == 1", "the weights start at 1", *zero)
        return self.proof.step(f"log(W({when})/K) == 0", "sum over the arms", by.over_arms(each))


def sharp(proof: Proof) -> int:
    weights, added = Weights(proof, "eta"), by.fact("code: next totals")
    kept = weights.kept(added)
    falls = proof.induction(
        "sum_t(t, loss(t)) + log(W(t)/K)/eta <= eta*t/8 if eta > 0",
        "add up the rounds",
        base=[weights.fresh("0", by.fact("code: first totals"))],
        step=[weights.one_round(), kept],
    )
    bound, premises = "log(K)/eta + eta*T/8", (falls, kept, weights.one_arm(), added, totals(proof))
    each = proof.step(f"sum_t(t, loss(t)) - L(t, i) <= {bound}", "join the bounds on W", *premises)
    best = against_the_best(proof, by.at(each, t="T"), f"sum_t(T, loss(t)) - min_i(L(T, i)) <= {bound}")
    return proof.step(f"regret <= {bound}", "take expectations", best, *REGRET)


def final_weight(proof: Proof) -> int:
    proof.let("w(t, i)", "exp(-eta*L(t, i))")
    sign = proof.step("w(T, i) > 0", "an exponential")
    one = proof.step(
        "w(T, i) <= sum_i(w(T, i))",
        "no weight is negative",
        by.least(sign),
        by.axiom("one summand", x="w(T, i)"),
    )
    run = proof.step(
        "exp(-eta*best)*(1 + eta*(best - L(T, i))) <= sum_i(w(T, i))",
        "the tangent at the mean",
        one,
        by.at(tangent(proof), x="eta*(best - L(T, i))"),
    )
    best = against_the_best(proof, run, "exp(-eta*best)*(1 + eta*(best - min_i(L(T, i)))) <= sum_i(w(T, i))")
    return proof.step(
        "final_weight >= exp(-eta*best)", "take expectations", best, by.fact("best"), by.fact("final_weight")
    )
