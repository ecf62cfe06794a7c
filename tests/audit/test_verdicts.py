"""Claims outside the catalogue. Each truth follows from a published bound or a short calculation."""

import shutil
from fractions import Fraction

import pytest

import regretkit
from coq_checks import rejections
from regretkit_proofs.coq import page_and_proof

TUNED = {"eta": "sqrt(2*log(K)/T)"}
BANDIT = {"eta": "sqrt(2*log(K)/(T*K))"}
SHARP = {"eta": "sqrt(8*log(K)/T)"}


def audited(claim, algorithm, given=("K >= 2",), **keys):
    keys = {"claim": claim, "algorithm": algorithm, "given": list(given), **keys}
    return regretkit.audit(keys, budget=300, jobs=1).claims[0]


def case(verdict, claim, algorithm, *given, quick=False, **keys):
    marks = [] if quick else [pytest.mark.slow]
    return pytest.param(
        verdict, claim, algorithm, given, keys, marks=marks, id=f"{algorithm}: {claim} {given}"
    )


CASES = [
    case("proved", "regret <= sqrt(T*log(K)/2)", "hedge", parameters=SHARP, quick=True),
    case("refuted", "regret <= 0.707*sqrt(T*log(K))", "hedge", "K >= 2", parameters=SHARP),
    case("proved", "regret <= (log(K) + 1/8)*sqrt(T)", "hedge", parameters={"eta": "1/sqrt(T)"}),
    case("refuted", "regret <= 7*sqrt(T)", "hedge", parameters={"eta": "1/sqrt(T)"}),
    case("proved", "regret <= log(K)/eta + eta*T/8", "hedge", adversary="adaptive"),
    case("refuted", "regret <= log(K)/eta + eta*T/9", "hedge"),
    case("refuted", "regret <= 0.9*log(K)/eta + eta*T/8", "hedge"),
    case("proved", "cost <= 2*log(2)*best + 2*log(K)", "hedge", parameters={"eta": "log(2)"}),
    case("refuted", "cost <= 1.05*best + 100*log(K)", "hedge", "K >= 2", parameters={"eta": 1}),
    case("refuted", "regret <= 100*log(K)*log(T + 1)", "hedge", "K >= 2", parameters=TUNED),
    case("refuted", "regret >= 1/4", "hedge", "K >= 2", parameters={"eta": 1}),
    case("proved", "mistakes <= min(T, K - 1)", "halving", "best == 0"),
    case("refuted", "mistakes <= log(K)", "halving", "best == 0", quick=True),
    case("refuted", "mistakes <= 10", "halving", "best == 0"),
    case("refuted", "mistakes <= best + log2(K)", "halving"),
    case("proved", "mistakes <= 2.41*(best + log2(K))", "weighted-majority", parameters={"beta": "1/2"}),
    case("refuted", "mistakes <= 1.9*best + 5*log2(K)", "weighted-majority", parameters={"beta": "1/2"}),
    case("proved", "cost <= (1 + eta)*best + log(K)/eta", "multiplicative-weights", "eta <= 1/2"),
    case("refuted", "cost <= best + log(K)/eta", "multiplicative-weights", "eta <= 1/2"),
    case("proved", "regret <= 2*sqrt(T*log(K))", "multiplicative-weights", "K >= 2", "T >= 4*log(K)",
         parameters={"eta": "sqrt(log(K)/T)"}),
    case("refuted", "regret <= T/2 + 1", "follow-the-leader"),
    case("refuted", "pseudo_regret <= 2 + log(T)/4", "follow-the-leader", adversary="iid"),
    case("proved", "regret <= 2*sqrt(T*K*log(K))", "exp3", parameters={"eta": "sqrt(log(K)/(T*K))"}),
    case("refuted", "regret <= sqrt(2*T*log(K))", "exp3", "K >= 2", parameters=BANDIT),
    case("refuted", "regret >= sqrt(T)/2", "any", "K == 2", game="full", quick=True),
    case("refuted", "mistakes >= min(T, log2(K))", "any-deterministic", "best == 0", game="advice"),
]  # fmt: skip


