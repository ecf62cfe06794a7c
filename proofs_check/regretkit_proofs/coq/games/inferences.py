"""A derivation as Coq lemmas: one for each step, and one for each inference that a step cites."""

from regretkit_proofs.coq.games import rules
from regretkit_proofs.coq.games.arithmetic import Arithmetic
from regretkit_proofs.coq.games.body import Body, StepLemma
from regretkit_proofs.coq.games.facts import prove_fact
from regretkit_proofs.coq.games.game import Game
from regretkit_proofs.coq.games.terms import all_spelled_out, spelled_out
from regretkit_proofs.coq.text import variable
from regretkit_proofs.kernel.checker import Checker
from regretkit_proofs.kernel.derivation import Citation, Inference, ProofStep
from regretkit_proofs.kernel.language import GameSequent
from regretkit_reference.formula import Comparison

_LEMMA = """\
Lemma {name} : forall{variables} w t i, possible w -> is_round T t -> is_arm K i ->
  {claim}.
Proof.
{proof}
Qed."""


class Inferences:
    def __init__(self, checker: Checker, game: Game) -> None:
        self.checker, self.game, self.writer = checker, game, game.writer
        self.arithmetic = Arithmetic(checker.budget)
        self.sources: list[str] = []
        self.steps: dict[int, StepLemma] = {}
        self._lemmas: dict[GameSequent, StepLemma] = {}

    def add_step(self, number: int, step: ProofStep) -> None:
        """It meets the problems in the order in which the kernel poses them."""
        sequent, premises = self.checker.meaning(step), [self._cited(each) for each in step.citations]
        lemma, body = self._opened(f"step{number}", sequent, premises)
        problems = zip(self.checker.problems(step), step.certificates, strict=True)
        known = list(sequent.conditions)
        for premise, fact in zip(premises, map(self.checker.cited, step.citations), strict=True):
            for condition in fact.conditions:
                if condition not in known:
                    self.arithmetic.show(body, condition, known, *next(problems))
            body.use(premise)
            known.append(fact.statement)
        if sequent.statement not in known:
            self.arithmetic.show(body, sequent.statement, known, *next(problems))
        self.steps[number] = self._closed(lemma, body)

    def _cited(self, citation: Citation) -> StepLemma:
        if isinstance(citation, int):
            return self.steps[citation]
        sequent = self.checker.cited(citation)
        if sequent not in self._lemmas:
            premises = [self._cited(each) for each in citation.premises]
            lemma, body = self._opened(f"{citation.rule}{len(self.sources) + 1}", sequent, premises)
            self._infer(body, citation, premises, sequent)
            self._lemmas[sequent] = self._closed(lemma, body)
        return self._lemmas[sequent]

    def _infer(
        self, body: Body, inference: Inference, premises: list[StepLemma], conclusion: GameSequent
    ) -> None:
        name, statement = inference.name, conclusion.statement
        terms = {key: self.checker.expanded(x) for key, x in inference.terms.items()}
        mentioned = [Comparison(x, "==", x) for x in terms.values()]
        self.game.require_defined(mentioned)
        body.provide(self.game.variables_in(mentioned))
        match inference.rule:
            case "fact":
                prove_fact(body, self.game, name, statement)
            case "axiom":
                rules.axiom(body, name, terms, conclusion)
            case "instance":
                body.use(premises[0], terms)
            case "apply":
                rules.apply(body, name, premises[0], statement)
            case "linearity":
                body.use(premises[0])
                rules.spread(body, name, statement.left, statement.right)
            case "induction":
                rules.induction(body, premises[0], premises[1], terms)
            case "cases":
                one, other = (self.checker.cited(each).conditions for each in inference.premises)
                split = next(each for each in one if each.negated() in other)
                rules.cases(body, split, premises[0], premises[1])

    def _opened(self, name: str, sequent: GameSequent, premises: list[StepLemma]) -> tuple[StepLemma, Body]:
        facts = (sequent.statement, *sequent.conditions)
        self.game.require_defined(facts)
        hypotheses, conclusions = all_spelled_out(sequent.conditions), spelled_out(sequent.statement)
        lemma = StepLemma(name, self.game.variables_in(facts), hypotheses, conclusions)
        body = Body(self.writer)
        body.introduce(lemma.variables, hypotheses, "w t i W N A")
        body.provide([each for premise in premises for each in premise.variables])
        return lemma, body

    def _closed(self, lemma: StepLemma, body: Body) -> StepLemma:
        body.conclude(lemma.conclusions)
        parts = [*map(self.writer.statement, lemma.hypotheses), self.writer.conjunction(lemma.conclusions)]
        variables = "".join(f" ({variable(name)} : R)" for name in lemma.variables)
        claim, proof = " ->\n  ".join(parts), "\n".join(body.lines)
        self.sources.append(_LEMMA.format(name=lemma.name, variables=variables, claim=claim, proof=proof))
        return lemma
