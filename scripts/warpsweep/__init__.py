"""Finds the fastest variant of a GPU kernel. A thin wrapper of the program's --json: see docs/python.md."""

from .program import Error
from .result import Result
from .sweeping import run, sweep
from .tuning import Tuning, load, tune

__all__ = ["Error", "Result", "Tuning", "load", "run", "sweep", "tune"]
