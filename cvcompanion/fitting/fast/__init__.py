"""Fast paths: the predictions that refitting would give, without scikit-learn's overhead.

A solver reports which fits it solved with certainty. All others are refitted.
"""

from cvcompanion.fitting.fast.path import FastPath, find_fast_path

__all__ = ["FastPath", "find_fast_path"]
