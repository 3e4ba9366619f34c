#!/usr/bin/env python3
"""What `tune` and `apply` make of any programs.

Each line of the list is a folder, relative to the list, and the command to run in it. A # starts a comment.
With --build, the constants are tuned too, and a patch is measured in a copy of the folder, beside that.
"""

import json
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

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

    def is_quick(self) -> bool:
        return self.tune_s <= 3 * self.alone_s + 15

    def is_as_predicted(self) -> bool:
        return abs(self.measured / self.predicted - 1) <= 0.1

    def cells(self) -> list[str]:
        times = [f"{self.alone_s:.1f}", f"{self.tune_s:.1f}", str(self.runs), f"{self.swept_share:.0%}"]
        answers = "same" if self.has_same_answers else "DIFFERENT"
        return [self.name, *times, f"{self.predicted:.2f}", f"{self.measured:.2f}", answers]


def timed(folder: Path, *command: str | Path) -> tuple[subprocess.CompletedProcess[str], float]:
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    return done, time.monotonic() - start


def answers_in(output: str, ignored: str) -> list[str]:
    return sorted(line for line in output.splitlines() if not re.search(ignored, line))


@contextmanager
def patched(folder: Path, patch: Path, build: str | None) -> Iterator[Path]:
    if not build or not patch.exists():
        yield folder
        return
    with tempfile.TemporaryDirectory(dir=folder.parent) as copy:
        shutil.copytree(folder, copy, symlinks=True, dirs_exist_ok=True)
        subprocess.run(["patch", "-p1", "-i", patch], cwd=copy, check=True, capture_output=True)
        subprocess.run(build, shell=True, cwd=copy, check=True, capture_output=True)
        yield Path(copy)


def measure(
    warpsweep: str, folder: Path, command: list[str], ignored: str, logs: Path | None, build: str | None
) -> Measurement:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "tuned")
        # First, since `tune` does not repeat a program that overwrites a file on its command line.
        source = ["--source", ".", "--build", build] if build else []
        tuned, tune_s = timed(folder, warpsweep, "tune", "--out", out, *source, "--", *command)
        alone, alone_s = timed(folder, *command)
        with patched(folder, out / "tuning.patch", build) as changed:
            applied, _ = timed(changed, warpsweep, "apply", out, "--json", "--", *command)
        if not (out / "tuning.json").exists():
            raise SystemExit(f"{folder}: {tuned.stderr}")
        tuning = json.loads((out / "tuning.json").read_text())
        if logs:
            texts = {
                "tune": tuned.stderr + tuned.stdout,
                "alone": alone.stdout,
                "apply": applied.stderr + applied.stdout,
            }
            texts |= {path.name: path.read_text() for path in out.glob("*.json") if path.stem in ("tuning", "results")}
            (logs / folder.name).mkdir(parents=True, exist_ok=True)
            for name, text in texts.items():
                (logs / folder.name / name).write_text(text)
    # With --json, all that the program prints goes to standard error.
    printed = [line for line in answers_in(applied.stderr, ignored) if not line.startswith("warpsweep: ")]
    is_same = printed == answers_in(f"{alone.stdout}{alone.stderr}", ignored) and applied.returncode == alone.returncode
    after_us = tuning["tuned_total_us"], json.loads(applied.stdout)["after_us"]
    predicted, measured = (tuning["total_us"] / time_us if time_us > 0 else 1 for time_us in after_us)
    return Measurement(
        folder.name, alone_s, tune_s, tuning["runs"], tuning["swept_share"], predicted, measured, is_same
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--ignore", default=TIMINGS, help="lines of output that are no answers (default: timings)")
    parser.add_argument("--logs", type=Path, help="a folder for all that was printed and found")
    parser.add_argument("--build", help="the command that builds each program anew in its folder, such as 'make -B'")
    options = parser.parse_args()
    lines = filter(None, (shlex.split(line, comments=True) for line in options.list.read_text().splitlines()))
    done: list[Measurement] = []

    def rows() -> Iterator[list[str]]:
        for folder, *command in lines:
            place = options.list.parent / folder
            done.append(measure(options.warpsweep, place, command, options.ignore, options.logs, options.build))
            yield done[-1].cells()

    print_table(["program", "alone, s", "tune, s", "runs", "swept", "predicted", "under apply", "answers"], rows())
    print(f"\nof {len(done)} programs:")
    print(f"{sum(each.swept_share >= 0.9 for each in done)} have 90% of their kernel time swept")
    print(f"{sum(each.has_same_answers for each in done)} print the same answers under apply")
    print(f"{sum(each.is_as_predicted() for each in done)} gain within 10% of the prediction")
    print(f"{sum(each.is_quick() for each in done)} are tuned within three runs and 15 s")
    print(f"{sum(each.measured >= 1.1 and each.predicted > 1 for each in done)} gain 1.1 times or more")
    print(f"the geometric mean of the gains is {statistics.geometric_mean(each.measured for each in done):.2f}")


if __name__ == "__main__":
    main()
