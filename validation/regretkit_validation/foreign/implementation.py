"""An implementation opened in a worker, and the learners that it makes."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from regretkit_reference.algorithms import Game
from regretkit_reference.effort import UNLIMITED, Budget
from regretkit_reference.errors import InputError, OutOfTime
from regretkit_validation.foreign.player import ForeignPlayer
from regretkit_validation.foreign.process import CELLS, ChildProcess, Declined, Misbehaved
from regretkit_validation.foreign.target import FILLER, FIRST_SETTINGS, LARGE_FILLER, Target

PATIENCE = 5.0  # seconds that the kit waits for one call
LOADING = 12  # times as long for an import, which may be of a large library
MAX_ARMS = CELLS // 2 - 2
# In place of a round's costs, or its outcome: whatever is worst for what the learner is about to play.
AGAINST = np.nan

# Its own name for a setting, if it takes an argument of this name; in lower case, without underscores.
_OTHER_NAMES = {
    "arms": re.compile(r"(n|nb|num|numberof)?(arms|actions|experts)|[knd]"),
    "horizon": re.compile(r"(n|nb|num)?(rounds|steps)|timehorizon|t"),
    "seed": re.compile("randomstate|randomseed"),
}
_REWARDS = re.compile(r"reward|gain|payoff|utilit|^(r|g|u|rew)s?$", re.IGNORECASE)
_COSTS = re.compile(r"cost|loss|penalt|^(c|l|ell)s?$", re.IGNORECASE)


class Implementation:
    """A context manager. A worker that dies is replaced when the next learner is started."""

    def __init__(self, target: Target, budget: Budget = UNLIMITED, patience: float = PATIENCE) -> None:
        self.target, self.budget, self.patience = target, budget, patience
        self._process: ChildProcess | None = None
        self._printed = b""
        self.first: dict[str, Any] = {**FIRST_SETTINGS, **target.offers}  # its first arguments
        self._loading = patience * (2 if target.command else LOADING)
        self.arms: int | None = None
        self.arrays = False  # whether batches hand it NumPy arrays, and not lists
        try:
            self._describe(self._open())
        except BaseException as error:
            self.close()
            if isinstance(error, OutOfTime):
                raise self._unloadable(Misbehaved("hang", "it gave no answer within the budget")) from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the worker. The next learner starts in a fresh one."""
        if self._process:
            self._process.close()
            self._printed = self._process.output or self._printed

    def restart(self) -> None:
        self._open()

    @property
    def printed(self) -> str:
        """The last line that it printed."""
        output = (self._process and self._process.output) or self._printed
        return output.decode(errors="replace").strip().rpartition("\n")[2][:120]

    def _unloadable(self, error: Misbehaved, advice: str = "") -> InputError:
        reason = error.message
        if error.kind == "hang" and self.target.command:
            reason += "; it must answer each request with one line, and flush its output"
        elif error.kind in ("exit", "unsound"):
            self.close()
            reason += f"; it last printed {self.printed!r}" if self.printed else ""
        return InputError(f"cannot load {self.target.label}: {reason}{advice}")

    def _open(self) -> dict[str, Any]:
        self.close()
        self._process = ChildProcess(self.target.python)
        try:
            return dict(self._process.ask("open", self._loading, self.budget, target=asdict(self.target)))
        except Misbehaved as error:
            raise self._unloadable(error) from None

    def _describe(self, description: dict[str, Any]) -> None:
        self.own_names = self._own_names(description)
        usual = {own: name for name, own in self.own_names.items()}
        self.takes, self.needs = (
            frozenset(usual.get(name, name) for name in description[key]) for key in ("takes", "needs")
        )
        self.defaults: dict[str, float] = description["defaults"]
        self.made_up = sorted(self.needs - self.first.keys())
        try:
            settings = self._first_start()
            if "game" not in description:
                description = self.ask("describe", slot=0)
            self.game: Game = description["game"]
            silent = self.game != "advice" and not description["probabilities"]
            self.picker: str | None = description["sampler"] if silent else None  # if it only picks arms
            self.samples: bool = bool(description["sampler"]) and self.game != "advice" and not silent
            self.rewards = self.game != "advice" and bool(_REWARDS.search(description["feedback"]))
            # Whether the name of its feedback leaves it open if that is a cost or a reward.
            self.either = not (
                self.rewards or self.game == "advice" or _COSTS.search(description["feedback"])
            )
            if "arms" not in self.takes and self.picker:
                raise InputError(f"cannot tell how many arms {self.target.label} has; let it take `arms`")
            if "arms" not in self.takes and self.game != "advice":
                self.arms = len(self.ask("call", slot=0, method="probabilities", arguments=[]))
        except Misbehaved as error:
            raise self._unloadable(error, self.made_up_advice()) from None
        if "arms" not in self.takes and self.game == "advice":
            self.arms = self._experts(settings)

    def _own_names(self, description: dict[str, Any]) -> dict[str, str]:
        # With a default, k, T or steps may well stand for something else.
        optional = (name for name in description["defaults"] if len(name) > 1 and "steps" not in name)
        unknown = [name for name in (*description["needs"], *optional) if name not in self.first]
        found = {}
        for setting, spellings in _OTHER_NAMES.items():
            names = (name for name in unknown if spellings.fullmatch(name.lower().replace("_", "")))
            if setting not in description["takes"] and (name := next(names, None)):
                found[setting] = name
        return found

    def made_up_advice(self) -> str:
        """For a failure that may be due to an argument that nobody gave."""
        if not self.made_up:
            return ""
        name = self.made_up[0]
        return (
            f"; it needs the argument {name!r}, and the kit tried {self.first[name]}: give --set {name}=VALUE"
        )

    def _first_start(self) -> dict[str, Any]:
        """Returns the arguments that it accepted. It may insist on two arms, or on a count."""
        tries = [(arms, filler) for filler in (FILLER, LARGE_FILLER) for arms in (FIRST_SETTINGS["arms"], 2)]
        errors: list[Misbehaved] = []
        for arms, filler in tries:
            refused = bool(errors) and errors[-1].kind == "refusal" and "arms" in self.takes
            if (arms == 2 and not refused) or (
                filler != FILLER and not (self.made_up and self.process.alive)
            ):
                continue
            values = self.first | dict.fromkeys(self.made_up, filler) | {"arms": arms}
            wanted = self.needs | self.takes & {"arms", "horizon"}
            settings = {self.own_names.get(name, name): _sized(values[name], arms) for name in wanted}
            try:
                self.process.ask("start", self._loading, self.budget, slot=0, seed=0, settings=settings)
            except Misbehaved as error:
                errors.append(error)
                continue
            self.first, self.arms = values, 2 if arms == 2 else None
            return settings
        self.first |= dict.fromkeys(self.made_up, FILLER)
        raise errors[0]

    def _experts(self, settings: dict[str, Any]) -> int | None:
        """How many experts a voter that is not told accepts; None if it takes any number."""
        votes = {}
        for experts in range(1, 64):
            advice = [int(2 * expert >= experts - 1) for expert in range(experts)]
            with suppress(Misbehaved):
                self.ask("start", slot=0, seed=0, settings=settings)
                votes[experts] = self.ask("call", slot=0, method="predict", arguments=[advice])
        if votes and (1 not in votes or 63 not in votes):
            return max(votes) if 1 in votes else min(votes)
        if votes.get(63) != 1:
            raise InputError(f"cannot tell how many experts {self.target.label} has; let it take `arms`")
        return None

    @property
    def process(self) -> ChildProcess:
        assert self._process is not None
        return self._process

    def ask(self, op: str, **request: Any) -> Any:
        try:
            return self.process.ask(op, self.patience, self.budget, **request)
        except Misbehaved as error:
            if error.kind == "unusable":
                raise InputError(f"cannot use {self.target.label}: {error.message}") from None
            if self.target.command and error.kind != "refusal":
                self.close()
            raise

    def settings(self, arms: int, horizon: int, seed: int, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments with which a learner is made."""
        offered = {"arms": arms, "horizon": horizon, "seed": seed, **parameters}
        if missing := self.needs.difference(offered):
            raise InputError(f"{self.target.label} needs the argument {min(missing)!r}; give it with --set")
        taken = {name: _sized(value, arms) for name, value in offered.items() if name in self.takes}
        return {self.own_names.get(name, name): value for name, value in taken.items()}

    def start(
        self,
        arms: int,
        horizon: int,
        seed: int = 0,
        parameters: Mapping[str, Any] | None = None,
        slot: int = 0,
    ) -> ForeignPlayer:
        """A fresh learner, which replaces the last one in its slot. A program has one slot."""
        if self.arms not in (None, arms):
            raise Declined(f"{self.target.label} always has {self.arms} arms, not {arms}")
        if arms > MAX_ARMS:
            raise InputError(f"an implementation can be run on at most {MAX_ARMS:,} arms")
        settings = self.settings(arms, horizon, seed, parameters or {})
        if not self.process.alive:
            self._open()
        try:
            self.ask("start", slot=slot, seed=seed, settings=settings)
        except Misbehaved as error:
            if error.kind == "refusal":
                shown = ", ".join(
                    f"{name} = {value_text(x)}" for name, x in settings.items() if name != "seed"
                )
                raise Declined(f"{self.target.label} refuses {shown}: {error.message}") from None
            raise
        return ForeignPlayer(self, slot, arms, seed)


def _sized(value: Any, arms: int) -> Any:
    """A vector is cut or repeated to fit the arms."""
    return np.resize(value, arms).tolist() if np.ndim(value) else value


def value_text(value: Any) -> str:
    if not np.ndim(value):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    return f"[{', '.join([*map(value_text, np.asarray(value)[:4].tolist()), *['...'] * (len(value) > 4)])}]"
