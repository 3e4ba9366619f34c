#!/usr/bin/env python3
"""What `tune` and `apply` make of any programs.

Each line of the list is a folder, relative to the list, and the command to run in it. A # starts a comment.
With --build, the constants are tuned too, and a patch is measured in a copy of the folder, beside that. A gain is the
kernel time of a run as it is over that of a run with the patch or under `apply`, with nothing else on the card.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import argument_parser, print_table

TIMINGS = r"(?i)time|elapsed|flop|bandwidth|throughput|perf|speedup|/s\b|/sec|\b[mnu]?s(ec(ond)?s?)?\b"


@dataclass
class Measurement:
    name: str
    alone_s: float
    tune_s: float
    runs: int
    swept_share: float
    predicted: float
    measured: float
    has_same_answers: bool
    levers: str

    def is_quick(self) -> bool:
        return self.tune_s <= 3 * self.alone_s + 15

    def is_as_predicted(self) -> bool:
        return abs(self.measured / self.predicted - 1) <= 0.1

    def cells(self) -> list[str]:
        times = [f"{self.alone_s:.1f}", f"{self.tune_s:.1f}", str(self.runs), f"{self.swept_share:.0%}"]
        answers = "same" if self.has_same_answers else "DIFFERENT"
        return [self.name, *times, f"{self.predicted:.2f}", f"{self.measured:.2f}", answers, self.levers]


def timed(folder: Path, *command: str | Path) -> tuple[subprocess.CompletedProcess[str], float]:
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    return done, time.monotonic() - start


def answers_in(output: str, ignored: str) -> list[str]:
    return sorted(line for line in output.splitlines() if not re.search(ignored, line))


@dataclass
class Tuned:
    folder: Path
    command: list[str]
    out: Path
    tuning: dict[str, Any]
    changed_folder: Path  # With the patch, if that is what `tune` advises.
    alone: subprocess.CompletedProcess[str]
    alone_s: float
    tune_s: float

    def levers(self) -> str:
        changed = [each for each in self.tuning["kernels"] if each["confirmed"]]
        names = {name for each in changed for name in each["best_parameters"] or ["shape"]}
        return " ".join(sorted(names))


def patched_copy(folder: Path, patch: Path, build: str, copy: Path) -> Path:
    shutil.copytree(folder, copy, symlinks=True)
    subprocess.run(["patch", "-p1", "-i", patch], cwd=copy, check=True, capture_output=True)
    subprocess.run(build, shell=True, cwd=copy, check=True, capture_output=True)
    return copy


def tune(options: argparse.Namespace, folder: Path, command: list[str], scratch: Path) -> Tuned | None:
    out = scratch / folder.name
    flags = (["--source", ".", "--build", options.build] if options.build else []) + shlex.split(options.flags)
    # First, since `tune` does not repeat a program that overwrites a file on its command line.
    tuned, tune_s = timed(folder, options.warpsweep, "tune", "--out", out, *flags, "--", *command)
    if not (out / "tuning.json").exists():
        print(f"{folder.name} was not tuned: {tuned.stderr[-500:]}", flush=True)
        return None
    alone, alone_s = timed(folder, *command)
    tuning = json.loads((out / "tuning.json").read_text())
    if options.logs:
        logs = options.logs / folder.name
        logs.mkdir(parents=True, exist_ok=True)
        (logs / "tune").write_text(tuned.stderr + tuned.stdout)
        for name in ("tuning.json", "results.json", "tuning.patch"):
            if (out / name).exists():
                shutil.copy(out / name, logs)
    for data in (*out.glob("*/*.before"), *out.glob("*/*.after")):
        data.unlink()  # Gigabytes for each program, which `apply` does not need.
    changed = folder
    if any(each["needs_patch"] for each in tuning["kernels"]):
        changed = patched_copy(folder, out / "tuning.patch", options.build, folder.with_name(folder.name + "-patched"))
    return Tuned(folder, command, out, tuning, changed, alone, alone_s, tune_s)


def measure(options: argparse.Namespace, tuned: Tuned) -> Measurement:
    def applied(folder: Path, tuning: Path) -> subprocess.CompletedProcess[str]:
        return timed(folder, options.warpsweep, "apply", tuning, "--json", "--", *tuned.command)[0]

    tuning, alone, measured, is_same = tuned.tuning, tuned.alone, 1.0, True
    if tuned.levers():
        nothing = tuned.out / "nothing"
        nothing.mkdir()
        (nothing / "tuning.json").write_text(json.dumps(tuning | {"kernels": []}))
        before, after = applied(tuned.folder, nothing), applied(tuned.changed_folder, tuned.out)
        measured = json.loads(before.stdout)["after_us"] / json.loads(after.stdout)["after_us"]
        # With --json, all that the program prints goes to standard error.
        printed = [line for line in answers_in(after.stderr, options.ignore) if not line.startswith("warpsweep: ")]
        wanted = answers_in(alone.stdout + alone.stderr, options.ignore)
        is_same = printed == wanted and after.returncode == alone.returncode
        if options.logs:
            (options.logs / tuned.folder.name / "alone").write_text(alone.stdout + alone.stderr)
            (options.logs / tuned.folder.name / "apply").write_text(after.stderr + after.stdout)
    if tuned.changed_folder != tuned.folder:
        shutil.rmtree(tuned.changed_folder)
    predicted = tuning["total_us"] / tuning["tuned_total_us"] if tuning["total_us"] > 0 else 1
    return Measurement(
        tuned.folder.name,
        tuned.alone_s,
        tuned.tune_s,
        tuning["runs"],
        tuning["swept_share"],
        predicted,
        measured,
        is_same,
        tuned.levers(),
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--ignore", default=TIMINGS, help="lines of output that are no answers (default: timings)")
    parser.add_argument("--logs", type=Path, help="a folder for all that was printed and found")
    parser.add_argument("--build", help="the command that builds each program anew in its folder, such as 'make -B'")
    parser.add_argument("--flags", default="", help="more flags for tune")
    parser.add_argument("--at-once", type=int, default=1, help="programs to tune at once; they disturb each other")
    options = parser.parse_args()
    lines = filter(None, (shlex.split(line, comments=True) for line in options.list.read_text().splitlines()))
    done: list[Measurement] = []

    def rows(scratch: Path) -> Iterator[list[str]]:
        with ThreadPoolExecutor(options.at_once) as pool:
            all_tuned = pool.map(lambda line: tune(options, options.list.parent / line[0], line[1:], scratch), lines)
        for tuned in filter(None, all_tuned):
            done.append(measure(options, tuned))
            yield done[-1].cells()

    with tempfile.TemporaryDirectory() as scratch:
        columns = ["program", "alone, s", "tune, s", "runs", "swept", "predicted", "measured", "answers", "changed"]
        print_table(columns, rows(Path(scratch)))
    print(f"\nof {len(done)} programs:")
    print(f"{sum(each.swept_share >= 0.9 for each in done)} have 90% of their kernel time swept")
    print(f"{sum(each.has_same_answers for each in done)} print the same answers")
    print(f"{sum(each.is_as_predicted() for each in done)} gain within 10% of the prediction")
    print(f"{sum(each.is_quick() for each in done)} are tuned within three runs and 15 s")
    print(f"{sum(each.measured >= 1.1 and each.predicted > 1 for each in done)} gain 1.1 times or more")
    print(f"the geometric mean of the gains is {statistics.geometric_mean(each.measured for each in done):.2f}")


if __name__ == "__main__":
    main()
