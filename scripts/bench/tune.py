#!/usr/bin/env python3
"""How long `tune` takes, whether its predictions hold, and what watching costs a launch."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from common import argument_parser, json_of, output_of, print_table

SOURCE = Path(__file__).with_suffix(".cu")


def build(program: Path, shapes: dict[str, str]) -> Path:
    header = program.with_suffix(".h")
    header.write_text("".join(f"#define {name}_shape dim3({s.replace('x', ',')})\n" for name, s in shapes.items()))
    output_of("nvcc", "-include", header, SOURCE, "-o", program)
    return program


def measure(warpsweep: str, folder: Path) -> None:
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    draft = build(folder / "draft", {})
    start = time.monotonic()
    kernels = json_of(warpsweep, "tune", "--json", "--out", folder / "tuned", "--", draft)["kernels"]
    print(f"tune took {time.monotonic() - start:.1f} s with empty caches\n")

    print(output_of(warpsweep, "tune", "--out", folder / "shown", "--", draft))

    changed = build(folder / "changed", {kernel["name"]: kernel["best_work_group"] for kernel in kernels})
    again = json_of(warpsweep, "capture", "--json", "--kernel=^$", "--out", folder / "again", "--", changed)
    measured = {kernel["name"]: kernel["total_us"] for kernel in again["kernels"]}
    rows = []
    for kernel in kernels:
        times = kernel["total_us"], kernel["total_us"] / kernel["speedup"], measured[kernel["name"]]
        rows.append([kernel["name"], kernel["work_group"], kernel["best_work_group"], *(f"{t:.0f}" for t in times)])
    print_table(["kernel", "shape", "proposed", "before, µs", "predicted, µs", "after, µs"], rows)

    alone, watched = [], []
    for attempt in range(5):
        alone.append(float(output_of(draft, "launches")))
        printed = output_of(warpsweep, "capture", "--out", folder / f"launches{attempt}", "--", draft, "launches")
        watched.append(float(printed.split()[0]))
    print(f"\nan empty launch takes {statistics.median(alone):.2f} µs, and {statistics.median(watched):.2f} µs watched")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(argument_parser(__doc__).parse_args().warpsweep, Path(scratch))
