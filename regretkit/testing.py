"""The kit in your own tests: a pytest decorator, and Hypothesis strategies for tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import pytest
from hypothesis import strategies as st

from regretkit.formats.rule_files import Algorithm
from regretkit.jobs.check import check as run_check
from regretkit.reports.check import check_lines
from regretkit_reference.errors import InputError
from regretkit_validation.result import CHECKS, Report

__all__ = ["OneCheck", "advice_tables", "cost_tables", "parametrize_with_checks"]


@dataclass(frozen=True)
class OneCheck:
    """Call it in a test. The checks of one learner share a run, which starts when the first is called."""

    name: str
    report: Callable[[], Report]
    waiver: str | None = None

    def __call__(self) -> None:
        __tracebackhide__ = True
        result = self.report().get(self.name)
        if result is None:
            pytest.skip(f"the {self.name} check does not apply to this learner")
        if result.verdict == "inconclusive":
            pytest.skip(check_lines(result))
        if result.verdict == "fail":
            if self.waiver:
                pytest.xfail(f"{self.waiver} ({result.summary})")
            pytest.fail(check_lines(result), pytrace=False)


def parametrize_with_checks(
    target: str | Callable[..., Any] | None = None,
    algorithm: Algorithm | None = None,
    *,
    waive: Mapping[str, str] | None = None,
    **options: Any,
) -> pytest.MarkDecorator:
    """One test for each check, passed as the argument `check`. `options` are those of `regretkit.check`.

    `waive` maps a check's name to the reason why its failure is accepted.
    """
    waivers = dict(waive or {})
    for name, reason in waivers.items():
        if name not in CHECKS:
            raise InputError(f"cannot waive {name!r}; the checks are {', '.join(CHECKS)}")
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"the waiver of the {name} check needs a reason")
    report = cache(lambda: run_check(target, algorithm, **options))
    return pytest.mark.parametrize(
        "check", [OneCheck(name, report, waivers.get(name)) for name in CHECKS], ids=CHECKS
    )


def _sizes(size: int | tuple[int, int]) -> st.SearchStrategy[int]:
    return st.just(size) if isinstance(size, int) else st.integers(*size)


@st.composite
def _blocks(draw: st.DrawFn, row: st.SearchStrategy[list[Any]], rounds: int) -> list[list[Any]]:
    """Short patterns, each repeated, so that a long table takes few draws and shrinks to a simple one."""
    blocks = st.tuples(st.lists(row, min_size=1, max_size=4), st.integers(1, max(rounds, 1)))
    *opening, (last, _) = draw(st.lists(blocks, min_size=1, max_size=8))
    rows = [entry for pattern, length in opening for entry in (pattern * length)[:length]] + last * rounds
    return [list(entry) for entry in rows[:rounds]]


@st.composite
def cost_tables(
    draw: st.DrawFn,
    arms: int | tuple[int, int] = (1, 8),
    rounds: int | tuple[int, int] = (1, 200),
    binary: bool = False,
) -> list[list[float]]:
    """Lists of rows of costs in [0, 1]. A size is a number, or a pair of the least and the most."""
    width, ends = draw(_sizes(arms)), st.sampled_from([0.0, 1.0])
    row = st.lists(ends if binary else ends | st.floats(0, 1), min_size=width, max_size=width)
    return draw(_blocks(row, draw(_sizes(rounds))))


@st.composite
def advice_tables(
    draw: st.DrawFn,
    arms: int | tuple[int, int] = (1, 8),
    rounds: int | tuple[int, int] = (1, 200),
    perfect_expert: bool = False,
) -> list[list[int]]:
    """Lists of rows of each expert's advice, 0 or 1, and then the outcome."""
    width = draw(_sizes(arms))
    row = st.lists(st.integers(0, 1), min_size=width + 1, max_size=width + 1)
    table: list[list[int]] = draw(_blocks(row, draw(_sizes(rounds))))
    if perfect_expert:
        expert = draw(st.integers(0, width - 1))
        for entry in table:
            entry[expert] = entry[-1]
    return table
