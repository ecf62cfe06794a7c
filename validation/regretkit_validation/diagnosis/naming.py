"""A rule and the parameters that were found for it, in words."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from regretkit_reference.algorithms import Rule
from regretkit_reference.algorithms.roles import title
from regretkit_reference.formula import Call, Number, Symbol, Term
from regretkit_reference.formula.algebra import replaced
from regretkit_validation.judge.setting import SizedRule, Value
from regretkit_validation.result import Identity, Symptom

ANY = "any"  # a parameter that the kit sets
FREE = "a value that it picks in each round"
UNKNOWN = "it matches none of the kit's algorithms; name the one that it should be with --as"
UNSURE = (
    "its draws do not follow the rule at the likeliest parameters, but this rule is so sensitive that others "
    "might do; give them with --set"
)
UNSEARCHED = (
    "its choices do not follow the rule at any parameters that were tried, but the kit could not rule out "
    "all the others; give them with --set"
)
UNPINNED = "other parameters might explain that, but would explain almost any play; give them with --set"
UNSTATED = (
    "it follows the rule only if a parameter changes from round to round in a way of its own; "
    "state the schedule, as a formula in K, T and t"
)

# The sizes to which a constant, or its square, may be in proportion.
_FORMS: dict[str, Callable[[int, int], float]] = {
    "{}": lambda arms, horizon: 1,
    "{}/K": lambda arms, horizon: 1 / arms,
    "{}*K": lambda arms, horizon: arms,
    "{}/T": lambda arms, horizon: 1 / horizon,
    "sqrt({}/T)": lambda arms, horizon: 1 / horizon,
    "sqrt({}*log(K)/T)": lambda arms, horizon: math.log(arms) / horizon,
    "sqrt({}*log(K)/(K*T))": lambda arms, horizon: math.log(arms) / arms / horizon,
    "sqrt({}*K*log(K)/T)": lambda arms, horizon: math.log(arms) * arms / horizon,
    "sqrt({}*log(K))": lambda arms, horizon: math.log(arms),
    "sqrt({}*log(K)/K)": lambda arms, horizon: math.log(arms) / arms,
    "sqrt({}*K*log(K))": lambda arms, horizon: math.log(arms) * arms,
}


def nearest_text(rule: Rule, finding: Symptom) -> str:
    """For a learner that nobody named, and that may be an algorithm of its author's own."""
    return (
        f"it matches none of the kit's algorithms exactly. The nearest is {title(rule.name)}, "
        f"but {finding.symptom}; to hold it to that rule, give --as {rule}"
    )


def idle_text(rule: Rule) -> str:
    return (
        f"it plays as {title(rule.name)}, which never learns and has no guarantee; "
        f"if that is meant, give --as {rule}"
    )


def shortest(value: float, slack: float) -> str:
    """The shortest decimal that the fit cannot tell from `value`."""
    if not value:
        return "0"
    texts = (f"{float(f'{value:.{digits}g}'):g}" for digits in range(1, 7))
    near = min(slack, 0.1) + 1e-7
    return next((text for text in texts if abs(float(text) / value - 1) <= near), f"{value:.6g}")


def _number(value: Value, slack: float) -> Term:
    if isinstance(value, tuple):
        return Call("list", tuple(_number(entry, slack) for entry in value))
    return Number(Fraction(shortest(value, slack)))


def with_numbers(x: Term, setting: SizedRule) -> Term:
    numbers = {each: _number(value, setting.slack.get(each, 0)) for each, value in setting.constants.items()}
    return replaced(x, numbers)


def parameter_texts(setting: SizedRule) -> dict[str, str]:
    formulas = {name: setting.formulas[name] for name in setting.rule.parameters}
    return {
        name: FREE if name == setting.free else str(with_numbers(x, setting)) for name, x in formulas.items()
    }


def tuning(first: SizedRule, second: SizedRule, name: str) -> str | None:
    """A formula in K and T that gives a parameter at two sizes."""
    formula = first.formulas[name]
    if second.formulas[name] != formula:
        return None
    forms = {x: _form(first, second, x) for x in first.slack if x in formula.parts()}
    if None in forms.values():
        return None
    return str(replaced(formula, {x: Symbol(str(text)) for x, text in forms.items()}))


def _form(first: SizedRule, second: SizedRule, x: Term) -> str | None:
    slack = first.slack[x] + second.slack.get(x, 0) + 1e-7
    if slack > 2e-3:
        return None  # some form would fit by chance
    for form, size in _FORMS.items():
        power = 2 if form.startswith("sqrt") else 1
        one, other = (
            each.constants[x] ** power / (size(each.arms, each.horizon) or math.nan)  # type: ignore[operator]
            for each in (first, second)
        )
        if abs(one - other) <= power * slack * abs(one):
            return form.format(shortest(one, power * first.slack[x])).replace("(1*", "(")
    return None


def identity(rule: Rule, parameters: Mapping[str, str], rewards: bool = False) -> Identity:
    settings = [
        f"at every {name} tried" if text == ANY else f"{name} = {text}" for name, text in parameters.items()
    ]
    option = "" if title(rule.name).lower() == rule.name.lower() else f" (--as {rule})"
    text = ", ".join([title(rule.name), *settings, *["on rewards"] * rewards]) + option
    return Identity(rule.name, dict(parameters), text)
