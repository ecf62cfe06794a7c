"""Ways to look at one round, each a rewriter that writes out more than the one before."""

from collections.abc import Callable

from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import t
from regretkit_proofs.tactic.core.induction import still_at_its_start
from regretkit_proofs.tactic.core.rewriting import Rewriter, stated, unnamed
from regretkit_proofs.tactic.core.terms import P, at_most, body, equal, is_call, is_named, on_arm
from regretkit_proofs.tactic.core.workspace import CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.rounds import drawing, play
from regretkit_reference.formula import Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, arguments

View = Callable[[Workspace], Rewriter]  # it raises `Stuck` if it does not apply
FIRST = at_most(t - 1, ZERO)


def with_the_state_kept(work: Workspace) -> Rewriter:
    return Rewriter(work, _at_first(work), [_in_the_first_round], work.state)


def with_the_update(work: Workspace) -> Rewriter:
    equations = [*_as_played(work), *_at_first(work)]
    return drawing.with_the_estimate(Rewriter(work)).also(
        equations, [_in_the_first_round, _unnamed, _under_a_minimum]
    )


def with_the_state_read_back(work: Workspace) -> Rewriter:
    if not work.has_a_play or FIRST in work.standing:
        raise Stuck("the state cannot be read back from the play")
    return with_the_update(work).also(work.links or play.in_terms_of_the_core(work).own)


def with_the_play(work: Workspace) -> Rewriter:
    if not work.has_a_play or work.samples.is_positive(P) or _as_played(work):
        raise Stuck("the play is better kept")
    return with_the_update(work).also([stated(work, "code: p")])


ONE_ROUND = (with_the_state_kept, with_the_update, with_the_state_read_back, with_the_play)


def _unnamed(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    opens = (
        is_named(atom)
        and atom not in rewriter.work.distributions
        and not is_call(arguments(atom)[1], "sum_i")
    )
    return unnamed(atom) if opens else None


def _under_a_minimum(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    if not is_call(atom, "min_i"):
        return None
    if (outer := rewriter.work.across_arms) is not rewriter.work:  # a case may hold at this arm alone
        rewriter = rewriter.within(outer)
    same = equal(body(atom), rewriter.simplified(body(atom)))
    if same.left == same.right:
        return None
    statement = equal(atom, call("min_i", same.right) if on_arm(same.right) else same.right)
    return PendingLemma(statement, lambda _: outer.over("min_i", rewriter.combine(same, "multiply out")))


def _as_played(work: Workspace) -> list[PendingLemma]:
    """If the state is the play itself, it goes by that name."""
    code = work.setting.facts.get("code: p")
    if code is None or play.state_in(work, state := code.statement.right) != [state]:
        return []
    same = equal(state, P)
    return [PendingLemma(same, lambda inner: inner.step(same, "it is played", [inner.fact("code: p")]))]


def _at_first(work: Workspace) -> list[PendingLemma]:
    def proof(inner: Workspace) -> CitedFact:
        return inner.step(equal(t, ONE), "it is the first round", [inner.assumed(FIRST)])

    return [PendingLemma(equal(t, ONE), proof)] * (FIRST in work.standing)


def _in_the_first_round(rewriter: Rewriter, atom: Term) -> PendingLemma | None:
    work = rewriter.work
    is_before = is_call(atom, "sum_t", *work.state_names) and arguments(atom)[0] == t - 1
    return still_at_its_start(atom) if is_before and FIRST in work.standing else None
