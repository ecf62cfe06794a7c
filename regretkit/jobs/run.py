"""The cost and regret of an algorithm on an instance."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from regretkit.formats.blocks import Scale
from regretkit.formats.choices import Choices, Column
from regretkit.formats.rule_files import Algorithm, Parameters, tuned_of
from regretkit.formats.tables import read
from regretkit.running.methods import has_coins, played
from regretkit.running.result import Run
from regretkit_reference.algorithms import Formula
from regretkit_reference.effort import UNLIMITED, Budget, Progress, silent, workers
from regretkit_reference.errors import InputError

BUDGET = 300.0
MAX_DIGITS = 10_000
_TERM_DIGITS = 6


def run(
    algorithm: Algorithm,
    table: Any,
    *,
    parameters: Parameters | None = None,
    digits: int | None = None,
    rewards: bool = False,
    range: Sequence[Any] = (0, 1),
    header: int | None = None,
    arms: str | Sequence[Column] | None = None,
    outcome: Column | None = None,
    rows: Sequence[int] | None = None,
    trace: bool = False,
    show: str | Sequence[str] = (),
    budget: float | None = BUDGET,
    runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **named: Formula | None,
) -> Run:
    """Run an algorithm on a table: a path, rows, an array, a data frame or an adversary.

    `algorithm` is a library name or a rule file. Its parameters are keywords, or else in `parameters`.
    The result is certified, to `digits` significant digits or else to within 1e-10 * T. Where that is out of
    reach it is sampled or estimated, and says so. Raises `Undecided` if nothing can be done in time.
    `header`, `arms`, `outcome` and `rows` settle a layout, as in `load`. `show` has terms of the claim
    language, whose values the result holds in `terms`. `runs` is how many to sample, if it comes to that.
    """
    if digits is not None and not (isinstance(digits, int) and 1 <= digits <= MAX_DIGITS):
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
    if runs is not None and not (isinstance(runs, int) and runs >= 1):
        raise InputError(f"runs must be a whole number from 1, not {runs!r}")
    time, pool = UNLIMITED if budget is None else Budget.of(budget), workers(jobs, executor)
    tuned = tuned_of(algorithm, parameters, named)
    scale = Scale.of(range, rewards, binary=tuned.game == "advice")
    adversary, reading = read(table, scale, Choices(header, arms, outcome, rows))
    rounds, terms = None, {}
    if trace:
        from regretkit_reference.games.tracing import traced

        rounds = traced(tuned, adversary, max(digits or 0, 15), seed, time)
    if show:
        from regretkit.running.terms import shown  # most runs need none of what it imports

        texts = [show] if isinstance(show, str) else show
        terms = shown(texts, tuned, adversary, digits or _TERM_DIGITS, seed, time.share(2 / 3), pool)
    width = math.sqrt(adversary.arms * max(1, adversary.horizon))  # the order of a bandit's regret
    result = played(tuned, adversary, time, digits, seed, pool, progress, runs, width)
    traits = tuned.program(adversary.arms, adversary.horizon).traits
    notes = list(result.notes)
    if traits.needs_a_perfect_expert and result.best.lower > 0:
        notes.append("No expert is perfect, so log2(K) bounds nothing. Once all have erred, it predicts 1.")
    if trace and has_coins(tuned, adversary):
        notes.append(f"The trace is one run, drawn with seed {seed}; the totals are expectations.")
    return replace(
        result, unit=scale.high - scale.low, notes=tuple(notes), trace=rounds, terms=terms, reading=reading
    )
