#!/usr/bin/env python3
"""Prints Nsight Compute's counters for the first launch of each kernel of a config, as JSON.

The labels of the corpus in causes/ rest on these. Each kernel takes a second or two.
"""

import csv
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import argument_parser, output_of

Counters = dict[str, float]

OF_PEAK = ".avg.pct_of_peak_sustained_elapsed"
# By the words with which a reason names that part of the card.
SHARES = {
    "DRAM": "gpu__dram_throughput",
    "L2 cache": "lts__throughput",
    "L1 cache": "l1tex__data_pipe_lsu_wavefronts",
    "constant cache": "idc__request_cycles_active",
    "issuing": "sm__issue_active",
    "fp32": "sm__pipe_fma_cycles_active",
    "fp16": "sm__pipe_fma_cycles_active",
    "fp64": "sm__pipe_fp64_cycles_active",
    "multipliers": "sm__pipe_fmaheavy_cycles_active",
    "logic": "sm__pipe_alu_cycles_active",
    "special functions": "sm__inst_executed_pipe_xu",
    "tensor": "sm__pipe_tensor_cycles_active",
}
SHARE_METRICS = sorted({name + OF_PEAK for name in SHARES.values()})
STALLS = ["barrier", "lg_throttle", "long_scoreboard", "math_pipe_throttle", "mio_throttle", "short_scoreboard", "wait"]


def stall_metric(reason: str) -> str:
    return f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio"


CAUSE_METRICS = [
    "gpu__time_duration.sum",
    "sm__cycles_active.avg",
    "sm__cycles_elapsed.max",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    "smsp__thread_inst_executed_per_inst_executed.ratio",
    "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    *(
        f"l1tex__t_{what}_pipe_lsu_mem_{space}_op_{operation}.sum"
        for what in ("sectors", "requests")
        for space in ("global", "local")
        for operation in ("ld", "st")
    ),
    *map(stall_metric, STALLS),
]


def profile(program: str, configs: Sequence[Path], metrics: Sequence[str]) -> dict[str, Counters]:
    """By symbol, in the order of the launches. warpsweep's own kernels, ws_*, are left out."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "counters.csv")
        profiler = ["ncu", "--csv", "--print-units", "base", "--log-file", str(log), "--metrics", ",".join(metrics)]
        profiler += ["--target-processes", "all", "--clock-control", "none", "--cache-control", "all"]
        profiler += ["--kernel-name-base", "mangled", "--print-kernel-base", "mangled"]
        profiler += ["--kernel-id", "::regex:^([^w]|w[^s]).*:1"]
        ours = ["--device", "cuda", "--no-explain", "--final-time", "0", "--out", f"{folder}/out"]
        output_of(*profiler, program, "run", *configs, *ours)
        counters: dict[str, Counters] = {}
        for record in csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')):
            value = float(record["Metric Value"].replace(",", ""))
            counters.setdefault(record["Kernel Name"], {})[record["Metric Name"]] = value
    return counters


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("config", type=Path)
    options = parser.parse_args()
    print(json.dumps(profile(options.warpsweep, [options.config], SHARE_METRICS + CAUSE_METRICS), indent=1))
