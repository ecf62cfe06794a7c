"""The input on which a learner failed, as data and as a script."""
