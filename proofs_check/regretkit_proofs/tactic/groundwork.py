"""What each proof about a rule starts from: the signs of its state, and that it is defined and legal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from regretkit_proofs import prover
from regretkit_proofs.drafting.proof import Proof
from regretkit_proofs.kernel.derivation import ProofStep
from regretkit_proofs.kernel.language import GameSequent, K, calls_among, exposed, t
from regretkit_proofs.kernel.translation import process
from regretkit_proofs.tactic import play
from regretkit_proofs.tactic.induction import both_invariants, induction, invariant, learn
from regretkit_proofs.tactic.knowledge import assumption, to_show
from regretkit_proofs.tactic.rewriting import Rewriter, at_hand, by_axiom, learn_sum, stated
from regretkit_proofs.tactic.runs import Samples, SimulatedRuns, is_fixed, variables
from regretkit_proofs.tactic.showing import by_rewriting, search
from regretkit_proofs.tactic.terms import (
    ADVICE,
    COST,
    DRAWN,
    GUESS,
    LOSS,
    P,
    at_most,
    atoms,
    body,
    earlier,
    equal,
    excess,
    in_round,
    mentions,
    on_arm,
    over_arms,
    put,
    swapped,
    unknowns,
)
from regretkit_proofs.tactic.workspace import DEAD_ENDS, CitedFact, PendingLemma, Workspace
from regretkit_reference.errors import OutOfReach
from regretkit_reference.formula import Comparison, Number, Symbol, Term, call, term
from regretkit_reference.formula.algebra import ONE, ZERO, arguments, distinct_parts
from regretkit_reference.formula.vocabulary import name_of

RUNS = 160
_ABOUT_THE_GAME = (
    "no cost",
    "c is",
    "u is",
    "range ",
    "falling ",
    "p is",
    "advice is",
    "outcome is",
    "guess is",
    "code: low",
    "code: high",
)


def assumptions(proof: Proof) -> tuple[Comparison, ...]:
    """Those of the claim that say nothing of the game."""
    return (*proof.claim.conditions, *proof.checker.setting.tuning)


def _rates(proof: Proof) -> list[Term]:
    parameters = proof.claim.rule.parameters.values() if proof.claim.rule else ()
    return [proof.checker.setting.outside[each.symbol].term for each in parameters]


def vanishes_with_one_arm(work: Workspace) -> bool:
    """Whether the rule has a rate, such as sqrt(log(K)/t), that is 0 if K is 1."""
    code = (fact.statement.right for name, fact in work.setting.facts.items() if name.startswith("code"))
    parts = distinct_parts(*code)
    bases = (arguments(x)[0] for x in calls_among(parts, "**") if on_arm(body(x)))
    return (call("log", K) in parts or K in bases) and not work.samples.holds(at_most(term(2), K))


def simple_conditions(proof: Proof) -> list[Comparison]:
    """What a proof might ask of the constant parameters, instead of using their formulas."""
    rates = [x for x in _rates(proof) if isinstance(x, Symbol)]
    found = [each for x in rates for each in (Comparison(x, ">", ZERO), Comparison(x, ">=", ZERO))]
    found += [
        each for x in rates for each in (at_most(x, ONE), at_most(x, ONE, strict=True), at_most(x, ONE / 2))
    ]
    return found + [
        each for x, y in permutations(rates, 2) for each in (at_most(x * K, y), at_most(x, 2 * y))
    ]


def workspace(
    proof: Proof, hypotheses: Sequence[Comparison] = (), earlier_one: Workspace | None = None
) -> Workspace:
    """Under the claim's conditions and these, with what is known of the game and the rule's state."""
    setting, assumed = proof.checker.setting, (*assumptions(proof), *hypotheses)
    try:
        values = variables(proof.claim, proof.checker.language, assumed, RUNS, wide=False)
    except OutOfReach:  # the claim is about large games alone
        values = variables(proof.claim, proof.checker.language, hypotheses, RUNS, wide=False)
    runs = SimulatedRuns(proof.claim, setting, values)
    work = Workspace(proof, runs, search)
    if earlier_one is not None:
        work.shown, work.discharged, work.remarks = (
            earlier_one.shown,
            earlier_one.discharged,
            earlier_one.remarks,
        )
        work.statement = earlier_one.statement
        assumed = (*earlier_one.standing, *hypotheses)
    work = work.assuming(*assumed, samples=runs)
    _learn_the_game(work)
    _learn_the_state(work)
    return work


def _learn_the_game(work: Workspace) -> None:
    facts = work.setting.facts
    work.lemmas += [stated(work, name) for name in facts if name.startswith(_ABOUT_THE_GAME)]
    for least in calls_among((x for each in work.standing for x in atoms(each)), "min_i"):
        work.lemmas.append(by_axiom(at_most(least, body(least)), "minimum", x=body(least)))
    for each in work.standing:
        if each.relation == "==" and calls_among(atoms(each), "sum_i"):
            learn(work, assumption(each))
    for name in sorted(work.statement.symbols() & {"cost", "mistakes", "best", "best_in_foresight"}):
        sign = at_most(ZERO, Symbol(name))
        work.lemmas.append(PendingLemma(sign, partial(_by_its_definition, sign=sign)))
    if "u sums to 1" in facts:
        learn(work, stated(work, "u sums to 1"))
    if work.claim.game == "advice":
        work.lemmas.append(stated(work, "loss"))
        for x, name, bit in ((COST, "c", ADVICE), (LOSS, "loss", GUESS)):
            work.lemmas.append(PendingLemma(equal(x**2, x), partial(_is_a_bit, x=x, name=name, bit=bit)))
    else:
        whole = equal(over_arms(P), ONE)
        learn(
            work, stated(work, "p sums to 1") if "p sums to 1" in facts else PendingLemma(whole, _sums_to_one)
        )
        learn_sum(work, stated(work, "loss"))
    parts = distinct_parts(*(fact.statement.right for name, fact in facts.items() if name.startswith("code")))
    exponents = {x for each in calls_among(parts, "**") for x in unknowns(body(each))}
    work.equations += [
        assumption(x) for x in work.setting.tuning if x.left in exponents and isinstance(x.right, Number)
    ]
    for x in calls_among(parts, "level_i"):
        learn_sum(
            work, PendingLemma(equal(over_arms(call("max", body(x) - x, 0)), ONE), partial(_level, x=body(x)))
        )
    for x in calls_among((*parts, *[DRAWN] * ("draw" in facts)), "same"):
        lemma = PendingLemma(equal(x**2, x), lambda inner, x=x: inner.axiom("indicator", a=body(x)))  # type: ignore[misc]
        work.lemmas.append(lemma)


def _by_its_definition(work: Workspace, sign: Comparison) -> CitedFact:
    definition = work.fact(str(sign.right))
    value = at_most(ZERO, definition.statement.right)
    shown = _by_its_definition(work, value) if isinstance(value.right, Symbol) else work.show(value)
    return work.step(sign, "no cost is negative", [definition, shown])


def _is_a_bit(work: Workspace, x: Term, name: str, bit: Term) -> CitedFact:
    facts = [work.fact(name), work.show(equal(bit**2, bit)), work.fact("outcome is a bit")]
    return work.step(equal(x**2, x), "it is right or wrong", facts)


def _sums_to_one(work: Workspace) -> CitedFact:
    goal = equal(over_arms(P), ONE)
    return work.known(goal) or by_rewriting(Rewriter(work, [stated(work, "code: p")]), goal)


def _level(work: Workspace, x: Term) -> CitedFact:
    axiom = work.axiom("level", x=x)
    defined = work.over(
        "min_i",
        work.combine(
            at_most(ZERO, 0 * x + 1, strict=True),
            "it is defined",
            [(ONE, work.step(at_most(ZERO, ONE, True), "plainly"))],
        ),
    )
    return work.step(axiom.statement, "a projection sums to 1", [defined, axiom])


def _learn_the_state(work: Workspace) -> None:
    code = work.setting.recurrences
    if code is None:
        return
    for name in code.arities:
        if (label := f"code: root {name}") in work.setting.facts:
            learn_sum(work, stated(work, label))
    _learn_other_names(work, [process(own, name, t) for name, own in code.state.items()])
    guesses = [each for name, own in code.state.items() for each in _guesses(work, process(own, name, t))]
    guesses += _of_the_play(work)
    while guesses:
        left = [each for each in guesses if not _established(work, each)]
        if len(left) == len(guesses) and not _established_together(work, left):
            return
        guesses = left


def _of_the_play(work: Workspace) -> list[Comparison]:
    """If nothing normalises the play, the state must keep it a distribution."""
    if "code: p" not in work.setting.facts:
        return []
    formula = work.setting.facts["code: p"].statement.right
    fixed = work.algebra.split(formula, lambda base: not work.samples.is_sure(base)).get(ONE, ZERO)
    work.lemmas += [to_show(at_most(fixed, P))] * (fixed != ZERO)
    if formula in play.state_in(work, formula):
        play.learn_the_loss(work)
    whole, state = equal(over_arms(play.updated(work, formula)), ONE), play.state_in(work, formula)
    plain = state == atoms(formula) and formula not in state and earlier(whole.left) == over_arms(formula)
    return [whole] if plain and fixed == ZERO else []


def _learn_other_names(work: Workspace, state: Sequence[Term]) -> None:
    """The rule may keep what has a name already: the round, a total weight, or a previous value."""

    def proof(inner: Workspace, statement: Comparison) -> CitedFact:
        plain = inner.general.assuming()
        plain.equations = []

        def onward(scope: Workspace, hypothesis: CitedFact) -> CitedFact:
            scope.equations = [at_hand(hypothesis)]
            return scope.show(statement)

        return induction(plain, statement, onward)[0]

    for statement in _other_names(work, state):
        if work.samples.holds(statement) and work.samples.holds(earlier(statement)):
            work.equations.append(PendingLemma(earlier(statement), partial(proof, statement=statement)))


def _other_names(work: Workspace, state: Sequence[Term]) -> Iterator[Comparison]:
    for x in calls_among(distinct_parts(excess(work.setting.goals[-1].statement)), "when"):
        if arguments(x)[0] == t - 1 and earlier(later := swapped(x, {t - 1: t})) == x:
            yield from (equal(later, each) for each in state)
    for number in (x for x in state if not on_arm(x)):
        formula = work.setting.facts[f"code: next {name_of(number)}"].statement.right
        gain, start = (work.algebra.normal(x) for x in (formula - earlier(number), _start(work, number)))
        if work.samples.is_sure(gain) and not in_round(gain):
            yield equal(number, start + gain * t)
        elif mentions(formula, "sum_i"):
            yield from (equal(number, over_arms(each)) for each in state if on_arm(each))


def _start(work: Workspace, x: Term) -> Term:
    return work.setting.facts[f"code: first {name_of(x)}"].statement.right


def _guesses(work: Workspace, x: Term) -> Iterator[Comparison]:
    def always(statement: Comparison) -> bool:
        return work.samples.holds(statement) and work.samples.holds(earlier(statement))

    signs = [at_most(*pair, strict) for pair in ((ZERO, x), (x, ZERO)) for strict in (True, False)]
    yield from [each for each in signs if always(each)][:1]
    start = Rewriter(work).simplified(put(x, t=ZERO))
    if not on_arm(x) and start != ZERO and always(at_most(start, x)):
        yield at_most(start, x)
    if on_arm(x) and always(equal(over_arms(x), ONE)) and not _is_normalised_anyway(work):
        yield equal(over_arms(x), ONE)
    elif not _accumulates(work, x):
        yield from filter(always, (at_most(x, ONE), at_most(-ONE, x))[: 1 + (not always(signs[1]))])


def _is_normalised_anyway(work: Workspace) -> bool:
    formula = work.setting.facts.get("code: p")
    return formula is None or mentions(formula.statement.right, "sum_i")


def _accumulates(work: Workspace, x: Term) -> bool:
    return earlier(x) in distinct_parts(Rewriter(work).simplified(x))


def _established(work: Workspace, statement: Comparison) -> bool:
    if any(each.statement == statement for each in work.lemmas):
        return True
    with suppress(*DEAD_ENDS):
        invariant(work, statement)
        return True
    return False


def _established_together(work: Workspace, guesses: Sequence[Comparison]) -> bool:
    """That a vector is a distribution."""
    for whole, sign in permutations(guesses, 2):
        if whole.relation == "==" and sign.left == ZERO and whole.left == over_arms(sign.right):
            with suppress(*DEAD_ENDS):
                both_invariants(work, whole, sign)
                return True
    return False


def reach(work: Workspace, goal: GameSequent) -> int:
    """The number of a step that shows one of the kernel's goals, from that goal's own conditions."""
    if not set(work.setting.tuning) <= set(goal.conditions):  # a rate is not assumed until it is defined
        return work.proof.add(ProofStep(goal.statement, "the tuning is defined", assuming=goal.conditions))
    branches = [each for each in goal.conditions if each not in work.standing]
    for branch in branches:
        if never := work.tries(branch.negated()):
            inner = work.assuming(*branches)
            fact = inner.step(goal.statement, "this branch is never taken", [never, inner.assumed(branch)])
            return restated(work, fact, goal.conditions)
    if least := calls_among((x for each in branches for x in exposed(each)), "min_i"):
        with suppress(*DEAD_ENDS):
            below = [work.axiom("minimum", x=body(x)) for x in least]
            below += map(work.assumed, goal.conditions)
            fact = work.assuming(*branches).step(goal.statement, "no arm is below the least", below)
            return restated(work, fact, goal.conditions)
    fact = work.assuming(*branches).show(goal.statement) if branches else work.show(goal.statement)
    return restated(work, fact, goal.conditions)


def restated(work: Workspace, fact: CitedFact, allowed: Sequence[Comparison]) -> int:
    if isinstance(fact.citation, int) and fact.citation and set(allowed).issuperset(fact.conditions):
        return fact.citation
    outer = work.assuming(*allowed)
    outer.standing = tuple(allowed)
    number = outer.step(fact.statement, "its conditions hold", [fact]).citation
    assert isinstance(number, int)
    return number


def _implied(proof: Proof, conditions: Sequence[Comparison]) -> list[Comparison]:
    language, assumed = proof.checker.language, assumptions(proof)
    names = {each.right: each.left for each in proof.checker.setting.tuning}
    weak = {
        swapped(each.ascending(), names) for each in assumed
    }  # samples cannot tell those from strict ones
    conditions = [x for x in conditions if x.relation != "<" or at_most(x.left, x.right) not in weak]
    try:
        return list(
            filter(
                Samples(variables(proof.claim, language, assumed, 4000, wide=True), language).holds,
                conditions,
            )
        )
    except OutOfReach:  # the assumptions leave too little room to hit by chance
        return [
            x for x in conditions if prover.derive(x, assumed, frozenset("KT"), proof.budget.share(1 / 20, 1))
        ]


def opened(proof: Proof) -> Workspace:
    premises = proof.checker.setting.goals[-1].conditions
    fixed = [x for x in premises if is_fixed(proof.checker.language, x) and not on_arm(excess(x))]
    return workspace(proof, [*_implied(proof, simple_conditions(proof)), *fixed])


def grounded(proof: Proof) -> tuple[Workspace, list[int]]:
    """With the steps that reach each of the kernel's goals but the claim."""
    work = opened(proof)
    return work, [reach(work, goal) for goal in proof.checker.setting.goals[:-1]]
