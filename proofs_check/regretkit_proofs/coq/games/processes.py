"""What the kernel assumes of a game's processes: which are integers, and when each is known."""

import math
from collections.abc import Mapping

from regretkit_proofs.coq.games.game import Game
from regretkit_proofs.coq.games.terms import process_name
from regretkit_proofs.kernel.language import AT_START

HINTS = """\
Create HintDb known discriminated.
Create HintDb integer discriminated.
#[local] Hint Constants Opaque : known integer.
#[local] Hint Resolve seed_known move_known : known.
#[local] Hint Extern 0 (_ <= _) => lra : known.
#[local] Hint Extern 0 (_ <= _ <= _) => lra : known."""

_CHANCE = """\
Notation possible := (may_give runs).
Notation E_t := (given law {unplayed} T).
Lemma chance : is_chance seeds law. Proof. split; [exact ({seeds}) | intros; exact ({law})]. Qed."""

_FIRST_LEAST = """\
Notation pick := (argmin_i K).
Lemma pick_least : picks_least K pick. Proof. exact (argmin_least K_size). Qed."""

_ARM_IS_ARM = """\
Lemma arm_is_arm {{w}} t : possible w -> is_arm K (arm w t).
Proof.
  refine (every_move chance _ T (fun m => is_arm K ({arm})) t _ _); [exact (first_arm K_size)|].
  intros ? ? m G. exact (draw_is_arm _ _ K_size {drawn}).
Qed.
Lemma arm_whole w t : possible w -> whole (arm w t). Proof. apply arm_is_arm. Qed.
#[local] Hint Resolve arm_whole : integer."""


def chance(game: Game) -> str:
    """That each chance move is drawn from a lottery."""
    seeds = "seeds_lottery" if "seeds_lottery" in game.assumptions else "surely _"
    return _CHANCE.format(unplayed=game.chance.unplayed, seeds=seeds, law=game.chance.is_lottery)


def tie_rule(game: Game) -> list[str]:
    """If the page has none, the proof may use any."""
    return [] if "pick_least" in game.assumptions else [_FIRST_LEAST]


def integers(game: Game) -> list[str]:
    drawn = "(proj2 (both_gives m rows_lottery (draw_lottery _ _) G))" if game.chance.row else "G"
    lemmas = [_ARM_IS_ARM.format(arm=game.chance.arm.format("m"), drawn=drawn)] if game.chance.arm else []
    for name in game.defined:
        process = game.setting.processes.get(name)
        if process and process.integer and name != "arm":
            point = "w t i" if process.arity == 2 else "w t"
            words = " ".join([name, *(game.rule.names if game.rule and name == "guess" else [])])
            claim, proof = f"{point} : whole ({name} {point})", f"cbv beta delta [{words}]. integer"
            lemmas.append(_hint(f"{name}_whole", claim, proof, "integer"))
    return lemmas


def known_by_then(game: Game, tactics: Mapping[str, str]) -> list[str]:
    """Each is the same in two runs that agree up to its moment. Unless `tactics` has it, so are its parts."""
    lemmas = []
    for name in game.defined:
        process = game.setting.processes.get(name)
        own = process_name(name) if process else name
        if process and process.moment == math.inf:
            continue
        if process and process.moment == AT_START:
            claim = f"t w v : agree t w v -> {own} w = {own} v"
        else:
            last = "t" if process and process.moment <= 0 else "t - 1"
            claim = f"t w v r : agree t w v -> r <= {last} -> {own} w r = {own} v r"
        proof = tactics.get(name, f"unfold {own}; alike")
        lemmas.append(_hint(f"{own}_known", claim, f"intros. {proof}", "known"))
    return lemmas


def _hint(name: str, claim: str, proof: str, database: str) -> str:
    return f"Lemma {name} {claim}. Proof. {proof}. Qed.\n#[local] Hint Resolve {name} : {database}."
