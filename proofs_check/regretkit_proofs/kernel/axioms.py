"""What the kernel takes on trust about finite sums and expectations.

An axiom holds for all terms x, y and z, and for each arm a that does not depend on i, wherever its sides are
defined. at(x, a) is x with a for i. A game has finitely many runs, each with a positive probability.
"""

AXIOMS = {
    "empty sum": "sum_t(0, x) == 0",
    "last summand": "sum_t(t, x) == sum_t(t - 1, x) + x",
    "one summand": "x <= sum_i(x) if min_i(x) >= 0",
    "minimum": "min_i(x) <= x",
    "minimum attained": "min_i(x) == at(x, argmin_i(x))",
    "indicator": "same(i, a)**2 == same(i, a)",
    "one arm": "sum_i(same(i, a)) == 1",
    "sifting": "same(i, a)*x == same(i, a)*at(x, a)",
    "telescoping arms": (
        "sum_i(at(x, i + 1) - x) == at(x, K) - at(x, 0) if min_i(0*(at(x, i + 1) - x) + 1) > 0"
    ),
    "step function": "(2*heaviside(x, y) - 1)*x == abs(x)",
    "first branch": "when(z, x, y) == x if z > 0",
    "second branch": "when(z, x, y) == y if z <= 0",
    "level": "sum_i(max(x - level_i(x), 0)) == 1 if min_i(0*x + 1) > 0",
    "tower": "E(E_t(t, x)) == E(x)",
    "exchange with rounds": "E(sum_t(T, x)) == sum_t(T, E(x))",
    "exchange with arms": "E_t(t, sum_i(x)) == sum_i(E_t(t, x))",
    "expectation of a sum": "E(sum_i(x)) == sum_i(E(x))",
    "exchange of sums": "sum_i(sum_t(T, x)) == sum_t(T, sum_i(x))",
    "zero mean": "x == 0 if E(abs(x)) == 0",
}

# The principles that the rules of inference embody.
PRINCIPLES = {
    "instance": "what holds for every arm, round or real number holds for a particular one",
    "apply": "minima are monotone; sums and expectations are linear too, and what is known factors out",
    "linearity": "finite sums and expectations are linear",
    "induction": "what holds at 0, and passes from t - 1 to t, holds up to T",
    "cases": "a comparison that is defined is true or false",
}
