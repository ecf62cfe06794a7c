"""The game that a claim is about, as Coq definitions: who sees what, and what is left to chance."""

from collections.abc import Sequence
from typing import NamedTuple

from regretkit_proofs.coq.games.formulas import TIE, RuleText
from regretkit_proofs.coq.games.terms import Writer, free_in, process_name, sides, spelled_out
from regretkit_proofs.coq.library import identifiers
from regretkit_proofs.coq.text import CannotExport, comment, is_call, variable
from regretkit_proofs.kernel.language import AT_START, SURE, Language
from regretkit_proofs.kernel.setting import Setting
from regretkit_reference.claim import COST_RANGES, LOWER_BOUNDS, Claim
from regretkit_reference.formula import Comparison, Symbol
from regretkit_reference.formula.algebra import distinct_parts


class Chance(NamedTuple):
    """A round's chance move."""

    words: str
    kind: str
    unplayed: str
    law: str
    is_lottery: str  # the proof
    row: str = ""  # how the row of costs is read off the move, if it is part of it
    arm: str = ""


NO_MOVE = Chance("Only the seed is left to chance.", "unit", "tt", "[(1, tt)]", "surely _")
ROW = Chance(
    "Each round's costs are drawn afresh.", "(R -> R)", "(fun _ => 0)", "adversary", "rows_lottery", row="{}"
)
ARM = Chance(
    "In each round the arm is drawn from p.", "R", "0", "draw K (p w t)", "draw_lottery _ _", arm="{}"
)
ROW_AND_ARM = Chance(
    "In each round the costs are drawn afresh, and independently the arm is drawn from p.",
    "((R -> R) * R)",
    "(fun _ => 0, 0)",
    "both adversary (draw K (p w t))",
    "both_lottery rows_lottery (draw_lottery _ _)",
    row="fst ({})",
    arm="snd ({})",
)
COIN = Chance("Each round has a fair coin.", "bool", "false", "[(1 / 2, false); (1 / 2, true)]", "fair_coin")
# By which of the processes coin, mean and arm the kernel has.
_MOVES = {"": NO_MOVE, "coin": COIN, "mean": ROW, "arm": ARM, "mean arm": ROW_AND_ARM}
# Where an arm is planted, the kernel has no definition of these.
_OF_THE_REAL_GAME = {
    "cost'": "E (fun w => sum_t T (fun t => loss w t))",
    "best'": "E (fun w => min_i K (fun i => sum_t T (fun t => c w t i)))",
    "best_in_foresight'": "min_i K (fun i => E (fun w => sum_t T (fun t => c w t i)))",
    "regret'": "cost' - best'",
    "pseudo_regret'": "cost' - best_in_foresight'",
}

_TABLE = "The adversary writes down the whole game beforehand"
_COVERS = {
    "oblivious": "",
    "iid": "Independent rounds are a special case.",
    "adaptive": "The seed then fixes the learner's play, so an adversary that watches it can do no more.",
}