@pytest.mark.parametrize(("verdict", "claim", "algorithm", "given", "keys"), CASES)
def test_unseen_claim(verdict, claim, algorithm, given, keys, tmp_path):
    keys = {"claim": claim, "algorithm": algorithm, "given": list(given), **keys}
    (finding,) = regretkit.audit(keys, budget=300, jobs=1, save=tmp_path).claims
    assert finding.verdict == verdict
    assert all(regretkit.replay(path, jobs=1).stands for path in finding.saved.values())


@pytest.mark.slow
def test_the_constant_of_tuned_hedge_is_five_eighths():
    assert audited("regret <= 0.625*sqrt(2*T*log(K))", "hedge", parameters=TUNED).verdict == "proved"
    finding = audited("regret <= 0.6249*sqrt(2*T*log(K))", "hedge", parameters=TUNED)
    assert finding.verdict == "refuted"
    truth = Fraction("0.625") / Fraction("0.6249")
    assert 1 < finding.factors.necessary < truth <= finding.factors.sufficient < Fraction("1.001")


def test_the_smallest_counterexample_to_a_constant_bound_on_halving():
    finding = audited("mistakes <= 3", "halving", ["best == 0"])
    assert finding.witness.values == {"K": 16, "T": 4}
    assert finding.factors.sufficient is None


def test_a_bound_of_t_is_called_vacuous():
    assert audited("regret <= 2*T", "follow-the-leader").vacuous.startswith("at every size")


def test_a_true_theorem_can_have_a_false_step():
    steps = ["eta <= 1/2", {"claim": "exp(-x) <= 1 - x + x**2/2", "given": ["x >= 0"]}]
    finding = audited("regret <= sqrt(2*T*log(K))", "hedge", parameters=TUNED, steps=steps)
    assert [each.verdict for each in (finding, *finding.steps)] == ["proved", "refuted", "proved"]
    assert finding.factors.sufficient == Fraction(5, 8)
    assert Fraction("0.62") < finding.factors.necessary < Fraction(5, 8)


@pytest.mark.parametrize(
    "given", [["K >= 3", "K <= 2"], ["1 < K < 2"], ["best < 0"], ["best > T"], ["eta < 0"]]
)
def test_empty_assumptions_are_bad_input(given):
    with pytest.raises(regretkit.InputError, match="nothing satisfies"):
        audited("regret <= T", "hedge", given)


def test_a_degenerate_rate_counts_only_where_it_is_given():
    assert audited("eta > 0", "hedge", []).verdict == "proved"
    assert audited("eta > 0", "hedge", ["0 <= eta"]).witness.values["eta"] == 0


def test_a_rate_undefined_at_one_arm_is_bad_input():
    with pytest.raises(regretkit.InputError, match="K >= 2"):
        audited("regret <= T", "hedge", [], parameters={"eta": "1/log(K)"})


@pytest.mark.slow
def test_the_lectures_get_their_verdicts_and_replay_and_coq_accepts_all_the_evidence(tmp_path):
    """One test, so that each proof is searched for once."""
    audit = regretkit.audit(save=tmp_path, budget=300)
    assert {each.name: each.verdict for each in audit.claims} == {
        each.name: each.entry.expect for each in audit.claims
    }
    assert sum(each.basis == "statistical" for each in audit.claims) == 2
    assert all(regretkit.replay(path).stands for path in tmp_path.iterdir())
    if not shutil.which("coqc"):
        pytest.skip("all the evidence stands, but there is no coqc")
    findings = (each for finding in audit.claims for each in (finding, *finding.steps))
    exports = {(n, each.name): page_and_proof(each.proof) for n, each in enumerate(findings) if each.proof}
    assert len(exports) > 10 and rejections(exports) == {}


@pytest.mark.interop
def test_claims_are_shared_out_on_a_dask_cluster(tmp_path):
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with Client(n_workers=2, threads_per_worker=1, **local) as client:
        audit = regretkit.audit(only=["halving", "hedge-small-rate"], executor=client.get_executor())
    assert [each.verdict for each in audit.claims] == ["proved", "refuted"]
