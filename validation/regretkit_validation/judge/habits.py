"""The forms in which a rule may be met."""

from dataclasses import replace
from functools import cache

from regretkit_reference.algorithms import Rule, library_name
from regretkit_reference.algorithms.rule import Assignment
from regretkit_reference.formula import call
from regretkit_reference.formula.vocabulary import LOSS


@cache
def habits(rule: Rule) -> tuple[Rule, ...]:
    """Textbooks give the library's voters in two forms. A user's own rule means just what it says."""
    return (rule, lazy(rule)) if rule.game == "advice" and rule.update and library_name(rule) else (rule,)


def lazy(rule: Rule) -> Rule:
    """It learns only from its own mistakes."""
    state = {each.target for each in rule.start}
    update = (
        Assignment(name, call("if", call(">", LOSS, 0), x, name) if name in state else x)
        for name, x in rule.update
    )
    return replace(rule, update=tuple(update))
