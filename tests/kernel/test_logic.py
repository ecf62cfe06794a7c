"""Each axiom, fact and rule of the kernel, against games whose runs are all written out."""

import random
from collections import Counter
from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from models import MODELLED, afresh, confront, planted, play
from regretkit.formats.claim_files import entry
from regretkit_proofs import prover
from regretkit_proofs.drafting import by
from regretkit_proofs.kernel import Rejected
from regretkit_proofs.kernel.axioms import AXIOMS, PRINCIPLES
from regretkit_proofs.kernel.checker import Checker
from regretkit_proofs.kernel.derivation import Inference, ProofStep
from regretkit_proofs.kernel.language import SURE, GameSequent, read_term, sequent, t
from regretkit_proofs.kernel.setting import AFRESH
from regretkit_proofs.theorems import lower_bounds
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.formula import Comparison
from regretkit_reference.instance import Block, Table
from regretkit_reference.quantities.switching import best_switching
from theorem_claims import claim_of

_LEAVES = [
    "2", "K", "t", "i", "x", "c(t, i)", "c(T, i)", "c(t - 1, i)", "p(t, i)", "totals(t, i)",
    "totals(t - 1, i)", "loss(t)",
]  # fmt: skip
_FORMS = [
    "({} + {})", "({} - {})", "({}*{})", "({}*{})", "(-{})", "({}/(1 + abs({})))", "sqrt({})", "sum_i({})",
    "min_i({})", "sum_t(t, {})", "sum_t(t - 1, {})", "E({})", "E_t(t, {})",
]  # fmt: skip
_ARMS = ["argmin_i(sum_t(T, c(t, i)))", "argmin_i(E(c(T, i)))", "argmin_i(p(t, i))", "argmin_i(c(t, i))"]
GAMES = ["exp3 adaptive", "exp3 oblivious", "hedge iid"]


def game(setting, seed=0):
    claim = claim_of(f"{setting} | | | regret <= T")
    return Checker(claim, {}, UNLIMITED), play(claim, seed, arms=2, horizon=2)


def some_term(chance, checker, depth=2):
    if not depth or chance.random() < 0.2:
        return chance.choice(_LEAVES + ["arm(t)", "estimate(t, i)"] * ("arm" in checker.setting.processes))
    return chance.choice(_FORMS).format(*(some_term(chance, checker, depth - 1) for _ in range(2)))


def test_the_axioms_are_pinned():
    assert list(AXIOMS) == [
        "empty sum", "last summand", "one summand", "minimum", "minimum attained", "indicator", "one arm",
        "sifting", "telescoping arms", "step function", "first branch", "second branch", "level", "tower",
        "exchange with rounds", "exchange with arms", "expectation of a sum", "exchange of sums",
        "zero mean",
    ]  # fmt: skip
    assert list(PRINCIPLES) == ["instance", "apply", "linearity", "induction", "cases"]


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_holds_for_random_terms(name):
    chance, (checker, model), tried = random.Random(name), game("exp3 adaptive"), 0
    for _ in range(12):
        terms = {"x": some_term(chance, checker), "y": "arm(t)", "a": chance.choice([*_ARMS, "arm(t)"])}
        terms["z"] = some_term(chance, checker, 1)
        needed = {key: x for key, x in terms.items() if key in sequent(AXIOMS[name]).statement.symbols()}
        with suppress(Rejected):
            assert model.obeys(instance := checker.cited(by.axiom(name, **needed)), x=0.5), instance
            tried += 1
    assert tried >= 5


@pytest.mark.parametrize("adversary", ["iid", "adaptive"])
@pytest.mark.parametrize("learner", [*MODELLED, "every full", "every bandit", "every advice"])
def test_the_facts_and_recurrences_hold_for_an_independent_implementation(learner, adversary):
    checker, model = game(f"{learner} {adversary}", seed=3)
    assert [name for name, fact in checker.setting.facts.items() if not model.obeys(fact)] == []


@pytest.mark.parametrize(
    "learner", ["any full", "any advice", "any-deterministic full", "any-deterministic advice"]
)
def test_the_facts_hold_in_a_lower_bound(learner):
    claim = claim_of(f"{learner} | | | regret >= 0")
    adversary = {name: read_term(x) for name, x in lower_bounds.moves("splitting", claim).items()}
    model, facts = confront(claim, adversary, 0), Checker(claim, adversary, UNLIMITED).setting.facts
    assert [name for name, fact in facts.items() if not model.obeys(fact)] == []


def tracking(text, **keys):
    claim = entry({"algorithm": "exp3", "claim": text, **keys}).claim
    return Checker(claim, {}, UNLIMITED)


