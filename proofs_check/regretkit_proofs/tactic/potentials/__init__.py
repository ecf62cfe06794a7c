"""The potentials that a rule's formulas suggest, one family a file."""
