"""Lower bounds on pseudo-regret: one arm is cheaper than the rest by too little for the learner to find it.

The runs are those of the game with no such arm. Z(t, i) is the likelihood ratio, after t rounds, of the game
in which it is arm i.
"""

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Inference
from regretkit_proofs.theorems.basics import distribution, p_at_most_1
from regretkit_proofs.theorems.inequalities import for_a_bit, tangent

_MISSED, _FACTOR = "Z(t - 1, i)*(1 - p(t, i))", "1 + 2*edge*{}*(1 - 2*c(t, i))"
_EDGE, _BIT = by.fact("adversary: edge"), by.fact("c is a bit")


class _Likelihood:
    def __init__(self, proof: Proof) -> None:
        self.proof, self.is_bandit = proof, proof.claim.game == "bandit"
        self.seen = "same(i, arm(t))" if self.is_bandit else "1"
        self.sights = "1" if self.is_bandit else "K"  # how many costs the learner sees in a round
        self.sees = [by.axiom("indicator", a="arm(t)")] * self.is_bandit
        proof.let("factor(t, i)", _FACTOR.format(self.seen))
        proof.let("evidence(t, i)", "sum_t(t, log(factor(t, i)))")
        proof.let("Z(t, i)", "exp(evidence(t, i))")
        proof.let("luck(t, i)", f"{self.seen}*(1 - 2*c(t, i))")
        self.small = (
            proof.step("edge >= 0", "by its formula", _EDGE),
            proof.step("edge <= 1/3", "by its formula", _EDGE),
        )
        self.fair = proof.step(
            "E_t(t, luck(t, i)) == 0",
            "the costs are fair coins",
            proof.split("E_t", "luck(t, i)"),
            by.fact("independence" if self.is_bandit else "i.i.d."),
            by.fact("fair costs"),
        )
        bounded = proof.step("luck(t, i)**2 <= 1", "it is 1, 0 or -1", _BIT, *self.sees)
        self.positive = proof.step("factor(t, i) > 0", "the edge is small", bounded, *self.small)
        self.added = proof.step(
            "evidence(t, i) == evidence(t - 1, i) + log(factor(t, i))",
            "one more round",
            self.positive,
            by.axiom("last summand", x="log(factor(t, i))"),
        )
        self.moved = proof.step(
            "Z(t, i) == Z(t - 1, i)*factor(t, i)", "take exponentials", self.added, opaque=["factor(t, i)"]
        )
        self.none = by.axiom("empty sum", x="log(factor(t, i))")
        self.start = proof.step("Z(0, i) == 1", "no evidence yet", self.none)

    def averaged(self, x: str, constant: str, line: int) -> tuple[Inference, Inference]:
        """The expectation of x, which `line` writes as the constant plus a multiple of luck(t, i)."""
        proof = self.proof
        given = proof.step(
            f"E_t(t, {x}) == {constant}",
            "luck has mean 0",
            by.linearity("E_t", line),
            by.conditioned(line),
            proof.split("E_t", "luck(t, i)"),
            self.fair,
            opaque=["Z(t - 1, i)"],
        )
        return by.expected(given), by.axiom("tower", x=x)

    def mean(self) -> Inference:
        steps = self.averaged("Z(t, i)", "Z(t - 1, i)", self.moved)
        return self.proof.induction("E(Z(t, i)) == 1", "Z is a martingale", [by.expected(self.start)], steps)

    def concluded(self, missed: int, statement: str, *premises: Inference | int, opaque: list[str]) -> int:
        """`missed` bounds sum_i(E(Z(t - 1, i)*(1 - p(t, i))))."""
        proof = self.proof
        total = proof.step(
            f"K*pseudo_regret >= edge*sum_t(T, sum_i(E({_MISSED})))",
            "the worst arm to plant is no better than the average",
            *self.small,
            by.over_arms(by.fact("planted arm")),
            by.axiom("exchange of sums", x=f"E({_MISSED})"),
        )
        return proof.step(
            statement,
            "sum over the rounds",
            total,
            by.over_rounds(missed),
            self.small[0],
            *premises,
            opaque=opaque,
        )


