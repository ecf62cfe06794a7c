"""The process in which z3 runs. Each line of its input is a question in JSON, and gets a line in answer.

z3 may ignore its time limit, or crash as it gives up. Either ends this process, and nothing else.
"""

import faulthandler
import json
import sys

import z3

GRACE = 0.5  # seconds past its limit, after which z3 is taken not to stop


def answer(
    text: str, whole: bool, effort: int, seconds: float, with_point: bool
) -> tuple[str, dict[str, str]]:
    """An irrational value is rounded, and one that z3 leaves as a huge power is left out."""
    if whole:
        solver = z3.Then(z3.With("simplify", elim_to_real=True), "smt").solver()
    else:
        solver = z3.Tactic("qfnra-nlsat").solver()
    faulthandler.dump_traceback_later(seconds + GRACE, exit=True)
    solver.set(rlimit=effort, timeout=1 + int(1000 * seconds))
    solver.from_string(text)
    status, point = str(solver.check()), {}
    if status == "sat" and with_point:
        model = solver.model()
        for name in (each for each in model.decls() if not each.arity()):
            value = model[name].approx(70) if hasattr(model[name], "approx") else model[name]
            if hasattr(value, "as_string"):
                point[name.name()] = value.as_string()
    faulthandler.cancel_dump_traceback_later()
    return status, point


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(*json.loads(line))), flush=True)
