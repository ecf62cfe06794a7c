"""Showing and bounding comparisons within one round."""
