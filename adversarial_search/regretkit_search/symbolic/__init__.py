"""CrossHair on the real reference code: whole runs at small sizes, and single steps at any size."""

from regretkit_search.symbolic.contracts import elimination_step, estimator_step, single_steps, whole_runs
from regretkit_search.symbolic.exploring import Exploration

__all__ = ["Exploration", "elimination_step", "estimator_step", "single_steps", "whole_runs"]
