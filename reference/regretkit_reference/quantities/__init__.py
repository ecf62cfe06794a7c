"""The value of any term of a claim, for one learner against one adversary: certified, or sampled."""

from regretkit_reference.quantities.certified import certified
from regretkit_reference.quantities.match import Match, Value
from regretkit_reference.quantities.sampled import Estimates, sampled

__all__ = ["Estimates", "Match", "Value", "certified", "sampled"]
