"""Running CrossHair on one property, and reading its answer."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from crosshair import IgnoreAttempt, NoTracing, deep_realize
from crosshair.condition_parser import get_current_parser
from crosshair.core import proxy_for_type
from crosshair.core_and_libs import AnalysisKind, MessageType, analyze_function, run_checkables
from crosshair.options import AnalysisOptionSet

from regretkit_reference.effort import Budget

Status = Literal["confirmed", "broken", "gave up"]


@dataclass(frozen=True)
class Exploration:
    """`confirmed` means that CrossHair finished every path. Running out of time is `gave up`."""

    covered: str
    status: Status
    inputs: tuple[int, ...] = ()  # those that broke the property


def assume(condition: Any) -> None:
    if not condition:
        raise IgnoreAttempt


def explore(covered: str, inputs: int, holds: Callable[[list[Any]], Any], budget: Budget) -> Exploration:
    """Look for `inputs` integers for which `holds` is false."""
    found: list[tuple[int, ...]] = []

    def contract() -> bool:
        """post: __return__"""
        with NoTracing():
            get_current_parser().parsers.clear()  # or CrossHair reads each callee's source, for a contract
            numbers = [proxy_for_type(int, f"x{index}") for index in range(inputs)]
        if holds(numbers):
            return True
        found.append(tuple(deep_realize(numbers)))
        return False

    options = AnalysisOptionSet(
        analysis_kind=[AnalysisKind.PEP316],
        per_condition_timeout=budget.remaining,
        per_path_timeout=budget.remaining / 2,
        max_uninteresting_iterations=sys.maxsize,
        report_all=True,
    )
    states = [message.state for message in run_checkables(analyze_function(contract, options))]
    if found:
        return Exploration(covered, "broken", found[0])
    return Exploration(covered, "confirmed" if states == [MessageType.CONFIRMED] else "gave up")
