"""Terms, samples, rewriting and induction: what every stage of the tactic works with."""