def _divergence(likelihood: _Likelihood) -> Inference:
    """Each cost that the learner sees yields the same evidence, on average."""
    proof, seen = likelihood.proof, likelihood.seen
    proof.let("drift(y)", "(log(1 + 2*y) + log(1 - 2*y))/2")
    line = "log(1 + 2*y*b*(1 - 2*x)) == b*drift(y) + b*(1 - 2*x)*(log(1 + 2*y) - drift(y))"
    shown = for_a_bit(proof, line.replace("*b*", "*").replace("b*", ""), "x", "0 <= y <= 1/3")
    either = for_a_bit(proof, line, "b", "0 <= y <= 1/3 and x**2 == x", at_one=[shown])
    linear = proof.step(
        f"log(factor(t, i)) == {seen}*drift(edge) + luck(t, i)*(log(1 + 2*edge) - drift(edge))",
        "a function of two bits",
        *likelihood.small,
        _BIT,
        *likelihood.sees,
        by.at(either, x="c(t, i)", b=seen, y="edge"),
    )
    bulky = ["drift(edge)", "log(1 + 2*edge)"]
    each = proof.step(
        f"E(log(factor(t, i))) == drift(edge)*E({seen})"
        if likelihood.is_bandit
        else "E(log(factor(t, i))) == drift(edge)",
        "luck has mean 0",
        by.expected(linear),
        proof.split("E", "luck(t, i)"),
        by.expected(likelihood.fair),
        by.axiom("tower", x="luck(t, i)"),
        opaque=bulky,
    )
    one = [by.expected(by.axiom("one arm", a="arm(t)")), by.axiom("expectation of a sum", x=seen)]
    return proof.induction(
        f"sum_i(E(evidence(t, i))) == t*{likelihood.sights}*drift(edge)",
        "add up the rounds",
        [*likelihood.small, by.over_arms(by.expected(likelihood.none))],
        [by.over_arms(by.expected(likelihood.added)), by.over_arms(each), *one * likelihood.is_bandit],
        bulky,
    )


def by_divergence(proof: Proof) -> int:
    likelihood, p = _Likelihood(proof), distribution(proof)
    divergence, sights = by.earlier(_divergence(likelihood)), likelihood.sights
    concave = proof.step("log(2 - 4*y/3) >= log(2) - y*log(3) if 0 <= y <= 1", "log lies above its chord")
    variational = proof.step(
        "exp(x)*(2 - 4*y/3) >= 1 + x + log(2) - y*log(3)",
        "exp lies above its tangent",
        concave,
        by.at(tangent(proof), x="x + log(2 - 4*y/3)"),
    )
    run = proof.step(
        f"{_MISSED} >= 3*(1 + evidence(t - 1, i) + log(2) - p(t, i)*log(3))/4 - Z(t - 1, i)/2",
        "in each run",
        p.sign,
        p_at_most_1(proof),
        by.at(variational, x="evidence(t - 1, i)", y="p(t, i)"),
    )
    each = proof.step(
        f"E({_MISSED}) >= 3*(E(evidence(t - 1, i)) + log(2) - E(p(t, i))*log(3))/4 + 1/4",
        "take expectations",
        by.linearity("E", run),
        by.expected(run),
        by.earlier(likelihood.mean()),
    )
    missed = proof.step(
        f"sum_i(E({_MISSED})) >= K/4 + 3*((t - 1)*{sights}*drift(edge) + K*log(2) - log(3))/4",
        "sum over the arms",
        by.over_arms(each),
        divergence,
        by.expected(p.total),
        by.axiom("expectation of a sum", x="p(t, i)"),
        opaque=["drift(edge)"],
    )
    arms = "K" if likelihood.is_bandit else "1"
    slow = proof.step("drift(y) >= -2.75*y**2 if 0 <= y <= 0.32", "the divergence of two near coins")
    near = proof.step(f"edge**2*T <= 0.1024*{arms}", "by its formula", _EDGE)
    little = proof.step(
        f"T*(T - 1)/2*{sights}*drift(edge) + T*(K*log(2) - log(3)) >= 0 if K >= 2",
        "the evidence is too little",
        likelihood.small[0],
        proof.step("edge <= 0.32", "by its formula", _EDGE),
        by.at(slow, y="edge"),
        near,
        proof.step("K*log(2) - log(3) >= 0.1408*K if K >= 2", "log(4/3) > 0.2816"),
        opaque=["drift(edge)", "log(2)", "log(3)"],
    )
    triangle = proof.induction("sum_t(t, t) == t*(t + 1)/2", "add t", [], [])
    quarter = likelihood.concluded(
        missed,
        "pseudo_regret >= edge*T/4",
        by.at(triangle, t="T"),
        little,
        opaque=["drift(edge)", "log(2)", "log(3)"],
    )
    bound = "min(T, sqrt(K*T))" if likelihood.is_bandit else "sqrt(T)"
    return proof.step(f"pseudo_regret >= 0.08*{bound}", "put in the edge", quarter, _EDGE)


