"""Holds each of the zoo's faulty learners to its rule, and lists those that `check` does not fail."""

import sys
from pathlib import Path

import regretkit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from zoo import SPECIMENS

faulty, caught = [specimen for specimen in SPECIMENS if specimen.fails], 0
for specimen in faulty:
    report = regretkit.check(specimen.make, **specimen.claims, checks=[specimen.fails], budget=120, jobs=1)
    caught += report.verdict == "fail"
    if report.verdict != "fail":
        print(f"{report.verdict}: {specimen}. {specimen.fault}", flush=True)
print(f"{caught} of {len(faulty)} faults caught")
