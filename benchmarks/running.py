"""`regretkit run` and `regretkit.learner`, beside the plain loops that people would write instead.

A whole process is timed by the wall clock, and the best of three counts.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from flint import arb, ctx
from mpmath import iv

import regretkit
from regretkit_reference.algorithms import LIBRARY

NUMPY_LOOP = """
import sys, numpy as np
table = np.load(sys.argv[1])
T, K = table.shape
rate, weights, cost = -np.sqrt(2 * np.log(K) / T), np.full(K, 1 / K), 0.0
for row in table:
    cost += weights @ row
    weights *= np.exp(rate * row)
    weights /= weights.sum()
print(cost - table.sum(axis=0).min())
"""

ARB_LOOP = """
import sys, numpy as np
from flint import arb
table = np.load(sys.argv[1])
T, K = table.shape
rate, totals, cost = -(2 * arb(K).log() / T).sqrt(), [arb(0)] * K, arb(0)
for row in table:
    row = list(map(arb, row.tolist()))
    weights = [(rate * total).exp() for total in totals]
    cost += sum(weight * entry for weight, entry in zip(weights, row)) / sum(weights)
    totals = [total + entry for total, entry in zip(totals, row)]
print(cost - min(totals))
"""


def process(*arguments, repeats=3):
    """Seconds, and the peak resident megabytes."""
    best = float("inf"), 0.0
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{arguments} failed")
        best = min(best, (time.perf_counter() - start, usage.ru_maxrss / 1024))
    return best


def kit(*arguments):
    return process("-m", "regretkit", *arguments)


def table(folder, horizon, arms):
    """Written by another process, since a child's peak memory starts from its parent's."""
    path = folder / f"{horizon}x{arms}.npy"
    script = (
        f"import sys, numpy as np; np.save(sys.argv[1], np.random.default_rng(0).random({horizon, arms}))"
    )
    process("-c", script, path, repeats=1)
    return path


def show(work, ours, beside, theirs, goal, faster=True):
    ratio = f"{theirs / ours:.1f} times faster" if faster else f"{ours / theirs:.1f} times the time"
    print(f"{work}: {ours:.3g} s; {beside}: {theirs:.3g} s; {ratio} (goal: {goal})", flush=True)


def whole_tables(folder):
    short, long, wide = table(folder, 200_000, 10), table(folder, 2_000_000, 10), table(folder, 10_000, 1000)
    (brief, little), (seconds, memory) = kit("run", "hedge", short), kit("run", "hedge", long)
    show("Hedge, K=10, T=2,000,000", seconds, "a NumPy loop", process("-c", NUMPY_LOOP, long)[0], 2)
    arb_seconds, _ = process("-c", ARB_LOOP, wide, repeats=1)
    show("Hedge, K=1000, T=10,000", kit("run", "hedge", wide)[0], "an Arb loop", arb_seconds, 20)
    show("ten times the rounds", seconds, "T=200,000", brief, "at most 12", faster=False)
    beyond = [peak - path.stat().st_size / 2**20 for peak, path in ((little, short), (memory, long))]
    print("memory apart from the input: {:.0f} MB, then {:.0f} MB".format(*beyond))


def round_by_round(rounds=3000, arms=10):
    rows = np.random.default_rng(0).random((rounds, arms)).tolist()

    def ours():
        learner = regretkit.learner("hedge", arms, rounds)
        for row in rows:
            learner.probabilities()
            learner.update(row)

    def intervals():
        rate, totals, cost = -iv.sqrt(2 * iv.log(arms) / rounds), [iv.mpf(0)] * arms, iv.mpf(0)
        for row in rows:
            weights = [iv.exp(rate * total) for total in totals]
            weight = sum(weights)
            cost += sum(share / weight * entry for share, entry in zip(weights, row, strict=True))
            totals = [total + entry for total, entry in zip(totals, row, strict=True)]

    mine, theirs = (min(timeit.repeat(loop, number=1, repeat=3)) for loop in (ours, intervals))
    show(f"Hedge round by round, K={arms}, T={rounds:,}", mine, "an mpmath.iv loop", theirs, 8)


def seconds_of(work, repeats=3):
    return min(timeit.repeat(work, number=1, repeat=repeats, timer=time.process_time))


def vectorised_hedge(table, block=4096):
    """Cumulative sums and a softmax, in floats."""
    (rounds, arms), cost = table.shape, 0.0
    rate, totals = -np.sqrt(2 * np.log(arms) / rounds), np.zeros(arms)
    for start in range(0, rounds, step := max(1, block * 10 // arms)):
        rows = table[start : start + step]
        before = totals + rows.cumsum(axis=0) - rows
        weights = np.exp(rate * (before - before.min(axis=1, keepdims=True)))
        cost += (np.einsum("ij,ij->i", weights, rows) / weights.sum(axis=1)).sum()
        totals = before[-1] + rows[-1]
    return cost - totals.min()


def warm_tables():
    for shape in (1_000_000, 10), (10_000, 1000):
        costs = np.random.default_rng(0).random(shape)
        ours, theirs = (
            seconds_of(partial(play, costs)) for play in (partial(regretkit.run, "hedge"), vectorised_hedge)
        )
        show(f"Hedge in a warm process, (T, K) = {shape}", ours, "vectorised NumPy", theirs, 2)


def awkward_tables():
    costs = np.random.default_rng(0).random((100_000, 10))
    cases = {
        "digits=8": ("hedge", costs, {"digits": 8}),
        "eta=100000": ("hedge", costs, {"eta": 100_000}),
        "eta=0.998": ("multiplicative-weights", costs, {"eta": 0.998}),
        "tied leaders": ("follow-the-leader", costs[:, :5].repeat(2, axis=1), {}),
        "a dict of lists": ("hedge", {f"arm{arm}": costs[:, arm].tolist() for arm in range(10)}, {}),
    }
    for name, (rule, table, options) in cases.items():
        ours, usual = (
            seconds_of(partial(regretkit.run, rule, table, **options)),
            seconds_of(partial(regretkit.run, rule, costs)),
        )
        show(f"{rule}, {name}", ours, "its usual case", usual, "at most 10", faster=False)


def regret_matching_in_arb(table, bits):
    with ctx.workprec(bits):
        regrets, cost = [arb(0)] * table.shape[1], arb(0)
        for row in table.tolist():
            weights = [regret.max(arb(0)) for regret in regrets]
            weights = [arb(1)] * len(row) if all(map(arb.is_zero, weights)) else weights
            loss = sum(weight * entry for weight, entry in zip(weights, row, strict=True)) / sum(weights)
            regrets, cost = (
                [regret + loss - entry for regret, entry in zip(regrets, row, strict=True)],
                cost + loss,
            )
        return cost


def every_rule():
    costs, bits = np.random.default_rng(0).random((100_000, 10)), 4096
    for name, rule in LIBRARY.items():
        if rule.game == "full":
            start, result = time.process_time(), regretkit.run(name, costs)
            print(
                f"{name}, K=10, T=100,000: {result.basis} in {time.process_time() - start:.3g} s", flush=True
            )
    while not regret_matching_in_arb(costs, bits).rad() < 1e-5:
        bits *= 2
    ours, theirs = (
        seconds_of(partial(regretkit.run, "regret-matching", costs), 1),
        seconds_of(partial(regret_matching_in_arb, costs, bits), 1),
    )
    show("regret matching", ours, f"an Arb loop with {bits:,} bits", theirs, 10)


def starting():
    numpy, _ = process("-c", "import numpy", repeats=5)
    small = Path(__file__).parent.parent / "examples" / "costs.csv"
    for work, arguments in ("--help", ["--help"]), ("run on a small table", ["run", "hedge", small]):
        show(work, kit(*arguments)[0], "import numpy", numpy, "at most 3", faster=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode compiled, whatever this checkout's settings.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = scratch
        starting()
        whole_tables(Path(scratch))
    round_by_round()
    warm_tables()
    awkward_tables()
    every_rule()
