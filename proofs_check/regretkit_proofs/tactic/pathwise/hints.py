"""A claim's hints, put into the logic and proved. One that is false gets a run in which it fails."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from regretkit_proofs import prover
from regretkit_proofs.drafting.proof import Stuck
from regretkit_proofs.kernel.language import GameSequent, T, calls_among, free, mapped, t
from regretkit_proofs.kernel.translation import Meaning, translated
from regretkit_proofs.tactic.core.arithmetic import by_arithmetic
from regretkit_proofs.tactic.core.failures import described
from regretkit_proofs.tactic.core.induction import learn, telescoped
from regretkit_proofs.tactic.core.invariants import Invariant, at_the_end, carried, invariant
from regretkit_proofs.tactic.core.plans import SIZES
from regretkit_proofs.tactic.core.rewriting import Rewriter, at_hand
from regretkit_proofs.tactic.core.terms import (
    COST,
    LOSS,
    at_most,
    atoms,
    body,
    earlier,
    excess,
    is_call,
    mentions,
    named,
    over_rounds,
    put,
    total,
)
from regretkit_proofs.tactic.core.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_proofs.tactic.deduction import means
from regretkit_proofs.tactic.deduction.cases import Deduction
from regretkit_proofs.tactic.deduction.consequences import RealLemma
from regretkit_proofs.tactic.deduction.views import ONE_ROUND, with_the_state_kept, with_the_update
from regretkit_proofs.tactic.game import totals
from regretkit_proofs.tactic.game.telescopes import Potential
from regretkit_proofs.tactic.pathwise import supermartingales
from regretkit_proofs.tactic.pathwise.every_run import IN_TOTALS, after_the_game
from regretkit_proofs.tactic.pathwise.supermartingales import Supermartingale
from regretkit_proofs.tactic.potentials import ballots
from regretkit_proofs.tactic.rounds import drawing, learners, play
from regretkit_proofs.tactic.setup import opening
from regretkit_reference import claim as claims
from regretkit_reference.claim import NEXT
from regretkit_reference.claim.form import calls_of
from regretkit_reference.claim.language import SUM
from regretkit_reference.errors import OutOfTime
from regretkit_reference.formula import Call, Comparison, Symbol, Term, call
from regretkit_reference.formula.algebra import ONE, ZERO, distinct_parts

_TOO_SLOW = "its share of the budget ran out"
Values = tuple[tuple[str, Term], ...]


def _in_an_invariant(work: Workspace, x: Term) -> Term:
    """A term of an invariant or a potential."""
    return totals.up_to_now(work, work.setting.meaning(x).term)


def _in_a_lemma(work: Workspace, x: Term) -> Term:
    """A term of a lemma. Its totals are those before the round, except under next."""
    before = work.setting.outside | work.setting.in_round
    after = {name: Meaning(play.updated(work, each.term)) for name, each in before.items()}
    after |= work.setting.recurrences.state_after(t) if work.setting.recurrences else {}
    for part in calls_of([SUM, NEXT, "E"], [x]):
        inner = translated(body(part), after if part.function == NEXT else before).term
        if part.function == SUM:
            before[part], after[part] = (Meaning(over_rounds(inner, last)) for last in (t - 1, t))
        elif part.function == NEXT:
            before[part] = Meaning(inner)
        else:
            before[part] = Meaning(drawing.mean(Rewriter(work), named(inner)).statement.right)
    return translated(x, before).term


def _exponent(statement: Comparison) -> Term | None:
    """The x in E(exp(x)) <= 1."""
    match statement.ascending():
        case Comparison(Call("E", (Call("exp", (x,)),)), "<=", right) if right == ONE:
            return x
    return None


class RoundLemma(NamedTuple):
    statement: Comparison
    case: tuple[Comparison, ...]  # in which it holds
    source: tuple[RealLemma, Values] | None = None  # if it is an instance of a real inequality


Hint = RoundLemma | Invariant


class HintedProof:
    """The workspace learns the hints that are proved, and has remarks on the others."""

    def __init__(
        self, work: Workspace, suggested: Sequence[Comparison] = (), even_with_none: bool = False
    ) -> None:
        self.work, self.names = work, dict[Hint, str]()
        self.real: list[RealLemma] = []
        self.supermartingales: list[Supermartingale] = []
        self.lasting: list[PendingLemma] = []  # what holds after round T
        self.failures: dict[str, str] = {}
        self.budget = work.proof.budget.share(2 / 3)
        self.proved = Deduction(work, ONE_ROUND, self.real)
        if (hints := work.claim.hints) == claims.Hints() and not (suggested or even_with_none):
            return
        self._add_signs()
        if work.has_a_play:
            work.weights = list(play.proportions(work))
            with suppress(*DEAD_ENDS):
                work.links = play.in_terms_of_the_core(work).own
            with suppress(*DEAD_ENDS):
                learners.learn_the_blend(work)
        for lemma in hints.lemmas:
            with self._remarked(name := f"the lemma {lemma.statement}".replace(NEXT, "next")):
                self._add_lemma(name, lemma)
        for hint in hints.invariants:
            with self._remarked(name := f"the invariant {hint}"):
                self._add_invariant(name, mapped(hint, partial(_in_an_invariant, work)))
        if hints.potential is not None:
            self._add_if_monotone(_in_an_invariant(work, hints.potential))
        self.names |= {Invariant(work, each): "" for each in suggested}
        self._prove()
        work.remarks += [f"{name} {why}" for name, why in self.failures.items() if name]

    @contextmanager
    def _remarked(self, name: str, preface: str = "") -> Iterator[None]:
        """A hint that fails does no harm, and takes only a part of the time."""
        proof, budget = self.work.proof, self.work.proof.budget
        proof.budget = self.budget.share(2 / 3)
        try:
            yield
            self.failures.pop(name, None)
        except OutOfTime:
            self.failures[name] = preface + _TOO_SLOW
        except DEAD_ENDS as error:
            self.failures[name] = f"{preface}{error}"
        finally:
            proof.budget = budget

    def _add_invariant(self, name: str, statement: Comparison) -> None:
        work = self.work
        if not work.samples.holds(first := put(statement, t=ZERO)):
            raise Stuck(f"fails before the first round, {described(work, first, rounds=False)}")
        if not work.samples.holds(statement):
            raise Stuck(f"fails {described(work, statement)}")
        if not mentions(excess(statement), "E"):
            self.names[Invariant(work, statement)] = name
        elif (exponent := _exponent(statement)) is not None:
            self._add_supermartingale(exponent - earlier(exponent))
        else:
            raise Stuck("was not used: an invariant with a mean must have the form E(exp(x)) <= 1")

    def _add_signs(self) -> None:
        """Of the state, which go without saying. The opening misses those that need each other."""
        work = self.work
        for x in work.state:
            signs = [at_most(ZERO, x, strict) for strict in (True, False)]
            signs = [each for each in signs if work.samples.holds(each) and work.samples.holds(earlier(each))]
            if signs and signs[0] not in dict(work.lemmas):
                self.names[Invariant(work, signs[0])] = ""

    def _add_if_monotone(self, potential: Term) -> None:
        """It may then be enough that it never passes its first value."""
        for x in (potential, -potential):
            if self.work.samples.holds(at_most(x, earlier(x))):
                self.names[Invariant(self.work, at_most(x, put(x, t=ZERO)))] = ""

    def _add_supermartingale(self, step: Term) -> None:
        work, step = self.work, with_the_update(self.work).simplified(step)
        if "draw" not in work.setting.facts:
            raise Stuck("was not used: the claim does not speak of the learner's draws")
        if (found := supermartingales.of_step(work, step)) is None:
            mean = drawing.mean(Rewriter(work), named(call("exp", step))).statement.right
            raise Stuck(
                f"is no supermartingale: one round's factor exceeds 1 {described(work, at_most(mean, ONE))}"
            )
        self.supermartingales.append(found)

    def _add_lemma(self, name: str, hint: claims.Lemma) -> None:
        work = self.work
        if (exponent := _exponent(hint.statement)) is not None and not hint.given:
            self._add_supermartingale(_in_a_lemma(work, exponent))
            return
        statement, *conditions = (
            mapped(x, partial(_in_a_lemma, work)) for x in (hint.statement, *hint.given)
        )
        own = _symbols(statement, *conditions) - {*work.claim.variables, *work.claim.parameters, "t", "i"}
        lemma = RoundLemma(statement, tuple(x for x in conditions if own.isdisjoint(_symbols(x))))
        if own:
            real = self._real(statement, tuple(x for x in conditions if x not in lemma.case), own)
            if not hint.values:
                self.real.append(real)
                return
            values = tuple((variable, _in_a_lemma(work, x)) for variable, x in hint.values)
            lemma = RoundLemma(put(statement, **dict(values)), lemma.case, (real, values))
        if not work.samples.where(lemma.case).holds(lemma.statement):
            raise Stuck(f"fails {described(work.assuming(*lemma.case), lemma.statement)}")
        self.names[lemma] = name

    def _real(self, statement: Comparison, given: tuple[Comparison, ...], own: frozenset[str]) -> RealLemma:
        work, formulas = self.work, (statement, *given)
        ranges = [x for x in work.standing if _symbols(x) <= _symbols(*formulas) and not atoms(x)]
        inner = work.assuming(*given, samples=work.samples)
        if (fact := inner.known(statement)) is None:
            sizes = [x for x in SIZES if _symbols(x) <= _symbols(*formulas)]
            budget, plain = work.proof.budget.share(1 / 8, 1 / 4), not any(map(atoms, formulas))
            if plain and (
                point := prover.counterexample(statement, [*given, *ranges, *sizes], frozenset("KTt"), budget)
            ):
                raise Stuck(f"is false at {', '.join(f'{x} = {value}' for x, value in point.items())}")
            try:
                facts = list(map(work.assumed, (*given, *ranges)))
                fact = (
                    inner.step(statement, "a lemma", facts, 4) if plain else by_arithmetic(inner, statement)
                )
            except Stuck:
                raise Stuck("was neither proved nor refuted") from None
        return RealLemma(statement, given, own, at_hand(fact).proof)

    def _prove(self) -> None:
        """Each in turn, with all the invariants assumed a round earlier. One that fails is dropped."""
        work, hints = self.work, [x for x in self.names if not self._is_slow(x) and self._starts(x)]
        while True:
            steps = self._one_round(hints)
            if all(each in steps for each in hints if isinstance(each, Invariant)):
                break
            hints = [each for each in hints if each in steps]
        invariants = {each: fact for each, fact in steps.items() if isinstance(each, Invariant)}
        for each, (before, after) in carried(work, invariants).items():
            self._keep(each.at_this_arm(work, before, t - 1))
            self._keep(now := each.as_stated(work, after))
            self.lasting.append(at_the_end(now))
        work.lemmas += self.lasting
        adds_up = work.claim.hints.potential is not None or not invariants
        for lemma, fact in steps.items():
            if isinstance(lemma, RoundLemma):
                self._keep(fact := work.assuming(*lemma.case).settled(fact), lemma.case)
                self.lasting += _summed(work, fact) if adds_up and not lemma.case else ()

    def _keep(self, fact: CitedFact, case: Sequence[Comparison] = ()) -> None:
        self.proved.learn(at_hand(fact), case)
        if not case and (fact.statement.relation != "==" or _is_a_sum(self.work, fact.statement)):
            learn(self.work, at_hand(fact))
        elif not case:
            self.work.lemmas.append(at_hand(fact))

    def _is_slow(self, hint: Hint) -> bool:
        """Whether it has run out of time already, perhaps under other hypotheses on the parameters."""
        name = self.names[hint]
        remarks = (*self.work.remarks, f"{name} {self.failures.get(name)}")
        return any(each.startswith(f"{name} ") and each.endswith(_TOO_SLOW) for each in remarks)

    def _starts(self, hint: Hint) -> bool:
        if isinstance(hint, RoundLemma):
            return True
        with self._remarked(self.names[hint], "was not proved before the first round: "):
            hint.at_every_arm(self.work, self.proved.show(self.work, put(hint.statement, t=ZERO)), ZERO)
            return True
        return False

    def _one_round(self, hints: Sequence[Hint]) -> dict[Hint, CitedFact]:
        invariants = [each for each in hints if isinstance(each, Invariant)]
        work = self.work.assuming(*(earlier(each.whole) for each in invariants))
        hypotheses = [x.before(work.assumed(earlier(x.whole))) for x in invariants]
        for each in (x for x in hypotheses if _is_a_sum(work, x.statement)):
            learn(work, each)
        deduction = Deduction(work, ONE_ROUND, self.real)
        steps, waiting = dict[Hint, CitedFact](), list(hints)
        for each in (*hypotheses, *(learners.of_a_leader(work) if work.has_a_play else ())):
            deduction.learn(each)
        if "code: guess" in work.setting.facts:
            with suppress(*DEAD_ENDS):
                deduction.learn(ballots.outvoted(work))
        stated = total(x for each in invariants for x in (each.margin, earlier(each.margin)))
        with suppress(*DEAD_ENDS):
            scope, show = deduction.scope(work), deduction.show
            for each in (
                *means.increments(scope, show),
                *means.powers(scope),
                *means.at_the_plays_rate(scope, stated, show),
            ):
                deduction.learn(each)
        while waiting:
            for hint in waiting:
                with self._remarked(
                    self.names[hint], "held in every run that was tried, but was not proved: "
                ):
                    steps[hint] = _step(work, deduction, hint)
            # One that failed may need another that came after it.
            last = max((place for place, each in enumerate(waiting) if each in steps), default=0)
            retry = any(each not in steps for each in waiting[:last])
            waiting = [each for each in waiting if retry and each not in steps and not self._is_slow(each)]
        return steps


def _step(work: Workspace, deduction: Deduction, hint: Hint) -> CitedFact:
    """Prove a hint for one round, and have the deduction learn it."""
    if isinstance(hint, Invariant):
        fact = deduction.show(work, hint.statement, [excess(earlier(hint.statement))])
        deduction.learn(at_hand(fact))
        return hint.at_every_arm(work, fact, t)
    inner = deduction.scope(work.assuming(*hint.case))
    if hint.source is None:
        fact = deduction.show(inner, hint.statement)
    else:
        fact = hint.source[0].at(dict(hint.source[1]), deduction.show).proof(inner)
    deduction.learn(at_hand(fact), hint.case)
    return fact


def _summed(work: Workspace, fact: CitedFact) -> Iterator[PendingLemma]:
    """A lemma's sum over the rounds. What it says of the state after a round telescopes."""
    x = with_the_state_kept(work).simplified(excess(fact.statement))
    timed = ["sum_t", *work.state_names]

    def is_ahead(base: Term) -> bool:
        return any(each.arguments[0] == t for each in calls_among(distinct_parts(base), *timed))

    parts = work.algebra.split(x, is_ahead)
    value = total(part * scale for part, scale in parts.items() if part != ONE)
    change = work.algebra.normal(value - earlier(value) - x)

    def proof(_: Workspace) -> CitedFact:
        half = work.step(at_most(excess(fact.statement), ZERO), "rearrange", [fact])
        step = with_the_state_kept(work).combine(
            at_most(value - earlier(value), change), "one round", [(ONE, half)]
        )
        return telescoped(work, value, change, step)

    if not mentions(value, "p", "c", "loss", "arm") and not mentions(change, *timed):
        yield PendingLemma(at_most(put(value, t=T) - put(value, t=ZERO), over_rounds(change)), proof)


