"""Adversaries that beat every learner. E_t averages over the adversary's fair coin in round t."""

from typing import NamedTuple

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation, ProofStep
from regretkit_proofs.kernel.setting import AFRESH
from regretkit_proofs.theorems.basics import REGRET, mean_loss
from regretkit_reference.claim import Claim
from regretkit_reference.formula import Comparison

# The experts who have not erred include a block of `width` from `low` on, and its halves disagree.
_SIZE = "floor(K/2**t)"
_LIVE = f"max(0, min(1, {_SIZE}))"
_UPPER_HALF = f"max(0, min(1, i + 1 - sum_t(t - 1, outcome(t)*{_SIZE}) - max({_SIZE}, 1)))"
_TOSS = f"({_LIVE}*coin(t))"

_COIN, _GUESS = by.fact("coin is a bit"), by.fact("guess is a bit")
_ADVICE, _OUTCOME = by.fact("adversary: advice"), by.fact("adversary: outcome")


def moves(adversary: str | None, claim: Claim) -> dict[str, str]:
    """What the named adversary plays in round t."""
    if adversary is None:
        return {}
    if adversary == "afresh":
        return {name: str(x) for name, x in AFRESH.items()}
    if adversary == "planted":
        return {"edge": "0.32*min(1, sqrt(K/T))" if claim.game == "bandit" else "0.32/sqrt(T)"}
    if adversary == "planted among many":
        return {"edge": "min(1, sqrt(log(K)/T))/3"}
    if claim.game != "advice" and adversary == "splitting":
        return {"c": f"abs({_UPPER_HALF.replace('outcome(t)', _TOSS)} - {_TOSS})"}
    if claim.game != "advice":  # to the kernel a floor is an integer, as a binary cost must be
        return {"c": "floor(p(t, i))" if adversary == "contrary" else "abs(min(i, 1) - coin(t))"}
    if adversary == "splitting":
        side = "(1 - guess(t))" if claim.algorithm == "any-deterministic" else "coin(t)"
        return {"advice": _UPPER_HALF, "outcome": f"{_LIVE}*{side}"}
    return {"advice": "min(i, 1)", "outcome": "1 - guess(t)" if adversary == "contrary" else "coin(t)"}


def allowed(proof: Proof, goal: Comparison) -> int:
    """The step for a goal which says that one of those moves is in range."""
    names = [name for name in proof.checker.setting.facts if name.endswith("is a bit")]
    names += [f"adversary: {name}" for name in proof.adversary if name in str(goal)]
    return proof.add(ProofStep(goal, "the adversary's move is allowed", tuple(map(by.fact, names))))


def _as_played(proof: Proof) -> int:
    return proof.step(
        "c(t, i) == p(t, i)", "the arm that is played costs 1", by.fact("adversary: c"), by.fact("p is a bit")
    )


def always_wrong(proof: Proof) -> int:
    """A deterministic learner can be made to pay 1 in every round."""
    if proof.claim.game == "advice":
        loss = proof.step(
            "loss(t) == 1", "the outcome is the other answer", _GUESS, _OUTCOME, by.fact("loss")
        )
    else:
        each = proof.step(
            "p(t, i)*c(t, i) == p(t, i)", "p is a bit", _as_played(proof), by.fact("p is a bit")
        )
        loss = proof.step(
            "loss(t) == 1", "sum over the arms", by.over_arms(each), by.fact("p sums to 1"), by.fact("loss")
        )
    return proof.step("cost == T", "sum over the rounds", by.expected(by.over_rounds(loss)), by.fact("cost"))


def _below_the_average(proof: Proof) -> int:
    one = proof.step(
        "sum_i(c(t, i)) == 1", "one arm pays", by.over_arms(_as_played(proof)), by.fact("p sums to 1")
    )
    return proof.step(
        "min_i(L(T, i)) <= T/K",
        "the best arm is no worse than the average",
        by.over_rounds(one),
        by.axiom("exchange of sums", x="c(t, i)"),
        by.over_arms(by.axiom("minimum", x="L(T, i)")),
    )


def deterministic_arms(proof: Proof) -> int:
    lowest = by.expected(_below_the_average(proof))
    return proof.step("regret >= T*(1 - 1/K)", "take expectations", lowest, always_wrong(proof), *REGRET)


