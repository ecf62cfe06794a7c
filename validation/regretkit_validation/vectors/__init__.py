"""Test vectors: the scenarios, played into scripts whose tolerances the judge sets."""
