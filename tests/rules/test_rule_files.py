"""Reading rules: what is accepted, what is refused and how, and what the formulas show."""

import tomllib
from fractions import Fraction

import pytest

import regretkit
from regretkit.formats.rule_files import rule_text
from regretkit_proofs.kernel.setting import setting_of
from regretkit_reference.algorithms import LIBRARY, library_name, read_rule, tune
from regretkit_reference.claim import Claim
from regretkit_reference.errors import InputError
from regretkit_reference.formula import parse_comparison
from rule_making import mutant, rule

TOTALS = {"start": "L(i) = 0", "play": "p(i) = proportional(exp(-L(i)))", "update": "L(i) = L(i) + c(i)"}


@pytest.mark.parametrize(
    ("game", "changes", "message"),
    [
        (
            "full",
            {"play": "p(i) = proportional(exp(-eta*L(i)))"},
            r"play, .*eta has no value here.*\[parameters\]",
        ),
        ("full", {"play": "p(i) = proportional(exp(-L))"}, r"L has an entry for each arm; write L\(i\)"),
        ("full", {"play": "p(i) = proportional(exp(-L(j)))"}, r"write L\(i\)"),
        ("full", {"play": "p(i) = proportional(exp(-L[i]))"}, "round brackets"),
        ("full", {"play": "p(i) = proportinal(exp(-L(i)))"}, "did you mean proportional"),
        ("full", {"play": "p(i) = proportional(exp(-c(i)))"}, "only from update on"),
        ("full", {"play": "x = L(i); p(i) = 1/K"}, "differs from arm to arm, but x is one number"),
        ("full", {"play": "q(i) = 1/K"}, r"play must set p\(i\)"),
        ("full", {"play": "p(i) == 1/K"}, "is not an assignment"),
        ("full", {"play": "p(i) = vote(L(i))"}, "advice game"),
        ("full", {"play": "x = solve(K == 1, 0, 1); p(i) = 1/K"}, "its equation lacks x"),
        ("full", {"play": "x = solve(x == 1); p(i) = 1/K"}, "ends of a bracket"),
        ("full", {"play": "p(i) = __import__('os').getpid()"}, "cannot read the formula"),
        ("full", {"play": "p(i) = sum_i(L(i), 1)"}, "takes one argument"),
        ("full", {"start": "L(i) = t"}, "cannot use t"),
        ("full", {"update": "c(i) = 0"}, "has a meaning already"),
        ("full", {"update": "e(i) = c(i)"}, "e is the constant"),
        ("full", {"start": "alpha = 1; L(i) = α"}, "did you mean alpha"),
        ("full", {"update": "L = 0"}, "cannot become L"),
        ("full", {"update": "L(i) = L(i) + seen"}, "full game cannot read seen"),
        ("bandit", {}, r"update, 'L\(i\) = L\(i\) \+ c\(i\)': a rule of the bandit game cannot read c"),
        ("advice", {}, "play must set guess"),
        ("advice", {"play": "guess = outcome"}, "only from update on"),
        ("experts", {}, 'game = "full"'),
    ],
)
def test_a_slip_is_pointed_at(game, changes, message):
    with pytest.raises(InputError, match=message):
        rule(game, **TOTALS | changes)


@pytest.mark.parametrize(
    ("line", "count", "message"),
    [
        ("x = x*x", 60, "the limits are"),
        ("x = x + 1", 99, "the limits are"),
        ("y = 1", 200, "the limit is 100"),
    ],
)
def test_a_rule_past_a_limit_is_refused(line, count, message):
    with pytest.raises(InputError, match=message):
        rule("full", "x = 1; L(i) = 0", "p(i) = 1/K", ";".join(["x = x + x*2", *[line] * count]))


