"""A finding in plain words, for the terminal and the page alike."""

import inspect
from collections.abc import Iterator
from fractions import Fraction

from regretkit.auditing.quantifiers import described_rule
from regretkit.auditing.result import Finding
from regretkit.auditing.tightness import PAID
from regretkit_proofs.witness import Refutation, Rival, Witness
from regretkit_reference.formula.terms import number_text
from regretkit_reference.numbers import Enclosure
from regretkit_search.points import described


def label(finding: Finding) -> str:
    return f"{finding.verdict}{' (statistical)' * (finding.basis == 'statistical')}"


def _apart(left: Enclosure, right: Enclosure) -> tuple[str, str]:
    """Both numbers, with enough digits to tell them apart."""
    for digits in (5, 10, 20, 40, 80):
        texts = left.decimal(digits), right.decimal(digits)
        if texts[0] != texts[1] or left == right:
            break
    return texts


def _failure(witness: Witness, refutation: Refutation) -> str:
    left, right, statement = refutation.left, refutation.right, witness.claim.statement
    if refutation.undefined:
        return f"the claim has no value, since {refutation.undefined}"
    if isinstance(witness.support, Rival) and witness.support.guarantee:
        rival = witness.support.guarantee.claim
        return f"{rival.tuned({})} is proved to keep {rival.statement}"
    if left is None or right is None:
        return "the claim is false"
    if witness.support and not isinstance(witness.support, Rival):
        paid, bound = (right, left) if statement.relation in (">", ">=") else (left, right)
        low, high = _apart(Enclosure(paid.lower, paid.lower), Enclosure(bound.upper, bound.upper))
        return f"{statement.ascending().left} is at least {low}, and the bound is {high}"
    texts = _apart(left, right)
    subject = "under minimax play " if witness.support else ""
    return f"{subject}the left side is {texts[0]}, and the right side {texts[1]}"


def counterexample(witness: Witness, refutation: Refutation) -> Iterator[str]:
    place = f"at {described(witness.values)}, " if witness.values else ""
    yield place + _failure(witness, refutation)
    if witness.learner and witness.claim.quantities() & PAID:
        yield f"the learner is {described_rule(witness.learner)}"
    if witness.instance and witness.instance.advice and not witness.support:
        yield "a tied vote goes to 1; under another tie rule, exchange 0 and 1 in the tied rounds"
    if witness.instance and hasattr(witness.instance, "name"):
        yield f"the adversary: {inspect.getdoc(witness.instance) or ''}".partition("\n\n")[0].rstrip(".")
    if refutation.runs:
        yield f"observed in {refutation.runs:,} runs of the implementation, each with a new seed"
    if refutation.error_probability:
        yield f"sampled: the chance that this verdict is wrong is at most {refutation.error_probability:.1g}"


def constant(finding: Finding) -> str | None:
    """How far the bound is from the truth."""
    if finding.factors is None:
        return None
    low, high = (_factor(each) for each in (finding.factors.necessary, finding.factors.sufficient))
    if finding.verdict == "proved":
        parts = [f"it still holds with the bound times {high}"] * (high not in (None, "1"))
        parts += [f"it fails with the bound times {low}"] * bool(low)
    else:
        parts = [f"the bound needs a factor above {low}"] * bool(low)
        parts += [f"with a factor of {high} it is proved" if high else "no constant factor is proved enough"]
    return "; ".join(parts) or None


def _factor(factor: Fraction | None) -> str | None:
    return None if factor is None else f"{int(factor):,}" if factor >= 10**4 else number_text(factor)


def remarks(finding: Finding) -> Iterator[str]:
    if finding.reason:
        yield finding.reason
    if finding.nearest:
        yield f"the search came to {finding.nearest} (an estimate)"
    if text := constant(finding):
        yield text
    if finding.vacuous and finding.verdict != "refuted":
        yield f"vacuous {finding.vacuous}"
    if finding.verdict != "refuted":
        yield from (f"searched: {search}" for search in finding.searches)
    if finding.entry.expect not in (None, finding.verdict):
        yield f"UNEXPECTED: the file expects {finding.entry.expect}"
