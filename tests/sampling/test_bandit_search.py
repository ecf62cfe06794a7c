import math
from fractions import Fraction as F

import pytest

from regretkit_reference.algorithms import tune
from regretkit_reference.effort import Budget, Inline, workers
from regretkit_reference.errors import InputError, OutOfReach
from regretkit_reference.formula import evaluate, parse
from regretkit_reference.games.rounds import expected
from regretkit_reference.games.sampling import exceeds, sample
from regretkit_reference.instance import Block, Mixture, Table
from regretkit_reference.strategies.bandit import Ambush, Seesaw
from regretkit_reference.strategies.coins import Coins
from regretkit_search.bandit import BlackBox, attack, worst_case
from regretkit_validation.foreign import Implementation, Target

THEOREM_3 = "sqrt(2*K*T*log(K))"

USERS_CODE = """
import math

class Exp3:
    def __init__(self, arms):
        self.totals, self.last = [0.0] * arms, None

    def probabilities(self):
        assert self.last is None, "asked twice in one round"
        weights = [math.exp(min(self.totals) - total) for total in self.totals]
        self.last = [weight / sum(weights) for weight in weights]
        return self.last

    def update(self, arm, cost):
        self.totals[arm] += cost / self.last[arm]
        self.last = None

class Biased(Exp3):
    def update(self, arm, cost):
        self.last = [1] * len(self.last)
        super().update(arm, cost)
"""


def bound(formula, given=lambda arms, horizon: True):
    term = parse(formula)
    return lambda K, T: evaluate(term, {"K": K, "T": T}).enclosure().upper if given(K, T) else None


@pytest.fixture
def black_box(tmp_path, request):
    (tmp_path / "mine.py").write_text(USERS_CODE)
    with Implementation(Target.of(f"{tmp_path / 'mine.py'}:{request.param}")) as implementation:
        yield BlackBox(implementation.start)


def assert_refutes(tuned, formula, kind):
    found = attack(tuned, bound(formula), kind)
    assert found.refuted
    assert found.bound == bound(formula)(found.adversary.arms, found.adversary.horizon)
    assert found.evidence.error_probability <= 1e-9
    assert found.adversary.kind in {"iid", kind}
    again = exceeds(tuned, found.adversary, "regret", found.bound, seed=found.evidence.seed + 1000)
    assert again.passed


@pytest.mark.parametrize(
    ("tuned", "formula", "kind"),
    [
        (tune("exp3"), THEOREM_3, "adaptive"),
        (tune("exp3"), "4*sqrt(T*log(K))", "iid"),
        (tune("exp3-ix"), f"0.6*{THEOREM_3}", "oblivious"),
        (tune("exp3-auer"), THEOREM_3, "oblivious"),
        (tune("exp3", eta="sqrt(log(K)/(K*t))"), "0.8*sqrt(K*T*log(K))", "oblivious"),
    ],
    ids=str,
)
def test_false_bounds_are_refuted(tuned, formula, kind):
    assert_refutes(tuned, formula, kind)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tuned", "formula"),
    [(tune("exp3", eta="sqrt(2*log(K)/T)"), THEOREM_3), (tune("exp3"), "2*sqrt(K*T)")],
    ids=["the printed rate", "no log K"],
)
def test_bounds_that_fail_only_with_many_arms_are_refuted(tuned, formula):
    assert_refutes(tuned, formula, "oblivious")


@pytest.mark.parametrize(("kind", "notion"), [("oblivious", "regret"), ("adaptive", "pseudo_regret")])
def test_theorem_3_stands_and_the_search_says_how_near_it_came(kind, notion):
    found = attack(tune("exp3"), bound(THEOREM_3), kind, notion, sizes=[(2, 300), (8, 300), (8, 10)])
    assert not found.refuted
    assert 0.65 < found.ratio < 1
    assert set(found.tried) == {(2, 300), (8, 300)}  # at the other size the bound is above T


def test_sizes_keep_to_the_assumptions():
    found = attack(tune("exp3"), bound(f"{THEOREM_3}/2", lambda K, T: K == 5 and T == 200))
    assert found.refuted
    assert found.tried == ((5, 200),)


