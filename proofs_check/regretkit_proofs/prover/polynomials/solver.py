"""Questions to z3. Its answers steer the searches, and nothing rests on them."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from regretkit_proofs.kernel.real.polynomial import System
from regretkit_proofs.prover.polynomials.facts import Clause, Known, written
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError
from regretkit_reference.formula import Call, Comparison, Number, Term

# From 4.13.0 to 4.15.4, nlsat says unsat where the only solution is a tangency (z3 issue 7489).
OLDEST_Z3 = (4, 16)


def require_sound_z3() -> None:
    """An unsound one hides counterexamples from the searches, and from CrossHair."""
    import z3

    if (version := z3.get_version()) < OLDEST_Z3:
        found, oldest = (".".join(map(str, each[:3])) for each in (version, OLDEST_Z3))
        raise InputError(
            f"z3 {found} is installed, and versions before {oldest} can miss a counterexample; "
            f"upgrade it with: python -m pip install 'z3-solver>={oldest}'"
        )


class Answer(NamedTuple):
    status: str  # sat, unsat or unknown
    point: dict[str, Fraction]  # after sat, if it was asked for


class _Solver:
    """A child process, which is started again whenever it has ended."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()

    def answer(self, question: object) -> Answer:
        with self.lock:
            line = b""
            try:
                process = self.process = self.process or self._started()
                assert process.stdin and process.stdout
                with suppress(OSError):
                    process.stdin.write(json.dumps(question).encode() + b"\n")
                    process.stdin.flush()
                    line = process.stdout.readline()
            finally:  # after an interrupt too, or the next question would get this one's answer
                if not line.endswith(b"\n"):
                    self.stop()
            status, point = json.loads(line) if self.process else ("unknown", {})
        return Answer(status, {name: Fraction(value) for name, value in point.items()})

    @staticmethod
    def _started() -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("solver_process.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def stop(self) -> None:
        if self.process is not None:
            with suppress(OSError), self.process as process:
                process.kill()
            self.process = None


@cache
def _solver_of(owner: int) -> _Solver:
    """A forked process must not share its parent's."""
    return _Solver()


atexit.register(lambda: _solver_of(os.getpid()).stop())


def ask(
    whole: Sequence[bool], assertions: Iterable[str], effort: int, budget: Budget, with_point: bool = False
) -> Answer:
    """About unknowns u0, u1, ..., of which some are whole. `effort` is in z3's own units of work."""
    # A definition would outlive the question in z3's context, so integers are bound by a let.
    declarations = (f"(declare-const u{n} {'Int' if each else 'Real'})" for n, each in enumerate(whole))
    reals = " ".join(f"(u{n} (to_real u{n}))" for n, each in enumerate(whole) if each)
    lines = (f"(assert (let ({reals}) {each}))" if reals else f"(assert {each})" for each in assertions)
    text, seconds = "\n".join([*declarations, *lines]), min(budget.remaining, 10**6)
    return _solver_of(os.getpid()).answer([text, any(whole), effort, seconds, with_point])


def ask_system(system: System, whole: bool, effort: int, budget: Budget, with_point: bool = False) -> Answer:
    """Without `whole`, z3 is not told that anything is an integer, and answers sooner."""
    clauses = [_any_of([map(_comparison, case) for case in clause]) for clause in system.clauses]
    return ask([whole and each for each in system.whole()], clauses, effort, budget, with_point)


@lru_cache(maxsize=4096)
def assertion(item: Known | Clause) -> str:
    if isinstance(item, Clause):
        return _any_of([map(assertion, case) for case in item.cases])
    monomials = (
        f"(* {value}.0 1.0 {' '.join(f'u{unknown}' for unknown in unknowns)})"
        for value, unknowns in written(item.polynomial)
    )
    return f"({item.sign.replace('==', '=')} 0.0 (+ 0.0 0.0 {' '.join(monomials)}))"


def _any_of(cases: Iterable[Iterable[str]]) -> str:
    return "(or false {})".format(" ".join(f"(and true {' '.join(case)})" for case in cases))


def _comparison(fact: Comparison) -> str:
    return f"({fact.relation.replace('==', '=')} {_term(fact.left)} {_term(fact.right)})"


def _term(value: Term) -> str:
    match value:
        case Number(number):
            return f"(/ {Decimal(number.numerator):f}.0 {Decimal(number.denominator):f}.0)"
        case Call("**", (base, Number(power))):
            return f"(^ {_term(base)} {power})" if power else "1.0"
        case Call(function, operands):
            return f"({function.replace('neg', '-')} {' '.join(map(_term, operands))})"
    return str(value)
