"""What a proof about a rule starts from."""
