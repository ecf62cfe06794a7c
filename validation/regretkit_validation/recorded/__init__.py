"""The checks of a log, in which the kit has no say in what was played."""
