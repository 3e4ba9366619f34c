#!/usr/bin/env python3
"""Measures how fast and how exact a sweep is, beside Kernel Tuner, Nsight Compute and nvbench."""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from common import ROOT, Json, argument_parser, empty_caches, json_of, output_of, print_table, sweep

HERE = Path(__file__).parent
STENCIL = str(ROOT / "examples/stencil84.json")
RUNS = 20

Line = tuple[str, ...]


def cold_and_warm_s(*command: str | Path) -> tuple[float, float]:
    """The whole process, first with every compile cache empty and then with what that run left."""
    times_s = []
    with tempfile.TemporaryDirectory() as folder:
        caches = empty_caches(folder)
        for _ in range(2):
            time.sleep(0.5)  # The driver is still closing the last run's context.
            start_s = time.perf_counter()
            subprocess.run(command, cwd=folder, env=os.environ | caches, stdout=subprocess.DEVNULL, check=True)
            times_s.append(time.perf_counter() - start_s)
    return times_s[0], times_s[1]


def speed(program: str) -> Iterator[Line]:
    output_of(sys.executable, "-c", "import cupy, kernel_tuner")  # So that neither side pays for a cold disk.
    sweep(program, "probe/launch", "--device", "cuda,opencl")
    peer_cold_s, peer_warm_s = cold_and_warm_s(sys.executable, HERE / "peer_kernel_tuner.py")
    runs = [
        [cold_and_warm_s(program, "run", STENCIL, "--device", each) for _ in range(3)] for each in ("cuda", "opencl")
    ]
    (cuda_cold_s, cuda_warm_s), (opencl_cold_s, _) = (map(statistics.median, zip(*each, strict=True)) for each in runs)
    for what, ours_s, peer_s in (
        ("caches empty", cuda_cold_s, peer_cold_s),
        ("caches warm", cuda_warm_s, peer_warm_s),
        ("through OpenCL, caches empty", opencl_cold_s, peer_cold_s),
    ):
        yield what, f"{ours_s:.2f} s", f"{peer_s:.2f} s", f"{peer_s / ours_s:.1f}×"


def explaining(program: str) -> Iterator[Line]:
    """Medians of five, taken in turns."""
    sweep(program, "probe/launch", "--device", "cuda")
    command = [program, "run", STENCIL, "--device", "cuda"]
    turns = [(*cold_and_warm_s(*command, "--no-explain"), *cold_and_warm_s(*command)) for _ in range(5)]
    medians_s = [statistics.median(times_s) for times_s in zip(*turns, strict=True)]
    for what, bare_s, whole_s in zip(("caches empty", "caches warm"), medians_s[:2], medians_s[2:], strict=True):
        yield what, f"{bare_s:.2f} s", f"{whole_s:.2f} s", f"{whole_s / bare_s - 1:.0%}"


def winner_of(results: Json) -> int:
    index: int = results["verdicts"][0]["best"]
    return index


def repeatability(program: str) -> Iterator[Line]:
    def run(config: str | Path, *flags: str) -> Json:
        return sweep(program, str(config), "--device", "cuda", "--no-explain", *flags)

    long_us = [row["median_us"] for row in run(STENCIL, "--samples", "200")["rows"]]
    losses = [long_us[winner_of(run(STENCIL, "--seed", str(seed)))] / min(long_us) - 1 for seed in range(RUNS)]
    near = sum(loss <= 0.01 for loss in losses)
    yield "the winner is within 1% of the best of 200 samples each", f"{near} of {RUNS}; at worst {max(losses):.2%}"

    flags = [[row["fastest"] for row in run(HERE / "twins.json", "--seed", str(seed))["rows"]] for seed in range(RUNS)]
    yield "two identical variants are tied", f"{sum(a and b for a, b, _ in flags)} of {RUNS}"
    yield "one with 3% more work is told apart", f"{sum(not slower for _, _, slower in flags)} of {RUNS}"


def nsight_compute_us(program: str, cache: str, *arguments: str) -> dict[tuple[str, str], float]:
    """The median time of the launches in `warpsweep run`, by kernel and by groups along x."""
    profiler = ["ncu", "--csv", "--print-units", "base", "--clock-control", "none", "--target-processes", "all"]
    profiler += ["--cache-control", "all" if cache == "cold" else "none", "-k", "regex:^(spin|copy|stencil)$"]
    with tempfile.TemporaryDirectory() as folder:
        ours = ["run", *arguments, "--device", "cuda", "--no-explain", "--out", folder]
        text = output_of(*profiler, "--metrics", "gpu__time_duration.sum", program, *ours)
    times_us = defaultdict(list)
    for record in csv.DictReader(line for line in text.splitlines() if line.startswith('"')):
        groups = record["Grid Size"].strip("(").split(",")[0]
        times_us[record["Kernel Name"], groups].append(float(record["Metric Value"].replace(",", "")) / 1000)
    return {key: statistics.median(values) for key, values in times_us.items()}


