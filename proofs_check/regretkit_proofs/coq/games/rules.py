"""The kernel's axioms and rules of inference. Each function proves a conclusion from its premises' lemmas."""

from collections.abc import Mapping
from typing import NamedTuple

from regretkit_proofs.coq.games.body import Body, StepLemma
from regretkit_proofs.coq.games.terms import bound_by
from regretkit_proofs.coq.script import conjunction, true_or_false
from regretkit_proofs.coq.text import CannotExport
from regretkit_proofs.kernel.language import GameSequent, T, mapped, t
from regretkit_reference.formula import Call, Comparison, Term, call
from regretkit_reference.formula.algebra import ZERO, arguments

# x_i is x as a function of the arm, and so on. {0} proves the axiom's condition, and {arm} that a is an arm.
AXIOMS = {
    "empty sum": "empty_sum {x_t}",
    "last summand": "last_summand {x_t} N",
    "one summand": "one_summand {x_i} A {0}",
    "minimum": "minimum {x_i} A",
    "minimum attained": "proj2 (pick_least {x_i})",
    "indicator": "indicator i {a}",
    "one arm": "one_arm {arm}",
    "sifting": "sifting i {a} {x_i}",
    "telescoping arms": "telescoping_arms {x_i} K_size",
    "step function": "step_function {x} {y}",
    "first branch": "first_branch {x} {y} {0}",
    "second branch": "second_branch {x} {y} {0}",
    "level": "level {x_i} K_size",
    "tower": "E_tower {x_w} N",
    "exchange with rounds": "E_of_sum (fun w => {x_t})",
    "exchange with arms": "E_t_of_sum (fun w => {x_i}) W N",
    "expectation of a sum": "E_of_arms (fun w => {x_i})",
    "exchange of sums": "sum_of_sum (fun i => {x_t})",
    "zero mean": "E_zero {x_w} W {0}",
}


class _Operator(NamedTuple):
    monotone: str
    linear: str
    new_point: str  # the tactic that names a point of its domain
    head: tuple[Term, ...] = ()


_OPERATORS = {
    "sum_i": _Operator("(over_arms K_size)", "(arms_linear K)", "clear dependent i; intros i A"),
    "min_i": _Operator("(least_arm K_size)", "", "clear dependent i; intros i A"),
    "sum_t": _Operator("(over_rounds T_size)", "(rounds_linear T)", "clear dependent t; intros t N", (T,)),
    "E": _Operator("E_monotone", "E_linear", "clear dependent w; intros w W"),
    "E_t": _Operator(
        "(E_t_monotone W N)", "(E_t_linear t w)", "rename w into v; clear W; intros w [W V]", (t,)
    ),
}
_RELATIONS = {"<=": ("Rle", "apply_le"), "<": ("Rlt", "apply_lt"), "==": ("eq", "apply_eq")}


def axiom(body: Body, name: str, terms: Mapping[str, Term], conclusion: GameSequent) -> None:
    if name not in AXIOMS:
        raise CannotExport(f"the export lacks the axiom {name!r}")
    words = {key: body.writer.text(x) for key, x in terms.items()}
    words |= {f"{key}_{y}": body.writer.function(y, x) for key, x in terms.items() for y in "itw"}
    words |= {"arm": body.arm(terms["a"])} if "a" in terms else {}
    proof = AXIOMS[name].format(*map(body.proof, conclusion.conditions), **words)
    body.have(conclusion.statement, f"clear_carry ({proof})")


def apply(body: Body, name: str, premise: StepLemma, conclusion: Comparison) -> None:
    operator, inner, outer = _OPERATORS[name], premise.conclusions[-1], conclusion.ascending()
    relation, lemma = _RELATIONS[inner.relation]
    unsplit = mapped(inner, lambda side: call(name, *operator.head, side))
    with body.showing([unsplit]):
        body.say(f"refine ({lemma} {operator.monotone} _ _ _); {operator.new_point}.")
        for fact in premise.hypotheses if name == "E_t" else ():  # each is known, so it holds in the new run
            body.have(fact, f"clear_carry {body.proof(fact)}")
        body.use(premise)
        body.conclude([inner])
    compared = body.proof(unsplit)
    left, right = spread(body, name, unsplit.left, outer.left), spread(body, name, unsplit.right, outer.right)
    body.use(premise)  # for what it shows to be defined
    body.assume(outer, f"(related {relation} {compared} {left} {right})")


def spread(body: Body, name: str, unsplit: Term, summands: Term) -> str:
    """A proof that an operator's value is the sum that the kernel has split it into."""
    writer, bound, equation = body.writer, bound_by(name), Comparison(unsplit, "==", summands)
    monotone, linear, *_ = _OPERATORS[name]
    if unsplit == summands:
        return body.assume(equation, f"(eq_refl {writer.text(unsplit)})")

    def source(x: Term) -> tuple[Term, str]:
        """The operand at which the operator is x, and the proof."""
        match x:
            case Call("+", (left, right)):
                (f, first), (g, second) = source(left), source(right)
                return f + g, f"(spread_plus {monotone} {linear} {first} {second})"
            case Call("*", (factor, Call(_, (*_, f)))):
                operands = f"{writer.text(factor)} {writer.function(bound, f)}"
                return factor * f, f"(spread_times {monotone} {linear} {operands})"
            case Call("*", (factor, _)):
                return factor, f"(spread_constant {monotone} {writer.text(factor)})"
        return arguments(x)[-1], f"(eq_refl {writer.text(x)})"

    operand, proof = source(summands)
    original = writer.function(bound, arguments(unsplit)[-1])
    tactic = f"expand_known {writer.function(bound, operand)}" if name == "E_t" else "expand"
    return body.have(equation, f"refine (spread_as {monotone} {original} {proof} _); {tactic}")


def induction(body: Body, base: StepLemma, step: StepLemma, terms: Mapping[str, Term]) -> None:
    facts = step.conclusions
    with body.showing([body.put(fact, terms) for fact in facts]):
        lemma = f"induction_on_rounds T (fun t => {body.writer.conjunction(facts)}) _ _ t N"
        body.say(f"refine ({'proj1' if terms == {'t': t} else 'proj2'} ({lemma})).")
        with body.block():
            body.use(base)
            proofs = [body.proof(body.put(fact, {"t": ZERO})) for fact in facts]
            body.say(f"clear_carry {conjunction(proofs)}.")
        body.say("clear dependent t; intros t N Before.")
        body.take("Before", [body.put(fact, {"t": t - 1}) for fact in facts])
        body.use(step)
        body.conclude(facts)


def cases(body: Body, split: Comparison, one: StepLemma, other: StepLemma) -> None:
    """One holds under `split`, and the other under its negation."""
    with body.showing(one.conclusions):
        body.say(f"destruct {true_or_false(mapped(split, body.writer.lowered))} as [Case | Case].")
        for case, premise in ((split, one), (split.negated(), other)):
            with body.block():
                body.assume(case, "Case")
                body.use(premise)
                body.conclude(premise.conclusions)
