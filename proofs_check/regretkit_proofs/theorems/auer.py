"""The original Exp3, whose estimates are gains with their sign turned."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.theorems import basics, exp3, hedge
from regretkit_proofs.theorems.basics import UNIT
from regretkit_proofs.theorems.inequalities import tangent
from regretkit_proofs.theorems.potential import Weights, logarithms

_BOUND = "(e - 1)*gamma*T + K*log(K)/gamma"


def _run(proof: Proof) -> int:
    estimate = exp3.estimate(proof)
    proof.let("g(t, i)", "-(gamma/K)*estimate(t, i)")
    premises = hedge.proportional(proof, "(gamma/K)", "Lhat")
    play = proof.step(
        "p(t, i) == (1 - gamma)*w(t - 1, i)/W(t - 1) + gamma/K", "the code mixes in gamma", *premises
    )
    whole = hedge.total_is_positive(proof)
    floor = proof.step("p(t, i) >= gamma/K if 0 < gamma < 1", "the weights are positive", play, whole)
    gain = floor, estimate, by.axiom("indicator", a="arm(t)"), *UNIT
    parabola = proof.step("exp(x) <= 1 + x + (e - 2)*x**2 if 0 <= x <= 1", "exp lies below this parabola")
    factor = proof.step(
        "exp(g(t, i)) <= 1 + g(t, i) + (e - 2)*g(t, i)**2",
        "mixing keeps each step within [0, 1]",
        *gain,
        by.at(parabola, x="g(t, i)"),
    )
    update = proof.step(
        "w(t, i) == w(t - 1, i)*exp(g(t, i))", "the update", by.axiom("last summand", x="estimate(t, i)")
    )
    share = proof.step(
        "(1 - gamma)*w(t - 1, i) <= W(t - 1)*p(t, i) if gamma > 0", "drop the mixing", play, whole
    )
    scaled = proof.step(
        "y*z*b <= y*z + u*x if y*z <= u and y*z >= 0 and b <= 1 + x and x >= 0", "multiply the bounds"
    )
    growth = "(-(gamma/K)*estimate(t, i) + (e - 2)*(gamma/K)**2*estimate(t, i)**2)"
    each = proof.step(
        f"(1 - gamma)*w(t, i) <= (1 - gamma)*w(t - 1, i) + W(t - 1)*p(t, i)*{growth}",
        "bound the update by the parabola",
        proof.step("g(t, i) >= 0", "no gain is negative", *gain),
        factor,
        share,
        update,
        by.at(scaled, y="1 - gamma", z="w(t - 1, i)", b="exp(g(t, i))", u="W(t - 1)*p(t, i)", x=growth),
    )
    exponent = "(-(gamma/K)*{m} + (e - 2)*(gamma/K)**2*{v})/(1 - gamma)".format
    summed = proof.step(
        f"W(t) <= W(t - 1)*(1 + {exponent(m='m(t)', v='v(t)')})", "sum over the arms", by.over_arms(each)
    )
    shrinks = proof.step(
        f"W(t) <= W(t - 1)*exp({exponent(m='m(t)', v='v(t)')})",
        "1 + x <= exp(x)",
        summed,
        whole,
        by.at(tangent(proof), x=exponent(m="m(t)", v="v(t)")),
    )
    start = proof.step("w(0, i) == 1", "the weights start at 1", by.axiom("empty sum", x="estimate(t, i)"))
    w = Weights(start, proof.step("w(t, i) > 0", "an exponential"), update)
    return logarithms(
        proof, w, shrinks, "-(gamma/K)*Lhat(T, i)", exponent(m="sum_t(t, m(t))", v="sum_t(t, v(t))")
    )


def _against(proof: Proof, arm: str) -> int:
    gains = proof.step(
        f"(1 - gamma)*(T - E(L(T, {arm})) - K*log(K)/gamma) <= T - cost + (e - 2)*gamma/K*second_moment",
        "take expectations",
        by.expected(by.at(_run(proof), i=arm)),
        exp3.total_loss(proof),
        exp3.unbiased_total(proof, arm),
        by.fact("second_moment"),
    )
    sign = by.expected(by.at(by.over_rounds(basics.cost_at_least_0(proof)), i=arm))
    premises = gains, sign, exp3.second_moment(proof)
    return proof.step(f"cost - E(L(T, {arm})) <= {_BOUND}", "bound the second moment", *premises)


def pseudo_regret(proof: Proof) -> int:
    premises = _against(proof, exp3.FORESIGHT), *exp3.PSEUDO_REGRET
    return proof.step(f"pseudo_regret <= {_BOUND}", "the best arm in foresight", *premises)


def regret(proof: Proof) -> int:
    premises = _against(proof, exp3.HINDSIGHT), *exp3.REGRET
    return proof.step(f"regret <= {_BOUND}", "the best arm in hindsight", *premises)
