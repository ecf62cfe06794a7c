"""A proof that came from a file, and so perhaps from a stranger."""

import os
import signal
from collections.abc import Callable
from fractions import Fraction
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn, TypeVar

from regretkit_proofs.kernel import Derivation, Rejected, Theorem, check
from regretkit_reference.effort import Budget
from regretkit_reference.errors import InputError, OutOfReach, Undecided

GRACE = 1.0  # seconds past the budget, in which the check may still stop by itself
Result = TypeVar("Result")


def rechecked(derivation: Derivation, budget: Budget, example: dict[str, Fraction] | None = None) -> Theorem:
    """As `kernel.check`, but it ends in time, and refuses assumptions that nothing meets."""
    return isolated(lambda: _theorem(derivation, budget, example), budget)


def upgraded(derivation: Derivation, budget: Budget) -> Derivation:
    """A derivation from a file of version 1, with the certificates that it lacks."""
    from regretkit_proofs import upgrade

    return isolated(lambda: upgrade.upgraded(derivation, budget), budget)


def isolated(work: Callable[[], Result], budget: Budget) -> Result:
    """In a child process: nothing else stops FLINT or z3 inside a huge product."""
    if not hasattr(os, "fork"):
        return work()
    receiver, sender = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        _answer(work, budget, sender)
    sender.close()
    try:
        answer: Result | Exception = receiver.recv()
    except EOFError:
        raise OutOfReach(f"the {'budget' if budget.spent else 'memory'} ran out") from None
    finally:
        receiver.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(work: Callable[[], object], budget: Budget, sender: Connection) -> NoReturn:
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # so the alarm ends this process, whatever it is doing
        signal.setitimer(signal.ITIMER_REAL, min(budget.remaining + GRACE, 1e8))
        sender.send(work())
    except Exception as error:
        if not isinstance(error, MemoryError):
            sender.send(error)
    finally:
        os._exit(0)


def _theorem(derivation: Derivation, budget: Budget, example: dict[str, Fraction] | None) -> Theorem:
    """Anything follows from assumptions that nothing meets, so the kernel's word is not enough."""
    theorem = check(derivation, budget)
    if theorem.claim.given or theorem.claim.free_parameters:
        from regretkit.auditing.assumptions import satisfiable

        try:
            if not satisfiable(theorem.claim, budget, example):
                raise Undecided("its steps follow, but nothing was found that meets its assumptions")
        except InputError as error:
            raise Rejected(str(error)) from None
    return theorem
