"""What a referee reads."""

from fractions import Fraction

import pytest

from regretkit.auditing.growth import growth
from regretkit.auditing.result import Audit, Finding
from regretkit.formats.claim_files import entry
from regretkit.reports.audit import finding_text
from regretkit.reports.html import page
from regretkit.reports.instance_rows import instance_rows
from regretkit_proofs.witness import Witness, confirm
from regretkit_reference.effort import UNLIMITED
from regretkit_reference.instance import Block, Table

SWITCH = Table.of(Block.of([[0, 1]], 40), Block.of([[1, 0]], 120))
ONE_SURVIVOR = Table.of(Block.of([[1] * 16]), Block.of([[1] * 15 + [0]], 12))


def refuted(text, table, algorithm="hedge", eta="1/2", arm=None):
    stated = entry({"algorithm": algorithm, "claim": text, "parameters": {"eta": eta}})
    witness = Witness(stated.claim, {"K": Fraction(table.arms), "T": Fraction(table.horizon)}, table, arm=arm)
    return Finding(stated, witness=witness, refutation=confirm(witness), searches=("some tables",))


@pytest.mark.parametrize(
    ("finding", "words"),
    [
        (
            refuted("T - cost >= T - best - 4*sqrt(T)", SWITCH, "multiplicative-weights", "1/(2*sqrt(t))"),
            "regret is linear in T on this family, and the bound grows like sqrt(T)",
        ),
        (
            refuted("regret <= 2*sqrt(best*log(K))", ONE_SURVIVOR, "randomized-weighted-majority"),
            "regret grows like log(K) on this family, and the bound grows more slowly than log(K)",
        ),
        (
            refuted("regret <= log(T)", SWITCH, eta="1/sqrt(T)"),
            "regret grows like sqrt(T) on this family, and the bound grows like log(T)",
        ),
    ],
)
def test_growth_is_put_in_words(finding, words):
    assert str(growth([finding.witness], UNLIMITED)).startswith(words)


def test_a_wrong_constant_has_no_growth():
    finding = refuted("regret <= sqrt(T*log(K))/2", SWITCH, eta="sqrt(log(K)/T)")
    assert growth([finding.witness], UNLIMITED) is None


def test_a_witness_is_shown_by_its_pattern():
    rows = [[0, 1] + [1] * 98] * 3 + [[1, 0] + [1] * 98, [0, 1] + [1] * 98] * 20 + [[0] * 100]
    assert instance_rows(Table.of(Block.of(rows))) == [
        ["rounds", "arm 0", "arm 1", "arms 2 to 99"],
        ["1 to 3", "0", "1", "1"],
        ["4 to 43, in turn", "1", "0", "1"],
        ["", "0", "1", "1"],
        ["44", "0", "0", "0"],
    ]


def test_the_searches_are_for_verbose_reports():
    finding = refuted("regret(i) >= sum_t(c(i)**2)", SWITCH, arm=1)
    short = finding_text(refuted("regret(i) >= 0", SWITCH, arm=0))
    assert "for every arm i" in " ".join(short.split()) and "i = 0" in short and "searched" not in short
    assert "searched: some tables" in finding_text(finding, verbose=True)
    assert finding.to_json()["arm"] == 1


def test_the_page_typesets_the_rule():
    text = page(Audit((refuted("regret(i) >= 0", SWITCH, arm=0),)))
    rule = text.partition('<table class="rule">')[2].partition("</table>")[0]
    assert rule.count("<math") == 3 and "totals(i)" not in text
