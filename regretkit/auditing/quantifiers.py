"""What a claim ranges over, in words, so that its author can see whether it is the claim that was meant."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretkit_reference.algorithms import Rule, library_name
from regretkit_reference.algorithms.reading import PHASES
from regretkit_reference.claim import EVERY, LOWER_BOUNDS, QUANTITIES, Claim
from regretkit_reference.claim.form import calls_of, names_a_draw
from regretkit_reference.claim.ties import tied_to_costs, tied_to_learner, untied
from regretkit_reference.formula import Comparison, Symbol
from regretkit_reference.formula.algebra import distinct_parts
from regretkit_reference.formula.vocabulary import LOSS, is_vector

# Words, and formulas that a page may typeset.
Phrase = Iterator[str | Comparison]

_COSTS = {
    "unit": "costs in [0, 1]",
    "binary": "costs of 0 or 1",
    "signed": "costs in [-1, 1]",
    "nonnegative": "costs >= 0",
    "real": "any real costs",
}


def in_words(claim: Claim, implementation: str | None = None) -> str:
    return "".join(map(str, quantifiers(claim, implementation)))


def quantifiers(claim: Claim, implementation: str | None = None, written_out: bool = True) -> Phrase:
    """In the order in which they bind: the variables, then the learner, then the adversary.

    A rule that is not the library's is `written_out`, unless it is shown elsewhere.
    """
    yield from _variables(claim)
    if claim.algorithm is not None:
        yield from _learner(claim, implementation, written_out)
    if claim.quantities():
        yield from _adversary(claim)


def _variables(claim: Claim) -> Phrase:
    reals = sorted({*claim.variables, *claim.definitions} - {*claim.integers, *claim.parameters})
    ranges = ["all integers K, T >= 1"] if claim.integers else []
    if reals:
        ranges.append(f"all real {', '.join(reals)}")
    for name in claim.free_vectors:
        within = " and ".join(map(str, claim.range_of(name)))
        ranges.append(f"every vector {name}" + f" (where {within})" * bool(within))
    yield f"for {' and '.join(ranges)}" if ranges else "between constants"
    # A reader might take the range of a free parameter to be wider than it is.
    implied = [each for each in claim.assumptions if each.symbols() <= set(claim.free_parameters)]
    given = [each for each in claim.given if not claim.quantities(each)]
    implied = [each for each in implied if not any(_narrows(other, each) for other in given)]
    yield from _listed(" with ", list({each.ascending(): each for each in implied + given}.values()))


def _narrows(strict: Comparison, loose: Comparison) -> bool:
    """As 0 < eta does eta >= 0."""
    return (
        strict.ascending().relation == "<" and replace(strict.ascending(), relation="<=") == loose.ascending()
    )


def described_rule(rule: Rule) -> str:
    """A name stands for the library's formulas alone. Any other rule is written out."""
    if library_name(rule) == rule.name:
        return rule.name
    phases = (
        f"{phase} {', '.join(map(str, getattr(rule, phase)))}" for phase in PHASES if getattr(rule, phase)
    )
    return f"the rule {rule} ({'; '.join(phases)})"


def _learner(claim: Claim, implementation: str | None, written_out: bool) -> Phrase:
    learner = claim.algorithm if claim.rule is None or not written_out else described_rule(claim.rule)
    if learner in (EVERY, *LOWER_BOUNDS):
        kind = "deterministic learner" if learner == "any-deterministic" else "learner"
        learner = f"every {kind} of the {claim.game} game"
    yield f"; for {implementation or learner}"
    if claim.free_parameters:
        yield f", run at that {' and '.join(claim.free_parameters)}"
    tuning = [Comparison(Symbol(name), "==", formula) for name, formula in claim.parameters.items()]
    yield from _listed(" with ", tuning)


def _adversary(claim: Claim) -> Phrase:
    moves = "0/1 advice" if claim.game == "advice" else _COSTS[claim.costs]
    if claim.algorithm in LOWER_BOUNDS:
        yield f"; against some adversary ({claim.adversary}, {moves}), chosen for that learner"
    elif claim.form.every_table:
        yield f"; on every table ({moves})"
    else:
        yield f"; against every adversary ({claim.adversary}, {moves})"
    yield ", for every arm i" * claim.form.each_arm
    yield ", for every distribution u" * claim.form.each_distribution
    premises = [each for each in claim.given if claim.quantities(each)]
    yield from _listed(
        " where " if claim.form.each_arm or claim.form.every_table else " under which ", premises
    )
    if not claim.form.each_arm and any(is_vector(each.as_term()) for each in premises):
        yield ", at every arm i"
    if "least_gap" in claim.quantities():
        yield ", if some gap is positive"


def _listed(opening: str, formulas: Sequence[Comparison]) -> Phrase:
    for index, formula in enumerate(formulas):
        yield " and " if index else opening
        yield formula


def untied_remarks(claim: Claim) -> Iterator[str]:
    """A name such as `gap` means nothing to the kit, whatever it meant to the claim's author."""
    if claim.algorithm is None:
        for name in sorted(claim.variables.intersection(QUANTITIES)):
            yield f"nothing ties {name} to a game: with no algorithm, it is a real variable like any other"
        return
    stated = claim.statement.symbols() & claim.own_variables
    for name in sorted(untied(claim) | (stated - tied_to_costs(claim))):
        learner = "" if name in tied_to_learner(claim) else " or to the learner"
        yield (
            f"nothing ties {name} to the game's costs{learner}: it takes every value that the assumptions "
            "allow, whatever the adversary plays"
        )


def drawn_remarks(claim: Claim) -> Iterator[str]:
    """In a probability, an author may have meant the costs of the arms that were drawn."""
    events = () if claim.game in (None, "advice") else calls_of(["P"], claim.form.terms)
    if LOSS in distinct_parts(*events) and not names_a_draw(events):
        yield "inside P, a round costs the learner its mean under p; for the costs drawn, write sum_t(seen)"


def tuning_remarks(claim: Claim) -> Iterator[str]:
    """An author who never names a parameter may have meant its default."""
    spoken = frozenset[str]().union(*(each.symbols() for each in (claim.statement, *claim.given)))
    for name, usual in claim.usual_values.items():
        if name not in spoken:
            yield (
                f"{name} has no formula here, so the claim is for every {name}, not just its default; "
                f'for that, put {name} = "{usual}" below [parameters]'
            )
