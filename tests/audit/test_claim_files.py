from fractions import Fraction

import pytest

from regretkit import InputError
from regretkit.formats.claim_files import read
from regretkit_reference.formula import Number

CLEAN = """name = "tuned"
algorithm = "hedge"
given = ["K >= 2"]
claim = "regret <= sqrt(2*T*log(K))"

[parameters]
eta = "sqrt(2*log(K)/T)"
"""


@pytest.fixture
def entry(tmp_path):
    def entry(text):
        (tmp_path / "claim.toml").write_bytes(text.encode())
        return read(tmp_path / "claim.toml")

    return entry


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("algorithm", "Algorithm").replace("hedge", "Hedge").replace("parameters", "PARAMETERS"),
        CLEAN.replace('["K >= 2"]', '"K ≥ 2"').replace("<=", "≤").replace("log", "ln"),
        CLEAN.partition("[param")[0].replace('"K >= 2"', '"K >= 2", "eta = sqrt(2*log(K)/T)"'),
    ],
)
def test_files_as_people_type_them(entry, text):
    assert entry(text) == entry(CLEAN)


def test_a_toml_float_is_an_exact_decimal(entry):
    rate = entry(CLEAN.replace('"sqrt(2*log(K)/T)"', "0.1000000000000000000001")).claim.parameters["eta"]
    assert rate == Number(Fraction("0.1000000000000000000001"))


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("algorithm", "algoritm", "did you mean algorithm"),
        ('"hedge"', '"hegde"', "did you mean hedge"),
        ("T*log(K)", "T*log(n)", "Did you mean K"),
        ("K >= 2", "n >= 2", "Did you mean K"),
        ("sqrt(2*T*log(K))", "O(sqrt(T))", "hides its constant"),
        ("regret <=", "mistakes <=", "write cost"),
        ("2*T*log", "2*t*log", "the horizon is T"),
        ("[parameters]\n", "", r"below a line that says \[parameters\]"),
        ("[parameters]\n", '[parameters]\nexpect = "proved"\n', "move it above"),
        ("given =", "assume =", "write given ="),
        ('given = ["K >= 2"]', "K = 2", "K == 2"),
        ('["K >= 2"]', '["K >= 2"', "both brackets"),
        ("sqrt(2*T", "\\sqrt(2*T", "not LaTeX"),
        ("K >= 2", "eta in (0, 1]", "write a range as"),
        ("regret <=", "for all K: regret <=", "leave out `for`"),
        ("sqrt(2*T*log(K))", "T if K > 1 else 0", "put brackets around"),
        ("eta =", "gamma =", "has no parameter gamma"),
        ('"tuned"', "“tuned”", "line 1.*straight quotes"),
        ("sqrt(2*log(K)/T)", "1/best", "cannot depend on best"),
        ("sqrt(2*log(K)/T)", "__import__('os').getcwd()", "cannot read the formula"),
    ],
)
def test_a_slip_gets_advice(entry, old, new, advice):
    with pytest.raises(InputError, match=f"claim.toml: .*{advice}"):
        entry(CLEAN.replace(old, new))
