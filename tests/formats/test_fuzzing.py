import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="the caps on memory and time are set with Linux's limits"
)


@pytest.mark.parametrize("cases", [60, pytest.param(300, marks=pytest.mark.slow)])
def test_damaged_files_give_results_or_clean_refusals(cases, tmp_path):
    script = Path(__file__).parents[1] / "fuzzing.py"
    run = subprocess.run([sys.executable, script, str(cases)], capture_output=True, text=True, cwd=tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_fuzzer_reports_a_careless_reader(tmp_path, monkeypatch):
    import fuzzing

    monkeypatch.setitem(fuzzing.READERS, "csv", (fuzzing.sheets, lambda path: float(path.read_text()), "csv"))
    assert "Traceback" in next(fuzzing.faults("csv", 5, 0, tmp_path))
