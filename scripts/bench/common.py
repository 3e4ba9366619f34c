"""What the benchmarks share: running programs and printing a table."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

Json = dict[str, Any]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--warpsweep", default=str(ROOT / "build" / "warpsweep"), help="the program to measure")
    return parser


def output_of(*command: str | Path) -> str:
    """Its standard output. A failure ends the benchmark, so a run with a wrong row never reaches a table."""
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def json_of(*command: str | Path) -> Json:
    document: Json = json.loads(output_of(*command))
    return document


def empty_caches(folder: str) -> dict[str, str]:
    """The environment in which no compile cache holds anything but what is in that folder."""
    return {name: f"{folder}/{name}" for name in ("XDG_CACHE_HOME", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR")}


def sweep(program: str, *arguments: str) -> Json:
    """The results of `warpsweep run`."""
    with tempfile.TemporaryDirectory() as folder:
        return json_of(program, "run", *arguments, "--out", folder, "--json")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as it arrives, so that a later failure loses nothing already measured."""
    for cells in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(cells) + " |", flush=True)
