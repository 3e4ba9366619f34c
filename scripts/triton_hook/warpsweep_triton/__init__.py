"""Runs inside a user's Python program, and does for Triton's configs what the capture libraries do for shapes.

`wrapping` turns each launch into a `Call`. In a first run, `survey` builds other configs of the costly kernels, which
the main process then sweeps. In later runs, `swapping` tries the winners on copies, or launches them.
"""