@pytest.mark.parametrize("most", [0, 1, 1.5, 2])
def test_the_best_sequence_meets_its_fact_and_costs_what_the_reference_finds(most):
    checker = tracking(f"E(best_switching({most})) <= T")
    model = play(claim_of("exp3 oblivious | | | regret <= T"), 1, arms=2, horizon=3)
    allowed = [x for x in product(range(2), repeat=3) if (np.diff(x) != 0).sum() <= most]
    found = []
    for run, costs in enumerate(model.table("c")[:, 1:]):
        best = min(allowed, key=lambda arms: costs[range(3), arms].sum())
        model.table("best_path")[run, :, 0] = [*best, best[-1]]
        found.append(float(best_switching(Table.of(Block.of(costs.tolist())), int(most), UNLIMITED)))
    assert model.obeys(checker.setting.facts["switches"])
    assert model.value(checker.setting.goals[-1].statement.left, {})[0] == pytest.approx(
        model.chances @ found
    )


@pytest.mark.parametrize(("adversary", "known"), [("oblivious", True), ("adaptive", False)])
def test_the_best_sequence_is_known_in_advance_only_if_the_table_is(adversary, known):
    language = tracking("E(tracking_regret(1)) <= T", adversary=adversary).language
    assert language.varies(read_term("best_path(t - 1)"), "E_t", t) != known
    assert language.varies(read_term("best_path(0)"), "E")


def test_a_number_of_switches_must_be_shown_not_to_be_negative():
    goals = tracking("E(tracking_regret(m)) <= T", variables=["m"]).setting.goals
    assert "0 <= m" in [str(each.statement) for each in goals]


def test_two_numbers_of_switches_do_not_share_a_sequence():
    with pytest.raises(Rejected, match="only one number of switches"):
        tracking("E(best_switching(1)) <= E(best_switching(2))")


def test_a_rules_variable_is_not_taken_for_an_arm():
    rule = {
        "game": "full",
        "start": ["best_path = 1/2"],
        "play": ["p(i) = 1/K"],
        "update": ["best_path += 1"],
    }
    checker = Checker(entry({"rule": rule, "claim": "best_path <= T"}).claim, {}, UNLIMITED)
    with pytest.raises(Rejected, match="there is no best_path"):
        checker.cited(by.axiom("one arm", a="best_path(t)"))


def test_a_sum_does_not_telescope_across_an_arm_at_which_it_is_undefined():
    checker, model = game("exp3 adaptive")
    axiom = checker.cited(by.axiom("telescoping arms", x="1/(i - 1)"))
    assert model.obeys(axiom) and not model.obeys(GameSequent(axiom.statement))


@pytest.mark.parametrize("rule", ["ucb1", "explore-then-commit"])
def test_the_facts_hold_when_a_bandits_rows_are_drawn_afresh(rule):
    claim = claim_of(f"{rule} iid | | | regret <= T")
    model, facts = afresh(claim, horizon=5), Checker(claim, AFRESH, UNLIMITED).setting.facts
    del facts["bias"], facts["second_moment"]  # these rules estimate nothing
    assert [name for name, fact in facts.items() if not model.obeys(fact)] == []


def test_a_row_that_is_drawn_afresh_is_not_known_in_advance():
    language = Checker(claim_of("exp3 iid | | | regret <= T"), AFRESH, UNLIMITED).language
    names = ("c(t, i)", "loss(t)", "arm(t)", "c(T, i)", "p(t, i)", "c(t - 1, i)")
    assert [x for x in names if not language.varies(read_term(x), "E_t", t)] == ["p(t, i)", "c(t - 1, i)"]
    with pytest.raises(Rejected, match="only a lower bound"):
        Checker(claim_of("exp3 | | | regret <= T"), AFRESH, UNLIMITED)


@pytest.mark.parametrize(("kind", "arms", "horizon"), [("full", 3, 3), ("bandit", 2, 3), ("bandit", 3, 2)])
def test_the_change_of_measure_gives_the_worst_planted_arms_pseudo_regret(kind, arms, horizon):
    claim, edge = claim_of(f"any {kind} iid | | | pseudo_regret >= 0"), read_term("1/(K + T)")
    model, facts = (
        planted(claim, edge, arms, horizon),
        Checker(claim, {"edge": edge}, UNLIMITED).setting.facts,
    )
    assert [name for name, fact in facts.items() if not model.obeys(fact)] == []
    bounds = [model.value(facts["planted arm"].statement.right, {"i": arm})[0] for arm in range(arms)]
    assert max(bounds) == pytest.approx(model.values["pseudo_regret"])


