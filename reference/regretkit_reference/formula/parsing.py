"""Text to terms, by Python's parser and a whitelist of what may appear."""

import ast
import re
import unicodedata
import warnings
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from fractions import Fraction
from functools import reduce

from regretkit_reference.errors import InputError
from regretkit_reference.formula.terms import UNARY, Call, Comparison, Number, Relation, Symbol, Term, call

MAX_LENGTH = 10_000
MAX_DEPTH = 100
MAX_DIGITS = 1_000  # of one number, and the largest power of ten in it

FUNCTIONS = (*UNARY, "ln", "min", "max")

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_RELATIONS: dict[type, Relation] = {
    ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!=", ast.GtE: ">=", ast.Gt: ">",
}  # fmt: skip
_TYPED = str.maketrans(
    {
        "^": "**",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "−": "-",
        "–": "-",
        "×": "*",
        "·": "*",
    }
)
_RAISED = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_GREEK = {"η": "eta", "γ": "gamma", "β": "beta", "λ": "lambda"}
# Read as variables, these would make a true claim false.
_LACKING = ("pi", "π", "inf", "infinity")
_RANGE = "write a range as 0 <= x <= 1"


def parse(formula: object) -> Term:
    """A formula with a value. A float stands for the decimal that it prints as."""
    return formula if isinstance(formula, Term) else Reader(str(formula)).as_term()


def parse_conditions(text: str) -> tuple[Comparison, ...]:
    """Comparisons that hold together, such as `0 <= x <= 1 and y > 0`."""
    return Reader(text).as_conditions()


def parse_comparison(text: str) -> Comparison:
    return Reader(text).as_comparison()


class Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        if len(text) > MAX_LENGTH:
            raise self.error(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
        if "#" in text:
            raise self.error("'#' has no meaning in a formula")
        source = _RAISED.sub(lambda power: f"**({unicodedata.normalize('NFKC', power[0])})", text)
        # Python would fold a raised letter into the name before it, and read eˣ as ex.
        if raised := [sign for sign in source if unicodedata.decomposition(sign).startswith("<super>")]:
            raise self.error(f"write a power with ^, and not as the raised {raised[0]!r}")
        source = " ".join(source.translate(_TYPED).split())
        source = re.sub(r"(?<![<>=!])=(?![=<>])", "==", re.sub(r"\blambda\b", "λ", source))
        try:
            with warnings.catch_warnings(action="ignore"):
                self.source = source.encode()
                self.tree = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError) as error:
            raise self.error(_syntax_advice(source, error)) from None
        except (RecursionError, MemoryError):
            raise self.error(f"it is nested more than {MAX_DEPTH} deep") from None

    def as_term(self) -> Term:
        return self.term(self.tree)

    def as_conditions(self) -> tuple[Comparison, ...]:
        return self.conditions(self.tree)

    def as_comparison(self) -> Comparison:
        first, *others = self.as_conditions()
        if others:
            raise InputError(f"{self.text!r} makes {len(others) + 1} comparisons; state one at a time")
        return first

    def error(self, cause: str) -> InputError:
        shown = self.text if len(self.text) <= 120 else self.text[:117] + "..."
        return InputError(f"cannot read the formula {shown!r}: {cause}")

    def spelling(self, node: ast.expr) -> str:
        return self.source[node.col_offset : node.end_col_offset].decode()

    def conditions(self, node: ast.expr, depth: int = 0) -> tuple[Comparison, ...]:
        match node:
            case ast.BoolOp(ast.And(), parts):
                return tuple(comparison for part in parts for comparison in self.conditions(part))
            case ast.Compare(first, relations, rest) if all(type(r) in _RELATIONS for r in relations):
                sides = [self.term(side, depth + len(rest) - 1) for side in (first, *rest)]
                return tuple(
                    Comparison(left, _RELATIONS[type(relation)], right)
                    for left, relation, right in zip(sides, relations, sides[1:], strict=False)
                )
            case ast.Compare(_, [ast.In()], _):
                raise self.error(_RANGE)
            case ast.BoolOp(ast.Or()):
                raise self.error("`or` cannot stand here; state each case by itself")
            case ast.IfExp():
                raise self.error("put brackets around `a if condition else b`")
            case ast.Tuple():
                raise self.error(
                    "a comma is out of place; join conditions with 'and', and write 0.5, not 0,5"
                )
        raise self.error("expected a comparison with <, <=, ==, !=, >= or >, such as 'x >= 0'")

    def term(self, node: ast.expr, depth: int = 0) -> Term:
        if depth > MAX_DEPTH:
            raise self.error(f"it is nested more than {MAX_DEPTH} deep")
        match node:
            case ast.Constant(value) if type(value) in (int, float):
                return self.number(self.spelling(node))
            case ast.Name("e" | "E"):
                return call("e")
            case ast.Name(name) if name in FUNCTIONS:
                raise self.error(f"{name} is a function; write {name}(...)")
            case ast.Name(name) if name.lower() in _LACKING:
                raise self.error(f"the only constant is e; for {name} write a number, or another name")
            case ast.Name(name):
                return Symbol(_GREEK.get(name, name))
            case ast.UnaryOp(ast.USub(), operand):
                return -self.term(operand, depth + 1)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.term(operand, depth + 1)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                sides = self.term(left, depth + 1), self.term(right, depth + 1)
                return call(_OPERATORS[type(operator)], *sides)
            case ast.Call(ast.Name(name), arguments, []):
                below = depth + max(1, len(arguments) - 1)
                return self.application(name, [self.term(argument, below) for argument in arguments])
            case ast.Call(_, _, []):
                raise self.error(f"{self.spelling(node)!r} lacks a * between its factors")
            case ast.Compare():
                raise self.error("expected a value here, not a comparison")
            case ast.Tuple():
                raise self.error("a comma is out of place; write 0.5, not 0,5")
        raise self.error(f"{self.spelling(node)[:40]!r} is not part of the formula language")

    def number(self, spelling: str) -> Term:
        try:
            number = Decimal(spelling)
        except InvalidOperation:
            raise self.error(f"{spelling[:40]!r} is not a decimal number") from None
        if len(spelling) > MAX_DIGITS or abs(number.adjusted()) > MAX_DIGITS:
            raise self.error(f"a number is past the limit of {MAX_DIGITS:,} digits")
        return Number(Fraction(number))

    def application(self, name: str, arguments: list[Term]) -> Term:
        name = "log" if name == "ln" else name
        if name in ("min", "max"):
            if len(arguments) < 2:
                raise self.error(f"{name} takes two or more arguments; over the arms, write {name}_i(...)")
            return reduce(lambda left, right: call(name, left, right), arguments)
        if name in UNARY:
            if len(arguments) != 1:
                raise self.error(f"{name} takes one argument")
            return call(name, *arguments)
        if name in ("O", "o", "Omega", "Theta", "Ω", "Θ"):
            raise self.error(f"{name}(...) hides its constant; write one out, as in 2*sqrt(T*log(K))")
        close = get_close_matches(name.lower(), FUNCTIONS, n=1, cutoff=0.7)  # sin is no slip for min
        advice = f"did you mean {close[0]}?" if close else f"for a product write {name}*(...)."
        raise self.error(f"unknown function {name!r}; {advice} The functions are {', '.join(FUNCTIONS)}")


