"""Proof files: a derivation as JSON, with its formulas as text."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import msgspec

from regretkit.formats import documents
from regretkit.formats.claims import ClaimData
from regretkit.formats.files import FilePath
from regretkit_proofs.kernel.derivation import (
    Abbreviation,
    Citation,
    Derivation,
    Inference,
    ProofStep,
    RuleName,
)
from regretkit_proofs.kernel.language import read_conditions, read_term
from regretkit_proofs.kernel.real import Certificate
from regretkit_reference.errors import InputError, arising_in
from regretkit_reference.formula import Call, Comparison, Symbol, Term

KIND = "proof"


class _Inference(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    rule: RuleName
    name: str = ""
    premises: list["int | _Inference"] = []
    terms: dict[str, str] = {}


class _Step(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    statement: str
    reason: str
    assuming: list[str] = []
    citations: list[int | _Inference] = []
    opaque: list[str] = []
    certificates: tuple[Certificate, ...] = ()


class ProofData(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    claim: ClaimData
    example: dict[str, Fraction] | None = None  # a point that meets the assumptions
    notation: dict[str, str] = {}
    adversary: dict[str, str] = {}
    steps: list[_Step]

    @classmethod
    def of(cls, derivation: Derivation) -> "ProofData":
        notation = {
            f"{name}({', '.join(x.parameters)})": str(x.body) for name, x in derivation.notation.items()
        }
        steps = list(map(_stored_step, derivation.steps))
        claim = ClaimData.of(derivation.claim)
        return cls(claim=claim, notation=notation, adversary=_texts(derivation.adversary), steps=steps)

    def derivation(self) -> Derivation:
        notation = dict(_abbreviation(use, body) for use, body in self.notation.items())
        steps = tuple(_step(number, step) for number, step in enumerate(self.steps, start=1))
        return Derivation(self.claim.claim(), steps, notation, _terms(self.adversary))


def write_proof(path: FilePath, derivation: Derivation, example: dict[str, Fraction] | None = None) -> None:
    documents.write(path, KIND, msgspec.structs.replace(ProofData.of(derivation), example=example))


def drop_solver_settings(document: documents.Document) -> None:
    """Version 1 told z3 how to check each polynomial step."""
    pending: list[object] = [document.data] if document.version == 1 else []
    while pending:
        match pending.pop():
            case {"rule": "polynomial"} as step if isinstance(step, dict):
                step.pop("digits", None)
                step.pop("whole", None)
            case dict(fields):
                pending += fields.values()
            case list(items):
                pending += items


def proof_in(document: documents.Document) -> Derivation:
    """As it is written: one of version 1 has yet to be upgraded."""
    drop_solver_settings(document)
    data = document.body(ProofData)
    try:
        with arising_in(document.path):
            return data.derivation()
    except RecursionError:
        raise InputError(f"{document.path} is nested too deeply") from None


def example_in(document: documents.Document) -> dict[str, Fraction] | None:
    return document.body(ProofData).example


def _texts(terms: Mapping[str, Term]) -> dict[str, str]:
    return {name: str(value) for name, value in terms.items()}


def _terms(texts: Mapping[str, str]) -> dict[str, Term]:
    return {name: read_term(text) for name, text in texts.items()}


def _stored(citations: Sequence[Citation]) -> list[int | _Inference]:
    return [
        x if isinstance(x, int) else _Inference(x.rule, x.name, _stored(x.premises), _texts(x.terms))
        for x in citations
    ]


def _citations(stored: Sequence[int | _Inference]) -> tuple[Citation, ...]:
    return tuple(
        x if isinstance(x, int) else Inference(x.rule, x.name, _citations(x.premises), _terms(x.terms))
        for x in stored
    )


def _comparison(text: str) -> Comparison:
    first, *others = read_conditions(text)
    if others:
        raise InputError(f"{text!r} makes more than one comparison")
    return first


def _stored_step(step: ProofStep) -> _Step:
    assuming, opaque = list(map(str, step.assuming)), list(map(str, step.opaque))
    return _Step(
        str(step.statement), step.reason, assuming, _stored(step.citations), opaque, step.certificates
    )


def _step(number: int, step: _Step) -> ProofStep:
    with arising_in(f"step {number}"):
        statement, assuming = _comparison(step.statement), tuple(map(_comparison, step.assuming))
        citations, opaque = _citations(step.citations), tuple(map(read_term, step.opaque))
        return ProofStep(statement, step.reason, citations, assuming, opaque, step.certificates)


def _abbreviation(use: str, body: str) -> tuple[str, Abbreviation]:
    pattern = read_term(use)
    if not (isinstance(pattern, Call) and all(isinstance(each, Symbol) for each in pattern.arguments)):
        raise InputError(f"the notation {use!r} should be a name with parameters, such as W(t)")
    return pattern.function, Abbreviation(tuple(map(str, pattern.arguments)), read_term(body))
