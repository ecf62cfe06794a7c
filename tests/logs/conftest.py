import pytest

from regretkit_validation.recorded.checks import judge_recorded


@pytest.fixture(autouse=True)
def brief_diagnoses(monkeypatch):
    """These tests ask for verdicts, and the search for a cause would take most of their time."""
    monkeypatch.setitem(judge_recorded.__kwdefaults__, "diagnosing", 0.05)
