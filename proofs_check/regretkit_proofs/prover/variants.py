"""Functions with the sign of a goal's gap, chosen so that their derivatives are simpler."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from regretkit_proofs.kernel.real.normal_form import Polynomial, Ratio
from regretkit_proofs.kernel.real.sequent import Rejected
from regretkit_proofs.prover.forms import atoms
from regretkit_proofs.prover.situation import Situation, View, at_least_zero
from regretkit_proofs.prover.solving import roots
from regretkit_reference.formula import Term

Difficulty = tuple[int, int]  # how many transcendental atoms decide the sign, and in how many terms


def difficulty(view: View, ratio: Ratio) -> Difficulty:
    odd = [factor for factor, count in view.factors(ratio)[1] if count > 0 and count % 2 and len(factor) > 1]
    hard = [factor for factor in odd if atoms(view.expanded(factor)) and not _plainly_positive(view, factor)]
    kinds = {
        part for factor in hard for index in view.present(factor) for part in atoms(view.atom_term(index))
    }
    return len(kinds), sum(map(len, hard or odd))


def _plainly_positive(view: View, factor: Polynomial) -> bool:
    return min(factor.coeffs()) > 0 and all(view.atoms[index].kind == "exp" for index in view.present(factor))


@dataclass
class Variant:
    at: Situation
    name: str  # of the variable that moves
    ratio: Ratio
    slope: Ratio

    @cached_property
    def value(self) -> Term:
        return self.at.view.term(self.ratio)

    @cached_property
    def slope_term(self) -> Term:
        return self.at.view.term(self.slope)

    @cached_property
    def bend(self) -> Ratio:
        """Minus the second derivative."""
        return self.at.view.slope(self.slope, self.name).times(-1)

    @cached_property
    def difficulty(self) -> Difficulty:
        self.at.region.budget.check()
        return difficulty(self.at.view, self.slope)

    @cached_property
    def turning_points(self) -> list[Term]:
        found = [root for p in self.at.view.zeros(self.slope) for root in roots(self.at.view, p, self.name)]
        return [root for root in dict.fromkeys(found) if self.at.region.defined(root)]


def _multiples(at: Situation, name: str) -> Iterator[Ratio]:
    """The gap; its core; and the core over a coefficient, so that differentiating removes an atom."""
    view, core = at.view, at.core
    yield view.ratios[0]
    yield core
    moving = view.moving(core.top, name)
    exps = [index for index in moving if view.atoms[index].kind == "exp"]
    divisors = []
    for index in moving if len(exps) < 4 else ():
        found = view.coefficients(core.top, index)
        leading = found[max(found)]
        divisors += (
            [found[min(found)], leading * view.generators[index] ** max(found)]
            if index in exps
            else [leading]
        )
    divisors += [view.algebra.ring.term(1, key) for key in view.grouped(core.top, exps)][:4]
    for divisor in divisors:
        ratio = core
        for factor, count in divisor.factor()[1]:
            if view.moving(factor, name):
                ratio *= view.of(factor * (view.sign(factor) or 1)) ** -int(count)
        if at.region.plausible(at_least_zero(view.term(core * ratio**-1), strict=True)):
            yield ratio


def variants(at: Situation) -> list[Variant]:
    """Those whose derivatives are simplest come first."""
    if at.variants is None:
        found: list[Variant] = []
        for name in at.names:
            at.region.budget.check()
            seen: list[Ratio] = []
            try:
                for ratio in _multiples(at, name):
                    if all((ratio * other**-1).constant is None for other in seen):
                        seen.append(ratio)
                        found.append(Variant(at, name, ratio, at.view.slope(ratio, name)))
            except Rejected:  # it has no derivative, or one too large
                continue
        at.variants = sorted(found, key=lambda variant: variant.difficulty)
    return at.variants


def closing(at: Situation) -> list[Variant]:
    """Those whose derivative has an algebraic sign."""
    return [variant for variant in variants(at) if not variant.difficulty[0]]


def easing(at: Situation) -> list[Variant]:
    """The others whose derivative is no harder than the goal."""
    kinds, terms = difficulty(at.view, at.core)
    return [variant for variant in variants(at) if (1, 0) <= variant.difficulty <= (kinds, terms + 1)]


def others(at: Situation) -> list[Variant]:
    return variants(at)[len(closing(at)) + len(easing(at)) :]
