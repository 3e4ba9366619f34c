"""Builds configs on all cores. Forked workers have the program's functions already, and need no device."""

import json
import os
import signal
import time
import warnings
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

from .call import Build
from .records import HOOK_FOLDER, gist_of, orders, write_atomically

# A config that takes this much longer to build than most is all spills.
PATIENCE = 3
LEAST_PATIENCE_S = 1.5


@dataclass
class Built:
    shared_bytes: int = 0
    failure: str | None = None  # It continues "It keeps its Triton config: ...".


def build_all(builds: dict[str, Build]) -> dict[str, Built]:
    """Each binary goes into the hook's folder, under its key. What an earlier run has built there is kept."""
    workers: set[int] = set()
    deadline = time.monotonic() + orders().timeout_s * (1 + len(builds) // 100)
    try:
        while time.monotonic() < deadline:
            unclaimed = sum(not claim_of(name).exists() for name in builds)
            workers -= {each for each in workers if has_ended(each)}
            if unclaimed > 0 and len(workers) < min(orders().jobs, len(builds)):
                workers.add(start_worker(builds))
            elif workers and (unclaimed > 0 or not are_stragglers(list(builds))):
                time.sleep(0.02)
            else:
                break
    finally:
        for worker in workers:
            with suppress(OSError):
                os.killpg(worker, signal.SIGKILL)
                os.waitpid(worker, 0)
    return {name: read_outcome(name) for name in builds}


def claim_of(name: str) -> Path:
    return HOOK_FOLDER / f"{name}.claim"


def outcome_of(name: str) -> Path:
    return HOOK_FOLDER / f"{name}.built"


def read_outcome(name: str) -> Built:
    if outcome_of(name).exists():
        return Built(**json.loads(outcome_of(name).read_bytes()))
    return Built(failure="the compiler crashed or took too long on the others")


def are_stragglers(names: list[str]) -> bool:
    """Whether all that are still being built have taken far longer than the slower ones of the rest."""
    starts = {name: claim_of(name).stat().st_mtime for name in names}
    times_s = sorted(outcome_of(name).stat().st_mtime - starts[name] for name in names if outcome_of(name).exists())
    if len(times_s) < 0.75 * len(names):
        return False
    limit_s = max(PATIENCE * times_s[len(times_s) * 3 // 4], LEAST_PATIENCE_S)
    return all(time.time() - starts[name] > limit_s for name in names if not outcome_of(name).exists())


def has_ended(worker: int) -> bool:
    try:
        return os.waitpid(worker, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True  # The program reaps its children itself.


def start_worker(builds: dict[str, Build]) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of a fork where there are threads.
        worker = os.fork()
    if worker == 0:
        work(builds)
    with suppress(OSError):
        os.setpgid(worker, worker)  # So that its assembler ends with it.
    return worker


def work(builds: dict[str, Build]) -> NoReturn:
    try:
        import triton

        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        triton.knobs.cache.dir = str(HOOK_FOLDER / "cache")  # The user's stays as it is.
        for name, build in builds.items():
            with suppress(FileExistsError):
                claim_of(name).touch(exist_ok=False)
                write_atomically(outcome_of(name), json.dumps(asdict(build_one(name, build))).encode())
    finally:
        os._exit(0)


def build_one(name: str, build: Build) -> Built:
    try:
        kernel = build()
        write_atomically(HOOK_FOLDER / name, kernel.asm["cubin"])
        return Built(kernel.metadata.shared, hindrance_in(kernel))
    except Exception as error:
        return Built(failure=f"no other could be built: {gist_of(error)}")


def hindrance_in(kernel: Any) -> str | None:
    code = kernel.asm["ttir"]
    if "tt.int_to_ptr" in code or "tt.print" in code:
        return "it prints, or follows pointers in its data, so it cannot be tried on copies of its tensors"
    if kernel.metadata.global_scratch_size or kernel.metadata.num_ctas > 1 or kernel.metadata.launch_cooperative_grid:
        return "it makes tensor descriptors, or its launch is cooperative or in clusters"
    return None
