"""The doubling trick: each period pays Hedge's bound, and those bounds grow geometrically."""

from collections.abc import Sequence

from regretkit_proofs.drafting import by
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import Citation, Inference
from regretkit_proofs.theorems.basics import REGRET, against_the_best
from regretkit_proofs.theorems.hedge import Weights

_LENGTH, _RATE = "length(t - 1)", "rate(t - 1)"
_FIRST = by.fact("code: first length")
_GOES_ON, _ENDS = f"2*{_LENGTH} - (t + 1) > 0", f"2*{_LENGTH} - (t + 1) <= 0"
_PRICE = "(log(K)/eta + eta/8)"  # of a period, over the root of its length


def _after(proof: Proof, name: str, value: str, case: str) -> int:
    fact = by.fact(f"code: next {name.partition('(')[0]}")
    taken = by.branch(proof.checker.cited(fact).statement.right, case == _GOES_ON)
    return proof.step(f"{name} == {value} if {case}", "the update", fact, taken)


def _of_the_length(
    proof: Proof, statement: str, stays: Sequence[Citation] = (), doubles: Sequence[Citation] = ()
) -> Inference:
    """At the start of round t. The statement has {0} for the round that is over."""
    now, before = statement.format("t"), statement.format("(t - 1)")
    cases = (
        proof.step(
            f"{now} if {case} and {before}",
            reason,
            _after(proof, "length(t)", x, case),
            *more,
            inherits=False,
        )
        for case, x, reason, more in (
            (_GOES_ON, _LENGTH, "the length stays", stays),
            (_ENDS, f"2*{_LENGTH}", "the length doubles", doubles),
        )
    )
    return by.earlier(proof.induction(now, "in either case", [_FIRST], [by.cases(*cases)]))


def _unfinished(proof: Proof, positive: Inference) -> Inference:
    """A period ends in time because its length is an integer."""
    twice = proof.step("floor(y) >= 2*floor(x) if y >= 2*floor(x)", "an integer", opaque=["floor(x)"])
    doubled = by.at(twice, x=_LENGTH, y="length(t)")
    whole = _of_the_length(proof, "length({0}) <= floor(length({0}))", doubles=[doubled])
    room = proof.step("t + 2 <= 2*floor(x) if t + 1 < 2*floor(x)", "both are integers", opaque=["floor(x)"])
    return _of_the_length(proof, "{0} + 2 <= 2*length({0})", [whole, by.at(room, x=_LENGTH)], [positive])


def regret(proof: Proof) -> int:
    proof.let("rate(t)", "eta/sqrt(length(t))")
    positive = _of_the_length(proof, "length({0}) >= 1")
    weights = Weights(proof, "rate({})", positive)
    proof.let("R(t, i)", "sum_t(t, loss(t)) - L(t, i)")
    proof.let("spent(x)", f"{_PRICE}*(sqrt(x) - 1)*(sqrt(2) + 1)")
    proof.let(
        "over(t, i)",
        "R(t, i) + totals(t, i) + log(W(t)/K)/rate(t) - spent(length(t)) - (t + 1 - length(t))*rate(t)/8",
    )
    begun = _of_the_length(proof, "length({0}) <= {0} + 1")
    unfinished = _unfinished(proof, positive)

    so_far = f"R(t, i) + totals(t - 1, i) + c(t, i) + log(V(t)/K)/{_RATE}"
    bulky = [f"log(V(t)/K)/{_RATE}", f"log(W(t - 1)/K)/{_RATE}", f"spent({_LENGTH})"]
    played = proof.step(
        f"{so_far} <= over(t - 1, i) + spent({_LENGTH}) + (t + 1 - {_LENGTH})*{_RATE}/8",
        "add the round",
        weights.one_round(),
        by.axiom("last summand", x="loss(t)"),
        by.axiom("last summand", x="c(t, i)"),
        opaque=bulky,
    )
    price = proof.step(
        f"log(K)/{_RATE} + (t + 1 - {_LENGTH})*{_RATE}/8 <= {_PRICE}*sqrt({_LENGTH}) if eta > 0",
        "a period lasts no longer than its length",
        positive,
        unfinished,
    )
    closed = proof.step(
        f"R(t, i) <= over(t - 1, i) + spent({_LENGTH}) + {_PRICE}*sqrt({_LENGTH})",
        "if the period ended now",
        played,
        weights.one_arm(),
        price,
        opaque=[*bulky, _PRICE, _RATE],
    )

    line = "over(t, i) <= over(t - 1, i)"
    kept = (
        _after(proof, "totals(t, i)", "totals(t - 1, i) + c(t, i)", _GOES_ON),
        _after(proof, "length(t)", _LENGTH, _GOES_ON),
    )
    goes_on = proof.step(
        f"{line} if {_GOES_ON}",
        "the period goes on",
        positive,
        played,
        weights.kept(*kept),
        *kept,
        opaque=[_PRICE, "over(t - 1, i)"],
    )
    doubled = _after(proof, "length(t)", f"2*{_LENGTH}", _ENDS)
    zero = _after(proof, "totals(t, i)", "0", _ENDS)
    long = proof.step("length(t) >= 1", "it doubles", positive, doubled)
    paid = proof.step(
        f"spent(length(t)) == spent({_LENGTH}) + {_PRICE}*sqrt({_LENGTH}) if eta > 0",
        "a geometric series",
        positive,
        doubled,
    )
    ends = proof.step(
        f"{line} if {_ENDS}",
        "the period ends",
        long,
        closed,
        paid,
        doubled,
        zero,
        weights.fresh("t", zero, long),
        opaque=[_PRICE, "over(t - 1, i)", f"spent({_LENGTH})", "spent(length(t))", "log(W(t)/K)"],
    )
    start = by.fact("code: first totals")
    kept_up = proof.induction(
        "over(t, i) <= 0 if eta > 0",
        "whether or not the period ends",
        base=[
            *(by.axiom("empty sum", x=x) for x in ("loss(t)", "c(t, i)")),
            _FIRST,
            start,
            weights.fresh("0", start, _FIRST),
        ],
        step=[by.cases(goes_on, ends)],
        opaque=["over(t, i)", "over(t - 1, i)"],
    )
    bound = f"{_PRICE}*(sqrt(2*T) - 1)/(sqrt(2) - 1)"
    total = proof.step(
        f"spent(x) + {_PRICE}*sqrt(x) <= {bound} if eta > 0 and 1 <= x <= T",
        "the last period is no longer than T",
        proof.step(f"{_PRICE} >= 0 if eta > 0", "K >= 1"),
        opaque=[_PRICE],
    )
    each = proof.step(
        f"R(t, i) <= {bound}",
        "add up the periods",
        closed,
        by.earlier(kept_up),
        positive,
        begun,
        by.at(total, x=_LENGTH),
        opaque=[bound, "over(t - 1, i)", f"spent({_LENGTH})", f"{_PRICE}*sqrt({_LENGTH})"],
    )
    run = proof.step(f"R(T, i) <= {bound}", "after the last round", by.at(each, t="T"))
    best = against_the_best(proof, run, f"sum_t(T, loss(t)) - min_i(L(T, i)) <= {bound}")
    return proof.step(f"regret <= {bound}", "take expectations", best, *REGRET, opaque=[bound])
