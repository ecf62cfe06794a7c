"""Prints the adapters whose departures a library's file shows. It runs in that library's environment."""

import importlib
import sys

library = importlib.import_module(f"in_{sys.argv[1]}")
shown = set()
for name, function in vars(library).items():
    if name.startswith("shows_"):
        assert function(), name
        shown.update(function.__doc__.split())
print(*shown)
