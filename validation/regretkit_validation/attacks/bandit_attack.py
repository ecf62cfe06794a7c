"""The kit's searches, against a bandit learner. Its bound is on an expectation, so they are statistical."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from regretkit_reference.adversary import Adversary
from regretkit_reference.algorithms import Tuned
from regretkit_reference.effort import Budget
from regretkit_reference.errors import OutOfTime, Undefined
from regretkit_reference.games.sampling import BlackBox, Evidence, exceeds
from regretkit_reference.instance import Block, Table
from regretkit_search.instances import bandit_box, hardest
from regretkit_validation.attacks.attack import ERROR, HARDEST, Attack, Concluded, TableResult
from regretkit_validation.attacks.limits import theorem_about
from regretkit_validation.foreign import Declined, ForeignPlayer
from regretkit_validation.live.trial import Trial
from regretkit_validation.result import Check

Size = tuple[int, int]

SIZES = (2, 300), (2, 3000), (8, 1000), (8, 10_000), (32, 3000)
# A rate that ignores K breaks the bound only at about this size, which leaves no time for a search.
LARGE = 32, 20_000
SEARCH, GLANCE = 4.0, 1.5  # seconds
ENOUGH_RUNS = 30  # for a mean to be worth reporting
CLEARLY = 1.1  # times the bound, for a mean that does not pass the test to leave a doubt


@dataclass
class BanditSearch:
    attack: Attack

    def run(self, budget: Budget) -> None:
        attack, proxy = self.attack, self.attack.proxy
        bounds, large = self._bounds(*SIZES), self._bounds(LARGE)
        doubtful = [size for size, bound in (bounds | large).items() if not self._proved(size, bound)]
        for size, bound in large.items():
            if proxy and size in doubtful and bound < size[1] / 2:
                self._constant_gap(proxy, size, bound, budget)
        # Where a theorem covers the rule that it follows, only a glance at the code itself is worth taking.
        proxy = proxy if doubtful else None
        learner, seconds = proxy or BlackBox(self._start), SEARCH if doubtful else GLANCE
        found = hardest(
            proxy or bandit_box(BlackBox(self._start), attack.seed()),
            lambda arms, horizon, best: np.full_like(best, bounds[arms, horizon]),
            list(bounds),
            budget.share(1 / 2, seconds),
            attack.seed(),
            seconds=seconds / 2,
        )
        for adversary, ratio in found[:1]:
            attack.searched, attack.nearest = True, max(attack.nearest, min(ratio, 1))
            if ratio > 1:
                bound = bounds[adversary.arms, adversary.horizon]
                self._test(learner, adversary, HARDEST, bound, budget.share(1, 2 * seconds))

    def _start(self, arms: int, horizon: int, seed: int) -> ForeignPlayer:
        return self.attack.subject.implementation.start(
            arms, horizon, seed, self.attack.supplied(arms, horizon)
        )

    def _bounds(self, *sizes: Size) -> dict[Size, Fraction]:
        """At the sizes that the learner accepts; and at their loosest, since `best` is not yet known."""
        bounds = {}
        for wanted, horizon in sizes:
            with suppress(Declined):
                arms = self.attack.subject.arms(wanted)
                self._start(arms, horizon, 0)
                allowed = np.max(self.attack.allowed(arms, horizon, np.linspace(0, horizon, 1025)))
                if allowed < horizon:
                    bounds[arms, horizon] = Fraction(float(allowed))
        return bounds

    def _proved(self, size: Size, bound: Fraction) -> bool:
        proxy = self.attack.proxy
        theorem = theorem_about(self.attack.subject) if proxy and not proxy.varies else None
        return theorem is not None and self.attack.allowed(*size, 0, theorem) <= 1.01 * bound

    def _constant_gap(self, proxy: Tuned, size: Size, bound: Fraction, budget: Budget) -> None:
        """To keep its bound here, a learner must find the good arm within half of the rounds."""
        gap = Fraction(f"{float(2 * bound / size[1]):.2g}")
        table = Table.of(Block.of([[1] * (size[0] - 1) + [1 - gap]], size[1]))
        about = f"a constant gap: the last arm costs {float(1 - gap):g} and the others 1"
        self._test(proxy, table, about, bound, budget)

    def _test(
        self, learner: Tuned | BlackBox, adversary: Adversary, about: str, bound: Fraction, budget: Budget
    ) -> None:
        attack = self.attack
        with suppress(OutOfTime, Undefined):
            evidence = exceeds(
                learner,
                adversary,
                "regret",
                bound,
                seed=attack.seed(),
                error=attack.next_error(),
                budget=budget,
                executor=attack.executor,
            )
            attack.searched = True
            self._weigh(adversary, about, evidence, bound, learner if isinstance(learner, Tuned) else None)

    def _weigh(
        self, adversary: Adversary, about: str, evidence: Evidence, bound: Fraction, proxy: Tuned | None
    ) -> None:
        attack, size = self.attack, (adversary.arms, adversary.horizon)
        if proxy and evidence.mean > bound and not self._is_proxy(proxy, adversary):
            return
        if evidence.runs >= ENOUGH_RUNS and bound > 0:
            attack.nearest = max(attack.nearest, min(evidence.mean / bound, 1))
        if not evidence.passed and (evidence.mean <= CLEARLY * bound or evidence.runs < ENOUGH_RUNS):
            return
        trial = Trial(about, *size, attack.supplied(*size), None, np.zeros((0, size[0])), np.zeros(0), 0)
        seen = TableResult(trial, evidence.mean, float(bound))
        finding = attack.finding(seen, evidence.runs, adversary=adversary)
        if not evidence.passed:
            summary = f"{finding.symptom}; it would take more runs to rule out chance"
            attack.doubts.append(Check("guarantee", "inconclusive", summary, finding, seconds_short=SEARCH))
        elif proxy and not attack.promised:
            summary = f"it seems to be {proxy.name}, and if --as says so it fails: {finding.symptom}"
            attack.doubts.append(Check("guarantee", "inconclusive", summary, finding))
        else:
            raise Concluded(Check.failed("guarantee", replace(finding, error_probability=ERROR)))

    def _is_proxy(self, proxy: Tuned, adversary: Adversary) -> bool:
        """The reference's runs count only if the implementation is that reference at this size too."""
        attack = self.attack
        setting = attack.setting(adversary.arms, adversary.horizon)
        if setting is None or setting.free or attack.subject.precision.choices_only:
            return False  # its tie rule may be another
        own, assumed = (each.parameters(2) for each in (setting, replace(setting, formulas=proxy.parameters)))
        if not all(np.allclose(own[name], assumed[name], rtol=1e-3, atol=0) for name in own):
            return False
        if isinstance(adversary, Table):
            attack.played(
                replace(attack.trial(adversary.floats()), setting=setting), attack.subject.budget.share(0.5)
            )
        return True
