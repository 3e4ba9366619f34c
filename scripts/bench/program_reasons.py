#!/usr/bin/env python3
"""The reasons that `tune` gives a program's costliest kernels, beside what Nsight Compute counts on the same launches.

Nsight Compute agrees with a share if its own is within 15 points, with `latency` if no part is 70% busy and the warps
mostly wait for results, and with `tail` if the units are idle for a quarter of the time.
"""

import re
import sys
import tempfile
from pathlib import Path

import nsight
from common import Json, argument_parser, json_of, print_table

TRAINING = [sys.executable, str(Path(__file__).with_name("training_step.py"))]
WAITS_FOR_RESULTS = {"long_scoreboard", "short_scoreboard", "wait"}


def cells_of(kernel: Json, row: Json, counters: nsight.Counters) -> list[str]:
    shares = {words: counters[name + nsight.OF_PEAK] for words, name in nsight.SHARES.items()}
    busiest = max(shares, key=shares.__getitem__)
    stall = max(nsight.STALLS, key=lambda reason: counters[nsight.stall_metric(reason)])
    active = counters["sm__cycles_active.avg"] / counters["sm__cycles_elapsed.max"]
    reason = (row["explanation"] or "").split("; it also")[0].replace("about all", "99%")
    part, share = next((words for words in shares if words in reason), None), re.search(r"([\d.]+)%", reason)
    if row["bound"] == "latency":
        agrees = shares[busiest] < 70 and stall in WAITS_FOR_RESULTS
    elif row["bound"] == "tail":
        agrees = active <= 0.75
    else:
        agrees = part is not None and share is not None and abs(float(share[1]) - shares[part]) <= 15
    theirs = f"{busiest} {shares[busiest]:.0f}%, units active {active:.0%}, most stalls {stall}"
    return [kernel["name"], row["bound"], reason, theirs, "yes" if agrees else "no"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--kernels", type=int, default=10)
    parser.add_argument("--out", type=Path, help="keep the tuning there")
    parser.add_argument("command", nargs="*", default=TRAINING, help="default: training a transformer in PyTorch")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch, "tuned")
        flags = ["--runs", "2", "--cache", "cold", "--save-evidence", "--out", str(out), "--json"]
        tuning = json_of(options.warpsweep, "tune", *flags, "--", *options.command)
        rows = json_of(options.warpsweep, "report", out, "--json")["rows"]
        kernels = [each for each in tuning["kernels"] if each["row"] is not None][: options.kernels]
        configs = [Path(each["config"]) for each in kernels]
        profiles = nsight.profile(options.warpsweep, configs, nsight.SHARE_METRICS + nsight.CAUSE_METRICS)
    own_rows = [next(row for row in rows if row["study"] == each["name"] and row["baseline"]) for each in kernels]
    header = ["kernel", "bound", "reason", "Nsight Compute", "agrees"]
    print_table(header, map(cells_of, kernels, own_rows, profiles.values()))


if __name__ == "__main__":
    main()
