"""Proofs about any rule, found from its formulas."""
