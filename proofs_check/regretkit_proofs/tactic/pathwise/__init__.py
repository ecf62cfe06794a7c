"""What holds in every run: hints, invariants and supermartingales."""