def exactness(program: str) -> Iterator[Line]:
    for cache in ("cold", "warm"):
        reference_us = nsight_compute_us(
            program, cache, str(HERE / "timing.json"), "--cache", cache, "--set", "single=1"
        )
        flags = ("--device", "cuda,opencl", "--cache", cache, "--samples", "30", "--no-explain")
        rows = sweep(program, str(HERE / "timing.json"), *flags)["rows"]
        for pair in zip(rows[: len(rows) // 2], rows[len(rows) // 2 :], strict=True):
            kind = pair[0]["problem"]["kind"]
            theirs_us = reference_us[kind, pair[0]["groups"]]
            ours = [f"{row['median_us']:.2f} ({row['median_us'] - theirs_us:+.2f})" for row in pair]
            yield kind, cache, f"{theirs_us:.2f}", *ours


def stamps(program: str) -> Iterator[Line]:
    flags = (str(HERE / "timing.json"), "--set", "kind=spin", "--device", "cuda", "--samples", "30", "--no-explain")
    for rows in zip(*(sweep(program, *flags, "--timing", each)["rows"] for each in ("events", "kernel")), strict=True):
        yield str(rows[0]["problem"]["us"]), *(f"{row['median_us']:.2f}" for row in rows)


def energy(program: str) -> Iterator[Line]:
    """Five runs of each."""
    for kind in ("spin", "copy"):
        flags = ("--set", f"kind={kind}", "--set", "us=100", "--device", "cuda", "--no-explain", "--energy")
        runs = [sweep(program, str(HERE / "timing.json"), *flags) for _ in range(5)]
        joules = [run["rows"][0]["energy_j"] for run in runs]
        middle = statistics.median(joules)
        spread = max(abs(each / middle - 1) for each in joules)
        each_s = statistics.median(run["wall_s"]["energy"] for run in runs)
        yield kind, f"{middle * 1000:.1f}", f"{runs[0]['rows'][0]['watts']:.0f}", f"{spread:.1%}", f"{each_s:.2f} s"


def beside_nvbench(program: str) -> Iterator[Line]:
    variant = (STENCIL, "--work-group", "128", "--set", "rows=4")
    row = sweep(program, *variant, "--device", "cuda", "--samples", "100")["rows"][0]
    yield "warpsweep", f"{row['median_us']:.1f}"
    yield "Nsight Compute", f"{nsight_compute_us(program, 'cold', *variant).popitem()[1]:.1f}"
    if find_spec("cuda.bench"):
        table = output_of(sys.executable, HERE / "peer_nvbench.py", "--quiet", "--timeout", "1", "--csv", "stdout")
        yield "nvbench", f"{float(next(csv.DictReader(table.splitlines()))['GPU Time (sec)']) * 1e6:.1f}"


def scale(program: str) -> Iterator[Line]:
    config = HERE / "space.json"
    start_s = time.perf_counter()
    count = json_of(program, "run", config, "--set", "side=100", "--set", "layers=1000", "--dry-run", "--json")
    yield f"`--dry-run` finds {count['variants']} among 10^7", f"{time.perf_counter() - start_s:.2f} s"
    for layers in (20, 200):
        with tempfile.TemporaryDirectory() as folder:
            start_s = time.perf_counter()
            command = [program, "run", str(config), "--set", f"layers={layers}", "--out", folder]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            each_ms = (time.perf_counter() - start_s) * 1000 / (50 * layers)
            yield f"a sweep of {50 * layers}", f"{each_ms:.2f} ms a variant"


def main() -> None:
    parts = {
        "speed": (
            speed,
            ["stencil84.json, whole process", "warpsweep, verified", "Kernel Tuner, unverified", "faster"],
        ),
        "explaining": (explaining, ["stencil84.json", "with `--no-explain`", "explained", "added"]),
        "repeatability": (repeatability, ["over repeated runs", "measured"]),
        "exactness": (exactness, ["kernel", "cache", "Nsight Compute, µs", "CUDA, µs", "OpenCL, µs"]),
        "stamps": (stamps, ["a spin of, µs", "by events", "by `--timing kernel`"]),
        "energy": (energy, ["100 µs of", "mJ", "W", "the farthest of five runs", "a variant takes"]),
        "scale": (scale, ["variants", "time"]),
        "stencil": (beside_nvbench, ["the stencil at 128 threads and 4 rows, cold", "µs"]),
    }
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    program = str(Path(arguments.warpsweep).resolve())
    print(json_of(program, "devices", "--json")["devices"][0]["name"])
    for name in arguments.only or parts:
        measure, header = parts[name]
        print()
        print_table(header, measure(program))


if __name__ == "__main__":
    main()
