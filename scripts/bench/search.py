#!/usr/bin/env python3
"""Replays searches on recorded spaces. A score is the space's best time over the best found, as a mean of 20 seeds."""

import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Json, argument_parser, print_table, sweep

SEEDS = range(1, 21)
GUIDED = ("--search", "guided")


def best_us(results: Json) -> float:
    return float(min(row["median_us"] for row in results["rows"] if row["median_us"]))


def line_for(program: str, space: str, start: str | None) -> list[str]:
    whole = sweep(program, "--replay", space)

    def score(*flags: str) -> str:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(pool.map(lambda seed: sweep(program, "--replay", space, f"--seed={seed}", *flags), SEEDS))
        text = f"{statistics.mean(best_us(whole) / best_us(run) for run in runs):.3f}"
        tries = statistics.mean(len(run["rows"]) for run in runs)
        return f"{text} after {tries:.0f}" if "--stop-early" in flags else text

    searches = [("--budget=200",), (*GUIDED, "--budget=100"), (*GUIDED, "--budget=200"), ("--stop-early",)]
    started = score("--start-from", start, "--budget=100") if start else ""
    return [Path(space).name.split(".")[0], str(len(whole["rows"])), *(score(*flags) for flags in searches), started]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("spaces", nargs="+", metavar="FILE[,EARLIER]", help="a recording, and one to start from")
    options = parser.parse_args()
    header = ["space", "variants", "random, 200", "guided, 100", "guided, 200", "`--stop-early`", "`--start-from`, 100"]
    pairs = [text.partition(",") for text in options.spaces]
    print_table(header, (line_for(options.warpsweep, space, start) for space, _, start in pairs))


if __name__ == "__main__":
    main()