def by_second_moment(proof: Proof) -> int:
    """With full feedback. Z is so near 1 in mean square that no arm stands out from the rest."""
    likelihood, p = _Likelihood(proof), distribution(proof)
    squared = proof.step(
        "Z(t, i)**2 == Z(t - 1, i)**2*(1 + 4*edge**2 + 4*edge*luck(t, i))",
        "luck is 1 or -1",
        likelihood.moved,
        _BIT,
        opaque=["Z(t, i)", "Z(t - 1, i)"],
    )
    start = proof.step("Z(0, i)**2 == 1", "no evidence yet", likelihood.none)
    growth = proof.step(
        "x*(1 + 4*y**2) <= exp(4*y**2*t) if x <= exp(4*y**2*(t - 1))",
        "1 + x <= exp(x)",
        by.at(tangent(proof), x="4*y**2"),
    )
    moment = proof.induction(
        "E(Z(t, i)**2) <= exp(4*edge**2*t)",
        "multiply the rounds' factors",
        [by.expected(start)],
        [
            *likelihood.averaged("Z(t, i)**2", "Z(t - 1, i)**2*(1 + 4*edge**2)", squared),
            by.at(growth, x="E(Z(t - 1, i)**2)", y="edge"),
        ],
        ["exp(4*edge**2*t)", "exp(4*edge**2*(t - 1))"],
    )
    near = proof.step("4*edge**2*T <= log(K)/2", "by its formula", _EDGE, opaque=["log(K)"])
    small = proof.step("exp(4*edge**2*(t - 1)) <= sqrt(K)", "t is at most T", near)
    run = proof.step(
        f"{_MISSED} >= Z(t - 1, i) - Z(t - 1, i)**2/(1.7*K) - 0.425*K*p(t, i)",
        "a product is at most a mean of squares",
        p.sign,
        p_at_most_1(proof),
        opaque=["Z(t - 1, i)"],
    )
    each = proof.step(
        f"E({_MISSED}) >= 1 - sqrt(K)/(1.7*K) - 0.425*K*E(p(t, i))",
        "take expectations",
        by.linearity("E", run),
        by.expected(run),
        by.earlier(likelihood.mean()),
        by.earlier(moment),
        small,
        opaque=["exp(4*edge**2*(t - 1))", "sqrt(K)"],
    )
    missed = proof.step(
        f"sum_i(E({_MISSED})) >= 0.15*K if K >= 2",
        "sum over the arms",
        by.over_arms(each),
        by.expected(p.total),
        by.axiom("expectation of a sum", x="p(t, i)"),
    )
    share = likelihood.concluded(missed, "pseudo_regret >= 0.15*edge*T", opaque=[])
    return proof.step("pseudo_regret >= min(T, sqrt(T*log(K)))/20", "put in the edge", share, _EDGE)


def _in_hindsight(proof: Proof, step: int) -> int:
    bound = proof.steps[step - 1].statement.right
    return proof.step(
        f"regret >= {bound}", "hindsight only adds to it", step, by.fact("hindsight"), opaque=[str(bound)]
    )


def regret_by_divergence(proof: Proof) -> int:
    return _in_hindsight(proof, by_divergence(proof))


def regret_by_second_moment(proof: Proof) -> int:
    return _in_hindsight(proof, by_second_moment(proof))
