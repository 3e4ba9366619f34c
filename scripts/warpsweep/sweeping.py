"""`run` and `sweep`."""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .arrays import CHUNK_BYTES, argument_for, data_file, is_array, padding_of, save_expected
from .overwriting import only_written, without_fills
from .program import Error, Json, flags_for, json_of, plain, shapes_in
from .result import Result

Study = str | os.PathLike[str] | Json
Expected = Mapping[int | str, Any] | Callable[..., Any]
ENDINGS = {"__global__": ".cu", "#version": ".comp"}


def run(study: Study | None = None, *, progress: bool | None = None, **flags: object) -> Result:
    """Sweeps a config's path, a built-in study's name or a dict. The keywords are the flags of `warpsweep run`."""
    if flags.get("dry_run"):
        raise Error("a dry run gives no result; use the command 'warpsweep run --dry-run'")
    scratch = None if flags.get("out") else tempfile.TemporaryDirectory(prefix="warpsweep-")
    out = Path(scratch.name if scratch else str(flags["out"]))
    given = json.dumps(study, default=plain) if isinstance(study, dict) else ""
    names = [] if study is None else ["-" if given else str(study)]
    if progress is None:
        progress = sys.stderr.isatty() or "ipykernel" in sys.modules
    return Result(
        out, json_of("run", *names, *flags_for(flags | {"out": out}), given=given, progress=progress), scratch
    )


def array_named(key: int | str, values: Json) -> str:
    name = key if isinstance(key, str) else dict(enumerate(values)).get(key, "")
    if not is_array(values.get(name)):
        raise Error(f"the output {key!r} is no array among the arguments")
    return name


def arguments_by_name(arguments: Sequence[Any] | Mapping[str, Any]) -> Json:
    given = arguments.items() if isinstance(arguments, Mapping) else ((f"arg{i}", a) for i, a in enumerate(arguments))
    pairs = [(each.get("name", key) if isinstance(each, dict) else key, each) for key, each in given]
    if len(dict(pairs)) < len(pairs):
        raise Error("two arguments have the same name")
    return dict(pairs)


def outputs_among(listed: Json, values: Json) -> list[str]:
    """Those whose role says so, or else the first array."""
    declared = [key for key, each in listed.items() if each.get("role") in ("output", "inout")]
    return declared or [key for key in values if is_array(values[key]) and "role" not in listed[key]][:1]


def expected_by_name(expected: Expected, values: Json, outputs: list[str]) -> Json:
    """A function gets the arguments. One array stands for the first output."""
    answers = expected(*values.values()) if callable(expected) else expected
    return {
        array_named(key, values): answer(*values.values()) if callable(answer) else answer
        for key, answer in (answers if isinstance(answers, Mapping) else dict.fromkeys(outputs[:1], answers)).items()
    }


def may_lose_fill(given: Any, array: Any, argument: Json) -> bool:
    """Not where the caller chose the fill, nor where a right kernel leaves places unwritten."""
    keys = given if isinstance(given, dict) else {}
    if not is_array(array) or argument.get("role") not in ("output", "inout") or keys.get("role") == "inout":
        return False
    return not keys.keys() & {"fill", "order", "reduce"} and not padding_of(array)


def digest_of(path: Path) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
    return digest.digest()


def with_inputs_kept(study: Json, folder: Path, out: Path) -> Json:
    """Copies them to a folder that is named after their contents, so that the same call can resume."""
    digest = hashlib.sha256()
    for file in sorted(folder.iterdir()):
        digest.update(file.name.encode() + digest_of(file))
    kept = out.resolve() / "inputs" / digest.hexdigest()[:16]
    try:
        if not kept.exists():
            Path(shutil.copytree(folder, kept.with_suffix(".part"), dirs_exist_ok=True)).rename(kept)
    except OSError as error:
        raise Error(f"cannot keep the inputs in {out}: {error}", 3) from error
    old, new = (json.dumps(str(path))[1:-1] for path in (folder, kept))
    moved: Json = json.loads(json.dumps(study, default=plain).replace(old, new))
    return moved


def sweep(
    source: str,
    name: str,
    arguments: Sequence[Any] | Mapping[str, Any],
    global_size: object = None,
    *,
    groups: object = None,
    work_group: object = "auto",
    parameters: Mapping[str, object] | None = None,
    expected: Expected | None = None,
    outputs: Sequence[int | str] | int | str = (),
    rtol: float | None = None,
    atol: float | None = None,
    config: Json | None = None,
    **flags: Any,
) -> Result:
    """Sweeps the kernel `name` in CUDA, OpenCL or GLSL text. `config` adds any other keys, and `flags` go to `run`."""
    if not isinstance(source, str):
        raise Error(f"the source must be the kernel's text, not {type(source).__name__}")
    named = arguments_by_name(arguments)
    outputs = [outputs] if isinstance(outputs, int | str) else outputs
    values = {key: each.get("data", each) if isinstance(each, dict) else each for key, each in named.items()}
    with tempfile.TemporaryDirectory(prefix="warpsweep-") as scratch:
        folder = Path(scratch)
        code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", source)
        file = folder / f"kernel{next((end for mark, end in ENDINGS.items() if mark in code), '.cl')}"
        file.write_text(source, "utf-8")
        # Saved first, since a reference function may write to its arguments.
        listed = {key: argument_for(key, each, folder) for key, each in named.items()}
        written = [array_named(key, values) for key in outputs] or outputs_among(listed, values)
        verify: Json = {key: limit for key, limit in (("rtol", rtol), ("atol", atol)) if limit is not None}
        verify = dict((config or {}).get("verify") or {}) | verify
        if expected is not None:
            answers = expected_by_name(expected, values, written)
            written = [*answers, *(written if outputs else ())]
            verify["expected"] = {key: data_file(folder, f"{key}.expected") for key in answers}
            for key, answer in answers.items():
                save_expected(answer, values[key], verify["expected"][key])
        for key in written:
            is_compared = expected is None or key in verify["expected"]
            listed[key].setdefault("role", "inout" if is_compared else "scratch")
        keys = {"global_size": global_size, "groups": groups, "parameters": parameters, "verify": verify or None}
        study = {
            "name": name,
            "arguments": list(listed.values()),
            "work_group": shapes_in(work_group),
            **(config or {}),
        }
        study |= {key: value for key, value in keys.items() if value is not None}
        study["kernel"] = {"file": file, "name": name, "include_dirs": ["."], **study.get("kernel", {})}
        candidates = [key for key in listed if may_lose_fill(named[key], values[key], listed[key])]
        overwritten = only_written(study, candidates, flags)
        study = without_fills(study, overwritten)
        for key in overwritten:
            data_file(folder, key).unlink()  # Or values that play no part would keep a sweep from resuming.
        return run(with_inputs_kept(study, folder, Path(flags["out"])) if flags.get("out") else study, **flags)
