"""The files that pass between the hook and the main process. src/triton/ has the other side."""

import json
import os
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .importing import RUN_FOLDER

Config = dict[str, int]
Groups = tuple[int, ...]
HOOK_FOLDER = Path(RUN_FOLDER).parent / "triton"


@dataclass
class Orders:
    task: str
    max_bytes: int
    names_kernels: bool
    most_configs: int
    jobs: int
    timeout_s: float
    parts: list[dict[str, Any]]


@dataclass
class Variant:
    values: Config
    text: str
    is_listed: bool
    groups: Groups
    binary: str = ""
    shared_bytes: int = 0


@dataclass
class Sample:
    groups: Groups
    integers: list[int]
    variants: list[Variant]


@dataclass
class Kernel:
    call: str
    origin: str
    own: Config
    hindrance: str | None = None
    samples: list[Sample] = field(default_factory=list)


@dataclass
class TrialTally:
    agreed: int = 0
    differed: int = 0
    refused: int = 0
    own_ns: int = 0
    time_ns: int = 0


@dataclass
class Trials:
    tally: TrialTally = field(default_factory=TrialTally)
    is_exact: bool = True
    sizes: list[str] = field(default_factory=list)

    def has_failed(self) -> bool:
        return self.tally.differed + self.tally.refused > 0


@dataclass
class GridTally:
    id: str
    groups: Groups
    trials: list[Trials]
    is_in_trial: bool = False
    last_tried: int = 0
    changed_launches: int = 0
    changed_id: str | None = None


@cache
def orders() -> Orders:
    return Orders(**json.loads(Path(RUN_FOLDER, "triton-orders.json").read_bytes()))


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_bytes(data)
    draft.replace(path)


def write_kernel(kernel_id: str, kernel: Kernel) -> None:
    write_atomically(HOOK_FOLDER / f"{kernel_id}.json", json.dumps(asdict(kernel)).encode())


def write_tallies(tallies: list[GridTally]) -> None:
    write_atomically(Path(RUN_FOLDER, f"{os.getpid()}.triton"), json.dumps(list(map(asdict, tallies))).encode())


@cache
def report_problem(text: str) -> None:
    with Path(RUN_FOLDER, "problems").open("a", errors="backslashreplace") as file:
        print(text, file=file)


def gist_of(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[-1].strip()}" if lines else type(error).__name__
