"""A proof about one of the library's rules serves for a rule that only calls its variables otherwise."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regretkit_proofs.kernel.derivation import Abbreviation, Citation, Derivation
from regretkit_proofs.kernel.language import mapped
from regretkit_proofs.kernel.setting import setting_of
from regretkit_reference.algorithms.library import LIBRARY
from regretkit_reference.algorithms.rule import Assignment, Rule
from regretkit_reference.claim import Claim, Hints
from regretkit_reference.errors import InputError
from regretkit_reference.formula import Call, Term
from regretkit_reference.formula.algebra import replaced, rewritten


def in_the_librarys_names(claim: Claim, prover: Callable[[Claim], Derivation | None]) -> Derivation | None:
    """What the prover finds for the claim, or for the same claim about the library's rule."""
    same = _about_the_library(claim)
    if same is None:
        return prover(claim)
    found = prover(same)
    if found is None:
        return None
    theirs, ours = map(_processes, (same, claim))
    names = {name: f"{name}_" for name in found.notation if name in ours}
    names |= dict(zip(theirs, ours, strict=True))
    return _renamed(replace(found, claim=claim), names)


def _about_the_library(claim: Claim) -> Claim | None:
    if claim.rule is None or claim.known_as is not None:
        return None
    for other in LIBRARY.values():
        names = dict(zip(_variables(claim.rule), _variables(other), strict=False))
        start, play, update = (
            tuple(Assignment(*(replaced(x, names) for x in each)) for each in phase)
            for phase in (claim.rule.start, claim.rule.play, claim.rule.update)
        )
        rule = replace(claim.rule, start=start, play=play, update=update)
        if len(names) == len(_variables(claim.rule)) and rule.behaviour == other.behaviour:
            statement, *given = (
                mapped(each, partial(replaced, values=names)) for each in (claim.statement, *claim.given)
            )
            with suppress(InputError):  # a variable of the claim's own may have one of those names
                return replace(claim, rule=rule, statement=statement, given=tuple(given), hints=Hints())
    return None


def _processes(claim: Claim) -> list[str]:
    code = setting_of(claim, {}).recurrences
    return list(code.arities) if code else []


def _variables(rule: Rule) -> list[Term]:
    return list(dict.fromkeys(each.target for each in (*rule.start, *rule.play, *rule.update)))


def _renamed(derivation: Derivation, names: Mapping[str, str]) -> Derivation:
    """A certificate numbers its unknowns, and so it stays as it is."""

    def term(x: Term) -> Term:
        return rewritten(x, lambda part: Call(names.get(part.function, part.function), part.arguments))

    def cited(citation: Citation) -> Citation:
        if isinstance(citation, int):
            return citation
        label, _, name = citation.name.rpartition(" ")
        return replace(
            citation,
            name=f"{label} {names.get(name, name)}" if label.startswith("code: ") else citation.name,
            premises=tuple(map(cited, citation.premises)),
            terms={key: term(x) for key, x in citation.terms.items()},
        )

    steps = (
        replace(
            step,
            statement=mapped(step.statement, term),
            citations=tuple(map(cited, step.citations)),
            assuming=tuple(mapped(each, term) for each in step.assuming),
            opaque=tuple(map(term, step.opaque)),
        )
        for step in derivation.steps
    )
    notation = {
        names.get(name, name): Abbreviation(each.parameters, term(each.body))
        for name, each in derivation.notation.items()
    }
    return replace(derivation, steps=tuple(steps), notation=notation)
