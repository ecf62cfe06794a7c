"""A rule's reduced recurrence and its traits. They depend on the tuning only through a few questions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from regretkit_reference.algorithms.lowering import Lowered, lowered, with_powers
from regretkit_reference.algorithms.recurrence import Recurrence, written_out
from regretkit_reference.algorithms.reduction import reduced
from regretkit_reference.algorithms.rule import Rule
from regretkit_reference.algorithms.signs import Sign, Signs
from regretkit_reference.algorithms.traits import Traits, rates_of, traits_of
from regretkit_reference.formula import Call, Number, Symbol, Term, call
from regretkit_reference.formula.algebra import replaced
from regretkit_reference.formula.vocabulary import K, T, i, is_timed, is_vector, t

# How each parameter is written, by its own symbol: eta, eta(t), eta(i) or eta(t, i).
Spellings = tuple[tuple[Term, Term], ...]


@dataclass(frozen=True, eq=False)
class Analysis:
    recurrence: Recurrence
    traits: Traits
    lowered: Lowered
    with_powers: Lowered  # the same, with POWER for each root of what the formulas show not to be negative
    rates: frozenset[Term]  # what multiplies a rounding error in an exponent
    answers: Mapping[Term, bool]  # the conditions on K, T and the parameters that it rests on


def spelling(name: str, formula: Term) -> Term:
    indices = (t,) * is_timed(formula) + (i,) * is_vector(formula)
    return Call(name, indices) if indices else Symbol(name)


def analysed(rule: Rule, spellings: Spellings, binary: bool, oracle: Callable[[Term], bool]) -> Analysis:
    known = _analyses(rule, spellings, binary)
    for analysis in known:
        if all(oracle(question) == answer for question, answer in analysis.answers.items()):
            return analysis
    answers: dict[Term, bool] = {}
    signs = _signs(rule, spellings, lambda question: answers.setdefault(question, oracle(question)))
    written = _spelt(rule, spellings)
    recurrence = reduced(written, signs, binary)
    traits, rates = traits_of(recurrence, signs), frozenset([*rates_of(written), *rates_of(recurrence)])
    plain, marked = (lowered(x, traits, signs) for x in (recurrence, with_powers(recurrence, signs)))
    known.append(Analysis(recurrence, traits, plain, marked, rates, answers))
    return known[-1]


def as_written(rule: Rule, spellings: Spellings) -> Analysis:
    """With no reduction and no trait: what every shortcut must agree with."""
    recurrence = _spelt(rule, spellings)
    traits, signs = Traits(), Signs(frozenset(), lambda _: False, {})
    plain = lowered(recurrence, traits, signs)
    return Analysis(recurrence, traits, plain, plain, frozenset(rates_of(recurrence)), {})


@lru_cache(maxsize=256)
def _analyses(rule: Rule, spellings: Spellings, binary: bool) -> list[Analysis]:
    return []


def _spelt(rule: Rule, spellings: Spellings) -> Recurrence:
    recurrence, values = written_out(rule), dict(spellings)
    start = {name: replaced(x, values) for name, x in recurrence.start.items()}
    return replace(recurrence, start=start).with_values(values)


def _signs(rule: Rule, spellings: Spellings, oracle: Callable[[Term], bool]) -> Signs:
    """A parameter that varies is checked against its range in every round, so that range can be assumed."""
    spelt, assumed = dict(spellings), {}
    for parameter in rule.parameters.values():
        for each in (condition.ascending() for condition in parameter.given):
            if isinstance(each.left, Number) and each.left.value >= 0 and each.right in spelt:
                strict = each.relation == "<" or each.left.value > 0
                if each.relation in ("<", "<="):
                    assumed[spelt[each.right]] = Sign.POSITIVE if strict else Sign.NONNEGATIVE
                    if each.left.value >= 1:
                        assumed[call("log", spelt[each.right])] = Sign.NONNEGATIVE
    constants = frozenset({K, T, i, *(x for x in spelt.values() if not is_timed(x))})
    return Signs(constants, oracle, assumed)
