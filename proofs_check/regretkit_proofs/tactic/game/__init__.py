"""From one round to the whole game, and from a bound on the cost to the claim."""
