"""Follow the leader: good on i.i.d. costs, and within a factor K of the best arm on any."""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.theorems import basics, hedge, iid
from regretkit_proofs.theorems.basics import REGRET, UNIT, Distribution


def _play(proof: Proof) -> Distribution:
    """With more than the sign of p: it is 0 or 1."""
    marks = by.fact("code: p"), by.axiom("indicator", a="argmin_i(totals(t - 1, i))")
    bit = proof.step("p(t, i)**2 == p(t, i)", "p marks one arm", *marks)
    return Distribution(bit, basics.distribution(proof).total)


def _leads(proof: Proof) -> int:
    proof.let("lead(t)", "min_i(totals(t, i))")
    before = by.earlier(hedge.totals(proof))
    return proof.step(
        "p(t, i)*L(t - 1, i) == p(t, i)*lead(t - 1)",
        "the code plays the leader",
        before,
        by.fact("code: p"),
        by.axiom("sifting", x="totals(t - 1, i)", a="argmin_i(totals(t - 1, i))"),
        by.axiom("minimum attained", x="totals(t - 1, i)"),
    )


def _leader_round(proof: Proof) -> int:
    """The leader's mean is near the least, from the second round on."""
    luck, p = iid.luck(proof), _play(proof)
    before = by.earlier(hedge.totals(proof))
    each = proof.step(
        "(t - 1)*p(t, i)*mean(i) <= p(t, i)*(lead(t - 1) - min_i(excess(t - 1, i)))",
        "no arm is luckier than the luckiest",
        _leads(proof),
        p.sign,
        by.axiom("minimum", x="excess(t - 1, i)"),
    )
    run = proof.step(
        "(t - 1)*sum_i(p(t, i)*mean(i)) <= L(t - 1, i) - min_i(excess(t - 1, i))",
        "sum over the arms; the leader is ahead of arm i",
        by.over_arms(each),
        p.total,
        before,
        by.axiom("minimum", x="totals(t - 1, i)"),
    )
    paid = proof.step("p(t, i)*c(t, i) >= 0", "no cost is negative", p.sign, by.fact("no cost is negative"))
    fresh = proof.step(
        "E_t(t, p(t, i)*c(t, i)) == p(t, i)*mean(i)",
        "p is chosen before the costs",
        by.linearity("E_t", paid),
        by.fact("i.i.d."),
    )
    loss = proof.step(
        "E_t(t, loss(t)) == sum_i(p(t, i)*mean(i))", "sum over the arms", *basics.mean_loss(proof, fresh)
    )
    means = proof.induction(
        "E(L(t, i)) == t*mean(i)",
        "add one mean",
        base=[by.expected(by.axiom("empty sum", x="c(t, i)"))],
        step=[
            by.expected(by.axiom("last summand", x="c(t, i)")),
            by.expected(by.fact("i.i.d.")),
            by.axiom("tower", x="c(t, i)"),
        ],
    )
    return proof.step(
        "(t - 1)*(E(loss(t)) - mean(i)) <= sqrt((t - 1)*log(K)/2) if t >= 2",
        "take expectations",
        by.expected(run),
        by.expected(loss),
        by.axiom("tower", x="loss(t)"),
        by.earlier(means),
        by.at(luck, t="t - 1"),
    )


