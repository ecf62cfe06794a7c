"""The real inequalities that many steps use."""

from regretkit_proofs.tactic.core.workspace import CitedFact, Workspace
from regretkit_reference.formula import Term


def log_increases(work: Workspace, low: Term, high: Term) -> CitedFact:
    return work.textbook("log(x) <= log(y) if 0 < x <= y", "log is increasing", x=low, y=high)


def log_below_tangent(work: Workspace, x: Term) -> CitedFact:
    return work.textbook("log(x) <= x - 1 if x > 0", "log lies below its tangent", x=x)


def exp_above_tangent(work: Workspace, x: Term) -> CitedFact:
    return work.textbook("exp(x) >= 1 + x", "exp lies above its tangent", x=x)


def log_at_most(work: Workspace, x: Term, exponent: Term) -> CitedFact:
    """From x <= exp(exponent)."""
    return work.textbook("log(z) <= y if 0 < z <= exp(y)", "log is increasing", z=x, y=exponent)
