"""A certificate as a Coq proof, rule by rule."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from regretkit_proofs.coq.calculus import continuity, derivative, differentiation
from regretkit_proofs.coq.enclosures import Interval, between, by_intervals
from regretkit_proofs.coq.equations import equal
from regretkit_proofs.coq.polynomials import by_moves
from regretkit_proofs.coq.script import Script, conjunction, inline, linearly, true_or_false
from regretkit_proofs.coq.text import apply, basic, statement, substituted, text, variable
from regretkit_proofs.kernel.real import Step, rules
from regretkit_proofs.kernel.real.rules import read, read_comparison
from regretkit_proofs.kernel.real.sequent import NONNEGATIVE, POSITIVE, ZERO, Sequent, gap
from regretkit_reference.formula import Comparison, Number, Symbol, Term


def with_conditions(facts: Sequence[Comparison]) -> list[Comparison]:
    """Each after what makes it defined."""
    return list(Sequent((), Comparison(ZERO, "==", ZERO), frozenset()).assuming(*facts).given)


def _at(fact: Comparison, values: dict[str, Term]) -> Comparison:
    """As Coq substitutes."""
    terms: dict[Term, Term] = {Symbol(name): basic(value) for name, value in values.items()}
    left, right = (substituted(basic(side), terms) for side in (fact.left, fact.right))
    return Comparison(left, fact.relation, right)


class Steps:
    def __init__(self, script: Script, steps: Iterator[Step]) -> None:
        self.script, self.steps = script, steps

    def state(self, premises: Sequence[Sequent]) -> dict[str, str]:
        """Prove each in turn, and keep it as a hypothesis. Those with a condition are returned instead."""
        script, conditional = self.script, {}
        for premise in premises:
            # Only that a power of 0 is defined comes with a given of its own.
            extra = [fact for fact in premise.given[-1:] if fact.right == ZERO and not script.knows(fact)]
            claim = " -> ".join(map(statement, (*extra, premise.goal)))
            if extra or not (script.knows(premise.goal) and premise.evident):
                with script.showing(claim) as name:
                    for fact in extra:
                        script.say(f"intro {script.assume(fact)}.")
                    self.prove(premise)
                if extra:
                    conditional[f"({claim})"] = script.asserted[claim] = name
                else:
                    script.assume(premise.goal, name)
        return conditional

    def prove(self, sequent: Sequent) -> None:
        """The present goal, which is the sequent's."""
        script = self.script
        if sequent.evident:
            return self.evident(sequent.goal)
        step = next(self.steps)
        premises = step.premises(sequent)
        match step:
            case rules.Cut():
                self.state(premises[:-1])
                self.prove(premises[-1])
            case rules.Cases():
                self.cases(read_comparison(step.case), premises)
            case rules.Replace():
                self.replace(step, sequent, premises)
            case rules.Instantiation():
                self.instance(step, premises)
            case rules.Rewrite():
                self.state(premises)
                same = equal(
                    script, gap(sequent.goal), read(step.value), list(map(read_comparison, step.facts))
                )
                script.say(f"{linearly(same, script.proof(premises[-1].goal))}.")
            case rules.Polynomial():
                by_moves(script, step, sequent)
            case rules.Bisection():
                self.bisection(step, sequent, premises)
            case rules.Monotone() | rules.Concave():
                self.segment(step, sequent)
        return None

    def evident(self, goal: Comparison) -> None:
        script = self.script
        if script.knows(goal):
            script.say(f"exact {script.proof(goal)}.")
        elif goal.left == goal.right or (isinstance(goal.left, Number) and isinstance(goal.right, Number)):
            script.say("linear.")
        else:
            level = NONNEGATIVE if goal.relation == "<=" else POSITIVE
            proof = script.at_least(level, gap(goal))
            proof = f"(Rlt_not_eq _ _ {proof})" if goal.relation == "!=" and goal.left == ZERO else proof
            script.say(f"exact {proof}." if goal.left == ZERO else f"{linearly(proof)}.")

    def carried(self, known: Comparison, wanted: Comparison) -> str:
        """From a hypothesis to a fact whose sides have the same values."""
        script = self.script
        if not script.knows(wanted):
            pairs = ((known.left, wanted.left), (known.right, wanted.right))
            same = [equal(script, *pair) for pair in pairs if text(pair[0]) != text(pair[1])]
            script.assume(wanted, script.have(statement(wanted), linearly(script.proof(known), *same)))
        return script.proof(wanted)

    def cases(self, case: Comparison, premises: list[Sequent]) -> None:
        script, sides = self.script, (case, case.negated())
        self.state(premises[:-2])
        names = [script.name() for _ in sides]
        script.split(true_or_false(case), f"[{' | '.join(names)}]")
        for side, name, premise in zip(sides, names, premises[-2:], strict=True):
            with script.block():
                script.assume(side, name)
                self.prove(premise)

    def replace(self, step: rules.Replace, sequent: Sequent, premises: list[Sequent]) -> None:
        script, x = self.script, variable(step.variable)
        values = {step.variable: read(step.value)}
        self.state(premises[:-1])
        same = script.proof(premises[-2].goal)
        for fact in (each for each in sequent.given if step.variable in each.symbols()):
            moved = f"exact (eq_ind {x} (fun {x} => {statement(fact)}) {script.proof(fact)} _ {same})"
            script.assume(_at(fact, values), script.have(statement(_at(fact, values)), moved))
            self.carried(_at(fact, values), fact.substitute(values))
        self.state(premises[-1:])
        there = self.carried(premises[-1].goal, _at(sequent.goal, values))
        script.say(f"exact (eq_ind_r (fun {x} => {statement(sequent.goal)}) {there} {same}).")

    @contextmanager
    def for_all(
        self, names: Sequence[str], assumed: Sequence[Comparison], claims: Sequence[str]
    ) -> Iterator[str]:
        """The proof that the claims hold at all values of some variables that meet the assumptions."""
        script, variables = self.script, " ".join(map(variable, names))
        claim = " -> ".join(
            [*map(statement, assumed), " /\\ ".join([*(f"({each})" for each in claims), "True"])]
        )
        with script.showing(f"forall {variables} : R, {claim}" if names else claim) as lemma:
            for name in names:
                script.generalise(name)
            for fact in assumed:
                script.say(f"intro {script.assume(fact)}.")
            yield lemma

    def conclude(self, proofs: Sequence[str]) -> None:
        self.script.say(f"exact {conjunction([*proofs, 'I'])}.")

    def take(self, instance: str, facts: Sequence[Comparison], values: dict[str, Term]) -> None:
        """The facts at some values, from an instance of what `for_all` gave."""
        names = [self.script.assume(_at(fact, values)) for fact in facts]
        if names:
            self.script.split(f"({instance})", f"({' & '.join(names)} & _)")
        for fact in facts:
            self.carried(_at(fact, values), fact.substitute(values))

    def instance(self, step: rules.Instantiation, premises: list[Sequent]) -> None:
        script, lemma = self.script, read_comparison(step.lemma)
        values = {name: read(value) for name, value in step.values}
        assumed = with_conditions([read_comparison(fact) for fact in step.given])
        general = len(Sequent(tuple(assumed), lemma, frozenset()).stating(lemma))
        self.state(premises[: -1 - general])
        shown = with_conditions([lemma])
        with self.for_all(list(values), assumed, list(map(statement, shown))) as name:
            self.state(premises[-1 - general : -1])
            self.conclude([script.proof(fact) for fact in shown])
        met = [self.carried(fact.substitute(values), _at(fact, values)) for fact in assumed]
        self.take(" ".join([name, *map(text, values.values()), *met]), shown, values)
        self.prove(premises[-1])

    def bisection(self, step: rules.Bisection, sequent: Sequent, premises: list[Sequent]) -> None:
        script, box = self.script, {}
        self.state(premises)
        for name, *ends in step.box:
            low, high = map(read, ends)
            assert isinstance(low, Number) and isinstance(high, Number)
            sides = Comparison(low, "<=", Symbol(name)), Comparison(Symbol(name), "<=", high)
            proof = script.have(
                between(low.value, Symbol(name), high.value), linearly(*map(script.proof, sides))
            )
            box[name] = Interval(low.value, high.value, proof)
        by_intervals(script, sequent.goal, box, [x for x in sequent.given if x.symbols() <= box.keys()])

    def segment(self, step: rules.Monotone | rules.Concave, sequent: Sequent) -> None:
        script, x, parts = self.script, step.variable, step.segment(sequent)
        y, value = variable(x), basic(gap(sequent.goal))
        self.state(parts.position)
        outer = [
            script.proof(fact) for fact in (parts.position[-1].goal, *parts.bounds) if script.knows(fact)
        ]

        def function(body: Term) -> str:
            return f"(fun {y} => {text(body)})"

        defined = [fact for fact in parts.defined if x in fact.symbols() or not script.knows(fact)]
        with self.for_all(
            [x], parts.bounds, [f"C {function(value)} {y}", *map(statement, defined)]
        ) as closed:
            self.state(parts.closed)
            self.conclude([continuity(script, value, x), *map(script.proof, defined)])

        def take_defined(point: Term, hypotheses: list[str]) -> None:
            met = [inline(statement(_at(bound, {x: point})), *hypotheses) for bound in parts.bounds]
            self.take(f"proj2 ({closed} {text(point)} {' '.join(met)})", defined, {x: point})

        # A concave gap has a slope that falls, as a monotone gap itself may.
        rising, sign = isinstance(step, rules.Monotone) and step.rising, parts.inside[-1].goal
        moving = derivative(value, x) if isinstance(step, rules.Concave) else value
        rate = basic(sign.right) if rising else apply("neg", basic(sign.right))
        claims = [f"D {function(value)} {y} {text(moving)}"] if isinstance(step, rules.Concave) else []
        claims += [f"D {function(moving)} {y} {text(rate)}", statement(sign)]
        within = [replace(bound, relation="<") for bound in parts.bounds]
        with self.for_all([x], within, [" /\\ ".join(claims)]) as opened:
            take_defined(Symbol(x), list(map(script.proof, within)))
            self.state(parts.inside)
            same = equal(script, derivative(moving, x), rate, list(map(read_comparison, step.facts)))
            proof = f"(conj (D_same {differentiation(script, moving, x)} {same}) {script.proof(sign)})"
            self.conclude(
                [f"(conj {differentiation(script, value, x)} {proof})" if len(claims) > 2 else proof]
            )

        at_ends = []
        for end, premise in zip(parts.ends, parts.at_ends, strict=True):
            there = _at(parts.goal, {x: end})
            with script.showing(statement(there)) as name:
                take_defined(end, outer)
                self.state([premise])
                script.say(f"exact {self.carried(premise.goal, there)}.")
            at_ends.append(name)

        ends, slope = " ".join(map(text, parts.ends)), function(sign.right)
        if isinstance(step, rules.Concave):
            lemma = f"concave {function(value)} {function(moving)} {slope} {ends} {y}"
        else:
            way = f"{'rising' if rising else 'falling'} {'Pos' if step.strictly else 'Nonneg'}"
            lemma = f"{way} {function(value)} {slope} {f'{ends} {y}' if rising else f'{y} {ends}'}"
        holes = " _" * len(parts.bounds)
        along = [
            f"ltac:(intros y Y; refine (proj1 ({each} y{holes})); {linearly('Y', *outer)})"
            for each in (closed, opened)
        ]
        result = script.name()
        script.say(f"pose proof ({lemma} ltac:({linearly(*outer)}) {' '.join(along)}) as {result}.")
        script.say(f"{linearly(result, *at_ends)}.")