def pseudo_regret_sharp(proof: Proof) -> int:
    proof.let("B(t)", "min(t, 1) + sqrt(2*max(t - 1, 0)*log(K))")
    claim = "E(loss(t)) - mean(i) <= B(t) - B(t - 1)"
    roots = proof.step("sqrt(x) <= 2*x*(sqrt(x) - sqrt(x - 1)) if x >= 1", "sqrt is concave")
    later = proof.step(claim + " if t >= 2", "divide by t - 1", _leader_round(proof), by.at(roots, x="t - 1"))
    first = proof.step(
        claim + " if t < 2",
        "the first round costs at most 1",
        by.expected(basics.loss_at_most_1(proof)),
        iid.mean_in_range(proof)[0],
    )
    total = proof.induction(
        "sum_t(t, E(loss(t))) <= t*mean(i) + B(t)", "add up the rounds", [], [by.cases(later, first)]
    )
    each = proof.step(
        "cost <= E(L(T, i)) + 1 + sqrt(2*(T - 1)*log(K))",
        "after the last round",
        by.at(total, t="T"),
        by.axiom("exchange with rounds", x="loss(t)"),
        by.fact("cost"),
        iid.mean_total(proof),
    )
    return proof.step(
        "pseudo_regret <= 1 + sqrt(2*(T - 1)*log(K))",
        "take for i the best arm in foresight",
        *by.at_minimum(each, "E(L(T, i))"),
        by.fact("best_in_foresight"),
        by.fact("pseudo_regret"),
    )


def pseudo_regret(proof: Proof) -> int:
    return proof.step("pseudo_regret <= 1 + sqrt(2*T*log(K))", "T - 1 < T", pseudo_regret_sharp(proof))


def any_costs(proof: Proof) -> int:
    leads, p = _leads(proof), _play(proof)
    totals, least = hedge.totals(proof), by.axiom("minimum", x="totals(t - 1, i)")
    proof.let("paid(t, i)", "sum_t(t, p(t, i)*c(t, i))")
    ahead = proof.step(
        "lead(t - 1) <= L(t, i)",
        "no total falls",
        least,
        by.earlier(totals),
        *UNIT,
        by.axiom("last summand", x="c(t, i)"),
    )
    rises = proof.step("lead(t - 1) <= totals(t, i)", "nor does the leader's", ahead, totals)
    own = proof.induction("paid(t, i) <= L(t, i)", "an arm is played at most always", [], [p.sign, *UNIT])
    first = by.least(by.fact("code: first totals"))
    near = proof.induction(
        "paid(t, i) <= lead(t) + 1",
        "an arm is played only while it leads",
        base=[first],
        step=[by.earlier(own), leads, p.sign, by.least(rises), *UNIT],
    )
    best = "argmin_i(totals(T, i))"
    each = proof.step(
        f"paid(T, i) <= lead(T) + 1 - same(i, {best})",
        "the best arm is paid no more than its total",
        *(by.at(each, t="T") for each in (own, near, totals)),
        by.axiom("indicator", a=best),
        by.axiom("sifting", x="totals(T, i)", a=best),
        by.axiom("minimum attained", x="totals(T, i)"),
    )
    run = proof.step(
        "sum_t(T, loss(t)) <= K*min_i(L(T, i)) + K - 1",
        "sum over the arms",
        by.over_arms(each),
        by.axiom("one arm", a=best),
        by.axiom("exchange of sums", x="p(t, i)*c(t, i)"),
        by.over_rounds(by.fact("loss")),
        by.least(by.at(totals, t="T")),
    )
    return proof.step(
        "cost <= K*best + K - 1", "take expectations", by.expected(run), by.fact("cost"), by.fact("best")
    )


def no_gain(proof: Proof) -> int:
    leads, p, totals = _leads(proof), _play(proof), hedge.totals(proof)
    each = proof.step(
        "p(t, i)*lead(t) <= p(t, i)*lead(t - 1) + p(t, i)*c(t, i)",
        "the new leader is no worse than the old",
        leads,
        p.sign,
        totals,
        by.axiom("minimum", x="totals(t, i)"),
        by.axiom("last summand", x="c(t, i)"),
    )
    run = proof.induction(
        "lead(t) <= sum_t(t, loss(t))",
        "sum over the arms",
        base=[by.least(by.fact("code: first totals"))],
        step=[by.over_arms(each), p.total, by.fact("loss")],
    )
    ends = by.expected(by.at(run, t="T")), by.expected(by.least(by.at(totals, t="T")))
    return proof.step("regret >= 0", "take expectations", *ends, *REGRET)
