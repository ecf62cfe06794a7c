"""Witness files."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import msgspec

from regretkit.formats import documents, instances
from regretkit.formats.blocks import MAX_DENOMINATOR_BITS, common_denominator
from regretkit.formats.claims import ClaimData
from regretkit.formats.files import FilePath
from regretkit.formats.numerals import MAX_DIGITS, quoted
from regretkit.formats.proof import ProofData, drop_solver_settings
from regretkit_proofs.witness import Observed, Resampled, Rival, Sampled, Witness
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Rule, fields_of, read_rule, rule_named
from regretkit_reference.algorithms.reading import read_formula
from regretkit_reference.errors import InputError, arising_in
from regretkit_reference.instance import Independent, Mixture, Table
from regretkit_reference.strategies.coins import Coins

KIND = "witness"


class _Rival(msgspec.Struct, forbid_unknown_fields=True):
    guarantee: ProofData | None

    def rival(self) -> Rival:
        return Rival(None if self.guarantee is None else self.guarantee.derivation())


class _Witness(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    claim: ClaimData
    values: dict[str, Fraction]
    instance: dict[str, Any] | None = None
    learner: str | dict[str, Any] | None = None  # a rule; in version 1, its name
    sampled: Sampled | None = None
    observed: Observed | None = None
    rival: _Rival | None = None
    resampled: Resampled | None = None
    arm: int | None = None
    vectors: dict[str, str] = {}
    comparator: tuple[Fraction, ...] | None = None


def write_witness(path: FilePath, witness: Witness) -> None:
    instance = None if witness.instance is None else instances.to_data(witness.instance)
    learner = None if witness.learner is None else fields_of(witness.learner)
    data = _Witness(ClaimData.of(witness.claim), dict(witness.values), instance, learner)
    data.arm, data.comparator = witness.arm, witness.comparator
    data.vectors = {name: str(formula) for name, formula in witness.vectors.items()}
    match witness.support:
        case Resampled():
            data.resampled = witness.support
        case Sampled():
            data.sampled = witness.support
        case Observed():
            data.observed = witness.support
        case Rival(guarantee):
            data.rival = _Rival(None if guarantee is None else ProofData.of(guarantee))
    documents.write(path, KIND, data)


def witness_in(document: documents.Document) -> Witness:
    if "rival" in document.data:
        drop_solver_settings(document)
    data = document.body(_Witness)
    with arising_in(document.path):
        instance = None if data.instance is None else instances.from_data(data.instance)
        _check_lengths(data.values, instance, data.comparator or ())
        rival = None if data.rival is None else data.rival.rival()
        supports = [part for part in (data.sampled, data.resampled, data.observed, rival) if part]
        if len(supports) > 1:
            raise InputError("only one of sampled, resampled, observed and rival may be given")
        learner = None if data.learner is None else _rule(data.learner)
        return Witness(
            data.claim.claim(),
            data.values,
            instance,
            next(iter(supports), None),
            learner,
            data.arm,
            data.comparator,
            {name: read_formula(formula) for name, formula in data.vectors.items()},
        )


def _rule(stored: str | dict[str, Any]) -> Rule:
    return rule_named(stored) if isinstance(stored, str) else read_rule(stored, "its own rule")


def _check_lengths(
    values: dict[str, Fraction], instance: Adversary | None, comparator: Iterable[Fraction]
) -> None:
    """No budget can interrupt one sum of very long fractions."""
    for name, value in values.items():
        if max(abs(value.numerator), value.denominator) > 10**MAX_DIGITS:
            raise InputError(f"the value of {quoted(name)} is past the limit of {MAX_DIGITS:,} digits")
    denominators = _denominators(instance) | {share.denominator for share in comparator}
    if common_denominator(denominators).bit_length() > MAX_DENOMINATOR_BITS:
        raise InputError("the costs have too long a common denominator")


def _denominators(instance: Adversary | None) -> set[int]:
    match instance:
        case Table():
            return {block.denominator for block in instance.blocks}
        case Mixture():
            return {each for _, table in instance.parts for each in _denominators(table)}
        case Independent():
            return {cost.denominator for _, row in instance.rows for cost in row}
        case Coins():
            return {mean.denominator for mean in instance.means}
    return set()
