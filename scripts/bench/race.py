#!/usr/bin/env python3
"""Works out how soon warpsweep and Kernel Tuner's genetic algorithm come within 5% of the best of filter.json.

It records the whole space, measures what a start and a variant cost in each tool, and replays both searches. The first
two steps need the card, and are skipped where FOLDER has their results.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import Json, argument_parser, output_of, print_table, sweep

HERE = Path(__file__).resolve().parent
SPACE = str(HERE / "filter.json")
SEEDS = range(1, 32)
MOST_TRIES = 1000


def with_empty_caches(*command: str | Path) -> tuple[Json, float]:
    """What it prints, and how long the whole process takes."""
    with tempfile.TemporaryDirectory() as folder:
        caches = {name: f"{folder}/{name}" for name in ("XDG_CACHE_HOME", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR")}
        start_s = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=os.environ | caches, stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout), time.perf_counter() - start_s


def measure_costs(program: str) -> Json:
    """All that is not spent on variants counts as the start, warpsweep's final too."""
    output_of(sys.executable, "-c", "import cupy, kernel_tuner")  # So that it does not pay for a cold disk.
    results, ours_s = with_empty_caches(
        program, "run", SPACE, "--search=guided", "--budget=128", "--no-explain", "--json"
    )
    ours = {"tries": len(results["rows"]), "trying_s": max(row["measured_at_s"] for row in results["rows"])}
    peer, peer_s = with_empty_caches(sys.executable, HERE / "peer_genetic.py", "40")
    return {
        "cores": len(os.sched_getaffinity(0)),
        **{
            name: {"start_s": whole_s - run["trying_s"], "each_s": run["trying_s"] / run["tries"]}
            for name, run, whole_s in (("ours", ours, ours_s), ("peer", peer, peer_s))
        },
    }


def our_race(program: str, space: Path, costs: Json, goal_us: float, seed: int) -> tuple[float, float]:
    """The tries and the seconds. The replay's own clock counts where it is later, as during the first compiles."""
    flags = ("--search=guided", f"--seed={seed}", f"--jobs={costs['cores']}", "--time-budget=20")
    rows = sorted(sweep(program, "--replay", str(space), *flags)["rows"], key=lambda row: row["measured_at_s"])
    for tries, row in enumerate(rows, 1):
        if (row["median_us"] or math.inf) <= goal_us:
            return tries, costs["ours"]["start_s"] + max(tries * costs["ours"]["each_s"], row["measured_at_s"])
    return math.inf, math.inf


def peer_race(cache: Path, costs: Json, goal_us: float, seed: int) -> tuple[float, float]:
    from peer_genetic import search  # Recording needs no Kernel Tuner.

    for tries, result in enumerate(search(seed, MOST_TRIES, cache), 1):
        if isinstance(result["time"], float) and result["time"] * 1000 <= goal_us:
            return tries, costs["peer"]["start_s"] + tries * costs["peer"]["each_s"]
    return math.inf, math.inf


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--measure-only", action="store_true", help="stop when the card is no longer needed")
    options = parser.parse_args()
    program = str(Path(options.warpsweep).resolve())
    space, costs_file, cache = (options.folder / name for name in ("results.json", "costs.json", "cache.json"))
    if not space.exists():
        output_of(program, "run", SPACE, "--no-explain", "--out", options.folder)
    if not costs_file.exists():
        costs_file.write_text(json.dumps(measure_costs(program)))
    if options.measure_only:
        return
    from peer_genetic import write_cache

    rows, costs = json.loads(space.read_text())["rows"], json.loads(costs_file.read_text())
    write_cache(rows, cache)
    times_us = [row["median_us"] for row in rows if row["median_us"]]
    goal_us = 1.05 * min(times_us)
    print(f"{rows[0]['device_name']}: {sum(each <= goal_us for each in times_us)} of {len(rows)} are within 5%.\n")
    table = []
    for title, name, races in (
        ("warpsweep, verified", "ours", [our_race(program, space, costs, goal_us, seed) for seed in SEEDS]),
        ("Kernel Tuner's genetic algorithm", "peer", [peer_race(cache, costs, goal_us, seed) for seed in SEEDS]),
    ):
        tries, time_s = map(statistics.median, zip(*races, strict=True))
        cost = costs[name]
        table.append([title, f"{cost['start_s']:.2f} s", f"{cost['each_s']:.3f} s", f"{tries}", f"{time_s:.1f} s"])
    print_table(["", "start", "a variant", "tries", "within 5% after"], table)


if __name__ == "__main__":
    main()
