"""Hard instances, with the value that each forces."""

import operator
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

from regretkit.formats.exports import check_export, save
from regretkit.formats.files import FilePath
from regretkit.formats.outputs import check_outputs, together
from regretkit.formats.rule_files import Algorithm, Parameters, is_rule_file, merged, rule_of
from regretkit.instances import named
from regretkit.instances.opponents import Opponent, Reference
from regretkit.instances.request import GRACE, Effort, InstanceRequest, occasional
from regretkit.instances.result import Instance
from regretkit.instances.worst import worst_case
from regretkit_reference.algorithms import Formula, Game, Rule, tune
from regretkit_reference.algorithms.roles import Role, cast_as
from regretkit_reference.effort import UNLIMITED, Budget, Progress, silent, workers
from regretkit_reference.errors import InputError, OutOfReach, OutOfTime
from regretkit_reference.formula import evaluate, parse
from regretkit_reference.instance import Table
from regretkit_reference.measuring import try_out
from regretkit_reference.strategies.equaliser import MAX_ARMS, MAX_HORIZON
from regretkit_reference.strategies.minimax import Minimax

BUDGET = 60.0
MAX_GRID = 10**6
MAX_PLOTTED_CELLS = 10**7  # of an instance that has to be drawn or played round by round
MAX_POSITIONS = 300_000  # in a file of strategies


class Kind(NamedTuple):
    build: Callable[[InstanceRequest, Any, Effort], Instance]
    games: tuple[Game, ...]
    general: bool = False  # whether it has a value against every learner
    options: tuple[str, ...] = ()
    role: Role = "usual"  # of the opponent in the first game, if one is needed and none is named


KINDS = {
    "worst-case": Kind(
        worst_case, ("full", "bandit", "advice"), options=("grid", "real", "best-at-most", "adversary")
    ),
    "minimax": Kind(named.minimax, ("full", "bandit"), True, ("strategies",)),
    "perfect-expert": Kind(named.perfect_expert, ("advice", "full", "bandit"), True),
    "anti-deterministic": Kind(named.anti_deterministic, ("full", "bandit", "advice"), role="deterministic"),
    "leader-trap": Kind(named.leader_trap, ("full", "bandit"), role="deterministic"),
    "coin-flips": Kind(named.coin_flips, ("full", "bandit"), True),
    "biased-coin": Kind(named.biased_coin, ("full", "bandit"), True, ("gap",)),
    "needle": Kind(named.needle, ("bandit",), True),
}


def instance(
    name: str,
    K: int,
    T: int,
    *,
    against: Algorithm | Callable[..., Any] | None = None,
    parameters: Parameters | None = None,
    grid: int | None = None,
    real: bool = False,
    best_at_most: int | None = None,
    adversary: Literal["oblivious", "adaptive"] | None = None,
    gap: Formula | None = None,
    python: FilePath | None = None,
    output: FilePath | None = None,
    plot: FilePath | None = None,
    strategies: FilePath | None = None,
    budget: float | None = BUDGET,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **named_parameters: Formula | None,
) -> Instance:
    """Build the instance `name` for K arms and T rounds.

    `against` is an algorithm's name or rule file, or a learner: a class, "file.py:name" or "module:name".
    A search that meets the budget or is interrupted returns its best so far.
    """
    options = {"grid": grid, "real": real or None, "best-at-most": best_at_most, "adversary": adversary}
    kind = _kind(name, options | {"gap": gap, "strategies": strategies})
    if grid is not None and real:
        raise InputError("give --grid or --real, not both")
    if adversary not in (None, "oblivious", "adaptive"):
        raise InputError(f"the adversary is oblivious or adaptive, not {adversary!r}")
    arms, horizon = _whole("K", K, 1, MAX_ARMS), _whole("T", T, 1, MAX_HORIZON)
    request = InstanceRequest(
        name,
        arms,
        horizon,
        grid=None if real else 1 if grid is None else _whole("--grid", grid, 1, MAX_GRID),
        best_at_most=None if best_at_most is None else _whole("--best-at-most", best_at_most, 0, MAX_HORIZON),
        gap=None if gap is None else _gap(gap, arms, horizon),
        adversary=adversary or "oblivious",
        table=output is not None and Path(output).suffix.lower() != ".json",
    )
    time = UNLIMITED if budget is None else Budget.of(budget)
    effort = Effort(time, _whole("the seed", seed, 0, 2**62), workers(jobs, executor), occasional(progress))
    check_outputs(output, plot, strategies, inputs=_files_of(against, python))
    _check_files(request, output, plot, strategies)
    parameters = merged(parameters, named_parameters)
    named_one = against is not None or bool(parameters)
    try:
        learner = cast_as(kind.role, kind.games[0]).rule if against is None else against
        with _opponent(learner, parameters, python, request, effort) as opponent:
            if plot is not None:
                _check_playable(kind, request, opponent)
            found = _built(kind, request, opponent, named_one, effort)
            with together():
                if output is not None:
                    save(output, found.adversary, against=opponent.tuned if found.against else None)
                if strategies is not None:
                    _write_strategies(strategies, Minimax(arms, horizon), effort)
                if plot is not None:
                    _plot(plot, found, opponent, effort)
    except OutOfReach as error:
        raise InputError(str(error)) from None
    except OutOfTime as error:
        raise OutOfTime(f"{error}; raise the budget, or lower K or T") from None
    return found