@pytest.mark.parametrize(
    ("line", "edge"),
    [
        *(("any full | | | regret >= 0", x) for x in ("1/(3*t)", "i/K", "p(1, 0)/3", "pseudo_regret/T")),
        ("any full | | edge > 1 | regret >= 0", "1/3"),
        ("any advice | | | regret >= 0", "1/3"),
        ("every full | | | regret >= 0", "1/3"),
    ],
)
def test_an_arm_cannot_be_planted_by_just_any_edge_or_in_just_any_game(line, edge):
    with pytest.raises(Rejected):
        Checker(claim_of(line), {"edge": read_term(edge)}, UNLIMITED)


def test_nothing_says_which_of_several_roots_a_rule_takes():
    play = ["x = solve((x - 1)*(x - 2)*(x - 3) == 0, 0, 4)", "p(i) = 1/K + 0*x"]
    rule = {"game": "full", "start": ["n = 0"], "play": play, "update": ["n = n + 1"]}
    checker = Checker(entry({"rule": rule, "claim": "best <= T"}).claim, {}, UNLIMITED)
    premises = tuple(by.fact(f"code: {name} x") for name in ("low", "high", "root"))

    def decided(text):
        *_, problem = checker.problems(ProofStep(sequent(text).statement, "", premises))
        return prover.decide(*problem)

    assert decided("x(t) >= 1").certificate is not None
    assert all(decided(f"x(t) != {root}").point is not None for root in (1, 2, 3))


def test_an_assumption_on_the_claims_arm_does_not_excuse_the_rule_or_a_sum():
    claim = claim_of("ucb1 iid | | gap(i) > 0 | E(draws(i)) <= 1/gap(i) + sum_i(log(gap(i)))")
    (premise,) = (goals := Checker(claim, {}, UNLIMITED).setting.goals)[-1].conditions[-1:]
    excused = [str(each.statement) for each in goals[:-1] if premise in each.conditions]
    assert excused == ["0 != mean(i) - min_i(mean(i))"]


@pytest.mark.parametrize("setting", GAMES)
def test_what_the_kernel_takes_as_known_or_whole_is(setting):
    chance, (checker, model), seen = random.Random(0), game(setting), Counter()
    for _ in range(100):
        x = read_term(some_term(chance, checker) if chance.random() < 0.9 else chance.choice(_ARMS))
        moment, values = checker.language.moment(x), model.value(x, {"t": 2, "i": 1, "x": 0.5})
        if np.isnan(values).any():
            continue
        if moment <= 0:
            mean = read_term(f"E({x})" if moment == SURE else f"E_t(t, {x})")
            assert model.obeys(GameSequent(Comparison(mean, "==", x), (Comparison(x, "==", x),)), x=0.5), x
        assert not checker.language.is_integer(x) or (values == values.round()).all(), x
        seen[moment == SURE, moment <= 0] += 1
    assert len(seen) == 3


def some_inference(chance, checker):
    premise = chance.randint(1, len(checker.proved))
    return chance.choice(
        [
            Inference("apply", chance.choice(["sum_i", "sum_t", "min_i", "E", "E_t"]), (premise,)),
            Inference("linearity", chance.choice(["sum_i", "sum_t", "E", "E_t"]), (premise,)),
            by.at(premise, i=chance.choice([*_ARMS, "1", "t", "K"])),
            by.at(premise, t=chance.choice(["T", "t - 1", "1", "i"])),
            by.at(premise, x=some_term(chance, checker)),
        ]
    )


@pytest.mark.parametrize("setting", GAMES)
def test_the_rules_lead_from_truths_to_truths(setting):
    chance, (checker, model), used = random.Random(1), game(setting), Counter()
    checker.proved += [checker.cited(by.fact(name)) for name in checker.setting.facts]
    for _ in range(30):
        u, v = (some_term(chance, checker) for _ in range(2))
        checker.proved.append(
            sequent(chance.choice([f"{u} <= {v} if {u} <= {v}", f"{u} < {u} + 1 if {u} == {u}"]))
        )
        checker.proved.append(sequent(f"{u} <= abs({u})".replace("sqrt", "abs")))
    for _ in range(150):
        inference = some_inference(chance, checker)
        with suppress(Rejected):
            result = checker.cited(inference)
            assert model.obeys(result, x=0.5), (inference, result)
            used[inference.rule] += 1
            checker.proved += [result] * (len(str(result)) < 150)
    assert min(used[rule] for rule in ("apply", "linearity", "instance")) > 10


def _induction(base, step, when=t):
    return Inference("induction", "", (base, step), {"t": when})


