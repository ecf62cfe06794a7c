"""Bounds that hold with high probability."""
