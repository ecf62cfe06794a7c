"""The search for a certificate. Tactics propose plans, samples weed them out, and each round tries harder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from msgspec.structs import replace

from regretkit_proofs.kernel.real import Rejected, Step
from regretkit_proofs.kernel.real.rules import MAX_PIECES, Bisection
from regretkit_proofs.kernel.real.sequent import Sequent
from regretkit_proofs.prover.forms import atoms
from regretkit_proofs.prover.polynomials import Question
from regretkit_proofs.prover.region import Region
from regretkit_proofs.prover.situation import ProofPlan, Situation, Tactic
from regretkit_proofs.prover.tactics import FINAL, tactics
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError

Item = Sequent | tuple[Step, Sequent]  # still open, or with its step chosen
ROUNDS = 20
MAX_DEPTH = 40
MAX_WORK = 5_000_000  # in z3's own units, which do not depend on the machine's speed
MAX_SIZE = 1500  # of a goal, in operations
# A plan is no good, or a term has outgrown the checker's limits or Python's stack.
DEAD_ENDS = (Rejected, InputError, RecursionError)


@dataclass
class ProofSearch:
    """A plan that is plainly no good raises `Rejected`; one that looked right and failed gives None."""

    roots: Sequence[Item]
    budget: Budget
    pause: Callable[[], None]  # called between plans, so that other work can go on
    effort: int = 1
    curtailed: bool = False  # whether more effort could change the outcome
    path: list[Sequent] = field(default_factory=list)
    situations: dict[Sequent, Situation] = field(default_factory=dict)
    regions: dict[object, Region] = field(default_factory=dict)
    solved: dict[Sequent, list[Step]] = field(default_factory=dict)
    failed: dict[Sequent, int] = field(default_factory=dict)  # in this round, and with what allowance
    filled: dict[tuple[Step, Sequent], Step] = field(default_factory=dict)
    refused: dict[tuple[Step, Sequent], float] = field(default_factory=dict)  # and up to what effort
    stalls: Counter[Sequent] = field(default_factory=Counter)  # questions that ran out of time in this round

    def run(self) -> list[Step] | None:
        for effort in range(1, ROUNDS):
            self.effort, self.curtailed, self.failed, self.stalls = effort, False, {}, Counter()
            steps = self.complete(self.roots, None, allowance=1 + 3 * effort, cost=0)
            if steps is not None or not self.curtailed:
                return steps
        return None

    def situation(self, sequent: Sequent, parent: Situation | None) -> Situation:
        if sequent not in self.situations:
            wider = parent.region if parent else None
            region = Region(sequent.given, sequent.goal.symbols(), sequent.integers, wider, self.budget)
            region = self.regions.setdefault((sequent.given, region.names, sequent.integers), region)
            self.situations[sequent] = Situation(sequent, region, parent.stated if parent else region.names)
        self.situations[sequent].effort = self.effort
        return self.situations[sequent]

    def complete(
        self, items: Sequence[Item], parent: Situation | None, allowance: int, cost: int
    ) -> list[Step] | None:
        """Solve the open sequents, the largest first, and then confirm the steps between them."""
        opened = [
            self.situation(item, parent) for item in items if isinstance(item, Sequent) and not item.evident
        ]
        opened.sort(key=lambda at: -at.size)
        if any(
            at.size > MAX_SIZE or self.circular(at.sequent) or not at.region.plausible(at.sequent.goal)
            for at in opened
        ):
            raise Rejected("a premise is false, or no easier")
        if not all(
            self.solve(at, allowance - (0 if parent and _easier(at, parent) else cost)) for at in opened
        ):
            return None
        return [
            step
            for item in items
            for step in (self.solved.get(item, []) if isinstance(item, Sequent) else [self.confirmed(*item)])
        ]

    def circular(self, sequent: Sequent) -> bool:
        return any(
            sequent.goal == above.goal and set(sequent.given) <= set(above.given) for above in self.path
        )

    def solve(self, at: Situation, allowance: int) -> bool:
        sequent = at.sequent
        if (
            sequent not in self.solved
            and self.failed.get(sequent, -1) < allowance
            and len(self.path) < MAX_DEPTH
        ):
            self.path.append(sequent)
            try:
                steps = self.first(at, allowance)
            finally:
                self.path.pop()
            if steps is None:
                self.failed[sequent] = allowance
            else:
                self.solved[sequent] = steps
        return sequent in self.solved

    def first(self, at: Situation, allowance: int) -> list[Step] | None:
        """The steps of the first plan that works. Each that looks right and fails makes later ones dearer."""
        misses = 0
        for tactic, cost in tactics(at.sequent.goal.relation):
            plans = _proposals(tactic, at)
            while (not cost or cost + misses <= allowance) and (plan := next(plans, None)):
                self.pause()
                self.budget.check()
                with suppress(*DEAD_ENDS):
                    steps = self.complete(
                        list(_unfolded(plan, at.sequent)), at, allowance, cost and cost + misses
                    )
                    if steps is not None or tactic in FINAL:
                        return steps
                    misses += 1
            self.curtailed |= cost > 0 and cost + misses > allowance
        return None

    def confirmed(self, step: Step, sequent: Sequent) -> Step:
        """The step, filled in so that the checker accepts it, if the present effort is enough."""
        if not isinstance(step, Question | Bisection):
            step.verify(sequent, self.budget)
            return step
        if (step, sequent) not in self.filled and self.refused.get((step, sequent), 0) < self.effort:
            found: Step | None = None
            if isinstance(step, Bisection):
                if (count := step.count(sequent, self.budget)) is not None:
                    found = replace(step, pieces=min(2 * count - 1, MAX_PIECES))
                hopeless = not step.box
            else:
                found, hopeless = self.asked(step, sequent)
            if found is not None:
                self.filled[step, sequent] = found
            else:
                self.refused[step, sequent] = inf if hopeless else self.effort
                self.curtailed |= not hopeless
        if (step, sequent) not in self.filled:
            raise Rejected("the checker does not confirm it")
        return self.filled[step, sequent]

    def asked(self, question: Question, sequent: Sequent) -> tuple[Step | None, bool]:
        """The step if it is found, and whether there can be none."""
        if self.stalls[sequent] >= 2:
            return None, False
        time = self.budget.share(1, self.effort**2 / 4)  # z3 counts no work while it isolates roots
        answer = question.answer(sequent, min(10_000 * self.effort**3, MAX_WORK), time)
        if answer != "unsat":
            self.stalls[sequent] += time.spent
            return None, answer == "sat"
        step = question.certified(sequent, self.budget.share(1, 2 * self.effort**2))
        self.stalls[sequent] += 2 * (step is None)
        return step, False


def _easier(premise: Situation, parent: Situation) -> bool:
    return len(premise.names) < len(parent.names) or bool(atoms(parent.gap) and not atoms(premise.gap))


def _proposals(tactic: Tactic, at: Situation) -> Iterator[ProofPlan]:
    with suppress(*DEAD_ENDS):
        yield from tactic(at)


def _unfolded(plan: ProofPlan, sequent: Sequent) -> Iterator[Item]:
    """The plan's steps and the sequents that it leaves open, in the order of a certificate."""
    if sequent.evident:
        return
    step = plan.step
    if isinstance(step, Question):
        cited = {fact.ascending() for fact in plan.uses}
        step = replace(step, uses=tuple(index for index, fact in enumerate(sequent.given) if fact in cited))
    yield step, sequent
    premises = step.premises(sequent)
    for place, premise in enumerate(premises, -len(premises)):
        follow = {-1: plan.then, -2: plan.lemma}.get(place)
        yield from _unfolded(follow, premise) if follow else [premise]
