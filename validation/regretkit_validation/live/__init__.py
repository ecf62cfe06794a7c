"""Driving a live learner through trials that are computed from its parameters."""
