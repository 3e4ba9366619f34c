#!/usr/bin/env python3
"""Plants bugs and right rewrites in the kernels of mutants/, and counts how verification judges them.

A bug is caught as wrong, flagged as not verified, or missed. A rewrite is accepted, unverified, or condemned.
The exit status is 1 if a rewrite is condemned, or if more than 1% of the bugs are missed.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from common import Json, argument_parser, print_table

MUTANTS = Path(__file__).with_name("mutants")
TYPES = {"half": "f16", "bf16": "bf16", "float": "f32", "double": "f64", "int": "i32", "int8": "i8", "uchar": "u8"}
ORIGINAL, FAST_MATH = 0, 1
OUTCOMES = ["caught", "flagged", "missed", "accepted", "unverified", "condemned"]


@dataclass
class Kernel:
    """Its variants are numbered: rewrites upwards from FAST_MATH, and bugs downwards from -1."""

    name: str
    source: str
    config: Json
    changes: dict[int, str]


def argument_of(kind: str, words: list[str]) -> Json:
    argument: Json = {"type": TYPES[words[0]], "name": words[1], "count": words[2]}
    argument["role"] = {"IN": "input", "ANY_IN": "input", "INOUT": "inout", "ANY_INOUT": "inout"}.get(kind, "output")
    if kind in ("IN", "INOUT"):
        return argument | {"fill": {"random": [json.loads(word) for word in words[3:]]}}
    return argument | {"ZEROED": {"fill": "zero"}, "FOLDED": {"reduce": words[-1]}}.get(kind, {})


def kernel_of(head: str, text: str) -> Kernel:
    name, threads = re.findall(r"KERNEL\((\w+), ([^)]+)\)", text)[0]
    changes = {FAST_MATH: "fast_math"}
    for kind, first, step in (("BUG", -1, -1), ("REWRITE", FAST_MATH + 1, 1)):
        for place, change in enumerate(dict.fromkeys(re.findall(rf"\b{kind}\((\w+)\)", text))):
            changes[first + place * step] = change
            text = text.replace(f"{kind}({change})", f"(CHANGE == {first + place * step})")
    buffers = re.findall(r"\b(IN|INOUT|ANY_IN|ANY_INOUT|OUT|ZEROED|FOLDED)\(([^)]+)\)", text)
    config = {
        "name": name,
        "kernel": {"file": f"{name}.cl", "name": name, "include_dirs": [str(MUTANTS)], "options": ["{math}"]},
        "let": {
            "fast": "'--use_fast_math' if device.backend == 'cuda' else '-cl-fast-relaxed-math'",
            "math": f"fast if CHANGE == {FAST_MATH} else '-DPLAIN_MATH'",
        },
        "parameters": {"CHANGE": [ORIGINAL, *changes]},
        "work_group": 64,
        "global_size": threads,
        "cache": "warm",
        "arguments": [argument_of(kind, words.split(", ")) for kind, words in buffers],
    }
    return Kernel(name, head + text, config, changes)


def kernels_in(folder: Path) -> list[Kernel]:
    files = [re.split(r"^(?=KERNEL\()", path.read_text(), flags=re.M) for path in sorted(folder.glob("*.cl"))]
    return [kernel_of(head, text) for head, *texts in files for text in texts]


def study_of(kernel: Kernel, against: str) -> Json:
    if against == "majority":  # Copies of the right variants outvote the bugs.
        parameters = kernel.config["parameters"] | {"copy": [0, 1, 2]}
        return kernel.config | {"parameters": parameters, "constraints": [f"copy == 0 or CHANGE >= {ORIGINAL}"]}
    reference = {"kernel": kernel.name, "parameters": {"CHANGE": ORIGINAL}}
    return kernel.config | {"verify": reference}


def rows_of(command: list[str], kernels: list[Kernel], against: str, folder: Path) -> list[Json]:
    folder.mkdir()
    for kernel in kernels:
        (folder / f"{kernel.name}.cl").write_text(kernel.source)
    (folder / "study.json").write_text(json.dumps({"studies": [study_of(kernel, against) for kernel in kernels]}))
    quick = ["--no-explain", "--final-time", "0", "--json", "--out", str(folder / "out")]
    done = subprocess.run([*command, folder / "study.json", *quick], capture_output=True, check=False)
    results = json.loads(done.stdout)
    if "error" in results:
        sys.exit(results["error"])
    rows: list[Json] = results["rows"]
    return rows


def outcome_of(row: Json) -> str:
    if row["status"] not in ("ok", "wrong_result"):
        sys.exit(f"{row['study']} {row['parameters']}: {row['status']}: {row['message']}")
    is_bug = row["parameters"]["CHANGE"] < ORIGINAL
    if row["status"] != "ok":
        return "caught" if is_bug else "condemned"
    if row["verified"] == "none":
        return "flagged" if is_bug else "unverified"
    return "missed" if is_bug else "accepted"


def judge(command: list[str], kernels: list[Kernel], against: str) -> Counter[str]:
    outcomes: dict[tuple[str, int], str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows_of(command, kernels, against, Path(scratch, "judged")):
            kernel = next(kernel for kernel in kernels if kernel.name == row["study"])
            change, outcome = row["parameters"]["CHANGE"], outcome_of(row)
            if outcome not in ("caught", "accepted"):
                name = kernel.changes.get(change, "original")
                print(f"{kernel.name}, {name}: {outcome}. {row['message'] or row['doubt'] or ''}", file=sys.stderr)
            if outcomes.get((kernel.name, change)) != "condemned" and (change != ORIGINAL or outcome == "condemned"):
                outcomes[kernel.name, change] = outcome
    return Counter(outcomes.values())


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", type=Path, default=MUTANTS, help="a folder of kernels")
    parser.add_argument("--device", default="default")
    parser.add_argument("--against", nargs="+", choices=["reference", "majority"], default=["reference", "majority"])
    parser.add_argument("--kernels", default="", help="a pattern for their names")
    parser.add_argument("--sample", type=int, help="take only so many kernels")
    parser.add_argument("--seed", type=int, default=1, help="for the sample and the inputs")
    options = parser.parse_args()
    kernels = [kernel for kernel in kernels_in(options.set) if re.search(options.kernels, kernel.name)]
    kernels = random.Random(options.seed).sample(kernels, options.sample) if options.sample else kernels
    command = [options.warpsweep, "run", "--seed", str(options.seed)]
    command += [] if options.device == "default" else ["--device", options.device]
    totals = {against: judge(command, kernels, against) for against in options.against}
    print_table(
        ["against", "kernels", *OUTCOMES],
        ([against, str(len(kernels)), *(str(counts[name]) for name in OUTCOMES)] for against, counts in totals.items()),
    )
    return any(
        counts["condemned"] or 99 * counts["missed"] > counts["caught"] + counts["flagged"]
        for counts in totals.values()
    )


if __name__ == "__main__":
    sys.exit(main())