def seldom_played(proof: Proof) -> int:
    count, totals = "min_i(sum_t(T, floor(p(t, i))))", by.least(by.over_rounds(by.fact("adversary: c")))
    whole = proof.step(f"{count} <= floor(T/K)", "a count is an integer", totals, _below_the_average(proof))
    lowest = proof.step("min_i(L(T, i)) <= floor(T/K)", "the same", totals, whole)
    return proof.step("best <= floor(T/K)", "take expectations", by.expected(lowest), by.fact("best"))


def two_totals(proof: Proof) -> tuple[int, int]:
    lowest = by.axiom("minimum", x="L(T, i)")
    return (
        proof.step("min_i(L(T, i)) <= L(T, 0)", "arm 0 is a candidate", by.at(lowest, i="0")),
        proof.step("min_i(L(T, i)) <= L(T, 1) if K >= 2", "so is arm 1", by.at(lowest, i="1")),
    )


def deterministic_advice(proof: Proof) -> int:
    each = proof.step(
        "c(t, i) == abs(min(i, 1) + guess(t) - 1)", "the costs", _ADVICE, _OUTCOME, by.fact("c")
    )
    one = proof.step(
        "c(t, 0) + c(t, 1) == 1 if K >= 2",
        "the two experts disagree",
        by.at(each, i="0"),
        by.at(each, i="1"),
        _GUESS,
    )
    lowest = proof.step(
        "min_i(L(T, i)) <= T/2", "one is right half the time", by.over_rounds(one), *two_totals(proof)
    )
    return proof.step("regret >= T/2", "take expectations", by.expected(lowest), always_wrong(proof), *REGRET)


class _Splitting(NamedTuple):
    """What to cite for each of the adversary's moves."""

    advice: list[Citation]
    outcome: list[Citation]  # and that it is made of bits
    cost: Citation


def _splitting(proof: Proof) -> _Splitting:
    """In a game with no advice, an arm's cost is the error that it would make as an expert."""
    proof.let("size(t)", _SIZE)
    proof.let("live(t)", _LIVE)
    if proof.claim.game == "advice":
        return _Splitting([_ADVICE], [_OUTCOME, _COIN, _GUESS], by.fact("c"))
    proof.let("outcome(t)", _TOSS)
    proof.let("advice(t, i)", _UPPER_HALF)
    return _Splitting([], [_COIN], by.fact("adversary: c"))


def perfect_expert(proof: Proof) -> int:
    chosen = _splitting(proof)
    proof.let("low(t)", "sum_t(t, outcome(t)*size(t))")
    proof.let("width(t)", "max(size(t), 1)")
    doubling = proof.step("2*floor(x) <= floor(y) if y == 2*x", "a floor is the largest integer below")
    halves = proof.step(
        "2*size(t) <= size(t - 1)", "the block halves", by.at(doubling, x="K/2**t", y="K/2**(t - 1)")
    )
    sizes = ["size(t)", "size(t - 1)"]
    bit = proof.step("outcome(t)**2 == outcome(t)", "a product of bits", *chosen.outcome, opaque=sizes)
    quiet = proof.step(
        "outcome(t) <= live(t)", "once one expert is left, the outcome is 0", *chosen.outcome, opaque=sizes
    )
    sizes.append("outcome(t)")
    start = proof.induction("low(t) >= 0", "the block moves up or stays", [], [bit, quiet], sizes)
    end = proof.induction(
        "low(t) + width(t) <= K", "the block lies in the last one", [], [halves, bit, quiet], sizes
    )
    proof.let("outside(t, i)", "max(0, low(t) - i, i + 1 - low(t) - width(t))")
    moved = proof.step(
        "low(t) == low(t - 1) + outcome(t)*size(t)",
        "the block moves to the half that was right",
        by.axiom("last summand", x="outcome(t)*size(t)"),
    )
    nested = proof.step(
        "outside(t - 1, i) <= outside(t, i)", "the block shrinks", halves, bit, quiet, moved, opaque=sizes
    )
    line, premises = "c(t, i) <= outside(t, i)", (quiet, moved, *chosen.advice, chosen.cost)
    zero = proof.step(f"{line} if outcome(t) <= 0", "the lower half was right", bit, *premises, opaque=sizes)
    one = proof.step("outcome(t) == 1 if outcome(t) > 0", "a bit", bit)
    one = proof.step(line, "the upper half was right", one, *premises, opaque=sizes)
    right = proof.induction(
        "min(L(t, i), 1) <= outside(t, i)",
        "no expert in the block has erred",
        base=[],
        step=[nested, by.cases(zero, one), proof.step("outside(t, i) >= 0", "a distance")],
        opaque=["outside(t, i)", "outside(t - 1, i)"],
    )
    perfect = proof.step(
        "min_i(L(T, i)) <= 0",
        "the last block's first expert never erred",
        by.at(start, t="T"),
        by.at(end, t="T"),
        by.at(right, t="T", i="low(T)"),
        by.at(by.axiom("minimum", x="L(T, i)"), i="low(T)"),
    )
    errors = by.over_rounds(proof.step("c(t, i) >= 0", "an absolute value", chosen.cost))
    lowest = proof.step("min_i(L(T, i)) == 0", "no total is negative", perfect, by.least(errors))
    return proof.step("best == 0", "take expectations", by.expected(lowest), by.fact("best"))


