"""Writing a derivation step by step, for the tactic and for the written theorems."""
