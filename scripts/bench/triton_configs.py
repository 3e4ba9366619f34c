#!/usr/bin/env python3
"""`tune` beside triton.autotune, from empty caches, on the two kernels of triton_product.py.

Neither side's time has Python's start or the making of the data. Ours runs from the end of the program's own work to
the end of the sweep's final, which is when it has a verified winner. Finding that winner's bound, which follows, and
the whole command are timed too.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import argument_parser, print_table

PROGRAM = [sys.executable, "-B", str(Path(__file__).with_name("triton_product.py"))]


def with_caches_in(folder: Path) -> dict[str, str]:
    return os.environ | {"TRITON_CACHE_DIR": str(folder / "triton"), "XDG_CACHE_HOME": str(folder)}


def ask_program(folder: Path, *arguments: str) -> Any:
    return json.loads(subprocess.check_output([*PROGRAM, *arguments], env=with_caches_in(folder)))


def tune(warpsweep: str, name: str, folder: Path) -> tuple[dict[str, int], int, str]:
    """Gives the winner, the number of configs, and the seconds that it took."""
    command = [warpsweep, "tune", "--out", str(folder / "tuned"), "--kernel", f"^{name}$", "--", *PROGRAM, name]
    start = time.time()
    done = subprocess.run(command, env=with_caches_in(folder), capture_output=True, text=True, check=True)
    whole_s = time.time() - start
    work_end = next(float(line) for line in done.stderr.splitlines() if line[:1].isdigit())
    results_file = folder / "tuned/results.json"
    results = json.loads(results_file.read_text())
    configs = sum(row["study"] == f"{name}-configs" for row in results["rows"])
    kernels = json.loads((folder / "tuned/tuning.json").read_text())["kernels"]
    winner = next(each["best_parameters"] for each in kernels if each["name"] == name)
    explained_s = results_file.stat().st_mtime - work_end
    winner_s = explained_s - results["wall_s"]["explain"]
    return winner, configs, f"{winner_s:.1f} ({explained_s:.1f} with its bound, {whole_s:.1f} in all)"


def rows(warpsweep: str) -> Iterator[list[str]]:
    for name in ("product", "softmax"):
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            winner, configs, our_seconds = tune(warpsweep, name, Path(ours))
            peer = ask_program(Path(theirs), name, "autotune")
            for tool, config, count, seconds in (
                ("the program's own", {}, "", ""),
                ("warpsweep", winner, str(configs), our_seconds),
                ("triton.autotune", peer["config"], "36", f"{peer['seconds']:.1f}"),
            ):
                timed = ask_program(Path(theirs), name, json.dumps(config))
                values = " ".join(f"{key}={value}" for key, value in config.items() if key != "num_ctas")
                yield [
                    name,
                    tool,
                    count,
                    seconds,
                    values,
                    f"{timed['time_us']:.1f}",
                    "yes" if timed["is_right"] else "NO",
                ]


if __name__ == "__main__":
    columns = ["kernel", "tuned by", "configs", "seconds", "config", "its time, µs", "right"]
    print_table(columns, rows(argument_parser(__doc__).parse_args().warpsweep))
