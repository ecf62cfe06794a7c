"""The export of a proof about a game: a page that states it, and a proof that follows the derivation."""

from collections.abc import Iterator, Sequence

from regretkit_proofs.coq.games import processes
from regretkit_proofs.coq.games.adversary import WrittenAdversary
from regretkit_proofs.coq.games.conclusion import Conclusion
from regretkit_proofs.coq.games.game import Game
from regretkit_proofs.coq.games.inferences import Inferences
from regretkit_proofs.coq.games.page import Page
from regretkit_proofs.coq.games.planted import PlantedArm
from regretkit_proofs.coq.library import Export, identifiers, joined, needed, topic
from regretkit_proofs.kernel import Derivation
from regretkit_proofs.kernel.checker import Checker
from regretkit_proofs.kernel.derivation import Citation
from regretkit_reference.effort import Budget


def exported_game(derivation: Derivation, budget: Budget) -> Export:
    checker = Checker.of(derivation, budget)
    checker.proved = [checker.meaning(step) for step in derivation.steps]
    game = Game(derivation.claim, checker.setting)
    adversary = _adversary(game, derivation)

    showing = {
        goal: next(number for number, each in enumerate(checker.proved, start=1) if each.shows(goal))
        for goal in checker.setting.goals
    }
    inferences = Inferences(checker, game)
    for number in _steps_behind(derivation, set(showing.values())):
        inferences.add_step(number, derivation.steps[number - 1])
    conclusion = Conclusion(game, {goal: inferences.steps[number] for goal, number in showing.items()})
    page = Page(game, conclusion.source())

    reasoning = "\n".join(
        [
            *processes.tie_rule(game),
            *processes.integers(game),
            *(adversary.equations() if adversary else []),
            *processes.known_by_then(game, adversary.known_by() if adversary else {}),
            *inferences.sources,
            conclusion.proof(),
        ]
    )
    proof = [
        *(lemma.source for lemma in inferences.arithmetic.lemmas.values()),
        processes.HINTS,
        page.reopened(adversary.definition(page.applied) if adversary else ""),
        processes.chance(game),
        joined(needed(topic("expectation"), identifiers(reasoning))),
        reasoning,
        page.theorem(),
    ]
    return Export(page.source(), "\n\n".join(proof))


def _adversary(game: Game, derivation: Derivation) -> PlantedArm | WrittenAdversary | None:
    if game.is_planted:
        return PlantedArm(game)
    return WrittenAdversary(game, derivation.adversary) if game.is_lower_bound else None


def _steps_behind(derivation: Derivation, numbers: set[int]) -> list[int]:
    for number in range(len(derivation.steps), 0, -1):
        if number in numbers:
            numbers.update(_cited_steps(derivation.steps[number - 1].citations))
    return sorted(numbers)


def _cited_steps(citations: Sequence[Citation]) -> Iterator[int]:
    for citation in citations:
        yield from [citation] if isinstance(citation, int) else _cited_steps(citation.premises)