def test_induction_and_cases_lead_from_truths_to_truths():
    checker, model = game("exp3 adaptive")
    texts = [
        "sum_t(0, c(t, i)) <= 0*x",
        "sum_t(t, c(t, i)) <= t*x if sum_t(t - 1, c(t, i)) <= (t - 1)*x and x >= 1",
        "abs(c(t, i) - x) <= 1 if sqrt(x) <= c(t, i)",
        "abs(c(t, i) - x) <= 1 if sqrt(x) > c(t, i) and x <= 1",
    ]
    checker.proved += map(sequent, texts)
    results = [checker.cited(each) for each in (_induction(1, 2), _induction(1, 2, t - 1), by.cases(3, 4))]
    for x in (-3, 0.01, 1, 3):
        assert all(model.obeys(each, x=x) for each in (*checker.proved, *results))
    assert not any(model.obeys(GameSequent(each.statement), x=-3) for each in results)


# True premises, an inference that the kernel must refuse, and the false conclusion that it would give.
FALLACIES = {
    "a condition on i is summed away": (
        ["i <= 0 if i <= 0"], by.over_arms(1), "sum_i(i) <= 0 if i <= 0"),
    "a condition on t is summed away": (
        ["t <= 1 if t <= 1"], by.over_rounds(1), "sum_t(T, t) <= T if t <= 1"),
    "a random condition is averaged away": (
        ["arm(t) == 0 if arm(t) == 0"], by.expected(1), "E(arm(t)) == 0 if arm(t) == 0"),
    "an unknown condition is averaged away": (
        ["arm(t) == 0 if arm(t) == 0"], by.conditioned(1), "E_t(t, arm(t)) == 0 if arm(t) == 0"),
    "unequal terms are summed": (
        ["2*i != 1"], by.over_arms(1), "sum_i(2*i) != K"),
    "i is captured": (
        ["sum_i(x) == K*x"], by.at(1, x="i"), "sum_i(i) == K*i"),
    "t is captured": (
        ["sum_t(T, x) == T*x"], by.at(1, x="t"), "sum_t(T, t) == T*t"),
    "the run is captured": (
        ["E(x) == x"], by.at(1, x="c(t, i)"), "E(c(t, i)) == c(t, i)"),
    "the arm is not yet drawn": (
        ["E_t(t, estimate(t, i)) == c(t, i)"], by.at(1, i="arm(t)"),
        "E_t(t, estimate(t, arm(t))) == c(t, arm(t))"),
    "an adaptive adversary's best arm is not yet known": (
        ["E_t(t, estimate(t, i)) == c(t, i)"], by.at(1, i=_ARMS[0]),
        f"E_t(t, estimate(t, {_ARMS[0]})) == c(t, {_ARMS[0]})"),
    "the rate is not a variable": (
        ["final_weight == E(sum_i(exp(-eta*sum_t(T, c(t, i)))))"], by.at(1, eta="0"), "final_weight == K"),
    "nor is a quantity": (["cost <= T"], by.at(1, cost="T + 1"), "T + 1 <= T"),
    "nor is K": (["K >= 1"], by.at(1, K="0"), "0 >= 1"),
    "an arm is not a fraction": (["i == floor(i)"], by.at(1, i="1/2"), "1/2 == floor(1/2)"),
    "an arm that moves with i is not one arm": (
        [], by.axiom("one arm", a="i"), "sum_i(same(i, i)) == 1"),
    "the base is another statement": (
        ["0 <= 0", "t < 0 if t - 1 < -1"], _induction(1, 2), "t < 0"),
    "a condition on t passes through an induction": (
        ["0 <= 0", "t <= 0 if t - 1 <= 0 and t >= 2"], _induction(1, 2), "t <= 0 if t >= 2"),
    "an induction goes past T": (
        ["0 <= T", "t <= T"], _induction(1, 2, t + 1), "t + 1 <= T"),
    "the cases leave a gap": (
        ["i != 1 if i < 1", "i != 1 if i > 1"], by.cases(1, 2), "i != 1"),
    "the cases differ": (
        ["i <= 0 if i < 1", "i >= 1 if i >= 1"], by.cases(1, 2), "i <= 0"),
}  # fmt: skip


@pytest.mark.parametrize("name", FALLACIES)
def test_a_fallacy_is_refused(name):
    premises, inference, conclusion = FALLACIES[name]
    checker, model = game("exp3 adaptive", seed=2)
    checker.proved += map(sequent, premises)
    assert all(model.obeys(each, x=0.5) for each in checker.proved)
    assert not model.obeys(sequent(conclusion))
    with pytest.raises(Rejected):
        checker.cited(inference)
