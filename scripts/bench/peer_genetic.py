"""Kernel Tuner's genetic algorithm, with its defaults, on the space of filter.json.

Arguments: a seed, and the file in which it records what it tries.
"""

import random
import sys
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel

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


def search(seed: int, record: str) -> None:
    random.seed(seed)
    np.random.seed(seed)  # The peer draws from the global generator.
    tune_kernel(
        "filter",
        Path(__file__).with_name("filter.cu").read_text(),
        (2048, 2048),
        [np.random.default_rng(1).random(count, dtype=np.float32) for count in (2048 * 2048, 4096 * 2200, 81)],
        VALUES,
        grid_div_x=["block_size_x", "columns"],
        grid_div_y=["block_size_y", "rows"],
        restrictions=RESTRICTIONS,
        strategy="genetic_algorithm",
        strategy_options={"max_fevals": 1000},
        cache=record,
        lang="cupy",
        quiet=True,
    )


if __name__ == "__main__":
    search(int(sys.argv[1]), sys.argv[2])
