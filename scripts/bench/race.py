#!/usr/bin/env python3
"""Works out how soon warpsweep and Kernel Tuner's genetic algorithm come within 5% of the best of filter.json.

It records the whole space, measures what a start and a variant cost in one live search of each tool, and replays both
searches with many seeds. The first two steps need the card, and are skipped where FOLDER has their results.

A replay's clock goes by the recorded compile times. It is scaled so that it would have given the live search's time.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import accumulate
from pathlib import Path

from common import Json, argument_parser, output_of, print_table, sweep

HERE = Path(__file__).resolve().parent
SPACE = str(HERE / "filter.json")
SEEDS = range(1, 32)
MOST_TRIES = 1000
OUR_LIVE_TRIES = 128
PEERS_LIVE_TRIES = 40

Tries = list[tuple[float, float]]  # When each was measured, in seconds, and its time in µs.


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
        program, "run", SPACE, "--search=guided", f"--budget={OUR_LIVE_TRIES}", "--no-explain", "--json"
    )
    ours = {"tries": len(results["rows"]), "trying_s": max(row["measured_at_s"] for row in results["rows"])}
    peer, peer_s = with_empty_caches(sys.executable, HERE / "peer_genetic.py", str(PEERS_LIVE_TRIES))
    return {
        "cores": len(os.sched_getaffinity(0)),
        **{
            name: {"start_s": whole_s - run["trying_s"], "each_s": run["trying_s"] / run["tries"]}
            for name, run, whole_s in (("ours", ours, ours_s), ("peer", peer, peer_s))
        },
    }


def our_tries(program: str, space: Path, cores: int, *flags: str) -> Tries:
    rows = sweep(program, "--replay", str(space), "--search=guided", f"--jobs={cores}", *flags)["rows"]
    return sorted((row["measured_at_s"], row["median_us"] or math.inf) for row in rows)


def peers_tries(cache: Path, seed: int, most: int) -> Tries:
    from peer_genetic import search  # Recording needs no Kernel Tuner.

    tried = search(seed, most, cache)
    times_us = [1000 * each["time"] if isinstance(each["time"], float) else math.inf for each in tried]
    return list(zip(accumulate(each["recorded_s"] for each in tried), times_us, strict=True))


def cells_for(cost: Json, like_the_live_one: Tries, searches: list[Tries], goal_us: float) -> list[str]:
    scale = cost["each_s"] * len(like_the_live_one) / like_the_live_one[-1][0]
    arrivals = [
        next(((count, at_s) for count, (at_s, us) in enumerate(tries, 1) if us <= goal_us), (math.inf, math.inf))
        for tries in searches
    ]
    count, at_s = map(statistics.median, zip(*arrivals, strict=True))
    return [
        f"{cost['start_s']:.2f} s",
        f"{cost['each_s']:.3f} s",
        f"{count}",
        f"{cost['start_s'] + scale * at_s:.1f} s",
    ]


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
    ours = partial(our_tries, program, space, costs["cores"])
    our_searches = [ours(f"--seed={seed}", "--time-budget=20") for seed in SEEDS]
    peers_searches = [peers_tries(cache, seed, MOST_TRIES) for seed in SEEDS]
    table = [
        ["warpsweep, verified", *cells_for(costs["ours"], ours(f"--budget={OUR_LIVE_TRIES}"), our_searches, goal_us)],
        ["Kernel Tuner", *cells_for(costs["peer"], peers_tries(cache, 0, PEERS_LIVE_TRIES), peers_searches, goal_us)],
    ]
    print_table(["", "start", "a variant", "tries", "within 5% after"], table)


if __name__ == "__main__":
    main()
