"""What the kernel takes as given of a game, proved from the game's definitions."""

from regretkit_proofs.coq.games.body import Body
from regretkit_proofs.coq.games.formulas import RuleText
from regretkit_proofs.coq.games.game import Chance, Game
from regretkit_proofs.coq.games.planted import planted_fact
from regretkit_proofs.coq.games.terms import process_name, spelled_out
from regretkit_proofs.coq.text import CannotExport, Verbatim, substituted
from regretkit_proofs.kernel.language import GameSequent
from regretkit_reference.formula import Comparison

_COSTS = "generalize (costs w t i W N A); clear; cbv beta"
_TACTICS = {
    "loss": "reflexivity",
    "c": "reflexivity",
    "no cost is negative": f"{_COSTS}; lra",
    "no cost exceeds 1": f"{_COSTS}; lra",
    "no cost is below -1": f"{_COSTS}; lra",
    "c is a bit": f"{_COSTS}; intros [-> | ->]; lra",
    "advice is a bit": "apply bit_square",
    "outcome is a bit": "apply bit_square",
    "guess is a bit": "apply bit_square",
    "coin is a bit": "apply bit_square",
    "p is not negative": "refine (Rle_trans _ _ _ _ (minimum (p w t) A)); apply legal",
    "p sums to 1": "apply legal",
    "p is a bit": "assert (p w t i = 0 \\/ p w t i = 1) as [-> | ->] by (now apply decided); lra",
    "coin is fair": "refine (eq_trans (chance_move chance _ T w bit N) _); unfold law, average; simpl; lra",
}
# The words of a rule that the kernel writes out.
_WRITTEN_OUT = ("max_i", "proportional", "project", "leader", "at_most")


def prove_fact(body: Body, game: Game, name: str, fact: Comparison) -> None:
    source, _, label = name.partition(": ")
    if name in game.quantities:
        tactic = "reflexivity"
    elif name in game.assumed_facts:
        conditions = " ".join(map(body.proof, spelled_out(fact)[:-1]))
        tactic = f"exact ({game.assumed_facts[name]} w t i W N A {conditions})"
    elif game.is_planted and (planted := planted_fact(game, name)):
        tactic = planted
    elif name in ("i.i.d.", "draw", "independence"):
        tactic = _of_the_move(game.chance, name)
    elif source == "adversary":
        tactic = f"apply {label}_chosen; integer"
    elif game.rule and source == "code":
        tactic = _from_the_rule(body, game, game.rule, label)
    elif game.rule and name == "guess is a bit":
        tactic = f"{_unfolding(game.rule)}; apply vote_square"
    elif name in _TACTICS:
        tactic = _TACTICS[name]
    else:
        raise CannotExport(f"the export lacks the fact {name!r}")
    body.have(fact, tactic)


def _of_the_move(chance: Chance, name: str) -> str:
    """A fact about the expectation of a cost, of whether an arm is drawn, or of their product."""
    cost, drawn = f"{chance.row.format('m')} i", f"same i ({chance.arm.format('m')})"

    def averaged(x: str) -> str:
        return f"refine (eq_trans (chance_move chance _ T w (fun m => {x}) N) _)"

    of_the_row = (
        "exact (average_first _ (fun row => row i) (draw_lottery _ _))" if chance.arm else "reflexivity"
    )
    of_the_arm = (
        "refine (eq_trans (average_second _ (same i) rows_lottery) _)" if chance.row else "unfold law"
    )
    as_played = f"rewrite <- (p_known t w _ t (before_agrees {chance.unplayed} t w) (Rle_refl t))"
    apart = "refine (eq_trans (average_apart _ _ (fun row => row i) (same i)) _)"
    apart += "; refine (Rmult_eq_compat_r _ _ _ (eq_sym _))"
    tactics = {
        "i.i.d.": [averaged(cost), of_the_row],
        "draw": [averaged(drawn), of_the_arm, as_played, "now apply draw_average"],
        "independence": [averaged(f"{drawn} * {cost}"), apart, averaged(drawn), of_the_arm, "reflexivity"],
    }
    return "; ".join(tactics[name])


def _unfolding(rule: RuleText) -> str:
    """It leaves only the game's moves, and the state of the round before."""
    processes = [*map(process_name, rule.processes), "loss", *["tie"] * ("guess" in rule.processes)]
    return f"cbv beta delta [{' '.join([*processes, *rule.names, *_WRITTEN_OUT])}]"


def _from_the_rule(body: Body, game: Game, rule: RuleText, label: str) -> str:
    kind, _, name = label.partition(" ")
    if kind in ("low", "high", "root"):
        low, root = (game.setting.facts[f"code: {each} {name}"] for each in ("low", "root"))
        return _of_a_root(body, rule, low, root, is_equation=kind == "root")
    tactics = ["clear - K_size N"]
    if kind in ("first", "next"):
        lemma, record = ("state_first", "start") if kind == "first" else ("(state_next _ _ N)", "next")
        tactics += [f"unfold {process_name(name)} at 1, state at 1", f"rewrite {lemma}"]
        tactics += ["fold (state w (t - 1))", f"cbv beta delta [{record}]"]
        tactics.append(f"cbn [{' '.join(rule.fields.values())}]")
    return "; ".join([*tactics, _unfolding(rule), "respelled"])


def _of_a_root(body: Body, rule: RuleText, low: GameSequent, equation: GameSequent, is_equation: bool) -> str:
    """`low` says that the root is at least its bracket's lower end, if the ends are in order."""
    writer, root, (ordered,) = body.writer, low.statement.right, low.conditions
    function = writer.function("x", substituted(equation.statement.left, {root: Verbatim("x")}))
    solved = Verbatim(f"solve {function} {writer.text(ordered.left)} {writer.text(ordered.right)}")
    found = Comparison(solved, "==", root)
    body.have(found, f"clear - K_size; symmetry; {_unfolding(rule)}; respelled")
    if not is_equation:
        return f"rewrite <- {body.proof(found)}; apply solve_within; exact {body.proof(ordered)}"
    crossing = f"ltac:(clear_carry {body.proof(equation.conditions[-1])})"
    lemma = f"solve_root {function} {body.proof(ordered)} {crossing}"
    return f"generalize ({lemma}); rewrite {body.proof(found)}; intro Root; apply Root; continuous"
