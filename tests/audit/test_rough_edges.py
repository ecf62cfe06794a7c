"""Claims that strain the searches, and evidence that a changed claim leaves behind."""

import warnings

import pytest

import regretkit
from regretkit import InputError

# At x = y = z = 4 both sides are 18, and nowhere else does it fail.
TANGENCY = "p + q + r < 6 + x + y + z"
TANGENCY_GIVEN = (
    "y > 0 and q*(y + 8) == y*18 and 6 - y >= 0 and 6 - y + r >= 0 and 6 - x >= 0 "
    "and p*(x + 8) == x*18 and z > 0 and r*(z + 8) == z*18 and x > 0"
)


def test_an_inequality_that_fails_only_at_a_tangency():
    finding = regretkit.prove(TANGENCY, TANGENCY_GIVEN, budget=300)
    assert finding.witness.values == dict.fromkeys("xyz", 4) | dict.fromkeys("pqr", 6)


@pytest.mark.parametrize("job", [regretkit.prove, lambda claim: regretkit.audit({"claim": claim})])
def test_an_unsound_z3_is_refused(monkeypatch, job):
    monkeypatch.setattr("z3.get_version", lambda: (4, 15, 4, 0))
    with pytest.raises(InputError, match=r"z3 4\.15\.4 is installed.*z3-solver>=4\.16"):
        job("x**2 + y**2 >= 1.75*x*y")


def hedge(claim, *given, **keys):
    return {"algorithm": "hedge", "claim": claim, "given": ["K >= 2", *given], **keys}


@pytest.mark.parametrize(
    ("claim", "wrong"),
    [
        (
            {
                "claim": "(R + r)**q <= R**q + q*R**(q - 1)*r + q*(q - 1)/2*(R + 1)**(q - 2)",
                "given": "q >= 2 and R >= 1 and -1 < r <= 1",
            },
            "refuted",
        ),
        ({"claim": "x < " + "*".join(["1e999"] * 5)}, "proved"),
        (
            hedge("regret <= 2**a*T", "a >= 1", variables="a", parameters={"eta": "2**a*sqrt(log(K)/T)"}),
            "refuted",
        ),
        (hedge("regret <= sqrt(T)", "T >= 2**K"), "proved"),
        (hedge("regret <= sqrt(T)", "K >= 1e400"), "proved"),
        (hedge("regret <= sqrt(T)", "best <= 1e400"), "proved"),
        (hedge("pseudo_regret <= 1/T**T", adversary="iid"), "proved"),
    ],
)
def test_huge_numbers_and_formulas_end_in_no_crash_and_no_warning(claim, wrong, tmp_path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        (finding,) = regretkit.audit(claim, budget=1.5, jobs=1, html=tmp_path / "page.html").claims
    assert finding.verdict != wrong
    assert [str(each.message) for each in caught] == []


def saved(folder, claim, budget=300, **keys):
    regretkit.audit({"name": "lemma", "claim": claim, **keys}, save=folder, budget=budget, jobs=1)
    return {path.name for path in folder.iterdir()}


def test_a_changed_claim_leaves_no_evidence_of_its_old_self(tmp_path):
    assert saved(tmp_path, "mistakes <= 2*T", algorithm="halving", steps=["T > 0", "K > 1"]) >= {
        "lemma.proof.json",
        "lemma.sufficient.json",
        "lemma.step-1.proof.json",
        "lemma.step-2.witness.json",
    }
    assert saved(tmp_path, "x > 0", steps=["x > 1"]) == {"lemma.witness.json", "lemma.step-1.witness.json"}
    assert saved(tmp_path, "2**2**2**2**2**2**2 > 3", budget=0.1) == set()


def test_a_search_that_runs_out_of_time_keeps_the_proof_of_an_unchanged_claim(tmp_path):
    claim = "exp(x) + exp(-x) <= 2*exp(x**2/2)"
    assert saved(tmp_path, claim) == saved(tmp_path, claim, budget=1e-6) == {"lemma.proof.json"}


def test_saving_removes_nothing_but_the_claims_own_evidence(tmp_path):
    others = saved(tmp_path, "x == x", name="lemma step 1") | {"lemma.proof.json", "lemma.notes.json"}
    for name in ("lemma.proof.json", "lemma.notes.json"):
        (tmp_path / name).write_text('{"mine": true}')
    assert saved(tmp_path, "x > 0") == others | {"lemma.witness.json"}
    with pytest.raises(InputError, match="is not a proof or a witness"):
        saved(tmp_path, "x == x")
    assert (tmp_path / "lemma.proof.json").read_text() == '{"mine": true}'


@pytest.mark.parametrize(
    ("job", "name", "advice"),
    [
        (regretkit.audit, "hedge", 'algorithm = "hedge"'),
        (regretkit.audit, "a.proof.json", "regretkit replay a.proof.json"),
        (regretkit.replay, "a.toml", "regretkit audit a.toml --save"),
    ],
)
def test_a_file_for_another_command_gets_advice(job, name, advice):
    with pytest.raises(regretkit.InputError, match=advice):
        job(name)


def test_one_arm_is_not_blamed_for_a_rate_that_is_undefined_with_more():
    claim = {"algorithm": "hedge", "claim": "regret <= T", "parameters": {"eta": "sqrt(1 - T)"}}
    with pytest.raises(regretkit.InputError, match=r"At K = 2, T = 2 .* add an assumption to `given`"):
        regretkit.audit(claim)


def test_an_export_whose_name_coqc_would_refuse_says_so(tmp_path):
    for name, warned in ("my-proof.v", True), ("my_proof.v", False):
        assert ("renamed" in str(regretkit.prove("x <= x", coq=tmp_path / name).coq.remarks())) == warned
