"""Any rule file as a learner in plain floats, formula for formula. It shares no code with the kit."""

import ast
import functools
import graphlib

import numpy as np


def proportional(x):
    total = np.sum(x)
    return x / total if total != 0 else np.ones_like(x) / len(x)


def project(x):
    falling = np.sort(x - x.max())[::-1]
    return np.maximum(x - x.max() - np.max((falling.cumsum() - 1) / np.arange(1, len(x) + 1)), 0)


def choose(condition, chosen, otherwise):
    if np.ndim(condition):
        return np.where(condition, chosen(), otherwise())
    return chosen() if condition else otherwise()


def solve(excess, low, high):
    rising = np.logical_not(excess(high) < excess(low))
    for _ in range(60):
        middle = (low + high) / 2
        below = (excess(middle) <= 0) == rising
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return (low + high) / 2


FUNCTIONS = {
    "exp": np.exp, "log": np.log, "log2": np.log2, "sqrt": np.sqrt, "abs": np.abs,
    "floor": np.floor, "ceil": np.ceil, "choose": choose, "solve": solve,
    "min": lambda *xs: functools.reduce(np.minimum, xs), "max": lambda *xs: functools.reduce(np.maximum, xs),
    "And": lambda *xs: functools.reduce(np.logical_and, xs),
    "Or": lambda *xs: functools.reduce(np.logical_or, xs),
}  # fmt: skip
OVER_ARMS = {
    "sum_i": np.sum,
    "min_i": np.min,
    "max_i": np.max,
    "proportional": proportional,
    "project": project,
}


class ForArrays(ast.NodeTransformer):
    def __init__(self, unknown):
        self.unknown = unknown

    def written(self, template, *parts):
        return ast.parse(template.format(*(ast.unparse(self.visit(x)) for x in parts)), mode="eval").body

    def visit_IfExp(self, node):
        return self.written("choose({}, lambda: {}, lambda: {})", node.test, node.body, node.orelse)

    def visit_BoolOp(self, node):
        return self.written(f"{type(node.op).__name__}({'{}, ' * len(node.values)})", *node.values)

    def visit_Call(self, node):
        if node.func.id == "solve":
            equation, low, high = node.args
            template = f"solve(lambda {self.unknown}: ({{}}) - ({{}}), {{}}, {{}})"
            return self.written(template, equation.left, equation.comparators[0], low, high)
        is_entry = ast.unparse(node) == f"{node.func.id}(i)" and node.func.id not in FUNCTIONS
        return node.func if is_entry else self.generic_visit(node)


@functools.cache
def compiled(line):
    """The name assigned, whether it has an entry for each arm, and the code of its value."""
    target, formula = line.split("=", 1)
    name = target.partition("(")[0].strip()
    tree = ForArrays(name).visit(ast.parse(formula.strip(), mode="eval"))
    return name, "(" in target, compile(ast.unparse(tree), line, "eval")


def parameter_lines(fields, formulas):
    """Each after those that it mentions."""
    lines = {}
    for key, declared in fields.get("parameters", {}).items():
        name = key.partition("(")[0]
        default = declared.get("default") if isinstance(declared, dict) else declared
        lines[name] = f"{key} = {formulas.get(name, default)}"
    needs = {name: set(compiled(line)[2].co_names) & set(lines) for name, line in lines.items()}
    return [lines[name] for name in graphlib.TopologicalSorter(needs).static_order()]


class Plain:
    """`favoured` breaks ties: of the arms within `slack` of the least, the one where it is largest leads."""

    tied = False

    def __init__(self, fields, formulas, arms, horizon, dtype=np.float64, slack=0):
        self.fields, self.slack, self.zeros = fields, slack, np.zeros(arms, dtype)
        self.favoured, self.parameters = self.zeros, parameter_lines(fields, formulas)
        sizes = {"K": dtype(arms), "T": dtype(horizon), "t": dtype(1), "e": np.exp(dtype(1))}
        over_arms = OVER_ARMS | {"leader": self.leader, "vote": self.vote}
        self.names = FUNCTIONS | sizes | {"i": np.arange(arms, dtype=dtype)}
        self.names |= {name: lambda x, f=f: f(x + self.zeros) for name, f in over_arms.items()}
        self.assign(self.parameters + fields["start"])

    def assign(self, lines):
        with np.errstate(all="ignore"):
            for name, is_vector, code in map(compiled, lines):
                self.names[name] = eval(code, self.names) + (self.zeros if is_vector else self.zeros[0])

    def leader(self, x):
        least = x <= x.min() + self.slack
        self.tied, chosen = least.sum() > 1, np.argmax(np.where(least, self.favoured, -1))
        return self.zeros + (self.names["i"] == chosen)

    def vote(self, weights):
        self.margin = proportional(weights) @ (2 * self.names["advice"] - 1)
        return self.zeros[0] + (self.margin >= 0)

    def probabilities(self):
        self.assign(self.fields.get("play", []))
        return self.names["p"]

    def predict(self, advice):
        self.names["advice"] = self.zeros + advice
        self.assign(self.fields["play"])
        return self.names["guess"]

    def update(self, *feedback):
        names = self.names
        if self.fields["game"] == "bandit":
            names.update(drawn=self.zeros + (names["i"] == feedback[0]), seen=self.zeros[0] + feedback[1])
        elif self.fields["game"] == "full":
            names.update(c=self.zeros + feedback[0], loss=names["p"] @ feedback[0])
        else:
            outcome = feedback[1]
            names.update(
                c=abs(names["advice"] - outcome), loss=abs(names["guess"] - outcome), outcome=outcome
            )
        self.assign(self.fields.get("update", []))
        names["t"] += 1
        self.assign(self.parameters)
