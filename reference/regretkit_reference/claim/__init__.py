"""Claims: their language, what each one means, and a rule that keeps the sums that a claim speaks of."""

from regretkit_reference.claim.form import Form, Hints, Lemma
from regretkit_reference.claim.language import (
    COMPARATOR,
    COST_RANGES,
    MEANS,
    NEXT,
    PREVIOUS,
    QUANTITIES,
    CostRange,
    read_comparison,
    read_conditions,
    read_term,
)
from regretkit_reference.claim.statement import EVERY, LOWER_BOUNDS, SIZES, Basis, Claim, Verdict
from regretkit_reference.claim.watching import Watched, watched

__all__ = [
    "COMPARATOR",
    "COST_RANGES",
    "EVERY",
    "LOWER_BOUNDS",
    "MEANS",
    "NEXT",
    "PREVIOUS",
    "QUANTITIES",
    "SIZES",
    "Basis",
    "Claim",
    "CostRange",
    "Form",
    "Hints",
    "Lemma",
    "Verdict",
    "Watched",
    "read_comparison",
    "read_conditions",
    "read_term",
    "watched",
]
