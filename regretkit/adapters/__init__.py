"""Other libraries' learners in the kit's interface. Each file imports its library and nothing of the kit.

A class has the name that its library gives it, and takes its parameters in the sense of the kit's rule.
"""