def _live_rounds(proof: Proof) -> int:
    _splitting(proof)
    gain = "live(t) >= min(t, floor(log2(K))) - min(t - 1, floor(log2(K)))"
    room = proof.step("K/2**t >= 1 if t <= floor(log2(K))", "take powers of 2")
    early = proof.step(gain, "there are still experts to split", room, opaque=["K/2**t", "floor(log2(K))"])
    late = proof.step(gain + " if t > floor(log2(K))", "nothing more is claimed", opaque=["floor(log2(K))"])
    total = proof.induction(
        "sum_t(t, live(t)) >= min(t, floor(log2(K)))", "count the splits", [], [by.cases(early, late)]
    )
    return proof.step(
        "sum_t(T, live(t)) >= min(T, floor(log2(K)))", "after the last round", by.at(total, t="T")
    )


def deterministic_mistakes(proof: Proof) -> int:
    splits = _live_rounds(proof)
    loss = proof.step("loss(t) >= live(t)", "each split forces a mistake", _GUESS, _OUTCOME, by.fact("loss"))
    total = by.expected(by.over_rounds(loss)), splits, by.fact("cost"), by.fact("mistakes")
    return proof.step("mistakes >= min(T, floor(log2(K)))", "sum over the rounds", *total)


def randomized_mistakes(proof: Proof) -> int:
    splits = _live_rounds(proof)
    loss = proof.step(
        "loss(t) >= live(t)*(guess(t) + (1 - 2*guess(t))*coin(t))",
        "at a split the coin is the outcome",
        _GUESS,
        _COIN,
        _OUTCOME,
        by.fact("loss"),
    )
    half = proof.step(
        "E_t(t, loss(t)) >= live(t)/2", "the coin is fair", by.conditioned(loss), by.fact("coin is fair")
    )
    total = *by.in_total(half, "loss(t)"), by.fact("cost"), by.fact("mistakes")
    return proof.step("mistakes >= min(T, floor(log2(K)))/2", "sum over the rounds", splits, *total)


def randomized_cost(proof: Proof) -> int:
    splits, paid = _live_rounds(proof), "p(t, i)*c(t, i)"
    erring = proof.step(
        f"{paid} >= p(t, i)*live(t)*(advice(t, i) + (1 - 2*advice(t, i))*coin(t))",
        "at a split the coin picks the half that pays",
        proof.step("abs(2*advice(t, i) - 1) <= 1", "it lies in [0, 1]"),
        proof.step("live(t)**2 == live(t)", "a bit"),
        _COIN,
        by.fact("p is not negative"),
        by.fact("adversary: c"),
        opaque=["advice(t, i)", "live(t)"],
    )
    each = proof.step(
        f"E_t(t, {paid}) >= p(t, i)*live(t)/2",
        "the coin is fair",
        by.linearity("E_t", erring),
        by.conditioned(erring),
        by.fact("coin is fair"),
        opaque=["advice(t, i)", "live(t)"],
    )
    half = proof.step(
        "E_t(t, loss(t)) >= live(t)/2", "sum over the arms", *mean_loss(proof, each), opaque=["live(t)"]
    )
    total = *by.in_total(half, "loss(t)"), by.fact("cost")
    return proof.step("cost >= min(T, floor(log2(K)))/2", "sum over the rounds", splits, *total)
