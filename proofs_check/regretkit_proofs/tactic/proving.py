"""From a claim about a rule to a derivation, or to remarks on why there is none."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from regretkit_proofs.drafting.proof import Proof, Stuck
from regretkit_proofs.kernel import Derivation
from regretkit_proofs.kernel.language import K
from regretkit_proofs.tactic.core.splitting import by_cases
from regretkit_proofs.tactic.core.terms import at_most
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, Workspace
from regretkit_proofs.tactic.game import ceilings, tunings
from regretkit_proofs.tactic.game.one_arm import with_one_arm
from regretkit_proofs.tactic.game.target import Target
from regretkit_proofs.tactic.notation import with_notation
from regretkit_proofs.tactic.pathwise import every_run, hints
from regretkit_proofs.tactic.setup import opening
from regretkit_proofs.tactic.setup.parameters import simple_conditions, vanishes_with_one_arm
from regretkit_proofs.tactic.strategies import Strategies
from regretkit_proofs.tactic.tails import tail_bounds
from regretkit_reference.claim import LOWER_BOUNDS, Claim
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime
from regretkit_reference.formula import Comparison, term
from regretkit_reference.formula.algebra import ZERO

SEVERAL = Comparison(K, ">=", term(2))


class Attempt(NamedTuple):
    derivation: Derivation | None = None  # for the kernel to check
    remarks: tuple[str, ...] = ()


def attempt(claim: Claim, budget: Budget) -> Attempt:
    if claim.algorithm in (None, *LOWER_BOUNDS):
        return Attempt()
    try:
        proof = Proof(claim, budget, {})
    except DEAD_ENDS as error:
        return Attempt(remarks=(f"the kernel cannot state the claim: {error}",))
    try:
        work = opening.opened(proof)
        reached = hints.reach(work, work.setting.goals[:-1])
    except OutOfTime:
        return Attempt()
    except DEAD_ENDS as error:
        return Attempt(
            remarks=(f"the rule and the claim were not shown to be defined in every run: {error}",)
        )
    with suppress(OutOfTime, *DEAD_ENDS):
        last = opening.restated(work, _whole_claim(work), work.setting.goals[-1].conditions)
        return Attempt(with_notation(proof.derivation(*reached, last)), _on_hints(work.remarks))
    rounds = [each for each in work.remarks if each.startswith(ceilings.ONE_ROUND)]
    rounds.sort(key=lambda each: ("; it fails" in each, each.index(";")))
    return Attempt(remarks=(*_on_hints(work.remarks), *rounds[:1]))


def _on_hints(remarks: Sequence[str]) -> tuple[str, ...]:
    return tuple(each for each in dict.fromkeys(remarks) if not each.startswith(ceilings.ONE_ROUND))


def _whole_claim(work: Workspace) -> CitedFact:
    def in_every_run(statement: Comparison) -> CitedFact:
        inner = work.assuming()
        inner.statement = statement
        return _claim(Target(inner))

    if (chance := tail_bounds.chance_in(work)) is not None:
        return tail_bounds.bounded_chance(work, chance, in_every_run)
    whole = Target(work)
    if tail_bounds.is_in_hindsight(whole) and not whole.follows(None):
        with suppress(*DEAD_ENDS):
            return tail_bounds.bounded_mean(whole)
    return _claim(whole)


def _claim(whole: Target) -> CitedFact:
    if whole.follows(None):
        with suppress(*DEAD_ENDS):
            return whole.concluded(whole.work)
    all_strategies = [Strategies(whole, hypotheses) for hypotheses in _hypotheses(whole)]
    if whole.averaged and whole.work.claim.game == "full" and not all_strategies[0].is_linear:
        with suppress(*DEAD_ENDS):  # so take expectations last
            return every_run.from_every_run(whole, _claim)
    for way in (
        Strategies.by_estimates,
        Strategies.by_guesses,
        Strategies.by_the_rest,
        Strategies.by_induction,
        Strategies.by_suggestions,
    ):
        for strategies in all_strategies:
            with suppress(*DEAD_ENDS):
                return _in_each_case(whole, whole.work, way(strategies), strategies.hypotheses)
    raise Stuck("no potential gives the claim")


def _hypotheses(whole: Target) -> Iterator[list[Comparison]]:
    """Conditions on the parameters that may be assumed, since the claim is plain where they fail."""
    work, points = whole.work, whole.points
    if whole.cost is None or not whole.arms:
        yield []
        return
    hard = whole.outcomes(None).broken(Comparison(whole.excess, whole.relation, ZERO))
    several = points.met(SEVERAL)
    candidates = [each for each in simple_conditions(work.proof) if each not in work.standing]
    free = [each for each in candidates if not (points.broken(each) & several).any()]
    first = [SEVERAL, *free] if free or vanishes_with_one_arm(work) else []
    more = [
        each for each in candidates if each not in free and not (points.broken(each) & hard & several).any()
    ]
    if not any((points.broken(each) & hard & several).any() for each in tunings.uncapped(work)):
        first += [each for each in tunings.uncapped(work) if not points.holds(each)]
    # A mixture that leaves nothing to the learner, or a rate of 0, is a case to itself in any proof.
    weak = {each.ascending() for each in work.standing}
    ends = [x for x in more if at_most(x.ascending().left, x.ascending().right) in weak]
    yield [*first, *ends]
    if rest := [each for each in more if each not in (*first, *ends)]:
        yield [*first, *ends, *rest]
    if ends:  # the claim may be too hard at such an end without a potential
        yield first


def _in_each_case(
    whole: Target, work: Workspace, fact: CitedFact, hypotheses: Sequence[Comparison]
) -> CitedFact:
    """Be rid of the fact's hypotheses: prove each, or show the claim where it fails."""
    work = work.assuming(*whole.premises)
    used = [each for each in hypotheses if each in (*fact.conditions, SEVERAL, *tunings.uncapped(work))]
    if not any(each in fact.conditions for each in used):
        return work.settled(fact)
    case, *rest = used
    if whole.points.where([each for each in work.standing if each not in whole.premises]).holds(case):
        return _in_each_case(whole, work, fact, rest)

    def side(inner: Workspace) -> CitedFact:
        if case in inner.standing:
            return _in_each_case(whole, inner, fact, rest)
        return with_one_arm(whole, inner) if case == SEVERAL else whole.concluded(inner)

    return by_cases(work, case, side)
