#!/usr/bin/env python3
"""How near `work_group: "auto"` comes to a search over all shapes."""

import json
import math
import tempfile
from itertools import product
from pathlib import Path

from common import Json, argument_parser, print_table, sweep

SIDE = 4096
FLAT = ["scale", "gather"]
SQUARE = ["copy", "copy_by_columns", "transpose", "rotate", "blur", "product", "escape"]
GRIDS = {**dict.fromkeys(FLAT, (SIDE**2,)), **dict.fromkeys(SQUARE, (SIDE, SIDE)), "volume": (256, 256, 256)}


def all_shapes(dimensions: int) -> list[tuple[int, ...]]:
    """Whole warps. Sides are powers of two, in 2-D also three times those, and in 1-D any."""
    powers = [2**i for i in range(11)]
    sides = [list(range(1025)), powers + [3 * power for power in powers], powers][dimensions - 1]
    return [shape for shape in product(sides, repeat=dimensions) if math.prod(shape) in range(32, 1025, 32)]


def rows_of(program: str, is_auto: bool) -> list[Json]:
    buffer = {"type": "f32", "count": SIDE**2}
    size = {"name": "n", "type": "i32", "value": SIDE}
    studies = [
        {
            "name": name,
            "kernel": {"file": str(Path(__file__).with_suffix(".cl").resolve()), "name": name},
            "global_size": grid,
            "work_group": "auto" if is_auto else all_shapes(len(grid)),
            "arguments": [{"name": "out", **buffer, "role": "output"}, {"name": "in", **buffer}, size],
        }
        for name, grid in GRIDS.items()
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump({"studies": studies}, config)
        config.flush()
        return [row for row in sweep(program, config.name, "--no-explain")["rows"] if row["status"] == "ok"]


def line_for(name: str, tried: list[Json], full: list[Json]) -> list[str]:
    tried, full = ([row for row in rows if row["study"] == name] for rows in (tried, full))
    found, best = (min(rows, key=lambda row: row["median_us"]) for rows in (tried, full))
    [same] = (row for row in full if row["work_group"] == found["work_group"])
    loss = same["median_us"] / best["median_us"] - 1
    return [name, str(len(tried)), found["work_group"], str(len(full)), best["work_group"], f"{loss:.1%}"]


if __name__ == "__main__":
    warpsweep = argument_parser(__doc__).parse_args().warpsweep
    results = rows_of(warpsweep, True), rows_of(warpsweep, False)
    header = ["kernel", "auto tries", "and finds", "all shapes", "the best", "loss"]
    print_table(header, (line_for(name, *results) for name in GRIDS))