class OpenReader(Reader):
    """The whole language, as rules and proofs use it. The caller says which names may take arguments."""

    def term(self, node: ast.expr, depth: int = 0) -> Term:
        match None if depth > MAX_DEPTH else node:
            case ast.IfExp(test, chosen, otherwise):
                branches = self.term(chosen, depth + 1), self.term(otherwise, depth + 1)
                return Call("if", (self.condition(test, depth + 1), *branches))
            case ast.List([_, *_] as entries):
                return Call("list", tuple(self.term(entry, depth + 1) for entry in entries))
            case ast.Call(ast.Name("solve"), arguments, []):
                match arguments:
                    case [ast.Compare(_, [ast.Eq()], _) as equation, low, high]:
                        bracket = self.term(low, depth + 1), self.term(high, depth + 1)
                        return Call("solve", (self.condition(equation, depth + 1), *bracket))
                raise self.error(
                    "solve takes an equation and the ends of a bracket, as in solve(x**2 == 2, 1, 2)"
                )
            case ast.Subscript(ast.Name(name)):
                raise self.error(f"write {name}(i), with round brackets")
        return super().term(node, depth)

    def condition(self, node: ast.expr, depth: int = 0) -> Term:
        """A term that is 1 where the condition holds, and 0 where it does not."""
        if isinstance(node, ast.BoolOp):
            joint = "and" if isinstance(node.op, ast.And) else "or"
            parts = [self.condition(part, depth + len(node.values)) for part in node.values]
        else:
            joint, parts = "and", [each.as_term() for each in self.conditions(node, depth)]
        return reduce(lambda left, right: Call(joint, (left, right)), parts)

    def application(self, name: str, arguments: list[Term]) -> Term:
        if name in (*FUNCTIONS, "e", "neg", "list"):  # the last three are the names of other syntax
            return super().application(name, arguments)
        return Call(_GREEK.get(name, name), tuple(arguments))


def _syntax_advice(source: str, error: Exception) -> str:
    if not source:
        return "it is empty"
    if "\\" in source:
        return "it is not LaTeX; write sqrt(2*log(K)), with no backslash"
    if " in " in source:
        return _RANGE
    if re.match(r"for ?(all|each|every)?\b", source):
        return "leave out `for`: a formula is for every value of its variables already"
    if source.startswith("if "):
        return "write a choice as `a if x > 0 else b`"
    if bare := re.search(rf"\b({'|'.join(FUNCTIONS)}) (\w+)", source):
        return f"write {bare[1]}({bare[2]}), with brackets"
    if "|" in source:
        return "write abs(x) for |x|"
    if product := re.search(
        r"\b\d+(?![eE][-+]?\d)[A-Za-z]\w*|(?:\w+|\)) [\w(]\w*|\)\w+",
        re.sub(" (and|or|if|else) ", "&", source),
    ):
        return f"a * is missing at {product[0]!r}"
    return str(getattr(error, "msg", error))
