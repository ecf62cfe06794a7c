"""Trusted: whether a record of play is one that a correct implementation of a rule could have made."""
