"""The instances that need no search."""

from dataclasses import replace

from regretkit.instances.ceilings import ceiling
from regretkit.instances.opponents import Opponent
from regretkit.instances.request import Effort, InstanceRequest
from regretkit.instances.result import Instance, Quantity
from regretkit_proofs.theorems.guarantee import Ceiling
from regretkit_reference.adversary import Adversary, AdversaryClass
from regretkit_reference.algorithms import Tuned
from regretkit_reference.algorithms.roles import cast_as
from regretkit_reference.errors import InputError, OutOfReach
from regretkit_reference.measured import Measured
from regretkit_reference.numbers import Real, refine
from regretkit_reference.strategies import bandit, deterministic
from regretkit_reference.strategies.biased_coin import BiasedCoin, hardest_gap, least_pseudo_regret
from regretkit_reference.strategies.coin_flips import CoinFlips
from regretkit_reference.strategies.minimax import Minimax
from regretkit_reference.strategies.perfect_expert import PerfectExpert


def _ceiling(
    request: InstanceRequest,
    opponent: Opponent | None,
    champion: Tuned | None = None,
    quantity: Quantity = "regret",
) -> Ceiling | None:
    """The opponent's bound; with no opponent, that of a good learner."""
    tuned = champion if opponent is None else opponent.tuned
    adversary: AdversaryClass = "iid" if quantity == "pseudo_regret" else "oblivious"
    return ceiling(tuned, request.arms, request.horizon, quantity, adversary)


def _for_all(
    request: InstanceRequest, opponent: Opponent | None, adversary: Adversary, value: Real, method: str
) -> Instance:
    """An instance whose value is the same for every learner."""
    bound = _ceiling(request, opponent, cast_as("strongest", "full"))
    found = Instance(request.name, adversary, Measured.of(value.enclosure()), method, bound=bound)
    if opponent is None:
        return found
    notes = () if opponent.tuned else ("Every learner has this value, so it rests on no run of yours.",)
    return replace(found, against=str(opponent), notes=notes)


def _against(
    request: InstanceRequest,
    opponent: Opponent,
    effort: Effort,
    adversary: Adversary,
    method: str,
    quantity: Quantity = "regret",
) -> Instance:
    forced, bound = opponent.value(adversary, quantity, effort), _ceiling(request, opponent, None, quantity)
    met = bound and forced.error_probability is None and forced.lower >= bound.number.upper
    at_most = forced if met else None
    return Instance(request.name, adversary, forced, method, quantity, str(opponent), 1, at_most, bound)


def minimax(request: InstanceRequest, opponent: Opponent | None, effort: Effort) -> Instance:
    game = Minimax(request.arms, request.horizon)
    try:
        cost, best = game.expectations(effort.budget, effort.progress)
    except OutOfReach as error:
        raise OutOfReach(f"{error}; lower K or T, or use coin-flips, which bounds it from below") from None
    found = _for_all(request, opponent, game, cost - best, "optimal play for both sides")
    # It is the most that can be forced on the best learner, and not on any one that is named.
    return replace(found, at_most=found.value) if opponent is None else found


def coin_flips(request: InstanceRequest, opponent: Opponent | None, effort: Effort) -> Instance:
    coins = CoinFlips(request.arms, request.horizon)
    try:
        regret = coins.outcome(effort.budget).regret
    except OutOfReach as error:
        raise OutOfReach(f"{error}; minimax with K = 2 takes any T") from None
    return _for_all(request, opponent, coins, regret, "every cost is a fair coin")


def biased_coin(request: InstanceRequest, opponent: Opponent | None, effort: Effort) -> Instance:
    gap = hardest_gap(request.horizon) if request.gap is None else request.gap
    coins = [BiasedCoin(request.arms, request.horizon, gap, good) for good in (1, 0)]
    method = f"a coin picks which arms pay, and one side is cheaper by {gap}"
    if opponent is not None:
        halves = (replace(effort, budget=effort.budget.share(share)) for share in (1 / 2, 1))
        both = [
            _against(request, opponent, half, coin, method, "pseudo_regret")
            for coin, half in zip(coins, halves, strict=True)
        ]
        worse = max(both, key=lambda found: found.value.lower)
        if error := worse.value.error_probability:  # either of two intervals may be the one that misses
            return replace(worse, value=replace(worse.value, error_probability=2 * error))
        return worse
    least = least_pseudo_regret(request.horizon, gap, effort.budget)
    note = "This is the best learner's. Any other's is at least as much, here or with the sides exchanged."
    return replace(_for_all(request, None, coins[0], least, method), quantity="pseudo_regret", notes=(note,))


def needle(request: InstanceRequest, opponent: Opponent | None, effort: Effort) -> Instance:
    sizes = request.arms, request.horizon
    method = "fair coins, but for a hidden one that is a little cheaper"
    floor = bandit.needle_floor(*sizes).enclosure()
    if opponent is not None:
        note = f"No bandit learner's regret is below {floor.decimal(6)}."
        return replace(_against(request, opponent, effort, bandit.needle(*sizes), method), notes=(note,))
    note = "Every bandit learner's regret is at least this, by Theorem A.2 of Auer et al. (2002)."
    bound = _ceiling(request, None, cast_as("strongest", "bandit"))
    return Instance(
        request.name, bandit.needle(*sizes), Measured.of(floor), method, bound=bound, notes=(note,)
    )


def perfect_expert(request: InstanceRequest, opponent: Opponent | None, effort: Effort) -> Instance:
    sizes = request.arms, request.horizon
    if opponent is not None and opponent.game == "advice":
        splitter = deterministic.Splitter(*sizes)
        table = refine(lambda: splitter.table_against(opponent.learner(*sizes, effort.seed), effort.budget))
        method = "the survivors split evenly, and the learner is always wrong"
        return _against(request, opponent, effort, table, method, "mistakes")
    coin = PerfectExpert(*sizes)
    method = "the survivors split evenly, and a fair coin gives the outcome"
    found = replace(_for_all(request, opponent, coin, coin.outcome().cost, method), quantity="mistakes")
    if opponent is not None:
        return found
    note = f"A deterministic learner can be made to err {_times(request)}: name one with --against."
    bound = _ceiling(request, None, cast_as("strongest", "advice"), "mistakes")
    return replace(found, at_most=found.value, bound=bound, notes=(note,))


def _times(request: InstanceRequest) -> str:
    count = min(request.horizon, request.arms.bit_length() - 1)
    return "once" if count == 1 else f"{count} times"


def anti_deterministic(request: InstanceRequest, opponent: Opponent, effort: Effort) -> Instance:
    if opponent.tuned and not opponent.tuned.deterministic:
        raise InputError(f"{opponent.tuned.name} is not deterministic; use worst-case against it")
    sizes, advice = (request.arms, request.horizon), opponent.game == "advice"
    contrarian, budget = deterministic.Contrarian(*sizes, advice), effort.budget.share(0.8)
    table = refine(lambda: contrarian.table_against(opponent.learner(*sizes, effort.seed), budget))
    method = (
        "the outcome is what it does not predict" if advice else "the arm that it is about to play costs 1"
    )
    found = _against(request, opponent, effort, table, method)
    if found.value.upper < request.horizon - min(table.totals()):
        return replace(found, notes=("This learner is not deterministic, so worst-case may force more.",))
    return found


def leader_trap(request: InstanceRequest, opponent: Opponent, effort: Effort) -> Instance:
    table = deterministic.leader_trap(request.arms, request.horizon)
    found = _against(request, opponent, effort, table, "there is always one leader, and it loses")
    return replace(found, grid=table.blocks[0].denominator)
