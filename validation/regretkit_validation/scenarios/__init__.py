"""Inputs and parameters that bring faults out, for `check` and for `vectors`."""
