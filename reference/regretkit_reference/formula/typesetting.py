"""Terms as LaTeX."""

import re

from regretkit_reference.formula.terms import (
    ATOM,
    CHOICE,
    MIRRORED,
    PRODUCT,
    UNARY,
    Call,
    Comparison,
    Number,
    Symbol,
    Term,
    level_of,
    number_text,
)

_LETTERS = {"alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta", "lambda", "mu", "sigma", "tau"}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_NAMES = {"exp": r"\exp", "log": r"\ln", "log2": r"\log_2", "cosh": r"\cosh", "min": r"\min", "max": r"\max"}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_OVER_AN_INDEX = {"sum_i": r"\sum_i", "min_i": r"\min_i", "max_i": r"\max_i", "sum_t": r"\sum_t"}
_AVERAGES = {"E": r"\mathbb{E}", "P": r"\Pr"}


def latex(term: Term | Comparison, at_least: int = CHOICE) -> str:
    if isinstance(term, Comparison):
        return latex(term.as_term())
    if level_of(term) < at_least:
        return rf"\left({latex(term)}\right)"
    match term:
        case Number(value):
            return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", number_text(value))
        case Symbol(name) | Call(name, ()):
            return _latex_name(name)
        case Call("neg", (operand,)):
            return f"-{latex(operand, PRODUCT)}"
        case Call("**", (base, exponent)):
            return f"{{{latex(base, ATOM)}}}^{{{latex(exponent)}}}"
        case Call("/", (top, bottom)):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case Call("+" | "-" as operator, (left, right)):
            return f"{latex(left)} {operator} {_unsigned(latex(right, PRODUCT))}"
        case Call("*", (left, right)):
            factor = _unsigned(latex(right, PRODUCT))
            joint = r" \cdot " if re.match(r"\{*(\d|\\frac)", factor) else r"\,"
            return latex(left, PRODUCT) + joint + factor
        case Call("if", (condition, chosen, otherwise)):
            first = rf"{latex(chosen)} & \text{{if }} {latex(condition)}"
            return rf"\begin{{cases}} {first} \\ {latex(otherwise)} & \text{{otherwise}} \end{{cases}}"
        case Call("and" | "or" as joint, (left, right)):
            return rf"{latex(left, level_of(term))} \text{{ {joint} }} {latex(right, level_of(term))}"
        case Call(relation, (left, right)) if relation in MIRRORED:
            return f"{latex(left)} {_RELATIONS.get(relation, relation)} {latex(right)}"
        case Call("list", entries):
            return rf"\left({', '.join(map(latex, entries))}\right)"
        case Call(function, (operand,)) if function in _OVER_AN_INDEX:
            return rf"{_OVER_AN_INDEX[function]} \left({latex(operand)}\right)"
        case Call(name, (Symbol("i"),)) if name not in UNARY:
            return f"{{{_latex_name(name)}}}_i"
        case Call(function, (operand,)) if function in _AVERAGES:
            return rf"{_AVERAGES[function]}\left[{latex(operand)}\right]"
        case Call("sqrt", (operand,)):
            return rf"\sqrt{{{latex(operand)}}}"
        case Call(function, (operand,)) if function in _FENCES:
            opening, closing = _FENCES[function]
            return rf"\left{opening} {latex(operand)} \right{closing}"
        case Call(function, arguments):
            name = _NAMES.get(function) or _latex_name(function)
            return rf"{name}\left({', '.join(map(latex, arguments))}\right)"
    raise TypeError(term)


def _unsigned(operand: str) -> str:
    return rf"\left({operand}\right)" if operand.startswith("-") else operand


def _latex_name(name: str) -> str:
    if name in _LETTERS:
        return "\\" + name
    return name if len(name) == 1 and name != "_" else r"\mathrm{" + name.replace("_", r"\_") + "}"