@pytest.mark.parametrize("claimed", [bound("T"), lambda K, T: None])
def test_a_bound_that_says_nothing_is_not_searched(claimed):
    found = attack(tune("exp3"), claimed)
    assert (found.refuted, found.adversary, found.tried) == (False, None, ())


def test_a_size_at_which_the_rate_is_undefined_is_passed_over():
    found = attack(tune("exp3", eta="1/(K - 2)"), bound("1"), sizes=[(2, 10), (4, 100)])
    assert found.refuted
    assert found.tried == ((4, 100),)


def test_a_bound_may_depend_on_the_adversary():
    def given_a_perfect_arm(table):
        return F(5) if isinstance(table, Table) and min(table.totals()) == 0 else None

    found = attack(tune("exp3"), bound("5"), threshold=given_a_perfect_arm)
    assert found.refuted
    assert min(found.adversary.totals()) == 0


def test_each_class_of_adversary_does_better_than_the_last():
    tuned = tune("exp3", eta=0.1)
    values = [worst_case(tuned, 2, 100, kind) for kind in ("iid", "oblivious", "adaptive")]
    assert [found.adversary.kind for found in values] == ["iid", "oblivious", "adaptive"]
    assert values[0].value.upper < values[1].value.lower < values[1].value.upper < values[2].value.lower


@pytest.mark.parametrize(("arms", "horizon"), [(1, 5), (3, 0), (2, 1), (3, 4)])
def test_the_value_found_is_the_instances_own(arms, horizon):
    tuned = tune("exp3", eta=1)
    found = worst_case(tuned, arms, horizon)
    assert expected(tuned.start(arms, horizon), found.adversary).regret.enclosure().middle in found.value


def test_the_search_does_not_depend_on_the_workers():
    def search(**options):
        found = attack(tune("exp3-ix"), bound(f"0.6*{THEOREM_3}"), seed=3, **options)
        return found.description, found.evidence

    assert search(executor=workers(2)) == search()


@pytest.mark.slow
def test_tuned_exp3_is_pushed_to_four_fifths_of_its_bound():
    found = worst_case(tune("exp3"), 32, 20_000, executor=workers(2))
    assert 0.8 < found.value.lower / math.sqrt(2 * 32 * 20_000 * math.log(32)) < 1


@pytest.mark.parametrize("interrupts", [1, 2])
def test_an_interrupted_search_returns_its_best_so_far(interrupts):
    class Interrupted(Inline):
        tasks = 0

        def submit(self, *args):
            self.tasks += 1
            if 2 < self.tasks <= 2 + interrupts:
                raise KeyboardInterrupt
            return super().submit(*args)

    tuned = tune("exp3")
    found = worst_case(tuned, 2, 6, executor=Interrupted())
    assert found.runs == (64 if interrupts == 1 else 0)
    assert float(expected(tuned.start(2, 6), found.adversary).regret) in found.value


def test_what_cannot_be_searched_is_refused():
    with pytest.raises(InputError, match="not a bandit"):
        worst_case(tune("hedge"), 2, 10)
    with pytest.raises(OutOfReach, match="smaller T"):
        worst_case(tune("exp3"), 2, 10**12, budget=Budget.of(3600))


@pytest.mark.parametrize("black_box", ["Exp3"], indirect=True)
@pytest.mark.parametrize(
    "adversary",
    [
        Mixture((F(1, 2), Table.of(Block.of([row], 3), Block.of([[1, 0]], 2))) for row in ([0, 1], [1, 1])),
        Coins((F(1, 4), F(3, 4)), 4),
        Ambush(2, 5, 2),
        Seesaw(2, 5, F(1, 3), 2),
    ],
    ids=lambda adversary: type(adversary).__name__,
)
def test_an_implementation_is_sampled_like_the_algorithm_that_it_implements(black_box, adversary):
    exact = expected(tune("exp3", eta=1).start(2, adversary.horizon), adversary)
    estimate = sample(black_box, adversary, runs=300, error=0.01)
    assert float(exact.cost) in estimate.cost
    assert estimate.cost.width < 0.7


@pytest.mark.parametrize("black_box", ["Biased"], indirect=True)
def test_an_implementation_with_a_biased_estimator_is_refuted(black_box):
    assert attack(black_box, bound(THEOREM_3), sizes=[(2, 300)]).refuted
