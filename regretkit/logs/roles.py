"""Which of a log's columns hold the probabilities, the arm, the costs and so on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from regretkit.formats.columns import key
from regretkit.formats.numerals import plain, quoted
from regretkit_reference.errors import InputError

# The names that are looked for unless the user gives others, the usual one first.
NAMES = {
    "p": ("p", "prob", "probs", "probability", "probabilities"),
    "cost": ("cost", "costs", "loss", "losses"),
    "reward": ("reward", "rewards", "gain", "gains"),
    "arm": ("arm", "action"),
    "advice": ("advice",),
    "outcome": ("outcome",),
    "prediction": ("prediction",),
    "round": ("round", "t", "step", "iteration"),
    "order": (),  # the arm to which each entry of a row's lists belongs
}
PROPENSITY = ("propensity", "propensityscore", "pscore")  # further names for the played arm's probability
NONE = "none"  # as the order: the lists go by arm. As p: no probability was logged

_INDEX = re.compile(r"\[(\d{1,7})\]|(\d{1,7})\W*$|(?<=[^\W\d])(\d{1,7})(?=[_.][^\W\d])", re.ASCII)


@dataclass(frozen=True)
class Roles:
    columns: dict[str, list[int]]  # "p" and "costs" have one for each arm; "propensity" and "cost" one in all
    rewards: bool = False
    first: int = 0  # the number in the name of the first probability
    names: Sequence[str] = ()  # the arms', if their columns show them
    named: bool = False  # whether nothing but their names orders them

    @property
    def arms(self) -> int:
        """How many the columns show, or 0."""
        return max(len(self.columns.get(role, ())) for role in ("p", "costs", "advice", "order"))

    @property
    def chosen(self) -> list[int]:
        return [column for columns in self.columns.values() for column in columns]


def roles_of(source: str, header: Sequence[str], given: Mapping[str, str], rewards: bool) -> Roles:
    if unknown := given.keys() - NAMES.keys():
        raise InputError(
            f"unknown role {quoted(min(unknown))} for a column; the roles are {', '.join(NAMES)}"
        )
    names = _Names(source, header, given)
    roles = _play(names)
    columns = {"round": names.one("round"), **roles.columns}
    if "advice" not in columns:
        feedback = _feedback(names, roles, rewards)
        roles = replace(roles, rewards=rewards or feedback == "reward")
        columns |= {
            "costs": _each_cost(names, roles, feedback),
            "cost": names.one(feedback) * bool(columns["arm"]),
        }
    return replace(roles, columns={role: found for role, found in columns.items() if found})


def _play(names: "_Names") -> Roles:
    """The columns that show what the learner did."""
    unlogged = names.given.get("p") == NONE
    probabilities, first = ([], 0) if unlogged else names.each("p")
    if not probabilities and (advice := names.each("advice")[0]):
        return Roles({"advice": advice, **{role: names.needed(role) for role in ("outcome", "prediction")}})
    order = names.each("order")[0]
    if names.given.get("order", NONE) != NONE and (not order or len(probabilities) not in (0, len(order))):
        raise names.lack("order", detail=" with an entry for each arm")
    if probabilities:
        listed = names.given.get("p", "").split(",")
        columns = {"p": probabilities, "order": order, "arm": names.one("arm")}
        return Roles(columns, first=first, names=[name.strip() for name in listed if len(listed) > 1])
    if (propensity := [] if unlogged else names.one("p")) or unlogged:
        return Roles({"propensity": propensity, "order": order, "arm": names.needed("arm")})
    if len(by_name := names.by_name("p")) > 1:
        return Roles({"p": list(by_name.values()), "arm": names.one("arm")}, names=list(by_name), named=True)
    raise names.lack("p", "p0, p1, ...", advice=f", or p={NONE} if no probability was logged")


def _feedback(names: "_Names", play: Roles, rewards: bool) -> str:
    """Whether the log holds costs or rewards."""
    kinds = ("reward", "cost") if rewards else ("cost", "reward")
    for role in [role for role in kinds if role in names.given] or kinds:
        if _each_cost(names, play, role) or (play.columns["arm"] and names.one(role)):
            return role
    raise names.lack("reward" if "reward" in names.given else "cost", "cost0, cost1, ..., or arm and cost")


def _each_cost(names: "_Names", play: Roles, role: str) -> list[int]:
    if play.named:
        by_name = names.by_name(role)
        costs = [by_name[name] for name in play.names if name in by_name]
    else:
        costs = names.each(role)[0]
    if costs and play.arms not in (0, len(costs)):
        raise InputError(f"{names.source} has {play.arms} probabilities, but {len(costs)} {role}s")
    return costs


def other_lists(header: Sequence[str], roles: Roles, given: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns that have no role, where they make a list that could be the order of the arms."""
    used, lists = set(roles.chosen), dict[str, list[int]]()
    for column, name in enumerate(header):
        if column not in used and (entry := _entry(name)):
            lists.setdefault(entry[0], []).append(column)
    if "order" in given or roles.named or "advice" in roles.columns:
        return {}
    return {name: found for name, found in lists.items() if len(found) > 1 and roles.arms in (0, len(found))}


