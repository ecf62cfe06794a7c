"""A witness is plain data that anyone may have written. A refutation is what the checker made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from regretkit_proofs.kernel import Derivation
from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Rule
from regretkit_reference.claim import Basis, Claim
from regretkit_reference.formula import Term
from regretkit_reference.games.sampling import Notion
from regretkit_reference.numbers import Enclosure


@dataclass(frozen=True)
class Sampled:
    """How to repeat the test that shows `quantity` to be above `threshold`."""

    quantity: Notion
    threshold: Fraction
    seed: int
    runs: int
    error_probability: float


@dataclass(frozen=True)
class Resampled:
    """How to sample every E and P of a claim afresh, until the claim is false wherever they may lie."""

    seed: int
    runs: int  # about as many as that takes
    error_probability: float


@dataclass(frozen=True)
class Observed:
    """How to repeat the test on someone's own code. What it once paid is no evidence, and is not kept."""

    implementation: str
    seed: int
    error_probability: float
    runs: int = 0  # that the test took


@dataclass(frozen=True)
class Rival:
    """A learner that beats a lower bound: one with a proved guarantee, or with None the minimax learner."""

    guarantee: Derivation | None = None


@dataclass(frozen=True)
class Witness:
    claim: Claim
    values: Mapping[str, Fraction]
    instance: Adversary | None = None
    support: Sampled | Resampled | Observed | Rival | None = None
    learner: Rule | None = None  # for a claim about every learner: an algorithm, at its default tuning
    arm: int | None = None  # i, for a claim about every arm
    comparator: tuple[Fraction, ...] | None = None  # u, for a claim about every distribution
    vectors: Mapping[str, Term] = field(default_factory=dict)  # a formula in i and K for each free one


@dataclass(frozen=True)
class Refutation:
    left: Enclosure | None = None
    right: Enclosure | None = None
    quantities: Mapping[str, Enclosure] = field(default_factory=dict)
    undefined: str | None = None  # why the claim has no value here
    error_probability: float | None = None
    runs: int | None = None  # of someone's own code

    @property
    def basis(self) -> Basis:
        return "certified" if self.error_probability is None else "statistical"
