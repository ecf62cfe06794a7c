"""Rules played in floats: round by round in a compiled loop, or with no block unrolled."""
