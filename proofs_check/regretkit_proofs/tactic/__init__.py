"""Proofs about any rule, found from its formulas. Nothing here is trusted: the kernel checks each one."""
