"""The kernel's terms about a game, in Coq's words. The run is always named w."""

from collections.abc import Iterable
from functools import cache, lru_cache

from regretkit_proofs.coq.inequality import defined_and_true
from regretkit_proofs.coq.text import Verbatim, bare, statement, substituted, text, variable
from regretkit_proofs.kernel.language import BINDS, INDICATORS, SURE, Language, free, is_atom, mapped
from regretkit_proofs.kernel.recurrences import TAKEN
from regretkit_reference.formula import Call, Comparison, Term
from regretkit_reference.formula.algebra import distinct_parts

# The processes that belong to the game. Any other has a name that a user chose.
OF_THE_GAME = (*sorted(TAKEN), "advice", "c", "loss", "outcome")


def process_name(name: str) -> str:
    return name if name in OF_THE_GAME else suffixed(name, "at")


def suffixed(name: str, suffix: object) -> str:
    return variable(name).rstrip("'") + f"'{suffix}"


def bound_by(operator: str) -> str:
    return BINDS.get(operator, "w")


def sides(facts: Iterable[Comparison]) -> list[Term]:
    return [side for fact in facts for side in (fact.left, fact.right)]


def free_in(facts: Iterable[Comparison]) -> frozenset[str]:
    return frozenset[str]().union(*map(free, sides(facts)))


class Writer:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.lowered = cache(self._lowered)

    def text(self, x: Term) -> str:
        return text(self.lowered(x))

    def bare(self, x: Term) -> str:
        return bare(self.lowered(x))

    def function(self, name: str, x: Term) -> str:
        return f"(fun {name} => {self.bare(x)})"

    def statement(self, fact: Comparison) -> str:
        return statement(mapped(fact, self.lowered))

    def conjunction(self, facts: Iterable[Comparison]) -> str:
        return " /\\ ".join(map(self.statement, facts))

    def operator(self, name: str, *head: Term) -> str:
        """What is applied to a function of the arm, the round or the run."""
        if name == "E_t":
            return f"E_t {self.text(head[0])} w"
        if name == "argmin_i":
            return "pick"
        return " ".join([name, *(["K"] if BINDS.get(name) == "i" else map(self.text, head))])

    def processes_in(self, *terms: Term) -> set[str]:
        names = {x.function for x in distinct_parts(*terms) if isinstance(x, Call)}
        return names & self.language.processes.keys()

    def is_random(self, x: Term) -> bool:
        return self.language.moment(x) > SURE

    def _lowered(self, x: Term) -> Term:
        if not isinstance(x, Call):
            return x
        if not is_atom(x):
            return Call(x.function, tuple(map(self.lowered, x.arguments)))
        if x.function in INDICATORS:
            return Verbatim(" ".join([x.function, *map(self.text, x.arguments)]))
        if process := self.language.processes.get(x.function):
            run = [] if process.moment == SURE else ["w"]
            return Verbatim(" ".join([process_name(x.function), *run, *map(self.text, x.arguments)]))
        *head, body = x.arguments
        return Verbatim(f"{self.operator(x.function, *head)} {self.function(bound_by(x.function), body)}")


@lru_cache(maxsize=2**12)
def spelled_out(fact: Comparison) -> tuple[Comparison, ...]:
    """What it means that a comparison of the logic is defined and true. An atom is always defined."""
    atoms: dict[Term, Term] = {}

    def hidden(x: Term) -> Term:
        if is_atom(x):
            return atoms.setdefault(x, Verbatim(str(len(atoms))))
        return Call(x.function, tuple(map(hidden, x.arguments))) if isinstance(x, Call) else x

    facts = defined_and_true(mapped(fact, hidden))
    shown = {mask: x for x, mask in atoms.items()}
    return tuple(mapped(each, lambda side: substituted(side, shown)) for each in facts)


def all_spelled_out(facts: Iterable[Comparison]) -> tuple[Comparison, ...]:
    return tuple(dict.fromkeys(each for fact in facts for each in spelled_out(fact)))
