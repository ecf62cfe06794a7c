"""The theorems that the library's files state. The tactic proves each, and reading them proves nothing."""

from functools import cache

from regretkit_reference.adversary import ADVERSARY_CLASSES
from regretkit_reference.algorithms import LIBRARY
from regretkit_reference.claim import Claim
from regretkit_reference.formula import parse, parse_comparison, parse_conditions
from regretkit_reference.formula.evaluation import is_plain
from regretkit_reference.formula.vocabulary import is_timed


@cache
def stated(name: str) -> tuple[Claim, ...]:
    """A parameter that a theorem gives no formula is constant."""
    return tuple(
        Claim(
            parse_comparison(fields["claim"]),
            parse_conditions(fields["given"]) if "given" in fields else (),
            name,
            adversary=fields.get("adversary", "adaptive"),
            parameters={key: parse(formula) for key, formula in fields.get("parameters", {}).items()},
        )
        for fields in LIBRARY.theorems(name)
    )


def stated_for(claim: Claim) -> list[Claim]:
    """Those that cover the claim's rule, parameters, adversaries and costs."""
    if claim.rule is None or claim.known_as is None or claim.costs not in ("unit", "binary"):
        return []
    return [each for each in stated(claim.known_as) if _covers(each, claim)]


def _covers(theorem: Claim, claim: Claim) -> bool:
    others = [formula for name, formula in claim.parameters.items() if name not in theorem.parameters]
    return (
        ADVERSARY_CLASSES.index(theorem.adversary) >= ADVERSARY_CLASSES.index(claim.adversary)
        and all(claim.parameters.get(name) == formula for name, formula in theorem.parameters.items())
        and all(is_plain(formula) and not is_timed(formula) for formula in others)
    )
