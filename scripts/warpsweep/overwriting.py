"""Finds the outputs that a kernel only writes. Those need no fill, so the program can mark their unwritten elements.

A failure on markers does not tell an unwritten element from one that is added to. So such a variant runs again on other
fills, to see whether they change what it writes.
"""

import io
import json
import tempfile
from collections.abc import Collection, Iterator
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from .arrays import CHUNK_BYTES, INFINITY_BITS, bytes_of, scalar_of, write
from .program import Json, flags_for, json_of, plain

TRIAL_SECONDS = 10
MOST_SUSPECTS = 8
ATOMICS_RTOL = 1e-3
SHARED_FLAGS = (
    "device",
    "set",
    "work_group",
    "memory",
    "seed",
    "timeout",
    "compile_timeout",
    "jobs",
    "no_compile_cache",
)
QUICK_FLAGS = {"no_explain": True, "final_time": 0, "cache": "warm"}
LARGEST_FLOAT_BITS = INFINITY_BITS | {"f8e4m3": 0x7E}


def without_fills(study: Json, names: Collection[str]) -> Json:
    def marked(argument: Json) -> Json:
        return {key: item for key, item in argument.items() if key != "fill"} | {"role": "output"}

    return study | {"arguments": [marked(each) if each["name"] in names else each for each in study["arguments"]]}


def trial(study: Json, flags: Json, out: Path) -> list[Json]:
    with redirect_stderr(io.StringIO()):  # The sweep itself gives the same warnings.
        words = flags_for(flags | QUICK_FLAGS | {"out": out})
        rows: list[Json] = json_of("run", "-", *words, given=json.dumps(study, default=plain))["rows"]
    return rows


def code_key(row: Json) -> str:
    return json.dumps([row[key] for key in ("device", "problem", "parameters", "memory")])


def variant_key(row: Json) -> tuple[str, str]:
    return code_key(row), row["work_group"]


def suspects_in(study: Json, names: list[str], flags: Json, folder: Path) -> list[Json]:
    """The variants that may read these outputs, in one shape each."""
    marked = trial(without_fills(study, names), flags, folder / "marked")
    ran = [row for row in marked if row["status"] not in ("skipped", "compile_error")]
    suspects = [row for row in ran if row["status"] != "ok" or row["verified"] == "none"]
    if suspects:
        failed = {variant_key(row) for row in trial(study, flags, folder / "filled") if row["status"] != "ok"}
        suspects = [row for row in suspects if variant_key(row) not in failed]
    # Variants may agree on an answer that the markers changed, as a maximum drops a NaN. And where all are wrong, the
    # messages should be about the caller's values.
    if not any(row["status"] == "ok" and row["verified"] == "reference" for row in ran):
        suspects += sorted(ran, key=lambda row: row["status"] != "ok")[:1]
    return list({code_key(row): row for row in suspects}.values())[:MOST_SUSPECTS]


def outputs_of(row: Json, study: Json, flags: Json, out: Path) -> dict[str, Path]:
    """Runs one variant, and gives its outputs' files, or none if it fails."""
    axes = {name: value for name, value in (row["problem"] | row["parameters"]).items() if value is not None}
    alone: Json = {key: item for key, item in study.items() if key != "baseline"} | {"verify": False}
    if "rivals" in study:  # No flag picks a rival, and the others' parameters are empty in its rows.
        alone |= alone.pop("rivals")[axes.pop("rival")]
        axes = {name: value for name, value in axes.items() if value != ""}
    variant = {
        "device": row["device"],
        "set": {name: repr(value) for name, value in axes.items()},
        "work_group": row["work_group"],
        "memory": row["memory"] if "memory" in study or flags.get("memory") else None,
    }
    passed = [each for each in trial(alone, flags | variant | {"save_outputs": True}, out) if each["status"] == "ok"]
    names = [each["name"] for each in study["arguments"] if each.get("role") in ("output", "inout")]
    files = {name: out / each["outputs"] / f"{name}.npy" for each in passed[:1] for name in names}
    return {name: file for name, file in files.items() if file.exists()}