class Game:
    """`source` has every definition that the statement or its proof might use."""

    def __init__(self, claim: Claim, setting: Setting) -> None:
        self.claim, self.setting, self.writer = claim, setting, Writer(Language(setting.processes))
        self.is_lower_bound = claim.algorithm in LOWER_BOUNDS
        self.is_deterministic = claim.algorithm == "any-deterministic"
        self.chance = _MOVES[" ".join(x for x in ("coin", "mean", "arm") if x in setting.processes)]
        self.is_planted = self.is_lower_bound and bool(self.chance.row)
        code = setting.recurrences
        self.rule = RuleText(claim.rule, claim.parameters, code) if claim.rule and code else None
        facts = {name: fact.statement for name, fact in setting.facts.items()}
        self.quantities = {name: fact.right for name, fact in facts.items() if fact.left == Symbol(name)}
        self.quantities |= {"edge": facts["adversary: edge"].right} if self.is_planted else {}
        self.of_the_real_game = _OF_THE_REAL_GAME if self.is_planted else {}
        self._named = {"t", "i", *self.quantities, *(x.rstrip("'") for x in self.of_the_real_game)}
        symbols = free_in(facts.values()).union(self.rule.constants if self.rule else ())
        self.constants = ["K", "T", *sorted(symbols - {"K", "T", *self._named})]

        self.assumptions = {"K_size": "is_size K", "T_size": "is_size T"}  # by the names of their proofs
        self.assumed_facts: dict[str, str] = {}
        self.defined: list[str] = []  # the functions of a run and a round, in order
        self._lines: list[str] = []
        self._inputs()
        self._adversary()
        self._learner()
        if "best_path" in setting.processes:
            self._path()
        self._runs()
        self._restrictions()
        self.source = "\n".join(self._lines) + "\n"

    @property
    def row_type(self) -> str:
        """Of what the adversary chooses in one round."""
        digit = "Z" if self.is_lower_bound else "bool"
        return f"(R -> {digit}) * {digit}" if self.claim.game == "advice" else "R -> R"

    def variables_in(self, facts: Sequence[Comparison]) -> tuple[str, ...]:
        """The real variables of which the game says nothing."""
        return tuple(sorted(free_in(facts) - {*self.constants, *self._named}))

    def require_defined(self, facts: Sequence[Comparison]) -> None:
        """The kernel has a process for an unknown learner's estimates, say, but nothing defines it."""
        meanings = (self.quantities[name] for name in free_in(facts) & self.quantities.keys())
        used = self.writer.processes_in(*sides(facts), *meanings)
        for name in sorted(used.difference(self.defined)):
            if self.setting.processes[name].moment > SURE:
                raise CannotExport(f"the export has no definition of {name}")

    def _say(self, *lines: str) -> None:
        self._lines += lines

    def _input(self, name: str, kind: str, words: str) -> None:
        self._say(comment(words), f"Context ({name} : {kind}).")

    def _define(self, name: str, body: str, arm: str = "") -> None:
        self.defined.append(name)
        own = process_name(name) if name in self.setting.processes else name
        self._say(f"Definition {own} w t{arm} := {body}.")

    def _inputs(self) -> None:
        self._say(*(f"Context ({variable(name)} : R)." for name in self.constants))
        for name, process in self.setting.processes.items():
            if process.moment == SURE and name != "mean":
                self._say(f"Context ({process_name(name)} : R -> R).")
        if self._has_leader():
            self._input("pick", "(R -> R) -> R", "Any tie rule: it picks an arm at which a vector is least.")
            self.assumptions["pick_least"] = "picks_least K pick"
        self._say(*(self.rule.lines if self.rule else []), "")
        if self.chance in (NO_MOVE, ARM) or not (self.rule or self.is_deterministic):
            self._input("seeds", "lottery nat", "The seed stands for all that the players draw in private.")
            self.assumptions["seeds_lottery"] = "is_lottery seeds"
        else:
            self._say("Definition seeds := [(1, O)].")

    def _has_leader(self) -> bool:
        stated = [each.statement for each in (*self.setting.facts.values(), *self.setting.goals)]
        terms = sides([*stated, *self.setting.goals[-1].conditions])
        in_rule = self.rule is not None and "pick" in identifiers("\n".join(self.rule.lines))
        return in_rule or any(is_call(x, "argmin_i") for x in distinct_parts(*terms))

    def _adversary(self) -> None:
        if self.chance.arm:
            self._define("arm", self.chance.arm.format("move w t"))
        if self.chance == COIN:
            self._define("coin", "bit (move w t)")
        if self.claim.game != "advice":
            return self._define("c", self._row())
        self._define("row", self._row())
        number = "IZR" if self.is_lower_bound else "bit"
        self._define("outcome", f"{number} (snd (row w t))")
        self._define("advice", f"{number} (fst (row w t) i)", " i")
        return self._define("c", "Rabs (advice w t i - outcome w t)", " i")

    def _row(self) -> str:
        """The adversary's choice in round t."""
        kind, row = self.claim.adversary, self.row_type
        if self.chance.row:
            self._input("adversary", f"lottery ({row})", "The adversary is a lottery over rows of costs.")
            self._say("Definition mean i := average adversary (fun row => row i).")
            self.assumptions |= {} if self.is_planted else {"rows_lottery": "is_lottery adversary"}
            return self.chance.row.format("move w t")
        if self.chance == COIN and kind == "iid":
            self._input("adversary", f"bool -> {row}", "The adversary sees only the round's coin.")
            return "adversary (move w t)"
        if self.chance == COIN:
            self._input("adversary", f"(R -> bool) -> R -> {row}", f"{_TABLE}, from the coins.")
            return "adversary (move w) t"
        if self.chance == ARM and kind == "adaptive":
            self._input("adversary", f"nat -> list R -> {row}", "The adversary sees the arms drawn so far.")
            return "adversary (seed w) (past (arm w) t)"
        self._input("adversary", f"nat -> R -> {row}", f"{_TABLE}. {_COVERS[kind]}")
        return "adversary (seed w) t"

    def _learner(self) -> None:
        advice = self.claim.game == "advice"
        if self.rule is None:
            self._unknown_learner()
        else:
            if advice:
                self._input(
                    "ties", "nat -> R -> bool", "Any tie rule: with the seed, it may see all the game."
                )
            self._say(comment("The rule's state after round t"))
            self._define("state", f"fold_left {self.rule.step} (rounds t) start")
            for name, value in (self.rule.processes | ({"tie": f"bit ({TIE})"} if advice else {})).items():
                self._define(name, value)
        loss = "Rabs (guess w t - outcome w t)" if advice else "sum_i K (fun i => p w t i * c w t i)"
        self._define("loss", loss)

    def _unknown_learner(self) -> None:
        seeded, seed, n = ("", "", "") if self.is_deterministic else ("nat -> ", "(seed w) ", "n ")
        if self.claim.game == "advice":
            words = "The learner sees the earlier rounds, and this round's advice."
            self._input("learner", f"{seeded}list ((R -> R) * R) -> (R -> R) -> bool", words)
            earlier = "past (fun r => (advice w r, outcome w r)) t"
            self._define("guess", f"bit (learner {seed}({earlier}) (advice w t))")
            return
        words, entry, seen = "all the earlier costs", "R -> R", "c w"
        if self.chance.arm:
            words, entry, seen = f"its draws and {words}", "R * (R -> R)", "fun r => (arm w r, c w r)"
        if self.chance.arm and self.is_planted:
            words, entry, seen = "its draws and their costs", "R * R", "fun r => (arm w r, c w r (arm w r))"
        elif self.claim.game == "bandit":
            words += ", which is more than a bandit does"
        self._input("learner", f"{seeded}list ({entry}) -> R -> R", f"The learner sees {words}.")
        self._define("p", f"learner {seed}(past ({seen}) t)")
        self.assumptions["legal"] = f"(forall {n}h, distribution K (learner {n}h))"
        if self.is_deterministic:
            self.assumptions["decided"] = "(forall h i, is_arm K i -> learner h i = 0 \\/ learner h i = 1)"

    def _path(self) -> None:
        is_early = self.setting.processes["best_path"].moment == AT_START
        kind, chosen = ("nat", "(seed w)") if is_early else (f"run {self.chance.kind}", "w")
        words = "Any sequence of arms with few switches, and so the best. It gives the arm of round t + 1."
        self._input("paths", f"{kind} -> R -> R", words)
        self._define("best_path", f"paths {chosen} t")
        self.assumptions["path_arms"] = "(forall w t, is_arm K (best_path w t))"

    def _runs(self) -> None:
        self._say(
            comment(self.chance.words),
            f"Definition law w t : lottery {self.chance.kind} := {self.chance.law}.",
            f"Definition runs := played seeds law {self.chance.unplayed} T.",
            "Definition E := average runs.",
            "Definition always (P : _ -> R -> R -> Prop) :=",
            "  forall w t i, may_give runs w -> is_round T t -> is_arm K i -> P w t i.",
            "",
        )
        self._say(*(f"Definition {name} := {body}." for name, body in self.of_the_real_game.items()))
        for name, meaning in self.quantities.items():
            if "estimate" in self.defined or "estimate" not in self.writer.processes_in(meaning):
                self._say(f"Definition {variable(name)} := {self.writer.bare(meaning)}.")

    def _restrictions(self) -> None:
        """On the costs, on the vectors that the claim leaves free, and on a sequence of arms."""
        low, high = COST_RANGES[self.claim.costs]
        within = " <= ".join(str(x) for x in (low, "c w t i", high) if x is not None)
        within = "c w t i = 0 \\/ c w t i = 1" if self.claim.costs == "binary" else within
        if self.claim.game != "advice" and not self.is_lower_bound and self.claim.costs != "real":
            self.assumptions["costs"] = f"always (fun w t i => {within})"
        for name, fact in self.setting.facts.items():
            if name.startswith(("u ", "range ", "switches")):
                label = self.assumed_facts[name] = f"vector{len(self.assumed_facts)}"
                implied = " -> ".join(map(self.writer.statement, spelled_out(fact.statement)))
                self.assumptions[label] = f"always (fun w t i => {implied})"