def _kind(name: str, options: Mapping[str, Any]) -> Kind:
    if name not in KINDS:
        raise InputError(f"unknown instance {name!r}; the instances are {', '.join(KINDS)}")
    for option, value in options.items():
        if value is not None and option not in KINDS[name].options:
            owner = next(other for other, kind in KINDS.items() if option in kind.options)
            raise InputError(f"--{option} is for {owner}, not {name}")
    return KINDS[name]


def _whole(what: str, value: Any, low: int, high: int) -> int:
    if not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}")
    return operator.index(value)


def _gap(formula: Formula, arms: int, horizon: int) -> Fraction:
    """A file holds the gap exactly, so one that is irrational is rounded."""
    gap = evaluate(parse(formula), {"K": arms, "T": horizon})
    return Fraction(f"{float(gap):.12g}") if gap.exact is None else gap.exact


def _is_algorithm(against: object) -> bool:
    if isinstance(against, Mapping | Rule):
        return True
    if isinstance(against, str | os.PathLike) and is_rule_file(os.fspath(against)):
        return True
    return isinstance(against, str) and ":" not in against and not against.endswith(".py")


def _files_of(against: Any, python: FilePath | None) -> list[str]:
    if against is None or _is_algorithm(against):
        return []
    from regretkit_validation.foreign import Target

    return Target.of(against, python).files


def _check_files(
    request: InstanceRequest, output: FilePath | None, plot: FilePath | None, strategies: FilePath | None
) -> None:
    if output is not None:
        check_export(output, request.arms, request.horizon)
    if plot is not None:
        from regretkit.reports.plot import check_plot

        check_plot(plot)
    if strategies is not None and Minimax(request.arms, request.horizon).size > MAX_POSITIONS:
        raise InputError(
            f"{strategies} would list more than {MAX_POSITIONS:,} positions; "
            "lower T, or ask for single ones in Python with Minimax.position"
        )


def _check_playable(kind: Kind, request: InstanceRequest, opponent: Opponent) -> None:
    drawn = kind.general and kind.games[0] != "advice"
    if drawn and request.arms * request.horizon > MAX_PLOTTED_CELLS:
        raise InputError(f"a plot of a random instance needs K*T of at most {MAX_PLOTTED_CELLS:,}; lower T")
    if opponent.tuned is None and request.adversary == "adaptive":
        raise InputError("an adaptive adversary can be plotted only against a reference algorithm")


@contextmanager
def _opponent(
    against: Any,
    parameters: Mapping[str, Formula | None],
    python: FilePath | None,
    request: InstanceRequest,
    effort: Effort,
) -> Iterator[Opponent]:
    if _is_algorithm(against):
        if python is not None:
            raise InputError("--python goes with a TARGET, such as --against file.py:name")
        tuned = tune(rule_of(against), **parameters)
        tuned.program(request.arms, request.horizon).check_ends()
        yield Reference(tuned)
        return
    from regretkit.instances.foreign import Foreign
    from regretkit_validation.foreign import Implementation, Target

    target = Target.of(against, python).offered(
        {name: parse(formula) for name, formula in parameters.items()}
    )
    with Implementation(target, Budget(effort.budget.deadline + GRACE)) as implementation:
        yield Foreign(implementation, parameters, request.arms, request.horizon)


def _built(
    kind: Kind, request: InstanceRequest, opponent: Opponent, named_one: bool, effort: Effort
) -> Instance:
    if opponent.game not in kind.games:
        games = " or ".join(kind.games)
        raise InputError(f"{request.name} is for the {games} game; {opponent} plays the {opponent.game} game")
    # A voter's table comes from the adaptive instance, which forces more than any draw is sure to.
    general = kind.general and not named_one and not (request.table and opponent.game == "advice")
    if opponent.tuned:
        try_out(opponent.tuned, request.arms, request.horizon, effort.budget)
    found = kind.build(request, None if general else opponent, effort)
    if request.table and not isinstance(found.adversary, Table):
        from regretkit.instances.hardest_draw import as_table

        found = as_table(found, opponent, effort)
    return found


def _write_strategies(path: FilePath, game: Minimax, effort: Effort) -> None:
    from regretkit.formats import documents

    positions = [
        position._asdict() | {"adversary": [{"probability": p, "row": row} for p, row in position.adversary]}
        for position in game.positions(effort.budget)
    ]
    documents.write(path, "strategies", {"K": game.arms, "T": game.horizon, "positions": positions})


def _plot(path: FilePath, found: Instance, opponent: Opponent, effort: Effort) -> None:
    from regretkit.reports.instance import title
    from regretkit.reports.plot import save_plot

    course = opponent.course(found.adversary, effort)
    if found.against is None:
        course = course._replace(caption=f"{str(opponent).partition(',')[0]}'s {course.caption}")
    save_plot(path, course, float(found.ceiling) if found.ceiling else None, title(found))
