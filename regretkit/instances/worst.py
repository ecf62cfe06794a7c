"""The worst case: exactly where that is within reach, and otherwise the best that the searches find."""

from dataclasses import replace
from fractions import Fraction

from regretkit.instances.ceilings import ceiling
from regretkit.instances.opponents import Opponent
from regretkit.instances.request import Effort, Request
from regretkit.instances.result import Instance, Quantity
from regretkit_proofs.witness.optimum import Optimum, attained, optimum
from regretkit_reference.algorithms import Tuned
from regretkit_reference.errors import InputError, OutOfReach, OutOfTime, Undecided
from regretkit_reference.instance import Table
from regretkit_reference.measured import Measured
from regretkit_reference.space import Space
from regretkit_search.constructions import Constructions
from regretkit_search.floating import leaps
from regretkit_search.portfolio import Portfolio
from regretkit_search.problem import Engine, Problem

ROUND_SECONDS = 2e-5  # about what it takes to certify a round, once a run is too long for float arrays
COMPILING_SECONDS = 3  # so that a rule whose loop must first be compiled still plays some tables
INTERRUPTED = "Interrupted: this is the best so far."


def worst_case(request: Request, opponent: Opponent, effort: Effort) -> Instance:
    on_tables = opponent.tuned and opponent.tuned.has_one_path and request.adversary != "adaptive"
    if opponent.game == "bandit" and not on_tables:
        return _against_bandit(request, opponent, effort)
    if request.adversary == "adaptive":
        raise InputError("--adversary adaptive is for bandit learners: against others a table does as much")
    if opponent.game == "advice" and request.grid != 1:
        raise InputError("advice is 0 or 1, so --grid and --real do not apply to a voter")
    cap, tuned, notes = request.best_at_most, opponent.tuned, []
    if cap is None and opponent.game == "advice" and _needs_a_perfect_expert(tuned, request):
        cap = 0
        notes.append("One expert is perfect; --best-at-most N lets the best err N times.")
    space = Space(
        request.arms, request.horizon, request.grid, None if cap and cap >= request.horizon else cap
    )
    bound = ceiling(tuned, request.arms, request.horizon, best_at_most=cap)
    goal = bound.number.upper if bound else None
    table, upper, method = _search(opponent, space, goal, effort, notes)
    forced = opponent.value(table, "regret", effort)
    uppers = [end for end in (upper, goal) if end is not None and forced.basis == "certified"]
    at_most = attained(forced, uppers, request.horizon)
    quantity: Quantity = "mistakes" if cap == 0 and opponent.game == "advice" else "regret"
    return Instance(
        request.name,
        table,
        forced,
        method,
        quantity,
        str(opponent),
        request.grid,
        at_most,
        bound,
        tuple(notes),
    )


def _needs_a_perfect_expert(tuned: Tuned | None, request: Request) -> bool:
    return tuned is None or tuned.program(request.arms, request.horizon).traits.needs_a_perfect_expert


def _search(
    opponent: Opponent, space: Space, goal: Fraction | None, effort: Effort, notes: list[str]
) -> tuple[Table, Fraction | None, str]:
    """A table, a certified upper bound if it has one, and how it was found."""
    # A user's learner is sampled once the search is over.
    searching = replace(effort, budget=effort.budget.share(0.85 if opponent.tuned else 0.7))
    problem = Problem(opponent.player(searching), space)
    engine: Engine = Portfolio(problem, searching.budget, effort.seed)
    try:
        if isinstance(problem.player, Tuned):
            _check_certifiable(problem.player, space, effort)
            found = None
            if leaps(problem.player, space.arms, space.horizon):
                engine = Constructions(problem)  # milliseconds, so that there is always a best so far
                found = engine.run()
            if found and goal is not None and found.score >= goal:
                return found.table, None, found.engine
            if solved := _solved(problem.player, space, searching, notes):
                return solved.table, solved.upper, "dynamic programming over the learner's states"
            budget = searching.budget if found else searching.budget.at_least(COMPILING_SECONDS)
            engine = Portfolio(problem, budget, effort.seed)
            engine.found = found
        for better in engine:
            effort.progress(f"{better.engine}: {better.score:.8g}")
    except KeyboardInterrupt:
        if engine.found is None:
            raise
        notes.append(INTERRUPTED)
    if engine.found is None:
        raise OutOfTime("the budget ran out before one table was played")
    if searching.budget.spent:
        notes.append("The budget ended the search: this is the best so far.")
    return engine.found.table, None, f"{engine.found.engine}; tried {engine.coverage}"


def _check_certifiable(tuned: Tuned, space: Space, effort: Effort) -> None:
    program, horizon = tuned.program(space.arms, space.horizon), space.horizon
    in_blocks = program.traits.summing or (program.traits.proportional and program.time_free)
    if not in_blocks and horizon * ROUND_SECONDS > effort.final.remaining:
        raise OutOfReach(
            f"{program.rule} is certified round by round at this tuning, and T = {horizon:,} would not fit "
            "in the budget; lower T, or raise the budget"
        )


def _solved(tuned: Tuned, space: Space, effort: Effort, notes: list[str]) -> Optimum | None:
    try:
        return optimum(tuned, space, effort.budget.share(0.9), effort.progress)
    except OutOfTime:
        notes.append("The dynamic programme did not finish; a larger budget may prove the optimum.")
    except Undecided:
        pass
    return None


def _against_bandit(request: Request, opponent: Opponent, effort: Effort) -> Instance:
    from regretkit_search import bandit

    if request.grid not in (1, None) or request.best_at_most is not None:
        raise InputError("--grid and --best-at-most do not apply to a bandit learner")
    if request.table and request.adversary == "adaptive":
        raise InputError("an adaptive adversary is not a table; write a .json file")
    sizes = request.arms, request.horizon
    found = bandit.worst_case(
        opponent.player(effort),
        *sizes,
        request.adversary,
        seed=effort.seed,
        budget=effort.budget,
        executor=effort.executor,
        progress=effort.progress,
    )
    return Instance(
        request.name,
        found.adversary,
        Measured.of(found.value, found.mean, found.runs, found.error_probability),
        f"search, confirmed on fresh runs: {found.description}",
        against=str(opponent),
        grid=None,
        bound=ceiling(opponent.tuned, *sizes, adversary=request.adversary),
    )
