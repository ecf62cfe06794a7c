"""Checks the zoo's correct learners under many seeds, and exits with 1 if any is failed.

Even seeds name the algorithm and any fixed parameters; odd seeds leave the kit to find those of the library.
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

import regretkit
from regretkit.reports.check import check_text

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from zoo import SPECIMENS

CORRECT = [specimen for specimen in SPECIMENS if not specimen.fails]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument(
        "--every", type=int, default=1, help="take every Nth learner, from another start each seed"
    )
    parser.add_argument("--named", action="store_true", help="name the algorithm under every seed")
    parser.add_argument("--budget", type=float)
    parser.add_argument("--journal", type=Path, help="keeps each run's verdict, so that a sweep can go on")
    options = parser.parse_args()
    kept = options.journal.read_text().splitlines() if options.journal and options.journal.exists() else []
    verdicts = {(int(seed), name): verdict for seed, name, verdict, _ in map(str.split, kept)}
    for seed in range(options.seeds):
        for specimen in CORRECT[seed % options.every :: options.every]:
            if (seed, str(specimen)) not in verdicts:
                verdicts[seed, str(specimen)] = run(specimen, seed, options)
        print(f"to seed {seed}: {dict(Counter(verdicts.values()))}", flush=True)
    sys.exit("fail" in verdicts.values())


def run(specimen, seed, options):
    unnamed, before = seed % 2 and specimen.in_library and not options.named, sum(os.times()[:4])
    named = {} if unnamed else specimen.claims
    try:
        report = regretkit.check(specimen.make, **named, seed=seed, budget=options.budget, jobs=1)
        verdict, text = report.verdict, check_text(report)
    except regretkit.InputError as error:  # it needs an argument that the kit cannot guess
        verdict, text = "refused", str(error)
    if verdict != "pass":
        print(f"seed {seed}: {text}", flush=True)
    if options.journal:
        with options.journal.open("a") as journal:
            print(seed, specimen, verdict, f"{sum(os.times()[:4]) - before:.1f}", file=journal)
    return verdict


if __name__ == "__main__":
    main()
