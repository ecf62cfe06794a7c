"""What holds for every learner: the ranges of the quantities, and foresight against hindsight."""

from typing import NamedTuple

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation

UNIT = by.fact("no cost is negative"), by.fact("no cost exceeds 1")
REGRET = by.fact("cost"), by.fact("best"), by.fact("regret")


class Distribution(NamedTuple):
    sign: Citation  # p(t, i) >= 0
    total: Citation  # sum_i(p(t, i)) == 1


def distribution(proof: Proof) -> Distribution:
    """That the learner's p is a distribution. Of a rule, the proof's opening steps show it."""
    if proof.claim.rule is None:
        return Distribution(by.fact("p is not negative"), by.fact("p sums to 1"))
    return Distribution(proof.reached("p(t, i) >= 0"), proof.reached("sum_i(p(t, i)) == 1"))


def error_is_a_bit(proof: Proof) -> int:
    premises = by.fact("advice is a bit"), by.fact("outcome is a bit"), by.fact("c")
    return proof.step("c(t, i)**2 == c(t, i)", "an expert is right or wrong", *premises)


def mistake_is_a_bit(proof: Proof) -> int:
    premises = by.fact("guess is a bit"), by.fact("outcome is a bit"), by.fact("loss")
    return proof.step("loss(t)**2 == loss(t)", "the learner is right or wrong", *premises)


def cost_at_least_0(proof: Proof) -> Citation:
    if proof.claim.game == "advice":
        return proof.step("c(t, i) >= 0", "an error costs 1", error_is_a_bit(proof))
    return by.fact("no cost is negative")


def cost_at_most_1(proof: Proof) -> Citation:
    if proof.claim.game == "advice":
        return proof.step("c(t, i) <= 1", "an error costs 1", error_is_a_bit(proof))
    return by.fact("no cost exceeds 1")


def loss_at_least_0(proof: Proof) -> int:
    if proof.claim.game == "advice":
        return proof.step("loss(t) >= 0", "a mistake costs 1", mistake_is_a_bit(proof))
    sign = distribution(proof).sign
    each = proof.step("p(t, i)*c(t, i) >= 0", "no cost is negative", sign, cost_at_least_0(proof))
    return proof.step("loss(t) >= 0", "sum over the arms", by.over_arms(each), by.fact("loss"))


def loss_at_most_1(proof: Proof) -> int:
    if proof.claim.game == "advice":
        return proof.step("loss(t) <= 1", "a mistake costs 1", mistake_is_a_bit(proof))
    sign, total = distribution(proof)
    each = proof.step("p(t, i)*c(t, i) <= p(t, i)", "no cost exceeds 1", sign, cost_at_most_1(proof))
    return proof.step("loss(t) <= 1", "sum over the arms", by.over_arms(each), total, by.fact("loss"))


def p_at_most_1(proof: Proof) -> int:
    sign, total = distribution(proof)
    one = by.least(sign), by.axiom("one summand", x="p(t, i)")
    return proof.step("p(t, i) <= 1", "a probability", *one, total)


def mean_loss(proof: Proof, each: int) -> tuple[Citation, ...]:
    """From a comparison of E_t(t, p(t, i)*c(t, i)), the same of E_t(t, loss(t))."""
    exchange = by.axiom("exchange with arms", x="p(t, i)*c(t, i)")
    return by.over_arms(each), distribution(proof).total, exchange, by.conditioned(by.fact("loss"))


def least_best(proof: Proof) -> int:
    least = by.least(by.over_rounds(cost_at_least_0(proof)))
    return proof.step("best >= 0", "no cost is negative", by.expected(least), by.fact("best"))


def greatest_best(proof: Proof) -> int:
    totals = by.expected(by.over_rounds(cost_at_most_1(proof)))
    return proof.step("best <= T", "no cost exceeds 1", totals, hindsight(proof))


def greatest_foresight(proof: Proof) -> int:
    totals = by.expected(by.over_rounds(cost_at_most_1(proof)))
    return proof.step(
        "best_in_foresight <= T", "no cost exceeds 1", by.least(totals), by.fact("best_in_foresight")
    )


def least_cost(proof: Proof) -> int:
    total = by.expected(by.over_rounds(loss_at_least_0(proof)))
    return proof.step("cost >= 0", "sum over the rounds", total, by.fact("cost"))


def greatest_cost(proof: Proof) -> int:
    total = by.expected(by.over_rounds(loss_at_most_1(proof)))
    return proof.step("cost <= T", "sum over the rounds", total, by.fact("cost"))


def greatest_regret(proof: Proof) -> int:
    premises = greatest_cost(proof), least_best(proof), by.fact("regret")
    return proof.step("regret <= T", "the best arm costs at least 0", *premises)


def hindsight(proof: Proof) -> int:
    beats = by.expected(by.axiom("minimum", x="L(T, i)"))
    return proof.step("best <= E(L(T, i))", "in each run the best arm beats arm i", beats, by.fact("best"))


def foresight(proof: Proof) -> int:
    return proof.step(
        "best_in_foresight >= best",
        "take for i the best arm in foresight",
        by.least(hindsight(proof)),
        by.fact("best_in_foresight"),
    )


def one_arm(proof: Proof) -> int:
    total = distribution(proof).total
    proof.let("cheapest(t)", "argmin_i(c(t, i))")
    other = "1 - same(i, cheapest(t))"
    sign = proof.step(f"{other} >= 0", "an indicator is 0 or 1", by.axiom("indicator", a="cheapest(t)"))
    alike = proof.step(
        "c(t, i) == c(t, cheapest(t)) if K < 2",
        "there is no other arm",
        sign,
        by.least(sign),
        by.axiom("one summand", x=other),
        by.linearity("sum_i", sign),
        by.axiom("one arm", a="cheapest(t)"),
        by.axiom("sifting", x="c(t, i)", a="cheapest(t)"),
    )
    each = proof.step("p(t, i)*c(t, i) == p(t, i)*c(t, cheapest(t))", "multiply by p", alike)
    loss = proof.step(
        "loss(t) == c(t, i)", "sum over the arms", by.over_arms(each), total, alike, by.fact("loss")
    )
    run = proof.step(
        "sum_t(T, loss(t)) == min_i(L(T, i))", "sum over the rounds", by.least(by.over_rounds(loss))
    )
    return proof.step("regret == 0", "take expectations", by.expected(run), *REGRET)


def against_the_best(proof: Proof, every_arm: Citation, statement: str) -> Citation:
    """The expectation of `statement`, which is `every_arm` with min_i(L(T, i)) for L(T, i)."""
    reason = "take for i the best arm in hindsight"
    return by.expected(proof.step(statement, reason, *by.at_minimum(every_arm, "L(T, i)")))
