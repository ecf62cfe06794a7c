"""The equations that a rule obeys, in the logic: its assignments, with the round written in."""

from collections.abc import Iterable, Mapping
from itertools import count

from regretkit_proofs.kernel.language import (
    ARITHMETIC,
    GameSequent,
    Language,
    calls_among,
    read_term,
    require,
    t,
)
from regretkit_proofs.kernel.translation import Meaning, Meanings, Need, process, translated
from regretkit_reference.algorithms import Game, Rule
from regretkit_reference.algorithms.recurrence import ESTIMATE
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import Call, Comparison, Number, Term, call
from regretkit_reference.formula.algebra import ZERO, arguments, distinct_parts
from regretkit_reference.formula.vocabulary import ADVICE, COST, DRAWN, GUESS, LOSS, OUTCOME, SEEN, P, name_of

_TOLD = {
    COST: "c(t, i)",
    LOSS: "loss(t)",
    DRAWN: "same(i, arm(t))",
    SEEN: "c(t, arm(t))",
    ADVICE: "advice(t, i)",
    OUTCOME: "outcome(t)",
}
_ERROR = Meaning(read_term("advice(t, i) + outcome(t) - 2*outcome(t)*advice(t, i)"))
# The logic knows more of a process with one of these names than that a rule obeys its equations.
TAKEN = frozenset({"arm", "best_path", "coin", "estimate", "guess", "mean", "p", "tie", "u"})
_CONTINUOUS = (ARITHMETIC.keys() - {"floor", "ceil"}) | {"sum_i", "min_i"}


def played(game: Game) -> dict[Term, Term]:
    """The name that a learner sets, and its process."""
    return {GUESS: call("guess", t)} if game == "advice" else {P: read_term("p(t, i)")}


def told(game: Game) -> dict[Term, Meaning]:
    """The names of a round that belong to the game."""
    names = {name: read_term(text) for name, text in _TOLD.items()}
    return {name: Meaning(x) for name, x in (names | played(game)).items()}


class Recurrences:
    """Each name of the state is a process, and so is each root. Any other name is written out."""

    def __init__(self, rule: Rule, parameters: Meanings, first_parameters: Meanings) -> None:
        self.facts: dict[str, GameSequent] = {}
        self.needs: list[Need] = []
        self.arities: dict[str, int] = {}
        self._taken = {*TAKEN, *rule.parameters}
        self.state = {name: self._fresh(name) for name in dict.fromkeys(each.target for each in rule.start)}
        first = self._after(rule.start, first_parameters)
        require(len(self.arities) == len(self.state), "the logic has no root before the first round")
        ((name, play),) = played(rule.game).items()
        meanings = {**told(rule.game), **parameters, **self.state_after(t - 1)}
        meanings |= {COST: _ERROR} if rule.game == "advice" else {}
        self.as_played = self._after(rule.play, meanings)
        self.early = list(self.arities)[len(self.state) :]  # the roots that are found before the play
        self._equate(name_of(name), play, self.as_played[name])
        self.as_played[name] = Meaning(play)
        self.at_the_end = self._updated(rule)
        for name, own in self.state.items():
            start = first[name].term if first[name].term == ZERO else 0 + first[name].term
            self._equate(f"first {own}", process(own, name, ZERO), Meaning(start, first[name].needs))
            self._equate(f"next {own}", process(own, name, t), self.at_the_end[name])

    def state_after(self, when: Term) -> dict[Term, Meaning]:
        return {name: Meaning(process(own, name, when)) for name, own in self.state.items()}

    def _updated(self, rule: Rule) -> dict[Term, Meaning]:
        targets = [each.target for each in rule.update]
        if rule.game != "bandit" or targets.count(ESTIMATE) != 1 or ESTIMATE in self.as_played:
            return self._after(rule.update, self.as_played)
        place, estimate = targets.index(ESTIMATE) + 1, process("estimate", ESTIMATE, t)
        meanings = self._after(rule.update[:place], self.as_played)
        self._equate("estimate", estimate, meanings[ESTIMATE])
        return self._after(rule.update[place:], meanings | {ESTIMATE: Meaning(estimate)})

    def _equate(self, label: str, x: Term, meaning: Meaning) -> None:
        self.facts[f"code: {label}"] = GameSequent(Comparison(x, "==", meaning.term))
        self.needs += meaning.needs

    def _fresh(self, like: Term) -> str:
        names = (name_of(like) + "_" * n for n in count())
        name = next(each for each in names if each not in self._taken and Language({}).arity(each) is None)
        self._taken.add(name)
        self.arities[name] = 1 + len(arguments(like))
        return name

    def _after(self, assignments: Iterable[Assignment], before: Meanings) -> dict[Term, Meaning]:
        meanings = dict(before)
        for target, formula in assignments:
            equations = [x for x in distinct_parts(formula) if isinstance(x, Call) and x.function == "solve"]
            roots: Mapping[Term, Meaning] = {x: self._root(target, x, meanings) for x in equations}
            meanings[target] = translated(formula, {**meanings, **roots})
        return meanings

    def _root(self, unknown: Term, x: Call, meanings: Meanings) -> Meaning:
        """The intermediate value theorem.

        The process is a point of the bracket at which the equation is undefined, if there is one, and
        otherwise a root, if there is one. So where it is defined at that point, it is on the whole bracket.
        """
        name = self._fresh(unknown)
        root, (left, right) = process(name, unknown, t), arguments(x.arguments[0])
        low, high = (translated(end, meanings) for end in x.arguments[1:])
        at_low, at_high, at_root = (
            translated(left - right, {**meanings, unknown: point}) for point in (low, high, Meaning(root))
        )
        moving = [part for part in distinct_parts(at_root.term) if _mentions(part, name)]
        jumps = {name_of(part) for part in moving} - {name, *_CONTINUOUS}
        require(not jumps, f"the equation for {unknown} may not be continuous")
        needs = [
            each for each in at_root.needs if _mentions(each.condition.right, name) and not each.branches
        ]
        for part in moving:
            match part:
                case Call("**", (base, power)) if not isinstance(power, Number):  # 0**x jumps at 0
                    needs.append(Need(Comparison(ZERO, "<", base), every_arm=len(arguments(root)) == 1))
        ordered = Comparison(low.term, "<=", high.term)
        crossing = Comparison(at_low.term * at_high.term, "<=", ZERO)
        self.facts[f"code: low {name}"] = GameSequent(Comparison(low.term, "<=", root), (ordered,))
        self.facts[f"code: high {name}"] = GameSequent(Comparison(root, "<=", high.term), (ordered,))
        self.facts[f"code: root {name}"] = GameSequent(
            Comparison(at_root.term, "==", ZERO), (ordered, *map(_at_each_arm, needs), crossing)
        )
        own = *low.needs, *high.needs, Need(ordered), *at_low.needs, *at_high.needs, *at_root.needs
        return Meaning(root, tuple(dict.fromkeys((*own, *needs, Need(crossing)))))


def _mentions(x: Term, name: str) -> bool:
    return bool(calls_among(distinct_parts(x), name))


def _at_each_arm(need: Need) -> Comparison:
    """A need of an equation says that 0 is below a term, at most it, or not equal to it."""
    relation, x = need.condition.relation, need.condition.right
    if not need.every_arm:
        return need.condition
    if relation == "!=":
        return Comparison(ZERO, "<", call("min_i", call("abs", x)))
    return Comparison(ZERO, relation, call("min_i", x))
