#!/usr/bin/env python3
"""Times how soon warpsweep and Kernel Tuner's genetic algorithm try a variant within 5% of the best of filter.json.

One sweep of the whole space says which variants those are. It is kept in FOLDER. Then each tool searches live, with
empty caches, and the clock runs from the start of its process until such a variant stands in its own record.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Json, argument_parser, empty_caches, output_of, print_table

HERE = Path(__file__).resolve().parent
SPACE = HERE / "filter.json"
SEEDS = range(1, 6)

Variant = tuple[int, ...]


def variant_of(row: Json) -> Variant:
    """In the order of the peer's parameters."""
    sides = [*map(int, row["work_group"].split("x")), 1]
    return (*sides[:2], *row["parameters"].values())


def in_our_line(line: str) -> Variant | None:
    try:
        row = json.loads(line).get("row")
    except json.JSONDecodeError:
        return None
    return variant_of(row) if row and row["median_us"] else None


def in_peers_line(line: str) -> Variant | None:
    key = re.match(r'"([\d,]+)":', line)
    return tuple(map(int, key[1].split(","))) if key else None


def time_to_goal_s(
    command: Sequence[str | Path],
    record: str,
    read: Callable[[str], Variant | None],
    goal: set[Variant],
    limit_s: float,
) -> float:
    """Infinite if the search ends or runs out of time first."""
    time.sleep(1)  # The driver is still closing the last run's context.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, record)
        lines_seen = 0
        start_s = time.perf_counter()
        search = subprocess.Popen(command, cwd=folder, env=os.environ | empty_caches(folder), stdout=subprocess.DEVNULL)
        try:
            while search.poll() is None and time.perf_counter() - start_s < limit_s:
                time.sleep(0.02)
                lines = path.read_text().split("\n") if path.exists() else []
                if any(read(line) in goal for line in lines[lines_seen:]):
                    return time.perf_counter() - start_s
                lines_seen = max(len(lines) - 1, 0)  # The last may not be whole yet.
            if search.returncode:
                raise subprocess.CalledProcessError(search.returncode, command)
            return math.inf
        finally:
            search.kill()
            search.wait()


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=float, default=120, help="the seconds after which a search is given up")
    parser.add_argument("--peers-at-once", type=int, default=1, help="each of the peer's searches uses one core")
    options = parser.parse_args()
    program = Path(options.warpsweep).resolve()
    if not (options.folder / "results.json").exists():
        output_of(program, "run", SPACE, "--no-explain", "--out", options.folder)
    rows = [row for row in json.loads((options.folder / "results.json").read_text())["rows"] if row["median_us"]]
    goal_us = 1.05 * min(row["median_us"] for row in rows)
    goal = {variant_of(row) for row in rows if row["median_us"] <= goal_us}
    print(f"{rows[0]['device_name']}: {len(goal)} of {len(rows)} are within 5%.\n")
    output_of(sys.executable, "-c", "import cupy, kernel_tuner")  # So that it does not pay for a cold disk.

    def ours_s(seed: int) -> float:
        flags = ("--search=guided", f"--seed={seed}", f"--time-budget={options.limit}", "--out=r")
        return time_to_goal_s([program, "run", SPACE, *flags], "r/journal.jsonl", in_our_line, goal, options.limit)

    def peers_s(seed: int) -> float:
        command = [sys.executable, str(HERE / "peer_genetic.py"), str(seed), "cache.json"]
        return time_to_goal_s(command, "cache.json", in_peers_line, goal, options.limit)

    def line_for(name: str, measure: Callable[[int], float], at_once: int) -> list[str]:
        with ThreadPoolExecutor(at_once) as pool:
            times_s = list(pool.map(measure, SEEDS))
        cells = [*times_s, statistics.median(times_s)]
        return [name, *(f"{each:.1f}" if math.isfinite(each) else f"over {options.limit:g}" for each in cells)]

    tools = [("warpsweep, verified", ours_s, 1), ("Kernel Tuner", peers_s, options.peers_at_once)]
    header = ["within 5% after, s", *(f"seed {seed}" for seed in SEEDS), "median"]
    print_table(header, (line_for(*tool) for tool in tools))


if __name__ == "__main__":
    main()
