#!/usr/bin/env python3
"""Measures CUDA, OpenCL, Vulkan and OpenGL on one card: the study `apis`, and the default study with empty caches."""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator

from common import Json, argument_parser, print_table, sweep

TITLES = {"cuda": "CUDA", "opencl": "OpenCL", "vulkan": "Vulkan", "opengl": "OpenGL"}


def rows_of(results: Json, study: str) -> list[Json]:
    return [row for row in results["rows"] if row["study"] == study]


def api_table(program: str) -> Iterator[list[str]]:
    results = sweep(program, "apis", "--no-explain")
    for study in results["studies"]:
        rows = rows_of(results, study["name"])
        times = [min(row["median_us"] for row in rows if row["device"].startswith(name)) for name in TITLES]
        yield [f"`{study['name']}`", *(f"{time_us:.{2 if time_us < 10 else 0}f}" for time_us in times)]


def default_study(program: str, backend: str) -> tuple[float, Json]:
    with tempfile.TemporaryDirectory() as empty:
        os.environ |= {"XDG_CACHE_HOME": empty, "CUDA_CACHE_PATH": empty, "__GL_SHADER_DISK_CACHE_PATH": empty}
        start_s = time.monotonic()
        results = sweep(program, "--device", backend)
        return time.monotonic() - start_s, results


def default_table(program: str, repeats: int) -> Iterator[list[str]]:
    runs = [[default_study(program, name) for _ in range(repeats)] for name in TITLES]
    yield ["the whole run, s", *(f"{statistics.median(seconds for seconds, _ in own):.1f}" for own in runs)]
    last = [own[-1][1] for own in runs]
    for copies in zip(*(rows_of(results, "workgroup/copy") for results in last), strict=True):
        yield [f"copy at {copies[0]['work_group']}, GB/s", *(f"{row['gb_per_s']:.0f}" for row in copies)]
    for study in last[0]["studies"]:
        best = [min(rows_of(results, study["name"]), key=lambda row: row["median_us"]) for results in last]
        yield [f"`{study['name']}`", *(f"{row['work_group']} {row['memory']}, {row['gb_per_s']:.0f}" for row in best)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of the default study through each")
    arguments = parser.parse_args()
    print_table(["the fastest row, µs", *TITLES.values()], api_table(arguments.warpsweep))
    print()
    print_table(["the default study", *TITLES.values()], default_table(arguments.warpsweep, arguments.repeats))


if __name__ == "__main__":
    main()
