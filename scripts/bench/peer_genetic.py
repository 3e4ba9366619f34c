"""Kernel Tuner's genetic algorithm, with its defaults, on the space of filter.json."""

import json
import random
import sys
from pathlib import Path

import numpy as np
from common import Json
from kernel_tuner import tune_kernel

SIZE = (2048, 2048)
VALUES = {
    "block_size_x": [16, 32, 48, 64, 80, 96, 128, 160, 192, 256],
    "block_size_y": [1, 2, 4, 8, 16],
    "columns": [1, 2, 3, 4],
    "rows": [1, 2, 3, 4, 6],
    "tiled": [0, 1],
    "read_only": [0, 1],
    "adjacent": [0, 1],
}
RESTRICTIONS = [
    "32 <= block_size_x * block_size_y <= 512",
    "columns > 1 or adjacent == 0",
    "(block_size_x * columns + 8) * (block_size_y * rows + 8) * 4 * tiled <= 48 * 1024",
]


def search(seed: int, tries: int, cache: Path | None = None) -> list[Json]:
    """The variants that it tried, in order, and each once. With a cache it needs no card."""
    random.seed(seed)
    np.random.seed(seed)  # The peer draws from the global generator.
    counts = (0, 0, 0) if cache else (2048 * 2048, 4096 * 2200, 81)
    results, _ = tune_kernel(
        "filter",
        Path(__file__).with_name("filter.cu").read_text(),
        SIZE,
        [np.random.default_rng(1).random(count, dtype=np.float32) for count in counts],
        VALUES,
        grid_div_x=["block_size_x", "columns"],
        grid_div_y=["block_size_y", "rows"],
        restrictions=RESTRICTIONS,
        strategy="genetic_algorithm",
        strategy_options={"max_fevals": tries},
        cache=cache and str(cache),
        simulation_mode=cache is not None,
        lang="cupy",
        quiet=True,
    )
    firsts: dict[tuple[int, ...], Json] = {}
    for result in results:
        firsts.setdefault(tuple(result[name] for name in VALUES), result)
    return list(firsts.values())


def write_cache(rows: list[Json], path: Path) -> None:
    entries = {}
    for row in rows:
        sides = [*map(int, row["work_group"].split("x")), 1]
        values = {"block_size_x": sides[0], "block_size_y": sides[1], **row["parameters"]}
        time_ms = row["median_us"] / 1000 if row["median_us"] else "RuntimeFailedConfig"
        costs = dict.fromkeys(["compile_time", "benchmark_time", "verification_time"], 0)
        costs["recorded_s"] = row["compile_s"] or 0
        entries[",".join(str(values[name]) for name in VALUES)] = {**values, "time": time_ms, **costs}
    heading = {"device_name": rows[0]["device_name"], "kernel_name": "filter", "problem_size": SIZE}
    heading |= {"tune_params_keys": list(VALUES), "tune_params": VALUES, "objective": "time"}
    path.write_text(json.dumps({**heading, "cache": entries}, indent=0))


if __name__ == "__main__":
    parts = ("compile_time", "benchmark_time", "framework_time", "strategy_time")
    tried = search(0, int(sys.argv[1]))
    print(json.dumps({"tries": len(tried), "trying_s": sum(each[part] for each in tried for part in parts) / 1000}))