def _is_a_sum(work: Workspace, statement: Comparison) -> bool:
    """Whether it gives the value of one sum over the arms, which may then be put in wherever that occurs."""
    is_simple = is_call(statement.left, "sum_i") and len(work.algebra.expanded(body(statement.left))) == 1
    return statement.relation == "==" and is_simple


def _symbols(*formulas: Comparison) -> frozenset[str]:
    return frozenset[str]().union(*(free(excess(each)) for each in formulas))


def reach(work: Workspace, goals: Sequence[GameSequent]) -> list[int]:
    """As `opening.reach`, but the hints may be needed to show that the rule or the claim is defined."""
    hinted = cache(partial(HintedProof, work, even_with_none=True))

    def reached(goal: GameSequent) -> int:
        with suppress(*DEAD_ENDS), work.within_a_share(1 if work.claim.hints == claims.Hints() else 1 / 10):
            return opening.reach(work, goal)
        inner, x = work.assuming(*goal.conditions), excess(goal.statement)
        if not inner.samples.holds(goal.statement):
            raise Stuck(f"{goal.statement} looks false")
        deduction = (
            hinted().proved if "t" in free(x) else after_the_game(work, hinted().lasting, IN_TOTALS, x)
        )
        return opening.restated(
            work, deduction.show(work.assuming(*goal.conditions), goal.statement), goal.conditions
        )

    return list(map(reached, goals))


def hinted_potentials(work: Workspace) -> Iterator[Potential]:
    """Papers differ on its sign, and on whether the arm's own total is part of it."""
    if work.claim.hints.potential is None:
        return
    rewriter, hinted = Rewriter(work, work.links), _in_an_invariant(work, work.claim.hints.potential)
    costs = over_rounds(COST, t)
    rates = [ONE, *map(Symbol, sorted({*work.claim.parameters, *work.claim.free_parameters} & free(hinted)))]
    for value, rate in product((hinted, -hinted), rates):
        for own in (ZERO, rate * costs, rate * (costs - over_rounds(LOSS, t)))[rate != ONE :]:
            floor = at_most(ZERO, value + own)
            if work.samples.holds(floor):
                last = PendingLemma(put(floor, t=T), partial(_floor, floor=floor))
                yield Potential(value + own, value + own - earlier(value + own), rewriter, [last])


def _floor(work: Workspace, floor: Comparison) -> CitedFact:
    last = put(floor, t=T)
    with suppress(*DEAD_ENDS):
        return after_the_game(work, [], IN_TOTALS, excess(last)).show(work, last)
    return work.at(invariant(work, floor), t=T)
