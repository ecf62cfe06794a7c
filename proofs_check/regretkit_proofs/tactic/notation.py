"""Notation for the terms that a derivation treats as atoms, so that a person can read it."""

from dataclasses import replace
from itertools import count

from regretkit_proofs.kernel.derivation import Abbreviation, Citation, Derivation, Inference
from regretkit_proofs.kernel.language import F, free, mapped
from regretkit_proofs.tactic.core.terms import is_call, is_named
from regretkit_reference.formula import Call, Symbol, Term, call
from regretkit_reference.formula.algebra import rewritten

LONG = 30  # characters, from which a term gets a name


def with_notation(derivation: Derivation) -> Derivation:
    """The kernel writes each abbreviation out again, so the certificates stay as they are."""
    notation: dict[str, Abbreviation] = {}
    uses: dict[Term, Term] = {}
    written = " ".join(str(each.statement) for each in derivation.steps) + str(
        derivation.claim.rule and derivation.claim.rule.behaviour
    )

    def abbreviated(x: Call) -> Term:
        if (
            x not in uses
            and (is_named(x) or is_call(x, "argmin_i", "level_i", "when"))
            and len(str(x)) > LONG
        ):
            parameters = tuple(name for name in "ti" if name in free(x)) or ("T",)
            letter = "a" if is_call(x, "argmin_i") else "f"
            name = next(
                each for n in count(1) if (each := f"{letter}{n}") not in notation and each not in written
            )
            notation[name], uses[x] = Abbreviation(parameters, x), call(name, *map(Symbol, parameters))
        return uses.get(x, x)

    def short(x: F) -> F:
        return mapped(x, lambda side: rewritten(side, abbreviated))

    def cited(citation: Citation) -> Citation:
        if not isinstance(citation, Inference):
            return citation
        terms = {name: short(x) for name, x in citation.terms.items()}
        return replace(citation, premises=tuple(map(cited, citation.premises)), terms=terms)

    steps = tuple(
        replace(
            step,
            statement=short(step.statement),
            assuming=tuple(map(short, step.assuming)),
            citations=tuple(map(cited, step.citations)),
        )
        for step in derivation.steps
    )
    return replace(derivation, steps=steps, notation=notation)