@pytest.mark.parametrize(
    ("start", "play", "update"),
    [
        ("w(i) = 1", "p(i) = w(i)/sum_i(w(i))", "w(i) = w(i)*exp(-eta*c(i))"),
        ("w(i) = 1/K", "W = sum_i(w(i)); p(i) = w(i)/W", "w(i) *= e^(-η*c(i))"),
        ("p(i) = 1/K", "", "p(i) = proportional(p(i)*exp(-eta*c(i)))"),
        ("w(i) = 1", "p(i) = proportional(w(i))", "w(i) = p(i)*exp(eta*(1 - c(i)))"),
        ("L(i) = 0", "p(i) = proportional(exp(-eta*L(i)))", "L(i) += c(i)"),
        (
            "G(i) = 0",
            "w(i) = exp(eta*(G(i) - max_i(G(i)))); p(i) = w(i)/sum_i(w(i))",
            "G(i) ← G(i) + 1 - c(i)",
        ),
        ("R(i) = 0", "p(i) = proportional(exp(eta*R(i)))", "R(i) := R(i) + loss - c(i)"),
        ("x(i) = 0", "p(i) = exp(x(i) - log(sum_i(exp(x(i)))))", "x(i) = x(i) - eta*c(i)"),
    ],
)
def test_hedge_however_it_is_typed_reaches_a_billion_rounds(start, play, update):
    typed = rule("full", start, play, update, eta="sqrt(2*log(K)/T)")
    mine, built_in = (regretkit.instance("worst-case", 2, 10**9, against=each) for each in (typed, "hedge"))
    assert mine.basis == "certified"
    assert float(mine.value) == pytest.approx(float(built_in.value), rel=1e-7)
    assert float(mine.value) > 0.6249 * (2e9 * 0.6931471805599453) ** 0.5


@pytest.mark.parametrize(
    ("changes", "trait"),
    [
        ({"update": "L(i) = 0.9*L(i) + c(i)"}, "order_free"),
        ({"update": "L(i) = L(i) + c(i)/t"}, "order_free"),
        ({"update": "L(i) = L(i) + c(i)*sum_i(c(i))"}, "order_free"),
        ({"update": "L(i) = L(i) + c(i)**2"}, "summing"),
        ({"play": "p(i) = proportional(1/(1 + L(i)))"}, "relative"),
        ({"play": "p(i) = proportional(exp(-(i + 1)*L(i)))"}, "symmetric"),
        ({"play": "p(i) = proportional(exp(-L(i)/t))"}, "time_free"),
        ({"play": "p(i) = proportional(exp(-L(i)))/2"}, "legal"),
        ({"play": "p(i) = proportional(exp(-L(i)**2))"}, "exponential"),
        ({"play": "p(i) = proportional(1 if L(i) == min_i(L(i)) else 0)"}, "continuous"),
    ],
)
def test_a_trait_is_lost_with_what_showed_it(changes, trait):
    assert getattr(tune(rule("full", **TOTALS)).program(3, 9).traits, trait)
    assert not getattr(tune(rule("full", **TOTALS | changes)).program(3, 9).traits, trait)


def test_a_vector_parameter_takes_a_formula_or_a_list():
    prior = {"default": "1/K", "given": "prior(i) > 0 and sum_i(prior(i)) == 1"}
    weighted = rule("full", "w(i) = prior(i)", "p(i) = proportional(w(i))", "w(i) *= 2**-c(i)", prior=prior)
    for value in [0.25, 0.75], "[1/4, 3/4]", "(2*i + 1)/4", "1/4 if i == 0 else 3/4":
        # 3/4 in the first round, and then 3/5.
        assert regretkit.run(weighted, [[0, 1], [0, 1]], prior=value).cost.exact == Fraction(27, 20)
    for value, message in ([0.5, 0.6], "sum_i"), ([0.5, 0.25, 0.25], "3 numbers, and there are 2 arms"):
        with pytest.raises(InputError, match=message):
            regretkit.run(weighted, [[0, 1]], parameters={"prior(i)": value})


