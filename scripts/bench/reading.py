#!/usr/bin/env python3
"""Measures the time and the memory that `report` takes for a large result. Needs no GPU."""

import gzip
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Json, argument_parser, print_table

MODEL = ROOT / "results/reference/h200/cuda/results.json"


def compact(document: Json) -> str:
    return json.dumps(document, separators=(",", ":"))


def write_results(folder: Path, count: int) -> None:
    """One problem with `count` variants, as a finished result and as a journal."""
    setup = json.loads(MODEL.read_text())
    model = setup.pop("rows")[0]
    verdict = setup.pop("verdicts")[0] | {"best": 0, "tied": []}
    (folder / "journal").mkdir()
    with (folder / "results.json").open("w") as whole, (folder / "journal/journal.jsonl").open("w") as journal:
        whole.write(compact(setup | {"verdicts": [verdict]}).removesuffix("}") + ',"rows":[')
        journal.write(compact(setup | {"complete": False}) + "\n")
        for index in range(count):
            times = {"samples_us": [round(sample + index / 100, 3) for sample in model["samples_us"][:7]]}
            times["median_us"] = sorted(times["samples_us"])[3]
            row = model | times | {"variant": index, "parameters": {"a": index // 500, "b": index % 500}}
            whole.write(("," if index else "") + compact(row | {"fastest": index == 0}) + "\n")
            journal.write(compact({"row": row}) + "\n")
        whole.write("]}\n")
    with (folder / "results.json").open("rb") as plain, gzip.open(folder / "results.json.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)


def measurements(program: str, folder: Path) -> Iterator[tuple[str, ...]]:
    for name in ("results.json", "results.json.gz", "journal/journal.jsonl"):
        size_bytes = (folder / name.removesuffix(".gz")).stat().st_size
        command = [program, "report", str(folder / name)]
        start_s = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status != 0:
            raise subprocess.CalledProcessError(status, command)
        peak_bytes = usage.ru_maxrss * 1024
        yield (
            f"`{Path(name).name}`",
            f"{size_bytes / 1e6:.0f} MB",
            f"{time.perf_counter() - start_s:.1f} s",
            f"{usage.ru_utime + usage.ru_stime:.1f} s",
            f"{peak_bytes / 1e6:.0f} MB, {peak_bytes / size_bytes:.1f}×",
        )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_results(Path(folder), arguments.rows)
        header = [f"{arguments.rows} rows in", "unpacked", "time", "CPU time", "peak memory"]
        print_table(header, measurements(arguments.warpsweep, Path(folder)))


if __name__ == "__main__":
    main()
