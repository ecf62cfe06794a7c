"""A finding in plain words, for the terminal and the page alike."""

import inspect
from collections.abc import Iterator
from fractions import Fraction

from regretkit.auditing.quantifiers import described_rule
from regretkit.auditing.result import Finding
from regretkit.reports.instance_rows import listed
from regretkit_proofs.witness import Refutation, Rival, Witness
from regretkit_reference.formula.algebra import distinct_parts
from regretkit_reference.formula.terms import number_text
from regretkit_reference.formula.vocabulary import COST
from regretkit_reference.numbers import Enclosure
from regretkit_reference.strategies.coins import Coins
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
        over = left.lower > right.lower
        ends = (left.lower, right.upper) if over else (left.upper, right.lower)
        shown, bound = _apart(*(Enclosure(end, end) for end in ends))
        subject = str(statement.left) if len(str(statement.left)) <= 40 else "the left side"
        loose = right.width > 1e-6 * abs(right.upper)
        other = f"the right side at {'most' if over else 'least'}" if loose else "the bound is"
        return f"{subject} is at {'least' if over else 'most'} {shown}, and {other} {bound}"
    texts = _apart(left, right)
    subject = "under minimax play " if witness.support else ""
    return f"{subject}the left side is {texts[0]}, and the right side {texts[1]}"


def counterexample(witness: Witness, refutation: Refutation, verbose: bool = True) -> Iterator[str]:
    claim, instance = witness.claim, witness.instance
    place = [described(witness.values)] if witness.values else []
    place += [] if witness.arm is None else [f"i = {witness.arm}"]
    place += [f"u = ({listed(witness.comparator)})"] if witness.comparator else []
    place += [f"{name}(i) = ({x})" for name, x in witness.vectors.items()]
    yield f"at {', '.join(place)}, " * bool(place) + _failure(witness, refutation)
    inner = claim.quantities(claim.statement) - {str(claim.goal.left), str(claim.goal.right)}
    parts = [f"{name} = {x.decimal(5)}" for name, x in refutation.quantities.items() if name in inner]
    if parts and (verbose or not claim.is_classic):
        yield f"in that game {', '.join(parts)}"
    if witness.learner and not claim.meanings().of_a_round.isdisjoint(
        {*distinct_parts(*claim.form.terms)} - {COST}
    ):
        yield f"the learner is {described_rule(witness.learner)}"
    if verbose and instance and instance.advice and not witness.support:
        yield "a tied vote goes to 1; under another tie rule, exchange 0 and 1 in the tied rounds"
    if instance and hasattr(instance, "name") and not (isinstance(instance, Coins) and not instance.hidden):
        yield f"the adversary: {inspect.getdoc(instance) or ''}".partition("\n\n")[0].rstrip(".")
    if refutation.runs:
        yield f"observed in {refutation.runs:,} runs of the implementation, each with a new seed"
    if refutation.error_probability:
        yield f"sampled: the chance that this verdict is wrong is at most {refutation.error_probability:.1g}"


def constant(finding: Finding) -> str | None:
    """How far the bound is from the truth."""
    if finding.factors is None:
        return None
    low, high = (_factor(each) for each in (finding.factors.necessary, finding.factors.sufficient))
    if finding.verdict != "refuted":
        parts = [f"it still holds with the bound times {high}"] * (high not in (None, "1"))
        parts += [f"it fails with the bound times {low}"] * bool(low)
    else:
        # Where the gap widens, the largest factor seen says only how far the search went.
        parts = [f"the bound needs a factor above {low}"] * bool(low and (high or not finding.growth))
        parts += [f"with a factor of {high} it is proved"] * bool(high)
    return "; ".join(parts) or None


def _factor(factor: Fraction | None) -> str | None:
    return None if factor is None else f"{int(factor):,}" if factor >= 10**4 else number_text(factor)


def remarks(finding: Finding, verbose: bool = True) -> Iterator[str]:
    if finding.reason:
        yield finding.reason
    if not finding.refutation:
        yield from (f"prover: {remark}" for remark in finding.prover_remarks)
    if finding.growth:
        yield str(finding.growth)
    if finding.nearest and not finding.refutation:
        yield f"the search came to {finding.nearest} (an estimate)"
    if text := constant(finding):
        yield text
    if finding.vacuous and not finding.refutation and (verbose or finding.vacuous.startswith("at every")):
        yield f"vacuous {finding.vacuous}"
    if verbose or finding.verdict == "undecided":
        yield from (f"searched: {search}" for search in finding.searches)
    if finding.entry.expect not in (None, finding.verdict):
        yield "UNEXPECTED: " * (finding.verdict != "undecided") + f"the file expects {finding.entry.expect}"
