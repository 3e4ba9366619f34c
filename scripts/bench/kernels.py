#!/usr/bin/env python3
"""Measures the studies' best kernels beside NVIDIA's libraries and clpeak on one card, and prints a Markdown table."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from common import Json, argument_parser, json_of, output_of, print_table, sweep

BACKENDS = ("cuda", "opencl")
SIZES = {"stream": 2**28, "transpose": 8192, "gemm": 4096, "histogram": 2**30, "bitonic": 2**24, "transfer": 2**24}

# The methods left out here are many times slower than those named, and would only lengthen the run.
SETTINGS = {
    "stream": [f"n={SIZES['stream']}"],
    "transpose": [f"rows={SIZES['transpose']}", "method=padded"],
    "gemm": [f"n={SIZES['gemm']}", "method=double_buffered"],
    "tensor": [f"n={SIZES['gemm']}"],
    "reduce": [f"n={SIZES['stream']}", "method=tree,shuffle"],
    "histogram": [f"n={SIZES['histogram']}", "data=uniform", "method=private_copies"],
    "bitonic": [f"n={SIZES['bitonic']}", "method=merge_path"],
    "transfer/copy": [f"n={SIZES['transfer']}", "host=pinned"],
}


@dataclass
class Race:
    """The same work, timed in a study and in peers.cu."""

    work: str
    study: str
    peer: str
    peer_key: str
    problem_value: str | None = None


RACES = [
    Race("copy, 2^28 floats", "stream", "`cudaMemcpy`", "copy", "copy"),
    Race("transpose, 8192²", "transpose", "cuBLAS geam", "transpose"),
    Race("fp32 product, 4096³", "gemm", "cuBLAS SGEMM", "gemm"),
    Race("bf16 product, 4096³", "tensor", "cuBLAS GemmEx", "tensor"),
    Race("sum, 2^28 integers", "reduce", "CUB", "cub_sum"),
    Race("sum, 2^28 integers", "reduce", "Thrust", "thrust_sum"),
    Race("histogram, 2^30 random bytes", "histogram", "CUB", "histogram"),
    Race("sort, 2^24 keys", "bitonic", "CUB merge sort", "merge_sort"),
    Race("64 MiB pinned, to the device", "transfer/copy", "`cudaMemcpyAsync`", "to_device", "to_device"),
    Race("64 MiB pinned, to the host", "transfer/copy", "`cudaMemcpyAsync`", "to_host", "to_host"),
]


def run_peers(nvcc: str, folder: Path) -> Json:
    sizes = [f"-D{study.upper()}_N={size}" for study, size in SIZES.items()]
    source = Path(__file__).with_name("peers.cu")
    output_of(nvcc, "-O2", "-std=c++17", "-arch=native", *sizes, source, "-lcublas", "-o", folder / "peers")
    return json_of(folder / "peers")


def run_clpeak(clpeak: str, platform: str | None, card: str, folder: Path) -> dict[str, float]:
    """Each test's best rate over the vector widths."""
    report = folder / "clpeak.xml"
    tests = ["--global-bandwidth", "--compute-sp", "--compute-dp"]
    chosen = ["--platform", platform] if platform else []
    output_of(clpeak, *chosen, *tests, "--use-event-timer", "--enable-xml-dump", "--xml-file", report)
    device = next(device for device in ElementTree.parse(report).iter("device") if device.get("name") == card)
    return {test.tag: max(float(width.text or "") for width in test) for test in device}


def winners(program: str, study: str, backend: str, card: str) -> list[Json]:
    """The best row of each problem."""
    if study == "tensor" and backend != "cuda":
        return []
    settings = [word for setting in SETTINGS[study] for word in ("--set", setting)]
    results = sweep(program, study, "--device", backend, "--no-explain", *settings)
    rows: list[Json] = [results["rows"][verdict["best"]] for verdict in results["verdicts"]]
    if {row["device_name"] for row in rows} != {card}:
        raise SystemExit(f"{study} did not run on the peers' card, {card}, through {backend}")
    return rows


def time_row(race: Race, peer_us: float, best: list[list[Json]]) -> list[str]:
    times_us = [
        next(row["median_us"] for row in rows if race.problem_value in (None, *row["problem"].values()))
        for rows in best
        if rows
    ]
    cells = [f"{time_us:.1f} µs, **{peer_us / time_us:.3f}**" for time_us in times_us]
    return [race.work, f"{race.peer}, {peer_us:.1f} µs", *cells, *[""] * (len(best) - len(cells))]


def rate_row(work: str, unit: str, clpeak_rate: float, rates: list[float]) -> list[str]:
    cells = [f"{rate:.0f} {unit}, **{rate / clpeak_rate:.3f}**" for rate in rates]
    return [work, f"clpeak, {clpeak_rate:.0f} {unit}", *cells]


def probe_rows(program: str, clpeak: dict[str, float]) -> Iterator[list[str]]:
    probes = [json_of(program, "probe", "--device", backend, "--json")["figures"] for backend in BACKENDS]
    figures = [{figure["name"]: figure["value"] for figure in probe} for probe in probes]
    for name, test in (("fp32", "single_precision_compute"), ("fp64", "double_precision_compute")):
        yield rate_row(f"`probe`, {name}", "GFLOP/s", clpeak[test], [figure[name] for figure in figures])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--nvcc", default="nvcc", help="CUDA's compiler")
    parser.add_argument("--clpeak", default="clpeak", help="clpeak's program")
    parser.add_argument("--clpeak-platform", help="the card's OpenCL platform number; saves clpeak minutes on a CPU")
    parser.add_argument("--only", choices=SETTINGS, action="append", help="race just this study, and skip clpeak")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        peers = run_peers(options.nvcc, Path(folder))
        card = peers["card"]
        clpeak = {} if options.only else run_clpeak(options.clpeak, options.clpeak_platform, card, Path(folder))
    studies = options.only or SETTINGS
    best = {study: [winners(options.warpsweep, study, backend, card) for backend in BACKENDS] for study in studies}

    table = [
        time_row(race, peers["median_us"][race.peer_key], best[race.study]) for race in RACES if race.study in best
    ]
    if clpeak:
        stream_rates = [max(row["gb_per_s"] for row in rows) for rows in best["stream"]]
        table.insert(0, rate_row("`stream`'s best rate", "GB/s", clpeak["global_memory_bandwidth"], stream_rates))
        table += probe_rows(options.warpsweep, clpeak)
    print(f"{card}. A ratio is warpsweep's speed over the peer's.\n")
    print_table(["work", "peer", "through CUDA", "through OpenCL"], table)


if __name__ == "__main__":
    main()