def test_parameters_may_use_one_another_but_not_in_a_circle():
    assert str(tune("exp3-ix", gamma="1/T", eta="2*gamma").parameters["eta"]) == "2*(1/T)"
    with pytest.raises(InputError, match="depend on one another"):
        tune("exp3-ix", eta="2*gamma")
    with pytest.raises(InputError, match="no default for a"):
        tune(rule("full", **TOTALS, a={"given": "a > 0"}))


def test_keys_and_games_may_be_in_any_case_but_must_stand_above_the_parameters():
    assert read_rule({"Game": "Full", "PLAY": "p(i) = 1/K"}, "mine") == rule("full", "", "p(i) = 1/K", "")
    with pytest.raises(InputError, match="play stands below"):
        read_rule({"game": "full", "parameters": {"a": 1, "play": ["p(i) = 1/K"]}}, "mine")


def test_a_printed_rule_reads_back():
    play = "x = solve(x**2 == 2, 1, 2); p(i) = leader(L(i) if t > 1 and (K < 3 or T != 2) else x*λ*a(i))"
    odd = rule("full", "L(i) = 0", play, "L(i) -= -c(i)", **{"a(i)": [1, "1/3"], "lambda": {"default": 0.1}})
    assert read_rule(tomllib.loads(rule_text(odd)), "mine") == odd


def test_a_rule_is_the_librarys_by_its_formulas_and_not_by_its_name():
    assert library_name(read_rule(tomllib.loads(rule_text(LIBRARY["hedge"])), "mine")) == "hedge"
    assert library_name(mutant("hedge", "+ c(i)", "- c(i)")) is None


_SOFTMAX = "exp(-{0}*(totals(t - 1, i) - min_i(totals(t - 1, i))))"
_HEDGE, _AUER = (f"{_SOFTMAX}/sum_i({_SOFTMAX})".format(rate) for rate in ("eta", "(gamma/K)"))
_ERROR = "(advice(t, i) + outcome(t) - 2*outcome(t)*advice(t, i))"
_VOTE = "heaviside(sum_i({}*(2*advice(t, i) - 1)), tie(t))"
_DRAWN, _ESTIMATES = "same(i, arm(t))*({})", ("0", "totals(t - 1, i) + estimate(t, i)")
RELEASED = {
    "halving": (_VOTE.format("alive(t - 1, i)"), "0 + 1", f"alive(t - 1, i)*(1 - {_ERROR})"),
    "majority": (_VOTE.format("votes(t - 1, i)"), "0 + 1", "votes(t - 1, i)"),
    "weighted-majority": (
        _VOTE.format("beta**(errors(t - 1, i) - min_i(errors(t - 1, i)))"),
        "0", f"errors(t - 1, i) + {_ERROR}",
    ),
    "follow-the-leader": ("same(i, argmin_i(totals(t - 1, i)))*1", "0", "totals(t - 1, i) + c(t, i)"),
    "hedge": (_HEDGE, "0", "totals(t - 1, i) + c(t, i)"),
    "multiplicative-weights": (
        "weights(t - 1, i)/sum_i(weights(t - 1, i))", "0 + 1", "weights(t - 1, i)*(1 - eta*c(t, i))",
    ),
    "exp3": (_HEDGE, _DRAWN.format("c(t, arm(t))/p(t, arm(t))"), *_ESTIMATES),
    "exp3-ix": (_HEDGE, _DRAWN.format("c(t, arm(t))/(p(t, arm(t)) + gamma)"), *_ESTIMATES),
    "exp3-auer": (
        f"(1 - gamma)*({_AUER}) + gamma/K", _DRAWN.format("(c(t, arm(t)) - 1)/p(t, arm(t))"), *_ESTIMATES,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", RELEASED)
def test_the_equations_that_version_1_proofs_cite_stay_as_they_were(name):
    facts = setting_of(Claim(parse_comparison("cost <= T"), algorithm=name), {}).facts
    equations = [fact.statement for label, fact in facts.items() if label.startswith("code: ")]
    assert tuple(str(each.right) for each in equations) == RELEASED[name]
