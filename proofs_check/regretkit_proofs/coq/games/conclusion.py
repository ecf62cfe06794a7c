"""What the theorem concludes: the claim, and all else that the kernel asks to have proved."""

from collections.abc import Mapping, Sequence

from regretkit_proofs.coq.games.body import Body, StepLemma
from regretkit_proofs.coq.games.game import Game
from regretkit_proofs.coq.games.terms import all_spelled_out, free_in, sides
from regretkit_proofs.coq.text import CannotExport, comment, variable
from regretkit_proofs.kernel.language import GameSequent
from regretkit_reference.formula import Comparison

_SOME_POINT = """\
destruct some_run as [w W]. pose (t := 1). pose (i := 0).
pose proof (first_round T_size : is_round T t) as N. pose proof (first_arm K_size : is_arm K i) as A."""
# What a lower bound's adversary must meet, though the kernel has no goal for it; and the proof.
_LOTTERY_OF_BITS = (
    "(is_lottery adversary /\\ forall row i, may_give adversary row -> row i = 0 \\/ row i = 1)",
    "exact planted_bits",
)
_WHOLE_COSTS = "always (fun w t i => whole (c w t i))", "intros w t i W N A; rewrite c_chosen; integer"


class Conclusion:
    def __init__(self, game: Game, lemmas: Mapping[GameSequent, StepLemma]) -> None:
        """`lemmas` has the step that shows each of the kernel's goals."""
        self.game, self.writer, goal = game, game.writer, game.setting.goals[-1]
        self.claim, self.others = lemmas[goal], [each for other, each in lemmas.items() if other != goal]
        is_binary = game.is_lower_bound and game.claim.costs == "binary" and game.claim.game != "advice"
        self.admissible = [_LOTTERY_OF_BITS] if game.is_planted else [_WHOLE_COSTS] * is_binary
        if game.is_planted:  # the other goals are about the edge, which the page does not have
            if game.claim.premises:
                raise CannotExport("the export cannot plant an arm under an assumption about the game")
            self.others = []
        given = all_spelled_out(goal.conditions)
        untuned = all_spelled_out(each for each in goal.conditions if each not in game.setting.tuning)
        self.shared = [fact for fact in untuned if not self._varies([fact])]
        self.premises = self._own(given)  # the tuning, and those of one run or one arm
        self.in_each_run = self._varies([*self.premises, *self.claim.conclusions])
        facts = [fact for each in lemmas.values() for fact in (*each.hypotheses, *each.conclusions)]
        self.variables = game.variables_in([*given, *facts])

    def source(self) -> str:
        lines = [f"forall {' '.join(map(variable, self.variables))} : R,"] if self.variables else []
        lines += [f"{self.writer.statement(fact)} ->" for fact in self.shared]
        lines += [f"{claim} /\\" for claim, _ in self.admissible]
        bound = self._implication(self.premises, self.claim.conclusions, "\n   ")
        bound = f"always (fun w t i =>\n   {bound})" if self.in_each_run else f"({bound})"
        lines += [comment(self.game.claim.statement), bound + " /\\" * bool(self.others)]
        if self.others:
            rule = "The rule and the claim are defined, and the play is legal."
            lines.append(comment("The adversary is admissible." if self.game.is_lower_bound else rule))
            others = (
                self._implication(self._own(x.hypotheses), x.conclusions[-1:], " ") for x in self.others
            )
            lines += ["always (fun w t i =>", " (" + ") /\\\n   (".join(others) + "))"]
        return "\n  ".join(["Definition conclusion :=", *lines]) + ".\n"

    def proof(self) -> str:
        body = Body(self.writer)
        body.say("unfold conclusion.")
        body.introduce(self.variables, self.shared)
        for _, tactic in self.admissible:
            body.say(f"split; [{tactic}|].")
        if self.others:
            body.say("split; [|intros w t i W N A].")
        with body.block():
            if self.in_each_run:
                body.introduce([], self.premises, "w t i W N A")
            else:
                body.introduce([], self.premises)
                body.say(_SOME_POINT)
            body.use(self.claim)
            body.conclude(self.claim.conclusions)
        for place, other in enumerate(self.others, start=1):
            if place < len(self.others):
                body.say("split.")
            with body.block():
                body.introduce([], self._own(other.hypotheses))
                body.use(other)
                body.conclude(other.conclusions[-1:])
        return "\n".join(["Lemma proved : conclusion.", "Proof using All.", *body.lines, "Qed."])

    def _varies(self, facts: Sequence[Comparison]) -> bool:
        return not free_in(facts).isdisjoint({"t", "i"}) or any(map(self.writer.is_random, sides(facts)))

    def _own(self, facts: Sequence[Comparison]) -> list[Comparison]:
        return [fact for fact in facts if fact not in self.shared]

    def _implication(self, given: Sequence[Comparison], shown: Sequence[Comparison], gap: str) -> str:
        conjunction = f" /\\{gap}".join(map(self.writer.statement, shown))
        return f" ->{gap}".join([*map(self.writer.statement, given), conjunction])
