"""How long a piece of work may take, where its tasks run, and who hears of its progress."""

import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any

from regretkit_reference.errors import InputError, OutOfTime

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """The progress listener that says nothing."""


@dataclass(frozen=True)
class Budget:
    """A wall-clock deadline, so that it means the same in every worker."""

    deadline: float = math.inf

    @classmethod
    def of(cls, seconds: float) -> "Budget":
        if not seconds > 0:
            raise InputError(f"the budget must be a positive number of seconds, not {seconds}")
        return cls(time.time() + seconds)

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - time.time())

    @property
    def spent(self) -> bool:
        return time.time() >= self.deadline

    def share(self, fraction: float, at_most: float = math.inf) -> "Budget":
        """A budget for one part of the work: `fraction` of what is left."""
        return Budget(time.time() + min(self.remaining * fraction, at_most))

    def at_least(self, seconds: float) -> "Budget":
        """For checking what a search found at the last moment."""
        return Budget(max(self.deadline, time.time() + seconds))

    def check(self) -> None:
        if self.spent:
            raise OutOfTime("the budget ran out")


UNLIMITED = Budget()


class Inline(Executor):
    """Runs each task at once, in this process."""

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(task(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


INLINE = Inline()


class Cores(Executor):
    """Runs tasks in worker processes, started on first use. Threads would share Arb's precision."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        from loky import get_reusable_executor

        # Loading Numba and SciPy would look like a leak, and loky would restart the worker with a warning.
        room = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
        pool = get_reusable_executor(self.jobs, initializer=_end_with, initargs=(os.getpid(),), env=room)
        future: Future[Any] = pool.submit(task, *args, **kwargs)
        return future


def _end_with(parent: int) -> None:
    """Make this worker end when its parent does, which a signal may kill with no word to anyone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def stop_workers() -> None:
    """Drop the tasks in hand, which Python would otherwise wait for as it exits."""
    from multiprocessing import active_children

    # The pool's own shutdown raises an error if a task has been cancelled.
    for child in active_children():
        if child.name.startswith("LokyProcess"):
            child.terminate()


def workers(jobs: int | None = None, executor: Executor | None = None) -> Executor:
    """The caller's own executor, or one over `jobs` cores (all of them by default)."""
    if executor is not None:
        return executor
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    jobs = jobs or os.cpu_count() or 1
    return INLINE if jobs == 1 else Cores(jobs)
