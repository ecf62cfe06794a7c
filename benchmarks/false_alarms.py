"""Checks the zoo's correct learners under many seeds, and exits with 1 if any is failed.

Even seeds name the algorithm and any fixed parameters; odd seeds leave the kit to find those of the library.
"""

import argparse
import sys
import time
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
    options = parser.parse_args()
    verdicts, started = Counter(), time.time()
    for seed in range(options.seeds):
        for specimen in CORRECT[seed % options.every :: options.every]:
            unnamed = seed % 2 and specimen.in_library and not options.named
            named = {} if unnamed else specimen.claims
            report = regretkit.check(specimen.make, **named, seed=seed, budget=options.budget, jobs=1)
            verdicts[report.verdict] += 1
            if report.verdict != "pass":
                print(f"seed {seed}: {check_text(report)}", flush=True)
        print(
            f"seeds 0 to {seed}: {dict(verdicts)}, {(time.time() - started) / verdicts.total():.1f} s each",
            flush=True,
        )
    sys.exit(verdicts["fail"] > 0)


if __name__ == "__main__":
    main()
