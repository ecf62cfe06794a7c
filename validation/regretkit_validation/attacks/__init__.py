"""Attacking a live learner's bound with the kit's searches."""
