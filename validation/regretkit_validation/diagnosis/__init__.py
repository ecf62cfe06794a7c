"""Which rule a learner follows, and what lies behind a fault. Nothing here makes a verdict."""