def mentions_play(header: Sequence[str], given: Mapping[str, str]) -> bool:
    """Whether these are the fields of a round, rather than of a run's settings."""
    names = _Names("", header, given)
    return bool(names.each("p")[0] or names.each("advice")[0] or (names.one("p") and "p" in given))


def _entry(name: str) -> tuple[str, int] | None:
    """A list's name and a place in it, from a name such as p0, p[0] or ranking[0].id."""
    if not (match := _INDEX.search(name := re.sub(r" *\(\D*\)$", "", name[:200]))):
        return None
    stem = name[: match.start()].rstrip(" _-.(") + name[match.end() :]
    return stem, int(match[match.lastindex or 0])


class _Names:
    def __init__(self, source: str, header: Sequence[str], given: Mapping[str, str]) -> None:
        self.source, self.header, self.given = source, header, given
        self.places: dict[str, list[int]] = {}
        self.lists: dict[str, dict[int, str]] = {}
        for index, name in enumerate(header):
            self.places.setdefault(_folded(name), []).append(index)
            if entry := _entry(plain(name)):
                self.lists.setdefault(_folded(entry[0]), {})[entry[1]] = _folded(name)

    def _wanted(self, role: str) -> Sequence[str]:
        return [_folded(self.given[role])] if role in self.given else NAMES[role]

    def _place(self, name: str) -> int:
        if len(self.places[name]) > 1:
            raise InputError(
                f"{self.source} has two columns named {quoted(self.header[self.places[name][0]])}"
            )
        return self.places[name][0]

    def one(self, role: str) -> list[int]:
        wanted = (*self._wanted(role), *(PROPENSITY if role == "p" and role not in self.given else ()))
        found = [self._place(name) for name in wanted if name in self.places][:1]
        if not found and role in self.given and role not in ("p", "cost", "reward"):
            raise self.lack(role)
        return found

    def needed(self, role: str) -> list[int]:
        if not (found := self.one(role)):
            raise self.lack(role)
        return found

    def by_name(self, role: str) -> dict[str, int]:
        """A column for each arm, by the arm's name, as in p.red or p_red."""
        parts = [(re.split(r"[._]", name, maxsplit=1), column) for column, name in enumerate(self.header)]
        return {
            part[1]: column
            for part, column in parts
            if len(part) > 1 and _folded(part[0]) in self._wanted(role)
        }

    def each(self, role: str) -> tuple[list[int], int]:
        """A column for each arm: a list of names, or one name and then numbers. Also the first number."""
        if "," in self.given.get(role, ""):
            listed = [_folded(name) for name in self.given[role].split(",")]
            if not set(listed) <= self.places.keys():
                raise self.lack(role)
            return list(map(self._place, listed)), 0
        for stem in self._wanted(role):
            if numbered := self.lists.get(stem):
                numbers = range(min(*numbered, 1), max(numbered) + 1)
                if absent := next((f"{stem}{number}" for number in numbers if number not in numbered), None):
                    raise InputError(
                        f"{self.source} has no column {absent}, though it has {stem}{numbers[-1]}"
                    )
                return [self._place(numbered[number]) for number in numbers], numbers[0]
        return [], 0

    def lack(self, role: str, wanted: str | None = None, detail: str = "", advice: str = "") -> InputError:
        shown = ", ".join(map(quoted, self.header[:12])) + ", ..." * (len(self.header) > 12)
        return InputError(
            f"{self.source} has no column named {self.given.get(role) or wanted or role}{detail}; "
            f"it has {shown}. For other names, give --column {role}=NAME{advice}"
        )


def _folded(name: str) -> str:
    """So that p0, P_0, p[0] and p(0) are one name."""
    return re.sub(r"[\s\[\]]", "", key(re.sub(r"\((\d+)\)", r"\1", name)))
