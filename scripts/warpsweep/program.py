"""Finds and starts the program."""

import errno
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import tempfile
import tty
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, TextIO

Json = dict[str, Any]
ERASE_TO_END = "\x1b[K"


class Error(Exception):
    """The program refused its input, found no device, or could not write its results."""

    def __init__(self, message: str, exit_status: int = 2) -> None:
        super().__init__(message)
        self.exit_status = exit_status


def location() -> str:
    packed = Path(__file__).with_name("bin") / "warpsweep"
    found = str(packed) if packed.exists() else os.environ.get("WARPSWEEP") or shutil.which("warpsweep")
    if not found:
        raise Error("the program warpsweep was not found; put it on the PATH, or name it in WARPSWEEP", 3)
    return found


def environment() -> dict[str, str]:
    """Tells the program of this Python, for plots, and of NVIDIA's wheels."""
    variables = {"WARPSWEEP_PYTHON": sys.executable}
    # CUDA 13's wheels share one folder, and each of CUDA 12's has its own.
    parts = ("cu13", "cuda_nvrtc", "cuda_cupti", "cuda_nvcc")
    wheels = (Path(entry, "nvidia", part).absolute() for entry in sys.path for part in parts)
    if found := ":".join(str(wheel / "lib") for wheel in wheels if wheel.is_dir()):
        variables["WARPSWEEP_CUDA_LIBRARIES"] = found
    return variables | dict(os.environ)


def main() -> None:
    """The command that pip installs."""
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(location(), ["warpsweep", *sys.argv[1:]], environment())


def plain(value: Any) -> object:
    """What JSON does not know: ranges, paths, and NumPy's numbers and arrays."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


def shapes_in(work_group: object) -> object:
    """A tuple of numbers is one shape, as it is within a list."""
    is_shape = isinstance(work_group, tuple) and all(isinstance(size, Integral) for size in work_group)
    return [work_group] if is_shape else work_group


def words_for(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str | os.PathLike):
        return str(value)
    if isinstance(value, Iterable):
        return ",".join("x".join(map(str, item)) if isinstance(item, tuple | list) else str(item) for item in value)
    return str(value)


def flags_for(keywords: Mapping[str, object]) -> list[str]:
    """work_group=[32, (16, 4)] gives --work-group=32,16x4, and no_explain=True gives --no-explain."""
    flags = []
    for keyword, value in keywords.items():
        flag = "--" + keyword.replace("_", "-")
        if isinstance(value, Mapping):
            flags += [f"{flag}={name}={words_for(values)}" for name, values in value.items()]
        elif value is not None and value is not False:
            flags.append(
                flag if value is True else f"{flag}={words_for(shapes_in(value) if keyword == 'work_group' else value)}"
            )
    return flags


def next_character(messages: TextIO) -> str:
    try:
        return messages.read(1)
    except OSError as error:
        if error.errno != errno.EIO:  # How a terminal ends.
            raise
        return ""


def relay(descriptor: int) -> None:
    """Copies the program's messages to Python's own stream, which is all that a notebook shows."""
    with open(descriptor, errors="replace", newline="", closefd=False) as messages:
        pending = ""
        while character := next_character(messages):
            pending += character
            if pending.endswith(ERASE_TO_END):
                pending = pending.removesuffix(ERASE_TO_END).ljust(80) + "\r"
            elif character != "\n":
                continue
            print(pending, end="", file=sys.stderr, flush=True)
            pending = ""


def output_of(*arguments: str, given: str = "", progress: bool = False) -> str:
    """Its standard output. The program draws its progress bar where it sees a terminal."""
    ours, theirs = pty.openpty() if progress else os.pipe()
    if progress:
        tty.setraw(theirs)
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        print(given, file=source, flush=True)
        source.seek(0)
        try:
            # In a session of its own it gets Ctrl-C once, from us, and saves what it has.
            process = subprocess.Popen(
                [location(), *arguments],
                stdin=source,
                stdout=output,
                stderr=theirs,
                env=environment() | {"TERM": "xterm", "WARPSWEEP_ENDS_WITH_PARENT": "1"},
                start_new_session=True,
            )
        finally:
            os.close(theirs)
        try:
            relay(ours)
        except BaseException:
            process.send_signal(signal.SIGINT)
            relay(ours)
            raise
        finally:
            status = process.wait()
            os.close(ours)
        output.seek(0)
        text = output.read()
    if status in (0, 1):
        return text
    raise Error(json.loads(text).get("error", "") if text.startswith("{") else f"warpsweep ended with {status}", status)


def json_of(*arguments: str, given: str = "", progress: bool = False) -> Json:
    document: Json = json.loads(output_of(*arguments, "--json", given=given, progress=progress))
    return document