def chunks_in(path: Path, dtype: Any = None) -> Iterator[Any]:
    """Of a .npy file, or of raw values. They are read, since mapped pages would count as memory."""
    import numpy as np

    header = np.load(path, mmap_mode="r") if path.suffix == ".npy" else None
    with path.open("rb") as file:
        file.seek(0 if header is None else header.offset)
        while chunk := file.read(CHUNK_BYTES):
            yield np.frombuffer(chunk, header.dtype if header is not None and dtype is None else dtype)


def extreme_bits(scalar: str) -> tuple[int, int]:
    """The lowest and the highest value. One of them gets past any minimum or maximum."""
    sign = 1 << (8 * bytes_of(scalar) - 1)
    if scalar in LARGEST_FLOAT_BITS:
        return sign | LARGEST_FLOAT_BITS[scalar], LARGEST_FLOAT_BITS[scalar]
    return (sign, sign - 1) if scalar[0] == "i" else (0, 2 * sign - 1)


def writes_the_same(given: Path, usual: Path, other: Path, other_fill: Any) -> bool:
    """Each element is the same in both runs, or holds its fill in both."""
    chunks = zip(*(chunks_in(path, other_fill.dtype) for path in (given, usual, other)), strict=False)
    return all(((first == second) | ((first == fill) & (second == other_fill))).all() for fill, first, second in chunks)


def are_close(usual: Path, other: Path) -> bool:
    import numpy as np

    with np.errstate(all="ignore"):
        return all(
            np.allclose(first, second, ATOMICS_RTOL, 0, equal_nan=True)
            if first.dtype.kind == "f"
            else np.array_equal(first, second)
            for first, second in zip(chunks_in(usual), chunks_in(other), strict=False)
        )


def is_read(name: str, usual: dict[str, Path], row: Json, study: Json, flags: Json) -> bool:
    """Whether another fill of this output changes what the variant writes, there or in any other."""
    import numpy as np

    argument = next(each for each in study["arguments"] if each["name"] == name)
    given, scalar = Path(argument["fill"]["file"]), scalar_of(argument["type"])
    for bits in extreme_bits(scalar):
        fill = np.array(bits, f"u{bytes_of(scalar)}")
        with tempfile.TemporaryDirectory(prefix="warpsweep-") as scratch:
            path = Path(scratch, "fill.bin")
            write(path, (fill.tobytes() * len(chunk) for chunk in chunks_in(given, fill.dtype)))
            refilled = [each | {"fill": {"file": path}} if each is argument else each for each in study["arguments"]]
            other = outputs_of(row, study | {"arguments": refilled}, flags, Path(scratch, "out"))
            if other.keys() != usual.keys() or not writes_the_same(given, usual[name], other[name], fill):
                return True
            if not all(are_close(usual[key], other[key]) for key in usual if key != name):
                return True
    return False


def only_written(study: Json, names: list[str], flags: Json) -> list[str]:
    """Those of the named outputs that no variant is seen to read."""
    if not names or study.get("verify") is False or any(flags.get(key) for key in ("check", "replay", "dry_run")):
        return []
    shared = {key: flags.get(key) for key in SHARED_FLAGS}
    seconds = min(float(flags.get("time_budget") or TRIAL_SECONDS), TRIAL_SECONDS)
    with tempfile.TemporaryDirectory(prefix="warpsweep-") as scratch:
        suspects = suspects_in(
            study, names, shared | {"budget": flags.get("budget"), "time_budget": seconds}, Path(scratch)
        )
    for row in suspects:
        with tempfile.TemporaryDirectory(prefix="warpsweep-") as scratch:
            usual = outputs_of(row, study, shared, Path(scratch))
            names = [name for name in names if not (name in usual and is_read(name, usual, row, study, shared))]
        if not names:
            break
    return names
