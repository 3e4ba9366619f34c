"""Finds the fastest variant of a GPU kernel. A thin wrapper of the program's --json: see docs/python.md."""

from .program import Error
from .result import Result, load
from .sweeping import run, sweep

__all__ = ["Error", "Result", "load", "run", "sweep"]
